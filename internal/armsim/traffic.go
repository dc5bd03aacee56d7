package armsim

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Request is an entry of the request log.
type Request struct {
	Method string
	Path   string
	Query  url.Values
	Header http.Header
	Body   []byte
	Proto  string
	// SignIn is true for every request that is not ARM's: cloud metadata, OpenID documents and tokens.
	SignIn bool
	// Poll is true for a read of an operation's status or result.
	Poll  bool
	Start time.Time

	// The fields below are set with the response.
	End      time.Time
	Status   int    // 0 if no response was sent
	Code     string // the ARM error code, if any
	ClientID string // the principal of its token
}

// IsWrite reports whether the request asks ARM to change something.
func (r Request) IsWrite() bool {
	return !r.SignIn && r.Path != batchPath && r.Method != http.MethodGet && r.Method != http.MethodHead
}

// JSON returns the body as an object, or nil if it is none.
func (r Request) JSON() Object {
	var body Object
	if json.Unmarshal(r.Body, &body) != nil {
		return nil
	}
	return body
}

func (r Request) String() string { return r.Method + " " + r.Path }

// traffic holds the log, the faults and the hooks of requests from the network.
type traffic struct {
	mu         sync.Mutex
	log        []*Request
	faults     hookList[*Injection]
	before     hookList[func(Request)]
	onResponse hookList[func(Request, *Response)]
	after      hookList[func(Request)]
}

func (t *traffic) beginEntry(r *http.Request, c *call, start time.Time) *Request {
	entry := &Request{
		Method: r.Method, Path: c.getPath(), Query: r.URL.Query(), Header: r.Header, Body: c.payload,
		Proto: r.Proto, SignIn: !isARM(c), Poll: isPoll(c), Start: start,
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log = append(t.log, entry)
	return entry
}

func (t *traffic) readEntry(entry *Request) Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *entry
}

func (t *traffic) endEntry(entry *Request, c *call, response Response) {
	t.mu.Lock()
	entry.End, entry.Status = time.Now(), response.Status
	if body, ok := response.Body.(Object); ok {
		entry.Code = getString(body, "error.code")
	}
	if c.principal != nil {
		entry.ClientID = c.principal.ClientID
	}
	t.mu.Unlock()
	for _, hook := range t.after.listValues() {
		hook(t.readEntry(entry))
	}
}

// Requests returns the log, in the order of arrival.
func (s *Server) Requests() []Request {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	requests := make([]Request, len(s.traffic.log))
	for i, entry := range s.traffic.log {
		requests[i] = *entry
	}
	return requests
}

// ARMRequests returns the log without authentication requests.
func (s *Server) ARMRequests() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return r.SignIn })
}

// Writes returns the requests that asked ARM to change something, rejected ones included.
func (s *Server) Writes() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return !r.IsWrite() })
}

// ResetLog empties the log.
func (s *Server) ResetLog() {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.log = nil
}

// CountRounds counts round trips: the longest chain of requests in which each began after the one
// before had ended. It needs enough Latency for parallel requests to overlap.
func CountRounds(requests []Request) int {
	byEnd := slices.SortedFunc(slices.Values(requests), func(a, b Request) int { return a.End.Compare(b.End) })
	var roundCount int
	var reached time.Time
	for _, r := range byEnd {
		if !r.End.IsZero() && !r.Start.Before(reached) {
			roundCount, reached = roundCount+1, r.End
		}
	}
	return roundCount
}

// Before runs hook when a request arrives, until remove is called. Like the other hooks it
// may block, may call the Server, and runs for several requests at once.
func (s *Server) Before(hook func(Request)) (remove func()) { return s.traffic.before.addValue(hook) }

// OnResponse runs hook after a request is applied. The hook may edit the response.
func (s *Server) OnResponse(hook func(Request, *Response)) (remove func()) {
	return s.traffic.onResponse.addValue(hook)
}

// After runs hook with each finished entry of the log, before its response is sent.
func (s *Server) After(hook func(Request)) (remove func()) { return s.traffic.after.addValue(hook) }

// A hookList holds values that are used without holding its lock.
type hookList[T any] struct {
	mu      sync.Mutex
	entries []*T
}

func (r *hookList[T]) addValue(value T) (remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries = append(r.entries, &value)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.entries = slices.DeleteFunc(r.entries, func(entry *T) bool { return entry == &value })
	}
}

func (r *hookList[T]) listValues() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	values := make([]T, len(r.entries))
	for i, entry := range r.entries {
		values[i] = *entry
	}
	return values
}
