package faults

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestRetryPolicyByErrorCode(t *testing.T) {
	t.Parallel()
	for _, testCase := range []struct {
		status                   int
		code                     string
		faultCount, attemptCount int
		expectsFailure           bool
		mayHaveApplied           bool
	}{
		{status: 500, code: "InternalServerError", faultCount: 6, attemptCount: 7},
		{status: 502, code: "BadGateway", faultCount: 2, attemptCount: 3},
		{status: 504, code: "GatewayTimeout", faultCount: 2, attemptCount: 3},
		{status: 408, code: "RequestTimeout", faultCount: 2, attemptCount: 3},
		{status: 503, code: "ServiceUnavailable", faultCount: armsim.Always, attemptCount: 7, expectsFailure: true,
			mayHaveApplied: true},
		// The retry limit does not apply to throttling or to a busy resource.
		{status: 429, code: "TooManyRequests", faultCount: 7, attemptCount: 8},
		{status: 409, code: "AnotherOperationInProgress", faultCount: 7, attemptCount: 8},
		{status: 409, code: "RetryableError", faultCount: 2, attemptCount: 3},
		{status: 400, code: "InvalidParameter", faultCount: 1, attemptCount: 1, expectsFailure: true},
		{status: 403, code: "AuthorizationFailed", faultCount: 1, attemptCount: 1, expectsFailure: true},
		{status: 409, code: "SkuNotAvailable", faultCount: 1, attemptCount: 1, expectsFailure: true},
	} {
		t.Run(testCase.code, func(t *testing.T) {
			t.Parallel()
			environment := newEnvironmentWithVM(t)
			environment.Inject(armsim.Fault{Method: http.MethodPatch, Path: vmPathPattern, Status: testCase.status,
				Code: testCase.code, Times: testCase.faultCount})
			result := environment.RunTask(liveResizeTask)
			assert.Equal(t, "attempts", len(result.ListWrites()), testCase.attemptCount)
			if testCase.expectsFailure {
				assertFailure(t, result, testCase.mayHaveApplied, testCase.code, "request ID")
				return
			}
			assert.Equal(t, "msg", result.GetValue("msg"), nil)
			assertRunningOnSize(t, environment, sameClusterSize)
		})
	}
}

func TestRestartWithLostResponseRunsOnce(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]armsim.FaultKind{"before": armsim.DropBefore, "after": armsim.DropAfter} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			environment := newEnvironmentWithVM(t)
			environment.Inject(armsim.Fault{Kind: kind, Path: "/restart$"})
			environment.RequireSuccess("restarted: true")
			assert.Equal(t, "restarts", environment.GetVMState(vmID).Restarts, 1)
		})
	}
}

// unboundedTiming makes an operation run until FinishOperations is called.
var unboundedTiming = armsim.Timing{Duration: 24 * time.Hour}

func TestNICUpdateWaitsForRunningOperation(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	environment.Configure(withTiming(unboundedTiming, armsim.WriteNIC))
	environment.RequireNoError(environment.Begin(http.MethodPut, nicID, environment.RequireResource(nicID)))
	environment.Configure(withTiming(unboundedTiming))
	environment.After(func(request armsim.Request) {
		if request.Code == "AnotherOperationInProgress" {
			environment.FinishOperations()
		}
	})
	result := environment.RequireSuccess("network_interfaces: [{enable_ip_forwarding: true}]")
	assert.Equal(t, "code of the first response", result.ListWrites()[0].Code, "AnotherOperationInProgress")
	assert.Equal(t, "forwarding", environment.RequireResource(nicID).GetValue("properties.enableIPForwarding"), true)
}

// runUntilTimeout runs a task with a short operation_timeout. It doubles the timeout and retries while the machine is
// too slow to send the request that matches in time.
func runUntilTimeout(t *testing.T, newEnvironment func() *harness.Environment, matches func(armsim.Request) bool,
	taskOverrides ...any) (*harness.Environment, harness.Result) {
	t.Helper()
	for seconds := 3; seconds < 100; seconds *= 2 {
		environment := newEnvironment()
		result := environment.RunTask(
			append(slices.Clone(taskOverrides), fmt.Sprint("operation_timeout: ", seconds))...)
		index := slices.IndexFunc(result.Requests, matches)
		// The remaining two thirds are a margin in which the module receives the response.
		if index >= 0 &&
			result.Requests[index].Start.Sub(result.Requests[0].Start) < time.Duration(seconds)*time.Second/3 {
			return environment, result
		}
	}
	t.Fatal("the task never sent the expected request")
	return nil, harness.Result{}
}

func isPoll(request armsim.Request) bool { return request.Poll }

func TestOperationTimeoutEndsUnansweredRequest(t *testing.T) {
	t.Parallel()
	for name, testCase := range map[string]struct {
		matches func(armsim.Request) bool
		task    string
		changed bool
	}{
		"metadata": {matchRequest(http.MethodGet, "/metadata/endpoints"), liveResizeTask, false},
		"token":    {matchRequest(http.MethodPost, "/token"), liveResizeTask, false},
		"read":     {matchRequest(http.MethodGet, "/virtualMachines/web"), liveResizeTask, false},
		"write":    {armsim.Request.IsWrite, liveResizeTask, true},
		"poll":     {isPoll, "started: false", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, result := runUntilTimeout(t, func() *harness.Environment {
				environment := newEnvironmentWithVM(t)
				environment.Inject(armsim.Fault{Kind: armsim.Hang, When: testCase.matches, Times: armsim.Always})
				return environment
			}, testCase.matches, testCase.task)
			assertFailure(t, result, testCase.changed, "operation_timeout")
		})
	}
}

func TestOperationTimeoutEndsThrottling(t *testing.T) {
	t.Parallel()
	_, result := runUntilTimeout(t, func() *harness.Environment {
		environment := newEnvironmentWithVM(t)
		environment.Inject(
			armsim.Fault{Method: http.MethodPatch, Status: http.StatusTooManyRequests, Times: armsim.Always},
		)
		return environment
	}, armsim.Request.IsWrite, liveResizeTask)
	// changed depends on whether an attempt was in flight at the timeout.
	assert.Equal(t, "failed", result.Failed(), true)
	assert.Contains(t, result.GetString("msg"), "operation_timeout")
}

func TestRerunWaitsForTimedOutCreate(t *testing.T) {
	t.Parallel()
	environment, result := runUntilTimeout(t, func() *harness.Environment {
		return harness.NewEnvironment(t, withTiming(unboundedTiming, armsim.CreateVM))
	}, isPoll, harness.Linux)
	assertFailure(t, result, true, "operation_timeout", "still creating web")

	environment.After(func(request armsim.Request) {
		if request.Path == vmID {
			environment.FinishOperations()
		}
	})
	assert.Equal(
		t,
		"state",
		environment.RequireNoChange(harness.Linux).GetString("state.provisioning_state"),
		"Succeeded",
	)
	assertResourceNames(t, environment, vmResources)
}

func TestTimeoutDuringDeallocationRestoresPower(t *testing.T) {
	t.Parallel()
	resize := matchRequest(http.MethodPatch, "/virtualMachines/web")
	environment, result := runUntilTimeout(t, func() *harness.Environment {
		environment := newEnvironmentWithVM(t)
		environment.Inject(armsim.Fault{Kind: armsim.Hang, When: resize})
		return environment
	}, resize, deallocatingResizeTask)
	assertFailure(t, result, true, "operation_timeout")
	assertRunningOnSize(t, environment, initialSize)
}
