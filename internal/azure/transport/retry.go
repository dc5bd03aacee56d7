package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// MaxRetries is the number of retries after transient errors.
const MaxRetries = 6

const (
	firstBackoff = 150 * time.Millisecond
	// maxBackoff is the interval at which a VM's write bucket gains a token.
	maxBackoff = 15 * time.Second
)

// ErrAlreadyApplied is returned when Call.CheckApplied shows that a request whose response was lost took effect.
var ErrAlreadyApplied = errors.New("the request was applied, but its response was lost")

// Retry is the retry policy. It retries throttled requests and busy resources until the context is done, and transient
// errors MaxRetries times. The SDK's policy has one counter for both.
type Retry struct {
	// ParseError returns the error in an error response.
	ParseError func(*http.Response) error
	// IsBusy, if set, reports whether such an error is caused by another operation in progress.
	IsBusy func(error) bool
	// IsPermanent, if set, reports whether such an error is final although its status is 429.
	IsPermanent func(error) bool
	// TransientStatuses lists the statuses to retry in addition to 408 and 5xx.
	TransientStatuses []int
	// SOAP disables retries of XML responses. A federated user authenticates through WS-Trust, which rejects a
	// password with a 500, and retries would lock the account.
	SOAP bool
}

// A Call is the state that the sender of one request shares with Retry.
type Call struct {
	// AllowsEmptyBody is true if a 200 without a body is valid.
	AllowsEmptyBody bool
	// CheckApplied, if set, is called before a retry when MayHaveApplied is true. If it returns true, the request ends
	// with ErrAlreadyApplied.
	CheckApplied func() (bool, error)
	// MayHaveApplied is set by Retry after a failed attempt that the server may have applied.
	MayHaveApplied bool
}

type callKey struct{}

// WithCall attaches call to the request that is sent with the returned context.
func WithCall(ctx context.Context, call *Call) context.Context {
	return context.WithValue(ctx, callKey{}, call)
}

// A retryDecision describes a failed attempt.
type retryDecision struct {
	reason           error
	final            bool          // a retry would fail too
	unlimitedRetries bool          // does not count against MaxRetries
	mayHaveApplied   bool          // the server may have applied the request
	minDelay         time.Duration // from Retry-After
}

// Do sends req until it gets a final response, the retries are exhausted or the context is done.
func (r Retry) Do(req *policy.Request) (*http.Response, error) {
	ctx := req.Raw().Context()
	call, ok := ctx.Value(callKey{}).(*Call)
	if !ok {
		call = &Call{}
	}
	for attempt, failureCount := 0, 0; ; attempt++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		resp, err := req.Next()
		decision := r.classifyAttempt(call, resp, err)
		if decision == nil {
			return resp, nil
		}
		call.MayHaveApplied = call.MayHaveApplied || decision.mayHaveApplied
		if !decision.unlimitedRetries {
			failureCount++
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, fmt.Errorf("%w while waiting for %s", context.Cause(ctx), req.Raw().URL.Host)
		case decision.final:
			return nil, decision.reason
		case failureCount > MaxRetries:
			return nil, fmt.Errorf("gave up after %d attempts: %w", attempt+1, decision.reason)
		}
		if err := decision.waitBeforeRetry(ctx, attempt); err != nil {
			return nil, err
		}
		if err := call.checkBeforeRetry(); err != nil {
			return nil, err
		}
	}
}

func (c *Call) checkBeforeRetry() error {
	if !c.MayHaveApplied || c.CheckApplied == nil {
		return nil
	}
	applied, err := c.CheckApplied()
	if applied {
		return ErrAlreadyApplied
	}
	return err
}

// classifyAttempt returns nil if resp is a final response, whether a success or an error.
func (r Retry) classifyAttempt(call *Call, resp *http.Response, err error) *retryDecision {
	if unsent, ok := errors.AsType[*UnsentError](err); ok {
		return &retryDecision{reason: err, final: unsent.Final}
	}
	if err != nil {
		return &retryDecision{reason: err, mayHaveApplied: true}
	}
	status, retryAfter := resp.StatusCode, parseRetryAfter(resp.Header)
	switch {
	case r.SOAP && strings.Contains(resp.Header.Get("Content-Type"), "xml"):
		return nil
	case status == http.StatusTooManyRequests && r.IsPermanent != nil && r.IsPermanent(r.ParseError(resp)):
		return nil
	case status == http.StatusTooManyRequests:
		return &retryDecision{reason: r.ParseError(resp), unlimitedRetries: true, minDelay: retryAfter}
	case status >= 500 || status == http.StatusRequestTimeout || slices.Contains(r.TransientStatuses, status):
		throttled := status == http.StatusServiceUnavailable && retryAfter > 0
		return &retryDecision{reason: r.ParseError(resp), unlimitedRetries: throttled, mayHaveApplied: true,
			minDelay: retryAfter}
	case status/100 == 3:
		return &retryDecision{final: true,
			reason: fmt.Errorf("blocked a redirect from %s to %q, which would send credentials there",
				resp.Request.URL.Host, redactSignatures(resp.Header.Get("Location")))}
	case hasInvalidBody(call, resp):
		// This includes a 404: a proxy's error page does not prove that the resource is missing.
		return &retryDecision{mayHaveApplied: status < 300,
			reason: fmt.Errorf("the response from %s (HTTP %d) is not JSON. Check whether a proxy intercepts it",
				resp.Request.URL.Host, status)}
	case status >= 400 && r.IsBusy != nil && r.IsBusy(r.ParseError(resp)):
		return &retryDecision{reason: r.ParseError(resp), unlimitedRetries: true, minDelay: retryAfter}
	}
	return nil
}

func hasInvalidBody(call *Call, resp *http.Response) bool {
	body := GetBody(resp)
	if len(body) == 0 {
		return resp.StatusCode == http.StatusOK && !call.AllowsEmptyBody
	}
	return !json.Valid(body)
}

func (d *retryDecision) waitBeforeRetry(ctx context.Context, attempt int) error {
	if deadline, ok := ctx.Deadline(); ok && d.minDelay > max(0, time.Until(deadline)) {
		return fmt.Errorf("Retry-After is %s, which exceeds the remaining time. Try again later, "+
			"or raise operation_timeout: %w",
			d.minDelay.Round(time.Second), d.reason)
	}
	if err := Sleep(ctx, max(d.minDelay, GetBackoff(attempt))); err != nil {
		return fmt.Errorf("%w while waiting to retry after: %w", err, d.reason)
	}
	return nil
}

// GetBackoff returns the delay after the zero-based attempt, with 20% jitter so that forks do not collide again.
func GetBackoff(attempt int) time.Duration {
	delay := min(firstBackoff<<min(attempt, 10), maxBackoff)
	return delay*4/5 + rand.N(delay*2/5)
}

// parseRetryAfter returns the delay in the same headers that the SDK reads, preferring those in milliseconds.
func parseRetryAfter(header http.Header) time.Duration {
	precise := cmp.Or(header.Get("Retry-After-Ms"), header.Get("x-ms-retry-after-ms"))
	if milliseconds, err := strconv.ParseInt(precise, 10, 32); err == nil {
		return time.Duration(milliseconds) * time.Millisecond
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}
