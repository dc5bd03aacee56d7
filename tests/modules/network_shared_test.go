package modules

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// networkModuleCases has, for each network module, a task that creates a resource in westus and one that updates it.
var networkModuleCases = map[string]struct{ id, identity, create, update string }{
	"azure_rm_securitygroup": {
		"nsg/front",
		securityGroupTask,
		securityGroupRules,
		"rules: [{name: ssh, access: Deny}]",
	},
	"azure_rm_publicipaddress": {"ip/front", publicIPTask, "domain_name: shop", "idle_timeout: 10"},
	"azure_rm_publicipprefix": {
		"prefix/range",
		publicIPPrefixTask,
		"prefix_length: 30",
		"arm_overrides: {properties: {other: 1}}",
	},
	"azure_rm_networkinterface": {
		"nic/front",
		nicTask,
		"{virtual_network: vnet, subnet: default}",
		"ip_forwarding: true",
	},
}

func runNetworkModuleCases(t *testing.T, run func(environment *harness.Environment, id, identity, update string)) {
	for name, testCase := range networkModuleCases {
		t.Run(name, func(t *testing.T) {
			environment := newEnvironment(t)
			environment.PutNetwork("vnet/vnet", "westus", "default")
			environment.RequireSuccess(testCase.identity, testCase.create, "location: westus")
			run(environment, testCase.id, testCase.identity, testCase.update)
		})
	}
}

func TestNetworkModulesUpdateKeepsLocationAndUnknownProperties(t *testing.T) {
	runNetworkModuleCases(t, func(environment *harness.Environment, id, identity, update string) {
		environment.EditResource(id, "properties.flushConnection: true")
		result := environment.RequireConvergence(identity, update)
		environment.AssertEqual(
			"If-Match is sent",
			environment.RequireWrite(result, "PUT "+id).Header.Get("If-Match") != "",
			true,
		)
		environment.AssertResourceFields(id, "{location: westus, properties.flushConnection: true}")
	})
}

func TestNetworkModulesAcceptEmptyTagValue(t *testing.T) {
	runNetworkModuleCases(t, func(environment *harness.Environment, id, identity, _ string) {
		environment.RequireConvergence(identity, "tags: {cost: ''}")
		environment.AssertResourceFields(id, "tags.cost: ''")
		infoModule := environment.BuildTask(identity)[harness.ModuleKey].(string) + "_info"
		result := environment.RequireNoChange(harness.UseModule(infoModule), "tags: [cost]")
		assert.Contains(t, result.Stdout, harness.ExpandID(id))
	})
}

func TestNetworkModulesAbsentAcceptsMissingGroup(t *testing.T) {
	runNetworkModuleCases(t, func(environment *harness.Environment, _, identity, _ string) {
		environment.RequireNoChange(identity, harness.Absent, "resource_group: missing")
	})
}

func TestNetworkModulesWaitForRunningOperation(t *testing.T) {
	runNetworkModuleCases(t, func(environment *harness.Environment, id, identity, update string) {
		environment.Configure(func(settings *armsim.Settings) {
			for _, operation := range []armsim.Operation{armsim.WriteNSG, armsim.WriteNIC, armsim.WritePublicIP, armsim.WritePrefix} {
				settings.Timings[operation] = armsim.Timing{Polls: 1}
			}
		})
		environment.RequireNoError(environment.Begin("PUT", harness.ExpandID(id), environment.RequireResource(id)))
		finishOperationsAfterFirstRead(environment, id)
		environment.AssertWrites(environment.RequireSuccess(identity, update), "PUT "+id)
	})
}

func TestNetworkModulesRepairFailedResource(t *testing.T) {
	runNetworkModuleCases(t, func(environment *harness.Environment, id, identity, update string) {
		environment.Inject(armsim.Fault{Kind: armsim.FailOperation, Method: "PUT"})
		environment.RequireFailure(identity, update)
		environment.RequireConvergence(identity, update)
		environment.AssertResourceFields(id, "properties.provisioningState: Succeeded")
	})
}

func TestNetworkModulesCheckModePredictsChangeInEmptySubscription(t *testing.T) {
	environment := newEnvironment(t)
	for _, testCase := range networkModuleCases {
		for _, task := range []string{testCase.create, testCase.update} {
			result := environment.RequireSuccess(
				testCase.identity,
				task,
				"resource_group: new",
				harness.Check,
				harness.Diff,
			)
			environment.AssertFields(result.JSON, "{changed: true, state.id: <new:"+testCase.id+">, warnings.1: null}")
		}
	}
}
