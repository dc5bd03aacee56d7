package manageddisk

import (
	"cmp"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/diskattachment"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// planCustomOptions plans the size and, for a new disk, its zone and the options that its source needs.
func planCustomOptions(p *resource.Planner, current arm.Doc) {
	if setting, isGiven := sizeOption.BuildSetting(p.Values, "", nil, p.GetScope(p.ID)); isGiven {
		setting.SkipReason = disk.GetShrinkReason(setting.Desired, arm.Get(current, disk.SizePath))
		p.ReconcileSettings(p.ID, setting)
	}
	disk.CompleteWrite(p, p.ID)
	if current != nil {
		return
	}
	planned := p.GetPlannedResource(p.ID)
	requireSourceOptions(p, arm.GetString(planned, disk.CreateOptionPath))
	vmIDs := getRequestedVMs(p.Task)
	if len(vmIDs) > 0 && !p.Values.Has("zone") && !disk.IsZoneRedundant(disk.GetType(planned)) {
		p.Builder.EnsureWriteStep(p.ID).
			SetField(arm.ParsePath("zones"), arm.Get(p.Reader.GetResource(vmIDs[0]), "zones"))
	}
}

// requireSourceOptions reports the options that a new disk with ARM's createOption needs and the task omits.
func requireSourceOptions(p *resource.Planner, createOption string) {
	var missing []string
	for _, candidate := range createOptions {
		if candidate.value == createOption {
			missing = slices.DeleteFunc(slices.Clone(candidate.requiredOptions), p.Values.Has)
		}
	}
	if createOption == "FromImage" && p.Values.Has("image_reference") == p.Values.Has("gallery_image_reference") {
		p.Builder.AddError("create_option: fromimage needs exactly one of image_reference and gallery_image_reference.")
	}
	switch {
	case len(missing) == 0:
	case p.Values.Has("create_option"):
		p.Builder.AddError("create_option: %s needs %s.", strings.ToLower(createOption), strings.Join(missing, " and "))
	default:
		// Such a task usually updates a disk that an earlier task created.
		p.ReportMissingDependency("%s", p.FormatMissingOptions(missing))
	}
}

// planAbsent deletes the disk current, after detaching it if the task requests it.
func planAbsent(p *resource.Planner, current arm.Doc) {
	if !isDetachRequested(p.Values) {
		disk.Kind.PlanAbsent(p, p.ID)
		return
	}
	detachments := planDetachment(p, current)
	detachedKind := *disk.Kind
	detachedKind.ListConsumers = nil
	detachedKind.PlanAbsent(p, p.ID).AddDependencies(detachments...)
}

// finishPlan plans the attachments, and the deallocation cycle for the changes that need one.
func finishPlan(p *resource.Planner) {
	current, write := p.Reader.GetResource(p.ID), p.Builder.FindWriteStep(p.ID)
	if p.IsAbsent() {
		return
	}
	if isDetachRequested(p.Values) {
		write.AddDependencies(planDetachment(p, current)...)
		return
	}
	vmWrites := planAttachments(p, current)
	vmID := selectDisruptedVM(p, current)
	if !vmID.IsZero() {
		diskattachment.PlanUpdate(p, p.ID, vmID, p.Reader.RequireResource(vmID))
	}
	// Azure runs one operation on a disk at a time. The disk's own is first, unless it needs the VM's.
	previous := write
	for _, vmWrite := range vmWrites {
		if write == nil || !slices.Contains(write.DependsOn, vmWrite.Key()) {
			vmWrite.AddDependencies(previous)
			previous = vmWrite
		}
	}
	power.PlanDisruption(p, vmID)
}

// selectDisruptedVM returns the attached VM that a change may interrupt, or the zero ID if the task cannot affect one.
// Of the VMs that share a disk, that is one that is allocated, or else one that an interrupted run left deallocated.
func selectDisruptedVM(p *resource.Planner, current arm.Doc) arm.ID {
	vmIDs := disk.ListAttachedVMs(current)
	isUpdate := func(step *plan.Step) bool { return step.Action == plan.Update }
	if len(vmIDs) == 0 ||
		!slices.ContainsFunc(p.Builder.ListSteps(), isUpdate) && !p.Values.GetBool(power.AllowDeallocate.Name) {
		return arm.ID{}
	}
	var allocatedID, taggedID arm.ID
	for _, id := range vmIDs {
		vm := p.Reader.RequireResourceWithStatus(id)
		if virtualmachine.GetPowerState(vm) != virtualmachine.Deallocated {
			allocatedID = id
		} else if arm.GetTag(vm, resource.PowerRestoreTag) != "" {
			taggedID = id
		}
	}
	return cmp.Or(allocatedID, taggedID, vmIDs[0])
}
