package network

import (
	"cmp"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// A nicTask is what the task asks of one NIC.
type nicTask struct {
	id    arm.ID
	entry args.Values
	// prefix starts the names of its options in messages.
	prefix string
	// isDefault is true if the top-level options configure it.
	isDefault bool
	// isImplicit is true if the task has no entry for it, so that every default applies.
	isImplicit bool
}

// ListPrefetchRequests returns the reads of the resources that task names or that have default names.
func ListPrefetchRequests(task resource.Task) []cache.Request {
	var ids []arm.ID
	values, defaultID := task.Values, scope.GetDefaultID(task.ID, arm.NIC)
	entries := values.GetList(interfacesOption.Name)
	if len(entries) == 0 {
		entries = []any{args.Values{}}
	}
	// The result has nothing of the security group, so only a task that may write it needs it.
	needsGroup := values["created_nsg"] != false &&
		slices.ContainsFunc([]string{"tags", "open_ports", "allowed_sources", "state", "vm_size"}, values.Has)
	for _, item := range entries {
		entry := option.NormalizeListEntry(item)
		id, _ := resolveEntry(entry, task.ID)
		id = cmp.Or(id, defaultID)
		ids = append(ids, id)
		isDefault, publicIP := id.Equal(defaultID), entry[publicIPOption.Name]
		if !nic.IsFalse(publicIP) && (publicIP != nil || isDefault && values[allocationOptionName] != disabled) {
			ids = append(ids, cmp.Or(resolvePublicIP(publicIP, id), id.Sibling(arm.PublicIP, id.Name)))
		}
		if isDefault && needsGroup || publicIP != nil && !entry.Has("security_group") && hasPortRestriction(values) {
			ids = append(ids, scope.GetDefaultID(task.ID, arm.SecurityGroup))
		}
	}
	return cache.NewResourceRequests(ids...)
}

// Plan plans the VM's NICs and their resources. isKeyOnly is true if a new VM accepts SSH keys and no password.
func Plan(p *scope.Planner, isKeyOnly bool) {
	nics := listNICTasks(p)
	if len(nics) == 0 {
		if !p.IsCreating() && (hasPortRestriction(p.Values) || p.Values[allocationOptionName] == disabled) {
			p.Builder.AddError(
				"Azure's response names no NIC of this VM, so its network restrictions cannot be applied. Run the task again.",
			)
		}
		return
	}
	warnOfUnusedOptions(p, nics)
	for _, n := range nics {
		p.Builder.ClaimResource(n.id.String(), interfacesOption.Name)
		n.plan(p, nics)
	}
	entries, allNICs := p.Values.GetList(interfacesOption.Name), nics
	if p.IsCreating() || len(entries) > 1 || len(entries) == 1 && option.NormalizeListEntry(entries[0]).Has("name") {
		planReferences(p, nics)
	} else {
		allNICs = appendUnlistedNICs(p, nics)
	}
	planSecurityGroups(p, allNICs, isKeyOnly)
	requireNoPublicIP(p, allNICs)
	warnOfPrivateSubnet(p)
	for _, n := range nics {
		if step := nic.Kind.ValidateWrite(p.Planner, n.id); step != nil && !n.isAttached(p) {
			// Until the NIC is attached, no change to it disrupts the VM.
			for index := range step.Changes {
				step.Changes[index].Disruption = option.None
			}
		}
	}
}

// listDefaultNICOptions returns the names of the top-level network options that the task has.
func listDefaultNICOptions(values args.Values) []string {
	var names []string
	for index := range defaultNICOptions {
		if name := defaultNICOptions[index].Name; values.Has(name) {
			names = append(names, name)
		}
	}
	return names
}

// warnOfUnusedOptions warns of the top-level options that no NIC uses. Restrictions are enforced instead.
func warnOfUnusedOptions(p *scope.Planner, nics []nicTask) {
	names := slices.DeleteFunc(listDefaultNICOptions(p.Values), func(name string) bool {
		return name == "open_ports" || name == "allowed_sources" ||
			name == allocationOptionName && p.Values[name] == disabled
	})
	if len(names) > 0 && !slices.ContainsFunc(nics, func(n nicTask) bool { return n.isDefault }) {
		p.Builder.AddWarning(
			"%s: not used, because the VM's NICs are supplied and this configures only the default NIC. "+
				"Change a supplied NIC with its entry in network_interfaces.",
			strings.Join(names, ", "),
		)
	}
}

func listNICTasks(p *scope.Planner) []nicTask {
	entries := p.Values.GetList(interfacesOption.Name)
	if len(entries) == 0 {
		primary := newPrimaryTask(p, nil)
		primary.isImplicit = true
		if primary.id.IsZero() || !p.IsCreating() && len(listDefaultNICOptions(p.Values)) == 0 {
			return nil
		}
		return []nicTask{primary}
	}
	var nics []nicTask
	for _, item := range entries {
		n := newNICTask(p, option.NormalizeListEntry(item))
		if n.id.IsZero() {
			p.Builder.AddError(
				"network_interfaces: Azure's response names no NIC of this VM, so an entry needs its name.",
			)
			return nil
		}
		if containsNIC(nics, n.id) {
			p.Builder.AddError(
				"network_interfaces: %s is listed twice, by its name and as the primary NIC.",
				n.id.FormatLabel(),
			)
		}
		n.prefix = "network_interfaces[" + n.id.Name + "]."
		nics = append(nics, n)
	}
	return nics
}

func containsNIC(nics []nicTask, id arm.ID) bool {
	return slices.ContainsFunc(nics, func(n nicTask) bool { return n.id.Equal(id) })
}

// appendUnlistedNICs returns nics followed by the VM's other NICs.
func appendUnlistedNICs(p *scope.Planner, nics []nicTask) []nicTask {
	allNICs := slices.Clip(nics)
	for _, reference := range arm.ListReferenceIDs(arm.Get(p.VM, virtualmachine.NICsPath)) {
		if id := arm.ParseIDOrZero(reference); !containsNIC(allNICs, id) {
			allNICs = append(allNICs, nicTask{id: id})
		}
	}
	return allNICs
}

// newNICTask returns the task for entry. A named NIC is the default one if it has the
// default name, and if either module created it or this task does.
func newNICTask(p *scope.Planner, entry args.Values) nicTask {
	id, _ := resolveEntry(entry, p.ID)
	if id.IsZero() {
		return newPrimaryTask(p, entry)
	}
	n, hasOptions := nicTask{id: id, entry: entry}, len(listDefaultNICOptions(p.Values)) > 0
	if (hasOptions || p.IsCreating()) && scope.GetDefaultID(p.ID, arm.NIC).Equal(id) {
		n.isDefault = isModuleOwned(p, id, p.Reader.GetResource(id)) ||
			hasOptions && n.hasSettings() && p.Reader.IsMissing(id)
	}
	return n
}

// newPrimaryTask returns the task for entry, which names no NIC.
func newPrimaryTask(p *scope.Planner, entry args.Values) nicTask {
	if !p.IsCreating() {
		id := getPrimaryNICID(p.VM)
		isDefault := len(listDefaultNICOptions(p.Values)) > 0 && isModuleOwned(p, id, p.Reader.RequireResource(id))
		return nicTask{id: id, entry: entry, isDefault: isDefault}
	}
	id := scope.GetDefaultID(p.ID, arm.NIC)
	if current := p.Reader.RequireResource(id); current != nil && !p.IsOwned(id, current) {
		warnOfUnownedReuse(p, id)
		return nicTask{id: id, entry: entry}
	}
	return nicTask{id: id, entry: entry, isDefault: true}
}

func warnOfUnownedReuse(p *scope.Planner, id arm.ID) {
	p.Builder.AddWarning(
		"%s exists and was not created for this VM. It is used as if the task had named it.",
		id.FormatLabel(),
	)
}

func getPrimaryNICID(vm arm.Doc) arm.ID {
	return arm.ParseIDOrZero(arm.GetString(nic.FindPrimary(arm.GetArray(vm, virtualmachine.NICsPath)), "id"))
}

// isModuleOwned reports whether this module or the Python module created id, whose body is doc, for this VM.
func isModuleOwned(p *scope.Planner, id arm.ID, doc arm.Doc) bool {
	return p.IsOwned(id, doc) || p.IsPythonOwned(id)
}

func (n nicTask) hasSettings() bool {
	for key := range n.entry {
		if !slices.Contains(identifyingKeys, key) {
			return true
		}
	}
	return n.isDefault
}

func (n nicTask) isAttached(p *scope.Planner) bool {
	return arm.ContainsFold(arm.ListReferenceIDs(arm.Get(p.VM, virtualmachine.NICsPath)), n.id.String())
}
