package subnet

import (
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
)

func planCustomOptions(p *resource.Planner, current arm.Doc) {
	rejectBlankDetachments(p, current)
	planPrefixes(p, current)
	planEndpoints(p, current)
	planPolicies(p, current)
	delegationsOption := newDelegationsOption()
	entries := p.Values.GetDicts(delegationsOption.Name)
	p.ReconcileItems(p.ID, resource.ItemList{
		Option:      &delegationsOption,
		Entries:     entries,
		DisplayType: "delegation",
		Purge: slices.ContainsFunc(
			entries,
			func(entry args.Values) bool { return entry.GetString("state") != "absent" },
		),
	})
}

// rejectBlankDetachments reports each empty string that would remove a reference of current. The Python
// module detaches by it, but so would a variable without a value, which can expose or reroute the subnet.
func rejectBlankDetachments(p *resource.Planner, current arm.Doc) {
	for _, o := range listOptions() {
		if attached := arm.GetReference(current, o.Path); o.KeepEmpty && p.Values[o.Name] == "" && !attached.IsZero() {
			p.Builder.AddError("%s is empty, as from a variable without a value, and the subnet has %s. "+
				"Set %[1]s: false to detach it, or omit the option to keep it.", o.Name, attached.FormatLabel())
		}
	}
}

// planPrefixes compares the address ranges in either form. A change writes the task's form and removes the other.
func planPrefixes(p *resource.Planner, current arm.Doc) {
	setting, hasSingle := prefixOption.BuildSetting(p.Values, "", nil, p.GetScope(p.ID))
	other, hasMultiple := prefixesOption.BuildSetting(p.Values, "", nil, p.GetScope(p.ID))
	desired, otherPath := any([]any{setting.Desired}), subnet.AddressPrefixes.Path
	if hasMultiple {
		setting, desired, otherPath = other, other.Desired, subnet.AddressPrefix.Path
	}
	switch currentPrefixes := subnet.FormatPrefixes(subnet.ListPrefixes(current)); {
	case hasSingle && hasMultiple:
		p.Builder.AddError("address_prefix_cidr and address_prefixes_cidr exclude each other. Remove one of them.")
	case !hasSingle && !hasMultiple:
		// An override can allocate the range from an IPAM pool.
		if current == nil && arm.Get(p.Values.GetMap("arm_overrides"), "properties.ipamPoolPrefixAllocations") == nil {
			p.ReportMissingDependency("%s", p.FormatMissingOptions([]string{prefixOption.Name}))
		}
	case subnet.MatchesPrefixes(desired, currentPrefixes):
		p.RegisterManagedPath(p.ID, setting)
		p.Builder.AddDiff(setting.Name, setting.Desired, setting.Desired)
	default:
		p.RegisterManagedPath(p.ID, setting)
		before := setting.Path.Get(current)
		if before == nil {
			before = arm.Get(current, otherPath)
		}
		p.AddSettingChange(p.ID, setting, before)
		p.Builder.EnsureWriteStep(p.ID).SetField(arm.ParsePath(otherPath), nil)
	}
}

// planEndpoints replaces the set of service endpoints. An existing one that covers the listed locations is retained.
func planEndpoints(p *resource.Planner, current arm.Doc) {
	if !p.Values.Has(endpointsOption.Name) {
		return
	}
	endpoints, services := []any{}, []string{}
	for _, entry := range p.Values.GetDicts(endpointsOption.Name) {
		service := strings.TrimSpace(entry.GetString("service"))
		if arm.ContainsFold(services, service) {
			p.Builder.AddError("service_endpoints: the service %s is listed twice. Keep one entry.", service)
		}
		services = append(services, service)
		existing := arm.ParsePath(subnet.ServiceEndpointsPath).Item("service", service).Get(current)
		endpoints = append(endpoints, buildEndpoint(service, entry.GetStrings("locations"), existing))
	}
	p.ReconcileSettings(p.ID, endpointsOption.NewSetting("", nil, endpoints, p.GetScope(p.ID)))
}

// buildEndpoint returns the endpoint for service that covers locations. existing is nil for a new one.
func buildEndpoint(service string, locations []string, existing any) any {
	endpoint, _ := arm.Clone(existing).(arm.Doc)
	if endpoint == nil {
		endpoint = arm.Doc{"service": service}
	}
	covered := arm.ToStrings(arm.Get(existing, "locations"))
	isCovered := true
	for index, location := range locations {
		locations[index] = arm.NormalizeLocation(location)
		isCovered = isCovered && (arm.ContainsFold(covered, locations[index]) || slices.Contains(covered, "*"))
	}
	if !isCovered {
		endpoint["locations"] = arm.ToArray(locations)
	}
	return endpoint
}

func planPolicies(p *resource.Planner, current arm.Doc) {
	policiesOption := newPoliciesOption()
	entries := p.Values.GetDicts(policiesOption.Name)
	if len(entries) == 0 {
		return
	}
	policies := append([]any{}, arm.GetArray(current, subnet.EndpointPoliciesPath)...)
	for _, entry := range entries {
		id, _ := p.ID.Resolve(arm.EndpointPolicy, entry.GetString("id")) // Validation has reported any error.
		isListed := func(policy any) bool { return arm.MatchesString(policy, "id", id.String()) }
		if entry.GetString("state") == "absent" {
			policies = slices.DeleteFunc(policies, isListed)
		} else if !slices.ContainsFunc(policies, isListed) {
			policies = append(policies, arm.Doc{"id": id.String()})
		}
	}
	p.ReconcileSettings(p.ID, policiesOption.NewSetting("", nil, policies, p.GetScope(p.ID)))
}
