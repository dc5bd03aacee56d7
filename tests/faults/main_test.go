// Package faults tests the modules under injected faults, concurrent clients and restricted permissions, and checks
// that no output contains a secret.
package faults

import (
	"encoding/json"
	"flag"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for retry delays, so their parallelism can exceed the number of cores.
	if err := flag.Set("test.parallel", "24"); err != nil {
		panic(err)
	}
	// Under nohup, child processes would inherit an ignored SIGHUP. A handler is reset to the default on exec.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	harness.Main(m)
}

var (
	vmID  = armsim.VMID(harness.Group, harness.Name)
	nicID = armsim.NICID(harness.Group, "web01")
	nsgID = armsim.NSGID(harness.Group, "web01")
	ipID  = armsim.PublicIPID(harness.Group, "web01")
)

const (
	// The cluster that hosts initialSize, the size in harness.Linux, supports sameClusterSize but not otherClusterSize.
	initialSize      = "Standard_D2s_v3"
	sameClusterSize  = "Standard_D4s_v3"
	otherClusterSize = "Standard_D2s_v5"

	liveResizeTask         = "vm_size: " + sameClusterSize
	deallocatingResizeTask = "{vm_size: " + otherClusterSize + ", allow_deallocate: true}"
	// armsim.Fault.Path is a regular expression.
	vmPathPattern = "/virtualMachines/web$"
)

// newEnvironmentWithVM returns a simulator in which the module has created a running VM.
func newEnvironmentWithVM(t *testing.T, taskOverrides ...any) *harness.Environment {
	t.Helper()
	environment := harness.NewEnvironment(t)
	environment.RequireSuccess(append([]any{harness.Linux}, taskOverrides...)...)
	return environment
}

// assertFailure asserts that the task failed with the given value of changed, and with substrings in its message.
func assertFailure(t *testing.T, result harness.Result, changed bool, substrings ...string) {
	t.Helper()
	if !result.Failed() {
		t.Fatalf("expected a failure, got %s, actions %s", result.Process, result.GetString("actions"))
	}
	assert.Contains(t, result.GetString("msg"), substrings...)
	if result.Changed() != changed {
		t.Errorf("changed is %t with the message: %s", result.Changed(), result.GetString("msg"))
	}
}

func assertRunningOnSize(t *testing.T, environment *harness.Environment, size string) {
	t.Helper()
	vm := environment.GetVMState(vmID)
	assert.Equal(t, "power and size", vm.Power+" "+vm.Size, "running "+size)
	assert.Equal(t, "power restore tag", environment.RequireResource(vmID).GetValue("tags.ansible_vm_power"), nil)
}

// countRequests returns the number of ARM requests in result that have method and the path suffix.
func countRequests(result harness.Result, method, suffix string) int {
	return len(slices.DeleteFunc(result.ListARMRequests(),
		func(request armsim.Request) bool { return !matchRequest(method, suffix)(request) }))
}

// listResourceNames returns every resource in the simulator as TYPE/NAME.
func listResourceNames(environment *harness.Environment) []string {
	var names []string
	for _, id := range environment.IDs() {
		segments := strings.Split(id, "/")
		names = append(names, strings.Join(segments[len(segments)-2:], "/"))
	}
	return names
}

var (
	networkResources = []string{"virtualNetworks/vnet-eastus"}
	vmResources      = append([]string{"disks/web", "virtualMachines/web", "networkInterfaces/web01",
		"networkSecurityGroups/web01", "publicIPAddresses/web01"}, networkResources...)
	guidPattern        = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	serverAssignedKeys = []string{"etag", "time_created", "creation_time", "last_ownership_update_time",
		"mac_address", "time", "timeCreated",
		"LastOwnershipUpdateTime", "ipAddress",
		"privateIPAddress", "macAddress"}
)

// captureCloudState returns all resources, with server-assigned values replaced by constants.
func captureCloudState(environment *harness.Environment) any {
	vm := environment.GetVMState(vmID)
	groups := environment.RequireResource("/subscriptions/" + armsim.Subscription + "/resourcegroups")
	encoded := harness.FormatJSON(object{
		"resources": environment.Snapshot(), "groups": groups, "runningSize": vm.Size, "reimages": vm.Reimages,
	})
	var state any
	environment.RequireNoError(json.Unmarshal([]byte(encoded), &state))
	return normalizeValue(state)
}

func normalizeValue(value any) any {
	switch value := value.(type) {
	case string:
		// The last segment of an extension's forceUpdateTag counts its runs, and a retry increments it.
		if digest, _, _ := strings.CutLast(value, "."); strings.HasPrefix(value, "ansible1.") {
			return digest
		}
		if strings.Count(value, "-") == 4 && guidPattern.MatchString(value) && !strings.HasPrefix(value, "/") {
			return "GUID"
		}
	case []any:
		for i, item := range value {
			value[i] = normalizeValue(item)
		}
	case map[string]any:
		// An inventory also has these when it falls back from the status list to instance views.
		delete(value, "os_name")
		delete(value, "os_version")
		for key, item := range value {
			value[key] = normalizeValue(item)
			if slices.Contains(serverAssignedKeys, key) {
				value[key] = "assigned"
			}
		}
	}
	return value
}

// runAndSignalAfterRequest runs a task. It sends signal when the simulator has handled the first request that matches,
// before the response.
func runAndSignalAfterRequest(environment *harness.Environment, signal os.Signal, matches func(armsim.Request) bool,
	taskOverrides ...any) harness.Result {
	started := make(chan *harness.Process, 1)
	send := sync.OnceFunc(func() { _ = (<-started).Process.Signal(signal) })
	defer environment.After(func(request armsim.Request) {
		if matches(request) {
			send()
		}
	})()
	process := environment.StartTask(taskOverrides...)
	started <- process
	return process.WaitForResult()
}

func matchRequest(method, suffix string) func(armsim.Request) bool {
	return func(request armsim.Request) bool {
		return request.Method == method && strings.HasSuffix(strings.ToLower(request.Path), strings.ToLower(suffix))
	}
}

// runBeforeRequest calls action once, before the simulator handles the first request that matches.
func runBeforeRequest(t *testing.T, environment *harness.Environment, matches func(armsim.Request) bool,
	action func() error) {
	var once sync.Once
	environment.Before(func(request armsim.Request) {
		if matches(request) {
			once.Do(func() {
				if err := action(); err != nil {
					t.Errorf("action before %s: %v", request, err)
				}
			})
		}
	})
	t.Cleanup(func() { once.Do(func() { t.Error("no request triggered the action") }) })
}

// withTiming returns a configuration function that sets timing for operations and clears all other timings.
func withTiming(timing armsim.Timing, operations ...armsim.Operation) func(*armsim.Settings) {
	return func(settings *armsim.Settings) {
		settings.Timings = map[armsim.Operation]armsim.Timing{}
		for _, operation := range operations {
			settings.Timings[operation] = timing
		}
	}
}
