// Package publicipprefix defines public IP prefixes, and the properties that their addresses share with them.
package publicipprefix

import (
	"cmp"
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
)

// The read-only paths of a prefix.
const (
	RangePath     = "properties.ipPrefix"
	AddressesPath = "properties.publicIPAddresses"
	FrontendPath  = "properties.loadBalancerFrontendIpConfiguration"
)

// The properties that a prefix and a public IP have in common.
var (
	SKU     = option.Property{Path: "sku.name", Mutability: option.Immutable, ServerDefault: "Standard"}
	Version = option.Property{
		Path:          "properties.publicIPAddressVersion",
		Mutability:    option.Immutable,
		ServerDefault: "IPv4",
	}
	IPTags = option.Property{
		Path:          "properties.ipTags",
		Mutability:    option.Immutable,
		CompareValues: arm.MatchesUnordered,
	}
	Zones = option.Property{
		Path:          "zones",
		Mutability:    option.Immutable,
		EncodeValue:   option.EncodeZones,
		CompareValues: arm.MatchesUnordered,
	}
)

// The other properties of a prefix.
var (
	Tier         = option.Property{Path: "sku.tier", Mutability: option.Immutable, ServerDefault: "Regional"}
	Length       = option.Property{Path: "properties.prefixLength", Mutability: option.Immutable}
	CustomPrefix = option.Property{
		Path:          "properties.customIPPrefix.id",
		Mutability:    option.Immutable,
		ReferenceType: arm.CustomIPPrefix,
	}
)

// Kind is the definition of a public IP prefix.
var Kind = &resource.Kind{
	Type:           arm.PublicIPPrefix,
	ReadOnlyPaths:  []string{RangePath, AddressesPath, FrontendPath},
	CreateDefaults: []arm.Edit{{Path: arm.ParsePath(SKU.Path), Value: "Standard"}},
	ValidateChange: validateChange,
	ListConsumers: func(current arm.Doc) []arm.ID {
		return resource.ListOwners(slices.Concat(arm.GetArray(current, AddressesPath),
			[]any{arm.Get(current, FrontendPath), arm.Get(current, "properties.natGateway")}))
	},
}

// GetVersion returns the IP version of doc, a prefix or a public IP.
func GetVersion(doc arm.Doc) string { return cmp.Or(arm.GetString(doc, Version.Path), "IPv4") }

// CountHostBits returns the base-2 logarithm of the number of addresses in prefix.
func CountHostBits(prefix arm.Doc) int {
	if arm.MatchesString(prefix, Version.Path, "IPv6") {
		return 128 - int(arm.GetNumber(prefix, Length.Path))
	}
	return 32 - int(arm.GetNumber(prefix, Length.Path))
}

// maxHostBits is the size of the largest prefix. More than 4 bits need a raised quota or a custom prefix.
const maxHostBits = 11

func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	if current != nil || arm.Get(desired, Length.Path) == nil {
		return
	}
	if hostBits, length := CountHostBits(desired), int(arm.GetNumber(desired, Length.Path)); hostBits < 1 ||
		hostBits > maxHostBits {
		p.Builder.AddError(
			"%s: %d is out of range for %s. Use %d to %d.",
			p.GetOptionName(
				id,
				Length.Path,
			),
			length,
			GetVersion(desired),
			length+hostBits-maxHostBits,
			length+hostBits-1,
		)
	}
}

// FormatIPTags returns the IP tags of doc, a prefix or a public IP, as the results show them.
func FormatIPTags(doc arm.Doc) []any {
	tags := []any{}
	for _, tag := range arm.GetArray(doc, IPTags.Path) {
		tags = append(tags, arm.Doc{"type": arm.Get(tag, "ipTagType"), "value": arm.Get(tag, "tag")})
	}
	return tags
}
