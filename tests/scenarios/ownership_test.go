package scenarios

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// copyTags gives each of targets the tags of source, as a user in the portal would.
func (f fixture) copyTags(source string, targets ...string) {
	f.t.Helper()
	for _, target := range targets {
		f.MergeTags(target, f.RequireResource(source).GetString("tags"))
	}
}

func TestDeleteIgnoresCopiedTags(t *testing.T) {
	for _, source := range []string{"vm/web", "ip/shop"} {
		t.Run(source, func(t *testing.T) {
			f := newFixture(t)
			f.PutNetwork("vnet/vnet", "eastus", "default")
			f.putNIC("nic/supplied", "ip/supplied")
			f.RequireSuccess(harness.Linux, "network_interfaces: [{name: front, public_ip: {name: shop}}, supplied]")
			f.PutResource("ip/spare", "{}")
			f.PutResource("nsg/spare", "{}")
			f.copyTags(source, "ip/spare", "nsg/spare", "nic/supplied", "ip/supplied")
			f.RequireConvergence(harness.Absent)
			f.AssertResourceSet("vnet/vnet ip/spare nsg/spare nic/supplied ip/supplied")
		})
	}
}

func TestDeleteFindsDetachedResourceByProof(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "network_interfaces: [{name: front, public_ip: {name: shop}}]")
	f.RequireSuccess("network_interfaces: [{name: front, public_ip: false}]")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("vnet/vnet-eastus")
}

// The tag values are literals of format 1, which has no proof.
func TestDeleteReadsFormat1Tags(t *testing.T) {
	f := newFixture(t)
	for id, tags := range map[string]string{
		"ip/web01": "ansible_vm_owner: rg/web", "nsg/web01-2": "ansible_vm_owner: RG/WEB", "ip/copy": "ansible_vm_owner: rg/web",
		"nsg/web01": "ansible_vm_delete: 'rg/web:made'", "ip/other": "ansible_vm_delete: 'rg/web:supplied'",
	} {
		f.PutResource(id, "tags: {"+tags+"}")
	}
	for id, role := range map[string]string{"disk/web": "os_disk", "disk/web-datadisk-3": "data_disk", "disk/clone": "data_disk"} {
		f.putDisk(id)
		f.MergeTags(id, "ansible_vm_delete: 'rg/web:"+role+"'")
	}
	f.assertRetained(f.RequireConvergence(harness.Absent, "remove_on_absent: all"), "ip/other", "disk/clone")
	f.AssertResourceSet("ip/copy ip/other disk/clone")
}

func TestDeleteRemovesAttachedFormat1ResourcesWithOtherNames(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "network_interfaces: [{name: front, public_ip: {name: shop}}]")
	for _, id := range []string{"nic/front", "ip/shop"} {
		f.RequireNoError(f.Edit(harness.ExpandID(id), func(body armsim.Object) {
			body["tags"] = armsim.Object{"ansible_vm_owner": "rg/web"}
		}))
	}
	f.RequireConvergence("tags: {env: prod}")
	f.AssertResourceFields("ip/shop", "tags.env: prod")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestDeleteOfGeneralizedVMNamesWorkingSelectors(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "generalized: true")
	f.RequireValidationError(
		"[public_ips, network_interfaces, os_disk]",
		harness.Absent,
		"remove_on_absent: public_ips",
	)
	f.RequireValidationError("[all_autocreated, os_disk]", harness.Absent, "remove_on_absent: all_autocreated")
	f.RequireConvergence(harness.Absent, "remove_on_absent: [all_autocreated, os_disk]")
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestFleetDeleteRemovesSharedSecurityGroup(t *testing.T) {
	for _, options := range []string{"vms: [web, db]", "{vms: [web, db], max_parallel: 1}", "{vms: [db, web], max_parallel: 1}"} {
		t.Run(options, func(t *testing.T) {
			f := newFixture(t)
			f.RequireSuccess(harness.Linux)
			f.RequireSuccess(harness.Linux, "{name: db, network_interfaces: [{security_group: web01}]}")
			f.AssertFields(f.RequireSuccess(harness.Absent, options).JSON, "{vms.0.kept: [], vms.1.kept: []}")
			f.AssertResourceSet("vnet/vnet-eastus")
		})
	}
}

func TestFleetDeleteRetainsSecurityGroupOfRetainedNIC(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.RequireSuccess(harness.Linux, "{name: db, network_interfaces: [{security_group: web01}]}")
	f.RequireConvergence(harness.Absent, "vms: [web, {name: db, remove_on_absent: os_disk}]")
	f.AssertResourceSet("vnet/vnet-eastus nic/db01 nsg/web01")
}
