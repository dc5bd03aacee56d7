package takeover

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestManagedDiskTakeover(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: harness.Name}))
	assertTakeover(
		t,
		environment,
		takeoverTask{
			module: "azure_rm_manageddisk",
			options: `{name: data, disk_size_gb: 64, storage_account_type: Premium_LRS,
			tier: P10, network_access_policy: DenyAll, managed_by: web, lun: 2, attach_caching: read_only, tags: {env: prod}}`,
		},
		takeoverTask{
			module: "azure_rm_manageddisk",
			options: `{name: copy, create_option: copy, source_resource_id: <disk/web>,
			os_type: linux, zone: "1", tags: {env: prod}}`,
		},
		takeoverTask{module: "azure_rm_manageddisk_info", options: `tags: ["env:prod"]`,
			// An older Python SDK does not know this field.
			intendedDifferences: `.*\.last_ownership_update_time`},
	)
}

func TestSnapshotTakeover(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("disk/data", "properties: {diskSizeGB: 8, creationData: {createOption: Empty}}")
	assertTakeover(t, environment,
		takeoverTask{module: "azure_rm_snapshot", options: `{name: before, incremental: true, os_type: linux,
			sku: {name: Standard_LRS}, creation_data: {create_option: Copy, source_id: <disk/data>}, tags: {env: prod}}`},
		takeoverTask{module: "azure_rm_snapshot_info", options: "name: before"},
	)
}
