package power

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource/virtualmachine"
)

const purposeRollback plan.Purpose = "roll back"

// allocationCodes are the failures of an operation for which Azure has no capacity.
var allocationCodes = []string{
	"AllocationFailed",
	"ZonalAllocationFailed",
	"OverconstrainedAllocationRequest",
	"OverconstrainedZonalAllocationRequest",
}

func hasFailedAllocation(vm arm.Doc) bool {
	code, _ := arm.FindStatus(vm, "ProvisioningState/failed/")
	return arm.ContainsFold(allocationCodes, code)
}

// isResized reports whether the plan changes the size in the VM's model.
func (p *planner) isResized() bool {
	change := p.Builder.FindStep(plan.Update, p.VMID).FindChange(virtualmachine.SizePath)
	return change != nil && !change.Resent
}

func newRollbackStep(target, description string, edits []arm.Edit) plan.Step {
	step := plan.Step{
		Action: plan.Update, Target: target, Purpose: purposeRollback,
		Summary: "roll back " + arm.ParseIDOrZero(target).FormatLabel() + " to " + description,
	}
	for _, edit := range edits {
		step.SetField(edit.Path, edit.Value)
	}
	return step
}

// buildRollback returns the steps that undo the changes for which Azure, having
// accepted them on the deallocated VM, may have no capacity when it starts.
func (p *planner) buildRollback() []plan.Step {
	if p.isResized() && arm.NeedsRepair(p.VMID, p.VM) && !p.resumes {
		p.Builder.AddWarning("The VM's last operation failed, so the size that it runs on is not known. " +
			"If the new size cannot start, the VM may stay deallocated.")
	}
	vmRollback := p.buildSizeRollback()
	if vmRollback == nil {
		return nil
	}
	// The old size may reject what the attached resources got for the new one.
	var steps []plan.Step
	for _, step := range p.Builder.ListSteps() {
		for _, change := range step.Changes {
			if virtualmachine.RequiresSKUCapability(change) {
				description := change.Option + " " + plan.FormatValue(change.Before)
				steps = append(
					steps,
					newRollbackStep(step.Target, description, []arm.Edit{{Path: change.Path, Value: change.Before}}),
				)
			}
		}
	}
	return append(steps, vmRollback...)
}

// buildSizeRollback returns the step that restores the VM's size, together with
// the settings and attachments that the old size may not support, or nil.
func (p *planner) buildSizeRollback() []plan.Step {
	var edits []arm.Edit
	if update := p.Builder.FindStep(plan.Update, p.VMID); update != nil {
		for _, change := range update.Changes {
			if edit, isNeeded := p.invertChange(change); isNeeded {
				edits = append(edits, edit)
			}
		}
	}
	planned, size := p.GetPlannedResource(p.VMID), arm.GetString(p.VM, virtualmachine.SizePath)
	if p.resumes && p.tag.size != "" {
		// The interrupted run may have changed the model already.
		size = p.tag.size
		edits = append(edits, arm.Edit{Path: arm.ParsePath(virtualmachine.SizePath), Value: size})
		if p.tag.controller != "" {
			edits = append(
				edits,
				arm.Edit{Path: arm.ParsePath(virtualmachine.DiskControllerPath), Value: p.tag.controller},
			)
		}
	}
	switch {
	case size != "" && !arm.MatchesString(planned, virtualmachine.SizePath, size):
		return []plan.Step{newRollbackStep(p.VMID.String(), "size "+size, edits)}
	case slices.ContainsFunc(edits, func(edit arm.Edit) bool { return isPlacement(edit.Path) }):
		return []plan.Step{newRollbackStep(p.VMID.String(), "its previous settings", edits)}
	}
	return nil
}

// isPlacement reports whether the VM's property at path can restrict the hosts that it runs on.
func isPlacement(path arm.Path) bool {
	return !slices.ContainsFunc(
		[]string{"properties.storageProfile", "properties.networkProfile", virtualmachine.SizePath},
		func(prefix string) bool { return strings.HasPrefix(path.String(), prefix) },
	)
}

// invertChange returns the edit that undoes change of the VM, and whether a rollback needs it.
func (p *planner) invertChange(change plan.Change) (arm.Edit, bool) {
	isUnder := func(prefix string) bool { return change.Path.Overlaps(arm.ParsePath(prefix)) }
	if item := change.Path.FirstItem(); item != nil && item.Get(p.VM) == nil {
		return arm.Edit{Path: item}, true
	}
	previous := change.Path.Get(p.VM)
	if isUnder(virtualmachine.NICsPath) {
		return arm.Edit{Path: change.Path, Value: previous}, true
	}
	if _, isString := change.Before.(string); previous == nil && (isString || change.Before == false) {
		previous = change.Before // the server's default
	}
	isSwap := isUnder(virtualmachine.OSDiskPath+".managedDisk") || isUnder(virtualmachine.OSDiskPath+".diskSizeGB")
	return arm.Edit{Path: change.Path, Value: previous}, change.Disruption != option.None && !change.Resent && !isSwap
}
