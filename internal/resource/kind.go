package resource

import (
	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
)

// A Kind is the one definition of a resource type. A rule that Azure enforces
// belongs here; a default that one module chooses belongs to that module.
type Kind struct {
	// Type is the row of arm's type table.
	Type string
	// ListKeys and ReadOnlyPaths are those of option.OverrideRules.
	ListKeys      map[string]string
	ReadOnlyPaths []string
	// CreateDefaults are the edits with which a new body starts.
	CreateDefaults []arm.Edit
	// HasNoLocation and HasNoTags are true for a type whose body omits that field.
	HasNoLocation, HasNoTags bool
	// ValidateChange reports what Azure would reject in the write of id. current is nil for a creation.
	ValidateChange func(p *Planner, id arm.ID, current, desired arm.Doc)
	// ListConsumers returns the resources that block the deletion of current.
	ListConsumers func(current arm.Doc) []arm.ID
}

// GetOverrideRules returns the type's rules for arm_overrides, with a module's reservedPaths.
func (k *Kind) GetOverrideRules(reservedPaths map[string]string) option.OverrideRules {
	return option.OverrideRules{ListKeys: k.ListKeys, ReadOnlyPaths: k.ReadOnlyPaths, ReservedPaths: reservedPaths}
}

// A Spec is the desired state of one resource, apart from its tags.
type Spec struct {
	ID      arm.ID
	Options []option.Option
	// Values holds the values of Options, and perhaps arm_overrides.
	Values args.Values
	// Prefix starts the options' names in messages.
	Prefix string
	// PlanCustomOptions, if set, plans the options with CustomPlanner. current is nil for a creation.
	PlanCustomOptions func(current arm.Doc)
}

// AddCreateStep plans the creation of id with the type's defaults.
func (k *Kind) AddCreateStep(p *Planner, id arm.ID) *plan.Step {
	step := p.AddCreateStep(id)
	if k.HasNoLocation {
		step.SetField(arm.ParsePath("location"), nil)
	}
	for _, edit := range k.CreateDefaults {
		step.SetField(edit.Path, edit.Value)
	}
	return step
}

// PlanPresent plans the creation or update that spec needs, and returns that step or nil.
// The caller may have added the creation step already.
func (k *Kind) PlanPresent(p *Planner, spec Spec) *plan.Step {
	current := p.Reader.RequireResource(spec.ID)
	switch {
	case current == nil && !p.Builder.IsCreating(spec.ID):
		k.AddCreateStep(p, spec.ID)
	case arm.NeedsRepair(spec.ID, current) && !spec.ID.GetTypeInfo().UsesPatch:
		// A PUT of the body as read repairs it. With PATCH, the settings are sent again.
		p.Builder.EnsureWriteStep(spec.ID)
	}
	if missing := listMissingOptions(spec.Options, spec.Values); current == nil && len(missing) > 0 {
		// Such a task usually updates what an earlier task created.
		p.ReportMissingDependency("%s", p.FormatMissingOptions(missing))
	}
	scope := p.GetScope(spec.ID)
	p.ReconcileSettings(spec.ID, option.BuildSettings(spec.Options, spec.Values, spec.Prefix, nil, scope)...)
	if spec.PlanCustomOptions != nil {
		spec.PlanCustomOptions(current)
	}
	p.ReconcileOverrides(spec.ID, spec.Prefix+option.OverridesName, k.BuildOverrides(p, spec))
	return k.ValidateWrite(p, spec.ID)
}

// BuildOverrides returns the settings from the arm_overrides of spec.
func (k *Kind) BuildOverrides(p *Planner, spec Spec) []option.Setting {
	overrides, name := spec.Values.GetMap(option.OverridesName), spec.Prefix+option.OverridesName
	if len(overrides) == 0 {
		return nil
	}
	settings, err := k.GetOverrideRules(nil).BuildSettings(name, overrides, spec.Options, p.GetScope(spec.ID))
	if err != nil {
		p.Builder.AddError("%s: %s.", name, err)
	}
	return settings
}

// ValidateWrite applies ValidateChange to the step that writes id, and returns that step or nil.
func (k *Kind) ValidateWrite(p *Planner, id arm.ID) *plan.Step {
	step := p.Builder.FindWriteStep(id)
	if step != nil && k.ValidateChange != nil {
		k.ValidateChange(p, id, p.Reader.GetResource(id), p.GetPlannedResource(id))
	}
	return step
}

// PlanAbsent plans the deletion of id, and returns that step, or nil if id is missing.
// A consumer is an error.
func (k *Kind) PlanAbsent(p *Planner, id arm.ID) *plan.Step {
	current := p.Reader.RequireResource(id)
	if current == nil {
		return nil
	}
	if k.ListConsumers != nil {
		p.ReportConsumers("state", id.FormatLabel(), k.ListConsumers(current))
	}
	p.Builder.AddDiff(id.FormatLabel(), "present", nil)
	return p.Builder.AddStep(plan.Step{Action: plan.Delete, Target: id.String()})
}

// NewLocationOption declares location.
func NewLocationOption() option.Option {
	return option.Option{
		Name: "location", Path: "location", Mutability: option.Immutable,
		EncodeValue: func(value any, _ option.Scope) (any, error) {
			location := arm.NormalizeLocation(arm.FormatScalar(value))
			return location, arm.ValidateName("location", location)
		},
		// Every resource has a location, so a response without one is no difference.
		CompareValues: func(desired, current any) bool {
			return current == nil || desired == arm.NormalizeLocation(arm.FormatScalar(current))
		},
		Help: "The region, such as `eastus` or `East US`. Unless given, it is the resource group's.",
	}
}
