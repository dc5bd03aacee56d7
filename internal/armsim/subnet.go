package armsim

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

const (
	delegationsPath = "properties.delegations"
	// A client with a later API version creates private subnets by default. The direct API does not.
	lastDefaultOutboundVersion = "2026-03-31"
)

// reservedSubnets are the names of subnets that belong to one of Azure's services.
var reservedSubnets = []string{
	"GatewaySubnet", "AzureBastionSubnet", "AzureFirewallSubnet", "AzureFirewallManagementSubnet", "RouteServerSubnet",
}

func parseSubnetRanges(subnet Object) ([]netip.Prefix, error) {
	single, multiple := getString(subnet, "properties.addressPrefix"), getStrings(subnet, "properties.addressPrefixes")
	switch {
	case single == "":
		return parseRanges(multiple)
	case len(multiple) > 0:
		return nil, newNetworkError("NetcfgInvalidSubnet",
			"Subnet '%s' cannot have both addressPrefix and addressPrefixes.", getString(subnet, "name"))
	}
	return parseRanges([]string{single})
}

// prepareSubnets validates and completes the subnets of a network whose address space is space.
func (w *write) prepareSubnets(space []netip.Prefix) error {
	currentSubnets := map[string]Object{}
	for _, subnet := range getObjects(w.current, subnetsPath) {
		currentSubnets[toKey(getString(subnet, "name"))] = subnet
	}
	var used []netip.Prefix
	for _, subnet := range getObjects(w.body, subnetsPath) {
		prefixRanges, err := parseSubnetRanges(subnet)
		if err != nil {
			return err
		}
		current := currentSubnets[toKey(getString(subnet, "name"))]
		if current == nil && w.call.principal != nil && w.call.getAPIVersion() > lastDefaultOutboundVersion {
			setDefaults(subnet, Object{"properties.defaultOutboundAccess": false})
		}
		err = cmp.Or(
			w.validateSubnetRanges(getString(subnet, "name"), prefixRanges, space, used),
			w.completeSubnet(subnet),
			w.validateSubnetChange(current, subnet, prefixRanges),
		)
		if err != nil {
			return err
		}
		used = append(used, prefixRanges...)
	}
	return nil
}

// validateSubnetRanges checks that the prefixRanges of the subnet name are inside space and outside used.
func (w *write) validateSubnetRanges(name string, prefixRanges, space, used []netip.Prefix) error {
	for _, inner := range prefixRanges {
		containsInner := func(outer netip.Prefix) bool { return outer.Overlaps(inner) && outer.Bits() <= inner.Bits() }
		switch {
		case inner.Addr().Is4() && inner.Bits() > 29, inner.Addr().Is6() && inner.Bits() != 64:
			return newNetworkError("NetcfgInvalidSubnet",
				"Subnet '%s' is not valid in virtual network '%s'.", name, w.id.getName())
		case !slices.ContainsFunc(space, containsInner):
			return newNetworkError("NetcfgSubnetRangeOutsideVnet", "Subnet '%s' is not valid because its IP address "+
				"range is outside the IP address range of virtual network '%s'.", name, w.id.getName())
		case slices.ContainsFunc(used, inner.Overlaps):
			return newNetworkError("NetcfgSubnetRangesOverlap", "Subnet '%s' is not valid because its IP address "+
				"range overlaps with that of an existing subnet in virtual network '%s'.", name, w.id.getName())
		}
	}
	return nil
}

// validateSubnetChange rejects the changes from current to subnet that Azure allows only in an empty subnet.
func (w *write) validateSubnetChange(current, subnet Object, prefixRanges []netip.Prefix) error {
	name := getString(subnet, "name")
	if len(w.server.referrers[toKey(getString(subnet, "id"))]) == 0 {
		return nil
	}
	currentRanges, _ := parseSubnetRanges(current) // A seeded subnet may have no prefix.
	isRemoved := func(prefixRange netip.Prefix) bool { return !slices.Contains(prefixRanges, prefixRange) }
	switch {
	case slices.ContainsFunc(currentRanges, isRemoved),
		!isEquivalent(getValue(current, "properties.sharingScope"), getValue(subnet, "properties.sharingScope")):
		return newNetworkError("InUseSubnetCannotBeUpdated", "Subnet %s is in use and cannot be updated.", name)
	case len(getObjects(subnet, delegationsPath)) > len(getObjects(current, delegationsPath)):
		return newNetworkError("DelegationChangeNotAllowedForSubnetInUse",
			"Delegations of subnet %s cannot be changed because it is in use.", name)
	}
	return nil
}

// completeSubnet removes the read-only properties of subnet and adds Azure's defaults.
func (w *write) completeSubnet(subnet Object) error {
	deletePaths(subnet, configurationsPath)
	for _, name := range []string{"networkSecurityGroup", "routeTable", "natGateway"} {
		reduceReference(subnet, "properties."+name)
	}
	setDefaults(subnet, Object{delegationsPath: []any{}})
	for _, endpoint := range getObjects(subnet, "properties.serviceEndpoints") {
		// Storage and SQL endpoints are regional, and the others global.
		isRegional := matchesString(endpoint, "service", "Microsoft.Storage", "Microsoft.Sql")
		if len(getStrings(endpoint, "locations")) == 0 {
			endpoint["locations"] = []any{selectValue(isRegional, w.getLocation(), "*")}
		}
		endpoint["provisioningState"] = "Succeeded"
	}
	for _, delegation := range getObjects(subnet, delegationsPath) {
		if service := getString(delegation, "properties.serviceName"); !strings.Contains(service, "/") {
			return newNetworkError("InvalidServiceNameOnDelegation", "Service name '%s' on a delegation is invalid.",
				service)
		}
		delegation["id"] = getString(subnet, "id") + "/delegations/" + getString(delegation, "name")
		delegation["type"] = typeSubnet + "/delegations"
		setValue(delegation, "properties.provisioningState", "Succeeded")
		setValue(delegation, "properties.actions", []any{typeSubnet + "/action"})
	}
	if hasValue(subnet, "properties.sharingScope") && getValue(subnet, "properties.defaultOutboundAccess") != false {
		return newNetworkError("SharingScopeRequiresPrivateSubnet",
			"Subnet %s can have a sharingScope only if defaultOutboundAccess is false.", getString(subnet, "name"))
	}
	return cmp.Or(
		normalizeEnum(subnet, "properties.privateEndpointNetworkPolicies",
			"Disabled", "Enabled", "NetworkSecurityGroupEnabled", "RouteTableEnabled"),
		normalizeEnum(subnet, "properties.privateLinkServiceNetworkPolicies", "Enabled", "Disabled"),
	)
}
