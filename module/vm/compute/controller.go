package compute

import (
	"cmp"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

const managedOSDiskPath = virtualmachine.OSDiskPath + ".managedDisk"

var diskControllers = option.Option{
	Name: "os_disk.disk_controller_types", Path: "properties.supportedCapabilities.diskControllerTypes",
	ServerDefault: virtualmachine.SCSI,
}

// planNVMeSupport handles a VM that starts to boot from a disk over NVMe, which Azure rejects unless the image or disk
// declares support. If the task sets the controller type, that is added to the disk. sku is the size in planned.
func planNVMeSupport(p *scope.Planner, planned arm.Doc, source BootSource, sku virtualmachine.SKU) {
	controller, diskID := arm.GetString(planned, virtualmachine.DiskControllerPath),
		arm.GetReference(planned, managedOSDiskPath)
	isSameDisk := diskID.Equal(arm.GetReference(p.VM, managedOSDiskPath))
	wasNVMe := arm.MatchesString(p.VM, virtualmachine.DiskControllerPath, virtualmachine.NVMe)
	isExplicit := p.Values.Has("disk_controller_type") || controller != "" && !wasNVMe
	if p.IsCreating() {
		controller = cmp.Or(controller, sku.GetDefaultController())
	}
	switch {
	case !arm.MatchesFold(virtualmachine.NVMe, controller) || wasNVMe && isSameDisk:
		return
	case source.generation == "V1":
		p.Builder.AddError(
			"disk_controller_type: NVMe needs an image of generation 2, and this one is of generation 1.",
		)
		return
	case virtualmachine.Excludes(source.controllers, virtualmachine.NVMe):
		p.Builder.AddError("image: the VM would boot over NVMe, but the image does not list NVMe in its feature " +
			"DiskControllerTypes. Choose an image that does, or a vm_size and disk_controller_type with SCSI.")
		return
	}
	disk := p.Reader.GetResource(diskID)
	setting := diskControllers.NewSetting("", nil, "SCSI, NVMe", p.GetScope(diskID))
	switch {
	case disk == nil || !virtualmachine.Excludes(arm.FormatScalar(setting.GetCurrentValue(disk)), virtualmachine.NVMe):
	case !isExplicit:
		p.Builder.AddError("swap_os_disk: the VM boots over NVMe, but %s does not list NVMe in its disk controller "+
			"types. If its guest has the NVMe driver, set disk_controller_type: NVMe to add that.", diskID.FormatLabel())
	default:
		if isSameDisk {
			setting.Disruption = option.Deallocate
		}
		p.ReconcileSettings(diskID, setting)
		p.Builder.AddWarning("disk_controller_type: %s did not declare NVMe support. The VM boots only if its guest "+
			"has the NVMe driver; otherwise set disk_controller_type: SCSI and the previous vm_size.", diskID.FormatLabel())
	}
}
