package networkinterface

import (
	"cmp"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/internal/resource/publicip"
)

// listPrefetchRequests returns the reads that a rerun of task needs in addition to the NIC.
func listPrefetchRequests(task resource.Task) []cache.Request {
	var ids []arm.ID
	if task.IsAbsent() || task.Values.Has("open_ports") {
		ids = append(
			ids,
			cmp.Or(resolveReference(task.ID, arm.SecurityGroup, task.Values["security_group"]), getOwnGroupID(task.ID)),
		)
	}
	for _, entry := range task.Values.GetDicts("ip_configurations") {
		id := resolveReference(task.ID, arm.PublicIP, entry[publicIPOptionName])
		if !id.IsZero() && (task.IsAbsent() || entry.Has("public_ip_allocation_method")) {
			ids = append(ids, id)
		}
	}
	requests := cache.NewResourceRequests(ids...)
	if task.IsAbsent() {
		requests = append(requests, newPublicIPListRequest(task.ID))
	}
	return requests
}

// planPresent plans the options with custom planners. current is nil for a new NIC.
func planPresent(p *resource.Planner, current arm.Doc) {
	entries := p.Values.GetDicts("ip_configurations")
	validateEntries(p, entries)
	subnet := resolveSubnet(p, nic.GetSubnetID(current))
	primary := nic.Config{NIC: p.ID, Name: choosePrimary(entries, "")}
	if current == nil {
		if subnet.IsZero() {
			return // The task updates a NIC that is missing, which has been reported.
		}
		primary.AddAsPrimary(p, subnet)
		p.Builder.AddDiff("subnet_name", nil, subnet.String())
	} else {
		var exists bool
		primary, exists = nic.RequirePrimaryConfig(p, p.ID, current)
		if !exists {
			return
		}
		if !subnet.IsZero() {
			nic.PlanSubnet(p, p.ID, "subnet_name", subnet)
		}
	}
	if !subnet.IsZero() && !subnet.Equal(nic.GetSubnetID(current)) {
		p.ValidateReference("subnet_name", subnet)
		if !nic.IsUsableSubnet(nic.FindSubnet(p, subnet)) {
			p.Builder.AddError(
				"subnet_name: %s is delegated to a service and accepts no NIC. Name another subnet.",
				subnet.FormatLabel(),
			)
		}
	}
	planConfigs(p, entries, primary)
	planSecurityGroup(p, current)
}

// resolveSubnet returns the subnet that the task selects for a NIC that is in current, or the zero ID if it selects none.
func resolveSubnet(p *resource.Planner, current arm.ID) arm.ID {
	network := resolveReference(p.ID, arm.VirtualNetwork, p.Values["virtual_network"])
	name := p.Values.GetString("subnet_name")
	if strings.Contains(name, "/") {
		id, _ := cmp.Or(network, p.ID).Resolve(arm.Subnet, name)
		if !network.IsZero() && !strings.EqualFold(network.Name, id.Parent().Name) {
			p.Builder.AddError(
				"subnet_name: %s is not in virtual_network, %s. Remove virtual_network.",
				id.FormatLabel(),
				network.Name,
			)
		}
		network, name = id.Parent(), arm.GetLastSegment(id.Name)
	}
	network = cmp.Or(network, current.Parent())
	switch {
	case !current.IsZero() && !network.Equal(current.Parent()):
		nic.RejectNetworkChange(p, "virtual_network", network.String(), current.Parent())
	case name != "" && network.IsZero():
		p.ReportMissingDependency("%s", p.FormatMissingOptions([]string{"virtual_network"}))
	case name != "":
		return network.Child(arm.Subnet, name)
	}
	return arm.ID{}
}

func isAbsent(entry args.Values) bool { return entry.GetString("state") == "absent" }

func formatConfigLabel(name string) string { return "ip_configurations[" + name + "]" }

func validateEntries(p *resource.Planner, entries []args.Values) {
	isListed, primaryCount := map[string]bool{}, 0
	for _, entry := range entries {
		key := strings.ToLower(entry.GetString("name"))
		if isListed[key] {
			p.Builder.AddError(
				"ip_configurations: the name %s is listed twice. Keep one entry.",
				entry.GetString("name"),
			)
		}
		isListed[key] = true
		if entry.GetBool("primary") && !isAbsent(entry) {
			primaryCount++
		}
	}
	if primaryCount > 1 {
		p.Builder.AddError("ip_configurations: %d entries are primary. Set primary: true on one.", primaryCount)
	}
}

// choosePrimary returns the name of the configuration that an entry makes primary, or else currentName.
// For a new NIC, whose currentName is "", it is the first entry that may be primary, or else "default".
func choosePrimary(entries []args.Values, currentName string) string {
	for _, isCandidate := range []func(args.Values) bool{
		func(entry args.Values) bool { return entry.GetBool("primary") },
		func(entry args.Values) bool { return currentName == "" && !entry.Has("primary") },
		func(args.Values) bool { return currentName == "" },
	} {
		if index := slices.IndexFunc(
			entries,
			func(entry args.Values) bool { return !isAbsent(entry) && isCandidate(entry) },
		); index >= 0 {
			return entries[index].GetString("name")
		}
	}
	return cmp.Or(currentName, "default")
}

// planConfigs plans the IP configurations in entries. primary is the current primary one.
func planConfigs(p *resource.Planner, entries []args.Values, primary nic.Config) {
	options, desiredPrimary := listConfigOptions(), nic.Config{NIC: p.ID, Name: choosePrimary(entries, primary.Name)}
	for _, entry := range entries {
		config := nic.Config{NIC: p.ID, Name: entry.GetString("name")}
		label, address := formatConfigLabel(config.Name), entry.GetString("private_ip_address")
		switch {
		case isAbsent(entry) && strings.EqualFold(config.Name, primary.Name):
			p.Builder.AddError(
				"%s is the primary configuration, which Azure does not remove. First make another one primary.",
				label,
			)
			continue
		case isAbsent(entry):
			config.PlanRemoval(p, label)
			continue
		case entry["primary"] == false && strings.EqualFold(config.Name, desiredPrimary.Name):
			p.Builder.AddDriftWarning(plan.Drift{
				Option: label + ".primary", Desired: false, Actual: true,
				Reason: "a NIC needs a primary configuration, so set primary: true on another one",
			})
		}
		config.PlanExistence(p, label, primary, entry.GetString("private_ip_address_version"), address)
		p.ReconcileSettings(
			p.ID,
			option.BuildSettings(options, entry, label+".", config.GetPath(), p.GetScope(p.ID))...)
		config.PlanPrivateAddress(p, label+".", address, entry.GetString("private_ip_allocation_method"))
		planPublicIP(p, config, entry, label+".")
	}
	if !strings.EqualFold(desiredPrimary.Name, primary.Name) {
		p.Builder.EnsureWriteStep(p.ID).SetField(primary.GetPath().Join(nic.PrimaryPath), false)
		p.Builder.AddChange(p.ID, plan.Change{
			Path: desiredPrimary.GetPath().Join(nic.PrimaryPath), Value: true, Disruption: option.Restart,
			Option: formatConfigLabel(desiredPrimary.Name) + ".primary", Before: false, After: true,
		})
	}
}

// planPublicIP plans the public IP of config, whose options are in entry and have names that start with prefix.
func planPublicIP(p *resource.Planner, config nic.Config, entry args.Values, prefix string) {
	value, current := entry[publicIPOptionName], config.GetPublicIP(p)
	id, isName := resolveReference(p.ID, arm.PublicIP, value), !arm.IsID(strings.TrimSpace(arm.FormatScalar(value)))
	switch {
	// A name also matches the attached address in another resource group.
	case value == nil || isName && strings.EqualFold(id.Name, current.Name):
		id = current
	case isName && !id.IsZero() && p.Reader.RequireResource(id) == nil && !p.Builder.IsCreating(id):
		createOwnedResource(p, id)
		config.PrepareNewPublicIP(p, id)
	case arm.HasFailed(p.Reader.GetResource(id)) && isOwned(p.ID, id, p.Reader.GetResource(id)):
		p.Builder.EnsureWriteStep(id) // An earlier run failed to create it.
	}
	if !id.IsZero() {
		publicip.PlanAllocation(
			p,
			id,
			prefix+"public_ip_allocation_method",
			entry.GetString("public_ip_allocation_method"),
		)
	}
	if value != nil {
		config.PlanPublicIP(p, nic.PublicIPSpec{OptionName: prefix + publicIPOptionName, ID: id})
	}
}

func finishPlan(p *resource.Planner) {
	current := p.Reader.GetResource(p.ID)
	if p.IsAbsent() {
		planOwnedDeletions(p, current)
	} else {
		power.PlanDisruption(p, arm.GetReference(current, nic.VMPath))
	}
}
