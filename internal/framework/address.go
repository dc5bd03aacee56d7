package framework

import (
	"cmp"
	"fmt"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
)

// PlaceholderSubscriptionID stands for the subscription that authentication yields, so that bad input fails before that.
const PlaceholderSubscriptionID = "SUBSCRIPTION"

// ResolveSubscription returns id with the client's subscription in place of the placeholder.
func (i *Invocation) ResolveSubscription(id arm.ID) arm.ID {
	if id.Subscription == PlaceholderSubscriptionID {
		id.Subscription = i.Client.SubscriptionID
	}
	return id
}

// An Address specifies which options of a task name a resource.
type Address struct {
	Type string
	// ParentOption is the option that names the parent of a child resource.
	ParentOption string
	// Prefix starts the options' names in messages.
	Prefix string
	// Subscription is that of a fleet's entry, if it has its own.
	Subscription string
	// TaskSubscription is the task's subscription_id, if the values are those of an entry.
	TaskSubscription string
}

// ParseScope returns the ID of the list in which values names a resource:
// its subscription, its group or its parent. The names that are given are validated.
func (a Address) ParseScope(values args.Values) (arm.ID, error) {
	scope := arm.ID{
		Subscription: cmp.Or(a.Subscription, PlaceholderSubscriptionID),
		Group:        strings.TrimSpace(values.GetString("resource_group")), Type: a.Type,
	}
	if values.Has("resource_group") {
		if err := arm.ValidateGroupName(scope.Group); err != nil {
			return scope, fmt.Errorf("%sresource_group: %w", a.Prefix, err)
		}
	}
	if a.ParentOption == "" {
		return scope, nil
	}
	parent, err := a.resolveName(scope, a.Type[:strings.LastIndex(a.Type, "/")], a.ParentOption, values)
	return parent.Child(a.Type, ""), err
}

// ParseID returns the ID of the resource that values names.
func (a Address) ParseID(values args.Values) (arm.ID, error) {
	scope, err := a.ParseScope(values)
	name := strings.TrimSpace(values.GetString("name"))
	switch {
	case err != nil:
		return scope, err
	case a.ParentOption != "":
		scope.Name += name
	case scope.Is(arm.ResourceGroup) && !arm.IsID(name):
		scope.Group, scope.Name = name, name
	default:
		return a.resolveName(scope, a.Type, "name", values)
	}
	if err := scope.Validate(); err != nil {
		return scope, fmt.Errorf("%sname: %w", a.Prefix, err)
	}
	return scope, nil
}

// resolveName returns the resource of resourceType whose name or ID is in the option optionName.
func (a Address) resolveName(scope arm.ID, resourceType, optionName string, values args.Values) (arm.ID, error) {
	name, displayType := strings.TrimSpace(values.GetString(optionName)), arm.ID{Type: resourceType}.GetDisplayType()
	switch message := "%s%s: missing. Both %s and resource_group are required to address a %s"; {
	case name == "":
		return scope, fmt.Errorf(message, a.Prefix, optionName, optionName, displayType)
	case scope.Group == "" && !arm.IsID(name):
		return scope, fmt.Errorf(message, a.Prefix, "resource_group", optionName, displayType)
	}
	id, err := scope.Resolve(resourceType, name)
	subscription := strings.TrimSpace(cmp.Or(a.Subscription, a.TaskSubscription, values.GetString("subscription_id")))
	switch {
	case err != nil:
		return scope, fmt.Errorf("%s%s: %w", a.Prefix, optionName, err)
	case scope.Group != "" && !strings.EqualFold(scope.Group, id.Group):
		return scope, fmt.Errorf(
			"%s%s: the ID is in resource group %s, but resource_group is %s. Remove resource_group",
			a.Prefix,
			optionName,
			id.Group,
			scope.Group,
		)
	case arm.IsID(name) && subscription != "" && !strings.EqualFold(subscription, id.Subscription):
		return scope, fmt.Errorf("%s%s: the ID is in subscription %s, but subscription_id is %s. Correct one of them",
			a.Prefix, optionName, id.Subscription, subscription)
	}
	return id, nil
}
