package properties

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"azure_rm_vm/tests/harness"
)

func TestInvalidTaskFailsValidation(t *testing.T) {
	t.Parallel()
	for task, substring := range map[string]string{
		"vm_sise: Standard_B2s":              "vm_size",
		"data_disks: [{lun: 0, size_gb: 8}]": "size_gb",
		"started: perhaps":                   "started",
		"os_disk_size_gb: large":             "os_disk_size_gb",
		"tags: [a, b]":                       "tags",
		"vm_size: {name: Standard_B2s}":      "vm_size",
		"state: gone":                        "absent",
		"image: null":                        "Creating it would need: image",
		"image: 'Canonical:ubuntu-24_04-lts:desktop:latest'": "desktop",
		"name: web_1!":                                `"web_1!" is not a valid VM name`,
		"name: '12345'":                               "digits only",
		"name: " + strings.Repeat("a", 65):            "1 to 64",
		"resource_group: rg.":                         "not a valid resource group name",
		"tags: {'a/b': c}":                            "a/b",
		"tags: {ansible_vm_owner: me}":                "ansible_vm_owner",
		"tags: {a: " + strings.Repeat("x", 257) + "}": "256",
		"tags: {env: a, ENV: b}":                      "given twice",
		"open_ports: [70000]":                         "70000",
		"allowed_sources: []":                         "allowed_sources",
	} {
		t.Run(substring, func(t *testing.T) {
			harness.NewEnvironment(t).RequireValidationError(substring, harness.Linux,
				task)
		})
	}
}

// runWithLimits runs the binary under limits on memory and CPU time. They are far above normal usage, so they detect
// unbounded growth regardless of the machine's load.
func runWithLimits(t *testing.T, environment *harness.Environment, arguments ...string) (stdout string, exitCode int) {
	t.Helper()
	limits := "ulimit -d 1048576 && ulimit -t 10"
	if harness.IsRaceEnabled() {
		limits = "ulimit -t 300" // The race detector maps terabytes of memory.
	}
	command := exec.Command("/bin/sh", append([]string{"-c", limits + ` && exec "$@"`, "sh", harness.Binary},
		arguments...)...)
	var stderr strings.Builder
	command.Env, command.Stderr = environment.Variables, &stderr
	output, err := command.Output()
	if command.ProcessState == nil || !command.ProcessState.Exited() || stderr.Len() > 0 {
		t.Fatalf("the binary did not exit normally (%v): %.300s", err, stderr.String())
	}
	return string(output), command.ProcessState.ExitCode()
}

func writeArgsFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "args")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func runArgsFile(t *testing.T, environment *harness.Environment, path string) harness.Result {
	t.Helper()
	var result harness.Result
	stdout, exitCode := runWithLimits(t, environment, path)
	if err := json.Unmarshal([]byte(stdout), &result.JSON); err != nil || exitCode > 1 ||
		result.Failed() != (exitCode == 1) || isInternalError(stdout) {
		t.Fatalf("exit code %d with %.500s", exitCode, stdout)
	}
	return result
}

func isInternalError(content string) bool {
	return strings.Contains(strings.ToLower(content), "a bug in azure_rm_vm")
}

func buildNestedJSON(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

func TestInvalidArgsFileFails(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	const task = `{"_ansible_module_name": "azure_rm_vm", "resource_group": "rg", "name": "web", "state": "absent"}`
	for _, testCase := range []struct{ path, substring string }{
		{filepath.Join(t.TempDir(), "missing"), "no such file"},
		{t.TempDir(), "is a directory"},
		{writeArgsFile(t, ""), "is empty"},
		{writeArgsFile(t, "name=web state=absent"), "not valid JSON"},
		{writeArgsFile(t, task[:30]), "ends too early"},
		{writeArgsFile(t, task+task), "more text follows"},
		{writeArgsFile(t, "["+task+"]"), "one JSON object"},
		{writeArgsFile(t, "\xff\xfe{\x00}\x00"), "UTF-8"},
		{writeArgsFile(t, task+strings.Repeat(" ", 16<<20+1-len(task))), "limit of 16 MB"},
		{"/dev/zero", "limit of 16 MB"},
		{writeArgsFile(t, `{"arm_overrides": `+buildNestedJSON(64)+"}"), "limit of 64 levels"},
		{writeArgsFile(t, strings.Repeat("[", 16<<20)), "limit of 64 levels"},
		{writeArgsFile(t, fmt.Sprintf(`{"_ansible_module_name": "azure_rm_vm", "tags": %q}`, buildNestedJSON(1<<20))), "tags"},
		{writeArgsFile(t, fmt.Sprintf(`{"_ansible_module_name": "azure_rm_vm", "tags": "{'a': %s"}`, strings.Repeat("(", 8<<20))), "tags"},
	} {
		if result := runArgsFile(t, environment, testCase.path); !result.Failed() || result.Changed() ||
			!strings.Contains(result.GetString("msg"), testCase.substring) {
			t.Errorf("expected an error that contains %q, got %.300s", testCase.substring, result.GetString("msg"))
		}
	}
	if requests := environment.Requests(); len(requests) > 0 {
		t.Errorf("invalid files caused the requests %v", requests)
	}
	for _, content := range []string{task + strings.Repeat(" ", 16<<20-len(task)),
		`{"arm_overrides": {"properties": ` + buildNestedJSON(62) + "}, " + task[1:]} {
		if result := runArgsFile(t, environment, writeArgsFile(t, content)); result.Failed() {
			t.Errorf("a file at the limit is rejected: %s", result.GetString("msg"))
		}
	}
}

func TestCommandLineFlagsPrintVersionAndUsage(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	if stdout, exitCode := runWithLimits(t, environment, "--version"); stdout != "azure_rm_vm dev\n" || exitCode != 0 {
		t.Errorf("--version printed %q and exit code %d", stdout, exitCode)
	}
	for arguments, expected := range map[string]int{"": 2, "one two": 2, "--help": 0} {
		if stdout, exitCode := runWithLimits(t, environment, strings.Fields(arguments)...); !strings.Contains(stdout,
			"azure_rm_vm ARGS_FILE") || exitCode != expected {
			t.Errorf("%q printed %q and exit code %d", arguments, stdout, exitCode)
		}
	}
}

// Arithmetic in a template produces such numbers.
func TestIntegralFloatIsAcceptedAsPort(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	environment.RequireSuccess(harness.Linux, "open_ports: [443]")
	environment.RequireNoChange(object{"open_ports": []any{json.Number("443.0")}})
}
