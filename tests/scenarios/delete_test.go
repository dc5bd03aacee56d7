package scenarios

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// seedMixedOwnershipVM creates a VM with auto-created and user-supplied resources, and both delete options.
func (f fixture) seedMixedOwnershipVM() {
	f.t.Helper()
	f.PutNetwork("vnet/vnet", "eastus", "default")
	f.putNIC("nic/supplied", "ip/supplied")
	f.PutResource("nsg/supplied", "{}")
	f.EditResource("nic/supplied", "properties.networkSecurityGroup.id: <nsg/supplied>")
	f.putDisk("disk/supplied")
	f.RequireSuccess(harness.Linux, `{network_interfaces: [{public_ip: true}, supplied], data_disks: [
		{lun: 0, disk_size_gb: 8, name: data}, {lun: 1, disk_size_gb: 8, name: scratch, delete_option: Delete},
		{lun: 2, managed_disk_id: supplied}]}`)
}

// assertRetained asserts that the result key kept lists exactly the expected short IDs, each with a reason.
func (f fixture) assertRetained(result harness.Result, expected ...string) {
	f.t.Helper()
	var names []string
	for _, entry := range result.GetObjects("kept") {
		names = append(names, harness.ShortenID(entry.GetString("id")))
		if entry.GetValue("reason") == nil || entry.GetString("reason") == "" {
			f.t.Errorf("the kept entry of %s has no reason", entry.GetString("id"))
		}
	}
	assert.ElementsMatch(f.t, "kept", names, expected...)
}

func TestRemoveOnAbsentSelectsResources(t *testing.T) {
	const data, nics, ips, groups = " disk/data disk/supplied", " nic/web01 nic/supplied", " ip/web01 ip/supplied",
		" nsg/web01 nsg/supplied"
	// An explicit list also retains the data disk whose deleteOption is Delete.
	const allData = data + " disk/scratch"
	const supplied = " nic/supplied ip/supplied nsg/supplied"
	for selectors, retainedIDs := range map[string]string{
		omitPlaceholder:                    data + supplied,
		"all":                              "nsg/supplied",
		"[ALL]":                            "nsg/supplied",
		"all_autocreated":                  "disk/web" + allData + supplied,
		"[all_autocreated, os_disk]":       allData + supplied,
		"all_autocreated,virtual_storage":  supplied,
		"os_disk":                          allData + nics + ips + groups,
		"virtual_storage":                  nics + ips + groups,
		"network_interfaces":               "disk/web" + allData + ips + groups,
		"public_ips":                       "disk/web" + allData + nics + groups,
		"[network_interfaces, public_ips]": "disk/web" + allData + groups,
		"[all_autocreated, public_ips]":    "disk/web" + allData + " nic/supplied nsg/supplied",
		"[]":                               "disk/web" + allData + nics + ips + groups,
	} {
		t.Run(selectors, func(t *testing.T) {
			f := newFixture(t)
			f.seedMixedOwnershipVM()
			result := f.RequireConvergence(harness.Absent, "remove_on_absent: "+selectors)
			f.AssertResourceSet(retainedIDs + " vnet/vnet")
			f.assertRetained(result, strings.Fields(retainedIDs)...)
			f.AssertNoReservedTags(strings.Fields(retainedIDs)...)
			for resourceID := range strings.FieldsSeq(retainedIDs) {
				if name, isDisk := strings.CutPrefix(resourceID, "disk/"); isDisk {
					f.AssertWarning(result, "disk "+name+" ")
				}
			}
			f.RequireNoChange(harness.Absent, "remove_on_absent: all")
		})
	}
}

func TestInvalidRemoveOnAbsentFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.RequireValidationError("all_autocreated", harness.Absent, "remove_on_absent: [all, all_autocreated]")
	f.AssertContains(f.RequireValidationError("remove_on_absent", harness.Absent, "remove_on_absent: [public_ip]"),
		"msg", "public_ips")
}

func TestDefaultDeleteCascadesOnlyToImageOSDisk(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "data_disks: [{lun: 0, disk_size_gb: 8}]")
	f.RequireSuccess("data_disks: [{lun: 1, disk_size_gb: 8}]")
	f.AssertResourceFields("vm/web", osDiskPath+".deleteOption: Delete")
	f.AssertEqual("delete options", f.RequireResource("vm/web").GetColumn(dataDisksPath, "deleteOption"),
		[]string{"Detach", "Detach"})
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("disk/web-datadisk-0 disk/web-datadisk-1 vnet/vnet-eastus")
}

func TestDeleteRetainsDetachedOSDisk(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "os_disk_delete_option: Detach")
	f.AssertResourceFields("disk/web", "tags.ansible_vm_owner: rg/web")
	f.assertRetained(f.RequireConvergence(harness.Absent), "disk/web")
	f.AssertResourceSet("disk/web vnet/vnet-eastus")
}

func TestDeleteRetainsBothSwappedOSDisks(t *testing.T) {
	f := newFixture(t)
	f.seedRestoredDisk()
	f.RequireSuccess(harness.Linux)
	f.RequireConvergence("swap_os_disk: {os_disk_name: restored}")
	f.AssertResourceFields("vm/web", "{"+osDiskPath+".name: restored, "+osDiskPath+".deleteOption: Detach}")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("disk/web disk/restored vnet/vnet")
}

func TestDeleteAllRetainsPreviouslyDetachedDisks(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, `data_disks: [{lun: 0, disk_size_gb: 8, delete_option: Delete},
		{lun: 1, disk_size_gb: 8}]`)
	f.RequireConvergence("data_disks: [{lun: 0, state: absent}]")
	f.EditResource("vm/web", dataDisksPath+": []")
	f.RequireConvergence(harness.Absent, "remove_on_absent: all")
	f.AssertResourceSet("disk/web-datadisk-0 disk/web-datadisk-1 vnet/vnet-eastus")
	f.AssertNoReservedTags("disk/web-datadisk-0", "disk/web-datadisk-1")
}

func TestDefaultDeleteFollowsDeleteOptionsOfSuppliedResources(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{8, 8}})
	f.EditResource(
		"vm/web",
		"{"+nicsPath+".0.properties.deleteOption: Delete, "+dataDisksPath+".1.deleteOption: Delete}",
	)
	f.assertRetained(f.RequireConvergence(harness.Absent), "disk/web", "disk/web-datadisk-0", "ip/web01", "nsg/web01")
	f.AssertResourceSet("disk/web disk/web-datadisk-0 ip/web01 nsg/web01 vnet/vnet")
}

func TestDeleteAbortsIfDetachUpdateFails(t *testing.T) {
	for referrerID, selectors := range map[string]string{"vm/web": "all_autocreated",
		"nic/web01": "[network_interfaces, os_disk]"} {
		t.Run(referrerID, func(t *testing.T) {
			f := newFixture(t)
			f.RequireSuccess(harness.Linux)
			f.Inject(armsim.Fault{When: armsim.Request.IsWrite, Path: harness.ExpandID(referrerID) + "$", Status: 403,
				Code: "RequestDisallowedByPolicy"})
			result := f.RequireFailure(harness.Absent, "remove_on_absent: "+selectors)
			f.AssertContains(result, "msg", "RequestDisallowedByPolicy")
			f.AssertEqual("any delete", slices.ContainsFunc(result.ListWrites(),
				func(request armsim.Request) bool { return request.Method == http.MethodDelete }), false)
			f.AssertResourceSet(defaultResources + " vnet/vnet-eastus")
		})
	}
}

func TestDeleteRetainsSecurityGroupInUse(t *testing.T) {
	for consumerID, path := range map[string]string{"nic/other": "properties",
		"vnet/vnet": "properties.subnets.0.properties"} {
		t.Run(consumerID, func(t *testing.T) {
			f := newFixture(t)
			f.PutNetwork("vnet/vnet", "eastus", "default")
			f.putNIC("nic/other", "")
			f.RequireSuccess(harness.Linux)
			f.EditResource(consumerID, path+".networkSecurityGroup.id: <nsg/web01>")
			result := f.RequireConvergence(harness.Absent, "remove_on_absent: all")
			f.AssertResourceSet("nsg/web01 nic/other vnet/vnet")
			f.assertRetained(result, "nsg/web01")
			f.AssertContains(result, "kept.0.reason", strings.Split(consumerID, "/")[1])
			f.AssertNoReservedTags("nsg/web01")
		})
	}
}

func TestDeleteRetainsPublicIPOfLoadBalancer(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.EditResource("nic/web01", ipConfigPath+".publicIPAddress: null")
	f.PutResource("lb/front", `properties: {frontendIPConfigurations: [{name: a,
		properties: {publicIPAddress: {id: <ip/web01>}}}]}`)
	f.assertRetained(f.RequireConvergence(harness.Absent, "remove_on_absent: all"), "ip/web01")
	f.AssertResourceSet("ip/web01 lb/front vnet/vnet-eastus")
}

func TestDeleteRetainsSharedDiskInUse(t *testing.T) {
	f := newFixture(t)
	f.PutResource("disk/quorum", `{sku: {name: Premium_LRS},
		properties: {diskSizeGB: 256, maxShares: 2, creationData: {createOption: Empty}}}`)
	const shared = "data_disks: [{lun: 0, managed_disk_id: quorum}]"
	f.RequireConvergence(harness.Linux, shared)
	f.RequireConvergence(harness.Linux, shared, "name: twin")
	f.assertRetained(f.RequireConvergence(harness.Absent, "remove_on_absent: all"), "disk/quorum")
	f.RequireConvergence(harness.Absent, "{name: twin, remove_on_absent: all}")
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestDeleteAcceptsMissingGroupButNotForbiddenGroup(t *testing.T) {
	f := newFixture(t)
	f.AssertWarning(f.RequireNoChange(harness.Absent, "resource_group: gone"), "gone", armsim.Subscription)
	f.authenticateAs(
		armsim.Principal{Grants: []armsim.Grant{{Scope: armsim.GroupID("elsewhere"), Actions: []string{"*"}}}},
	)
	f.RequireValidationError("AuthorizationFailed", harness.Absent)
}

func TestDeleteAcceptsCreateOptions(t *testing.T) {
	f := newFixture(t)
	f.RequireNoError(f.AddGroup("net", "eastus"))
	const task = `{network_interfaces: [{name: front, resource_group: net, public_ip: true},
		{name: back, dns_servers: [10.0.0.53]}], tags: {env: prod}}`
	f.RequireConvergence(harness.Linux, task)
	f.RequireConvergence(harness.Linux, task, harness.Absent)
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestDeleteTaskOptionsRetainDisks(t *testing.T) {
	const retainTask = `{os_disk_delete_option: Detach,
		data_disks: [{lun: 0, delete_option: Detach}, {lun: 1, state: absent}]}`
	for selectors, retainedIDs := range map[string]string{
		omitPlaceholder:              "disk/web disk/web-datadisk-0 disk/web-datadisk-1",
		"[all_autocreated, os_disk]": "disk/web-datadisk-0 disk/web-datadisk-1 disk/web-datadisk-2",
		"all":                        "",
	} {
		t.Run(selectors, func(t *testing.T) {
			f := newFixture(t)
			f.RequireSuccess(harness.Linux, `data_disks: [{lun: 0, disk_size_gb: 8, delete_option: Delete},
				{lun: 1, disk_size_gb: 8, delete_option: Delete}, {lun: 2, disk_size_gb: 8, delete_option: Delete}]`)
			f.assertRetained(f.RequireConvergence(harness.Absent, retainTask, "remove_on_absent: "+selectors),
				strings.Fields(retainedIDs)...)
			f.AssertResourceSet(retainedIDs + " vnet/vnet-eastus")
		})
	}
}

func TestDeleteTaskOptionsCannotDeleteRetainedDisks(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "{os_disk_delete_option: Detach, data_disks: [{lun: 0, disk_size_gb: 8}]}")
	f.RequireConvergence(
		harness.Absent,
		"{os_disk_delete_option: Delete, data_disks: [{lun: 0, delete_option: Delete}]}",
	)
	f.AssertResourceSet("disk/web disk/web-datadisk-0 vnet/vnet-eastus")
}

func TestIDConflictingWithSubscriptionFailsValidation(t *testing.T) {
	f := newFixture(t)
	const otherSubscription = "99999999-9999-9999-9999-999999999999"
	f.AddSubscription(otherSubscription)
	f.seedExternalVM(armsim.VM{})
	f.RequireValidationError("subscription_id", harness.Absent, "name: <vm/web>", "subscription_id: "+otherSubscription)
	f.RequireValidationError("subscription_id", harness.Absent,
		formatFleet("{name: <vm/web>, subscription_id: "+otherSubscription+"}"))
	f.RequireValidationError("subscription_id", harness.Absent, formatFleet("<vm/web>"),
		"subscription_id: "+otherSubscription)
}
