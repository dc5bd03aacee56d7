package armsim

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"uuid"
)

// A write is a PUT or PATCH under validation. Nothing is stored until every check has passed.
type write struct {
	server   *Server
	call     *call
	kind     *kind
	id       resourceID
	resource *resource
	current  Object // nil for a create
	sent     Object
	body     Object // the body to store

	// effects run once the write is accepted, before its response is built.
	effects []func()
	// onComplete runs when its operation ends, and may turn a success into a failure.
	onComplete func(failure *Error) *Error
	// editResponseBody edits the body of its response.
	editResponseBody func(body Object)
}

func (w *write) isUpdate() bool      { return w.current != nil }
func (w *write) isPatch() bool       { return w.call.method == http.MethodPatch }
func (w *write) getLocation() string { return normalizeRegion(getString(w.body, "location")) }

func (w *write) hasChanged(path string) bool {
	return w.isUpdate() && !isEquivalent(getValue(w.current, path), getValue(w.body, path))
}

func (w *write) isClaimedByOther(claim string) bool {
	referrer := w.server.claims[claim]
	return referrer != nil && referrer != w.resource
}

func (w *write) addEffect(effect func()) { w.effects = append(w.effects, effect) }

func (s *Server) writeResource(c *call, k *kind, id resourceID, sent Object) (Response, error) {
	w, err := s.validateWrite(c, k, id, sent)
	if err != nil {
		return Response{}, err
	}
	return w.commitWrite(), nil
}

func (s *Server) validateWrite(c *call, k *kind, id resourceID, sent Object) (*write, error) {
	r := s.findResource(id.String())
	if r == nil && c.method == http.MethodPatch {
		return nil, newResourceNotFound(id)
	}
	preconditionErr := selectValue(k.ignoresPreconditions, nil, validatePreconditions(c, r))
	if err := cmp.Or(
		s.validateParentExists(id),
		preconditionErr,
		r.validateIdle(),
		s.validateModel(c, k, sent),
	); err != nil {
		return nil, err
	}
	w := &write{server: s, call: c, kind: k, id: s.canonicalizeID(k, id), resource: r, sent: sent}
	if r == nil {
		w.resource = &resource{id: w.id, kind: k}
	} else {
		w.id, w.current = r.id, r.body
	}
	w.composeBody()
	return w, runInOrder(
		w.authorizeLinks,
		w.validateEnvelope,
		w.applyPolicy,
		w.prepareBody,
		w.validateHibernatedAttachment,
	)
}

// canonicalizeID returns id with its keywords in Azure's spelling. Names keep the caller's case.
func (s *Server) canonicalizeID(k *kind, id resourceID) resourceID {
	canonical := slices.Clone(id)
	canonical[0], canonical[2], canonical[4] = "subscriptions", "resourceGroups", "providers"
	for i, segment := range strings.Split(k.name, "/") {
		canonical[max(5, 4+2*i)] = segment
	}
	return canonical
}

func (s *Server) validateParentExists(id resourceID) error {
	if id.isNested() && s.findResource(id.getParent().String()) == nil {
		return newNotFound("ParentResourceNotFound", "Failed to perform the operation on resource(s) of type '%s', "+
			"because the parent resource '%s' could not be found.", id.getType(), id.getParent())
	}
	return nil
}

// composeBody builds the new body: a PUT replaces, a PATCH merges, and Network's PATCH accepts only tags.
func (w *write) composeBody() {
	switch {
	case w.kind.name == typeVM && w.isUpdate():
		w.body = composeVM(w)
	case !w.isPatch():
		w.body = mergePatch(nil, w.sent)
		deletePaths(w.body, w.kind.derivedPaths...)
		w.retainOmittedCollections()
	case w.kind.isNetwork():
		w.body = cloneObject(w.current)
	default:
		w.body = mergePatch(cloneObject(w.current), w.sent)
	}
	if tags, sent := w.sent["tags"].(Object); sent {
		w.body["tags"] = mergePatch(nil, tags)
	}
	w.body["id"], w.body["name"], w.body["type"] = w.id.String(), w.id.getName(), w.kind.name
	copyPaths(w.body, w.current, "etag")
	if w.kind.isNetwork() {
		setValue(w.body, "properties.resourceGuid",
			cmp.Or(getString(w.current, "properties.resourceGuid"), uuid.New().String()))
		assignChildIDs(w.kind, w.body)
	}
}

var resourceNamePattern = regexp.MustCompile(`^[a-zA-Z0-9]([\w.-]{0,78}\w)?$`)

func validateName(name string) error {
	if resourceNamePattern.MatchString(name) {
		return nil
	}
	return newNetworkError("InvalidResourceName", "Resource name %s is invalid. The name can be up to 80 characters "+
		"long. It must begin with a word character, and it must end with a word character or with '_'. The name may "+
		"contain word characters or '.', '-', '_'.", name)
}

func (w *write) validateEnvelope() error {
	if w.isUpdate() && getString(w.body, "location") != "" && w.getLocation() != w.resource.getLocation() {
		return newConflict("InvalidResourceLocation", "The resource '%s' already exists in location '%s' in resource "+
			"group '%s'. A resource with the same name cannot be created in location '%s'. Please select a new "+
			"resource name.", w.id.getName(), w.resource.getLocation(), w.id.getGroup(), w.getLocation())
	}
	if !w.isPatch() && !hasValue(w.sent, "location") {
		return validateRegion("")
	}
	if err := validateTags(w.body["tags"]); err != nil {
		return err
	}
	if w.isUpdate() {
		copyPaths(w.body, w.current, "location")
		return nil
	}
	w.body["location"] = w.getLocation()
	if err := cmp.Or(validateRegion(w.getLocation()),
		validateZones(w.getLocation(), getStrings(w.body, "zones"))); err != nil {
		return err
	}
	if w.kind.validateName != nil {
		return w.kind.validateName(w.id.getName())
	}
	return validateName(w.id.getName())
}

// applyPolicy runs the policies on the new body. A write to a child, such as a subnet, has no tags to evaluate.
func (w *write) applyPolicy() error {
	if len(w.call.segments) > len(w.id) {
		return w.server.applyCustomPolicy(w.id.String(), w.body)
	}
	return w.server.applyPolicy(w.id.String(), w.body)
}

func (w *write) prepareBody() error {
	switch {
	case w.isPatch() && w.kind.isNetwork():
		return nil
	case w.kind.name == typeVM:
		return w.kind.prepare(w) // it validates its links itself, after it has normalized them
	}
	if err := runInOrder(w.validateChildren, w.validateLinks); err != nil || w.kind.prepare == nil {
		return err
	}
	return w.kind.prepare(w)
}

func (w *write) commitWrite() Response {
	s, r := w.server, w.resource
	name, state, status := w.kind.updateOperation, "Updating", http.StatusOK
	if !w.isUpdate() {
		name, state, status = w.kind.createOperation, cmp.Or(w.kind.createState, state), http.StatusCreated
	}
	status = cmp.Or(w.kind.writeStatus, status)
	s.saveResource(r, w.body)
	r.updateETag()
	for _, effect := range w.effects {
		effect()
	}
	if name == "" || w.isPatch() && w.kind.isNetwork() {
		state = "Succeeded"
	} else if op := s.beginOperation(w.call, name, r, status, w.onComplete); name == WriteNIC && op.isImmediate() {
		state = "Succeeded"
	}
	r.setProvisioningState(state)
	body := s.renderWithETag(w.call, r)
	if w.editResponseBody != nil {
		w.editResponseBody(body)
	}
	return Response{Status: status, Body: body}
}

// validateIdle returns an error while an operation is in progress on r, which may be nil.
func (r *resource) validateIdle() error {
	switch {
	case r == nil || r.activeOperation == nil:
		return nil
	case r.kind.isNetwork():
		return newConflict("AnotherOperationInProgress", "Another operation on this or dependent resource is in "+
			"progress. To retrieve status of the operation use uri: %s.", r.activeOperation.statusURL)
	case r.activeOperation.name == r.kind.deleteOperation:
		return newNotAllowed("The operation is not allowed on '%s' since it is marked for deletion. You can only "+
			"retry the Delete operation (or wait for an ongoing one to complete).", r.id.getName())
	}
	return newNotAllowed("The operation is not allowed on '%s' since another operation is in progress on it.",
		r.id.getName())
}
