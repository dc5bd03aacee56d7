package resource

import (
	"strings"
	"time"
	"unicode"

	"azure_rm_vm/internal/arm"
)

// formatSnakeCase returns key as the Python SDK spells it: privateIPAddress is private_ip_address.
func formatSnakeCase(key string) string {
	isUpper := func(index int) bool { return 'A' <= key[index] && key[index] <= 'Z' }
	isLower := func(index int) bool { return index < len(key) && 'a' <= key[index] && key[index] <= 'z' }
	var snake strings.Builder
	for index, character := range key {
		if index > 0 && isUpper(index) &&
			(isLower(index-1) || unicode.IsDigit(rune(key[index-1])) || isUpper(index-1) && isLower(index+1)) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(character))
	}
	return snake.String()
}

// ConvertToSnakeCase returns ARM JSON as the Python modules return it: keys
// in snake case, each properties level flattened, and null values omitted.
func ConvertToSnakeCase(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for index, item := range value {
			items[index] = ConvertToSnakeCase(item)
		}
		return items
	case arm.Doc:
		converted := arm.Doc{}
		if properties, isObject := value["properties"].(arm.Doc); isObject {
			converted = ConvertToSnakeCase(properties).(arm.Doc)
			// An extension has a type on both levels.
			if innerType, exists := converted["type"]; exists && value["type"] != nil {
				converted["type_properties_type"] = innerType
			}
		}
		for key, item := range value {
			if item != nil && key != "properties" {
				converted[formatSnakeCase(key)] = convertField(key, item)
			}
		}
		return converted
	}
	return value
}

// convertField returns the converted value of the field key. Keys that are users' own text are unchanged.
func convertField(key string, value any) any {
	byID, isObject := value.(arm.Doc)
	switch {
	case key == "tags" || key == "settings":
		return arm.Clone(value)
	case key == "time" || key == "timeCreated" || strings.HasSuffix(key, "Time"):
		if timestamp, err := time.Parse(time.RFC3339, arm.FormatScalar(value)); err == nil {
			// The Python SDK writes three to six decimals.
			text := timestamp.UTC().Format("2006-01-02T15:04:05.000000")
			return text[:len(text)-3] + strings.TrimRight(text[len(text)-3:], "0") + "Z"
		}
	case key == "userAssignedIdentities" && isObject:
		identities := arm.Doc{}
		for id, identity := range byID {
			identities[id] = ConvertToSnakeCase(identity)
		}
		return identities
	}
	return ConvertToSnakeCase(value)
}

// ConvertEmptyToNull returns text for a result, in which an unknown value is null.
func ConvertEmptyToNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// EnsureNonNil returns items for a result, in which an empty list is not null.
func EnsureNonNil[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
