package cache

import (
	"cmp"
	"iter"
	"maps"
	"strings"

	"azure_rm_vm/internal/arm"
)

// A Reader is a planner's view of a Store. A request missing from the store has the status
// Unknown and is recorded as a miss. The loader fetches all misses in one round and runs
// the planner again, so a planner continues with independent branches after a miss.
type Reader struct {
	store *Store
	// docs are the bodies that have been decoded.
	docs map[Key]arm.Doc
	log  *accessLog
	// planned holds the bodies that an overlay replaces, and written the resources that its steps rewrite.
	planned map[Key]arm.Doc
	written map[string]bool
}

// An accessLog is shared by a Reader and its overlays.
type accessLog struct {
	misses []Request
	err    error
}

// NewReader returns a Reader for one pass of a planner.
func NewReader(store *Store) *Reader {
	return &Reader{store: store, docs: map[Key]arm.Doc{}, log: &accessLog{}}
}

// ListMisses returns the requests that the store lacked. It is for the engine, not for planners.
func (r *Reader) ListMisses() []Request { return r.log.misses }

// Err returns the first failure of a read that the plan needs.
func (r *Reader) Err() error { return r.log.err }

// GetResponse returns the response to request. Failed fails the plan; Forbidden is the caller's to handle.
func (r *Reader) GetResponse(request Request) Response { return r.getResponse(request, request.Key()) }

func (r *Reader) getResponse(request Request, key Key) Response {
	response := r.store.get(key)
	switch response.Status {
	case Unknown:
		r.log.misses = append(r.log.misses, request)
	case Failed:
		r.log.err = cmp.Or(r.log.err, response.Err)
	}
	return response
}

// RequireResponse is GetResponse for a request whose status Forbidden also fails the plan.
func (r *Reader) RequireResponse(request Request) Response {
	response := r.GetResponse(request)
	r.log.err = cmp.Or(r.log.err, response.Err)
	return response
}

// GetBody returns the decoded body for request, or nil unless it was found. The caller must not change it.
func (r *Reader) GetBody(request Request) arm.Doc {
	key := request.Key()
	if doc, isPlanned := r.planned[key]; isPlanned {
		return doc
	}
	doc, isDecoded := r.docs[key]
	if !isDecoded {
		doc = r.getResponse(request, key).Decode()
		r.docs[key] = doc
	}
	return doc
}

// GetStatus returns the status of the resource id. The zero ID is NotFound.
func (r *Reader) GetStatus(id arm.ID) Status {
	if id.IsZero() {
		return NotFound
	}
	return r.GetResponse(NewResourceRequest(id)).Status
}

// IsMissing reports whether the resource id is known not to exist.
func (r *Reader) IsMissing(id arm.ID) bool { return r.GetStatus(id) == NotFound }

// GetResource returns the body of id, or nil unless it was found.
func (r *Reader) GetResource(id arm.ID) arm.Doc {
	if id.IsZero() {
		return nil
	}
	return r.GetBody(NewResourceRequest(id))
}

// RequireResource is GetResource for a resource whose status Forbidden fails the plan.
func (r *Reader) RequireResource(id arm.ID) arm.Doc {
	doc := r.GetResource(id)
	if doc == nil && !id.IsZero() {
		r.RequireResponse(NewResourceRequest(id))
	}
	return doc
}

// RequireResourceWithStatus is RequireResource with the type's status property, which items of a list omit.
func (r *Reader) RequireResourceWithStatus(id arm.ID) arm.Doc {
	doc, property := r.RequireResource(id), id.GetTypeInfo().StatusProperty
	if property == "" || arm.Get(doc, "properties."+property) != nil || r.IsMissing(id) {
		return doc
	}
	status := arm.Get(r.GetBody(NewExpandedRequest(id, property)), "properties."+property)
	if status == nil || doc == nil {
		return doc
	}
	properties := arm.Doc{property: status}
	maps.Copy(properties, arm.GetObject(doc, "properties"))
	doc = maps.Clone(doc)
	doc["properties"] = properties
	if key := NewResourceRequest(id).Key(); r.planned[key] == nil {
		r.docs[key] = doc
	}
	return doc
}

// RequireList returns the IDs of the resources under path. The status Forbidden fails the plan.
func (r *Reader) RequireList(path string) []arm.ID {
	return r.RequireResponse(NewListRequest(path)).IDs
}

// RunQuery returns the result of query, which is the zero value unless the response's status is Found.
func (r *Reader) RunQuery[T any](query Query[T]) (T, Response) {
	response := r.GetResponse(query.NewRequest())
	if result, found := response.Result.(*T); found {
		return *result, response
	}
	return *new(T), response
}

// RequireQuery is RunQuery for a query whose status Forbidden fails the plan.
func (r *Reader) RequireQuery[T any](query Query[T]) T {
	result, response := r.RunQuery(query)
	r.log.err = cmp.Or(r.log.err, response.Err)
	return result
}

// ListLoadedResources returns every body that this pass has decoded.
func (r *Reader) ListLoadedResources() iter.Seq[arm.Doc] { return maps.Values(r.docs) }

// WithOverlay returns a second Reader, in which planned replaces the bodies at
// its paths and IsWritten reports writtenPaths. It shares the misses of r.
func (r *Reader) WithOverlay(planned map[string]arm.Doc, writtenPaths []string) *Reader {
	overlay := &Reader{store: r.store, docs: r.docs, log: r.log, planned: map[Key]arm.Doc{}, written: map[string]bool{}}
	for path, doc := range planned {
		overlay.planned[Request{Path: path}.Key()] = doc
	}
	for _, path := range writtenPaths {
		overlay.written[strings.ToLower(path)] = true
	}
	return overlay
}

// IsWritten reports whether a step of the overlay creates, updates or invalidates the resource id.
func (r *Reader) IsWritten(id arm.ID) bool { return len(r.written) > 0 && r.written[id.Key()] }
