// Package transport sends the requests for authentication and Resource Manager. It handles connections, root
// certificates, retries and the wire log.
package transport

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

// attemptTimeout is slightly longer than Resource Manager's 60 s timeout for a provider.
const attemptTimeout = 70 * time.Second

// A Config holds the settings that all pipelines of one task share.
type Config struct {
	Transport policy.Transporter
	UserAgent string
	// Log is nil when there is no wire log.
	Log *Log
}

// BuildOptions returns the options for an SDK client with policies, outermost first. Retry replaces the SDK's retries.
func (c Config) BuildOptions(detail LogDetail, policies ...policy.Policy) policy.ClientOptions {
	options := policy.ClientOptions{
		Transport:       c.Transport,
		Retry:           policy.RetryOptions{MaxRetries: -1, TryTimeout: attemptTimeout},
		PerCallPolicies: slices.Concat([]policy.Policy{PolicyFunc(c.setHeaders)}, policies),
	}
	if c.Log != nil {
		options.PerRetryPolicies = []policy.Policy{c.Log.newPolicy(detail)}
	}
	return options
}

func (c Config) setHeaders(req *policy.Request) (*http.Response, error) {
	header := req.Raw().Header
	// The SDK truncates ApplicationID to 24 characters.
	tokens := strings.FieldsFunc(c.UserAgent+" "+header.Get("User-Agent"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	header.Set("User-Agent", strings.Join(tokens, " "))
	return req.Next()
}

// PolicyFunc adapts a function to a pipeline policy.
type PolicyFunc func(*policy.Request) (*http.Response, error)

// Do calls f.
func (f PolicyFunc) Do(req *policy.Request) (*http.Response, error) { return f(req) }

// An UnsentError is a failure that occurred before the request was sent, so the server cannot have applied it.
type UnsentError struct {
	Err error
	// Final is true if a retry would fail in the same way.
	Final bool
}

func (e *UnsentError) Error() string { return e.Err.Error() }
func (e *UnsentError) Unwrap() error { return e.Err }

// FormatOrigin returns the normalized scheme, host and port of u.
func FormatOrigin(u *url.URL) string {
	port := u.Port()
	if port == "" && u.Scheme == "https" {
		port = "443"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// GetBody returns the body of resp, which the pipeline has already read.
func GetBody(resp *http.Response) []byte {
	body, _ := runtime.Payload(resp)
	return body
}

// Sleep waits for d. If ctx is done first, it returns the cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
