package args

import (
	"errors"
	"strings"
	"unicode"
)

// These errors complete a sentence that starts with an option's name. They never quote the value, which may contain a
// secret.
var (
	errNotDict = errors.New("must be a dictionary, but is a string that is neither JSON, a Python literal " +
		"nor key=value pairs; write it as a YAML dictionary")
	errNotList = errors.New("must be a list, but is a bracketed string that is neither JSON nor a Python literal; " +
		"write it as a YAML list")
)

// omitPrefix is the prefix of the placeholder that Ansible 2.14 leaves in a list for "{{ omit }}".
const omitPrefix = "__omit_place_holder__"

func isOmitted(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, omitPrefix)
}

// removeOmitted returns a copy of value without omit placeholders at any depth.
func removeOmitted(value any) any {
	switch value := value.(type) {
	case []any:
		filtered := make([]any, 0, len(value))
		for _, item := range value {
			if !isOmitted(item) {
				filtered = append(filtered, removeOmitted(item))
			}
		}
		return filtered
	case map[string]any:
		filtered := make(map[string]any, len(value))
		for key, item := range value {
			if !isOmitted(item) {
				filtered[key] = removeOmitted(item)
			}
		}
		return filtered
	}
	return value
}

func startsWithBracket(text, bracket string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), bracket)
}

// parseList returns the list that text encodes. Ansible 2.14 converts a bracketed string to a list and 2.20 does not,
// so both forms are accepted.
func parseList(text string) ([]any, error) {
	if startsWithBracket(text, "{") {
		text = "[" + text + "]"
	}
	if startsWithBracket(text, "[") {
		return parseBracketed[[]any](text, errNotList)
	}
	var items []any
	for item := range strings.SplitSeq(text, ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items, nil
}

// parseDict returns the dictionary that text encodes as JSON, a Python literal or key=value pairs.
func parseDict(text string) (map[string]any, error) {
	if startsWithBracket(text, "{") {
		return parseBracketed[map[string]any](text, errNotDict)
	}
	fields := splitFields(text)
	if len(fields) == 0 {
		return nil, errNotDict
	}
	dict := make(map[string]any, len(fields))
	for _, field := range fields {
		key, value, ok := strings.Cut(field, "=")
		if !ok {
			return nil, errNotDict
		}
		dict[key] = value
	}
	return dict, nil
}

// parseBracketed returns text parsed as JSON or as a Python literal, or syntaxErr if it is not a T in either.
func parseBracketed[T any](text string, syntaxErr error) (T, error) {
	value, err := parseJSON([]byte(text))
	if err != nil {
		value, err = parsePython(text)
	}
	parsed, ok := value.(T)
	switch {
	case errors.Is(err, errTooDeep):
		return parsed, err
	case err != nil || !ok:
		return parsed, syntaxErr
	}
	return parsed, nil
}

// splitFields splits text at commas and spaces that are neither quoted nor escaped. It returns nil for an unterminated
// quote: "a=O'Neil b=2" would otherwise lose b.
func splitFields(text string) []string {
	var (
		fields  []string
		field   strings.Builder
		quote   rune
		escaped bool
	)
	endField := func() {
		if field.Len() > 0 {
			fields = append(fields, field.String())
			field.Reset()
		}
	}
	for _, c := range text {
		switch {
		case escaped:
			field.WriteRune(c)
			escaped = false
		case c == '\\':
			escaped = true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && (c == ',' || unicode.IsSpace(c)):
			endField()
		default:
			field.WriteRune(c)
		}
	}
	if quote != 0 {
		return nil
	}
	endField()
	return fields
}
