package scenarios

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// seedFailedResize creates vm/web and calls failResize on it.
func (f fixture) seedFailedResize(createOverrides ...any) {
	f.t.Helper()
	f.RequireSuccess(append([]any{harness.Linux}, createOverrides...)...)
	f.failResize("vm/web")
}

// failResize leaves the VM id in the state Failed, as another client would: its model has Standard_D4s_v3, and it
// runs on the old size.
func (f fixture) failResize(id string) {
	f.t.Helper()
	f.Configure(func(settings *armsim.Settings) { settings.NoCapacity = []string{"Standard_D4s_v3"} })
	_, err := f.Patch(harness.ExpandID(id), f.ParseYAML("properties: {hardwareProfile: {vmSize: Standard_D4s_v3}}"))
	f.AssertEqual("the resize's error", armsim.GetErrorCode(err), "AllocationFailed")
	f.Configure(func(settings *armsim.Settings) { settings.NoCapacity = nil })
	f.AssertResourceFields(id, `{properties.provisioningState: Failed,
		properties.hardwareProfile.vmSize: Standard_D4s_v3}`)
}

func TestFailedVMSettingsAreResent(t *testing.T) {
	f := newFixture(t)
	f.seedFailedResize()
	result := f.RequireConvergence("vm_size: Standard_D4s_v3")
	f.AssertWrites(result, "PATCH vm/web")
	f.AssertContains(result, "actions", "restart")
	f.AssertFields(result.JSON, "state.provisioning_state: Succeeded")
	f.AssertEqual("size", f.getVMState().Size, "Standard_D4s_v3")
}

func TestTagPowerAndDeleteTasksDoNotReapplyFailedVM(t *testing.T) {
	for task, expected := range map[string][]string{
		"{tags: {env: prod}, propagate_tags: false}": {"TAG vm/web"},
		"allocated: false":                           {"POST vm/web/deallocate"},
		harness.Absent: {"DELETE vm/web", "DELETE nic/web01", "DELETE ip/web01",
			"DELETE nsg/web01"},
	} {
		t.Run(task, func(t *testing.T) {
			f := newFixture(t)
			f.seedFailedResize()
			f.AssertWrites(f.RequireConvergence(task), expected...)
		})
	}
}

func TestFailedCreateIsCompletedInPlace(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.NoCapacity = []string{"Standard_D2s_v3"} })
	f.AssertContains(f.RequireFailure(harness.Linux), "msg", "AllocationFailed")
	vmID := f.RequireResource("vm/web").GetString("properties.vmId")
	f.Configure(func(settings *armsim.Settings) { settings.NoCapacity = nil })
	f.AssertFields(f.RequireSuccess(harness.Linux).JSON,
		"{changed: true, state.provisioning_state: Succeeded, state.power_state: running, state.vm_id: "+vmID+"}")
	f.RequireNoChange(harness.Linux)
}

// startBlockingOperation starts another client's operation on vm/web, which ends at the module's second read of the VM.
func (f fixture) startBlockingOperation(operation armsim.Operation, method, action string, body any) {
	f.t.Helper()
	f.Configure(func(settings *armsim.Settings) {
		settings.Timings = map[armsim.Operation]armsim.Timing{operation: {Duration: time.Hour}}
	})
	f.RequireNoError(f.Begin(method, harness.ExpandID("vm/web")+action, body))
	f.Configure(func(settings *armsim.Settings) { settings.Timings = nil })
	// The NIC read of the same round is served first, so that round mixes the states before and after the operation.
	nicRead, signalNICRead := context.WithTimeout(f.t.Context(), harness.BarrierTimeout)
	f.t.Cleanup(signalNICRead)
	var vmReadCount, nicReadCount atomic.Int32
	f.After(func(request armsim.Request) {
		if harness.FormatRequest(request) != "GET nic/web01" {
			return
		}
		readIndex := nicReadCount.Add(1)
		if readIndex == 2 {
			signalNICRead()
		}
	})
	f.Before(func(request armsim.Request) {
		if harness.FormatRequest(request) != "GET vm/web" {
			return
		}
		readIndex := vmReadCount.Add(1)
		if readIndex == 2 {
			<-nicRead.Done()
			f.AssertEqual("the wait for the NIC read", context.Cause(nicRead).Error(), context.Canceled.Error())
			f.FinishOperations()
		}
	})
}

func TestUpdateWaitsForRunningOperation(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.startBlockingOperation(armsim.UpdateVM, "PATCH", "", `{"properties": {"licenseType": "UBUNTU_PRO"}}`)
	result := f.RequireSuccess("vm_size: Standard_D4s_v3")
	f.AssertWrites(result, "PATCH vm/web")
	f.AssertResourceFields("vm/web", `{properties.licenseType: UBUNTU_PRO,
		properties.hardwareProfile.vmSize: Standard_D4s_v3}`)
}

func TestStartWaitsForRunningDeallocation(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.startBlockingOperation(armsim.DeallocateVM, "POST", "/deallocate", nil)
	f.AssertWrites(f.RequireSuccess("started: true"), "POST vm/web/start")
	f.AssertPowerHistory(armsim.Running, 0, 1)
}

func TestCreateWaitsForRunningDelete(t *testing.T) {
	f := newFixture(t)
	first := f.RequireSuccess(harness.Linux).GetString("state.vm_id")
	f.startBlockingOperation(armsim.DeleteVM, "DELETE", "", nil)
	if second := f.RequireSuccess(harness.Linux).GetString("state.vm_id"); second == first {
		t.Errorf("the result describes the deleted VM %s", first)
	}
	f.AssertResourceSet(defaultResources + " vnet/vnet-eastus")
}

func TestVMStuckInStartingIsDeallocatedOrDeleted(t *testing.T) {
	for task, write := range map[string]string{"allocated: false": "POST vm/web/deallocate", harness.Absent: "DELETE vm/web"} {
		t.Run(task, func(t *testing.T) {
			f := newFixture(t)
			f.RequireSuccess(harness.Linux)
			f.RequireNoError(f.StallVM(harness.ExpandID("vm/web")))
			f.OnResponse(func(_ armsim.Request, response *armsim.Response) {
				body, _ := response.Body.(armsim.Object)
				if vm := harness.JSON(body); vm.GetString("properties.provisioningState") == "Updating" &&
					vm.GetValue("properties.instanceView") != nil {
					harness.SetValue(
						body,
						"properties.instanceView.statuses",
						[]any{armsim.Object{"code": "PowerState/starting"}},
					)
				}
			})
			f.AssertContains(f.RequireSuccess("started: true", harness.Check), "warnings", "is starting")
			f.RequireWrite(f.RequireSuccess(task, "operation_timeout: 60"), write)
		})
	}
}

// omitPowerState removes the power state from every response.
func (f fixture) omitPowerState() {
	f.OnResponse(func(_ armsim.Request, response *armsim.Response) {
		if body, _ := response.Body.(armsim.Object); harness.JSON(body).GetValue("properties.instanceView") != nil {
			harness.SetValue(body, "properties.instanceView.statuses", []any{})
		}
	})
}

func TestUnknownPowerStateFailsOnlyDependentTasks(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.omitPowerState()
	f.AssertFields(
		f.RequireConvergence("{tags: {env: prod}, license_type: UBUNTU_PRO}").JSON,
		"state.power_state: null",
	)
	f.RequireValidationError("power state", growOSDiskTask)
}

func TestRetryOfFailedEphemeralResizeRequiresAllowReimage(t *testing.T) {
	f := newFixture(t)
	f.seedFailedResize("ephemeral_os_disk: true")
	f.RequireValidationError("allow_reimage", resizeTask)
	f.RequireValidationError("allow_reimage", "license_type: UBUNTU_PRO")
	for _, task := range []string{"open_ports: [22]", "allow_reimage: false", "accept_terms: true"} {
		f.RequireNoChange(task)
	}
	f.AssertWarning(f.RequireNoChange("ephemeral_os_disk: true"), "allow_reimage")
	f.RequireConvergence("tags: {env: prod}")
	f.AssertPowerHistory(armsim.Running, 0, 0)
	f.RequireConvergence(resizeTask, "allow_reimage: true")
	f.AssertEqual("reimages", f.getVMState().Reimages, 1)
}

func TestOpenPortsTaskDoesNotReapplyFailedVM(t *testing.T) {
	f := newFixture(t)
	f.seedFailedResize()
	f.AssertWrites(f.RequireConvergence("open_ports: [22, 443]"), "PUT nsg/web01")
}

func TestDeallocationAfterForeignFailedResizeIsRejected(t *testing.T) {
	f := newFixture(t)
	f.seedFailedResize()
	const task = "{vm_size: Standard_D4s_v5, allow_deallocate: true}"
	f.RequireValidationError("First set vm_size to that size", task)
	f.RequireConvergence("vm_size: Standard_D2s_v3")
	f.RequireConvergence(task)
}
