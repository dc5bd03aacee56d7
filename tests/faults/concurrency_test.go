package faults

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const processCount = 6

// runConcurrently runs task in processCount processes. Requests that isBlocked selects wait until every process has
// sent one, so that all plans are based on the same state.
func runConcurrently(t *testing.T, environment *harness.Environment, isBlocked func(armsim.Request) bool,
	task func(i int) []any) {
	t.Helper()
	var mu sync.Mutex
	arrivalCount, barrier := 0, make(chan struct{})
	release := sync.OnceFunc(func() { close(barrier) })
	defer environment.Before(func(request armsim.Request) {
		if !isBlocked(request) {
			return
		}
		mu.Lock()
		arrivalCount++
		if arrivalCount == processCount {
			release()
		}
		mu.Unlock()
		<-barrier
	})()
	var group sync.WaitGroup
	for i := range processCount {
		group.Go(func() {
			// A process that exits early must not leave the others blocked.
			defer release()
			t.Run(fmt.Sprint("process ", i), func(t *testing.T) {
				assert.Equal(t, "msg", environment.RunTask(task(i)...).GetValue("msg"), nil)
			})
		})
	}
	group.Wait()
	for i := range processCount {
		environment.RequireNoChange(task(i)...)
	}
}

// getSortedColumn returns the value at itemPath of each item in the list at listPath, sorted.
func getSortedColumn(document harness.JSON, listPath, itemPath string) []string {
	return slices.Sorted(slices.Values(document.GetColumn(listPath, itemPath)))
}

func listTagNames(environment *harness.Environment, id string) []string {
	tags, _ := environment.RequireResource(id).GetValue("tags").(map[string]any)
	return slices.Sorted(maps.Keys(tags))
}

const (
	dataDisksPath = "properties.storageProfile.dataDisks"
	rulesPath     = "properties.securityRules"
)

var (
	isVMPatch     = matchRequest(http.MethodPatch, "/virtualMachines/web")
	isNICPut      = matchRequest(http.MethodPut, "/networkInterfaces/web01")
	isVMTagUpdate = matchRequest(http.MethodPatch, "/virtualMachines/web/providers/Microsoft.Resources/tags/default")
	polledTiming  = armsim.Timing{Polls: 1}
)

func TestConcurrentTasksEachAttachDisk(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t, liveResizeTask)
	environment.Configure(withTiming(polledTiming, armsim.UpdateVM))
	runConcurrently(t, environment, isVMPatch,
		func(i int) []any { return []any{fmt.Sprintf("data_disks: [{lun: %d, disk_size_gb: 8}]", i)} })
	assert.Equal(t, "LUNs", getSortedColumn(environment.RequireResource(vmID), dataDisksPath, "lun"),
		[]string{"0", "1", "2", "3", "4", "5"})
	assert.Equal(t, "resources", len(environment.IDs()), len(vmResources)+processCount)
}

func TestConcurrentTasksEachAddTag(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	runConcurrently(t, environment, isVMTagUpdate, func(i int) []any { return []any{fmt.Sprintf("tags: {t%d: x}", i)} })
	for _, id := range []string{vmID, nicID, nsgID, ipID} {
		assert.Equal(t, "tags of "+id, listTagNames(environment, id),
			[]string{"ansible_vm_owner", "t0", "t1", "t2", "t3", "t4", "t5"})
	}
}

func TestConcurrentTasksEachAddIPConfiguration(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	environment.Configure(withTiming(polledTiming, armsim.WriteNIC))
	runConcurrently(t, environment, isNICPut, func(i int) []any {
		return []any{fmt.Sprintf("network_interfaces: [{ip_configurations: [{name: c%d}]}]", i)}
	})
	assert.Equal(t, "configurations", getSortedColumn(environment.RequireResource(nicID), "properties.ipConfigurations",
		"name"), []string{"c0", "c1", "c2", "c3", "c4", "c5", "default"})
}

func TestConcurrentTasksShareDefaultNetwork(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t, withTiming(polledTiming, armsim.WriteNetwork))
	runConcurrently(t, environment, matchRequest(http.MethodPut, "/vnet-eastus"),
		func(i int) []any { return []any{harness.Linux, fmt.Sprint("name: web", i)} })
	assert.Equal(t, "resources", len(environment.IDs()), 1+processCount*(len(vmResources)-1))
	subnet := environment.RequireResource(armsim.SubnetID(harness.Group, "vnet-eastus", "default"))
	assert.Equal(t, "NICs in the subnet", len(subnet.GetStrings("properties.ipConfigurations")), processCount)
}

func TestConcurrentTasksCreateSameVM(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t, withTiming(polledTiming, armsim.WriteNetwork, armsim.WriteNIC,
		armsim.WritePublicIP, armsim.WriteNSG, armsim.CreateVM))
	runConcurrently(t, environment, matchRequest(http.MethodPut, "/vnet-eastus"), func(int) []any { return createTask })
	assertResourceNames(t, environment, append([]string{"disks/web-datadisk-0"}, vmResources...))
}

func TestConcurrentTasksDeleteSameVM(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	environment.Configure(withTiming(polledTiming, armsim.DeleteVM, armsim.DeleteNIC))
	runConcurrently(t, environment, armsim.Request.IsWrite, func(int) []any { return []any{harness.Absent} })
	assertResourceNames(t, environment, networkResources)
}

func TestConcurrentTasksResizeSameVM(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	runConcurrently(t, environment, isVMTagUpdate, func(int) []any { return []any{deallocatingResizeTask} })
	assertRunningOnSize(t, environment, otherClusterSize)
}

// editBeforeRequest applies change to the properties of the resource id, before the first request that matches.
func editBeforeRequest(t *testing.T, environment *harness.Environment, matches func(armsim.Request) bool, id string,
	change func(properties armsim.Object)) {
	runBeforeRequest(t, environment, matches, func() error {
		return environment.Edit(id, func(body armsim.Object) { change(body["properties"].(armsim.Object)) })
	})
}

func newDiskAttacher(lun int) func(armsim.Object) {
	return func(properties armsim.Object) {
		disk := armsim.Object{"lun": lun, "name": "unmanaged", "createOption": "Empty", "diskSizeGB": 8}
		properties["storageProfile"].(armsim.Object)["dataDisks"] = []any{disk}
	}
}

func TestUpdatePreservesConcurrentDiskAttachment(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	editBeforeRequest(t, environment, isVMPatch, vmID, newDiskAttacher(1))
	environment.RequireSuccess("data_disks: [{lun: 0, disk_size_gb: 8}]")
	assert.Equal(t, "disks", getSortedColumn(environment.RequireResource(vmID), dataDisksPath, "name"),
		[]string{"unmanaged", "web-datadisk-0"})
}

func TestConcurrentAttachmentAtSameLUNIsDrift(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	editBeforeRequest(t, environment, isVMPatch, vmID, newDiskAttacher(0))
	result := environment.RunTask("data_disks: [{lun: 0, name: requested, disk_size_gb: 8}]")
	assert.Contains(t, result.GetString("drift"), "unmanaged")
	// The disk that was created for the LUN is billed, so the result must report it.
	assert.Contains(t, result.GetString("actions"), "create disk requested")
	assert.Equal(t, "disks", getSortedColumn(environment.RequireResource(vmID), dataDisksPath, "name"),
		[]string{"unmanaged"})
}

func TestUpdatePreservesConcurrentNICEdit(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	editBeforeRequest(t, environment, isNICPut, nicID, func(properties armsim.Object) {
		properties["dnsSettings"] = armsim.Object{"dnsServers": []any{"10.0.0.53"}}
	})
	environment.RequireSuccess("network_interfaces: [{enable_ip_forwarding: true}]")
	nic := environment.RequireResource(nicID)
	assert.Equal(t, "DNS servers", nic.GetStrings("properties.dnsSettings.dnsServers"), []string{"10.0.0.53"})
	assert.Equal(t, "forwarding", nic.GetValue("properties.enableIPForwarding"), true)
}

func TestNewRuleAvoidsConcurrentlyAssignedPriority(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	editBeforeRequest(t, environment, matchRequest(http.MethodPut, "/networkSecurityGroups/web01"), nsgID,
		func(properties armsim.Object) {
			properties["securityRules"] = append(properties["securityRules"].([]any),
				armsim.Object{"name": "unmanaged", "properties": armsim.Object{
					"priority": 1001, "direction": "Inbound", "access": "Allow", "protocol": "Udp",
					"sourceAddressPrefix": "*", "sourcePortRange": "*", "destinationAddressPrefix": "*",
					"destinationPortRange": "53",
				}})
		})
	environment.RequireSuccess("open_ports: [22, 443]")
	assert.Equal(t, "rules", getSortedColumn(environment.RequireResource(nsgID), rulesPath, "name"),
		[]string{"azure_rm_vm_tcp_22", "azure_rm_vm_tcp_443", "unmanaged"})
}

func TestUpdatePreservesConcurrentTag(t *testing.T) {
	t.Parallel()
	for name, testCase := range map[string]struct {
		id, task string
		write    func(armsim.Request) bool
		expected []string
	}{
		"adding": {vmID, "tags: {requested: x}", isVMTagUpdate,
			[]string{"ansible_vm_owner", "old", "requested", "unmanaged"}},
		"replacing": {vmID, "{tags: {requested: x}, append_tags: false}", isVMTagUpdate,
			[]string{"ansible_vm_owner", "requested", "unmanaged"}},
		"resizing": {vmID, liveResizeTask, isVMPatch, []string{"ansible_vm_owner", "old", "unmanaged"}},
		"deallocating": {vmID, deallocatingResizeTask, matchRequest(http.MethodPost, "/start"),
			[]string{"ansible_vm_owner", "old", "unmanaged"}},
		"a NIC": {nicID, "network_interfaces: [{enable_ip_forwarding: true}]", isNICPut,
			[]string{"ansible_vm_owner", "old", "unmanaged"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			environment := newEnvironmentWithVM(t, "tags: {old: x}")
			runBeforeRequest(t, environment, testCase.write, func() error {
				_, err := environment.Patch(testCase.id+"/providers/Microsoft.Resources/tags/default",
					`{"operation": "Merge", "properties": {"tags": {"unmanaged": "x"}}}`)
				return err
			})
			environment.RequireSuccess(testCase.task)
			assert.Equal(t, "tags", listTagNames(environment, testCase.id), testCase.expected)
		})
	}
}

func TestConflictCausesNoSecondDeallocation(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	editBeforeRequest(t, environment, isVMPatch, vmID, newDiskAttacher(1))
	environment.RequireSuccess(deallocatingResizeTask)
	assertRunningOnSize(t, environment, otherClusterSize)
	assert.Equal(t, "disks", getSortedColumn(environment.RequireResource(vmID), dataDisksPath, "name"),
		[]string{"unmanaged"})
	assert.Equal(t, "deallocations", environment.GetVMState(vmID).Deallocations, 1)
}

func TestCreatePreservesConcurrentlyCreatedSecurityGroup(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	runBeforeRequest(t, environment, matchRequest(http.MethodPut, "/networkSecurityGroups/web01"), func() error {
		_, err := environment.Put(nsgID, `{"location": "eastus", "tags": {"unmanaged": "x"}}`)
		return err
	})
	environment.RequireSuccess(harness.Linux)
	assert.Equal(t, "tags of the unmanaged group", listTagNames(environment, nsgID), []string{"unmanaged"})
	assert.Equal(t, "the NIC's group",
		environment.RequireResource(nicID).GetString("properties.networkSecurityGroup.id"), nsgID+"-2")
}

func TestDeleteRetainsConcurrentlyAttachedDisk(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t, "data_disks: [{lun: 0, disk_size_gb: 8}]")
	otherVMID, err := environment.AddVM(armsim.VM{Group: harness.Group, Name: "other", Private: true})
	environment.RequireNoError(err)
	disk := armsim.DiskID(harness.Group, "web-datadisk-0")
	runBeforeRequest(t, environment, matchRequest(http.MethodDelete, "/disks/web-datadisk-0"), func() error {
		return environment.Edit(otherVMID, func(body armsim.Object) {
			attached := armsim.Object{"lun": 0, "createOption": "Attach", "managedDisk": armsim.Object{"id": disk}}
			body["properties"].(armsim.Object)["storageProfile"].(armsim.Object)["dataDisks"] = []any{attached}
		})
	})
	environment.RunTask(harness.Absent, "remove_on_absent: [all]")
	environment.RequireSuccess(harness.Absent, "remove_on_absent: [all]")
	assert.Equal(t, "the disk's VM", environment.RequireResource(disk).GetString("managedBy"), otherVMID)
	assert.Equal(t, "tags of the disk", listTagNames(environment, disk), nil)
}
