package network

import (
	"cmp"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/subnet"
	"azure_rm_vm/internal/resource/virtualnetwork"
	"azure_rm_vm/module/vm/scope"
)

const defaultSubnetName = "default"

// A subnetSelector holds the task's options for a NIC's subnet.
type subnetSelector struct {
	// subnetOption and networkOption are the options' names in messages.
	subnetOption, networkOption string
	// network always has a group, and has a name if the task sets one.
	network arm.ID
	// hasGroup is true if the task sets the network's group.
	hasGroup   bool
	subnetName string
}

func (n nicTask) parseSubnetSelector(p *scope.Planner) subnetSelector {
	networkName, subnetName, group := n.entry.GetString("virtual_network"), n.entry.GetString("subnet"), ""
	if n.isDefault {
		networkName = cmp.Or(networkName, p.Values.GetString("virtual_network_name"))
		subnetName = cmp.Or(subnetName, p.Values.GetString("subnet_name"))
		group = p.Values.GetString("virtual_network_resource_group")
	}
	base := p.ID.WithGroup(group)
	selector := subnetSelector{
		subnetOption:  n.prefix + "subnet",
		networkOption: n.prefix + "virtual_network",
		network: base.Sibling(
			arm.VirtualNetwork,
			"",
		),
		hasGroup:   group != "" || arm.IsID(networkName),
		subnetName: subnetName,
	}
	if n.isImplicit {
		selector.subnetOption, selector.networkOption = "subnet_name", "virtual_network_name"
	}
	if networkName != "" {
		selector.network, _ = base.Resolve(arm.VirtualNetwork, networkName)
	}
	if strings.Contains(subnetName, "/") {
		id, _ := base.Resolve(arm.Subnet, subnetName)
		if networkName != "" && !strings.EqualFold(selector.network.Name, id.Parent().Name) {
			p.Builder.AddError("%s: %s is not in the virtual network that the task names, %s.",
				selector.subnetOption, id.FormatLabel(), selector.network.Name)
		}
		selector.networkOption, selector.network = selector.subnetOption, id.Parent()
		selector.subnetName, selector.hasGroup = arm.GetLastSegment(id.Name), selector.hasGroup || arm.IsID(subnetName)
	}
	return selector
}

func (s subnetSelector) matchesNetwork(network arm.ID) bool {
	return (s.network.IsZero() || strings.EqualFold(s.network.Name, network.Name)) &&
		(!s.hasGroup || s.network.GetGroupID().Equal(network.GetGroupID()))
}

func (s subnetSelector) matchesSubnetName(name string) bool {
	return s.subnetName == "" || strings.EqualFold(s.subnetName, name)
}

// getSubnetID returns the selected subnet of network, or the one with the default name.
func (s subnetSelector) getSubnetID(network arm.ID) arm.ID {
	return network.Child(arm.Subnet, cmp.Or(s.subnetName, defaultSubnetName))
}

// chooseSubnet returns the subnet of the new NIC. nics are all NICs of the task.
func (n nicTask) chooseSubnet(p *scope.Planner, nics []nicTask) arm.ID {
	selector := n.parseSubnetSelector(p)
	// All NICs of a VM share one network.
	for _, other := range append(slices.Clip(nics), nicTask{id: getPrimaryNICID(p.VM)}) {
		network := cmp.Or(
			nic.GetSubnetID(p.GetPlannedResource(other.id)).Parent(),
			other.parseSubnetSelector(p).network,
		)
		if !network.IsZero() && selector.matchesNetwork(network) && !other.id.Equal(n.id) {
			selector.network = network
		}
	}
	if selector.network.IsZero() {
		if networks := listRegionalNetworks(p, selector.network); len(networks) > 0 {
			return selector.selectSubnet(p, networks)
		}
		return selector.planDefaultNetwork(p)
	}
	isUnread := p.ValidateReference(selector.networkOption, selector.network) == nil
	if isUnread && (selector.subnetName != "" || p.Reader.RequireResource(selector.network) == nil) {
		// The caller may have permission to join the network but not to read it.
		return selector.getSubnetID(selector.network)
	}
	return selector.selectSubnet(p, []arm.ID{selector.network})
}

// listRegionalNetworks returns the networks in the group of base that are in the VM's region.
func listRegionalNetworks(p *scope.Planner, base arm.ID) []arm.ID {
	return slices.DeleteFunc(slices.Clone(p.Reader.RequireList(base.GetListPath())), func(id arm.ID) bool {
		return arm.NormalizeLocation(arm.GetString(p.Reader.GetResource(id), "location")) != p.Location
	})
}

// selectSubnet returns the first usable subnet of networks that matches, and reports if there are none or several.
func (s subnetSelector) selectSubnet(p *scope.Planner, networks []arm.ID) arm.ID {
	var candidates []arm.ID
	var usableNames []string
	for _, network := range networks {
		for _, doc := range arm.GetArray(p.Reader.GetResource(network), subnet.NetworkSubnetsPath) {
			name := arm.GetString(doc, "name")
			if name == "" || !nic.IsUsableSubnet(doc) {
				continue
			}
			usableNames = append(usableNames, network.Name+"/"+name)
			if s.matchesSubnetName(name) {
				candidates = append(candidates, network.Child(arm.Subnet, name))
			}
		}
	}
	switch {
	case len(candidates) > 1:
		p.Builder.AddWarning("%s: %d subnets match; using the first, %s. Name the network and the subnet to choose.",
			s.subnetOption, len(candidates), candidates[0].Name)
	case len(usableNames) == 0:
		p.ReportMissingDependency("%s: %s has no subnet that accepts VMs. Add one, or name another network.",
			s.subnetOption, networks[0].FormatLabel())
	case len(candidates) == 0:
		p.ReportMissingDependency("%s: no subnet %s that takes VMs was found. There are: %s.",
			s.subnetOption, s.subnetName, strings.Join(usableNames, ", "))
	}
	return append(candidates, s.getSubnetID(networks[0]))[0]
}

func getDefaultNetworkID(p *scope.Planner) arm.ID {
	return p.ID.Sibling(arm.VirtualNetwork, "vnet-"+cmp.Or(p.Location, "REGION"))
}

// planDefaultNetwork returns the subnet for a group that has no network in the region.
// The network is created only for a task that has no network option.
func (s subnetSelector) planDefaultNetwork(p *scope.Planner) arm.ID {
	network := getDefaultNetworkID(p)
	switch {
	case s.subnetName != "" || s.hasGroup:
		p.ReportMissingDependency(
			"%s: resource group %s has no virtual network in %s. Create one, or name one in another group.",
			s.subnetOption,
			s.network.Group,
			p.Location,
		)
	case p.Builder.IsCreating(network):
	case slices.ContainsFunc(p.Reader.RequireList(network.GetListPath()), network.Equal):
		p.Builder.AddError("%s is not in %s, and the group has no other network there. Name one with virtual_network.",
			network.FormatLabel(), p.Location)
	default:
		step := p.CreateResource(network)
		subnetPath := arm.ParsePath(subnet.NetworkSubnetsPath).Item("name", defaultSubnetName)
		step.Shared = true
		step.SetField(arm.ParsePath(virtualnetwork.AddressPrefixes.Path), []any{"10.0.0.0/16"})
		// A /18 holds three times the largest fleet, and leaves space for other subnets.
		step.SetField(subnetPath.Join(subnet.AddressPrefix.Path), "10.0.0.0/18")
		// Newer API versions default to a private subnet.
		step.SetField(subnetPath.Join(subnet.DefaultOutboundAccess.Path), true)
		if p.Values["propagate_tags"] != false {
			p.RequireTags(network, resource.ParseTagSpec(p.Values, nil))
		}
	}
	return s.getSubnetID(network)
}

// planSubnet moves the existing NIC from current to the selected subnet of its network.
func (n nicTask) planSubnet(p *scope.Planner, current arm.ID) {
	switch selector := n.parseSubnetSelector(p); {
	case current.IsZero():
	case !selector.matchesNetwork(current.Parent()):
		desired := cmp.Or(selector.network.String(), selector.network.GetGroupID().String())
		nic.RejectNetworkChange(p.Planner, selector.networkOption, desired, current.Parent())
	case selector.subnetName != "":
		desired := selector.getSubnetID(current.Parent())
		if !desired.Equal(current) && p.Reader.GetResource(desired.Parent()) != nil {
			selector.selectSubnet(p, []arm.ID{desired.Parent()})
		}
		nic.PlanSubnet(p.Planner, n.id, selector.subnetOption, desired)
	}
}

// reportSubnetDrift reports how the NIC, which the top-level options do not configure, differs from them.
func (n nicTask) reportSubnetDrift(p *scope.Planner) {
	n.isDefault = true
	selector, current := n.parseSubnetSelector(p), nic.GetSubnetID(p.Reader.GetResource(n.id))
	if !current.IsZero() &&
		(!selector.matchesNetwork(current.Parent()) || !selector.matchesSubnetName(arm.GetLastSegment(current.Name))) {
		p.Builder.AddDriftWarning(plan.Drift{
			Option:  selector.subnetOption,
			Desired: strings.Trim(selector.network.Name+"/"+selector.subnetName, "/"),
			Actual:  current.Name,
			Reason:  "the module did not create " + n.id.FormatLabel() + ", so move it with network_interfaces: [{subnet: NAME}]",
		})
	}
}

// validateOneNetwork rejects a NIC in another network than the VM's, which Azure would do only after the deallocation.
func validateOneNetwork(p *scope.Planner, nics []nicTask) {
	vmNetwork := nic.GetSubnetID(p.Reader.GetResource(getPrimaryNICID(p.VM))).Parent()
	for _, n := range nics {
		network := nic.GetSubnetID(p.GetPlannedResource(n.id)).Parent()
		vmNetwork = cmp.Or(vmNetwork, network)
		if !network.IsZero() && !vmNetwork.Equal(network) {
			p.Builder.AddError("network_interfaces: %s is in %s of group %s, but the VM is in %s of group %s. "+
				"All NICs of a VM share one network, which cannot change.",
				n.id.FormatLabel(), network.FormatLabel(), network.Group, vmNetwork.FormatLabel(), vmNetwork.Group)
		}
	}
}

// warnOfPrivateSubnet warns if the VM's primary NIC will have no outbound access.
// It reads the network only if the plan creates the VM or writes that NIC.
func warnOfPrivateSubnet(p *scope.Planner) {
	id := getPrimaryNICID(p.GetPlannedResource(p.ID))
	if !p.IsCreating() && !p.Builder.HasWriteStep(id) {
		return
	}
	doc := p.GetPlannedResource(id)
	if nic.HasPublicPath(doc) {
		return
	}
	subnetID := nic.GetSubnetID(doc)
	body := nic.FindSubnet(p.Planner, subnetID)
	if arm.MatchesString(body, subnet.DefaultOutboundAccess.Path, "false") &&
		arm.Get(body, subnet.NATGatewayPath) == nil && arm.Get(body, subnet.RouteTablePath) == nil {
		p.Builder.AddWarning(
			"The VM has no outbound internet access, so it cannot install packages: %s is private and has no "+
				"NAT gateway or route table. Add one, or give %s a public IP or a load balancer pool.",
			subnetID.FormatLabel(),
			id.FormatLabel(),
		)
	}
}
