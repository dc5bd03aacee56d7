package catalog

import "azure_rm_vm/tests/harness"

func init() {
	register(Entry{
		Module:     "azure_rm_vm",
		ResourceID: "vm/web",
		Seed:       func(e *harness.Environment) { e.PutNetwork("vnet/vnet", "eastus", "default") },
		Identity:   "name: web",
		Create:     harness.Linux,
		Updates:    []string{"tags: {env: prod}", "vm_size: Standard_D4s_v3", "open_ports: [443]"},
		Delete:     "remove_on_absent: [all_autocreated]",
		Info:       "name: web",
		InfoPath:   "vms.0",
	})
	registerTask(TaskEntry{Module: "azure_rm_inventory", Seed: seedVM, Options: `include_vm_resource_groups: ["*"]`})
}
