package subnet

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
)

// ParsePrefix parses an address range in CIDR notation, which must have no host bits.
func ParsePrefix(text string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(strings.TrimSpace(text))
	switch {
	case err != nil:
		return prefix, fmt.Errorf("%q is not in CIDR notation: give an address range such as 10.0.0.0/24", text)
	case prefix != prefix.Masked():
		return prefix, fmt.Errorf("%q has host bits set: use %s", text, prefix.Masked())
	}
	return prefix, nil
}

// ParsePrefixes returns the valid address ranges in value, an array of strings.
func ParsePrefixes(value any) []netip.Prefix {
	var prefixes []netip.Prefix
	for _, text := range arm.ToStrings(value) {
		if prefix, err := ParsePrefix(text); err == nil {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

// ListPrefixes returns the address ranges of the subnet doc, from whichever of its two properties holds them.
func ListPrefixes(doc any) []netip.Prefix {
	if single := arm.GetString(doc, AddressPrefix.Path); single != "" {
		return ParsePrefixes([]any{single})
	}
	return ParsePrefixes(arm.Get(doc, AddressPrefixes.Path))
}

// FormatPrefixes returns prefixes as a JSON array.
func FormatPrefixes(prefixes []netip.Prefix) []any {
	items := make([]any, len(prefixes))
	for index, prefix := range prefixes {
		items[index] = prefix.String()
	}
	return items
}

// EncodePrefixes is the encoder for a list of address ranges. It returns them in canonical form, without duplicates.
func EncodePrefixes(value any, _ option.Scope) (any, error) {
	var prefixes []netip.Prefix
	for _, text := range arm.ToStrings(value) {
		prefix, err := ParsePrefix(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(prefixes, prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	if len(prefixes) == 0 {
		return nil, option.ErrUnset
	}
	return FormatPrefixes(prefixes), nil
}

// MatchesPrefixes reports whether two arrays hold the same address ranges, in any order and notation.
func MatchesPrefixes(desired, current any) bool {
	desiredPrefixes, currentPrefixes := ParsePrefixes(desired), ParsePrefixes(current)
	slices.SortFunc(desiredPrefixes, netip.Prefix.Compare)
	slices.SortFunc(currentPrefixes, netip.Prefix.Compare)
	return slices.Equal(desiredPrefixes, currentPrefixes)
}

// IsWithin reports whether one of the ranges in space contains all of prefix.
func IsWithin(prefix netip.Prefix, space []netip.Prefix) bool {
	return slices.ContainsFunc(space, func(outer netip.Prefix) bool {
		return outer.Bits() <= prefix.Bits() && outer.Contains(prefix.Addr())
	})
}

// IsAssignable reports whether address is in one of prefixes, and not among its first four or its last.
func IsAssignable(address netip.Addr, prefixes []netip.Prefix) bool {
	return slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool {
		return prefix.Contains(address.Prev().Prev().Prev().Prev()) && prefix.Contains(address.Next())
	})
}
