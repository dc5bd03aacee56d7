package harness

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"azure_rm_vm/internal/armsim"
)

// BarrierTimeout is how long a barrier blocks requests before the test fails. No passing test reaches it.
const BarrierTimeout = 30 * time.Second

// IsRead reports whether request is an ARM read.
func IsRead(request armsim.Request) bool { return !request.SignIn && !request.IsWrite() }

// RequireConcurrentRequests blocks the requests that matches selects until requestCount of them are in flight, which
// a sequential client never achieves. verify removes the barrier and checks that it opened; it also runs at cleanup.
func (e *Environment) RequireConcurrentRequests(requestCount int, matches func(armsim.Request) bool) (verify func()) {
	var arrivalCount atomic.Int64
	barrier, openBarrier := context.WithTimeout(context.Background(), BarrierTimeout)
	removeHook := e.Before(func(request armsim.Request) {
		if !matches(request) {
			return
		}
		position := arrivalCount.Add(1)
		if position == int64(requestCount) {
			openBarrier()
		}
		<-barrier.Done()
	})
	verify = sync.OnceFunc(func() {
		removeHook()
		if arrivalCount.Load() < int64(requestCount) || errors.Is(barrier.Err(), context.DeadlineExceeded) {
			e.t.Errorf("expected %d concurrent requests", requestCount)
		}
		openBarrier()
	})
	e.t.Cleanup(verify)
	return verify
}

// AssertMaxRequests asserts that the task sent at most limit ARM requests.
func (e *Environment) AssertMaxRequests(result Result, limit int) {
	e.t.Helper()
	if requests := result.ListARMRequests(); len(requests) > limit {
		e.t.Errorf("expected at most %d requests, got %d, starting with %v",
			limit, len(requests), requests[:min(len(requests), 80)])
	}
}

// AssertSingleRound asserts that a task changes nothing, and sends at most readLimit reads, all concurrently.
func (e *Environment) AssertSingleRound(readLimit int, taskOverrides ...any) {
	e.t.Helper()
	result := e.RequireNoChange(taskOverrides...)
	e.AssertMaxRequests(result, readLimit)
	readCount := len(result.ListARMRequests())
	e.AssertEqual("authentication requests", len(result.Requests)-readCount, 2)
	verify := e.RequireConcurrentRequests(readCount, IsRead)
	e.RequireNoChange(taskOverrides...)
	verify()
}
