package armsim

import (
	"cmp"
	"slices"
	"strings"
)

// The operations of a load balancer.
const (
	WriteLoadBalancer  Operation = "WriteLoadBalancer"
	DeleteLoadBalancer Operation = "DeleteLoadBalancer"
)

const (
	frontendsPath      = "properties.frontendIPConfigurations"
	poolsPath          = "properties.backendAddressPools"
	frontendPrefixPath = "properties.publicIPPrefix.id"
)

var (
	frontendReferences = []reference{
		{path: frontendsPath + "[]." + publicIPPath, targetType: typePublicIP, permission: "join/action"},
		{path: frontendsPath + "[]." + frontendPrefixPath, targetType: typePrefix, permission: "join/action"},
		{path: frontendsPath + "[]." + subnetPath, targetType: typeSubnet, permission: "join/action"},
	}
	// ruleCollections are the children that refer to front ends, pools and probes, which list them in turn.
	ruleCollections = []string{"loadBalancingRules", "inboundNatRules", "inboundNatPools", "outboundRules"}
	ruleTargets     = []string{"frontendIPConfigurations", "backendAddressPools", "probes"}
)

func newLoadBalancerKind() *kind {
	return &kind{
		name: typeLoadBalancer, newestVersion: networkVersion, references: frontendReferences,
		children:        slices.Concat(ruleTargets, ruleCollections),
		createOperation: WriteLoadBalancer, updateOperation: WriteLoadBalancer, deleteOperation: DeleteLoadBalancer,
		prepare: prepareLoadBalancer, render: renderLoadBalancer, onDelete: releaseBackendNICs,
		listClaims: func(body Object) []string { return listAddressClaims(wrapFrontends(body, subnetPath)) },
	}
}

func newGatewayKind() *kind {
	return &kind{
		name: typeGateway, newestVersion: networkVersion, references: frontendReferences, render: renderPoolMembers,
		children: []string{"backendAddressPools", "frontendIPConfigurations"}, hasReadOnlyChildren: true,
	}
}

func prepareLoadBalancer(w *write) error {
	setDefaults(w.body, Object{"sku.name": getValue(w.current, "sku.name")})
	err := cmp.Or(
		normalizeEnum(w.body, "sku.name", "Standard", "Basic", "Gateway"),
		normalizeEnum(w.body, "sku.tier", "Regional", "Global"),
	)
	switch {
	case err != nil:
		return err
	case w.hasChanged("sku"):
		return newNetworkError("LoadBalancerSkuCannotBeChanged", "The SKU of load balancer %s cannot be changed.", w.id)
	case !w.isUpdate() && matchesString(w.body, "sku.name", "Basic") && !w.server.settings.AllowRetired:
		return newNetworkError("BasicSkuLoadBalancerCountLimitReached",
			"Cannot create more than 0 Basic SKU load balancers for this subscription in this region.")
	}
	for _, collection := range w.kind.children {
		setDefaults(w.body, Object{"properties." + collection: []any{}})
		for _, child := range getObjects(w.body, "properties."+collection) {
			deletePaths(getObject(child, "properties"), ruleCollections...)
			deletePaths(getObject(child, "properties"), "backendIPConfigurations", "backendIPConfiguration",
				"outboundRule")
		}
	}
	return runInOrder(w.prepareFrontends, w.prepareProbes, w.prepareBalancerRules)
}

// wrapFrontends returns a NIC-shaped body that shares the front ends of body which have a value at path.
// Front ends and IP configurations follow the same rules for private and public addresses.
func wrapFrontends(body Object, path string) Object {
	frontends := slices.DeleteFunc(getObjects(body, frontendsPath), func(frontend Object) bool {
		return !hasValue(frontend, path)
	})
	return Object{"properties": Object{"ipConfigurations": toArray(frontends)}}
}

func (w *write) prepareFrontends() error {
	frontends := getObjects(w.body, frontendsPath)
	for _, frontend := range frontends {
		if err := w.prepareFrontend(frontend); err != nil {
			return err
		}
		if hasValue(frontend, subnetPath) != hasValue(frontends[0], subnetPath) {
			return newNetworkError("LoadBalancerCannotHaveBothPublicAndPrivateFrontends",
				"Load balancer %s cannot have both public and private frontend IP configurations.", w.id)
		}
	}
	internal := *w
	internal.body, internal.current = wrapFrontends(w.body, subnetPath), wrapFrontends(w.current, subnetPath)
	return internal.assignAddresses()
}

func listSortedZones(o Object) []string { return slices.Sorted(slices.Values(getStrings(o, "zones"))) }

func (w *write) prepareFrontend(frontend Object) error {
	id, sourceCount := getString(frontend, "id"), 0
	for _, path := range []string{subnetPath, publicIPPath, frontendPrefixPath} {
		reduceReference(frontend, strings.TrimSuffix(path, ".id"))
		sourceCount += selectValue(hasValue(frontend, path), 1, 0)
	}
	current := findObject(getObjects(w.current, frontendsPath), "id", id)
	zones := listSortedZones(frontend)
	switch {
	case sourceCount == 0:
		return newNetworkError("FrontendIPConfigurationHasNoSubnetOrPublicIPAddressOrPublicIPPrefix",
			"Frontend IP Configuration %s must reference either a Subnet, Public IP Address or Public IP Prefix.", id)
	case sourceCount > 1:
		return newNetworkError("FrontendIPConfigHasBothSubnetAndPublicIP",
			"Frontend IP Configuration %s must reference only one Subnet, Public IP Address or Public IP Prefix.", id)
	case len(zones) > 0 && !hasValue(frontend, subnetPath):
		return newNetworkError("LoadBalancerFrontendIPConfigCannotHaveZoneWhenReferencingPublicIPAddress",
			"Load balancer frontendIPConfiguration %s has zones specified and is referencing a publicIPAddress.", id)
	case current != nil && !slices.Equal(listSortedZones(current), zones):
		return newNetworkError("ResourceAvailabilityZonesCannotBeModified",
			"The zones of resource %s cannot be changed.", id)
	}
	err := cmp.Or(validateZones(w.getLocation(), zones), normalizeEnum(frontend, allocationPath, "Dynamic", "Static"))
	if err != nil {
		return err
	}
	if hasValue(frontend, subnetPath) {
		return normalizeEnum(frontend, versionPath, "IPv4", "IPv6")
	}
	deletePaths(frontend, addressPath)
	return cmp.Or(
		w.validateExclusiveUse(frontend, publicIPPath, "PublicIPAddressInUse"),
		w.validateExclusiveUse(frontend, frontendPrefixPath, "PublicIpPrefixInUse"),
	)
}

// validateExclusiveUse returns code if the address or prefix at path in frontend has another referrer.
func (w *write) validateExclusiveUse(frontend Object, path, code string) error {
	target := getString(frontend, path)
	if target == "" {
		return nil
	}
	referrers := slices.DeleteFunc(w.server.listReferrers(target), func(id string) bool {
		return isWithinScope(id, w.id.String())
	})
	if first := findObject(getObjects(w.body, frontendsPath), path, target); first["id"] != frontend["id"] {
		referrers = append(referrers, getString(first, "id"))
	}
	if len(referrers) > 0 {
		return newNetworkError(code, "Resource %s is referencing %s, which is already allocated to resource %s.",
			getString(frontend, "id"), target, referrers[0])
	}
	return nil
}

func (w *write) prepareProbes() error {
	for _, probe := range getObjects(w.body, "properties.probes") {
		id := getString(probe, "id")
		setDefaults(probe, Object{
			"properties.port": 0, "properties.intervalInSeconds": 15, "properties.numberOfProbes": 2,
			"properties.probeThreshold": 1,
		})
		err := cmp.Or(
			requireEnum(probe, protocolPath, "Tcp", "Http", "Https"),
			validateIntRange(probe, "properties.port", 1, 65535, "PortValueIsOutOfRange"),
			validateIntRange(probe, "properties.intervalInSeconds", 5, 1<<31-2, "ProbeIntervalIsOutOfRange"),
		)
		isTCP, hasPath := matchesString(probe, protocolPath, "Tcp"), getString(probe, "properties.requestPath") != ""
		switch {
		case err != nil:
			return err
		case isTCP && hasPath:
			return newNetworkError("ProbeRequestPathIsNotNull",
				"Probe %s must have a null request path when its protocol is Tcp.", id)
		case !isTCP && !hasPath:
			return newNetworkError("ProbeRequestPathIsRequired",
				"Request path is required for probe %s, which uses HTTP.", id)
		}
	}
	return nil
}

func renderPoolMembers(s *Server, _ *call, _ *resource, body Object) {
	for _, pool := range getObjects(body, poolsPath) {
		s.renderReferrers(
			pool,
			getString(pool, "id"),
			"properties.backendIPConfigurations",
			typeNIC+"/ipConfigurations",
		)
	}
}

// renderLoadBalancer adds the read-only references: the NICs in each pool, and the rules that use each child.
func renderLoadBalancer(s *Server, c *call, r *resource, body Object) {
	renderPoolMembers(s, c, r, body)
	for _, rule := range getObjects(body, "properties.inboundNatRules") {
		for _, configuration := range s.listReferrers(getString(rule, "id")) {
			setValue(rule, "properties.backendIPConfiguration", newReference(configuration))
		}
	}
	targets := indexRuleTargets(body)
	for _, collection := range ruleCollections {
		for _, rule := range getObjects(body, "properties."+collection) {
			for _, id := range listRuleReferences(rule) {
				target, path := targets[toKey(id)], "properties."+collection
				setValue(target, path, append(getTyped[[]any](target, path), newReference(getString(rule, "id"))))
			}
		}
	}
}

// releaseBackendNICs removes the pools and NAT rules of the deleted load balancer r from the NICs that use them.
func releaseBackendNICs(s *Server, r *resource) {
	isDeleted := func(member Object) bool { return isWithinScope(getString(member, "id"), r.id.String()) }
	for _, child := range slices.Concat(getObjects(r.body, poolsPath), getObjects(r.body, "properties.inboundNatRules")) {
		for _, id := range s.listReferrers(getString(child, "id")) {
			configuration, nic := s.findBodyAndOwner(id)
			for _, path := range []string{"properties.loadBalancerBackendAddressPools",
				"properties.loadBalancerInboundNatRules"} {
				remaining := slices.DeleteFunc(getObjects(configuration, path), isDeleted)
				setValue(configuration, path, selectValue[any](len(remaining) == 0, nil, toArray(remaining)))
			}
			s.saveResource(nic, nic.body)
			nic.updateETag()
		}
	}
}
