package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"azure_rm_vm/internal/apply"
	"azure_rm_vm/internal/recovery"
)

// defaultMaxParallel keeps a target's operation_timeout from expiring while it queues for Azure's write rate limit.
const defaultMaxParallel = 500

// A rollout decides when each target's plan is applied.
type rollout[D any] struct {
	runner *Runner
	shared apply.SharedSteps
	// writeSlots has an element for each target that is being written, and disruptionSlots for each that is down.
	writeSlots, disruptionSlots chan struct{}
	// disruptionFailures counts the disruptive changes that failed or left their target down.
	disruptionFailures atomic.Int64

	totalCount             int
	doneCount, failedCount atomic.Int64
}

// rollOut applies the plans. The disruptive ones go in the order of their targets, and stop once too many have failed.
func (r *Runner) rollOut[D any](ctx context.Context, states []*targetState[D]) {
	o := &rollout[D]{
		runner: r, totalCount: len(states),
		writeSlots:      make(chan struct{}, cmp.Or(r.MaxParallel, defaultMaxParallel)),
		disruptionSlots: make(chan struct{}, cmp.Or(r.MaxParallel, 1)),
	}
	var resuming, recovering, others []*targetState[D]
	for _, t := range states {
		if t.Plan.Rollout.Unavailable {
			o.disruptionFailures.Add(1)
		}
		switch {
		case t.isReported():
			o.countResult(t.Err)
		case t.Plan.Rollout.ResumesRestore:
			resuming = append(resuming, t)
		case t.Plan.Rollout.IsRecovering:
			recovering = append(recovering, t)
		default:
			others = append(others, t)
		}
	}
	// What an earlier run left down is restored before the next target goes down.
	if len(recovering) > 0 &&
		slices.ContainsFunc(others, func(t *targetState[D]) bool { return t.Plan.Rollout.Disruptive }) {
		o.runTargets(ctx, slices.Concat(resuming, recovering), false)
		for _, t := range recovering {
			if t.Err != nil {
				o.disruptionFailures.Add(1)
			}
		}
		o.runTargets(ctx, others, true)
	} else {
		o.runTargets(ctx, slices.Concat(resuming, recovering, others), false)
	}
	runDeferredSteps(ctx, states)
}

// runTargets applies the plans of pending. With isStale, each is built again first.
func (o *rollout[D]) runTargets(ctx context.Context, pending []*targetState[D], isStale bool) {
	for ; len(pending) > 0; isStale = true {
		queues := map[bool][]*targetState[D]{}
		for _, t := range pending {
			queues[t.Plan.Rollout.Disruptive] = append(queues[t.Plan.Rollout.Disruptive], t)
		}
		var workers sync.WaitGroup
		for _, queue := range queues {
			workers.Go(func() {
				for _, t := range queue {
					o.startTarget(ctx, &workers, t, isStale)
				}
			})
		}
		workers.Wait()
		pending = slices.DeleteFunc(
			pending,
			func(t *targetState[D]) bool { return !errors.Is(t.Err, errDisruptionSlotRequired) },
		)
	}
}

func runDeferredSteps[D any](ctx context.Context, states []*targetState[D]) {
	var workers sync.WaitGroup
	for _, t := range states {
		if t.Err == nil && len(t.deferred) > 0 {
			workers.Go(func() {
				ctx, cancel := ApplyOperationTimeout(ctx, t.Timeout, t.elapsed)
				defer cancel()
				t.Err = t.executor.RunDeferred(ctx, t.deferred)
				t.Actions, t.Changed = t.executor.Actions, t.executor.Changed
			})
		}
	}
	workers.Wait()
}

// startTarget waits for the slots that t needs, and then applies its plan in the background.
func (o *rollout[D]) startTarget(ctx context.Context, workers *sync.WaitGroup, t *targetState[D], isStale bool) {
	isDisruptive, slots := t.Plan.Rollout.Disruptive, []chan struct{}{o.writeSlots}
	if isDisruptive {
		slots = []chan struct{}{o.disruptionSlots, o.writeSlots}
	}
	for _, slot := range slots {
		select {
		case slot <- struct{}{}:
		default:
			// What was read before a wait is too old to restart or delete a resource by.
			isStale = true
			slot <- struct{}{}
		}
	}
	workers.Go(func() {
		t.Err = o.runTarget(ctx, t, isDisruptive, isStale)
		if !errors.Is(t.Err, errDisruptionSlotRequired) {
			o.countResult(t.Err)
			o.reportProgress(t, "")
		}
		for _, slot := range slots {
			<-slot
		}
	})
}

func (o *rollout[D]) runTarget(ctx context.Context, t *targetState[D], isDisruptive, isStale bool) error {
	limit := cmp.Or(o.runner.MaxFailures, 1)
	if isDisruptive && !t.Plan.Rollout.ResumesRestore && o.disruptionFailures.Load() >= int64(limit) {
		return fmt.Errorf(
			"not started: the change restarts the %s, and max_failures (%d) such changes have failed or left their %[1]s deallocated. "+
				"Fix those %[1]ss, and run the task again",
			t.ID.GetDisplayType(),
			limit,
		)
	}
	if ctx.Err() != nil {
		return fmt.Errorf("not started: %w", context.Cause(ctx))
	}
	executor := apply.NewExecutor(o.runner.Client, &o.shared)
	t.executor = executor
	executor.OnStepDone = func(summary string) { o.reportProgress(t, summary) }
	c := &reconciliation[D]{targetState: t, runner: o.runner, hasDisruptionSlot: isDisruptive}
	err := recovery.CatchPanic(func() error { return c.reconcileTarget(ctx, isStale) })
	t.Actions, t.Changed = executor.Actions, executor.Changed
	t.addWarnings(executor.Warnings)
	t.skipReadBack = t.skipReadBack && len(executor.Warnings) == 0
	if err != nil && isDisruptive {
		o.disruptionFailures.Add(1)
	}
	return err
}

func (o *rollout[D]) countResult(err error) {
	if err != nil {
		o.failedCount.Add(1)
	} else {
		o.doneCount.Add(1)
	}
}

func (o *rollout[D]) reportProgress(t *targetState[D], lastAction string) {
	if o.runner.OnProgress != nil {
		o.runner.OnProgress(Progress{
			DisplayType: t.ID.GetDisplayType(), TotalCount: o.totalCount,
			DoneCount: int(o.doneCount.Load()), FailedCount: int(o.failedCount.Load()), LastAction: lastAction,
		})
	}
}
