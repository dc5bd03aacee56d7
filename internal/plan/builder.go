package plan

import (
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
)

// A Builder collects the steps and diagnostics of one pass of a planner. Its zero value is empty.
type Builder struct {
	// Rollout, Wait and BlockingOperation go into the plan unchanged.
	Rollout           RolloutState
	Wait              *Wait
	BlockingOperation string

	steps      []*Step
	stepsByKey map[StepKey]*Step
	// targetKeys memoizes arm.ID.Key, which planners need for every setting.
	targetKeys  map[arm.ID]string
	cleanup     []CleanupStep
	diff        Diff
	drift       []Drift
	diagnostics Diagnostics
	messages    map[string]bool
	rootCause   string
	assumptions []string
	claims      []string
	claimants   map[string]string
}

func (b *Builder) appendOnce(lines *[]string, format string, values []any) {
	line := fmt.Sprintf(format, values...)
	if b.messages == nil {
		b.messages = map[string]bool{}
	}
	if !b.messages[line] {
		b.messages[line] = true
		*lines = append(*lines, line)
	}
}

// AddWarning adds a warning.
func (b *Builder) AddWarning(format string, values ...any) {
	b.appendOnce(&b.diagnostics.Warnings, format, values)
}

// AddError adds a reason to write nothing. Planning continues, to find the other reasons too.
func (b *Builder) AddError(format string, values ...any) {
	b.appendOnce(&b.diagnostics.Errors, format, values)
}

// AddMissingDependency is AddError for a resource that was not found, which a later read may find.
func (b *Builder) AddMissingDependency(format string, values ...any) {
	b.diagnostics.HasMissingDependency = true
	b.AddError(format, values...)
}

// AddAssumption records a missing resource that check mode assumes. All assumptions form one warning.
func (b *Builder) AddAssumption(format string, values ...any) {
	b.appendOnce(&b.assumptions, format, values)
}

// SetRootCause is AddError for an error that replaces all others, because they may only follow from it.
func (b *Builder) SetRootCause(format string, values ...any) {
	b.rootCause = fmt.Sprintf(format, values...)
}

// HasErrors reports whether an error has been added.
func (b *Builder) HasErrors() bool { return len(b.diagnostics.Errors) > 0 || b.rootCause != "" }

// AddDrift records a difference that is not applied, without a message.
func (b *Builder) AddDrift(drift Drift) { b.drift = append(b.drift, drift) }

// AddDriftWarning reports a difference that is not applied.
func (b *Builder) AddDriftWarning(drift Drift) {
	b.AddDrift(drift)
	b.AddWarning("%s; not changed: %s.", drift.formatDifference(), drift.Reason)
}

// AddDriftError reports a difference that fails the task.
func (b *Builder) AddDriftError(drift Drift) {
	b.AddDrift(drift)
	b.AddError("%s; %s.", drift.formatDifference(), drift.Reason)
}

// AddDiff puts the option name in the diff.
func (b *Builder) AddDiff(name string, before, after any) {
	b.initDiff()
	if before != nil {
		b.diff.Before[name] = before
	}
	if after != nil {
		b.diff.After[name] = after
	}
}

func (b *Builder) initDiff() {
	if b.diff.Before == nil {
		b.diff = Diff{Before: map[string]any{}, After: map[string]any{}}
	}
}

// ClaimResource records that the option claimant uses path, which no other option or target of a fleet may.
func (b *Builder) ClaimResource(path, claimant string) {
	key := strings.ToLower(path)
	if b.claimants == nil {
		b.claimants = map[string]string{}
	}
	switch other, isClaimed := b.claimants[key]; {
	case !isClaimed:
		b.claimants[key] = claimant
		b.claims = append(b.claims, path)
	case other != claimant:
		b.AddError("%s and %s both use %s. Give each its own.", other, claimant, arm.GetLastSegment(path))
	}
}

// AddStep adds a step. The caller may change it through the result, except for the fields of its key.
func (b *Builder) AddStep(step Step) *Step {
	if b.stepsByKey == nil {
		b.stepsByKey, b.targetKeys = map[StepKey]*Step{}, map[arm.ID]string{}
	}
	b.steps = append(b.steps, &step)
	b.stepsByKey[step.Key()] = &step
	return &step
}

// AddFinalStep adds a step that depends on all steps so far.
func (b *Builder) AddFinalStep(step Step) *Step {
	step.AddDependencies(b.steps...)
	return b.AddStep(step)
}

// AddCleanupStep adds a cleanup step. They run in the order in which they were added.
func (b *Builder) AddCleanupStep(step CleanupStep) { b.cleanup = append(b.cleanup, step) }

// HasSteps reports whether a step or a cleanup step has been added.
func (b *Builder) HasSteps() bool { return len(b.steps)+len(b.cleanup) > 0 }

// HasCleanupSteps reports whether a cleanup step has been added.
func (b *Builder) HasCleanupSteps() bool { return len(b.cleanup) > 0 }

// ListSteps returns the steps so far, without the cleanup steps.
func (b *Builder) ListSteps() []*Step { return slices.Clone(b.steps) }

// FindStepByKey returns the step with key, or nil.
func (b *Builder) FindStepByKey(key StepKey) *Step { return b.stepsByKey[key] }

// FindStep returns the step without a purpose that applies action to target, or nil.
func (b *Builder) FindStep(action Action, target arm.ID) *Step {
	if len(b.steps) == 0 {
		return nil
	}
	key, isKnown := b.targetKeys[target]
	if !isKnown {
		key = target.Key()
		b.targetKeys[target] = key
	}
	return b.stepsByKey[StepKey{Action: action, Target: key}]
}

// IsCreating reports whether a step creates target.
func (b *Builder) IsCreating(target arm.ID) bool { return b.FindStep(Create, target) != nil }

// FindWriteStep returns the step that creates or updates target, or nil.
func (b *Builder) FindWriteStep(target arm.ID) *Step {
	if step := b.FindStep(Create, target); step != nil {
		return step
	}
	return b.FindStep(Update, target)
}

// HasWriteStep reports whether a step creates or updates target.
func (b *Builder) HasWriteStep(target arm.ID) bool { return b.FindWriteStep(target) != nil }

// EnsureWriteStep returns the step that creates or updates target, and adds an update if there is none.
func (b *Builder) EnsureWriteStep(target arm.ID) *Step {
	if step := b.FindWriteStep(target); step != nil {
		return step
	}
	return b.AddStep(Step{Action: Update, Target: target.String()})
}

// AddChange adds change to the write of target, and to the diff.
func (b *Builder) AddChange(target arm.ID, change Change) {
	step := b.EnsureWriteStep(target)
	step.Changes = append(step.Changes, change)
	b.AddDiff(change.Option, change.Before, change.After)
}

// BuildPlan returns the plan, which has no steps if it has errors. A duplicate
// step, an unknown dependency or a cycle is a bug in the planner, and an error.
func (b *Builder) BuildPlan() Plan {
	plan := Plan{
		Drift:             b.drift,
		Diagnostics:       b.diagnostics,
		Claims:            b.claims,
		Rollout:           b.Rollout,
		BlockingOperation: b.BlockingOperation,
	}
	if len(b.assumptions) > 0 {
		plan.Diagnostics.Warnings = append(slices.Clip(plan.Diagnostics.Warnings),
			strings.Join(b.assumptions, " ")+" Check mode assumes that an earlier task creates what is missing.")
	}
	if b.rootCause != "" {
		plan.Diagnostics.Errors = []string{b.rootCause}
	}
	sorted, err := sortTopologically(b.steps, b.cleanup)
	if err != nil && !b.HasErrors() {
		plan.Diagnostics.Errors = []string{fmt.Sprintf("a bug in azure_rm_vm, please report it: %s", err)}
	}
	if len(plan.Diagnostics.Errors) > 0 {
		plan.Rollout = RolloutState{Unavailable: b.Rollout.Unavailable || b.Rollout.ResumesRestore}
		return plan
	}
	b.initDiff()
	plan.Diff, plan.Cleanup, plan.Wait = b.diff, slices.Clone(b.cleanup), b.Wait
	for _, isDeferred := range []bool{false, true} {
		for _, step := range sorted {
			if step.Deferred == isDeferred {
				plan.Steps = append(plan.Steps, step.withSummary())
			}
		}
	}
	for index := range plan.Cleanup {
		plan.Cleanup[index].Step = plan.Cleanup[index].withSummary()
	}
	return plan
}
