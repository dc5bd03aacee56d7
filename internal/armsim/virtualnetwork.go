package armsim

import (
	"net/http"
	"net/netip"
)

const (
	subnetsPath  = "properties.subnets"
	peeringsPath = "properties.virtualNetworkPeerings"
	// From this API version, a PUT that omits the subnets retains them. Earlier versions delete them.
	retainedSubnetsVersion = "2023-09-01"

	typeRouteTable     = "Microsoft.Network/routeTables"
	typeNATGateway     = "Microsoft.Network/natGateways"
	typeEndpointPolicy = "Microsoft.Network/serviceEndpointPolicies"
)

func newVirtualNetworkKind() *kind {
	const each = subnetsPath + "[].properties."
	return &kind{
		name: typeNetwork, newestVersion: networkVersion, children: []string{"subnets"},
		createOperation: WriteNetwork, updateOperation: WriteNetwork, deleteOperation: DeleteNetwork,
		prepare: prepareVirtualNetwork, render: renderVirtualNetwork,
		references: []reference{
			{path: each + "networkSecurityGroup.id", targetType: typeNSG, permission: "join/action"},
			{path: each + "routeTable.id", targetType: typeRouteTable, permission: "join/action"},
			{path: each + "natGateway.id", targetType: typeNATGateway, permission: "join/action"},
			{path: each + "serviceEndpointPolicies[].id", targetType: typeEndpointPolicy, permission: "join/action"},
		},
	}
}

// parseRanges parses address prefixes in CIDR notation, of which there must be at least one.
func parseRanges(prefixes []string) ([]netip.Prefix, error) {
	if len(prefixes) == 0 {
		return nil, newNetworkError("NoAddressPrefixOrPoolProvided", "An address prefix is required.")
	}
	var prefixRanges []netip.Prefix
	for _, prefix := range prefixes {
		prefixRange, err := netip.ParsePrefix(prefix)
		if err != nil || prefixRange != prefixRange.Masked() {
			return nil, newNetworkError("InvalidCIDRNotation", "The address prefix %s has an invalid CIDR notation.",
				prefix)
		}
		prefixRanges = append(prefixRanges, prefixRange)
	}
	return prefixRanges, nil
}

func prepareVirtualNetwork(w *write) error {
	space, err := parseRanges(getStrings(w.body, "properties.addressSpace.addressPrefixes"))
	if err != nil {
		return err
	}
	for _, server := range getStrings(w.body, "properties.dhcpOptions.dnsServers") {
		if _, err := netip.ParseAddr(server); err != nil {
			return newNetworkError("DnsServerIpAddressIsInvalid", "DNS server %s is not a valid IP address.", server)
		}
	}
	if err := validateIntRange(w.body, "properties.flowTimeoutInMinutes", 4, 30, "InvalidFlowTimeout"); err != nil {
		return err
	}
	setDefaults(w.body, Object{
		subnetsPath: []any{}, peeringsPath: []any{}, "properties.enableDdosProtection": false,
		"properties.privateEndpointVNetPolicies": "Disabled",
	})
	return w.prepareSubnets(space)
}

// retainOmittedCollections copies the peerings and subnets that a network's PUT omits from the current body.
func (w *write) retainOmittedCollections() {
	if w.kind.name != typeNetwork {
		return
	}
	if !hasValue(w.body, peeringsPath) {
		copyPaths(w.body, w.current, peeringsPath)
	}
	if !hasValue(w.body, subnetsPath) && w.call.getAPIVersion() >= retainedSubnetsVersion {
		copyPaths(w.body, w.current, subnetsPath)
	}
}

// validateIntRange returns the Network error code if the number at path is set and not from low to high.
func validateIntRange(o Object, path string, low, high int, code string) error {
	if number := getInt(o, path); hasValue(o, path) && (number < low || number > high) {
		return newNetworkError(code, "Resource %s has the invalid value %d for %s. The allowed range is %d to %d.",
			getString(o, "id"), number, path, low, high)
	}
	return nil
}

func renderVirtualNetwork(s *Server, _ *call, _ *resource, body Object) {
	for _, subnet := range getObjects(body, subnetsPath) {
		var configurations []any
		for _, id := range s.listReferrers(getString(subnet, "id")) {
			configurations = append(configurations, newReference(id))
		}
		if configurations != nil {
			setValue(subnet, configurationsPath, configurations)
		}
	}
}

func listVirtualNetworkActions() []action {
	return bindActions(typeNetwork, action{name: "usages", method: http.MethodGet, handle: (*Server).listSubnetUsages})
}

// listSubnetUsages returns the number of used and of usable IPv4 addresses in each subnet of the network r.
func (s *Server) listSubnetUsages(_ *call, r *resource) (Response, error) {
	usages := []any{}
	for _, subnet := range getObjects(r.body, subnetsPath) {
		id, limit := getString(subnet, "id"), 0
		prefixRanges, _ := parseSubnetRanges(subnet) // A seeded subnet without a prefix has no addresses.
		for _, prefixRange := range prefixRanges {
			if prefixRange.Addr().Is4() {
				limit += 1<<(32-prefixRange.Bits()) - reservedAddresses - 1
			}
		}
		usages = append(usages, Object{
			"id": id, "currentValue": float64(len(s.referrers[toKey(id)])), "limit": float64(limit), "unit": "Count",
			"name": Object{"localizedValue": "Subnet size and usage", "value": "SubnetSpace"},
		})
	}
	return respondOK(Object{"value": usages})
}
