package observe

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
)

// omitInlined returns prefetch without the resources whose type the response to another of its requests inlines.
func omitInlined(prefetch []cache.Request) []cache.Request {
	var inlinedTypes []string
	for _, request := range prefetch {
		inlinedTypes = slices.AppendSeq(
			inlinedTypes,
			maps.Values(arm.ParseIDOrZero(request.Path).GetTypeInfo().InlinedReferences),
		)
	}
	return slices.DeleteFunc(prefetch, func(request cache.Request) bool {
		return arm.ContainsFold(inlinedTypes, arm.ParseIDOrZero(request.Path).Type)
	})
}

// fetchWithReferences reads id with the references of its type expanded, and stores each inlined resource
// as if it had been read by name. It reports false if Azure rejects the request, which a plain read may pass.
func (l *Loader) fetchWithReferences(ctx context.Context, id arm.ID) bool {
	references := slices.Sorted(maps.Keys(id.GetTypeInfo().InlinedReferences))
	body, err := l.client.Get(ctx, id.String(), url.Values{"$expand": {strings.Join(references, ",")}})
	response := classifyOwnResponse(id.FormatLabel(), body, err)
	if response.Status == cache.Forbidden {
		return false
	}
	if doc := response.Decode(); doc != nil {
		for _, reference := range references {
			l.extractInlined(doc, strings.Split(reference, "/"))
		}
		response = newDerivedResponse(doc)
	}
	l.Store.Put(cache.NewResourceRequest(id), response)
	return true
}

// extractInlined stores the resources that the property names keys lead to under node, and reduces each to a reference.
func (l *Loader) extractInlined(node any, keys []string) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			l.extractInlined(item, keys)
		}
	case arm.Doc:
		if len(keys) > 0 {
			l.extractInlined(arm.Get(node, "properties."+keys[0]), keys[1:])
			return
		}
		// A reference that came back unexpanded is read by name when a planner needs it.
		id := arm.ParseIDOrZero(arm.GetString(node, "id"))
		if !id.IsZero() && node["etag"] != nil && node["location"] != nil && node["properties"] != nil {
			l.Store.PutIfAbsent(cache.NewResourceRequest(id), newDerivedResponse(node))
		}
		reference := arm.ApplyEdits(nil, []arm.Edit{
			{Path: arm.ParsePath("id"), Value: node["id"]},
			{Path: arm.ParsePath("properties.deleteOption"), Value: arm.Get(node, "properties.deleteOption")},
		})
		clear(node)
		maps.Copy(node, reference)
	}
}

func newDerivedResponse(doc arm.Doc) cache.Response {
	body, err := json.Marshal(doc)
	if err != nil {
		return cache.Response{Status: cache.Failed, Err: err}
	}
	return cache.Response{Status: cache.Found, Body: body, IsDerived: true}
}
