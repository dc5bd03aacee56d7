package modules

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	nicTask          = "{_ansible_module_name: azure_rm_networkinterface, name: front}"
	nicSubnet        = "{virtual_network: vnet, subnet: default}"
	nicConfiguration = "properties.ipConfigurations.0.properties"
)

func newNICEnvironment(t *testing.T) *harness.Environment {
	t.Helper()
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/vnet", "eastus", "default", "app")
	return environment
}

func listNICPorts(environment *harness.Environment, id string) []string {
	return environment.RequireResource(id).GetColumn("properties.securityRules", "properties.destinationPortRange")
}

func TestNICOpensOnlyNamedPorts(t *testing.T) {
	environment := newNICEnvironment(t)
	environment.AssertWarning(
		environment.RequireConvergence(nicTask, nicSubnet, "os_type: windows"),
		"open_ports: [3389]",
	)
	environment.AssertResourceFields("nic/front", "properties.networkSecurityGroup.id: <nsg/front>")
	assert.ElementsMatch(t, "ports", listNICPorts(environment, "nsg/front"))
	environment.RequireConvergence(nicTask, "open_ports: [80, 8000-8100]")
	environment.RequireNoChange(nicTask, nicSubnet)
	environment.AssertSingleRound(2, nicTask, nicSubnet, "open_ports: [8000-8100, '80']")
	environment.RequireConvergence(nicTask, "open_ports: [443]")
	assert.ElementsMatch(t, "ports", listNICPorts(environment, "nsg/front"), "443")
}

func TestNICDoesNotAdoptOpenGroupWithItsName(t *testing.T) {
	environment := newNICEnvironment(t)
	environment.RequireSuccess(securityGroupTask, securityGroupRules)
	environment.RequireValidationError("security_group: front", nicTask, nicSubnet)
	environment.RequireConvergence(nicTask, nicSubnet, "security_group: front")
	environment.RequireValidationError("open_ports", nicTask, "open_ports: [443]")
	environment.RequireNoChange(nicTask, "open_ports: [22, 80, 443]")
}

func TestNICKeepsItsSecurityGroup(t *testing.T) {
	environment := newNICEnvironment(t)
	environment.PutResource("nsg/shared", "{}")
	environment.AssertWrites(environment.RequireFailure(nicTask, nicSubnet, "security_group: missing"))
	environment.RequireValidationError("security_group", nicTask, nicSubnet, "security_group: ''")
	environment.RequireValidationError(
		"security_group",
		nicTask,
		nicSubnet,
		"{security_group: shared, create_with_security_group: false}",
	)
	environment.RequireConvergence(nicTask, nicSubnet, "security_group_name: {name: shared, resource_group: rg}")
	environment.RequireConvergence(nicTask, "ip_forwarding: true")
	environment.AssertResourceFields("nic/front", "properties.networkSecurityGroup.id: <nsg/shared>")
	result := environment.RequireNoChange(nicTask, "create_with_security_group: false")
	environment.AssertFields(result.JSON, "drift.0.option: create_with_security_group")
	environment.AssertResourceSet("vnet/vnet nsg/shared nic/front")
}

func TestNICWithoutSecurityGroupGetsOneOnlyOnRequest(t *testing.T) {
	environment := newNICEnvironment(t)
	environment.RequireValidationError(
		"open_ports",
		nicTask,
		nicSubnet,
		"{create_with_security_group: false, open_ports: [22]}",
	)
	environment.RequireConvergence(nicTask, nicSubnet, "create_with_security_group: false")
	environment.RequireConvergence(nicTask, "dns_servers: [10.0.0.53]")
	environment.AssertResourceSet("vnet/vnet nic/front")
	environment.RequireConvergence(nicTask, "create_with_security_group: true")
	environment.AssertResourceFields("nic/front", "properties.networkSecurityGroup.id: <nsg/front>")
	environment.RequireConvergence(nicTask, "create_with_security_group: false")
	environment.AssertResourceFields("nic/front", "properties.networkSecurityGroup: null")
}

func TestNICUpdateKeepsOmittedSettings(t *testing.T) {
	environment := newNICEnvironment(t)
	environment.RequireNoError(environment.AddGroup("net", "eastus"))
	environment.PutResource("net:ip/shop", "{}")
	environment.PutResource("asg/app", "{}")
	environment.PutResource("lb/lb", "properties: {backendAddressPools: [{name: blue}]}")
	environment.PutResource("gateway/edge", "properties: {backendAddressPools: [{name: pool}]}")
	const settings = `{enable_accelerated_networking: true, enable_ip_forwarding: true, dns_servers: [10.0.0.53, 10.0.0.54],
		ip_configurations: [{name: main, private_ip_address: 10.0.0.10, private_ip_allocation_method: Static,
			public_ip_address: <net:ip/shop>, public_ip_allocation_method: Static, application_security_groups: [{name: app}],
			load_balancer_backend_address_pools: [{name: blue, load_balancer: lb}],
			application_gateway_backend_address_pools: [{name: pool, application_gateway: edge}]}]}`
	environment.RequireConvergence(nicTask, nicSubnet, settings)
	environment.AssertSingleRound(2, nicTask, "{virtual_network: VNET, subnet: DEFAULT}", settings)
	environment.EditResource("nic/front", "properties.dnsSettings.internalDnsNameLabel: shop")
	environment.RequireConvergence(nicTask, "ip_configurations: [{name: main, public_ip_name: shop}, {name: extra}]")
	environment.RequireNoChange(nicTask, "ip_configurations: [{name: MAIN}]")
	environment.AssertResourceFields(
		"nic/front",
		`{properties.enableAcceleratedNetworking: true, properties.enableIPForwarding: true,
		properties.dnsSettings.dnsServers: [10.0.0.53, 10.0.0.54], properties.dnsSettings.internalDnsNameLabel: shop}`,
	)
	environment.AssertFields(
		environment.RequireResource("nic/front").GetValue(nicConfiguration).(armsim.Object),
		`{primary: true,
		privateIPAddress: 10.0.0.10, privateIPAllocationMethod: Static, publicIPAddress.id: <net:ip/shop>,
		applicationSecurityGroups: [{id: <asg/app>}], loadBalancerBackendAddressPools: [{id: <lb/lb/backendAddressPools/blue>}],
		applicationGatewayBackendAddressPools: [{id: <gateway/edge/backendAddressPools/pool>}]}`,
	)
}

func TestNICChangesAndRemovesIPConfigurations(t *testing.T) {
	environment := newNICEnvironment(t)
	environment.RequireConvergence(
		nicTask,
		nicSubnet,
		"ip_configurations: [{name: first, public_ip_name: shop}, {name: second}]",
	)
	for _, testCase := range []struct{ task, expected string }{
		{"ip_configurations: [{name: first, private_ip_allocation_method: Static}]", "{privateIPAllocationMethod: Static, privateIPAddress: 10.0.0.4}"},
		{"ip_configurations: [{name: first, private_ip_address: 10.0.0.20}]", "privateIPAddress: 10.0.0.20"},
		{"ip_configurations: [{name: first, private_ip_allocation_method: Dynamic}]", "privateIPAllocationMethod: Dynamic"},
		{"ip_configurations: [{name: first, public_ip_address_name: false}]", "publicIPAddress: null"},
		{"subnet: app", "{subnet.id: <vnet/vnet/subnets/app>, privateIPAddress: 10.0.1.4}"},
		{"ip_configurations: [{name: second, primary: true}]", "primary: false"},
	} {
		environment.RequireConvergence(nicTask, testCase.task)
		environment.AssertFields(
			environment.RequireResource("nic/front").GetValue(nicConfiguration).(armsim.Object),
			testCase.expected,
		)
	}
	result := environment.RequireConvergence(nicTask, "ip_configurations: [{name: first, state: absent}]")
	environment.AssertFields(result.JSON, "{state.ip_configuration.name: second, state.ip_configurations.1: null}")
}

func TestNICRejectsInvalidTasks(t *testing.T) {
	environment := newNICEnvironment(t)
	environment.PutNetwork("vnet/other", "eastus", "default")
	environment.RequireSuccess(
		nicTask,
		nicSubnet,
		"{name: back, ip_configurations: [{name: default, public_ip_name: taken}]}",
	)
	environment.RequireSuccess(nicTask, nicSubnet)
	for task, message := range map[string]string{
		"virtual_network: other":                              "virtual_network",
		"subnet: missing":                                     "missing",
		"dns_servers: [resolver]":                             "resolver",
		"ip_configurations: [{name: default, state: absent}]": "primary",
		"ip_configurations: [{name: a, primary: true}, {name: b, primary: true}]":                             "primary",
		"ip_configurations: [{name: a}, {name: A}]":                                                           "twice",
		"ip_configurations: [{name: a, private_ip_allocation_method: Static}]":                                "private_ip_address",
		"ip_configurations: [{name: a, private_ip_address: 10.0.0.2}]":                                        "10.0.0.2",
		"ip_configurations: [{name: a, private_ip_address: 10.0.0.5}]":                                        "10.0.0.5",
		"ip_configurations: [{name: a, private_ip_address_version: IPv6}]":                                    "IPv6",
		"ip_configurations: [{name: default, private_ip_address_version: IPv6}]":                              "private_ip_address_version",
		"ip_configurations: [{name: default, public_ip_name: taken}]":                                         "back",
		"ip_configurations: [{name: a, private_ip_address: 10.0.0.9, private_ip_allocation_method: Dynamic}]": "Dynamic",
	} {
		environment.RequireValidationError(message, nicTask, task)
	}
	environment.AssertContains(environment.RequireFailure(nicTask, "name: new"), "msg", "subnet_name")
	environment.AssertContains(
		environment.RequireFailure(nicTask, "{name: new, subnet: default}"),
		"msg",
		"virtual_network",
	)
}

func TestNICInterruptsVMOnlyWithAllowDeallocate(t *testing.T) {
	for name, testCase := range map[string]struct {
		change                          string
		restartCount, deallocationCount int
	}{
		"accelerated networking": {"enable_accelerated_networking: true", 0, 1},
		"subnet":                 {"subnet: app", 0, 1},
		"private address":        {"ip_configurations: [{name: default, private_ip_address: 10.0.0.20}]", 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			environment := newNICEnvironment(t)
			environment.RequireSuccess(harness.Linux)
			environment.RequireValidationError("allow_deallocate", nicTask, "name: web01", testCase.change)
			environment.RequireConvergence(nicTask, "{name: web01, allow_deallocate: true}", testCase.change)
			environment.AssertPowerHistory(armsim.Running, testCase.restartCount, testCase.deallocationCount)
			environment.RequireNoChange(harness.Linux)
		})
	}
}

func TestNICAndVMKeepEachOthersSettings(t *testing.T) {
	environment := newNICEnvironment(t)
	vmTask := []any{harness.Linux, "open_ports: [22]"}
	environment.RequireSuccess(vmTask...)
	environment.RequireConvergence(
		nicTask,
		nicSubnet,
		"{name: web01, ip_forwarding: true, tags: {}, append_tags: false}",
	)
	environment.RequireValidationError("open_ports", nicTask, "{name: web01, open_ports: [443]}")
	environment.AssertWrites(environment.RequireFailure(nicTask, "name: web01", harness.Absent))
	environment.RequireNoChange(vmTask...)
	environment.AssertPowerHistory(armsim.Running, 0, 0)

	createNIC := []any{nicTask, nicSubnet, "{name: db01, open_ports: [5432]}"}
	environment.RequireSuccess(createNIC...)
	environment.RequireValidationError(
		"open_ports",
		harness.Linux,
		"{name: db, network_interfaces: [db01], open_ports: [22]}",
	)
	environment.RequireSuccess(harness.Linux, "{name: db, network_interfaces: [db01]}")
	environment.RequireNoChange(createNIC...)
}

func TestNICAbsentDeletesOnlyWhatItCreated(t *testing.T) {
	environment := newNICEnvironment(t)
	environment.PutResource("ip/reserved", "{}")
	const addresses = "ip_configurations: [{name: first, public_ip_name: created}, {name: second, public_ip_name: reserved}]"
	environment.RequireSuccess(nicTask, nicSubnet, addresses)
	environment.RequireConvergence(nicTask, harness.Absent)
	environment.AssertResourceSet("vnet/vnet ip/reserved")

	environment.RequireSuccess(nicTask, nicSubnet, addresses)
	environment.RequireSuccess(nicTask, nicSubnet, "{name: back, security_group: front}")
	environment.RequireConvergence(nicTask, harness.Absent)
	environment.AssertResourceSet("vnet/vnet ip/reserved nsg/front nic/back")
}

func TestNICAbsentResumesAfterFailure(t *testing.T) {
	environment := newNICEnvironment(t)
	task := []any{nicTask, nicSubnet, "ip_configurations: [{name: first, public_ip_name: created}]"}
	environment.RequireSuccess(task...)
	fault := environment.Inject(
		armsim.Fault{Method: "DELETE", Path: "/publicIPAddresses/", Status: 403, Times: armsim.Always},
	)
	environment.RequireFailure(harness.ExtendTask(task, harness.Absent)...)
	fault.Remove()
	environment.RequireConvergence(harness.ExtendTask(task, harness.Absent)...)
	environment.AssertResourceSet("vnet/vnet")
}
