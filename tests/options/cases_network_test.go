package options_test

import (
	"fmt"
	"slices"

	"azure_rm_vm/tests/harness"
)

func init() {
	registerSuite(suite{
		module: "azure_rm_securitygroup", identity: "name: new", resourceID: "nsg/new", cases: listSecurityGroupCases(),
		seed: func(f *fixture) { f.putResource("$shared/Network/applicationSecurityGroups/asg1", "{}") },
	})
	registerSuite(
		suite{
			module:     "azure_rm_publicipaddress",
			identity:   "name: new",
			resourceID: "ip/new",
			cases:      listPublicIPCases(),
		},
	)
	registerSuite(suite{
		module:     "azure_rm_publicipprefix",
		identity:   "name: new",
		resourceID: "prefix/new",
		sourceTask: "prefix_length: 30",
		cases:      listPrefixCases(),
		seed: func(f *fixture) {
			f.putResource("$rg/Network/customIpPrefixes/a", "{}")
			f.putResource("$rg/Network/customIpPrefixes/b", "{}")
		},
	})
	registerSuite(suite{
		module: "azure_rm_networkinterface", identity: "name: new", resourceID: "nic/new",
		sourceTask: "{virtual_network: vnet, subnet_name: default}", cases: listNetworkInterfaceCases(),
		seed: func(f *fixture) {
			f.putResource("$shared/Network/networkSecurityGroups/nsg1", "{}")
			f.putResource("$shared/Network/applicationSecurityGroups/asg1", "{}")
			f.putResource("$shared/Network/loadBalancers/lb", twoPoolsBody)
			f.putResource("$shared/Network/applicationGateways/gateway", twoPoolsBody)
			f.putResource("$rg/Network/loadBalancers/lb2", twoPoolsBody)
			f.putResource("$rg/Network/applicationGateways/gateway2", twoPoolsBody)
		},
	})
}

// newImmutableCase returns the case of an option whose value at path cannot change.
func newImmutableCase(option, path string, initial, updated valuePair) optionCase {
	return optionCase{
		option:   option,
		field:    getField(path),
		initial:  initial,
		updated:  updated,
		onUpdate: assertDriftError,
	}
}

// withMessage returns the case with message set.
func (c optionCase) withMessage(message string) optionCase {
	c.message = message
	return c
}

// listReferenceKeyCases returns the cases of the keys of option, a reference dictionary in baseTask whose ID is at path.
// idFormat is that short ID with a verb for the name, which is name in baseTask.
func listReferenceKeyCases(option, baseTask, path, idFormat, name, otherName string) []optionCase {
	formatID := func(group, name string) string { return `"<` + group + fmt.Sprintf(idFormat, name) + `>"` }
	subscription := newUpdateCase(option+".subscription_id", path,
		valuePair{"00000000-0000-0000-0000-000000000000", formatID("", name)}, newStringPair("a/b"))
	subscription.onUpdate, subscription.message = assertValidationError, "a/b"
	cases := []optionCase{
		newUpdateCase(
			option+".name",
			path,
			valuePair{name, formatID("", name)},
			valuePair{otherName, formatID("", otherName)},
		),
		newUpdateCase(
			option+".resource_group",
			path,
			valuePair{"shared", formatID("shared:", name)},
			valuePair{"rg", formatID("", name)},
		),
		subscription,
	}
	for index := range cases {
		cases[index].baseTask = baseTask
	}
	return cases
}

// newDefaultRuleCase returns the case of a suboption of default_rules that accepts only matchingValue for DenyAllInBound.
func newDefaultRuleCase(option, matchingValue, otherValue string) optionCase {
	return optionCase{option: "default_rules." + option, run: func(f *fixture) {
		buildTask := func(value string) map[string]any {
			testCase := optionCase{
				option:   "default_rules." + option,
				baseTask: "default_rules: [{name: DenyAllInBound}]",
			}
			return testCase.buildTask(f, testCase.getName(), value, "")
		}
		if matchingValue != "" {
			f.RequireConvergence(buildTask(matchingValue))
		}
		f.RequireValidationError("read-only", buildTask(otherValue))
	}}
}

func listSecurityGroupCases() []optionCase {
	const rule, rulePath = "rules: [{name: web, priority: 100, access: Allow}]", "properties.securityRules.0.properties."
	newRuleCase := func(option, key string, initial, updated valuePair) optionCase {
		return newUpdateCase("rules."+option, rulePath+key, initial, updated).withTask(rule, "")
	}
	cases := []optionCase{
		newUpdateCase(
			"rules.name",
			"properties.securityRules",
			valuePair{"web", `[{"name": "web"}]`},
			valuePair{"api", `[{"name": "api"}]`},
		).
			withTask("{purge_rules: true, "+rule+"}", ""),
		newUpdateCase(
			"rules.state",
			"properties.securityRules",
			valuePair{"present", `[{"name": "web"}]`},
			valuePair{"absent", "[]"},
		).
			withTask(rule, ""),
		{
			option: "purge_rules", baseTask: rule, updateTask: "rules: []", field: getField("properties.securityRules"),
			initial: valuePair{"false", `[{"name": "web"}]`}, updated: valuePair{"true", "[]"}, onUpdate: assertUpdate,
		},
		{
			option: "purge_default_rules", field: getField("properties.defaultSecurityRules.2.name"),
			initial: valuePair{"false", `"DenyAllInBound"`}, updated: truePair, onUpdate: assertValidationError,
		},
		newRuleCase("priority", "priority", newLiteralPair("200"), newLiteralPair("300")),
		newRuleCase("description", "description", newStringPair("one"), newStringPair("One")),
		newRuleCase("protocol", "protocol", valuePair{"TCP", `"Tcp"`}, newStringPair("Icmp")),
		newRuleCase("access", "access", newStringPair("Deny"), newStringPair("Allow")),
		newRuleCase("direction", "direction", newStringPair("Outbound"), newStringPair("Inbound")),
		newDefaultRuleCase("name", "DenyAllOutBound", "Custom"),
		newDefaultRuleCase("priority", "65500", "65400"),
		newDefaultRuleCase("description", "Deny all inbound traffic", "other"),
		newDefaultRuleCase("protocol", "'*'", "Tcp"),
		newDefaultRuleCase("access", "Deny", "Allow"),
		newDefaultRuleCase("direction", "Inbound", "Outbound"),
	}
	for _, side := range []string{"source", "destination"} {
		groups := side + "_application_security_groups"
		cases = append(
			cases,
			newRuleCase(side+"_port_range", side+"PortRange", valuePair{"80", `"80"`}, newStringPair("80-90")),
			newRuleCase(
				side+"_address_prefix",
				side+"AddressPrefix",
				newStringPair("Internet"),
				newStringPair("10.0.0.0/8"),
			),
			newDefaultRuleCase(side+"_port_range", "'*'", "80"),
			newDefaultRuleCase(side+"_address_prefix", "'*'", "Internet"),
		)
		cases = append(
			cases,
			listReferenceKeyCases("rules."+groups, "rules: [{name: web, priority: 100, "+groups+": [{name: asg1}]}]",
				rulePath+side+"ApplicationSecurityGroups.0.id", "asg/%s", "asg1", "asg2")...)
		for _, key := range []string{"name", "resource_group", "subscription_id"} {
			cases = append(cases, optionCase{option: "default_rules." + groups + "." + key, run: func(f *fixture) {
				group := map[string]any{"name": "asg1", key: "other"}
				rule := map[string]any{"name": "DenyAllInBound", groups: []any{group}}
				f.RequireValidationError("read-only", harness.UseModule(f.suite.module), f.suite.identity,
					map[string]any{"default_rules": []any{rule}})
			}})
		}
	}
	return cases
}

const routingTag = `[{"ipTagType": "RoutingPreference", "tag": "Internet"}]`

// listIPTagCases returns the cases of ip_tags, whose suboptions are typeKey and valueKey.
func listIPTagCases(typeKey, valueKey string) []optionCase {
	baseTask := fmt.Sprintf("ip_tags: [{%s: RoutingPreference, %s: Internet}]", typeKey, valueKey)
	return []optionCase{
		newImmutableCase(
			"ip_tags."+typeKey,
			"properties.ipTags",
			valuePair{"RoutingPreference", routingTag},
			newStringPair("FirstPartyUsage"),
		).
			withTask(baseTask, "").
			withMessage("ip_tags"),
		newImmutableCase(
			"ip_tags."+valueKey,
			"properties.ipTags",
			valuePair{"Internet", routingTag},
			newStringPair("Other"),
		).
			withTask(baseTask, "").
			withMessage("ip_tags"),
	}
}

func listPublicIPCases() []optionCase {
	return append(
		listIPTagCases("type", "value"),
		optionCase{
			option: "allocation_method", field: getField("properties.publicIPAllocationMethod"),
			initial: valuePair{"static", `"Static"`}, updated: newStringPair("dynamic"), onUpdate: assertDriftWarning,
		},
		newImmutableCase(
			"version",
			"properties.publicIPAddressVersion",
			valuePair{"ipv6", `"IPv6"`},
			newStringPair("ipv4"),
		),
		newImmutableCase("sku", "sku.name", newStringPair("StandardV2"), newStringPair("Standard")),
		newImmutableCase("zones", "zones", valuePair{"[2, 1]", `["2", "1"]`}, valuePair{yaml: "[1]"}),
		newImmutableCase("public_ip_prefix.id", "properties.publicIPPrefix.id",
			valuePair{"prefix1", `"<prefix/prefix1>"`}, newStringPair("<prefix/prefix2>")),
		newUpdateCase("idle_timeout", "properties.idleTimeoutInMinutes", newLiteralPair("10"), newLiteralPair("4")),
		newUpdateCase(
			"domain_name",
			"properties.dnsSettings.domainNameLabel",
			newStringPair("shop"),
			newStringPair("store"),
		).
			withTask("", "domain_name_label"),
		optionCase{
			option:     "reverse_fqdn",
			baseTask:   "domain_name: shop",
			updateTask: "domain_name: store",
			onUpdate:   assertUpdate,
			field:      getField("properties.dnsSettings.reverseFqdn"),
			initial: newStringPair(
				"shop.eastus.cloudapp.azure.com",
			),
			updated: newStringPair("store.eastus.cloudapp.azure.com"),
		},
	)
}

func listPrefixCases() []optionCase {
	const edgeZone = "extended_location: {name: losangeles}"
	zoneType := newImmutableCase(
		"extended_location.type",
		"extendedLocation.type",
		newStringPair("EdgeZone"),
		newStringPair("Other"),
	)
	zoneType.onUpdate = assertValidationError
	return append(
		listIPTagCases("ip_tag_type", "tag"),
		newImmutableCase("prefix_length", "properties.prefixLength", newLiteralPair("31"), newLiteralPair("29")),
		newImmutableCase(
			"public_ip_address_version",
			"properties.publicIPAddressVersion",
			valuePair{"IPV6", `"IPv6"`},
			newStringPair("IPV4"),
		).
			withTask("prefix_length: 126", ""),
		newImmutableCase("zones", "zones", valuePair{"[1]", `["1"]`}, valuePair{yaml: "[2]"}),
		newImmutableCase("sku.name", "sku.name", newStringPair("StandardV2"), newStringPair("Standard")),
		newImmutableCase("sku.tier", "sku.tier", newStringPair("Global"), newStringPair("Regional")),
		newImmutableCase("custom_ip_prefix.id", "properties.customIPPrefix.id",
			newReferencePair("$rg/Network/customIpPrefixes", "a"), newStringPair("b")),
		newImmutableCase(
			"extended_location.name",
			"extendedLocation.name",
			newStringPair("losangeles"),
			newStringPair("perth"),
		).
			withMessage("extended_location"),
		zoneType.withTask(edgeZone, ""),
	)
}

// newAliasCase returns the case of an alias of an option that has suboptions: task must give path the value expectedJSON.
func newAliasCase(alias, task, path, expectedJSON string) optionCase {
	return optionCase{option: alias, run: func(f *fixture) {
		f.RequireConvergence(harness.UseModule(f.suite.module), f.suite.identity, task)
		f.assertField(getField(path), expectedJSON)
	}}
}

func listNetworkInterfaceCases() []optionCase {
	const config, configPath = "ip_configurations: [{name: main}]", "properties.ipConfigurations.0.properties."
	const twoConfigs = "ip_configurations: [{name: main}, {name: second}]"
	newConfigCase := func(option, key string, initial, updated valuePair) optionCase {
		return newUpdateCase("ip_configurations."+option, configPath+key, initial, updated).withTask(config, "")
	}
	listMembershipCases := func(option, entry, key, idFormat, name, otherName string) []optionCase {
		return listReferenceKeyCases(
			"ip_configurations."+option,
			"ip_configurations: [{name: main, "+option+": ["+entry+"]}]",
			configPath+key+".0.id",
			idFormat,
			name,
			otherName,
		)
	}
	newParentCase := func(option, parentKey, key, idFormat, parent string) optionCase {
		formatID := func(parent string) valuePair { return valuePair{parent, `"<` + fmt.Sprintf(idFormat, parent) + `>"`} }
		return newConfigCase(option+"."+parentKey, key+".0.id", formatID(parent), formatID(parent+"2")).
			withTask("ip_configurations: [{name: main, "+option+": [{name: blue}]}]", "")
	}
	virtualNetworkCases := listReferenceKeyCases(
		"virtual_network",
		"virtual_network: {name: vnet}",
		configPath+"subnet.id",
		"vnet/%s/subnets/default",
		"vnet",
		"vnet2",
	)
	for index := range virtualNetworkCases[:2] {
		virtualNetworkCases[index].onUpdate, virtualNetworkCases[index].message = assertDriftError, "virtual_network"
	}
	const pools, gatewayPools = "load_balancer_backend_address_pools", "application_gateway_backend_address_pools"
	return slices.Concat(
		virtualNetworkCases,
		listReferenceKeyCases(
			"security_group",
			"security_group: {name: nsg1}",
			"properties.networkSecurityGroup.id",
			"nsg/%s",
			"nsg1",
			"nsg2",
		),
		listMembershipCases(
			"application_security_groups",
			"{name: asg1}",
			"applicationSecurityGroups",
			"asg/%s",
			"asg1",
			"asg2",
		),
		listMembershipCases(pools, "{name: blue, load_balancer: lb}", "loadBalancerBackendAddressPools",
			"lb/lb/backendAddressPools/%s", "blue", "green"),
		listMembershipCases(
			gatewayPools,
			"{name: blue, application_gateway: gateway}",
			"applicationGatewayBackendAddressPools",
			"gateway/gateway/backendAddressPools/%s",
			"blue",
			"green",
		),
		[]optionCase{
			newParentCase(
				pools,
				"load_balancer",
				"loadBalancerBackendAddressPools",
				"lb/%s/backendAddressPools/blue",
				"lb",
			),
			newParentCase(gatewayPools, "application_gateway", "applicationGatewayBackendAddressPools",
				"gateway/%s/backendAddressPools/blue", "gateway"),
			newAliasCase(
				"virtual_network_name",
				"{virtual_network_name: vnet2, subnet: back}",
				configPath+"subnet.id",
				`"<vnet/vnet2/subnets/back>"`,
			),
			newAliasCase(
				"security_group_name",
				"{subnet: vnet/back, security_group_name: nsg2}",
				"properties.networkSecurityGroup.id",
				`"<nsg/nsg2>"`,
			),
			newUpdateCase(
				"subnet_name",
				configPath+"subnet.id",
				newReferencePair(subnets, "back"),
				newStringPair(subnets+"/default"),
			).
				withTask("", "subnet"),
			newUpdateCase("create_with_security_group", "properties.networkSecurityGroup.id",
				valuePair{"false", "null"}, valuePair{"true", `"<nsg/new>"`}),
			{
				option:   "open_ports",
				field:    fieldLocation{"nsg/new", "properties.securityRules"},
				onUpdate: assertUpdate,
				initial: valuePair{
					"[80]",
					`[{"name": "azure_rm_nic_tcp_80", "properties": {"destinationPortRange": "80"}}]`,
				},
				updated: valuePair{"[443]", `[{"properties": {"destinationPortRange": "443", "protocol": "Tcp"}}]`},
			},
			{option: "os_type", run: func(f *fixture) {
				task := []any{harness.UseModule(f.suite.module), f.suite.identity, f.suite.sourceTask, harness.Check}
				f.AssertWarning(f.RequireSuccess(harness.ExtendTask(task, "os_type: linux")...), "[22]")
				f.AssertWarning(f.RequireSuccess(harness.ExtendTask(task, "os_type: Windows")...), "[3389]")
			}},
			{option: "allow_deallocate", run: func(f *fixture) {
				f.RequireSuccess(harness.Linux, "network_interfaces: [nic1]")
				task := []any{harness.UseModule(f.suite.module), "{name: nic1, subnet: back}"}
				f.RequireValidationError("allow_deallocate", task...)
				f.AssertContains(
					f.RequireConvergence(harness.ExtendTask(task, allowDeallocate)...),
					"actions",
					"deallocate",
				)
			}},
			newUpdateCase(
				"enable_accelerated_networking",
				"properties.enableAcceleratedNetworking",
				truePair,
				falsePair,
			),
			newUpdateCase(
				"enable_ip_forwarding",
				"properties.enableIPForwarding",
				truePair,
				falsePair,
			).withTask("", "ip_forwarding"),
			newUpdateCase(
				"dns_servers",
				"properties.dnsSettings.dnsServers",
				valuePair{"[10.0.0.53]", `["10.0.0.53"]`},
				newLiteralPair("[]"),
			),
			newUpdateCase(
				"ip_configurations.name",
				"properties.ipConfigurations",
				valuePair{"main", `[{"name": "main"}]`},
				valuePair{"second", `[{"name": "main"}, {"name": "second"}]`},
			).withTask(config, ""),
			newUpdateCase("ip_configurations.state", "properties.ipConfigurations.1.name",
				valuePair{"present", `"second"`}, valuePair{"absent", "null"}).withTask(twoConfigs, ""),
			newUpdateCase(
				"ip_configurations.primary",
				"properties.ipConfigurations.1.properties.primary",
				falsePair,
				truePair,
			).
				withTask(twoConfigs, ""),
			newImmutableCase(
				"ip_configurations.private_ip_address_version",
				"properties.ipConfigurations.1.properties.privateIPAddressVersion",
				newStringPair("IPv6"),
				newStringPair("IPv4"),
			).withTask(twoConfigs, ""),
			newConfigCase(
				"private_ip_address",
				"privateIPAddress",
				newStringPair("10.0.0.50"),
				newStringPair("10.0.0.60"),
			),
			newConfigCase(
				"private_ip_allocation_method",
				"privateIPAllocationMethod",
				newStringPair("Dynamic"),
				newStringPair("Static"),
			),
			newConfigCase(
				"public_ip_address_name",
				"publicIPAddress.id",
				valuePair{"ip1", `"<ip/ip1>"`},
				valuePair{"fresh", `"<ip/fresh>"`},
			).
				withTask(config, "public_ip_address public_ip_name"),
			{
				option:   "ip_configurations.public_ip_allocation_method",
				baseTask: "ip_configurations: [{name: main, public_ip_name: fresh}]",
				field:    fieldLocation{"ip/fresh", "properties.publicIPAllocationMethod"},
				initial:  newStringPair("Static"),
				updated:  newStringPair("Dynamic"),
				onUpdate: assertDriftWarning,
			},
		},
	)
}
