package armsim

import (
	"cmp"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"
)

const tagsSuffix = "providers/Microsoft.Resources/tags/default"

func validateTags(value any) error {
	tags, isObject := value.(Object)
	if value != nil && !isObject {
		return newBadRequest("InvalidRequestContent",
			"The request content was invalid and could not be deserialized: tags must be an object.")
	}
	if len(tags) > 50 {
		return newBadRequest("InvalidTag", "Too many tags on the resource/resource group. Requested tag count - "+
			"'%d'. Maximum number of tags allowed - '50'.", len(tags))
	}
	seen := map[string]bool{}
	for name, value := range tags {
		content, isString := value.(string)
		switch {
		case !isString:
			return newBadRequest("InvalidRequestContent", "The request content was invalid and could not be "+
				"deserialized: the value of tag '%s' is not a string.", name)
		case strings.TrimSpace(name) == "" || hasReservedCharacters(name):
			return newBadRequest("InvalidTagNameCharacters",
				`The tag names '%s' have reserved characters '<,>,%%,&,\,?,/' or control characters.`, name)
		case utf8.RuneCountInString(name) > 512:
			return newBadRequest("InvalidTagNameLength", "The tag name '%s' is longer than 512 characters.", name)
		case utf8.RuneCountInString(content) > 256:
			return newBadRequest("InvalidTagValueLength",
				"Tag value too large. The value of tag '%s' exceeded the maximum length of 256 characters.", name)
		case seen[toKey(name)]:
			return newBadRequest("DuplicateTagName",
				"The tag name '%s' appears more than once. Tag names are case-insensitive.", name)
		}
		seen[toKey(name)] = true
	}
	return nil
}

// hasReservedCharacters reports whether name is invalid. Prefixes under which Azure stores resource IDs are exempt.
func hasReservedCharacters(name string) bool {
	return !hasPrefixFold(name, "hidden") && !hasPrefixFold(name, "link") &&
		(strings.ContainsAny(name, `<>%&\?/`) || strings.ContainsFunc(name, unicode.IsControl))
}

// wrapProviderError wraps err as the tags API does: as JSON in the message of a ProviderError.
func wrapProviderError(err error) error {
	if err == nil {
		return nil
	}
	apiError := toAPIError(err)
	body, _ := encodeBody(Object{"error": apiError.toObject()})
	return newError(apiError.Status, "ProviderError", "%s", body)
}

// parseTagScope returns the group or resource that a path of the tags API addresses.
func parseTagScope(segments []string) (resourceID, bool) {
	split := len(segments) - 4
	if split < 4 {
		return nil, false
	}
	_, found := matchPattern(segments[split:], tagsSuffix)
	return segments[:split], found
}

func (s *Server) serveTags(c *call, scope resourceID) (Response, error) {
	verb := permissionVerbs[c.method]
	if verb == "" {
		return s.rejectUnrouted(c)
	}
	if !c.principal.isAllowed(scope.getType()+"/"+verb, scope.String()) {
		if err := c.authorize("Microsoft.Resources/tags/"+verb, scope.String()); err != nil {
			return Response{}, err
		}
	}
	if err := cmp.Or(s.validateGroupExists(scope.getGroupID()), s.validateLocks(c, scope.String())); err != nil {
		return Response{}, err
	}
	r, body := s.findResource(scope.String()), s.groups[scope.toKey()]
	if r != nil {
		body = r.body
	}
	if body == nil {
		return Response{}, newResourceNotFound(scope)
	}
	if c.method != http.MethodGet {
		if err := s.writeTags(c, r, body); err != nil {
			return Response{}, err
		}
	}
	renderTags := func(*call) Object {
		return Object{
			"id": getString(body, "id") + "/" + tagsSuffix, "name": "default", "type": "Microsoft.Resources/tags",
			"properties": Object{"tags": cloneObject(getObject(body, "tags"))},
		}
	}
	switch {
	case hasAsynchronousTags(c, r):
		return s.beginTagOperation(c, r, renderTags)
	case c.method == http.MethodDelete:
		return respondOK(nil)
	}
	return respondOK(renderTags(c))
}

// writeTags changes the tags in the body of a resource, or of a group where r is nil.
func (s *Server) writeTags(c *call, r *resource, body Object) error {
	tags, err := applyTagRequest(c, cloneObject(getObject(body, "tags")))
	if err != nil {
		return err
	}
	next := cloneObject(body)
	next["tags"] = tags
	if err := cmp.Or(validateTags(tags), wrapProviderError(r.validateIdle()),
		s.applyPolicy(getString(body, "id"), next)); err != nil {
		return err
	}
	body["tags"] = next["tags"]
	if r != nil {
		r.updateETag()
	}
	return nil
}

func applyTagRequest(c *call, tags Object) (Object, error) {
	if c.method == http.MethodDelete {
		return Object{}, nil
	}
	request, err := c.decodeBody()
	if err != nil {
		return nil, err
	}
	sent := getObject(request, "properties.tags")
	switch {
	case sent == nil:
		return nil, newBadRequest("InvalidRequestContent", "The request content must have properties.tags.")
	case c.method == http.MethodPut, matchesString(request, "operation", "Replace"):
		return sent, nil
	case matchesString(request, "operation", "Merge"):
		for name := range sent {
			deleteFold(tags, name)
		}
		return mergePatch(tags, sent), validateTags(sent)
	case matchesString(request, "operation", "Delete"):
		for name, value := range tags {
			for named, only := range sent {
				if strings.EqualFold(name, named) && (only == nil || only == "" || only == value) {
					delete(tags, name)
				}
			}
		}
		return tags, nil
	}
	return nil, newBadRequest("InvalidRequestContent",
		"The tags operation '%s' is not one of Merge, Replace and Delete.", getString(request, "operation"))
}
