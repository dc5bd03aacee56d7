package storage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/diskattachment"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// Options are the options for disks.
var Options = slices.Concat(osDiskOptions, []option.Option{swapOSDisk, dataDisks}, listVHDOptions(
	"The storage account for `boot_diagnostics`, if that option names none. "+vhdHelp))

const (
	osDiskPath  = virtualmachine.OSDiskPath
	fromImage   = "FromImage"
	defaultType = "StandardSSD_LRS"
	vhdHelp     = "Azure has retired VHD disks, so a new disk is managed and this option has no effect on it."
)

var (
	cachingTypes  = option.ListEnumValues(armcompute.PossibleCachingTypesValues())
	deleteOptions = option.ListEnumValues(armcompute.PossibleDiskDeleteOptionTypesValues())
)

var osDiskOptions = []option.Option{
	{
		Name: "managed_disk_type", Choices: disk.Types, OpenChoices: true, Path: osDiskPath + "." + typeKey,
		Disruption: option.Deallocate,
		Default:    defaultType,
		EncodeValue: option.ValidateString(func(diskType string) error {
			if disk.HasProvisionedPerformance(diskType) {
				return fmt.Errorf("%s cannot be an OS disk: use Premium_LRS", diskType)
			}
			return disk.ValidateType(diskType)
		}),
		GetSkipReason: skipWhenSwapping, Help: "The OS disk's type. A disk from `swap_os_disk` keeps its own.",
	},
	{
		Name:       "os_disk_name",
		Path:       osDiskPath + ".name",
		Mutability: option.CreateOnly,
		EncodeValue: func(value any, optionScope option.Scope) (any, error) {
			if optionScope.Task.Has(swapOptionName) {
				return nil, option.ErrUnset
			}
			return option.ValidateName(arm.Disk)(value, optionScope)
		},
		Help: "The OS disk's name, which is the VM's unless given, with `-` for `.`. A disk from `swap_os_disk` keeps its own.",
	},
	{
		Name:          "os_disk_caching",
		Aliases:       []string{"disk_caching"},
		Choices:       cachingTypes,
		Path:          osDiskPath + ".caching",
		Disruption:    option.Restart,
		Default:       "ReadOnly",
		ServerDefault: "None",
		Help:          "How the host caches the OS disk.",
	},
	{
		Name: "os_disk_size_gb", Type: args.Int, Path: osDiskPath + "." + sizeKey, Disruption: option.Deallocate,
		EncodeValue: option.ValidateRange(1, diskattachment.MaxOSDiskSizeGB),
		Help:        "The OS disk's size, which is the image's unless given. A disk grows and never shrinks.",
	},
	{
		Name: "os_disk_encryption_set", Path: osDiskPath + "." + encryptionKey, Disruption: option.Deallocate,
		ReferenceType: arm.DiskEncryptionSet,
		GetSkipReason: skipWhenSwapping,
		Help:          "The disk encryption set for the OS disk. A disk from `swap_os_disk` keeps its own.",
	},
	{
		Name: "os_disk_delete_option", Choices: deleteOptions, Path: osDiskPath + ".deleteOption", Default: "Delete",
		ServerDefault: "Detach",
		Help: "Whether the OS disk is deleted with the VM. Unless given, one that is created from an image is, " +
			"and one from `swap_os_disk` is not.",
	},
	{
		Name: "os_disk_write_accelerator_enabled", Type: args.Bool, Path: osDiskPath + ".writeAcceleratorEnabled",
		Disruption: option.Deallocate, ServerDefault: false,
		Help: "Whether the OS disk uses Write Accelerator, on an M-series size.",
	},
	{
		Name:    "os_disk_security_encryption_type",
		Choices: option.ListEnumValues(armcompute.PossibleSecurityEncryptionTypesValues()),
		Path:    osDiskPath + ".managedDisk.securityProfile.securityEncryptionType", Mutability: option.Immutable,
		Help: "What is encrypted on a confidential VM's OS disk.",
	},
	{
		Name: "os_disk_secure_vm_disk_encryption_set", Aliases: []string{"os_disk_secure_vm_disk_encryption_set_id"},
		Path: osDiskPath + ".managedDisk.securityProfile.diskEncryptionSet.id", Mutability: option.Immutable,
		ReferenceType: arm.DiskEncryptionSet,
		Help:          "The disk encryption set for a confidential VM's OS disk and guest state.",
	},
	{
		Name:       "ephemeral_os_disk",
		Type:       args.Bool,
		Path:       osDiskPath + ".diffDiskSettings.option",
		Mutability: option.Immutable,
		EncodeValue: func(value any, optionScope option.Scope) (any, error) {
			switch {
			case value != true:
				return nil, nil
			case optionScope.Task.GetString("os_disk_delete_option") == "Detach":
				return nil,
					errors.New(
						"an ephemeral disk is always deleted with its VM, so remove os_disk_delete_option: Detach",
					)
			case optionScope.Task.Has("os_disk_caching") && optionScope.Task.GetString("os_disk_caching") != "ReadOnly":
				return nil, errors.New("an ephemeral disk needs os_disk_caching: ReadOnly")
			case optionScope.Task.Has(swapOptionName):
				return nil, errors.New("an ephemeral disk is created from an image, so remove swap_os_disk")
			}
			return "Local", nil
		},
		FormatValue: func(value any) any { return value != nil },
		Help:        "Whether the OS disk is stored on the host. Such a VM cannot be deallocated, and a resize erases the disk.",
	},
	{
		Name:          "ephemeral_os_disk_placement",
		Choices:       option.ListEnumValues(armcompute.PossibleDiffDiskPlacementValues()),
		Path:          osDiskPath + ".diffDiskSettings.placement",
		Mutability:    option.Immutable,
		ServerDefault: "CacheDisk",
		GetSkipReason: func(optionScope option.Scope) string {
			if optionScope.Task.GetBool("ephemeral_os_disk") {
				return ""
			}
			return "it needs ephemeral_os_disk: true"
		},
		Help: "Which of the host's disks stores an ephemeral OS disk.",
	},
}

const swapOptionName = "swap_os_disk"

func skipWhenSwapping(optionScope option.Scope) string {
	if optionScope.Task.Has(swapOptionName) {
		return "a disk from swap_os_disk keeps its own, so change that in a task without swap_os_disk"
	}
	return ""
}

var swapOSDisk = option.Option{
	Name: swapOptionName, Type: args.Dict, Path: osDiskPath + ".managedDisk.id", Disruption: option.Restart,
	CustomPlanner: true,
	Help: "An existing managed disk to boot from. A new VM is created with it. An existing VM restarts from it, " +
		"and its previous OS disk is kept.",
	Suboptions: []option.Option{
		{Name: "os_disk_id", Help: "The disk's ID, which takes precedence over its name."},
		{Name: "os_disk_name", Help: "The disk's name."},
		{Name: "os_disk_resource_group", Help: "Its resource group, if not the VM's."},
	},
	EncodeValue: func(_ any, optionScope option.Scope) (any, error) {
		id, err := optionScope.ResolveDictionary(arm.Disk, optionScope.Task.GetDict(swapOptionName), "os_disk_id",
			"os_disk_name", "os_disk_resource_group")
		if errors.Is(err, option.ErrUnset) {
			err = errors.New("give os_disk_id or os_disk_name")
		}
		return id, err
	},
}

var dataDisks = option.Option{
	Name:          "data_disks",
	Type:          args.List,
	Elements:      args.Dict,
	Path:          virtualmachine.DataDisksPath,
	CustomPlanner: true,
	Suboptions:    dataDiskOptions,
	Help:          "Data disks, matched by LUN: added, changed, or detached by `state: absent`. Disks that are not listed stay attached.",
	EncodeValue: func(value any, optionScope option.Scope) (any, error) {
		usedLUNs := map[int]bool{}
		for _, entry := range optionScope.Task.GetDicts("data_disks") {
			if usedLUNs[entry.GetInt("lun")] {
				return nil, fmt.Errorf("LUN %d is listed twice: give each disk its own LUN", entry.GetInt("lun"))
			}
			usedLUNs[entry.GetInt("lun")] = true
		}
		return value, nil
	},
}

var createOption = option.Option{
	Name:          "create_option",
	Choices:       []string{"Empty", fromImage},
	Path:          "createOption",
	Mutability:    option.CreateOnly,
	CustomPlanner: true,
	// The entry of an empty disk that was created separately has the createOption Attach.
	CompareValues: func(desired, current any) bool {
		return current == nil || (desired == fromImage) == arm.MatchesFold(fromImage, current)
	},
	Help: "Whether a new disk is empty or the image's data disk at this LUN. Unless given, it is the image's if there is one.",
}

var dataDiskOptions = append([]option.Option{
	{Name: "lun", Type: args.Int, Required: true, EncodeValue: option.ValidateRange(0, diskattachment.MaxLUN),
		Help: "The disk's logical unit number on the VM."},
	{Name: "state", Choices: []string{"present", "absent"}, Default: "present",
		Help: "`absent` detaches the disk at this LUN, and keeps it."},
	{
		Name:          "name",
		Path:          "name",
		Mutability:    option.Immutable,
		CustomPlanner: true,
		EncodeValue:   option.ValidateName(arm.Disk),
		Help:          "A new disk's name, which is `VM-datadisk-LUN` unless given. If that is in use, it gets a suffix such as `-2`.",
	},
	createOption,
	{Name: "managed_disk_id", ReferenceType: arm.Disk,
		Help: "An existing disk to attach. It keeps its own name, type and encryption."},
	{
		Name: "disk_size_gb", Type: args.Int, Path: sizeKey, EncodeValue: disk.EncodeSize,
		Help: "The size, which a new disk needs. A disk grows and never shrinks. Growth needs deallocation " +
			"for a shared disk and on older sizes such as Av2 and Dv3. Most disks grow past 4 TiB only while detached.",
	},
	{Name: "managed_disk_type", Choices: disk.Types, OpenChoices: true, Path: typeKey,
		EncodeValue: option.ValidateString(disk.ValidateType), Disruption: option.Deallocate, Default: defaultType,
		Help: "The disk's type. A disk from the image has the image's type unless this is given."},
	{Name: "disk_encryption_set", Path: encryptionKey, Disruption: option.Deallocate,
		ReferenceType: arm.DiskEncryptionSet, Help: "Its disk encryption set."},
	{Name: "disk_iops_read_write", Type: args.Int, Path: iopsKey, EncodeValue: disk.EncodeIOPS,
		Help: "The IOPS of an Ultra or Premium v2 disk."},
	{Name: "disk_mbps_read_write", Type: args.Int, Path: throughputKey, EncodeValue: disk.EncodeThroughput,
		Help: "Its throughput in MB/s."},
	{
		Name: "caching", Choices: cachingTypes, Property: diskattachment.Caching,
		Help: "How the host caches the disk. Azure detaches the disk to change that.",
	},
	{
		Name: "write_accelerator_enabled", Type: args.Bool, Property: diskattachment.WriteAccelerator,
		Help: "Whether it uses Write Accelerator, on an M-series size.",
	},
	{Name: "delete_option", Choices: deleteOptions, Path: "deleteOption", ServerDefault: "Detach",
		Help: "Whether it is deleted with the VM. Unless given, it is kept."},
}, listVHDOptions(vhdHelp)...)

func listVHDOptions(accountHelp string) []option.Option {
	return []option.Option{
		{Name: "storage_account_name", Aliases: []string{"storage_account"}, ReferenceType: arm.StorageAccount,
			Help: accountHelp},
		{Name: "storage_container_name", Aliases: []string{"storage_container"}, Help: vhdHelp},
		{Name: "storage_blob_name", Aliases: []string{"storage_blob"}, Help: vhdHelp},
	}
}

// warnOfVHDOptions warns that a new disk is managed although values, whose names start with prefix, asks for a VHD.
func warnOfVHDOptions(p *scope.Planner, values args.Values, prefix string) {
	for _, o := range listVHDOptions("") {
		if values.Has(o.Name) && !values.Has("managed_disk_type") {
			p.Builder.AddWarning(
				"%s%s has no effect on the disk: Azure has retired VHD disks, so it is a managed disk. "+
					"Set %[1]smanaged_disk_type to choose its type.",
				prefix,
				o.Name,
			)
		}
	}
}
