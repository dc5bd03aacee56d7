package modules

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const (
	diskModule     = "{_ansible_module_name: azure_rm_manageddisk, name: data}"
	diskInfoModule = "_ansible_module_name: azure_rm_manageddisk_info"
	snapshotModule = "{_ansible_module_name: azure_rm_snapshot, name: before}"
	snapshotSource = "creation_data: {source_id: <disk/web>}"
	dataDisksPath  = "properties.storageProfile.dataDisks"
)

// newDiskEnvironment returns an environment with the running VM web, which has no data disk.
func newDiskEnvironment(t *testing.T) *harness.Environment {
	environment := newEnvironment(t)
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: harness.Name}))
	return environment
}

func TestDiskRerunKeepsAttachmentInOneRound(t *testing.T) {
	e := newDiskEnvironment(t)
	task := []any{diskModule,
		"{disk_size_gb: 8, managed_by: web, lun: 4, attach_caching: read_only, allow_deallocate: true}"}
	e.AssertFields(e.RequireSuccess(append(task, harness.Check)...).JSON, "state.managed_by: <vm/web>")
	e.AssertFields(e.RequireConvergence(task...).JSON, "state.managed_by: <vm/web>")
	e.AssertSingleRound(2, task...)
	e.AssertSingleRound(2, diskModule, "{disk_size_gb: 8, managed_by: WEB}")
	e.AssertSingleRound(1, diskModule, "disk_size_gb: 8")
	e.AssertResourceFields("vm/web", "{"+dataDisksPath+".0.lun: 4, "+dataDisksPath+".0.caching: ReadOnly}")
}

func TestDiskMovesOnlyAfterExplicitDetachment(t *testing.T) {
	e := newDiskEnvironment(t)
	e.RequireNoError(e.AddVM(armsim.VM{Group: harness.Group, Name: "db"}))
	e.RequireSuccess(diskModule, "{disk_size_gb: 8, managed_by: db, lun: 1}")
	e.RequireValidationError("attached to VM db", diskModule, "managed_by: web")
	e.AssertContains(e.RequireFailure(diskModule, harness.Absent), "msg", "in use by VM db")
	e.RequireNoChange(diskModule, "managed_by: null")
	e.RequireConvergence(diskModule, `managed_by: ""`)
	e.RequireConvergence(diskModule, "{managed_by: web, lun: 0}")
	e.RequireValidationError("OS disk", diskModule, `{name: web, managed_by: ""}`)
	e.AssertFields(e.RequireConvergence(diskModule, harness.Absent, `managed_by: ""`).JSON, "state: true")
	e.AssertResourceFields("vm/web", dataDisksPath+": []")
}

func TestDiskParallelAttachmentsKeepEachOther(t *testing.T) {
	e := newDiskEnvironment(t)
	var tasks [][]any
	for index := range 4 {
		e.PutResource(
			fmt.Sprint("disk/data", index),
			"properties: {diskSizeGB: 8, creationData: {createOption: Empty}}",
		)
		tasks = append(tasks, []any{diskModule, fmt.Sprintf("{name: data%d, managed_by: web}", index)})
	}
	requireParallelSuccess(e, tasks...)
	e.AssertEqual("LUNs", e.RequireResource("vm/web").GetColumn(dataDisksPath, "lun"), []string{"0", "1", "2", "3"})
	e.RequireValidationError("limit of Standard_", diskModule, "{disk_size_gb: 8, managed_by: web}")
}

func TestDiskAndVMModulesKeepEachOthersWork(t *testing.T) {
	e := newEnvironment(t)
	vmTask := []any{harness.Linux, "{zones: [2], tags: {env: prod}, data_disks: [{lun: 0, disk_size_gb: 8}]}"}
	diskTask := []any{diskModule, "{disk_size_gb: 8, managed_by: web, tags: {team: db}, append_tags: false}"}
	e.RequireSuccess(vmTask...)
	e.AssertFields(e.RequireConvergence(diskTask...).JSON, `state.zone: "2"`)
	e.RequireConvergence(diskModule,
		"{name: web-datadisk-0, disk_size_gb: 16, tags: {env: prod, a: ''}, append_tags: false}")
	e.AssertResourceFields("disk/web-datadisk-0", "tags.ansible_vm_owner: rg/web")
	e.RequireNoChange(vmTask...)
	e.RequireNoChange(diskTask...)
	info := e.RequireSuccess(diskInfoModule, `tags: ["a:"]`)
	e.AssertEqual("disks with an empty tag", info.GetColumn("ansible_info.azure_managed_disk", "name"),
		[]string{"web-datadisk-0"})
	info = e.RequireSuccess(diskInfoModule, "managed_by: "+strings.ToUpper(harness.ExpandID("vm/web")))
	e.AssertEqual("disks of the VM", len(info.GetObjects("ansible_info.azure_managed_disk")), 3)
}

func TestDiskChangeRestoresPowerAfterFailure(t *testing.T) {
	e := newDiskEnvironment(t)
	e.Inject(armsim.Fault{Method: http.MethodPatch, Path: "/disks/web", Status: http.StatusBadRequest})
	e.RequireFailure(diskModule, "{name: web, disk_size_gb: 64, allow_deallocate: true}")
	e.AssertPowerHistory(armsim.Running, 0, 1)
	e.AssertNoReservedTags("vm/web")
}

func TestDiskRerunRepeatsFailedAttachment(t *testing.T) {
	e := newDiskEnvironment(t)
	e.Inject(armsim.Fault{Kind: armsim.FailOperation, Method: http.MethodPatch, Path: "/virtualMachines/web"})
	e.RequireFailure(diskModule, "{disk_size_gb: 8, managed_by: web}")
	e.AssertWrites(e.RequireConvergence(diskModule, "{disk_size_gb: 8, managed_by: web}"), "PATCH vm/web")
	e.AssertResourceFields("vm/web", "properties.provisioningState: Succeeded")
}

func TestDiskRestoresFromRestorePoint(t *testing.T) {
	e := newEnvironment(t)
	id := armsim.ID(harness.Group, "Microsoft.Compute/restorePointCollections", "daily")
	for _, suffix := range []string{"", "/restorePoints/monday", "/restorePoints/monday/diskRestorePoints/os"} {
		e.PutResource(id+suffix, "properties: {diskSizeGB: 30}")
	}
	sourceID := id + "/restorePoints/monday/diskRestorePoints/os"
	e.RequireConvergence(diskModule, "{create_option: restore, source_resource_id: "+sourceID+"}")
	e.AssertResourceFields("disk/data", "properties.creationData.sourceResourceId: "+sourceID)
}

func TestDiskAndSnapshotPassCheckModeWithoutGroup(t *testing.T) {
	e := newEnvironment(t)
	for _, task := range [][]any{
		{diskModule, "{disk_size_gb: 8, managed_by: web, zone: 1, attach_caching: read_only}"},
		{diskModule, "{storage_account_type: Premium_LRS, allow_deallocate: true}"},
		{diskModule, "{create_option: copy, source_resource_id: <new:snapshot/before>}"},
		{snapshotModule, "creation_data: {source_id: <new:disk/data>}"},
	} {
		result := e.RequireSuccess(append(task, "resource_group: new", harness.Check, harness.Diff)...)
		e.AssertFields(result.JSON, "{changed: true, warnings.1: null}")
		e.AssertContains(result, "state.id", "/resourceGroups/new/")
		e.RequireNoChange(task[0], "resource_group: new", harness.Absent)
	}
}

func TestDiskAndSnapshotUpdatesKeepOtherFields(t *testing.T) {
	e := newEnvironment(t)
	e.PutResource("disk/data", "{location: westus, properties: {diskSizeGB: 8, creationData: {createOption: Empty}}}")
	e.PutResource("snapshot/before", `{location: westus, properties: {incremental: true, networkAccessPolicy: DenyAll,
		creationData: {createOption: Copy, sourceResourceId: <disk/data>}}}`)
	e.Inject(armsim.Fault{Kind: armsim.FailOperation, Method: http.MethodPatch, Path: "/disks/data"})
	e.RequireFailure(diskModule, "disk_size_gb: 16")
	e.AssertWrites(e.RequireConvergence(diskModule, "disk_size_gb: 16"), "PATCH disk/data")
	task := []any{snapshotModule, "{os_type: linux, sku: {name: Standard_ZRS}, tags: {empty: ''}}",
		"creation_data: {source_id: " + strings.ToUpper(harness.ExpandID("disk/data")) + "}"}
	e.RequireConvergence(task...)
	e.AssertSingleRound(1, task...)
	e.AssertResourceFields("snapshot/before",
		"{location: westus, properties.incremental: true, properties.networkAccessPolicy: DenyAll}")
}

func TestSnapshotReadErrorIsNotAbsence(t *testing.T) {
	e := newDiskEnvironment(t)
	e.AssertFields(e.RequireConvergence(snapshotModule, snapshotSource).JSON, "id: <snapshot/before>")
	e.Inject(
		armsim.Fault{Method: http.MethodGet, Path: "/snapshots", Status: http.StatusForbidden, Times: armsim.Always},
	)
	e.RequireFailure(snapshotModule, harness.Absent)
	e.RequireFailure(harness.UseModule("azure_rm_snapshot_info"))
}

func TestSnapshotInfoReadsAllPages(t *testing.T) {
	e := newDiskEnvironment(t)
	e.Configure(func(settings *armsim.Settings) { settings.PageSize = 1 })
	for _, name := range []string{"a", "b", "c"} {
		e.PutResource(
			"snapshot/"+name,
			"properties: {creationData: {createOption: Copy, sourceResourceId: <disk/web>}}",
		)
	}
	info := e.RequireSuccess(harness.UseModule("azure_rm_snapshot_info"))
	e.AssertEqual("sizes", info.GetColumn("state", "properties.diskSizeGB"), []string{"30", "30", "30"})
}
