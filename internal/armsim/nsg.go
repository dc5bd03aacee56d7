package armsim

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	rulesPath = "properties.securityRules"
	// The limits of one security group. The address limit applies to sources and to destinations.
	maxRuleCount    = 1000
	maxAddressCount = 4000
)

func newNSGKind() *kind {
	return &kind{
		name:            typeNSG,
		newestVersion:   networkVersion,
		children:        []string{"securityRules"},
		inUseCode:       "InUseNetworkSecurityGroupCannotBeDeleted",
		createOperation: WriteNSG,
		updateOperation: WriteNSG,
		deleteOperation: DeleteNSG,
		prepare:         prepareNSG,
		render:          renderNSG,
		derivedPaths: []string{
			"properties.networkInterfaces",
			"properties.subnets",
			"properties.defaultSecurityRules",
		},
		references: []reference{
			{
				path:       rulesPath + "[].properties.sourceApplicationSecurityGroups[].id",
				targetType: typeASG,
				permission: "joinNetworkSecurityRule/action",
			},
			{
				path:       rulesPath + "[].properties.destinationApplicationSecurityGroups[].id",
				targetType: typeASG,
				permission: "joinNetworkSecurityRule/action",
			},
		},
	}
}

func prepareNSG(w *write) error {
	setDefaults(w.body, Object{rulesPath: []any{}})
	rules := getObjects(w.body, rulesPath)
	if len(rules) > maxRuleCount {
		return newNetworkError("SecurityRuleCountLimitReached",
			"A network security group cannot have more than %d rules.", maxRuleCount)
	}
	namesByPriority := map[string]string{}
	var sourceCount, destinationCount int
	for _, rule := range rules {
		id, p := getString(rule, "id"), getObject(rule, "properties")
		if err := validateRule(id, p); err != nil {
			return err
		}
		priorityKey := fmt.Sprint(p["direction"], p["priority"])
		if other, taken := namesByPriority[priorityKey]; taken {
			return newNetworkError("SecurityRuleConflict",
				"Security rule %s conflicts with rule %s. Rules cannot have the same Priority and Direction.",
				other, getString(rule, "name"))
		}
		namesByPriority[priorityKey] = getString(rule, "name")
		sourceCount += len(getStrings(p, "sourceAddressPrefixes"))
		destinationCount += len(getStrings(p, "destinationAddressPrefixes"))
	}
	if max(sourceCount, destinationCount) > maxAddressCount {
		return newNetworkError("SecurityRuleAddressesOrPortsPerSecurityGroupLimitReached",
			"A network security group cannot have more than %d source or destination addresses.", maxAddressCount)
	}
	return nil
}

func validateRule(id string, p Object) error {
	if !hasValue(p, "access") || !hasValue(p, "direction") || !hasValue(p, "protocol") {
		return newNetworkError("SecurityRuleParametersMissing",
			"Required security rule parameters are missing for security rule with Id: %s. It must specify access, "+
				"direction and protocol.", id)
	}
	if priority := getInt(p, "priority"); priority < 100 || priority > 4096 {
		return newNetworkError("SecurityRuleInvalidPriority",
			"Security rule has invalid Priority. Value provided: %d Allowed range 100-4096.", priority)
	}
	if utf8.RuneCountInString(getString(p, "description")) > 140 {
		return newNetworkError("SecurityRuleDescriptionTooLong",
			"The description of security rule %s is longer than 140 characters.", id)
	}
	setRuleListDefaults(p)
	return cmp.Or(
		normalizeEnum(p, "access", "Allow", "Deny"), normalizeEnum(p, "direction", "Inbound", "Outbound"),
		normalizeEnum(p, "protocol", "*", "Tcp", "Udp", "Icmp", "Esp", "Ah"),
		validatePorts(id, p, "source"), validatePorts(id, p, "destination"),
		validateAddresses(id, p, "source"), validateAddresses(id, p, "destination"),
	)
}

func setRuleListDefaults(p Object) {
	setDefaults(p, Object{
		"sourcePortRanges": []any{}, "destinationPortRanges": []any{},
		"sourceAddressPrefixes": []any{}, "destinationAddressPrefixes": []any{},
	})
}

// getRuleValues returns the values of a rule's field, which must be set in exactly one form.
// otherFormCount counts the forms besides singular and plural that are set.
func getRuleValues(id string, p Object, singular, plural string, otherFormCount int) ([]string, error) {
	values := getStrings(p, plural)
	formCount := otherFormCount + selectValue(len(values) > 0, 1, 0)
	if getString(p, singular) != "" {
		values, formCount = []string{getString(p, singular)}, formCount+1
	}
	if formCount != 1 {
		code := selectValue(
			formCount == 0,
			"SecurityRuleParametersMissing",
			"SecurityRuleParameterContainsUnsupportedValue",
		)
		return nil, newNetworkError(
			code,
			"Security rule %s must specify exactly one of %s and %s.",
			id,
			singular,
			plural,
		)
	}
	return values, nil
}

func validatePorts(id string, p Object, side string) error {
	ranges, err := getRuleValues(id, p, side+"PortRange", side+"PortRanges", 0)
	for _, portRange := range ranges {
		first, last, isRange := strings.Cut(portRange, "-")
		low, lowErr := strconv.ParseUint(first, 10, 16)
		high, highErr := strconv.ParseUint(selectValue(isRange, last, first), 10, 16)
		if getString(p, side+"PortRange") != "*" && (lowErr != nil || highErr != nil || low > high) {
			return newNetworkError(
				"SecurityRuleInvalidPortRange",
				"Security rule has invalid Port range. Value provided: %s. Value should be an integer OR integer range "+
					"with '-' delimiter. Valid range 0-65535.",
				portRange,
			)
		}
	}
	return err
}

var serviceTagPattern = regexp.MustCompile(`^(\*|[A-Za-z][A-Za-z0-9]*(\.[A-Za-z0-9]+)?)$`)

func validateAddresses(id string, p Object, side string) error {
	groups := selectValue(len(getObjects(p, side+"ApplicationSecurityGroups")) > 0, 1, 0)
	prefixes, err := getRuleValues(id, p, side+"AddressPrefix", side+"AddressPrefixes", groups)
	var ranges []netip.Prefix
	for _, prefix := range prefixes {
		switch addressRange := parseAddressRange(prefix); {
		case addressRange.IsValid() && addressRange == addressRange.Masked():
			ranges = append(ranges, addressRange)
		case !serviceTagPattern.MatchString(prefix):
			return newNetworkError("SecurityRuleInvalidAddressPrefix",
				"Security rule %s has invalid Address prefix. Value provided: %s.", id, prefix)
		case getString(p, side+"AddressPrefix") == "":
			return newNetworkError(
				"SecurityRuleParameterContainsUnsupportedValue",
				"Security rule parameter %sAddressPrefixes for rule with Id %s cannot specify existing VIRTUALNETWORK, "+
					"INTERNET, AZURELOADBALANCER, '*' or system tags. Unsupported value used: %s.",
				side,
				id,
				prefix,
			)
		}
	}
	return cmp.Or(err, validateAddressRanges(id, side, ranges))
}

// parseAddressRange returns the range of a CIDR block or a single address, or an invalid range.
func parseAddressRange(value string) netip.Prefix {
	if address, err := netip.ParseAddr(value); err == nil {
		return netip.PrefixFrom(address, address.BitLen())
	}
	addressRange, _ := netip.ParsePrefix(value)
	return addressRange
}

// validateAddressRanges rejects ranges that overlap or mix IP versions. It sorts ranges.
func validateAddressRanges(id, side string, ranges []netip.Prefix) error {
	slices.SortFunc(ranges, netip.Prefix.Compare)
	for i := 1; i < len(ranges); i++ {
		switch {
		case ranges[i-1].Addr().Is4() != ranges[i].Addr().Is4():
			return newNetworkError("ResourceCannotContainAddressPrefixesFromDifferentAddressFamilies",
				"Resource %s contains IP addresses or prefixes that belong to different address families.", id)
		case ranges[i-1].Overlaps(ranges[i]):
			return newNetworkError("OverlappingSubnetsNotPermittedInSecurityRule",
				"Security rule parameter %sAddressPrefixes for rule with Id %s has the overlapping ranges %s and %s.",
				side, id, ranges[i-1], ranges[i])
		}
	}
	return nil
}

var defaultRules = []struct {
	name, description, source, destination string
	priority                               float64
}{
	{"AllowVnetInBound", "Allow inbound traffic from all VMs in VNET", "VirtualNetwork", "VirtualNetwork", 65000},
	{
		"AllowAzureLoadBalancerInBound",
		"Allow inbound traffic from azure load balancer",
		"AzureLoadBalancer",
		"*",
		65001,
	},
	{"DenyAllInBound", "Deny all inbound traffic", "*", "*", 65500},
	{
		"AllowVnetOutBound",
		"Allow outbound traffic from all VMs to all VMs in VNET",
		"VirtualNetwork",
		"VirtualNetwork",
		65000,
	},
	{"AllowInternetOutBound", "Allow outbound traffic from all VMs to Internet", "*", "Internet", 65001},
	{"DenyAllOutBound", "Deny all outbound traffic", "*", "*", 65500},
}

func renderNSG(s *Server, _ *call, r *resource, body Object) {
	id := r.id.String()
	var rules []any
	for _, rule := range defaultRules {
		p := Object{
			"provisioningState": "Succeeded", "description": rule.description, "protocol": "*",
			"sourcePortRange": "*", "destinationPortRange": "*",
			"sourceAddressPrefix": rule.source, "destinationAddressPrefix": rule.destination, "priority": rule.priority,
			"access":    selectValue(strings.HasPrefix(rule.name, "Allow"), "Allow", "Deny"),
			"direction": selectValue(strings.HasSuffix(rule.name, "InBound"), "Inbound", "Outbound"),
		}
		setRuleListDefaults(p)
		rules = append(rules, Object{
			"name": rule.name, "id": id + "/defaultSecurityRules/" + rule.name, "etag": r.getETag(),
			"type": typeNSG + "/defaultSecurityRules", "properties": p,
		})
	}
	setValue(body, "properties.defaultSecurityRules", rules)
	s.renderReferrers(body, id, "properties.networkInterfaces", typeNIC)
	s.renderReferrers(body, id, "properties.subnets", typeSubnet)
}
