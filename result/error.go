package result

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The size limits of a formatted error.
const (
	maxErrorLines     = 20
	maxErrorLineBytes = 4000
)

// FormatError returns err as the msg of a result: masked, limited in size, and with each line as one sentence. A line
// is capitalized unless it starts with a path or with a word for which isOptionName is true. isOptionName may be nil.
func (m *Masker) FormatError(err error, isOptionName func(string) bool) string {
	// Masking comes first: a truncated or capitalized secret no longer matches.
	lines := strings.Split(strings.TrimSpace(m.MaskText(err.Error())), "\n")
	if omittedCount := len(lines) - maxErrorLines; omittedCount > 0 {
		lines = append(lines[:maxErrorLines], fmt.Sprintf("and %d more", omittedCount))
	}
	for i, line := range lines {
		if line != "" {
			lines[i] = formatSentence(truncateLine(line), isOptionName)
		}
	}
	return strings.Join(lines, " ")
}

// truncateLine removes the middle of a long line. Its start and end hold the cause and the remedy.
func truncateLine(line string) string {
	if len(line) <= maxErrorLineBytes {
		return line
	}
	return strings.ToValidUTF8(line[:maxErrorLineBytes/2]+" ... "+line[len(line)-maxErrorLineBytes/2:], "")
}

// formatSentence capitalizes and terminates line, which must not be empty.
func formatSentence(line string, isOptionName func(string) bool) string {
	firstWord, _, _ := strings.Cut(line, " ")
	keepsCase := strings.ContainsAny(firstWord, "_:.[") || isOptionName != nil && isOptionName(firstWord)
	if !keepsCase {
		first, size := utf8.DecodeRuneInString(line)
		line = string(unicode.ToUpper(first)) + line[size:]
	}
	if !strings.ContainsAny(line[len(line)-1:], ".?:") {
		line += "."
	}
	return line
}
