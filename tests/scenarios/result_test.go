package scenarios

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

var stateKeys = strings.Fields(`id name resource_group location vm_id vm_size power_state provisioning_state tags
	private_ip_address public_ip_address fqdn identity network_interfaces os_disk data_disks`)

func listKeys(document harness.JSON, path string) []string {
	object, _ := document.GetValue(path).(armsim.Object)
	return slices.Sorted(maps.Keys(object))
}

func TestStateDescribesVM(t *testing.T) {
	f := newFixture(t)
	result := f.RequireConvergence(harness.Linux,
		`{tags: {env: prod}, vm_identity: {type: SystemAssigned}, data_disks: [{lun: 3, disk_size_gb: 16}],
		network_interfaces: [{public_ip: {domain_name: shop}}]}`)
	assert.ElementsMatch(f.t, "state", listKeys(result.JSON, "state"), stateKeys...)
	f.AssertFields(result.JSON,
		`{subscription_id: 00000000-0000-0000-0000-000000000000, auth_source: env,
		invocation.module_args.vm_size: Standard_D2s_v3, state.id: <vm/web>, state.name: web, state.resource_group: rg,
		state.location: eastus, state.vm_size: Standard_D2s_v3, state.power_state: running,
		state.provisioning_state: Succeeded, state.tags: {env: prod}, state.private_ip_address: 10.0.0.4,
		state.public_ip_address: 198.18.0.1, state.fqdn: shop.eastus.cloudapp.azure.com,
		state.network_interfaces.0.id: <nic/web01>, state.os_disk.managed_disk_id: <disk/web>,
		state.os_disk.disk_size_gb: 30, state.data_disks.0.lun: 3, state.data_disks.0.disk_size_gb: 16}`)
	f.AssertEqual("vm_id", result.GetString("state.vm_id"), f.RequireResource("vm/web").GetValue("properties.vmId"))
	f.AssertEqual("principal", result.GetString("state.identity.principal_id"),
		f.RequireResource("vm/web").GetValue("identity.principalId"))
	f.AssertEqual("state of a rerun", f.RequireNoChange().GetValue("state"), result.GetValue("state"))
}

func TestPredictedStateIsNullForServerAssignedValues(t *testing.T) {
	f := newFixture(t)
	result := f.RequireSuccess(harness.Linux, harness.Check, "tags: {env: prod}")
	assert.ElementsMatch(f.t, "state", listKeys(result.JSON, "state"), stateKeys...)
	f.AssertFields(result.JSON, `{state.id: <vm/web>, state.tags: {env: prod}, state.vm_id: null,
		state.private_ip_address: null, state.public_ip_address: null}`)
}

func TestStateOfDeallocatedVMHasDiskSizes(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Power: armsim.Deallocated, DataDisks: []int{8}})
	f.AssertFields(f.RequireNoChange().JSON, `{state.power_state: deallocated, state.os_disk.disk_size_gb: 30,
		state.os_disk.managed_disk_type: Premium_LRS, state.data_disks.0.disk_size_gb: 8}`)
}

func TestDiffContainsOnlyManagedOptions(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "{tags: {env: test}, propagate_tags: false}")
	const task = "{vm_size: Standard_D4s_v3, tags: {env: prod}, propagate_tags: false}"
	f.AssertFields(f.RequireSuccess(task, harness.Check).JSON, "diff: null")
	result := f.RequireConvergence(task)
	f.AssertFields(result.JSON, `{diff.before: {vm_size: Standard_D2s_v3, tags: {env: test}},
		diff.after: {vm_size: Standard_D4s_v3, tags: {env: prod}}}`)
	result = f.RequireNoChange(task, harness.Diff)
	f.AssertEqual("diff of a rerun", result.GetValue("diff.after"), result.GetValue("diff.before"))
}

func TestActionsReportDisruption(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.AssertContains(f.RequireConvergence("vm_size: Standard_D4s_v3"), "actions", "Standard_D4s_v3", "restart")
	f.AssertContains(f.RequireConvergence("{os_disk_size_gb: 64, allow_deallocate: true}"), "actions", "deallocate")
	if actions := f.RequireConvergence("license_type: UBUNTU_PRO").GetString("actions"); strings.Contains(actions,
		"restart") {
		t.Errorf("a non-disruptive change reports a restart: %s", actions)
	}
}

func TestFailureReportsCauseAndCompletedActions(t *testing.T) {
	f := newFixture(t)
	f.Inject(armsim.Fault{Method: "PUT", Path: "virtualMachines/web$", Status: 409, Code: "SkuNotAvailable",
		Message: "No such size here."})
	requestID := make(chan string, 1)
	f.OnResponse(func(request armsim.Request, response *armsim.Response) {
		if harness.FormatRequest(request) == "PUT vm/web" {
			requestID <- response.Header.Get("x-ms-request-id")
		}
	})
	result := f.RequireFailure(harness.Linux)
	f.AssertWriteOrder(result, "PUT nic/web01", "PUT vm/web")
	f.AssertFields(result.JSON, "changed: true")
	f.AssertContains(result, "msg", "SkuNotAvailable", "No such size here.", "VM web", "create NIC web01",
		"request ID "+<-requestID)
}

const nicFactsPath = "ansible_facts.azure_vm.network_profile.network_interfaces.0"

func TestFactsAreVMBodyInSnakeCase(t *testing.T) {
	f := newFixture(t)
	f.PutResource("identity/AppIdentity", "{}")
	result := f.RequireSuccess(harness.Linux, `{tags: {CostCenter: aB}, zones: [2],
		vm_identity: {type: UserAssigned, user_assigned_identities: {id: [AppIdentity]}}}`)
	facts := harness.JSON(result.GetValue("ansible_facts.azure_vm").(armsim.Object))
	for key := range strings.FieldsSeq(
		"id name type location tags etag vm_id time_created provisioning_state os_profile instance_view") {
		if facts[key] == nil {
			t.Errorf("azure_vm is missing the key %s", key)
		}
	}
	f.AssertFields(facts, `{properties: null, powerstate: running, zones: ["2"], tags: {CostCenter: aB},
		hardware_profile: {vm_size: Standard_D2s_v3}, storage_profile.os_disk.disk_size_gb: 30,
		storage_profile.os_disk.managed_disk.id: <disk/web>, os_profile.admin_username: azureuser,
		os_profile.linux_configuration.provision_vm_agent: true, instance_view.statuses.1.display_status: VM running}`)
	f.AssertEqual("identities", listKeys(facts, "identity.user_assigned_identities"),
		[]string{harness.ExpandID("identity/AppIdentity")})
	f.AssertFields(result.GetValue(nicFactsPath).(armsim.Object),
		`{id: <nic/web01>, name: web01, primary: true, delete_option: Delete, properties.name: web01,
			properties.network_security_group.id: <nsg/web01>, properties.enable_ip_forwarding: false,
			properties.dns_settings.dns_servers: []}`)
	f.AssertFields(result.GetValue(nicFactsPath+".properties.ip_configurations.0").(armsim.Object),
		`{name: default, primary: true, properties: null, private_ip_address: 10.0.0.4,
			private_ip_allocation_method: Dynamic, subnet.id: <vnet/vnet-eastus/subnets/default>,
			public_ip_address.id: <ip/web01>, public_ip_address.name: web01, public_ip_address.ip_address: 198.18.0.1,
			public_ip_address.properties.id: <nic/web01/ipConfigurations/default>}`)
}

func TestFactsAreIdenticalWithAndWithoutChange(t *testing.T) {
	f := newFixture(t)
	created := f.RequireSuccess(harness.Linux, "zones: [1]").GetValue("ansible_facts")
	f.AssertEqual("facts of a rerun", f.RequireNoChange(harness.Linux, "zones: [1]").GetValue("ansible_facts"), created)
	f.AssertEqual("facts in check mode", f.RequireNoChange(harness.Check).GetValue("ansible_facts"), created)
	f.AssertFields(f.RequireSuccess("tags: {env: prod}").JSON,
		"{ansible_facts.azure_vm.tags: {env: prod}, ansible_facts.azure_vm.powerstate: running}")
}

func TestFactsOfAbsentVMAreEmpty(t *testing.T) {
	f := newFixture(t)
	f.AssertFields(f.RequireNoChange(harness.Absent).JSON, "{ansible_facts: {azure_vm: {}}, state: {}, kept: []}")
	f.AssertFields(f.RequireSuccess(harness.Linux, harness.Check).JSON, "ansible_facts: {azure_vm: {}}")
	f.RequireSuccess(harness.Linux)
	f.AssertFields(f.RequireSuccess(harness.Absent, harness.Check).JSON, "{ansible_facts: {azure_vm: {}}, state: {}}")
	f.AssertFields(f.RequireSuccess(harness.Absent).JSON,
		"{ansible_facts: {azure_vm: null}, state: {}, powerstate_change: null}")
}

func TestDeletedKeysListDeletedResources(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{8}})
	f.AssertFields(f.RequireConvergence(harness.Absent, "remove_on_absent: all").JSON,
		`{deleted_vhd_uris: [], deleted_managed_disk_ids: [<disk/web>, <disk/web-datadisk-0>],
			deleted_network_interfaces: [{name: web01, resource_group: rg}],
			deleted_public_ips: [{name: web01, resource_group: rg}]}`)
}
