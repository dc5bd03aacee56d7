// Package ratelimit keeps requests within Azure's published rate limits. Waiting for a token takes seconds, whereas
// exceeding a limit can cost minutes.
package ratelimit

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/time/rate"

	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/transport"
)

// refillFactor is a margin for requests that arrive closer together than they were sent.
const refillFactor = 0.95

// A limit describes one of Azure's token buckets.
type limit struct {
	name      string
	burst     int
	perMinute float64
}

// Resource Manager's limits, for each principal and subscription. Each name is the suffix of the header that reports
// the remaining tokens.
var (
	reads   = limit{"reads", 250, 25 * 60}
	writes  = limit{"writes", 200, 10 * 60}
	deletes = limit{"deletes", 200, 10 * 60}
)

// The providers' limits apply for each region, but a URL does not contain the region.
var (
	networkReads  = limit{"network reads", 10_000, 10_000 / 5}
	networkWrites = limit{"network writes", 1000, 1000 / 5}
	vmLists       = limit{"VM lists", 900, 300}
)

// Compute's limits for one VM or one operation. Its subscription-wide limits on reads and polls are higher than
// Resource Manager's, and so are never reached.
var (
	vmReads = limit{"VM reads", 36, 12}
	polls   = limit{"polls", 45, 15}
)

// A bucket is the instance of a limit for one subscription or resource.
type bucket struct {
	limit
	owner string
}

// listBuckets returns the buckets from which req takes a token. Resource Manager's is last.
func listBuckets(req *http.Request) []bucket {
	r := route.Parse(req.URL.Path)
	var buckets []bucket
	if req.Method == http.MethodGet {
		switch {
		case r.Provider == route.Compute && r.Kind == "operations":
			buckets = []bucket{{polls, r.Resource}}
		case r.IsVM() && r.Resource == "":
			buckets = []bucket{{vmLists, r.Subscription}}
		case r.IsVM():
			buckets = []bucket{{vmReads, r.Resource}}
		case r.Provider == route.Network:
			buckets = []bucket{{networkReads, r.Subscription}}
		}
		return append(buckets, bucket{reads, r.Subscription})
	}
	switch {
	case r.IsVM():
		name := classifyVMWrite(req, r)
		buckets = []bucket{{limit{name, 12, 4}, r.Resource}, {limit{name, 1500, 500}, r.Subscription}}
	case r.Provider == route.Network:
		buckets = []bucket{{networkWrites, r.Subscription}}
	}
	if req.Method == http.MethodDelete {
		return append(buckets, bucket{deletes, r.Subscription})
	}
	return append(buckets, bucket{writes, r.Subscription})
}

// classifyVMWrite returns the name of the Compute limit that applies to req.
func classifyVMWrite(req *http.Request, r route.Route) string {
	switch {
	case req.Method == http.MethodDelete || r.Action == "deallocate":
		return "VM deletes"
	case req.Header.Get("If-None-Match") != "":
		return "VM creates"
	}
	return "VM updates"
}

// A Limiter is the policy that delays a request until its buckets have tokens, and bounds the number of requests in
// flight.
type Limiter struct {
	inFlight chan struct{}

	mu       sync.Mutex
	limiters map[bucket]*rate.Limiter
}

// New returns a Limiter whose buckets are all full.
func New() *Limiter {
	return &Limiter{inFlight: make(chan struct{}, transport.MaxInFlight), limiters: map[bucket]*rate.Limiter{}}
}

// Do waits for tokens and sends req.
func (l *Limiter) Do(req *policy.Request) (*http.Response, error) {
	buckets := listBuckets(req.Raw())
	if err := l.waitForTokens(req.Raw().Context(), buckets); err != nil {
		return nil, &transport.UnsentError{Err: err, Final: true}
	}
	defer func() { <-l.inFlight }()
	resp, err := req.Next()
	if err == nil {
		l.syncRemainingTokens(buckets[len(buckets)-1], resp.Header)
	}
	return resp, err
}

func (l *Limiter) waitForTokens(ctx context.Context, buckets []bucket) error {
	for _, b := range buckets {
		// Limiter.Wait would fail early, with an error that hides the context's cause.
		if delay := l.getLimiter(b).Reserve().Delay(); delay > 0 {
			if err := transport.Sleep(ctx, delay); err != nil {
				return err
			}
		}
	}
	select {
	case l.inFlight <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// syncRemainingTokens lowers b to the count in header, because other forks and earlier tasks use the same bucket.
func (l *Limiter) syncRemainingTokens(b bucket, header http.Header) {
	remaining, err := strconv.Atoi(header.Get("x-ms-ratelimit-remaining-subscription-" + b.name))
	if err != nil {
		return
	}
	limiter := l.getLimiter(b)
	l.mu.Lock()
	defer l.mu.Unlock()
	if spent := int(limiter.Tokens()) - max(remaining, 0); spent > 0 {
		limiter.ReserveN(time.Now(), spent)
	}
}

func (l *Limiter) getLimiter(b bucket) *rate.Limiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.limiters[b] == nil {
		l.limiters[b] = rate.NewLimiter(rate.Limit(b.perMinute/60*refillFactor), b.burst)
	}
	return l.limiters[b]
}
