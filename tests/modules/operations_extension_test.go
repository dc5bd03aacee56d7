package modules

import (
	"os"
	"path/filepath"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	extensionShortID  = "vm/web/extensions/setup"
	extensionIdentity = "{_ansible_module_name: azure_rm_virtualmachineextension, virtual_machine_name: web, name: setup}"
	extensionHandler  = `{publisher: Microsoft.Azure.Extensions, virtual_machine_extension_type: CustomScript,
  type_handler_version: "2.0"}`
	extensionBody = `publisher: Microsoft.Azure.Extensions, type: CustomScript, typeHandlerVersion: "2.0"`
)

var extensionID = harness.ExpandID(extensionShortID)

// newEnvironmentWithVM returns a simulator with the running Linux VM web.
func newEnvironmentWithVM(t *testing.T, configure ...func(*armsim.Settings)) *harness.Environment {
	t.Helper()
	environment := newEnvironment(t, configure...)
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: "web", Private: true}))
	return environment
}

func clearGuests(settings *armsim.Settings) { settings.Guests = nil }

func TestExtensionAppliesEachOption(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	environment.RequireConvergence(extensionIdentity, extensionHandler, "settings: {a: 1, b: {c: 2, d: 3}}")
	for _, testCase := range []struct{ task, expectedFields string }{
		{"type_handler_version: 2.1", `properties.typeHandlerVersion: "2.1"`},
		{"auto_upgrade_minor_version: 'yes'", "properties.autoUpgradeMinorVersion: true"},
		{"enable_automatic_upgrade: true", "properties.enableAutomaticUpgrade: true"},
		{"settings: {b: {c: 2}}", "properties.settings: {b: {c: 2}}"},
		{"settings: {b: {c: 2}, e: false}", "properties.settings.e: false"},
		{"settings: {}", "properties.settings: {}"},
		{"tags: {env: ''}", "tags: {env: ''}"},
		{"arm_overrides: {properties: {suppressFailures: true}}", "properties.suppressFailures: true"},
	} {
		environment.RequireConvergence(extensionIdentity, testCase.task)
		environment.AssertResourceFields(extensionShortID, testCase.expectedFields)
	}
	environment.AssertSingleRound(1, extensionIdentity, "{publisher: microsoft.azure.extensions, location: East US}")
	info := environment.RequireSuccess(harness.UseModule("azure_rm_virtualmachineextension_info"),
		"{virtual_machine_name: web, tags: ['env:']}")
	environment.AssertFields(info.JSON, "{extensions.0.name: setup, extensions.0.type: CustomScript}")
}

func TestExtensionUpdateKeepsOmittedProperties(t *testing.T) {
	for _, task := range []string{"settings: {a: 2}", "protected_settings: {key: value}"} {
		t.Run(task, func(t *testing.T) {
			environment := newEnvironmentWithVM(t)
			environment.PutResource(
				extensionShortID,
				`{tags: {team: ops}, properties: {`+extensionBody+`, settings: {a: 1},
  enableAutomaticUpgrade: true, suppressFailures: true, provisionAfterExtensions: [first], protectedSettings: {key: value}}}`,
			)
			environment.RequireNoChange(extensionIdentity, extensionHandler)
			environment.RequireConvergence(extensionIdentity, extensionHandler, task)
			environment.AssertResourceFields(
				extensionShortID,
				`{tags.team: ops, properties.enableAutomaticUpgrade: true,
  properties.suppressFailures: true, properties.provisionAfterExtensions: [first]}`,
			)
			assert.JSONEqual(t, "protected settings", environment.GetExtensionState(extensionID).ProtectedSettings,
				`{"key": "value"}`)
		})
	}
}

func TestExtensionAppliesChangedSecretOnce(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	logPath := filepath.Join(t.TempDir(), "wire.log")
	for index, secret := range []string{"Zx9-first-token", "Zx9-second-token"} {
		task := []any{extensionIdentity, extensionHandler, "protected_settings: {key: " + secret + "}",
			"{log_mode: file, log_path: " + logPath + "}"}
		result := environment.RequireConvergence(task...)
		environment.AssertSingleRound(1, task...)
		assert.Equal(t, "extension", environment.GetExtensionState(extensionID),
			armsim.ExtensionState{RunCount: index + 1, ProtectedSettings: armsim.Object{"key": secret}})
		wireLog, err := os.ReadFile(logPath)
		assert.RequireNoError(t, err)
		assert.NotContains(t, result.Stdout+string(wireLog)+harness.FormatJSON(environment.Snapshot()), "Zx9")
	}
	environment.RequireSuccess(extensionIdentity, "force_update_tag: true")
	environment.RequireNoChange(extensionIdentity, "protected_settings: {key: Zx9-second-token}")
}

func TestExtensionFailureIsReportedAndRetried(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	environment.AddGuest(
		armsim.Guest{ExtensionErrors: map[string]string{"setup": "login Zx9-first-token: exit status 1"}},
	)
	task := []any{extensionIdentity, extensionHandler, "protected_settings: {key: Zx9-first-token}"}
	for range 2 {
		result := environment.RequireFailure(task...)
		environment.AssertContains(result, "msg", "VMExtensionProvisioningError", "exit status 1")
		assert.NotContains(t, result.Stdout, "Zx9")
	}
	environment.Configure(clearGuests)
	environment.AssertContains(environment.RequireConvergence(task...), "actions", "because it has failed")
	assert.Equal(t, "run count", environment.GetExtensionState(extensionID).RunCount, 3)
}

func TestExtensionWaitsForOperationInProgress(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	environment.PutResource(extensionShortID, "properties: {"+extensionBody+"}")
	environment.Configure(func(s *armsim.Settings) { s.Timings[armsim.WriteExtension] = armsim.Timing{Polls: 1} })
	environment.RequireNoError(environment.Begin("PATCH", extensionID, `{"properties": {"forceUpdateTag": "portal"}}`))
	environment.After(func(request armsim.Request) {
		if request.Path == extensionID {
			environment.FinishOperations()
		}
	})
	result := environment.RequireNoChange(extensionIdentity, extensionHandler)
	environment.AssertFields(result.JSON, "state.provisioning_state: Succeeded")
}

func TestExtensionForceRunsEveryTime(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	for expectedCount := 1; expectedCount <= 3; expectedCount++ {
		environment.RequireSuccess(extensionIdentity, extensionHandler, "force_update_tag: true")
		assert.Equal(t, "run count", environment.GetExtensionState(extensionID).RunCount, expectedCount)
	}
}

func TestExtensionUsesLocationOfVM(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutNetwork("vnet/west", "westus", "default")
	environment.RequireSuccess(harness.Linux, "{location: westus, virtual_network_name: west}")
	environment.RequireValidationError("VM web is in westus", extensionIdentity, extensionHandler, "location: eastus")
	environment.RequireConvergence(extensionIdentity, extensionHandler)
	environment.RequireConvergence(extensionIdentity, "protected_settings: {key: value}")
	environment.AssertResourceFields(extensionShortID, "location: westus")
}

func TestExtensionWithoutGroupOrVM(t *testing.T) {
	environment := newEnvironment(t)
	for _, group := range []string{"resource_group: rg", "resource_group: missing"} {
		environment.RequireNoChange(extensionIdentity, group, harness.Absent)
		for _, task := range []string{extensionHandler, "settings: {a: 1}"} {
			predicted := environment.RequireSuccess(extensionIdentity, group, task, harness.Check, harness.Diff)
			environment.AssertFields(predicted.JSON, "{changed: true, warnings.1: null}")
			environment.AssertContains(predicted, "state.id", "/virtualMachines/web/extensions/setup")
			environment.AssertWarning(predicted, "was not found")
		}
		environment.AssertContains(environment.RequireFailure(extensionIdentity, group, extensionHandler), "msg",
			"was not found")
	}
}

func TestExtensionRejectsInvalidTasks(t *testing.T) {
	environment := newEnvironmentWithVM(t)
	environment.PutResource(extensionShortID, "properties: {"+extensionBody+"}")
	for task, expected := range map[string]string{
		"type_handler_version: 2.1.3": "MAJOR.MINOR",
		"publisher: Other":            "delete the extension first",
		"name: second":                "Set name to setup",
		"name: a/b":                   "not a valid extension name",
		"arm_overrides: {properties: {forceUpdateTag: abc}}": "force_update_tag",
	} {
		environment.RequireValidationError(expected, extensionIdentity, extensionHandler, task)
	}
	environment.RequireNoError(environment.Post(harness.ExpandID("vm/web/deallocate")))
	environment.RequireNoChange(extensionIdentity, extensionHandler)
	for _, task := range []string{"settings: {a: 1}", harness.Absent} {
		environment.RequireValidationError("VM web is deallocated", extensionIdentity, task)
	}
}
