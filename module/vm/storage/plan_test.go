package storage

import (
	"maps"
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
	"azure_rm_vm/tests/plantest"
)

func TestPlanExistingVM(t *testing.T) {
	const (
		defaultDisk = "COMPUTE/disks/web-datadisk-1"
		spareDisk   = "COMPUTE/disks/spare"
		addDisk     = "data_disks: [{lun: 1, disk_size_gb: 8}]"
		swap        = "swap_os_disk: {os_disk_name: spare}"
		attachSpare = "data_disks: [{lun: 1, managed_disk_id: spare, "
		osDisk      = "properties: {osType: Linux, diskSizeGB: 30, "
	)
	resources := plantest.Cloud{
		"COMPUTE/virtualMachines/web": `properties: {hardwareProfile: {vmSize: Standard_D2s_v5}, storageProfile: {
			osDisk: {managedDisk: {id: COMPUTE/disks/web}}, dataDisks: [{lun: 0, name: data, managedDisk: {id: COMPUTE/disks/data}}]}}`,
		"COMPUTE/disks/web":  osDisk + "hyperVGeneration: V2, encryption: {diskEncryptionSetId: a}}",
		"COMPUTE/disks/data": "{sku: {name: Premium_LRS}, properties: {diskSizeGB: 64}}",
	}
	const attachDefault, attachSuffixed = "update VM web: attach disk web-datadisk-1 at LUN 1",
		"update VM web: attach disk web-datadisk-1-2 at LUN 1"
	for _, c := range []struct {
		label, task string
		cloud       plantest.Cloud
		plantest.Expectation
	}{
		{label: "new disk", task: addDisk, Summaries: []string{"create disk web-datadisk-1", attachDefault}},
		{label: "retained disk", task: addDisk, cloud: plantest.Cloud{defaultDisk: "{}"},
			Summaries: []string{"create disk web-datadisk-1-2", attachSuffixed},
			Warning:   "managed_disk_id: web-datadisk-1."},
		{label: "another VM's disk", task: addDisk,
			cloud:     plantest.Cloud{defaultDisk: "managedBy: COMPUTE/virtualMachines/db"},
			Summaries: []string{"create disk web-datadisk-1-2", attachSuffixed}},
		{label: "interrupted run with a suffix", task: addDisk, Summaries: []string{attachSuffixed},
			Warning: "an earlier run",
			cloud: plantest.Cloud{defaultDisk: "{}",
				defaultDisk + "-2": "{tags: {ansible_vm_owner: rg/web}, properties: {diskSizeGB: 8}}"}},
		{label: "detach", task: "data_disks: [{lun: 0, state: absent}]",
			Summaries: []string{"update VM web: detach disk data from LUN 0"}, Warning: "still billed"},
		{label: "shrink", task: "data_disks: [{lun: 0, disk_size_gb: 8}]", Warning: "cannot shrink"},
		{label: "image disk on an existing VM", task: "data_disks: [{lun: 1, create_option: FromImage}]",
			Error: "needs a new VM"},
		{label: "IOPS of a Premium SSD", task: "data_disks: [{lun: 0, disk_iops_read_write: 4000}]",
			Error: "disk_iops_read_write"},
		{label: "Write Accelerator on a D size", task: "data_disks: [{lun: 0, write_accelerator_enabled: true}]",
			Error: "M-series"},
		{label: "cached shared disk", task: attachSpare + "caching: ReadOnly}]",
			cloud: plantest.Cloud{spareDisk: "properties: {maxShares: 2}"}, Error: "does not cache shared"},
		{label: "exported disk", task: attachSpare + "}]",
			cloud: plantest.Cloud{spareDisk: "properties: {diskState: ActiveSAS}"},
			Error: "revoke its access"},
		{label: "swap", task: swap, cloud: plantest.Cloud{spareDisk: osDisk + "}"},
			Summaries: []string{"update VM web: swap_os_disk web -> spare"}, Warning: "disk web is kept"},
		{label: "swap to generation 1", task: swap, cloud: plantest.Cloud{spareDisk: osDisk + "hyperVGeneration: V1}"},
			Error: "Hyper-V generation", Warning: "still billed"},
		{label: "swap to Trusted Launch", task: swap,
			cloud: plantest.Cloud{spareDisk: osDisk + "securityProfile: {securityType: TrustedLaunch}}"},
			Error: "security type", Warning: "still billed"},
		{label: "swap to another encryption set", task: swap,
			cloud: plantest.Cloud{spareDisk: osDisk + "encryption: {diskEncryptionSetId: b}}"},
			Error: "disk encryption set", Warning: "still billed"},
	} {
		t.Run(c.label, func(t *testing.T) {
			cloud := maps.Clone(resources)
			maps.Copy(cloud, c.cloud)
			task := plantest.NewTask(t, plantest.NewID(arm.VirtualMachine, "web"), Options, c.task)
			c.Assert(t, cloud.BuildPlan(t, task, func(base *resource.Planner) {
				p := scope.NewPlanner(base)
				p.SetOS(virtualmachine.Linux)
				Plan(p, nil)
			}))
		})
	}
}
