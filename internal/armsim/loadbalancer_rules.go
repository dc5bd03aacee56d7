package armsim

import (
	"cmp"
	"fmt"
	"slices"
)

// Paths in a rule of a load balancer.
const (
	protocolPath     = "properties.protocol"
	ruleFrontendPath = "properties.frontendIPConfiguration.id"
	rulePoolPath     = "properties.backendAddressPool.id"
	frontendPortPath = "properties.frontendPort"
	backendPortPath  = "properties.backendPort"
	rangeStartPath   = "properties.frontendPortRangeStart"
	rangeEndPath     = "properties.frontendPortRangeEnd"
)

// requireEnum is normalizeEnum for a property that has no default.
func requireEnum(o Object, path string, choices ...string) error {
	if !hasValue(o, path) {
		return newNetworkError("InvalidRequestFormat", "Resource %s is missing the required property %s.",
			getString(o, "id"), path)
	}
	return normalizeEnum(o, path, choices...)
}

// indexRuleTargets returns the front ends, pools and probes of the load balancer body by lower-case ID.
func indexRuleTargets(body Object) map[string]Object {
	targets := map[string]Object{}
	for _, collection := range ruleTargets {
		for _, child := range getObjects(body, "properties."+collection) {
			targets[toKey(getString(child, "id"))] = child
		}
	}
	return targets
}

// listRuleFrontends returns the IDs of the front ends of rule. Only an outbound rule can have several.
func listRuleFrontends(rule Object) []string {
	if id := getString(rule, ruleFrontendPath); id != "" {
		return []string{id}
	}
	var ids []string
	for _, frontend := range getObjects(rule, frontendsPath) {
		ids = append(ids, getString(frontend, "id"))
	}
	return ids
}

// listRuleReferences returns the IDs of the front ends, the pool and the probe of rule.
func listRuleReferences(rule Object) []string {
	ids := append(listRuleFrontends(rule), getString(rule, rulePoolPath), getString(rule, "properties.probe.id"))
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// A ruleValidator validates and completes the rules of one load balancer.
type ruleValidator struct {
	targets map[string]Object
	// owners maps a front-end port, a backend port or an outbound protocol to the ID of the rule that uses it.
	owners map[string]string
}

func (w *write) prepareBalancerRules() error {
	if len(getObjects(w.body, "properties.inboundNatRules")) > 0 &&
		len(getObjects(w.body, "properties.inboundNatPools")) > 0 {
		return newNetworkError("LoadBalancerCannotHaveBothInboundNatRulesAndPools",
			"Load balancer %s cannot have both inbound NAT rules and inbound NAT pools.", w.id)
	}
	v := ruleValidator{targets: indexRuleTargets(w.body), owners: map[string]string{}}
	// Outbound rules come first: a load balancing rule must not use SNAT on one of their front ends.
	for _, step := range []struct {
		collection string
		prepare    func(rule Object) error
	}{
		{"outboundRules", v.prepareOutboundRule}, {"loadBalancingRules", v.prepareBalancingRule},
		{"inboundNatRules", v.prepareInboundRule}, {"inboundNatPools", v.prepareInboundRule},
	} {
		for _, rule := range getObjects(w.body, "properties."+step.collection) {
			// Azure returns a rule's pool in both forms. If a request has both, the list takes precedence.
			if pools := getObjects(rule, poolsPath); len(pools) > 0 {
				setValue(rule, rulePoolPath, pools[0]["id"])
			}
			setDefaults(rule, Object{idleTimeoutPath: 4, "properties.enableTcpReset": false})
			err := cmp.Or(v.validateReferences(rule), requireEnum(rule, protocolPath, "Tcp", "Udp", "All"))
			if err != nil {
				return err
			}
			if err := step.prepare(rule); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v ruleValidator) validateReferences(rule Object) error {
	if len(listRuleFrontends(rule)) == 0 {
		return newNetworkError("RuleMustReferenceFrontendIPConfiguration",
			"Rule %s must reference a frontend IP configuration.", getString(rule, "id"))
	}
	for _, id := range listRuleReferences(rule) {
		if v.targets[toKey(id)] == nil {
			return newNetworkError("InvalidResourceReference",
				"Resource %s referenced by resource %s was not found. Please "+
					"make sure that the referenced resource exists, and that both resources are in the same region.",
				id, getString(rule, "id"))
		}
	}
	return nil
}

func formatOwnerKey(usage, target, protocol string) string {
	return usage + " " + toKey(target) + " " + protocol
}

// claimUsage records that rule uses target with its protocol, and returns code if another rule does.
func (v ruleValidator) claimUsage(rule Object, usage, target, code string) error {
	for _, protocol := range []string{"Tcp", "Udp"} {
		key := formatOwnerKey(usage, target, protocol)
		if !matchesString(rule, protocolPath, protocol, "All") {
			continue
		}
		if owner := v.owners[key]; owner != "" {
			return newNetworkError(code, "Rules %s and %s both use protocol %s and %s of %s.",
				owner, getString(rule, "id"), protocol, usage, target)
		}
		v.owners[key] = getString(rule, "id")
	}
	return nil
}

func (v ruleValidator) prepareOutboundRule(rule Object) error {
	id := getString(rule, "id")
	setDefaults(rule, Object{"properties.allocatedOutboundPorts": 1024})
	switch {
	case !hasValue(rule, rulePoolPath):
		return newNetworkError("OutboundRuleMustReferenceBackendAddressPool",
			"Outbound rule %s must reference a pool.", id)
	case getInt(rule, "properties.allocatedOutboundPorts")%8 != 0:
		return newNetworkError("AllocatedOutboundPortsMustBeMultipleOfEight",
			"The allocated outbound ports of rule %s must be a multiple of 8.", id)
	}
	for _, frontend := range listRuleFrontends(rule) {
		if hasValue(v.targets[toKey(frontend)], subnetPath) {
			return newNetworkError("OutboundRuleCannotReferencePrivateFrontendIPConfiguration",
				"Outbound rule %s references the private frontend IP configuration %s.", id, frontend)
		}
		const code = "MoreThanOneOutboundRuleUsingSameFrontendIPConfigurationAndProtocolIsNotSupported"
		if err := v.claimUsage(rule, "SNAT", frontend, code); err != nil {
			return err
		}
	}
	return cmp.Or(
		validateIntRange(rule, "properties.allocatedOutboundPorts", 0, 64000, "AllocatedOutboundPortsIsOutOfRange"),
		validateIntRange(rule, idleTimeoutPath, 4, 120, "RuleIdleTimeoutIsOutOfRange"),
	)
}

// prepareInboundRule handles what NAT rules, NAT pools and load balancing rules share: a front end and its ports.
func (v ruleValidator) prepareInboundRule(rule Object) error {
	id, frontend := getString(rule, "id"), getString(rule, ruleFrontendPath)
	first, last := getInt(rule, frontendPortPath), getInt(rule, frontendPortPath)
	if hasValue(rule, rangeStartPath) {
		first, last = getInt(rule, rangeStartPath), getInt(rule, rangeEndPath)
	}
	setDefaults(rule, Object{backendPortPath: first, "properties.enableFloatingIP": false})
	// Port 0 with protocol All means every port, and needs an internal front end.
	allowsAnyPort := matchesString(rule, protocolPath, "All") && hasValue(v.targets[toKey(frontend)], subnetPath)
	lowest := selectValue(allowsAnyPort, 0, 1)
	switch {
	case hasValue(v.targets[toKey(frontend)], frontendPrefixPath):
		return newNetworkError("FrontendIPConfigurationWithPublicIpPrefixOnlySupportsOutboundRules",
			"Rule %s references %s, which has a public IP prefix. Only outbound rules can.", id, frontend)
	case first < lowest || last < first || last > 65535:
		return newNetworkError("PortValueIsOutOfRange", "Resource %s has invalid frontend ports (%d to %d).", id,
			first, last)
	}
	for port := first; port <= last; port++ {
		if err := v.claimUsage(rule, fmt.Sprint("port ", port), frontend,
			"RulesUseSameFrontendPortAndProtocol"); err != nil {
			return err
		}
	}
	return cmp.Or(
		validateIntRange(rule, backendPortPath, lowest, 65535, "PortValueIsOutOfRange"),
		validateIntRange(rule, idleTimeoutPath, 4, 100, "RuleIdleTimeoutIsOutOfRange"),
	)
}

func (v ruleValidator) prepareBalancingRule(rule Object) error {
	setDefaults(rule, Object{"properties.disableOutboundSnat": false})
	err := cmp.Or(
		v.prepareInboundRule(rule),
		normalizeEnum(rule, "properties.loadDistribution", "Default", "SourceIP", "SourceIPProtocol"),
	)
	if err != nil {
		return err
	}
	frontend, pool := getString(rule, ruleFrontendPath), getString(rule, rulePoolPath)
	outbound := cmp.Or(v.owners[formatOwnerKey("SNAT", frontend, "Tcp")],
		v.owners[formatOwnerKey("SNAT", frontend, "Udp")])
	if outbound != "" && !getBool(rule, "properties.disableOutboundSnat") {
		return newNetworkError(
			"LoadBalancingRuleMustDisableSNATSinceSameFrontendIPConfigurationIsReferencedByOutboundRule",
			"Load Balancing Rules %s must have disableOutboundSNAT set to true when same FrontendIPConfiguration %s is "+
				"referenced by Outbound Rules %s.",
			getString(rule, "id"),
			frontend,
			outbound,
		)
	}
	if pool == "" {
		return nil
	}
	setValue(rule, poolsPath, []any{newReference(pool)})
	if getBool(rule, "properties.enableFloatingIP") {
		return nil
	}
	return v.claimUsage(rule, fmt.Sprint("port ", getInt(rule, backendPortPath)), pool,
		"RulesUseSameBackendPortProtocolAndPool")
}
