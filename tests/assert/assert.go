// Package assert has the assertions that all tests share. It imports nothing from this project, so the unit tests of
// any package can use it.
//
// A function whose name starts with Require ends the test on failure. The others report an error and return.
package assert

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// TB is the subset of testing.TB that the assertions call. rapid.T implements it too.
type TB interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

var includeUnexported = cmp.Exporter(func(reflect.Type) bool { return true })

// Equal asserts that actual deeply equals expected, unexported fields included. label names the value in the error.
func Equal[T any](t TB, label string, actual, expected T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(expected, actual, includeUnexported, cmp.Options(options)); diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", label, diff)
	}
}

// ElementsMatch asserts that actual has exactly the expected elements, in any order.
func ElementsMatch(t TB, label string, actual []string, expected ...string) {
	t.Helper()
	Equal(t, label, actual, expected, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare))
}

// JSONEqual asserts that actual encodes to the same JSON value as expectedJSON.
func JSONEqual(t TB, label string, actual any, expectedJSON string) {
	t.Helper()
	encoded, err := json.Marshal(actual)
	RequireNoError(t, err)
	var actualValue, expectedValue any
	RequireNoError(t, json.Unmarshal(encoded, &actualValue))
	RequireNoError(t, json.Unmarshal([]byte(expectedJSON), &expectedValue))
	Equal(t, label, actualValue, expectedValue)
}

// Contains asserts that subject, formatted by fmt.Sprint, contains each of substrings.
func Contains(t TB, subject any, substrings ...string) {
	t.Helper()
	formatted := fmt.Sprint(subject)
	for _, substring := range substrings {
		if !strings.Contains(formatted, substring) {
			t.Errorf("expected %q in: %s", substring, formatted)
		}
	}
}

// NotContains asserts that subject, formatted by fmt.Sprint, contains none of substrings.
func NotContains(t TB, subject any, substrings ...string) {
	t.Helper()
	formatted := fmt.Sprint(subject)
	for _, substring := range substrings {
		if strings.Contains(formatted, substring) {
			t.Errorf("unexpected %q in: %s", substring, formatted)
		}
	}
}

// AnyContains asserts that one element of values contains all of substrings. label names the list in the error.
func AnyContains(t TB, label string, values []string, substrings ...string) {
	t.Helper()
	containsAll := func(value string) bool {
		return !slices.ContainsFunc(
			substrings,
			func(substring string) bool { return !strings.Contains(value, substring) },
		)
	}
	if !slices.ContainsFunc(values, containsAll) {
		t.Errorf("%s: expected a value that contains %q, got %q", label, substrings, values)
	}
}

// ErrorContains asserts that err is not nil and that its message contains each of substrings.
func ErrorContains(t TB, err error, substrings ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("expected an error that contains %q, got nil", substrings)
		return
	}
	Contains(t, err, substrings...)
}

// RequireNoError ends the test if err is not nil.
func RequireNoError(t TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}
