package loadbalancer

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/plantest"
)

func TestPlanExistingLoadBalancer(t *testing.T) {
	cloud := plantest.Cloud{
		"NETWORK/loadBalancers/lb": `{location: eastus, sku: {name: Standard}, properties: {
			frontendIPConfigurations: [{name: in, properties: {publicIPAddress: {id: NETWORK/publicIPAddresses/in}}}],
			backendAddressPools: [{name: web}], probes: [{name: tcp, properties: {protocol: Tcp, port: 80}}],
			loadBalancingRules: [{name: http, properties: {protocol: Tcp, frontendPort: 80, backendPort: 80,
			  frontendIPConfiguration: {id: NETWORK/loadBalancers/lb/frontendIPConfigurations/in},
			  backendAddressPool: {id: NETWORK/loadBalancers/lb/backendAddressPools/web}}}],
			inboundNatRules: [], inboundNatPools: [], outboundRules: []}}`,
		"NETWORK/publicIPPrefixes/used": "properties: {publicIPAddresses: [{id: NETWORK/publicIPAddresses/vm}]}",
	}
	cloud.RunCases(t, NewModule(), plantest.NewID(arm.LoadBalancer, "lb"), "name: lb", []plantest.Case{
		{Name: "item by name only", Task: "load_balancing_rules: [{name: HTTP}]"},
		{
			Name: "one suboption", Task: "probes: [{name: tcp, port: 81}]",
			Summaries: []string{"update load balancer lb: probes[tcp].port 80 -> 81"},
		},
		{
			Name: "removal with its rule", Task: `backend_address_pools: [{name: web, state: absent}],
			load_balancing_rules: [{name: http, state: absent}]`,
			Summaries: []string{"update load balancer lb: remove pool web, remove load balancing rule http"},
		},
		{
			Name: "removal without its rule", Task: "backend_address_pools: [{name: web, state: absent}]",
			Error: "load_balancing_rules[http] uses it",
		},
		{Name: "duplicate name", Task: "probes: [{name: tcp}, {name: TCP}]", Error: "twice"},
		{
			Name: "HTTP probe without a path", Task: "probes: [{name: tcp, protocol: Http}]",
			Error: "needs request_path",
		},
		{
			Name: "TCP probe with a path", Task: "probes: [{name: tcp, request_path: /}]",
			Error: "cannot have the request_path",
		},
		{
			Name: "front end without an address", Task: "frontend_ip_configurations: [{name: new}]",
			Error: "would need one of",
		},
		{
			Name:  "zones on a public front end",
			Task:  "frontend_ip_configurations: [{name: new, public_ip_prefix: used, zones: [1]}]",
			Error: "Remove zones",
		},
		{
			Name: "prefix with addresses", Task: "frontend_ip_configurations: [{name: new, public_ip_prefix: used}]",
			Error: "in use by public IP vm",
		},
		{
			Name: "front-end port conflict", Task: `inbound_nat_pools: [{name: ssh, frontend_ip_configuration_name: in,
			frontend_port_range_start: 70, frontend_port_range_end: 90, backend_port: 22}]`,
			Error: "both use Tcp port 80 of frontend_ip_configurations[in]",
		},
		{
			Name: "same port with another protocol",
			Task: `inbound_nat_rules: [{name: udp, frontend_ip_configuration: in,
			frontend_port: 80, backend_port: 80, protocol: Udp}]`,
			Summaries: []string{"update load balancer lb: add NAT rule udp"},
		},
		{
			Name: "backend port conflict", Task: `load_balancing_rules: [{name: alt, frontend_ip_configuration: in,
			backend_address_pool: web, frontend_port: 81, backend_port: 80}]`,
			Error: "both use Tcp port 80 of backend_address_pools[web]",
		},
		{
			Name:  "every port on a public front end",
			Task:  "load_balancing_rules: [{name: http, frontend_port: 0, protocol: All}]",
			Error: "internal front end",
		},
		{
			Name: "two outbound rules on one front end",
			Task: `outbound_rules: [{name: a, frontend_ip_configurations: [in], backend_address_pool: web},
			{name: b, frontend_ip_configurations: [in], backend_address_pool: web, protocol: Udp}]`,
			Error: "for outbound Udp",
		},
	})
}
