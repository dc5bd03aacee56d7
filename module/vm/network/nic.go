package network

import (
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/module/vm/scope"
)

// plan plans the NIC's own settings and its public IPs. nics are all NICs of the task.
func (n nicTask) plan(p *scope.Planner, nics []nicTask) {
	if !strings.EqualFold(n.id.Subscription, p.ID.Subscription) {
		p.Builder.AddError("network_interfaces: %s is in subscription %s, but a NIC must be in that of its VM, %s.",
			n.id.FormatLabel(), n.id.Subscription, p.ID.Subscription)
		return
	}
	if !n.hasSettings() {
		if !n.isAttached(p) {
			n.requireUnattached(p)
		} else if n.isImplicit {
			n.reportSubnetDrift(p)
		}
		return
	}
	primary, exists := n.planExistence(p, nics)
	if !exists {
		return
	}
	p.ReconcileSettings(n.id, option.BuildSettings(nicSettingOptions, n.entry, n.prefix, nil, p.GetScope(n.id))...)
	planConfig(p, primary, n.entry, n.prefix)
	for _, entry := range n.entry.GetDicts("ip_configurations") {
		n.planSecondaryConfig(p, primary, entry)
	}
	if n.isDefault {
		n.planDefaultPublicIP(p, primary)
	}
	if n.entry.Has("tags") {
		p.SetResourceTags(n.id, n.entry.GetMap("tags"))
	}
	spec := resource.Spec{ID: n.id, Options: NICOptions, Values: n.entry, Prefix: n.prefix}
	p.ReconcileOverrides(n.id, n.prefix+option.OverridesName, nic.Kind.BuildOverrides(p.Planner, spec))
}

// planExistence creates the NIC or plans its subnet. It returns its primary IP configuration, and whether it has one.
func (n nicTask) planExistence(p *scope.Planner, nics []nicTask) (nic.Config, bool) {
	current := p.Reader.RequireResource(n.id)
	if current == nil {
		return n.planCreation(p, nics), true
	}
	primary, exists := nic.RequirePrimaryConfig(p.Planner, n.id, current)
	if !exists {
		return primary, false
	}
	if !n.isAttached(p) {
		n.requireUnattached(p)
	}
	if arm.HasFailed(current) {
		p.Builder.EnsureWriteStep(n.id)
	}
	n.planSubnet(p, nic.GetSubnetID(current))
	return primary, true
}

func (n nicTask) requireUnattached(p *scope.Planner) {
	vm := arm.GetReference(p.ValidateReference("network_interfaces", n.id), nic.VMPath)
	if !vm.IsZero() && !p.ID.Equal(vm) {
		p.Builder.AddError(
			"%s is attached to %s. Name another NIC in network_interfaces.",
			n.id.FormatLabel(),
			vm.FormatLabel(),
		)
	}
}

// planCreation creates the NIC, and returns its primary IP configuration.
func (n nicTask) planCreation(p *scope.Planner, nics []nicTask) nic.Config {
	subnet, primary := n.chooseSubnet(p, nics), nic.Config{NIC: n.id, Name: "default"}
	// An earlier run may have left the default network in state Failed, in which it accepts no NIC.
	if network := getDefaultNetworkID(p); network.Equal(subnet.Parent()) &&
		arm.HasFailed(p.GetPlannedResource(network)) {
		p.Builder.EnsureWriteStep(network).Shared = true
	}
	createOwnedResource(p, n.id).AddDependencies(p.Builder.FindWriteStep(subnet.Parent()))
	primary.AddAsPrimary(p.Planner, subnet)
	selector := n.parseSubnetSelector(p)
	setting := subnetOption.NewSetting("", primary.GetPath(), subnet.String(), p.GetScope(n.id))
	setting.Name, setting.IsDefault = selector.subnetOption, selector.subnetName == ""
	p.RegisterManagedPath(n.id, setting)
	p.Builder.AddDiff(setting.Name, nil, subnet.String())
	return primary
}

// planConfig plans the configOptions in values, whose names start with prefix.
func planConfig(p *scope.Planner, config nic.Config, values args.Values, prefix string) {
	p.ReconcileSettings(
		config.NIC,
		option.BuildSettings(configOptions, values, prefix, config.GetPath(), p.GetScope(config.NIC))...)
	if values.Has(publicIPOption.Name) {
		planPublicIP(p, config, values[publicIPOption.Name], nic.PublicIPSpec{OptionName: prefix + publicIPOption.Name})
	}
	if address := values.GetString("private_ip_address"); isDynamic(address) {
		config.PlanPrivateAddress(p.Planner, prefix, "", nic.Dynamic)
	} else {
		config.PlanPrivateAddress(p.Planner, prefix, address, "")
	}
}

func (n nicTask) planSecondaryConfig(p *scope.Planner, primary nic.Config, entry args.Values) {
	config := nic.Config{NIC: n.id, Name: entry.GetString("name")}
	switch label := n.prefix + "ip_configurations[" + config.Name + "]"; {
	case strings.EqualFold(config.Name, primary.Name):
		p.Builder.AddError("%s is the NIC's primary configuration. Put its settings in the NIC's own entry.", label)
	case entry.GetString("state") == "absent":
		config.PlanRemoval(p.Planner, label)
	default:
		config.PlanExistence(
			p.Planner,
			label,
			primary,
			entry.GetString("private_ip_address_version"),
			entry.GetString("private_ip_address"),
		)
		planConfig(p, config, entry, label+".")
	}
}

// createOwnedResource plans the creation of id with the VM's tags.
func createOwnedResource(p *scope.Planner, id arm.ID) *plan.Step {
	step := p.CreateOwnedResource(id)
	p.InheritTags(id)
	return step
}
