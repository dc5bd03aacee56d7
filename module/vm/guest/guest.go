// Package guest plans what operates a VM once it exists: its extensions, its shutdown schedule and the wait for its agent.
package guest

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// ListOptions returns the package's options.
func ListOptions() []option.Option {
	return []option.Option{newExtensionsOption(), newScheduleOption(), waitOption}
}

// ListPrefetchRequests returns the reads of the extensions and the schedule that task names.
func ListPrefetchRequests(task resource.Task) []cache.Request {
	var ids []arm.ID
	if !task.IsAbsent() {
		for _, entry := range task.Values.GetDicts(extensionsName) {
			ids = append(ids, getExtensionID(task.ID, entry))
		}
	}
	if task.Values.Has(scheduleName) {
		ids = append(ids, getScheduleID(task.ID))
	}
	return cache.NewResourceRequests(ids...)
}

// PlanWithPower plans the package's options around power.Plan for request, and returns its outcome. Azure changes
// extensions only on a running VM, so they precede the power actions of a VM that runs, and follow its start otherwise.
func PlanWithPower(p *scope.Planner, request power.Request) power.Outcome {
	state := virtualmachine.GetPowerState(p.VM)
	// The repair of a failed creation starts the VM without a power action.
	isRepaired := arm.NeedsRepair(p.ID, p.VM) && p.Builder.HasSteps() && request.Intent.State == ""
	isRunning := state == "" || state == virtualmachine.Running || isRepaired
	planSchedule(p)
	if isRunning {
		staysDeallocated := request.Intent.State == virtualmachine.Deallocated && !p.IsCreating()
		planExtensions(p, staysDeallocated || power.NeedsDeallocation(p.Planner))
	}
	outcome := power.Plan(p.Planner, request)
	if !isRunning {
		isStarted := outcome.State == virtualmachine.Running && p.Builder.FindStep(arm.Start, p.ID) != nil
		if planExtensions(p, false) && !isStarted {
			p.Builder.AddError("extensions: the VM is %s, and Azure changes extensions only on a running VM. "+
				"Set started: true, or start it in an earlier task.", state)
		}
	}
	if p.Values.GetBool(waitOption.Name) {
		planAgentWait(p, request.Intent, isRepaired || outcome.State == virtualmachine.Running || outcome.State == "")
	}
	return outcome
}
