package scenarios

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func withoutCapacity(sizes ...string) func(*armsim.Settings) {
	return func(settings *armsim.Settings) { settings.NoCapacity = sizes }
}

// The tag values are literals of format 1. 5c7629412d46 is the hash of growOSDiskTask.
func TestPowerRestoreTagDecidesPowerState(t *testing.T) {
	for name, testCase := range map[string]struct{ tag, initial, task, expected string }{
		"another task starts it":         {"running:0123456789ab", armsim.Deallocated, "{}", armsim.Running},
		"allocated: false keeps it off":  {"running:0123456789ab", armsim.Deallocated, "allocated: false", armsim.Deallocated},
		"started: false keeps it off":    {"running:0123456789ab", armsim.Deallocated, "started: false", armsim.Deallocated},
		"same task restores stopped":     {"stopped:5c7629412d46", armsim.Deallocated, growOSDiskTask, armsim.Stopped},
		"started by someone stays so":    {"stopped:0123456789ab", armsim.Running, "{}", armsim.Running},
		"stopped by someone stays so":    {"running:0123456789ab", armsim.Stopped, "{}", armsim.Stopped},
		"same task stops no started one": {"stopped:5c7629412d46", armsim.Running, growOSDiskTask, armsim.Running},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.seedExternalVM(
				armsim.VM{Power: testCase.initial, Tags: map[string]string{"ansible_vm_power": testCase.tag}},
			)
			f.RequireConvergence(testCase.task)
			f.AssertEqual("power", f.getVMState().Power, testCase.expected)
			f.AssertNoReservedTags("vm/web")
		})
	}
}

func TestOtherTaskDoesNotBootVMThatWasStopped(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(
		armsim.VM{Power: armsim.Deallocated, Tags: map[string]string{"ansible_vm_power": "stopped:0123456789ab"}},
	)
	f.RequireNoChange()
}

func TestTwoFailedResizesLeaveVMRunning(t *testing.T) {
	f := newFixture(t, withoutCapacity("Standard_D4s_v3", "Standard_D4s_v5"))
	f.seedExternalVM(armsim.VM{Size: "Standard_D2s_v3"})
	f.AssertContains(f.RequireFailure("vm_size: Standard_D4s_v3"), "msg", "AllocationFailed", "to size Standard_D2s_v3")
	f.AssertPowerHistory(armsim.Running, 0, 0)
	f.RequireFailure("{vm_size: Standard_D4s_v5, allow_deallocate: true}")
	f.AssertPowerHistory(armsim.Running, 0, 1)
	f.RequireNoChange("vm_size: Standard_D2s_v3")
}

func TestRerunAfterKillRollsBackToRecordedSize(t *testing.T) {
	f := newFixture(t, withoutCapacity("Standard_D4s_v5"))
	f.seedExternalVM(armsim.VM{Size: "Standard_D2s_v3"})
	const task = "{vm_size: Standard_D4s_v5, allow_deallocate: true}"
	f.killAtRequest("POST vm/web/start", task)
	f.AssertContains(f.RequireFailure(task), "msg", "AllocationFailed")
	f.AssertPowerHistory(armsim.Running, 0, 1)
	f.AssertEqual("size", f.getVMState().Size, "Standard_D2s_v3")
}

func TestRollbackRestoresDiskController(t *testing.T) {
	f := newFixture(t, withoutCapacity("Standard_D2s_v6"))
	f.RequireSuccess(harness.Linux, "vm_size: Standard_D2s_v5")
	result := f.RequireFailure("{vm_size: Standard_D2s_v6, disk_controller_type: NVMe, allow_deallocate: true}")
	f.AssertContains(result, "msg", "AllocationFailed")
	f.AssertPowerHistory(armsim.Running, 0, 1)
	f.RequireNoChange("{vm_size: Standard_D2s_v5, disk_controller_type: SCSI}")
}

func TestExtensionFailureOnStartKeepsNewSize(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.Inject(armsim.Fault{Kind: armsim.FailExtension, Path: "/start"})
	const task = "{vm_size: Standard_D4s_v5, allow_deallocate: true}"
	result := f.RequireFailure(task)
	f.AssertContains(result, "msg", "VMExtensionProvisioningError")
	f.AssertWrites(result, "TAG vm/web", "POST vm/web/deallocate", "PATCH vm/web", "POST vm/web/start", "TAG vm/web")
	f.AssertResourceFields("vm/web", "properties.provisioningState: Failed")
	f.RequireNoChange(task)
	f.AssertPowerHistory(armsim.Running, 0, 1)
	f.AssertEqual("size", f.getVMState().Size, "Standard_D4s_v5")
}

func TestVMStuckInUpdatingBlocksOnlyChanges(t *testing.T) {
	for task, write := range map[string]string{"allocated: false": "POST vm/web/deallocate", harness.Absent: "DELETE vm/web"} {
		t.Run(task, func(t *testing.T) {
			f := newFixture(t)
			f.RequireSuccess(harness.Linux)
			f.RequireNoError(f.StallVM(harness.ExpandID("vm/web")))
			f.AssertWarning(
				f.RequireNoChange(harness.Linux, "{started: true, operation_timeout: 60}"),
				"still updating",
			)
			f.AssertWrites(f.RequireFailure("{vm_size: Standard_D4s_v3, operation_timeout: 1}"))
			f.RequireWrite(f.RequireSuccess(task, "operation_timeout: 60"), write)
		})
	}
}

func TestResizeWithRestartedRestartsOnce(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.AssertFields(f.RequireSuccess("{vm_size: Standard_D4s_v3, restarted: true}").JSON, "powerstate_change: restarted")
	f.AssertPowerHistory(armsim.Running, 1, 0)
}
