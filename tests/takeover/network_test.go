package takeover

import "testing"

func TestSecurityGroupTakeover(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("asg/app", "{}")
	assertTakeover(
		t,
		environment,
		takeoverTask{
			module: "azure_rm_securitygroup",
			options: `{name: front, tags: {env: prod}, purge_rules: true, rules: [
			{name: web, priority: 100, protocol: Tcp, destination_port_range: [80, 443], source_address_prefix: [10.0.0.0/8]},
			{name: ssh, priority: 101, protocol: TCP, destination_port_range: 22, description: Administration},
			{name: app, priority: 102, source_application_security_groups: [app]},
			{name: all, priority: 103}]}`,
		},
		takeoverTask{module: "azure_rm_securitygroup_info", options: "tags: [env]"},
	)
}

func TestPublicIPTakeover(t *testing.T) {
	assertTakeover(
		t,
		newEnvironment(t),
		takeoverTask{module: "azure_rm_publicipprefix", intendedDifferences: `state\.(public_ip_addresses|etag)`,
			options: `{name: range, tags: {env: prod}, prefix_length: 30, public_ip_address_version: IPV4, zones: [1],
				sku: {name: Standard, tier: Regional}, ip_tags: [{ip_tag_type: RoutingPreference, tag: Internet}]}`},
		takeoverTask{module: "azure_rm_publicipaddress", options: `{name: front, tags: {env: prod}, sku: Standard,
			allocation_method: static, domain_name: shop, reverse_fqdn: shop.eastus.cloudapp.azure.com., idle_timeout: 10, zones: [1],
			public_ip_prefix: {id: <prefix/range>}, ip_tags: [{type: RoutingPreference, value: Internet}]}`},
		takeoverTask{
			module:  "azure_rm_publicipaddress",
			options: "{name: plain, tags: {env: prod}, allocation_method: Static}",
		},
		takeoverTask{module: "azure_rm_publicipaddress_info", options: "{}"},
		takeoverTask{module: "azure_rm_publicipprefix_info", options: "name: range"},
	)
}
