package securitygroup

import (
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nsg"
)

// A fieldValue is what a rule entry asks of one nsg.Field. values is nil if the entry omits it.
type fieldValue struct {
	field  nsg.Field
	name   string
	values []string
}

func planRules(p *resource.Planner, current arm.Doc) {
	entries, purge := p.Values.GetDicts("rules"), p.Values.GetBool("purge_rules")
	p.ReconcileItems(p.ID, resource.ItemList{
		Option: new(newRulesOption()), Entries: entries, DisplayType: "rule", Purge: purge,
		AdjustSettings: func(entry args.Values, rule any, settings []option.Setting) []option.Setting {
			return append(settings, planFields(p, entry, rule)...)
		},
	})
	if purge {
		for _, name := range listUnlistedRules(arm.GetArray(current, nsg.RulesPath), entries) {
			if strings.HasPrefix(name, nsg.VMRulePrefix) || strings.HasPrefix(name, nsg.NICRulePrefix) {
				p.Builder.AddError(
					"purge_rules: rule %s belongs to the open_ports of a VM or NIC, whose task would add it again. "+
						"Change open_ports, or list {name: %[1]s} to keep it, with state: absent to remove it.",
					name,
				)
			}
		}
	}
	validateDefaultRules(p, listDefaultRules(current))
}

// listUnlistedRules returns the names of the rules that entries does not list.
func listUnlistedRules(rules []any, entries []args.Values) []string {
	isListed := make(map[string]bool, len(entries))
	for _, entry := range entries {
		isListed[strings.ToLower(entry.GetString("name"))] = true
	}
	var names []string
	for _, rule := range rules {
		if name := arm.GetString(rule, "name"); !isListed[strings.ToLower(name)] {
			names = append(names, name)
		}
	}
	return names
}

// parseFields returns the ports and addresses of entry, whose option names start with prefix.
func parseFields(p *resource.Planner, entry args.Values, prefix string) []fieldValue {
	parse := func(field nsg.Field, name string) fieldValue {
		parsed := fieldValue{field: field, name: prefix + name}
		if entry.Has(name) {
			parsed.values = nsg.SplitValues(entry[name])
		}
		return parsed
	}
	parseAddresses := func(field nsg.Field, side string) fieldValue {
		addresses := parse(field, side+"_address_prefix")
		groups := fieldValue{field: field, name: prefix + side + groupsSuffix}
		var ids []any
		for _, item := range entry.GetList(side + groupsSuffix) {
			// The option's encoder has reported any error.
			id, _ := p.GetScope(p.ID).ResolveReference(arm.ApplicationGroup, "", item)
			ids = append(ids, id.String())
		}
		switch {
		case len(ids) > 0 && addresses.values != nil && addresses.values[0] != nsg.Any:
			p.Builder.AddError("%s and %s exclude each other. Remove one of them.", addresses.name, groups.name)
		case len(ids) > 0:
			groups.values = nsg.SplitValues(ids)
			return groups
		case entry.Has(side+groupsSuffix) && addresses.values == nil:
			p.Builder.AddError("%s: an empty list could mean no address or every address. List the groups, or set %s.",
				groups.name, addresses.name)
		}
		return addresses
	}
	return []fieldValue{
		parse(nsg.SourcePorts, "source_port_range"), parse(nsg.DestinationPorts, "destination_port_range"),
		parseAddresses(nsg.Sources, "source"), parseAddresses(nsg.Destinations, "destination"),
	}
}

// planFields plans the ports and addresses of entry. For a new rule, which is nil, it returns them as settings.
func planFields(p *resource.Planner, entry args.Values, rule any) []option.Setting {
	label := "rules[" + entry.GetString("name") + "]"
	if rule == nil && entry.Has("priority") && !hasTrafficOption(entry) {
		p.ReportMissingDependency(
			"%s: there is no such rule, and a new one with only a priority would allow all inbound traffic. "+
				"Correct the name, or set its ports and sources, or access: Allow.",
			label,
		)
	}
	var settings []option.Setting
	for _, desired := range parseFields(p, entry, label+".") {
		current := formatValues(desired.field.ListValues(rule))
		switch {
		case rule == nil:
			if desired.values == nil {
				desired.values = []string{nsg.Any}
			}
			edit := desired.field.NewEdit(desired.values)
			settings = append(
				settings,
				option.Setting{Name: desired.name, Path: edit.Path, Desired: edit.Value, Option: &option.Option{
					Name: desired.name, FormatValue: func(any) any { return formatValues(desired.values) },
				}},
			)
		case desired.values == nil:
		case desired.field.Matches(rule, desired.values):
			p.Builder.AddDiff(desired.name, current, current)
		default:
			change := plan.Change{Option: desired.name, Before: current, After: formatValues(desired.values)}
			desired.field.PlanChange(p, p.ID, rule, desired.values, change)
			for _, value := range desired.values {
				if arm.IsID(value) {
					p.ValidateReference(desired.name, arm.ParseIDOrZero(value))
				}
			}
		}
	}
	return settings
}

// hasTrafficOption reports whether entry sets an option for the traffic that it matches or allows.
func hasTrafficOption(entry args.Values) bool {
	for key := range entry {
		if !slices.Contains([]string{"name", "state", "priority", "description"}, key) {
			return true
		}
	}
	return false
}

// formatValues returns values as a task would write them.
func formatValues(values []string) any {
	if len(values) == 1 {
		return values[0]
	}
	return arm.ToArray(values)
}

// listDefaultRules returns the default rules of group, or those that Azure will add to a new one.
func listDefaultRules(group arm.Doc) []any {
	if rules := arm.GetArray(group, nsg.DefaultRulesPath); len(rules) > 0 {
		return rules
	}
	return nsg.ListDefaultRules()
}

func validateDefaultRules(p *resource.Planner, rules []any) {
	const reason = "Azure's default rules are read-only, so override one with an entry in rules"
	entries := p.Values.GetDicts("default_rules")
	suboptions := newDefaultRulesOption().Suboptions
	for _, entry := range entries {
		label := "default_rules[" + entry.GetString("name") + "]"
		rule := arm.Path{}.Item("name", entry.GetString("name")).Get(rules)
		if rule == nil {
			p.Builder.AddError("%s: there is no such rule, and %s.", label, reason)
			continue
		}
		for _, setting := range option.BuildSettings(suboptions, entry, label+".", nil, option.Scope{BaseID: p.ID}) {
			if current := setting.GetCurrentValue(rule); !setting.IsSatisfiedBy(current) {
				p.Builder.AddDriftError(
					plan.Drift{Option: setting.Name, Desired: setting.Desired, Actual: current, Reason: reason},
				)
			}
		}
		for _, desired := range parseFields(p, entry, label+".") {
			if desired.values != nil && !desired.field.Matches(rule, desired.values) {
				p.Builder.AddDriftError(plan.Drift{
					Option: desired.name, Desired: formatValues(desired.values),
					Actual: formatValues(desired.field.ListValues(rule)), Reason: reason,
				})
			}
		}
	}
	if names := listUnlistedRules(rules, entries); len(names) > 0 && p.Values.GetBool("purge_default_rules") {
		p.Builder.AddError("purge_default_rules cannot remove %s: %s.", strings.Join(names, ", "), reason)
	}
}
