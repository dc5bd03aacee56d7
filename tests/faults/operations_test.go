package faults

import (
	"net/http"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	extensionsTask = `extensions: [{name: setup, publisher: Microsoft.Azure.Extensions, type_handler_version: "2.1",
  virtual_machine_extension_type: CustomScript, protected_settings: {commandToExecute: login Zx9-first-token}}]`
	scheduleTask = `auto_shutdown: {time: "19:30"}`
	schedules    = "Microsoft.DevTestLab/schedules/"
)

func init() {
	serverAssignedKeys = append(serverAssignedKeys, "createdDate")
	vmScenarios = append(vmScenarios,
		faultScenario{
			name:                "guest options",
			seed:                seedExternalVM,
			setupTask:           []any{"allocated: false"},
			skipsAuthentication: true,
			task:                []any{extensionsTask, scheduleTask, "{started: true, wait_for_agent: true}"},
		},
		faultScenario{
			name:                "delete with schedule",
			seed:                seedExternalVM,
			setupTask:           []any{scheduleTask},
			skipsAuthentication: true,
			task:                []any{harness.Absent},
		},
		faultScenario{
			name:                "instance view",
			seed:                seedExternalVM,
			skipsAuthentication: true,
			task:                []any{harness.Info, "{name: web, include_instance_view: true}"},
		},
	)
	extensionActions := []string{vms + "read", vms + "extensions/read", vms + "extensions/write"}
	roles = append(roles,
		role{"run a script", plainTask, []any{harness.UseModule("azure_rm_vm_command"),
			"{name: web, script: hostname}"}, vmID,
			[]string{vms + "read", vms + "runCommands/read", vms + "runCommands/write", vms + "runCommands/delete"}},
		role{"add an extension", plainTask, []any{extensionsTask}, vmID, extensionActions},
		role{"add a schedule", plainTask, []any{scheduleTask}, groupID,
			[]string{vms + "read", vms + "write", schedules + "read", schedules + "write"}},
		role{"read the instance view", plainTask, []any{harness.Info, "{name: web, include_instance_view: true}"}, vmID,
			[]string{vms + "read", vms + "instanceView/read"}},
	)
}

// The fault matrix cannot run this task, because it counts the POST that returns the log's URL as a write.
func TestSerialLogIsReadAfterTransientFault(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"retrieveBootDiagnosticsData", "serialconsole.log"} {
		for name, fault := range map[string]armsim.Fault{
			"500":       {Status: http.StatusInternalServerError},
			"503":       {Status: http.StatusServiceUnavailable},
			"429":       {Status: http.StatusTooManyRequests},
			"truncated": {Kind: armsim.TruncateBody},
		} {
			t.Run(path+"/"+name, func(t *testing.T) {
				t.Parallel()
				environment := newEnvironmentWithVM(t)
				environment.RequireSuccess("boot_diagnostics: {enabled: true}")
				task := []any{harness.Info, "{name: web, include_serial_log: true}"}
				baselineRequestCount := len(environment.RequireSuccess(task...).Requests)
				fault.Path = path
				environment.Inject(fault)
				result := environment.RequireSuccess(task...)
				assert.Contains(t, result.GetString("vms.0.serial_log"), "Simulated boot")
				assert.Equal(t, "request count", len(result.Requests), baselineRequestCount+1)
			})
		}
	}
}
