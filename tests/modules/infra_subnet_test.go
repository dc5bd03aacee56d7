package modules

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const subnetIdentity = "{virtual_network_name: net, name: app}"

var (
	subnetModule     = harness.UseModule("azure_rm_subnet")
	subnetInfoModule = harness.UseModule("azure_rm_subnet_info")
)

// newSubnetEnvironment returns a simulator with vnet/net, its subnets, and resources that a subnet can refer to.
func newSubnetEnvironment(t *testing.T, subnetNames ...string) *harness.Environment {
	t.Helper()
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/net", "eastus", subnetNames...)
	environment.PutResource("group/shared", "{}")
	for _, id := range []string{"nsg/web", "shared:nsg/web", "routes/hub", "shared:routes/hub", "nat/out"} {
		environment.PutResource(id, "{}")
	}
	for _, name := range []string{"first", "second"} {
		environment.PutResource(armsim.ID(harness.Group, "Microsoft.Network/serviceEndpointPolicies", name), "{}")
	}
	return environment
}

func TestSubnetOptionsConverge(t *testing.T) {
	environment := newSubnetEnvironment(t)
	policies := armsim.ID(harness.Group, "Microsoft.Network/serviceEndpointPolicies", "")
	for _, step := range []struct{ options, expected string }{
		{"{address_prefix: 10.0.1.0/24, security_group: web, route_table: hub, nat_gateway: out}",
			`{state.network_security_group: {id: <nsg/web>, name: web, resource_group: rg}, state.nat_gateway: <nat/out>,
			state.private_endpoint_network_policies: Enabled, state.private_link_service_network_policies: Enabled}`},
		{"{security_group_name: {name: web, resource_group: shared}, route_table: <shared:routes/hub>}",
			"{state.network_security_group.id: <shared:nsg/web>, state.route_table.resource_group: shared}"},
		{"{security_group: false, route_table: false, nat_gateway: 'False'}",
			"{state.network_security_group: {}, state.route_table: {}, state.nat_gateway: null}"},
		{"address_prefixes: [10.0.1.0/24, 10.0.2.0/24]",
			"{state.address_prefix: null, state.address_prefixes: [10.0.1.0/24, 10.0.2.0/24]}"},
		{"address_prefix_cidr: 10.0.3.0/24", "{state.address_prefix: 10.0.3.0/24, state.address_prefixes: null}"},
		{"service_endpoints: [{service: Microsoft.Storage}]", "state.service_endpoints.0.locations: [eastus]"},
		{"service_endpoints: [{service: microsoft.storage, locations: [East US, westus]}, {service: Microsoft.Sql}]",
			"state.service_endpoints.0.locations: [eastus, westus]"},
		{"service_endpoints: [{service: Microsoft.Storage}]",
			"state.service_endpoints: [{service: Microsoft.Storage, locations: [eastus, westus]}]"},
		{"service_endpoint_policies: [{id: " + policies + "first}]", "state.service_endpoint_policies.1: null"},
		{"service_endpoint_policies: [{id: second}]", "state.service_endpoint_policies.1: " + policies + "second"},
		{"service_endpoint_policies: [{id: first, state: absent}]",
			"state.service_endpoint_policies: [" + policies + "second]"},
		{"service_endpoints: []", "state.service_endpoints: null"},
		{"delegations: [{name: web, serviceName: Microsoft.Web/serverFarms}]", "state.delegations.0.name: web"},
		{"delegations: [{name: db, serviceName: Microsoft.Sql/managedInstances}]",
			"{state.delegations.0.serviceName: Microsoft.Sql/managedInstances, state.delegations.1: null}"},
		{"delegations: [{name: DB, state: absent}]", "state.delegations: null"},
		{"{private_endpoint_network_policies: RouteTableEnabled, private_link_service_network_policies: Disabled}",
			"{state.private_endpoint_network_policies: RouteTableEnabled, " +
				"state.private_link_service_network_policies: Disabled}"},
		{"{default_outbound_access: false, sharing_scope: Tenant}",
			"{state.default_outbound_access: false, state.sharing_scope: Tenant}"},
		{"state: absent", "{state.status: Deleted, state.name: app}"},
	} {
		t.Log(step.options)
		environment.AssertFields(environment.RequireConvergence(subnetModule, subnetIdentity, step.options).JSON,
			step.expected)
	}
}

func TestSubnetOmittedOptionsAreRetained(t *testing.T) {
	environment := newSubnetEnvironment(t)
	const unmanaged = `networkSecurityGroup: {id: <nsg/web>}, routeTable: {id: <routes/hub>}, natGateway: {id: <nat/out>},
		privateEndpointNetworkPolicies: Disabled, privateLinkServiceNetworkPolicies: Disabled,
		defaultOutboundAccess: false,
		sharingScope: Tenant, ipamPoolPrefixAllocations: [{numberOfIpAddresses: '256'}]`
	environment.PutResource("vnet/net/subnets/app", "properties: {addressPrefix: 10.0.1.0/24, "+unmanaged+"}")
	for _, name := range []string{"security_group", "route_table", "nat_gateway"} {
		environment.RequireValidationError(name+": false", subnetModule, subnetIdentity, name+": ''")
	}
	environment.AssertSingleRound(1, subnetModule, subnetIdentity, "{address_prefix: 10.0.1.0/24, delegations: []}",
		"{security_group: "+strings.ToUpper(harness.ExpandID("nsg/web"))+", route_table: HUB, nat_gateway: null}")
	environment.RequireNoChange(subnetModule, subnetIdentity, "address_prefixes: [10.0.1.0/24]")

	environment.RequireConvergence(subnetModule, subnetIdentity, "address_prefix: 10.0.2.0/24")
	properties := environment.RequireResource("vnet/net/subnets/app").GetValue("properties").(map[string]any)
	environment.AssertFields(properties, "{"+unmanaged+"}")
}

func TestSubnetWithoutOutboundSettingCanBecomePrivate(t *testing.T) {
	environment := newSubnetEnvironment(t, "app")
	environment.RequireNoChange(subnetModule, subnetIdentity, "default_outbound_access: true")
	environment.RequireConvergence(subnetModule, subnetIdentity, "default_outbound_access: false")
}

func TestSubnetRejectsInvalidInput(t *testing.T) {
	environment := newSubnetEnvironment(t, "app", "other")
	environment.PutResource("nsg/far", "location: westus")
	environment.PutResource("nic/user", "properties: {ipConfigurations: [{name: a, properties: {subnet: {id: "+
		"<vnet/net/subnets/other>}}}]}")
	for options, message := range map[string]string{
		"address_prefix: 10.0.0.0/23":                                             "subnet other",
		"security_group: misspelt":                                                "misspelt",
		"address_prefix: 10.0.0.0/30":                                             "/29",
		"{address_prefix: 10.0.5.0/24, address_prefixes: [10.0.6.0/24]}":          "address_prefixes_cidr",
		"address_prefixes: [10.0.6.0/24, 10.0.6.0/25]":                            "overlaps",
		"security_group: [web]":                                                   "names no resource",
		"route_table: true":                                                       "names no resource",
		"nat_gateway: {name: '', resource_group: rg}":                             "names no resource",
		"security_group: far":                                                     "westus",
		"sharing_scope: Tenant":                                                   "default_outbound_access",
		"service_endpoints: [{service: Microsoft.Sql}, {service: microsoft.sql}]": "twice",
		"delegations: [{name: a}]":                                                "serviceName",
		"delegations: [{name: a, serviceName: A/b}, {name: b, serviceName: A/c}]": "one delegation",
	} {
		environment.RequireValidationError(message, subnetModule, subnetIdentity, options)
	}
	// An earlier task of the play can remove each of these causes, so check mode only warns.
	for options, message := range map[string]string{
		"{name: new, address_prefix: 10.1.0.0/24}":                           "10.0.0.0/16",
		"{name: new, address_prefix: 10.0.9.0/24, security_group: misspelt}": "misspelt",
		"name: new": "address_prefix_cidr",
		"{virtual_network_name: missing, address_prefix: 10.0.0.0/24}":                    "virtual network missing",
		"{name: other, address_prefix: 10.0.7.0/24}":                                      "NIC user",
		"{name: other, state: absent}":                                                    "NIC user",
		"{name: other, delegations: [{name: a, serviceName: Microsoft.Web/serverFarms}]}": "NIC user",
	} {
		result := environment.RequireFailure(subnetModule, subnetIdentity, options)
		environment.AssertContains(result, "msg", message)
		environment.AssertWrites(result)
		environment.AssertWarning(environment.RequireSuccess(subnetModule, subnetIdentity, options, harness.Check),
			message)
	}
}

func TestSubnetDelegationActionsAreDrift(t *testing.T) {
	environment := newSubnetEnvironment(t, "app")
	const task = "delegations: [{name: web, serviceName: Microsoft.Web/serverFarms, actions: [other/action]}]"
	environment.RequireSuccess(subnetModule, subnetIdentity, task)
	result := environment.RequireNoChange(subnetModule, subnetIdentity, task)
	environment.AssertFields(
		result.JSON,
		"{drift.0.option: 'delegations[web].actions', drift.0.wanted: [other/action]}",
	)
}

func TestParallelSubnetTasksRetainEachOther(t *testing.T) {
	const taskCount = 8
	environment := newSubnetEnvironment(t)
	for _, options := range []string{"address_prefix: 10.0.%d.0/24",
		"{address_prefix: 10.0.%d.0/24, security_group: web}"} {
		tasks := [][]any{
			{virtualNetworkModule, "name: net", fmt.Sprint("flow_timeout_in_minutes: ", len(options)%20+4)},
		}
		for index := range taskCount {
			tasks = append(tasks, []any{subnetModule, subnetIdentity, fmt.Sprint("name: s", index),
				fmt.Sprintf(options, index)})
		}
		requireParallelSuccess(environment, tasks...)
		for _, task := range tasks {
			environment.RequireNoChange(task...)
		}
	}
}

func TestSubnetWriteRetriesWhileNetworkIsBusy(t *testing.T) {
	environment := newSubnetEnvironment(t)
	environment.Inject(armsim.Fault{Method: http.MethodPut, Status: http.StatusConflict,
		Code: "AnotherOperationInProgress"})
	environment.RequireSuccess(subnetModule, subnetIdentity, "address_prefix: 10.0.1.0/24")
	environment.Inject(armsim.Fault{Kind: armsim.FailOperation, Method: http.MethodPut,
		Code: "CanceledAndSupersededDueToAnotherOperation"})
	environment.RequireSuccess(subnetModule, subnetIdentity, "security_group: web")
	environment.AssertResourceFields("vnet/net/subnets/app", "properties.provisioningState: Succeeded")
}

func TestSubnetAbsentAndInfoAcceptMissingParents(t *testing.T) {
	environment := newSubnetEnvironment(t)
	for _, missing := range []string{"{}", "virtual_network_name: missing", "resource_group: missing"} {
		environment.RequireNoChange(subnetModule, subnetIdentity, missing, harness.Absent)
		environment.AssertFields(environment.RequireNoChange(subnetInfoModule, subnetIdentity, missing).JSON,
			"subnets: []")
	}
}
