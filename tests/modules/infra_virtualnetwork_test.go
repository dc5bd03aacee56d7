package modules

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

var (
	virtualNetworkModule     = harness.UseModule("azure_rm_virtualnetwork")
	virtualNetworkInfoModule = harness.UseModule("azure_rm_virtualnetwork_info")
)

func TestVirtualNetworkOptionsConverge(t *testing.T) {
	environment := newEnvironment(t)
	for _, step := range []struct{ options, expected string }{
		{"{address_prefixes: [10.0.0.0/16], dns_servers: [10.0.0.4, 10.0.0.5], flow_timeout_in_minutes: 10}",
			"{state.address_prefixes: [10.0.0.0/16], state.flow_timeout_in_minutes: 10, check_mode: false}"},
		{"address_prefixes_cidr: [10.1.0.0/16, 'FD00:0::/48']",
			"state.address_prefixes: [10.0.0.0/16, 10.1.0.0/16, 'fd00::/48']"},
		{"{address_prefixes: [10.0.0.0/16], purge: true}", "state.address_prefixes: [10.0.0.0/16]"},
		{"{address_prefixes: [10.2.0.0/16, 10.0.0.0/16], purge_address_prefixes: true}",
			"state.address_prefixes: [10.2.0.0/16, 10.0.0.0/16]"},
		{"dns_servers: [10.0.0.5, 10.0.0.4]", "state.dns_servers: [10.0.0.5, 10.0.0.4]"},
		{"flow_timeout_in_minutes: '20'", "{state.flow_timeout_in_minutes: 20, state.dns_servers: [10.0.0.5, 10.0.0.4]}"},
		{"purge_dns_servers: true", "state.dns_servers: null"},
		{"state: absent", "{state.status: Deleted, state.name: net}"},
	} {
		result := environment.RequireConvergence(virtualNetworkModule, "name: net", step.options)
		environment.AssertFields(result.JSON, step.expected)
	}
}

func TestVirtualNetworkRejectsInvalidInput(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/net", "eastus", "app")
	for options, message := range map[string]string{
		"address_prefixes: [10.0.0.1/16]":                    "10.0.0.0/16",
		"address_prefixes: [10.0.0.0]":                       "CIDR",
		"purge: true":                                        "address_prefixes_cidr",
		"{address_prefixes: [], purge: true}":                "address_prefixes_cidr",
		"{address_prefixes: [10.9.0.0/16], purge: true}":     "subnet app",
		"dns_servers: [dns.example.com]":                     "dns.example.com",
		"{dns_servers: [10.0.0.4], purge_dns_servers: true}": "purge_dns_servers",
		"flow_timeout_in_minutes: 31":                        "4 to 30",
		"location: westus":                                   "westus",
	} {
		environment.RequireValidationError(message, virtualNetworkModule, "name: net", options)
	}
	environment.RequireNoChange(virtualNetworkModule, "{name: net, dns_servers: []}")
}

func TestVirtualNetworkUpdateRetainsConcurrentSubnetAndUnmanagedFields(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/net", "westus", "app")
	environment.EditResource("vnet/net", "properties.encryption: {enabled: true}")
	runBeforeFirstWrite(environment, func() {
		environment.PutResource("vnet/net/subnets/late", "properties: {addressPrefix: 10.0.9.0/24}")
	})
	environment.RequireSuccess(virtualNetworkModule, "{name: net, dns_servers: [10.0.0.4]}")
	environment.AssertResourceFields("vnet/net", `{location: westus, properties.encryption.enabled: true,
		properties.subnets.0.name: app, properties.subnets.1.name: late, properties.dhcpOptions.dnsServers: [10.0.0.4]}`)
}

func TestVirtualNetworkWaitsForUpdateAndRepairsFailure(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/net", "eastus")
	task := []any{virtualNetworkModule, "{name: net, flow_timeout_in_minutes: 10}"}
	environment.Inject(armsim.Fault{Kind: armsim.FailOperation, Method: http.MethodPut})
	environment.RequireFailure(task...)
	environment.AssertFields(environment.RequireConvergence(task...).JSON, "state.provisioning_state: Succeeded")

	environment.Configure(func(s *armsim.Settings) {
		s.Timings = map[armsim.Operation]armsim.Timing{armsim.WriteNetwork: {Polls: 1}}
	})
	body := environment.RequireResource("vnet/net")
	environment.RequireNoError(environment.Begin(http.MethodPut, harness.ExpandID("vnet/net"), body))
	finishOperationsAfterFirstRead(environment, "vnet/net")
	result := environment.RequireSuccess(virtualNetworkModule, "{name: net, flow_timeout_in_minutes: 12}")
	environment.AssertWrites(result, "PUT vnet/net")
}

func TestVirtualNetworkDeleteNamesConsumersAndAcceptsMissingGroup(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: "web"}))
	result := environment.RequireFailure(virtualNetworkModule, "name: vnet", harness.Absent)
	environment.AssertContains(result, "msg", "NIC web01")
	environment.AssertWrites(result)
	environment.RequireNoChange(virtualNetworkModule, "{name: vnet, resource_group: missing}", harness.Absent)
}

func TestVirtualNetworkWith500SubnetsNeedsConstantRequests(t *testing.T) {
	environment := newEnvironment(t)
	var subnets []string
	for index := range 500 {
		subnets = append(subnets, fmt.Sprintf("{name: s%d, properties: {addressPrefix: 10.%d.%d.0/24}}", index,
			index/256, index%256))
	}
	environment.PutResource("vnet/net", "properties: {addressSpace: {addressPrefixes: [10.0.0.0/8]}, subnets: ["+
		strings.Join(subnets, ", ")+"]}")
	environment.AssertSingleRound(1, virtualNetworkModule, "{name: net, address_prefixes: [10.0.0.0/8]}")
	environment.AssertSingleRound(1, subnetModule, "{virtual_network: net, name: s499, address_prefix: 10.1.243.0/24}")

	created := environment.RequireSuccess(
		subnetModule,
		"{virtual_network: net, name: last, address_prefix: 10.9.0.0/24}",
	)
	environment.AssertWrites(created, "PUT vnet/net/subnets/last")
	environment.AssertMaxRequests(created, 6)
	info := environment.RequireNoChange(subnetInfoModule, "virtual_network_name: net")
	environment.AssertEqual("subnet count", len(info.GetObjects("subnets")), 501)
	environment.AssertMaxRequests(info, 1)
}

func TestVirtualNetworkInfoReturnsSubnetsAndUsage(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/net", "eastus", "app")
	environment.PutNetwork("vnet/other", "eastus")
	environment.MergeTags("vnet/net", "empty: ''")
	result := environment.RequireNoChange(virtualNetworkInfoModule, "resource_group: "+harness.Omit,
		"{tags: [empty], list_usage: true}")
	environment.AssertFields(result.JSON, `{virtualnetworks.1: null, virtualnetworks.0.resource_group: rg,
		virtualnetworks.0.subnets.0.address_prefix: 10.0.0.0/24, virtualnetworks.0.usages.0.limit: 251}`)
}
