package azure_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

func newRegionalVersionError(location, versions string) response {
	return newErrorResponse(400, "NoRegisteredProviderFound", fmt.Sprintf(
		"No registered resource provider found for location '%s' and API version '2026-04-01' for type 'x'. "+
			"The supported api-versions are '%s'. The supported locations are 'eastus, westus'.", location, versions))
}

func (f *fakeNetwork) listVersions() string {
	var versions []string
	for _, request := range f.requests {
		versions = append(versions, request.URL.Query().Get("api-version"))
	}
	return strings.Join(versions, " ")
}

func TestRejectedVersionFallsBack(t *testing.T) {
	empty := newOKResponse(`{}`)
	ownVersions := newErrorResponse(400, "InvalidApiVersionParameter",
		"The api-version '2026-04-01' is invalid. The supported versions are '2024-03-01,2021-04-01'.")
	for name, c := range map[string]struct {
		path      string
		responses []response
		versions  string
		isError   bool
	}{
		"newest stable": {
			vmID, []response{newRegionalVersionError("eastus", "2024-11-01, 2025-04-01-preview, 2024-07-01"), empty},
			"2026-04-01 2024-11-01", false,
		},
		"listed but not in this region": {
			vmID, append(slices.Repeat([]response{
				newRegionalVersionError("eastus", "2024-11-01, 2025-11-01, 2026-04-01, 2026-11-01"),
			}, 2), empty), "2026-04-01 2025-11-01 2024-11-01", false,
		},
		"only newer ones": {
			vmID, []response{newRegionalVersionError("eastus", "2028-01-01, 2027-01-01"), empty},
			"2026-04-01 2027-01-01", false,
		},
		"invalid type": {
			nicID, []response{newErrorResponse(404, "InvalidResourceType",
				"The supported api-versions are '2024-01-01,2024-05-01'."), empty}, "2025-03-01 2024-05-01", false,
		},
		"provider manifest": {
			vmID, []response{ownVersions, newOKResponse(`{"resourceTypes":[
				{"resourceType":"disks","apiVersions":["2025-01-02"]},
				{"resourceType":"virtualMachines","apiVersions":["2024-11-01"]}]}`), empty},
			"2026-04-01 2025-04-01 2024-11-01", false,
		},
		"forbidden manifest": {
			vmID, []response{ownVersions, newErrorResponse(403, "AuthorizationFailed", "")}, "2026-04-01 2025-04-01", true,
		},
		"Resource Manager's own": {group, []response{ownVersions, empty}, "2025-04-01 2024-03-01", false},
		"no stable version": {
			vmID, []response{newRegionalVersionError("eastus", "2024-11-01-preview")}, "2026-04-01", true,
		},
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(c.responses...)
			_, err := client.Get(t.Context(), c.path, nil)
			assert.Equal(t, "versions", f.listVersions(), c.versions)
			assert.Equal(t, "failed", err != nil, c.isError)
			assert.Equal(t, "version error", azure.IsVersionError(err), c.isError)
		})
	}
}

func TestUnknownLocationIsNotVersionError(t *testing.T) {
	for name, resp := range map[string]response{
		"provider": newRegionalVersionError("East US 9", "2024-11-01"),
		"type": newErrorResponse(400, "LocationNotAvailableForResourceType", "The provided location 'eastus9' is not "+
			"available for resource type 'x'. List of available regions for the resource type is 'eastus,westus'."),
	} {
		runWithFakeClock(t, name, func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.serve = respondInSequence(resp)
			_, err := client.Get(t.Context(), vmID, nil)
			assert.Equal(t, "unknown location", azure.IsUnknownLocation(err), true)
			assert.Equal(t, "version error", azure.IsVersionError(err), false)
			assert.Equal(t, "requests", f.listMethods(), "GET")
		})
	}
}

func TestFallbackVersionAppliesToSDKClientsOfLaterTasks(t *testing.T) {
	f := newFakeNetwork(t)
	settings := withRunCache(t, f.newSettings(principal))
	f.serve = respondInSequence(newRegionalVersionError("eastus", "2024-11-01"), newOKResponse(`{}`))
	_, err := connect(t, settings).Invoke(t.Context(), vmID, "force off")
	assert.RequireNoError(t, err)
	for _, id := range []string{vmID, nicID} {
		_, err = connect(t, settings).Delete(t.Context(), id)
		assert.RequireNoError(t, err)
	}
	assert.Equal(t, "versions", f.listVersions(), "2026-04-01 2024-11-01 2024-11-01 2025-03-01")
	assert.Equal(t, "skipShutdown", f.requests[1].URL.Query().Get("skipShutdown"), "true")
}

func TestWriteReportsOptionThatNeedsNewerVersion(t *testing.T) {
	rejection := newRegionalVersionError("eastus", "2024-11-01")
	runWithFakeClock(t, "security type", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		body := arm.Doc{"properties": arm.Doc{"securityProfile": arm.Doc{"securityType": "Standard"}}}
		f.serve = respondInSequence(rejection)
		_, err := client.Write(t.Context(), azure.Request{Method: "PUT", Path: vmID, Body: body})
		assert.Contains(t, err, "security_type: Standard needs Compute API version 2025-11-01", "serves 2024-11-01")
		assert.Equal(t, "requests", f.listMethods(), "PUT")
	})
	runWithFakeClock(t, "unknown member", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(rejection, newErrorResponse(400, "BadRequest", "Could not find member 'x'."))
		_, err := client.Write(t.Context(), patch)
		assert.Contains(t, err, "member 'x'", "serves API version 2024-11-01 instead of 2026-04-01")
		assert.Equal(t, "second body", f.requests[1].body, `{"tags":null}`)
	})
}

func TestDeleteFailsOnVersionErrorWithStatus404(t *testing.T) {
	runWithFakeClock(t, "NIC", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(newErrorResponse(404, "InvalidResourceType", ""))
		_, err := client.Delete(t.Context(), nicID)
		assert.Equal(t, "version error", azure.IsVersionError(err), true)
	})
}
