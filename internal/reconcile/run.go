package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure/transport"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/observe"
	"azure_rm_vm/internal/plan"
)

// MaxMessages keeps one mistake in thousands of entries from being reported thousands of times.
const MaxMessages = 10

// Run reconciles targets and returns the task's result. It returns an error only if nothing was written.
func (r *Runner) Run[D any](ctx context.Context, targets []Target[D]) (map[string]any, error) {
	states := make([]*targetState[D], len(targets))
	indexes := make(map[string]int, len(targets))
	for index, target := range targets {
		if earlier, isDuplicate := indexes[target.ID.Key()]; isDuplicate {
			return nil, fmt.Errorf(
				"%s[%d] and %[1]s[%[3]d] are both for %s in resource group %s. Give each %s one entry",
				r.EntriesKey,
				earlier,
				index,
				target.ID.FormatLabel(),
				target.ID.Group,
				target.ID.GetDisplayType(),
			)
		}
		indexes[target.ID.Key()] = index
		states[index] = &targetState[D]{Target: target}
	}
	if err := r.planUntilConsistent(ctx, states); err != nil {
		return nil, err
	}
	if err := r.validateClaims(states); err != nil {
		return nil, err
	}
	unreported := slices.DeleteFunc(slices.Clone(states), (*targetState[D]).isReported)
	r.rollOut(ctx, states)
	r.reportAll(ctx, unreported)
	if r.EntriesKey != "" {
		return r.buildFleetResult(states), nil
	}
	return states[0].result, nil
}

// planUntilConsistent plans every target. A target with a missing dependency is planned again for
// a bounded time, because Resource Manager can return 404 for what the previous task created.
func (r *Runner) planUntilConsistent[D any](ctx context.Context, states []*targetState[D]) error {
	if len(states) == 0 {
		return nil
	}
	longest := slices.MaxFunc(states, func(a, b *targetState[D]) int { return cmp.Compare(a.Timeout, b.Timeout) })
	ctx, cancel := ApplyOperationTimeout(ctx, longest.Timeout, time.Since(r.StartTime))
	defer cancel()
	loader, pending := observe.NewLoader(r.Client), slices.Clone(states)
	loader.InlinesReferences = !slices.ContainsFunc(
		states,
		func(t *targetState[D]) bool { return !t.InlinesReferences },
	)
	for delay, waited := 500*time.Millisecond, time.Duration(0); ; delay *= 2 {
		if err := r.planAll(ctx, loader, pending); err != nil {
			return err
		}
		pending = slices.DeleteFunc(
			pending,
			func(t *targetState[D]) bool { return !t.Plan.Diagnostics.HasMissingDependency },
		)
		delay = min(delay, r.ConsistencyTimeout-waited)
		if len(pending) == 0 || r.CheckMode || delay <= 0 || transport.Sleep(ctx, delay) != nil {
			break
		}
		loader, waited = loader.Renew(), waited+delay
	}
	for _, t := range states {
		t.elapsed = time.Since(r.StartTime)
	}
	return nil
}

// An evaluation is one pass of planning or formatting for one target.
type evaluation[D any] struct {
	attempt Attempt[D]
	// fields are the module's keys of the result, or nil if the plan has to be applied first.
	fields map[string]any
}

// planAll plans each target, and reports those that need no write.
func (r *Runner) planAll[D any](ctx context.Context, loader *observe.Loader, states []*targetState[D]) error {
	jobs := make([]observe.Job[evaluation[D]], len(states))
	for index, t := range states {
		t.loader, t.result, t.encodedResult = loader, nil, nil
		jobs[index].ListPrefetchRequests = t.listPrefetchRequests
		jobs[index].Evaluate = func(reader *cache.Reader) evaluation[D] { return r.evaluatePlan(t, reader) }
	}
	return loader.LoadAll(ctx, jobs, func(index int, value evaluation[D], err error) {
		t := states[index]
		t.Attempt = value.attempt
		if err != nil {
			// The plan's other errors may only follow from the failed read.
			t.Attempt = Attempt[D]{Err: err}
			t.Plan.Rollout.Unavailable = value.attempt.Plan.Rollout.Unavailable ||
				value.attempt.Plan.Rollout.ResumesRestore
			r.report(t, t.Reconciler.FormatResult(nil, &t.Attempt))
		} else if value.fields != nil {
			r.report(t, value.fields)
		}
	})
}

// buildAttempt returns the plan of reconciler, or only an error if a step needs a newer API version than the cloud's.
func (r *Runner) buildAttempt[D any](
	reconciler Reconciler[D],
	reader *cache.Reader,
	previous *Attempt[D],
) (attempt Attempt[D]) {
	attempt.Plan, attempt.Data = reconciler.BuildPlan(reader, previous)
	for _, step := range attempt.Plan.Steps {
		if err := r.Client.CheckAPIVersion(step.Target, step.ListEdits()); err != nil {
			rollout := attempt.Plan.Rollout
			attempt.Plan = plan.Plan{Diagnostics: plan.Diagnostics{Errors: []string{err.Error()}}}
			attempt.Plan.Rollout.Unavailable = rollout.Unavailable || rollout.ResumesRestore
			break
		}
	}
	return attempt
}

func (r *Runner) evaluatePlan[D any](t *targetState[D], reader *cache.Reader) evaluation[D] {
	attempt := r.buildAttempt(t.Reconciler, reader, nil)
	blocking := attempt.Plan.BlockingOperation
	switch {
	case len(reader.ListMisses()) > 0:
		// The reads that the result needs join the same round.
		t.Reconciler.FormatResult(reader, &Attempt[D]{})
		return evaluation[D]{}
	case !r.CheckMode && (attempt.Plan.HasSteps() || attempt.Plan.Wait != nil || blocking != ""):
		return evaluation[D]{attempt: attempt}
	case blocking != "":
		attempt.Plan.Diagnostics.Warnings = append(attempt.Plan.Diagnostics.Warnings, fmt.Sprintf(
			"The %s is %s. A real run waits for that to end, and may then find more or less to do.",
			t.ID.GetDisplayType(),
			blocking,
		))
	}
	attempt.Err, attempt.Changed, attempt.Predicted = attempt.Plan.Diagnostics.Err(), attempt.Plan.HasSteps(), true
	for _, step := range attempt.Plan.ListAllSteps() {
		attempt.Actions = append(attempt.Actions, step.Summary)
	}
	return evaluation[D]{attempt, t.Reconciler.FormatResult(attempt.Plan.Overlay(reader), &attempt)}
}

// validateClaims returns an error if two targets use one resource.
func (r *Runner) validateClaims[D any](states []*targetState[D]) error {
	var errs []error
	claimants := map[string]*targetState[D]{}
	for _, t := range states {
		for _, claim := range t.Plan.Claims {
			key := strings.ToLower(claim)
			if other := claimants[key]; other != nil && other != t && len(errs) < MaxMessages {
				errs = append(
					errs,
					fmt.Errorf(
						"%s: the entries for %s and %s both have %s %s. Give each %s its own",
						r.EntriesKey,
						other.ID.Name,
						t.ID.Name,
						arm.ParseIDOrZero(claim).GetDisplayType(),
						arm.GetLastSegment(claim),
						t.ID.GetDisplayType(),
					),
				)
			}
			claimants[key] = t
		}
	}
	return errors.Join(errs...)
}

// reportAll reports the targets whose plans were applied.
func (r *Runner) reportAll[D any](ctx context.Context, states []*targetState[D]) {
	predictedByLoader := map[*observe.Loader][]*targetState[D]{}
	var readBack []*targetState[D]
	for _, t := range states {
		t.Predicted = t.skipReadBack
		switch {
		case t.Err != nil:
			r.report(t, t.Reconciler.FormatResult(nil, &t.Attempt))
		case t.skipReadBack:
			predictedByLoader[t.loader] = append(predictedByLoader[t.loader], t)
		default:
			readBack = append(readBack, t)
		}
	}
	for loader, predicted := range predictedByLoader {
		r.loadAndReport(ctx, loader, predicted)
	}
	if len(readBack) > 0 {
		r.loadAndReport(ctx, readBack[0].loader.Renew(), readBack)
	}
}

func (r *Runner) loadAndReport[D any](ctx context.Context, loader *observe.Loader, states []*targetState[D]) {
	latest := slices.MaxFunc(
		states,
		func(a, b *targetState[D]) int { return cmp.Compare(a.Timeout-a.elapsed, b.Timeout-b.elapsed) },
	)
	ctx, cancel := ApplyOperationTimeout(ctx, latest.Timeout, latest.elapsed)
	defer cancel()
	jobs := make([]observe.Job[map[string]any], len(states))
	for index, t := range states {
		if !t.Predicted {
			jobs[index].ListPrefetchRequests = func(*cache.Reader) []cache.Request {
				return t.Reconciler.ListReadBackRequests(t.Plan.Overlay(cache.NewReader(&t.loader.Store)), &t.Attempt)
			}
		}
		jobs[index].Evaluate = func(reader *cache.Reader) map[string]any {
			if t.Predicted {
				reader = t.Plan.Overlay(reader)
			}
			return t.Reconciler.FormatResult(reader, &t.Attempt)
		}
	}
	reportFailure := func(t *targetState[D], err error) {
		t.Err = err
		r.report(t, t.Reconciler.FormatResult(nil, &t.Attempt))
	}
	err := loader.LoadAll(ctx, jobs, func(index int, fields map[string]any, err error) {
		if err != nil {
			reportFailure(states[index], err)
		} else {
			r.report(states[index], fields)
		}
	})
	for _, t := range states {
		if !t.isReported() {
			reportFailure(t, err)
		}
	}
}
