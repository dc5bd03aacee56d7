package modules

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const recoveryDataDisk = "data_disks: [{lun: 0, disk_size_gb: 32, managed_disk_type: Standard_LRS}]"

func limitVersions(environment *harness.Environment, errorCode string) {
	environment.Configure(func(s *armsim.Settings) {
		s.NewestVersions = armsim.APIVersions{
			Compute: "2024-11-01", Disks: "2024-03-02", Network: "2024-05-01", Resources: "2024-03-01",
			ErrorCode: errorCode,
		}
	})
}

func enableRunCache(t *testing.T) map[string]any {
	return map[string]any{
		"_ansible_azure_rm_vm_cache": map[string]any{"dir": t.TempDir(), "key": strings.Repeat("ab", 32)},
	}
}

func countErrorResponses(result harness.Result, codes ...string) (count int) {
	for _, request := range result.Requests {
		if slices.Contains(codes, request.Code) {
			count++
		}
	}
	return count
}

func TestOlderCloudServesVMLifecycle(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"NoRegisteredProviderFound", "InvalidResourceType", "InvalidApiVersionParameter"} {
		t.Run(code, func(t *testing.T) {
			environment := newEnvironment(t)
			limitVersions(environment, code)
			cache := enableRunCache(t)
			created := environment.RequireConvergence(harness.Linux, recoveryDataDisk, cache)
			environment.AssertNoWarnings(created)
			assert.Equal(t, "has an address", created.GetValue("state.private_ip_address") != nil, true)
			rerun := environment.RequireNoChange(harness.Linux, recoveryDataDisk, cache)
			assert.Equal(t, "rejections in a rerun", countErrorResponses(rerun, code), 0)

			// Without the run cache, each task finds the versions again.
			environment.RequireConvergence("{tags: {env: prod}, allocated: false, os_disk_size_gb: 64}")
			environment.AssertResourceFields("nic/web01", "{tags.env: prod}")
			environment.AssertNoWarnings(environment.RequireSuccess(harness.Absent, "remove_on_absent: [all]"))
			environment.AssertResourceSet("vnet/vnet-eastus")
		})
	}
}

func TestNetworkRequestsUsePinnedVersion(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(harness.Linux)
	environment.RequireSuccess(harness.Absent)
	methods := map[string]bool{}
	for _, request := range environment.Requests() {
		if strings.Contains(request.Path, "/Microsoft.Network/") && !strings.HasSuffix(request.Path, harness.TagsPath) {
			methods[request.Method] = true
			assert.Equal(t, request.Method+" "+request.Path, request.Query.Get("api-version"), "2025-03-01")
		}
	}
	assert.Equal(t, "has raw and SDK requests", methods["PUT"] && methods["DELETE"], true)
}

func TestUserWithoutMFAGetsLoginCommand(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(harness.Linux)
	environment.AddPrincipal(armsim.Principal{Username: "me@example.com", Password: harness.Password})
	environment.Configure(func(s *armsim.Settings) { s.RequireMFA = true })
	result := environment.RequireFailure(
		map[string]any{"ad_user": "me@example.com", "password": harness.Password, "started": false})
	environment.AssertContains(result, "msg", "az login --claims-challenge eyJhY2Nlc3NfdG9rZW4i")
	environment.AssertWrites(result, "POST vm/web/powerOff")
}

func TestCreateToleratesReplicationLag(t *testing.T) {
	environment := newEnvironment(t)
	environment.Configure(func(s *armsim.Settings) { s.ReplicationLag = 1 })
	result := environment.RequireSuccess(harness.Linux)
	assert.Equal(t, "invalid references", countErrorResponses(result, "InvalidResourceReference") > 0, true)
	assert.Equal(t, "has an address", result.GetValue("state.private_ip_address") != nil, true)
	environment.AssertNoWarnings(result)
}

func TestDeleteToleratesReleaseLag(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(harness.Linux)
	environment.Configure(func(s *armsim.Settings) { s.ReleaseLag = 2 })
	result := environment.RequireSuccess(harness.Absent)
	assert.Equal(t, "in-use errors", countErrorResponses(result, "InUseNetworkSecurityGroupCannotBeDeleted"), 2)
	environment.AssertResourceSet("vnet/vnet-eastus")
}

func TestDiskTagWritesStayOrderedWhenPollingFails(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(harness.Linux, "tags: {old: a}")
	// The disk stays Updating until it has been read once.
	environment.Configure(func(s *armsim.Settings) { s.Timings[armsim.WriteDisk] = armsim.Timing{Polls: 1} })
	polls := environment.Inject(armsim.Fault{
		Path: "/operations/", Status: 404, Code: "InvalidResourceType", Times: armsim.Always,
	})
	environment.After(func(r armsim.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.Path, "/disks/") && polls.Hits() > 0 {
			environment.FinishOperations()
		}
	})
	result := environment.RequireSuccess("{tags: {new: b}, append_tags: false}")
	assert.Equal(t, "failed polls", polls.Hits(), 2)
	assert.Equal(t, "overlapping writes", countErrorResponses(result, "ProviderError"), 0)
}

func TestRestrictedSizeRemedyAllowsAnotherLocation(t *testing.T) {
	environment := newEnvironment(t)
	environment.Inject(armsim.Fault{Method: "PUT", Path: "/virtualMachines/web$", Status: 409, Code: "SkuNotAvailable"})
	failed := environment.RequireFailure(harness.Linux)
	environment.AssertContains(failed, "msg", "run it with state: absent before you change the zone or location")
	environment.RequireSuccess(harness.Linux, harness.Absent)
	environment.RequireSuccess(harness.Linux, "location: westus")
	environment.AssertResourceFields("nic/web01", "{location: westus}")
}

func TestOlderCloudRejectsStandardSecurityTypeBeforeAnyWrite(t *testing.T) {
	environment := newEnvironment(t)
	limitVersions(environment, "")
	const message = "security_type: Standard needs Compute API version 2025-11-01"
	environment.RequireValidationError(message, harness.Linux, "security_profile: {security_type: Standard}")
	environment.RequireSuccess(harness.Linux, "security_profile: {security_type: TrustedLaunch}")
	environment.RequireValidationError(message, "{security_profile: {security_type: Standard}, allow_deallocate: true}")
}

func TestVersionErrorIsNeitherMissingRegionNorMissingPermission(t *testing.T) {
	environment := newEnvironment(t)
	reject := func(path string) func() {
		return environment.Inject(armsim.Fault{
			Path:    path,
			Status:  400,
			Code:    "NoRegisteredProviderFound",
			Times:   armsim.Always,
			Message: "No registered resource provider found for location 'eastus'. The supported locations are 'eastus'.",
		}).Remove
	}
	reject("/skus$") // The region's size list is read only if the SKU list does not have the size.
	removeFault := reject("/vmSizes")
	assert.NotContains(t, environment.RunTask(harness.Linux, harness.Check).Stdout, "no region")
	removeFault()
	environment.RequireSuccess(harness.Linux)
	for _, path := range []string{"/disks", "/Microsoft.Network/"} {
		removeFault = reject(path)
		environment.RequireValidationError("NoRegisteredProviderFound", harness.Absent, "remove_on_absent: [all]")
		removeFault()
	}
}
