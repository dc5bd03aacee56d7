package option

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
)

// An Encoder is a value for Property.EncodeValue.
type Encoder = func(value any, scope Scope) (any, error)

// ValidateString returns an Encoder that passes on a string that validate accepts.
func ValidateString(validate func(text string) error) Encoder {
	return func(value any, _ Scope) (any, error) { return value, validate(arm.FormatScalar(value)) }
}

// ValidateName returns an Encoder that passes on a valid name for a resource of resourceType.
func ValidateName(resourceType string) Encoder {
	return func(value any, scope Scope) (any, error) {
		return value, scope.BaseID.Sibling(resourceType, arm.FormatScalar(value)).Validate()
	}
}

// ValidatePattern returns an Encoder that passes on a string that matches pattern. description completes "is not".
func ValidatePattern(pattern, description string) Encoder {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return ValidateString(func(text string) error {
		if !compile().MatchString(text) {
			return fmt.Errorf("%q is not %s", text, description)
		}
		return nil
	})
}

// ValidateRange returns an Encoder that passes on an integer from low to high.
func ValidateRange(low, high int) Encoder {
	return func(value any, _ Scope) (any, error) {
		if number, _ := value.(int); number < low || number > high {
			return nil, fmt.Errorf("%d is out of range: use %d to %d", number, low, high)
		}
		return value, nil
	}
}

// EncodeReferences converts a list of IDs to ARM's list of references, without duplicates.
func EncodeReferences(value any, _ Scope) (any, error) {
	references, ids := []any{}, arm.ToStrings(value)
	for index, id := range ids {
		if !arm.ContainsFold(ids[:index], id) {
			references = append(references, arm.Doc{"id": id})
		}
	}
	return references, nil
}

// FormatReferences is the inverse of EncodeReferences.
func FormatReferences(value any) any { return arm.ToArray(arm.ListReferenceIDs(value)) }

// EncodeZones passes on a list of availability zones. An empty list leaves the option unset.
func EncodeZones(value any, _ Scope) (any, error) {
	zones := arm.ToStrings(value)
	if len(zones) == 0 {
		return nil, ErrUnset
	}
	for index, given := range zones {
		// Arithmetic in a template yields 1.0.
		zone := strings.TrimSuffix(given, ".0")
		if len(zone) != 1 || zone < "1" || zone > "9" {
			return nil, fmt.Errorf("%q is not a zone: use a number such as 1", given)
		}
		zones[index] = zone
	}
	return arm.ToArray(zones), nil
}

// NewReferenceOption declares an option for the reference at path. It accepts
// a name, an ID, or a dictionary with id, or with name and resource_group.
func NewReferenceOption(name, path, resourceType, help string) Option {
	return Option{
		Name: name, Type: args.Raw, Path: path, ReferenceType: resourceType, Help: help,
		Suboptions: []Option{
			{Name: "id", Help: "Its ID, which takes precedence over `name`."},
			{Name: "name", Help: "Its name."},
			{Name: "resource_group", Help: "Its resource group, if not the task's."},
		},
		EncodeValue: func(value any, scope Scope) (any, error) {
			switch value := value.(type) {
			case string:
				return value, nil
			case args.Values:
				return scope.ResolveDictionary(resourceType, value, "id", "name", "resource_group")
			}
			return nil, errors.New("give a name, an ID or a dictionary")
		},
	}
}

// NormalizeListEntry returns item, a dictionary or a name that stands for {name: ...}, or nil for anything else.
func NormalizeListEntry(item any) args.Values {
	// A string with key=value pairs is no name, and may hold a secret that a message about a name would quote.
	name := arm.FormatScalar(item)
	if _, isBool := item.(bool); !isBool && name != "" && !strings.Contains(name, "=") {
		return args.Values{"name": name}
	}
	entry, _ := item.(args.Values)
	return entry
}

// ListEnumValues returns the values of one of the SDK's enums as strings.
func ListEnumValues[T ~string](values []T) []string {
	names := make([]string, len(values))
	for index, value := range values {
		names[index] = string(value)
	}
	return names
}
