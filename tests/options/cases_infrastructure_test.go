package options_test

import "azure_rm_vm/tests/harness"

func init() {
	registerSuite(suite{module: "azure_rm_resourcegroup", identity: "name: rg", resourceID: "group/rg",
		cases: []optionCase{
			{option: "force_delete_nonempty", run: assertForcedGroupDeletion("force_delete_nonempty")},
			{option: "force", run: assertForcedGroupDeletion("force")},
		}})
	registerSuite(suite{module: "azure_rm_availabilityset", identity: "name: new", resourceID: "avset/new",
		cases: []optionCase{
			{option: "platform_update_domain_count", field: getField("properties.platformUpdateDomainCount"),
				initial: newLiteralPair("7"), updated: newLiteralPair("8"), onUpdate: assertDriftError},
			{option: "platform_fault_domain_count", field: getField("properties.platformFaultDomainCount"),
				initial: newLiteralPair("2"), updated: newLiteralPair("3"), onUpdate: assertDriftError},
			newUpdateCase("proximity_placement_group", "properties.proximityPlacementGroup.id",
				valuePair{"group1", `"<ppg/group1>"`}, valuePair{"<shared:ppg/group1>", `"<shared:ppg/group1>"`}),
			newUpdateCase("sku", "sku.name", newStringPair("Classic"), newStringPair("Aligned")),
		}})
	registerSuite(suite{
		module: "azure_rm_virtualnetwork", identity: "name: new", resourceID: "vnet/new",
		sourceTask: "address_prefixes_cidr: [10.0.0.0/16]", cases: listVirtualNetworkCases(),
	})
	registerSuite(suite{
		module: "azure_rm_subnet", identity: "{name: new, virtual_network_name: vnet}",
		resourceID: "vnet/vnet/subnets/new",
		sourceTask: "address_prefix_cidr: 10.0.9.0/24", cases: listSubnetCases(),
		seed: func(f *fixture) {
			for _, collection := range []string{"routeTables", "natGateways", "serviceEndpointPolicies",
				"networkSecurityGroups"} {
				for _, id := range []string{"$rg/Network/" + collection + "/a", "$shared/Network/" + collection + "/a",
					"$rg/Network/" + collection + "/b"} {
					f.putResource(id, "{}")
				}
			}
		},
	})
}

// newUpdateCase returns the case of an option that changes the value at path in place.
func newUpdateCase(option, path string, initial, updated valuePair) optionCase {
	return optionCase{option: option, field: getField(path), initial: initial, updated: updated, onUpdate: assertUpdate}
}

// withTask returns the case with baseTask and aliases set.
func (c optionCase) withTask(baseTask, aliases string) optionCase {
	c.baseTask, c.aliases = baseTask, aliases
	return c
}

func assertForcedGroupDeletion(name string) func(f *fixture) {
	return func(f *fixture) {
		task := []any{harness.UseModule(f.suite.module), "name: shared", harness.Absent}
		f.RequireValidationError("force_delete_nonempty", harness.ExtendTask(task, name+": false")...)
		f.RequireConvergence(harness.ExtendTask(task, name+": true")...)
	}
}

func listVirtualNetworkCases() []optionCase {
	const prefixesPath, serversPath = "properties.addressSpace.addressPrefixes", "properties.dhcpOptions.dnsServers"
	purge := newUpdateCase("purge_address_prefixes", prefixesPath,
		valuePair{"false", `["10.0.0.0/16"]`}, valuePair{"true", `["10.1.0.0/16"]`}).withTask("", "purge")
	purge.updateTask = "address_prefixes_cidr: [10.1.0.0/16]"
	purgeDNS := newUpdateCase("purge_dns_servers", serversPath,
		valuePair{"false", `["10.0.0.4"]`}, valuePair{"true", "[]"}).withTask("dns_servers: [10.0.0.4]", "")
	purgeDNS.updateTask = "dns_servers: null"
	return []optionCase{
		purge, purgeDNS,
		newUpdateCase("address_prefixes_cidr", prefixesPath, valuePair{"[10.2.0.0/16]", `["10.2.0.0/16"]`},
			valuePair{"[10.3.0.0/16]", `["10.2.0.0/16", "10.3.0.0/16"]`}).withTask("", "address_prefixes"),
		newUpdateCase("dns_servers", serversPath, valuePair{"[10.0.0.4]", `["10.0.0.4"]`},
			valuePair{"[10.0.0.5]", `["10.0.0.5"]`}),
		newUpdateCase("flow_timeout_in_minutes", "properties.flowTimeoutInMinutes", newLiteralPair("4"),
			newLiteralPair("30")),
	}
}

// listSubnetReferenceCases returns the cases of the dictionary form of option, which refers to a resource of collection.
func listSubnetReferenceCases(option, path, collection string) []optionCase {
	inGroup := func(group, name string) string { return `"$` + group + "/Network/" + collection + "/" + name + `"` }
	return []optionCase{
		newUpdateCase(option+".name", path, valuePair{"a", inGroup("rg", "a")}, valuePair{"b", inGroup("rg", "b")}),
		newUpdateCase(option+".id", path, newLiteralPair(inGroup("shared", "a")), newLiteralPair(inGroup("rg", "b"))),
		newUpdateCase(option+".resource_group", path, valuePair{"shared", inGroup("shared", "a")},
			valuePair{"rg", inGroup("rg", "a")}).withTask(option+": {name: a}", ""),
	}
}

func listSubnetCases() []optionCase {
	const (
		endpoint   = "service_endpoints: [{service: Microsoft.Storage}]"
		policy     = "service_endpoint_policies: [{id: a}]"
		delegation = "delegations: [{name: a, serviceName: Microsoft.Web/serverFarms}]"
		policies   = "$rg/Network/serviceEndpointPolicies/"
	)
	actions := newUpdateCase(
		"delegations.actions",
		"properties.delegations.0.properties.actions",
		newLiteralPair(
			`["Microsoft.Network/virtualNetworks/subnets/action"]`,
		),
		valuePair{yaml: "[other]"},
	).withTask(delegation, "")
	actions.onUpdate = assertDriftWarning
	cases := []optionCase{
		actions,
		newUpdateCase("virtual_network_name", "name", valuePair{"vnet", `"new"`},
			valuePair{"vnet2", `"new"`}).withTask("", "virtual_network"),
		newUpdateCase("address_prefix_cidr", "properties.addressPrefix",
			newStringPair("10.0.8.0/24"), newStringPair("10.0.8.0/23")).withTask("", "address_prefix"),
		newUpdateCase("address_prefixes_cidr", "properties.addressPrefixes", newLiteralPair(`["10.0.8.0/24"]`),
			newLiteralPair(`["10.0.8.0/24", "fd00:0:0:1::/64"]`)).withTask("address_prefix_cidr: null",
			"address_prefixes"),
		newUpdateCase("security_group", "properties.networkSecurityGroup.id",
			valuePair{"a", `"<nsg/a>"`}, valuePair{"false", "null"}).withTask("", "security_group_name"),
		newUpdateCase("service_endpoints.service", "properties.serviceEndpoints.0.service",
			newStringPair("Microsoft.Sql"), newStringPair("Microsoft.KeyVault")).withTask(endpoint, ""),
		newUpdateCase("service_endpoints.locations", "properties.serviceEndpoints.0.locations",
			newLiteralPair(`["eastus"]`), newLiteralPair(`["eastus", "westus"]`)).withTask(endpoint, ""),
		newUpdateCase("service_endpoint_policies.id", "properties.serviceEndpointPolicies",
			valuePair{"a", `[{"id": "` + policies + `a"}]`},
			valuePair{"b", `[{"id": "` + policies + `a"}, {"id": "` + policies + `b"}]`}).withTask(policy, ""),
		newUpdateCase("service_endpoint_policies.state", "properties.serviceEndpointPolicies",
			valuePair{"present", "[{}]"}, valuePair{"absent", "[]"}).withTask(policy, ""),
		newUpdateCase("delegations.name", "properties.delegations.0.name", newStringPair("a"),
			newStringPair("b")).withTask(delegation, ""),
		newUpdateCase("delegations.state", "properties.delegations",
			valuePair{"present", "[{}]"}, valuePair{"absent", "[]"}).withTask(delegation, ""),
		newUpdateCase("delegations.serviceName", "properties.delegations.0.properties.serviceName",
			newStringPair("Microsoft.App/environments"),
			newStringPair("Microsoft.Netapp/volumes")).withTask(delegation, ""),
		newUpdateCase("private_endpoint_network_policies", "properties.privateEndpointNetworkPolicies",
			newStringPair("RouteTableEnabled"), newStringPair("Disabled")),
		newUpdateCase("private_link_service_network_policies", "properties.privateLinkServiceNetworkPolicies",
			newStringPair("Disabled"), newStringPair("Enabled")),
		newUpdateCase("default_outbound_access", "properties.defaultOutboundAccess", falsePair, truePair),
		newUpdateCase("sharing_scope", "properties.sharingScope",
			newStringPair("Tenant"), newStringPair("DelegatedServices")).withTask("default_outbound_access: false", ""),
	}
	cases = append(cases, listSubnetReferenceCases("security_group", "properties.networkSecurityGroup.id",
		"networkSecurityGroups")...)
	cases = append(cases, listSubnetReferenceCases("route_table", "properties.routeTable.id", "routeTables")...)
	return append(cases, listSubnetReferenceCases("nat_gateway", "properties.natGateway.id", "natGateways")...)
}
