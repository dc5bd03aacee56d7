package armsim

import (
	"net/netip"
	"slices"
)

// assignAddresses validates the static addresses, retains the current dynamic ones, and then allocates new ones.
func (w *write) assignAddresses() error {
	taken := map[string]bool{}
	var unassigned []Object
	for _, configuration := range getObjects(w.body, configurationsPath) {
		current := findObject(getObjects(w.current, configurationsPath), "name", getString(configuration, "name"))
		subnet := getString(configuration, subnetPath)
		isUnchanged := hasValue(current, addressPath) && matchesString(current, subnetPath, subnet) &&
			matchesString(current, versionPath, getString(configuration, versionPath))
		switch {
		case matchesString(configuration, allocationPath, "Dynamic") && isUnchanged:
			copyPaths(configuration, current, addressPath)
		case matchesString(configuration, allocationPath, "Dynamic"):
			unassigned = append(unassigned, configuration)
			continue
		case !isUnchanged || !matchesString(current, addressPath, getString(configuration, addressPath)):
			if err := w.validateStaticAddress(configuration); err != nil {
				return err
			}
		}
		address := getString(configuration, addressPath)
		if taken[address] || w.isClaimedByOther(formatAddressClaim(subnet, address)) {
			return newNetworkError("PrivateIPAddressInUse",
				"IP configuration %s is using the private IP address %s which is already allocated.",
				getString(configuration, "id"), address)
		}
		taken[address] = true
	}
	for _, configuration := range unassigned {
		if err := w.assignAddress(configuration, taken); err != nil {
			return err
		}
	}
	return nil
}

// reservedAddresses is the number of addresses that Azure reserves at the start of a subnet. It also reserves the last.
const reservedAddresses = 4

func (w *write) listSubnetRanges(configuration Object) []netip.Prefix {
	prefixRanges, _ := parseSubnetRanges(w.server.findBody(getString(configuration, subnetPath)))
	return slices.DeleteFunc(prefixRanges, func(prefixRange netip.Prefix) bool {
		return prefixRange.Addr().Is6() != matchesString(configuration, versionPath, "IPv6")
	})
}

func (w *write) assignAddress(configuration Object, taken map[string]bool) error {
	subnet := getString(configuration, subnetPath)
	for _, prefixRange := range w.listSubnetRanges(configuration) {
		address, found := w.server.findFreeAddress(subnet, prefixRange, reservedAddresses, func(a netip.Addr) bool {
			return taken[a.String()] || w.isClaimedByOther(formatAddressClaim(subnet, a.String())) ||
				!prefixRange.Contains(a.Next())
		})
		if found {
			setValue(configuration, addressPath, address.String())
			taken[address.String()] = true
			return nil
		}
	}
	return newNetworkError("SubnetIsFull",
		"Subnet %s does not have a free %s address.", getLastSegment(subnet), getString(configuration, versionPath))
}

func (w *write) validateStaticAddress(configuration Object) error {
	id := getString(configuration, "id")
	address, err := netip.ParseAddr(getString(configuration, addressPath))
	if err != nil {
		code := selectValue(
			hasValue(configuration, addressPath),
			"InvalidPrivateIPAddressFormat",
			"PrivateIPAddressMissing",
		)
		return newNetworkError(
			code,
			"A valid private IP address is required when privateIPAllocationMethod is Static in IP configuration %s.",
			id,
		)
	}
	setValue(configuration, addressPath, address.String())
	for _, prefixRange := range w.listSubnetRanges(configuration) {
		if !prefixRange.Contains(address) {
			continue
		}
		if address.Less(advanceAddress(prefixRange.Addr(), reservedAddresses)) ||
			!prefixRange.Contains(address.Next()) {
			return newNetworkError(
				"PrivateIPAddressInReservedRange",
				"Private static IP address %s falls within reserved IP range of subnet prefix %s.",
				address,
				prefixRange,
			)
		}
		return nil
	}
	return newNetworkError("PrivateIPAddressNotInSubnet",
		"Private static IP address %s does not belong to the range of subnet %s.",
		address, getString(configuration, subnetPath))
}
