package azure_test

import (
	"strings"
	"testing"

	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

func TestPermanentErrorIsSentOnceWithRemedy(t *testing.T) {
	for name, c := range map[string]struct {
		resp   response
		remedy string
	}{
		"claims challenge": {
			newErrorResponse(401, "RequestDisallowedByAzure", "",
				"WWW-Authenticate", `Bearer error="insufficient_claims", claims="eyJhIjoxfQ=="`),
			"`az login --claims-challenge eyJhIjoxfQ==`",
		},
		"failed reference in a 429": {
			response{status: 429, body: `{"error":{"code":"RetryableError","details":[
				{"code":"ReferencedResourceNotProvisioned","message":"Resource is in Failed state."}]}}`},
			"Update or recreate the referenced resource",
		},
		"restricted size": {newErrorResponse(409, "SkuNotAvailable", ""), "state: absent before you change"},
		"quota":           {newErrorResponse(409, "QuotaExceeded", ""), "use v5 or later"},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(c.resp)
			_, err := client.Write(t.Context(), patch)
			assert.Contains(t, err, c.remedy)
			assert.Equal(t, "requests", f.listMethods(), "PATCH")
		})
	}
}

func TestClaimsChallengeMustBeBase64(t *testing.T) {
	runWithFakeClock(t, "shell syntax", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(newErrorResponse(401, "Denied", "", "WWW-Authenticate", `Bearer claims="a; echo"`))
		_, err := client.Write(t.Context(), patch)
		assert.Equal(t, "quoted", strings.Contains(err.Error(), "echo"), false)
	})
}

func TestStateConflictIsRecognizedByMessage(t *testing.T) {
	for message, expected := range map[string]bool{
		"Operation 'restart' is not allowed on VM 'a' since the VM is either deallocated or marked to be deallocated.": true,
		"Operation 'start' is not allowed on VM 'a' since the VM is marked for deletion.":                              true,
		"Cannot modify extensions in the VM when the VM is not running.":                                               true,
		"Operation results in exceeding approved Cores quota.":                                                         false,
		"Unable to resize the VM 'a' since the requested size is not available in the current hardware cluster.":       false,
	} {
		err := &azure.Error{Status: 409, Code: "OperationNotAllowed", Message: message}
		assert.Equal(t, message, azure.IsStateConflict(err), expected)
	}
}

func TestPostAllowsOnlyReadOnlyActions(t *testing.T) {
	f := newFakeNetwork(t)
	settings := f.newSettings(principal)
	settings.CheckMode = true
	client := connect(t, settings)
	body, err := client.Post(t.Context(), vmID+"/retrieveBootDiagnosticsData", nil)
	assert.RequireNoError(t, err)
	assert.Equal(t, "body", string(body), `{}`)
	_, err = client.Post(t.Context(), vmID+"/restart", nil)
	assert.Contains(t, err, "not a read-only action")
	_, err = client.Invoke(t.Context(), vmID, "explode")
	assert.Contains(t, err, `"explode" is not a virtual machine action`)
	assert.Equal(t, "requests", f.listMethods(), "POST")
}
