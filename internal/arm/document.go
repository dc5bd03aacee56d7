// Package arm works on Azure Resource Manager's raw JSON and resource IDs.
//
// The SDK's models drop the properties that they do not know, so whatever is
// compared or written back stays untyped. As in ARM, keys match without case.
// Every getter accepts nil and values of the wrong shape, and returns a zero value.
package arm

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Doc is a JSON object.
type Doc = map[string]any

// Lookup finds a key without case, and returns its spelling in doc.
func Lookup[V any](doc map[string]V, key string) (actualKey string, value V, found bool) {
	if value, found := doc[key]; found {
		return key, value, true
	}
	for actualKey, value := range doc {
		if strings.EqualFold(actualKey, key) {
			return actualKey, value, true
		}
	}
	return key, value, false
}

// Get returns the value at a dotted path of keys.
func Get(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		doc, _ := value.(Doc)
		_, value, _ = Lookup(doc, key)
	}
	return value
}

// GetString returns the scalar at a dotted path as a string.
func GetString(value any, path string) string { return FormatScalar(Get(value, path)) }

// MatchesString reports whether the scalar at a dotted path is expected, without case.
func MatchesString(value any, path, expected string) bool {
	return strings.EqualFold(GetString(value, path), expected)
}

// GetNumber returns the number at a dotted path.
func GetNumber(value any, path string) float64 {
	number, _ := strconv.ParseFloat(GetString(value, path), 64)
	return number
}

// GetObject returns the object at a dotted path.
func GetObject(value any, path string) Doc {
	doc, _ := Get(value, path).(Doc)
	return doc
}

// GetArray returns the array at a dotted path.
func GetArray(value any, path string) []any {
	items, _ := Get(value, path).([]any)
	return items
}

// ToStrings returns the scalars of an array as a string.
func ToStrings(value any) []string {
	items, _ := value.([]any)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = FormatScalar(item)
	}
	return texts
}

// ListReferenceIDs returns the IDs in an array of references.
func ListReferenceIDs(references any) []string {
	var ids []string
	items, _ := references.([]any)
	for _, item := range items {
		if id := GetString(item, "id"); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// FormatScalar returns a string, number or boolean as a string.
func FormatScalar(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return string(value)
	case bool, int, float64:
		return fmt.Sprint(value)
	}
	return ""
}

// ToArray converts items to a JSON array.
func ToArray[T any](items []T) []any {
	array := make([]any, len(items))
	for i, item := range items {
		array[i] = item
	}
	return array
}

// Clone copies a value deeply.
func Clone(value any) any {
	switch value := value.(type) {
	case Doc:
		doc := make(Doc, len(value))
		for key, item := range value {
			doc[key] = Clone(item)
		}
		return doc
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = Clone(item)
		}
		return items
	}
	return value
}

// IsTrue reports whether the value at a dotted path is true.
func IsTrue(value any, path string) bool { return MatchesString(value, path, "true") }

// GetReference returns the ID of the reference at a dotted path, or the zero ID.
func GetReference(value any, path string) ID { return ParseIDOrZero(GetString(Get(value, path), "id")) }

// GetTag returns the value of one tag of doc.
func GetTag(doc Doc, name string) string { return FormatScalar(NewTagPath(name).Get(doc)) }
