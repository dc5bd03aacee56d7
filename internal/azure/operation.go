package azure

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/transport"
)

// Azure's Retry-After on an operation is up to 35 s, longer than most operations take. Polls are sent earlier, and the
// rate limiter delays them when its tokens are exhausted.
const (
	firstPollDelay  = 20 * time.Millisecond
	minPollInterval = 100 * time.Millisecond
	// maxPollInterval keeps an operation within its rate limit (45 polls, plus 15 a minute) for 75 s.
	maxPollInterval = 1400 * time.Millisecond
	// maxFullRatePollers is the number of operations that can be polled at maxPollInterval with over a quarter of
	// Resource Manager's 25 reads a second remaining.
	maxFullRatePollers = 25
)

// getPollInterval returns the delay between polls, which grows with age and operationCount.
func getPollInterval(age time.Duration, operationCount int64) time.Duration {
	interval := min(max(age/3, minPollInterval), maxPollInterval)
	return interval * time.Duration(max(operationCount, maxFullRatePollers)) / maxFullRatePollers
}

// An operation is the asynchronous work that Azure does after it has accepted a mutation.
type operation struct {
	mutation
	client *Client
	// statusURL and resultURL come from Azure-AsyncOperation and Location. If both are empty, the resource is polled.
	statusURL, resultURL string
	// result is the last response from resultURL or from the resource.
	result response
}

// getResultBody returns the body of the final response, or nil if it is empty or the operation failed with err.
func getResultBody(final response, err error) []byte {
	if err != nil || len(final.body) == 0 {
		return nil
	}
	return final.body
}

// waitForOperation polls the operation that the initial response to m started. It returns the resulting resource if
// Azure sent it.
func (c *Client) waitForOperation(ctx context.Context, m mutation, initial response) ([]byte, error) {
	op := &operation{mutation: m, client: c, statusURL: initial.header.Get("Azure-AsyncOperation"),
		resultURL: initial.header.Get("Location")}
	if done, err := op.checkInitialResponse(initial); done {
		return getResultBody(initial, err), err
	}
	c.operationCount.Add(1)
	defer c.operationCount.Add(-1)
	start := time.Now()
	for delay := firstPollDelay; transport.Sleep(ctx, delay) == nil; {
		done, err := op.poll(ctx)
		if done {
			return getResultBody(op.result, err), err
		}
		if err != nil && ctx.Err() == nil {
			return nil, fmt.Errorf("polling failed while Azure was %s %s: %w", m.progressVerb,
				arm.GetLastSegment(m.path), err)
		}
		delay = getPollInterval(time.Since(start), c.operationCount.Load())
	}
	return nil, fmt.Errorf(
		"%w while Azure was still %s %s; the operation continues",
		context.Cause(ctx),
		m.progressVerb,
		arm.GetLastSegment(m.path),
	)
}

// checkInitialResponse reports whether initial already shows a terminal state, and returns the operation's error.
func (op *operation) checkInitialResponse(initial response) (bool, error) {
	state := getProvisioningState(initial.parseBody())
	switch {
	case initial.status == http.StatusAccepted:
		return false, nil
	case op.statusURL != "" || op.resultURL != "":
		return strings.EqualFold(state, "Succeeded"), nil
	case op.method == http.MethodPatch && isFailed(state):
		return true, nil // no operation started, so an earlier one failed
	case state == "":
		return initial.status != http.StatusCreated, nil
	}
	return checkTerminalState(state, initial)
}

// poll sends one status request. If done is true, err is the operation's error; otherwise it is the request's.
func (op *operation) poll(ctx context.Context) (done bool, err error) {
	requestURL := cmp.Or(op.statusURL, op.resultURL)
	if requestURL == "" {
		return op.pollResource(ctx)
	}
	resp, err := sendRequest(ctx, &transport.Call{AllowsEmptyBody: op.statusURL == ""},
		op.client.newSender(http.MethodGet, requestURL))
	status := arm.GetString(resp.parseBody(), "status")
	switch {
	case resp.status == http.StatusForbidden, resp.status == http.StatusNotFound, IsVersionError(err),
		err == nil && op.statusURL != "" && status == "":
		// A role that is scoped to one resource may not read operations, and a region may not serve their version.
		op.statusURL, op.resultURL = "", ""
		return op.pollResource(ctx)
	case op.statusURL == "" && resp.status != 0:
		op.resultURL = cmp.Or(resp.header.Get("Location"), op.resultURL)
		op.result = resp
		return resp.status != http.StatusAccepted, err
	case err != nil:
		return false, err
	}
	return checkTerminalState(status, resp)
}

// pollResource is poll for an operation without a usable URL. For the tags API, whose path has no provisioning
// state, it reads the tagged resource.
func (op *operation) pollResource(ctx context.Context) (done bool, err error) {
	target := route.GetTargetPath(op.path)
	var query url.Values
	if r := route.Parse(target); r.IsVM() && r.Action == "" {
		query = url.Values{"$expand": {"instanceView"}} // contains the cause of a failure
	}
	if op.method == http.MethodDelete {
		op.client.history.recordTime(lastDeleteKey) // a 404 is now expected, not replication lag
	}
	body, err := op.client.Get(ctx, target, query)
	deleting := op.method == http.MethodDelete
	if err != nil {
		if deleting && isResourceNotFound(err) {
			return true, nil
		}
		return false, err
	}
	resp := response{body: body}
	op.result = response{}
	if target == op.path {
		op.result = resp
	}
	state := getProvisioningState(resp.parseBody())
	if deleting && !isFailed(state) {
		return false, nil
	}
	return checkTerminalState(state, resp)
}

// checkTerminalState reports whether state is terminal, and returns the error in resp for a failed state.
func checkTerminalState(state string, resp response) (bool, error) {
	if !isFailed(state) {
		return !isInProgress(state), nil
	}
	failure := resp.parseError()
	failure.Status = http.StatusOK
	for _, status := range arm.GetArray(resp.parseBody(), "properties.instanceView.statuses") {
		if code, found := strings.CutPrefix(arm.GetString(status, "code"), "ProvisioningState/failed/"); found {
			failure.Code, failure.Message = code, arm.GetString(status, "message")
		}
	}
	if failure.Code == "" {
		failure.Code = "Operation" + state
		failure.Message = cmp.Or(failure.Message, "Azure reported no cause. The resource's activity log may have one.")
	}
	return true, failure
}

func getProvisioningState(resource arm.Doc) string {
	return arm.GetString(resource, "properties.provisioningState")
}

func isFailed(state string) bool {
	return arm.ContainsFold([]string{"Failed", "Canceled", "Cancelled"}, state)
}

func isInProgress(state string) bool {
	return state != "" && !isFailed(state) && !strings.EqualFold(state, "Succeeded")
}

// parseBody returns the decoded body, or an empty document if it is not a JSON object.
func (r response) parseBody() arm.Doc {
	doc, _ := arm.Parse(r.body)
	return doc
}
