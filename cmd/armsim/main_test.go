package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
)

func writeSeedFile(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "seed.yml")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestRunReturnsExitCode(t *testing.T) {
	for _, testCase := range []struct {
		arguments []string
		code      int
		message   string
	}{
		{[]string{"--group", "web:West Europe", "--", "true"}, 0, ""},
		{[]string{"--", "sh", "-c", "exit 7"}, 7, ""},
		{[]string{"--", "sh", "-c", "kill -TERM $$"}, 143, ""},
		{[]string{"--", "no-such-command"}, exitNotFound, "no-such-command"},
		{[]string{"--log"}, exitFailed, "Usage"},
		{[]string{"--group", "web:mars", "--", "true"}, exitFailed, "--group web:mars"},
		{[]string{"--seed", writeSeedFile(t, "id: x"), "--", "true"}, exitFailed, "expected a list"},
		{[]string{"--seed", writeSeedFile(t, `[{"id": "/resourceGroups/web"}]`), "--", "true"}, exitFailed, "entry 1"},
	} {
		var stdout, stderr strings.Builder
		if code := runMain(testCase.arguments, &stdout, &stderr); code != testCase.code ||
			!strings.Contains(stderr.String(), testCase.message) {
			t.Errorf("%q: got %d and %q, expected %d and %q", testCase.arguments, code, stderr.String(),
				testCase.code, testCase.message)
		}
	}
}

func TestRunRemovesInheritedCredentials(t *testing.T) {
	for _, name := range []string{"AZURE_SECRET", "AZURE_PROFILE", "AZURE_CONFIG_DIR", "ARM_CLIENT_SECRET",
		"ANSIBLE_AZURE_AUTH_SOURCE", "IDENTITY_ENDPOINT", "https_proxy", "ALL_PROXY"} {
		t.Setenv(name, "the-callers-own")
	}
	t.Setenv("HARMLESS", "kept")
	var stdout, stderr strings.Builder
	code := runMain([]string{"env"}, &stdout, &stderr)
	actual := stdout.String()
	if code != 0 || strings.Contains(actual, "the-callers-own") || !strings.Contains(actual, "HARMLESS=kept") ||
		!strings.Contains(actual, "AZURE_CLOUD_ENVIRONMENT=https://127.0.0.1:") {
		t.Errorf("exit code %d, or a variable was wrongly kept or removed: %s", code, stderr.String())
	}
}

func TestSeedQualifiesIDsWithSubscription(t *testing.T) {
	sim := armsim.New(t)
	file := writeSeedFile(t, `
- id: /resourceGroups/web/providers/Microsoft.Network/publicIPPrefixes/out
  body: {location: eastus, properties: {prefixLength: 30}}
- id: /resourceGroups/web/providers/Microsoft.Network/publicIPAddresses/ip
  body:
    location: eastus
    properties: {publicIPPrefix: {id: /resourceGroups/web/providers/Microsoft.Network/publicIPPrefixes/out}}
`)
	if err := seedSimulator(sim, []string{"web"}, []string{file}); err != nil {
		t.Fatal(err)
	}
	if _, err := sim.Get(armsim.PublicIPID("web", "ip")); err != nil {
		t.Error(err)
	}
}
