package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// buildFleet returns the task override with the entries vm0, vm1 and so on. A groupCount above 1 distributes them over
// the resource groups group0, group1 and so on.
func buildFleet(vmCount, groupCount int) map[string]any {
	entries := make([]map[string]any, vmCount)
	for i := range entries {
		entries[i] = map[string]any{"name": fmt.Sprint("vm", i)}
		if groupCount > 1 {
			entries[i]["resource_group"] = fmt.Sprint("group", i%groupCount)
		}
	}
	return map[string]any{"name": nil, "vms": entries}
}

func formatFleet(entries string) string { return "{name: null, vms: [" + entries + "]}" }

func (f fixture) seedExternalFleet(vmCount int) {
	f.t.Helper()
	for i := range vmCount {
		f.seedExternalVM(armsim.VM{Name: fmt.Sprint("vm", i), Private: true})
	}
}

func TestFleetEntriesOverrideOptionsAndMergeTags(t *testing.T) {
	f := newFixture(t)
	f.RequireNoError(f.AddGroup("west", "westus"))
	f.seedExternalVM(armsim.VM{Name: "old"})
	result := f.RequireConvergence(harness.Linux, "{tags: {env: prod, role: web}, open_ports: [80]}",
		formatFleet(`{name: b}, {name: a, vm_size: Standard_B2s, tags: {ROLE: db}, open_ports: [5432]}, {name: old,
			state: absent}, {name: b, resource_group: west}`))
	f.AssertEqual("names", result.GetColumn("vms", "name"), []string{"b", "a", "old", "b"})
	f.AssertFields(result.JSON,
		`{vms.0.state.tags: {env: prod, role: web}, vms.0.state.vm_size: Standard_D2s_v3,
		vms.1.state.tags: {env: prod, ROLE: db}, vms.1.state.vm_size: Standard_B2s, vms.2.state: {},
		vms.2.changed: true, vms.3.state.location: westus}`)
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/a01"), "azure_rm_vm_tcp_5432 5432 *")
}

func TestEmptyFleetSendsNoRequest(t *testing.T) {
	f := newFixture(t)
	result := f.RequireNoChange(harness.Linux, formatFleet(""))
	f.AssertFields(result.JSON, "vms: []")
	f.AssertMaxRequests(result, 0)
}

func TestInvalidFleetEntryPreventsAllWrites(t *testing.T) {
	f := newFixture(t)
	for substring, entry := range map[string]string{
		"vm_sise": "{name: c, vm_sise: Standard_B2s}", "c/d": "{name: c/d}", "a<b": "{name: c, tags: {a<b: x}}",
		"name": "{vm_size: Standard_B2s}",
	} {
		f.RequireValidationError(substring, harness.Linux, formatFleet("{name: a}, {name: b}, "+entry))
	}
}

func TestFleetRejectsDuplicateVMOrExclusiveResource(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/vnet", "eastus", "default")
	f.putNIC("nic/spare", "")
	f.putDisk("disk/spare")
	f.RequireValidationError("twin", harness.Linux,
		formatFleet("{name: twin}, {name: other}, {name: twin, resource_group: RG}"))
	f.RequireValidationError("twin", harness.Linux, formatFleet("{name: twin}, {name: <vm/twin>, state: absent}"))
	for task, resourceID := range map[string]string{
		"network_interfaces: [spare]":                                   "spare",
		"network_interfaces: [{name: new, enable_ip_forwarding: true}]": "new",
		"network_interfaces: [{public_ip: {name: shop}}]":               "shop",
		"network_interfaces: [{private_ip_address: 10.0.0.10}]":         "10.0.0.10",
		"data_disks: [{lun: 0, managed_disk_id: spare}]":                "spare",
		"data_disks: [{lun: 0, name: data, disk_size_gb: 8}]":           "data",
		"os_disk_name: boot":                                            "boot",
	} {
		f.RequireValidationError(resourceID, harness.Linux, task, buildFleet(2, 1))
	}
}

func TestFleetAcceptsShareableResources(t *testing.T) {
	f := newFixture(t)
	f.seedNetworkResources()
	f.PutResource("disk/quorum", `{sku: {name: Premium_LRS},
		properties: {diskSizeGB: 256, maxShares: 2, creationData: {createOption: Empty}}}`)
	f.RequireConvergence(harness.Linux, buildFleet(2, 1), `{data_disks: [{lun: 0, managed_disk_id: quorum}],
		network_interfaces: [{subnet: app, security_group: shared, load_balancer_backend_address_pools: [front/blue]}]}`)
	f.AssertResourceFields("nic/vm101", "properties.networkSecurityGroup.id: <nsg/shared>")
}

func TestFleetDeleteRemovesSharedDisk(t *testing.T) {
	f := newFixture(t)
	f.PutResource("disk/quorum", `{sku: {name: Premium_LRS},
		properties: {diskSizeGB: 256, maxShares: 2, creationData: {createOption: Empty}}}`)
	f.RequireSuccess(harness.Linux, buildFleet(2, 1), "data_disks: [{lun: 0, managed_disk_id: quorum}]")
	f.RequireSuccess(buildFleet(2, 1), harness.Absent, "{remove_on_absent: all, max_parallel: 1}")
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestFleetRejectsMoreThan5000Entries(t *testing.T) {
	f := newFixture(t)
	result := f.RequireFailure(harness.Linux, buildFleet(5001, 1))
	f.AssertContains(result, "msg", "vms", "5001")
	f.AssertEqual("requests", len(result.Requests), 0)
}

func TestFleetFailureNamesVMsAndRerunResumes(t *testing.T) {
	f := newFixture(t)
	f.Inject(armsim.Fault{Method: "PUT", Path: "virtualMachines/vm1$", Status: 409, Code: "SkuNotAvailable"})
	f.putDisk("disk/vm3-datadisk-0")
	// The disk that vm3 names is larger than the size in its entry.
	task := []any{harness.Linux, formatFleet(`{name: vm0}, {name: vm1}, {name: vm2},
		{name: vm3, data_disks: [{lun: 0, name: vm3-datadisk-0, disk_size_gb: 1}]}, {name: vm4}`)}
	result := f.RequireFailure(task...)
	f.AssertContains(result, "msg", "2 of 5", "vm1", "SkuNotAvailable", "vm3")
	f.AssertFields(result.JSON, "changed: true")
	f.AssertEqual("failed", result.GetColumn("vms", "failed"), []string{"null", "true", "null", "true", "null"})
	f.AssertEqual("writes of the network", strings.Count(fmt.Sprint(result.FormatWrites()), "PUT vnet/"), 1)

	f.RequireNoError(f.Delete(harness.ExpandID("disk/vm3-datadisk-0")))
	result = f.RequireConvergence(task...)
	f.AssertWrites(result, "PUT vm/vm1", "PUT vm/vm3", "PUT nic/vm301", "PUT ip/vm301", "PUT nsg/vm301")
	f.AssertEqual("changed", result.GetColumn("vms", "changed"), []string{"false", "true", "false", "true", "false"})
}

func TestThrottledFleetIsCreatedAndDeleted(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.Throttle = true })
	// With four writes each, these VMs need more than ARM's burst of 200.
	const vmCount = 60
	result := f.RequireSuccess(harness.Linux, buildFleet(vmCount, 1))
	f.AssertEqual("resources", len(f.IDs()), 5*vmCount+1)
	throttled := slices.DeleteFunc(result.ListARMRequests(),
		func(request armsim.Request) bool { return request.Status != 429 })
	if len(throttled) > len(result.ListWrites())/20 {
		t.Errorf(
			"%d of %d requests were throttled, first %v",
			len(throttled),
			len(result.ListARMRequests()),
			throttled[0],
		)
	}
	f.RequireSuccess(harness.Absent, buildFleet(vmCount, 1))
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestFleetSpansSubscriptions(t *testing.T) {
	f := newFixture(t)
	const otherSubscription = "99999999-9999-9999-9999-999999999999"
	f.AddSubscription(otherSubscription)
	f.RequireNoError(f.Put("/subscriptions/"+otherSubscription+"/resourceGroups/rg", `{"location": "westus"}`))
	result := f.RequireConvergence(harness.Linux,
		formatFleet("{name: web}, {name: web, subscription_id: "+otherSubscription+"}"))
	f.AssertEqual("locations", result.GetColumn("vms", "state.location"), []string{"eastus", "westus"})
}

func TestFleetAcceptsMarketplaceTermsOnce(t *testing.T) {
	f := newFixture(t)
	result := f.RequireConvergence(harness.Linux, buildFleet(3, 1),
		`{image: "fortinet:fortinet_fortigate-vm_v5:fortinet_fg-vm_payg:latest", accept_terms: true,
		plan: {publisher: fortinet, product: fortinet_fortigate-vm_v5, name: fortinet_fg-vm_payg}}`)
	f.AssertEqual("agreements written", strings.Count(fmt.Sprint(result.FormatWrites()), "agreements/current"), 1)
}

func TestCheckModePredictsFleetInMissingGroup(t *testing.T) {
	f := newFixture(t)
	result := f.RequireSuccess(harness.Linux, buildFleet(30, 1), "resource_group: later", harness.Check, harness.Diff)
	f.AssertFields(result.JSON, `{changed: true, vms.29.changed: true, vms.29.state.name: vm29,
		diff.29.after.vm_size: Standard_D2s_v3}`)
	f.AssertWarning(result, "later")
	f.AssertMaxRequests(result, 15)
	f.RequireNoChange(harness.Absent, buildFleet(30, 1), "resource_group: later")
}

func TestFleetRejectsDeletingResourceThatAnotherEntryAttaches(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, formatFleet("web, blue"))
	f.RequireSuccess("public_ip_allocation_method: Disabled")
	f.RequireValidationError("web01", formatFleet(`{name: web, state: absent}, {name: blue,
		network_interfaces: [{public_ip: web01}]}`))
}
