package storage

import (
	"cmp"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

func getNewOSDiskID(task resource.Task) arm.ID {
	return task.ID.Sibling(arm.Disk, cmp.Or(task.Values.GetString("os_disk_name"), formatDefaultName(task, "")))
}

// GetBootDiskID returns the disk that swap_os_disk names, and whether task has that option.
func GetBootDiskID(task resource.Task) (arm.ID, bool) {
	setting, isGiven := swapOSDisk.BuildSetting(task.Values, "", nil, option.Scope{BaseID: task.ID, Task: task.Values})
	return arm.ParseIDOrZero(arm.FormatScalar(setting.Desired)), isGiven
}

func planOSDisk(p *scope.Planner) {
	a := attachment{label: "OS disk", path: arm.ParsePath(osDiskPath)}
	bootDiskID, hasBootDisk := GetBootDiskID(p.Task)
	if p.IsCreating() && !hasBootDisk {
		planOSDiskFromImage(p)
		a.finishPlan(p)
		return
	}
	if !virtualmachine.IsEphemeral(p.VM) {
		a.diskID = arm.GetReference(p.VM, osDiskPath+".managedDisk")
	}
	a.isAttached = !hasBootDisk || bootDiskID.Equal(a.diskID) ||
		a.diskID.IsZero() && arm.MatchesString(p.VM, osDiskPath+".name", bootDiskID.Name)
	if !a.isAttached {
		currentID := a.diskID
		a.label, a.diskID = swapOptionName, bootDiskID
		a.planSwap(p, currentID)
	}
	// The defaults apply only to a disk that the module creates.
	optionScope := p.GetScope(p.ID)
	optionScope.Creating = false
	p.ReconcileSettings(p.ID,
		a.reconcileDiskSettings(p, option.BuildSettings(osDiskOptions, p.Values, "", nil, optionScope))...)
	a.enableHibernation(p)
	if !a.isAttached && !p.IsCreating() {
		// If the entry kept the current disk's size, Azure would resize the new disk to it.
		if size := arm.Get(p.GetPlannedResource(bootDiskID), disk.SizePath); size != nil {
			p.Builder.EnsureWriteStep(p.ID).SetField(a.path.Key(sizeKey), size)
		}
	}
	a.finishPlan(p)
}

var supportsHibernation = option.Option{Name: "supports_hibernation", Path: disk.HibernationPath, ServerDefault: false}

// enableHibernation updates the OS disk of a VM that gains hibernation, which Azure rejects unless the disk supports it.
func (a attachment) enableHibernation(p *scope.Planner) {
	isEnabling := p.Values.GetDict("additional_capabilities").GetBool("hibernation_enabled") &&
		!arm.IsTrue(p.VM, "properties.additionalCapabilities.hibernationEnabled")
	if isEnabling && p.Reader.RequireResource(a.diskID) != nil {
		p.ReconcileSettings(a.diskID, supportsHibernation.NewSetting("", nil, true, p.GetScope(a.diskID)))
	}
}

func planOSDiskFromImage(p *scope.Planner) {
	step, id := p.Builder.EnsureWriteStep(p.ID), getNewOSDiskID(p.Task)
	step.SetField(arm.ParsePath(osDiskPath+".createOption"), fromImage)
	// If the default name is in use, Azure generates one.
	switch {
	case p.Reader.GetResource(id) == nil:
		step.SetField(arm.ParsePath(osDiskPath+".name"), id.Name)
		p.Builder.ClaimResource(id.String(), "the OS disk")
	case p.Values.Has("os_disk_name"):
		p.Builder.AddError("os_disk_name: %s already exists. Boot from it with swap_os_disk, or choose another name.",
			id.FormatLabel())
	}
	warnOfVHDOptions(p, p.Values, "")
	settings := option.BuildSettings(osDiskOptions, p.Values, "", nil, p.GetScope(p.ID))
	p.ReconcileSettings(p.ID, slices.DeleteFunc(settings, func(setting option.Setting) bool {
		return p.Values.GetBool("ephemeral_os_disk") && setting.IsDefault && setting.Name == "managed_disk_type"
	})...)
}

// planSwap makes the attachment's disk the OS disk in place of currentID, which is zero for a new VM.
func (a attachment) planSwap(p *scope.Planner, currentID arm.ID) {
	if reason := getSwapConflict(p, a.requireAvailable(p), p.Reader.GetResource(currentID)); reason != "" {
		p.Builder.AddError("%s: %s %s.", a.label, a.diskID.FormatLabel(), reason)
	}
	p.ReconcileSettings(p.ID, swapOSDisk.NewSetting("", nil, a.diskID.String(), p.GetScope(p.ID)))
	step := p.Builder.EnsureWriteStep(p.ID)
	step.SetField(a.path.Key("name"), a.diskID.Name)
	step.Invalidates = append(step.Invalidates, a.diskID)
	if !p.Values.Has("os_disk_delete_option") {
		step.SetField(a.path.Key("deleteOption"), "Detach")
	}
	if p.IsCreating() {
		step.SetField(a.path.Key("createOption"), "Attach")
		step.SetField(a.path.Key("osType"), p.OS)
	}
	releaseDisk(p, a.label, currentID)
}

// getSwapConflict returns why the disk with the body desired cannot replace the OS disk current, or "".
func getSwapConflict(p *scope.Planner, desired, current arm.Doc) string {
	const guestEncryptionPath = "properties.encryptionSettingsCollection.enabled"
	differs := func(path string) bool { return !arm.MatchesFold(arm.Get(desired, path), arm.Get(current, path)) }
	bothHave := func(path string) bool { return arm.Get(desired, path) != nil && arm.Get(current, path) != nil }
	switch osType := arm.GetString(desired, disk.OSTypePath); {
	case virtualmachine.IsEphemeral(p.VM) || arm.Get(p.VM, osDiskPath+".vhd") != nil:
		return "cannot replace a VHD or ephemeral OS disk. Create a new VM from it"
	case osType == "" && disk.GetSize(desired) > 0:
		return "contains no operating system. Name an OS disk, or attach this one in data_disks"
	case osType != "" && !strings.EqualFold(osType, p.OS):
		return "contains " + osType + ", but the VM runs " + p.OS
	case disk.IsShared(desired):
		return "is a shared disk, which can only be a data disk. Set its max_shares to 1"
	case desired == nil || current == nil:
		return ""
	case bothHave(disk.GenerationPath) && differs(disk.GenerationPath):
		return "is of another Hyper-V generation than the VM. Create a new VM from it"
	case differs(disk.SecurityTypePath):
		return "has another security type than the current OS disk. Create a new VM from it"
	case bothHave(disk.EncryptionSetPath) && differs(disk.EncryptionSetPath):
		return "has another disk encryption set than the current OS disk. Give both the same one first"
	case arm.IsTrue(desired, guestEncryptionPath) && !arm.IsTrue(current, guestEncryptionPath):
		return "uses Azure Disk Encryption, which the VM does not. Create a new VM from it"
	}
	return ""
}
