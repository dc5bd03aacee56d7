package catalog

import "azure_rm_vm/tests/harness"

func init() {
	register(Entry{
		Module:     "azure_rm_snapshot",
		ResourceID: "snapshot/before",
		Seed: func(e *harness.Environment) {
			e.PutResource("disk/data", "properties: {diskSizeGB: 8, creationData: {createOption: Empty}}")
		},
		Identity: "name: before",
		Create:   "{creation_data: {create_option: Copy, source_id: <disk/data>}, sku: {name: Standard_LRS}, tags: {env: test}}",
		Updates:  []string{"tags: {env: prod}", "sku: {name: Premium_LRS}", "os_type: Linux"},
		Info:     "name: before",
		InfoPath: "state.0",
	})
}
