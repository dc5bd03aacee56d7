package nic

import (
	"net/netip"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
)

func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	configs, ipv6Count := arm.GetArray(desired, IPConfigsPath), 0
	namesByAddress := map[netip.Addr]string{}
	for _, config := range configs {
		name, address := arm.GetString(config, "name"), parseAddress(arm.Get(config, PrivateAddress.Path))
		if otherName, isTaken := namesByAddress[address]; isTaken && address.IsValid() {
			p.Builder.AddError(
				"private_ip_address: the IP configurations %s and %s of %s would both have %s. Give each its own.",
				otherName,
				name,
				id.FormatLabel(),
				address,
			)
		}
		namesByAddress[address] = name
		if GetVersion(config) == "IPv6" {
			ipv6Count++
		}
		if !arm.MatchesString(config, AllocationPath, Static) {
			address = netip.Addr{}
		}
		before := NewConfigPath(name).Get(current)
		if !arm.MatchesString(before, Subnet.Path, arm.GetString(config, Subnet.Path)) ||
			address.IsValid() && address != parseAddress(arm.Get(before, PrivateAddress.Path)) {
			validatePlacement(p, id, config, address)
		}
	}
	if ipv6Count > 1 || GetVersion(FindPrimary(configs)) == "IPv6" {
		p.Builder.AddError(
			"ip_configurations: %s can have at most one IPv6 configuration, and not as its primary one.",
			id.FormatLabel(),
		)
	}
	if len(configs) > MaxConfigs {
		p.Builder.AddError(
			"ip_configurations: %s would have %d, but Azure allows %d.",
			id.FormatLabel(),
			len(configs),
			MaxConfigs,
		)
	}
}

// validatePlacement checks config, of the NIC id, which is new to its subnet or has the new static address.
func validatePlacement(p *resource.Planner, id arm.ID, config any, address netip.Addr) {
	subnetID, isIPv6 := arm.ParseIDOrZero(arm.GetString(config, Subnet.Path)), GetVersion(config) == "IPv6"
	label := id.FormatLabel() + "/" + arm.GetString(config, "name")
	if address.IsValid() && address.Is6() != isIPv6 {
		p.Builder.AddError(
			"private_ip_address of %s: %s does not match an %s configuration. The primary address is IPv4; "+
				"put an IPv6 one in another entry of ip_configurations.",
			label,
			address,
			GetVersion(config),
		)
		return
	}
	if address.IsValid() {
		p.Builder.ClaimResource(subnetID.Parent().String()+"/addresses/"+address.String(), label)
	} else if !isIPv6 {
		return
	}
	prefixes := subnet.ListPrefixes(FindSubnet(p, subnetID))
	switch {
	case len(prefixes) == 0:
	case isIPv6 && !slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Addr().Is6() }):
		p.Builder.AddError(
			"ip_configurations of %s: %s has no IPv6 range. Add one to it first.",
			label,
			subnetID.FormatLabel(),
		)
	case address.IsValid() && !subnet.IsAssignable(address, prefixes):
		p.Builder.AddError(
			"private_ip_address of %s: %s is not a usable address of %s (%s; Azure reserves the first four and "+
				"the last). Set a usable one, or allocate it dynamically.",
			label,
			address,
			subnetID.FormatLabel(),
			strings.Join(arm.ToStrings(subnet.FormatPrefixes(prefixes)), ", "),
		)
	}
}
