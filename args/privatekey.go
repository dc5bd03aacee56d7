package args

import (
	"encoding/base64"
	"regexp"
	"strings"
)

var (
	// privateKeyPatterns capture the body of a PEM, OpenSSH, SSH2 or PGP private key, and of a PuTTY key file.
	privateKeyPatterns = []*regexp.Regexp{
		regexp.MustCompile(`(?s)BEGIN [A-Z0-9 ]*PRIVATE KEY(.*?)(?:END [A-Z0-9 ]*PRIVATE KEY|$)`),
		regexp.MustCompile(`(?s)Private-Lines:(.*?)(?:Private-MAC:|$)`),
	}
	base64LinePattern = regexp.MustCompile(`[A-Za-z0-9+/=]{8,}`)
	lineBreakEscapes  = strings.NewReplacer(`\n`, "\n", `\r`, "\r")
)

// encodedPEMPrefix is the base64 prefix of a file that starts with "-----BEGIN", as Ansible's slurp returns it.
const encodedPEMPrefix = "LS0tLS1CRUdJT"

// collectPrivateKeys records every string in value that contains a private key, and each line of that key. The lines
// stay masked where the string is split, truncated or has its line breaks normalized.
func (f *secretFinder) collectPrivateKeys(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			f.collectPrivateKeys(item)
		}
	case []any:
		for _, item := range value {
			f.collectPrivateKeys(item)
		}
	case string:
		if lines, found := listPrivateKeyLines(value); found {
			f.found = append(append(f.found, value), lines...)
		}
	}
}

// listPrivateKeyLines returns the base64 lines of the private keys in text, and whether text contains a key.
func listPrivateKeyLines(text string) (lines []string, found bool) {
	if strings.HasPrefix(text, encodedPEMPrefix) {
		decoded, _ := base64.StdEncoding.DecodeString(text) // After an error, the decoded prefix still has the header.
		text = string(decoded)
	}
	for _, pattern := range privateKeyPatterns {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			found = true
			lines = append(lines, base64LinePattern.FindAllString(lineBreakEscapes.Replace(match[1]), -1)...)
		}
	}
	return lines, found
}
