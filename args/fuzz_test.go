package args

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func FuzzDecode(f *testing.F) {
	f.Add(`{"name": 1, "started": "y", "zones": "1, 2", "tags": "{'a': (1.5, None)}", "max_price": "1e3"}`)
	f.Add(`{"vms": "name=a admin_password=b, admin_pass=c", "nics": ["a", {"primary": 1}, ` + omit + `]}`)
	f.Add(`{"vms": [{"admin_password": 1, "data_disks": "[{'lun': 0}]"}], "plan": {"x": []}, "_ansible_check_mode": 1}`)
	f.Add(`{"vms": ["{'admin_password': '\\xe9', 'tags': {'k': datetime.date(2024, 1, 2)}}"], "certificate": "~/$A"}`)
	f.Add(`{"name": NaN}`)
	specs := buildVMSpecs()
	f.Fuzz(func(t *testing.T, file string) {
		task, err := parseTask([]byte(file))
		if err != nil {
			return
		}
		secrets := ListSecrets(specs, task.Params)
		values, _, err := Decode(specs, task.Params)
		if diff := cmp.Diff(parseParams(t, file), task.Params); diff != "" {
			t.Fatalf("the params changed: %s", diff)
		}
		if err != nil {
			return
		}
		for _, vm := range append(values.GetDicts("vms"), values) {
			if password := vm.GetString("admin_password"); password != "" && !slices.Contains(secrets, password) {
				t.Errorf("password %q is not among the secrets %q", password, secrets)
			}
		}
		encodeJSON(t, values) // fails on a value that JSON cannot encode
	})
}

// Wherever JSON and Python both read a text, they must agree.
func FuzzParsePythonMatchesJSON(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, true, null], "b": {"c": "\u00e9\n\""}}`)
	f.Add(`{'a': (1_0, .5, u'\x41')}`)
	f.Fuzz(func(t *testing.T, text string) {
		actual, pythonErr := parsePython(text)
		expected, jsonErr := parseJSON([]byte(text))
		if pythonErr != nil || jsonErr != nil || strings.Contains(text, `\/`) { // Python keeps that backslash.
			return
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Error(diff)
		}
	})
}

func FuzzParseDictPreservesQuotedString(f *testing.F) {
	f.Add("O'Neil, \"x\" = \\ \x00\n é😀")
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) {
			return
		}
		for _, text := range []string{
			"{'k': " + strconv.QuoteToASCII(value) + "}",
			`k="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`,
		} {
			if actual, err := parseDict(text); actual["k"] != value {
				t.Errorf("%s: actual %q, %v", text, actual, err)
			}
		}
	})
}
