package takeover

import "testing"

func TestNetworkInterfaceTakeover(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/vnet", "eastus", "default")
	environment.PutResource("asg/app", "{}")
	environment.PutResource("ip/shop", "{}")
	environment.PutResource("lb/lb", "properties: {backendAddressPools: [{name: blue}]}")
	const module = "azure_rm_networkinterface"
	assertTakeover(
		t,
		environment,
		takeoverTask{
			module:  module,
			options: "{name: plain, tags: {env: prod}, virtual_network: vnet, subnet: default}",
		},
		takeoverTask{
			module: module,
			options: `{name: front, tags: {env: prod}, virtual_network: {name: vnet, resource_group: rg},
			subnet_name: default, open_ports: [80, 443], dns_servers: [10.0.0.53], ip_forwarding: true, ip_configurations: [
				{name: main, primary: true, public_ip_address_name: shop, public_ip_allocation_method: Static,
					application_security_groups: [app], load_balancer_backend_address_pools: [{name: blue, load_balancer: lb}]},
				{name: extra, private_ip_address: 10.0.0.20, private_ip_allocation_method: Static}]}`,
		},
		takeoverTask{module: module + "_info", options: "{}"},
	)
}
