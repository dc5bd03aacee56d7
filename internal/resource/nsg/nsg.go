// Package nsg defines network security groups and their rules.
package nsg

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
)

// The paths of a security group's lists.
const (
	RulesPath        = "properties.securityRules"
	DefaultRulesPath = "properties.defaultSecurityRules"
	NICsPath         = "properties.networkInterfaces"
	SubnetsPath      = "properties.subnets"
)

// Azure's limits for one security group. MaxAddresses applies to its sources and to its destinations.
const (
	MaxAddresses = 4000
	maxRules     = 1000
)

// Kind is the definition of a security group. All rules go in one PUT, so that priorities can be swapped.
var Kind = &resource.Kind{
	Type:           arm.SecurityGroup,
	ListKeys:       map[string]string{"securityRules": "name"},
	ReadOnlyPaths:  []string{DefaultRulesPath, NICsPath, SubnetsPath, "properties.flowLogs"},
	ValidateChange: validateChange,
	ListConsumers:  ListConsumers,
}

// ListConsumers returns the NICs and subnets that use group.
func ListConsumers(group arm.Doc) []arm.ID {
	var consumers []arm.ID
	for _, id := range arm.ListReferenceIDs(slices.Concat(arm.GetArray(group, NICsPath), arm.GetArray(group, SubnetsPath))) {
		consumers = append(consumers, arm.ParseIDOrZero(id))
	}
	return consumers
}

// IsUsedOnlyBy reports whether group has no consumer other than nics.
func IsUsedOnlyBy(group arm.Doc, nics ...arm.ID) bool {
	return !slices.ContainsFunc(
		ListConsumers(group),
		func(consumer arm.ID) bool { return !slices.ContainsFunc(nics, consumer.Equal) },
	)
}

func validateChange(p *resource.Planner, id arm.ID, _, desired arm.Doc) {
	if !p.RequireArrayField(id, RulesPath) {
		return
	}
	rules := arm.GetArray(desired, RulesPath)
	if len(rules) > maxRules {
		p.Builder.AddError("%s would have %d rules, but Azure allows %d. Combine ports or addresses into fewer rules.",
			id.FormatLabel(), len(rules), maxRules)
	}
	namesByPriority := map[[2]string]string{}
	var sourceCount, destinationCount int
	for _, rule := range rules {
		name, priority := arm.GetString(rule, "name"), arm.GetString(rule, Priority.Path)
		key := [2]string{strings.ToLower(arm.GetString(rule, Direction.Path)), priority}
		if otherName, isTaken := namesByPriority[key]; isTaken && priority != "" {
			p.Builder.AddError("The %s rules %s and %s of %s would both have priority %s. Give each its own priority.",
				key[0], otherName, name, id.FormatLabel(), priority)
		}
		namesByPriority[key] = name
		sourceCount += len(arm.GetArray(rule, Sources.listPath))
		destinationCount += len(arm.GetArray(rule, Destinations.listPath))
	}
	if count := max(sourceCount, destinationCount); count > MaxAddresses {
		p.Builder.AddError("The rules of %s would list %d source or destination addresses, but Azure allows %d. "+
			"Use wider ranges or fewer rules.", id.FormatLabel(), count, MaxAddresses)
	}
}
