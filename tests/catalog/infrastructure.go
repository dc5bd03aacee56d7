package catalog

import "azure_rm_vm/tests/harness"

func init() {
	register(Entry{
		Module:     "azure_rm_availabilityset",
		ResourceID: "avset/web",
		Seed:       func(e *harness.Environment) { e.PutResource("ppg/near", "{}") },
		Identity:   "name: web",
		Create:     "{sku: Classic, platform_fault_domain_count: 2, tags: {env: test}}",
		Updates:    []string{"tags: {env: prod}", "sku: Aligned", "proximity_placement_group: near"},
		Info:       "name: web",
		InfoPath:   "ansible_info.azure_availabilitysets.0",
	})
	register(Entry{
		Module:     "azure_rm_resourcegroup",
		ResourceID: "group/app",
		Identity:   "name: app",
		Create:     "{location: eastus, tags: {env: test}}",
		Updates:    []string{"tags: {env: prod}", "{tags: {team: web}, append_tags: false}"},
		Info:       "{name: app, list_resources: true}",
		InfoPath:   "resourcegroups.0",
	})
	register(Entry{
		Module:     "azure_rm_virtualnetwork",
		ResourceID: "vnet/net",
		Identity:   "name: net",
		Create: "{address_prefixes: [10.0.0.0/16], dns_servers: [10.0.0.4], flow_timeout_in_minutes: 10, tags: " +
			"{env: test}}",
		Updates:  []string{"tags: {env: prod}", "address_prefixes: [10.1.0.0/16]", "purge_dns_servers: true"},
		Info:     "{name: net, list_usage: true}",
		InfoPath: "virtualnetworks.0",
	})
	register(Entry{
		Module:     "azure_rm_subnet",
		ResourceID: "vnet/net/subnets/app",
		Seed: func(e *harness.Environment) {
			e.PutNetwork("vnet/net", "eastus", "default")
			e.PutResource("nsg/web", "{}")
			e.PutResource("routes/hub", "{}")
		},
		Identity: "{virtual_network_name: net, name: app}",
		Create:   "{address_prefix: 10.0.1.0/24, security_group: web, service_endpoints: [{service: Microsoft.Storage}]}",
		Updates: []string{
			"route_table: hub", "address_prefixes: [10.0.1.0/24, 10.0.2.0/24]",
			"delegations: [{name: web, serviceName: Microsoft.Web/serverFarms}]",
		},
		Info:     "{virtual_network_name: net, name: app}",
		InfoPath: "subnets.0",
	})
	register(Entry{
		Module:     "azure_rm_loadbalancer",
		ResourceID: "lb/front",
		Seed: func(e *harness.Environment) {
			e.PutResource("ip/in", "{}")
			e.PutResource("prefix/out", "{}")
		},
		Identity: "name: front",
		Create: `{tags: {env: test}, backend_address_pools: [{name: web}], probes: [{name: tcp, port: 80}],
  frontend_ip_configurations: [{name: in, public_ip_address: in}, {name: out, public_ip_prefix: out}],
  load_balancing_rules: [{name: http, frontend_ip_configuration: in, backend_address_pool: web, probe: tcp,
    frontend_port: 80}],
  outbound_rules: [{name: out, frontend_ip_configurations: [out], backend_address_pool: web}]}`,
		Updates: []string{
			"tags: {env: prod}", "probes: [{name: tcp, port: 8080}]", "backend_address_pools: [{name: spare}]",
			"outbound_rules: [{name: out, state: absent}]",
		},
		Info:     "name: front",
		InfoPath: "loadbalancers.0",
	})
}
