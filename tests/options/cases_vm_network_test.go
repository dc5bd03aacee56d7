package options_test

import "slices"

const (
	nicPrefix           = "network_interface_names."
	oneNIC              = "network_interface_names: [{}]"
	twoIPConfigurations = "network_interface_names: [{ip_configurations: [{name: second}]}]"
	subnets             = "$rg/Network/virtualNetworks/vnet/subnets"
)

func getPrimaryIPField(path string) fieldLocation {
	return getNICField("properties.ipConfigurations.0.properties." +
		path)
}
func getSecondaryIPField(path string) fieldLocation {
	return getNICField("properties.ipConfigurations.1.properties." +
		path)
}

var securityRulesField = fieldLocation{"$rg/Network/networkSecurityGroups/web01", "properties.securityRules"}

var networkCases = slices.Concat(defaultNICCases, nicCases,
	buildIPConfigurationCases(nicPrefix, oneNIC, getPrimaryIPField, "web01"),
	buildIPConfigurationCases(nicPrefix+"ip_configurations.", twoIPConfigurations, getSecondaryIPField, "web01-second"),
)

var defaultNICCases = []optionCase{
	{
		option:   "virtual_network_name",
		aliases:  "virtual_network",
		field:    getPrimaryIPField("subnet.id"),
		onUpdate: assertDriftError,
		message:  "virtual_network",
		initial: valuePair{
			"vnet2",
			`"$rg/Network/virtualNetworks/vnet2/subnets/default"`,
		},
		updated: newStringPair("vnet"),
	},
	{option: "virtual_network_resource_group", baseTask: "virtual_network_name: vnet",
		field: getPrimaryIPField("subnet.id"), onUpdate: assertDriftError, message: "virtual_network",
		initial: valuePair{"shared", `"$shared/Network/virtualNetworks/vnet/subnets/default"`},
		updated: newStringPair("rg")},
	{option: "subnet_name", aliases: "subnet", field: getPrimaryIPField("subnet.id"), onUpdate: assertDeallocation,
		initial: newReferencePair(subnets, "back"), updated: newReferencePair(subnets, "default")},
	{option: "public_ip_allocation_method", aliases: "public_ip_allocation",
		field: getPrimaryIPField("publicIPAddress.id"), onUpdate: assertLiveUpdate,
		initial: valuePair{"Disabled", "null"}, updated: valuePair{"Static", `"$rg/Network/publicIPAddresses/web01"`}},
	{option: "public_ip_allocation_method", field: getPrimaryIPField("publicIPAddress.id"), onUpdate: assertLiveUpdate,
		initial: valuePair{"Static", `"$rg/Network/publicIPAddresses/web01"`}, updated: valuePair{"Disabled", "null"}},
	{option: "public_ip_allocation_method",
		field:         fieldLocation{"$rg/Network/publicIPAddresses/web01", "properties.publicIPAllocationMethod"},
		onUpdate:      assertIgnored,
		createWarning: "retired", initial: valuePair{"Dynamic", `"Static"`}, updated: newStringPair("Static")},
	{option: "created_nsg", field: getNICField("properties.networkSecurityGroup.id"), onUpdate: assertLiveUpdate,
		initial: valuePair{"false", "null"}, updated: valuePair{"true", `"$rg/Network/networkSecurityGroups/web01"`}},
	{option: "open_ports", field: securityRulesField, onUpdate: assertLiveUpdate,
		initial: valuePair{"[80, 8000-8100]",
			`[{"properties": {"destinationPortRange": "80"}}, {"properties": {"destinationPortRange": "8000-8100"}}]`},
		updated: valuePair{
			"[443]",
			`[{"properties": {"destinationPortRange": "443", "protocol": "Tcp", "direction": "Inbound", "access": "Allow", "sourceAddressPrefix": "*"}}]`,
		}},
	{option: "allowed_sources", field: securityRulesField, onUpdate: assertLiveUpdate,
		initial: valuePair{"[203.0.113.0/24]",
			`[{"properties": {"destinationPortRange": "22", "sourceAddressPrefix": "203.0.113.0/24"}}]`},
		updated: valuePair{"[192.0.2.1, 192.0.2.2]",
			`[{"properties": {"sourceAddressPrefix": null, "sourceAddressPrefixes": ["192.0.2.1", "192.0.2.2"]}}]`}},
}

var nicCases = []optionCase{
	{option: "network_interface_names", aliases: "network_interfaces",
		field: getVMProperty("networkProfile.networkInterfaces"), onUpdate: assertDeallocation,
		message: "network_interface",
		initial: valuePair{"[nic1]", `[{"id": "$rg/Network/networkInterfaces/nic1"}]`},
		updated: valuePair{
			"[nic1, nic2]",
			`[{"id": "$rg/Network/networkInterfaces/nic1", "properties": {"primary": true}}, {"id": "$rg/Network/networkInterfaces/nic2"}]`,
		}},
	{option: nicPrefix + "name", aliases: "id", baseTask: oneNIC,
		field: getVMProperty("networkProfile.networkInterfaces"), onUpdate: assertDeallocation,
		message: "network_interface",
		initial: valuePair{"nic1", `[{"id": "$rg/Network/networkInterfaces/nic1"}]`},
		updated: valuePair{"nic2", `[{"id": "$rg/Network/networkInterfaces/nic2"}]`}},
	{option: nicPrefix + "resource_group", baseTask: "network_interface_names: [{name: nic1}]",
		field: getVMProperty("networkProfile.networkInterfaces.0.id"), onUpdate: assertDeallocation,
		message: "network_interface", initial: valuePair{"shared", `"$shared/Network/networkInterfaces/nic1"`},
		updated: valuePair{"rg", `"$rg/Network/networkInterfaces/nic1"`}},
	{option: nicPrefix + "subscription_id", baseTask: "network_interface_names: [{name: nic1}]",
		field: getVMProperty("networkProfile.networkInterfaces.0.id"), onUpdate: assertValidationError,
		message: "99999999-9999-9999-9999-999999999999",
		initial: valuePair{"00000000-0000-0000-0000-000000000000", `"$rg/Network/networkInterfaces/nic1"`},
		updated: newStringPair("99999999-9999-9999-9999-999999999999")},
	{option: nicPrefix + "primary", baseTask: "network_interface_names: [nic1, {name: nic2}]",
		field:    fieldLocation{"$rg/Network/networkInterfaces/nic2", "properties.primary"},
		onUpdate: assertDeallocation, initial: truePair, updated: falsePair},
	{
		option:   nicPrefix + "virtual_network",
		baseTask: oneNIC,
		field:    getPrimaryIPField("subnet.id"),
		onUpdate: assertDriftError,
		initial: valuePair{
			"vnet2",
			`"$rg/Network/virtualNetworks/vnet2/subnets/default"`,
		},
		updated: newStringPair("vnet"),
	},
	{
		option:   nicPrefix + "subnet",
		baseTask: oneNIC,
		field:    getPrimaryIPField("subnet.id"),
		onUpdate: assertDeallocation,
		initial:  newStringPair(subnets + "/back"),
		updated:  newReferencePair(subnets, "default"),
	},
	{option: nicPrefix + "enable_ip_forwarding", baseTask: oneNIC, field: getNICField("properties.enableIPForwarding"),
		onUpdate: assertLiveUpdate,
		initial:  truePair, updated: falsePair},
	{option: nicPrefix + "enable_accelerated_networking", baseTask: oneNIC,
		field: getNICField("properties.enableAcceleratedNetworking"), onUpdate: assertDeallocation,
		initial: truePair, updated: falsePair},
	{option: nicPrefix + "enable_accelerated_networking", baseTask: oneNIC,
		field: getNICField("properties.enableAcceleratedNetworking"), onUpdate: assertDeallocation,
		initial: falsePair, updated: truePair},
	{option: nicPrefix + "dns_servers", baseTask: oneNIC, field: getNICField("properties.dnsSettings.dnsServers"),
		onUpdate: assertLiveUpdate,
		initial:  valuePair{"[10.0.0.53, 10.0.1.53]", `["10.0.0.53", "10.0.1.53"]`},
		updated:  valuePair{"[10.0.1.53, 10.0.0.53]", `["10.0.1.53", "10.0.0.53"]`}},
	{option: nicPrefix + "security_group", baseTask: oneNIC, field: getNICField("properties.networkSecurityGroup.id"),
		onUpdate: assertLiveUpdate,
		initial:  newReferencePair("$rg/Network/networkSecurityGroups", "nsg1"),
		updated:  newReferencePair("$rg/Network/networkSecurityGroups", "nsg2")},
	{option: nicPrefix + "private_ip_address", baseTask: oneNIC,
		field: getNICField("properties.ipConfigurations.0.properties"), onUpdate: assertRestart,
		initial: valuePair{"10.0.0.50", `{"privateIPAddress": "10.0.0.50", "privateIPAllocationMethod": "Static"}`},
		updated: valuePair{"10.0.0.60", `{"privateIPAddress": "10.0.0.60"}`}},
	{option: nicPrefix + "private_ip_address", baseTask: oneNIC, field: getPrimaryIPField("privateIPAllocationMethod"),
		onUpdate: assertLiveUpdate,
		initial:  valuePair{"10.0.0.50", `"Static"`}, updated: valuePair{"dynamic", `"Dynamic"`}},
	{option: nicPrefix + "tags", baseTask: oneNIC, field: getNICField("tags"), onUpdate: assertLiveUpdate,
		initial: valuePair{"{zone: dmz}", `{"zone": "dmz"}`},
		updated: valuePair{"{cost: 7}", `{"zone": "dmz", "cost": "7"}`}},
	{option: nicPrefix + "arm_overrides", baseTask: oneNIC,
		field: getNICField("properties.dnsSettings.internalDnsNameLabel"), onUpdate: assertLiveUpdate,
		initial: valuePair{"properties: {dnsSettings: {internalDnsNameLabel: one}}", `"one"`},
		updated: valuePair{"properties: {dnsSettings: {internalDnsNameLabel: two}}", `"two"`}},

	{option: nicPrefix + "ip_configurations.name", baseTask: twoIPConfigurations,
		field: getNICField("properties.ipConfigurations"), onUpdate: assertLiveUpdate,
		initial: valuePair{
			"second",
			`[{"name": "default", "properties": {"primary": true}}, {"name": "second", "properties": {"primary": false}}]`,
		},
		updated: valuePair{"third", `[{"name": "default"}, {"name": "second"}, {"name": "third"}]`}},
	{option: nicPrefix + "ip_configurations.state", baseTask: twoIPConfigurations,
		field: getNICField("properties.ipConfigurations"), onUpdate: assertLiveUpdate,
		initial: valuePair{"present", `[{"name": "default"}, {"name": "second"}]`},
		updated: valuePair{"absent", `[{"name": "default"}]`}},
	{option: nicPrefix + "ip_configurations.private_ip_address_version", baseTask: twoIPConfigurations,
		field: getSecondaryIPField("privateIPAddressVersion"), onUpdate: assertDriftError,
		initial: newStringPair("IPv6"), updated: newStringPair("IPv4")},
	{option: nicPrefix + "ip_configurations.private_ip_address", baseTask: twoIPConfigurations,
		field: getSecondaryIPField("privateIPAddress"), onUpdate: assertLiveUpdate,
		initial: newStringPair("10.0.0.50"), updated: newStringPair("10.0.0.60")},
}

// buildIPConfigurationCases returns the cases that primary and secondary IP configurations share.
func buildIPConfigurationCases(prefix, baseTask string, getIPField func(string) fieldLocation,
	publicIPName string) []optionCase {
	const addresses = "$rg/Network/publicIPAddresses"
	getPublicIPField := func(path string) fieldLocation { return fieldLocation{addresses + "/" + publicIPName, path} }
	return []optionCase{
		{option: prefix + "public_ip", baseTask: baseTask, field: getIPField("publicIPAddress.id"),
			onUpdate: assertLiveUpdate,
			initial:  newReferencePair(addresses, "ip1"), updated: valuePair{"false", "null"}},
		{option: prefix + "public_ip.name", baseTask: baseTask, field: getIPField("publicIPAddress.id"),
			onUpdate: assertLiveUpdate,
			initial:  newReferencePair(addresses, "fresh"), updated: newReferencePair(addresses, "ip2")},
		{option: prefix + "public_ip.prefix", baseTask: baseTask,
			field: getPublicIPField("properties.publicIPPrefix.id"), onUpdate: assertDriftError,
			initial: newReferencePair("$rg/Network/publicIPPrefixes", "prefix1"), updated: newStringPair("prefix2")},
		{option: prefix + "public_ip.domain_name", baseTask: baseTask,
			field: getPublicIPField("properties.dnsSettings.domainNameLabel"), onUpdate: assertLiveUpdate,
			initial: newStringPair("shop-one"), updated: newStringPair("shop-two")},
		{option: prefix + "public_ip.zones", baseTask: baseTask, field: getPublicIPField("zones"),
			onUpdate: assertDriftError,
			initial:  valuePair{"[1, 2, 3]", `["1", "2", "3"]`}, updated: valuePair{"[1]", `["1"]`}},
		{option: prefix + "application_security_groups", baseTask: baseTask,
			field: getIPField("applicationSecurityGroups"), onUpdate: assertLiveUpdate,
			initial: valuePair{"[asg1]", `[{"id": "$rg/Network/applicationSecurityGroups/asg1"}]`},
			updated: valuePair{"[asg2]", `[{"id": "$rg/Network/applicationSecurityGroups/asg2"}]`}},
		{option: prefix + "load_balancer_backend_address_pools", baseTask: baseTask,
			field: getIPField("loadBalancerBackendAddressPools"), onUpdate: assertLiveUpdate,
			initial: valuePair{"[lb/blue]", `[{"id": "$rg/Network/loadBalancers/lb/backendAddressPools/blue"}]`},
			updated: valuePair{"[]", "null"}},
		{option: prefix + "application_gateway_backend_address_pools", baseTask: baseTask,
			field: getIPField("applicationGatewayBackendAddressPools"), onUpdate: assertLiveUpdate,
			initial: valuePair{"[gateway/blue]",
				`[{"id": "$rg/Network/applicationGateways/gateway/backendAddressPools/blue"}]`},
			updated: valuePair{"[gateway/green]",
				`[{"id": "$rg/Network/applicationGateways/gateway/backendAddressPools/green"}]`}},
	}
}
