package manageddisk

import (
	"maps"
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/tests/plantest"
)

const (
	diskPath   = "COMPUTE/disks/data"
	sharedDisk = `{sku: {name: Premium_LRS}, properties: {diskSizeGB: 64, maxShares: 2}, managedBy: COMPUTE/virtualMachines/web,
		managedByExtended: [COMPUTE/virtualMachines/web, COMPUTE/virtualMachines/db]}`
	attachedDisk = "{sku: {name: Premium_LRS}, properties: {diskSizeGB: 64}, managedBy: COMPUTE/virtualMachines/web}"
	runningVM    = `{properties: {hardwareProfile: {vmSize: Standard_D2s_v5}, instanceView: {statuses: [{code: PowerState/running}]},
		storageProfile: {dataDisks: [{lun: 0, name: data, managedDisk: {id: COMPUTE/disks/data}}]}}}`
	copyOf = "{create_option: copy, source_resource_id: COMPUTE/snapshots/"
)

func TestPlan(t *testing.T) {
	dependencies := plantest.Cloud{
		"COMPUTE/virtualMachines/web": runningVM, "COMPUTE/virtualMachines/db": runningVM,
		"COMPUTE/virtualMachines/empty": "properties: {storageProfile: {dataDisks: [{lun: 0, name: other}]}}",
		"COMPUTE/virtualMachines/hibernated": `properties: {storageProfile: {dataDisks: []},
			instanceView: {statuses: [{code: PowerState/deallocated}, {code: HibernationState/Hibernated}]}}`,
		"COMPUTE/virtualMachines/failed": `properties: {provisioningState: Failed,
			storageProfile: {dataDisks: [{lun: 0, managedDisk: {id: COMPUTE/disks/data}}]},
			instanceView: {statuses: [{code: ProvisioningState/failed/AllocationFailed}]}}`,
		"COMPUTE/diskAccesses/private": "{}",
		"COMPUTE/snapshots/os":         "properties: {diskSizeGB: 30, osType: Linux}",
		"COMPUTE/snapshots/pending":    "properties: {completionPercent: 40}",
		"COMPUTE/snapshots/vhdx":       "properties: {creationData: {logicalSectorSize: 4096}}",
	}
	rejects := func(substring string) plantest.Expectation { return plantest.Expectation{Error: substring} }
	plans := func(summaries ...string) plantest.Expectation { return plantest.Expectation{Summaries: summaries} }
	for _, c := range []struct {
		label, current, task string
		expected             plantest.Expectation
	}{
		{"create at the lowest free LUN", "", "{disk_size_gb: 8, managed_by: empty}",
			plans("create disk data", "update VM empty: attach disk data at LUN 1")},
		{"LUN in use", "", "{disk_size_gb: 8, managed_by: empty, lun: 0}", rejects("has the disk other at LUN 0")},
		{"hibernated VM", "", "{disk_size_gb: 8, managed_by: hibernated}", rejects("is hibernated")},
		{"VM with a failed resize", "managedBy: COMPUTE/virtualMachines/failed", "managed_by: failed",
			plantest.Expectation{Warning: "may not be attached"}},
		{"no size", "", "{}", rejects("would need: disk_size_gb")},
		{"copy without a source", "", "create_option: copy", rejects("copy needs source_resource_id")},
		{"source without copy", "", "{disk_size_gb: 64, source_resource_id: COMPUTE/snapshots/os}",
			rejects("set create_option: copy")},
		{"image without a reference", "", "create_option: fromimage", rejects("exactly one of image_reference")},
		{"copy below the source", "", copyOf + "os, disk_size_gb: 8}", rejects("smaller than the 30 GiB")},
		{"copy of a pending snapshot", "", copyOf + "pending}", rejects("at 40%")},
		{"copy of 4096-byte sectors", "", copyOf + "vhdx}", rejects("logical_sector_size of 4096")},
		{"OS disk on Ultra", "", copyOf + "os, storage_account_type: UltraSSD_LRS}",
			rejects("cannot contain an operating system")},
		{"upload size", "", "{create_option: upload, upload_size_bytes: 34359738368}", rejects("fixed VHD")},
		{"attach an upload", "", "{create_option: upload, upload_size_bytes: 20972032, managed_by: empty}",
			rejects("during an upload")},
		{"small performance plus", "", "{disk_size_gb: 512, performance_plus: true}", rejects("at least 513 GiB")},
		{"zonal ZRS", "", "{disk_size_gb: 8, zone: 1, storage_account_type: Premium_ZRS}", rejects("has no zone")},
		{"another zone than the VM", "", "{disk_size_gb: 8, zone: 1, managed_by: empty}", rejects("the VM is in no zone")},
		{"tier of an HDD", "", "{disk_size_gb: 8, tier: P10}", rejects("tier: only a Premium_LRS")},
		{"tier below the size", attachedDisk, "tier: P4", rejects("at most 32 GiB")},
		{"tier of large disks", attachedDisk, "tier: P60", rejects("at most P50")},
		{"too many shares", "", "{disk_size_gb: 512, storage_account_type: Premium_LRS, max_shares: 4}", rejects("is 3")},
		{"more VMs than shares", "", "{disk_size_gb: 8, managed_by_extended: [{name: empty}, {name: missing}]}",
			rejects("is attached to VM empty")},
		{"IOPS above the size's", "", "{disk_size_gb: 8, storage_account_type: PremiumV2_LRS, disk_iops_read_write: 4001}",
			rejects("use 3000 to 4000")},
		{"throughput above IOPS", "", "{disk_size_gb: 8, storage_account_type: PremiumV2_LRS, disk_m_bps_read_write: 751}",
			rejects("use 125 to 750")},
		{"private without an access", attachedDisk, "network_access_policy: AllowPrivate", rejects("set disk_access_id")},
		{"access without private", attachedDisk, "disk_access_id: private", rejects("needs network_access_policy")},
		{"convert to Ultra", attachedDisk, "storage_account_type: UltraSSD_LRS", rejects("through a snapshot")},
		{"past 4 TiB while attached", attachedDisk, "disk_size_gb: 5000", rejects("only while it is detached")},
		{"share while attached", attachedDisk, "max_shares: 2", rejects("only while it is detached")},
		{"detach, then share", attachedDisk, `{max_shares: 2, managed_by: ""}`,
			plans("update VM web: detach disk data from LUN 0", "update disk data: max_shares 1 -> 2")},
		{"grow while another VM runs", sharedDisk, "{disk_size_gb: 128, allow_deallocate: true}",
			rejects("shared with VM web")},
		{"cache a shared disk", sharedDisk, "attach_caching: read_only", rejects("does not cache shared")},
		{"all shares in use", sharedDisk, "managed_by: empty", rejects("its max_shares")},
		{"detach from all VMs", sharedDisk, `managed_by: ""`,
			plans("update VM web: detach disk data from LUN 0", "update VM db: detach disk data from LUN 0")},
		{"entry options while detached", "{}", "lun: 1", plantest.Expectation{Warning: "not attached"}},
	} {
		t.Run(c.label, func(t *testing.T) {
			cloud, options := maps.Clone(dependencies), listOptions()
			if c.current != "" {
				cloud[diskPath] = c.current
			}
			task := plantest.NewTask(t, plantest.NewID(arm.Disk, "data"), options, c.task)
			c.expected.Assert(t, cloud.BuildPlan(t, task, func(p *resource.Planner) {
				disk.Kind.PlanPresent(p, resource.Spec{
					ID: p.ID, Options: options, Values: p.Values,
					PlanCustomOptions: func(current arm.Doc) { planCustomOptions(p, current) },
				})
				finishPlan(p)
			}))
		})
	}
}
