package scenarios

import (
	"fmt"
	"slices"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// getPeakConcurrency returns the maximum number of VMs that were simultaneously between a write and its last poll.
func getPeakConcurrency(result harness.Result) (peak int) {
	activeCount := 0
	for _, request := range result.ListARMRequests() {
		switch {
		case request.IsWrite():
			activeCount++
		case request.Poll:
			activeCount--
		}
		peak = max(peak, activeCount)
	}
	return peak
}

const resizeTask = "vm_size: Standard_D4s_v3"

func TestRolloutResizesRunningVMsInOrder(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(4)
	result := f.RequireConvergence(resizeTask, formatFleet("{name: vm2}, {name: vm0}, {name: vm3}, {name: vm1}"))
	f.AssertEqual(
		"writes",
		result.FormatWrites(),
		[]string{"PATCH vm/vm2", "PATCH vm/vm0", "PATCH vm/vm3", "PATCH vm/vm1"},
	)
	f.AssertEqual("concurrently disrupted VMs", getPeakConcurrency(result), 1)
}

func TestRolloutSerializesRestartsAndDeallocations(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(3)
	f.AssertEqual("concurrently disrupted VMs",
		getPeakConcurrency(f.RequireSuccess("restarted: true", buildFleet(3, 1))), 1)
	f.AssertWriteOrder(f.RequireConvergence(growOSDiskTask, buildFleet(3, 1)), "POST vm/vm0/start",
		"POST vm/vm1/deallocate", "POST vm/vm1/start", "POST vm/vm2/deallocate")
}

func TestRolloutConcurrencyEqualsMaxParallel(t *testing.T) {
	for _, task := range []string{resizeTask, "started: false"} {
		t.Run(task, func(t *testing.T) {
			f := newFixture(t)
			f.seedExternalFleet(6)
			f.RequireConcurrentRequests(2, armsim.Request.IsWrite)
			f.AssertEqual("concurrently updated VMs",
				getPeakConcurrency(f.RequireSuccess(task, buildFleet(6, 1), "max_parallel: 2")), 2)
		})
	}
}

func TestNonDisruptiveChangesRunConcurrently(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(5)
	for _, task := range []string{"tags: {env: prod}", "allocated: false", resizeTask, "started: true", harness.Absent} {
		verifyConcurrency := f.RequireConcurrentRequests(5, armsim.Request.IsWrite)
		f.RequireSuccess(task, buildFleet(5, 1))
		verifyConcurrency()
	}
}

func TestRolloutStopsAfterMaxFailures(t *testing.T) {
	for limit, attemptedVMs := range map[string][]string{"null": {"vm0", "vm1"}, "2": {"vm0", "vm1", "vm2", "vm3"}} {
		t.Run(limit, func(t *testing.T) {
			f := newFixture(t)
			f.seedExternalFleet(5)
			f.seedExternalVM(armsim.VM{Name: "vm5", Power: armsim.Deallocated})
			fault := f.Inject(armsim.Fault{Kind: armsim.FailOperation, Times: armsim.Always, Code: "AllocationFailed",
				When: func(request armsim.Request) bool {
					return harness.FormatRequest(request) == "PATCH vm/vm1" ||
						harness.FormatRequest(request) == "PATCH vm/vm3"
				}})
			result := f.RequireFailure(resizeTask, buildFleet(6, 1), "max_failures: "+limit)
			var expected []string
			for _, name := range append(slices.Clone(attemptedVMs), "vm5") {
				expected = append(expected, "PATCH vm/"+name)
				if name == "vm1" || name == "vm3" {
					expected = append(expected, "PATCH vm/"+name) // the rollback
				}
			}
			f.AssertWrites(result, expected...)
			f.AssertContains(result, "msg", "vm1", "AllocationFailed", "vm4", "max_failures")
			f.AssertFields(result.JSON, "{vms.4.failed: true, vms.4.changed: false, vms.5.failed: null}")
			fault.Remove()
			f.RequireConvergence(resizeTask, buildFleet(6, 1))
			f.AssertEqual("restarts of the VM that was already resized",
				f.GetVMState(harness.ExpandID("vm/vm0")).Restarts, 1)
		})
	}
}

func TestAllocationFailureDisruptsOnlyOneVM(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.NoCapacity = []string{"Standard_D2s_v5"} })
	f.seedExternalFleet(3)
	f.RequireFailure("{vm_size: Standard_D2s_v5, allow_deallocate: true}", buildFleet(3, 1))
	for name, deallocationCount := range map[string]int{"vm0": 1, "vm1": 0, "vm2": 0} {
		vm := f.GetVMState(harness.ExpandID("vm/" + name))
		f.AssertEqual(name, []any{vm.Power, vm.Deallocations}, []any{armsim.Running, deallocationCount})
	}
}

func TestVMDeallocatedWhileQueuedIsNotStarted(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(2)
	f.runBeforeRequest(
		"POST vm/vm0/deallocate",
		func() error { return f.Post(harness.ExpandID("vm/vm1") + "/deallocate") },
	)
	f.AssertFields(
		f.RequireSuccess(growOSDiskTask, buildFleet(2, 1)).JSON,
		"{vms.0.state.power_state: running, vms.1.state.power_state: deallocated, vms.1.state.os_disk.disk_size_gb: 64}",
	)
}

func TestNonDisruptiveFailureDoesNotStopRollout(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(3)
	f.Inject(
		armsim.Fault{Method: "PATCH", Path: "virtualMachines/vm0/", Status: 403, Code: "RequestDisallowedByPolicy"},
	)
	result := f.RequireFailure(resizeTask, "max_parallel: 1",
		formatFleet("{name: vm0, vm_size: Standard_D2s_v3, tags: {env: prod}}, {name: vm1}, {name: vm2}"))
	f.AssertWrites(result, "TAG vm/vm0", "PATCH vm/vm1", "PATCH vm/vm2")
}

// injectStartFailure makes every start operation fail until the fault is removed.
func (f fixture) injectStartFailure() *armsim.Injection {
	return f.Inject(armsim.Fault{Kind: armsim.FailOperation, Method: "POST", Path: "/start$", Times: armsim.Always,
		Code: "AllocationFailed"})
}

// listPowerStates returns the power states of vm0, vm1 and so on.
func (f fixture) listPowerStates(vmCount int) (powerStates []string) {
	for i := range vmCount {
		powerStates = append(powerStates, f.GetVMState(harness.ExpandID(fmt.Sprint("vm/vm", i))).Power)
	}
	return powerStates
}

func TestRerunOfFailedRolloutDisruptsNoFurtherVM(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(3)
	fault := f.injectStartFailure()
	for _, entries := range []string{"vm0, vm1, vm2", "vm0, vm1, vm2", "vm2, vm1, vm0"} {
		f.RequireFailure(growOSDiskTask, formatFleet(entries))
		f.AssertEqual("power after "+entries, f.listPowerStates(3), []string{"deallocated", "running", "running"})
	}
	fault.Remove()
	f.AssertWriteOrder(f.RequireSuccess(growOSDiskTask, formatFleet("vm2, vm1, vm0")), "POST vm/vm0/start",
		"POST vm/vm2/deallocate")
	f.AssertEqual("power", f.listPowerStates(3), []string{"running", "running", "running"})
}

func TestDeallocatedVMWithInvalidPlanBlocksRollout(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(2)
	f.PutResource("ppg/near", "{}")
	entries := formatFleet("{name: vm0, proximity_placement_group: {name: near}}, {name: vm1}")
	f.killAtRequest("PATCH vm/vm0", entries, "{allow_deallocate: true, vm_size: Standard_D2s_v5}")
	f.RequireNoError(f.Delete(harness.ExpandID("ppg/near")))
	f.AssertWrites(f.RequireFailure(entries, "{allow_deallocate: true, vm_size: Standard_D2s_v5}"))
}

func TestNewSizeAfterFailedRolloutDisruptsNoFurtherVM(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(3)
	f.injectStartFailure()
	for _, size := range []string{"Standard_D2s_v5", "Standard_D4s_v5"} {
		f.RequireFailure("{allow_deallocate: true, vm_size: "+size+"}", buildFleet(3, 1))
		f.AssertEqual("power after "+size, f.listPowerStates(3), []string{"deallocated", "running", "running"})
	}
}

func TestFailedVMsAreReappliedSequentially(t *testing.T) {
	f := newFixture(t)
	f.seedExternalFleet(3)
	for index := range 3 {
		f.failResize(fmt.Sprint("vm/vm", index))
	}
	result := f.RequireSuccess("os_disk_size_gb: 30", buildFleet(3, 1))
	f.AssertEqual("writes", result.FormatWrites(),
		[]string{"POST vm/vm0/reapply", "POST vm/vm1/reapply", "POST vm/vm2/reapply"})
	f.AssertEqual("concurrently disrupted VMs", getPeakConcurrency(result), 1)
	f.AssertContains(result, "vms.0.actions", "restart")
}
