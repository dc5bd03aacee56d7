package armsim

import (
	"cmp"
	"net/netip"
	"regexp"
	"strings"
)

const (
	prefixPath        = "properties.publicIPPrefix.id"
	publicVersionPath = "properties.publicIPAddressVersion"
	publicAddressPath = "properties.ipAddress"
	publicMethodPath  = "properties.publicIPAllocationMethod"
	labelPath         = "properties.dnsSettings.domainNameLabel"
	reverseFQDNPath   = "properties.dnsSettings.reverseFqdn"
	ipTagsPath        = "properties.ipTags"
	idleTimeoutPath   = "properties.idleTimeoutInMinutes"
	fqdnPath          = "properties.dnsSettings.fqdn"
)

// Public addresses come from ranges that are reserved for tests and documentation.
var (
	addressPools = map[string]netip.Prefix{
		"IPv4": netip.MustParsePrefix("198.18.0.0/16"),
		"IPv6": netip.MustParsePrefix("2001:db8::/64"),
	}
	dnsLabelPattern = regexp.MustCompile(`^[a-z][a-z0-9-]{1,61}[a-z0-9]$`)
)

func newPublicIPKind() *kind {
	return &kind{
		name: typePublicIP, newestVersion: networkVersion, inUseCode: "PublicIPAddressCannotBeDeleted",
		createOperation: WritePublicIP, updateOperation: WritePublicIP, deleteOperation: DeletePublicIP,
		prepare: preparePublicIP, render: renderPublicIP,
		references:   []reference{{path: prefixPath, targetType: typePrefix, permission: "join/action"}},
		derivedPaths: []string{"properties.ipConfiguration"},
		listClaims: func(body Object) []string {
			var claims []string
			for _, path := range []string{publicAddressPath, fqdnPath} {
				if hasValue(body, path) {
					claims = append(claims, getString(body, path))
				}
			}
			return claims
		},
	}
}

func preparePublicIP(w *write) error {
	setDefaults(w.body, Object{"sku.name": getValue(w.current, "sku.name")})
	if err := cmp.Or(
		normalizeEnum(w.body, "sku.name", "Standard", "StandardV2", "Basic"),
		normalizeEnum(w.body, "sku.tier", "Regional", "Global"),
		normalizeEnum(
			w.body,
			publicMethodPath,
			"Static",
			"Dynamic",
		),
		normalizeEnum(w.body, publicVersionPath, "IPv4", "IPv6"),
	); err != nil {
		return err
	}
	if err := w.validateImmutablePaths("sku.name", "sku.tier", publicVersionPath, prefixPath, ipTagsPath); err != nil {
		return err
	}
	switch isBasic := matchesString(w.body, "sku.name", "Basic"); {
	case isBasic && !w.isUpdate() && !w.server.settings.AllowRetired:
		return newNetworkError("IPv4BasicSkuPublicIpCountLimitReached",
			"Cannot create more than 0 IPv4 Basic SKU public IP addresses for this subscription in this region.")
	case !isBasic && !matchesString(w.body, publicMethodPath, "Static"):
		return newNetworkError("StandardSkuPublicIPAddressesMustBeStatic",
			"Standard sku publicIp %s must have AllocationMethod set to Static.", w.id)
	}
	setDefaults(
		w.body,
		Object{
			idleTimeoutPath:                          4,
			ipTagsPath:                               []any{},
			"properties.ddosSettings.protectionMode": "VirtualNetworkInherited",
		},
	)
	if minutes := getInt(w.body, idleTimeoutPath); minutes < 4 || minutes > 30 {
		return newNetworkError("PublicIpIdleTimeoutIsOutOfRange",
			"Public IP address %s has an invalid idle timeout. The value must be between 4 and 30.", w.id)
	}
	if !w.isUpdate() {
		w.editResponseBody = func(body Object) { deletePaths(body, publicAddressPath) }
	}
	return runInOrder(w.validateIPTags, w.assignLabel, w.assignPublicAddress, w.validateReverseFQDN)
}

// validateImmutablePaths rejects a change to the zones of a public IP or prefix, or to one of paths.
func (w *write) validateImmutablePaths(paths ...string) error {
	if w.hasChanged("zones") {
		return newNetworkError("ResourceAvailabilityZonesCannotBeModified",
			"Resource %s has an existing availability zone constraint. Zones cannot be added/updated/removed once "+
				"the resource is created.", w.id)
	}
	for _, path := range paths {
		if w.hasChanged(path) {
			return newNetworkError("PropertyChangeNotAllowed",
				"Resource %s has an existing value for %s, which cannot be changed.", w.id, path)
		}
	}
	return nil
}

func (w *write) validateIPTags() error {
	for _, tag := range getObjects(w.body, ipTagsPath) {
		if getString(tag, "ipTagType") == "" || getString(tag, "tag") == "" ||
			matchesString(tag, "ipTagType", "RoutingPreference") &&
				!matchesString(tag, "tag", "Internet") {
			return newNetworkError("InvalidIpTag", "Resource %s has an invalid IP tag: %v.", w.id, tag)
		}
	}
	return nil
}

// validateReverseFQDN requires a new reverse FQDN to be, or to resolve to, a public IP of the subscription.
func (w *write) validateReverseFQDN() error {
	name := toKey(strings.TrimSuffix(getString(w.body, reverseFQDNPath), "."))
	if name == "" || name == getString(w.body, fqdnPath) || w.isUpdate() && !w.hasChanged(reverseFQDNPath) {
		return nil
	}
	owner := w.server.claims[cmp.Or(w.server.settings.DNSRecords[name], name)]
	if owner == nil || !strings.EqualFold(owner.id.getSubscription(), w.id.getSubscription()) {
		return newNetworkError("ReverseFqdnDoesNotBelongToSubscription",
			"ReverseFqdn %s that PublicIPAddress %s is trying to use does not belong to subscription %s.",
			name, w.id.getName(), w.id.getSubscription())
	}
	return nil
}

func (w *write) assignLabel() error {
	label := getString(w.body, labelPath)
	fqdn := label + "." + w.getLocation() + ".cloudapp.azure.com"
	switch {
	case label == "" && getString(w.body, reverseFQDNPath) != "":
		return newNetworkError("DomainNameLabelRequiredForReverseFqdn",
			"Public IP address %s needs a domain name label to have a reverse FQDN.", w.id)
	case label == "":
		deletePaths(w.body, "properties.dnsSettings")
	case !dnsLabelPattern.MatchString(label):
		return newNetworkError("InvalidDomainNameLabel",
			"The domain name label %s is invalid. It must conform to the following regular expression: %s.",
			label, dnsLabelPattern)
	case w.isClaimedByOther(fqdn):
		return newNetworkError("DnsRecordInUse", "DNS record %s is already used by another public IP.", fqdn)
	default:
		setValue(w.body, fqdnPath, fqdn)
	}
	return nil
}

func (w *write) assignPublicAddress() error {
	copyPaths(w.body, w.current, publicAddressPath)
	if hasValue(w.body, publicAddressPath) || !matchesString(w.body, publicMethodPath, "Static") {
		return nil
	}
	prefixRange, reserved := addressPools[getString(w.body, publicVersionPath)], 1
	if prefix := w.server.findBody(getString(w.body, prefixPath)); prefix != nil {
		if !isEquivalent(getValue(prefix, publicVersionPath), getValue(w.body, publicVersionPath)) ||
			hasValue(w.body, "zones") && !isEquivalent(prefix["zones"], w.body["zones"]) {
			return newNetworkError("PublicIpAndPrefixMismatch",
				"Public IP address %s must have the version and zones of its prefix %s.", w.id, getString(prefix, "id"))
		}
		prefixRange, _ = netip.ParsePrefix(getString(prefix, "properties.ipPrefix"))
		reserved = 0
	}
	address, found := w.server.findFreeAddress("", prefixRange, reserved, func(candidate netip.Addr) bool {
		return w.isClaimedByOther(candidate.String())
	})
	if !found {
		return newNetworkError("PublicIpPrefixOutOfIpAddressesForPublicIp",
			"No more IpAddress available to allocate from PublicIpPrefix %s.", getString(w.body, prefixPath))
	}
	setValue(w.body, publicAddressPath, address.String())
	return nil
}

func renderPublicIP(s *Server, _ *call, r *resource, body Object) {
	if referrers := s.listReferrers(r.id.String()); len(referrers) > 0 {
		setValue(body, "properties.ipConfiguration", newReference(referrers[0]))
	}
}
