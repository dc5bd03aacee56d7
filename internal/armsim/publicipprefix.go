package armsim

import (
	"cmp"
	"net/netip"
)

// The operations of a public IP prefix.
const (
	WritePrefix  Operation = "WritePrefix"
	DeletePrefix Operation = "DeletePrefix"
)

const (
	typeCustomPrefix   = "Microsoft.Network/customIpPrefixes"
	customPrefixPath   = "properties.customIPPrefix.id"
	prefixLengthPath   = "properties.prefixLength"
	prefixFrontendPath = "properties.loadBalancerFrontendIpConfiguration"
)

// prefixPools holds the first address of the test range from which prefixes of each IP version are allocated.
var prefixPools = map[string]netip.Addr{
	"IPv4": netip.MustParseAddr("198.19.0.0"),
	"IPv6": netip.MustParseAddr("2001:db8:1::"),
}

func newPrefixKind() *kind {
	return &kind{
		name: typePrefix, newestVersion: networkVersion, inUseCode: "InUsePublicIpPrefixCannotBeDeleted",
		createOperation: WritePrefix, updateOperation: WritePrefix, deleteOperation: DeletePrefix,
		prepare: preparePrefix, render: renderPrefix,
		references:   []reference{{path: customPrefixPath, targetType: typeCustomPrefix, permission: "join/action"}},
		derivedPaths: []string{"properties.publicIPAddresses", prefixFrontendPath},
	}
}

func preparePrefix(w *write) error {
	if err := cmp.Or(
		normalizeEnum(w.body, publicVersionPath, "IPv4", "IPv6"),
		normalizeEnum(
			w.body,
			"sku.name",
			"Standard",
			"StandardV2",
		),
		normalizeEnum(w.body, "sku.tier", "Regional", "Global"),
	); err != nil {
		return err
	}
	firstAddress := prefixPools[getString(w.body, publicVersionPath)]
	minLength, maxLength := firstAddress.BitLen()-4, firstAddress.BitLen()-1
	setDefaults(w.body, Object{prefixLengthPath: minLength, ipTagsPath: []any{}})
	length := getInt(w.body, prefixLengthPath)
	if length < minLength || length > maxLength {
		return newNetworkError("PublicIpPrefixLengthInvalid",
			"The length of prefix %s must be from %d to %d.", w.id, minLength, maxLength)
	}
	if err := cmp.Or(
		w.validateImmutablePaths(
			"sku.name",
			"sku.tier",
			publicVersionPath,
			prefixLengthPath,
			customPrefixPath,
			ipTagsPath,
		),
		w.validateIPTags(),
	); err != nil {
		return err
	}
	copyPaths(w.body, w.current, "properties.ipPrefix")
	if !hasValue(w.body, "properties.ipPrefix") {
		w.server.serial++
		setValue(
			w.body,
			"properties.ipPrefix",
			netip.PrefixFrom(advanceAddress(firstAddress, 16*w.server.serial), length).String(),
		)
	}
	return nil
}

func renderPrefix(s *Server, _ *call, r *resource, body Object) {
	s.renderReferrers(body, r.id.String(), "properties.publicIPAddresses", typePublicIP)
	for _, referrer := range s.listReferrers(r.id.String()) {
		if parseID(referrer).hasType(typeLoadBalancer + "/frontendIPConfigurations") {
			setValue(body, prefixFrontendPath, newReference(referrer))
		}
	}
}
