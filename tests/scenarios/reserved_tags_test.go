package scenarios

import (
	"regexp"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// The reserved tags are literals here, because they are stored on users' resources and every release must read them.

func TestOwnerTagIsStoredButNotReported(t *testing.T) {
	f := newFixture(t)
	created := f.RequireConvergence(harness.Linux, "{tags: {env: prod}, data_disks: [{lun: 0, disk_size_gb: 8}]}")
	cleared := f.RequireConvergence("{tags: {}, append_tags: false}")
	for resourceID := range strings.FieldsSeq(defaultResources + " disk/web-datadisk-0") {
		f.AssertResourceFields(resourceID, "tags: {ansible_vm_owner: rg/web}")
	}
	for _, result := range []harness.Result{created, cleared} {
		if output := result.GetString("diff") + result.GetString("state"); strings.Contains(output, "ansible_vm_") {
			t.Errorf("a reserved tag appears in %s", output)
		}
	}
	f.RequireValidationError("ansible_vm_owner", "tags: {ansible_vm_owner: rg/db}")
}

func TestOwnerTagOfEarlierReleaseIsRecognized(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{8}})
	for resourceID := range strings.FieldsSeq(defaultResources + " disk/web-datadisk-0") {
		f.MergeTags(resourceID, "ansible_vm_owner: RG/Web")
	}
	f.addRule(formatRule("azure_rm_vm_tcp_80", 1000, "80"))
	f.RequireConvergence("{tags: {env: prod}, open_ports: [443]}")
	f.AssertResourceFields("disk/web-datadisk-0", "tags.env: prod")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "SSH 22 *", "azure_rm_vm_tcp_443 443 *")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("disk/web disk/web-datadisk-0 vnet/vnet")
	f.AssertResourceFields("disk/web", "tags: {env: prod}")
}

func TestOwnerTagOfAnotherVMIsIgnored(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.MergeTags("nic/web01", "ansible_vm_owner: rg/web2")
	f.MergeTags("ip/web01", "ansible_vm_owner: other/web")
	f.AssertWrites(f.RequireConvergence("tags: {env: prod}"), "TAG vm/web")
	f.AssertWrites(f.RequireConvergence(harness.Absent), "DELETE vm/web")
}

// seedDeletionTags creates a VM whose resources are tagged as by a delete task with remove_on_absent: all.
func (f fixture) seedDeletionTags() {
	f.t.Helper()
	f.seedExternalVM(armsim.VM{DataDisks: []int{8}})
	for resourceID, role := range map[string]string{"disk/web": "os_disk", "disk/web-datadisk-0": "data_disk",
		"nic/web01": "supplied", "ip/web01": "supplied", "nsg/web01": "made"} {
		f.MergeTags(resourceID, "ansible_vm_delete: 'rg/web:"+role+"'")
	}
}

func TestDeletionTagAppliesOnlyToSelectedResources(t *testing.T) {
	for selectors, retainedIDs := range map[string]string{
		"all":                                   "",
		omitPlaceholder:                         "disk/web disk/web-datadisk-0 nic/web01 ip/web01 nsg/web01",
		"os_disk":                               "disk/web-datadisk-0 nic/web01 ip/web01 nsg/web01",
		"virtual_storage":                       "nic/web01 ip/web01 nsg/web01",
		"[all_autocreated, network_interfaces]": "disk/web disk/web-datadisk-0 ip/web01",
	} {
		t.Run(selectors, func(t *testing.T) {
			f := newFixture(t)
			f.seedDeletionTags()
			f.RequireNoError(f.Delete(harness.ExpandID("vm/web")))
			f.RequireConvergence(harness.Absent, "remove_on_absent: "+selectors)
			f.AssertResourceSet(retainedIDs + " vnet/vnet")
			f.AssertNoReservedTags(strings.Fields(retainedIDs)...)
		})
	}
}

func TestDeletionTagIsIgnoredWhileVMExists(t *testing.T) {
	f := newFixture(t)
	f.seedDeletionTags()
	f.EditResource("vm/web", dataDisksPath+": []")
	f.RequireConvergence(harness.Absent, "remove_on_absent: all")
	f.AssertResourceSet("disk/web-datadisk-0 nsg/web01 vnet/vnet")
}

func TestDeleteRetainsTaggedDiskAttachedToAnotherVM(t *testing.T) {
	f := newFixture(t)
	f.seedDeletionTags()
	f.RequireNoError(f.Delete(harness.ExpandID("vm/web")))
	f.seedExternalVM(armsim.VM{Name: "rescue", Private: true})
	f.EditResource("vm/rescue",
		dataDisksPath+": [{lun: 0, createOption: Attach, managedDisk: {id: <disk/web-datadisk-0>}}]")
	f.assertRetained(f.RequireConvergence(harness.Absent, "remove_on_absent: all"), "disk/web-datadisk-0")
}

func TestInterruptedDeleteResumesOnRerun(t *testing.T) {
	f := newFixture(t)
	f.seedMixedOwnershipVM()
	fault := f.Inject(armsim.Fault{
		Method: "DELETE", Times: armsim.Always, Status: 409, Code: "ScopeLocked",
		When: func(request armsim.Request) bool { return harness.FormatRequest(request) != "DELETE vm/web" },
	})
	result := f.RequireFailure(harness.Absent, "remove_on_absent: all")
	f.AssertFields(result.JSON, "changed: true")
	f.AssertWriteOrder(result, "TAG disk/data", "DELETE vm/web")
	f.AssertResourceFields("disk/data", "tags.ansible_vm_delete: 'rg/web:data_disk:895f06fbb4c7'")
	f.AssertResourceFields("nic/supplied", "tags.ansible_vm_delete: 'rg/web:supplied:5387b62b8359'")
	fault.Remove()
	f.RequireConvergence(harness.Absent, "remove_on_absent: all")
	f.AssertResourceSet("nsg/supplied vnet/vnet")
}

const growOSDiskTask = "{os_disk_size_gb: 64, allow_deallocate: true}"

// killAtRequest runs a task and kills it when it sends write, which the simulator does not apply.
func (f fixture) killAtRequest(write string, taskOverrides ...any) {
	f.t.Helper()
	reached := make(chan struct{})
	hang := f.Inject(armsim.Fault{Kind: armsim.Hang,
		When: func(request armsim.Request) bool { return harness.FormatRequest(request) == write }})
	defer hang.Remove()
	defer f.Before(func(request armsim.Request) {
		if harness.FormatRequest(request) == write {
			close(reached)
		}
	})()
	task, ended := f.StartTask(taskOverrides...), make(chan struct{})
	go func() {
		select {
		case <-reached:
			_ = task.Process.Kill() // A process that has already exited is reported below.
		case <-ended:
		}
	}()
	result := task.WaitForResult()
	close(ended)
	if result.Process.Exited() {
		f.t.Fatalf("the task ended without %s: %s", write, result.Stdout)
	}
}

func TestAnyTaskRestoresPowerAfterKill(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.killAtRequest("PATCH disk/web", growOSDiskTask)
	if tagValue := f.RequireResource("vm/web").GetString("tags.ansible_vm_power"); !regexp.MustCompile(
		`^running:[0-9a-f]{12}$`).MatchString(tagValue) {
		t.Errorf("the power restore tag is %s", tagValue)
	}
	f.RequireConvergence(growOSDiskTask, "{tags: {env: prod}, append_tags: false}")
	f.AssertPowerHistory(armsim.Running, 0, 1)
	f.AssertResourceFields("disk/web", "properties.diskSizeGB: 64")
	f.AssertNoReservedTags("vm/web")
}

// The hash is stored data: if it changed, a release could not resume the task that an earlier release started.
func TestPowerRestoreTagOfEarlierReleaseIsResumed(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Power: armsim.Deallocated,
		Tags: map[string]string{"ansible_vm_power": "running:5c7629412d46"}})
	f.RequireConvergence("{os_disk_size_gb: 64, allow_deallocate: true}")
	f.AssertPowerHistory(armsim.Running, 0, 1)
	f.AssertNoReservedTags("vm/web")
}
