package nsg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"azure_rm_vm/internal/arm"
)

// isUnrestricted reports whether source is the whole internet.
func isUnrestricted(source string) bool {
	return arm.ContainsFold([]string{Any, "Internet", "0.0.0.0/0", "::/0"}, source)
}

// parsePortRanges returns the ranges of ports, sorted, with overlapping and adjacent ones merged.
func parsePortRanges(ports []string) []portRange {
	var ranges, merged []portRange
	for _, port := range ports {
		parsed, _ := parsePortRange(port)
		ranges = append(ranges, parsed)
	}
	slices.SortFunc(ranges, func(a, b portRange) int { return cmp.Compare(a.low, b.low) })
	for _, next := range ranges {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// findRange reports whether one of ranges, a result of parsePortRanges, overlaps port, and whether it contains port.
func findRange(ranges []portRange, port string) (overlaps, contains bool) {
	ports, _ := parsePortRange(port)
	index, _ := slices.BinarySearchFunc(
		ranges,
		ports.low,
		func(r portRange, low int) int { return cmp.Compare(r.high, low) },
	)
	if index == len(ranges) || ranges[index].low > ports.high {
		return false, false
	}
	return true, ranges[index].low <= ports.low && ports.high <= ranges[index].high
}

// listOrAny returns the values of field in rule. A field that the response omits counts as Any.
func listOrAny(field Field, rule any) []string {
	if values := field.ListValues(rule); len(values) > 0 {
		return values
	}
	return []string{Any}
}

// rejectBypassingRules reports each other rule that opens one of openPorts to the internet despite allowed_sources.
func (p *portPlanner) rejectBypassingRules(openPorts map[string]bool) {
	if p.Sources == nil || slices.ContainsFunc(p.Sources, isUnrestricted) {
		return
	}
	ranges := parsePortRanges(slices.Collect(maps.Keys(openPorts)))
	for _, rule := range p.otherRules {
		if !allowsInboundTCP(rule) || !slices.ContainsFunc(Sources.ListValues(rule), isUnrestricted) {
			continue
		}
		for _, port := range DestinationPorts.ListValues(rule) {
			if overlaps, _ := findRange(ranges, port); overlaps {
				p.Builder.AddError("allowed_sources would have no effect: rule %s of %s opens port %s to any source. "+
					"Restrict or remove that rule with azure_rm_securitygroup.", arm.GetString(rule, "name"), p.group.FormatLabel(), port)
			}
		}
	}
}

// FindViolation returns how the rules of group differ from what the spec asks, or "" if they already enforce it.
func (s PortSpec) FindViolation(group arm.Doc) string {
	desiredRanges, allowedSources := parsePortRanges(s.Ports), toKeySet(s.Sources)
	var openPorts []string
	for _, rule := range arm.GetArray(group, RulesPath) {
		if !allowsInboundTCP(rule) {
			continue
		}
		name, ports := arm.GetString(rule, "name"), listOrAny(DestinationPorts, rule)
		// The default rules admit these sources to every port anyway, so they count only if the task names them.
		sources := slices.DeleteFunc(listOrAny(Sources, rule), func(source string) bool {
			return arm.ContainsFold([]string{"VirtualNetwork", "AzureLoadBalancer"}, source) &&
				!allowedSources[formatKey(source)]
		})
		if len(sources) == 0 {
			continue
		}
		openPorts = append(openPorts, ports...)
		for _, port := range ports {
			if _, isListed := findRange(desiredRanges, port); s.Ports != nil && !isListed {
				return fmt.Sprintf("its rule %s opens port %s", name, port)
			}
		}
		for _, source := range sources {
			if s.Sources != nil && !allowedSources[formatKey(source)] && !s.containsSource(source) {
				return fmt.Sprintf("its rule %s admits the source %s", name, source)
			}
		}
	}
	openRanges := parsePortRanges(openPorts)
	for _, port := range s.Ports {
		if _, isOpen := findRange(openRanges, port); !isOpen {
			return "none of its rules opens port " + port
		}
	}
	return ""
}

// containsSource reports whether one of the spec's sources includes all of source.
func (s PortSpec) containsSource(source string) bool {
	inner := parseAddressRange(source)
	return slices.ContainsFunc(s.Sources, func(allowed string) bool {
		outer := parseAddressRange(allowed)
		return allowed == Any || outer.Overlaps(inner) && outer.Bits() <= inner.Bits()
	})
}
