package modules

import (
	"fmt"
	"testing"

	"azure_rm_vm/tests/harness"
)

const publicBalancer = `{name: lb,
  frontend_ip_configurations: [{name: in, public_ip_address: in}, {name: out, public_ip_prefix: out}],
  backend_address_pools: [{name: blue}, {name: green}],
  probes: [{name: tcp, port: 80}, {name: http, port: 80, protocol: Http, request_path: /health}],
  load_balancing_rules: [{name: http, frontend_ip_configuration: in, backend_address_pool: blue, probe: tcp,
    frontend_port: 80}],
  inbound_nat_rules: [{name: ssh, frontend_ip_configuration: in, frontend_port: 2222, backend_port: 22}],
  outbound_rules: [{name: out, frontend_ip_configurations: [out], backend_address_pool: blue}]}`

var balancerModule = harness.UseModule("azure_rm_loadbalancer")

// newBalancerEnvironment returns a simulator with what a load balancer can refer to.
func newBalancerEnvironment(t *testing.T) *harness.Environment {
	t.Helper()
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/net", "eastus", "app", "data")
	environment.PutResource("group/shared", "{}")
	for _, id := range []string{"ip/in", "shared:ip/in", "prefix/out", "prefix/spare"} {
		environment.PutResource(id, "{}")
	}
	return environment
}

func TestLoadBalancerCreateAppliesDefaults(t *testing.T) {
	environment := newBalancerEnvironment(t)
	predicted := environment.RequireSuccess(balancerModule, publicBalancer, harness.Check)
	environment.AssertFields(predicted.JSON, "state.backend_address_pools.0.id: <lb/lb/backendAddressPools/blue>")
	environment.AssertFields(environment.RequireConvergence(balancerModule, publicBalancer).JSON, `{
		state.sku.name: Standard, state.backend_address_pools.0.id: <lb/lb/backendAddressPools/blue>,
		state.frontend_ip_configurations.1.public_ip_prefix.id: <prefix/out>,
		state.probes.0.protocol: Tcp, state.probes.0.interval_in_seconds: 15, state.probes.0.number_of_probes: 3,
		state.load_balancing_rules.0.protocol: Tcp, state.load_balancing_rules.0.backend_port: 80,
		state.outbound_rules.0.protocol: All}`)
	environment.AssertSingleRound(1, balancerModule, publicBalancer)
	environment.RequireNoChange(balancerModule, `{name: LB, backend_address_pools: [{name: GREEN}, {name: blue}],
		frontend_ip_configurations: [{name: in, public_ip_address: <ip/IN>}], probes: [{name: http}],
		outbound_rules: []}`)
}

func TestLoadBalancerOptionsConverge(t *testing.T) {
	environment := newBalancerEnvironment(t)
	environment.RequireSuccess(balancerModule, publicBalancer)
	for _, step := range []struct{ options, list, expected string }{
		{"frontend_ip_configurations: [{name: in, public_ip_address: <shared:ip/in>}]",
			"frontend_ip_configurations.0", "public_ip_address.id: <shared:ip/in>"},
		{"frontend_ip_configurations: [{name: out, public_ip_prefix: spare}]",
			"frontend_ip_configurations.1", "public_ip_prefix.id: <prefix/spare>"},
		{"frontend_ip_configurations: [{name: out, public_ip_address: in}]",
			"frontend_ip_configurations.1", "{public_ip_prefix: null, public_ip_address.id: <ip/in>}"},
		{"probes: [{name: http, port: 443, protocol: Https, request_path: /Health, interval: 5, fail_count: 4}]",
			"probes.1",
			"{port: 443, protocol: Https, request_path: /Health, interval_in_seconds: 5, number_of_probes: 4}"},
		{"probes: [{name: http, request_path: /health}]", "probes.1", "request_path: /health"},
		{"probes: [{name: http, protocol: Tcp}]", "probes.1", "{request_path: null, port: 443, number_of_probes: 4}"},
		{`load_balancing_rules: [{name: http, frontend_ip_configuration: out, backend_address_pool: green, probe: http,
			frontend_port: 81, backend_port: 8080, protocol: Udp, load_distribution: SourceIP, idle_timeout: 10,
			enable_floating_ip: true, enable_tcp_reset: true, disable_outbound_snat: true}]`, "load_balancing_rules.0",
			`{frontend_ip_configuration.id: <lb/lb/frontendIPConfigurations/out>, probe.id: <lb/lb/probes/http>,
			backend_address_pool.id: <lb/lb/backendAddressPools/green>, frontend_port: 81, backend_port: 8080,
			protocol: Udp,
			load_distribution: SourceIP, idle_timeout_in_minutes: 10, enable_floating_ip: true, enable_tcp_reset: true,
			disable_outbound_snat: true}`},
		{`inbound_nat_rules: [{name: ssh, frontend_ip_configuration: out, frontend_port: 2223, backend_port: 23,
			protocol: Udp,
			idle_timeout: 9, enable_floating_ip: true, enable_tcp_reset: true}]`, "inbound_nat_rules.0",
			`{frontend_ip_configuration.id: <lb/lb/frontendIPConfigurations/out>, frontend_port: 2223, backend_port: 23,
			protocol: Udp, idle_timeout_in_minutes: 9, enable_floating_ip: true, enable_tcp_reset: true}`},
		{`outbound_rules: [{name: out, frontend_ip_configurations: [out, in], backend_address_pool: green, protocol: Tcp,
			allocated_outbound_ports: 512, enable_tcp_reset: true, idle_timeout_in_minutes: 120}]`, "outbound_rules.0",
			`{frontend_ip_configurations.1.id: <lb/lb/frontendIPConfigurations/in>, protocol: Tcp, enable_tcp_reset: true,
			backend_address_pool.id: <lb/lb/backendAddressPools/green>, allocated_outbound_ports: 512,
			idle_timeout_in_minutes: 120}`},
		{`{inbound_nat_rules: [{name: ssh, state: absent}], inbound_nat_pools: [{name: ssh,
			frontend_ip_configuration_name: in,
			frontend_port_range_start: 5000, frontend_port_range_end: 5010, backend_port: 22}]}`, "inbound_nat_pools.0",
			"{protocol: Tcp, frontend_port_range_start: 5000}"},
		{`inbound_nat_pools: [{name: ssh, frontend_ip_configuration_name: out, frontend_port_range_start: 6000,
			frontend_port_range_end: 6010, backend_port: 23, protocol: Udp}]`, "inbound_nat_pools.0",
			`{frontend_ip_configuration.id: <lb/lb/frontendIPConfigurations/out>, frontend_port_range_start: 6000,
			frontend_port_range_end: 6010, backend_port: 23, protocol: Udp}`},
		{"backend_address_pools: [{name: blue, state: absent}]", "backend_address_pools.0", "name: green"},
		{"arm_overrides: {properties: {probes: [{name: tcp, properties: {probeThreshold: 3}}]}}", "probes.0",
			"probe_threshold: 3"},
	} {
		result := environment.RequireConvergence(balancerModule, "name: lb", step.options)
		environment.AssertFields(result.GetValue("state."+step.list).(map[string]any), step.expected)
	}
}

func TestInternalLoadBalancerAddressesConverge(t *testing.T) {
	environment := newBalancerEnvironment(t)
	for _, step := range []struct{ frontend, expected string }{
		{"subnet: <vnet/net/subnets/app>, zones: [2, 1]",
			"{private_ip_address: 10.0.0.4, private_ip_allocation_method: Dynamic}"},
		{"private_ip_allocation_method: Static, zones: [1, 2]",
			"{private_ip_address: 10.0.0.4, private_ip_allocation_method: Static}"},
		{"private_ip_allocation_method: Dynamic, subnet: net/data", "{private_ip_address: 10.0.1.4, zones: ['2', '1']}"},
		{"private_ip_address: 10.0.1.9", "{private_ip_address: 10.0.1.9, private_ip_allocation_method: Static}"},
	} {
		result := environment.RequireConvergence(balancerModule,
			"{name: lb, frontend_ip_configurations: [{name: in, "+step.frontend+"}]}")
		environment.AssertFields(result.GetObjects("state.frontend_ip_configurations")[0], step.expected)
	}
	for frontend, message := range map[string]string{
		"name: in, zones: [3]":                                             "zones",
		"name: in, private_ip_address: 10.0.0.9":                           "10.0.1.0/24",
		"name: in, private_ip_address: 10.0.1.2":                           "reserve",
		"name: public, public_ip_address: in":                              "both",
		"name: new, subnet: net/app, private_ip_allocation_method: Static": "private_ip_address",
	} {
		environment.RequireValidationError(message, balancerModule,
			"{name: lb, frontend_ip_configurations: [{"+frontend+"}]}")
	}
}

func TestLoadBalancerUpdateRetainsUnmanagedFieldsAndTags(t *testing.T) {
	environment := newBalancerEnvironment(t)
	environment.PutResource("ip/west", "location: westus")
	const natRule = `{protocol: Tcp, frontendPortRangeStart: 5000, frontendPortRangeEnd: 5010, backendPort: 22,
		frontendIPConfiguration: {id: <lb/lb/frontendIPConfigurations/in>},
		backendAddressPool: {id: <lb/lb/backendAddressPools/ips>}}`
	environment.PutResource("lb/lb", `{location: westus, tags: {team: web}, properties: {
		frontendIPConfigurations: [{name: in, properties: {publicIPAddress: {id: <ip/west>}}}],
		backendAddressPools: [{name: ips, properties: {loadBalancerBackendAddresses: [{name: a}]}}],
		probes: [{name: tcp, properties: {protocol: Tcp, port: 80, probeThreshold: 4, intervalInSeconds: 7}}],
		inboundNatRules: [{name: ssh, properties: `+natRule+`}]}}`)
	environment.RequireConvergence(balancerModule,
		"{name: lb, tags: {env: prod}, backend_address_pools: [{name: ips}], probes: [{name: tcp, port: 81}]}")
	environment.AssertResourceFields("lb/lb", `{location: westus, tags: {team: web, env: prod},
		properties.backendAddressPools.0.properties.loadBalancerBackendAddresses: [{name: a}],
		properties.probes.0.properties.probeThreshold: 4, properties.probes.0.properties.intervalInSeconds: 7,
		properties.inboundNatRules.0.properties.frontendPortRangeEnd: 5010}`)
}

func TestLoadBalancerRejectsInvalidInput(t *testing.T) {
	environment := newBalancerEnvironment(t)
	environment.RequireSuccess(balancerModule, publicBalancer)
	for options, message := range map[string]string{
		"sku: Basic":              "sku",
		"{name: new, sku: Basic}": "retired",
		"frontend_ip_configurations: [{name: new, public_ip_address: in, subnet: net/app}]": "one of",
		"frontend_ip_configurations: [{name: new, public_ip_address: " +
			"in}]": "frontend_ip_configurations[in]",
		"backend_address_pools: [{name: blue, state: absent}]":                 "load_balancing_rules[http]",
		"backend_address_pools: [{name: a/b}]":                                 "a/b",
		"probes: [{name: tcp, port: 0}]":                                       "1 to 65535",
		"load_balancing_rules: [{name: http, frontend_ip_configuration: out}]": "prefix",
		"outbound_rules: [{name: out, frontend_ip_configurations: [in]}]":      "disable_outbound_snat",
		"outbound_rules: [{name: out, allocated_outbound_ports: 100}]":         "multiple of 8",
	} {
		environment.RequireValidationError(message, balancerModule, "name: lb", options)
	}
	environment.PutResource("nic/member",
		`properties: {ipConfigurations: [{name: a, properties: {subnet: {id: <vnet/net/subnets/app>},
		publicIPAddress: {id: <shared:ip/in>},
		loadBalancerBackendAddressPools: [{id: <lb/lb/backendAddressPools/green>}]}}]}`)
	for options, message := range map[string]string{
		"load_balancing_rules: [{name: http, probe: misspelt}]":                       "misspelt",
		"load_balancing_rules: [{name: new, frontend_port: 81}]":                      "frontend_ip_configuration",
		"frontend_ip_configurations: [{name: in, public_ip_address: missing}]":        "missing",
		"frontend_ip_configurations: [{name: in, public_ip_address: <shared:ip/in>}]": "NIC member",
		"backend_address_pools: [{name: green, state: absent}]":                       "NIC member",
	} {
		result := environment.RequireFailure(balancerModule, "name: lb", options)
		environment.AssertContains(result, "msg", message)
		environment.AssertWrites(result)
	}
	environment.AssertWarning(environment.RequireConvergence(balancerModule, "name: lb", harness.Absent), "NIC member")
}

func TestParallelLoadBalancerTasksRetainEachOther(t *testing.T) {
	environment := newBalancerEnvironment(t)
	var tasks [][]any
	for index := range 4 {
		tasks = append(tasks, []any{balancerModule,
			fmt.Sprintf("{name: lb, probes: [{name: p%d, port: 8%[1]d}]}", index)})
	}
	requireParallelSuccess(environment, tasks...)
	environment.AssertEqual("probe count", len(environment.RequireResource("lb/lb").GetObjects("properties.probes")), 4)
}
