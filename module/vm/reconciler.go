package vm

import (
	"cmp"
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/compute"
	"azure_rm_vm/module/vm/deletion"
	"azure_rm_vm/module/vm/guest"
	"azure_rm_vm/module/vm/network"
	"azure_rm_vm/module/vm/output"
	"azure_rm_vm/module/vm/scope"
	"azure_rm_vm/module/vm/storage"
)

// A reconciler is the logic for one VM.
type reconciler struct {
	task    resource.Task
	options []option.Option
	// fleet is nil for a single VM.
	fleet deletion.Fleet
}

// planData is what the result needs of a plan.
type planData struct {
	power    power.Outcome
	deletion deletion.Outcome
}

func (r *reconciler) ListPrefetchRequests() []cache.Request {
	requests := slices.Concat(network.ListPrefetchRequests(r.task), storage.ListPrefetchRequests(r.task),
		guest.ListPrefetchRequests(r.task))
	if r.task.IsAbsent() {
		return append(requests, deletion.ListPrefetchRequests(r.task, r.fleet)...)
	}
	return append(requests, compute.ListPrefetchRequests(r.task)...)
}

func (r *reconciler) BuildPlan(reader *cache.Reader, previous *reconcile.Attempt[planData]) (plan.Plan, planData) {
	var data, previousData planData
	if previous != nil {
		previousData = previous.Data
	}
	p := scope.NewPlanner(resource.NewPlanner(reader, r.task))
	switch {
	case p.VM == nil && !reader.IsMissing(p.ID):
		return plan.Plan{}, data
	case p.IsAbsent():
		guest.PlanAbsent(p)
		data.deletion = deletion.Plan(p, r.fleet, previousData.deletion)
	default:
		data.power = planPresent(p, r.options)
	}
	p.WaitForOperation(cmp.Or(getOperationOnVM(p), getOperationOnAttachments(p)), arm.Deallocate)
	// The first plan that wrote something knows the state before the task.
	if previous != nil {
		data.deletion, data.power.Change = previousData.deletion, cmp.Or(previousData.power.Change, data.power.Change)
	}
	return p.Builder.BuildPlan(), data
}

// getOperationOnVM returns what Azure is doing to the VM, or "". A start or power-off can be
// stuck too, so it counts as an update for a task that deletes or deallocates the VM.
func getOperationOnVM(p *scope.Planner) string {
	operation := virtualmachine.GetRunningOperation(p.VM)
	isOvertaking := p.IsAbsent() || parsePowerIntent(p.Values).State == virtualmachine.Deallocated
	if isOvertaking && (operation == "starting" || operation == "stopping") {
		return "updating"
	}
	return operation
}

// getOperationOnAttachments returns "deleting" for a missing VM whose resources are still attached:
// their deletion outlasts the VM's, or the reads of one round fell on both sides of it.
func getOperationOnAttachments(p *scope.Planner) string {
	if p.VM != nil || p.IsAbsent() {
		return ""
	}
	for doc := range p.Reader.ListLoadedResources() {
		if arm.MatchesString(doc, "managedBy", p.ID.String()) ||
			arm.GetReference(doc, "properties.virtualMachine").Equal(p.ID) ||
			p.HasTag(doc, resource.OwnerTag) && arm.GetRunningOperation(doc) == "deleting" {
			return "deleting"
		}
	}
	return ""
}

func (r *reconciler) ListReadBackRequests(planned *cache.Reader, attempt *reconcile.Attempt[planData]) []cache.Request {
	var ids []arm.ID
	for _, attachment := range virtualmachine.ListAttachments(r.task.ID, planned.GetResource(r.task.ID), planned.GetResource) {
		// An allocated VM describes its disks itself, and the result holds nothing of a security group.
		isDisk := attachment.ID.Is(arm.Disk)
		if !attachment.ID.Is(arm.SecurityGroup) && (!isDisk || attempt.Data.power.State == virtualmachine.Deallocated) {
			ids = append(ids, attachment.ID)
		}
	}
	return cache.NewResourceRequests(ids...)
}

func (r *reconciler) FormatResult(reader *cache.Reader, attempt *reconcile.Attempt[planData]) map[string]any {
	fields := map[string]any{"name": r.task.ID.Name, "powerstate_change": nil}
	if attempt.Err == nil {
		fields["powerstate_change"] = resource.ConvertEmptyToNull(attempt.Data.power.Change)
	}
	if attempt.Err == nil && r.task.IsAbsent() {
		fields["kept"] = resource.EnsureNonNil(attempt.Data.deletion.Retained)
		output.AddDeletedResources(fields, attempt.Data.deletion.Deleted)
	}
	if reader != nil {
		r.addState(fields, reader, attempt)
	}
	return fields
}

func (r *reconciler) addState(fields map[string]any, reader *cache.Reader, attempt *reconcile.Attempt[planData]) {
	id, state := r.task.ID, arm.Doc{}
	var vm arm.Doc
	if !r.task.IsAbsent() || attempt.Err != nil {
		vm = reader.RequireResourceWithStatus(id)
	}
	if vm != nil {
		state = output.BuildState(reader, r.task, vm)
	}
	if vm != nil && attempt.Predicted && attempt.Plan.HasSteps() {
		state["power_state"] = resource.ConvertEmptyToNull(attempt.Data.power.State)
		if reader.IsWritten(id) {
			state["provisioning_state"] = "Succeeded"
		}
	}
	fields["state"] = state
	facts := any(arm.Doc{})
	switch {
	// Facts belong to a host, so a fleet has none. Nor may a failure replace those of an earlier task.
	case r.fleet != nil || attempt.Err != nil:
		return
	case r.task.CheckMode && reader.IsMissing(id):
		// As with the Python module, a VM that does not exist yet has no facts.
	case vm != nil:
		facts = output.BuildFacts(reader, id, vm, state)
	case attempt.Changed && !r.task.CheckMode:
		facts = nil
	}
	fields["ansible_facts"] = arm.Doc{"azure_vm": facts}
}
