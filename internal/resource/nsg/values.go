package nsg

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
)

const maxPort = 65535

// A portRange is an inclusive range of ports.
type portRange struct{ low, high int }

// parsePortRange returns the range that value, a port, a range or Any, denotes. An invalid value counts as Any.
func parsePortRange(value string) (ports portRange, isValid bool) {
	if strings.TrimSpace(value) == Any {
		return portRange{0, maxPort}, true
	}
	first, last, isRange := strings.Cut(value, "-")
	if !isRange {
		// Arithmetic in a template yields 22.0.
		first = strings.TrimSuffix(strings.TrimSpace(first), ".0")
		last = first
	}
	low, lowErr := strconv.ParseUint(strings.TrimSpace(first), 10, 16)
	high, highErr := strconv.ParseUint(strings.TrimSpace(last), 10, 16)
	if lowErr != nil || highErr != nil || low > high {
		return portRange{0, maxPort}, false
	}
	return portRange{int(low), int(high)}, true
}

// normalizePort returns a port or range in Azure's notation, and any other value trimmed.
func normalizePort(value string) string {
	value = strings.TrimSpace(value)
	switch ports, isValid := parsePortRange(value); {
	case !isValid || value == Any:
		return value
	case ports.low == ports.high:
		return strconv.Itoa(ports.low)
	default:
		return fmt.Sprintf("%d-%d", ports.low, ports.high)
	}
}

// SplitValues returns the distinct items of value, which is a list, a scalar or a comma-separated string.
func SplitValues(value any) []string {
	items := arm.ToStrings(value)
	if _, isList := value.([]any); !isList && value != nil {
		items = strings.Split(arm.FormatScalar(value), ",")
	}
	values, seen := make([]string, 0, len(items)), map[string]bool{}
	for _, item := range items {
		item = normalizePort(item)
		if key := formatKey(item); !seen[key] {
			seen[key] = true
			values = append(values, item)
		}
	}
	return values
}

// ValidatePorts is the option.Encoder for a list of ports, each of which gets a rule of its own.
func ValidatePorts(value any, _ option.Scope) (any, error) {
	for _, port := range SplitValues(value) {
		if _, isValid := parsePortRange(port); !isValid {
			return nil, fmt.Errorf(
				"%q is not a port: use a number up to %d, a range such as 8000-8100, or *",
				port,
				maxPort,
			)
		}
	}
	return value, nil
}

// ValidateRulePorts is the option.Encoder for the ports of one rule.
func ValidateRulePorts(value any, scope option.Scope) (any, error) {
	switch ports := SplitValues(value); {
	case len(ports) == 0:
		return nil, errors.New("an empty list could mean no port or every port: list the ports, or use *")
	case len(ports) > 1 && slices.Contains(ports, Any):
		return nil, errors.New("* means every port and cannot be in a list: remove it or the other ports")
	}
	return ValidatePorts(value, scope)
}

var compileServiceTagPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\*|[A-Za-z][A-Za-z0-9]*(\.[A-Za-z][A-Za-z0-9]*)*)$`)
})

// parseAddressRange returns the range of a CIDR block or of a single address, or an invalid range.
func parseAddressRange(value string) netip.Prefix {
	if address, err := netip.ParseAddr(value); err == nil {
		return netip.PrefixFrom(address, address.BitLen())
	}
	addressRange, _ := netip.ParsePrefix(value)
	return addressRange
}

// ValidateAddresses is the option.Encoder for the sources or destinations of one rule.
func ValidateAddresses(value any, _ option.Scope) (any, error) {
	addresses := SplitValues(value)
	if len(addresses) == 0 {
		return nil, errors.New("an empty list could mean no address or every address: list the addresses, or use *")
	}
	var ranges []netip.Prefix
	for _, address := range addresses {
		switch addressRange := parseAddressRange(address); {
		case addressRange != addressRange.Masked():
			return nil, fmt.Errorf("%q has host bits set: use %s, or %s for the single address",
				address, addressRange.Masked(), addressRange.Addr())
		case addressRange.IsValid():
			ranges = append(ranges, addressRange)
		case !compileServiceTagPattern().MatchString(address) || strings.EqualFold(address, "any"):
			return nil, fmt.Errorf("%q is not an address, a CIDR range, a service tag or *", address)
		case len(addresses) > 1:
			return nil, fmt.Errorf(
				"%q must be the only source or destination: Azure accepts only addresses in a list",
				address,
			)
		}
	}
	slices.SortFunc(ranges, netip.Prefix.Compare)
	for i := 1; i < len(ranges); i++ {
		switch {
		case ranges[i-1].Addr().Is4() != ranges[i].Addr().Is4():
			return nil, errors.New("a rule accepts IPv4 or IPv6 addresses, not both")
		case ranges[i-1].Overlaps(ranges[i]):
			return nil, fmt.Errorf("%s overlaps %s, which Azure rejects: remove one", ranges[i-1], ranges[i])
		}
	}
	return value, nil
}
