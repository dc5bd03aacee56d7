package loadbalancer

import (
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
)

// listProtocols returns the protocols that rule carries.
func listProtocols(rule child) []string {
	return slices.DeleteFunc([]string{"Tcp", "Udp"}, func(protocol string) bool {
		return !arm.MatchesString(rule.doc, ProtocolPath, protocol) && !arm.MatchesString(rule.doc, ProtocolPath, "All")
	})
}

// resolveReference returns the child of collection that reference, in rule, names. Its doc is nil if there is none.
func (v *validator) resolveReference(rule child, collection Collection, reference any) child {
	name := arm.GetLastSegment(arm.GetString(reference, "id"))
	label := collection.Name + "[" + name + "]"
	target := child{v.desired.findChild(label), label}
	switch {
	case name == "" || target.doc != nil:
	case v.current.findChild(label) != nil:
		v.planner.Builder.AddError("%s.state: %s uses it. Change or remove that in the same task.", label, rule.label)
	default:
		v.planner.ReportMissingDependency("%s: %s has no %s %s. Correct the name, or add it to %s.",
			rule.label, v.id.FormatLabel(), collection.DisplayType, name, collection.Name)
	}
	return target
}

func (v *validator) validateRules(desired arm.Doc) {
	natRules, natPools := NATRules.listChildren(desired), NATPools.listChildren(desired)
	// Azure derives a NAT rule from a NAT pool for each member of a scale set.
	isNew := func(item child) bool { return v.current.findChild(item.label) == nil }
	if len(natRules) > 0 && len(natPools) > 0 && slices.ContainsFunc(slices.Concat(natRules, natPools), isNew) {
		v.planner.Builder.AddError("%s and %s: a load balancer cannot have both NAT rules and NAT pools. "+
			"Remove one kind.",
			natRules[0].label, natPools[0].label)
	}
	outboundFrontends := map[string]string{}
	for _, rule := range OutboundRules.listChildren(desired) {
		v.resolveReference(rule, Pools, arm.Get(rule.doc, RulePoolPath))
		for _, reference := range arm.GetArray(rule.doc, RuleFrontendsPath) {
			frontend := v.resolveReference(rule, Frontends, reference)
			v.validateOutboundFrontend(rule, frontend)
			outboundFrontends[strings.ToLower(frontend.label)] = rule.label
		}
	}
	for _, rule := range BalancingRules.listChildren(desired) {
		frontend := v.validateInboundRule(rule)
		if outbound := outboundFrontends[strings.ToLower(frontend.label)]; outbound != "" &&
			!arm.IsTrue(rule.doc, DisableSNATPath) {
			v.planner.Builder.AddError("%s shares %s with %s. Set disable_outbound_snat: true on it.", rule.label,
				frontend.label, outbound)
		}
		v.validateBackend(rule)
	}
	if len(natPools) > 0 {
		natRules = nil
	}
	for _, rule := range slices.Concat(natRules, natPools) {
		v.resolveReference(rule, Pools, arm.Get(rule.doc, RulePoolPath))
		v.validateInboundRule(rule)
	}
}

func (v *validator) validateOutboundFrontend(rule, frontend child) {
	if isInternal(frontend.doc) {
		v.planner.Builder.AddError("%s: %s is internal. An outbound rule needs a public front end.", rule.label,
			frontend.label)
	}
	for _, protocol := range listProtocols(rule) {
		if !v.claimUsage(rule, frontend.label+" for outbound "+protocol) {
			return
		}
	}
}

// validateInboundRule checks the front end and the front-end ports of rule, and returns that front end.
func (v *validator) validateInboundRule(rule child) child {
	frontend := v.resolveReference(rule, Frontends, arm.Get(rule.doc, RuleFrontendPath))
	firstPath, lastPath := FrontendPortPath, FrontendPortPath
	if arm.Get(rule.doc, RangeStartPath) != nil {
		firstPath, lastPath = RangeStartPath, RangeEndPath
	}
	first, last := int(arm.GetNumber(rule.doc, firstPath)), int(arm.GetNumber(rule.doc, lastPath))
	switch {
	case frontend.doc == nil || arm.Get(rule.doc, firstPath) == nil || arm.Get(rule.doc, lastPath) == nil:
	case arm.Get(frontend.doc, PublicIPPrefixPath) != nil:
		v.planner.Builder.AddError("%s: %s has a public IP prefix, which serves only outbound rules. "+
			"Use a front end with an address.",
			rule.label, frontend.label)
	case last < first:
		v.planner.Builder.AddError("%s: the port range from %d to %d is empty. Swap its start and end.", rule.label,
			first, last)
	case first == 0 && (!isInternal(frontend.doc) || len(listProtocols(rule)) == 1):
		v.planner.Builder.AddError("%s: frontend_port 0 means every port, "+
			"and needs protocol All and an internal front end.", rule.label)
	default:
		v.claimPorts(rule, frontend, first, min(last, 65535))
	}
	return frontend
}

// claimPorts records that rule uses the ports from first to last of target, a front end or a pool.
func (v *validator) claimPorts(rule, target child, first, last int) {
	protocols := listProtocols(rule)
	for port := first; port <= last; port++ {
		for _, protocol := range protocols {
			if !v.claimUsage(rule, fmt.Sprintf("%s port %d of %s", protocol, port, target.label)) {
				return
			}
		}
	}
}

// validateBackend checks the pool and probe of a load balancing rule. Only floating IP lets rules share a backend port.
func (v *validator) validateBackend(rule child) {
	v.resolveReference(rule, Probes, arm.Get(rule.doc, RuleProbePath))
	pool := v.resolveReference(rule, Pools, arm.Get(rule.doc, RulePoolPath))
	allowsSharedPort := arm.IsTrue(rule.doc, FloatingIPPath) ||
		arm.IsTrue(rule.doc, "properties.allowBackendPortConflict")
	if pool.doc != nil && !allowsSharedPort && arm.Get(rule.doc, BackendPortPath) != nil {
		port := int(arm.GetNumber(rule.doc, BackendPortPath))
		v.claimPorts(rule, pool, port, port)
	}
}
