package result

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A maskScope is the set of fields in which a secret is masked. User data can be any string, such as "web" or "1", and
// masking that in all fields would corrupt names and addresses that later tasks use.
type maskScope uint8

const (
	noFields          maskScope = iota
	messageWords                // in messages, as a whole word
	messageSubstrings           // in messages, also inside a word
	allFields                   // in structured data too
)

const (
	// Azure's minimum length and number of character classes for a password.
	minPasswordLength  = 6
	minPasswordClasses = 3
	// A shorter string occurs inside other words by chance.
	minSubstringLength = 8
	// A string of this length is classified as a token, whatever its characters.
	minTokenLength = 16
	// The exception is a single word, such as the region australiasoutheast.
	maxWordLength = 19
)

var (
	// namePattern matches a possible resource name or ID.
	namePattern = regexp.MustCompile(`^[\pL\pN _./()-]*$`)
	// numberedWordsPattern matches conventional names such as web-01 and prod_db2.
	numberedWordsPattern = regexp.MustCompile(`^[a-z]*\d*([ _.-][a-z]*\d*)*$`)
)

func classifySecret(secret string) maskScope {
	switch {
	case looksLikeCredential(secret):
		return allFields
	case len(secret) >= minSubstringLength:
		return messageSubstrings
	}
	return messageWords
}

// looksLikeCredential reports whether secret resembles a password, a token or a file rather than an ordinary value.
func looksLikeCredential(secret string) bool {
	switch {
	case len(secret) < minPasswordLength || isAddress(secret):
		return false
	case len(secret) >= minTokenLength:
		return len(secret) > maxWordLength || countCharacterClasses(secret) > 1
	case numberedWordsPattern.MatchString(secret):
		return false
	case len(secret) < minSubstringLength && namePattern.MatchString(secret):
		return false
	}
	return countCharacterClasses(secret) >= minPasswordClasses
}

func isAddress(text string) bool {
	_, addressErr := netip.ParseAddr(text)
	_, prefixErr := netip.ParsePrefix(text)
	return addressErr == nil || prefixErr == nil
}

// countCharacterClasses returns how many of lower case, upper case, digits and other characters occur in text.
func countCharacterClasses(text string) int {
	other := func(c rune) bool { return !unicode.IsLower(c) && !unicode.IsUpper(c) && !unicode.IsDigit(c) }
	classCount := 0
	for _, isInClass := range []func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit, other} {
		if strings.ContainsFunc(text, isInClass) {
			classCount++
		}
	}
	return classCount
}

// isWholeWord reports whether s is a whole word of text. web-1 and 10.0.0.1 are one word each.
func isWholeWord(text string, s span) bool {
	before, after := text[:s.start], text[s.end:]
	if strings.HasSuffix(before, "-") || strings.HasSuffix(before, ".") {
		before = before[:len(before)-1]
	}
	if strings.HasPrefix(after, "-") || strings.HasPrefix(after, ".") {
		after = after[1:]
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return !isWordCharacter(last) && !isWordCharacter(next)
}

func isWordCharacter(c rune) bool {
	return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c)
}
