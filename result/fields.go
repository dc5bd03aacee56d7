package result

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"
)

// maskJSON returns data, the JSON value of the result key, with its string values masked. Masking the encoded form
// covers values of any Go type and preserves numbers and object keys.
func (m *Masker) maskJSON(key string, data []byte) (chunks, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var masked chunks
	keys := []string{key} // the current key of each enclosing object
	var copiedEnd int64
	for decoder.InputOffset() < int64(len(data)) {
		previousEnd := decoder.InputOffset()
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		switch parentKind, tokenCount := decoder.StackIndex(decoder.StackDepth()); {
		case token.Kind() == '{':
			keys = append(keys, "")
		case token.Kind() == '}':
			keys = keys[:len(keys)-1]
		case token.Kind() != '"':
		case parentKind == '{' && tokenCount%2 == 1:
			keys[len(keys)-1] = token.String()
		default:
			if text, changed := m.maskField(keys, token.String()); changed {
				start := previousEnd + int64(bytes.IndexByte(data[previousEnd:], '"'))
				literal, err := marshal(text)
				if err != nil {
					return nil, err
				}
				masked = append(masked, data[copiedEnd:start], literal)
				copiedEnd = decoder.InputOffset()
			}
		}
	}
	return append(masked, data[copiedEnd:]), nil
}

// maskField returns text, the value at the path keys, masked in the scope of that field.
func (m *Masker) maskField(keys []string, text string) (masked string, changed bool) {
	if m.isMessageField(keys) {
		masked = m.MaskText(text)
		return masked, masked != text
	}
	masked = m.maskInScope(text, allFields)
	return masked, masked != text && !m.isIdentifier(keys, text)
}

// isMessageField reports whether the path keys is a message of the result or of one of its entries. A tag named msg
// is data.
func (m *Masker) isMessageField(keys []string) bool {
	if len(keys) > 1 && keys[0] == m.layout.EntriesKey {
		keys = keys[1:]
	}
	return keys[0] == "msg" || keys[0] == "warnings" || keys[0] == "actions"
}

// genericIdentifierKeys are the keys by whose values later tasks address a resource of any type.
var genericIdentifierKeys = []string{
	"name", "resource_group", "location", "fqdn", "subscription_id", "tenant_id", "principal_id",
}

// isIdentifier reports whether text, the value at the path keys, is a name or ID. "Web-Prod-01" resembles a password,
// but user data that equals a resource's name does not make that name a secret.
func (m *Masker) isIdentifier(keys []string, text string) bool {
	last := len(keys) - 1
	isTag := last > 0 && keys[last-1] == "tags"
	hasIdentifierKey := slices.Contains(genericIdentifierKeys, keys[last]) ||
		slices.Contains(m.layout.IdentifierKeys, keys[last])
	return (hasIdentifierKey && !isTag || strings.HasPrefix(text, "/subscriptions/")) && namePattern.MatchString(text)
}
