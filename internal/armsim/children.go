package armsim

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// assignChildIDs sets the ID and type of each child in body.
func assignChildIDs(k *kind, body Object) {
	for _, collection := range k.children {
		for _, child := range getObjects(body, "properties."+collection) {
			child["id"] = getString(body, "id") + "/" + collection + "/" + getString(child, "name")
			child["type"] = k.name + "/" + collection
			setDefaults(child, Object{"properties": Object{}})
		}
	}
}

func (w *write) validateChildren() error {
	for _, collection := range w.kind.children {
		seen := map[string]bool{}
		for _, child := range getObjects(w.body, "properties."+collection) {
			name := getString(child, "name")
			if err := validateName(name); err != nil {
				return err
			}
			if seen[toKey(name)] {
				return newNetworkError("DuplicateResourceName",
					"Resource %s has two child resources with the same name (%s).", w.id, name)
			}
			seen[toKey(name)] = true
		}
	}
	return w.server.validateChildrenUnused(w.resource, w.body)
}

// validateChildrenUnused returns an error if a child of r, such as a subnet, is in use and missing from next.
// next is nil for the deletion of r.
func (s *Server) validateChildrenUnused(r *resource, next Object) error {
	if next == nil && r.kind.onDelete != nil {
		return nil
	}
	for _, collection := range r.kind.children {
		path := "properties." + collection
		for _, child := range getObjects(r.body, path) {
			id, name := getString(child, "id"), getString(child, "name")
			if len(s.referrers[toKey(id)]) == 0 || findObject(getObjects(next, path), "name", name) != nil {
				continue
			}
			code := "InUseChildResourceCannotBeDeleted"
			if r.kind.name == typeNetwork {
				code = "InUseSubnetCannotBeDeleted"
			}
			return newNetworkError(code, "%s is in use by %s and cannot be deleted.", id, s.listReferrers(id)[0])
		}
	}
	return nil
}

// serveChild handles a request for the children that a network resource stores in its body.
func (s *Server) serveChild(c *call, k *kind, id resourceID) (Response, error) {
	isCollection := len(id)%2 == 1
	writable := !isCollection && !k.hasReadOnlyChildren && (c.method == http.MethodPut || c.method == http.MethodDelete)
	if c.method != http.MethodGet && !writable {
		return s.rejectUnrouted(c)
	}
	if err := s.validateAccess(c, k, id, id.getType()+"/"+permissionVerbs[c.method]); err != nil {
		return Response{}, err
	}
	parent := s.findResource(id[:topLevelSegments].String())
	if parent == nil {
		return Response{}, newResourceNotFound(id[:topLevelSegments])
	}
	path := k.getChildPath(id[topLevelSegments])
	if c.method != http.MethodGet {
		return s.writeChild(c, parent, path, id.getName())
	}
	children := getObjects(s.renderWithETag(c, parent), path)
	if isCollection {
		return respondOK(Object{"value": toArray(children)})
	}
	if child := findObject(children, "name", id.getName()); child != nil {
		return respondOK(child)
	}
	apiError := newNetworkError("NotFound", "Resource %s not found.", id)
	apiError.Status = http.StatusNotFound
	return Response{}, apiError
}

// writeChild puts or deletes one child by writing its parent.
func (s *Server) writeChild(c *call, parent *resource, path, name string) (Response, error) {
	if parent.activeOperation != nil {
		return Response{}, newRetryableError().withDetail("RetryableErrorDueToAnotherOperation",
			"Operation %s (%s) is updating resource %s. The call can be retried in 12 seconds.",
			parent.activeOperation.name, parent.activeOperation.id, parent.id).withRetryAfter(12 * time.Second)
	}
	body := cloneObject(parent.body)
	children := getObjects(body, path)
	index := slices.IndexFunc(children, func(child Object) bool {
		return strings.EqualFold(getString(child, "name"),
			name)
	})
	children, status, err := editChildren(c, children, index, name)
	if err != nil || status == http.StatusNoContent {
		return Response{Status: status}, err
	}
	if index < 0 {
		// The preconditions apply to the child, which does not exist. An existing child has its parent's ETag.
		if err := validatePreconditions(c, nil); err != nil {
			return Response{}, err
		}
		c.header = http.Header{}
	}
	setValue(body, path, toArray(children))
	w, err := s.validateWrite(c, parent.kind, parent.id, body)
	if err != nil {
		return Response{}, err
	}
	rendered, _ := w.commitWrite().Body.(Object)
	if c.method == http.MethodDelete {
		s.setOperationHeaders(c, c.startedOperation, status)
		return Response{Status: status}, nil
	}
	return Response{Status: status, Body: findObject(getObjects(rendered, path), "name", name)}, nil
}

// editChildren applies c to the child at index, which is -1 for a missing one, and returns the response status.
func editChildren(c *call, children []Object, index int, name string) ([]Object, int, error) {
	if c.method == http.MethodDelete {
		if index < 0 {
			return nil, http.StatusNoContent, nil
		}
		return slices.Delete(children, index, index+1), http.StatusAccepted, nil
	}
	child, err := c.decodeBody()
	if err != nil {
		return nil, 0, err
	}
	child["name"] = name
	if index < 0 {
		return append(children, child), http.StatusCreated, nil
	}
	children[index] = child
	return children, http.StatusOK, nil
}
