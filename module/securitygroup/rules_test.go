package securitygroup

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/plantest"
)

func TestPlanRulesOfExistingGroup(t *testing.T) {
	cloud := plantest.Cloud{"NETWORK/networkSecurityGroups/g": `{location: eastus, properties: {securityRules: [
  {name: ssh, properties: {priority: 100, direction: Inbound, destinationPortRange: "22", sourceAddressPrefix: 192.0.2.1/32}},
  {name: azure_rm_nic_tcp_80, properties: {priority: 1000, direction: Inbound, destinationPortRange: "80"}}]}}`}
	update := func(details string) []string { return []string{"update security group g: " + details} }
	cloud.RunCases(t, NewModule(), plantest.NewID(arm.SecurityGroup, "g"), "name: g", []plantest.Case{
		{
			Name: "other notation",
			Task: "rules: [{name: SSH, destination_port_range: [22], source_address_prefix: 192.0.2.1}]",
		},
		{
			Name:      "port",
			Task:      "rules: [{name: ssh, destination_port_range: 2222}]",
			Summaries: update("rules[ssh].destination_port_range 22 -> 2222"),
		},
		{
			Name:      "priority of other direction",
			Task:      "rules: [{name: out, priority: 100, direction: Outbound}]",
			Summaries: update("add rule out"),
		},
		{Name: "priority in use", Task: "rules: [{name: web, priority: 100, access: Deny}]", Error: "ssh and web"},
		{Name: "priority only", Task: "rules: [{name: shh, priority: 101}]", Error: "all inbound traffic"},
		{
			Name:  "purge of open_ports rule",
			Task:  "purge_rules: true, rules: [{name: ssh}]",
			Error: "azure_rm_nic_tcp_80",
		},
		{
			Name:      "purge",
			Task:      "purge_rules: true, rules: [{name: azure_rm_nic_tcp_80}]",
			Summaries: update("remove rule ssh"),
		},
	})
}
