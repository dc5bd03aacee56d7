package args

import (
	"encoding/json"
	"math"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"
)

// FormatScalar returns v converted as by Ansible's str type, so true is "True". It returns false for a list, a
// dictionary and nil.
func FormatScalar(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case int:
		return strconv.Itoa(v), true
	case float64:
		text := strconv.FormatFloat(v, 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text, true
	case bool:
		if v {
			return "True", true
		}
		return "False", true
	}
	return "", false
}

func toBool(value any) (boolean, ok bool) {
	if boolean, isBool := value.(bool); isBool {
		return boolean, true
	}
	text, isString := value.(string)
	if !isString {
		number, ok := toFloat(value)
		return number == 1, ok && (number == 0 || number == 1)
	}
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "y", "yes", "on", "true", "t", "1":
		return true, true
	case "n", "no", "off", "false", "f", "0":
		return false, true
	}
	return false, false
}

// toFloat returns value as a finite number; a boolean is not one. NaN and infinity are rejected, because
// JSON cannot encode them.
func toFloat(value any) (float64, bool) {
	text, _ := FormatScalar(value)
	if strings.ContainsAny(text, "xX") { // Go reads hexadecimal here; Python does not.
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// maxExactInt is the limit below which a float64 represents every integer exactly.
const maxExactInt = min(1<<53, math.MaxInt)

func toInt(value any) (int, bool) {
	text, _ := FormatScalar(value)
	if integer, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
		return integer, true
	}
	number, ok := toFloat(value)
	return int(number), ok && number == math.Trunc(number) && math.Abs(number) < maxExactInt
}

// matchChoice returns the element of choices that equals text, ignoring case and spaces. YAML parses an unquoted Off
// or No as false, so "True" and "False" also match a choice with that boolean value.
func matchChoice(choices []string, text string) (string, bool) {
	normalized := removeSpaces(text)
	for _, choice := range choices {
		if strings.EqualFold(removeSpaces(choice), normalized) {
			return choice, true
		}
	}
	if text != "True" && text != "False" {
		return "", false
	}
	for _, choice := range choices {
		if boolean, ok := toBool(choice); ok && boolean == (text == "True") {
			return choice, true
		}
	}
	return "", false
}

func removeSpaces(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(text), " ", "")
}

var variablePattern = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

// expandPath expands $VAR, ${VAR}, ~ and ~user in path. Unlike os.ExpandEnv it does not replace an unset variable, so
// "$UNSET/key" never becomes "/key".
func expandPath(path string) string {
	path = variablePattern.ReplaceAllStringFunc(path, func(reference string) string {
		if value, ok := os.LookupEnv(strings.Trim(reference, "${}")); ok {
			return value
		}
		return reference
	})
	first, _, _ := strings.Cut(path, "/")
	if name, ok := strings.CutPrefix(first, "~"); ok {
		if home, err := getHomeDirectory(name); err == nil {
			return home + path[len(first):]
		}
	}
	return path
}

func getHomeDirectory(name string) (string, error) {
	if name == "" {
		return os.UserHomeDir()
	}
	account, err := user.Lookup(name)
	if err != nil {
		return "", err
	}
	return account.HomeDir, nil
}
