package framework

import (
	"context"
	"maps"
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/internal/resource"
)

// A ResourceDefinition declares a module that creates, updates and deletes one resource. All its functions are pure.
type ResourceDefinition struct {
	Name string
	// Docs needs no entry for actions and drift.
	Docs Docs
	Kind *resource.Kind
	// Options are the module's own. NewResourceModule adds resource_group, name, state,
	// location, tags, append_tags, arm_overrides and operation_timeout, as far as they apply.
	// One of these that Options declares too is replaced.
	Options []option.Option
	// ParentOption is the one of Options that names the parent of a child resource.
	ParentOption string
	// ReservedPaths are those of option.OverrideRules.
	ReservedPaths map[string]string
	// OtherDeletableTypes are the types, other than the Kind's, that the module may delete.
	OtherDeletableTypes []string

	// ListPrefetchRequests, if set, returns the reads that join that of the resource.
	ListPrefetchRequests func(task resource.Task) []cache.Request
	// PlanCustomOptions, if set, plans the options with CustomPlanner. current is nil for a creation.
	PlanCustomOptions func(p *resource.Planner, current arm.Doc)
	// PlanAbsent, if set, replaces Kind.PlanAbsent for the existing resource current.
	PlanAbsent func(p *resource.Planner, current arm.Doc)
	// FinishPlan, if set, runs after all other planning, for example to add a deallocation cycle.
	FinishPlan func(p *resource.Planner)
	// FormatPlannedKeys, if set, returns the keys of the result that describe Azure before the task.
	FormatPlannedKeys func(p *resource.Planner) map[string]any
	// FormatResult returns the module's own keys of the result, such as state. It is not called after a failure.
	FormatResult func(outcome Outcome) map[string]any
}

// An Outcome is the input of a resource module's result.
type Outcome struct {
	resource.Task
	// Reader shows Azure after the task: read back, or predicted in check mode.
	Reader *cache.Reader
	// Before and After are the resource's bodies, or nil where it does not exist. Neither may be changed.
	Before, After arm.Doc
	Changed       bool
}

// FormatState returns the Python modules' state: the resource as formatted by format, {} for
// a missing one, and for a deleted one its former body with status: Deleted.
func (o Outcome) FormatState(format func(doc arm.Doc) map[string]any) map[string]any {
	switch {
	case o.After != nil:
		return format(o.After)
	case o.Before == nil:
		return map[string]any{}
	}
	state := format(o.Before)
	state["status"] = "Deleted"
	return state
}

// NewResourceModule returns the module for definition. Check mode, the diff,
// tags, conflict retries, timeouts and masking come from the engine.
func NewResourceModule(definition ResourceDefinition) *Module {
	kind := definition.Kind
	displayType := arm.ID{Type: kind.Type}.GetDisplayType()
	var options []option.Option
	if kind.Type != arm.ResourceGroup {
		options = append(options, option.Option{
			Name: "resource_group", Help: "The " + displayType + "'s resource group, which must exist. " +
				"Required unless an ID names it.",
		})
	}
	options = append(options,
		option.Option{Name: "name", Required: true, Help: "The " + displayType + "'s name."},
		option.Option{
			Name: "state", Choices: []string{"present", "absent"}, Default: "present", RejectEmpty: true,
			Help: "Whether the " + displayType + " is to exist.",
		})
	if !kind.HasNoLocation {
		options = append(options, resource.NewLocationOption())
	}
	options = append(slices.DeleteFunc(options, func(common option.Option) bool {
		return slices.ContainsFunc(definition.Options, func(own option.Option) bool { return own.Name == common.Name })
	}), definition.Options...)
	if !kind.HasNoTags {
		options = append(options, resource.NewTagOptions(displayType)...)
	}
	options = append(options, kind.GetOverrideRules(definition.ReservedPaths).NewOption(displayType),
		NewTimeoutOption("Seconds that the task may take."))
	definition.Options = options
	definition.Docs.Returns = slices.Concat(definition.Docs.Returns, []ReturnValue{
		{"actions", "list", "after authentication", "One line for each step that was done, or in check mode would be."},
		{"drift", "list", "after authentication",
			"Each difference that was not applied, with `option`, `wanted`, `actual` and `reason`."},
	})
	return &Module{
		Name: definition.Name, Docs: definition.Docs, Options: definition.Options,
		DeletableTypes: append([]string{kind.Type}, definition.OtherDeletableTypes...),
		RunTask:        definition.runTask, PlanTask: definition.planTask,
	}
}

func (d *ResourceDefinition) runTask(ctx context.Context, invocation *Invocation) (map[string]any, error) {
	values := invocation.Values
	id, err := Address{Type: d.Kind.Type, ParentOption: d.ParentOption}.ParseID(values)
	if err != nil {
		return nil, err
	}
	if err := option.Validate(d.Options, values, "", option.Scope{BaseID: id, Task: values}); err != nil {
		return nil, err
	}
	if err := invocation.Connect(ctx); err != nil {
		return nil, err
	}
	task := resource.Task{ID: invocation.ResolveSubscription(id), Values: values, CheckMode: invocation.Task.CheckMode}
	target := reconcile.Target[initialState]{ID: task.ID, Timeout: GetTimeout(values),
		Reconciler: resourceReconciler{d, task}}
	return invocation.Reconcile(ctx, []reconcile.Target[initialState]{target}, false)
}

// An initialState is what the result needs to know of Azure before the task.
type initialState struct {
	body arm.Doc
	// fields are those of ResourceDefinition.FormatPlannedKeys.
	fields map[string]any
}

// A resourceReconciler reconciles one task of a ResourceDefinition.
type resourceReconciler struct {
	definition *ResourceDefinition
	task       resource.Task
}

func (r resourceReconciler) ListPrefetchRequests() []cache.Request {
	if r.definition.ListPrefetchRequests == nil {
		return nil
	}
	return r.definition.ListPrefetchRequests(r.task)
}

func (r resourceReconciler) ListReadBackRequests(*cache.Reader, *reconcile.Attempt[initialState]) []cache.Request {
	return nil
}

func (r resourceReconciler) BuildPlan(
	reader *cache.Reader, previous *reconcile.Attempt[initialState],
) (plan.Plan, initialState) {
	p, d := resource.NewPlanner(reader, r.task), r.definition
	d.planTask(p)
	initial := initialState{body: reader.GetResource(p.ID)}
	if previous != nil {
		initial = previous.Data
	} else if d.FormatPlannedKeys != nil {
		initial.fields = d.FormatPlannedKeys(p)
	}
	return p.Builder.BuildPlan(), initial
}

func (d *ResourceDefinition) planTask(p *resource.Planner) {
	current := p.Reader.RequireResource(p.ID)
	switch {
	case current == nil && !p.Reader.IsMissing(p.ID):
		return
	case !p.IsAbsent():
		d.planPresent(p, current)
	case current == nil:
		p.WarnIfGroupIsMissing()
	case d.PlanAbsent != nil:
		d.PlanAbsent(p, current)
	default:
		d.Kind.PlanAbsent(p, p.ID)
	}
	if d.FinishPlan != nil {
		d.FinishPlan(p)
	}
	p.WaitForOperation(arm.GetRunningOperation(current))
}

func (d *ResourceDefinition) planPresent(p *resource.Planner, current arm.Doc) {
	isGroupMissing := p.Reader.GetResponse(cache.NewResourceRequest(p.ID)).GroupNotFound
	if !d.Kind.HasNoLocation || isGroupMissing {
		p.ResolveLocation(current)
	}
	if d.ParentOption != "" && current == nil && !isGroupMissing {
		p.ValidateReference(d.ParentOption, p.ID.Parent())
	}
	spec := resource.Spec{ID: p.ID, Options: d.Options, Values: p.Values}
	if d.PlanCustomOptions != nil {
		spec.PlanCustomOptions = func(current arm.Doc) { d.PlanCustomOptions(p, current) }
	}
	write := d.Kind.PlanPresent(p, spec)
	p.RequireTags(p.ID, resource.ParseTagSpec(p.Values, current)).AddDependencies(write)
}

func (r resourceReconciler) FormatResult(
	reader *cache.Reader,
	attempt *reconcile.Attempt[initialState],
) map[string]any {
	if reader == nil || attempt.Err != nil {
		return map[string]any{}
	}
	outcome := Outcome{Task: r.task, Reader: reader, Before: attempt.Data.body, Changed: attempt.Changed}
	if !r.task.IsAbsent() {
		outcome.After = reader.RequireResource(r.task.ID)
	}
	fields := r.definition.FormatResult(outcome)
	maps.Copy(fields, attempt.Data.fields)
	return fields
}
