package armsim

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// validateAccess runs the checks that ARM applies to action on id before the provider receives the request.
func (s *Server) validateAccess(c *call, k *kind, id resourceID, action string) error {
	return cmp.Or(
		c.authorize(action, id.String()),
		s.validateGroupExists(id.getGroupID()),
		s.validateGroupWritable(c, id.getGroupID()),
		k.validateAPIVersion(c),
		s.validateRegistration(c, id.getNamespace()),
		s.validateLocks(c, id.String()),
	)
}

// validateAPIVersion rejects a version that the type never had. VMs, disks and galleries
// share a namespace, but their versions fall on different days of the month.
func (k *kind) validateAPIVersion(c *call) error {
	version := c.getAPIVersion()[:len("2006-01-02")]
	if k.newestVersion == "" || c.principal == nil {
		return nil
	}
	if version <= k.newestVersion && (version < "2022" || version[8:] == k.newestVersion[8:]) {
		return nil
	}
	return newBadRequest("NoRegisteredProviderFound", "No registered resource provider found for API version '%s' "+
		"and type '%s'. The newest supported api-version is '%s'.", c.getAPIVersion(), k.name, k.newestVersion)
}

func (s *Server) validateRegistration(c *call, namespace string) error {
	if c.method == http.MethodGet || !containsFold(s.settings.Unregistered, namespace) {
		return nil
	}
	const message = "The subscription is not registered to use namespace '%s'. See https://aka.ms/rps-not-found for " +
		"how to register subscriptions."
	apiError := newConflict("MissingSubscriptionRegistration", message,
		namespace).withDetail("MissingSubscriptionRegistration", message, namespace)
	apiError.Details[0].Target = namespace
	return apiError
}

func listProviderRoutes() []route {
	return []route{
		{"GET", "subscriptions/*/providers/*", "", (*Server).getProvider},
		{"POST", "subscriptions/*/providers/*/register", "", (*Server).registerProvider},
	}
}

func (s *Server) getProvider(_ *call, args []string) (Response, error) {
	state := "Registered"
	if containsFold(s.settings.Unregistered, args[1]) {
		state = "NotRegistered"
	}
	return respondOK(Object{"id": "/subscriptions/" + args[0] + "/providers/" + args[1], "namespace": args[1],
		"registrationState": state,
		"resourceTypes":     s.listManifestTypes(args[1])})
}

func (s *Server) registerProvider(c *call, args []string) (Response, error) {
	if err := c.authorize(args[1]+"/register/action", "/subscriptions/"+args[0]); err != nil {
		return Response{}, err
	}
	s.settings.Unregistered = slices.DeleteFunc(slices.Clone(s.settings.Unregistered), func(namespace string) bool {
		return strings.EqualFold(namespace, args[1])
	})
	return s.getProvider(c, args)
}

func (s *Server) validateLocks(c *call, id string) error {
	if c.method == http.MethodGet {
		return nil
	}
	deletes := c.method == http.MethodDelete
	for scope, level := range s.settings.Locks {
		if isWithinScope(id, scope) && (deletes || level == ReadOnly) || deletes && isWithinScope(scope, id) {
			return newConflict("ScopeLocked", "The scope '%s' cannot perform %s operation because following scope(s) "+
				"are locked: '%s'. Please remove the lock and try again.", id,
				cmp.Or(permissionVerbs[c.method], "write"), scope)
		}
	}
	return nil
}

// validatePreconditions compares If-Match and If-None-Match with r, which may be nil.
func validatePreconditions(c *call, r *resource) error {
	ifMatch := c.header.Get("If-Match")
	var stale bool
	switch {
	case c.header.Get("If-None-Match") == "*":
		stale = r != nil
	case ifMatch == "":
	case r == nil:
		stale = true
	default:
		stale = ifMatch != "*" && r.getETag() != "" && ifMatch != r.getETag()
	}
	if !stale {
		return nil
	}
	apiError := newError(http.StatusPreconditionFailed, "PreconditionFailed", "Precondition failed.")
	if r != nil && r.kind.isNetwork() {
		return apiError.withDetail(
			"PreconditionFailedEtagMismatch",
			"Etag provided in the request's header %s does not match etag %s of resource %s.",
			ifMatch,
			r.getETag(),
			r.id,
		)
	}
	return apiError
}
