package reconcile

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure/transport"
)

// runWait polls until the latest plan's wait ends, if it has one for this side of the cleanup steps.
func (c *reconciliation[D]) runWait(ctx context.Context, isAfterCleanup bool) error {
	wait := c.wait
	if wait == nil || wait.AfterCleanup != isAfterCleanup {
		return nil
	}
	c.skipReadBack = false
	startTime := time.Now()
	defer func() { c.elapsed += time.Since(startTime) }()
	ctx, cancel := ApplyOperationTimeout(ctx, c.Timeout, c.elapsed)
	defer cancel()
	for pollInterval := 100 * time.Millisecond; ctx.Err() == nil; pollInterval = min(2*pollInterval, maxPollInterval) {
		body, err := c.runner.Client.Get(ctx, wait.Target.String(), url.Values{"$expand": {wait.Expand}})
		if err == nil {
			c.Awaited, err = arm.Parse(body)
		}
		if err != nil {
			return fmt.Errorf("polling failed while waiting for %s: %w", wait.Description, err)
		}
		if isDone, diagnostics := wait.Check(c.Awaited); isDone {
			c.addWarnings(diagnostics.Warnings)
			return diagnostics.Err()
		}
		_ = transport.Sleep(ctx, pollInterval) // the loop's condition handles its error
	}
	return fmt.Errorf("%w while waiting for %s", context.Cause(ctx), wait.Description)
}
