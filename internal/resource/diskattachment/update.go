package diskattachment

import (
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// MaxOSDiskSizeGB is the size limit of an OS disk.
const MaxOSDiskSizeGB = 4095

// PlanUpdate completes the update of the disk id, if any, which stays attached to the VM vmID with the current body
// vm. It sets the Disruption of each change, and rejects those that need the disk detached or another VM deallocated.
func PlanUpdate(p *resource.Planner, id, vmID arm.ID, vm arm.Doc) {
	step := p.Builder.FindStep(plan.Update, id)
	if step == nil {
		return
	}
	change := disk.Change{Planner: p, Target: id, Current: p.Reader.GetResource(id), Desired: p.GetPlannedResource(id)}
	entry, isOSDisk := FindEntry(vm, id)
	validateAttachedChange(change, isOSDisk)
	paths := []string{disk.TypePath, "properties.encryption", disk.HibernationPath}
	if disk.IsShared(change.Current) {
		paths = append(paths, disk.TierPath)
	}
	if isOSDisk || disk.IsShared(change.Current) || !supportsLiveResize(arm.GetString(vm, virtualmachine.SizePath)) {
		paths = append(paths, disk.SizePath)
	}
	for index := range step.Changes {
		edit := &step.Changes[index]
		isDisruptive := slices.ContainsFunc(paths,
			func(path string) bool { return edit.Path.Overlaps(arm.ParsePath(path)) })
		// A value that is sent again after a failure may be in effect already, so it does not require a deallocation.
		if isDisruptive && edit.Option != "" && (!edit.Resent || p.Values.GetBool(power.AllowDeallocate.Name)) {
			edit.Disruption = option.Deallocate
			rejectIfSharedWithAllocatedVM(change, edit.Path.String(), vmID)
		}
	}
	if isCached(entry) && !supportsCaching(change.Desired) {
		// The VM's write disables the caching.
		step.AddDependencies(p.Builder.FindWriteStep(vmID))
	}
}

func validateAttachedChange(change disk.Change, isOSDisk bool) {
	const remedy = " only while it is detached, so detach it, change it and attach it again"
	currentSize, size := disk.GetSize(change.Current), disk.GetSize(change.Desired)
	switch {
	case !change.HasChanged(disk.SizePath):
	case isOSDisk && size > MaxOSDiskSizeGB:
		change.Reject(disk.SizePath, "an OS disk has at most %d GiB", MaxOSDiskSizeGB)
	case currentSize <= disk.LargeSizeGB && size > disk.LargeSizeGB &&
		!disk.HasProvisionedPerformance(disk.GetType(change.Current)):
		change.Reject(disk.SizePath, "Azure grows a disk past 4 TiB"+remedy+
			" (in data_disks: state: absent, then managed_disk_id with the new size)")
	}
	if change.HasChanged(disk.MaxSharesPath) && (disk.IsShared(change.Current) || disk.IsShared(change.Desired)) {
		change.Reject(disk.MaxSharesPath, "Azure changes the sharing of a disk"+remedy)
	}
	if change.HasChanged(disk.TypePath) && disk.GetType(change.Desired) == disk.PremiumV2 &&
		disk.IsShared(change.Current) {
		change.Reject(disk.TypePath, "Azure converts a shared disk to Premium v2"+remedy)
	}
}

// rejectIfSharedWithAllocatedVM rejects the change at path if a VM other than vmID has the disk and is not deallocated.
func rejectIfSharedWithAllocatedVM(change disk.Change, path string, vmID arm.ID) {
	for _, other := range disk.ListAttachedVMs(change.Current) {
		if other.Equal(vmID) {
			continue
		}
		if change.Reader.GetResource(other) == nil ||
			virtualmachine.GetPowerState(change.Reader.RequireResourceWithStatus(other)) != virtualmachine.Deallocated {
			change.Reject(path, "the disk is shared with %s, so deallocate that first", other.FormatLabel())
		}
	}
}
