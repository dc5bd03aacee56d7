package catalog

func init() {
	registerTask(TaskEntry{
		Module: "azure_rm_vm_command", Seed: seedVM, AlwaysChanges: true,
		Options: "{name: web, script: hostname, parameters: {A: b}, protected_parameters: {KEY: Zx9-first-token}}",
	})
}
