package cache

import (
	"errors"
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/assert"
)

var diskID = arm.ID{Subscription: "s", Group: "rg", Type: arm.Disk, Name: "data"}

func TestListItemDoesNotReplaceReadByName(t *testing.T) {
	var store Store
	store.Put(NewResourceRequest(diskID), Response{Status: Found, Body: []byte(`{"source":"name"}`)})
	store.PutIfAbsent(
		NewResourceRequest(diskID.WithGroup("RG")),
		Response{Status: Found, Body: []byte(`{"source":"list"}`)},
	)
	assert.JSONEqual(t, "body", NewReader(&store).GetResource(diskID), `{"source":"name"}`)
}

func TestReaderFailsPlanByStatus(t *testing.T) {
	for _, testCase := range []struct {
		status                 Status
		failsGet, failsRequire bool
	}{{NotFound, false, false}, {Forbidden, false, true}, {Failed, true, true}} {
		response := Response{Status: testCase.status}
		if testCase.status != NotFound {
			response.Err = errors.New("denied")
		}
		var store Store
		store.Put(NewResourceRequest(diskID), response)
		reader := NewReader(&store)
		reader.GetResource(diskID)
		assert.Equal(t, "failure after GetResource", reader.Err() != nil, testCase.failsGet)
		reader.RequireResource(diskID)
		assert.Equal(t, "failure after RequireResource", reader.Err() != nil, testCase.failsRequire)
	}
}
