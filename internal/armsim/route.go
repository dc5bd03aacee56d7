package armsim

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// NoRoute is the error code, with status 501, for a request that the simulator does not implement.
const NoRoute = "ArmsimHasNoRoute"

// A handler receives in args the segment that each * of its route's pattern matched.
type handler func(s *Server, c *call, args []string) (Response, error)

type route struct {
	method     string
	pattern    string
	permission string // the required action, if any
	handle     handler
}

const computeRegionPattern = "subscriptions/*/providers/Microsoft.Compute/locations/*/"

// serveRoute passes c to the first of routes that matches it, or else to fallback.
func (s *Server) serveRoute(c *call, routes []route, fallback func(*call) (Response, error)) (Response, error) {
	for _, r := range routes {
		if r.method != c.method {
			continue
		}
		args, matched := matchPattern(c.segments, r.pattern)
		if !matched {
			continue
		}
		if r.permission != "" {
			if err := c.authorize(r.permission, c.getPath()); err != nil {
				return Response{}, err
			}
		}
		return r.handle(s, c, args)
	}
	return fallback(c)
}

func (s *Server) rejectUnrouted(c *call) (Response, error) {
	s.unrouted = append(s.unrouted, c.method+" "+c.getPath())
	return Response{}, newError(http.StatusNotImplemented, NoRoute, "The simulator does not implement %s %s.", c.method,
		c.getPath())
}

// Unrouted returns the requests that found no route since it was last called.
func (s *Server) Unrouted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.unrouted
	s.unrouted = nil
	return requests
}

var apiVersionFormat = regexp.MustCompile(`^\d{4}-\d\d-\d\d(-[a-zA-Z]+)?$`)

func newMissingAPIVersion() error {
	return newBadRequest("MissingApiVersionParameter",
		"The api-version query parameter (?api-version=) is required for all requests.")
}

// serveARM handles an authenticated ARM call.
func (s *Server) serveARM(c *call) (Response, error) {
	if err := s.validateRequest(c); err != nil {
		return Response{}, err
	}
	response, err := s.serveThroughGateway(c)
	if c.startedOperation != nil {
		s.scheduleOperation(c.startedOperation, c.isSynchronous)
	}
	return response, err
}

func (s *Server) validateRequest(c *call) error {
	isInvalidSegment := func(segment string) bool {
		return segment == "" || segment == "." || segment == ".." || strings.Contains(segment, "/")
	}
	switch {
	case c.getAPIVersion() == "":
		return newMissingAPIVersion()
	case !apiVersionFormat.MatchString(c.getAPIVersion()):
		return newBadRequest("InvalidApiVersionParameter", "The api-version '%s' is invalid.", c.getAPIVersion())
	case slices.ContainsFunc(c.segments, isInvalidSegment):
		return newBadRequest("BadRequest", "The request URL '%s' is invalid.", c.getPath())
	case len(c.segments) < 2 || !strings.EqualFold(c.segments[0], "subscriptions"):
		return nil
	case !containsFold(s.subscriptions, c.segments[1]):
		return newNotFound("SubscriptionNotFound", "The subscription '%s' could not be found.", c.segments[1])
	case c.principal != nil && len(c.payload) > 0 && !hasPrefixFold(c.header.Get("Content-Type"), "application/json"):
		return newError(http.StatusUnsupportedMediaType, "UnsupportedMediaType",
			"The content media type '%s' is not supported. Only 'application/json' is supported.",
			c.header.Get("Content-Type"))
	}
	return s.throttleRequest(c)
}

func (s *Server) dispatchRequest(c *call) (Response, error) {
	if scope, found := parseTagScope(c.segments); found {
		return s.serveTags(c, scope)
	}
	return s.serveRoute(c, s.routes, s.serveResource)
}

// serveResource handles a resource, a collection, a child stored in its parent's body, or an action.
func (s *Server) serveResource(c *call) (Response, error) {
	id := resourceID(c.segments)
	if args, isList := matchPattern(id, "subscriptions/*/providers/*/*"); isList && c.method == http.MethodGet {
		return s.listInSubscription(c, args)
	}
	if _, isInGroup := matchPattern(id[:min(5, len(id))], "subscriptions/*/resourceGroups/*/providers"); !isInGroup {
		return s.rejectUnrouted(c)
	}
	if k := s.findKind(id); k != nil {
		return s.serveKind(c, k, id)
	}
	if a, found := s.actions[formatActionKey(c.method, id.getType())]; found && len(id)%2 == 1 {
		return s.serveAction(c, id[:len(id)-1], a)
	}
	if len(id) > topLevelSegments && len(id) <= topLevelSegments+2 {
		if k := s.findKind(id[:topLevelSegments]); k != nil && containsFold(k.children, id[topLevelSegments]) {
			return s.serveChild(c, k, id)
		}
	}
	return s.rejectUnrouted(c)
}

func (s *Server) serveKind(c *call, k *kind, id resourceID) (Response, error) {
	isCollection := len(id)%2 == 1
	if permissionVerbs[c.method] == "" || isCollection && c.method != http.MethodGet {
		return s.rejectUnrouted(c)
	}
	if err := s.validateAccess(c, k, id, k.name+"/"+permissionVerbs[c.method]); err != nil {
		return Response{}, err
	}
	switch {
	case isCollection:
		return s.listCollection(c, k, id)
	case c.method == http.MethodGet:
		return s.getResource(c, id)
	case c.method == http.MethodDelete:
		return s.deleteResource(c, id)
	}
	sent, err := c.decodeBody()
	if err != nil {
		return Response{}, err
	}
	return s.writeResource(c, k, id, sent)
}

// permissionVerbs maps a method to the last segment of the action that it requires.
var permissionVerbs = map[string]string{"GET": "read", "PUT": "write", "PATCH": "write", "DELETE": "delete"}
