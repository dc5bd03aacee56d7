package scenarios

import (
	"fmt"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const passwordDisabledPath = "properties.osProfile.linuxConfiguration.disablePasswordAuthentication"

// formatRule returns the YAML of a security rule that opens a TCP port to any source.
func formatRule(name string, priority int, port string) string {
	return fmt.Sprintf(`{name: %s, properties: {priority: %d, direction: Inbound, access: Allow, protocol: Tcp,
		sourceAddressPrefix: "*", sourcePortRange: "*", destinationAddressPrefix: "*", destinationPortRange: %q}}`,
		name, priority, port)
}

// addRule adds ruleYAML to nsg/web01 through the direct API.
func (f fixture) addRule(ruleYAML string) {
	f.t.Helper()
	f.RequireNoError(f.Edit(harness.ExpandID("nsg/web01"), func(body armsim.Object) {
		rules, _ := harness.JSON(body).GetValue("properties.securityRules").([]any)
		harness.SetValue(body, "properties.securityRules", append(rules, f.ParseYAML(ruleYAML)))
	}))
}

func TestKeyOnlyLoginOpensSSH(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, "os_type: linux")
	f.AssertResourceFields("vm/web", passwordDisabledPath+": true")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_22 22 *")
}

func TestPasswordLoginOpensNoPortAndWarns(t *testing.T) {
	for name, task := range map[string][]any{
		"windows":          {harness.Windows},
		"password and key": {harness.Linux, "admin_password: " + harness.Password},
		"password alone":   {harness.Linux, "{ssh_public_keys: null, admin_password: " + harness.Password + "}"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.AssertWarning(f.RequireConvergence(task...), "open_ports")
			assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"))
			f.AssertEqual("key-only login", f.RequireResource("vm/web").GetValue(passwordDisabledPath) == true, false)
			f.RequireConvergence(append(task, "open_ports: [3389]")...)
			assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_3389 3389 *")
		})
	}
}

func TestOpenPortsReplacesOnlyOwnedRules(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, `open_ports: [80, "8000-8100"]`)
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_80 80 *",
		"azure_rm_vm_tcp_8000-8100 8000-8100 *")
	f.addRule(formatRule("monitoring", 1002, "9100"))
	f.addRule(formatRule("SSH", 100, "22"))
	f.RequireNoChange(`open_ports: ["8000-8100", 80]`)

	f.AssertWrites(f.RequireConvergence(`open_ports: [80, 443, "*"]`), "PUT nsg/web01")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_80 80 *", "azure_rm_vm_tcp_443 443 *",
		"azure_rm_vm_tcp_any * *", "monitoring 9100 *", "SSH 22 *")
	f.RequireConvergence("open_ports: []")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "monitoring 9100 *", "SSH 22 *")
	f.RequireNoChange(harness.Linux)
}

func TestNewPortInheritsAllowedSources(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, "allowed_sources: [203.0.113.0/24, 198.51.100.7]")
	const officeSources = " 203.0.113.0/24,198.51.100.7"
	f.RequireNoChange("allowed_sources: [198.51.100.7, 203.0.113.0/24]")
	f.RequireConvergence("open_ports: [22, 443]")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_22 22"+officeSources,
		"azure_rm_vm_tcp_443 443"+officeSources)
	f.RequireConvergence("open_ports: [8443]")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_8443 8443"+officeSources)
}

func TestAllowedSourcesUpdatesOnlyOwnedRules(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "{open_ports: [22, 443], allowed_sources: [10.1.0.0/16, 10.2.0.0/16]}")
	f.addRule(formatRule("monitoring", 200, "9100"))
	f.RequireConvergence("allowed_sources: VirtualNetwork")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_22 22 VirtualNetwork",
		"azure_rm_vm_tcp_443 443 VirtualNetwork", "monitoring 9100 *")
}

func TestPublicIPIsAttachedAndDetachedOnDefaultNIC(t *testing.T) {
	f := newFixture(t)
	f.AssertFields(f.RequireConvergence(harness.Linux, "public_ip_allocation_method: Disabled").JSON,
		"state.public_ip_address: null")
	f.AssertFields(
		f.RequireConvergence("public_ip_allocation_method: Static").JSON,
		"state.public_ip_address: 198.18.0.1",
	)
	f.AssertFields(f.RequireConvergence("public_ip_allocation_method: Disabled").JSON, "state.public_ip_address: null")
	f.AssertResourceSet(defaultResources + " vnet/vnet-eastus")
	f.AssertFields(
		f.RequireConvergence("public_ip_allocation_method: Static").JSON,
		"state.public_ip_address: 198.18.0.1",
	)
	f.AssertPowerHistory(armsim.Running, 0, 0)
}

func TestPasswordVMDoesNotInheritSSHRuleOfFailedCreate(t *testing.T) {
	for name, task := range map[string]string{"default NIC": "{}", "named NIC": "network_interfaces: [web01]"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Inject(armsim.Fault{Method: "PUT", Path: "virtualMachines/web$", Status: 409, Code: "SkuNotAvailable"})
			f.RequireFailure(harness.Linux)
			assert.ElementsMatch(f.t, "rules of the first attempt", f.listRules("nsg/web01"), "azure_rm_vm_tcp_22 22 *")
			result := f.RequireConvergence(harness.Linux, task, "admin_password: "+harness.Password)
			assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"))
			f.AssertWarning(result, "open_ports")
		})
	}
}

func TestOpenPortsAppliesToExplicitlyNamedOwnedNIC(t *testing.T) {
	for _, entries := range []string{"web01", "<nic/web01>", "back, web01", "{name: web01, enable_ip_forwarding: true}"} {
		t.Run(entries, func(t *testing.T) {
			f := newFixture(t)
			f.PutNetwork("vnet/vnet", "eastus", "default")
			f.putNIC("nic/back", "")
			f.RequireSuccess(harness.Linux)
			f.AssertNoWarnings(f.RequireConvergence("network_interfaces: ["+entries+"]",
				"{open_ports: [443], allowed_sources: [10.0.0.0/8], allow_deallocate: true}"))
			assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_443 443 10.0.0.0/8")
		})
	}
}
