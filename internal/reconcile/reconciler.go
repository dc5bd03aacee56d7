// Package reconcile brings targets to their desired state: it plans, applies, plans
// again after a conflict, cleans up, reads back, and rolls a change out over a fleet.
package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"azure_rm_vm/internal/apply"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/observe"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/result"
)

// A Reconciler is a module's logic for one target. Its methods are pure. D is the module's own data about a plan.
type Reconciler[D any] interface {
	// ListPrefetchRequests returns the reads that the task alone suggests. They affect latency, never the plan.
	ListPrefetchRequests() []cache.Request
	// BuildPlan returns the plan. previous is nil until Azure has accepted a write.
	BuildPlan(reader *cache.Reader, previous *Attempt[D]) (plan.Plan, D)
	// ListReadBackRequests is ListPrefetchRequests for the read after the writes. planned shows their predicted result.
	ListReadBackRequests(planned *cache.Reader, attempt *Attempt[D]) []cache.Request
	// FormatResult returns the module's own keys of the result. reader shows Azure after
	// the writes, and is nil if that is unknown because a write or a read failed.
	FormatResult(reader *cache.Reader, attempt *Attempt[D]) map[string]any
}

// An Attempt is what has been planned and done for one target.
type Attempt[D any] struct {
	// Plan is the one that the result describes: the first with an accepted write, or else the latest.
	Plan plan.Plan
	// Data is that of the latest plan.
	Data    D
	Actions []string
	Changed bool
	Err     error
	// Predicted is true if FormatResult's reader lays Plan over the state before it.
	Predicted bool
	// Awaited is the last body that the plan's Wait has read, or nil.
	Awaited arm.Doc
}

// A Target is one resource and the logic for it.
type Target[D any] struct {
	ID arm.ID
	// Timeout is the value of operation_timeout.
	Timeout    time.Duration
	Reconciler Reconciler[D]
	// InlinesReferences is that of observe.Loader. It applies if every target has it.
	InlinesReferences bool
}

// A Runner holds what all targets of one task share.
type Runner struct {
	Client *azure.Client
	Masker *result.Masker
	// FormatError returns an error as the masked text of a result.
	FormatError     func(err error) string
	CheckMode, Diff bool
	StartTime       time.Time
	// ConsistencyTimeout is how long a missing dependency is read again before it is an error.
	ConsistencyTimeout time.Duration
	// EntriesKey is the option and result key that lists a fleet's targets. It is empty for a single target.
	EntriesKey string
	// MaxParallel and MaxFailures are those options, or 0.
	MaxParallel, MaxFailures int
	// OnProgress, if set, is called concurrently after each target's writes and after each completed step.
	OnProgress func(Progress)
}

// Progress is the state of a task's writes.
type Progress struct {
	// DisplayType is the targets' type in messages.
	DisplayType                        string
	TotalCount, DoneCount, FailedCount int
	// LastAction is the summary of the step that has just completed, if any.
	LastAction string
}

// targetState is the work on one target.
type targetState[D any] struct {
	Target[D]
	Attempt[D]
	// loader holds what the latest plan was built from.
	loader *observe.Loader
	// elapsed is the part of Timeout that has been used.
	elapsed time.Duration
	// skipReadBack is true if only tags were written, as planned, so that the result can be predicted.
	skipReadBack bool
	executor     *apply.Executor
	// deferred holds the steps that wait until every target has ended.
	deferred []plan.Step

	diff map[string]any
	// result is set for a single target, and encodedResult in a fleet.
	result        map[string]any
	encodedResult json.RawMessage
}

func (t *targetState[D]) isReported() bool { return t.result != nil || t.encodedResult != nil }

func (t *targetState[D]) listPrefetchRequests(*cache.Reader) []cache.Request {
	return t.Reconciler.ListPrefetchRequests()
}

// ApplyOperationTimeout returns ctx limited to what remains of timeout after elapsed.
func ApplyOperationTimeout(ctx context.Context, timeout, elapsed time.Duration) (context.Context, context.CancelFunc) {
	cause := fmt.Errorf("timed out after operation_timeout (%d s)", int(timeout.Seconds()))
	return context.WithTimeoutCause(ctx, timeout-elapsed, cause)
}
