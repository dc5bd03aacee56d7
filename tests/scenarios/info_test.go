package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const allGroups = "resource_group: " + harness.Omit

func (f fixture) assertInfoReturns(task string, names ...string) {
	f.t.Helper()
	result := f.RequireNoChange(harness.Info, task)
	if _, isList := result.GetValue("vms").([]any); !isList {
		f.t.Errorf("vms of %s is %s", task, result.GetString("vms"))
	}
	assert.ElementsMatch(f.t, "VMs of "+task, result.GetColumn("vms", "name"), names...)
}

func TestInfoReturnsPythonAndStateKeys(t *testing.T) {
	f := newFixture(t)
	f.PutResource("account/logs", "{}")
	f.PutResource("ppg/near", "{}")
	state := f.RequireSuccess(harness.Linux,
		`{zones: [1], tags: {env: prod}, user_data: hello, vm_identity: {type: SystemAssigned},
		proximity_placement_group: near, boot_diagnostics: {enabled: true, storage_account: logs},
		additional_capabilities: {ultra_ssd_enabled: true},
		security_profile: {security_type: TrustedLaunch,
		uefi_settings: {secure_boot_enabled: true, v_tpm_enabled: true}},
		data_disks: [{lun: 2, disk_size_gb: 8, caching: ReadOnly}],
		network_interfaces: [{public_ip: {domain_name: shop}}]}`)
	result := f.RequireNoChange(harness.Info, "name: web")
	assert.ElementsMatch(f.t, "keys", listKeys(result.JSON, "vms.0"),
		append(strings.Fields(`
		state display_status zones additional_capabilities proximityPlacementGroup user_data
		capacity_reservation maintenance_redeploy_status vm_agent_version admin_username
		security_profile image boot_diagnostics os_disk_caching os_type network_interface_names
		image_exact_version storage_profile`), stateKeys...)...)
	vm := result.GetObjects("vms")[0]
	for _, key := range stateKeys {
		if !strings.Contains(key, "disk") {
			f.AssertEqual(key, vm.GetValue(key), state.GetValue("state."+key))
		}
	}
	f.AssertFields(vm, `{state: present, power_state: running, display_status: VM running, zones: ["1"],
		user_data: null, admin_username: azureuser, additional_capabilities: {ultra_ssd_enabled: true},
		proximityPlacementGroup: {id: <ppg/near>}, capacity_reservation: {}, maintenance_redeploy_status: {},
		vm_agent_version: 2.11.1.4,
		security_profile: {security_type: TrustedLaunch,
		uefi_settings: {secure_boot_enabled: true, v_tpm_enabled: true}}, boot_diagnostics.enabled: true,
		boot_diagnostics.storage_uri: 'https://logs.blob.core.windows.net/', network_interface_names: [web01],
		image: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest},
		image_exact_version: "24.04.202409120", os_type: Linux, os_disk_caching: ReadOnly,
		os_disk.create_option: FromImage, os_disk.managed_disk.id: <disk/web>, os_disk.managed_disk_id: <disk/web>,
		data_disks: [{lun: 2, name: web-datadisk-2, disk_size_gb: 8, managed_disk_type: StandardSSD_LRS,
		managed_disk_id: <disk/web-datadisk-2>, caching: ReadOnly, write_accelerator_enabled: false,
		delete_option: Detach}]}`)
	f.AssertEqual("the VM in a list", f.RequireNoChange(harness.Info).GetValue("vms"), result.GetValue("vms"))
}

func TestInfoResultIsValidTaskInput(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "{zones: [1], tags: {env: prod}, security_profile: {security_type: TrustedLaunch}}")
	vm, task := f.RequireSuccess(harness.Info).GetObjects("vms")[0], map[string]any{}
	for key := range strings.FieldsSeq(`
		name resource_group location vm_size image admin_username zones tags os_type os_disk_caching
		network_interface_names security_profile`) {
		task[key] = vm[key]
	}
	f.AssertNoWarnings(f.RequireNoChange(task))
}

func TestInfoFiltersByGroupNameAndTags(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Name: "a", Tags: map[string]string{"Role": "web", "url": "https://a:8443", "empty": ""}})
	f.seedExternalVM(armsim.VM{Name: "b", Tags: map[string]string{"role": "Web", "roles": "db"}})
	f.seedExternalVM(armsim.VM{Group: "other", Name: "c", Tags: map[string]string{"role": "web"}})
	f.assertInfoReturns("{}", "a", "b")
	f.assertInfoReturns(allGroups, "a", "b", "c")
	f.assertInfoReturns("name: b", "b")
	f.assertInfoReturns("{"+allGroups+", name: c}", "c")
	f.assertInfoReturns("{"+allGroups+", tags: ['role:web']}", "a", "c")
	f.assertInfoReturns("tags: [role]", "a", "b")
	f.assertInfoReturns("tags: [role, roles]", "b")
	f.assertInfoReturns("tags: ['url:https://a:8443', empty]", "a")
	f.assertInfoReturns("tags: ['role:we']")
	f.assertInfoReturns("{name: a, tags: [roles]}")
}

func TestInfoReportsFailedAndGeneralizedVMs(t *testing.T) {
	f := newFixture(t)
	f.seedFailedResize()
	f.seedRestoredDisk()
	f.RequireSuccess("{name: source, vm_size: Standard_B2s, swap_os_disk: {os_disk_name: restored}, generalized: true}")
	f.AssertFields(f.RequireSuccess(harness.Info, "name: web").JSON,
		"{vms.0.provisioning_state: Failed, vms.0.boot_diagnostics: {enabled: false, storage_uri: null}}")
	f.AssertFields(f.RequireSuccess(harness.Info, "name: source").JSON,
		`{vms.0.power_state: generalized, vms.0.display_status: VM generalized, vms.0.image: null,
		vms.0.admin_username: null}`)
}

func TestInfoIsEmptyIfMissingAndFailsIfForbidden(t *testing.T) {
	f := newFixture(t)
	tasks := []string{"{}", "name: nonexistent", "resource_group: gone", "{resource_group: gone, name: nonexistent}",
		allGroups}
	for _, task := range tasks {
		f.assertInfoReturns(task)
	}
	f.authenticateAs(armsim.Principal{Grants: []armsim.Grant{{Scope: armsim.GroupID("elsewhere"),
		Actions: []string{"*"}}}, RejectSubscriptionLists: true})
	for _, task := range tasks {
		f.RequireValidationError("AuthorizationFailed", harness.Info, task)
	}
}

func TestInfoUsesListRequests(t *testing.T) {
	for name, powerState := range map[string]string{"all running": armsim.Running, "some deallocated": armsim.Deallocated} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			power := map[string]string{}
			for i := range 120 {
				vm := armsim.VM{Group: fmt.Sprint("group", i%3), Name: fmt.Sprint("vm", i),
					ResourceName: fmt.Sprint("resource", i), Power: armsim.Running}
				if i%4 == 0 {
					vm.Power = powerState
				}
				f.seedExternalVM(vm)
				power[vm.Name] = vm.Power
			}
			result := f.RequireNoChange(harness.Info, allGroups)
			f.AssertMaxRequests(result, 15)
			f.AssertEqual("VMs", len(result.GetObjects("vms")), 120)
			for _, vm := range result.GetObjects("vms") {
				resourceName := strings.Replace(vm.GetString("name"), "vm", "resource", 1)
				f.AssertEqual("power", vm.GetString("power_state"), power[vm.GetString("name")])
				f.AssertEqual("private address", vm.GetValue("private_ip_address"),
					f.RequireResource(vm.GetString(
						"resource_group")+":nic/"+resourceName).GetValue(ipConfigPath+".privateIPAddress"))
				f.AssertEqual(
					"public address",
					vm.GetValue("public_ip_address"),
					f.RequireResource(vm.GetString("resource_group")+":ip/"+resourceName).
						GetValue("properties.ipAddress"),
				)
			}
		})
	}
}

func TestInfoFromListMatchesInfoByName(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.PageSize, settings.EmptyFirstPage = 20, true })
	for i := range 30 {
		f.seedExternalVM(armsim.VM{Name: fmt.Sprint("vm", i), DataDisks: []int{8},
			Power: []string{armsim.Running, armsim.Stopped, armsim.Deallocated}[i%3]})
	}
	listed := map[string]any{}
	for _, vm := range f.RequireNoChange(harness.Info, allGroups).GetObjects("vms") {
		// Azure returns the group name in uppercase in a subscription-wide list.
		vm["resource_group"] = strings.ToLower(vm.GetString("resource_group"))
		listed[vm.GetString("name")] = armsim.Object(vm)
	}
	f.AssertEqual("VMs", len(listed), 30)
	for _, name := range []string{"vm0", "vm1", "vm2"} {
		f.AssertEqual(name, listed[name], f.RequireNoChange(harness.Info, "name: "+name).GetValue("vms.0"))
	}
}
