package storage

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/diskattachment"
	"azure_rm_vm/module/vm/scope"
)

// The paths, within a VM's disk entry, of the values that the disk resource stores.
const (
	sizeKey       = "diskSizeGB"
	typeKey       = "managedDisk.storageAccountType"
	encryptionKey = "managedDisk.diskEncryptionSet.id"
	iopsKey       = "diskIOPSReadWrite"
	throughputKey = "diskMBpsReadWrite"
)

// DiskPropertyPaths maps those paths to the paths in the disk resource. Azure rejects a change through the VM.
var DiskPropertyPaths = map[string]string{
	sizeKey:       disk.SizePath,
	typeKey:       disk.TypePath,
	encryptionKey: disk.EncryptionSetPath,
	iopsKey:       disk.IOPSPath,
	throughputKey: disk.ThroughputPath,
}

// An attachment is a disk entry of the VM, and the disk that it refers to after the plan.
type attachment struct {
	// label is the entry's name in messages.
	label string
	path  arm.Path
	// diskID is zero for a VHD or an ephemeral disk, which have no resource.
	diskID arm.ID
	// isAttached is true if the entry already refers to the disk.
	isAttached bool
}

// getKey returns the path of setting within the entry.
func (a attachment) getKey(setting option.Setting) string { return setting.Path[len(a.path):].String() }

// convertToDiskSetting returns setting with its path in the disk resource, and whether the disk stores it.
func (a attachment) convertToDiskSetting(setting option.Setting) (option.Setting, bool) {
	path, isStored := DiskPropertyPaths[a.getKey(setting)]
	setting.Path, setting.Disruption = arm.ParsePath(path), option.None
	return setting, isStored
}

// reconcileDiskSettings plans those settings that the disk resource stores, and returns the others.
func (a attachment) reconcileDiskSettings(
	p *scope.Planner,
	settings []option.Setting,
) (entrySettings []option.Setting) {
	for _, setting := range settings {
		if diskSetting, isStored := a.convertToDiskSetting(setting); isStored {
			p.RegisterManagedPath(p.ID, setting)
			p.RegisterManagedPath(a.diskID, diskSetting)
			a.reconcileDiskSetting(p, setting, diskSetting)
		} else {
			entrySettings = append(entrySettings, setting)
		}
	}
	return entrySettings
}

// reconcileDiskSetting plans one value, which is setting in the VM's body and diskSetting in the disk's.
func (a attachment) reconcileDiskSetting(p *scope.Planner, setting, diskSetting option.Setting) {
	var current any
	if a.isAttached {
		current = setting.Path.Get(p.VM)
	}
	isNew, isSize := p.Builder.IsCreating(a.diskID), a.getKey(setting) == sizeKey
	if current == nil && !isNew {
		current = diskSetting.Path.Get(p.Reader.RequireResource(a.diskID))
	}
	drift := plan.Drift{Option: setting.Name, Desired: setting.Desired, Actual: current, Reason: setting.SkipReason}
	if isSize {
		drift.Reason = disk.GetShrinkReason(setting.Desired, current)
	}
	switch {
	case setting.IsSatisfiedBy(current):
		p.Builder.AddDiff(setting.Name, current, current)
		if arm.HasFailed(p.Reader.GetResource(a.diskID)) {
			// After a failure the disk shows the requested value, which may not be in effect.
			p.ResendSetting(a.diskID, diskSetting, option.None)
		}
	case drift.Reason != "":
		p.Builder.AddDriftWarning(drift)
	case isNew || p.Reader.RequireResource(a.diskID) != nil:
		p.AddSettingChange(a.diskID, diskSetting, current)
	case !a.diskID.IsZero():
		p.ValidateReference(setting.Name, a.diskID)
	case isSize && current != nil && arm.Get(a.path.Get(p.VM), "vhd") != nil:
		setting.Disruption = option.Deallocate
		p.AddSettingChange(p.ID, setting, current)
	default:
		drift.Reason = "a VHD or ephemeral disk has no managed disk resource"
		p.Builder.AddDriftWarning(drift)
	}
}

// getPlannedState returns the attachment as the steps so far leave it. If the disk
// resource is not available, the entry supplies its size and type.
func (a attachment) getPlannedState(p *scope.Planner) diskattachment.Attachment {
	vm := p.GetPlannedResource(p.ID)
	state := diskattachment.Attachment{
		Label:  a.label,
		DiskID: a.diskID,
		VMID:   p.ID,
		VM:     vm,
		Entry:  a.path.Get(vm),
		Disk:   p.GetPlannedResource(a.diskID),
	}
	if state.Disk == nil {
		var edits []arm.Edit
		for key, path := range DiskPropertyPaths {
			edits = append(edits, arm.Edit{Path: arm.ParsePath(path), Value: arm.Get(state.Entry, key)})
		}
		state.Disk = arm.ApplyEdits(nil, edits)
	}
	return state
}

// finishPlan applies Azure's rules for disks, if the plan writes the disk or changes its entry.
func (a attachment) finishPlan(p *scope.Planner) {
	if !p.Builder.HasWriteStep(a.diskID) &&
		(!p.Builder.HasWriteStep(p.ID) || arm.MatchesFold(a.path.Get(p.GetPlannedResource(p.ID)), a.path.Get(p.VM))) {
		return
	}
	disk.CompleteWrite(p.Planner, a.diskID)
	disk.Kind.ValidateWrite(p.Planner, a.diskID)
	if a.isAttached {
		diskattachment.PlanUpdate(p.Planner, a.diskID, p.ID, p.VM)
	}
	a.getPlannedState(p).ValidateEntry(p.Planner)
}

// requireAvailable returns the body of the existing disk that the entry attaches, and validates that it can be attached.
func (a attachment) requireAvailable(p *scope.Planner) arm.Doc {
	body := p.ValidateReference(a.label, a.diskID)
	if !disk.IsShared(body) {
		p.Builder.ClaimResource(a.diskID.String(), a.label)
	}
	a.getPlannedState(p).ValidateAvailability(p.Planner)
	return body
}

// releaseDisk handles the disk id, which the option label detaches from the VM. Its reserved tags are removed
// first, because an unattached disk with the owner tag is taken for one that an interrupted run was to attach.
func releaseDisk(p *scope.Planner, label string, id arm.ID) {
	if id.IsZero() {
		return
	}
	body := p.Reader.GetResource(id)
	p.Builder.EnsureWriteStep(p.ID).AddDependencies(p.RemoveReservedTags(id, body))
	if len(disk.ListAttachedVMs(body)) <= 1 {
		p.Builder.AddWarning("%s: %s is kept after it is detached, and is still billed. "+
			"Delete it with azure_rm_manageddisk and state: absent once its data is not needed.", label, id.FormatLabel())
	}
}
