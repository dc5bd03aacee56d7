package scenarios

import (
	"sync"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestResizeWithinClusterRestarts(t *testing.T) {
	for power, restartCount := range map[string]int{armsim.Running: 1, armsim.Stopped: 0} {
		t.Run(power, func(t *testing.T) {
			f := newFixture(t)
			f.seedExternalVM(armsim.VM{Power: power})
			f.AssertWrites(f.RequireConvergence("vm_size: Standard_D4s_v3"), "PATCH vm/web")
			f.AssertPowerHistory(power, restartCount, 0)
		})
	}
}

func TestUpdateSendsOnlyChangedFields(t *testing.T) {
	f := newFixture(t)
	f.PutResource("ppg/near", "{}")
	const task = `{zones: [1], priority: Spot, eviction_policy: Deallocate, max_price: 0.5, user_data: hello,
		proximity_placement_group: {name: near, resource_group: rg}, patch_mode: AutomaticByPlatform, tags: {env: prod},
		data_disks: [{lun: 0, disk_size_gb: 8}]}`
	f.RequireConvergence(harness.Linux, task)
	expected := f.getVMState().Body
	harness.SetValue(expected, "properties.licenseType", "UBUNTU_PRO")
	etag := f.RequireResource("vm/web").GetString("etag")

	result := f.RequireConvergence(harness.Linux, task, "license_type: UBUNTU_PRO")
	f.AssertWrites(result, "PATCH vm/web")
	write := f.RequireWrite(result, "PATCH vm/web")
	f.AssertEqual("body", write.JSON(), f.ParseYAML("properties: {licenseType: UBUNTU_PRO}"))
	f.AssertEqual("If-Match", write.Header.Get("If-Match"), etag)
	f.AssertEqual("properties", f.getVMState().Body["properties"], expected["properties"])
}

func TestUpdatePreservesUnmanagedVMProperties(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.NewProperties = []string{"futureSetting"} })
	f.RequireSuccess(harness.Linux, "data_disks: [{lun: 0, disk_size_gb: 8}]")
	edits := "{properties.futureSetting: {level: 3}, properties.licenseType: UBUNTU_PRO, tags.portal: kept, " +
		dataDisksPath + ".0.futureSetting: true, " + dataDisksPath + ".0.caching: ReadOnly, " + nicsPath +
		".0.properties.futureSetting: true}"
	f.EditResource("vm/web", edits)
	f.RequireConvergence(harness.Linux,
		`{vm_size: Standard_D4s_v3, tags: {env: prod}, data_disks: [{lun: 1, disk_size_gb: 8}], allow_deallocate: true,
		network_interfaces: [web01, {name: back, enable_ip_forwarding: true}]}`)
	f.AssertResourceFields("vm/web", edits)
	f.AssertResourceFields("vm/web", nicsPath+".0.properties.deleteOption: Delete")
}

func TestUpdatePreservesUnmanagedNetworkProperties(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.PutResource("lb/front", `properties: {backendAddressPools: [{name: pool}],
		inboundNatRules: [{name: ssh, properties: {protocol: Tcp, frontendPort: 22, backendPort: 22,
		frontendIPConfiguration: {id: <lb/front/frontendIPConfigurations/main>}}}], frontendIPConfigurations: [{name: main,
		properties: {subnet: {id: <vnet/vnet-eastus/subnets/default>}}}]}`)
	edits := map[string]string{
		"nic/web01": `{properties.futureSetting: {level: 3}, properties.dnsSettings.dnsServers: [10.0.0.53],
			tags.portal: kept, ` + ipConfigPath + ".futureSetting: true, " +
			ipConfigPath + ".loadBalancerBackendAddressPools: [{id: <lb/front/backendAddressPools/pool>}], " +
			ipConfigPath + ".loadBalancerInboundNatRules: [{id: <lb/front/inboundNatRules/ssh>}]}",
		"ip/web01":  "{properties.futureSetting: true, properties.idleTimeoutInMinutes: 30}",
		"nsg/web01": "{properties.futureSetting: true, properties.securityRules.0.properties.description: Ticket 42}",
	}
	etags := map[string]string{}
	for resourceID, values := range edits {
		f.EditResource(resourceID, values)
		etags[resourceID] = f.RequireResource(resourceID).GetString("etag")
	}
	result := f.RequireConvergence(`{network_interfaces: [{enable_ip_forwarding: true, public_ip: {domain_name: shop}}],
		open_ports: [22, 443], allowed_sources: 10.0.0.0/8}`)
	f.AssertWrites(result, "PUT nic/web01", "PUT ip/web01", "PUT nsg/web01")
	for resourceID, values := range edits {
		f.AssertResourceFields(resourceID, values)
		f.AssertEqual("If-Match of "+resourceID, f.RequireWrite(result, "PUT "+resourceID).Header.Get("If-Match"),
			etags[resourceID])
	}
}

// runBeforeRequest calls action once, before the simulator handles write, to model a concurrent client.
func (f fixture) runBeforeRequest(write string, action func() error) {
	var once sync.Once
	f.Before(func(request armsim.Request) {
		if harness.FormatRequest(request) == write {
			once.Do(func() {
				if err := action(); err != nil {
					f.t.Errorf("before %s: %v", write, err)
				}
			})
		}
	})
}

func TestUpdatePreservesConcurrentlyAttachedDisk(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	concurrentUpdate := f.ParseYAML(`properties: {storageProfile: {dataDisks: [{lun: 7, name: theirs,
		createOption: Empty, diskSizeGB: 4}]}}`)
	f.runBeforeRequest("PATCH vm/web", func() error {
		_,
			err := f.Patch(harness.ExpandID("vm/web"), concurrentUpdate)
		return err
	})
	result := f.RequireSuccess("data_disks: [{lun: 0, disk_size_gb: 8}]")
	f.AssertEqual("status of the first response", f.RequireWrite(result, "PATCH vm/web").Status, 412)
	assert.ElementsMatch(f.t, "data disks", f.RequireResource("vm/web").GetColumn(dataDisksPath, "name"), "theirs",
		"web-datadisk-0")
}

func TestDisruptiveChangeRequiresAllowDeallocate(t *testing.T) {
	for option, task := range map[string]string{
		"vm_size":            "vm_size: Standard_D2s_v5",
		"os_disk_size_gb":    "os_disk_size_gb: 64",
		"managed_disk_type":  "managed_disk_type: Premium_LRS",
		"subnet":             "subnet: app",
		"caching":            "data_disks: [{lun: 0, caching: ReadOnly}]",
		"encryption_at_host": "security_profile: {encryption_at_host: true}",
		"network_interface":  "network_interfaces: [web01, {name: back, enable_ip_forwarding: true}]",
	} {
		t.Run(option, func(t *testing.T) {
			f := newFixture(t)
			f.PutNetwork("vnet/vnet", "eastus", "default", "app")
			f.RequireSuccess(harness.Linux, "data_disks: [{lun: 0, disk_size_gb: 8}]")
			result := f.RequireValidationError("allow_deallocate", task, "tags: {env: prod}")
			f.AssertContains(result, "drift.0.option", option)
			assert.ElementsMatch(f.t, "keys of drift", listKeys(result.JSON, "drift.0"), "option", "wanted", "actual",
				"reason")

			f.RequireNoError(f.Post(harness.ExpandID("vm/web") + "/powerOff"))
			f.RequireValidationError("allow_deallocate", task)
			f.RequireNoError(f.Post(harness.ExpandID("vm/web") + "/deallocate"))
			f.RequireConvergence(task)
			f.AssertPowerHistory(armsim.Deallocated, 0, 1)
		})
	}
}

func TestDisruptiveChangesShareOneDeallocation(t *testing.T) {
	for _, power := range []string{armsim.Running, armsim.Stopped} {
		t.Run(power, func(t *testing.T) {
			f := newFixture(t)
			f.PutNetwork("vnet/vnet", "eastus", "default", "app")
			f.RequireSuccess(harness.Linux, "data_disks: [{lun: 0, disk_size_gb: 8}]",
				map[string]any{"started": power == armsim.Running})
			result := f.RequireConvergence(`{allow_deallocate: true, vm_size: Standard_D4s_v5, os_disk_size_gb: 64,
				managed_disk_type: Premium_LRS, os_disk_caching: ReadWrite,
				security_profile: {encryption_at_host: true},
				data_disks: [{lun: 0, caching: ReadOnly, disk_size_gb: 16}], tags: {env: prod},
				network_interfaces: [{name: web01, subnet: app, enable_accelerated_networking: true},
				{name: back, subnet: default}]}`)
			f.AssertPowerHistory(power, 0, 1)
			f.AssertWriteOrder(result, "TAG vm/web", "POST vm/web/deallocate", "PUT nic/web01", "POST vm/web/start")
			f.AssertFields(result.JSON,
				`{powerstate_change: null, state.vm_size: Standard_D4s_v5, state.private_ip_address: 10.0.1.4,
				state.os_disk.disk_size_gb: 64, state.os_disk.managed_disk_type: Premium_LRS,
				state.data_disks.0.caching: ReadOnly, state.network_interfaces.1.name: back}`)
			f.AssertResourceFields("vm/web", "tags: {env: prod, ansible_vm_owner: rg/web}")
		})
	}
}

func TestAllowDeallocateDoesNotForceDeallocation(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.AssertWrites(f.RequireConvergence("{vm_size: Standard_D4s_v3, allow_deallocate: true}"), "PATCH vm/web")
}

func TestFailedChangeRestoresPower(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.Inject(armsim.Fault{Method: "PATCH", Path: "disks/web$", Status: 403, Code: "RequestDisallowedByPolicy"})
	f.AssertContains(f.RequireFailure(growOSDiskTask), "msg", "RequestDisallowedByPolicy", "start VM web")
	f.AssertPowerHistory(armsim.Running, 0, 1)
	f.AssertNoReservedTags("vm/web")
}

func TestAllocationFailureRollsBackSize(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.NoCapacity = []string{"Standard_D2s_v5"} })
	f.seedExternalVM(armsim.VM{})
	f.AssertContains(f.RequireFailure("{vm_size: Standard_D2s_v5, allow_deallocate: true}"), "msg", "AllocationFailed")
	f.AssertPowerHistory(armsim.Running, 0, 1)
	f.AssertEqual("size", f.getVMState().Size, "Standard_D2s_v3")
}

func TestEphemeralDiskResizeRequiresAllowReimage(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, "ephemeral_os_disk: true")
	f.RequireValidationError("allow_reimage", "{vm_size: Standard_D4s_v3, allow_deallocate: true}")
	f.RequireValidationError("ephemeral", "allocated: false")
	f.RequireConvergence("tags: {env: prod}")
	f.RequireConvergence("{vm_size: Standard_D4s_v3, allow_reimage: true}")
	f.AssertEqual("reimages", f.getVMState().Reimages, 1)
	f.assertRetained(f.RequireConvergence(harness.Absent, "remove_on_absent: all_autocreated"))
}

func TestPlacementIsImmutable(t *testing.T) {
	f := newFixture(t)
	f.PutResource("avset/pair", "sku: {name: Aligned}")
	f.PutNetwork("vnet/vnet", "eastus", "default")
	f.RequireSuccess(harness.Linux, "allocated: false")
	f.PutNetwork("vnet/other", "eastus", "default")
	for option, value := range map[string]string{"location": "westus", "zones": "2", "availability_set": "pair",
		"priority": "Spot", "virtual_network": "other"} {
		result := f.RequireValidationError(option, map[string]any{option: value},
			"{allow_deallocate: true, tags: {env: prod}}")
		f.AssertContains(result, "drift.0.wanted", value)
	}
}

func TestCreateOnlyDifferenceIsDrift(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "{os_disk_size_gb: 64, data_disks: [{lun: 0, disk_size_gb: 128}]}")
	for task, substrings := range map[string][3]string{
		"image: Debian:debian-12:12-gen2:latest":               {"image", "debian-12", "ubuntu-24_04-lts"},
		"admin_username: operator":                             {"admin_username", "operator", "azureuser"},
		"short_hostname: shop":                                 {"short_hostname", "shop", "web"},
		"os_disk_name: boot":                                   {"os_disk_name", "boot", "web"},
		"ssh_public_keys: [{key_data: " + armsim.SSHKey + "}]": {"ssh_public_keys", "SHA256:", "SHA256:G+vaDaN1"},
		"os_disk_size_gb: 40":                                  {"os_disk_size_gb", "40", "64"},
		"data_disks: [{lun: 0, disk_size_gb: 100}]":            {"disk_size_gb", "100", "128"},
	} {
		result := f.RequireNoChange(task)
		f.AssertWarning(result, substrings[:]...)
		for i, key := range []string{"option", "wanted", "actual"} {
			f.AssertContains(result, "drift.0."+key, substrings[i])
		}
	}
}

func TestWriteOnlyOptionsCauseNoChange(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Windows, "custom_data: first")
	f.AssertNoWarnings(f.RequireNoChange(harness.Windows, "{admin_password: An0ther-passw0rd!, custom_data: second}"))
}

func TestDataDisksAreAddedGrownAndDetachedByLUN(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{8, 8}})
	f.RequireConvergence("data_disks: [{lun: 3, disk_size_gb: 4, delete_option: Delete}]")
	f.AssertWrites(f.RequireConvergence("data_disks: [{lun: 1, disk_size_gb: 32}]"), "PATCH disk/web-datadisk-1")
	f.RequireConvergence("data_disks: [{lun: 0, state: absent}, {lun: 9, state: absent}]")
	f.RequireNoChange("data_disks: []")
	vm := f.RequireResource("vm/web")
	f.AssertEqual("disks", vm.GetColumn(dataDisksPath, "name"), []string{"web-datadisk-1", "web-datadisk-3"})
	f.AssertEqual("sizes", vm.GetColumn(dataDisksPath, "diskSizeGB"), []string{"32", "4"})
	f.AssertResourceFields("disk/web-datadisk-0", "properties.diskState: Unattached")
	f.AssertPowerHistory(armsim.Running, 0, 0)
}

func TestAddingDiskToDeallocatedVMPreservesOtherDisks(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{8}, Power: armsim.Deallocated})
	f.RequireNoChange("{os_disk_size_gb: 30, managed_disk_type: Premium_LRS, data_disks: [{lun: 0, disk_size_gb: 8}]}")
	result := f.RequireConvergence("data_disks: [{lun: 1, disk_size_gb: 16}]")
	f.AssertEqual("sizes", result.GetColumn("state.data_disks", "disk_size_gb"), []string{"8", "16"})
	f.AssertPowerHistory(armsim.Deallocated, 0, 1)
}

func TestOccupiedLUNFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{8}})
	f.putDisk("disk/other")
	f.RequireValidationError("web-datadisk-0", "data_disks: [{lun: 0, managed_disk_id: other}]")
}
