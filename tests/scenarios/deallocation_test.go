package scenarios

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestResumedTaskValidationErrorWarnsOfDeallocatedVM(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.PutResource("ppg/near", "{}")
	const task = "{proximity_placement_group: {name: near}, allow_deallocate: true}"
	f.killAtRequest("PATCH vm/web", task)
	f.RequireNoError(f.Delete(harness.ExpandID("ppg/near")))
	f.AssertWarning(f.RequireValidationError("near", task), "left deallocated")
}

func TestGeneralizedVMIsNotStartedAfterChange(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.RequireSuccess("generalized: true")
	f.AssertWrites(f.RequireConvergence(growOSDiskTask), "POST vm/web/deallocate", "PATCH disk/web")
}

func TestRerunGeneralizesVMAfterFailedChange(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.Inject(armsim.Fault{Method: "PATCH", Path: "disks/web$", Status: 403, Code: "RequestDisallowedByPolicy"})
	f.RequireFailure(growOSDiskTask, "generalized: true")
	f.AssertEqual("generalized", f.getVMState().Generalized, false)
	f.AssertWrites(
		f.RequireConvergence(growOSDiskTask, "generalized: true"),
		"PATCH disk/web",
		"POST vm/web/generalize",
	)
	f.AssertPowerHistory(armsim.Deallocated, 0, 1)
}

func TestResizeIsOrderedByCapabilityDependencies(t *testing.T) {
	f := newFixture(t)
	const standardTask = `{vm_size: Standard_A2_v2, managed_disk_type: Standard_LRS,
		network_interfaces: [{enable_accelerated_networking: false}]}`
	const premiumTask = `{vm_size: Standard_D4s_v3, managed_disk_type: Premium_LRS,
		network_interfaces: [{enable_accelerated_networking: true}]}`
	f.AddImage(armsim.Image{ID: harness.ExpandID("image/old"), Gen1: true})
	f.RequireSuccess(harness.Linux, standardTask,
		"{image: old, data_disks: [{lun: 0, disk_size_gb: 8, managed_disk_type: Standard_LRS}]}")
	upsize := f.RequireConvergence(premiumTask,
		"{allow_deallocate: true, data_disks: [{lun: 0, managed_disk_type: Premium_LRS}]}")
	downsize := f.RequireConvergence(standardTask,
		"{allow_deallocate: true, data_disks: [{lun: 0, managed_disk_type: Standard_LRS}]}")
	for _, resourceID := range []string{"PATCH disk/web", "PATCH disk/web-datadisk-0", "PUT nic/web01"} {
		f.AssertWriteOrder(upsize, "PATCH vm/web", resourceID)
		f.AssertWriteOrder(downsize, resourceID, "PATCH vm/web")
	}
	// The resize also runs while the VM is deallocated, although the cluster supports both sizes.
	f.AssertPowerHistory(armsim.Running, 0, 2)
}

func TestAllocationFailureRollsBackSizeAndDiskType(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.NoCapacity = []string{"Standard_D2s_v5"} })
	f.AddImage(armsim.Image{ID: harness.ExpandID("image/old"), Gen1: true})
	f.RequireSuccess(harness.Linux, "{image: old, vm_size: Standard_D2_v3}")
	f.AssertContains(f.RequireFailure(`{vm_size: Standard_D2s_v5, managed_disk_type: Premium_LRS,
		allow_deallocate: true}`), "msg", "AllocationFailed")
	f.AssertPowerHistory(armsim.Running, 0, 1)
}

func TestHibernationAndPremiumDiskAreOrderedAroundResize(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.RequireConvergence(`{vm_size: Standard_D4s_v5, managed_disk_type: Premium_LRS,
		additional_capabilities: {hibernation_enabled: true}, allow_deallocate: true}`)
	f.AssertResourceFields("disk/web", "{sku.name: Premium_LRS, properties.supportsHibernation: true}")
	f.AssertPowerHistory(armsim.Running, 0, 1)
}
