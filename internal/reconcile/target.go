package reconcile

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"azure_rm_vm/internal/apply"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure/transport"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/observe"
	"azure_rm_vm/internal/plan"
)

const (
	// maxConflicts is how often a plan may conflict with another write. Each conflict
	// means that another writer succeeded, so this many writers can share a resource.
	maxConflicts = 40
	// maxPollInterval keeps the wait for a busy resource within its rate limit of 12 reads a minute.
	maxPollInterval = 5 * time.Second
)

// errDisruptionSlotRequired means that a new plan is disruptive, and has to wait for a rollout slot.
var errDisruptionSlotRequired = errors.New("the change has to wait for a rollout slot")

// A reconciliation applies the plans of one target, planning again as often as required.
type reconciliation[D any] struct {
	*targetState[D]
	runner *Runner
	// cleanup holds the cleanup steps that are due once the other steps have ended.
	cleanup           []plan.CleanupStep
	wait              *plan.Wait
	hasDisruptionSlot bool
}

// reconcileTarget applies the target's plan. With isStale, it reads and plans first.
func (c *reconciliation[D]) reconcileTarget(ctx context.Context, isStale bool) error {
	startTime := time.Now()
	workCtx, cancel := ApplyOperationTimeout(ctx, c.Timeout, c.elapsed)
	defer cancel()
	err := c.applyWithRetries(workCtx, isStale)
	c.elapsed += time.Since(startTime)
	if err == nil {
		err = c.runWait(ctx, false)
	}
	// Cleanup ends downtime, so neither a signal nor the timeout of the change stops it.
	cleanupCtx, cancelCleanup := ApplyOperationTimeout(context.WithoutCancel(ctx), c.Timeout, 0)
	defer cancelCleanup()
	if err := errors.Join(err, c.executor.RunCleanup(cleanupCtx, c.cleanup)); err != nil {
		return err
	}
	return c.runWait(ctx, true)
}

func (c *reconciliation[D]) applyWithRetries(ctx context.Context, isStale bool) error {
	next, pollInterval := c.Attempt, 250*time.Millisecond
	c.skipReadBack = !isStale && next.Plan.BlockingOperation == "" &&
		!slices.ContainsFunc(next.Plan.ListAllSteps(), func(step plan.Step) bool { return step.Action != plan.Tag })
	for conflictCount := 0; ; isStale = true {
		if isStale {
			var err error
			next, err = c.rebuildPlan(ctx)
			if err != nil {
				return err
			}
		}
		if operation := next.Plan.BlockingOperation; operation != "" {
			pollInterval = min(2*pollInterval, maxPollInterval)
			if transport.Sleep(ctx, pollInterval) != nil {
				return fmt.Errorf(
					"%w while waiting for the %s, which Azure is still %s",
					context.Cause(ctx),
					c.ID.GetDisplayType(),
					operation,
				)
			}
			continue
		}
		err := c.applyPlan(ctx, next)
		conflictCount++
		if !errors.Is(err, apply.ErrConflict) || conflictCount == maxConflicts {
			return err
		}
		c.skipReadBack = false
		// The jitter keeps two writers from conflicting again.
		if err := transport.Sleep(ctx, rand.N(time.Duration(min(conflictCount, 10))*50*time.Millisecond)); err != nil {
			return err
		}
	}
}

func (c *reconciliation[D]) applyPlan(ctx context.Context, next Attempt[D]) error {
	c.mergePlan(next)
	if err := next.Plan.Diagnostics.Err(); err != nil {
		return err
	}
	if next.Plan.Rollout.Disruptive && !c.hasDisruptionSlot && !c.executor.Changed {
		return errDisruptionSlotRequired
	}
	c.mergeCleanup(next.Plan.Cleanup)
	c.wait = next.Plan.Wait
	// Azure's errors can quote secrets that the resource holds now.
	c.runner.Masker.Add(arm.ListSecrets(c.loader.Store.Get(cache.NewResourceRequest(c.ID)).Decode())...)
	steps := slices.DeleteFunc(slices.Clone(next.Plan.Steps), func(step plan.Step) bool { return step.Deferred })
	c.deferred = slices.DeleteFunc(slices.Clone(next.Plan.Steps), func(step plan.Step) bool { return !step.Deferred })
	return c.executor.RunSteps(ctx, steps, &c.loader.Store)
}

// mergePlan makes next the plan that the result describes. Once something
// is written, the earlier plan remains, because it knows the state before.
func (c *reconciliation[D]) mergePlan(next Attempt[D]) {
	c.Data = next.Data
	if !c.executor.Changed {
		c.Plan = next.Plan
		return
	}
	c.Plan.Drift = next.Plan.Drift
	c.addWarnings(next.Plan.Diagnostics.Warnings)
}

// mergeCleanup replaces the cleanup steps with next, those of a new plan. A step that is
// already due stays due: it is kept, or its counterpart in next runs whatever its trigger.
func (c *reconciliation[D]) mergeCleanup(next []plan.CleanupStep) {
	merged := slices.Clone(next)
	var kept []plan.CleanupStep
	for _, step := range c.cleanup {
		if step.Trigger == (plan.StepKey{}) && !c.executor.Changed || !c.executor.WasAccepted(step.Trigger) {
			continue
		}
		index := slices.IndexFunc(merged, func(other plan.CleanupStep) bool { return other.Key() == step.Key() })
		if index < 0 {
			kept = append(kept, step)
			continue
		}
		merged[index].Trigger = plan.StepKey{}
		// The earlier plan saw the state that a rollback returns to.
		if len(step.Fallback) > 0 {
			merged[index].Fallback = step.Fallback
		}
	}
	c.cleanup = slices.Concat(kept, merged)
}

func (t *targetState[D]) addWarnings(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(t.Plan.Diagnostics.Warnings, warning) {
			t.Plan.Diagnostics.Warnings = append(t.Plan.Diagnostics.Warnings, warning)
		}
	}
}

func (c *reconciliation[D]) rebuildPlan(ctx context.Context) (Attempt[D], error) {
	var previous *Attempt[D]
	if c.executor.Changed {
		previous = &c.Attempt
	}
	c.loader = c.loader.Renew()
	return c.loader.Load(ctx, observe.Job[Attempt[D]]{
		ListPrefetchRequests: c.listPrefetchRequests,
		Evaluate: func(reader *cache.Reader) Attempt[D] {
			return c.runner.buildAttempt(c.Reconciler, reader, previous)
		},
	})
}
