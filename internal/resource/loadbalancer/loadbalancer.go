// Package loadbalancer holds Azure's rules for load balancers.
package loadbalancer

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
)

// A Collection is one of the arrays of named children in a load balancer's body.
type Collection struct {
	// Key is the array's key under properties, and Name its name in messages.
	Key, Name string
	// DisplayType is the name of one child in messages.
	DisplayType string
}

// The collections of a load balancer.
var (
	Frontends      = Collection{"frontendIPConfigurations", "frontend_ip_configurations", "front end"}
	Pools          = Collection{"backendAddressPools", "backend_address_pools", "pool"}
	Probes         = Collection{"probes", "probes", "probe"}
	BalancingRules = Collection{"loadBalancingRules", "load_balancing_rules", "load balancing rule"}
	NATRules       = Collection{"inboundNatRules", "inbound_nat_rules", "NAT rule"}
	NATPools       = Collection{"inboundNatPools", "inbound_nat_pools", "NAT pool"}
	OutboundRules  = Collection{"outboundRules", "outbound_rules", "outbound rule"}

	Collections = []Collection{Frontends, Pools, Probes, BalancingRules, NATRules, NATPools, OutboundRules}
)

// Paths in a child of a load balancer.
const (
	PublicIPPath         = "properties.publicIPAddress"
	PublicIPPrefixPath   = "properties.publicIPPrefix"
	SubnetPath           = "properties.subnet"
	PrivateAddressPath   = "properties.privateIPAddress"
	AllocationMethodPath = "properties.privateIPAllocationMethod"
	RequestPathPath      = "properties.requestPath"
	ProtocolPath         = "properties.protocol"
	RuleFrontendPath     = "properties.frontendIPConfiguration"
	RuleFrontendsPath    = "properties.frontendIPConfigurations"
	RulePoolPath         = "properties.backendAddressPool"
	RuleProbePath        = "properties.probe"
	FrontendPortPath     = "properties.frontendPort"
	BackendPortPath      = "properties.backendPort"
	RangeStartPath       = "properties.frontendPortRangeStart"
	RangeEndPath         = "properties.frontendPortRangeEnd"
	FloatingIPPath       = "properties.enableFloatingIP"
	DisableSNATPath      = "properties.disableOutboundSnat"
)

// Kind defines load balancers. Deleting one removes the NICs from its pools, so it has no consumers.
var Kind = &resource.Kind{
	Type: arm.LoadBalancer,
	ListKeys: map[string]string{
		Frontends.Key: "name", Pools.Key: "name", Probes.Key: "name", BalancingRules.Key: "name",
		NATRules.Key: "name", NATPools.Key: "name", OutboundRules.Key: "name",
	},
	ReadOnlyPaths: []string{
		"properties.backendAddressPools.properties.backendIPConfigurations",
		"properties.inboundNatRules.properties.backendIPConfiguration",
	},
	ValidateChange: validateChange,
}

// GetPath returns the dotted path of the collection in a load balancer's body.
func (c Collection) GetPath() string { return "properties." + c.Key }

// BuildID returns the ID of the collection's child name in the load balancer id.
func (c Collection) BuildID(id arm.ID, name string) arm.ID {
	return id.Child(arm.LoadBalancer+"/"+c.Key, name)
}

// A child is one item of a collection.
type child struct {
	doc any
	// label is its name in messages, such as probes[http].
	label string
}

// listChildren returns the collection's items in the load balancer doc.
func (c Collection) listChildren(doc arm.Doc) []child {
	var children []child
	for _, item := range arm.GetArray(doc, c.GetPath()) {
		children = append(children, child{item, c.Name + "[" + arm.GetString(item, "name") + "]"})
	}
	return children
}

// A childIndex holds the children of a load balancer by lower-case label.
type childIndex map[string]any

func indexChildren(doc arm.Doc) childIndex {
	index := childIndex{}
	for _, collection := range Collections {
		for _, item := range collection.listChildren(doc) {
			index[strings.ToLower(item.label)] = item.doc
		}
	}
	return index
}

func (index childIndex) findChild(label string) any { return index[strings.ToLower(label)] }

// listChildMembers returns the NICs that use doc, a pool or a NAT rule.
func listChildMembers(doc any) []arm.ID {
	return resource.ListOwners(slices.Concat(
		arm.GetArray(doc, "properties.backendIPConfigurations"), []any{arm.Get(doc,
			"properties.backendIPConfiguration")}))
}

// ListMembers returns the NICs that use the pools and NAT rules of the load balancer doc.
func ListMembers(doc arm.Doc) (members []arm.ID) {
	for _, item := range slices.Concat(Pools.listChildren(doc), NATRules.listChildren(doc)) {
		members = append(members, listChildMembers(item.doc)...)
	}
	return members
}

// A validator checks one write of a load balancer.
type validator struct {
	planner *resource.Planner
	id      arm.ID
	// current and desired are the children before and after the write.
	current, desired childIndex
	// owners maps what only one child may use, such as a port of a front end, to that child's label.
	owners map[string]string
}

func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	isBasic := arm.MatchesString(desired, "sku.name", "Basic")
	if isBasic && current == nil {
		p.Builder.AddError("%s: Azure has retired Basic load balancers. Use Standard.", p.GetOptionName(id, "sku.name"))
	}
	for _, collection := range Collections {
		// A Basic load balancer has no array of outbound rules.
		if (collection != OutboundRules || !isBasic) && !p.RequireArrayField(id, collection.GetPath()) {
			return
		}
	}
	v := &validator{p, id, indexChildren(current), indexChildren(desired), map[string]string{}}
	for _, item := range slices.Concat(Pools.listChildren(current), NATRules.listChildren(current)) {
		if v.desired.findChild(item.label) == nil {
			p.ReportConsumers(item.label+".state", "it", listChildMembers(item.doc))
		}
	}
	v.validateFrontends(Frontends.listChildren(desired))
	for _, probe := range Probes.listChildren(desired) {
		v.validateProbe(probe)
	}
	v.validateRules(desired)
}

// claimUsage records that item uses what usage describes. It reports whether no other child does.
func (v *validator) claimUsage(item child, usage string) bool {
	key := strings.ToLower(usage)
	if owner, isUsed := v.owners[key]; isUsed && owner != item.label {
		v.planner.Builder.AddError("%s and %s both use %s. Change one of them.", owner, item.label, usage)
		return false
	}
	v.owners[key] = item.label
	return true
}

func (v *validator) validateProbe(probe child) {
	protocol, path := arm.GetString(probe.doc, ProtocolPath), arm.GetString(probe.doc, RequestPathPath)
	switch isTCP := strings.EqualFold(protocol, "Tcp"); {
	case isTCP && path != "":
		v.planner.Builder.AddError("%s: a Tcp probe cannot have the request_path %s. Set protocol to Http or Https.",
			probe.label, path)
	case !isTCP && protocol != "" && path == "":
		v.planner.Builder.AddError("%s: an %s probe needs request_path. Give one, such as /.", probe.label, protocol)
	}
}
