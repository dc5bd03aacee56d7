package scenarios

import (
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func (f fixture) seedNetworkResources() {
	f.t.Helper()
	f.PutNetwork("vnet/vnet", "eastus", "default", "app")
	f.PutResource("nsg/shared", "{}")
	f.PutResource("asg/web", "{}")
	f.PutResource("prefix/range", "{}")
	f.PutResource("lb/front", "properties: {backendAddressPools: [{name: blue}, {name: green}]}")
	f.PutResource("gateway/edge", "properties: {backendAddressPools: [{name: pool}]}")
}

func TestNICSpecIsCreatedWithAllSettings(t *testing.T) {
	f := newFixture(t)
	f.seedNetworkResources()
	result := f.RequireConvergence(harness.Linux,
		`{tags: {env: prod, tier: web},
			network_interfaces: [{name: front, subnet: app, private_ip_address: 10.0.1.10, enable_ip_forwarding: true,
			enable_accelerated_networking: true, dns_servers: [10.0.0.53, 10.0.0.54], security_group: shared,
			application_security_groups: [web], load_balancer_backend_address_pools: [front/blue],
			application_gateway_backend_address_pools: [edge/pool],
			public_ip: {name: shop, prefix: range, domain_name: shop}, tags: {tier: edge}}]}`)
	f.AssertWrites(result, "PUT ip/shop", "PUT nic/front", "PUT vm/web")
	f.AssertResourceFields("nic/front",
		`{properties.enableIPForwarding: true, properties.enableAcceleratedNetworking: true,
		properties.dnsSettings.dnsServers: [10.0.0.53, 10.0.0.54], properties.networkSecurityGroup.id: <nsg/shared>,
		tags: {env: prod, tier: edge, ansible_vm_owner: rg/web, ansible_vm_proof: 77227dfc9ec9}}`)
	f.AssertFields(f.RequireResource("nic/front").GetValue(ipConfigPath).(armsim.Object),
		`{subnet.id: <vnet/vnet/subnets/app>, privateIPAddress: 10.0.1.10, privateIPAllocationMethod: Static,
			applicationSecurityGroups: [{id: <asg/web>}],
			loadBalancerBackendAddressPools: [{id: <lb/front/backendAddressPools/blue>}],
			applicationGatewayBackendAddressPools: [{id: <gateway/edge/backendAddressPools/pool>}],
			publicIPAddress.id: <ip/shop>}`)
	f.AssertResourceFields("ip/shop", `{properties.publicIPPrefix.id: <prefix/range>,
		properties.dnsSettings.domainNameLabel: shop}`)

	f.RequireConvergence(harness.Absent, "remove_on_absent: all")
	f.AssertResourceSet("vnet/vnet nsg/shared asg/web prefix/range lb/front gateway/edge")
}

func TestNICTagsSurviveLaterTagMerge(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, "{tags: {tier: web}, network_interfaces: [{tags: {tier: edge}}]}")
	f.RequireConvergence("tags: {env: prod}")
	f.AssertResourceFields("nic/web01", "{tags.tier: edge, tags.env: prod}")
}

func TestUnnamedNICSpecUpdatesPrimaryNIC(t *testing.T) {
	f := newFixture(t)
	f.seedNetworkResources()
	f.putNIC("nic/first", "")
	f.putNIC("nic/second", "")
	f.RequireConvergence(harness.Linux, "network_interfaces: [first, {name: second, primary: true}]")
	for _, pool := range []string{"blue", "green"} {
		f.AssertWrites(f.RequireConvergence(
			"network_interfaces: [{load_balancer_backend_address_pools: [front/"+pool+"]}]"), "PUT nic/second")
		f.AssertResourceFields("nic/second",
			ipConfigPath+".loadBalancerBackendAddressPools: [{id: <lb/front/backendAddressPools/"+pool+">}]")
	}
	f.RequireConvergence("network_interfaces: [{load_balancer_backend_address_pools: []}]")
	assert.ElementsMatch(f.t, "pools",
		f.RequireResource("nic/second").GetStrings(ipConfigPath+".loadBalancerBackendAddressPools"))
	f.RequireNoChange("network_interfaces: [first, second]")
	f.AssertNoReservedTags("nic/second")
	f.AssertPowerHistory(armsim.Running, 0, 0)
}

func TestNICEntryWithoutSettingsMustExist(t *testing.T) {
	f := newFixture(t)
	f.seedNetworkResources()
	for _, entry := range []string{"nonexistent", "{name: nonexistent, primary: true}",
		"{name: nonexistent, resource_group: rg}",
		"<nic/nonexistent>"} {
		result := f.RequireFailure(harness.Linux, "network_interfaces: ["+entry+"]")
		f.AssertContains(result, "msg", "nonexistent")
		f.AssertWrites(result)
	}
}

func TestMissingOrCrossRegionReferenceFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.seedNetworkResources()
	f.RequireSuccess(harness.Linux)
	for _, name := range []string{"nsg/far", "asg/far", "ip/far", "prefix/far"} {
		f.PutResource(name, "location: westus")
	}
	f.PutResource("lb/far", "{location: westus, properties: {backendAddressPools: [{name: pool}]}}")
	for _, setting := range []string{
		"security_group: NAME", "application_security_groups: [NAME]", "load_balancer_backend_address_pools: [NAME/pool]",
		"public_ip: NAME", "public_ip: {name: new, prefix: NAME}",
	} {
		for _, name := range []string{"nonexistent", "far"} {
			f.RequireValidationError(name, "{tags: {env: prod}, network_interfaces: [{"+strings.ReplaceAll(setting,
				"NAME", name)+"}]}")
		}
	}
	f.RequireValidationError("purple", "network_interfaces: [{load_balancer_backend_address_pools: [front/purple]}]")
}

func TestNICAttachAndDetachRequireAllowDeallocate(t *testing.T) {
	f := newFixture(t)
	f.seedNetworkResources()
	f.RequireSuccess(harness.Linux)
	f.RequireConvergence("{network_interfaces: [{name: back, subnet: app}, web01], allow_deallocate: true}")
	f.AssertFields(f.RequireNoChange().JSON, "state.private_ip_address: 10.0.0.4")
	f.AssertResourceFields("nic/back", `{properties.virtualMachine.id: <vm/web>, properties.networkSecurityGroup: null,
		`+ipConfigPath+".publicIPAddress: null}")

	f.RequireValidationError("allow_deallocate", "network_interfaces: [back]")
	f.AssertFields(f.RequireConvergence("{network_interfaces: [back], allow_deallocate: true}").JSON,
		"{state.private_ip_address: 10.0.1.4, state.public_ip_address: null}")
	f.AssertResourceFields("nic/web01", "properties.virtualMachine: null")
	f.AssertPowerHistory(armsim.Running, 0, 2)
}

func TestIPConfigurationsAreMatchedByName(t *testing.T) {
	f := newFixture(t)
	f.PutResource("vnet/vnet", `properties: {addressSpace: {addressPrefixes: [10.0.0.0/16, "fd00::/48"]},
		subnets: [{name: default, properties: {addressPrefixes: [10.0.0.0/24, "fd00::/64"]}}]}`)
	listConfigurationValues := func(key string) []string {
		return f.RequireResource("nic/web01").GetColumn("properties.ipConfigurations", key)
	}
	f.RequireConvergence(harness.Linux, `network_interfaces: [{ip_configurations: [{name: extra,
		private_ip_address: 10.0.0.20}]}]`)
	f.RequireConvergence(`network_interfaces: [{ip_configurations: [{name: six, private_ip_address: "FD00:0::10",
		public_ip: {name: six}}]}]`)
	f.AssertEqual("addresses", listConfigurationValues("properties.privateIPAddress"),
		[]string{"10.0.0.4", "10.0.0.20", "fd00::10"})
	f.AssertResourceFields("ip/six", "properties.publicIPAddressVersion: IPv6")
	f.RequireConvergence("network_interfaces: [{ip_configurations: [{name: extra, state: absent}]}]")
	f.AssertEqual("names", listConfigurationValues("name"), []string{"default", "six"})
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("vnet/vnet")
}

func TestMakingCurrentAddressStaticCausesNoRestart(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	if actions := f.RequireConvergence("network_interfaces: [{private_ip_address: 10.0.0.4}]").GetString(
		"actions"); strings.Contains(actions, "restart") {
		t.Errorf("making the address static reports a restart: %s", actions)
	}
	f.AssertResourceFields("nic/web01", ipConfigPath+".privateIPAllocationMethod: Static")
	f.RequireConvergence("network_interfaces: [{private_ip_address: dynamic}]")
	f.AssertResourceFields("nic/web01", ipConfigPath+".privateIPAllocationMethod: Dynamic")
	f.RequireValidationError("10.9.0.4", "network_interfaces: [{private_ip_address: 10.9.0.4}]")
}

func TestSuppliedPublicIPReplacesOwnedOneAndIsRetained(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.PutResource("ip/reserved", "{}")
	f.AssertFields(f.RequireConvergence("network_interfaces: [{public_ip: reserved}]").JSON,
		"state.public_ip_address: 198.18.0.2")
	f.RequireNoChange(harness.Linux)
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("ip/reserved vnet/vnet-eastus")
}

func TestResourcesOfAnotherVMFailValidation(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Name: "db", DataDisks: []int{8}})
	f.RequireSuccess(harness.Linux, "allocated: false")
	for _, task := range []string{
		"network_interfaces: [web01, {name: db01, enable_ip_forwarding: true}]", "network_interfaces: [{public_ip: db01}]",
		"data_disks: [{lun: 0, managed_disk_id: db-datadisk-0}]", "swap_os_disk: {os_disk_name: db}",
	} {
		f.RequireValidationError("db", task)
	}
}

func TestNewNICDefaultsToNetworkOfVM(t *testing.T) {
	f := newFixture(t)
	f.RequireNoError(f.AddGroup("net", "eastus"))
	f.PutNetwork("net:vnet/hub", "eastus", "default")
	f.RequireSuccess(harness.Linux, "virtual_network: <net:vnet/hub>")
	f.RequireConvergence("{allow_deallocate: true, network_interfaces: [{name: fresh, enable_ip_forwarding: true}]}")
	f.AssertResourceFields("nic/fresh", ipConfigPath+".subnet.id: <net:vnet/hub/subnets/default>")
	f.AssertResourceSet(defaultResources + " nic/fresh net:vnet/hub")
}

func TestNICInAnotherNetworkFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.PutNetwork("vnet/vnet", "eastus", "default")
	f.putNIC("nic/far", "")
	for _, entries := range []string{"web01, far", "far", "web01, {name: new, virtual_network: vnet}",
		"{name: new, virtual_network: vnet}"} {
		f.RequireValidationError("vnet-eastus", "{allow_deallocate: true, network_interfaces: ["+entries+"]}")
	}
}

func TestUnnamedNICSpecRejectsGroupAndSubscription(t *testing.T) {
	f := newFixture(t)
	f.RequireNoError(f.AddGroup("net", "eastus"))
	f.RequireValidationError("resource_group", harness.Linux,
		"network_interfaces: [{resource_group: net, enable_ip_forwarding: true}]")
	f.RequireValidationError("subscription_id", harness.Linux,
		"network_interfaces: [{subscription_id: "+armsim.Subscription+", enable_ip_forwarding: true}]")
}

func TestGatewayPoolIsResolvedFromGatewayBody(t *testing.T) {
	f := newFixture(t)
	f.seedNetworkResources()
	f.RequireSuccess(harness.Linux)
	f.Inject(armsim.Fault{Method: "GET", Path: "applicationGateways/edge/", Times: armsim.Always, Status: 404})
	f.RequireValidationError(
		"purple",
		"network_interfaces: [{application_gateway_backend_address_pools: [edge/purple]}]",
	)
	f.AssertWrites(f.RequireConvergence(
		"network_interfaces: [{application_gateway_backend_address_pools: [edge/pool]}]"), "PUT nic/web01")
}
