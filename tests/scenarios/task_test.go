package scenarios

import (
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestGroupAndNameIdentifyVM(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Tags: map[string]string{"env": "prod"}, DataDisks: []int{8}})
	result := f.RequireNoChange()
	f.AssertNoWarnings(result)
	f.AssertFields(result.JSON, "{state.vm_size: Standard_D2s_v3, state.tags: {env: prod}, actions: []}")
}

func TestNullAndEmptyOptionsCauseNoChange(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, `{tags: {env: prod}, open_ports: [443], os_disk_caching: ReadWrite,
		user_data: hello, boot_diagnostics: {enabled: true}}`)
	for _, unset := range []any{nil, ""} {
		task := map[string]any{}
		for name := range strings.FieldsSeq(`
		state location vm_size image tags append_tags os_disk_caching os_disk_size_gb
		user_data boot_diagnostics data_disks started allocated zones
		vm_identity arm_overrides max_parallel`) {
			task[name] = unset
		}
		f.AssertNoWarnings(f.RequireNoChange(task))
	}
}

func TestDefaultsApplyAtCreationOnly(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, `{managed_disk_type: Premium_LRS, os_disk_caching: ReadWrite,
		os_disk_delete_option: Detach, public_ip_allocation: Disabled, created_nsg: false}`)
	f.AssertNoWarnings(f.RequireNoChange(harness.Linux))
	f.AssertResourceSet("vm/web disk/web nic/web01 vnet/vnet-eastus")
}

func TestMissingVMErrorListsCreateOptions(t *testing.T) {
	f := newFixture(t)
	message := f.RequireFailure("started: true").GetString("msg")
	_, messageSuffix, _ := strings.Cut(message, "not found")
	for _, option := range []string{"vm_size", "image", "admin_username", "ssh_public_keys"} {
		if !strings.Contains(messageSuffix, option) {
			t.Errorf("%s does not follow \"not found\" in %q", option, message)
		}
	}
}

func TestEmptyStringNeverWidensAccessOrDeletion(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.RequireValidationError("allowed_sources", `allowed_sources: ""`)
	f.RequireValidationError("allowed_sources", "allowed_sources: []")
	f.RequireValidationError("remove_on_absent", harness.Absent, `remove_on_absent: ""`)
}

func TestLetterCaseAndStringFormsCauseNoChange(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(
		harness.Linux,
		"{tags: {Env: Prod, cost: 42}, zones: [1], os_disk_size_gb: 64, open_ports: [22, 443]}",
	)
	f.AssertNoWarnings(f.RequireNoChange(`{resource_group: RG, name: WEB, state: Present, location: East US,
		vm_size: standard_d2s_V3, os_disk_caching: readonly, tags: {ENV: Prod, cost: "42"}, zones: "1",
		os_disk_size_gb: "64", open_ports: "443,22", started: "yes"}`))
	f.RequireConvergence("tags: {ENV: prod}")
	f.AssertFields(f.RequireNoChange().JSON, `state.tags: {Env: prod, cost: "42"}`)
}

func TestReferencesAcceptNameOrID(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/vnet", "eastus", "default", "app")
	f.PutResource("avset/pair", "{sku: {name: Aligned}}")
	f.RequireConvergence(harness.Linux, `{name: <vm/web>, virtual_network: <vnet/vnet>, subnet: <vnet/vnet/subnets/app>,
		availability_set: <avset/pair>}`)
	f.AssertNoWarnings(f.RequireNoChange(harness.Linux, "{virtual_network: vnet, subnet: app, availability_set: pair}"))
	f.AssertNoWarnings(f.RequireNoChange(map[string]any{
		"network_interfaces": []string{strings.ToUpper(harness.ExpandID("nic/web01"))}}))
}

func TestUnknownOptionErrorSuggestsClosestName(t *testing.T) {
	f := newFixture(t)
	f.AssertContains(f.RequireValidationError("vm_sise", "vm_sise: Standard_B2s"), "msg", "vm_size")
}

func TestInvalidNamesAreRejectedBeforeAnyRequest(t *testing.T) {
	f := newFixture(t)
	for _, task := range []string{"name: web/../db", "resource_group: 'rg?x=1'", "network_interfaces: ['a#b']",
		"subnet: 'a b'", "os_disk_name: '../db'"} {
		option, _, _ := strings.Cut(task, ":")
		f.RequireValidationError(strings.TrimSuffix(option, "s"), harness.Linux, task)
	}
	f.AssertEqual("requests", len(f.ARMRequests()), 0)
}

func TestCheckModePredictsVMWithMissingDependencies(t *testing.T) {
	for missing, task := range map[string]string{
		"later-group": "resource_group: later-group",
		"later-net":   "{virtual_network: later-net, subnet: app}",
		"later-nic":   "network_interfaces: [later-nic]",
	} {
		t.Run(missing, func(t *testing.T) {
			f := newFixture(t)
			result := f.RequireSuccess(harness.Linux, task, harness.Check)
			f.AssertWarning(result, missing)
			f.AssertContains(result, "actions", "create VM web")
			f.AssertFields(result.JSON, `{changed: true, state.name: web, state.vm_size: Standard_D2s_v3,
				state.power_state: running, state.private_ip_address: null}`)
			f.AssertWrites(result)

			result = f.RequireFailure(harness.Linux, task)
			f.AssertContains(result, "msg", missing)
			f.AssertWrites(result)
		})
	}
}

func TestCheckModeRejectsMissingNICForExistingVM(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Power: armsim.Deallocated})
	f.RequireValidationError("nonexistent", "network_interfaces: [web01, nonexistent]")
}

func TestCheckModeRegistersNoProvider(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) {
		settings.Unregistered = []string{"Microsoft.Compute", "Microsoft.Network"}
	})
	f.AssertWrites(f.RequireSuccess(harness.Linux, harness.Check))
}

func TestCheckModePredictsVMWithUnreadableImage(t *testing.T) {
	f := newFixture(t)
	result := f.RequireSuccess(harness.Windows, harness.Check,
		"{resource_group: later, os_type: null, patch_mode: AutomaticByOS, timezone: W. Europe Standard Time}")
	f.AssertContains(result, "actions", "create VM web")
	if warnings := result.GetString("warnings"); strings.Contains(warnings, "timezone") {
		t.Errorf("unexpected warning about timezone: %s", warnings)
	}

	result = f.RequireSuccess(harness.Check, "{vm_size: Standard_D2s_v3, image: <gallery/g/images/specialized>}")
	f.AssertContains(result, "actions", "create VM web")
	f.AssertWarning(result, "specialized")
	f.AssertContains(f.RequireSuccess(harness.Windows, harness.Check,
		"{image: <gallery/g/images/app>, os_type: null, patch_mode: AutomaticByOS}"), "actions", "create VM web")
}

func TestNoLogHidesWarnings(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.AssertWarning(f.RequireNoChange("admin_username: confidential"), "confidential")
	result := f.RequireNoChange("{admin_username: confidential, _ansible_no_log: true}")
	f.AssertFields(
		result.JSON,
		`warnings: ["no_log hides this task's warnings (1). Run it without no_log to read them."]`,
	)
}

func TestCheckModePredictsIdentityRemoval(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.RequireSuccess("vm_identity: {type: SystemAssigned}")
	if predicted := f.RequireSuccess("vm_identity: {type: None}",
		harness.Check).GetValue("state.identity"); predicted != nil {
		t.Errorf("state.identity is predicted as %v", predicted)
	}
}
