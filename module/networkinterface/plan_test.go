package networkinterface

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/plantest"
)

func TestPlanOnExistingNIC(t *testing.T) {
	cloud := plantest.Cloud{
		"NETWORK/networkInterfaces/n": `{location: eastus, properties: {networkSecurityGroup: {id: NETWORK/networkSecurityGroups/n},
  ipConfigurations: [{name: main, properties: {primary: true, privateIPAddress: 10.0.0.4, privateIPAllocationMethod: Dynamic,
    subnet: {id: NETWORK/virtualNetworks/vnet/subnets/default}, publicIPAddress: {id: NETWORK/publicIPAddresses/copy}}}]}}`,
		"NETWORK/networkSecurityGroups/n": "{tags: {ansible_vm_nic: 'RG/n:n'}, properties: {securityRules: []}}",
		"NETWORK/publicIPAddresses/copy":  "tags: {ansible_vm_nic: 'rg/n:n'}",
		"NETWORK/publicIPAddresses/v2":    "sku: {name: StandardV2}",
		"NETWORK/virtualNetworks/vnet": `{location: eastus, properties: {subnets: [{name: default},
  {name: sql, properties: {delegations: [{name: d}]}}]}}`,
		"NETWORK/virtualNetworks/vnet/subnets/sql": "{}",
	}
	cloud.RunCases(t, NewModule(), plantest.NewID(arm.NIC, "n"), "name: n", []plantest.Case{
		{
			Name: "matching options",
			Task: "virtual_network: VNET, subnet: default, ip_configurations: [{name: MAIN, public_ip_name: copy}]",
		},
		{Name: "port", Task: "open_ports: [443]", Summaries: []string{"update security group n: open port 443 to *"}},
		{
			Name: "static address", Task: "ip_configurations: [{name: main, private_ip_allocation_method: Static}]",
			Summaries: []string{"update NIC n: ip_configurations[main].private_ip_allocation_method Dynamic -> Static"},
		},
		{Name: "no primary", Task: "ip_configurations: [{name: main, primary: false}]", Warning: "needs a primary"},
		{Name: "delegated subnet", Task: "subnet: sql", Error: "delegated"},
		{
			Name:  "subnet of another network",
			Task:  "virtual_network: vnet, subnet: other/default",
			Error: "is not in virtual_network",
		},
		{Name: "NAT gateway SKU", Task: "ip_configurations: [{name: main, public_ip_name: v2}]", Error: "StandardV2"},
		{
			Name:  "missing public IP by ID",
			Task:  "ip_configurations: [{name: main, public_ip_name: NETWORK/publicIPAddresses/missing}]",
			Error: "was not found",
		},
		{
			Name:      "copied owner tag",
			Task:      "state: absent",
			Summaries: []string{"delete NIC n", "delete security group n"},
		},
	})
}
