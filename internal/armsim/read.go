package armsim

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
)

func newResourceNotFound(id resourceID) error {
	return newNotFound("ResourceNotFound", "The Resource '%s' under resource group '%s' was not found. For more "+
		"details please go to https://aka.ms/ARMResourceNotFoundFix", strings.Join(id[5:], "/"), id.getGroup())
}

// renderResource returns the response body of r, which shares no memory with the store.
func (s *Server) renderResource(c *call, r *resource) Object {
	body := cloneObject(r.body)
	if r.kind.render != nil {
		r.kind.render(s, c, r, body)
	}
	for _, collection := range r.kind.children {
		for _, child := range getObjects(body, "properties."+collection) {
			copyPaths(child, body, "etag", "properties.provisioningState")
		}
	}
	return body
}

// renderWithETag returns the response body of r, and sets the ETag header.
func (s *Server) renderWithETag(c *call, r *resource) Object {
	if r.getETag() != "" {
		c.responseHeader.Set("ETag", r.getETag())
	}
	return s.renderResource(c, r)
}

func (s *Server) getResource(c *call, id resourceID) (Response, error) {
	r := s.findResource(id.String())
	if r == nil {
		return Response{}, newResourceNotFound(id)
	}
	if r.runtime != nil && c.query.Get("$expand") != "" && !c.hasExpand("instanceView") && !c.hasExpand("userData") &&
		!c.hasExpand("resiliencyView") {
		return Response{}, newInvalidValue("$expand")
	}
	return respondOK(s.renderWithETag(c, r))
}

func (s *Server) listCollection(c *call, k *kind, path resourceID) (Response, error) {
	if len(path) > topLevelSegments && s.findResource(path[:len(path)-1].String()) == nil {
		return Response{}, newResourceNotFound(path[:len(path)-1])
	}
	c.query.Del("statusOnly") // only the subscription's list has it
	return s.listKind(c, k, path.toKey(), func(Object) {})
}

// listInSubscription returns the subscription's resources of one type that the caller may read.
func (s *Server) listInSubscription(c *call, args []string) (Response, error) {
	k := s.kinds[toKey(args[1]+"/"+args[2])]
	if k == nil {
		return s.rejectUnrouted(c)
	}
	action, scope := k.name+"/read", "/subscriptions/"+args[0]
	if p := c.principal; !p.isAllowed(action, scope) &&
		(p.RejectSubscriptionLists || isStatusOnly(c) || !p.isAllowedBelow(action, scope)) {
		return Response{}, p.newAuthorizationError(action, scope)
	}
	if err := k.validateAPIVersion(c); err != nil {
		return Response{}, err
	}
	return s.listKind(c, k, toKey(c.getPath()), func(item Object) {
		if !k.isNetwork() {
			item["id"] = uppercaseGroup(getString(item, "id"))
		}
	})
}

func isStatusOnly(c *call) bool { return strings.EqualFold(c.query.Get("statusOnly"), "true") }

func (s *Server) listKind(c *call, k *kind, collection string, edit func(Object)) (Response, error) {
	members := s.lists[collection]
	render := func(r *resource) Object {
		return s.renderResource(&call{query: map[string][]string{"api-version": {c.getAPIVersion()}}}, r)
	}
	if k.name == typeVM {
		var err error
		members, render, err = s.applyVMListParameters(c, members, render)
		if err != nil {
			return Response{}, err
		}
	}
	return s.buildPage(c, members, func(member string) Object {
		if !c.principal.isAllowed(k.name+"/read", member) {
			return nil
		}
		item := render(s.resources[member])
		edit(item)
		return item
	})
}

// buildPage returns the next page of the sorted members, omitting those for which render returns nil.
// Its token is the last member returned, so a write between two pages skips no other member.
func (s *Server) buildPage(c *call, members []string, render func(member string) Object) (Response, error) {
	last, err := base64.RawURLEncoding.DecodeString(c.query.Get("$skiptoken"))
	if err != nil {
		return Response{}, newInvalidValue("$skiptoken")
	}
	start, found := slices.BinarySearch(members, string(last))
	if found {
		start++
	}
	end := min(start+max(s.settings.PageSize, 1), len(members))
	if s.settings.EmptyFirstPage && len(last) == 0 {
		return respondOK(Object{"value": []any{}, "nextLink": s.buildNextLink(c, "/")})
	}
	value := []any{}
	for _, member := range members[start:end] {
		if item := render(member); item != nil {
			value = append(value, item)
		}
	}
	if end == len(members) {
		return respondOK(Object{"value": value})
	}
	return respondOK(Object{"value": value, "nextLink": s.buildNextLink(c, members[end-1])})
}

func (s *Server) buildNextLink(c *call, last string) string {
	query := maps.Clone(c.query)
	query.Set("$skiptoken", base64.RawURLEncoding.EncodeToString([]byte(last)))
	return s.buildURL(c.getPath(), query)
}
