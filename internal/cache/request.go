// Package cache holds the responses that have been read from Azure, and gives planners a view of them. It does no I/O.
package cache

import (
	"encoding/json"
	"net/url"
	"strings"

	"azure_rm_vm/internal/arm"
)

// Kind is the form of a Request.
type Kind int

const (
	// KindResource reads the body at a path.
	KindResource Kind = iota
	// KindList reads every resource under a path, and stores each as a KindResource too.
	KindList
	// KindQuery reads the items under a path, and stores only the Query's result.
	KindQuery
	// KindBlobTail posts the action at a path, and reads the end of the blob whose signed URL that returns under Variant.
	KindBlobTail
)

// A Request is one read from Azure.
type Request struct {
	Kind Kind
	Path string
	// Variant is a resource's expanded property, or a query's name and parameters.
	Variant string
	// Companions are lists that are loaded concurrently with a KindList.
	Companions []Companion
	// Query is set for KindQuery.
	Query *QuerySpec
}

// A BlobTail is the Result of a KindBlobTail: the content of a blob from Offset.
type BlobTail struct {
	Content []byte
	Offset  int64
}

// A Companion is a list whose items will probably be requested by name.
type Companion struct {
	// Scope has the subscription and the type, and the group for a group's list.
	Scope arm.ID
	// ForStatus selects the subscription's list of the type's status property.
	ForStatus bool
}

// A Key is equal for two requests that differ only in letter case.
type Key struct {
	kind          Kind
	path, variant string
}

// Key returns the request's key in a Store.
func (r Request) Key() Key { return Key{r.Kind, strings.ToLower(r.Path), r.Variant} }

// NewResourceRequest returns the request for the body of id, which an item of a list may satisfy.
func NewResourceRequest(id arm.ID) Request { return Request{Path: id.String()} }

// NewExpandedRequest returns the request for the body of id with a property that Azure returns only with $expand.
func NewExpandedRequest(id arm.ID, property string) Request {
	return Request{Path: id.String(), Variant: property}
}

// NewListRequest returns the request for the resources under path.
func NewListRequest(path string) Request { return Request{Kind: KindList, Path: path} }

// NewResourceRequests returns the requests for those ids that are valid.
func NewResourceRequests(ids ...arm.ID) []Request {
	var requests []Request
	for _, id := range ids {
		if id.Validate() == nil {
			requests = append(requests, NewResourceRequest(id))
		}
	}
	return requests
}

// QuerySpec is the part of a Query that does not depend on its result type.
type QuerySpec struct {
	// Name distinguishes queries that decode the same URL differently.
	Name       string
	Path       string
	Parameters url.Values
	// MinItems, if positive, ends the query with the page that completes this many items.
	MinItems int
	// Advisory is true if a plan can do without the result: no failure of the query fails the plan.
	Advisory bool
	// ListsOwnResources is true for a list of the subscription's resources, which is empty while their provider is unregistered.
	ListsOwnResources bool
	// Reusable is true if one result serves the whole task, also when a target is planned again.
	Reusable bool

	newAccumulator func() (add func(item json.RawMessage), result any)
}

// NewAccumulator returns a function that adds one item to result.
func (q *QuerySpec) NewAccumulator() (add func(item json.RawMessage), result any) {
	return q.newAccumulator()
}

// A Query reduces the items of a list to a T while its pages arrive, so that no large list is kept.
type Query[T any] struct {
	QuerySpec
	// AddItem adds one item to result. It skips an item that it cannot decode.
	AddItem func(result *T, item json.RawMessage)
}

// NewRequest returns the request that loads the query.
func (q Query[T]) NewRequest() Request {
	spec := q.QuerySpec
	spec.newAccumulator = func() (func(json.RawMessage), any) {
		result := new(T)
		return func(item json.RawMessage) { q.AddItem(result, item) }, result
	}
	return Request{Kind: KindQuery, Path: q.Path, Variant: q.Name + "?" + q.Parameters.Encode(), Query: &spec}
}

// A ListItem is the part of a list's item that identifies it.
type ListItem struct {
	// ID is zero if it cannot be determined.
	ID   arm.ID
	Tags arm.Doc
}

// ParseListItem decodes body, an item of the list at path.
func ParseListItem(path string, body json.RawMessage) ListItem {
	var item struct {
		ID, Name string
		Tags     arm.Doc
	}
	_ = json.Unmarshal(body, &item) // A field of another type counts as missing.
	if item.ID == "" && item.Name != "" {
		item.ID = path + "/" + item.Name
	}
	return ListItem{ID: arm.ParseIDOrZero(item.ID), Tags: item.Tags}
}
