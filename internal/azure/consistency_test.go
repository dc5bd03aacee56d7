package azure_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

var resourceNotFound = newErrorResponse(404, "ResourceNotFound", "")

func createResource(t *testing.T, f *fakeNetwork, client *azure.Client, id string) {
	t.Helper()
	f.serve = respondInSequence(newStateResponse("Succeeded"))
	_, err := client.Write(t.Context(), azure.Request{Method: "PUT", Path: id, IfNoneMatch: true})
	assert.RequireNoError(t, err)
	f.requests = nil
}

func TestReadRetriesNotFoundOnlyForNewResource(t *testing.T) {
	for name, c := range map[string]struct {
		created, read, code string
		age                 time.Duration
		requests            string
	}{
		"new resource":      {vmID, strings.ToUpper(vmID), "ResourceNotFound", 0, "GET GET"},
		"its child list":    {vmID, vmID + "/vmSizes", "NotFound", 0, "GET GET"},
		"new parent":        {vmID, vmID + "/extensions/a", "ParentResourceNotFound", 0, "GET GET"},
		"new group":         {group, vmID, "ResourceGroupNotFound", 0, "GET GET"},
		"missing child":     {vmID, vmID + "/extensions/a", "NotFound", 0, "GET"},
		"missing in group":  {group, vmID, "ResourceNotFound", 0, "GET"},
		"another resource":  {vmID, nicID, "ResourceNotFound", 0, "GET"},
		"after the timeout": {vmID, vmID, "ResourceNotFound", time.Minute, "GET"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeNetwork(t)
			settings := withRunCache(t, f.newSettings(principal))
			synctest.Test(t, func(t *testing.T) {
				createResource(t, f, connect(t, settings), c.created)
				time.Sleep(c.age)
				f.serve = respondInSequence(newErrorResponse(404, c.code, ""), newOKResponse(`{}`))
				_, err := connect(t, settings).Get(t.Context(), c.read, nil)
				assert.Equal(t, "requests of the next task", f.listMethods(), c.requests)
				assert.Equal(t, "failed", err != nil, c.requests == "GET")
			})
		})
	}
	runWithFakeClock(t, "bounded", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		createResource(t, f, client, vmID)
		f.serve = respondInSequence(resourceNotFound)
		_, err := client.Get(newTimeoutContext(t, time.Second), vmID, nil)
		assert.Equal(t, "timeout is not absence", errors.Is(err, errTimeout) && azure.GetStatus(err) == 0, true)
		_, err = client.Get(newTimeoutContext(t, time.Minute), vmID, nil)
		assert.Equal(t, "status", azure.GetStatus(err), 404)
	})
	runWithFakeClock(t, "after a cascading delete", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		createResource(t, f, client, nicID)
		f.serve = respondInSequence(accepted, succeeded, resourceNotFound)
		_, err := client.Delete(t.Context(), vmID)
		assert.RequireNoError(t, err)
		_, err = client.Get(t.Context(), nicID, nil)
		assert.Equal(t, "status", azure.GetStatus(err), 404)
		assert.Equal(t, "requests", f.listMethods(), "DELETE GET GET")
	})
}

func TestWriteRetriesMissingReference(t *testing.T) {
	create := azure.Request{Method: "PUT", Path: vmID, IfNoneMatch: true}
	invalidReference := newErrorResponse(400, "InvalidResourceReference", "")
	missingNIC := newErrorResponse(404, "NotFound", "Resource "+nicID+" not found.")
	done := newStateResponse("Succeeded")
	for name, c := range map[string]struct {
		request      azure.Request
		responses    []response
		attemptCount int
	}{
		"invalid reference":    {patch, []response{invalidReference, invalidReference, done}, 3},
		"permanently invalid":  {patch, []response{invalidReference}, 7},
		"create without group": {create, []response{newErrorResponse(404, "ResourceGroupNotFound", ""), done}, 2},
		"update with new NIC":  {patch, []response{missingNIC, done}, 2},
		"update of deleted VM": {patch, []response{resourceNotFound}, 1},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			createResource(t, f, client, nicID)
			f.serve = respondInSequence(c.responses...)
			_, err := client.Write(t.Context(), c.request)
			assert.Equal(t, "attempts", len(f.requests), c.attemptCount)
			assert.Equal(t, "failed", err != nil, len(c.responses) == 1)
		})
	}
}

func TestDeleteRetriesInUseOnlyAfterRelease(t *testing.T) {
	inUse := newErrorResponse(400, "NicInUse", "Network Interface "+nicID+" is used by existing resource "+vmID+".")
	forbidden := newErrorResponse(403, "AuthorizationFailed", "")
	for name, c := range map[string]struct {
		consumer            response
		deletesVM, succeeds bool
	}{
		"consumer is deleted":          {resourceNotFound, false, true},
		"consumer is detached":         {newOKResponse(`{"nic":"` + nicID + `2"}`), false, true},
		"consumer is attached":         {newOKResponse(`{"nic":"` + strings.ToUpper(nicID) + `"}`), true, false},
		"unreadable, after a delete":   {forbidden, true, true},
		"unreadable, without a delete": {forbidden, false, false},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			if c.deletesVM {
				_, err := client.Delete(t.Context(), vmID)
				assert.RequireNoError(t, err)
			}
			released := time.Now().Add(3 * time.Minute)
			f.serve = func(r recordedRequest) response {
				switch {
				case r.Method == http.MethodGet:
					return c.consumer
				case r.at.Before(released):
					return inUse
				}
				return newOKResponse(``)
			}
			outcome, err := client.Delete(t.Context(), nicID)
			assert.Equal(t, "accepted", outcome.Accepted, c.succeeds)
			assert.Equal(t, "in-use error", azure.HasCode(err, "NicInUse"), !c.succeeds)
		})
	}
	runWithFakeClock(t, "bounded", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = func(r recordedRequest) response {
			return map[string]response{"DELETE": inUse, "GET": resourceNotFound}[r.Method]
		}
		_, err := client.Delete(newTimeoutContext(t, 5*time.Minute), nicID)
		assert.Equal(t, "in-use error", azure.HasCode(err, "NicInUse") && !errors.Is(err, errTimeout), true)
	})
}

func TestTagWriteWaitsForResult(t *testing.T) {
	const diskID = group + "/providers/Microsoft.Compute/disks/data"
	const tags = `{"properties":{"tags":{"a":"b"}}}`
	byLocation := response{202, "", []string{"Location", statusURL}}
	for name, c := range map[string]struct {
		responses      []response
		requests, body string
	}{
		"synchronous": {[]response{newOKResponse(tags)}, "PATCH", tags},
		"by Location": {[]response{byLocation, {status: 202}, newOKResponse(tags)}, "PATCH GET GET", tags},
		"by the disk": {[]response{
			byLocation, newErrorResponse(404, "InvalidResourceType", ""),
			newStateResponse("Updating"), newStateResponse("Succeeded"),
		}, "PATCH GET GET GET", ""},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(c.responses...)
			path := diskID + "/providers/Microsoft.Resources/tags/default"
			outcome, err := client.Write(t.Context(), azure.Request{Method: "PATCH", Path: path})
			assert.RequireNoError(t, err)
			assert.Equal(t, "requests", f.listMethods(), c.requests)
			assert.Equal(t, "body", string(outcome.Body), c.body)
			assert.Equal(t, "polled the disk", f.requests[len(f.requests)-1].URL.Path == diskID, c.body == "")
		})
	}
}
