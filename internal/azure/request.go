package azure

import (
	"context"
	"errors"
	"fmt"
	"time"

	"azure_rm_vm/internal/azure/transport"
)

// maxRecoveryDelay is the longest delay before a retry that waits for a registration or for replication.
const maxRecoveryDelay = 5 * time.Second

// A request addresses the resource, list or action at the unescaped path.
type request struct {
	path string
	send sender
	// version replaces the default API version of path, if it is set.
	version string
	// body is set for a PUT or a PATCH.
	body     any
	isCreate bool
}

// sendWithRecovery sends req and returns the final response. It recovers from a rejected API version, an
// unregistered provider (except in check mode) and replication lag.
func (c *Client) sendWithRecovery(ctx context.Context, req request, call *transport.Call) (response, error) {
	for attempt, retryCount := 0, 0; ; attempt++ {
		resp, err := c.sendWithVersionFallback(ctx, req, call)
		apiError, ok := errors.AsType[*Error](err)
		switch {
		case !ok:
			return resp, err
		case IsUnregistered(err) && !c.checkMode && retryCount < transport.MaxRetries:
			// A region accepts requests before the whole subscription is registered, or shortly after.
			isPending, registerErr := c.registerProvider(ctx, req.path, apiError)
			if registerErr != nil {
				return resp, fmt.Errorf("%w. %w", err, registerErr)
			}
			if !isPending {
				retryCount++
			}
		case c.isReplicationLag(req, apiError, retryCount):
			retryCount++
		default:
			return resp, err
		}
		if cause := transport.Sleep(ctx, min(transport.GetBackoff(attempt), maxRecoveryDelay)); cause != nil {
			// err is not wrapped: a 404 that was still being retried does not prove that the resource is missing.
			return response{}, fmt.Errorf("%w while waiting to retry after: %s", cause, err.Error())
		}
	}
}
