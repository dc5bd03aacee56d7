package catalog

import "azure_rm_vm/tests/harness"

func init() {
	register(Entry{
		Module:     "azure_rm_networkinterface",
		ResourceID: "nic/front",
		Seed: func(e *harness.Environment) {
			e.PutNetwork("vnet/vnet", "eastus", "default")
			e.PutResource("asg/app", "{}")
		},
		Identity: "name: front",
		Create: `{tags: {env: test}, virtual_network: vnet, subnet: default, open_ports: [22], ip_configurations: [
			{name: main, private_ip_address: 10.0.0.10, public_ip_name: front, application_security_groups: [app]}]}`,
		Updates: []string{
			"tags: {env: prod}", "dns_servers: [10.0.0.53]", "open_ports: [443]", "ip_configurations: [{name: extra}]",
		},
		Info:     "name: front",
		InfoPath: "networkinterfaces.0",
	})
}
