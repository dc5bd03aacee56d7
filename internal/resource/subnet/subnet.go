// Package subnet holds Azure's rules for the subnets of a virtual network.
package subnet

import (
	"net/netip"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
)

// Paths in the body of a subnet's virtual network.
const (
	NetworkSubnetsPath  = "properties.subnets"
	NetworkPrefixesPath = "properties.addressSpace.addressPrefixes"
)

// Paths in a subnet's body.
const (
	SecurityGroupPath    = "properties.networkSecurityGroup"
	RouteTablePath       = "properties.routeTable"
	NATGatewayPath       = "properties.natGateway"
	ServiceEndpointsPath = "properties.serviceEndpoints"
	EndpointPoliciesPath = "properties.serviceEndpointPolicies"
	DelegationsPath      = "properties.delegations"
)

// The properties of a subnet. It has either AddressPrefix or AddressPrefixes.
var (
	AddressPrefix = option.Property{
		Path: "properties.addressPrefix",
		EncodeValue: func(value any, _ option.Scope) (any, error) {
			prefix, err := ParsePrefix(arm.FormatScalar(value))
			return prefix.String(), err
		},
	}
	AddressPrefixes       = option.Property{Path: "properties.addressPrefixes", EncodeValue: EncodePrefixes}
	DefaultOutboundAccess = option.Property{Path: "properties.defaultOutboundAccess", ServerDefault: true}
	SharingScope          = option.Property{Path: "properties.sharingScope"}

	PrivateEndpointPolicies = option.Property{Path: "properties.privateEndpointNetworkPolicies",
		ServerDefault: "Disabled"}
	PrivateLinkPolicies = option.Property{Path: "properties.privateLinkServiceNetworkPolicies",
		ServerDefault: "Enabled"}
)

// Kind defines subnets. A subnet is written on its own, so a write cannot affect the network's other subnets.
var Kind = &resource.Kind{
	Type: arm.Subnet, HasNoLocation: true, HasNoTags: true,
	ListKeys: map[string]string{"delegations": "name", "serviceEndpoints": "service"},
	ReadOnlyPaths: []string{
		"properties.ipConfigurations", "properties.ipConfigurationProfiles", "properties.privateEndpoints",
		"properties.purpose", "properties.resourceNavigationLinks", "properties.serviceAssociationLinks",
	},
	ValidateChange: validateChange,
	ListConsumers:  func(current arm.Doc) []arm.ID { return ListConsumers(current) },
}

// ListConsumers returns the resources that have an address in the subnet doc.
func ListConsumers(doc any) []arm.ID {
	return resource.ListOwners(arm.Get(doc, "properties.ipConfigurations"))
}

func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	currentPrefixes, prefixes := ListPrefixes(current), ListPrefixes(desired)
	prefixOption := p.GetOptionName(id, AddressPrefixes.Path)
	if arm.GetString(desired, AddressPrefix.Path) != "" {
		prefixOption = p.GetOptionName(id, AddressPrefix.Path)
	}
	if !slices.Equal(currentPrefixes, prefixes) {
		validatePrefixes(p, id, prefixOption, prefixes)
	}
	if current != nil && len(prefixes) == 0 {
		p.RequireArrayField(id, AddressPrefixes.Path)
	}
	sharingScope, delegations := arm.Get(desired, SharingScope.Path), arm.GetArray(desired, DelegationsPath)
	if sharingScope != nil && !arm.MatchesString(desired, DefaultOutboundAccess.Path, "false") {
		p.Builder.AddError("%s: only a private subnet can be shared. Set default_outbound_access: false.",
			p.GetOptionName(id, SharingScope.Path))
	}
	if len(delegations) > 1 && len(delegations) > len(arm.GetArray(current, DelegationsPath)) {
		p.Builder.AddError("delegations: a subnet can have one delegation, but %d are listed. Keep one.",
			len(delegations))
	}
	// Azure allows these changes only in an empty subnet.
	switch consumers := ListConsumers(current); {
	case slices.ContainsFunc(currentPrefixes,
		func(prefix netip.Prefix) bool { return !slices.Contains(prefixes, prefix) }):
		p.ReportConsumers(prefixOption, id.FormatLabel(), consumers)
	case !arm.MatchesFold(sharingScope, arm.Get(current, SharingScope.Path)):
		p.ReportConsumers(p.GetOptionName(id, SharingScope.Path), id.FormatLabel(), consumers)
	case len(delegations) > len(arm.GetArray(current, DelegationsPath)):
		p.ReportConsumers("delegations", id.FormatLabel(), consumers)
	}
}

// validatePrefixes checks the prefixes of the subnet id against each other and against its network.
func validatePrefixes(p *resource.Planner, id arm.ID, optionName string, prefixes []netip.Prefix) {
	network := p.GetPlannedResource(id.Parent())
	space := ParsePrefixes(arm.Get(network, NetworkPrefixesPath))
	for index, prefix := range prefixes {
		switch {
		case prefix.Addr().Is4() && prefix.Bits() > 29, prefix.Addr().Is6() && prefix.Bits() != 64:
			p.Builder.AddError("%s: Azure does not allow the size of %s. Use /29 or larger for IPv4, and /64 for IPv6.",
				optionName, prefix)
		case slices.ContainsFunc(prefixes[:index], prefix.Overlaps):
			p.Builder.AddError("%s: %s overlaps another range of the list. Remove one of them.", optionName, prefix)
		case len(space) > 0 && !IsWithin(prefix, space):
			p.ReportMissingDependency("%s: %s is outside the address space of %s, %s. Use a range inside it, "+
				"or extend it.",
				optionName, prefix, id.Parent().FormatLabel(), plan.FormatValue(FormatPrefixes(space)))
		}
	}
	for _, sibling := range arm.GetArray(network, NetworkSubnetsPath) {
		name := arm.GetString(sibling, "name")
		if name == "" || strings.EqualFold(name, arm.GetLastSegment(id.Name)) {
			continue
		}
		for _, used := range ListPrefixes(sibling) {
			if index := slices.IndexFunc(prefixes, used.Overlaps); index >= 0 {
				p.Builder.AddError("%s: %s overlaps subnet %s, which has %s. Use a free range.",
					optionName, prefixes[index], name, used)
				return
			}
		}
	}
}
