package args

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxMessages    = 10
	maxQuotedBytes = 100
)

// A messageList stores the first maxMessages messages and counts the rest, because an error in a template repeats in
// every entry of a fleet.
type messageList struct {
	messages []string
	count    int
}

// add counts one message, and calls message only if the result is stored.
func (n *messageList) add(message func() string) {
	n.count++
	if n.count <= maxMessages {
		n.messages = append(n.messages, message())
	}
}

func (n *messageList) listMessages(category string) []string {
	if n.count <= maxMessages {
		return n.messages
	}
	return append(n.messages, fmt.Sprintf("Further %s about options, not shown: %d.", category, n.count-maxMessages))
}

func (n *messageList) asError() error {
	if n.count == 0 {
		return nil
	}
	return errors.New(strings.Join(n.listMessages("errors"), " "))
}

// A path locates the value being decoded. It is formatted only for a message.
type path []pathSegment

// A pathSegment is an option's name or, if name is empty, a list index.
type pathSegment struct {
	name   string
	index  int
	secret bool
}

func (p *path) push(s pathSegment) { *p = append(*p, s) }
func (p *path) pop()               { *p = (*p)[:len(*p)-1] }

func (p *path) isSecret() bool {
	return slices.ContainsFunc(*p, func(s pathSegment) bool { return s.secret })
}

func (p *path) String() string {
	var text strings.Builder
	for _, s := range *p {
		if s.name == "" {
			text.WriteString("[" + strconv.Itoa(s.index) + "]")
		} else {
			text.WriteString("." + s.name)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// formatChild returns the full path of key in the current dictionary.
func (p *path) formatChild(key string) string {
	if len(*p) == 0 {
		return key
	}
	return p.String() + "." + key
}

// addError records message, which completes a sentence that starts with the current option's path.
func (d *decoder) addError(message string) {
	d.errors.add(func() string { return "Option " + d.path.String() + " " + message + "." })
}

func (d *decoder) addTypeError(expectedType string, rawValue any, hint string) {
	message := "must be " + expectedType + ", but is " + d.describeValue(rawValue)
	if hint != "" {
		message += "; " + hint
	}
	d.addError(message)
}

// describeValue returns value quoted, or only its type if it is secret or may contain other options because of a YAML
// syntax error. It never truncates value: a partial secret is not masked.
func (d *decoder) describeValue(value any) string {
	text, isScalar := FormatScalar(value)
	if !isScalar || d.path.isSecret() {
		return describeType(value)
	}
	if len(text) > maxQuotedBytes || strings.ContainsAny(strings.TrimSpace(text), "{=:\n") {
		return fmt.Sprintf("%s of %d bytes (not shown, as it may contain a secret)", describeType(value), len(text))
	}
	switch value.(type) {
	case string:
		return strconv.Quote(text)
	case bool:
		return strings.ToLower(text) + " (YAML reads an unquoted yes, no, on or off as a boolean)"
	}
	return text
}

func describeType(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case []any:
		return "a list"
	case map[string]any:
		return "a dictionary"
	}
	return "a number"
}
