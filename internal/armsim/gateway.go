package armsim

import (
	"net/http"
	"strings"
)

// mfaClaims is {"access_token":{"acrs":{"essential":true,"values":["p1"]}}} in base64.
const mfaClaims = "eyJhY2Nlc3NfdG9rZW4iOnsiYWNycyI6eyJlc3NlbnRpYWwiOnRydWUsInZhbHVlcyI6WyJwMSJdfX19"

// A lag is the number of requests that are still answered from the state before a write.
type lag struct {
	remaining  int
	consumerID string // for a release
}

// lags holds the creates and releases that are not visible yet, by resource key.
type lags struct{ created, released map[string]*lag }

func newLags() lags { return lags{created: map[string]*lag{}, released: map[string]*lag{}} }

// takeRequest reports whether l, which may be nil, applies to one more request.
func (l *lag) takeRequest() bool {
	if l == nil || l.remaining <= 0 {
		return false
	}
	l.remaining--
	return true
}

// serveThroughGateway dispatches c with the behaviour of Resource Manager that does not depend on the resource type.
func (s *Server) serveThroughGateway(c *call) (Response, error) {
	if c.principal == nil {
		return s.dispatchRequest(c)
	}
	err := runInOrder(
		func() error { return s.validateMFA(c) },
		func() error { return s.validateServedVersion(c) },
		func() error { return s.applyReplicationLag(c) },
		func() error { return s.applyReleaseLag(c) },
	)
	if err != nil {
		return Response{}, err
	}
	key := toKey(c.getPath())
	existing := s.resources[key]
	if existing != nil && c.method == http.MethodDelete && s.settings.ReleaseLag > 0 {
		s.recordReleases(existing)
	}
	isNew := c.method == http.MethodPut && existing == nil && s.groups[key] == nil
	response, err := s.dispatchRequest(c)
	if isNew && err == nil && s.settings.ReplicationLag > 0 {
		s.lags.created[key] = &lag{remaining: s.settings.ReplicationLag}
	}
	return response, err
}

// validateMFA responds to a user's write with a claims challenge, because no simulated token shows a second factor.
func (s *Server) validateMFA(c *call) error {
	if !s.settings.RequireMFA || c.principal.Username == "" || c.method == http.MethodGet {
		return nil
	}
	c.responseHeader.Set("WWW-Authenticate", `Bearer realm="", authorization_uri="`+s.URL+"/"+Tenant+
		`", error="insufficient_claims", claims="`+mfaClaims+`"`)
	return newError(http.StatusUnauthorized, "RequestDisallowedByAzure", "Resource '%s' was disallowed by Azure: you "+
		"tried to create, update or delete Azure resources without authenticating through MFA.",
		getLastSegment(c.getPath()))
}

// applyReplicationLag rejects c if it addresses or refers to a new resource that this replica does not have yet.
func (s *Server) applyReplicationLag(c *call) error {
	id := resourceID(c.segments)
	if len(s.lags.created) == 0 || len(id) < 4 {
		return nil
	}
	if s.lags.created[toKey(id.getGroupID())].takeRequest() {
		return newNotFound("ResourceGroupNotFound", "Resource group '%s' could not be found.", id.getGroup())
	}
	if len(id) < topLevelSegments {
		return nil
	}
	if s.lags.created[id.toKey()].takeRequest() {
		return newResourceNotFound(id)
	}
	k := s.findKind(id)
	body, err := c.decodeBody()
	if k == nil || err != nil {
		return nil //nolint:nilerr // a request without a body has no references
	}
	for _, l := range k.listLinks(id.String(), body) {
		target := splitPath(l.targetID)
		if !s.lags.created[resourceID(target[:min(len(target), topLevelSegments)]).toKey()].takeRequest() {
			continue
		}
		if k.isNetwork() {
			return newNetworkError("InvalidResourceReference", "Resource %s referenced by resource %s was not found.",
				l.targetID, id)
		}
		return newNotFound("NotFound", "Resource %s not found.", l.targetID)
	}
	return nil
}

// recordReleases starts the lag of everything that consumer refers to, directly or through a cascading delete.
func (s *Server) recordReleases(consumer *resource) {
	for _, l := range consumer.links {
		target := s.findResource(l.targetID)
		if target == nil || !target.kind.isNetwork() {
			continue
		}
		s.lags.released[target.id.toKey()] = &lag{remaining: s.settings.ReleaseLag, consumerID: l.sourceID}
		if consumer.runtime != nil {
			s.recordReleases(target)
		}
	}
}

// applyReleaseLag rejects the delete of a network resource whose consumer was just deleted.
func (s *Server) applyReleaseLag(c *call) error {
	r := s.findResource(c.getPath())
	if c.method != http.MethodDelete || r == nil || len(s.listReferrers(r.id.String())) > 0 {
		return nil
	}
	released := s.lags.released[r.id.toKey()]
	if !released.takeRequest() {
		return nil
	}
	return newNetworkError(r.kind.inUseCode, "Resource %s cannot be deleted because it is in use by the following "+
		"resources: %s.", r.id, released.consumerID)
}

// beginTagOperation responds to a tag write on r with 202 and a Location, as the tags API does for a disk.
// renderTags returns the final body.
func (s *Server) beginTagOperation(c *call, r *resource, renderTags func(*call) Object) (Response, error) {
	r.setProvisioningState("Updating")
	s.beginOperation(c, WriteDisk, r, http.StatusAccepted, nil).renderResult = renderTags
	c.responseHeader.Del("Azure-AsyncOperation")
	return Response{Status: http.StatusAccepted}, nil
}

// hasAsynchronousTags reports whether the tags API responds to c, a request for r, with an operation.
func hasAsynchronousTags(c *call, r *resource) bool {
	return r != nil && strings.EqualFold(r.kind.name, typeDisk) && c.principal != nil && c.method != http.MethodGet
}
