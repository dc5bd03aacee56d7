package cache

import (
	"encoding/json"
	"sync"

	"azure_rm_vm/internal/arm"
)

// Status is the outcome of a Request.
type Status int

const (
	// Unknown means that the request has not been loaded.
	Unknown Status = iota
	// Found means that Azure returned a result.
	Found
	// NotFound means that nothing is at the path.
	NotFound
	// Forbidden means that Azure rejected the request and a retry would not help. The planner handles it.
	Forbidden
	// Failed means that the request failed otherwise, which fails the plan.
	Failed
)

// A Response is Azure's response to a Request.
type Response struct {
	Status Status
	// Body is a resource's JSON. It stays raw, because a fleet's bodies take ten times the memory when decoded.
	Body json.RawMessage
	// IDs are the items of a list.
	IDs []arm.ID
	// Result points to the result of a query.
	Result any
	// IsTruncated is true if a query ended before its last page.
	IsTruncated bool
	// IsDerived is true if Body is a part of an expanded response, or the rest of one. It is never written back.
	IsDerived bool
	// GroupNotFound and LocationNotFound refine NotFound.
	GroupNotFound, LocationNotFound bool
	// AccessDenied refines Forbidden: the status was 403.
	AccessDenied bool
	// Err is the cause of Forbidden or Failed.
	Err error

	decodeShared func() arm.Doc
}

// Decode returns the body, or nil unless the status is Found. The caller must not change it.
func (r Response) Decode() arm.Doc {
	switch {
	case r.decodeShared != nil:
		return r.decodeShared()
	case r.Status != Found:
		return nil
	}
	// A resource that exists and has an unusable body is one with every field missing.
	if doc, err := arm.Parse(r.Body); err == nil && doc != nil {
		return doc
	}
	return arm.Doc{}
}

// A Store holds responses. It is safe for concurrent use, and its zero value is empty.
type Store struct {
	mutex     sync.RWMutex
	responses map[Key]Response
}

// minSharedBodySize is the size from which a body is decoded once for all readers.
// A resource that a whole fleet refers to grows with the fleet.
const minSharedBodySize = 24 << 10

// Put stores the response to request.
func (s *Store) Put(request Request, response Response) { s.put(request, response, true) }

// PutIfAbsent stores the response unless request has one. An item of a list must
// not replace a response by name, which is more recent and may be expanded.
func (s *Store) PutIfAbsent(request Request, response Response) { s.put(request, response, false) }

func (s *Store) put(request Request, response Response, replace bool) {
	if len(response.Body) >= minSharedBodySize {
		response.decodeShared = sync.OnceValue(response.Decode)
	}
	key := request.Key()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.responses == nil {
		s.responses = map[Key]Response{}
	}
	if _, exists := s.responses[key]; replace || !exists {
		s.responses[key] = response
	}
}

// Get returns the response to request, whose status is Unknown if there is none.
func (s *Store) Get(request Request) Response { return s.get(request.Key()) }

func (s *Store) get(key Key) Response {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.responses[key]
}
