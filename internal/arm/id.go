package arm

import (
	"fmt"
	"strings"
)

// An ID addresses a resource group or a resource in one. A child's Type and Name have one more
// segment for each level: "Microsoft.Network/virtualNetworks/subnets" and "net/web".
type ID struct {
	Subscription, Group, Type, Name string
}

// IsID reports whether text is meant as a resource ID.
func IsID(text string) bool {
	const prefix = "/subscriptions/"
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// ParseID splits a resource ID. It validates the structure; ID.Validate validates the names.
func ParseID(text string) (ID, error) {
	id := ParseIDOrZero(text)
	if id.Type == "" {
		return ID{}, fmt.Errorf(
			"%q is not a resource ID, which reads /subscriptions/ID/resourceGroups/GROUP/providers/PROVIDER/TYPE/NAME",
			text,
		)
	}
	return id, nil
}

// ParseIDOrZero is ParseID for an ID from Azure: it returns the zero ID if text does not parse.
func ParseIDOrZero(text string) ID {
	if !IsID(text) {
		return ID{}
	}
	segments := strings.Split(strings.TrimSuffix(text, "/"), "/")
	switch {
	case len(segments) < 5 || len(segments)%2 == 0 || !strings.EqualFold(segments[3], "resourceGroups"):
		return ID{}
	case len(segments) == 5:
		return ID{Subscription: segments[2], Group: segments[4]}.GetGroupID()
	case len(segments) < 9 || !strings.EqualFold(segments[5], "providers"):
		return ID{}
	}
	id := ID{Subscription: segments[2], Group: segments[4], Type: segments[6] + "/" + segments[7], Name: segments[8]}
	for index := 9; index < len(segments); index += 2 {
		id.Type += "/" + segments[index]
		id.Name += "/" + segments[index+1]
	}
	return id
}

// Resolve returns the ID of the resource of resourceType that text, a user's name or ID, refers to.
// A name resolves in the receiver's group.
func (id ID) Resolve(resourceType, text string) (ID, error) {
	text = strings.TrimSpace(text)
	resolved := id.Sibling(resourceType, text)
	if strings.HasPrefix(text, "/") {
		var err error
		resolved, err = ParseID(text)
		if err != nil {
			return ID{}, err
		}
		if !resolved.Is(resourceType) {
			return ID{}, fmt.Errorf("%q is the ID of a %s, but a %s is needed", text, resolved.Type, resourceType)
		}
	}
	return resolved, resolved.Validate()
}

// Sibling returns the ID of another resource in the same group.
func (id ID) Sibling(resourceType, name string) ID {
	return ID{id.Subscription, id.Group, resourceType, name}
}

// Child returns the ID of a child resource. With an empty name, the ID serves only for GetListPath.
func (id ID) Child(resourceType, name string) ID { return id.Sibling(resourceType, id.Name+"/"+name) }

// Parent returns the ID of the resource that a child belongs to, or the ID itself.
func (id ID) Parent() ID {
	if index := strings.LastIndex(id.Name, "/"); index >= 0 {
		id.Name = id.Name[:index]
		id.Type = id.Type[:strings.LastIndex(id.Type, "/")]
	}
	return id
}

// WithGroup returns the same ID in another group, unless group is empty.
func (id ID) WithGroup(group string) ID {
	if group != "" {
		id.Group = group
	}
	return id
}

// GetGroupID returns the ID of the resource's group.
func (id ID) GetGroupID() ID { return id.Sibling(ResourceGroup, id.Group) }

// Is reports whether the resource has the type resourceType.
func (id ID) Is(resourceType string) bool { return strings.EqualFold(id.Type, resourceType) }

// IsZero reports whether the ID addresses no resource.
func (id ID) IsZero() bool { return id.Name == "" }

// Equal reports whether two IDs address one resource. Azure varies their letter case.
func (id ID) Equal(other ID) bool {
	return strings.EqualFold(id.Name, other.Name) && (id.IsZero() || id.Is(other.Type) &&
		strings.EqualFold(id.Group, other.Group) && strings.EqualFold(id.Subscription, other.Subscription))
}

// Key returns the same string for IDs that are Equal.
func (id ID) Key() string { return strings.ToLower(id.String()) }

// GetListPath returns the path that lists the ID's type: in its parent, in its
// group or, without a group, in the subscription.
func (id ID) GetListPath() string {
	switch parent := id.Parent(); {
	case id.Is(ResourceGroup):
		return "/subscriptions/" + id.Subscription + "/resourceGroups"
	case parent != id:
		return parent.String() + "/" + GetLastSegment(id.Type)
	case id.Group == "":
		return "/subscriptions/" + id.Subscription + "/providers/" + id.Type
	}
	return id.GetGroupID().String() + "/providers/" + id.Type
}

func (id ID) String() string {
	switch {
	case id.IsZero():
		return ""
	case id.Is(ResourceGroup):
		return "/subscriptions/" + id.Subscription + "/resourceGroups/" + id.Group
	case strings.Count(id.Type, "/") == 1:
		return "/subscriptions/" + id.Subscription + "/resourceGroups/" + id.Group + "/providers/" + id.Type + "/" + id.Name
	}
	types := strings.Split(id.Type, "/")
	segments := []string{id.GetGroupID().String(), "providers", types[0]}
	for level, name := range strings.SplitN(id.Name, "/", len(types)-1) {
		segments = append(segments, types[level+1], name)
	}
	return strings.Join(segments, "/")
}

// GetLastSegment returns the last name in an ID or path.
func GetLastSegment(path string) string { return path[strings.LastIndex(path, "/")+1:] }
