package nsg

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
)

// Any matches every port, address or protocol.
const Any = "*"

const (
	minPriority          = 100
	maxPriority          = 4096
	maxDescriptionLength = 140
)

// The scalar properties of a rule.
var (
	Priority = option.Property{
		Path:        "properties.priority",
		EncodeValue: option.ValidateRange(minPriority, maxPriority),
	}
	Protocol    = option.Property{Path: "properties.protocol"}
	Access      = option.Property{Path: "properties.access"}
	Direction   = option.Property{Path: "properties.direction"}
	Description = option.Property{
		Path: "properties.description", CompareValues: arm.MatchesExact,
		EncodeValue: option.ValidateString(func(description string) error {
			if length := utf8.RuneCountInString(description); length > maxDescriptionLength {
				return fmt.Errorf("%d characters are more than Azure's limit of %d", length, maxDescriptionLength)
			}
			return nil
		}),
	}
)

// A Field is a rule's set of ports or addresses. Azure stores it in exactly one
// of its forms: one value, a list, or references to application security groups.
type Field struct{ singlePath, listPath, groupsPath string }

// The fields of a rule.
var (
	SourcePorts      = Field{"properties.sourcePortRange", "properties.sourcePortRanges", ""}
	DestinationPorts = Field{"properties.destinationPortRange", "properties.destinationPortRanges", ""}
	Sources          = Field{
		"properties.sourceAddressPrefix",
		"properties.sourceAddressPrefixes",
		"properties.sourceApplicationSecurityGroups",
	}
	Destinations = Field{
		"properties.destinationAddressPrefix", "properties.destinationAddressPrefixes",
		"properties.destinationApplicationSecurityGroups",
	}
)

// ListValues returns the field's ports, addresses or group IDs in rule.
func (f Field) ListValues(rule any) []string {
	if value := arm.GetString(rule, f.singlePath); value != "" {
		return []string{value}
	}
	return append(arm.ToStrings(arm.Get(rule, f.listPath)), arm.ListReferenceIDs(arm.Get(rule, f.groupsPath))...)
}

// Matches reports whether the field of rule holds exactly values, in any order and notation.
func (f Field) Matches(rule any, values []string) bool {
	return maps.Equal(toKeySet(f.ListValues(rule)), toKeySet(values))
}

func toKeySet(values []string) map[string]bool {
	keys := make(map[string]bool, len(values))
	for _, value := range values {
		keys[formatKey(value)] = true
	}
	return keys
}

// formatKey returns the same string for every notation of a port range, address range, service tag or ID.
func formatKey(value string) string {
	if addressRange := parseAddressRange(value); addressRange.IsValid() {
		return addressRange.String()
	}
	return strings.ToLower(normalizePort(value))
}

// NewEdit returns the edit, relative to a rule, that stores values, which is not empty, in the form that suits it.
func (f Field) NewEdit(values []string) arm.Edit {
	switch {
	case arm.IsID(values[0]):
		references := make([]any, len(values))
		for index, id := range values {
			references[index] = arm.Doc{"id": id}
		}
		return arm.Edit{Path: arm.ParsePath(f.groupsPath), Value: references}
	case len(values) == 1:
		return arm.Edit{Path: arm.ParsePath(f.singlePath), Value: values[0]}
	}
	return arm.Edit{Path: arm.ParsePath(f.listPath), Value: arm.ToArray(values)}
}

// PlanChange plans to store values in the field of rule, an existing rule of group. change describes that edit.
func (f Field) PlanChange(p *resource.Planner, group arm.ID, rule any, values []string, change plan.Change) {
	rulePath, edit := newRulePath(arm.GetString(rule, "name")), f.NewEdit(values)
	for _, path := range []string{f.singlePath, f.listPath, f.groupsPath} {
		if path != edit.Path.String() && arm.Get(rule, path) != nil {
			p.Builder.EnsureWriteStep(group).SetField(rulePath.Join(path), nil)
		}
	}
	change.Path, change.Value = slices.Concat(rulePath, edit.Path), edit.Value
	p.Builder.AddChange(group, change)
}

func newRulePath(name string) arm.Path { return arm.ParsePath(RulesPath).Item("name", name) }

// ListDefaultRules returns the read-only rules that Azure adds to every security group.
func ListDefaultRules() []any {
	var rules []any
	add := func(name string, priority int, access, direction, source, destination, description string) {
		rules = append(rules, arm.Doc{"name": name, "properties": arm.Doc{
			"priority":                 priority,
			"access":                   access,
			"direction":                direction,
			"protocol":                 Any,
			"description":              description,
			"sourceAddressPrefix":      source,
			"sourcePortRange":          Any,
			"destinationAddressPrefix": destination,
			"destinationPortRange":     Any,
		}})
	}
	const network = "VirtualNetwork"
	add("AllowVnetInBound", 65000, "Allow", "Inbound", network, network, "Allow inbound traffic from all VMs in VNET")
	add("AllowAzureLoadBalancerInBound", 65001, "Allow", "Inbound", "AzureLoadBalancer", Any,
		"Allow inbound traffic from azure load balancer")
	add("DenyAllInBound", 65500, "Deny", "Inbound", Any, Any, "Deny all inbound traffic")
	add(
		"AllowVnetOutBound",
		65000,
		"Allow",
		"Outbound",
		network,
		network,
		"Allow outbound traffic from all VMs to all VMs in VNET",
	)
	add(
		"AllowInternetOutBound",
		65001,
		"Allow",
		"Outbound",
		Any,
		"Internet",
		"Allow outbound traffic from all VMs to Internet",
	)
	add("DenyAllOutBound", 65500, "Deny", "Outbound", Any, Any, "Deny all outbound traffic")
	return rules
}
