package modules

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestLaterDataDiskGetsVMTags(t *testing.T) {
	e := newEnvironment(t)
	e.Configure(func(s *armsim.Settings) {
		s.TagPolicies = []armsim.TagPolicy{{Effect: armsim.RequireTag, Name: "cost"}}
	})
	e.PutResource("vnet/vnet", `{tags: {cost: "1"}, properties: {addressSpace: {addressPrefixes: [10.0.0.0/16]},
		subnets: [{name: default, properties: {addressPrefix: 10.0.0.0/24}}]}}`)
	e.RequireSuccess(harness.Linux, "tags: {cost: 7, env: test}")
	e.RequireConvergence("data_disks: [{lun: 0, disk_size_gb: 8}]")
	e.AssertResourceFields("disk/web-datadisk-0", `tags: {cost: "7", env: test, ansible_vm_owner: rg/web}`)
	e.RequireConvergence("{data_disks: [{lun: 1, disk_size_gb: 8}], tags: {cost: 8}, append_tags: false}")
	e.AssertResourceFields("disk/web-datadisk-1", `tags: {cost: "8", ansible_vm_owner: rg/web}`)
}

func TestVMWriteOmitsPerformanceOfAttachedDisks(t *testing.T) {
	e := newEnvironment(t)
	e.RequireSuccess(harness.Linux,
		"{zones: [1], data_disks: [{lun: 0, disk_size_gb: 32, managed_disk_type: PremiumV2_LRS}]}")
	e.RequireConvergence("data_disks: [{lun: 1, disk_size_gb: 8}]")
	e.RequireConvergence(diskModule, "{disk_size_gb: 8, managed_by: web}")
	e.AssertResourceFields("vm/web", dataDisksPath+".0.diskIOPSReadWrite: 3000")
}

func TestOlderSizeGrowsDataDiskWhileDeallocated(t *testing.T) {
	e := newEnvironment(t)
	e.RequireSuccess(harness.Linux,
		"{vm_size: Standard_D2_v3, image: 'Debian:debian-12:12:latest', data_disks: [{lun: 0, disk_size_gb: 8}]}")
	e.RequireValidationError("allow_deallocate", "data_disks: [{lun: 0, disk_size_gb: 16}]")
	e.RequireConvergence("{data_disks: [{lun: 0, disk_size_gb: 16}], allow_deallocate: true}")
	e.RequireConvergence(diskModule, "{name: web-datadisk-0, disk_size_gb: 32, allow_deallocate: true}")
	e.RequireValidationError("does not support Premium_LRS", diskModule,
		"{name: web-datadisk-0, storage_account_type: Premium_LRS, allow_deallocate: true}")
	e.AssertPowerHistory(armsim.Running, 0, 2)
	e.RequireConvergence("{data_disks: [{lun: 0, disk_size_gb: 64}], allocated: false}")
	e.AssertPowerHistory(armsim.Deallocated, 0, 3)
}

func TestCachingIsDisabledBeforeDiskNeedsThat(t *testing.T) {
	e := newEnvironment(t)
	e.RequireSuccess(
		harness.Linux,
		"{zones: [1], data_disks: [{lun: 0, disk_size_gb: 32, caching: ReadOnly}, {lun: 1, disk_size_gb: 32, caching: ReadOnly}]}",
	)
	e.RequireConvergence("{data_disks: [{lun: 0, disk_size_gb: 4096, caching: None}], allow_deallocate: true}")
	e.RequireConvergence(diskModule,
		"{name: web-datadisk-1, storage_account_type: PremiumV2_LRS, attach_caching: none, allow_deallocate: true}")
	e.AssertPowerHistory(armsim.Running, 0, 2)
}

func TestImageDataDiskKeepsImageType(t *testing.T) {
	e := newEnvironment(t)
	e.AddImage(armsim.Image{ID: harness.ExpandID("image/golden"), DataDisks: map[int]int{0: 16}})
	e.RequireValidationError("smaller than the image's", harness.Linux,
		"{image: golden, data_disks: [{lun: 0, disk_size_gb: 8}]}")
	e.RequireValidationError("FromImage needs", harness.Linux,
		"{image: golden, data_disks: [{lun: 1, create_option: FromImage}]}")
	result := e.RequireConvergence(harness.Linux, "{image: golden, data_disks: [{lun: 0, create_option: FromImage}]}")
	entry := harness.JSON(e.RequireWrite(result, "PUT vm/web").JSON()).GetString(dataDisksPath + ".0")
	assert.Contains(t, entry, "FromImage")
	assert.NotContains(t, entry, "storageAccountType")
}
