// Package power plans a VM's power state: the actions that a task asks for, and the
// deallocation cycle around the changes that need one. Every module that can disrupt a VM uses it.
package power

import (
	"cmp"
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
)

const (
	running     = virtualmachine.Running
	stopped     = virtualmachine.Stopped
	deallocated = virtualmachine.Deallocated
)

// AllowDeallocate is the option that permits a deallocation cycle.
var AllowDeallocate = option.Option{
	Name: "allow_deallocate", Type: args.Bool, Default: false,
	Help: "Allow one power cycle for the changes that need a deallocated VM. That wipes the temporary disk. " +
		"The earlier power state is restored, also after a failure.",
}

// An Intent is what a task asks of a VM's power state. The zero Intent keeps the state.
type Intent struct {
	// State is the desired power state, or "". Stopped leaves a deallocated VM deallocated.
	State                      string
	Restart, Generalize, Force bool
}

func (i Intent) isExplicit() bool { return i.State != "" || i.Restart || i.Generalize }

// resolveState returns the state in which the task leaves a VM whose state is origin.
func (i Intent) resolveState(origin string) string {
	if i.State == "" || i.State == stopped && origin == deallocated {
		return origin
	}
	return i.State
}

// An Outcome is the predicted result of Plan.
type Outcome struct {
	// State is the power state after the plan, and Change the Python module's word for the transition, or "".
	State, Change string
}

var changeNames = map[string]string{running: "poweron", stopped: "poweroff", deallocated: "deallocated"}

// A Request is the input of Plan.
type Request struct {
	VMID arm.ID
	// VM is the body with its instance view, or nil if the plan creates the VM.
	VM     arm.Doc
	Intent Intent
	// DescribeTask returns the value whose hash identifies the task in the power restore tag. It holds no secret.
	DescribeTask func() any
}

// planner is the state of Plan.
type planner struct {
	*resource.Planner
	Request
	// currentState is the power state now, originState the one to return to, and desiredState the final one.
	currentState, originState, desiredState string
	// tag is the VM's power restore tag, and resumes is true if this plan completes the cycle that wrote it.
	tag     restoreTag
	resumes bool
}

// PlanDisruption is Plan for a module whose resource is attached to the VM id. Call it last, with the
// Disruption of each change set. It reads the VM only if a change is disruptive or the task has
// AllowDeallocate. Here a restart needs that option too.
func PlanDisruption(p *resource.Planner, id arm.ID) {
	isAllowed, disruptiveSteps := p.Values.GetBool(AllowDeallocate.Name), filterStepsByDisruption(p, option.Restart)
	if id.IsZero() || len(disruptiveSteps) == 0 && !isAllowed {
		return
	}
	vm := p.Reader.RequireResourceWithStatus(id)
	if vm == nil {
		return
	}
	virtualmachine.ValidateState(p.Builder, id, vm)
	if state := virtualmachine.GetPowerState(vm); !isAllowed && state != stopped && state != deallocated {
		rejectChanges(
			p,
			disruptiveSteps,
			option.Restart,
			"that restarts "+id.FormatLabel()+", so set allow_deallocate: true to accept that",
		)
	}
	Plan(p, Request{VMID: id, VM: vm, DescribeTask: func() any { return p.ID.Key() }})
	if p.Builder.HasSteps() {
		p.Builder.BlockingOperation = cmp.Or(p.Builder.BlockingOperation, virtualmachine.GetRunningOperation(vm))
	}
}

// Plan runs after all other planning. It puts a deallocation cycle around
// the steps that need one, and the task's power action after them all.
func Plan(base *resource.Planner, request Request) Outcome {
	p := &planner{Planner: base, Request: request, currentState: running}
	if p.VM != nil {
		p.currentState = virtualmachine.GetPowerState(p.VM)
	}
	p.readRestoreTag()
	p.desiredState = p.Intent.resolveState(p.originState)
	p.validateIntent()
	rollout := &p.Builder.Rollout
	restarts := len(filterStepsByDisruption(p.Planner, option.Restart)) > 0 ||
		p.Builder.FindStep(arm.Reapply, p.VMID) != nil
	rollout.ResumesRestore = p.resumes && p.desiredState == running
	rollout.Disruptive = rollout.ResumesRestore ||
		restarts && p.currentState != stopped && p.currentState != deallocated && p.desiredState != deallocated
	outcome := Outcome{State: p.desiredState}
	reachedState, isCycled := p.planCycle()
	if isCycled {
		outcome.State = reachedState
	} else {
		p.planWithoutCycle()
	}
	if outcome.State != p.originState {
		outcome.Change = changeNames[outcome.State]
	}
	p.planFinalAction(&outcome, isCycled)
	p.removeObsoleteTag(outcome.State)
	if rollout.ResumesRestore && p.Builder.HasErrors() {
		p.Builder.AddWarning("The VM was left deallocated by a run that did not finish its change. " +
			"Any task that succeeds starts it again, unless it has allocated: false.")
	}
	if p.Intent.isExplicit() && p.VM != nil {
		p.Builder.AddDiff(
			"power_state",
			resource.ConvertEmptyToNull(virtualmachine.GetReportedState(p.VM)),
			outcome.State,
		)
	}
	return outcome
}

// isStateUnknown reports whether currentState is neither stable nor about to be. After a
// failed operation, a transitional state such as starting remains until the next operation.
func (p *planner) isStateUnknown() bool {
	isStable := slices.Contains([]string{running, stopped, deallocated}, p.currentState)
	return !isStable && (p.currentState == "" || p.currentState == "unknown" || arm.HasFailed(p.VM))
}

func (p *planner) validateIntent() {
	switch isPending := p.tag.state == running; {
	case !p.isStateUnknown():
	case p.currentState == "" && p.Intent.isExplicit() && !arm.HasFailed(p.VM):
		p.Builder.AddError(
			"Azure reports no power state for the VM, and the task's power options depend on it. Run the task again.",
		)
	case isPending && p.Intent.State == "":
		p.Builder.AddError(
			"Azure reports no power state for the VM, which an unfinished run may have left deallocated. " +
				"Run the task again, or set started: true.",
		)
	}
	if p.desiredState == running && p.currentState != running && virtualmachine.IsGeneralized(p.VM) {
		p.Builder.AddError("started: the VM is generalized, and can never start again. Create a new VM from its image.")
	}
	if p.desiredState == deallocated && p.currentState != deallocated &&
		virtualmachine.IsEphemeral(p.GetPlannedResource(p.VMID)) {
		p.Builder.AddError(
			"allocated: a VM with an ephemeral OS disk cannot be deallocated. Use started: false, or state: absent.",
		)
	}
}

func (p *planner) planWithoutCycle() {
	if p.currentState == running && p.VM != nil {
		for _, step := range filterStepsByDisruption(p.Planner, option.Restart) {
			step.Note = " (restarts the VM)"
		}
	}
	// A resize that finds no capacity leaves the new size in the model, and the VM on its old one.
	if update := p.Builder.FindStep(plan.Update, p.VMID); p.currentState != deallocated && p.isResized() {
		update.Rollback, update.RollbackCodes = p.buildSizeRollback(), allocationCodes
	}
	for _, action := range p.listPowerActions(p.currentState, p.desiredState) {
		p.addFinalAction(action)
	}
}

func (p *planner) addFinalAction(action plan.Action) {
	p.Builder.AddFinalStep(plan.Step{Action: action, Target: p.VMID.String()})
}

func (p *planner) planFinalAction(outcome *Outcome, isCycled bool) {
	switch {
	case virtualmachine.IsGeneralized(p.VM):
		outcome.State = virtualmachine.Generalized
	case p.Intent.Generalize:
		p.addFinalAction(arm.Generalize)
		*outcome = Outcome{virtualmachine.Generalized, virtualmachine.Generalized}
	case !p.Intent.Restart || p.VM == nil:
	case outcome.State != running:
		p.Builder.AddWarning("restarted is not used, because the VM is not running. Set started: true to start it.")
	case p.currentState == running:
		outcome.Change, p.Builder.Rollout.Disruptive = "restarted", true
		// A resize restarts the VM itself.
		if !isCycled && !p.isResized() {
			p.addFinalAction(arm.Restart)
		}
	}
}

// listPowerActions returns the actions that take the VM from one power state to another.
func (p *planner) listPowerActions(from, to string) []plan.Action {
	stop := plan.Action(arm.PowerOff)
	if p.Intent.Force {
		stop = arm.ForcePowerOff
	}
	switch {
	case from == to:
		return nil
	case to == running:
		return []plan.Action{arm.Start}
	case to == deallocated:
		return []plan.Action{arm.Deallocate}
	case from == deallocated:
		return []plan.Action{arm.Start, stop}
	}
	return []plan.Action{stop}
}

// filterStepsByDisruption returns the steps that have a change of at least minimum.
func filterStepsByDisruption(p *resource.Planner, minimum option.Disruption) []*plan.Step {
	return slices.DeleteFunc(
		p.Builder.ListSteps(),
		func(step *plan.Step) bool { return step.GetDisruption() < minimum },
	)
}

// NeedsDeallocation reports whether a step so far has a change that needs a deallocated VM.
func NeedsDeallocation(p *resource.Planner) bool {
	return len(filterStepsByDisruption(p, option.Deallocate)) > 0
}

// rejectChanges reports an error for each change of steps that has exactly this disruption.
func rejectChanges(p *resource.Planner, steps []*plan.Step, disruption option.Disruption, reason string) {
	for _, step := range steps {
		for _, change := range step.Changes {
			if change.Disruption == disruption {
				p.Builder.AddDriftError(
					plan.Drift{Option: change.Option, Desired: change.After, Actual: change.Before, Reason: reason},
				)
			}
		}
	}
}
