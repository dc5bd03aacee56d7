package scenarios

import (
	"fmt"
	"slices"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// seedOwnedFleet creates the VMs of buildFleet as fleetTask would, but through the simulator's faster direct API.
func (f fixture) seedOwnedFleet(vmCount, groupCount int) {
	f.t.Helper()
	key := f.ParseYAML(`properties: {osProfile: {linuxConfiguration: {ssh: {publicKeys: [
		{path: /home/azureuser/.ssh/authorized_keys, keyData: ` + harness.SSHPublicKey + "}]}}}}")
	rules := f.ParseYAML("rules: [" + formatRule("azure_rm_vm_tcp_443", 1000, "443") + "]")["rules"]
	for i := range vmCount {
		vm := armsim.VM{Group: harness.Group, Name: fmt.Sprint("vm", i), Body: key}
		if groupCount > 1 {
			vm.Group = fmt.Sprint("group", i%groupCount)
		}
		vm.Tags = map[string]string{"env": "prod", "ansible_vm_owner": vm.Group + "/" + vm.Name}
		f.seedExternalVM(vm)
		f.RequireNoError(f.Put(armsim.NSGID(vm.Group, vm.Name+"01"),
			armsim.Object{"location": "eastus", "properties": armsim.Object{"securityRules": rules}}))
		for _, typeKey := range []string{"nic", "ip", "nsg"} {
			f.RequireNoError(f.Patch(harness.ExpandID(vm.Group+":"+typeKey+"/"+vm.Name+"01"),
				armsim.Object{"tags": vm.Tags}))
		}
	}
}

const fleetTask = "{tags: {env: prod}, open_ports: [443], started: true}"

func TestRerunOf500VMsSendsAtMost60Requests(t *testing.T) {
	for _, groupCount := range []int{1, 7} {
		t.Run(fmt.Sprint(groupCount, " groups"), func(t *testing.T) {
			f := newFixture(t)
			f.seedOwnedFleet(500, groupCount)
			result := f.RequireNoChange(harness.Linux, fleetTask, buildFleet(500, groupCount))
			f.AssertMaxRequests(result, 60)
			f.AssertNoWarnings(result)
			f.AssertEqual("power", slices.Compact(result.GetColumn("vms", "state.power_state")), []string{"running"})
			f.AssertEqual("addresses", len(slices.Compact(result.GetColumn("vms", "state.public_ip_address"))), 500)
		})
	}
}

func TestListRequestsDetectEveryDifference(t *testing.T) {
	f := newFixture(t)
	f.seedOwnedFleet(60, 1)
	f.MergeTags("disk/vm7", "env: test")
	f.EditResource("nsg/vm5901", "properties.securityRules: []")
	f.RequireNoError(f.Post(harness.ExpandID("vm/vm33") + "/powerOff"))
	f.EditResource("vm/vm12", "properties.hardwareProfile.vmSize: Standard_D4s_v3")
	result := f.RequireConvergence(harness.Linux, fleetTask, buildFleet(60, 1))
	f.AssertWrites(result, "TAG disk/vm7", "PUT nsg/vm5901", "POST vm/vm33/start", "PATCH vm/vm12")
	f.AssertMaxRequests(result, 40)
}

func TestFleetRetagAndDeleteUseListRequests(t *testing.T) {
	f := newFixture(t)
	f.seedOwnedFleet(20, 1)
	result := f.RequireSuccess("tags: {env: test}", buildFleet(20, 1))
	f.AssertEqual("writes", len(result.ListWrites()), 20*5)
	f.AssertMaxRequests(result, 20*6+10) // each disk's tag write is polled once
	result = f.RequireSuccess(harness.Absent, buildFleet(20, 1), "remove_on_absent: all", harness.Check)
	f.AssertMaxRequests(result, 10)
	f.AssertEqual("kept", slices.Compact(result.GetColumn("vms", "kept")), []string{"[]"})
}

func TestSmallFleetInLargeGroupAvoidsFullList(t *testing.T) {
	f := newFixture(t)
	for i := range 2000 {
		f.RequireNoError(f.Seed(armsim.Object{"id": harness.ExpandID(fmt.Sprint("vm/other", i)),
			"properties": armsim.Object{"hardwareProfile": armsim.Object{"vmSize": "Standard_B2s"}}}))
	}
	f.seedOwnedFleet(12, 1)
	// By name, a VM and its four attached resources take five reads. The list of VMs alone has 41 pages.
	f.AssertMaxRequests(f.RequireNoChange(harness.Linux, fleetTask, buildFleet(3, 1)), 3*5)
	f.AssertMaxRequests(f.RequireNoChange(harness.Linux, fleetTask, buildFleet(12, 1)), 40)
	f.AssertMaxRequests(f.RequireNoChange(harness.Info, "name: vm3"), 3)
}

func TestUserDataIsReadFromEachVM(t *testing.T) {
	f := newFixture(t)
	for i := range 20 {
		f.seedExternalVM(armsim.VM{Name: fmt.Sprint("vm", i), Body: f.ParseYAML("properties: {userData: aGVsbG8=}")})
	}
	f.AssertMaxRequests(f.RequireNoChange("user_data: hello", buildFleet(20, 1)), 20+5)
	f.EditResource("vm/vm13", "properties.userData: b2xk")
	f.AssertWrites(f.RequireConvergence("user_data: hello", buildFleet(20, 1)), "PATCH vm/vm13")
}

func TestGroupScopedPrincipalGetsPowerStates(t *testing.T) {
	for _, rejectsLists := range []bool{false, true} {
		t.Run(fmt.Sprint("subscription lists rejected ", rejectsLists), func(t *testing.T) {
			f := newFixture(t)
			f.seedExternalFleet(20)
			f.RequireNoError(f.Post(harness.ExpandID("vm/vm4") + "/deallocate"))
			f.authenticateAs(armsim.Principal{Grants: []armsim.Grant{{Scope: armsim.GroupID(harness.Group),
				Actions: []string{"*"}}}, RejectSubscriptionLists: rejectsLists})
			result := f.RequireNoChange(harness.Info)
			f.AssertMaxRequests(result, 20+8)
			assert.ElementsMatch(f.t, "power",
				slices.Compact(slices.Sorted(slices.Values(result.GetColumn("vms", "power_state")))), "deallocated",
				"running")
			f.AssertWrites(f.RequireConvergence("started: true", buildFleet(20, 1)), "POST vm/vm4/start")
		})
	}
}

func TestPowerStateMissingFromListIsReadByName(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(20)
	f.RequireNoError(f.Post(harness.ExpandID("vm/vm0") + "/deallocate"))
	f.OnResponse(func(request armsim.Request, response *armsim.Response) {
		if body, _ := response.Body.(armsim.Object); request.Query.Has("statusOnly") {
			delete(harness.JSON(body).GetValue("value.0.properties").(armsim.Object), "instanceView")
		}
	})
	f.AssertWrites(f.RequireConvergence("started: true", buildFleet(20, 1)), "POST vm/vm0/start")
}
