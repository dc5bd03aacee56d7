package modules

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const commandTask = "{_ansible_module_name: azure_rm_vm_command, name: web, script: hostname}"

func listRunCommands(environment *harness.Environment) []string {
	return environment.RequireResource("vm/web/runCommands").GetColumn("value", "name")
}

func setScriptOutcome(environment *harness.Environment, outcome armsim.ScriptOutcome) {
	environment.AddGuest(armsim.Guest{Scripts: []armsim.ScriptOutcome{outcome}})
}

func blockScripts(settings *armsim.Settings) {
	settings.Timings[armsim.WriteRunCommand] = armsim.Timing{Duration: time.Hour}
}

// startBlockedScript starts a task and returns once it polls for its script, which blockScripts keeps running.
func startBlockedScript(environment *harness.Environment) *harness.Process {
	polls := make(chan struct{}, 1)
	defer environment.After(func(request armsim.Request) {
		if request.Poll && len(polls) == 0 {
			polls <- struct{}{}
		}
	})()
	process := environment.StartTask(commandTask)
	select {
	case <-polls:
	case <-time.After(harness.BarrierTimeout):
		environment.RequireNoError(fmt.Errorf("the task did not poll: %s", process.WaitForResult().Stdout))
	}
	return process
}

func TestCommandReturnsOutputAndCleansUp(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	setScriptOutcome(environment, armsim.ScriptOutcome{Stdout: "one\r\ntoken hunter2\n", Stderr: "note\n"})
	task := []any{
		commandTask,
		`{script: "echo $A\r\necho b\r\n", parameters: {A: 1, B: x y}, protected_parameters: {KEY: hunter2}}`,
	}
	predicted := environment.RequireSuccess(append(task, harness.Check)...)
	environment.AssertWrites(predicted)
	result := environment.RequireSuccess(task...)
	environment.RequirePrediction(predicted, result)
	environment.AssertFields(result.JSON, `{changed: true, rc: 0, stdout: "one\r\ntoken ********", stderr: note,
  stdout_lines: [one, token ********], stderr_lines: [note], stdout_truncated: false}`)
	assert.NotContains(t, result.Stdout, "hunter2")
	assert.Equal(t, "runs", environment.ListScriptRuns(), []armsim.ScriptRun{{
		VM: "web", Script: "echo $A\necho b\n", TimeoutSeconds: 3600,
		Parameters: map[string]string{"A": "1", "B": "x y", "KEY": "hunter2"},
	}})
	assert.ElementsMatch(t, "run commands", listRunCommands(environment))
}

func TestCommandFailsWithScript(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	for _, testCase := range []struct {
		guest                   armsim.Guest
		message, expectedFields string
	}{
		{armsim.Guest{Scripts: []armsim.ScriptOutcome{{ExitCode: 127, Stderr: "not found"}}}, "code 127",
			"{rc: 127, stderr: not found}"},
		{armsim.Guest{Scripts: []armsim.ScriptOutcome{{TimedOut: true, Stdout: "so far"}}}, "script_timeout (5 s)",
			"{rc: null, stdout: so far}"},
		{armsim.Guest{IsAgentDown: true}, "include_serial_log", "{rc: null, stdout_lines: []}"},
	} {
		environment.AddGuest(testCase.guest)
		result := environment.RequireFailure(commandTask, "script_timeout: 5")
		environment.AssertContains(result, "msg", testCase.message)
		environment.AssertFields(result.JSON, testCase.expectedFields)
		assert.ElementsMatch(t, "run commands", listRunCommands(environment))
	}
}

func TestCommandReportsTruncatedOutput(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	padding := strings.Repeat("x", 4090)
	setScriptOutcome(environment, armsim.ScriptOutcome{Stdout: "first Zx9-secret-token" + padding})
	result := environment.RequireSuccess(commandTask, "protected_parameters: {KEY: Zx9-secret-token}")
	environment.AssertFields(result.JSON, "{stdout_truncated: true, stderr_truncated: false, stdout: "+padding+"}")
	environment.AssertWarning(result, "stdout is truncated")
}

func TestCommandRunsOnceUnderFaults(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	faults := []armsim.Fault{
		{Kind: armsim.Reject, Status: 500}, {Kind: armsim.Reject, Status: 429}, {Kind: armsim.DropBefore},
		{Kind: armsim.DropAfter}, {Kind: armsim.TruncateBody}, {Kind: armsim.NotJSON}, {Kind: armsim.ExpireToken},
	}
	setScriptOutcome(environment, armsim.ScriptOutcome{Stdout: "web"})
	for _, fault := range faults {
		for _, request := range []string{"PUT /runCommands/", "GET /operations/", "GET /runCommands/",
			"DELETE /runCommands/"} {
			fault.Method, fault.Path, _ = strings.Cut(request, " ")
			label, runCount := fmt.Sprint(request, " with fault ", fault.Kind), len(environment.ListScriptRuns())
			injection := environment.Inject(fault)
			environment.AssertFields(environment.RequireSuccess(commandTask).JSON, "{rc: 0, stdout: web}")
			assert.Equal(t, label+": hits", injection.Hits(), 1)
			assert.Equal(t, label+": runs", len(environment.ListScriptRuns())-runCount, 1)
			assert.ElementsMatch(t, label+": run commands", listRunCommands(environment))
		}
	}
}

func TestCommandDoesNotRepeatFailedOperation(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	environment.Inject(armsim.Fault{Kind: armsim.FailOperation, Method: http.MethodPut, Code: "RetryableError"})
	environment.RequireFailure(commandTask)
	assert.Equal(t, "runs", len(environment.ListScriptRuns()), 1)
	assert.ElementsMatch(t, "run commands", listRunCommands(environment))
}

func TestCommandIsDeletedAfterSignal(t *testing.T) {
	environment := newEnvironmentWithVM(t, blockScripts)
	process := startBlockedScript(environment)
	environment.RequireNoError(process.Process.Signal(syscall.SIGTERM))
	environment.AssertFields(process.WaitForResult().JSON, "{failed: true, changed: true}")
	assert.ElementsMatch(t, "run commands", listRunCommands(environment))
}

func TestCommandKeepsLiveCommandOfAnotherTask(t *testing.T) {
	environment := newEnvironmentWithVM(t, blockScripts)
	process := startBlockedScript(environment)
	environment.Configure(func(settings *armsim.Settings) { clear(settings.Timings) })
	environment.RequireSuccess(commandTask)
	assert.Equal(t, "run command count", len(listRunCommands(environment)), 1)
	environment.FinishOperations()
	environment.AssertFields(process.WaitForResult().JSON, "{rc: 0, failed: null}")
}

func TestCommandDeletesOrphansAtLimit(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	seedCommand := func(name string) {
		environment.RequireNoError(environment.Seed(environment.ParseYAML(`{id: <vm/web/runCommands/` + name + `>,
  properties: {instanceView: {executionState: Succeeded, endTime: "2020-01-01T00:00:00+00:00"}}}`)))
	}
	for index := range 24 {
		seedCommand(fmt.Sprint("portal", index))
	}
	seedCommand("ansible-1577836800-abcdefghijkl")
	environment.AssertContains(environment.RequireSuccess(commandTask), "actions", "which an interrupted task left")
	assert.Equal(t, "run command count", len(listRunCommands(environment)), 24)
	seedCommand("portal24")
	environment.RequireValidationError("Azure's limit", commandTask)
}

func TestCommandRunsOnFleet(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	for _, vm := range []armsim.VM{{Name: "db"}, {Name: "app"}, {Name: "off", Power: armsim.Stopped}} {
		vm.Group, vm.Private = harness.Group, true
		environment.RequireNoError(environment.AddVM(vm))
	}
	setScriptOutcome(environment, armsim.ScriptOutcome{Contains: "false", ExitCode: 1})
	fleet := []any{commandTask, "{name: null, vms: [web, {name: db, script: 'false'}, off, app]}"}
	verify := environment.RequireConcurrentRequests(3,
		func(request armsim.Request) bool { return request.Method == http.MethodPut })
	result := environment.RequireFailure(fleet...)
	verify()
	assert.Equal(t, "exit codes", result.GetColumn("vms", "rc"), []string{"0", "1", "null", "0"})
	environment.AssertContains(result, "msg", "2 of 4 VMs failed", "db: ", "off: The VM is stopped")

	var activeCount atomic.Int64
	environment.Before(func(request armsim.Request) {
		change := map[string]int64{http.MethodPut: 1, http.MethodDelete: -1}[request.Method]
		if activeCount.Add(change) > 1 {
			t.Errorf("%s exceeds max_parallel", request)
		}
	})
	environment.RequireFailure(append(fleet, "max_parallel: 1")...)
	assert.Equal(t, "runs", len(environment.ListScriptRuns()), 6)
}

func TestCommandRejectsInvalidTasks(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	for task, expected := range map[string]string{
		"script: ' '":              "script",
		"parameters: {a-b: 1}":     `"a-b" is not a valid name`,
		"parameters: {a: [1]}":     "to_json",
		"run_as_user: 'a; reboot'": "is not a user name",
		"run_as_password: Zx9-pw":  "without run_as_user",
		"script_timeout: 0":        "out of range",
		"{parameters: {a: b}, protected_parameters: {a: Zx9-pw}}": "also in parameters",
		"{parameters: {a: b}, run_as_user: deploy}":               "runuser -u deploy",
	} {
		environment.RequireValidationError(expected, commandTask, task)
	}
	environment.RequireValidationError("vms[0].script: missing", harness.UseModule("azure_rm_vm_command"), "vms: [web]")
	environment.AssertContains(
		environment.RequireFailure(commandTask, "name: missing"),
		"msg",
		"VM missing was not found",
	)
	environment.AssertWarning(environment.RequireSuccess(commandTask, "resource_group: missing", harness.Check),
		"was not found")
	environment.RequireNoError(environment.Post(harness.ExpandID("vm/web/deallocate")))
	environment.RequireValidationError("The VM is deallocated", commandTask)
}
