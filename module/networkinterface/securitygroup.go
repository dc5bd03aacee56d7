package networkinterface

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/nsg"
)

const createGroupOptionName = "create_with_security_group"

// getOwnGroupID returns the security group that has the name of the NIC id.
func getOwnGroupID(id arm.ID) arm.ID { return id.Sibling(arm.SecurityGroup, id.Name) }

// planSecurityGroup attaches or detaches the NIC's own group, and applies open_ports. current is nil for a new NIC.
func planSecurityGroup(p *resource.Planner, current arm.Doc) {
	spec := nsg.ParsePortSpec(p.Task, nsg.NICRulePrefix)
	spec.IncludesPythonRules = true
	group := arm.GetReference(p.GetPlannedResource(p.ID), nic.SecurityGroupPath)
	switch createGroup := p.Values[createGroupOptionName]; {
	case createGroup == false:
		group = planGroupDetachment(p, group, spec)
	case group.IsZero() && (current == nil || createGroup == true || len(spec.Ports) > 0):
		planGroupAttachment(p, spec)
		return
	}
	switch {
	case !spec.IsRestriction():
	case isManagedGroup(p, group, spec):
		nsg.PlanPorts(p, group, spec)
		p.Builder.FindWriteStep(p.ID).AddDependencies(p.Builder.FindWriteStep(group))
	default:
		nic.RequirePorts(p, p.ID, spec, "Set "+createGroupOptionName+": true")
	}
}

// planGroupDetachment applies create_with_security_group: false to a NIC with group, and returns the group that remains.
func planGroupDetachment(p *resource.Planner, group arm.ID, spec nsg.PortSpec) arm.ID {
	switch {
	case group.IsZero():
	case p.Values.Has("security_group"):
		p.Builder.AddError(
			"security_group contradicts %s: false, which means no security group. Remove one of them.",
			createGroupOptionName,
		)
	case isManagedGroup(p, group, spec):
		nic.PlanSecurityGroup(p, p.ID, "security_group", arm.ID{})
		return arm.ID{}
	default:
		p.Builder.AddDriftWarning(plan.Drift{
			Option: createGroupOptionName, Desired: false, Actual: group.String(),
			Reason: "this module did not create that group, and detaching it could open ports",
		})
	}
	return group
}

// planGroupAttachment gives the NIC its own group, which opens only the ports of spec.
func planGroupAttachment(p *resource.Planner, spec nsg.PortSpec) {
	group := getOwnGroupID(p.ID)
	current := p.Reader.RequireResource(group)
	// A missing subnet has its own message, and check mode warns at most once.
	if spec.Ports == nil && !p.Reader.IsMissing(nic.GetSubnetID(p.GetPlannedResource(p.ID))) {
		p.Builder.AddWarning("No inbound port is open in %s. To log in from outside the network, set open_ports: [%d].",
			group.FormatLabel(), nsg.GetLoginPort(p.Values["os_type"] == "Windows"))
	}
	spec.Ports = resource.EnsureNonNil(spec.Ports)
	switch {
	case current == nil:
		createOwnedResource(p, group)
		nsg.PlanPorts(p, group, spec)
	case isOwned(p.ID, group, current) && nsg.IsUsedOnlyBy(current, p.ID):
		nsg.PlanPorts(p, group, spec)
	case p.RequireArrayField(group, nsg.RulesPath):
		if violation := spec.FindViolation(current); violation != "" {
			p.Builder.AddError("%s already exists, but this module did not create it for the NIC, and %s. "+
				"Set security_group: %s, without open_ports, to use it as it is.", group.FormatLabel(), violation, group.Name)
		}
	}
	nic.PlanSecurityGroup(p, p.ID, "security_group", group)
	p.Builder.FindWriteStep(p.ID).AddDependencies(p.Builder.FindWriteStep(group))
}

// isManagedGroup reports whether the security group id is the NIC's own, which this module or the Python module created.
func isManagedGroup(p *resource.Planner, id arm.ID, spec nsg.PortSpec) bool {
	if !id.Equal(getOwnGroupID(p.ID)) {
		return false
	}
	group := p.Reader.RequireResource(id)
	return isOwned(p.ID, id, group) || arm.GetTag(group, resource.OwnerTag) == "" && spec.HasModuleRules(group) &&
		nsg.IsUsedOnlyBy(group, p.ID) && !nsg.PortSpec{RulePrefix: nsg.VMRulePrefix}.HasModuleRules(group)
}
