package modules

import (
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	guestWait       = "wait_for_agent: true"
	guestExtensions = `extensions:
  - {name: setup, publisher: Microsoft.Azure.Extensions, virtual_machine_extension_type: CustomScript,
     type_handler_version: "2.1", protected_settings: {commandToExecute: login Zx9-first-token}}
  - {name: monitor, publisher: Microsoft.Azure.Monitor, virtual_machine_extension_type: AzureMonitorLinuxAgent,
     type_handler_version: "1.0"}`
	guestSchedule = `auto_shutdown: {time: "19:30", time_zone: W. Europe Standard Time, notification_email: ops@example.com}`
)

var guestScheduleID = armsim.ScheduleID(harness.Group, "web")

// delayAgents makes each agent report only after its VM has been read readCount times since a boot.
func delayAgents(environment *harness.Environment, readCount int) {
	environment.Configure(func(s *armsim.Settings) { s.Timings[armsim.StartAgent] = armsim.Timing{Polls: readCount} })
}

// countReadsAfter returns the reads of the VM vmName between the first write that ends in suffix and the next write.
func countReadsAfter(result harness.Result, vmName, suffix string) (readCount int) {
	requests := result.ListARMRequests()
	start := slices.IndexFunc(requests, func(r armsim.Request) bool {
		return r.IsWrite() &&
			strings.HasSuffix(r.Path, suffix)
	})
	for _, request := range requests[start+1:] {
		if request.Method == http.MethodPost {
			break
		}
		if strings.HasSuffix(request.Path, "/"+vmName) && request.Query.Has("$expand") {
			readCount++
		}
	}
	return readCount
}

func TestWaitForAgentOutlastsEachBoot(t *testing.T) {
	environment := newEnvironment(t)
	delayAgents(environment, 3)
	for _, testCase := range []struct{ task, lastWrite string }{
		{harness.Linux, "/virtualMachines/web"},
		{"restarted: true", "/restart"},
		{"vm_size: Standard_D4s_v3", "/virtualMachines/web"},
		{"{vm_size: Standard_D2as_v5, allow_deallocate: true}", "/start"},
	} {
		result := environment.RequireSuccess(testCase.task, guestWait)
		if readCount := countReadsAfter(result, "web", testCase.lastWrite); readCount < 4 {
			t.Errorf("%s: read the VM %d times after its boot, but the agent reports at the fourth", testCase.task,
				readCount)
		}
		environment.AssertSingleRound(4, guestWait)
	}
}

func TestWaitForAgentWithoutChange(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	delayAgents(environment, math.MaxInt)
	environment.RequireNoError(environment.Post(harness.ExpandID("vm/web/restart")))
	environment.RequireNoChange(guestWait, harness.Check)
	result := environment.RequireFailure(guestWait, "operation_timeout: 3")
	environment.AssertContains(result, "msg", "operation_timeout", "VM agent", "include_serial_log")
	environment.AssertFields(result.JSON, "changed: false")
	delayAgents(environment, 0)
	environment.RequireNoChange(guestWait)

	environment.RequireConvergence(guestWait, "started: false")
	environment.RequireValidationError("the VM is stopped", guestWait)
	environment.RequireConvergence(guestWait, "started: true")
}

func TestWaitForAgentGatesRollingRestart(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: "db", Private: true}))
	const fleet = "{name: null, vms: [web, db]}"
	delayAgents(environment, 2)
	result := environment.RequireSuccess(fleet, guestWait, "restarted: true")
	assert.Equal(t, "reads of web before db restarts", countReadsAfter(result, "web", "web/restart"), 3)

	delayAgents(environment, math.MaxInt)
	// The rerun finds web resized, and must still not disrupt db.
	for range 2 {
		result = environment.RequireFailure("{name: null, vms: [{name: web, operation_timeout: 3}, db]}", guestWait,
			"vm_size: Standard_D4s_v3")
		environment.AssertContains(result, "vms.1.msg", "max_failures")
		assert.Equal(t, "restarts of db", environment.GetVMState(harness.ExpandID("vm/db")).Restarts, 1)
	}
	delayAgents(environment, 0)
	environment.RequireConvergence(fleet, guestWait, "vm_size: Standard_D4s_v3")
}

func TestExtensionsOptionServesFleet(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/vnet", "eastus", "default")
	task := []any{harness.Linux, guestExtensions, guestSchedule, guestWait, "{name: null, vms: [web, db]}"}
	result := environment.RequireConvergence(task...)
	assert.NotContains(t, result.Stdout, "Zx9")
	for _, name := range []string{"web", "db"} {
		prefix := "PUT vm/" + name
		environment.AssertWriteOrder(result, prefix, prefix+"/extensions/setup", prefix+"/extensions/monitor")
		assert.Equal(t, "run count", environment.GetExtensionState(armsim.ExtensionID(harness.Group, name,
			"setup")).RunCount, 1)
		environment.RequireResource(armsim.ScheduleID(harness.Group, name))
	}
	environment.AssertSingleRound(7, guestExtensions, guestSchedule, guestWait)
	// Both modules read the same digest.
	environment.RequireNoChange(extensionIdentity, "protected_settings: {commandToExecute: login Zx9-first-token}")
	environment.AssertWrites(environment.RequireConvergence("extensions: [{name: setup, state: absent}]"),
		"DELETE "+extensionShortID)
}

func TestExtensionsOptionFollowsPowerState(t *testing.T) {
	const put, start, deallocate = "PUT vm/web/extensions/monitor", "POST vm/web/start", "POST vm/web/deallocate"
	for _, testCase := range []struct {
		power, task   string
		expectedOrder []string
	}{
		{armsim.Deallocated, "started: true", []string{start, put}},
		{armsim.Running, "started: false", []string{put, "POST vm/web/powerOff"}},
		{armsim.Running, "{allocated: false, vm_size: Standard_D4s_v3}", []string{put, deallocate, "PATCH vm/web"}},
		{armsim.Running, "{vm_size: Standard_D2as_v5, allow_deallocate: true}",
			[]string{put, deallocate, "PATCH vm/web", start}},
	} {
		t.Run(testCase.task, func(t *testing.T) {
			environment := newEnvironment(t)
			environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: "web",
				Power: testCase.power}))
			if testCase.power != armsim.Running {
				environment.RequireValidationError("only on a running VM", guestExtensions)
			}
			environment.AssertWriteOrder(environment.RequireConvergence(guestExtensions, testCase.task),
				testCase.expectedOrder...)
		})
	}
}

func TestExtensionsOptionRetriesFailureWithoutRestart(t *testing.T) {
	environment := newEnvironment(t)
	environment.AddGuest(armsim.Guest{ExtensionErrors: map[string]string{"setup": "exit status 1"}})
	environment.AssertContains(environment.RequireFailure(harness.Linux, guestExtensions), "msg", "exit status 1")
	environment.Configure(clearGuests)
	environment.AssertWrites(environment.RequireConvergence(harness.Linux, guestExtensions),
		"PUT vm/web/extensions/setup", "PUT vm/web/extensions/monitor")
}

func TestAutoShutdownIsDeletedWithVM(t *testing.T) {
	environment := newEnvironment(t)
	result := environment.RequireConvergence(harness.Linux, guestSchedule, "tags: {env: test}")
	environment.AssertFields(result.JSON, "state.tags: {env: test}")
	environment.AssertResourceFields(guestScheduleID, `{tags.env: test, properties.status: Enabled,
  properties.dailyRecurrence.time: "1930", properties.notificationSettings.status: Enabled}`)
	environment.RequireNoChange(`auto_shutdown: {time: " 1930", time_zone: w. europe standard time}`)
	environment.RequireConvergence("{tags: {other: x}, append_tags: false}")

	environment.RequireConvergence(harness.Absent)
	_, err := environment.Get(guestScheduleID)
	assert.Equal(t, "error code of the schedule", armsim.GetErrorCode(err), "ResourceNotFound")
}

func TestAutoShutdownAdoptsPortalSchedule(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	environment.PutResource(guestScheduleID, `properties: {taskType: ComputeVmShutdownTask, targetResourceId: <vm/web>,
  status: Disabled, timeZoneId: Tokyo Standard Time, dailyRecurrence: {time: "1700"},
  notificationSettings: {status: Enabled, emailRecipient: a@example.com, webhookUrl: "https://example.com/Zx9"}}`)
	result := environment.RequireConvergence(`auto_shutdown: {time: "7:05", notification_email: ""}`)
	assert.NotContains(t, result.Stdout, "Zx9")
	environment.AssertResourceFields(
		guestScheduleID,
		`{properties.status: Enabled, properties.timeZoneId: Tokyo Standard Time,
  properties.dailyRecurrence.time: "0705",
  properties.notificationSettings: {status: Enabled, timeInMinutes: 30, webhookUrl: "https://example.com/Zx9"}}`,
	)
	environment.RequireConvergence("auto_shutdown: {state: absent}")
	environment.AssertNoReservedTags("vm/web")
}

func TestGuestOptionsAddNoRequestWhenUnused(t *testing.T) {
	environment := newEnvironment(t)
	for _, task := range []string{harness.Linux, harness.Linux, harness.Info, harness.Absent} {
		for _, request := range environment.RequireSuccess(task).Requests {
			assert.NotContains(t, request.Path, "/schedules", "/extensions", "/instanceView", "BootDiagnostics")
		}
	}
}

func TestGuestOptionsRejectInvalidTasks(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	for task, expected := range map[string]string{
		"auto_shutdown: {time: 1170}":                             "auto_shutdown.time",
		"auto_shutdown: {time: '24:00'}":                          "not a time of day",
		"auto_shutdown: {time_zone: UTC}":                         "auto_shutdown.time: missing",
		"auto_shutdown: {time: '1900', time_zone: Europe/Berlin}": "not a Windows time zone",
		"auto_shutdown: {time: '1900', notification_email: ops}":  "not an email address",
		"extensions: [{name: a}, {name: A}]":                      "listed twice",
		"extensions: [{name: a/b}]":                               "not a valid extension name",
		"extensions: [{name: a, publisher: p}]":                   "extensions[a].type_handler_version: missing",
	} {
		environment.RequireValidationError(expected, task)
	}
}

func TestInfoReturnsInstanceView(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	environment.AddGuest(armsim.Guest{ExtensionErrors: map[string]string{"setup": "exit status 1"}})
	environment.RequireFailure(extensionIdentity, extensionHandler)
	result := environment.RequireSuccess(harness.Info, "include_instance_view: true")
	environment.AssertFields(result.JSON, `{vms.0.instance_view.statuses.1.code: PowerState/running,
  vms.0.instance_view.vm_agent.statuses.0.display_status: Ready, vms.0.instance_view.extensions.0.name: setup}`)
	environment.AssertContains(result, "vms.0.instance_view.extensions.0.statuses.0.message", "exit status 1")
}

func TestInfoReturnsEndOfSerialLog(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	logPath := filepath.Join(t.TempDir(), "wire.log")
	task := []any{harness.Info, "{include_serial_log: true, log_mode: file, log_path: " + logPath + "}", harness.Check}
	environment.AssertContains(environment.RequireSuccess(task...), "vms.0.serial_log_error", "boot_diagnostics")
	environment.RequireSuccess("boot_diagnostics: {enabled: true}")
	environment.AssertFields(environment.RequireSuccess(task...).JSON,
		`{vms.0.serial_log: "[    0.000000] Simulated boot\nweb login: ", vms.0.serial_log_truncated: false}`)

	environment.AddGuest(armsim.Guest{SerialLog: new(strings.Repeat("a line of the boot\r\n",
		50_000) + "Kernel panic \xff")})
	environment.Inject(armsim.Fault{Kind: armsim.TruncateBody, Path: "serialconsole.log"})
	result := environment.RequireSuccess(task...)
	log := result.GetString("vms.0.serial_log")
	if !strings.HasPrefix(log, "a line") || !strings.HasSuffix(log, "\nKernel panic \uFFFD") || len(log) > 64<<10 {
		t.Errorf("serial_log is not the last whole lines: %d bytes, starting %.30q", len(log), log)
	}
	environment.AssertFields(result.JSON, "vms.0.serial_log_truncated: true")
	wireLog, err := os.ReadFile(logPath)
	assert.RequireNoError(t, err)
	for _, request := range result.Requests {
		if request.Query.Has("sig") {
			assert.Equal(t, "Authorization header", request.Header.Get("Authorization"), "")
			assert.NotContains(t, result.Stdout, request.Path)
			assert.NotContains(t, strings.ReplaceAll(string(wireLog), "sig=REDACTED", ""), "sig=")
		}
	}

	environment.AddGuest(armsim.Guest{SerialLog: new("")})
	environment.AssertContains(environment.RequireSuccess(task...), "vms.0.serial_log_error", "no serial log yet")
	environment.Inject(armsim.Fault{Status: http.StatusForbidden, Path: "serialconsole.log"})
	environment.AssertContains(environment.RequireSuccess(task...), "vms.0.serial_log_error", "HTTP 403")
}

func TestFailedProvisioningPointsToDiagnosis(t *testing.T) {
	environment := newEnvironment(t)
	environment.Inject(armsim.Fault{
		Kind:   armsim.FailOperation,
		Method: http.MethodPut,
		Path:   "/virtualMachines/web$",
		Code:   "OSProvisioningTimedOut",
	})
	task := []any{harness.Linux, guestExtensions, guestWait}
	environment.AssertContains(environment.RequireFailure(task...), "msg", "azure_rm_vm_info", "include_serial_log")
	environment.RequireSuccess(task...)
	environment.RequireNoChange(task...)
}
