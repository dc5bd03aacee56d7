package takeover

import "testing"

func TestResourceGroupTakeover(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("nsg/web", "tags: {env: prod}")
	assertTakeover(
		t,
		environment,
		takeoverTask{
			module:  "azure_rm_resourcegroup",
			options: "{name: app, location: West Europe, tags: {env: prod}}",
		},
		takeoverTask{module: "azure_rm_resourcegroup_info", options: "list_resources: true"},
	)
}

func TestVirtualNetworkAndSubnetTakeover(t *testing.T) {
	environment := newEnvironment(t)
	for _, id := range []string{"nsg/web", "routes/hub", "nat/out"} {
		environment.PutResource(id, "{}")
	}
	assertTakeover(t, environment,
		takeoverTask{module: "azure_rm_virtualnetwork", intendedDifferences: `state\.etag`, options: `{name: net,
			address_prefixes: [10.0.0.0/16], dns_servers: [10.0.0.53], flow_timeout_in_minutes: 10, tags: {env: prod}}`},
		takeoverTask{module: "azure_rm_subnet", options: `{virtual_network: net, name: app, address_prefix: 10.0.0.0/24,
			security_group: web, route_table: hub, nat_gateway: out, service_endpoints: [{service: Microsoft.Storage}]}`},
		takeoverTask{module: "azure_rm_subnet", options: `{virtual_network: net, name: web,
			address_prefixes: [10.0.1.0/24, 10.0.2.0/24], delegations: [{name: web, serviceName: Microsoft.Web/serverFarms}]}`},
		takeoverTask{module: "azure_rm_virtualnetwork_info", options: "list_usage: true"},
		takeoverTask{module: "azure_rm_subnet_info", options: "virtual_network_name: net"})
}

func TestLoadBalancerTakeover(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("ip/in", "{}")
	environment.PutNetwork("vnet/net", "eastus", "app")
	assertTakeover(t, environment,
		takeoverTask{module: "azure_rm_loadbalancer", options: `{name: public, sku: Standard, tags: {env: prod},
			frontend_ip_configurations: [{name: in, public_ip_address: in}], backend_address_pools: [{name: web}],
			probes: [{name: http, port: 80, protocol: Http, request_path: /health}],
			load_balancing_rules: [{name: http, frontend_ip_configuration: in, backend_address_pool: web, probe: http,
				frontend_port: 80, backend_port: 8080, disable_outbound_snat: true}],
			inbound_nat_rules: [{name: ssh, frontend_ip_configuration: in, frontend_port: 2222, backend_port: 22}],
			outbound_rules: [{name: out, frontend_ip_configurations: [in], backend_address_pool: web, protocol: All}]}`},
		takeoverTask{module: "azure_rm_loadbalancer", options: `{name: internal, sku: Standard,
			frontend_ip_configurations: [{name: in, subnet: <vnet/net/subnets/app>, private_ip_address: 10.0.0.9,
				private_ip_allocation_method: Static, zones: [1, 2]}],
			inbound_nat_pools: [{name: ssh, frontend_ip_configuration_name: in, frontend_port_range_start: 5000,
				frontend_port_range_end: 5010, backend_port: 22}]}`},
		takeoverTask{module: "azure_rm_loadbalancer_info", options: "{}"})
}

func TestAvailabilitySetTakeover(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("ppg/near", "{}")
	assertTakeover(
		t,
		environment,
		takeoverTask{
			module: "azure_rm_availabilityset",
			options: `{name: web, sku: Aligned, platform_fault_domain_count: 2,
			proximity_placement_group: near, tags: {env: prod}}`,
		},
		takeoverTask{module: "azure_rm_availabilityset", options: "{name: classic, tags: {env: prod}}"},
		takeoverTask{module: "azure_rm_availabilityset_info", options: "{}"},
	)
}
