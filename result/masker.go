// Package result encodes a module's result for Ansible and masks the secrets in it.
package result

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const (
	mask = "********"
	// maxEscapeDepth is the maximum number of escaping levels: Azure quotes JSON in the message of a JSON error, and a
	// log line may quote that again.
	maxEscapeDepth = 3
)

// A Masker masks registered secrets. The zero value is ready to use, and it is safe for concurrent use. Masking time
// depends on the input length, not on the number of secrets.
type Masker struct {
	mu      sync.RWMutex
	secrets trie
	layout  Layout
}

// A Layout names the result keys that are specific to one module.
type Layout struct {
	// EntriesKey is the key of a list of per-resource results, each with its own msg, warnings and actions.
	EntriesKey string
	// IdentifierKeys hold names and IDs, which are not masked, in addition to the generic keys such as name.
	IdentifierKeys []string
}

// SetLayout sets the layout of the results that m encodes. It must not be called concurrently with Encode or Write.
func (m *Masker) SetLayout(layout Layout) { m.layout = layout }

// Add registers secrets, each in plain, base64 and URL query encoding.
func (m *Masker) Add(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		// A message may quote a secret without its trailing newline.
		text := strings.TrimSpace(secret)
		if text == "" {
			continue
		}
		scope := classifySecret(text)
		m.secrets.insert(text, scope)
		if !strings.Contains(text, "\n") {
			m.secrets.insert(url.QueryEscape(text), scope)
		}
		m.addBase64(base64.StdEncoding.EncodeToString([]byte(secret)))
	}
}

func (m *Masker) addBase64(encoded string) {
	if len(encoded) < minSubstringLength {
		m.secrets.insert(encoded, messageWords)
		return
	}
	m.secrets.insert(encoded, allFields)
	m.secrets.insert(strings.TrimRight(encoded, "="), allFields)
}

// MaskText returns s, a message, warning or log line, with its secrets masked, including backslash-escaped ones. A
// short secret is masked only as a whole word.
func (m *Masker) MaskText(s string) string {
	return m.maskInScope(s, messageWords)
}

// A span is a half-open range of byte offsets.
type span struct{ start, end int }

// maskInScope returns text with the secrets masked whose scope is at least minScope.
func (m *Masker) maskInScope(text string, minScope maskScope) string {
	m.mu.RLock()
	spans := m.findSecrets(text, minScope, maxEscapeDepth)
	m.mu.RUnlock()
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	copiedEnd := 0
	for i, s := range spans {
		if i == 0 || s.start > copiedEnd { // Adjacent or overlapping secrets share one mask.
			masked.WriteString(text[copiedEnd:s.start])
			masked.WriteString(mask)
		}
		copiedEnd = max(copiedEnd, s.end)
	}
	masked.WriteString(text[copiedEnd:])
	return masked.String()
}

// findSecrets returns the spans of the secrets in text. It unescapes text, up to escapeDepth times, instead of
// escaping the secrets, because JSON encoders differ in which characters they escape.
func (m *Masker) findSecrets(text string, minScope maskScope, escapeDepth int) []span {
	var spans []span
	for start := range len(text) {
		end := start
		m.secrets.visitPrefixes(text[start:], func(length int, scope maskScope) {
			if scope >= minScope && (scope > messageWords || isWholeWord(text, span{start, start + length})) {
				end = start + length
			}
		})
		if end > start {
			spans = append(spans, span{start, end})
		}
	}
	if escapeDepth == 0 {
		return spans
	}
	if plain, offsets := unescape(text); len(offsets) > 0 {
		for _, s := range m.findSecrets(plain, minScope, escapeDepth-1) {
			spans = append(spans, span{offsets.getSourceOffset(s.start), offsets.getSourceOffset(s.end)})
		}
	}
	return spans
}
