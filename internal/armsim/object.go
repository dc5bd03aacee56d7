package armsim

import (
	"maps"
	"slices"
	"strings"
)

// Object is a decoded JSON object. Numbers are float64.
type Object = map[string]any

// getValue returns the value at a dotted path, or nil if any segment is missing.
func getValue(o Object, path string) any {
	for {
		key, rest, hasRest := strings.Cut(path, ".")
		if !hasRest {
			return o[key]
		}
		o, _ = o[key].(Object)
		path = rest
	}
}

func getTyped[T any](o Object, path string) T {
	value, _ := getValue(o, path).(T)
	return value
}

func getString(o Object, path string) string { return getTyped[string](o, path) }
func getBool(o Object, path string) bool     { return getTyped[bool](o, path) }
func getInt(o Object, path string) int       { return int(getTyped[float64](o, path)) }
func getObject(o Object, path string) Object { return getTyped[Object](o, path) }
func hasValue(o Object, path string) bool    { return getValue(o, path) != nil }

// matchesString reports whether the string at path equals one of values, ignoring case.
func matchesString(o Object, path string, values ...string) bool {
	return containsFold(values, getString(o, path))
}

func containsFold(list []string, value string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, value) })
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func getItems[T any](o Object, path string) []T {
	var found []T
	for _, item := range getTyped[[]any](o, path) {
		if value, ok := item.(T); ok {
			found = append(found, value)
		}
	}
	return found
}

func getObjects(o Object, path string) []Object { return getItems[Object](o, path) }
func getStrings(o Object, path string) []string { return getItems[string](o, path) }

func toArray[T any](values []T) []any {
	list := make([]any, len(values))
	for i, value := range values {
		list[i] = value
	}
	return list
}

// findObject returns the first item of list whose string at path equals value, ignoring case.
func findObject(list []Object, path, value string) Object {
	for _, item := range list {
		if matchesString(item, path, value) {
			return item
		}
	}
	return nil
}

// setValue stores value at path and creates missing parent objects. A nil value deletes the member.
func setValue(o Object, path string, value any) {
	key, rest, hasRest := strings.Cut(path, ".")
	child, exists := o[key].(Object)
	switch {
	case o == nil:
	case hasRest && exists:
		setValue(child, rest, value)
	case hasRest && value != nil:
		o[key] = Object{}
		setValue(o, path, value)
	case hasRest:
	case value == nil:
		delete(o, key)
	default:
		if integer, ok := value.(int); ok {
			value = float64(integer)
		}
		o[key] = value
	}
}

func deletePaths(o Object, paths ...string) {
	for _, path := range paths {
		setValue(o, path, nil)
	}
}

// setDefaults sets each path that has no value yet.
func setDefaults(o Object, defaults Object) {
	for path, value := range defaults {
		if !hasValue(o, path) {
			setValue(o, path, value)
		}
	}
}

// copyPaths copies each of paths from the object from, and deletes those that it does not have.
func copyPaths(to, from Object, paths ...string) {
	for _, path := range paths {
		setValue(to, path, cloneValue(getValue(from, path)))
	}
}

func cloneObject(o Object) Object {
	copied := make(Object, len(o))
	for key, value := range o {
		copied[key] = cloneValue(value)
	}
	return copied
}

func cloneValue(value any) any {
	switch v := value.(type) {
	case Object:
		return cloneObject(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = cloneValue(item)
		}
		return list
	}
	return value
}

// mergePatch applies an RFC 7396 patch: objects merge, arrays are replaced, null removes.
func mergePatch(target, patch Object) Object {
	if target == nil {
		target = Object{}
	}
	for key, value := range patch {
		switch v := value.(type) {
		case nil:
			delete(target, key)
		case Object:
			existing, _ := target[key].(Object)
			target[key] = mergePatch(existing, v)
		case []any:
			target[key] = removeNulls(v)
		default:
			target[key] = value
		}
	}
	return target
}

func removeNulls(list []any) []any {
	kept := make([]any, 0, len(list))
	for _, item := range list {
		if o, ok := item.(Object); ok {
			kept = append(kept, mergePatch(nil, o))
		} else if item != nil {
			kept = append(kept, item)
		}
	}
	return kept
}

// isEquivalent compares a and b as Azure's change detection does: strings ignoring case,
// and an absent value as equal to an empty or false one.
func isEquivalent(a, b any) bool {
	if a == nil {
		a, b = b, a
	}
	switch x := a.(type) {
	case Object:
		y, _ := b.(Object)
		for _, key := range slices.Concat(listSortedKeys(x), listSortedKeys(y)) {
			if !isEquivalent(x[key], y[key]) {
				return false
			}
		}
		return true
	case []any:
		y, _ := b.([]any)
		return slices.EqualFunc(x, y, isEquivalent)
	case string:
		y, _ := b.(string)
		return strings.EqualFold(x, y)
	case bool:
		y, _ := b.(bool)
		return x == y
	}
	return a == b
}

func listSortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// deleteFold removes a key in whatever case it is stored.
func deleteFold(o Object, key string) {
	maps.DeleteFunc(o, func(stored string, _ any) bool { return strings.EqualFold(stored, key) })
}

func newReference(id string) Object { return Object{"id": id} }
