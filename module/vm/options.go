package vm

import (
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/compute"
	"azure_rm_vm/module/vm/deletion"
	"azure_rm_vm/module/vm/guest"
	"azure_rm_vm/module/vm/network"
	"azure_rm_vm/module/vm/storage"
)

const (
	fleetName    = "vms"
	maxFleetSize = 5000
)

// reservedPaths maps each path that arm_overrides may not set to the option for it.
var reservedPaths = map[string]string{
	"identity.userAssignedIdentities":                                "vm_identity",
	virtualmachine.OSDiskPath + ".managedDisk.id":                    "swap_os_disk",
	virtualmachine.OSDiskPath + ".diskSizeGB":                        "os_disk_size_gb",
	virtualmachine.OSDiskPath + ".managedDisk.storageAccountType":    "managed_disk_type",
	virtualmachine.OSDiskPath + ".managedDisk.diskEncryptionSet":     "os_disk_encryption_set",
	virtualmachine.DataDisksPath + ".managedDisk.id":                 "data_disks",
	virtualmachine.DataDisksPath + ".diskSizeGB":                     "data_disks",
	virtualmachine.DataDisksPath + ".managedDisk.storageAccountType": "data_disks",
	virtualmachine.DataDisksPath + ".managedDisk.diskEncryptionSet":  "data_disks",
	virtualmachine.DataDisksPath + ".toBeDetached":                   "data_disks",
	virtualmachine.DataDisksPath + ".detachOption":                   "data_disks",
	virtualmachine.NICsPath + ".properties.primary":                  "network_interfaces",
}

// listVMOptions returns the options of a task or fleet entry for one VM.
func listVMOptions() []option.Option {
	return slices.Concat(
		[]option.Option{
			{
				Name: "resource_group",
				Help: "The VM's resource group, which must exist. Required, here or in each entry of `vms`.",
			},
			{Name: "name", Help: "The VM's name or ID. Required, here or in each entry of `vms`."},
			{
				Name:    "state",
				Choices: []string{"present", "absent"},
				Default: "present",
				Help:    "Whether the VM is to exist.",
			},
		},
		compute.Options, storage.Options, network.Options, guest.ListOptions(),
		[]option.Option{virtualmachine.Kind.GetOverrideRules(reservedPaths).NewOption("VM")},
		resource.NewTagOptions("VM"),
		[]option.Option{
			{
				Name:    "propagate_tags",
				Type:    args.Bool,
				Default: true,
				Help: "Whether the NICs, public IPs, security group and disks that the module created get the tags too, and lose " +
					"those that the VM loses. Azure itself copies a new VM's tags to the disks that are created with it.",
			},
			{
				Name: "started",
				Type: args.Bool,
				Help: "`true` starts the VM and `false` powers it off, which is still billed. If omitted, the power state is kept.",
			},
			{
				Name:    "allocated",
				Type:    args.Bool,
				Default: true,
				Help:    "`false` deallocates the VM, and takes precedence over `started`. `true` alone starts nothing.",
			},
			{
				Name:    "restarted",
				Type:    args.Bool,
				Default: false,
				Help:    "Restart the VM if it is running, on every run.",
			},
			{
				Name:    "generalized",
				Type:    args.Bool,
				Default: false,
				Help:    "Power the VM off and mark it as the source of an image. It can never start again.",
			},
			{
				Name:    "force",
				Type:    args.Bool,
				Default: false,
				Help:    "Power off without waiting for the guest to shut down.",
			},
			power.AllowDeallocate,
			deletion.RemoveOnAbsent,
			framework.NewTimeoutOption(
				"Seconds that the work on each VM may take. Restoring a deallocated VM's power state has as long again.",
			),
		},
	)
}

// rolloutOptions apply to a fleet as a whole.
var rolloutOptions = []option.Option{
	{
		Name: "max_parallel", Type: args.Int, EncodeValue: option.ValidateRange(1, maxFleetSize),
		Help: "How many VMs of a fleet are written to at once. " +
			"Unless given, changes that restart a running VM go one VM at a time, and others together.",
	},
	{
		Name: "max_failures", Type: args.Int, Default: 1, EncodeValue: option.ValidateRange(1, maxFleetSize),
		Help: "After this many changes that restart a running VM have failed, no other such change is started.",
	},
}

// listTaskOptions returns the options of a task: vmOptions, and those of a fleet.
func listTaskOptions(vmOptions []option.Option) []option.Option {
	fleetOption := newFleetOption(
		vmOptions,
		"A fleet of up to 5,000 VMs. Each entry has a task's options, over the task's own as defaults, with `tags` merged, "+
			"or is just a VM's name or ID. The VMs are reconciled concurrently, and one failure does not stop the others.",
	)
	return slices.Concat(vmOptions, []option.Option{fleetOption}, rolloutOptions)
}

// newFleetOption declares vms, whose entries have vmOptions.
func newFleetOption(vmOptions []option.Option, help string) option.Option {
	entryOptions := append(
		slices.Clone(vmOptions),
		option.Option{Name: "subscription_id", Help: "The VM's subscription, if not the task's."},
	)
	for index, o := range entryOptions {
		// Blank, these would fall back to the task's value and select another VM or fate.
		if slices.Contains([]string{"resource_group", "name", "subscription_id", "state"}, o.Name) {
			entryOptions[index].RejectEmpty = true
		}
	}
	return option.Option{
		Name: fleetName, Type: args.List, Elements: args.Raw, RejectEmpty: true, CustomPlanner: true,
		Suboptions: entryOptions, Help: help,
	}
}

// parsePowerIntent returns what the power options in values ask for.
func parsePowerIntent(values args.Values) power.Intent {
	intent := power.Intent{
		Restart:    values.GetBool("restarted"),
		Generalize: values.GetBool("generalized"),
		Force:      values.GetBool("force"),
	}
	switch {
	case values["allocated"] == false:
		intent.State = virtualmachine.Deallocated
	case values["started"] == false || intent.Generalize:
		intent.State = virtualmachine.Stopped
	case values.GetBool("started"):
		intent.State = virtualmachine.Running
	}
	return intent
}
