package vm

import (
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/compute"
	"azure_rm_vm/module/vm/guest"
	"azure_rm_vm/module/vm/network"
	"azure_rm_vm/module/vm/scope"
	"azure_rm_vm/module/vm/storage"
)

const purposeAfterResize plan.Purpose = "after resize"

// planPresent runs the sub-planners in order. options are those of one VM.
func planPresent(p *scope.Planner, options []option.Option) power.Outcome {
	p.ResolveLocation(p.VM)
	var source compute.BootSource
	if p.IsCreating() {
		source = beginCreation(p)
	} else {
		p.SetOS(compute.GetOS(p))
	}
	compute.Plan(p, source)
	if p.IsCreating() && !compute.CanCreate(p, source) {
		return assumeEarlierCreation(p)
	}
	storage.Plan(p, source.DataDisks)
	network.Plan(p, compute.IsKeyOnly(p.GetPlannedResource(p.ID)))
	overrides := virtualmachine.Kind.BuildOverrides(
		p.Planner,
		resource.Spec{ID: p.ID, Options: options, Values: p.Values},
	)
	p.ReconcileOverrides(p.ID, option.OverridesName, compute.AdjustOverrides(p, overrides))
	compute.FinishPlan(p, source)
	writes := p.Builder.ListSteps()
	if arm.NeedsRepair(p.ID, p.VM) {
		planRepair(p)
	}
	orderWrites(p, writes)
	planTags(p)
	return guest.PlanWithPower(p, power.Request{
		VMID: p.ID, VM: p.VM, Intent: parsePowerIntent(p.Values),
		DescribeTask: func() any {
			values := option.RedactValues(option.ListSpecs(options), p.Values)
			delete(values, "operation_timeout")
			return values
		},
	})
}

// beginCreation adds the step that creates the VM, and returns what it boots from.
func beginCreation(p *scope.Planner) compute.BootSource {
	p.CreateResource(p.ID)
	var source compute.BootSource
	if bootDisk, given := storage.GetBootDiskID(p.Task); given {
		source = compute.FindDisk(p, bootDisk)
	} else {
		source = compute.FindImage(p)
	}
	p.SetOS(source.ResolveOS(p))
	return source
}

// assumeEarlierCreation predicts, for check mode, a task that updates a VM which an earlier task would have created.
func assumeEarlierCreation(p *scope.Planner) power.Outcome {
	p.Builder.EnsureWriteStep(p.ID).Summary = "update " + p.ID.FormatLabel()
	p.RequireTags(p.ID, resource.ParseTagSpec(p.Values, nil))
	return power.Plan(p.Planner, power.Request{VMID: p.ID, Intent: parsePowerIntent(p.Values)})
}

// orderWrites puts the attached resources before the VM, which refers to them, except for changes that may need its new size.
func orderWrites(p *scope.Planner, writes []*plan.Step) {
	vmWrite := p.Builder.FindWriteStep(p.ID)
	isResized := vmWrite.FindChange(virtualmachine.SizePath) != nil
	for _, step := range writes {
		if vmWrite != nil && slices.Contains(step.DependsOn, vmWrite.Key()) {
			continue
		}
		lateChanges := slices.DeleteFunc(slices.Clone(step.Changes), func(change plan.Change) bool {
			return !virtualmachine.RequiresSKUCapability(change)
		})
		switch {
		case !isResized || len(lateChanges) == 0:
			vmWrite.AddDependencies(step)
		case len(lateChanges) == len(step.Changes):
			step.AddDependencies(vmWrite)
		default:
			// The VM may need the resource's other changes first, as it does for hibernation.
			step.Changes = slices.DeleteFunc(step.Changes, virtualmachine.RequiresSKUCapability)
			vmWrite.AddDependencies(step)
			late := p.Builder.AddStep(
				plan.Step{Action: plan.Update, Target: step.Target, Purpose: purposeAfterResize, Changes: lateChanges},
			)
			late.AddDependencies(vmWrite)
		}
	}
}

// planRepair handles a VM whose last operation failed. Its settings have been
// sent again; if the task has none that can be, the VM is reapplied.
func planRepair(p *scope.Planner) {
	const hazard = "Its last operation failed. If that was a resize, any write finishes it and wipes the ephemeral OS disk; " +
		"set allow_reimage: true to accept that."
	hasSettings := p.Values.Has(option.OverridesName) ||
		slices.ContainsFunc(slices.Concat(compute.Options, storage.Options),
			func(o option.Option) bool {
				return o.Name != "location" && (o.Path != "" || len(o.Suboptions) > 0) && p.Values.Has(o.Name)
			})
	step := p.Builder.FindWriteStep(p.ID)
	isGuarded := virtualmachine.IsEphemeral(p.VM) && !p.Values.GetBool("allow_reimage")
	switch {
	case step != nil && isGuarded && step.FindChange(virtualmachine.SizePath) == nil:
		p.Builder.AddError("The VM cannot be changed. " + hazard)
	case step != nil || !hasSettings:
	case isGuarded:
		p.Builder.AddWarning("The VM is left in state Failed. " + hazard)
	default:
		p.Builder.AddFinalStep(
			plan.Step{
				Action: arm.Reapply,
				Target: p.ID.String(),
				Note:   ", because its last operation failed (may restart the VM)",
			},
		)
	}
}
