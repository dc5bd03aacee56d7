package resource

import (
	"encoding/json"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
)

// SelectFields returns the values at the dotted paths of doc, each under its last key in snake case.
// A missing value is null, and tags are those of GetUserTags.
func SelectFields(doc any, paths ...string) map[string]any {
	fields := make(map[string]any, len(paths))
	for _, path := range paths {
		key := path[strings.LastIndex(path, ".")+1:]
		fields[formatSnakeCase(key)] = convertField(key, arm.Get(doc, path))
	}
	if _, hasTags := fields["tags"]; hasTags {
		body, _ := doc.(arm.Doc)
		fields["tags"] = GetUserTags(body)
	}
	return fields
}

// NewItemsQuery returns the query for the decoded items of the list at path.
func NewItemsQuery(path string) cache.Query[[]any] {
	return cache.Query[[]any]{Name: "items", Path: path, AddItem: func(items *[]any, item json.RawMessage) {
		// An item that does not decode still counts, as one with every field missing.
		doc, _ := arm.Parse(item)
		*items = append(*items, doc)
	}}
}
