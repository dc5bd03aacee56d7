package deletion

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/module/vm/scope"
)

// candidateTypes has NICs first, because the decision on a public IP or security group depends on theirs.
var candidateTypes = []string{arm.NIC, arm.PublicIP, arm.SecurityGroup, arm.Disk}

// A tagIndex lists resources by the VM that their owner tag or deletion tag names, in lower case.
type tagIndex map[string][]arm.ID

// newTagQuery returns the query for the tagged resources in the list of listScope. A fleet reads the whole list, once.
// A single VM reads one page. Every resource that a list names is read by name before it is deleted.
func newTagQuery(listScope arm.ID, isFleet bool) cache.Query[tagIndex] {
	query := cache.Query[tagIndex]{
		Name:              "reserved tags",
		Path:              listScope.GetListPath(),
		ListsOwnResources: true,
		Reusable:          isFleet,
	}
	if !isFleet {
		query.Name, query.MinItems = "first page of reserved tags", 1
	}
	query.AddItem = func(index *tagIndex, body json.RawMessage) {
		item := cache.ParseListItem(query.Path, body)
		if *index == nil {
			*index = tagIndex{}
		}
		for _, name := range []string{resource.OwnerTag, resource.DeletionTag} {
			if vm := scope.ParseOwnerValue(arm.Doc{"tags": item.Tags}, name); vm != "" && !item.ID.IsZero() {
				(*index)[vm] = append((*index)[vm], item.ID)
			}
		}
	}
	return query
}

// listGroupScopes returns the lists of resourceType in the VM's group, which is first, and in the groups of the task's NICs.
func listGroupScopes(task resource.Task, resourceType string) []arm.ID {
	scopes, groups := []arm.ID{task.ID.Sibling(resourceType, "")}, []string{task.ID.Group}
	for _, entry := range task.Values.GetDicts("network_interface_names") {
		group := cmp.Or(arm.ParseIDOrZero(entry.GetString("name")).Group, entry.GetString("resource_group"))
		if group != "" && !arm.ContainsFold(groups, group) {
			scopes, groups = append(scopes, scopes[0].WithGroup(group)), append(groups, group)
		}
	}
	return scopes
}

// ListPrefetchRequests returns the lists that the deletion of task searches.
func ListPrefetchRequests(task resource.Task, fleet Fleet) []cache.Request {
	var requests []cache.Request
	for _, resourceType := range candidateTypes {
		for _, listScope := range listGroupScopes(task, resourceType) {
			requests = append(requests, newTagQuery(listScope, fleet != nil).NewRequest())
		}
	}
	return requests
}

// listTaggedResources returns the resources whose reserved tags name the VM, attached or not.
func (p *planner) listTaggedResources() []arm.ID {
	var ids []arm.ID
	for _, resourceType := range candidateTypes {
		scopes := listGroupScopes(p.Task, resourceType)
		// Once the VM is deleted, nothing records in which groups its supplied resources were.
		if p.VM == nil &&
			(p.policy.selectsResource(scopes[0], roleUserSupplied) || p.policy.selectsResource(scopes[0], roleOSDisk)) {
			scopes = append(scopes, arm.ID{Subscription: p.ID.Subscription, Type: resourceType})
		}
		for position, listScope := range scopes {
			index, response := p.Reader.RunQuery(newTagQuery(listScope, p.fleet != nil))
			if response.Status == cache.Forbidden && position == 0 {
				p.Builder.AddWarning(
					"Read access denied for the list of %ss in resource group %s, so any that an earlier run left are not deleted.",
					listScope.GetDisplayType(),
					listScope.Group,
				)
			}
			ids = append(ids, index[strings.ToLower(scope.FormatOwnerValue(p.ID))]...)
			if response.IsTruncated {
				ids = append(ids, p.searchLongList(listScope)...)
			}
		}
	}
	return ids
}

// searchLongList returns the resources in the list of listScope that may have this VM's tags, without reading the list.
// Resource Manager's tag index serves all types at once. It can trail a write, so the default name is added.
func (p *planner) searchLongList(listScope arm.ID) []arm.ID {
	path := "/subscriptions/" + listScope.Subscription
	if listScope.Group != "" {
		path = listScope.GetGroupID().String()
	}
	// The index compares a value with case, and the VM's own tag has the case of its creation.
	owner := scope.FormatOwnerValue(p.ID)
	if tag := arm.GetTag(p.VM, resource.OwnerTag); strings.EqualFold(tag, owner) {
		owner = tag
	}
	ids := []arm.ID{scope.GetDefaultID(p.ID, listScope.Type)}
	if listScope.Is(arm.Disk) {
		ids = nil
	}
	for _, filter := range []string{
		"tagName eq '" + resource.OwnerTag + "' and tagValue eq '" + owner + "'", "tagName eq '" + resource.DeletionTag + "'",
	} {
		found, response := p.Reader.RunQuery(cache.Query[[]arm.ID]{
			Path:       path + "/resources",
			Parameters: url.Values{"$filter": {filter}},
			Advisory:   true,
			AddItem:    func(ids *[]arm.ID, body json.RawMessage) { *ids = append(*ids, cache.ParseListItem(path, body).ID) },
		})
		if response.Status == cache.Forbidden {
			index, _ := p.Reader.RunQuery(newTagQuery(listScope, true))
			return index[strings.ToLower(owner)]
		}
		ids = append(ids, found...)
	}
	return slices.DeleteFunc(ids, func(id arm.ID) bool { return !id.Is(listScope.Type) })
}
