package arm

import (
	"encoding/base64"
	"strings"
)

// SecretKeys are the keys of ARM's secret properties, in lower case.
var SecretKeys = []string{
	"adminpassword", "customdata", "userdata", "protectedsettings", "configurationreference",
	"protectedparameters", "runaspassword", "webhookurl",
}

// A SecretMatcher recognizes a secret property by its key and its parent's key, so
// that it works on a whole resource, a page of resources and a fragment alike.
type SecretMatcher func(parentKey, key string) bool

// IsSecretKey is the SecretMatcher for keys as Azure spells them.
func IsSecretKey(parentKey, key string) bool {
	return ContainsFold(SecretKeys, key) && !strings.EqualFold(parentKey, "tags") ||
		strings.EqualFold(key, "content") && strings.EqualFold(parentKey, "additionalUnattendContent")
}

// Redact returns a copy of value without ARM's secret properties.
func Redact(value any) any { return SecretMatcher(IsSecretKey).Redact(value) }

// ListSecrets returns the strings in ARM's secret properties under value.
func ListSecrets(value any) []string { return SecretMatcher(IsSecretKey).ListSecrets(value) }

// MatchesPath reports whether path leads to a secret property or into one.
func (isSecret SecretMatcher) MatchesPath(path Path) bool {
	parentKey := ""
	for _, segment := range path {
		if isSecret(parentKey, segment.Key) {
			return true
		}
		parentKey = segment.Key
	}
	return false
}

// Redact returns a copy of value without its secret properties.
func (isSecret SecretMatcher) Redact(value any) any { return isSecret.redact("", value, func(any) {}) }

// ListSecrets returns the strings in the secret properties under value, and the decoded form of those in base64.
func (isSecret SecretMatcher) ListSecrets(value any) []string {
	var secrets []string
	isSecret.redact("", value, func(secret any) {
		VisitStrings(secret, func(text string) {
			secrets = append(secrets, text)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				secrets = append(secrets, string(decoded))
			}
		})
	})
	return secrets
}

func (isSecret SecretMatcher) redact(parentKey string, value any, onRemove func(secret any)) any {
	switch value := value.(type) {
	case Doc:
		doc := make(Doc, len(value))
		for key, item := range value {
			if isSecret(parentKey, key) {
				onRemove(item)
			} else {
				doc[key] = isSecret.redact(key, item, onRemove)
			}
		}
		return doc
	case []any:
		items := make([]any, len(value))
		for index, item := range value {
			items[index] = isSecret.redact(parentKey, item, onRemove)
		}
		return items
	}
	return value
}

// VisitStrings calls visit for every string under value.
func VisitStrings(value any, visit func(string)) {
	switch value := value.(type) {
	case string:
		visit(value)
	case Doc:
		for _, item := range value {
			VisitStrings(item, visit)
		}
	case []any:
		for _, item := range value {
			VisitStrings(item, visit)
		}
	}
}
