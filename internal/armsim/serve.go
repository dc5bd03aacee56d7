package armsim

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"uuid"
)

// maxRequestBytes is ARM's limit on a request's body.
const maxRequestBytes = 4 << 20

// Response is a response before it is encoded. Body is an Object, a []any, raw []byte, or nil for none.
type Response struct {
	Status int
	Header http.Header
	Body   any
}

// A call is a request in progress, from the network or from the direct API.
type call struct {
	method           string
	segments         []string // the path's segments, unescaped
	query            url.Values
	header           http.Header
	payload          []byte
	principal        *Principal // nil for the direct API, which has every permission
	isSynchronous    bool       // operations end before the call returns
	fault            *Fault
	startedOperation *operation
	responseHeader   http.Header
}

func newCall(method string, address *url.URL, header http.Header, payload []byte) *call {
	segments := splitPath(address.EscapedPath())
	for i, segment := range segments {
		segments[i], _ = url.PathUnescape(segment) // EscapedPath is well formed
	}
	return &call{method: method, segments: segments, query: address.Query(), header: header, payload: payload,
		responseHeader: http.Header{}}
}

func (c *call) getPath() string       { return resourceID(c.segments).String() }
func (c *call) getAPIVersion() string { return c.query.Get("api-version") }

func (c *call) hasExpand(label string) bool {
	return containsFold(strings.Split(strings.ReplaceAll(c.query.Get("$expand"), " ", ""), ","), label)
}

func (c *call) decodeBody() (Object, error) {
	var body Object
	if err := json.Unmarshal(c.payload, &body); err != nil || body == nil {
		return nil, newBadRequest("InvalidRequestContent",
			"The request content was invalid and could not be deserialized as a JSON object.")
	}
	return body, nil
}

func respondOK(body any) (Response, error) { return Response{Status: http.StatusOK, Body: body}, nil }

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	payload, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	c := newCall(r.Method, r.URL, r.Header, payload)
	entry := s.traffic.beginEntry(r, c, start)
	request := s.traffic.readEntry(entry)
	c.fault = s.traffic.selectFault(request)
	for _, hook := range s.traffic.before.listValues() {
		hook(request)
	}
	sleepWithContext(r.Context(), s.getSettings().Latency)

	response := s.buildResponse(r.Context(), c)
	for _, hook := range s.traffic.onResponse.listValues() {
		hook(request, &response)
	}
	if c.fault.hasKind(DropBefore, DropAfter, Hang) {
		response.Status = 0
	}
	// The log entry ends first, so that a request caused by this response never overlaps it.
	s.traffic.endEntry(entry, c, response)
	writeResponse(w, r, response, c.fault)
}

func sleepWithContext(ctx context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (s *Server) buildResponse(ctx context.Context, c *call) Response {
	switch {
	case c.fault.hasKind(Hang):
		<-ctx.Done()
		return Response{Header: c.responseHeader}
	case c.fault.hasKind(DropBefore):
		return Response{Header: c.responseHeader}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	response, err := s.handleCall(c)
	if err != nil {
		apiError := toAPIError(err)
		response = Response{Status: apiError.Status, Body: Object{"error": apiError.toObject()}}
		s.setRetryAfter(c, apiError.retryAfter)
	}
	response.Header = c.responseHeader
	response.Header.Set("x-ms-request-id", uuid.New().String())
	response.Header.Set("x-ms-correlation-request-id", uuid.New().String())
	return response
}

func (s *Server) handleCall(c *call) (Response, error) {
	if c.fault.hasKind(Reject) {
		return Response{}, c.fault.toError()
	}
	if c.segments[0] == blobContainer {
		return s.serveBlob(c)
	}
	if !isARM(c) {
		return s.serveRoute(c, listAuthRoutes(), s.rejectUnrouted)
	}
	if err := s.authenticate(c); err != nil {
		return Response{}, err
	}
	return s.serveARM(c)
}

func isARM(c *call) bool {
	return containsFold([]string{"subscriptions", "providers", "tenants", "batch"}, c.segments[0])
}

func (s *Server) setRetryAfter(c *call, wait time.Duration) {
	if wait <= 0 {
		return
	}
	scaled := s.settings.scaleDuration(wait)
	c.responseHeader.Set("Retry-After", strconv.Itoa(int(math.Ceil(scaled.Seconds()))))
	if scaled != wait || wait%time.Second != 0 {
		c.responseHeader.Set("Retry-After-Ms", strconv.FormatInt(scaled.Milliseconds()+1, 10))
	}
}

func writeResponse(w http.ResponseWriter, r *http.Request, response Response, fault *Fault) {
	if response.Status == 0 {
		closeConnection(r)
		return
	}
	maps.Copy(w.Header(), response.Header)
	body, isRaw := response.Body.([]byte)
	if response.Body != nil && !isRaw {
		var err error
		body, err = json.Marshal(response.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	if fault.hasKind(NotJSON) {
		body = []byte("<html><body><h1>Our services aren't available right now</h1></body></html>")
		w.Header().Set("Content-Type", "text/html")
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(response.Status)
	if fault.hasKind(TruncateBody) {
		_, _ = w.Write(body[:len(body)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(body) // the client may have disconnected
}

// closeConnection closes the connection beneath TLS, with every request that shares it.
func closeConnection(r *http.Request) {
	if conn, ok := r.Context().Value(connectionKey{}).(interface{ NetConn() net.Conn }); ok {
		_ = conn.NetConn().Close()
	}
}
