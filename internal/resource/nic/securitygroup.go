package nic

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nsg"
)

// PlanSecurityGroup replaces the security group of the NIC id with group, or detaches it for the zero ID. name is the option.
func PlanSecurityGroup(p *resource.Planner, id arm.ID, name string, group arm.ID) {
	setting := (&option.Option{Name: name, Property: SecurityGroup}).NewSetting("", nil, group.String(), option.Scope{})
	if group.IsZero() {
		setting.Path, setting.Desired = arm.ParsePath(SecurityGroupPath), nil
	}
	p.AddSettingChange(id, setting, arm.Get(p.Reader.GetResource(id), SecurityGroup.Path))
}

// RequirePorts reports an error unless the NIC id, as planned, already enforces spec. It is for a NIC
// whose security group the module does not manage. attachHint explains how to attach a group.
func RequirePorts(p *resource.Planner, id arm.ID, spec nsg.PortSpec, attachHint string) {
	doc := p.GetPlannedResource(id)
	group, names := arm.GetReference(doc, SecurityGroupPath), spec.FormatOptionNames()
	if group.IsZero() {
		if doc != nil && (len(spec.Ports) > 0 || spec.Sources != nil || HasPublicPath(doc)) {
			p.Builder.AddError(
				"%s cannot be applied: %s has no security group. %s, or remove %[1]s.",
				names,
				id.FormatLabel(),
				attachHint,
			)
		}
		return
	}
	body := p.Reader.RequireResource(group)
	if body == nil || !p.RequireArrayField(group, nsg.RulesPath) {
		return
	}
	if violation := spec.FindViolation(body); violation != "" {
		p.Builder.AddError("%s cannot be applied: this module does not manage %s of %s, and %s. "+
			"Change its rules with azure_rm_securitygroup or the task that created it, or remove %[1]s.",
			names, group.FormatLabel(), id.FormatLabel(), violation)
	}
}
