package faults

import (
	"cmp"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// A faultType is one way in which a request fails.
type faultType struct {
	name  string
	fault armsim.Fault
	// isPersistent applies the fault to every retry of the request too.
	isPersistent, killsProcess bool
	// expectedMessage is a substring of the message if the task fails.
	expectedMessage string
}

func listFaultTypes() []faultType {
	all := []faultType{
		{name: "SIGKILL before", fault: armsim.Fault{Kind: armsim.DropBefore}, killsProcess: true},
		{name: "SIGKILL after", fault: armsim.Fault{Kind: armsim.DropAfter}, killsProcess: true},
		{name: "429", fault: armsim.Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Millisecond}},
		{name: "persistent 429", fault: armsim.Fault{Status: http.StatusTooManyRequests, RetryAfter: 2 * time.Hour},
			isPersistent: true, expectedMessage: "operation_timeout"},
	}
	for _, transient := range []faultType{
		{name: "500", fault: armsim.Fault{Status: http.StatusInternalServerError}, expectedMessage: "InternalServerError"},
		{name: "503", fault: armsim.Fault{Status: http.StatusServiceUnavailable}, expectedMessage: "ServiceUnavailable"},
		{name: "drop before", fault: armsim.Fault{Kind: armsim.DropBefore}, expectedMessage: "gave up after"},
		{name: "drop after", fault: armsim.Fault{Kind: armsim.DropAfter}, expectedMessage: "gave up after"},
		{name: "truncated", fault: armsim.Fault{Kind: armsim.TruncateBody}, expectedMessage: "gave up after"},
		{name: "not JSON", fault: armsim.Fault{Kind: armsim.NotJSON}, expectedMessage: "gave up after"},
		{name: "failed operation", fault: armsim.Fault{Kind: armsim.FailOperation},
			expectedMessage: "InternalExecutionError"},
		{name: "expired token", fault: armsim.Fault{Kind: armsim.ExpireToken},
			expectedMessage: "ExpiredAuthenticationToken"},
	} {
		persistent := transient
		persistent.name, persistent.isPersistent = "persistent "+transient.name, true
		all = append(all, transient, persistent)
	}
	return all
}

// A faultCase is one fault type at one request of a scenario.
type faultCase struct {
	*baseline
	faultType faultType
	target    requestKey
}

func (b *baseline) listFaultCases() (all []faultCase) {
	for _, key := range slices.SortedFunc(maps.Keys(b.requests),
		func(a, b requestKey) int { return cmp.Compare(a.String(), b.String()) }) {
		for _, faultType := range listFaultTypes() {
			if kind := faultType.fault.Kind; kind == armsim.FailOperation && !b.startsOperation(key) ||
				kind == armsim.ExpireToken && b.requests[key].SignIn {
				continue
			}
			all = append(all, faultCase{b, faultType, key})
		}
	}
	return all
}

// This test is not parallel to the others, because it saturates the machine.
func TestFaultMatrix(t *testing.T) {
	var faultCases []faultCase
	for _, scenario := range listScenarios() {
		b := recordBaseline(t, scenario)
		t.Logf("count: %s has %d requests and %d cases", scenario.name, len(b.requests), len(b.listFaultCases()))
		faultCases = append(faultCases, b.listFaultCases()...)
	}
	t.Logf("count: %d fault types and %d cases in total", len(listFaultTypes()), len(faultCases))
	stride, concurrency := 1, 128
	if harness.IsRaceEnabled() || testing.Short() {
		// The stride is a prime, so that the sample includes every fault type.
		stride, concurrency = 11, 32
	}
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i := 0; i < len(faultCases); i += stride {
		group.Go(func() error {
			t.Run(
				faultCases[i].name+"/"+faultCases[i].faultType.name+"/"+faultCases[i].target.String(),
				faultCases[i].run,
			)
			return nil
		})
	}
	_ = group.Wait() // Failures are reported to t.
}

func (c faultCase) run(t *testing.T) {
	environment := c.newEnvironment(t)
	before := captureCloudState(environment)
	result := c.runWithFault(t, environment)
	after := captureCloudState(environment)
	if c.faultType.killsProcess {
		assert.Equal(t, "process state", result.Process.String(), "signal: killed")
	} else {
		c.assertResult(t, result, !reflect.DeepEqual(before, after))
	}
	if result.JSON != nil && !result.Failed() {
		// recordBaseline has verified that a run from this state changes nothing.
		c.assertFinalState(t, "after a success", after)
		if c.readOnlyResult != nil && result.GetValue("warnings") == nil {
			assert.Equal(t, "result without a warning", normalizeValue(object(result.JSON)), c.readOnlyResult)
		}
		return
	}
	if environment.GetVMState(vmID).Power == armsim.Deallocated && c.name == "update" {
		c.assertDeallocationReported(t, environment, result)
	}
	next := environment.RequireSuccess(c.task...)
	c.assertFinalState(t, "after the next run", captureCloudState(environment))
	assert.Equal(t, "the next run's changed", next.Changed(), !reflect.DeepEqual(after, c.finalState))
	if t.Failed() {
		t.Logf("message of the first run: %s\nactions of the next run: %s", result.GetString("msg"),
			next.GetString("actions"))
	}
}

// runWithFault runs the task with the fault injected, and then completes all running operations.
func (c faultCase) runWithFault(t *testing.T, environment *harness.Environment) (result harness.Result) {
	indexRequest, fault := newRequestIndexer(environment), c.faultType.fault
	var faultedRequest atomic.Pointer[armsim.Request]
	fault.Times = armsim.Always
	fault.When = func(request armsim.Request) bool {
		key := indexRequest(request)
		if key == c.target {
			faultedRequest.Store(&request)
		}
		return key == c.target || c.faultType.isPersistent && key.request == c.target.request &&
			key.occurrence > c.target.occurrence
	}
	defer environment.Inject(fault).Remove()
	if c.faultType.killsProcess {
		result = runAndSignalAfterRequest(environment, syscall.SIGKILL, func(request armsim.Request) bool {
			target := faultedRequest.Load()
			return target != nil && target.Start.Equal(request.Start) && target.Path == request.Path
		}, c.task...)
	} else {
		result = environment.RunTask(c.task...)
	}
	if faultedRequest.Load() == nil {
		t.Fatalf("the task never sent the target request: %v", result.Requests)
	}
	// Expired tokens reject the requests that a killed process still has in flight.
	environment.ExpireTokens()
	environment.FinishOperations()
	if fault.Kind == armsim.FailOperation && strings.HasSuffix(c.name, "delete") {
		c.repairUnmanagedResource(environment, *faultedRequest.Load())
	}
	return result
}

// repairUnmanagedResource clears the state Failed that request, a step of a delete, left on a resource which the task
// does not manage: a disk that was released from its VM, the network of a subnet, or the VM of a disk.
func (c faultCase) repairUnmanagedResource(environment *harness.Environment, request armsim.Request) {
	if c.name == "delete" {
		if diskID, _, isTags := strings.Cut(request.Path, "/providers/Microsoft.Resources/tags/"); isTags &&
			strings.HasSuffix(diskID, "-datadisk-0") {
			environment.EditResource(diskID, "{}")
		}
	} else if networkID, _, isSubnet := strings.Cut(request.Path, "/subnets/"); isSubnet {
		environment.EditResource(networkID, "{}")
	} else if request.Path == vmID {
		environment.RequireNoError(environment.Post(vmID + "/reapply"))
	}
}

func (c faultCase) assertResult(t *testing.T, result harness.Result, cloudChanged bool) {
	// A client cannot know whether Azure applied a write that got no response, or a 5xx.
	mayHaveApplied := slices.ContainsFunc(result.ListWrites(), func(request armsim.Request) bool {
		return request.Status < http.StatusBadRequest || request.Status >= http.StatusInternalServerError
	})
	if cloudChanged && !result.Changed() || result.Changed() && !mayHaveApplied {
		t.Errorf("changed is %t, but cloudChanged is %t after the writes %v", result.Changed(), cloudChanged,
			result.ListWrites())
	}
	if !result.Failed() {
		return
	}
	if !c.faultType.isPersistent && c.faultType.fault.Kind != armsim.FailOperation {
		t.Errorf("a transient fault failed the task: %s", result.GetString("msg"))
	}
	// Authentication errors have no error code, only the HTTP status text, which contains spaces.
	assert.Contains(t, strings.ReplaceAll(result.GetString("msg"), " ", ""),
		strings.ReplaceAll(c.faultType.expectedMessage, " ", ""))
}

func (c faultCase) assertDeallocationReported(t *testing.T, environment *harness.Environment, result harness.Result) {
	if !c.faultType.killsProcess {
		assert.Contains(t, result.GetString("msg"), "left deallocated")
		if !strings.HasSuffix(c.target.request, "/start") {
			t.Errorf("the VM was left deallocated, although a start would have succeeded: %s", result.GetString("msg"))
		}
	}
	assert.Contains(t, environment.RequireSuccess(harness.Check).GetString("actions"), "start VM")
}

func (c faultCase) assertFinalState(t *testing.T, when string, state any) {
	// Computing a diff is much more expensive than comparing.
	if !reflect.DeepEqual(state, c.finalState) {
		assert.Equal(t, "state "+when+", compared with the baseline", state, c.finalState)
	}
}
