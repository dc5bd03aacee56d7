package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestRerunTakesOneRound(t *testing.T) {
	for name, task := range map[string]string{
		"plain": "{}",
		"tags": `{tags: {env: prod}, open_ports: [22, 443],
			data_disks: [{lun: 0, disk_size_gb: 8}, {lun: 1, disk_size_gb: 8, name: logs}]}`,
		"deallocated": "{allocated: false, os_disk_size_gb: 64, managed_disk_type: Premium_LRS}",
		"named NICs": `{tags: {env: prod}, network_interfaces: [{name: front, public_ip: {name: shop}},
			{name: back, enable_ip_forwarding: true}]}`,
		"user data":    "user_data: hello",
		"named subnet": "{virtual_network: vnet, subnet: default}",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.PutNetwork("vnet/vnet", "eastus", "default")
			f.RequireSuccess(harness.Linux, task)
			f.AssertSingleRound(len(f.IDs()), harness.Linux, task)
		})
	}
}

func TestRerunOnPythonVMTakesOneRound(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(pythonSSHRule)
	// The name of a disk that is numbered in list order is known only from the VM's body.
	f.EditResource("vm/web", dataDisksPath+": []")
	f.AssertSingleRound(5, pythonTask)
	// Check mode also reads the VM's available sizes.
	f.AssertSingleRound(6, pythonTask, harness.Check)
}

func TestInfoOnOneVMTakesOneRound(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.AssertSingleRound(2, harness.Info, "name: web")
}

func TestTagChangeTakesTwoRounds(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "tags: {env: test}")
	resourceCount := len(strings.Fields(defaultResources))
	const readCount = 3 // the VM, the NIC and the disk
	f.RequireConcurrentRequests(readCount, harness.IsRead)
	f.RequireConcurrentRequests(resourceCount, armsim.Request.IsWrite)
	f.AssertMaxRequests(
		f.RequireSuccess(harness.Linux, "tags: {env: prod}"),
		readCount+resourceCount+1,
	) // one poll for the disk
}

func TestIndependentResourcesAreCreatedConcurrently(t *testing.T) {
	f := newFixture(t)
	f.RequireConcurrentRequests(3, armsim.Request.IsWrite)
	assert.ElementsMatch(f.t, "first writes", f.RequireSuccess(harness.Linux).FormatWrites()[:3],
		"PUT vnet/vnet-eastus", "PUT ip/web01", "PUT nsg/web01")
}

func TestRerunOfTaggedVMSendsThreeRequests(t *testing.T) {
	f := newFixture(t)
	const task = "{tags: {env: prod}, open_ports: [22, 443]}"
	f.RequireSuccess(harness.Linux, task)
	f.AssertSingleRound(3, harness.Linux, task)
}

func TestRerunWithOtherNamesReadsOnlyNICInSecondRound(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{ResourceName: "other"})
	result := f.RequireNoChange()
	f.AssertContains(result, "state.public_ip_address", "198.18.")
	f.AssertMaxRequests(result, 4) // the VM, the default NIC and disk, then the real NIC
}

func TestUnexpandedReferencesAreReadByName(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.IgnoreNICExpand = true })
	f.RequireSuccess(harness.Linux)
	f.AssertContains(
		f.RequireConvergence("{tags: {env: prod}, open_ports: [443]}"),
		"state.public_ip_address",
		"198.18.",
	)
	f.AssertResourceFields("ip/web01", "tags.env: prod")
}

func TestDeleteInLargeGroupSendsAtMost20Requests(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "network_interfaces: [{public_ip: {name: zz}}]")
	f.RequireSuccess("network_interfaces: [{public_ip: false}]")
	for index := range 300 {
		f.putDisk(fmt.Sprint("disk/other", index))
		f.PutResource(fmt.Sprint("ip/other", index), "{}")
	}
	result := f.RequireSuccess(harness.Absent)
	f.AssertWrites(result, "DELETE vm/web", "DELETE nic/web01", "DELETE ip/zz", "DELETE nsg/web01")
	f.AssertMaxRequests(result, 20)
}

func TestQueuedFleetDeleteListsGroupOnce(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(12)
	listCount := 0
	for _, request := range f.RequireSuccess(harness.Absent, buildFleet(12, 1), "max_parallel: 2").Requests {
		if strings.HasSuffix(request.Path, "/networkSecurityGroups") {
			listCount++
		}
	}
	if listCount > 2 { // one search for tags, and at most one list in place of reads by name
		t.Errorf("the security groups were listed %d times", listCount)
	}
}
