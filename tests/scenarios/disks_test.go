package scenarios

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestDiskGrowsPastFourTiBOnlyWhileDetached(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{1024}})
	f.RequireValidationError("state: absent", "{data_disks: [{lun: 0, disk_size_gb: 8192}], allow_deallocate: true}")
	f.RequireConvergence("data_disks: [{lun: 0, state: absent}]")
	f.RequireConvergence("data_disks: [{lun: 0, managed_disk_id: web-datadisk-0, disk_size_gb: 8192}]")
	f.AssertResourceFields("disk/web-datadisk-0", "{properties.diskSizeGB: 8192, managedBy: <vm/web>}")
	f.AssertPowerHistory(armsim.Running, 0, 0)
}

func TestDetachSkipsDiskConcurrentlyAttachedAtLUN(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "data_disks: [{lun: 0, name: owned, disk_size_gb: 8}]")
	f.putDisk("disk/external")
	f.runBeforeRequest("TAG disk/owned", func() error {
		if _, err := f.Patch(harness.ExpandID("vm/web"),
			`{"properties": {"storageProfile": {"dataDisks": []}}}`); err != nil {
			return err
		}
		_, err := f.Patch(harness.ExpandID("vm/web"),
			harness.ExpandPlaceholders(`{"properties": {"storageProfile": {"dataDisks": [
			{"lun": 0, "createOption": "Attach", "managedDisk": {"id": "<disk/external>"}}]}}}`))
		return err
	})
	f.AssertWrites(f.RunTask("data_disks: [{lun: 0, name: owned, state: absent}]"), "TAG disk/owned")
	f.AssertResourceFields("disk/external", "managedBy: <vm/web>")
}

func TestCreateFromExistingDiskPreservesDiskType(t *testing.T) {
	f := newFixture(t)
	f.seedRestoredDisk()
	result := f.RequireConvergence(`{vm_size: Standard_D2s_v3, swap_os_disk: {os_disk_name: restored},
		managed_disk_type: Standard_LRS}`)
	f.AssertFields(result.JSON, `{drift.0.option: managed_disk_type, drift.0.wanted: Standard_LRS,
		drift.0.actual: Premium_LRS}`)
	f.AssertResourceFields("disk/restored", "sku.name: Premium_LRS")
}

func TestSwappedDiskSizeAndTypeArePredicted(t *testing.T) {
	f := newFixture(t)
	f.seedRestoredDisk()
	f.RequireSuccess(harness.Linux, "os_disk_size_gb: 99")
	const swap, restored = "swap_os_disk: {os_disk_name: restored}",
		"{state.os_disk.disk_size_gb: 30, state.os_disk.managed_disk_type: Premium_LRS}"
	f.AssertFields(f.RequireSuccess(swap, harness.Check).JSON, restored)
	result := f.RequireConvergence(swap)
	f.AssertFields(result.JSON, restored)
	f.AssertFields(f.RequireWrite(result, "PATCH vm/web").JSON(), osDiskPath+".diskSizeGB: 30")
}
