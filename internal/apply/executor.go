// Package apply performs all writes: it executes a plan's steps.
package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/recovery"
)

// ErrConflict means that a resource changed after it was read. The caller reads and plans again.
var ErrConflict = errors.New("another client changed it concurrently")

// An Executor executes the plans for one target, and records what was done across them.
type Executor struct {
	// Actions are the summaries of the completed steps, in the order of their plans.
	Actions []string
	// Changed is true if Azure accepted a write, or may have.
	Changed bool
	// Warnings describe the writes whose result differs from the plan.
	Warnings []string
	// OnStepDone, if set, is called concurrently with the summary of each step that has succeeded.
	OnStepDone func(summary string)

	client    *azure.Client
	shared    *SharedSteps
	accepted  map[plan.StepKey]bool
	completed map[completedStep]bool
}

// A completedStep has the summary too, because a later plan can give one key other changes.
type completedStep struct {
	key     plan.StepKey
	summary string
}

// NewExecutor starts the work on one target. The executors of a fleet have one SharedSteps.
func NewExecutor(client *azure.Client, shared *SharedSteps) *Executor {
	return &Executor{
		client:    client,
		shared:    shared,
		accepted:  map[plan.StepKey]bool{},
		completed: map[completedStep]bool{},
	}
}

// WasAccepted reports whether Azure accepted the step with key, or may have. The zero key always was.
func (e *Executor) WasAccepted(key plan.StepKey) bool {
	return e.accepted[key] || key == plan.StepKey{}
}

// An outcome is the result of one step.
type outcome struct {
	accepted bool
	// warning is set if the step's result differs from its plan, and hadNoEffect if Azure reverted all of it.
	warning     string
	hadNoEffect bool
	err         error
}

// RunSteps runs each step as soon as its dependencies have succeeded. After
// a failure it starts no other. store holds what the plan was built from.
func (e *Executor) RunSteps(ctx context.Context, steps []plan.Step, store *cache.Store) error {
	outcomes := make([]*outcome, len(steps))
	started, succeeded := make([]bool, len(steps)), map[plan.StepKey]bool{}
	isPending := func(key plan.StepKey) bool { return !succeeded[key] }
	finished, runningCount, hasFailed := make(chan int), 0, false
	for {
		for index, step := range steps {
			if hasFailed || started[index] || slices.ContainsFunc(step.DependsOn, isPending) {
				continue
			}
			started[index] = true
			runningCount++
			go func() {
				outcomes[index] = new(e.executeStep(ctx, step, store))
				finished <- index
			}()
		}
		if runningCount == 0 {
			return errors.Join(e.recordOutcomes(steps, outcomes), e.rollBack(ctx, steps, outcomes))
		}
		index := <-finished
		runningCount--
		succeeded[steps[index].Key()] = outcomes[index].err == nil
		hasFailed = hasFailed || outcomes[index].err != nil
	}
}

// recordOutcomes returns the failures of steps or, if there are none, their conflicts.
func (e *Executor) recordOutcomes(steps []plan.Step, outcomes []*outcome) error {
	var failures, conflicts []error
	for index, result := range outcomes {
		if result == nil {
			continue
		}
		err := e.recordOutcome(steps[index], *result)
		cause, isAPIError := errors.AsType[*azure.Error](err)
		switch {
		case err == nil:
		case errors.Is(err, ErrConflict):
			conflicts = append(conflicts, err)
		// Concurrent steps often fail for one cause, which is stated once.
		case isAPIError && slices.ContainsFunc(failures, func(other error) bool { return azure.HasCode(other, cause.Code) }):
			failures = append(failures, fmt.Errorf("could not %s either: %s", steps[index].Summary, cause.Code))
		default:
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	return errors.Join(conflicts...)
}

func (e *Executor) recordOutcome(step plan.Step, result outcome) error {
	if result.warning != "" {
		e.Warnings = append(e.Warnings, result.warning)
	}
	if result.hadNoEffect {
		return nil
	}
	if result.accepted {
		e.Changed, e.accepted[step.Key()] = true, true
	}
	// A write whose response was lost conflicts with its own result when it is sent again.
	isDone := result.err == nil || result.accepted && errors.Is(result.err, ErrConflict)
	if identity := (completedStep{step.Key(), step.Summary}); isDone && !e.completed[identity] {
		e.completed[identity] = true
		e.Actions = append(e.Actions, step.Summary)
	}
	if result.err != nil {
		return fmt.Errorf("could not %s: %w", step.Summary, result.err)
	}
	return nil
}

func (e *Executor) executeStep(ctx context.Context, step plan.Step, store *cache.Store) outcome {
	write := func() outcome {
		// After a panic, the write may have reached Azure.
		result := outcome{accepted: true}
		result.err = recovery.CatchPanic(func() error {
			result = e.write(ctx, step, store)
			return result.err
		})
		if result.err == nil && e.OnStepDone != nil {
			e.OnStepDone(step.Summary)
		}
		return result
	}
	if step.Shared {
		return e.shared.runOnce(ctx, step.Key(), write)
	}
	return write()
}
