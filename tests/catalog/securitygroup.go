package catalog

import "azure_rm_vm/tests/harness"

func init() {
	register(Entry{
		Module:     "azure_rm_securitygroup",
		ResourceID: "nsg/front",
		Seed:       func(e *harness.Environment) { e.PutResource("asg/app", "{}") },
		Identity:   "name: front",
		Create: `{tags: {env: test}, rules: [
			{name: ssh, priority: 100, protocol: Tcp, destination_port_range: 22, source_address_prefix: 203.0.113.0/24},
			{name: web, priority: 110, destination_port_range: [80, 443], destination_application_security_groups: [app]}]}`,
		Updates: []string{
			"tags: {env: prod}",
			"rules: [{name: ssh, source_address_prefix: [192.0.2.1, 192.0.2.2]}]",
			"rules: [{name: smtp, priority: 100, direction: Outbound, access: Deny, destination_port_range: 25}]",
			"rules: [{name: web, state: absent}]",
		},
		Info:     "name: front",
		InfoPath: "securitygroups.0",
	})
}
