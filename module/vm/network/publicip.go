package network

import (
	"cmp"
	"errors"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/publicip"
	"azure_rm_vm/internal/resource/publicipprefix"
	"azure_rm_vm/module/vm/scope"
)

// PublicIPOptions are the keys of public_ip. Their paths start at the public IP.
var PublicIPOptions = []option.Option{
	{
		Name: "name", ReferenceType: arm.PublicIP, RejectEmpty: true,
		Help: "Unless given, it is the attached address, or else one named after the NIC.",
	},
	{
		Name:        "prefix",
		Property:    publicip.Prefix,
		RejectEmpty: true,
		Help:        "The public IP prefix that supplies the address.",
	},
	{
		Name:     "domain_name",
		Property: publicip.DomainName,
		Help:     "Its DNS label, as in `LABEL.REGION.cloudapp.azure.com`.",
	},
	{
		Name:     "zones",
		Type:     args.List,
		Property: publicipprefix.Zones,
		Help:     "Its zones. Unless given, they are the prefix's, or else it is zone-redundant where the region has zones.",
	},
}

var publicIPOption = option.Option{
	Name:          "public_ip",
	Type:          args.Raw,
	Path:          nic.PublicIPPath + ".id",
	CustomPlanner: true,
	Suboptions:    PublicIPOptions,
	Help: "Its public IP: `false` for none, the name or ID of an existing one, or `true` or a dictionary for one that is " +
		"created if missing. A detached address is not deleted.",
	EncodeValue: func(value any, optionScope option.Scope) (any, error) {
		switch value := parseBoolString(value).(type) {
		case bool, args.Values:
			return value, nil
		case string:
			_, err := optionScope.BaseID.Resolve(arm.PublicIP, value)
			return value, err
		}
		return nil, errors.New("give true, false, a name, an ID or a dictionary")
	},
}

// parseBoolString returns value, or the boolean that a template has converted to that string.
func parseBoolString(value any) any {
	switch {
	case nic.IsFalse(value):
		return false
	case arm.ContainsFold([]string{"true", "yes"}, arm.FormatScalar(value)):
		return true
	}
	return value
}

// resolvePublicIP returns the address that value, a public_ip of the NIC nicID, names, or the zero ID.
func resolvePublicIP(value any, nicID arm.ID) arm.ID {
	name := option.NormalizeListEntry(parseBoolString(value)).GetString("name")
	if name == "" {
		return arm.ID{}
	}
	id, _ := nicID.Resolve(arm.PublicIP, name)
	return id
}

// planDefaultPublicIP applies public_ip_allocation_method to primary, unless the NIC's entry has public_ip.
func (n nicTask) planDefaultPublicIP(p *scope.Planner, primary nic.Config) {
	method, current := p.Values.GetString(allocationOptionName), primary.GetPublicIP(p.Planner)
	if n.entry.Has(publicIPOption.Name) || method == "" && (!n.isImplicit || !p.Builder.IsCreating(n.id)) {
		return
	}
	planPublicIP(
		p,
		primary,
		method != disabled,
		nic.PublicIPSpec{OptionName: allocationOptionName, FormatValue: func(id any) any {
			if id == nil {
				return disabled
			}
			return nic.Static
		}},
	)
	switch {
	case method == nic.Dynamic && current.IsZero():
		p.Builder.AddWarning(
			"%s: Azure has retired dynamic public IPs, so the new one is Standard and static.",
			allocationOptionName,
		)
	case method == nic.Static && arm.MatchesString(p.Reader.GetResource(current), publicip.AllocationPath, nic.Dynamic):
		p.Builder.AddDriftWarning(plan.Drift{
			Option: allocationOptionName, Desired: method, Actual: nic.Dynamic,
			Reason: "upgrade " + current.FormatLabel() + " to Standard in Azure, which keeps its address",
		})
	}
}

// planPublicIP plans the public IP of config. value is as the option public_ip, and spec has no ID yet.
func planPublicIP(p *scope.Planner, config nic.Config, value any, spec nic.PublicIPSpec) {
	value = parseBoolString(value)
	if value == false {
		config.PlanPublicIP(p.Planner, spec)
		return
	}
	current, named := config.GetPublicIP(p.Planner), resolvePublicIP(value, config.NIC)
	id := cmp.Or(named, current, getDefaultPublicIPID(p, config))
	_, mustExist := value.(string)
	switch {
	case id.Equal(current) || mustExist || p.Builder.HasWriteStep(id):
	case p.Reader.RequireResource(id) == nil:
		createOwnedResource(p, id)
		config.PrepareNewPublicIP(p.Planner, id)
	case named.IsZero() && !p.IsOwned(id, p.Reader.GetResource(id)):
		warnOfUnownedReuse(p, id)
	}
	if doc := p.Reader.GetResource(id); arm.HasFailed(doc) && p.IsOwned(id, doc) {
		p.Builder.EnsureWriteStep(id)
	}
	settings, _ := value.(args.Values)
	p.ReconcileSettings(
		id,
		option.BuildSettings(PublicIPOptions, settings, spec.OptionName+".", nil, p.GetScope(id))...)
	publicip.CompleteWrite(p.Planner, id)
	publicip.Kind.ValidateWrite(p.Planner, id)
	if !id.Equal(current) {
		validateZones(p, id)
		spec.DeleteWithVM = p.IsOwned(id, p.GetPlannedResource(id)) &&
			p.IsOwned(config.NIC, p.GetPlannedResource(config.NIC))
	}
	spec.ID = id
	config.PlanPublicIP(p.Planner, spec)
}

// getDefaultPublicIPID returns the public IP that is named after the NIC and, unless it is primary, after config.
func getDefaultPublicIPID(p *scope.Planner, config nic.Config) arm.ID {
	name := config.NIC.Name
	if !arm.MatchesString(nic.FindPrimaryConfig(p.GetPlannedResource(config.NIC)), "name", config.Name) {
		name += "-" + config.Name
	}
	return config.NIC.Sibling(arm.PublicIP, name)
}

// validateZones checks that the zones of the public IP id include the VM's.
func validateZones(p *scope.Planner, id arm.ID) {
	zones, vmZones := arm.ToStrings(arm.Get(p.GetPlannedResource(id), "zones")), arm.ToStrings(
		arm.Get(p.GetPlannedResource(p.ID), "zones"),
	)
	if len(zones) > 0 && len(vmZones) == 1 && !arm.ContainsFold(zones, vmZones[0]) {
		p.Builder.AddError("%s is for zone %s, but the VM is in zone %s. Use an address in that zone.",
			id.FormatLabel(), strings.Join(zones, ", "), vmZones[0])
	}
}

// requireNoPublicIP enforces public_ip_allocation_method: Disabled on nics, which are all NICs of the VM.
func requireNoPublicIP(p *scope.Planner, nics []nicTask) {
	if p.Values[allocationOptionName] != disabled {
		return
	}
	for _, n := range nics {
		p.Reader.RequireResource(n.id)
		p.RequireArrayField(n.id, nic.IPConfigsPath)
		for _, address := range nic.ListPublicIPs(p.GetPlannedResource(n.id)) {
			p.Builder.AddError("%s: Disabled cannot be applied: %s would keep %s, which this option does not manage. "+
				"Set public_ip: false in that NIC's entry of network_interfaces, or remove the option.",
				allocationOptionName, n.id.FormatLabel(), address.FormatLabel())
		}
	}
}
