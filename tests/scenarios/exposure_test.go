package scenarios

import (
	"maps"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	officeOnly = "allowed_sources: [203.0.113.0/24]"
	noPublicIP = "public_ip_allocation_method: Disabled"
)

// removeAllTags replaces the tags of the resources ids, as another tool would.
func (f fixture) removeAllTags(ids ...string) {
	for _, id := range ids {
		f.EditResource(id, "tags: {}")
	}
}

func TestRestrictionsHoldWithoutOwnerTag(t *testing.T) {
	for name, loseTags := range map[string]func(fixture){
		"all tags replaced": func(f fixture) { f.removeAllTags("nic/web01", "nsg/web01", "ip/web01") },
		"retained by a delete": func(f fixture) {
			f.RequireSuccess(harness.Absent, "remove_on_absent: [os_disk]")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.RequireSuccess(harness.Linux, "open_ports: [22, 80]")
			loseTags(f)
			f.RequireValidationError("public_ip: false", harness.Linux, noPublicIP)
			f.RequireSuccess(harness.Linux, officeOnly, "open_ports: [22]")
			assert.ElementsMatch(t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_22 22 203.0.113.0/24")
			f.RequireConvergence(noPublicIP, "network_interfaces: [{public_ip: false}]")
			f.AssertNoWarnings(f.RequireNoChange(noPublicIP, officeOnly))
		})
	}
}

func TestAllowedSourcesAppliesToUntaggedGroupOfOwnedNIC(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.removeAllTags("nsg/web01")
	f.AssertNoWarnings(f.RequireConvergence(officeOnly))
	assert.ElementsMatch(t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_22 22 203.0.113.0/24")

	f.PutResource("nic/other", `properties: {networkSecurityGroup: {id: <nsg/web01>},
		ipConfigurations: [{name: main, properties: {subnet: {id: <vnet/vnet-eastus/subnets/default>}}}]}`)
	f.RequireValidationError("does not manage", "allowed_sources: [203.0.113.7]")
}

func TestRestrictionsOnSuppliedNICMustAlreadyHold(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/vnet", "eastus", "default")
	f.PutResource("ip/front", "{}")
	f.putNIC("nic/front", "ip/front")
	const supplied = "network_interfaces: [front]"
	for _, restriction := range []string{officeOnly, "open_ports: [22]", "open_ports: []"} {
		f.RequireValidationError("no security group", harness.Linux, supplied, restriction)
	}
	f.RequireValidationError("public IP front", harness.Linux, supplied, noPublicIP)

	f.PutResource("nsg/shared", "properties: {securityRules: ["+formatRule("ssh", 100, "22")+"]}")
	f.EditResource("nic/front", "properties.networkSecurityGroup.id: <nsg/shared>")
	f.RequireValidationError("admits the source *", harness.Linux, supplied, officeOnly)
	f.RequireValidationError("rule ssh opens port 22", harness.Linux, supplied, "open_ports: [443]")
	f.RequireValidationError("opens port 443", harness.Linux, supplied, "open_ports: [22, 443]")
	f.AssertNoWarnings(f.RequireConvergence(harness.Linux, supplied, "open_ports: [22]"))
	f.RequireValidationError("admits the source *", officeOnly)
}

func TestRestrictionsCoverEveryNICWithPublicIP(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/vnet", "eastus", "default")
	f.PutResource("ip/edge", "{}")
	f.putNIC("nic/edge", "ip/edge")
	f.RequireSuccess(harness.Linux)
	f.RequireSuccess("{network_interfaces: [web01, edge], allow_deallocate: true}")
	f.RequireValidationError("NIC edge", officeOnly)
	f.RequireValidationError("NIC edge", noPublicIP)
}

func TestContradictoryRestrictionsAreErrors(t *testing.T) {
	f := newFixture(t)
	f.RequireValidationError("created_nsg: true", harness.Linux, "created_nsg: false", officeOnly)
	f.RequireValidationError("created_nsg: true", harness.Linux, "{created_nsg: false, open_ports: [22]}")
	f.RequireValidationError("Disabled", harness.Linux, noPublicIP, "network_interfaces: [{public_ip: true}]")
}

func TestOpenPortsNeverOverwritesChangedRule(t *testing.T) {
	for name, change := range map[string]armsim.Object{
		"deny range": {"access": "Deny", "destinationPortRange": "20-25"},
		"deny":       {"access": "Deny"},
		"other port": {"destinationPortRange": "2222"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.RequireSuccess(harness.Linux)
			f.RequireNoError(f.Edit(harness.ExpandID("nsg/web01"), func(body armsim.Object) {
				maps.Copy(harness.JSON(body).GetValue("properties.securityRules.0.properties").(armsim.Object), change)
			}))
			f.RequireValidationError("azure_rm_vm_tcp_22", "open_ports: [22]")
		})
	}
}

func TestAllowedSourcesFailsIfAnotherRuleOpensThePort(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.addRule(formatRule("legacy", 200, "20-25"))
	f.RequireValidationError("rule legacy", officeOnly)
}

func TestBlankNetworkOptionsAreErrors(t *testing.T) {
	f := newFixture(t)
	for task, optionName := range map[string]string{
		"{open_ports: [3389], allowed_sources: null}":      "allowed_sources",
		"allowed_sources: ''":                              "allowed_sources",
		"open_ports: null":                                 "open_ports",
		"public_ip_allocation_method: ''":                  "public_ip_allocation_method",
		"subnet_name: null":                                "subnet_name",
		"virtual_network_name: ' '":                        "virtual_network_name",
		"network_interfaces: ''":                           "network_interface",
		"network_interfaces: ['']":                         "network_interface",
		"network_interfaces: [{name: null}]":               "name",
		"network_interfaces: [{security_group: ''}]":       "security_group",
		"network_interfaces: [{private_ip_address: null}]": "private_ip_address",
	} {
		f.RequireValidationError(optionName, harness.Linux, task)
	}
}

func TestOpenPortsAppliesToCreatedNICsWithPublicIP(t *testing.T) {
	f := newFixture(t)
	const nics = "network_interfaces: [{name: front, public_ip: true}, {name: edge, public_ip: true}, {name: back, dns_servers: []}]"
	f.AssertNoWarnings(f.RequireConvergence(harness.Linux, nics, "{vm_size: Standard_D8s_v3, open_ports: [443]}"))
	f.AssertResourceFields("nic/front", "properties.networkSecurityGroup.id: <nsg/web01>")
	f.AssertResourceFields("nic/edge", "properties.networkSecurityGroup.id: <nsg/web01>")
	f.AssertResourceFields("nic/back", "properties.networkSecurityGroup: null")
	f.AssertWrites(f.RequireConvergence(officeOnly), "PUT nsg/web01")
	assert.ElementsMatch(t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_443 443 203.0.113.0/24")
	f.RequireSuccess(harness.Absent)
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestNetworkResourcesSatisfyTagPolicy(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) {
		settings.TagPolicies = []armsim.TagPolicy{{Effect: armsim.RequireTag, Name: "cost"}}
	})
	f.RequireConvergence(harness.Linux, "{tags: {cost: '7'}, created_nsg: false}", noPublicIP)
	f.AssertResourceFields(
		"vnet/vnet-eastus",
		"{tags: {cost: '7'}, properties.subnets.0.properties.defaultOutboundAccess: true}",
	)
	f.RequireConvergence("{public_ip_allocation_method: Static, open_ports: [22]}")
	f.AssertResourceFields("ip/web01", "tags.cost: '7'")
}

func TestPrivateSubnetWithoutOutboundPathWarns(t *testing.T) {
	f := newFixture(t)
	f.PutResource("nat/outbound", "{}")
	f.PutResource("vnet/vnet", `properties: {addressSpace: {addressPrefixes: [10.0.0.0/16]}, subnets: [
		{name: private, properties: {addressPrefix: 10.0.0.0/24, defaultOutboundAccess: false}},
		{name: nat, properties: {addressPrefix: 10.0.1.0/24, defaultOutboundAccess: false, natGateway: {id: <nat/outbound>}}}]}`)
	f.AssertNoWarnings(f.RequireSuccess(harness.Linux, "subnet: private", harness.Check))
	f.AssertNoWarnings(f.RequireSuccess(harness.Linux, "subnet: nat", noPublicIP, harness.Check))
	f.AssertWarning(f.RequireSuccess(harness.Linux, "subnet: private", noPublicIP), "no outbound", "vnet/private")
	f.AssertSingleRound(3, harness.Linux, "subnet: private", noPublicIP)
}

func TestDiffShowsPublicIPAllocationMethod(t *testing.T) {
	f := newFixture(t)
	f.AssertFields(f.RequireSuccess(harness.Linux, harness.Diff).JSON, "diff.after.public_ip_allocation_method: Static")
	f.AssertFields(f.RequireSuccess(noPublicIP, harness.Diff).JSON,
		"{diff.before.public_ip_allocation_method: Static, diff.after.public_ip_allocation_method: Disabled}")
}
