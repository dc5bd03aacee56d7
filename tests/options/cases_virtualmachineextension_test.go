package options_test

import (
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// listExtensionCases returns the cases of the options that describe an extension and have an ARM property.
func listExtensionCases() []optionCase {
	return []optionCase{
		{option: "publisher", field: getField("properties.publisher"), onUpdate: assertDriftError,
			initial: newStringPair("Microsoft.Azure.Extensions"), updated: newStringPair("Microsoft.Compute")},
		{option: "virtual_machine_extension_type", field: getField("properties.type"), onUpdate: assertDriftError,
			initial: newStringPair("CustomScript"), updated: newStringPair("DockerExtension")},
		{option: "type_handler_version", field: getField("properties.typeHandlerVersion"), onUpdate: assertUpdate,
			initial: valuePair{`"1.9"`, `"1.9"`}, updated: valuePair{`"1.10"`, `"1.10"`}},
		{option: "auto_upgrade_minor_version", field: getField("properties.autoUpgradeMinorVersion"),
			initial: truePair, updated: falsePair, onUpdate: assertUpdate},
		{option: "enable_automatic_upgrade", field: getField("properties.enableAutomaticUpgrade"),
			initial: truePair, updated: falsePair, onUpdate: assertUpdate},
		{option: "settings", field: getField("properties.settings"), onUpdate: assertUpdate,
			initial: valuePair{"{a: 1, b: x}", `{"a": 1, "b": "x"}`}, updated: valuePair{"{b: X}",
				`{"a": null, "b": "X"}`}},
	}
}

func init() {
	const createTask = `{publisher: Microsoft.Azure.Extensions, virtual_machine_extension_type: CustomScript,
  type_handler_version: "2.1"}`
	const identity = "{virtual_machine_name: host, name: setup}"
	module := harness.UseModule("azure_rm_virtualmachineextension")
	id := armsim.ExtensionID(harness.Group, "host", "setup")
	registerSuite(suite{
		module:     "azure_rm_virtualmachineextension",
		identity:   identity,
		sourceTask: createTask,
		resourceID: "vm/host/extensions/setup",
		seed: func(f *fixture) {
			f.RequireNoError(f.AddVM(armsim.VM{Group: harness.Group, Name: "host", Private: true}))
		},
		cases: append(listExtensionCases(),
			optionCase{option: "virtual_machine_name", run: func(f *fixture) {
				f.RequireConvergence(module, identity, createTask, "{virtual_machine_name: <vm/host>}")
				f.RequireResource(id)
			}},
			optionCase{option: "protected_settings", run: func(f *fixture) {
				for _, value := range []string{"first", "second"} {
					f.RequireConvergence(module, identity, createTask, "protected_settings: {key: "+value+"}")
					f.AssertEqual("protected settings", f.GetExtensionState(id).ProtectedSettings,
						armsim.Object{"key": value})
				}
			}},
			optionCase{option: "force_update_tag", run: func(f *fixture) {
				f.RequireConvergence(module, identity, createTask, "force_update_tag: false")
				f.RequireSuccess(module, identity, "force_update_tag: true")
				f.AssertEqual("run count", f.GetExtensionState(id).RunCount, 2)
			}},
		),
	})
}
