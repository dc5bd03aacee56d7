package network

import (
	"maps"
	"strings"
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/module/vm/scope"
	"azure_rm_vm/tests/plantest"
)

const (
	nicPath   = "NETWORK/networkInterfaces/web01"
	groupPath = "NETWORK/networkSecurityGroups/web01"
	ownerTag  = "ansible_vm_owner: rg/web"
)

var runningVM = plantest.Cloud{
	"COMPUTE/virtualMachines/web": `{location: eastus, properties: {instanceView: {},
  networkProfile: {networkInterfaces: [{id: ` + nicPath + `}]}}}`,
	nicPath: `{tags: {` + ownerTag + `}, properties: {networkSecurityGroup: {id: ` + groupPath + `}, ipConfigurations: [{name: default,
  properties: {primary: true, privateIPAddress: 10.0.0.4, privateIPAllocationMethod: Dynamic,
    subnet: {id: NETWORK/virtualNetworks/vnet/subnets/default}, publicIPAddress: {id: NETWORK/publicIPAddresses/web01}}}]}}`,
	groupPath: `{tags: {` + ownerTag + `}, properties: {securityRules: [{name: azure_rm_vm_tcp_22, properties: {priority: 1000,
  access: Allow, direction: Inbound, protocol: Tcp, sourceAddressPrefix: "*", destinationPortRange: "22"}}]}}`,
	"NETWORK/publicIPAddresses/web01": "tags: {" + ownerTag + "}",
	"NETWORK/virtualNetworks/vnet": `{location: eastus, properties: {subnets: [
  {name: default, properties: {addressPrefix: 10.0.0.0/24}}, {name: back, properties: {addressPrefix: 10.0.1.0/24}}]}}`,
	"NETWORK/virtualNetworks/vnet/subnets/back": "{}",
}

// replaceInBodies returns runningVM with old replaced by replacement in the bodies at paths.
func replaceInBodies(old, replacement string, paths ...string) plantest.Cloud {
	cloud := maps.Clone(runningVM)
	for _, path := range paths {
		cloud[path] = strings.ReplaceAll(cloud[path], old, replacement)
	}
	return cloud
}

func TestPlanOnExistingVM(t *testing.T) {
	untagged := replaceInBodies(ownerTag, "", nicPath, groupPath)
	otherOwner := replaceInBodies("rg/web}", "rg/db}", groupPath)
	withoutGroup := replaceInBodies("networkSecurityGroup:", "other:", nicPath)
	const office, disable = "allowed_sources: [192.0.2.1]", "public_ip_allocation_method: Disabled"
	expect := func(summaries ...string) plantest.Expectation { return plantest.Expectation{Summaries: summaries} }
	for name, testCase := range map[string]struct {
		cloud    plantest.Cloud
		task     string
		expected plantest.Expectation
	}{
		"no options":          {runningVM, "{}", expect()},
		"matching options":    {runningVM, "{open_ports: [22], subnet: default, public_ip_allocation_method: Static}", expect()},
		"sources":             {runningVM, office, expect("update security group web01: open port 22 to 192.0.2.1")},
		"sources, untagged":   {untagged, office, expect("update security group web01: open port 22 to 192.0.2.1")},
		"sources, other VM's": {otherOwner, office, plantest.Expectation{Error: "does not manage"}},
		"sources, no group":   {withoutGroup, office, plantest.Expectation{Error: "has no security group"}},
		"no ports, no group":  {withoutGroup, "open_ports: []", plantest.Expectation{Error: "has no security group"}},
		"disabled":            {runningVM, disable, expect("update NIC web01: public_ip_allocation_method Static -> Disabled")},
		"disabled, untagged":  {untagged, disable, plantest.Expectation{Error: "public_ip: false"}},
		"subnet, untagged":    {untagged, "subnet: default", plantest.Expectation{Warning: "not used"}},
		"other network":       {runningVM, "virtual_network: other", plantest.Expectation{Error: "cannot change its network"}},
		"missing subnet":      {runningVM, "subnet: front", plantest.Expectation{Error: "vnet/default, vnet/back"}},
		"reserved address":    {runningVM, "network_interfaces: [{private_ip_address: 10.0.0.3}]", plantest.Expectation{Error: "reserves"}},
		"second address": {
			runningVM, "network_interfaces: [{ip_configurations: [{name: extra}]}]", expect("update NIC web01: add IP configuration extra"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			task := plantest.NewTask(t, plantest.NewID(arm.VirtualMachine, "web"), Options, testCase.task)
			testCase.expected.Assert(t, testCase.cloud.BuildPlan(t, task, func(base *resource.Planner) {
				if p := scope.NewPlanner(base); p.VM != nil {
					p.ResolveLocation(p.VM)
					Plan(p, false)
				}
			}))
		})
	}
}
