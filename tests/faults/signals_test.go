package faults

import (
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

var signals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}

// runAndSignalDuringRequest runs a task and sends signal when the request that matches arrives. That request gets no
// response.
func runAndSignalDuringRequest(environment *harness.Environment, signal syscall.Signal,
	matches func(armsim.Request) bool, taskOverrides ...any) harness.Result {
	started := make(chan *harness.Process, 1)
	send := sync.OnceFunc(func() { _ = (<-started).Process.Signal(signal) })
	defer environment.Inject(armsim.Fault{Kind: armsim.Hang, When: matches}).Remove()
	defer environment.Before(func(request armsim.Request) {
		if matches(request) {
			send()
		}
	})()
	process := environment.StartTask(taskOverrides...)
	started <- process
	return process.WaitForResult()
}

func TestSignalProducesResult(t *testing.T) {
	t.Parallel()
	for name, testCase := range map[string]struct {
		matches func(armsim.Request) bool
		changed bool
	}{
		"authenticating": {matchRequest(http.MethodPost, "/token"), false},
		"reading":        {matchRequest(http.MethodGet, "/virtualMachines/web"), false},
		"writing":        {matchRequest(http.MethodPut, "/networkInterfaces/web01"), true},
		"polling":        {isPoll, true},
	} {
		for _, signal := range signals {
			t.Run(name+"/"+signal.String(), func(t *testing.T) {
				t.Parallel()
				environment := harness.NewEnvironment(t,
					withTiming(armsim.Timing{Duration: time.Nanosecond}, armsim.CreateVM))
				assertFailure(t, runAndSignalDuringRequest(environment, signal, testCase.matches, harness.Linux),
					testCase.changed, "signal")
				environment.RequireSuccess(harness.Linux)
				assertResourceNames(t, environment, vmResources)
			})
		}
	}
}

func TestSignalDuringDeallocationRestoresPower(t *testing.T) {
	t.Parallel()
	for name, index := range map[string]func(armsim.Request) bool{
		"deallocating": isPoll,
		"resizing":     matchRequest(http.MethodPatch, "/virtualMachines/web"),
	} {
		for _, signal := range signals {
			t.Run(name+"/"+signal.String(), func(t *testing.T) {
				t.Parallel()
				environment := newEnvironmentWithVM(t)
				assertFailure(t, runAndSignalDuringRequest(environment, signal, index, deallocatingResizeTask), true,
					"signal")
				assertRunningOnSize(t, environment, initialSize)
			})
		}
	}
}

func TestSignalDuringStartDoesNotStopRestore(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	environment.Configure(withTiming(armsim.Timing{Polls: 3}, armsim.StartVM))
	runAndSignalAfterRequest(
		environment,
		syscall.SIGTERM,
		matchRequest(http.MethodPost, "/start"),
		deallocatingResizeTask,
	)
	assertRunningOnSize(t, environment, otherClusterSize)
	environment.AssertResourceFields(vmID, "tags.ansible_vm_power: null")
}

func killAfterRequest(t *testing.T, environment *harness.Environment, matches func(armsim.Request) bool,
	taskOverrides ...any) {
	t.Helper()
	assert.Equal(t, "process state", runAndSignalAfterRequest(environment, syscall.SIGKILL, matches,
		taskOverrides...).Process.String(), "signal: killed")
}

func TestRerunWaitsForDeallocationOfKilledTask(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	environment.Configure(withTiming(unboundedTiming, armsim.DeallocateVM))
	killAfterRequest(t, environment, matchRequest(http.MethodPost, "/deallocate"), deallocatingResizeTask)
	environment.After(func(request armsim.Request) {
		if request.Path == vmID {
			environment.FinishOperations()
		}
	})
	environment.RequireSuccess(deallocatingResizeTask)
	assertRunningOnSize(t, environment, otherClusterSize)
	assert.Equal(t, "deallocations", environment.GetVMState(vmID).Deallocations, 1)
}

func TestRerunAfterKillRestoresStoppedState(t *testing.T) {
	t.Parallel()
	// After the start, the rerun cannot distinguish its own start from another client's, so it stops nothing.
	for action, expected := range map[string]string{
		"/deallocate": armsim.Stopped, "/start": armsim.Running, "/powerOff": armsim.Stopped,
	} {
		t.Run(action[1:], func(t *testing.T) {
			t.Parallel()
			environment := newEnvironmentWithVM(t, "started: false")
			killAfterRequest(t, environment, matchRequest(http.MethodPost, action), deallocatingResizeTask)
			environment.RequireConvergence(deallocatingResizeTask)
			assert.Equal(t, "power", environment.GetVMState(vmID).Power, expected)
		})
	}
}
