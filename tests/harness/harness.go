// Package harness runs the real binary against the simulator, as Ansible would.
//
//	func TestMain(m *testing.M) { harness.Main(m) }
//
//	environment := harness.NewEnvironment(t)
//	environment.RequireConvergence(harness.Linux, "tags: {env: prod}")
//	result := environment.RequireSuccess(harness.UseModule("azure_rm_subnet_info"), "virtual_network_name: vnet")
//
// A task is a list of overrides, each a YAML string or a map[string]any. A later key replaces an earlier one. The
// defaults are the module azure_rm_vm, resource_group: rg and, for the VM modules only, name: web.
//
// A resource has a short ID: nic/web01 is in the resource group rg, and net:vnet/hub is in the resource group net.
// In a YAML string, the placeholder <nic/web01> expands to the full ID.
//
// A method whose name starts with Require ends the test on failure. One that starts with Assert reports an error.
package harness

import (
	"bytes"
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
)

// The default resource group and VM name of a task.
const (
	Group = "rg"
	Name  = "web"
)

// Credentials that Azure accepts for a VM's administrator.
const (
	SSHPublicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMjA+Vfk67Yl20eYbKhvkX73UHkJTxK/avFq81Wzn/yX"
	Password     = "Corr3ct-horse!battery"
)

// Task overrides.
const (
	Linux = `{vm_size: Standard_D2s_v3, admin_username: azureuser, ssh_public_keys: [{key_data: "` + SSHPublicKey + `"}],
  image: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest}}`
	Windows = `{vm_size: Standard_D2s_v3, admin_username: azureuser, admin_password: "` + Password + `", os_type: Windows,
  image: {publisher: MicrosoftWindowsServer, offer: WindowsServer, sku: 2022-datacenter-g2, version: latest}}`
	Absent = "state: absent"
	Check  = "_ansible_check_mode: true"
	Diff   = "_ansible_diff: true"
	// Info selects azure_rm_vm_info, without the default name.
	Info = "{_ansible_module_name: azure_rm_vm_info, name: " + Omit + "}"
	// Omit is the value of omit, with which an override removes an option.
	Omit = "__omit_place_holder__0123456789abcdef0123456789abcdef01234567"
)

// ModuleKey is the key of an args file that selects the module.
const ModuleKey = "_ansible_module_name"

// UseModule returns the task override that selects the module moduleName.
func UseModule(moduleName string) string { return ModuleKey + ": " + moduleName }

// An Environment is a simulator with the resource group rg in eastus, and the variables that connect the binary to it.
type Environment struct {
	*armsim.Server
	// Variables are all environment variables of the binary. A later entry overrides an earlier one.
	Variables []string

	t armsim.TB
}

// NewEnvironment starts a simulator that stops when the test ends.
func NewEnvironment(t armsim.TB, configure ...func(*armsim.Settings)) *Environment {
	t.Helper()
	e := &Environment{Server: armsim.New(t, configure...), t: t}
	// With no PATH and an empty home directory, the binary cannot find a real credential.
	e.Variables = append(e.Env(), "HOME="+filepath.Dir(Binary), "AZURE_RM_VM_CONSISTENCY_TIMEOUT=0",
		"GORACE=atexit_sleep_ms=0 halt_on_error=1")
	e.RequireNoError(e.AddGroup(Group, "eastus"))
	return e
}

// RequireNoError ends the test if the last of returnValues is an error, as in e.RequireNoError(e.Put(id, body)).
func (e *Environment) RequireNoError(returnValues ...any) {
	e.t.Helper()
	err, _ := returnValues[len(returnValues)-1].(error)
	assert.RequireNoError(e.t, err)
}

// BuildTask returns the options that result from merging taskOverrides over the defaults.
func (e *Environment) BuildTask(taskOverrides ...any) map[string]any {
	e.t.Helper()
	overrides := map[string]any{ModuleKey: "azure_rm_vm"}
	for _, override := range taskOverrides {
		options, isMap := override.(map[string]any)
		if !isMap {
			e.RequireNoError(yaml.Unmarshal([]byte(ExpandPlaceholders(override.(string))), &options))
		}
		maps.Copy(overrides, options)
	}
	task := map[string]any{"resource_group": Group}
	moduleName, _ := overrides[ModuleKey].(string)
	switch strings.TrimSuffix(moduleName[strings.LastIndex(moduleName, ".")+1:], "_info") {
	case "azure_rm_vm", "azure_rm_virtualmachine":
		task["name"] = Name
	case "azure_rm_resourcegroup", "azure_rm_inventory":
		clear(task)
	}
	maps.Copy(task, overrides)
	return task
}

// EncodeArgs returns the content of the args file for a task.
func (e *Environment) EncodeArgs(taskOverrides ...any) []byte {
	e.t.Helper()
	content, err := json.Marshal(e.BuildTask(taskOverrides...))
	e.RequireNoError(err)
	return content
}

// A Process is a running task.
type Process struct {
	*exec.Cmd
	environment       *Environment
	stdout, stderr    bytes.Buffer
	firstRequestIndex int
}

// StartTask starts the binary and does not wait for it.
func (e *Environment) StartTask(taskOverrides ...any) *Process {
	e.t.Helper()
	p := &Process{Cmd: exec.Command(Binary, "/dev/stdin"), environment: e, firstRequestIndex: len(e.Requests())}
	p.Env, p.Stdin = e.Variables, bytes.NewReader(e.EncodeArgs(taskOverrides...))
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	e.RequireNoError(p.Start())
	return p
}

// WaitForResult waits for the process. Unless a signal killed it, it must have printed one JSON object and nothing
// else, and its exit code must match the key "failed".
func (p *Process) WaitForResult() Result {
	t := p.environment.t
	t.Helper()
	_ = p.Wait() // The exit code is checked below.
	result := Result{
		Stdout: p.stdout.String(), Stderr: p.stderr.String(), Process: p.ProcessState,
		Requests: p.environment.Requests()[p.firstRequestIndex:],
	}
	if !p.ProcessState.Exited() {
		return result
	}
	if err := json.Unmarshal(p.stdout.Bytes(), &result.JSON); err != nil || result.Stderr != "" {
		t.Fatalf(
			"expected one JSON object and no stderr (%v)\nstdout: %s\nstderr: %s",
			err,
			result.Stdout,
			result.Stderr,
		)
	}
	if exitCode := p.ProcessState.ExitCode(); (exitCode == 1) != result.Failed() || exitCode > 1 {
		t.Fatalf("exit code %d does not match the result %s", exitCode, result.Stdout)
	}
	return result
}

// RunTask runs a task, which may fail, and returns its result.
func (e *Environment) RunTask(taskOverrides ...any) Result {
	e.t.Helper()
	return e.StartTask(taskOverrides...).WaitForResult()
}
