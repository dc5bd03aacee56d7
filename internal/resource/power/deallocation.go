package power

import (
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// planCycle deallocates the VM before the steps that need it. It returns the state
// that its steps reach, and whether they replace the task's own power action.
func (p *planner) planCycle() (reachedState string, isCycled bool) {
	staysDeallocated := p.desiredState == deallocated
	disruptiveSteps := filterStepsByDisruption(p.Planner, option.Deallocate)
	if staysDeallocated || len(disruptiveSteps) > 0 {
		// What would restart the VM waits until it is deallocated, so that it goes down once.
		disruptiveSteps = filterStepsByDisruption(p.Planner, option.Restart)
	}
	switch {
	case p.resumes && !staysDeallocated && !p.Intent.Generalize:
		p.planRestore(plan.StepKey{}, plan.StepKey{})
	case p.currentState == deallocated || len(disruptiveSteps) == 0:
		return p.currentState, false
	case !staysDeallocated && !p.validateDeallocation(disruptiveSteps):
		return p.currentState, false
	case staysDeallocated || p.Intent.Generalize || virtualmachine.IsGeneralized(p.VM):
		p.deallocateBefore(disruptiveSteps, nil)
		return deallocated, true
	default:
		tagStep := p.newTagStep()
		p.planRestore(p.deallocateBefore(disruptiveSteps, &tagStep).Key(), tagStep.Key())
	}
	return p.desiredState, true
}

// validateDeallocation reports whether the VM may be deallocated for disruptiveSteps, and otherwise adds the errors.
func (p *planner) validateDeallocation(disruptiveSteps []*plan.Step) bool {
	var reason string
	switch hasFailed := arm.HasFailed(p.VM); {
	case virtualmachine.IsEphemeral(p.VM):
		reason = "which one with an ephemeral OS disk cannot be, so create a new VM"
	case !p.Values.GetBool(AllowDeallocate.Name):
		reason = "which stops it and wipes its temporary disk, so set allow_deallocate: true to accept that"
	case p.isStateUnknown() && p.Intent.State != "":
		return true
	case p.isStateUnknown() && hasFailed:
		reason = "and Azure reports no power state to return to, so set started: true or allocated: false"
	case p.isStateUnknown():
		reason = "and Azure reports no power state to return to, so run the task again"
	case hasFailedAllocation(p.VM):
		reason = "and after its failed resize Azure does not show the size that it runs on, so a failed start could not " +
			"be rolled back. First set vm_size to that size, or set allocated: false to accept that the VM may stay deallocated"
	case p.countPeakTags() >= resource.MaxTags && p.tag.value == "":
		reason = "and the tag limit leaves no capacity for ansible_vm_power, which records the state to restore, so remove one of its tags"
	default:
		return true
	}
	rejectChanges(p.Planner, disruptiveSteps, option.Deallocate, "that needs the VM deallocated, "+reason)
	return false
}

// countPeakTags returns the higher of the VM's tag counts before and after the plan.
func (p *planner) countPeakTags() int {
	count := len(arm.GetObject(p.VM, "tags"))
	if step := p.Builder.FindStep(plan.Tag, p.VMID); step != nil {
		return max(count, len(arm.GetObject(step.ApplyEdits(p.VM), "tags")))
	}
	return count
}

// deallocateBefore adds tagStep, if any, and the deallocation before disruptiveSteps. All that a running
// VM allows is done first, which keeps the downtime short and fails before it where possible.
func (p *planner) deallocateBefore(disruptiveSteps []*plan.Step, tagStep *plan.Step) *plan.Step {
	var during []*plan.Step
	before := p.Builder.ListSteps()
	for previousCount := -1; len(during) != previousCount; {
		previousCount = len(during)
		before = slices.DeleteFunc(before, func(step *plan.Step) bool {
			isDuring := slices.Contains(disruptiveSteps, step) ||
				slices.ContainsFunc(
					during,
					func(other *plan.Step) bool { return slices.Contains(step.DependsOn, other.Key()) },
				)
			if isDuring {
				during = append(during, step)
			}
			return isDuring
		})
	}
	if tagStep != nil {
		tagStep = p.Builder.AddStep(*tagStep)
		tagStep.AddDependencies(before...)
	}
	deallocation := p.Builder.AddStep(plan.Step{Action: arm.Deallocate, Target: p.VMID.String()})
	deallocation.AddDependencies(append(before, tagStep)...)
	for _, step := range during {
		step.AddDependencies(deallocation)
	}
	return deallocation
}

// planRestore adds the cleanup steps that restore the power state and remove the tag. The keys are their triggers.
func (p *planner) planRestore(deallocation, tagging plan.StepKey) {
	for _, action := range p.listPowerActions(deallocated, p.desiredState) {
		step := plan.CleanupStep{Action: action, Target: p.VMID.String(), Trigger: deallocation}
		if action == arm.Start {
			// A start also fails for an extension or the agent while the VM runs, which no rollback fixes.
			step.HasTakenEffect = func(vm arm.Doc) bool { return virtualmachine.GetPowerState(vm) == running }
			step.Fallback = p.buildRollback()
			step.FailureHint = "the VM may be left deallocated: run the task again to start it"
		}
		p.Builder.AddCleanupStep(step)
	}
	p.Builder.AddCleanupStep(plan.CleanupStep{Step: p.newUntagStep(), Trigger: tagging})
}
