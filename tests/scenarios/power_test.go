package scenarios

import (
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestPowerOptionsSelectActions(t *testing.T) {
	for _, testCase := range []struct{ initialPower, task, actions, powerStateChange, expectedPower string }{
		{"running", "started: true", "", "null", "running"},
		{"running", "started: false", "powerOff", "poweroff", "stopped"},
		{"running", "allocated: false", "deallocate", "deallocated", "deallocated"},
		{"running", "{started: true, allocated: false}", "deallocate", "deallocated", "deallocated"},
		{"running", "{restarted: true, allocated: false}", "deallocate", "deallocated", "deallocated"},
		{"running", "{started: false, generalized: true}", "powerOff generalize", "generalized", "generalized"},
		{"stopped", "{}", "", "null", "stopped"},
		{"stopped", "started: true", "start", "poweron", "running"},
		{"stopped", "restarted: true", "", "null", "stopped"},
		{"stopped", "allocated: false", "deallocate", "deallocated", "deallocated"},
		{"deallocated", "allocated: true", "", "null", "deallocated"},
		{"deallocated", "started: false", "", "null", "deallocated"},
		{"deallocated", "started: true", "start", "poweron", "running"},
		{"deallocated", "generalized: true", "generalize", "generalized", "generalized"},
	} {
		t.Run(testCase.initialPower+" "+testCase.task, func(t *testing.T) {
			f := newFixture(t)
			f.seedExternalVM(armsim.VM{Power: testCase.initialPower})
			runTask := f.RequireConvergence
			if testCase.actions == "" {
				runTask = f.RequireNoChange
			}
			result := runTask(testCase.task)
			f.AssertEqual("actions", strings.ReplaceAll(strings.Join(result.FormatWrites(), " "), "POST vm/web/", ""),
				testCase.actions)
			f.AssertFields(result.JSON,
				"{powerstate_change: "+testCase.powerStateChange+", state.power_state: "+testCase.expectedPower+
					", ansible_facts.azure_vm.powerstate: "+testCase.expectedPower+"}")
		})
	}
}

func TestRestartedRestartsOnEveryRun(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	for range 2 {
		f.AssertFields(f.RequireSuccess("restarted: true").JSON, "{changed: true, powerstate_change: restarted}")
	}
	f.AssertWrites(f.RequireSuccess("restarted: true", harness.Check))
	f.AssertPowerHistory(armsim.Running, 2, 0)
}

func TestRestartIsSkippedAfterStart(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Power: armsim.Stopped})
	f.AssertWrites(f.RequireSuccess("{started: true, restarted: true}"), "POST vm/web/start")
	f.RequireSuccess(growOSDiskTask, "restarted: true")
	f.AssertPowerHistory(armsim.Running, 0, 1)
}

func TestForceSkipsShutdown(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.AssertEqual("skipShutdown", f.RequireWrite(f.RequireConvergence("{started: false, force: true}"),
		"POST vm/web/powerOff").Query.Get("skipShutdown"), "true")
}

func TestPowerOptionsApplyToNewVM(t *testing.T) {
	for task, power := range map[string]string{"started: false": "stopped", "allocated: false": "deallocated",
		"generalized: true": "generalized"} {
		t.Run(task, func(t *testing.T) {
			f := newFixture(t)
			f.AssertFields(f.RequireConvergence(harness.Linux, task).JSON, "state.power_state: "+power)
		})
	}
}

func TestGeneralizedVMDeallocatesOnceAndNeverStarts(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.RequireConvergence("generalized: true")
	f.AssertWrites(f.RequireConvergence("allocated: false"), "POST vm/web/deallocate")
	f.RequireValidationError("generalized", "started: true")
}

func TestDisruptiveChangeUsesRequestedPowerTransition(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.AssertWriteOrder(f.RequireConvergence("{vm_size: Standard_D2s_v5, allocated: false}"), "POST vm/web/deallocate",
		"PATCH vm/web")
	f.AssertWriteOrder(
		f.RequireConvergence("{os_disk_size_gb: 64, started: true}"),
		"PATCH disk/web",
		"POST vm/web/start",
	)
	f.AssertPowerHistory(armsim.Running, 0, 1)
}

func TestStopDoesNotRequireSpotOrEphemeralOptions(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, `{priority: Spot, eviction_policy: Delete, max_price: 0.25,
		ephemeral_os_disk: true}`)
	f.AssertWrites(f.RequireConvergence("started: false"), "POST vm/web/powerOff")
}

func TestEvictedSpotVMStartsOnlyOnRequest(t *testing.T) {
	f := newFixture(t)
	const spot = "{priority: Spot, eviction_policy: Deallocate}"
	f.RequireSuccess(harness.Linux, spot)
	f.RequireNoError(f.Post(harness.ExpandID("vm/web") + "/simulateEviction"))
	f.AssertFields(f.RequireNoChange(harness.Linux, spot).JSON, "state.power_state: deallocated")
	f.AssertWrites(f.RequireConvergence(harness.Linux, spot, "started: true"), "POST vm/web/start")
}
