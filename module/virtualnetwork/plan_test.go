package virtualnetwork

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/plantest"
)

func TestPlanExistingNetwork(t *testing.T) {
	cloud := plantest.Cloud{
		"NETWORK/virtualNetworks/net": `{location: eastus, properties: {
			addressSpace: {addressPrefixes: [10.0.0.0/16, 10.1.0.0/16]}, dhcpOptions: {dnsServers: [10.0.0.4, 10.0.0.5]},
			subnets: [{name: app, properties: {addressPrefix: 10.0.0.0/24,
			  ipConfigurations: [{id: NETWORK/networkInterfaces/web/ipConfigurations/a}]}}]}}`,
	}
	cloud.RunCases(t, NewModule(), plantest.NewID(arm.VirtualNetwork, "net"), "name: net", []plantest.Case{
		{Name: "subset of the ranges", Task: "address_prefixes: [10.1.0.0/16]"},
		{Name: "purge in another order", Task: "address_prefixes: [10.1.0.0/16, 10.0.0.0/16], purge: true"},
		{
			Name: "purge of an unused range", Task: "address_prefixes: [10.0.0.0/16], purge: true",
			Summaries: []string{"update virtual network net: address_prefixes_cidr [10.0.0.0/16, " +
				"10.1.0.0/16] -> [10.0.0.0/16]"},
		},
		{
			Name: "purge of a used range", Task: "address_prefixes: [10.1.0.0/16], purge: true",
			Error: "subnet app has 10.0.0.0/24",
		},
		{
			Name: "DNS order", Task: "dns_servers: [10.0.0.5, 10.0.0.4]",
			Summaries: []string{"update virtual network net: dns_servers [10.0.0.4, 10.0.0.5] -> [10.0.0.5, 10.0.0.4]"},
		},
		{
			Name: "DNS purge", Task: "purge_dns_servers: true",
			Summaries: []string{"update virtual network net: dns_servers [10.0.0.4, 10.0.0.5] -> []"},
		},
		{Name: "deletion in use", Task: "state: absent", Error: "in use by NIC web"},
	})
}
