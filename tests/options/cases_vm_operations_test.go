package options_test

import (
	"cmp"
	"maps"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// listOperationCases returns the cases of extensions, auto_shutdown and wait_for_agent.
func listOperationCases() []optionCase {
	const handler = `publisher: Microsoft.Azure.Extensions, virtual_machine_extension_type: CustomScript, type_handler_version: "2.1"`
	const schedule = `auto_shutdown: {time: "1900"}`
	extensionID, scheduleID := webID+"/extensions/setup", armsim.ScheduleID(harness.Group, harness.Name)
	formatTask := func(options string) string { return "extensions: [{name: setup, " + handler + ", " + options + "}]" }
	cases := append(listExtensionCases(),
		optionCase{option: "tags", field: getField("tags"), onUpdate: assertUpdate,
			initial: valuePair{"{a: b}", `{"a": "b"}`}, updated: valuePair{"{c: d}", `{"a": "b", "c": "d"}`}},
		optionCase{option: "arm_overrides", field: getField("properties.suppressFailures"), onUpdate: assertUpdate,
			initial: valuePair{"{properties: {suppressFailures: true}}", "true"},
			updated: valuePair{"{properties: {suppressFailures: false}}", "false"}},
	)
	for index := range cases {
		cases[index].option, cases[index].baseTask = "extensions."+cases[index].option, formatTask("state: present")
		cases[index].field = fieldLocation{extensionID, cases[index].field.path}
	}
	return append(cases,
		optionCase{option: "extensions.name", run: func(f *fixture) {
			f.RequireConvergence(harness.Linux, "extensions: [{name: other, "+handler+"}]")
			f.assertExistence(webID+"/extensions/other", true)
		}},
		optionCase{option: "extensions.state", run: func(f *fixture) {
			f.RequireSuccess(harness.Linux, formatTask("state: present"))
			f.RequireConvergence(formatTask("state: absent"))
			f.assertExistence(extensionID, false)
		}},
		optionCase{option: "extensions.append_tags", run: func(f *fixture) {
			f.RequireSuccess(harness.Linux, formatTask("tags: {a: b}"))
			f.RequireConvergence(formatTask("tags: {c: d}, append_tags: false"))
			f.AssertResourceFields(extensionID, "tags: {c: d}")
		}},
		optionCase{option: "extensions.protected_settings", run: func(f *fixture) {
			f.RequireSuccess(harness.Linux, formatTask("protected_settings: {key: first}"))
			f.RequireConvergence(formatTask("protected_settings: {key: second}"))
			f.AssertEqual("protected settings", f.GetExtensionState(extensionID).ProtectedSettings,
				armsim.Object{"key": "second"})
		}},
		optionCase{option: "extensions.force_update_tag", run: func(f *fixture) {
			for range 2 {
				f.RequireSuccess(harness.Linux, formatTask("force_update_tag: true"))
			}
			f.AssertEqual("run count", f.GetExtensionState(extensionID).RunCount, 2)
		}},
		optionCase{option: "auto_shutdown.time", field: fieldLocation{scheduleID, "properties.dailyRecurrence.time"},
			initial: valuePair{`"19:30"`, `"1930"`}, updated: valuePair{`"0700"`, `"0700"`}, onUpdate: assertUpdate},
		optionCase{option: "auto_shutdown.time_zone", baseTask: schedule,
			field:   fieldLocation{scheduleID, "properties.timeZoneId"},
			initial: newStringPair("Tokyo Standard Time"), updated: valuePair{"utc", `"UTC"`}, onUpdate: assertUpdate},
		optionCase{option: "auto_shutdown.notification_email", baseTask: schedule, onUpdate: assertUpdate,
			field:   fieldLocation{scheduleID, "properties.notificationSettings"},
			initial: valuePair{"a@example.com", `{"status": "Enabled", "emailRecipient": "a@example.com"}`},
			updated: valuePair{`""`, `{"status": "Disabled", "emailRecipient": null}`}},
		optionCase{option: "auto_shutdown.state", run: func(f *fixture) {
			f.RequireSuccess(harness.Linux, schedule)
			f.RequireConvergence("auto_shutdown: {state: absent}")
			f.assertExistence(scheduleID, false)
		}},
		optionCase{option: "wait_for_agent", run: func(f *fixture) {
			f.AddGuest(armsim.Guest{IsAgentDown: true})
			f.RequireSuccess(harness.Linux, "wait_for_agent: false")
			f.AssertContains(f.RequireFailure("{wait_for_agent: true, operation_timeout: 3}"), "msg", "VM agent")
		}},
	)
}

// newScriptCase returns the case in which task has the simulator record expected, for a script on a Windows VM.
func newScriptCase(optionName, task string, expected armsim.ScriptRun) optionCase {
	return optionCase{option: optionName, run: func(f *fixture) {
		f.RequireSuccess(harness.Windows)
		f.RequireSuccess(harness.UseModule("azure_rm_vm_command"),
			"{name: web, script: hostname, script_timeout: 60}", task)
		run := armsim.ScriptRun{VM: "web", Script: cmp.Or(expected.Script, "hostname"), Parameters: map[string]string{}}
		run.User, run.Password, run.TimeoutSeconds = expected.User, expected.Password, cmp.Or(
			expected.TimeoutSeconds,
			60,
		)
		maps.Copy(run.Parameters, expected.Parameters)
		f.AssertEqual("runs", f.ListScriptRuns(), []armsim.ScriptRun{run})
	}}
}

func init() {
	registerSuite(suite{module: "azure_rm_vm_command", cases: []optionCase{
		newScriptCase("script", `script: "a\r\nb"`, armsim.ScriptRun{Script: "a\r\nb"}),
		newScriptCase("parameters", "parameters: {Count: 3}",
			armsim.ScriptRun{Parameters: map[string]string{"Count": "3"}}),
		newScriptCase("protected_parameters", "protected_parameters: {Key: Zx9-token}",
			armsim.ScriptRun{Parameters: map[string]string{"Key": "Zx9-token"}}),
		newScriptCase("run_as_user", "run_as_user: deploy", armsim.ScriptRun{User: "deploy"}),
		newScriptCase("run_as_password", "{run_as_user: deploy, run_as_password: Zx9-token}",
			armsim.ScriptRun{User: "deploy", Password: "Zx9-token"}),
		newScriptCase("script_timeout", "script_timeout: 7200", armsim.ScriptRun{TimeoutSeconds: 7200}),
		newScriptCase("vms", "{name: null, vms: [{name: web, script: whoami}]}", armsim.ScriptRun{Script: "whoami"}),
		{option: "max_parallel", run: func(f *fixture) {
			f.RequireValidationError("max_parallel", harness.UseModule("azure_rm_vm_command"),
				"{vms: [web], script: x, max_parallel: 0}")
		}},
	}})
}
