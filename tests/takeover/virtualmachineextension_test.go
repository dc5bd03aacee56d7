package takeover

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestExtensionTakeover(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: "web"}))
	assertTakeover(t, environment,
		takeoverTask{module: "azure_rm_virtualmachineextension", options: `{virtual_machine_name: web, name: setup,
  publisher: Microsoft.Azure.Extensions, virtual_machine_extension_type: CustomScript, type_handler_version: 2.1,
  auto_upgrade_minor_version: true, settings: {commandToExecute: hostname, timestamp: 7}}`},
		takeoverTask{module: "azure_rm_virtualmachineextension_info", options: `{virtual_machine_name: web}`},
	)
}
