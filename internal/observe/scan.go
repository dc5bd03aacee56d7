package observe

import (
	"bytes"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/cache"
)

// minReadsForList is the number of reads by name from which a list of unknown length is tried.
const minReadsForList = 10

// A listScan pages through a list for resources that could also be read by name.
type listScan struct {
	// scope has the list's subscription and type, and its group if it is a group's list.
	scope arm.ID
	// forStatus is true if it is the list of the type's status property.
	forStatus bool
	targets   []arm.ID
	// pageLimit is the number of pages that it may read before it has found a target.
	pageLimit int
}

func (s listScan) getKey() cache.Key { return s.newRequest(s.scope.GetListPath()).Key() }

func (s listScan) newRequest(path string) cache.Request {
	if s.forStatus {
		return cache.Request{Path: path, Variant: s.scope.GetTypeInfo().StatusProperty}
	}
	return cache.Request{Path: path}
}

// scanHistory records the lists that have been scanned. What one did not
// return is requested next in a narrower list, and then by name.
type scanHistory struct {
	mutex     sync.Mutex
	exhausted map[cache.Key]bool
	// pageCount is the length of a complete list of a numerous type. The other such lists are about as long.
	pageCount int
}

func (h *scanHistory) recordPageCount(pageCount int) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.pageCount = pageCount
}

func (h *scanHistory) markExhausted(scan listScan) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.exhausted == nil {
		h.exhausted = map[cache.Key]bool{}
	}
	h.exhausted[scan.getKey()] = true
}

func (h *scanHistory) countExhausted() int { return len(h.exhausted) }

// chooseScans splits reads into scans and the remaining reads by name. It runs between rounds, so it takes no lock.
func (h *scanHistory) chooseScans(reads []*resourceRead) (scans []listScan, byName []*resourceRead) {
	isByName := map[arm.ID]bool{}
	// A read by name returns the status too, so the bodies are decided first.
	for _, forStatus := range []bool{false, true} {
		var ids []arm.ID
		for _, read := range reads {
			isByName[read.id] = isByName[read.id] || len(read.expansions) > 0
			if !isByName[read.id] && (forStatus && read.needsStatus || !forStatus && read.needsBody) {
				ids = append(ids, read.id)
			}
		}
		chosen, remaining := h.chooseLists(ids, forStatus)
		scans = append(scans, chosen...)
		for _, id := range remaining {
			isByName[id] = true
		}
	}
	return scans, slices.DeleteFunc(reads, func(read *resourceRead) bool { return !isByName[read.id] })
}

func (h *scanHistory) chooseLists(ids []arm.ID, forStatus bool) (scans []listScan, remaining []arm.ID) {
	tryScan := func(group string, targets []arm.ID) bool {
		scope := arm.ID{Subscription: targets[0].Subscription, Group: group, Type: targets[0].Type}
		scan := listScan{scope, forStatus, targets, max(1+len(targets)/minReadsForList, h.pageCount)}
		shouldList := len(targets) >= minReadsForList
		if h.pageCount > 0 {
			shouldList = len(targets) > h.pageCount
		}
		if !shouldList || !scope.GetTypeInfo().IsNumerous || h.exhausted[scan.getKey()] {
			return false
		}
		scans = append(scans, scan)
		return true
	}
	for _, ofType := range groupBy(ids, func(id arm.ID) string { return id.Subscription + id.Type }) {
		groups := groupBy(ofType, func(id arm.ID) string { return id.Group })
		// Only the subscription's list returns the status.
		if (len(groups) > 1 || forStatus) && tryScan("", ofType) {
			continue
		}
		for _, inGroup := range groups {
			if forStatus || !tryScan(inGroup[0].Group, inGroup) {
				remaining = append(remaining, inGroup...)
			}
		}
	}
	return scans, remaining
}

func groupBy(ids []arm.ID, getKey func(arm.ID) string) [][]arm.ID {
	groups := map[string][]arm.ID{}
	for _, id := range ids {
		key := strings.ToLower(getKey(id))
		groups[key] = append(groups[key], id)
	}
	return slices.Collect(maps.Values(groups))
}

func (l *Loader) runScan(ctx context.Context, scan listScan) {
	remaining := make(map[string]bool, len(scan.targets))
	for _, id := range scan.targets {
		remaining[id.Key()] = true
	}
	response := l.scanPages(ctx, scan, remaining, func(pageCount int) bool {
		// Each further page must save at least two reads by name.
		return len(remaining) == 0 || pageCount >= scan.pageLimit+(len(scan.targets)-len(remaining))/2
	})
	if len(remaining) > 0 {
		l.history.markExhausted(scan)
	}
	if response.Status != cache.Unknown {
		for path := range remaining {
			l.Store.PutIfAbsent(scan.newRequest(path), response)
		}
	}
}

// scanPages stores every item that it passes, and deletes it from remaining. It
// returns the response for all that remain, or Unknown if the list is inconclusive.
func (l *Loader) scanPages(
	ctx context.Context,
	scan listScan,
	remaining map[string]bool,
	shouldStop func(pageCount int) bool,
) cache.Response {
	path, info, query := scan.scope.GetListPath(), scan.scope.GetTypeInfo(), url.Values{}
	if scan.forStatus {
		query.Set(info.StatusListParameter, "true")
	}
	// Only a group's list proves that a resource is missing: the subscription's omits what may not be read.
	pageCount, isComplete := 0, scan.scope.Group != ""
	for page, err := range l.client.Pages(ctx, path, query) {
		if err != nil {
			response := classifyOwnResponse("the list "+path, nil, err)
			if response.GroupNotFound || azure.IsUnregistered(err) || response.Status == cache.Failed {
				return response
			}
			return cache.Response{}
		}
		for _, body := range page.Items {
			id := cache.ParseListItem(path, body).ID
			isComplete = isComplete && !id.IsZero()
			// The list can omit a status.
			if !scan.forStatus || bytes.Contains(body, []byte(info.StatusMarker)) {
				l.Store.PutIfAbsent(scan.newRequest(id.String()), cache.Response{Status: cache.Found, Body: body})
				delete(remaining, id.Key())
			}
		}
		pageCount++
		if page.More && shouldStop(pageCount) {
			return cache.Response{}
		}
	}
	l.history.markExhausted(scan)
	if isComplete {
		return cache.Response{Status: cache.NotFound}
	}
	return cache.Response{}
}
