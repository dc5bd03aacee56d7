package manageddisk

import (
	"errors"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/diskattachment"
	"azure_rm_vm/internal/resource/power"
)

// createOptions has ARM's value for each choice of create_option, and the options that creation needs with it.
var createOptions = []struct {
	value           string
	requiredOptions []string
}{
	{"Empty", []string{"disk_size_gb"}},
	{"Copy", []string{"source_resource_id"}},
	{"Restore", []string{"source_resource_id"}},
	{"Import", []string{"source_uri", "storage_account_id"}},
	{"Upload", []string{"upload_size_bytes"}},
	{"UploadPreparedSecure", []string{"upload_size_bytes", "security_profile"}},
	{"FromImage", nil},
}

var sizeOption = option.Option{
	Name: "disk_size_gb", Type: args.Int, Path: disk.SizePath, EncodeValue: disk.EncodeSize, CustomPlanner: true,
	Help: "The size, which an empty disk needs. A disk grows and never shrinks. An attached disk needs deallocation " +
		"if it is an OS disk, shared, or on an older size such as Dv3. Most grow past 4 TiB only while detached.",
}

func listOptions() []option.Option {
	return slices.Concat(listDiskOptions(), listSourceOptions(), listAttachmentOptions())
}

func listDiskOptions() []option.Option {
	const provisionedHelp = " Only for Ultra and Premium v2 disks."
	return []option.Option{
		{
			Name: "storage_account_type", Path: disk.TypePath, Default: "Standard_LRS",
			Choices: disk.Types, OpenChoices: true, EncodeValue: option.ValidateString(disk.ValidateType),
			Help: "The disk's type. Changing that of an attached disk needs deallocation; see `allow_deallocate`.",
		},
		sizeOption,
		{
			Name:          "zone",
			Path:          "zones",
			Mutability:    option.Immutable,
			ServerDefault: []any{},
			EncodeValue: func(value any, scope option.Scope) (any,
				error) {
				return option.EncodeZones([]any{value}, scope)
			},
			FormatValue: func(zones any) any { return strings.Join(arm.ToStrings(zones), ", ") },
			Help:        "The availability zone, such as `1`. Unless given, a new disk is in the zone of its `managed_by` VM.",
		},
		{Name: "os_type", Choices: []string{"Linux", "Windows"}, Path: disk.OSTypePath,
			Help: "The operating system on the disk."},
		{
			Name:          "max_shares",
			Type:          args.Int,
			Path:          disk.MaxSharesPath,
			ServerDefault: 1,
			EncodeValue:   option.ValidateRange(1, 15),
			Help:          "The number of VMs that can have the disk at once. It changes only while the disk is detached.",
		},
		{
			Name: "tier", Choices: disk.Tiers, Path: disk.TierPath,
			Help: "The performance tier of a Premium SSD, at least that of its size. A shared disk needs deallocation.",
		},
		{
			Name: "disk_iops_read_write", Type: args.Int, Path: disk.IOPSPath, EncodeValue: disk.EncodeIOPS,
			Help: "The provisioned IOPS." + provisionedHelp,
		},
		{
			Name:        "disk_m_bps_read_write",
			Type:        args.Int,
			Path:        disk.ThroughputPath,
			EncodeValue: disk.EncodeThroughput,
			Help:        "The provisioned throughput in MB/s." + provisionedHelp,
		},
		{
			Name: "disk_iops_read_only", Type: args.Int, Path: disk.ReadOnlyIOPSPath, EncodeValue: disk.EncodeIOPS,
			Help: "The total IOPS of all VMs that mount a shared disk read-only." + provisionedHelp,
		},
		{
			Name:        "disk_m_bps_read_only",
			Type:        args.Int,
			Path:        disk.ReadOnlyMBpsPath,
			EncodeValue: disk.EncodeThroughput,
			Help:        "Their total throughput in MB/s." + provisionedHelp,
		},
		{
			Name:    "public_network_access",
			Choices: []string{"Enabled", "Disabled"},
			Path:    "properties.publicNetworkAccess",
			Help:    "Whether the disk can be exported or uploaded over the internet.",
		},
		{
			Name: "network_access_policy", Choices: []string{"AllowAll", "DenyAll", "AllowPrivate"},
			Path: disk.AccessPolicyPath,
			Help: "The networks that can export or upload the disk. `AllowPrivate` needs `disk_access_id`.",
		},
		{Name: "disk_access_id", Path: disk.DiskAccessPath, ReferenceType: arm.DiskAccess,
			Help: "The disk access for `AllowPrivate`."},
	}
}

func listSourceOptions() []option.Option {
	var choices []string
	for _, createOption := range createOptions {
		choices = append(choices, strings.ToLower(createOption.value))
	}
	options := []option.Option{
		{
			Name: "create_option", Choices: choices, Default: "empty", Path: disk.CreateOptionPath,
			FormatValue: formatLowerCase,
			EncodeValue: func(value any, _ option.Scope) (any, error) {
				return createOptions[slices.Index(choices, arm.FormatScalar(value))].value, nil
			},
			Help: "The source of the disk's content.",
		},
		{
			Name: "source_resource_id", Path: disk.SourceIDPath, EncodeValue: disk.EncodeSourceID,
			Help: "The ID of the disk or snapshot for `copy`, or of the disk restore point for `restore`.",
		},
		{
			Name: "source_uri", Aliases: []string{"source_resource_uri"}, Path: disk.SourceURIPath,
			EncodeValue: disk.EncodeSourceURI,
			Help:        "The URL of the VHD blob for `import`.",
		},
		{Name: "storage_account_id", Path: disk.StorageAccountPath, ReferenceType: arm.StorageAccount,
			Help: "The blob's storage account."},
		{
			Name: "upload_size_bytes", Type: args.Int, Path: disk.UploadSizePath,
			EncodeValue: option.ValidateRange(1, 35183298347520),
			Help:        "The size of the VHD file for `upload` and `uploadpreparedsecure`, including its footer.",
		},
		newImageOption("image_reference", disk.ImagePath, "The marketplace image for `fromimage`."),
		newImageOption("gallery_image_reference", disk.GalleryImagePath, "The gallery image version for `fromimage`.",
			option.Option{Name: "shared_gallery_image_id", Path: "sharedGalleryImageId",
				Help: "Its ID in a shared gallery."},
			option.Option{Name: "community_gallery_image_id", Path: "communityGalleryImageId",
				Help: "Its ID in a community gallery."}),
		{
			Name: "logical_sector_size", Type: args.Int, Path: disk.SectorSizePath, ServerDefault: 512,
			EncodeValue: func(value any, _ option.Scope) (any, error) {
				if value != 512 && value != 4096 {
					return nil, errors.New("use 512 or 4096")
				}
				return value, nil
			},
			Help: "The sector size in bytes. Ultra and Premium v2 disks have 4096 unless given, and all others 512.",
		},
		{
			Name: "performance_plus", Type: args.Bool, Path: disk.PerformancePlusPath, ServerDefault: false,
			Help: "Whether a disk of at least 513 GiB has higher IOPS and throughput limits.",
		},
		{
			Name: "security_profile", Type: args.Dict, Path: "properties.securityProfile",
			Help: "The security settings of an OS disk.",
			Suboptions: []option.Option{
				{
					Name: "security_type", Choices: option.ListEnumValues(armcompute.PossibleDiskSecurityTypesValues()),
					Path: "securityType", Help: "The security type of the VM that boots from it.",
				},
				{
					Name: "secure_vm_disk_encryption_set_id", Path: "secureVMDiskEncryptionSetId",
					ReferenceType: arm.DiskEncryptionSet,
					Help:          "The disk encryption set of a confidential VM's disk.",
				},
			},
		},
	}
	for index := range options {
		options[index].Mutability = option.CreateOnly
	}
	return options
}

// newImageOption declares a reference to an image, which has the suboption id or one of alternatives.
func newImageOption(name, path, help string, alternatives ...option.Option) option.Option {
	return option.Option{
		Name: name, Type: args.Dict, Path: path, Help: help,
		Suboptions: append([]option.Option{{Name: "id", Path: "id", Help: "The image version's ID."}}, alternatives...),
		EncodeValue: func(value any, _ option.Scope) (any, error) {
			if reference, _ := value.(arm.Doc); len(reference) != 1 {
				return nil, errors.New("give exactly one ID, such as id")
			}
			return value, nil
		},
	}
}

var cachingTypes = map[string]string{"": "None", "none": "None", "read_only": "ReadOnly", "read_write": "ReadWrite"}

// entryOptions are the options whose paths start at the disk's entry in a VM.
var entryOptions = []option.Option{
	{
		Name:          "attach_caching",
		Choices:       []string{"", "none", "read_only", "read_write"},
		KeepEmpty:     true,
		Path:          diskattachment.Caching.Path,
		Disruption:    diskattachment.Caching.Disruption,
		ServerDefault: "None",
		EncodeValue:   func(value any, _ option.Scope) (any, error) { return cachingTypes[arm.FormatScalar(value)], nil },
		Help:          "How the VM's host caches the disk. An empty string is `none`, which a newly attached disk has unless given.",
	},
	{
		Name: "write_accelerator_enabled", Type: args.Bool, Property: diskattachment.WriteAccelerator,
		Help: "Whether the disk uses Write Accelerator, on an M-series VM.",
	},
}

func listAttachmentOptions() []option.Option {
	options := []option.Option{
		{
			Name: "managed_by", KeepEmpty: true, EncodeValue: encodeManagedBy,
			Help: "The name or ID of the VM to attach the disk to. An empty string detaches it from every VM. " +
				"A disk that another VM has is an error, unless it is shared. Without this option, attachments stay as they are.",
		},
		{
			Name: "managed_by_extended", Type: args.List, Elements: args.Dict, EncodeValue: encodeManagedByExtended,
			Help: "The VMs to attach a shared disk to. VMs that are not listed keep it.",
			Suboptions: []option.Option{
				{Name: "name", Required: true, RejectEmpty: true, Help: "The VM's name or ID."},
				{Name: "resource_group", Help: "Its resource group, if not the disk's."},
			},
		},
		{
			Name: "lun", Type: args.Int, EncodeValue: option.ValidateRange(0, diskattachment.MaxLUN),
			Help: "The disk's logical unit number on the VM. Unless given, it is the lowest free one. " +
				"To change it, detach the disk first.",
		},
		power.AllowDeallocate,
	}
	for _, entryOption := range entryOptions {
		entryOption.CustomPlanner = true
		options = append(options, entryOption)
	}
	return options
}

func encodeManagedBy(value any, scope option.Scope) (any, error) {
	if scope.Task.Has("managed_by_extended") {
		return nil, errors.New("it excludes managed_by_extended: remove one of them")
	}
	_, err := listRequestedVMs(scope.BaseID, scope.Task)
	return value, err
}

func encodeManagedByExtended(value any, scope option.Scope) (any, error) {
	_, err := listRequestedVMs(scope.BaseID, scope.Task)
	return value, err
}

func formatLowerCase(value any) any {
	if value == nil {
		return nil
	}
	return strings.ToLower(arm.FormatScalar(value))
}
