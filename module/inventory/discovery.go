package inventory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
)

// A discovery is the result of listing the VMs and scale set members.
type discovery struct {
	sources  []hostSource
	warnings []string
	err      error
}

// discoverHosts returns the hosts that values select. defaultSubscription applies without the option subscriptions.
func discoverHosts(reader *cache.Reader, values args.Values, defaultSubscription string) (found discovery) {
	subscriptions := []string{defaultSubscription}
	if values.Has("subscriptions") {
		subscriptions, found.err = resolveSubscriptions(reader, values.GetStrings("subscriptions"))
	}
	lister := lister{
		reader: reader, found: &found, subscriptions: subscriptions,
		skipsForbidden: slices.Contains(values.GetStrings("subscriptions"), wildcard),
	}
	for _, vm := range lister.listResources(arm.VirtualMachine, vmGroupsOption, values.GetStrings(vmGroupsOption)) {
		found.sources = append(found.sources, hostSource{id: vm})
	}
	for _, set := range lister.listResources(arm.ScaleSet, scaleSetGroupsOption, values.GetStrings(scaleSetGroupsOption)) {
		found.sources = append(found.sources, listScaleSetMembers(reader, arm.ParseIDOrZero(set))...)
	}
	return found
}

// A lister lists one resource type in the selected subscriptions, and adds its warnings and errors to found.
type lister struct {
	reader        *cache.Reader
	found         *discovery
	subscriptions []string
	// skipsForbidden is true if a subscription in which nothing may be read is a warning, not an error.
	skipsForbidden bool
}

// listResources returns the IDs, as Azure spells them, of resourceType in groups, which is the value of optionName.
func (l lister) listResources(resourceType, optionName string, groups []string) (ids []string) {
	if slices.Contains(groups, wildcard) {
		for _, subscription := range l.subscriptions {
			ids = append(ids, l.listInSubscription(arm.ID{Subscription: subscription, Type: resourceType})...)
		}
		return ids
	}
	for index, group := range removeDuplicates(groups) {
		var forbidden []error
		isFound := len(l.subscriptions) == 0
		for _, subscription := range l.subscriptions {
			listed, response := l.listScope(arm.ID{Subscription: subscription, Group: group, Type: resourceType},
				index == 0)
			ids = append(ids, listed...)
			if response.Status == cache.Forbidden {
				forbidden = append(forbidden, response.Err)
			} else if !response.GroupNotFound {
				isFound = true
			}
		}
		// With several subscriptions, a group is expected in only some, and Azure hides its absence behind a 403.
		if !isFound {
			l.found.err = cmp.Or(l.found.err, cmp.Or(forbidden...), fmt.Errorf(
				"%s: the resource group %s was not found in the subscription %s. Correct the name, or set subscriptions",
				optionName,
				group,
				strings.Join(l.subscriptions, " or "),
			))
		} else if len(forbidden) > 0 {
			l.found.warnings = append(l.found.warnings, fmt.Sprintf(
				"%s: %s was skipped in %d subscriptions in which it may not be read.",
				optionName,
				group,
				len(forbidden),
			))
		}
	}
	return ids
}

// listInSubscription lists scope, a subscription. If that is forbidden, it lists each group that may be read.
func (l lister) listInSubscription(scope arm.ID) []string {
	ids, denied := l.listScope(scope, true)
	if denied.Status != cache.Forbidden {
		return ids
	}
	groups := l.reader.GetResponse(cache.NewListRequest(scope.GetGroupID().GetListPath()))
	isReadable := false
	for _, group := range groups.IDs {
		listed, response := l.listScope(scope.WithGroup(group.Group), false)
		isReadable = isReadable || response.Status != cache.Forbidden
		for _, id := range listed {
			// The subscription's list has the group in upper case. The host name must not depend on the caller's roles.
			parsed := arm.ParseIDOrZero(id)
			ids = append(ids, parsed.WithGroup(strings.ToUpper(parsed.Group)).String())
		}
	}
	switch {
	case isReadable:
	case l.skipsForbidden:
		l.found.warnings = append(l.found.warnings,
			fmt.Sprintf("The subscription %s was skipped: %v", scope.Subscription, denied.Err))
	default:
		l.found.err = cmp.Or(l.found.err, denied.Err)
	}
	return ids
}

// listScope returns the IDs in the list of scope. While a long list of VMs loads, so do the NICs, the public IPs
// and, if loadsStatus is true, the subscription's power states. Of the errors, the caller handles only a 403.
func (l lister) listScope(scope arm.ID, loadsStatus bool) (ids []string, response cache.Response) {
	request := cache.NewListRequest(scope.GetListPath())
	if scope.Is(arm.VirtualMachine) {
		request.Companions = []cache.Companion{{Scope: scope.Sibling(arm.NIC, "")},
			{Scope: scope.Sibling(arm.PublicIP, "")}}
		if loadsStatus {
			request.Companions = append(request.Companions,
				cache.Companion{Scope: arm.ID{Subscription: scope.Subscription, Type: scope.Type}, ForStatus: true})
		}
	}
	response = l.reader.GetResponse(request)
	if response.Status == cache.Forbidden && !response.AccessDenied {
		l.found.err = cmp.Or(l.found.err, response.Err)
	}
	seen := map[string]bool{} // a list that changes between pages can repeat an item
	for _, id := range response.IDs {
		if seen[id.Key()] {
			continue
		}
		seen[id.Key()] = true
		var item struct{ ID string }
		_ = json.Unmarshal(l.reader.GetResponse(cache.NewResourceRequest(id)).Body, &item) // the ID may be missing
		ids = append(ids, cmp.Or(item.ID, id.String()))
	}
	return ids, response
}

// removeDuplicates returns the first of each of names, compared without case.
func removeDuplicates(names []string) (unique []string) {
	for _, name := range names {
		if !arm.ContainsFold(unique, name) {
			unique = append(unique, name)
		}
	}
	return unique
}
