package apply

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/plan"
)

// RunCleanup runs, in order, the steps whose trigger Azure accepted. A step that needed its fallback
// still counts as a failure. After a step has failed for good, the later ones on its target are skipped.
func (e *Executor) RunCleanup(ctx context.Context, steps []plan.CleanupStep) error {
	var failures []error
	failedTargets := map[string]bool{}
	for _, step := range steps {
		target := step.Key().Target
		if !e.WasAccepted(step.Trigger) || failedTargets[target] {
			continue
		}
		isDone, err := e.runCleanupStep(ctx, step)
		failures = append(failures, err)
		if !isDone {
			failedTargets[target] = true
			if step.FailureHint != "" {
				failures = append(failures, errors.New(step.FailureHint))
			}
		}
	}
	return errors.Join(failures...)
}

// runCleanupStep reports whether step took effect in the end, and returns every error on the way.
func (e *Executor) runCleanupStep(ctx context.Context, step plan.CleanupStep) (isDone bool, err error) {
	err = e.runInOrder(ctx, step.Step)
	switch {
	case err == nil || e.hasTakenEffect(ctx, step):
		return true, err
	case len(step.Fallback) == 0 || ctx.Err() != nil:
		return false, err
	}
	retryErr := e.runInOrder(ctx, append(slices.Clip(step.Fallback), step.Step)...)
	return retryErr == nil || e.hasTakenEffect(ctx, step), errors.Join(err, retryErr)
}

// rollBack runs the Rollback of each step whose outcome calls for it.
func (e *Executor) rollBack(ctx context.Context, steps []plan.Step, outcomes []*outcome) error {
	var errs []error
	for index, result := range outcomes {
		if result != nil && result.accepted && azure.HasCode(result.err, steps[index].RollbackCodes...) {
			errs = append(errs, e.runInOrder(ctx, steps[index].Rollback...))
		}
	}
	return errors.Join(errs...)
}

// runInOrder runs steps on freshly read bodies until one fails. A conflict is retried, because no new plan follows.
func (e *Executor) runInOrder(ctx context.Context, steps ...plan.Step) error {
	const maxAttempts = 5
	for _, step := range steps {
		result := e.executeStep(ctx, step, &cache.Store{})
		for attempt := 1; errors.Is(result.err, ErrConflict) && attempt < maxAttempts; attempt++ {
			result = e.executeStep(ctx, step, &cache.Store{})
		}
		if err := e.recordOutcome(step, result); err != nil {
			return err
		}
	}
	return nil
}

// RunDeferred runs steps, whose dependencies have succeeded.
func (e *Executor) RunDeferred(ctx context.Context, steps []plan.Step) error {
	return e.runInOrder(ctx, steps...)
}

func (e *Executor) hasTakenEffect(ctx context.Context, step plan.CleanupStep) bool {
	if step.HasTakenEffect == nil {
		return false
	}
	query := url.Values{}
	if property := arm.ParseIDOrZero(step.Target).GetTypeInfo().StatusProperty; property != "" {
		query.Set("$expand", property)
	}
	doc, err := e.read(ctx, step.Target, query)
	return err == nil && step.HasTakenEffect(doc)
}
