package armsim

import (
	"slices"
	"strings"
)

// A reference is a path in a body that holds the ID of another resource.
type reference struct {
	path       string // [] marks an array
	targetType string // the required type of the target
	permission string // the action that the caller needs on the target
	// allowsAnyRegion allows a target in another region or subscription.
	allowsAnyRegion bool
}

// A link is one instance of a reference in a body.
type link struct {
	*reference
	sourceID string // the referring resource or child
	targetID string
}

func (k *kind) listLinks(id string, body Object) []link {
	var links []link
	for i := range k.references {
		links = k.references[i].collectLinks(links, id, body, k.references[i].path)
	}
	return links
}

func (r *reference) collectLinks(links []link, from string, o Object, path string) []link {
	list, rest, isArray := strings.Cut(path, "[].")
	if !isArray {
		if to := getString(o, path); to != "" {
			links = append(links, link{r, from, to})
		}
		return links
	}
	for _, item := range getObjects(o, list) {
		referrer := from
		if id := getString(item, "id"); isWithinScope(id, from) {
			referrer = id
		}
		links = r.collectLinks(links, referrer, item, rest)
	}
	return links
}

func hasLinkTo(links []link, id string) bool {
	return slices.ContainsFunc(links, func(l link) bool { return strings.EqualFold(l.targetID, id) })
}

// authorizeLinks checks the permissions on every resource that the request references, changed or not, as ARM does.
func (w *write) authorizeLinks() error {
	for _, l := range w.kind.listLinks(w.id.String(), w.sent) {
		if err := w.call.authorizeLinked(l.targetType+"/"+l.permission, l.targetID); err != nil {
			return err
		}
	}
	return nil
}

// validateLinks checks the references that the write adds.
func (w *write) validateLinks() error {
	for _, l := range w.kind.listLinks(w.id.String(), w.body) {
		if w.isUpdate() && hasLinkTo(w.resource.links, l.targetID) {
			continue
		}
		if err := w.validateLink(l); err != nil {
			return err
		}
	}
	return nil
}

func (w *write) validateLink(l link) error {
	id := parseID(l.targetID)
	if id == nil {
		return newBadRequest("LinkedInvalidPropertyId", "Property id '%s' at path '%s' is invalid. Expect fully "+
			"qualified resource Id that start with '/subscriptions/{subscriptionId}' or "+
			"'/providers/{resourceProviderNamespace}/'.", l.targetID, l.path)
	}
	if !id.hasType(l.targetType) {
		return newBadRequest("InvalidRequestFormat",
			"Cannot parse the request.").withDetail("InvalidJsonReferenceWrongType", "Reference Id %s is referencing "+
			"resource of a wrong type. The Id is expected to reference resources of type %s. Path %s.", l.targetID,
			l.targetType, l.path)
	}
	if id.hasType(typeApplication+"/versions") && strings.EqualFold(id.getName(), "latest") {
		id = id.getParent()
	}
	_, target := w.server.findBodyAndOwner(id.String())
	isReachable := target != nil && (l.allowsAnyRegion ||
		target.getLocation() == w.getLocation() && strings.EqualFold(id.getSubscription(), w.id.getSubscription()))
	switch {
	case target == nil && !w.kind.isNetwork():
		return newNotFound("NotFound", "Resource %s not found.", l.targetID)
	case !isReachable:
		return newNetworkError("InvalidResourceReference", "Resource %s referenced by resource %s was not found. "+
			"Please make sure that the referenced resource exists, and that both resources are in the same region.",
			l.targetID, w.id)
	case target.activeOperation != nil && target.kind.isNetwork():
		return newRetryableError().withDetail("ReferencedResourceNotProvisioned", "Cannot proceed with operation "+
			"because resource %s used by resource %s is not in Succeeded state. Resource is in %s state.", l.targetID,
			w.id, getString(target.body, "properties.provisioningState"))
	}
	return nil
}
