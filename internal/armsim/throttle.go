package armsim

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// A rateLimit is a token bucket.
type rateLimit struct {
	name      string
	owner     string
	burst     int
	perMinute float64
}

func (s *Server) throttleRequest(c *call) error {
	if !s.settings.Throttle || c.principal == nil {
		return nil
	}
	return runInOrder(
		func() error { return s.throttleARM(c) },
		func() error { return s.throttleCompute(c) },
		func() error { return s.throttleNetwork(c) },
	)
}

// takeToken consumes one token. It returns the remaining tokens, and the delay if none was available.
func (s *Server) takeToken(b rateLimit) (remaining int, wait time.Duration) {
	name, now := toKey(b.name+" "+b.owner), time.Now()
	speed := rate.Limit(b.perMinute / s.settings.scaleDuration(time.Minute).Seconds())
	if s.rateLimiters[name] == nil {
		s.rateLimiters[name] = rate.NewLimiter(speed, b.burst)
	}
	bucket := s.rateLimiters[name]
	bucket.SetLimitAt(now, speed)
	if bucket.AllowN(now, 1) {
		return int(bucket.TokensAt(now)), 0
	}
	return 0, time.Duration(math.Ceil((1-bucket.TokensAt(now))*60/b.perMinute)) * time.Second
}

func (s *Server) throttleARM(c *call) error {
	b := rateLimit{"writes", c.segments[1] + c.principal.getObjectID(), 200, 10 * 60}
	switch c.method {
	case http.MethodGet, http.MethodHead:
		b.name, b.burst, b.perMinute = "reads", 250, 25*60
	case http.MethodDelete:
		b.name = "deletes"
	}
	globalLimit := rateLimit{"global-" + b.name, c.segments[1], 15 * b.burst, 15 * b.perMinute}
	for _, b := range []rateLimit{b, globalLimit} {
		remaining, wait := s.takeToken(b)
		c.responseHeader.Set("x-ms-ratelimit-remaining-subscription-"+b.name, fmt.Sprint(remaining))
		if wait > 0 {
			return newError(http.StatusTooManyRequests, "SubscriptionRequestsThrottled",
				"Number of %s for subscription '%s' exceeded the limit. Please try again after '%.0f' seconds.", b.name,
				c.segments[1], wait.Seconds()).withRetryAfter(wait)
		}
	}
	return nil
}

func (s *Server) throttleCompute(c *call) error {
	var headerValues []string
	for _, b := range s.listComputeLimits(c) {
		remaining, wait := s.takeToken(b)
		headerValues = append(headerValues, fmt.Sprintf("Microsoft.Compute/%s;%d", b.name, remaining))
		c.responseHeader.Set("x-ms-ratelimit-remaining-resource", strings.Join(headerValues, ","))
		if wait > 0 {
			return newError(http.StatusTooManyRequests, "OperationNotAllowed",
				"The server rejected the request because too many requests have been received for this subscription.").
				withDetail("TooManyRequests", `{"operationGroup":%q,"allowedRequestCount":%d}`, b.name,
					b.burst).withRetryAfter(wait)
		}
	}
	return nil
}

func (s *Server) listComputeLimits(c *call) []rateLimit {
	id := resourceID(c.segments)
	if args, isPoll := matchPattern(id, computeRegionPattern+"operations/*"); isPoll {
		return []rateLimit{{"GetOperationResource", args[2], 45, 15},
			{"GetOperationSubscriptionMaximum", args[0] + args[1], 15000, 5000}}
	}
	if _, wide := matchPattern(id, "subscriptions/*/providers/"+typeVM); wide ||
		len(id) == topLevelSegments-1 && id.hasType(typeVM) {
		return []rateLimit{{"HighCostGetSubscriptionMaximum", id.getSubscription(), 900, 300}}
	}
	if _, tags := parseTagScope(id); tags || len(id) < topLevelSegments || !id[:topLevelSegments].hasType(typeVM) {
		return nil
	}
	vm, region := id[:topLevelSegments].String(), id.getSubscription()+s.getRegion(id[:topLevelSegments])
	name := "UpdateVM"
	switch {
	case c.method == http.MethodGet:
		return []rateLimit{{"LowCostGetResource", vm, 36, 12}, {"LowCostGetSubscriptionMaximum", region, 24000, 8000}}
	case c.method == http.MethodDelete,
		id.isNested() && containsFold([]string{"deallocate", "simulateEviction"}, id.getName()):
		name = "DeleteVM"
	case c.method == http.MethodPut && s.findResource(vm) == nil:
		name = "PutVM"
	}
	return []rateLimit{{name + "Resource", vm, 12, 4}, {name + "SubscriptionMaximum", region, 1500, 500}}
}

// getRegion returns a resource's region, or its group's where it does not exist yet.
func (s *Server) getRegion(id resourceID) string {
	if r := s.findResource(id.String()); r != nil {
		return r.getLocation()
	}
	return getString(s.groups[toKey(id.getGroupID())], "location")
}

func (s *Server) throttleNetwork(c *call) error {
	if _, tags := parseTagScope(c.segments); tags ||
		!strings.Contains(toKey(c.getPath()), "/providers/microsoft.network/") {
		return nil
	}
	b := rateLimit{"network writes", c.segments[1], 1000, 1000 / 5}
	if c.method == http.MethodGet {
		b = rateLimit{"network reads", c.segments[1], 10000, 10000 / 5}
	}
	if _, wait := s.takeToken(b); wait > 0 {
		return newRetryableError().withDetail("RetryableErrorDueToTooManyCalls",
			"Subscription %s was used to perform too many calls within last 5 minutes.", c.segments[1]).
			withRetryAfter(wait)
	}
	return nil
}
