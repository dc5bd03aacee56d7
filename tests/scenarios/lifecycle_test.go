package scenarios

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// Each of these scenarios runs several tasks, and a later task depends on the state that an earlier one leaves.

func TestRecreateDoesNotReuseRetainedDataDiskImplicitly(t *testing.T) {
	f := newFixture(t)
	const task = "data_disks: [{lun: 0, disk_size_gb: 8}]"
	f.RequireSuccess(harness.Linux, task)
	diskID := f.RequireResource("disk/web-datadisk-0").GetString("properties.uniqueId")
	f.RequireSuccess(harness.Absent)
	f.AssertWarning(f.RequireConvergence(harness.Linux, task), "web-datadisk-0-2", "managed_disk_id: web-datadisk-0.")
	f.AssertResourceFields("disk/web-datadisk-0", "{managedBy: null, properties.uniqueId: "+diskID+"}")
	f.AssertWarning(f.RequireConvergence("data_disks: [{lun: 0, state: absent}]"), "web-datadisk-0-2", "still billed")
	f.RequireConvergence(harness.Linux, "data_disks: [{lun: 0, managed_disk_id: web-datadisk-0, disk_size_gb: 16}]")
	f.AssertResourceFields("disk/web-datadisk-0",
		"{properties.diskSizeGB: 16, managedBy: <vm/web>, properties.uniqueId: "+diskID+"}")
}

func TestRecreateReusesRetainedNICAndPublicIP(t *testing.T) {
	f := newFixture(t)
	before := f.RequireSuccess(harness.Linux).GetString("state.public_ip_address")
	f.RequireConvergence(harness.Absent, "remove_on_absent: os_disk")
	f.AssertFields(f.RequireConvergence(harness.Linux).JSON, "state.public_ip_address: "+before)
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("nic/web01 ip/web01 nsg/web01 vnet/vnet-eastus")
}

func TestExternallyDeletedVMIsRecreated(t *testing.T) {
	f := newFixture(t)
	const task = "{open_ports: [443], tags: {env: prod}, data_disks: [{lun: 0, disk_size_gb: 8}]}"
	f.RequireSuccess(harness.Linux, task)
	diskID := f.RequireResource("disk/web-datadisk-0").GetString("properties.uniqueId")
	f.RequireNoError(f.Delete(harness.ExpandID("vm/web")))
	f.RequireConvergence(harness.Linux, task)
	f.AssertResourceSet(defaultResources + " disk/web-datadisk-0 vnet/vnet-eastus")
	f.AssertResourceFields("disk/web-datadisk-0", "{managedBy: <vm/web>, properties.uniqueId: "+diskID+"}")
}

func TestDeleteAfterExternalDeleteRetainsDisks(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "{os_disk_delete_option: Detach, data_disks: [{lun: 0, disk_size_gb: 8}]}")
	f.RequireNoError(f.Delete(harness.ExpandID("vm/web")))
	f.assertRetained(f.RequireConvergence(harness.Absent, "remove_on_absent: all"), "disk/web", "disk/web-datadisk-0")
	f.AssertResourceSet("disk/web disk/web-datadisk-0 vnet/vnet-eastus")
}

func TestDiskMovesToAnotherLUNInTwoTasks(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "data_disks: [{lun: 0, disk_size_gb: 8}]")
	const moveTask = "data_disks: [{lun: 0, state: absent}, {lun: 4, managed_disk_id: web-datadisk-0}]"
	f.RequireValidationError("Detach it in a separate task", moveTask)
	f.RequireConvergence("data_disks: [{lun: 0, state: absent}]")
	f.RequireConvergence(moveTask)
	f.AssertEqual("LUNs", f.RequireResource("vm/web").GetColumn(dataDisksPath, "lun"), []string{"4"})
}

func TestDeleteRetainsDiskMovedToAnotherVM(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "data_disks: [{lun: 0, disk_size_gb: 8, delete_option: Delete}]")
	f.RequireConvergence("data_disks: [{lun: 0, state: absent}]")
	f.RequireConvergence(harness.Linux, "{name: db, data_disks: [{lun: 0, managed_disk_id: web-datadisk-0}]}")
	f.RequireConvergence("tags: {env: test}")
	f.RequireConvergence(harness.Absent, "remove_on_absent: all")
	f.AssertResourceFields("disk/web-datadisk-0", "{managedBy: <vm/db>, tags.env: null}")
}

func TestDeleteRetainsNICMovedToAnotherVM(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "allocated: false")
	f.RequireConvergence("network_interfaces: [{name: spare, enable_ip_forwarding: true}]")
	f.RequireConvergence(harness.Linux, "{name: db, network_interfaces: [web01]}")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("vm/db disk/db nic/web01 ip/web01 nsg/web01 vnet/vnet-eastus")
}

func TestDiskCountIsValidatedAgainstDesiredSize(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{4, 4, 4, 4}})
	const fifthDiskTask = "data_disks: [{lun: 4, disk_size_gb: 4}]"
	f.RequireValidationError("Standard_D2s_v3", fifthDiskTask)
	f.RequireConvergence(fifthDiskTask, "{vm_size: Standard_D4s_v5, allow_deallocate: true}")
	f.RequireConvergence("{vm_size: Standard_D2s_v5, data_disks: [{lun: 4, state: absent}]}")
	f.AssertEqual("LUNs", f.RequireResource("vm/web").GetColumn(dataDisksPath, "lun"), []string{"0", "1", "2", "3"})
}

func TestOSDiskIsSwappedAndGrownInOneTask(t *testing.T) {
	f := newFixture(t)
	f.seedRestoredDisk()
	f.RequireSuccess(harness.Linux)
	f.RequireConvergence(harness.Linux, growOSDiskTask, "swap_os_disk: {os_disk_name: restored}")
	f.AssertResourceFields("disk/restored", "{managedBy: <vm/web>, properties.diskSizeGB: 64}")
	f.AssertResourceFields("disk/web", "properties.diskSizeGB: 30")
	// The disk grows before it is attached, which requires no deallocation.
	f.AssertPowerHistory(armsim.Running, 1, 0)
}

func TestSubnetChangeRequiresMatchingStaticAddress(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/vnet", "eastus", "default", "app")
	f.RequireSuccess(harness.Linux, "network_interfaces: [{private_ip_address: 10.0.0.10}]")
	f.RequireValidationError("10.0.0.10", "{subnet: app, allow_deallocate: true}")
	f.AssertFields(f.RequireConvergence(`{network_interfaces: [{subnet: app, private_ip_address: 10.0.1.10}],
		allow_deallocate: true}`).JSON, "state.private_ip_address: 10.0.1.10")
}

func TestPublicIPMovesBetweenNICsOfOneVM(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, `network_interfaces: [{name: front, public_ip: {name: shop}},
		{name: back, enable_ip_forwarding: true}]`)
	f.RequireValidationError("in use by NIC front", "network_interfaces: [front, {name: back, public_ip: shop}]")
	f.RequireConvergence("network_interfaces: [{name: front, public_ip: false}, back]")
	f.RequireConvergence("network_interfaces: [front, {name: back, public_ip: shop}]")
	f.AssertResourceFields("ip/shop", "properties.ipConfiguration.id: <nic/back/ipConfigurations/default>")
}

func TestVMsWithOverlappingNamesOwnSeparateResources(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, formatFleet("{name: web}, {name: web0}, {name: web01}, {name: web.prod}"),
		"data_disks: [{lun: 0, disk_size_gb: 4, delete_option: Delete}]")
	f.RequireConvergence(harness.Absent, formatFleet("{name: web0}, {name: web01}, {name: web.prod}"))
	f.AssertResourceSet(defaultResources + " disk/web-datadisk-0 vnet/vnet-eastus")
}
