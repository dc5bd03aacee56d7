package args

import (
	"slices"
	"strings"
)

// ListSecrets returns, sorted, the values of the Secret options in params and the private keys in any option. params
// need not be valid: a secret is also found under a misspelled name or the wrong parent, with the wrong type, and in a
// dictionary that is encoded as a string.
func ListSecrets(specs []Spec, params map[string]any) []string {
	finder := secretFinder{names: listSecretNames(specs)}
	finder.searchOptions(specs, params)
	finder.collectPrivateKeys(params)
	slices.Sort(finder.found)
	return slices.Compact(finder.found)
}

func listSecretNames(specs []Spec) []string {
	var names []string
	for i := range specs {
		if specs[i].Secret {
			names = append(names, specs[i].listNames()...)
		}
		names = append(names, listSecretNames(specs[i].Options)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// maxStringDepth limits nested string encodings. Without it, "a=a=a=..." is parsed once per "=".
const maxStringDepth = 8

type secretFinder struct {
	stringDepth int
	names       []string // of the Secret options at every depth
	found       []string
}

func (f *secretFinder) searchOptions(specs []Spec, params map[string]any) {
	for key, value := range params {
		switch spec := findSpec(specs, key); {
		case spec == nil:
			f.searchUnknownOption(key, value)
		case spec.Secret:
			f.collectScalars(value)
			// A path is expanded, and a string may encode a dictionary.
			f.collectScalars(new(decoder).decodeValue(spec, spec.Type, value))
		case len(spec.Options) > 0: // Without Options, the keys are data: a tag may be named "secret".
			f.searchValue(spec.Options, spec.Type, value)
		}
	}
}

func (f *secretFinder) searchUnknownOption(key string, value any) {
	key = strings.ToLower(key)
	if slices.ContainsFunc(f.names, func(name string) bool { return isMisspelling(key, name) }) {
		f.collectScalars(value)
	} else {
		f.searchValue(nil, Raw, value)
	}
}

// searchValue searches value for the options of specs, even if value is not of valueType.
func (f *secretFinder) searchValue(specs []Spec, valueType Type, value any) {
	switch value := value.(type) {
	case map[string]any:
		f.searchOptions(specs, value)
	case []any:
		for _, item := range value {
			f.searchValue(specs, Dict, item)
		}
	case string:
		if strings.ContainsAny(value, "{=") {
			f.searchString(specs, valueType, value)
		}
	}
}

// searchString searches the collection that text encodes. text itself is a secret if it contains one, possibly
// escaped, or if it cannot be parsed and contains the name of a Secret option.
func (f *secretFinder) searchString(specs []Spec, valueType Type, text string) {
	initialCount := len(f.found)
	parsed, err := parseCollection(valueType, text)
	readable := err == nil && f.stringDepth < maxStringDepth
	if readable {
		f.stringDepth++
		f.searchValue(specs, valueType, parsed)
		f.stringDepth--
	}
	inText := func(name string) bool { return strings.Contains(text, name) }
	if len(f.found) > initialCount || !readable && slices.ContainsFunc(f.names, inText) {
		f.collectScalars(text)
	}
}

func parseCollection(valueType Type, text string) (any, error) {
	if valueType == List || startsWithBracket(text, "[") {
		return parseList(text)
	}
	return parseDict(text)
}

// collectScalars records every string and number in value as a secret.
func (f *secretFinder) collectScalars(value any) {
	switch value := value.(type) {
	case Values:
		f.collectScalars(map[string]any(value))
	case map[string]any:
		for _, item := range value {
			f.collectScalars(item)
		}
	case []any:
		for _, item := range value {
			f.collectScalars(item)
		}
	case bool:
	default:
		if text, ok := FormatScalar(value); ok && !isUnset(value) {
			f.found = append(f.found, text)
		}
	}
}
