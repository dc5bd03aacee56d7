// Package compute declares and plans the settings of the virtual machine resource itself.
package compute

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// Options are the VM's own options.
var Options = slices.Concat(
	[]option.Option{resource.NewLocationOption(), sizeOption, allowReimage, imageOption, specializedImage,
		marketplacePlan, acceptTerms, osTypeOption},
	guestOptions, patchOptions, placementOptions, platformOptions,
	[]option.Option{identityOption, bootDiagnostics},
)

// The known values of the lists that Azure extends.
var (
	priorities      = []string{"None", "Regular", "Spot", "Low"}
	securityTypes   = []string{"Standard", "TrustedLaunch", "ConfidentialVM"}
	controllerTypes = option.ListEnumValues(armcompute.PossibleDiskControllerTypesValues())
)

var placementOptions = []option.Option{
	{
		Name: "zones", Type: args.List, Path: "zones", Mutability: option.Immutable,
		CompareValues: arm.MatchesUnordered, EncodeValue: option.EncodeZones,
		Help: "The availability zone, such as `[1]`.",
	},
	{
		Name: "edge_zone", Path: "extendedLocation.name", Mutability: option.Immutable,
		Help: "The edge zone of the VM and of the resources created for it.",
	},
	{
		Name: "availability_set", Path: virtualmachine.AvailabilitySetPath, Mutability: option.Immutable,
		ReferenceType: arm.AvailabilitySet,
		Help:          "The availability set to join.",
	},
	{
		Name: "virtual_machine_scale_set", Aliases: []string{"virtual_machine_scale_set_id"},
		Path: virtualmachine.ScaleSetPath, ReferenceType: arm.ScaleSet,
		Help: "The Flexible scale set to join, in the VM's resource group. An existing VM can join only a set with " +
			"one fault domain.",
	},
	{
		Name:        "platform_fault_domain",
		Type:        args.Int,
		Path:        virtualmachine.FaultDomainPath,
		Mutability:  option.Immutable,
		EncodeValue: option.ValidateRange(0, 19),
		Help:        "The fault domain within the scale set.",
	},
	newGroupOption("proximity_placement_group", virtualmachine.ProximityGroupPath, arm.ProximityGroup),
	newGroupOption("capacity_reservation_group", virtualmachine.CapacityGroupPath, arm.CapacityGroup),
	{
		Name: "dedicated_host", Aliases: []string{"dedicated_host_id"}, Path: virtualmachine.HostPath,
		Disruption:    option.Deallocate,
		ReferenceType: arm.Host, ConflictsWith: virtualmachine.HostGroupPath,
		Help: "The dedicated host to run on. Its name is `HOST_GROUP/HOST`.",
	},
	{
		Name: "dedicated_host_group", Aliases: []string{"dedicated_host_group_id"}, Path: virtualmachine.HostGroupPath,
		Disruption:    option.Deallocate,
		ReferenceType: arm.HostGroup, ConflictsWith: virtualmachine.HostPath,
		Help: "The host group in which Azure selects a dedicated host.",
	},
	{
		Name: "priority", Choices: priorities, OpenChoices: true,
		Path: virtualmachine.PriorityPath, Mutability: option.Immutable, ServerDefault: "Regular",
		EncodeValue: func(value any, optionScope option.Scope) (any, error) {
			if priority := normalizePriority(value); priority != "Regular" {
				return rejectMisspelling(priorities)(priority, optionScope)
			}
			return omitOnCreate(true, "Regular", optionScope)
		},
		CompareValues: func(desired, current any) bool {
			return strings.EqualFold(normalizePriority(desired), normalizePriority(current))
		},
		Help: "`Spot` for a VM that Azure may evict; `Low` is its former name. `None` and `Regular` are equivalent.",
	},
	{
		Name:    "eviction_policy",
		Choices: option.ListEnumValues(armcompute.PossibleVirtualMachineEvictionPolicyTypesValues()),
		Path:    "properties.evictionPolicy", Mutability: option.Immutable, ServerDefault: "Deallocate",
		GetSkipReason: requireSpot,
		Help:          "What Azure does with a Spot VM that it evicts.",
	},
	{
		Name: "max_price", Type: args.Float, Path: "properties.billingProfile.maxPrice", Disruption: option.Deallocate,
		Default: -1.0, ServerDefault: -1.0, GetSkipReason: requireSpot,
		EncodeValue: func(value any, _ option.Scope) (any, error) {
			if price, _ := value.(float64); price <= 0 && price != -1 {
				return nil, fmt.Errorf("%v is not a price: use US dollars per hour above 0, or -1 for no cap", price)
			}
			return value, nil
		},
		Help: "The maximum price of a Spot VM, in US dollars per hour. -1 pays up to the regular price.",
	},
}

// normalizePriority returns the current name of the priority value.
func normalizePriority(value any) string {
	switch priority := arm.FormatScalar(value); {
	case !virtualmachine.IsSpotPriority(priority):
		return "Regular"
	case strings.EqualFold(priority, "Low"):
		return "Spot"
	default:
		return priority
	}
}

// rejectMisspelling returns an Encoder for an open list of choices. It passes on any value that does not resemble one.
func rejectMisspelling(choices []string) option.Encoder {
	return option.ValidateString(func(value string) error {
		if closest, found := args.FindClosestName(choices, value); found && closest != value {
			return fmt.Errorf("%q is not a known value. Did you mean %s?", value, closest)
		}
		return nil
	})
}

// omitOnCreate returns value, or nil for a new VM if isOmitted. Azure can reject an explicit default at creation.
func omitOnCreate(isOmitted bool, value any, optionScope option.Scope) (any, error) {
	if isOmitted && optionScope.Creating {
		return nil, nil
	}
	return value, nil
}

func encodeNone(value any, optionScope option.Scope) (any, error) {
	return omitOnCreate(value == "None", value, optionScope)
}

// encodeUEFISetting omits a false value on a new VM without a security type, for which Azure rejects uefiSettings.
func encodeUEFISetting(value any, optionScope option.Scope) (any, error) {
	securityType := optionScope.Task.GetDict("security_profile").GetString("security_type")
	return omitOnCreate(value == false && (securityType == "" || securityType == "Standard"), value, optionScope)
}

func requireSpot(optionScope option.Scope) string {
	if scope.IsSpot(optionScope) {
		return ""
	}
	return "it is for Spot VMs only"
}

func newGroupOption(name, path, resourceType string) option.Option {
	help := "The " + arm.ID{Type: resourceType}.GetDisplayType() + " to join, also as a dictionary."
	reference := option.NewReferenceOption(name, path, resourceType, help)
	reference.Disruption = option.Deallocate
	return reference
}

// validateDuration returns an Encoder that accepts an ISO 8601 duration from low to high.
func validateDuration(low, high string) option.Encoder {
	length := func(text string) time.Duration {
		rest, isISO := strings.CutPrefix(text, "PT")
		if length, err := time.ParseDuration(strings.ToLower(rest)); isISO && err == nil {
			return length
		}
		return 0
	}
	return func(value any, _ option.Scope) (any, error) {
		text := strings.ToUpper(strings.TrimSpace(arm.FormatScalar(value)))
		if length(text) < length(low) || length(text) > length(high) {
			return nil, fmt.Errorf("%q is not an ISO 8601 duration from %s to %s", value, low, high)
		}
		return text, nil
	}
}

func newNotificationOption(name, profile, event, minimum string) option.Option {
	path := "properties.scheduledEventsProfile." + profile
	return option.Option{Name: name, Type: args.Dict,
		Help: "A scheduled event that warns the guest before " + event + ".", Suboptions: []option.Option{
			{Name: "enabled", Type: args.Bool, Path: path + ".enable", ServerDefault: false,
				Help: "Whether the event is sent."},
			{Name: "timeout", Path: path + ".notBeforeTimeout", EncodeValue: validateDuration(minimum, "PT15M"),
				Help: "How long Azure waits for the guest: at least `" + minimum + "`, at most `PT15M`."},
		}}
}

var platformOptions = []option.Option{
	{
		Name: "license_type", Path: virtualmachine.LicensePath, ServerDefault: "None", OpenChoices: true,
		Choices: []string{
			"None",
			"Windows_Server",
			"Windows_Client",
			"RHEL_BYOS",
			"RHEL_BASE",
			"RHEL_EUS",
			"RHEL_SAPAPPS",
			"RHEL_SAPHA",
			"RHEL_BASESAPAPPS",
			"RHEL_BASESAPHA",
			"SLES",
			"SLES_BYOS",
			"SLES_STANDARD",
			"SLES_SAP",
			"SLES_HPC",
			"UBUNTU",
			"UBUNTU_PRO",
		},
		EncodeValue: encodeNone,
		Help:        "The license that you bring. `None` reverts to pay-as-you-go.",
	},
	{Name: "security_profile", Type: args.Dict,
		Help: "Trusted Launch, confidential computing and encryption on the host.", Suboptions: []option.Option{
			{
				Name: "encryption_at_host", Type: args.Bool, Path: virtualmachine.HostEncryptionPath,
				Disruption: option.Deallocate, ServerDefault: false,
				// In a subscription without the feature, Azure rejects even false.
				EncodeValue: func(value any, optionScope option.Scope) (any, error) {
					return omitOnCreate(value == false, value, optionScope)
				},
				Help: "Whether the host encrypts the temporary disk and the disk caches.",
			},
			{
				Name: "security_type", Choices: securityTypes, OpenChoices: true,
				EncodeValue: rejectMisspelling(securityTypes),
				Path:        virtualmachine.SecurityTypePath, Disruption: option.Deallocate, ServerDefault: "Standard",
				Help: "The security type.",
			},
			{
				Name: "uefi_settings",
				Type: args.Dict,
				Help: "UEFI settings. They need `TrustedLaunch` or `ConfidentialVM`.",
				Suboptions: []option.Option{
					{
						Name:          "secure_boot_enabled",
						Type:          args.Bool,
						Path:          virtualmachine.UEFIPath + ".secureBootEnabled",
						Disruption:    option.Restart,
						ServerDefault: false,
						EncodeValue:   encodeUEFISetting,
						Help:          "Whether only signed code may boot.",
					},
					{
						Name: "v_tpm_enabled", Type: args.Bool, Path: virtualmachine.UEFIPath + ".vTpmEnabled",
						Disruption: option.Restart, ServerDefault: false, EncodeValue: encodeUEFISetting,
						Help: "Whether the VM has a virtual TPM.",
					},
				},
			},
		}},
	{Name: "additional_capabilities", Type: args.Dict, Help: "Optional capabilities of the host.",
		Suboptions: []option.Option{
			{
				Name: "ultra_ssd_enabled", Type: args.Bool, Path: virtualmachine.UltraSSDPath,
				Disruption: option.Deallocate, ServerDefault: false, Help: "Whether Ultra disks can be attached.",
			},
			{
				Name: "hibernation_enabled", Type: args.Bool, Path: virtualmachine.HibernationPath,
				Disruption: option.Deallocate, ServerDefault: false, Help: "Whether the VM can hibernate.",
			},
		}},
	{
		Name: "disk_controller_type", Choices: controllerTypes, OpenChoices: true,
		EncodeValue: rejectMisspelling(controllerTypes),
		Path:        virtualmachine.DiskControllerPath, Disruption: option.Deallocate, ServerDefault: "SCSI",
		Help: "The interface of the disks. Sizes from v6 need `NVMe`, and the guest needs its driver. A change to " +
			"`NVMe` also adds that type to the OS disk.",
	},
	{
		Name: "extensions_time_budget", Path: "properties.extensionsTimeBudget", ServerDefault: "PT1H30M",
		EncodeValue: validateDuration("PT15M", "PT2H"),
		Help:        "The timeout for all extensions to start, from `PT15M` to `PT2H`.",
	},
	newNotificationOption("termination_notification", "terminateNotificationProfile", "the VM is deleted", "PT5M"),
	newNotificationOption("os_image_notification", "osImageNotificationProfile", "its OS image is upgraded", "PT15M"),
	{
		Name: "gallery_application", Aliases: []string{"gallery_applications"}, Type: args.List, Elements: args.Dict,
		Path: "properties.applicationProfile.galleryApplications", CompareValues: arm.MatchesExact,
		Help: "The complete list of gallery applications to install.",
		Suboptions: []option.Option{
			{Name: "version_id", Required: true, Path: "packageReferenceId", ReferenceType: arm.GalleryApplication,
				Help: "The application version, named `GALLERY/APPLICATION/VERSION`."},
			{Name: "order", Type: args.Int, Path: "order", Help: "Its index in the installation order."},
			{Name: "tag", Path: "tags", Help: "A string that is passed through to the application."},
			{Name: "configuration_blob_uri", Secret: true, Path: "configurationReference",
				Help: "A blob that replaces its default configuration."},
			{Name: "automatic_upgrade_enabled", Type: args.Bool, Path: "enableAutomaticUpgrade",
				Help: "Whether newer versions are installed as they appear."},
			{
				Name: "treat_failure_as_deployment_failure_enabled", Type: args.Bool,
				Path: "treatFailureAsDeploymentFailure",
				Help: "Whether a failed installation fails the VM's operation.",
			},
		},
	},
}
