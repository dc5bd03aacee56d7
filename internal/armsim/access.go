package armsim

import (
	"crypto/sha256"
	"crypto/x509"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
	"uuid"
)

// Principal is an identity that can authenticate with each credential that is set.
type Principal struct {
	ClientID      string
	Secret        string
	SecretExpired bool
	// Certificate verifies the client assertions that it signs.
	Certificate *x509.Certificate
	// FederatedTokens are accepted as client assertions. See PipelineToken.
	FederatedTokens    []string
	Username, Password string
	// Managed makes it an identity of the host. The first one is the system-assigned identity.
	Managed bool

	// Grants are its permissions. Nil allows every action at every scope.
	Grants []Grant
	// RejectSubscriptionLists returns 403 for a subscription-wide list, instead of only the readable items.
	RejectSubscriptionLists bool
}

// Grant allows actions, such as "Microsoft.Compute/virtualMachines/start/action" or "*/read",
// on a subscription, group or resource and all below it.
type Grant struct {
	Scope      string
	Actions    []string
	NotActions []string
}

type token struct {
	principal *Principal
	audience  string
	expires   time.Time
}

// AddPrincipal adds a principal. One with the same ClientID and Username is replaced, also for the tokens it holds.
func (s *Server) AddPrincipal(p Principal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.findPrincipal(func(o *Principal) bool {
		return o.ClientID == p.ClientID &&
			o.Username == p.Username
	}); old != nil {
		*old = p
		return
	}
	s.principals = append(s.principals, &p)
}

// Token returns a new ARM token for a principal, as the Azure CLI would, or "" if there is no such principal.
func (s *Server) Token(clientID string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.findPrincipal(func(p *Principal) bool { return p.ClientID == clientID })
	if p == nil {
		return ""
	}
	return s.issueToken(p, Audience)
}

// Tokens returns every access token issued so far, for tests that look for leaks.
func (s *Server) Tokens() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return listSortedKeys(s.tokens)
}

// ExpireTokens makes every token issued so far expire.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tokens {
		t.expires = time.Now()
	}
}

func (s *Server) findPrincipal(test func(*Principal) bool) *Principal {
	if i := slices.IndexFunc(s.principals, test); i >= 0 {
		return s.principals[i]
	}
	return nil
}

func (p *Principal) getObjectID() string { return deriveGUID(p.ClientID + p.Username) }

func deriveGUID(seed string) string {
	digest := sha256.Sum256([]byte(toKey(seed)))
	return uuid.UUID(digest[:16]).String()
}

func (s *Server) issueToken(p *Principal, audience string) string {
	t := &token{principal: p, audience: audience, expires: time.Now().Add(s.settings.TokenLifetime)}
	value := encodeUnsignedJWT(Object{"aud": audience, "appid": p.ClientID, "oid": p.getObjectID(), "tid": Tenant,
		"exp": t.expires.Unix(), "uti": uuid.New().String()})
	s.tokens[value] = t
	return value
}

func (s *Server) authenticate(c *call) error {
	value, bearer := strings.CutPrefix(c.header.Get("Authorization"), "Bearer ")
	t := s.tokens[value]
	if t != nil && c.fault.hasKind(ExpireToken) {
		t.expires = time.Now()
	}
	reject := func(code, format string, args ...any) error {
		c.responseHeader.Set(
			"WWW-Authenticate",
			`Bearer authorization_uri="`+s.URL+"/"+Tenant+`", error="invalid_token"`,
		)
		return newError(http.StatusUnauthorized, code, format, args...)
	}
	switch {
	case !bearer:
		return reject("AuthenticationFailed", "Authentication failed. The 'Authorization' header is missing.")
	case t == nil:
		return reject("InvalidAuthenticationToken", "The access token is invalid.")
	case !containsFold([]string{Audience, s.URL + "/"}, strings.TrimRight(t.audience, "/")+"/"):
		return reject("InvalidAuthenticationTokenAudience",
			"The access token has been obtained for wrong audience or resource '%s'.", t.audience)
	case !time.Now().Before(t.expires):
		return reject("ExpiredAuthenticationToken",
			"The access token expiry UTC time '%s' is earlier than the current UTC time.",
			t.expires.UTC().Format(time.DateTime))
	}
	caller := *t.principal
	c.principal = &caller
	return nil
}

func (g Grant) allowsAction(action string) bool {
	// A * in an action also spans slashes, which path.Match would not let it do.
	flatten := func(s string) string { return strings.ReplaceAll(toKey(s), "/", ":") }
	matches := func(pattern string) bool {
		matched, _ := path.Match(flatten(pattern), flatten(action))
		return matched
	}
	return slices.ContainsFunc(g.Actions, matches) && !slices.ContainsFunc(g.NotActions, matches)
}

func (p *Principal) isUnrestricted() bool { return p == nil || p.Grants == nil }

func (p *Principal) isAllowed(action, scope string) bool {
	return p.isUnrestricted() || slices.ContainsFunc(p.Grants,
		func(g Grant) bool { return isWithinScope(scope, g.Scope) && g.allowsAction(action) })
}

// isAllowedBelow reports whether the action is allowed anywhere inside scope.
func (p *Principal) isAllowedBelow(action, scope string) bool {
	return p.isAllowed(action, scope) || slices.ContainsFunc(p.Grants,
		func(g Grant) bool { return isWithinScope(g.Scope, scope) && g.allowsAction(action) })
}

// hasAccess reports whether the principal has any permission at, above or below scope.
func (p *Principal) hasAccess(scope string) bool {
	return p.isUnrestricted() || slices.ContainsFunc(p.Grants,
		func(g Grant) bool { return isWithinScope(g.Scope, scope) || isWithinScope(scope, g.Scope) })
}

func (p *Principal) newAuthorizationError(action, scope string) error {
	return newError(http.StatusForbidden, "AuthorizationFailed",
		"The client '%s' with object id '%s' does not have authorization to perform action '%s' over scope '%s' or "+
			"the scope is invalid. If access was recently granted, please refresh your credentials.",
		p.ClientID, p.getObjectID(), action, scope)
}

func (c *call) authorize(action, scope string) error {
	if c.principal.isAllowed(action, scope) {
		return nil
	}
	return c.principal.newAuthorizationError(action, scope)
}

// authorizeLinked returns an error unless action is allowed on scope, a resource that the request body references.
func (c *call) authorizeLinked(action, scope string) error {
	if c.principal.isAllowed(action, scope) {
		return nil
	}
	return newError(http.StatusForbidden, "LinkedAuthorizationFailed",
		"The client '%s' has permission to write on scope '%s'; however, it does not have permission to perform "+
			"action(s) '%s' on the linked scope(s) '%s' (respectively) or the linked scope(s) are invalid.",
		c.principal.ClientID, c.getPath(), action, scope)
}
