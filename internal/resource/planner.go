// Package resource compares the desired state of a resource with Azure, and plans the
// difference: settings, references, list items, tags and overrides. It knows no resource type.
package resource

import (
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
)

// A Task is what one task, or one entry of a fleet, asks of one resource.
type Task struct {
	ID        arm.ID
	Values    args.Values
	CheckMode bool
}

// IsAbsent reports whether the task deletes its resource.
func (t Task) IsAbsent() bool { return t.Values.GetString("state") == "absent" }

// A Planner is the state of one planning pass for one Task. It does no I/O.
type Planner struct {
	Task
	Builder *plan.Builder
	Reader  *cache.Reader
	// Location is the region of the task's resource, or "" if it is unknown.
	Location string
	// Variables are the module's facts for option.Scope.
	Variables map[string]string
	// NotFoundHints are the module's remedies, by type, for a reference by name that is not found.
	NotFoundHints map[string]string

	// managed holds the settings that options gave, by the key of their resource.
	managed map[string][]option.Setting
}

// NewPlanner starts a planning pass.
func NewPlanner(reader *cache.Reader, task Task) *Planner {
	return &Planner{Task: task, Builder: &plan.Builder{}, Reader: reader, managed: map[string][]option.Setting{}}
}

// GetScope returns the scope of the task's options for the resource target.
func (p *Planner) GetScope(target arm.ID) option.Scope {
	return option.Scope{BaseID: p.ID, Task: p.Values, Variables: p.Variables, Creating: p.Builder.IsCreating(target)}
}

// GetPlannedResource returns the body of id as the steps so far leave it. The caller must not change it.
func (p *Planner) GetPlannedResource(id arm.ID) arm.Doc {
	switch step := p.Builder.FindWriteStep(id); {
	case step == nil:
		return p.Reader.GetResource(id)
	case step.Action == plan.Create:
		return step.ApplyEdits(nil)
	default:
		return step.ApplyEdits(p.Reader.GetResource(id))
	}
}

// AddCreateStep plans the creation of id in the planner's location.
func (p *Planner) AddCreateStep(id arm.ID) *plan.Step {
	if err := id.Validate(); err != nil {
		p.Builder.AddError("%s.", err)
	}
	step := p.Builder.AddStep(plan.Step{Action: plan.Create, Target: id.String()})
	if p.Location != "" {
		step.SetField(arm.ParsePath("location"), p.Location)
	}
	return step
}

// ResolveLocation sets Location from current, the body of the task's resource. For a missing
// resource it uses the location option or else the group's, and reports a missing group.
func (p *Planner) ResolveLocation(current arm.Doc) {
	p.Location = arm.NormalizeLocation(arm.GetString(current, "location"))
	if p.Location == "" {
		p.Location = arm.NormalizeLocation(p.Values.GetString("location"))
	}
	switch {
	case current != nil || p.ID.Is(arm.ResourceGroup):
	case p.Reader.GetResponse(cache.NewResourceRequest(p.ID)).GroupNotFound:
		p.ReportMissingDependency("Resource group %s was not found in subscription %s. "+
			"Create it first, or correct resource_group or subscription_id.", p.ID.Group, p.ID.Subscription)
	case p.Location == "":
		// A child is where its parent is.
		container := p.ID.Parent()
		if container == p.ID {
			container = p.ID.GetGroupID()
		}
		p.Location = arm.NormalizeLocation(arm.GetString(p.Reader.GetResource(container), "location"))
		if p.Location == "" && !p.Reader.IsMissing(container) {
			p.Builder.AddError("The location of %s could not be read. Set location.", container.FormatLabel())
		}
	}
}

// FormatMissingOptions returns the message that the task's resource does not exist and that its creation needs names.
func (p *Planner) FormatMissingOptions(names []string) string {
	container := "subscription " + p.ID.Subscription
	if !p.ID.Is(arm.ResourceGroup) {
		container = "resource group " + p.ID.Group + " of " + container
	}
	return fmt.Sprintf("%s was not found in %s. Creating it would need: %s.",
		p.ID.FormatLabel(), container, strings.Join(names, ", "))
}

// WarnIfGroupIsMissing reports whether the group of the task's resource is missing, and warns that it counts as absent.
func (p *Planner) WarnIfGroupIsMissing() bool {
	isMissing := p.Reader.GetResponse(cache.NewResourceRequest(p.ID)).GroupNotFound
	if isMissing && !p.ID.Is(arm.ResourceGroup) {
		p.Builder.AddWarning("Resource group %s does not exist in subscription %s, so the %s counts as absent.",
			p.ID.Group, p.ID.Subscription, p.ID.GetDisplayType())
	}
	return isMissing
}

// WaitForOperation makes the plan wait for operation, what Azure is doing to the task's resource. An update
// can take hours, so it blocks neither an empty plan nor a deletion, nor a plan whose actions are all in overtaking.
func (p *Planner) WaitForOperation(operation string, overtaking ...plan.Action) {
	isBlocked := func(step *plan.Step) bool {
		return step.Action != plan.Delete && !slices.Contains(overtaking, step.Action)
	}
	switch steps := p.Builder.ListSteps(); {
	case operation == "":
	case operation != "updating" || p.Builder.HasErrors() || p.Builder.HasCleanupSteps() ||
		!p.IsAbsent() && slices.ContainsFunc(steps, isBlocked):
		p.Builder.BlockingOperation = operation
	case len(steps) == 0:
		p.Builder.AddWarning(
			"Azure is still updating %s. Its settings match the task, so the task did not wait.",
			p.ID.FormatLabel(),
		)
	}
}
