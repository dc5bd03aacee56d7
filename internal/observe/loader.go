// Package observe performs all reads, by name or by page, into one store.
package observe

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/recovery"
)

// A Loader fills one store. It reads nothing twice, so current state needs a new one from Renew.
type Loader struct {
	Store cache.Store
	// InlinesReferences is true if a read by name also returns the type's InlinedReferences, which saves their requests.
	InlinesReferences bool

	client *azure.Client
	// reusable holds the results of the reusable queries. All renewed loaders share it.
	reusable *cache.Store
	history  scanHistory
}

// NewLoader returns a Loader with an empty store.
func NewLoader(client *azure.Client) *Loader {
	return &Loader{client: client, reusable: &cache.Store{}}
}

// Renew returns a Loader that has nothing of l but its settings and the results of its reusable queries.
func (l *Loader) Renew() *Loader {
	return &Loader{InlinesReferences: l.InlinesReferences, client: l.client, reusable: l.reusable}
}

// A Job is a pure function of what it reads.
type Job[T any] struct {
	// ListPrefetchRequests, if set, returns the requests that join the job's first misses. They affect latency, never the value.
	ListPrefetchRequests func(reader *cache.Reader) []cache.Request
	Evaluate             func(reader *cache.Reader) T
}

var errNoProgress = errors.New("a bug in azure_rm_vm, please report it: a round of reads made no progress")

// maxRounds bounds a job that asks for something new in every pass.
const maxRounds = 200

// LoadAll evaluates each job until it has no miss, and passes only that value to onComplete, with the first
// failure of a read that it needed. The misses of all jobs form one round. onComplete runs concurrently.
func (l *Loader) LoadAll[T any](
	ctx context.Context,
	jobs []Job[T],
	onComplete func(index int, value T, err error),
) error {
	pending := make([]int, len(jobs))
	for index := range pending {
		pending[index] = index
	}
	// evaluate returns the misses of the jobs at indexes, and removes those without any from pending.
	evaluate := func(indexes []int, withPrefetch bool) ([][]cache.Request, error) {
		misses, isComplete := make([][]cache.Request, len(indexes)), make([]bool, len(jobs))
		err := runConcurrently(runtime.GOMAXPROCS(0), len(indexes), func(position int) {
			index, reader := indexes[position], cache.NewReader(&l.Store)
			value := jobs[index].Evaluate(reader)
			misses[position] = reader.ListMisses()
			if len(misses[position]) == 0 {
				isComplete[index] = true
				onComplete(index, value, reader.Err())
			} else if withPrefetch && jobs[index].ListPrefetchRequests != nil {
				prefetch := jobs[index].ListPrefetchRequests(reader)
				if l.InlinesReferences && len(jobs) == 1 {
					prefetch = omitInlined(prefetch)
				}
				misses[position] = slices.Concat(misses[position], prefetch)
			}
		})
		pending = slices.DeleteFunc(slices.Clone(pending), func(index int) bool { return isComplete[index] })
		return misses, err
	}
	for round, wereShared := 0, false; len(pending) > 0; round++ {
		if round > maxRounds {
			return errNoProgress
		}
		var misses [][]cache.Request
		var err error
		// While all jobs wait for the same reads, as a fleet's new resources do, two of them stand for the rest.
		if wereShared && len(pending) >= minJobsForSampling {
			misses, err = evaluate([]int{pending[0], pending[len(pending)-1]}, false)
		}
		if err == nil && !areShared(misses) {
			misses, err = evaluate(pending, round == 0)
		}
		if err != nil {
			return err
		}
		wereShared = areShared(misses)
		if err := l.loadRound(ctx, l.listUnknown(misses), len(jobs) > 1); err != nil {
			return err
		}
	}
	return nil
}

// minJobsForSampling is the number of jobs from which evaluating all of them costs more than a round trip.
const minJobsForSampling = 50

// areShared reports whether several jobs have misses, and all have the same.
func areShared(misses [][]cache.Request) bool {
	isEqual := func(a, b cache.Request) bool { return a.Kind == b.Kind && a.Path == b.Path && a.Variant == b.Variant }
	return len(misses) > 1 && len(misses[0]) > 0 &&
		!slices.ContainsFunc(
			misses[1:],
			func(other []cache.Request) bool { return !slices.EqualFunc(misses[0], other, isEqual) },
		)
}

// Load is LoadAll for one job. It returns the job's value and the first error.
func (l *Loader) Load[T any](ctx context.Context, job Job[T]) (value T, err error) {
	var readErr error
	err = l.LoadAll(ctx, []Job[T]{job}, func(_ int, result T, err error) { value, readErr = result, err })
	return value, cmp.Or(err, readErr)
}

// listUnknown returns the requests missing from the store, without duplicates.
func (l *Loader) listUnknown(batches [][]cache.Request) []cache.Request {
	var requests []cache.Request
	seen := map[cache.Key]bool{}
	for _, batch := range batches {
		for _, request := range batch {
			if key := request.Key(); !seen[key] && l.Store.Get(request).Status == cache.Unknown {
				seen[key] = true
				requests = append(requests, request)
			}
		}
	}
	return requests
}

// maxConcurrentFetches bounds goroutines only. The client limits the request rate.
const maxConcurrentFetches = 256

// loadRound sends one round of requests. With mayList, lists replace reads by name where they are cheaper.
func (l *Loader) loadRound(ctx context.Context, requests []cache.Request, mayList bool) error {
	exhaustedBefore := l.history.countExhausted()
	fetches := l.planFetches(ctx, requests, mayList)
	if err := runConcurrently(maxConcurrentFetches, len(fetches), func(index int) { fetches[index]() }); err != nil {
		return err
	}
	isLoaded := func(request cache.Request) bool { return l.Store.Get(request).Status != cache.Unknown }
	if len(requests) > 0 && !slices.ContainsFunc(requests, isLoaded) && l.history.countExhausted() == exhaustedBefore {
		return errNoProgress
	}
	return nil
}

func runConcurrently(limit, count int, run func(index int)) error {
	var group errgroup.Group
	group.SetLimit(limit)
	for index := range count {
		group.Go(func() error {
			return recovery.CatchPanic(func() error {
				run(index)
				return nil
			})
		})
	}
	return group.Wait()
}
