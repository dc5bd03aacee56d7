package subnet

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/plantest"
)

func TestPlanExistingSubnet(t *testing.T) {
	cloud := plantest.Cloud{
		"NETWORK/virtualNetworks/net": `{location: eastus, properties: {addressSpace: {addressPrefixes: [10.0.0.0/16]},
			subnets: [{name: app, properties: {addressPrefix: 10.0.0.0/24}}, {name: db,
			properties: {addressPrefix: 10.0.9.0/24}}]}}`,
		"NETWORK/virtualNetworks/net/subnets/app": `{properties: {addressPrefix: 10.0.0.0/24,
			routeTable: {id: NETWORK/routeTables/hub}, serviceEndpoints: [{service: Microsoft.Storage,
			locations: [eastus, westus]}],
			delegations: [{name: web, properties: {serviceName: Microsoft.Web/serverFarms}}]}}`,
		"NETWORK/networkSecurityGroups/far": "location: westus",
	}
	cloud.RunCases(t, NewModule(), plantest.NewID(arm.Subnet, "net/app"), "name: app, virtual_network: net",
		[]plantest.Case{
			{Name: "range in list form", Task: "address_prefixes: [10.0.0.0/24]"},
			{
				Name: "larger range", Task: "address_prefix: 10.0.0.0/23",
				Summaries: []string{"update subnet net/app: address_prefix_cidr 10.0.0.0/24 -> 10.0.0.0/23"},
			},
			{Name: "overlap", Task: "address_prefix: 10.0.0.0/20", Error: "overlaps subnet db"},
			{Name: "outside the network", Task: "address_prefix: 10.1.0.0/24", Error: "outside the address space"},
			{Name: "null reference", Task: "route_table: null"},
			{
				Name: "false reference", Task: "route_table: false",
				Summaries: []string{"update subnet net/app: remove route_table"},
			},
			{Name: "empty reference that is unset", Task: "nat_gateway: ''"},
			{Name: "reference in another region", Task: "security_group: far", Error: "is in westus"},
			{
				Name: "covered endpoint location",
				Task: "service_endpoints: [{service: microsoft.storage, locations: [East US]}]",
			},
			{
				Name:      "replaced delegation",
				Task:      "delegations: [{name: sql, serviceName: Microsoft.Sql/managedInstances}]",
				Summaries: []string{"update subnet net/app: add delegation sql, remove delegation web"},
			},
			{Name: "missing delegation is absent", Task: "delegations: [{name: sql, state: absent}]"},
			{Name: "missing policy is absent", Task: "service_endpoint_policies: [{id: a, state: absent}]"},
		})
}
