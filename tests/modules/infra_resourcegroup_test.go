package modules

import (
	"fmt"
	"net/http"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

var (
	groupModule     = harness.UseModule("azure_rm_resourcegroup")
	groupInfoModule = harness.UseModule("azure_rm_resourcegroup_info")
)

func TestResourceGroupCreateRequiresLocation(t *testing.T) {
	environment := newEnvironment(t)
	environment.AssertContains(environment.RequireFailure(groupModule, "name: new"), "msg", "new", "location")
	environment.AssertWarning(environment.RequireSuccess(groupModule, "name: new", harness.Check), "location")

	result := environment.RequireConvergence(groupModule, "{name: new, location: West Europe, tags: {empty: ''}}")
	environment.AssertFields(
		result.JSON,
		`{contains_resources: false, state.id: <group/new>, state.location: westeurope,
		state.tags: {empty: ''}, state.provisioning_state: Succeeded}`,
	)
	environment.RequireValidationError("westeurope", groupModule, "{name: new, location: eastus}")
	environment.RequireValidationError("not a valid resource group name", groupModule, "{name: a/b, location: eastus}")
}

func TestResourceGroupTagUpdateRetainsManagedBy(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("group/rg", "{managedBy: owner, tags: {team: web}}")
	environment.RequireConvergence(groupModule, "{name: rg, tags: {env: prod}}")
	environment.AssertResourceFields("group/rg", "{managedBy: owner, tags: {team: web, env: prod}}")
	environment.RequireConvergence(groupModule, "{name: rg, tags: {env: prod}, append_tags: false}")
	environment.RequireConvergence(groupModule, "{name: rg, arm_overrides: {managedBy: other}}")
	environment.AssertResourceFields("group/rg", "{managedBy: other, tags: {env: prod}}")
}

func TestResourceGroupDeleteRequiresForceUnlessEmpty(t *testing.T) {
	environment := newEnvironment(t, func(s *armsim.Settings) { s.PageSize, s.EmptyFirstPage = 1, true })
	environment.PutResource("nsg/web", "{}")
	environment.PutResource("ip/web", "{}")
	task := []any{groupModule, "name: rg", harness.Absent}

	rejected := environment.RequireFailure(task...)
	environment.AssertContains(rejected, "msg", "force_delete_nonempty", "security group web", "public IP web")
	environment.RequireValidationError("force_delete_nonempty", task...)

	const expected = "{contains_resources: true, state.status: Deleted, deleted_resources: [<nsg/web>, <ip/web>]}"
	predicted := environment.RequireSuccess(harness.ExtendTask(task, "force: true", harness.Check)...)
	environment.AssertFields(predicted.JSON, expected)
	environment.AssertFields(environment.RequireConvergence(harness.ExtendTask(task, "force: true")...).JSON, expected)
	environment.AssertResourceSet("")
}

func TestResourceGroupDeleteFailsIfContentsAreUnreadable(t *testing.T) {
	environment := newEnvironment(t)
	environment.Inject(armsim.Fault{Path: "/rg/resources", Status: http.StatusForbidden, Times: armsim.Always})
	environment.AssertWrites(environment.RequireFailure(groupModule, "name: rg", harness.Absent))
	environment.AssertFields(environment.RequireNoChange(groupModule, "name: rg").JSON, "contains_resources: null")
}

func TestResourceGroupRerunIsOneRoundAtAnySize(t *testing.T) {
	environment := newEnvironment(t, func(s *armsim.Settings) { s.PageSize = 2 })
	for index := range 7 {
		environment.PutResource(fmt.Sprint("nsg/n", index), "{}")
	}
	environment.AssertSingleRound(2, groupModule, "{name: rg, location: eastus}")
}

func TestResourceGroupCreateWaitsForDeletion(t *testing.T) {
	environment := newEnvironment(t, func(s *armsim.Settings) {
		s.Timings = map[armsim.Operation]armsim.Timing{armsim.DeleteGroup: {Polls: 1}}
	})
	environment.RequireNoError(environment.Begin(http.MethodDelete, harness.ExpandID("group/rg"), nil))
	finishOperationsAfterFirstRead(environment, "group/rg")
	environment.AssertWrites(environment.RequireSuccess(groupModule, "{name: rg, location: eastus}"), "PUT group/rg")
}

func TestResourceGroupInfoFiltersAndListsResources(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("group/app", "{managedBy: owner, tags: {env: prod, empty: ''}}")
	environment.PutResource("app:nsg/web", "{}")
	environment.AssertEqual("all", environment.RequireNoChange(groupInfoModule).GetColumn("resourcegroups", "name"),
		[]string{"app", "rg"})
	result := environment.RequireNoChange(groupInfoModule, "{tags: ['env:prod', empty], list_resources: true}")
	environment.AssertFields(result.JSON, `{resourcegroups.1: null, resourcegroups.0.managed_by: owner,
		resourcegroups.0.properties.provisioning_state: Succeeded, resourcegroups.0.resources.0.id: <app:nsg/web>}`)
	environment.AssertFields(environment.RequireNoChange(groupInfoModule, "name: missing").JSON, "resourcegroups: []")
}
