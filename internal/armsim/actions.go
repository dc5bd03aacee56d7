package armsim

import (
	"cmp"
	"net/http"
)

// An action is a request to RESOURCE/name, such as a POST of start or a GET of instanceView.
type action struct {
	resourceType, name string
	// method defaults to POST.
	method string

	// operation is the long-running operation. Without one, the action completes synchronously with status.
	operation Operation
	status    int
	// validate, if set, rejects the request before anything changes.
	validate func(r *resource) error
	// run changes the resource when the operation ends, and returns its failure, if any.
	run func(s *Server, r *resource) *Error

	// handle replaces the four fields above, for an action that reads the request or returns a body.
	// It may call runAction.
	handle func(s *Server, c *call, r *resource) (Response, error)
}

// bindActions returns actions with their resourceType set.
func bindActions(resourceType string, actions ...action) []action {
	for i := range actions {
		actions[i].resourceType = resourceType
	}
	return actions
}

func formatActionKey(method, pathType string) string { return method + " " + toKey(pathType) }

// indexActions returns the registry's actions by formatActionKey.
func indexActions() map[string]action {
	actions := map[string]action{}
	for _, a := range listActions() {
		actions[formatActionKey(cmp.Or(a.method, http.MethodPost), a.resourceType+"/"+a.name)] = a
	}
	return actions
}

// serveAction authorizes and runs a on the resource with the given id.
func (s *Server) serveAction(c *call, id resourceID, a action) (Response, error) {
	permission := a.resourceType + "/" + a.name + selectValue(c.method == http.MethodGet, "/read", "/action")
	if err := s.validateAccess(c, s.findKind(id), id, permission); err != nil {
		return Response{}, err
	}
	switch r := s.findResource(id.String()); {
	case r == nil:
		return Response{}, newResourceNotFound(id)
	case a.handle != nil:
		return a.handle(s, c, r)
	default:
		return s.runAction(c, r, a)
	}
}

// runAction validates a, then runs it on r or begins its operation.
func (s *Server) runAction(c *call, r *resource, a action) (Response, error) {
	preempts := a.operation == DeallocateVM && r.activeOperation != nil && r.activeOperation.isStalled
	if err := r.validateIdle(); err != nil && !preempts {
		return Response{}, err
	}
	if a.validate != nil {
		if err := a.validate(r); err != nil {
			return Response{}, err
		}
	}
	if preempts {
		s.preemptOperation(r.activeOperation)
	}
	r.updateETag()
	if a.operation == "" {
		if failure := a.run(s, r); failure != nil {
			return Response{}, failure
		}
		return Response{Status: a.status}, nil
	}
	r.setProvisioningState("Updating")
	s.beginOperation(c, a.operation, r, http.StatusAccepted, func(failure *Error) *Error {
		if failure != nil {
			return failure
		}
		return a.run(s, r)
	})
	return Response{Status: http.StatusAccepted}, nil
}
