package catalog

import (
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func init() {
	register(Entry{
		Module:     "azure_rm_virtualmachineextension",
		ResourceID: "vm/web/extensions/setup",
		Seed: func(e *harness.Environment) {
			e.RequireNoError(e.AddVM(armsim.VM{Group: harness.Group, Name: "web", Private: true}))
		},
		Identity: "{virtual_machine_name: web, name: setup}",
		Create: `{publisher: Microsoft.Azure.Extensions, virtual_machine_extension_type: CustomScript,
  type_handler_version: "2.0", auto_upgrade_minor_version: true, tags: {env: test},
  settings: {fileUris: ["https://example.com/setup.sh"], skipDos2Unix: true},
  protected_settings: {commandToExecute: sh setup.sh Zx9-first-token}}`,
		Updates: []string{
			"settings: {fileUris: [https://example.com/other.sh]}",
			"protected_settings: {commandToExecute: sh setup.sh Zx9-second-token}",
			`type_handler_version: "2.1"`,
			"tags: {env: prod}",
		},
		Info:     "{virtual_machine_name: web, name: setup}",
		InfoPath: "extensions.0",
	})
}
