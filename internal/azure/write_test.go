package azure_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

var patch = azure.Request{Method: "PATCH", Path: vmID, Body: map[string]any{"tags": nil}, IfMatch: `"5"`}

func TestWriteRetriesTransientErrors(t *testing.T) {
	const busy = "Operation 'start' is not allowed on VM 'web' since another operation is in progress."
	done := newStateResponse("Succeeded")
	repeatResponse := func(a response) []response { return append(slices.Repeat([]response{a}, 20), done) }
	for name, c := range map[string]struct {
		responses    []response
		attemptCount int
		accepted     bool
		err          string
	}{
		"transient errors": {
			[]response{dropped, {status: 500}, {status: 408}, newOKResponse(`{"cut`), newOKResponse(`<html>`),
				{status: 503}, done}, 7, true, "",
		},
		"persistent errors": {
			[]response{newErrorResponse(500, "InternalError", "Oops.")}, 7, true,
			"gave up after 7 attempts: InternalError: Oops.",
		},
		"throttling": {
			repeatResponse(newErrorResponse(429, "TooManyRequests", "", "Retry-After", "120")), 21, true, "",
		},
		"unavailable": {repeatResponse(response{503, "", []string{"Retry-After", "5"}}), 21, true, ""},
		"throttled too long": {
			[]response{newErrorResponse(429, "TooManyRequests", "", "Retry-After", "7200")}, 1, false,
			"Retry-After is 2h0m0s",
		},
		"Network is busy": {
			repeatResponse(newErrorResponse(409, "AnotherOperationInProgress", "")), 21, true, "",
		},
		"a NIC is reserved": {
			repeatResponse(newErrorResponse(400, "NicReservedForAnotherVm", "")), 21, true, "",
		},
		"a subnet updates": {
			repeatResponse(newErrorResponse(400, "ReferencedResourceNotProvisioned", "Resource is in Updating state")),
			21, true, "",
		},
		"a subnet failed": {
			repeatResponse(newErrorResponse(400, "ReferencedResourceNotProvisioned", "Resource is in Failed state")), 1,
			false, "Failed state",
		},
		"Compute is busy": {repeatResponse(newErrorResponse(409, "OperationNotAllowed", busy)), 21, true, ""},
		"a concurrent write": {
			repeatResponse(newErrorResponse(409, "ConflictingConcurrentWriteNotAllowed", "Please retry later.")), 21,
			true, "",
		},
		"busy behind tags": {
			repeatResponse(newErrorResponse(409, "ProviderError", `{"error":{"code":"AnotherOperationInProgress"}}`)),
			21, true, "",
		},
		"rejected behind tags": {
			repeatResponse(newErrorResponse(409, "ProviderError", `{"error":{"code":"Nope","message":"Why."}}`)), 1,
			false, "Nope: Why.",
		},
		"a plain text provider error": {
			repeatResponse(newErrorResponse(409, "ProviderError", "Why.")), 1, false, "ProviderError: Why.",
		},
		"quota": {
			repeatResponse(newErrorResponse(409, "OperationNotAllowed",
				"Operation results in exceeding approved Cores quota.")), 1, false, "quota",
		},
		"a lock": {
			repeatResponse(newErrorResponse(409, "ScopeLocked", "")), 1, false, "ScopeLocked",
		},
		"a stale ETag": {
			repeatResponse(newErrorResponse(412, "PreconditionFailed", "")), 1, false, "PreconditionFailed",
		},
		"a lost response to this write": {
			[]response{dropped, newErrorResponse(412, "PreconditionFailed", "")}, 2, true, "PreconditionFailed",
		},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(c.responses...)
			outcome, err := client.Write(newTimeoutContext(t, time.Hour), patch)
			assert.Equal(t, "attempts", len(f.requests), c.attemptCount)
			assert.Equal(t, "accepted", outcome.Accepted, c.accepted)
			assert.Equal(t, "failed", err != nil, c.err != "")
			assert.Contains(t, err, c.err)
			for _, request := range f.requests {
				assert.Equal(t, "request", request.Header.Get("If-Match")+request.body, `"5"{"tags":null}`)
			}
		})
	}
	// The fake clock starts at midnight on 1 January 2000.
	for _, header := range [][]string{{"Retry-After", "100"}, {"Retry-After-Ms", "100000"},
		{"Retry-After", "Sat, 01 Jan 2000 00:01:40 GMT"}} {
		runWithFakeClock(t, fmt.Sprint("obeys ", header), func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			opens := time.Now().Add(100 * time.Second)
			f.serve = func(r recordedRequest) response {
				if r.at.Before(opens) {
					return newErrorResponse(429, "TooManyRequests", "", header...)
				}
				return done
			}
			_, err := client.Get(t.Context(), vmID, nil)
			assert.RequireNoError(t, err)
			assert.Equal(t, "attempts", len(f.requests), 2)
		})
	}
	runWithFakeClock(t, "busy until the deadline", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(newErrorResponse(409, "AnotherOperationInProgress", ""))
		outcome, err := client.Write(newTimeoutContext(t, time.Minute), patch)
		assert.Equal(t, "timed out", errors.Is(err, errTimeout), true)
		assert.Contains(t, err, "AnotherOperationInProgress")
		assert.Equal(t, "accepted", outcome.Accepted, false)
	})
	runWithFakeClock(t, "a proxy's 404 is not absence", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(response{status: 404, body: "<html>"})
		_, err := client.Get(t.Context(), vmID, nil)
		assert.Contains(t, err, "not JSON")
		assert.Equal(t, "status", azure.GetStatus(err), 0)
	})
}

var preempted = newOKResponse(`{"status":"Canceled","error":{"code":"OperationPreempted"}}`)

func TestPreemptedActionIsNotRetried(t *testing.T) {
	runWithFakeClock(t, "start", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(accepted, preempted)
		_, err := client.Invoke(t.Context(), vmID, "start")
		assert.Contains(t, err, "OperationPreempted")
		assert.Equal(t, "requests", f.listMethods(), "POST GET")
	})
}

func TestWritePollsOperation(t *testing.T) {
	started := func(status int, state string, headers ...string) response {
		return response{status, newStateResponse(state).body, headers}
	}
	byLocation := response{202, "", []string{"Location", statusURL}}
	failedVM := newOKResponse(`{"properties":{"provisioningState":"Failed","instanceView":{
		"statuses":[{"code":"ProvisioningState/failed/AllocationFailed","message":"Full."}]}}}`)
	for name, c := range map[string]struct {
		responses     []response
		requests, err string
	}{
		"no final GET": {
			[]response{started(200, "Updating", "Azure-AsyncOperation", statusURL), inProgress, succeeded},
			"PATCH GET GET", "",
		},
		"done already":       {[]response{started(201, "Succeeded", "Azure-AsyncOperation", statusURL)}, "PATCH", ""},
		"no state":           {[]response{newOKResponse(`{}`)}, "PATCH", ""},
		"an earlier failure": {[]response{newStateResponse("Failed")}, "PATCH", ""},
		"by Location":        {[]response{byLocation, {status: 202}, newOKResponse(``)}, "PATCH GET GET", ""},
		"fails by Location": {
			[]response{byLocation, newErrorResponse(409, "ResizeDiskError", "")}, "PATCH GET", "ResizeDiskError",
		},
		"by the resource": {
			[]response{newStateResponse("Updating"), newStateResponse("Updating"), newStateResponse("Succeeded")},
			"PATCH GET GET", "",
		},
		"fails by the resource": {
			[]response{newStateResponse("Updating"), failedVM}, "PATCH GET", "AllocationFailed: Full.",
		},
		"faults on polls": {
			[]response{accepted, dropped, newOKResponse(`{"sta`), newOKResponse(``), {status: 502}, succeeded},
			"PATCH GET GET GET GET GET", "",
		},
		"polls are forbidden": {
			[]response{accepted, newErrorResponse(403, "AuthorizationFailed", ""), newStateResponse("Succeeded")},
			"PATCH GET GET", "",
		},
		"a poll without status": {[]response{accepted, newOKResponse(`{}`), failedVM}, "PATCH GET GET", "AllocationFailed"},
		"fails": {
			[]response{accepted, newOKResponse(`{"status":"Failed","error":{"code":"AllocationFailed"}}`)}, "PATCH GET",
			"AllocationFailed",
		},
		"is canceled": {
			[]response{accepted, newOKResponse(`{"status":"Canceled"}`)}, "PATCH GET", "OperationCanceled",
		},
		"fails transiently": {
			[]response{accepted, newOKResponse(`{"status":"Failed","error":{"code":"RetryableError"}}`), accepted,
				succeeded}, "PATCH GET PATCH GET", "",
		},
		"is preempted": {
			[]response{accepted, preempted, newErrorResponse(412, "PreconditionFailed", "")}, "PATCH GET PATCH",
			"PreconditionFailed",
		},
		"is on another host": {
			[]response{{202, "", []string{"Azure-AsyncOperation", "https://other.test/1"}}}, "PATCH", "blocked a request",
		},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(c.responses...)
			outcome, err := client.Write(newTimeoutContext(t, time.Hour), patch)
			assert.Equal(t, "requests", f.listMethods(), c.requests)
			assert.Equal(t, "accepted", outcome.Accepted, true)
			assert.Equal(t, "failed", err != nil, c.err != "")
			assert.Contains(t, err, c.err)
			for _, request := range f.requests {
				assert.Equal(t, "If-Match on "+request.Method, request.Header.Get("If-Match") != "",
					request.Method == patch.Method)
			}
		})
	}
	runWithFakeClock(t, "exceeds the deadline", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(accepted, inProgress)
		outcome, err := client.Write(newTimeoutContext(t, time.Minute),
			azure.Request{Method: "PUT", Path: vmID, IfNoneMatch: true})
		assert.Equal(t, "If-None-Match", f.requests[0].Header.Get("If-None-Match"), "*")
		assert.Equal(t, "timed out, and accepted", errors.Is(err, errTimeout) && outcome.Accepted, true)
		assert.Contains(t, err, "Azure was still creating web")
	})
}

func TestDeleteWaitsAndChecksType(t *testing.T) {
	notFound := newErrorResponse(404, "ResourceGroupNotFound", "")
	for name, c := range map[string]struct {
		responses []response
		requests  string
		accepted  bool
	}{
		"present":         {[]response{accepted, succeeded}, "DELETE GET", true},
		"missing":         {[]response{{status: 204}}, "DELETE", false},
		"no group":        {[]response{notFound}, "DELETE", false},
		"a lost response": {[]response{dropped, {status: 204}}, "DELETE DELETE", true},
		"no operation URL": {
			[]response{{status: 202}, newStateResponse("Succeeded"), newStateResponse("Deleting"), notFound},
			"DELETE GET GET GET", true,
		},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(c.responses...)
			outcome, err := client.Delete(t.Context(), nicID)
			assert.RequireNoError(t, err)
			assert.Equal(t, "requests", f.listMethods(), c.requests)
			assert.Equal(t, "accepted", outcome.Accepted, c.accepted)
		})
	}
	runWithFakeClock(t, "each kind", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		for _, resourcePath := range []string{
			"Compute/virtualMachines", "Compute/virtualMachines/web/extensions", "Compute/disks", "DevTestLab/schedules",
			"Network/networkInterfaces", "Network/publicIPAddresses", "Network/networkSecurityGroups",
			"Network/virtualNetworks/net/subnets",
		} {
			id := "/subscriptions/other/resourceGroups/rg/providers/Microsoft." + resourcePath + "/a b"
			_, err := client.Delete(t.Context(), id)
			assert.RequireNoError(t, err)
			assert.Equal(t, "path", f.requests[len(f.requests)-1].URL.Path, id)
		}
		_, err := client.Delete(t.Context(), group)
		assert.RequireNoError(t, err)
		for _, id := range []string{
			group + "/providers/Microsoft.Network/virtualNetworks/net", group + "/providers/Microsoft.Compute/disks",
			vmID + "/runCommands/setup", "/subscriptions/sub",
		} {
			_, err = client.Delete(t.Context(), id)
			assert.Contains(t, err, "never deletes")
		}
	})
}

func TestInvokeSendsAction(t *testing.T) {
	for action, expected := range map[string]string{
		"start": "start?", "power off": "powerOff?", "force off": "powerOff?true",
		"deallocate": "deallocate?", "generalize": "generalize?", "reapply": "reapply?",
	} {
		runWithFakeClock(t, action, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(accepted, succeeded)
			outcome, err := client.Invoke(t.Context(), vmID, action)
			assert.RequireNoError(t, err)
			assert.Equal(t, "requests", fmt.Sprint(f.listMethods(), " ", outcome.Accepted), "POST GET true")
			assert.Equal(t, "URL", f.requests[0].URL.Path+"?"+f.requests[0].URL.Query().Get("skipShutdown"),
				vmID+"/"+expected)
		})
	}
}

func TestRestartIsRetriedOnlyIfNotApplied(t *testing.T) {
	before, after := newOKResponse(`{"etag":"1"}`), newOKResponse(`{"etag":"3"}`)
	for name, c := range map[string]struct {
		responses []response
		requests  string
	}{
		"no fault":    {[]response{before, accepted, succeeded}, "GET POST GET"},
		"not started": {[]response{before, dropped, before, accepted, succeeded}, "GET POST GET POST GET"},
		"in progress": {
			[]response{before, dropped, newStateResponse("Updating"), newStateResponse("Updating"), after},
			"GET POST GET GET GET",
		},
		"finished": {[]response{before, {status: 500}, after}, "GET POST GET GET"},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(c.responses...)
			outcome, err := client.Invoke(t.Context(), vmID, "restart")
			assert.RequireNoError(t, err)
			assert.Equal(t, "requests", f.listMethods(), c.requests)
			assert.Equal(t, "accepted", outcome.Accepted, true)
		})
	}
}

var unregistered = newErrorResponse(409, "MissingSubscriptionRegistration", "")

func TestCheckModeCannotWrite(t *testing.T) {
	f := newFakeNetwork(t)
	settings := f.newSettings(principal)
	settings.CheckMode = true
	client := connect(t, settings)
	written, writeErr := client.Write(t.Context(), patch)
	deleted, deleteErr := client.Delete(t.Context(), nicID)
	started, powerErr := client.Invoke(t.Context(), vmID, "start")
	for _, err := range []error{writeErr, deleteErr, powerErr} {
		assert.Equal(t, "rejected", errors.Is(err, azure.ErrCheckMode), true)
	}
	assert.Equal(t, "accepted", written.Accepted || deleted.Accepted || started.Accepted, false)

	f.serve = respondInSequence(unregistered)
	_, err := client.Get(t.Context(), vmID, nil)
	assert.Equal(t, "status", azure.GetStatus(err), 409)
	assert.Equal(t, "requests", f.listMethods(), "GET")
}

func TestUnregisteredProviderIsRegistered(t *testing.T) {
	runWithFakeClock(t, "the provider that the error names", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		// The region accepts the write while the subscription is still registering.
		ready := time.Now().Add(2 * time.Minute)
		f.serve = func(r recordedRequest) response {
			switch {
			case r.Method != http.MethodPatch:
				return newOKResponse(`{"registrationState":"Registering"}`)
			case r.at.After(ready):
				return newOKResponse(`{}`)
			}
			return newErrorResponse(409, "MissingSubscriptionRegistration",
				"The subscription is not registered to use namespace 'Microsoft.Storage'.")
		}
		_, err := client.Write(newTimeoutContext(t, 3*time.Minute), patch)
		assert.RequireNoError(t, err)
		assert.Equal(t, "registrations", strings.Count(f.listMethods(), "POST"), 1)
		assert.Equal(t, "path", f.requests[1].URL.RequestURI(),
			"/subscriptions/sub/providers/Microsoft.Storage/register?api-version=2025-04-01")
	})
	runWithFakeClock(t, "without effect", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = func(r recordedRequest) response {
			if r.Method == http.MethodPatch {
				return unregistered
			}
			return newOKResponse(`{"registrationState":"Registered"}`)
		}
		_, err := client.Write(t.Context(), patch)
		assert.Equal(t, "unregistered", azure.IsUnregistered(err), true)
		assert.Equal(t, "attempts", strings.Count(f.listMethods(), "PATCH"), 7)
	})
	runWithFakeClock(t, "forbidden", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = func(r recordedRequest) response {
			return map[string]response{"PATCH": unregistered,
				"POST": newErrorResponse(403, "AuthorizationFailed", "")}[r.Method]
		}
		var workers sync.WaitGroup
		for range 3 {
			workers.Go(func() {
				outcome, err := client.Write(t.Context(), patch)
				assert.Contains(t, err, "MissingSubscriptionRegistration", "AuthorizationFailed",
					"az provider register --namespace microsoft.compute")
				assert.Equal(t, "accepted", outcome.Accepted, false)
			})
		}
		workers.Wait()
		assert.Equal(t, "registrations", strings.Count(f.listMethods(), "POST"), 1)
	})
}
