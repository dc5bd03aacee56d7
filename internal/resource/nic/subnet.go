package nic

import (
	"fmt"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
)

// reservedSubnets are the names of the subnets that belong to Azure's own services.
var reservedSubnets = []string{
	"GatewaySubnet", "AzureBastionSubnet", "AzureFirewallSubnet", "AzureFirewallManagementSubnet", "RouteServerSubnet",
}

// validateSubnetName passes on a subnet's name, its ID, or NETWORK/SUBNET.
func validateSubnetName(value any, scope option.Scope) (any, error) {
	nameOrID := arm.FormatScalar(value)
	if name := arm.GetLastSegment(nameOrID); arm.ContainsFold(reservedSubnets, name) {
		return nil, fmt.Errorf("%s is reserved for Azure's own services and accepts no NIC: name another subnet", name)
	}
	if !strings.Contains(nameOrID, "/") {
		return value, arm.ValidateNetworkName("subnet", nameOrID)
	}
	_, err := scope.BaseID.Resolve(arm.Subnet, nameOrID)
	return value, err
}

// IsUsableSubnet reports whether doc, a subnet, is neither reserved nor delegated to a service.
func IsUsableSubnet(doc any) bool {
	return !arm.ContainsFold(reservedSubnets, arm.GetString(doc, "name")) &&
		len(arm.GetArray(doc, subnet.DelegationsPath)) == 0
}

// FindSubnet returns the subnet id as the planned body of its network lists it, or nil.
func FindSubnet(p *resource.Planner, id arm.ID) any {
	return arm.ParsePath(subnet.NetworkSubnetsPath).
		Item("name", arm.GetLastSegment(id.Name)).
		Get(p.GetPlannedResource(id.Parent()))
}

// RejectNetworkChange reports that the option name asks for the network desired, but the NIC is in current.
func RejectNetworkChange(p *resource.Planner, name, desired string, current arm.ID) {
	p.Builder.AddDriftError(plan.Drift{
		Option: name, Desired: desired, Actual: current.String(),
		Reason: "a NIC cannot change its network, so correct the task, or delete the NIC and its VM first",
	})
}

// PlanSubnet moves every IP configuration of the existing NIC id to desired, a subnet of its network. name is the option.
func PlanSubnet(p *resource.Planner, id arm.ID, name string, desired arm.ID) {
	doc := p.Reader.GetResource(id)
	if current := GetSubnetID(doc); desired.Equal(current) {
		p.Builder.AddDiff(name, current.String(), current.String())
		return
	}
	for index, body := range arm.GetArray(doc, IPConfigsPath) {
		config := Config{id, arm.GetString(body, "name")}
		setting := config.newSetting(name, Subnet, desired.String())
		if index == 0 {
			p.ReconcileSettings(id, setting)
		}
		step := p.Builder.EnsureWriteStep(id)
		step.SetField(setting.Path, setting.Desired)
		if !arm.MatchesString(body, AllocationPath, Static) {
			step.SetField(config.GetPath().Join(PrivateAddress.Path), nil)
		}
	}
}
