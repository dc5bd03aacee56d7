package options_test

import (
	"slices"
	"strings"
)

func init() {
	sku := optionCase{
		option: "sku", field: getField("sku.name"),
		initial: newStringPair("Standard"), updated: newStringPair("Basic"), onUpdate: assertDriftError,
	}
	registerSuite(suite{
		module:     "azure_rm_loadbalancer",
		identity:   "name: new",
		resourceID: "lb/new",
		sourceTask: `{frontend_ip_configurations: [{name: a, public_ip_address: ip1}, {name: b, public_ip_address: ip2}],
			backend_address_pools: [{name: a}, {name: b}], probes: [{name: a, port: 1}, {name: b, port: 2}]}`,
		cases: slices.Concat([]optionCase{sku}, listFrontendCases(), listBalancerRuleCases()),
	})
}

// A balancerList is one list option of a load balancer. item is the YAML of its only entry, which is named x.
type balancerList struct{ option, armKey, item string }

// newCase returns the case of the suboption name, whose value is at path in the item's properties.
func (l balancerList) newCase(name, path string, initial, updated valuePair) optionCase {
	return newUpdateCase(l.option+"."+name, "properties."+l.armKey+".0.properties."+path, initial, updated).
		withTask(l.option+": [{name: x, "+l.item+"}]", "")
}

func (l balancerList) newNumberCase(name, path, initial, updated string) optionCase {
	return l.newCase(name, path, newLiteralPair(initial), newLiteralPair(updated))
}

// newChildCase returns the case of the suboption name, which refers to the child a or b in the array armKey.
func (l balancerList) newChildCase(name, path, armKey string) optionCase {
	children := "$rg/Network/loadBalancers/new/" + armKey
	return l.newCase(name, path+".id", newReferencePair(children, "a"), newReferencePair(children, "b"))
}

// listItemCases returns the cases of the suboptions name and state.
func (l balancerList) listItemCases() []optionCase {
	name := l.newCase("name", "", valuePair{"x", `[{"name": "x"}]`}, valuePair{yaml: "a/b"})
	name.onUpdate = assertValidationError
	state := l.newCase("state", "", valuePair{"present", `[{"name": "x"}]`}, valuePair{"absent", "[]"})
	name.field, state.field = getField("properties."+l.armKey), getField("properties."+l.armKey)
	return []optionCase{name, state}
}

func listFrontendCases() []optionCase {
	public := balancerList{"frontend_ip_configurations", "frontendIPConfigurations", ""}
	internal := balancerList{public.option, public.armKey, "subnet: vnet/back"}
	probes := balancerList{"probes", "probes", "port: 80, protocol: Http, request_path: /"}
	zones := internal.newCase("zones", "", valuePair{"[1]", `["1"]`}, valuePair{yaml: "[2]"})
	zones.field, zones.onUpdate = getField("properties.frontendIPConfigurations.0.zones"), assertDriftError
	failCount := probes.newNumberCase("fail_count", "numberOfProbes", "1", "4")
	failCount.aliases = "number_of_probes"
	return slices.Concat(
		internal.listItemCases(), probes.listItemCases(),
		balancerList{"backend_address_pools", "backendAddressPools", ""}.listItemCases(),
		[]optionCase{
			zones, failCount,
			public.newCase("public_ip_address", "publicIPAddress.id", valuePair{"ip1", `"<ip/ip1>"`},
				valuePair{"ip2", `"<ip/ip2>"`}),
			public.newCase("public_ip_prefix", "publicIPPrefix.id",
				valuePair{"prefix1", `"<prefix/prefix1>"`}, valuePair{"prefix2", `"<prefix/prefix2>"`}),
			internal.newCase("subnet", "subnet.id",
				valuePair{"vnet/back", `"<vnet/vnet/subnets/back>"`},
				valuePair{"vnet/default", `"<vnet/vnet/subnets/default>"`}),
			internal.newCase("private_ip_address", "privateIPAddress", newStringPair("10.0.1.8"),
				newStringPair("10.0.1.9")),
			internal.newCase("private_ip_allocation_method", "privateIPAllocationMethod", newStringPair("Dynamic"),
				newStringPair("Static")),
			probes.newNumberCase("port", "port", "81", "82"),
			probes.newNumberCase("interval", "intervalInSeconds", "5", "30"),
			probes.newCase("protocol", "protocol", newStringPair("Https"), newStringPair("Http")),
			probes.newCase("request_path", "requestPath", newStringPair("/health"), newStringPair("/Health")),
		})
}

func listBalancerRuleCases() (cases []optionCase) {
	const frontends, pools = "frontendIPConfigurations", "backendAddressPools"
	rules := balancerList{"load_balancing_rules", "loadBalancingRules",
		"frontend_ip_configuration: a, backend_address_pool: a, frontend_port: 80"}
	natRules := balancerList{"inbound_nat_rules", "inboundNatRules",
		"frontend_ip_configuration: a, frontend_port: 80, backend_port: 22"}
	natPools := balancerList{
		"inbound_nat_pools",
		"inboundNatPools",
		"frontend_ip_configuration_name: a, frontend_port_range_start: 10, frontend_port_range_end: 20, backend_port: 22",
	}
	outbound := balancerList{"outbound_rules", "outboundRules",
		"frontend_ip_configurations: [a], backend_address_pool: a"}
	for _, list := range []balancerList{rules, natRules, natPools, outbound} {
		cases = append(cases, list.listItemCases()...)
		cases = append(cases, list.newCase("protocol", "protocol", newStringPair("Udp"), newStringPair("Tcp")))
	}
	for _, list := range []balancerList{rules, natRules} {
		cases = append(cases,
			list.newChildCase("frontend_ip_configuration", "frontendIPConfiguration", frontends),
			list.newNumberCase("frontend_port", "frontendPort", "81", "82"),
			list.newNumberCase("backend_port", "backendPort", "83", "84"),
			list.newNumberCase("idle_timeout", "idleTimeoutInMinutes", "10", "4"),
			list.newCase("enable_floating_ip", "enableFloatingIP", truePair, falsePair),
			list.newCase("enable_tcp_reset", "enableTcpReset", truePair, falsePair))
	}
	const frontendReference = `{"id": "<lb/new/frontendIPConfigurations/NAME>"}`
	first := strings.Replace(frontendReference, "NAME", "a", 1)
	second := strings.Replace(frontendReference, "NAME", "b", 1)
	return append(cases,
		rules.newChildCase("backend_address_pool", "backendAddressPool", pools),
		rules.newChildCase("probe", "probe", "probes"),
		rules.newCase("load_distribution", "loadDistribution", newStringPair("SourceIP"), newStringPair("Default")),
		rules.newCase("disable_outbound_snat", "disableOutboundSnat", truePair, falsePair),
		natPools.newChildCase("frontend_ip_configuration_name", "frontendIPConfiguration", frontends),
		natPools.newNumberCase("frontend_port_range_start", "frontendPortRangeStart", "11", "12"),
		natPools.newNumberCase("frontend_port_range_end", "frontendPortRangeEnd", "21", "22"),
		natPools.newNumberCase("backend_port", "backendPort", "23", "24"),
		outbound.newCase("frontend_ip_configurations", frontends,
			valuePair{"[a, b]", "[" + first + ", " + second + "]"}, valuePair{"[b]", "[" + second + "]"}),
		outbound.newChildCase("backend_address_pool", "backendAddressPool", pools),
		outbound.newNumberCase("allocated_outbound_ports", "allocatedOutboundPorts", "512", "0"),
		outbound.newNumberCase("idle_timeout_in_minutes", "idleTimeoutInMinutes", "120", "4"),
		outbound.newCase("enable_tcp_reset", "enableTcpReset", truePair, falsePair))
}
