package args

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
)

func TestListSecretsFindsSecretsInInvalidInput(t *testing.T) {
	t.Setenv("PART", "hunter")
	for _, input := range []string{
		`{"admin_password": "hunter2", "started": "not a bool"}`,
		`{"admin_password": "hunter2", "admin_pass": "the alias wins"}`,
		`{"vms": [{}, {"admin_pass": "hunter2"}]}`,
		`{"vms": {"admin_password": "hunter2"}}`,
		`{"vms": ["{'admin_password': 'hunter\\x32'}"]}`,
		`{"vms": "[{\"admin_password\": \"hunter2\"}]"}`,
		`{"vms": "name=a admin_password=hunter2, name=b admin_password=other"}`,
		`{"custom_data": {"users": [{"passwd": "hunter2"}]}}`,
		`{"vault": "key=hunter2"}`,
		`{"certificate": "${PART}2"}`,
		`{"Admin_Pasword": "hunter2"}`,
		`{"plan": {"admin_password": "hunter2"}}`,
		`{"vm": [{"admin_password": "hunter2"}]}`,
	} {
		if actual := ListSecrets(buildVMSpecs(), parseParams(t, input)); !slices.Contains(actual, "hunter2") {
			t.Errorf("%s: actual %q", input, actual)
		}
	}
}

func TestListSecretsOmitsOtherValues(t *testing.T) {
	for input, expected := range map[string][]string{
		`{"name": "web", "tags": {"admin_password": "a tag"}, "nics": "a,b", "plan": "product=x"}`: nil,
		`{"admin_password": "", "custom_data": null, "vault": {"key": ""}}`:                        nil,

		`{"admin_password": 12345678, "vms": [{"pin": 12345678}]}`: {"12345678"},
		`{"vms": ["admin_password=a\\ b"]}`:                        {"a b", `admin_password=a\ b`},
		`{"vms": ["{'admin_password': 'cut"]}`:                     {"{'admin_password': 'cut"},
	} {
		if actual := ListSecrets(buildVMSpecs(), parseParams(t, input)); !slices.Equal(actual, expected) {
			t.Errorf("%s: actual %q, expected %q", input, actual, expected)
		}
	}
}

func TestListSecretsLimitsStringNesting(t *testing.T) {
	text := strings.Repeat("a=", 100_000) + "admin_password=hunter2"
	if actual := ListSecrets(buildVMSpecs(), map[string]any{"plan": text}); !slices.Contains(actual, text) {
		t.Errorf("actual %d secrets, and the text is not among them", len(actual))
	}
}

func TestListSecretsFindsPrivateKeyInAnyOption(t *testing.T) {
	const line = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAE+m9uZQ"
	pem := "-----BEGIN OPENSSH PRIVATE KEY-----\n" + line + "\n-----END OPENSSH PRIVATE KEY-----\n"
	for name, key := range map[string]string{
		"PEM":            pem,
		"CRLF":           strings.ReplaceAll(pem, "\n", "\r\n"),
		"folded":         strings.ReplaceAll(pem, "\n", " "),
		"Python literal": "[{'name': '" + strings.ReplaceAll(pem, "\n", `\n`) + "'}]",
		"truncated":      "-----BEGIN PRIVATE KEY-----\n" + line,
		"base64":         base64.StdEncoding.EncodeToString([]byte(pem)),
		"SSH2":           "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n" + line,
		"PuTTY":          "PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n" + line + "\nPrivate-MAC: 00",
	} {
		for _, params := range []map[string]any{
			{"name": key}, {"tags": map[string]any{"key": key}}, {"unknown": []any{map[string]any{"key_data": key}}},
		} {
			actual := ListSecrets(buildVMSpecs(), params)
			if len(actual) != 2 || !slices.Contains(actual, key) || !slices.Contains(actual, line) {
				t.Errorf("%s: actual %q, expected the key and its line", name, actual)
			}
		}
	}
	certificate := strings.ReplaceAll(pem, "OPENSSH PRIVATE KEY", "CERTIFICATE")
	if actual := ListSecrets(buildVMSpecs(), map[string]any{"name": certificate}); actual != nil {
		t.Errorf("a certificate is not a secret: %q", actual)
	}
}
