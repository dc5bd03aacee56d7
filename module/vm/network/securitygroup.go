package network

import (
	"fmt"
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/nsg"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

func hasPortRestriction(values args.Values) bool {
	return values.Has("open_ports") || values.Has("allowed_sources")
}

// planSecurityGroups attaches the VM's security group and applies open_ports and allowed_sources to nics, which are
// all NICs of the VM. Where the module does not manage the group, the rules must already enforce those options.
func planSecurityGroups(p *scope.Planner, nics []nicTask, isKeyOnly bool) {
	isRestricted, isPlanned := hasPortRestriction(p.Values), map[string]bool{}
	for _, n := range selectRestrictedNICs(p, nics) {
		group, isNewlyAttached := n.planGroupAttachment(p)
		switch {
		// The ports that an earlier attempt opened for a new VM may not suit this one's login.
		case !isRestricted && !isNewlyAttached && (!p.IsCreating() || !n.isDefault):
		case isNewlyAttached || isOwnedGroup(p, group) || isRestricted && hasUntaggedRules(p, group, nics):
			if !isPlanned[group.Key()] {
				planRules(p, group, isKeyOnly)
				isPlanned[group.Key()] = true
			}
			p.Builder.FindWriteStep(n.id).AddDependencies(p.Builder.FindWriteStep(group))
		case isRestricted:
			nic.RequirePorts(p.Planner, n.id, nsg.ParsePortSpec(p.Task, nsg.VMRulePrefix), n.getAttachHint())
		}
	}
}

// selectRestrictedNICs returns the NICs that the port options cover: the
// default NIC and each one with a public IP, or else the primary one.
func selectRestrictedNICs(p *scope.Planner, nics []nicTask) []nicTask {
	isRestricted := hasPortRestriction(p.Values)
	selected := slices.DeleteFunc(slices.Clone(nics), func(n nicTask) bool {
		if !isRestricted {
			return !n.isDefault
		}
		p.Reader.RequireResource(n.id)
		p.RequireArrayField(n.id, nic.IPConfigsPath)
		return !n.isDefault && len(nic.ListPublicIPs(p.GetPlannedResource(n.id))) == 0
	})
	if len(selected) > 0 || !isRestricted {
		return selected
	}
	primary := getPrimaryNICID(p.GetPlannedResource(p.ID))
	return slices.DeleteFunc(slices.Clone(nics), func(n nicTask) bool { return !n.id.Equal(primary) })
}

func (n nicTask) getAttachHint() string {
	if n.isDefault {
		return "Set created_nsg: true"
	}
	return "Set security_group in its entry of network_interfaces"
}

// planGroupAttachment attaches or detaches the VM's security group. It returns
// the NIC's planned group or the zero ID, and whether it has attached that group.
func (n nicTask) planGroupAttachment(p *scope.Planner) (group arm.ID, isNewlyAttached bool) {
	doc, optionName := p.GetPlannedResource(n.id), n.prefix+"security_group"
	group = arm.GetReference(doc, nic.SecurityGroupPath)
	switch {
	case p.Values["created_nsg"] == false:
		if n.isDefault && !n.entry.Has("security_group") && isOwnedGroup(p, group) {
			nic.PlanSecurityGroup(p.Planner, n.id, optionName, arm.ID{})
			return arm.ID{}, false
		}
	case group.IsZero() && n.needsSecurityGroup(p, doc):
		group = chooseSecurityGroup(p)
		nic.PlanSecurityGroup(p.Planner, n.id, optionName, group)
		return group, true
	}
	return group, false
}

// needsSecurityGroup reports whether the NIC, whose planned body doc has no security group, gets the VM's.
func (n nicTask) needsSecurityGroup(p *scope.Planner, doc arm.Doc) bool {
	isNew, hasPublicIP := p.Builder.IsCreating(n.id), len(nic.ListPublicIPs(doc)) > 0
	needsRules := len(p.Values.GetList("open_ports")) > 0 || isNew && hasPortRestriction(p.Values)
	if !n.isDefault {
		return needsRules && hasPublicIP && p.IsOwned(n.id, doc)
	}
	// Without a public IP, a group that the task did not ask for would only block a load balancer.
	return needsRules || p.Values["created_nsg"] == true || isNew && (n.isImplicit || hasPublicIP)
}

// isOwnedGroup reports whether either module created the security group id for this VM.
// The Python module's tag also names a group that it only reused, which has none of its rules.
func isOwnedGroup(p *scope.Planner, id arm.ID) bool {
	if id.IsZero() {
		return false
	}
	group, spec := p.Reader.RequireResource(id), nsg.PortSpec{RulePrefix: nsg.VMRulePrefix, IncludesPythonRules: true}
	return p.IsOwned(id, group) || p.IsPythonOwned(id) && spec.HasModuleRules(group)
}

// hasUntaggedRules reports whether the security group id has lost its owner tag, but has this module's rules and serves only nics.
func hasUntaggedRules(p *scope.Planner, id arm.ID, nics []nicTask) bool {
	group, nicIDs := p.Reader.GetResource(id), make([]arm.ID, len(nics))
	for index, n := range nics {
		nicIDs[index] = n.id
	}
	return scope.ParseOwnerValue(group, resource.OwnerTag) == "" && nsg.IsUsedOnlyBy(group, nicIDs...) &&
		nsg.PortSpec{RulePrefix: nsg.VMRulePrefix}.HasModuleRules(group)
}

// chooseSecurityGroup returns the group that an earlier run created, or plans
// a new one. Another group with that name is not used, because its rules are unknown.
func chooseSecurityGroup(p *scope.Planner) arm.ID {
	defaultID := scope.GetDefaultID(p.ID, arm.SecurityGroup)
	for id, suffix := defaultID, 2; ; suffix++ {
		current := p.Reader.RequireResource(id)
		if current == nil && !p.Builder.IsCreating(id) {
			createOwnedResource(p, id)
			p.Builder.ClaimResource(id.String(), "created_nsg")
		}
		if current == nil || isOwnedGroup(p, id) {
			return id
		}
		id.Name = fmt.Sprintf("%s-%d", defaultID.Name, suffix)
	}
}

// planRules applies the port options, or the defaults of a new VM, to the module's rules in group.
func planRules(p *scope.Planner, group arm.ID, isKeyOnly bool) {
	spec := nsg.ParsePortSpec(p.Task, nsg.VMRulePrefix)
	spec.IncludesPythonRules = p.IsPythonOwned(group)
	switch {
	case spec.Ports != nil || !p.IsCreating():
	case isKeyOnly:
		spec.Ports = []string{"22"}
	default:
		spec.Ports = []string{}
		p.Builder.AddWarning(
			"No inbound port is open, because only key-only SSH login gets one by default. To log in from "+
				"outside the network, set open_ports: [%d] and allowed_sources: [YOUR_ADDRESS].",
			nsg.GetLoginPort(p.OS == virtualmachine.Windows),
		)
	}
	nsg.PlanPorts(p.Planner, group, spec)
	step := p.Builder.FindWriteStep(group)
	if step != nil && spec.IncludesPythonRules && spec.Ports != nil && len(spec.Ports) == 0 &&
		!p.IsOwned(group, p.Reader.GetResource(group)) {
		// Without its rules, nothing else would show that the Python module created the group.
		p.SetOwnerTags(step, group)
	}
}
