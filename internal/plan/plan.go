package plan

import (
	"errors"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
)

// Drift is a difference that was not applied.
type Drift struct {
	Option  string `json:"option"`
	Desired any    `json:"wanted"`
	Actual  any    `json:"actual"`
	Reason  string `json:"reason"`
}

// A Diff holds the values before and after the plan, by option.
type Diff struct{ Before, After map[string]any }

// Diagnostics are a plan's messages. With any error, nothing may be written.
type Diagnostics struct {
	Errors, Warnings []string
	// HasMissingDependency is true if an error is about a resource that was not found.
	HasMissingDependency bool
}

// Err returns the errors as one, or nil.
func (d Diagnostics) Err() error {
	if len(d.Errors) == 0 {
		return nil
	}
	return errors.New(strings.Join(d.Errors, "\n"))
}

// RolloutState is what a fleet's rollout needs to know about one target.
type RolloutState struct {
	// Disruptive is true if the plan interrupts a running workload.
	Disruptive bool
	// ResumesRestore is true if an earlier run took the workload down, and this plan restores it.
	ResumesRestore bool
	// Unavailable is true if an earlier run took the workload down, and this plan does not restore it.
	Unavailable bool
	// IsRecovering is true if the workload is not back yet, and this plan only waits for it.
	IsRecovering bool
}

// A Plan is everything that planning decided for one target.
type Plan struct {
	// Steps are in an order in which each follows its dependencies.
	Steps   []Step
	Cleanup []CleanupStep
	// Wait is nil unless the task has to wait for something other than its writes.
	Wait        *Wait
	Diff        Diff
	Drift       []Drift
	Diagnostics Diagnostics
	// Claims are the paths of the resources that no other target of a fleet may use.
	Claims  []string
	Rollout RolloutState
	// BlockingOperation is what Azure is doing to the target. The plan is not valid until that ends.
	BlockingOperation string
}

// ListAllSteps returns the steps, followed by the cleanup steps.
func (p *Plan) ListAllSteps() []Step {
	steps := slices.Clip(p.Steps)
	for _, cleanup := range p.Cleanup {
		steps = append(steps, cleanup.Step)
	}
	return steps
}

// HasSteps reports whether the plan writes anything.
func (p *Plan) HasSteps() bool { return len(p.Steps)+len(p.Cleanup) > 0 }

// Overlay returns a second reader that shows Azure as it will be after the plan.
func (p *Plan) Overlay(reader *cache.Reader) *cache.Reader {
	planned := map[string]arm.Doc{}
	var written []string
	for _, step := range p.ListAllSteps() {
		path := strings.ToLower(step.Target)
		doc, isPlanned := planned[path]
		switch {
		case step.Action == Delete:
			planned[path] = nil
		case len(step.Changes) == 0:
		case isPlanned || step.Action == Create:
			planned[path] = step.ApplyEdits(doc)
		default:
			planned[path] = step.ApplyEdits(reader.GetBody(cache.Request{Path: step.Target}))
		}
		if step.Action == Create || step.Action == Update {
			written = append(written, step.Target)
		}
		for _, id := range step.Invalidates {
			written = append(written, id.String())
		}
	}
	return reader.WithOverlay(planned, written)
}
