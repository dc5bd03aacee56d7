// Package scope holds what all sub-planners of one VM share: its body, its operating system, and ownership.
package scope

import (
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// A Planner is one planning pass for one VM.
type Planner struct {
	*resource.Planner
	// VM is the current body with its instance view, or nil if the VM is missing.
	VM arm.Doc
	// OS is set by SetOS.
	OS string
	// ResourceTags are the tags that the task sets on single attached resources, by their key.
	ResourceTags map[string]map[string]any
}

var notFoundHints = map[string]string{
	arm.Image:          "Give a managed image's name or ID, or a marketplace image as PUBLISHER:OFFER:SKU:VERSION.",
	arm.VirtualNetwork: "Create it first, or if it is in another group, give its ID or set virtual_network_resource_group.",
}

// NewPlanner starts a pass for the VM of base, and reads that VM.
func NewPlanner(base *resource.Planner) *Planner {
	base.NotFoundHints = notFoundHints
	return &Planner{Planner: base, VM: base.Reader.RequireResourceWithStatus(base.ID)}
}

// IsCreating reports whether the VM is new.
func (p *Planner) IsCreating() bool { return p.VM == nil }

// SetOS sets the operating system, and with it the variables of the options' scope.
func (p *Planner) SetOS(os string) {
	priority := arm.GetString(p.VM, "properties.priority")
	if p.IsCreating() {
		priority = p.Values.GetString("priority")
	}
	p.OS, p.Variables = os, map[string]string{"os": strings.ToLower(os), "priority": priority}
}

// HasOS reports whether the VM of optionScope runs os.
func HasOS(optionScope option.Scope, os string) bool {
	return strings.EqualFold(optionScope.Variables["os"], os)
}

// IsSpot reports whether the VM of optionScope is a Spot VM.
func IsSpot(optionScope option.Scope) bool {
	return virtualmachine.IsSpotPriority(optionScope.Variables["priority"])
}

// SetResourceTags sets the tags that apply only to the attached resource id.
func (p *Planner) SetResourceTags(id arm.ID, tags map[string]any) {
	if p.ResourceTags == nil {
		p.ResourceTags = map[string]map[string]any{}
	}
	p.ResourceTags[id.Key()] = tags
}

// CreateResource plans the creation of id in the VM's region and edge zone.
func (p *Planner) CreateResource(id arm.ID) *plan.Step {
	step, zone := p.AddCreateStep(id), arm.GetString(p.VM, "extendedLocation.name")
	if p.IsCreating() {
		zone = p.Values.GetString("edge_zone")
	}
	if zone != "" && !id.Is(arm.SecurityGroup) {
		step.SetField(arm.ParsePath("extendedLocation"), arm.Doc{"name": zone, "type": "EdgeZone"})
	}
	return step
}
