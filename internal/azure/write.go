package azure

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/transport"
)

// A Request is a PUT or a PATCH.
type Request struct {
	Method, Path string
	Body         any
	// IfMatch is the ETag that the resource must still have.
	IfMatch string
	// IfNoneMatch is true if the resource must not exist yet.
	IfNoneMatch bool
	// AtMostOnce is true for the create of a uniquely named resource whose operation must not be repeated. After a
	// lost response the request is sent again only if the resource does not exist.
	AtMostOnce bool
}

// An Outcome is the result of a write. It is also valid when an error is returned.
type Outcome struct {
	// Accepted is true if Azure accepted the write, or may have because a response was lost.
	Accepted bool
	// Body is the resulting resource, if a response of the operation contained it. Otherwise it is nil.
	Body json.RawMessage
}

// Write sends the request and returns when its operation has ended. On a 412
// the caller reads and plans again.
func (c *Client) Write(ctx context.Context, r Request) (Outcome, error) {
	if r.Method != http.MethodPut && r.Method != http.MethodPatch {
		return Outcome{}, fmt.Errorf("cannot write %s with the method %q", r.Path, r.Method)
	}
	requestURL, err := route.BuildURL(c.session.Cloud.Endpoint, r.Path, nil)
	if err != nil {
		return Outcome{}, err
	}
	m := mutation{
		path: r.Path, body: r.Body, isCreate: r.IfNoneMatch, send: c.newSender(r.Method, requestURL, r.prepare),
		method: r.Method, progressVerb: "updating", conditional: r.IfMatch != "",
	}
	if m.isCreate {
		m.progressVerb = "creating"
	}
	if r.AtMostOnce {
		m.isAtMostOnce, m.checkApplied = true, func() (bool, error) { return c.checkExists(ctx, r.Path) }
	}
	outcome, err := c.sendAndPoll(ctx, m)
	if m.isCreate && err == nil {
		c.history.recordTime(r.Path)
	}
	return outcome, err
}

func (c *Client) checkExists(ctx context.Context, path string) (bool, error) {
	_, err := c.Get(ctx, path, nil)
	if isResourceNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (r Request) prepare(req *policy.Request) error {
	if r.IfMatch != "" {
		req.Raw().Header.Set("If-Match", r.IfMatch)
	}
	if r.IfNoneMatch {
		req.Raw().Header.Set("If-None-Match", "*")
	}
	return runtime.MarshalAsJSON(req, r.Body)
}

// A mutation is a request that may start an operation on the resource at path.
type mutation struct {
	request
	method string
	// progressVerb completes "Azure was still ...".
	progressVerb string
	// checkApplied, if set, reports whether a non-idempotent request took effect, so that it is not repeated.
	checkApplied func() (bool, error)
	// conditional is true if the request has If-Match, so that a retry cannot overwrite a concurrent write.
	conditional bool
	// isAtMostOnce is true if a failed operation is never retried.
	isAtMostOnce bool
}

// mayRetryAfter reports whether err, the failure of the mutation's operation, is transient. Compute cancels an
// operation in favour of a newer one: the retry then fails with 412, and the caller plans again.
func (m mutation) mayRetryAfter(err error) bool {
	return !m.isAtMostOnce && GetStatus(err) == http.StatusOK &&
		(isBusy(err) || m.conditional && HasCode(err, "OperationPreempted"))
}

// sendAndPoll sends m and waits for its operation to end.
func (c *Client) sendAndPoll(ctx context.Context, m mutation) (Outcome, error) {
	var outcome Outcome
	for attempt := 0; ; attempt++ {
		call := &transport.Call{AllowsEmptyBody: true, CheckApplied: m.checkApplied}
		initial, err := c.sendWithRecovery(ctx, m.request, call)
		outcome.Accepted = outcome.Accepted || call.MayHaveApplied
		switch {
		case m.method == http.MethodDelete && (initial.status == http.StatusNoContent || isResourceNotFound(err)):
			return outcome, nil
		case errors.Is(err, transport.ErrAlreadyApplied):
			initial = response{status: http.StatusAccepted}
		case err != nil:
			return outcome, err
		}
		outcome.Accepted = true
		outcome.Body, err = c.waitForOperation(ctx, m, initial)
		if !m.mayRetryAfter(err) || attempt == transport.MaxRetries ||
			transport.Sleep(ctx, transport.GetBackoff(attempt)) != nil {
			return outcome, err
		}
	}
}
