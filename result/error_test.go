package result

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestFormatErrorReturnsSentences(t *testing.T) {
	isOptionName := func(word string) bool { return word == "zones" }
	for message, expected := range map[string]string{
		"épée is missing\nretry it?\n":      "Épée is missing. Retry it?",
		"zones is invalid":                  "zones is invalid.",
		"vm_size is invalid\nvms[0] failed": "vm_size is invalid. vms[0] failed.",
		"passw0rd! is weak":                 "******** is weak.",
		strings.Repeat("a\n", 23):           strings.Repeat("A. ", 20) + "And 3 more.",
	} {
		if actual := newMasker("passw0rd!").FormatError(errors.New(message), isOptionName); actual != expected {
			t.Errorf("%q: actual %q, expected %q", message, actual, expected)
		}
	}
}

func TestFormatErrorTruncatesLongLineAfterMasking(t *testing.T) {
	secret := strings.Repeat("Secret-1", 500)
	message := "cause " + secret + " " + strings.Repeat("é", maxErrorLineBytes) + " remedy"
	actual := newMasker(secret).FormatError(errors.New(message), nil)
	hasBothEnds := strings.HasPrefix(actual, "Cause ******** é") && strings.HasSuffix(actual, "é remedy.")
	if !hasBothEnds || len(actual) > maxErrorLineBytes+10 || !utf8.ValidString(actual) {
		t.Errorf("actual %d bytes: %s", len(actual), actual)
	}
}
