package resource

import (
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
)

// ReconcileSettings plans the settings of target, or reports why one cannot be applied.
func (p *Planner) ReconcileSettings(target arm.ID, settings ...option.Setting) {
	isCreating := p.Builder.IsCreating(target)
	for _, setting := range settings {
		p.RegisterManagedPath(target, setting)
		switch {
		case !isCreating:
			if setting.Mutability != option.WriteOnly {
				doc := p.Reader.RequireResource(target)
				p.reconcileSetting(target, doc, setting, setting.GetCurrentValue(doc))
			}
		case setting.SkipReason != "":
			p.Builder.AddWarning("%s is not used: %s.", setting.Name, setting.SkipReason)
		case setting.Desired != nil:
			p.AddSettingChange(target, setting, nil)
		}
	}
}

// RegisterManagedPath records that an option sets a path of target, so that no override contradicts it.
func (p *Planner) RegisterManagedPath(target arm.ID, setting option.Setting) {
	if !setting.IsDefault && setting.SkipReason == "" {
		key := target.Key()
		p.managed[key] = append(p.managed[key], setting)
	}
}

// GetOptionName returns the option that sets the dotted path of target, or else the path.
// A Kind uses it so that each module's messages name that module's option.
func (p *Planner) GetOptionName(target arm.ID, path string) string {
	if setting := p.findManagedSetting(target, arm.ParsePath(path)); setting != nil {
		return setting.Name
	}
	return path
}

func (p *Planner) findManagedSetting(target arm.ID, path arm.Path) *option.Setting {
	managed := p.managed[target.Key()]
	if index := slices.IndexFunc(managed, func(s option.Setting) bool { return s.Path.Overlaps(path) }); index >= 0 {
		return &managed[index]
	}
	return nil
}

// reconcileSetting compares setting with current, its value in doc, the body of the existing resource target.
func (p *Planner) reconcileSetting(target arm.ID, doc arm.Doc, setting option.Setting, current any) {
	drift := plan.Drift{
		Option:  setting.Name,
		Desired: setting.FormatValue(setting.Desired),
		Actual:  setting.FormatValue(current),
	}
	switch {
	case setting.IsSatisfiedBy(current):
		p.Builder.AddDiff(setting.Name, drift.Actual, drift.Actual)
		// After a failure the body shows what was requested, which proves nothing.
		if arm.NeedsRepair(target, doc) && setting.Mutability == option.Mutable && setting.SkipReason == "" &&
			setting.Path.Get(doc) != nil {
			p.ResendSetting(target, setting, option.None)
		}
	case setting.SkipReason != "":
		drift.Reason = setting.SkipReason
		p.Builder.AddDriftWarning(drift)
	case setting.Mutability == option.CreateOnly:
		drift.Reason = "Azure reads it only at creation" + setting.Option.DriftRemedy
		p.Builder.AddDriftWarning(drift)
	case setting.Mutability == option.Immutable:
		drift.Reason = "Azure cannot change that after creation, so correct the task, or delete the " +
			target.GetDisplayType() + " first"
		p.Builder.AddDriftError(drift)
	default:
		p.AddSettingChange(target, setting, current)
		if other := setting.Option.ConflictsWith; other != "" && arm.Get(doc, other) != nil {
			p.Builder.EnsureWriteStep(target).SetField(arm.ParsePath(other), nil)
		}
	}
}

// AddSettingChange plans to write setting, whose value is now current, and validates the references in it.
func (p *Planner) AddSettingChange(target arm.ID, setting option.Setting, current any) {
	change := plan.Change{
		Path: setting.Path, Value: setting.Desired, Option: setting.Name, After: setting.FormatValue(setting.Desired),
	}
	if !p.Builder.IsCreating(target) {
		change.Before, change.Disruption = setting.FormatValue(current), setting.Disruption
		if change.Before == option.Hidden && change.After == option.Hidden {
			change.After = "(hidden, changed)"
		}
	}
	p.Builder.AddChange(target, change)
	p.validateReferences(target, setting)
}

func (p *Planner) validateReferences(target arm.ID, setting option.Setting) {
	if setting.Option.Name == "" {
		return // An override may refer to a type whose API version is unknown.
	}
	arm.VisitStrings(setting.Desired, func(text string) {
		// A reference to one of the target's own children is the Kind's to validate.
		if id := arm.ParseIDOrZero(text); !id.IsZero() && id.Validate() == nil && !id.Parent().Equal(target) {
			p.ValidateReference(setting.Name, id)
		}
	})
}

// ResendSetting plans to write setting again to a resource whose last operation failed.
func (p *Planner) ResendSetting(target arm.ID, setting option.Setting, disruption option.Disruption) {
	step := p.Builder.EnsureWriteStep(target)
	step.Changes = append(step.Changes, plan.Change{
		Path: setting.Path, Value: setting.Desired, Option: setting.Name, After: setting.FormatValue(setting.Desired),
		Disruption: disruption, Resent: true,
	})
}

// ReconcileOverrides plans the settings from arm_overrides over what the options have set. name is that option.
func (p *Planner) ReconcileOverrides(target arm.ID, name string, overrides []option.Setting) {
	if len(overrides) == 0 {
		return
	}
	planned := p.GetPlannedResource(target)
	var accepted []option.Setting
	for _, override := range overrides {
		item, managed := override.Path.FirstItem(), p.findManagedSetting(target, override.Path)
		switch {
		case item != nil && item.Get(planned) == nil:
			p.Builder.AddError("%s: the %s has no %s. An override changes an item; options add one.",
				name, target.GetDisplayType(), item)
		case managed != nil && !managed.IsSatisfiedBy(managed.Path.Get(option.BuildBody([]option.Setting{*managed, override}))):
			p.Builder.AddError("%s contradicts the option %s. Remove one of them.", override.Name, managed.Name)
		case managed == nil || len(override.Path) > len(managed.Path):
			accepted = append(accepted, override)
		}
	}
	p.ReconcileSettings(target, accepted...)
}
