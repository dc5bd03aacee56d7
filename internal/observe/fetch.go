package observe

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/cache"
)

// classifyResponse classifies body and err, the result of reading the path that label describes.
func classifyResponse(label string, body json.RawMessage, err error) cache.Response {
	status := azure.GetStatus(err)
	failure := cache.Response{Status: cache.Failed}
	switch {
	case err == nil:
		return cache.Response{Status: cache.Found, Body: body}
	case azure.HasCode(err, "ResourceGroupNotFound"):
		return cache.Response{Status: cache.NotFound, GroupNotFound: true}
	case azure.IsUnknownLocation(err):
		return cache.Response{Status: cache.NotFound, LocationNotFound: true}
	case azure.IsVersionError(err):
	// A 404 for the subscription or the route must not pass for a missing resource.
	case status == http.StatusNotFound &&
		azure.HasCode(err, "ResourceNotFound", "NotFound", "ParentResourceNotFound", "ArtifactNotFound"):
		return cache.Response{Status: cache.NotFound}
	case azure.IsUnregistered(err) || slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}, status):
		failure.Status, failure.AccessDenied = cache.Forbidden, status == http.StatusForbidden
	}
	failure.Err = fmt.Errorf("reading %s failed: %w", label, err)
	return failure
}

// classifyOwnResponse is classifyResponse for the subscription's own resources. A
// provider that is unregistered, which check mode may not change, has none.
func classifyOwnResponse(label string, body json.RawMessage, err error) cache.Response {
	if azure.IsUnregistered(err) {
		return cache.Response{Status: cache.NotFound}
	}
	return classifyResponse(label, body, err)
}

// A resourceRead is every request of one round for one resource.
type resourceRead struct {
	id arm.ID
	// needsBody and needsStatus are true if the plain body and the type's status property are requested.
	needsBody, needsStatus bool
	// expansions are the other requested properties, which only a read by name returns.
	expansions []string
}

// planFetches returns one function for each request of a round.
func (l *Loader) planFetches(ctx context.Context, requests []cache.Request, mayList bool) []func() {
	var fetches []func()
	var reads []*resourceRead
	readsByKey := map[string]*resourceRead{}
	for _, request := range requests {
		id := arm.ParseIDOrZero(request.Path)
		if request.Kind != cache.KindResource || id.IsZero() {
			fetches = append(fetches, func() { l.Store.Put(request, l.fetch(ctx, request)) })
			continue
		}
		key := strings.ToLower(request.Path)
		if readsByKey[key] == nil {
			readsByKey[key] = &resourceRead{id: id}
			reads = append(reads, readsByKey[key])
		}
		switch read := readsByKey[key]; request.Variant {
		case "":
			read.needsBody = true
		case id.GetTypeInfo().StatusProperty:
			read.needsStatus = true
		default:
			read.expansions = append(read.expansions, request.Variant)
		}
	}
	if mayList {
		var scans []listScan
		scans, reads = l.history.chooseScans(reads)
		for _, scan := range scans {
			fetches = append(fetches, func() { l.runScan(ctx, scan) })
		}
	}
	for _, read := range reads {
		fetches = append(fetches, func() { l.fetchByName(ctx, read) })
	}
	return fetches
}

// fetchByName satisfies all requests of read with one GET.
func (l *Loader) fetchByName(ctx context.Context, read *resourceRead) {
	if l.InlinesReferences && len(read.id.GetTypeInfo().InlinedReferences) > 0 && l.fetchWithReferences(ctx, read.id) {
		return
	}
	properties, query := read.expansions, url.Values{}
	if status := read.id.GetTypeInfo().StatusProperty; status != "" {
		properties = append([]string{status}, properties...)
	}
	if len(properties) > 0 {
		query.Set("$expand", strings.Join(properties, ","))
	}
	body, err := l.client.Get(ctx, read.id.String(), query)
	response := classifyOwnResponse(read.id.FormatLabel(), body, err)
	for _, property := range append(properties, "") {
		l.Store.Put(cache.NewExpandedRequest(read.id, property), response)
	}
}

// fetch returns the response to a request that is not for one resource with an ID.
func (l *Loader) fetch(ctx context.Context, request cache.Request) cache.Response {
	switch request.Kind {
	case cache.KindList:
		return l.fetchList(ctx, request)
	case cache.KindBlobTail:
		return l.fetchBlobTail(ctx, request)
	case cache.KindQuery:
		response := l.reusable.Get(request)
		if response.Status == cache.Unknown {
			response = l.fetchQuery(ctx, request.Query)
		}
		if request.Query.Reusable && response.Status != cache.Failed {
			l.reusable.Put(request, response)
		}
		return response
	}
	body, err := l.client.Get(ctx, request.Path, nil)
	return classifyResponse(request.Path, body, err)
}

func (l *Loader) fetchQuery(ctx context.Context, query *cache.QuerySpec) cache.Response {
	addItem, result := query.NewAccumulator()
	itemCount := 0
	for page, err := range l.client.Pages(ctx, query.Path, query.Parameters) {
		if err != nil {
			response := classifyResponse(query.Path, nil, err)
			if query.ListsOwnResources {
				response = classifyOwnResponse("the list "+query.Path, nil, err)
			}
			if query.Advisory && response.Status == cache.Failed && ctx.Err() == nil {
				response.Status = cache.Forbidden
			}
			return response
		}
		for _, item := range page.Items {
			addItem(item)
		}
		itemCount += len(page.Items)
		if query.MinItems > 0 && itemCount >= query.MinItems {
			return cache.Response{Status: cache.Found, Result: result, IsTruncated: page.More}
		}
	}
	return cache.Response{Status: cache.Found, Result: result}
}

func (l *Loader) fetchList(ctx context.Context, request cache.Request) cache.Response {
	response, pageCount := cache.Response{Status: cache.Found}, 0
	var companions listPrefetch
	companions.start(ctx, l, request.Companions)
	defer func() { companions.wait(max(pageCount, 1)) }()
	for page, err := range l.client.Pages(ctx, request.Path, nil) {
		if err != nil {
			return classifyOwnResponse("the list "+request.Path, nil, err)
		}
		pageCount++
		for _, body := range page.Items {
			if id := cache.ParseListItem(request.Path, body).ID; !id.IsZero() {
				response.IDs = append(response.IDs, id)
				l.Store.PutIfAbsent(cache.NewResourceRequest(id), cache.Response{Status: cache.Found, Body: body})
			}
		}
	}
	if len(response.IDs) > 0 && response.IDs[0].GetTypeInfo().IsNumerous {
		l.history.recordPageCount(pageCount)
	}
	return response
}
