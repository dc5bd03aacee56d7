package faults

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func setUnavailableSizes(environment *harness.Environment, sizes ...string) {
	environment.Configure(func(settings *armsim.Settings) { settings.NoCapacity = sizes })
}

func assertResourceNames(t *testing.T, environment *harness.Environment, expected []string) {
	t.Helper()
	assert.Equal(t, "resources", slices.Sorted(slices.Values(listResourceNames(environment))),
		slices.Sorted(slices.Values(expected)))
}

func TestCreateRecoversFromAllocationFailure(t *testing.T) {
	t.Parallel()
	for name, size := range map[string]string{"capacity returns": initialSize,
		"the task sets another size": otherClusterSize} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t)
			setUnavailableSizes(environment, initialSize)
			result := environment.RunTask(harness.Linux)
			assertFailure(t, result, true, "AllocationFailed", "request ID", "Already done", "web01")
			assert.Equal(t, "attempts", countRequests(result, http.MethodPut, "/virtualMachines/web"), 1)
			// Azure keeps the failed VM, whose model matches the task.
			assertFailure(t, environment.RunTask(harness.Linux), true, "AllocationFailed")

			if size == initialSize {
				setUnavailableSizes(environment)
			}
			result = environment.RequireSuccess(harness.Linux, "vm_size: "+size)
			assert.Equal(t, "state", result.GetString("state.provisioning_state")+" "+result.GetString(
				"state.power_state"), "Succeeded running")
			assertRunningOnSize(t, environment, size)
			assertResourceNames(t, environment, vmResources)
			environment.RequireNoChange(harness.Linux, "vm_size: "+size)
		})
	}
}

func TestLiveResizeRecoversFromAllocationFailure(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	setUnavailableSizes(environment, sameClusterSize)
	assertFailure(t, environment.RunTask(liveResizeTask), true, "AllocationFailed")
	assertRunningOnSize(t, environment, initialSize)
	// The VM's model now has the new size, although the VM runs on the old one.
	assertFailure(t, environment.RunTask(liveResizeTask), true, "AllocationFailed")

	setUnavailableSizes(environment)
	environment.RequireConvergence(liveResizeTask)
	assertRunningOnSize(t, environment, sameClusterSize)
	assert.Equal(t, "deallocations", environment.GetVMState(vmID).Deallocations, 0)
}

func TestStartFailureRollsBackSize(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	setUnavailableSizes(environment, otherClusterSize)
	assertFailure(
		t,
		environment.RunTask(deallocatingResizeTask),
		true,
		"AllocationFailed",
		"roll back VM web to size "+initialSize,
	)
	assertRunningOnSize(t, environment, initialSize)

	setUnavailableSizes(environment)
	environment.RequireConvergence(deallocatingResizeTask)
	assertRunningOnSize(t, environment, otherClusterSize)
}

func TestStartFailureOnBothSizesReportsDeallocatedVM(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	setUnavailableSizes(environment, initialSize, otherClusterSize)
	assertFailure(t, environment.RunTask(deallocatingResizeTask), true, "AllocationFailed", "left deallocated")
	assertFailure(t, environment.RunTask("tags: {seen: yes}"), true, "AllocationFailed", "left deallocated")
	assert.Equal(t, "power", environment.GetVMState(vmID).Power, armsim.Deallocated)

	setUnavailableSizes(environment)
	environment.RequireSuccess(deallocatingResizeTask)
	assertRunningOnSize(t, environment, otherClusterSize)
	environment.RequireNoChange(deallocatingResizeTask)
}

func TestResumedResizeRollsBackSize(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	setUnavailableSizes(environment, otherClusterSize)
	killAfterRequest(t, environment, matchRequest(http.MethodPost, "/deallocate"), deallocatingResizeTask)
	assertFailure(t, environment.RunTask(deallocatingResizeTask), true, "AllocationFailed")
	assertRunningOnSize(t, environment, initialSize)
}

func TestQuotaErrorIsReportedWithoutRetry(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t, func(settings *armsim.Settings) { settings.CoreQuota = 1 })
	result := environment.RunTask(harness.Linux)
	assertFailure(t, result, true, "OperationNotAllowed", "quota", "Already done")
	assert.Equal(t, "attempts", countRequests(result, http.MethodPut, "/virtualMachines/web"), 1)
	assertFailure(t, environment.RunTask(harness.Linux), false, "quota")

	environment.Configure(func(settings *armsim.Settings) { settings.CoreQuota = 2 })
	environment.RequireConvergence(harness.Linux)
	assertResourceNames(t, environment, vmResources)
	assertFailure(t, environment.RunTask(liveResizeTask), false, "quota")
	assertFailure(t, environment.RunTask(deallocatingResizeTask, "vm_size: Standard_D4s_v5"), true, "quota")
	assertRunningOnSize(t, environment, initialSize)
}

func TestDeleteRetriesReservedNIC(t *testing.T) {
	t.Parallel()
	for name, configure := range map[string]func(*armsim.Settings){
		"rejected": func(settings *armsim.Settings) { settings.CoreQuota = 1 },
		"failed":   func(settings *armsim.Settings) { settings.NoCapacity = []string{initialSize} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t, configure,
				func(settings *armsim.Settings) { settings.NICReservation = 2 * time.Second })
			assertFailure(t, environment.RunTask(harness.Linux), true, "create VM web")
			// Regardless of the machine's speed, the first two attempts fail with the reservation error.
			environment.Inject(armsim.Fault{Method: http.MethodDelete, Path: nicID, Times: 2,
				Status: http.StatusBadRequest, Code: "NicReservedForAnotherVm"})
			environment.RequireSuccess(harness.Absent)
			assertResourceNames(t, environment, networkResources)
		})
	}
}

func denyByPolicy(environment *harness.Environment, id string) {
	environment.Configure(func(settings *armsim.Settings) {
		settings.Policy = func(writtenID string,
			_ armsim.Object) string {
			return map[string]string{id: "deny-policy"}[writtenID]
		}
	})
}

func TestPolicyDenialOfPublicIPIsReported(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	denyByPolicy(environment, ipID)
	result := environment.RunTask(harness.Linux)
	assertFailure(t, result, true, "RequestDisallowedByPolicy", "deny-policy", "public IP")
	assert.Equal(t, "attempts", countRequests(result, http.MethodPut, "/publicIPAddresses/web01"), 1)
	environment.RequireSuccess(harness.Absent)
	assertResourceNames(t, environment, networkResources)
}

func TestPolicyDenialDuringDeallocationRestoresPower(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	denyByPolicy(environment, armsim.DiskID(harness.Group, "web"))
	assertFailure(t, environment.RunTask("{os_disk_size_gb: 64, allow_deallocate: true}"), true,
		"RequestDisallowedByPolicy")
	assertRunningOnSize(t, environment, initialSize)
}

func TestPolicyDenialOfPowerRestoreTagPreventsDeallocation(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	denyByPolicy(environment, vmID)
	assertFailure(t, environment.RunTask(deallocatingResizeTask), false, "RequestDisallowedByPolicy")
	assert.Equal(t, "deallocations", environment.GetVMState(vmID).Deallocations, 0)
}

func setLocks(environment *harness.Environment, locks map[string]armsim.LockLevel) {
	environment.Configure(func(settings *armsim.Settings) { settings.Locks = locks })
}

func TestReadOnlyLockFailsFirstWrite(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	setLocks(environment, map[string]armsim.LockLevel{armsim.GroupID(harness.Group): armsim.ReadOnly})
	environment.RequireNoChange(harness.Linux)
	for _, task := range []string{liveResizeTask, deallocatingResizeTask, "started: false", harness.Absent} {
		result := environment.RunTask(task)
		assertFailure(t, result, false, "ScopeLocked")
		assert.Equal(t, "writes of "+task, len(result.ListWrites()), 1)
	}
}

func TestDeleteOfLockedVMRetainsAllResources(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t, "data_disks: [{lun: 0, disk_size_gb: 8}]")
	setLocks(environment, map[string]armsim.LockLevel{vmID: armsim.CanNotDelete})
	assert.Contains(t, environment.RunTask(harness.Absent, "remove_on_absent: [all]").GetString("msg"), "ScopeLocked")
	assertResourceNames(t, environment, append([]string{"disks/web-datadisk-0"}, vmResources...))

	// A later default delete must ignore the deletion tag that the failed delete left on the data disk.
	setLocks(environment, nil)
	environment.RequireSuccess(harness.Absent)
	assertResourceNames(t, environment, append([]string{"disks/web-datadisk-0"}, networkResources...))
	environment.RequireNoChange(harness.Absent, "remove_on_absent: [all]")
}

func TestLockedResourceIsDeletedAfterUnlock(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	setLocks(environment, map[string]armsim.LockLevel{nsgID: armsim.CanNotDelete})
	assertFailure(t, environment.RunTask(harness.Absent), true, "ScopeLocked", "Already done: delete VM web")
	setLocks(environment, nil)
	environment.RequireConvergence(harness.Absent)
	assertResourceNames(t, environment, networkResources)
}

func TestEvictedSpotVMStartsOnlyOnRequest(t *testing.T) {
	t.Parallel()
	const spot = "{priority: Spot, eviction_policy: Deallocate}"
	environment := newEnvironmentWithVM(t, spot)
	environment.RequireNoError(environment.Post(vmID + "/simulateEviction"))
	assert.Equal(
		t,
		"power",
		environment.RequireNoChange(harness.Linux, spot).GetString("state.power_state"),
		"deallocated",
	)

	setUnavailableSizes(environment, initialSize)
	assertFailure(t, environment.RunTask("started: true"), true, "AllocationFailed")
	setUnavailableSizes(environment)
	environment.RequireConvergence(harness.Linux, spot, "started: true")
	assertRunningOnSize(t, environment, initialSize)
}

func TestEvictedSpotVMIsRecreatedWithItsResources(t *testing.T) {
	t.Parallel()
	const spot = "{priority: Spot, eviction_policy: Delete}"
	environment := newEnvironmentWithVM(t, spot)
	environment.RequireNoError(environment.Post(vmID + "/simulateEviction"))
	environment.RequireConvergence(harness.Linux, spot)
	assertResourceNames(t, environment, vmResources)
}

func TestUpdateFailsIfSpotVMIsEvictedConcurrently(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t, "{priority: Spot, eviction_policy: Delete}")
	runBeforeRequest(t, environment, armsim.Request.IsWrite,
		func() error { return environment.Post(vmID + "/simulateEviction") })
	assertFailure(t, environment.RunTask(liveResizeTask), false, "not found")
}

func unregisterProviders(settings *armsim.Settings) {
	settings.Unregistered = []string{"Microsoft.Compute", "Microsoft.Network"}
}

func TestProvidersAreRegisteredOnceAndNotInCheckMode(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t, unregisterProviders)
	assert.Equal(
		t,
		"writes in check mode",
		len(environment.RequireSuccess(harness.Linux, harness.Check).ListWrites()),
		0,
	)
	result := environment.RequireSuccess(harness.Linux)
	assert.Equal(t, "registrations of Compute", countRequests(result, http.MethodPost, "Microsoft.Compute/register"), 1)
	assert.Equal(t, "registrations of Network", countRequests(result, http.MethodPost, "Microsoft.Network/register"), 1)
	assertResourceNames(t, environment, vmResources)
}

func TestCheckModeDoesNotRegisterIfReadsFail(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t, unregisterProviders)
	environment.Inject(armsim.Fault{Path: "/providers/Microsoft.", Times: armsim.Always, Status: http.StatusConflict,
		Code: "MissingSubscriptionRegistration"})
	result := environment.RequireSuccess(harness.Linux, harness.Check)
	assert.Equal(t, "changed", result.Changed(), true)
	assert.Equal(t, "writes", len(result.ListWrites()), 0)
}

func TestForbiddenRegistrationErrorSuggestsCommand(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t, unregisterProviders)
	grantActions(environment, armsim.GroupID(harness.Group), "*")
	assertFailure(t, environment.RunTask(harness.Linux), false, "az provider register --namespace")
}
