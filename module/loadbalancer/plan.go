package loadbalancer

import (
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	lb "azure_rm_vm/internal/resource/loadbalancer"
)

func planCollections(p *resource.Planner, collections []collectionOption) {
	for _, collection := range collections {
		list := resource.ItemList{Option: &collection.Option, Entries: p.Values.GetDicts(collection.Name),
			DisplayType: collection.displayType}
		if collection.adjustSettings != nil {
			list.AdjustSettings = func(entry args.Values, current any, settings []option.Setting) []option.Setting {
				return collection.adjustSettings(p, entry, current, settings)
			}
		}
		p.ReconcileItems(p.ID, list)
	}
}

// findSetting returns the setting whose path starts with the dotted path, or nil.
func findSetting(settings []option.Setting, path string) *option.Setting {
	parsed := arm.ParsePath(path)
	if index := slices.IndexFunc(settings, func(s option.Setting) bool { return s.Path.Overlaps(parsed) }); index >= 0 {
		return &settings[index]
	}
	return nil
}

// isChanging reports whether settings give the item current another value under the dotted path.
func isChanging(settings []option.Setting, path string, current any) bool {
	setting := findSetting(settings, path)
	return setting != nil && !setting.IsSatisfiedBy(setting.GetCurrentValue(current))
}

// newImpliedSetting returns a setting for path that follows from cause. It is shown as the suboption name.
func newImpliedSetting(cause *option.Setting, name, path string, desired any) option.Setting {
	prefix := strings.TrimSuffix(cause.Name, cause.Option.Name)
	return option.Setting{Name: prefix + name, Path: arm.ParsePath(path), Desired: desired, Option: &option.Option{},
		IsDefault: true}
}

// removeField plans the removal of the dotted path from the child entry of collection, without a line in the diff.
func removeField(p *resource.Planner, collection lb.Collection, entry args.Values, path string) {
	item := arm.ParsePath(collection.GetPath()).Item("name", entry.GetString("name"))
	p.Builder.EnsureWriteStep(p.ID).SetField(item.Join(path), nil)
}

// adjustFrontend lets a new address source replace the old one, and makes a new private address static.
func adjustFrontend(p *resource.Planner, entry args.Values, current any, settings []option.Setting) []option.Setting {
	address, method := findSetting(settings, lb.PrivateAddressPath), entry.GetString("private_ip_allocation_method")
	if method == "Dynamic" && address != nil {
		address.SkipReason = "Azure chooses the address, because private_ip_allocation_method is Dynamic"
	}
	isNewSource := func(path string) bool { return isChanging(settings, path, current) }
	if current != nil && slices.ContainsFunc(lb.AddressSourcePaths, isNewSource) {
		for _, path := range lb.AddressSourcePaths {
			if findSetting(settings, path) == nil {
				removeField(p, lb.Frontends, entry, path)
			}
		}
		isStatic := method == "Static" || method == "" && arm.MatchesString(current, lb.AllocationMethodPath, "Static")
		if address == nil && (!isStatic || !entry.Has("subnet")) {
			removeField(p, lb.Frontends, entry, lb.PrivateAddressPath)
			if method == "" {
				removeField(p, lb.Frontends, entry, lb.AllocationMethodPath)
			}
		}
	}
	if method == "" && isChanging(settings, lb.PrivateAddressPath, current) {
		return append(settings, newImpliedSetting(address, "private_ip_allocation_method", lb.AllocationMethodPath,
			"Static"))
	}
	return settings
}

// adjustProbe removes the request path of a probe that changes to Tcp.
func adjustProbe(_ *resource.Planner, entry args.Values, current any, settings []option.Setting) []option.Setting {
	if entry.GetString("protocol") == "Tcp" && !entry.Has("request_path") &&
		arm.GetString(current, lb.RequestPathPath) != "" {
		return append(settings, newImpliedSetting(findSetting(settings, lb.ProtocolPath), "request_path",
			lb.RequestPathPath, nil))
	}
	return settings
}

// adjustBalancingRule defaults a new rule's backend port to its front-end port.
func adjustBalancingRule(p *resource.Planner, entry args.Values, current any,
	settings []option.Setting) []option.Setting {
	if port := findSetting(settings, lb.FrontendPortPath); current == nil && port != nil && !entry.Has("backend_port") {
		return append(settings, newImpliedSetting(port, "backend_port", lb.BackendPortPath, port.Desired))
	}
	// Azure also returns the pool in a list, which would contradict the new one.
	if current != nil && isChanging(settings, lb.RulePoolPath, current) {
		removeField(p, lb.BalancingRules, entry, "properties.backendAddressPools")
	}
	return settings
}

func planAbsent(p *resource.Planner, current arm.Doc) {
	lb.Kind.PlanAbsent(p, p.ID)
	if members := lb.ListMembers(current); len(members) > 0 {
		p.Builder.AddWarning("Deleting %s ends its traffic to and from %s.", p.ID.FormatLabel(),
			resource.FormatLabels(members))
	}
}
