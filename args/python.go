package args

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var errNotPython = errors.New("is not a Python literal")

// parsePython parses text, the Python literal that a Jinja template renders for a list or dictionary, and returns the
// same types as parseJSON.
func parsePython(text string) (any, error) {
	p := pythonParser{rest: text}
	value := p.parseValue(0)
	if strings.TrimSpace(p.rest) != "" {
		p.setError(errNotPython)
	}
	return value, p.err
}

// A pythonParser stores its first error and then discards the remaining input.
type pythonParser struct {
	rest string
	err  error
}

func (p *pythonParser) setError(err error) {
	if p.err == nil {
		p.err = err
	}
	p.rest = ""
}

// acceptToken consumes token and returns true if it is next in the input.
func (p *pythonParser) acceptToken(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), token)
	return found
}

func (p *pythonParser) expectToken(token string) {
	if !p.acceptToken(token) {
		p.setError(errNotPython)
	}
}

func (p *pythonParser) parseValue(depth int) any {
	switch {
	case p.acceptToken("{"):
		return p.parseDict(depth + 1)
	case p.acceptToken("["):
		return p.parseList("]", depth+1)
	case p.acceptToken("("):
		return p.parseList(")", depth+1)
	case p.acceptToken("'"), p.acceptToken("u'"):
		return p.parseString('\'')
	case p.acceptToken(`"`), p.acceptToken(`u"`):
		return p.parseString('"')
	case p.acceptToken("datetime."):
		return p.parseDate()
	case p.acceptToken("True"), p.acceptToken("true"):
		return true
	case p.acceptToken("False"), p.acceptToken("false"):
		return false
	case p.acceptToken("None"), p.acceptToken("null"):
		return nil
	}
	return p.parseNumber()
}

// parseItems calls read for each comma-separated item before the bracket closing.
func (p *pythonParser) parseItems(closing string, depth int, read func()) {
	if depth > maxNesting {
		p.setError(errTooDeep)
	}
	for p.err == nil && !p.acceptToken(closing) {
		read()
		if !p.acceptToken(",") {
			p.expectToken(closing)
			return
		}
	}
}

func (p *pythonParser) parseList(closing string, depth int) []any {
	list := []any{}
	p.parseItems(closing, depth, func() { list = append(list, p.parseValue(depth)) })
	return list
}

func (p *pythonParser) parseDict(depth int) map[string]any {
	dict := map[string]any{}
	p.parseItems("}", depth, func() {
		key, ok := FormatScalar(p.parseValue(depth))
		if !ok {
			p.setError(errNotPython)
		}
		p.expectToken(":")
		dict[key] = p.parseValue(depth)
	})
	return dict
}

// parseString returns the string that ends at quote. The opening quote is already consumed.
func (p *pythonParser) parseString(quote byte) string {
	var text strings.Builder
	for p.rest != "" && p.rest[0] != quote {
		if p.rest[0] == '\\' && len(p.rest) > 1 {
			text.WriteRune(p.parseEscape())
			continue
		}
		text.WriteByte(p.rest[0])
		p.rest = p.rest[1:]
	}
	p.expectToken(string(quote))
	return text.String()
}

func (p *pythonParser) parseEscape() rune {
	// Passing the escaped character as the quote accepts both \' and \".
	char, _, rest, err := strconv.UnquoteChar(p.rest, p.rest[1])
	switch {
	case err == nil:
		p.rest = rest
	case strings.IndexByte("xuUN01234567", p.rest[1]) >= 0:
		p.setError(errNotPython)
	default: // Python keeps the backslash of an unknown escape.
		char, p.rest = '\\', p.rest[1:]
	}
	return char
}

func (p *pythonParser) parseNumber() json.Number {
	rest := strings.TrimLeft(p.rest, "0123456789+-._eE")
	digits := strings.TrimPrefix(strings.ReplaceAll(p.rest[:len(p.rest)-len(rest)], "_", ""), "+")
	p.rest = rest
	if json.Valid([]byte(digits)) {
		return json.Number(digits)
	}
	number, ok := toFloat(digits) // Python also writes .5 and 5.
	if !ok || !strings.Contains(digits, ".") {
		p.setError(errNotPython)
	}
	text, _ := FormatScalar(number)
	return json.Number(text)
}

var pythonDatePattern = regexp.MustCompile(
	`^date(?:time)?\((\d+), (\d+), (\d+)(?:, (\d+), (\d+)(?:, (\d+))?(, tzinfo=datetime\.timezone\.utc)?)?\)`)

// parseDate parses what Ansible 2.14 renders for an unquoted YAML date in a templated dictionary, and returns the
// string that 2.20 sends.
func (p *pythonParser) parseDate() string {
	parts := pythonDatePattern.FindStringSubmatch(p.rest)
	if parts == nil {
		p.setError(errNotPython)
		return ""
	}
	p.rest = p.rest[len(parts[0]):]
	text := fmt.Sprintf("%04s-%02s-%02s", parts[1], parts[2], parts[3])
	if parts[4] != "" {
		text += fmt.Sprintf("T%02s:%02s:%02s", parts[4], parts[5], parts[6])
	}
	if parts[7] != "" {
		text += "+00:00"
	}
	return text
}
