package option

import (
	"errors"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
)

// ResolveReference returns the resource of resourceType that item names. item is a name, an ID, or a dictionary
// with name, resource_group and subscription_id. For a child resource, parentKey is the key of its parent's name.
func (s Scope) ResolveReference(resourceType, parentKey string, item any) (arm.ID, error) {
	entry := NormalizeListEntry(item)
	if !entry.Has("name") {
		return arm.ID{}, errors.New("give a name, an ID or a dictionary with name")
	}
	base, name := s.BaseID.WithGroup(entry.GetString("resource_group")), entry.GetString("name")
	if entry.Has("subscription_id") {
		base.Subscription = entry.GetString("subscription_id")
	}
	if entry.Has(parentKey) {
		name = entry.GetString(parentKey) + "/" + name
	}
	return base.Resolve(resourceType, name)
}

// ListReferenceKeys declares the keys of a dictionary for Scope.ResolveReference. parentKey may be "".
func ListReferenceKeys(parentKey string) []Option {
	keys := []Option{
		{Name: "name", Required: true, Help: "Its name or ID."},
		{
			Name:        "resource_group",
			EncodeValue: ValidateString(arm.ValidateGroupName),
			Help:        "Its resource group, if not the task's.",
		},
		{Name: "subscription_id", Help: "Its subscription, if not the task's."},
	}
	if parentKey != "" {
		keys = append(keys, Option{Name: parentKey, Help: "The name of the resource that it belongs to."})
	}
	return keys
}

// NewReferenceListOption declares an option for property, a list of references whose items are as in Scope.ResolveReference.
func NewReferenceListOption(name string, property Property, parentKey, help string) Option {
	property.EncodeValue = func(value any, scope Scope) (any, error) {
		items, _ := value.([]any)
		ids := make([]any, len(items))
		for index, item := range items {
			id, err := scope.ResolveReference(property.ReferenceType, parentKey, item)
			if err != nil {
				return nil, err
			}
			ids[index] = id.String()
		}
		return EncodeReferences(ids, scope)
	}
	return Option{
		Name:       name,
		Type:       args.List,
		Elements:   args.Raw,
		Property:   property,
		Suboptions: ListReferenceKeys(parentKey),
		Help:       help,
	}
}
