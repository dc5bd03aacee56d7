package extension

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"

	"azure_rm_vm/internal/arm"
)

// GetSettings returns the public settings of the extension doc, or nil.
func GetSettings(doc arm.Doc) any { return removeNulls(arm.Get(doc, settingsPath)) }

// compareSettings reports whether desired and current are the same JSON. Only the handler knows what they mean, so
// letter case and types count, and false differs from an omitted key.
func compareSettings(desired, current any) bool {
	if current == nil {
		current = arm.Doc{}
	}
	desiredJSON, desiredErr := encodeCanonically(desired)
	currentJSON, currentErr := encodeCanonically(current)
	return desiredErr == nil && currentErr == nil && bytes.Equal(desiredJSON, currentJSON)
}

func encodeCanonically(settings any) (jsontext.Value, error) {
	encoded, err := json.Marshal(removeNulls(settings))
	if err != nil {
		return nil, err
	}
	canonical := jsontext.Value(encoded)
	err = canonical.Canonicalize()
	return canonical, err
}

// removeNulls returns a copy of value without the object members that are null.
func removeNulls(value any) any {
	switch value := value.(type) {
	case arm.Doc:
		object := make(arm.Doc, len(value))
		for key, item := range value {
			if item != nil {
				object[key] = removeNulls(item)
			}
		}
		return object
	case []any:
		items := make([]any, len(value))
		for index, item := range value {
			items[index] = removeNulls(item)
		}
		return items
	}
	return value
}

// buildMergePatch returns the merge patch that turns current into desired: desired, with null for each other key.
func buildMergePatch(current, desired any) any {
	currentObject, _ := current.(arm.Doc)
	desiredObject, isObject := desired.(arm.Doc)
	if !isObject {
		return desired
	}
	patch := arm.Doc{}
	for key := range currentObject {
		patch[key] = nil
	}
	for key, item := range desiredObject {
		patch[key] = buildMergePatch(currentObject[key], item)
	}
	return patch
}
