package armsim

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	groupPermissionPrefix = "Microsoft.Resources/subscriptions/resourceGroups/"
	groupStatePath        = "properties.provisioningState"
)

func listGroupRoutes() []route {
	const group = "subscriptions/*/resourceGroups/*"
	return []route{
		{"GET", "subscriptions", "", (*Server).listSubscriptions},
		{"GET", "subscriptions/*", "", (*Server).getSubscription},
		{"GET", "subscriptions/*/locations", "", (*Server).listLocations},
		{"GET", "subscriptions/*/resourceGroups", "", (*Server).listGroups},
		{"GET", "subscriptions/*/resources", "", (*Server).listResources},
		{"GET", group, groupPermissionPrefix + "read", (*Server).getGroup},
		{"HEAD", group, groupPermissionPrefix + "read", (*Server).headGroup},
		{"PUT", group, groupPermissionPrefix + "write", (*Server).putGroup},
		{"PATCH", group, groupPermissionPrefix + "write", (*Server).patchGroup},
		{"DELETE", group, groupPermissionPrefix + "delete", (*Server).deleteGroup},
		{"GET", group + "/resources", groupPermissionPrefix + "read", (*Server).listGroupResources},
	}
}

func (s *Server) listLocations(_ *call, args []string) (Response, error) {
	var value []any
	for _, name := range listSortedKeys(regions) {
		value = append(value, Object{"id": "/subscriptions/" + args[0] + "/locations/" + name, "name": name,
			"type": "Region"})
	}
	return respondOK(Object{"value": value})
}

// AddSubscription adds an empty subscription to the tenant.
func (s *Server) AddSubscription(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addSubscription(id)
}

func (s *Server) addSubscription(id string) {
	if !containsFold(s.subscriptions, id) {
		s.subscriptions = append(s.subscriptions, id)
	}
}

func (s *Server) buildSubscriptionBody(id string) Object {
	return Object{
		"id": "/subscriptions/" + id, "subscriptionId": id, "tenantId": Tenant,
		"displayName": cmp.Or(s.settings.SubscriptionNames[id], "Simulated "+id), "state": "Enabled",
	}
}

func (s *Server) listSubscriptions(c *call, _ []string) (Response, error) {
	return s.buildPage(c, slices.Sorted(slices.Values(s.subscriptions)), func(id string) Object {
		if !c.principal.hasAccess("/subscriptions/" + id) {
			return nil
		}
		return s.buildSubscriptionBody(id)
	})
}

func (s *Server) getSubscription(c *call, args []string) (Response, error) {
	if !c.principal.hasAccess(c.getPath()) {
		return Response{}, c.principal.newAuthorizationError("Microsoft.Resources/subscriptions/read", c.getPath())
	}
	return respondOK(s.buildSubscriptionBody(args[0]))
}

func (s *Server) validateGroupExists(id string) error {
	if s.groups[toKey(id)] == nil {
		return newNotFound("ResourceGroupNotFound", "Resource group '%s' could not be found.", getLastSegment(id))
	}
	return nil
}

func (s *Server) listGroups(c *call, _ []string) (Response, error) {
	members := slices.DeleteFunc(listSortedKeys(s.groups), func(id string) bool {
		return !isWithinScope(id, c.getPath()) || !c.principal.isAllowed(groupPermissionPrefix+"read", id)
	})
	return s.buildPage(c, members, func(id string) Object { return cloneObject(s.groups[id]) })
}

func (s *Server) getGroup(c *call, _ []string) (Response, error) {
	if err := s.validateGroupExists(c.getPath()); err != nil {
		return Response{}, err
	}
	return respondOK(cloneObject(s.groups[toKey(c.getPath())]))
}

func (s *Server) headGroup(c *call, _ []string) (Response, error) {
	return Response{Status: http.StatusNoContent}, s.validateGroupExists(c.getPath())
}

var groupNamePattern = regexp.MustCompile(`^[\pL\pN_.()-]{0,89}[\pL\pN_()-]$`)

// putGroup creates or replaces a group. Omitted tags and an omitted managedBy are removed.
func (s *Server) putGroup(c *call, args []string) (Response, error) {
	sent, err := c.decodeBody()
	if err != nil {
		return Response{}, err
	}
	id := c.getPath()
	region, current := normalizeRegion(getString(sent, "location")), s.groups[toKey(id)]
	err = cmp.Or(validateRegion(region), validateTags(sent["tags"]), s.validateLocks(c, id),
		s.validateGroupWritable(c, id))
	switch {
	case err != nil:
		return Response{}, err
	case !groupNamePattern.MatchString(args[1]):
		return Response{}, newBadRequest("InvalidResourceGroup",
			"The provided resource group name '%s' has invalid characters or length.", args[1])
	case current != nil && getString(current, "location") != region:
		return Response{}, newConflict("InvalidResourceGroupLocation",
			"Invalid resource group location '%s'. The Resource group already exists in location '%s'.",
			region, getString(current, "location"))
	}
	group := s.ensureGroup(args[0], args[1], region)
	copyPaths(group, sent, "tags", "managedBy")
	return Response{
		Status: selectValue(current == nil, http.StatusCreated, http.StatusOK),
		Body:   cloneObject(group),
	}, nil
}

// patchGroup replaces the tags or the managedBy of a group, whichever the request has.
func (s *Server) patchGroup(c *call, _ []string) (Response, error) {
	id := c.getPath()
	sent, err := c.decodeBody()
	err = cmp.Or(err, s.validateGroupExists(id), validateTags(sent["tags"]), s.validateLocks(c, id),
		s.validateGroupWritable(c, id))
	if err != nil {
		return Response{}, err
	}
	for _, name := range []string{"tags", "managedBy"} {
		if _, isSent := sent[name]; isSent {
			copyPaths(s.groups[toKey(id)], sent, name)
		}
	}
	return s.getGroup(c, nil)
}

// validateGroupWritable rejects a PUT or PATCH of, or in, the group id while the group is being deleted.
func (s *Server) validateGroupWritable(c *call, id string) error {
	if permissionVerbs[c.method] != "write" || !matchesString(s.groups[toKey(id)], groupStatePath, "Deleting") {
		return nil
	}
	return newConflict("ResourceGroupBeingDeleted",
		"The resource group '%s' is in deprovisioning state and cannot perform this operation.", getLastSegment(id))
}

func (s *Server) ensureGroup(subscription, name, region string) Object {
	id := "/subscriptions/" + subscription + "/resourceGroups/" + name
	if s.groups[toKey(id)] == nil {
		s.addSubscription(subscription)
		s.groups[toKey(id)] = Object{
			"id": id, "name": name, "type": "Microsoft.Resources/resourceGroups", "location": region,
			"properties": Object{"provisioningState": "Succeeded"},
		}
	}
	return s.groups[toKey(id)]
}

// deleteGroup deletes a group with all of its resources, unless another group's resource uses one of them.
func (s *Server) deleteGroup(c *call, _ []string) (Response, error) {
	id := toKey(c.getPath())
	if err := cmp.Or(s.validateGroupExists(c.getPath()), s.validateLocks(c, c.getPath())); err != nil {
		return Response{}, err
	}
	group := s.groups[id]
	setValue(group, groupStatePath, "Deleting")
	s.beginOperation(c, DeleteGroup, nil, http.StatusAccepted, func(failure *Error) *Error {
		setValue(group, groupStatePath, "Succeeded")
		failure = cmp.Or(failure, s.validateGroupUnused(id))
		if failure == nil {
			s.removeCollection(id + "/resources")
			delete(s.groups, id)
		}
		return failure
	})
	return Response{Status: http.StatusAccepted}, nil
}

// validateGroupUnused returns an error if a network resource outside the group id refers to one inside it.
func (s *Server) validateGroupUnused(id string) *Error {
	for target, referrers := range s.referrers {
		if !isWithinScope(target, id) || !strings.Contains(target, "/microsoft.network/") {
			continue
		}
		for _, referrer := range referrers {
			if !isWithinScope(referrer, id) {
				return newConflict("ResourceGroupDeletionBlocked",
					"Deletion of resource group '%s' failed as resources with identifiers '%s' could not be deleted. "+
						"It is in use by %s.", getLastSegment(id), target, referrer)
			}
		}
	}
	return nil
}

// listGroupResources returns the generic resource list: the envelope of each resource that the caller may read.
func (s *Server) listGroupResources(c *call, args []string) (Response, error) {
	if err := s.validateGroupExists(resourceID(c.segments).getGroupID()); err != nil {
		return Response{}, err
	}
	return s.listResources(c, args)
}

func (s *Server) listResources(c *call, _ []string) (Response, error) {
	members, isFiltered := s.filterByTag(s.lists[toKey(c.getPath())], c.query.Get("$filter"))
	return s.buildPage(c, members, func(member string) Object {
		r := s.resources[member]
		if !c.principal.isAllowed(r.kind.name+"/read", member) {
			return nil
		}
		item := Object{}
		copyPaths(item, r.body, "id", "name", "type", "location", "tags", "sku", "zones", "kind", "plan")
		if isFiltered {
			delete(item, "tags") // as the SDK documents
		}
		if vm := s.findAttachedVM(member); vm != nil && r.kind.name == typeDisk {
			item["managedBy"] = vm.id.String()
		}
		return item
	})
}
