package args

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func readContent(t *testing.T, content string) (*Task, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "args")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func buildNestedJSON(levels int) string {
	return `{"a":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
}

func TestReadSeparatesOptionsFromInternalKeys(t *testing.T) {
	actual, err := readContent(t, "\ufeff"+`{"n": 123456789012345678901234567890,
		"_ansible_module_name": "ns.coll.azure_rm_vm",
		"_ansible_check_mode": "yes", "_ansible_diff": true, "_ansible_no_log": null,
		"_ansible_version": "2.20.3", "_ansible_new": []}`+"\r\n")
	if err != nil {
		t.Fatal(err)
	}
	expected := &Task{
		Module: "azure_rm_vm", CheckMode: true, Diff: true, AnsibleVersion: "2.20.3",
		Params: map[string]any{"n": json.Number("123456789012345678901234567890")},
		Internal: map[string]any{
			"_ansible_module_name": "ns.coll.azure_rm_vm", "_ansible_check_mode": "yes", "_ansible_diff": true,
			"_ansible_no_log": nil, "_ansible_version": "2.20.3", "_ansible_new": []any{},
		},
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestReadErrorsOmitFileContent(t *testing.T) {
	for content, expected := range map[string]string{
		" \n":                                "is empty",
		"admin_password=hunter2":             "syntax error at byte 1",
		`{"admin_password": hunter2}`:        "syntax error at byte 20",
		`{"admin_password": "hunter2`:        "ends too early",
		`{} "hunter2"`:                       "more text follows",
		`["hunter2"]`:                        "contains a list",
		`"hunter2"`:                          "contains a string",
		`null`:                               "contains null",
		`{"a": NaN}`:                         "NaN or Infinity",
		`{"a": [Infinity]}`:                  "NaN or Infinity",
		`{"a": -Infinity}`:                   "NaN or Infinity",
		"{\"a\": \"hunter2\xe9\"}":           "not valid UTF-8",
		`{"_ansible_check_mode": "hunter2"}`: "_ansible_check_mode in the args file must be true or false",
		`{"_ansible_check_mode": null}`:      "_ansible_check_mode",
		`{"_ansible_check_mode": ""}`:        "_ansible_check_mode",
		`{"_ansible_check_mode": 2}`:         "_ansible_check_mode",
		`{"_ansible_no_log": []}`:            "_ansible_no_log",
		buildNestedJSON(65):                  "limit of 64",
	} {
		_, err := readContent(t, content)
		assertErrorContains(t, err, expected)
	}
}

func TestReadEnforcesSizeAndDepthLimits(t *testing.T) {
	largest := `{"a":"` + strings.Repeat("x", 16<<20-len(`{"a":""}`)) + `"}`
	bracketsInText := `{"a":"\"` + strings.Repeat("[", 100) + `"}`
	for _, content := range []string{largest, buildNestedJSON(64), bracketsInText} {
		if _, err := readContent(t, content); err != nil {
			t.Errorf("%.20s: %v", content, err)
		}
	}
	_, err := readContent(t, largest+" ")
	assertErrorContains(t, err, "limit of 16 MB")
}

func TestReadErrorNamesUnreadableFile(t *testing.T) {
	directory := t.TempDir()
	for _, path := range []string{directory, filepath.Join(directory, "missing")} {
		_, err := Read(path)
		assertErrorContains(t, err, "cannot read the args file")
		assertErrorContains(t, err, path)
	}
}
