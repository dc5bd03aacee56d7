package azure_test

import (
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

// A rateLimitedServer fails the test when a request exceeds one of Azure's rate limits. Each operation takes duration
// on the fake clock.
type rateLimitedServer struct {
	t        *testing.T
	duration time.Duration
	buckets  map[string]*rate.Limiter
	ends     map[string]time.Time
}

func newRateLimitedServer(t *testing.T, f *fakeNetwork, duration time.Duration) *rateLimitedServer {
	c := &rateLimitedServer{t: t, duration: duration, buckets: map[string]*rate.Limiter{}, ends: map[string]time.Time{}}
	f.serve = c.serve
	return c
}

func (c *rateLimitedServer) takeToken(bucket string, burst int, perSecond rate.Limit) int {
	if c.buckets[bucket] == nil {
		c.buckets[bucket] = rate.NewLimiter(perSecond, burst)
	}
	if !c.buckets[bucket].Allow() {
		c.t.Errorf("the rate limit of %s is exceeded", bucket)
	}
	return int(c.buckets[bucket].Tokens())
}

func (c *rateLimitedServer) serve(r recordedRequest) response {
	name := path.Base(r.URL.Path)
	if r.Method != http.MethodGet {
		c.takeToken("writes", 200, 10)
		c.takeToken("writes to "+name, 12, 4.0/60)
		c.ends[name] = r.at.Add(c.duration)
		return response{202, "", []string{"Azure-AsyncOperation", strings.Replace(statusURL, "/1?", "/"+name+"?", 1)}}
	}
	resp := succeeded
	if strings.Contains(r.URL.Path, "/operations/") {
		c.takeToken("polls of "+name+c.ends[name].String(), 45, 15.0/60)
		if r.at.Before(c.ends[name]) {
			resp = inProgress
		}
	}
	resp.headers = []string{"x-ms-ratelimit-remaining-subscription-reads", strconv.Itoa(c.takeToken("reads", 250, 25))}
	return resp
}

func TestPollingMeetsLatencyAndRateLimits(t *testing.T) {
	for duration, maxLatency := range map[time.Duration]time.Duration{
		0:                50 * time.Millisecond,
		time.Second:      400 * time.Millisecond,
		37 * time.Second: 1500 * time.Millisecond,
		61 * time.Second: 1500 * time.Millisecond,
		20 * time.Minute: 5 * time.Second,
	} {
		runWithFakeClock(t, duration.String(), func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			newRateLimitedServer(t, f, duration)
			_, err := client.Write(newTimeoutContext(t, duration+maxLatency), patch)
			assert.RequireNoError(t, err)
		})
	}
}

func TestRequestsStayWithinRateLimits(t *testing.T) {
	runWithFakeClock(t, "hundreds of creates", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		newRateLimitedServer(t, f, 50*time.Second)
		ctx := newTimeoutContext(t, 2*time.Minute)
		var fleet sync.WaitGroup
		for i := range 300 {
			fleet.Go(func() {
				_, err := client.Write(ctx, azure.Request{Method: "PUT", Path: fmt.Sprint(vmID, i), IfNoneMatch: true})
				assert.Equal(t, "error", err, nil)
			})
		}
		fleet.Wait()
	})
	runWithFakeClock(t, "many writes to one VM", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		newRateLimitedServer(t, f, 0)
		for range 20 {
			_, err := client.Write(t.Context(), patch)
			assert.RequireNoError(t, err)
		}
	})
	runWithFakeClock(t, "no delay inside the burst", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		newRateLimitedServer(t, f, 0)
		ctx := newTimeoutContext(t, time.Nanosecond)
		for range 250 {
			_, err := client.Get(ctx, nicID, nil)
			assert.RequireNoError(t, err)
		}
		_, err := client.Get(ctx, nicID, nil)
		assert.Contains(t, err, errTimeout.Error())
		assert.Equal(t, "requests", len(f.requests), 250)
	})
	runWithFakeClock(t, "tokens used by other forks", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		cloud := newRateLimitedServer(t, f, 0)
		for range 240 {
			cloud.takeToken("reads", 250, 25)
		}
		for range 50 {
			_, err := client.Get(t.Context(), nicID, nil)
			assert.RequireNoError(t, err)
		}
	})
}
