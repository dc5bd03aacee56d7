package auth

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/ini.v1"
)

const (
	credentialsFile = "~/.azure/credentials"
	defaultProfile  = "default"
)

var errNoProfile = errors.New("there is no profile")

// readProfile returns one section of the credentials file.
func readProfile(name string) (fields, error) {
	text, err := readText(credentialsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(
			"%w %q, because %s does not exist. Create it, or sign in another way",
			errNoProfile,
			name,
			credentialsFile,
		)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the credentials file: %w", err)
	}
	// As in Python, #, ; and \ are ordinary characters in a value.
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true, IgnoreContinuation: true,
		PreserveSurroundedQuote: true}, text)
	if err != nil {
		// The parser's message quotes the line, which may be a secret.
		return nil, fmt.Errorf("%s is not an INI file. Each line must be [profile], key=value or a comment",
			credentialsFile)
	}
	section, err := findSection(file, name)
	if err != nil {
		return nil, err
	}
	profile := fields{}
	for _, key := range slices.Concat(section.Keys(), file.Section(ini.DefaultSection).Keys()) {
		name, value := field(strings.ToLower(key.Name())), key.Value()
		if name != password {
			value = strings.Trim(value, `"'`)
		}
		profile.set(name, value)
	}
	return profile, nil
}

// findSection returns the section called name. It prefers an exact match, and a profile to the inherited DEFAULT
// section.
func findSection(file *ini.File, name string) (*ini.Section, error) {
	var found *ini.Section
	var names []string
	for _, section := range file.Sections() {
		if len(section.Keys()) == 0 {
			continue
		}
		title := strings.TrimSpace(section.Name())
		if title == name {
			return section, nil
		}
		if strings.EqualFold(title, name) {
			found = section
		}
		names = append(names, title)
	}
	if found == nil {
		return nil, fmt.Errorf("%w %q in %s. Add it, or name one of %q", errNoProfile, name, credentialsFile, names)
	}
	return found, nil
}

// readText returns the content of the file at path, decoded according to its byte order mark.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(expandHome(path))
	if err != nil {
		return nil, err
	}
	return decodeText(data)
}

func decodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

func expandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	home, err := os.UserHomeDir()
	if !found || err != nil {
		return path
	}
	return filepath.Join(home, rest)
}
