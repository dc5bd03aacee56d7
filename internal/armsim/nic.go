package armsim

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Paths in a NIC's body, and in one of its IP configurations.
const (
	configurationsPath = "properties.ipConfigurations"
	subnetPath         = "properties.subnet.id"
	publicIPPath       = "properties.publicIPAddress.id"
	addressPath        = "properties.privateIPAddress"
	allocationPath     = "properties.privateIPAllocationMethod"
	versionPath        = "properties.privateIPAddressVersion"
)

func newNICKind() *kind {
	const each = configurationsPath + "[]."
	newJoinReference := func(list, targetType string) reference {
		return reference{path: each + "properties." + list + "[].id", targetType: targetType, permission: "join/action"}
	}
	return &kind{
		name: typeNIC, newestVersion: networkVersion, children: []string{"ipConfigurations"}, inUseCode: "NicInUse",
		createOperation: WriteNIC, updateOperation: WriteNIC, deleteOperation: DeleteNIC,
		hasReadOnlyChildren: true, prepare: prepareNIC, render: renderNIC, listClaims: listAddressClaims,
		derivedPaths: []string{"properties.virtualMachine", "properties.primary", "properties.macAddress"},
		references: []reference{
			{path: "properties.networkSecurityGroup.id", targetType: typeNSG, permission: "join/action"},
			{path: each + subnetPath, targetType: typeSubnet, permission: "join/action"},
			{path: each + publicIPPath, targetType: typePublicIP, permission: "join/action"},
			{
				path:       each + "properties.applicationSecurityGroups[].id",
				targetType: typeASG,
				permission: "joinIpConfiguration/action",
			},
			newJoinReference("loadBalancerBackendAddressPools", typeLoadBalancer+"/backendAddressPools"),
			newJoinReference("loadBalancerInboundNatRules", typeLoadBalancer+"/inboundNatRules"),
			newJoinReference("applicationGatewayBackendAddressPools", typeGateway+"/backendAddressPools"),
		},
	}
}

func getSubnetNetworkID(subnet string) string {
	network, _, _ := strings.Cut(toKey(subnet), "/subnets/")
	return network
}

func findPrimaryConfiguration(nic Object) Object {
	configurations := getObjects(nic, configurationsPath)
	for _, configuration := range configurations {
		if len(configurations) == 1 || getBool(configuration, "properties.primary") {
			return configuration
		}
	}
	return nil
}

func getNICNetworkID(nic Object) string {
	return getSubnetNetworkID(getString(findPrimaryConfiguration(nic), subnetPath))
}

func formatAddressClaim(subnet, address string) string {
	return getSubnetNetworkID(subnet) + " " + address
}

func listAddressClaims(nic Object) []string {
	var claims []string
	for _, configuration := range getObjects(nic, configurationsPath) {
		if hasValue(configuration, addressPath) {
			claims = append(
				claims,
				formatAddressClaim(getString(configuration, subnetPath), getString(configuration, addressPath)),
			)
		}
	}
	return claims
}

func prepareNIC(w *write) error {
	if err := runInOrder(w.validateConfigurations, w.assignAddresses, w.validateNICChange); err != nil {
		return err
	}
	for _, server := range getStrings(w.body, "properties.dnsSettings.dnsServers") {
		if _, err := netip.ParseAddr(server); err != nil && server != "AzureProvidedDNS" {
			return newNetworkError("DnsServerIpAddressIsInvalid", "DNS server %s is not a valid IP address.", server)
		}
	}
	reduceReference(w.body, "properties.networkSecurityGroup")
	setValue(w.body, "properties.dnsSettings.appliedDnsServers", []any{})
	setDefaults(w.body, Object{
		"kind":                              "Regular",
		"properties.dnsSettings.dnsServers": []any{},
		"properties.enableIPForwarding":     false,
		"properties.dnsSettings.internalDomainNameSuffix": deriveGUID(getNICNetworkID(w.body))[:8] + ".bx.internal.cloudapp.net",
		"properties.vnetEncryptionSupported":              false,
		"properties.disableTcpStateTracking":              false,
		"properties.hostedWorkloads":                      []any{},
		"properties.tapConfigurations":                    []any{},
		"properties.nicType":                              "Standard",
		"properties.allowPort25Out":                       true,
		"properties.auxiliaryMode":                        "None",
		"properties.auxiliarySku":                         "None",
	})
	deletePaths(w.body, "properties.dnsSettings.internalFqdn")
	if label := getString(w.body, "properties.dnsSettings.internalDnsNameLabel"); label != "" {
		suffix := getString(w.body, "properties.dnsSettings.internalDomainNameSuffix")
		setValue(w.body, "properties.dnsSettings.internalFqdn", label+"."+suffix)
	}
	return nil
}

// reduceReference replaces the resource body at path with its ID and the values at retainedPaths.
func reduceReference(o Object, path string, retainedPaths ...string) {
	sent := getObject(o, path)
	if getString(sent, "id") == "" {
		deletePaths(o, path)
		return
	}
	reduced := newReference(getString(sent, "id"))
	copyPaths(reduced, sent, retainedPaths...)
	setValue(o, path, reduced)
}

// normalizeEnum sets path to the item of choices that it matches case-insensitively, or to the first if it is unset.
func normalizeEnum(o Object, path string, choices ...string) error {
	setDefaults(o, Object{path: choices[0]})
	for _, choice := range choices {
		if matchesString(o, path, choice) {
			setValue(o, path, choice)
			return nil
		}
	}
	return newBadRequest("InvalidRequestFormat", "Cannot parse the request.").
		withDetail("InvalidJson", "Error converting value %v. Path '%s'.", getValue(o, path), path)
}

func (w *write) validateConfigurations() error {
	configurations, primary := getObjects(w.body, configurationsPath), findPrimaryConfiguration(w.body)
	if len(configurations) == 0 {
		return newNetworkError("NetworkInterfaceMustHaveAtLeastOneIpConfiguration",
			"Network interface %s must have one or more IP configurations.", w.id)
	}
	var primaryCount, ipv6Count int
	for _, configuration := range configurations {
		setValue(
			configuration,
			"properties.primary",
			configuration["id"] == primary["id"] || getBool(configuration, "properties.primary"),
		)
		if err := w.validateConfiguration(configuration, getString(primary, subnetPath)); err != nil {
			return err
		}
		primaryCount += selectValue(getBool(configuration, "properties.primary"), 1, 0)
		ipv6Count += selectValue(matchesString(configuration, versionPath, "IPv6"), 1, 0)
	}
	switch {
	case primaryCount != 1:
		return newNetworkError("NetworkInterfaceMustHaveOnePrimaryIpConfiguration",
			"Network interface %s must have exactly one primary IP configuration.", w.id)
	case ipv6Count > 1 || matchesString(primary, versionPath, "IPv6"):
		return newNetworkError("InvalidIpv6IpConfiguration",
			"Network interface %s can have one IPv6 configuration, and not as its primary one.", w.id)
	}
	return nil
}

func (w *write) validateConfiguration(configuration Object, primarySubnet string) error {
	reduceReference(configuration, "properties.subnet")
	reduceReference(configuration, "properties.publicIPAddress", "properties.deleteOption")
	for _, list := range []string{
		"applicationSecurityGroups", "loadBalancerBackendAddressPools", "loadBalancerInboundNatRules",
		"applicationGatewayBackendAddressPools",
	} {
		var members []any
		for _, member := range getObjects(configuration, "properties."+list) {
			members = append(members, newReference(getString(member, "id")))
		}
		setValue(configuration, "properties."+list, selectValue[any](members == nil, nil, members))
	}
	id, subnet := getString(configuration, "id"), getString(configuration, subnetPath)
	switch {
	case subnet == "":
		return newNetworkError("SubnetIsRequired", "Subnet reference is required for ipconfiguration %s.", id)
	case primarySubnet != "" && !strings.EqualFold(subnet, primarySubnet):
		return newNetworkError("IpConfigurationsOnSameNicCannotUseDifferentSubnets",
			"IPConfigurations on a Nic %s cannot belong to different subnets.", w.id)
	case containsFold(reservedSubnets, getLastSegment(subnet)) || len(getObjects(w.server.findBody(subnet), "properties.delegations")) > 0:
		return newNetworkError(
			"SubnetIsReserved",
			"Subnet %s is reserved for a service and cannot be used by %s.",
			subnet,
			id,
		)
	}
	return runInOrder(
		func() error { return normalizeEnum(configuration, allocationPath, "Dynamic", "Static") },
		func() error { return normalizeEnum(configuration, versionPath, "IPv4", "IPv6") },
		func() error { return w.validatePublicIPUse(configuration) },
	)
}

func (w *write) validatePublicIPUse(configuration Object) error {
	id := getString(configuration, publicIPPath)
	address := w.server.findBody(id)
	if address == nil {
		return nil
	}
	referrers := slices.DeleteFunc(
		w.server.listReferrers(id),
		func(referrer string) bool { return isWithinScope(referrer, w.id.String()) },
	)
	if first := findObject(
		getObjects(w.body, configurationsPath),
		publicIPPath,
		id,
	); first["id"] != configuration["id"] {
		referrers = append(referrers, getString(first, "id"))
	}
	switch {
	case len(referrers) > 0:
		return newNetworkError(
			"PublicIPAddressInUse",
			"Resource %s is referencing public IP address %s that is already allocated to resource %s.",
			w.id,
			id,
			referrers[0],
		)
	case matchesString(address, "properties.publicIPAddressVersion", "IPv6") != matchesString(configuration, versionPath, "IPv6"):
		return newNetworkError(
			"PublicIpVersionDoesNotMatchPrivateIpVersion",
			"Public IP address %s and IP configuration %s have different IP versions.",
			id,
			getString(configuration, "id"),
		)
	case matchesString(address, "sku.name", "StandardV2"):
		return newNetworkError("PublicIPSkuNotSupported",
			"Public IP address %s has the SKU StandardV2, which only NAT gateways can use.", id)
	case hasValue(configuration, "properties.publicIPAddress.properties.deleteOption"):
		return normalizeEnum(configuration, "properties.publicIPAddress.properties.deleteOption", "Detach", "Delete")
	}
	return nil
}

func (w *write) validateNICChange() error {
	if !w.isUpdate() {
		return nil
	}
	currentPrimary, primary := findPrimaryConfiguration(w.current), findPrimaryConfiguration(w.body)
	vm := w.server.findAttachedVM(w.id.String())
	switch {
	case getNICNetworkID(w.body) != getNICNetworkID(w.current):
		return newNetworkError("NicCannotChangeVirtualNetwork",
			"Network interface %s cannot move to another virtual network.", w.id)
	case findObject(getObjects(w.body, configurationsPath), "name", getString(currentPrimary, "name")) == nil:
		return newNetworkError(
			"IpConfigDeleteNotSupported",
			"IP Configuration %s cannot be deleted. Deletion and renaming of primary IP Configuration is not supported.",
			getString(currentPrimary, "name"),
		)
	case vm == nil:
		return nil
	case vm.isAllocated() && w.hasChanged("properties.enableAcceleratedNetworking") && getBool(w.body, "properties.enableAcceleratedNetworking"):
		return newNetworkError("CannotEnableAcceleratedNetworkingOnRunningVm",
			"Accelerated networking cannot be enabled on %s while VM %s is allocated.", w.id, vm.id)
	case vm.runtime.power == Running && !matchesString(currentPrimary, addressPath, getString(primary, addressPath)):
		w.addEffect(func() { vm.runtime.restartCount++ })
	}
	return w.server.validateNICCompatibility(vm.body, w.body)
}

func renderNIC(s *Server, c *call, r *resource, body Object) {
	if vm := s.findAttachedVM(r.id.String()); vm != nil {
		sum := sha256.Sum256([]byte(r.id.toKey()))
		setValue(body, "properties.virtualMachine", newReference(vm.id.String()))
		setValue(body, "properties.primary", strings.EqualFold(getPrimaryNICID(vm.body), r.id.String()))
		setDefaults(
			body,
			Object{"properties.macAddress": fmt.Sprintf("00-22-48-%02X-%02X-%02X", sum[0], sum[1], sum[2])},
		)
	}
	if !s.settings.IgnoreNICExpand {
		s.expandNICReferences(c, body)
	}
}

// expandNICReferences inlines the resources that $expand names, if the caller has read access to them.
func (s *Server) expandNICReferences(c *call, body Object) {
	expandReference := func(o Object, path string) {
		target := s.findResource(getString(o, path+".id"))
		if target != nil && c.principal.isAllowed(target.kind.name+"/read", target.id.String()) {
			setValue(o, path, mergePatch(s.renderResource(c, target), getObject(o, path)))
		}
	}
	if c.hasExpand("networkSecurityGroup") {
		expandReference(body, "properties.networkSecurityGroup")
	}
	if c.hasExpand("ipConfigurations/publicIPAddress") {
		for _, configuration := range getObjects(body, configurationsPath) {
			expandReference(configuration, "properties.publicIPAddress")
		}
	}
}
