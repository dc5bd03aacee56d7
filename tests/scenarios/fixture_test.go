// Package scenarios tests the documented behavior of the VM modules through the real binary.
//
// Resources have the short IDs of package harness, such as nic/web01.
package scenarios

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// A fixture is the environment of one test, with helpers that seed and inspect VMs.
type fixture struct {
	*harness.Environment
	t *testing.T
}

// newFixture marks the test as parallel and returns its own simulator.
func newFixture(t *testing.T, configure ...func(*armsim.Settings)) fixture {
	t.Helper()
	t.Parallel()
	return fixture{harness.NewEnvironment(t, configure...), t}
}

// putNIC creates a NIC in the subnet default of vnet/vnet and, unless publicIP is empty, its public IP.
func (f fixture) putNIC(name, publicIP string) {
	f.t.Helper()
	address := ""
	if publicIP != "" {
		f.PutResource(publicIP, "{}")
		address = ", publicIPAddress: {id: <" + publicIP + ">}"
	}
	f.PutResource(name, `properties: {ipConfigurations: [{name: ipconfig1,
		properties: {subnet: {id: <vnet/vnet/subnets/default>}`+address+"}}]}")
}

func (f fixture) putDisk(name string) {
	f.t.Helper()
	f.PutResource(name, "{sku: {name: Premium_LRS}, properties: {diskSizeGB: 32, creationData: {createOption: Empty}}}")
}

// seedRestoredDisk creates vnet/vnet and disk/restored, the OS disk of a deleted VM.
func (f fixture) seedRestoredDisk() {
	f.t.Helper()
	f.seedExternalVM(armsim.VM{Name: "restored", Private: true})
	f.RequireNoError(f.Delete(harness.ExpandID("vm/restored")))
	f.RequireNoError(f.Delete(harness.ExpandID("nic/restored01")))
}

// seedExternalVM creates a VM without ownership tags. Its ID defaults to vm/web.
func (f fixture) seedExternalVM(vm armsim.VM) {
	f.t.Helper()
	vm.Group, vm.Name = cmp.Or(vm.Group, harness.Group), cmp.Or(vm.Name, harness.Name)
	f.RequireNoError(f.AddVM(vm))
}

// authenticateAs limits later tasks to the permissions of principal.
func (f fixture) authenticateAs(principal armsim.Principal) {
	principal.ClientID, principal.Secret = armsim.ClientID, armsim.ClientSecret
	f.AddPrincipal(principal)
}

func (f fixture) getVMState() armsim.VMState { return f.GetVMState(harness.ExpandID("vm/web")) }

// listRules returns the rules of the security group name as "NAME PORT SOURCES", sorted.
func (f fixture) listRules(name string) []string {
	f.t.Helper()
	var rules []string
	for _, rule := range f.RequireResource(name).GetObjects("properties.securityRules") {
		sources := rule.GetStrings("properties.sourceAddressPrefixes")
		if len(sources) == 0 {
			sources = []string{rule.GetString("properties.sourceAddressPrefix")}
		}
		rules = append(rules, rule.GetString("name")+" "+rule.GetString(
			"properties.destinationPortRange")+" "+strings.Join(sources, ","))
	}
	slices.Sort(rules)
	return rules
}
