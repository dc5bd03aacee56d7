package modules

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

var availabilitySetModule = harness.UseModule("azure_rm_availabilityset")

func TestAvailabilitySetTagUpdateIgnoresDefaultsAndRetainsTags(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("avset/web", `{location: westus, tags: {team: web}, sku: {name: Classic},
		properties: {platformFaultDomainCount: 2, platformUpdateDomainCount: 7}}`)
	environment.AssertSingleRound(1, availabilitySetModule, "name: web")
	environment.RequireConvergence(availabilitySetModule, "{name: web, tags: {env: prod}}")
	environment.AssertFields(environment.RequireConvergence(availabilitySetModule, "{name: web, sku: Aligned}").JSON,
		`{state.location: westus, state.tags: {team: web, env: prod}, state.sku: Aligned,
		state.platform_fault_domain_count: 2, state.platform_update_domain_count: 7}`)
	environment.RequireValidationError("Classic", availabilitySetModule, "{name: web, sku: Classic}")
}

// An availability set has no ETag, so only a PATCH protects another client's change.
func TestAvailabilitySetUpdateRetainsConcurrentTag(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("avset/web", "sku: {name: Classic}")
	runBeforeFirstWrite(environment, func() { environment.MergeTags("avset/web", "late: tag") })
	environment.RequireSuccess(availabilitySetModule, "{name: web, sku: Aligned}")
	environment.AssertResourceFields("avset/web", "{tags: {late: tag}, sku.name: Aligned}")
}

func TestAvailabilitySetMembersBlockMoveAndDeletion(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("ppg/near", "{}")
	environment.RequireConvergence(availabilitySetModule, "name: web")
	member := armsim.VM{Group: harness.Group, Name: "member",
		Body: environment.ParseYAML("properties: {availabilitySet: {id: <avset/web>}}")}
	environment.RequireNoError(environment.AddVM(member))

	const move = "{name: web, proximity_placement_group: near}"
	environment.RequireValidationError("Deallocate VM member", availabilitySetModule, move)
	environment.RequireNoError(environment.Post(harness.ExpandID("vm/member") + "/deallocate"))
	environment.RequireConvergence(availabilitySetModule, move)

	result := environment.RequireFailure(availabilitySetModule, "name: web", harness.Absent)
	environment.AssertContains(result, "msg", "VM member")
	environment.AssertWrites(result)
}
