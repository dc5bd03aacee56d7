package catalog

import (
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func init() {
	register(Entry{
		Module:     "azure_rm_manageddisk",
		ResourceID: "disk/data",
		Seed: func(e *harness.Environment) {
			e.RequireNoError(e.AddVM(armsim.VM{Group: harness.Group, Name: harness.Name, DataDisks: []int{8}}))
		},
		Identity: "name: data",
		Create:   "{disk_size_gb: 64, storage_account_type: StandardSSD_LRS, managed_by: web, lun: 3, tags: {env: test}}",
		Updates: []string{
			"tags: {env: prod}", "{disk_size_gb: 128, network_access_policy: DenyAll}",
			"{storage_account_type: Premium_LRS, allow_deallocate: true}", `managed_by: ""`,
		},
		Delete:   `managed_by: ""`,
		Info:     "name: data",
		InfoPath: "ansible_info.azure_managed_disk.0",
	})
}
