package azure

import (
	"bytes"
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/runcache"
	"azure_rm_vm/internal/azure/transport"
)

const (
	// replicationTimeout is how long after its creation a resource may be missing in another region's replica.
	replicationTimeout = 30 * time.Second
	// releaseTimeout is how long a resource may stay in use after its consumer is gone. For a NIC it is up to 180 s.
	releaseTimeout = 4 * time.Minute
	// lastDeleteKey is the writeHistory key of the latest delete. Any delete may cascade, so it has no ID.
	lastDeleteKey = "delete"
)

// A writeHistory records when the tasks of this run created each resource, and when they last deleted one.
type writeHistory struct {
	cache runcache.Cache
	times sync.Map // of time.Time, for a task without a run cache
}

func (h *writeHistory) recordTime(key string) {
	key, now := strings.ToLower(key), time.Now()
	h.times.Store(key, now)
	h.cache.GetEntry("history", key).Store(now)
}

// getTime returns the time recorded for key, or the zero time.
func (h *writeHistory) getTime(key string) (recorded time.Time) {
	key = strings.ToLower(key)
	if value, found := h.times.Load(key); found {
		return value.(time.Time)
	}
	h.cache.GetEntry("history", key).Load(&recorded)
	return recorded
}

// wasJustCreated reports whether the run created id within replicationTimeout and has deleted nothing since.
func (h *writeHistory) wasJustCreated(id string) bool {
	created := h.getTime(id)
	return time.Since(created) < replicationTimeout && created.After(h.getTime(lastDeleteKey))
}

var resourceIDPattern = regexp.MustCompile(`(?i)/subscriptions/[^\s'",]+`)

// listResourceIDs returns the resource IDs in the messages of err.
func listResourceIDs(err *Error) (ids []string) {
	for _, reason := range err.listReasons() {
		for _, id := range resourceIDPattern.FindAllString(reason.Message, -1) {
			ids = append(ids, strings.TrimRight(id, "."))
		}
	}
	return ids
}

func isResourceNotFound(err error) bool {
	return GetStatus(err) == http.StatusNotFound &&
		HasCode(err, "ResourceNotFound", "NotFound", "ParentResourceNotFound", "ResourceGroupNotFound")
}

// isReplicationLag reports whether err, the result of the zero-based attempt to send req, may only mean that a new
// resource has not been replicated yet.
func (c *Client) isReplicationLag(req request, err *Error, attempt int) bool {
	switch {
	case HasCode(err, "InvalidResourceReference"), req.isCreate && isResourceNotFound(err):
		// The plan has read what the write refers to, which any tool may have just created.
		return attempt < transport.MaxRetries
	case !isResourceNotFound(err):
		return false
	case HasCode(err, "ResourceGroupNotFound"):
		return c.history.wasJustCreated(route.TruncatePath(req.path, route.GroupSegmentCount))
	case HasCode(err, "ParentResourceNotFound"):
		return c.history.wasJustCreated(route.TruncatePath(req.path, route.ResourceSegmentCount))
	case req.body != nil && slices.ContainsFunc(listResourceIDs(err), c.history.wasJustCreated):
		return true
	}
	return c.history.wasJustCreated(route.GetTargetPath(req.path))
}

// isInUse reports whether err rejects a delete because another resource refers to the target.
func isInUse(err error) bool {
	return hasReason(err, func(reason Detail) bool {
		return strings.Contains(reason.Code, "InUse") || strings.HasSuffix(reason.Code, "CannotBeDeleted") ||
			reason.Code == "OperationNotAllowed" && strings.Contains(reason.Message, "attached to")
	})
}

// isReleaseLag reports whether err rejects the delete of path only for consumers that have already released it.
// It reads the consumers that err names. If it can read none, it reports whether the run has just deleted anything.
func (c *Client) isReleaseLag(ctx context.Context, path string, err *Error) bool {
	if !isInUse(err) {
		return false
	}
	isReleased := time.Since(c.history.getTime(lastDeleteKey)) < releaseTimeout
	for _, id := range listResourceIDs(err) {
		consumer := route.TruncatePath(id, route.ResourceSegmentCount)
		if strings.EqualFold(consumer, route.TruncatePath(path, route.ResourceSegmentCount)) {
			continue
		}
		body, readErr := c.Get(ctx, consumer, nil)
		if readErr == nil && hasReference(body, path) {
			return false
		}
		isReleased = isReleased || readErr == nil || isResourceNotFound(readErr)
	}
	return isReleased
}

// hasReference reports whether the resource in body refers to path or to a child of it, and is not being deleted.
func hasReference(body []byte, path string) bool {
	if arm.MatchesString(response{body: body}.parseBody(), "properties.provisioningState", "Deleting") {
		return false
	}
	body, path = bytes.ToLower(body), strings.ToLower(path)
	return bytes.Contains(body, []byte(path+`"`)) || bytes.Contains(body, []byte(path+"/"))
}
