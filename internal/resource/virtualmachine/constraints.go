package virtualmachine

import (
	"slices"
	"strings"
	"sync"

	"azure_rm_vm/internal/arm"
)

// A predicate is a condition on a VM's body.
type predicate = func(vm arm.Doc) bool

// A constraint is a combination of settings that Azure rejects. Its message names the options of azure_rm_vm.
type constraint struct {
	message string
	// conditions are all true of a VM that violates the constraint.
	conditions []predicate
}

func newConstraint(message string, conditions ...predicate) constraint {
	return constraint{message, conditions}
}

func (c constraint) isViolated(vm arm.Doc) bool {
	return !slices.ContainsFunc(c.conditions, func(condition predicate) bool { return !condition(vm) })
}

// hasAny returns the condition that one of paths has a value.
func hasAny(paths ...string) predicate {
	return func(vm arm.Doc) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return arm.Get(vm, path) != nil })
	}
}

// hasValue returns the condition that path has one of values, ignoring case.
func hasValue(path string, values ...string) predicate {
	return func(vm arm.Doc) bool { return arm.ContainsFold(values, arm.GetString(vm, path)) }
}

// hasPatchSetting is hasValue for a path in the patch settings.
func hasPatchSetting(path string, values ...string) predicate {
	return func(vm arm.Doc) bool { return hasValue(path, values...)(GetPatchSettings(vm)) }
}

func matchAny(conditions ...predicate) predicate {
	return func(vm arm.Doc) bool {
		return slices.ContainsFunc(conditions, func(condition predicate) bool { return condition(vm) })
	}
}

func negate(condition predicate) predicate { return func(vm arm.Doc) bool { return !condition(vm) } }

func isSpot(vm arm.Doc) bool { return IsSpotPriority(arm.GetString(vm, PriorityPath)) }

func isConfidential(vm arm.Doc) bool {
	return arm.MatchesString(vm, SecurityTypePath, "ConfidentialVM")
}

func isTrustedLaunch(vm arm.Doc) bool {
	return arm.MatchesString(vm, SecurityTypePath, "TrustedLaunch")
}

func isLinux(vm arm.Doc) bool {
	return arm.Get(vm, LinuxPath) != nil || arm.MatchesString(vm, OSDiskPath+".osType", Linux)
}

func usesManagedImage(vm arm.Doc) bool { return arm.GetReference(vm, ImagePath).Is(arm.Image) }

// usesDiskEncryption reports whether vm has the extension of Azure Disk Encryption.
func usesDiskEncryption(vm arm.Doc) bool {
	return slices.ContainsFunc(arm.GetArray(vm, "resources"), func(extension any) bool {
		return strings.HasPrefix(arm.GetString(extension, "properties.type"), "AzureDiskEncryption")
	})
}

var listConstraints = sync.OnceValue(func() []constraint {
	return slices.Concat(listPlacementConstraints(), listSecurityConstraints(), listHibernationConstraints(),
		listGuestConstraints())
})

func listPlacementConstraints() []constraint {
	isInSet, hasReservation := hasAny(AvailabilitySetPath), hasAny(CapacityGroupPath)
	return []constraint{
		newConstraint("zones: a VM can be in one zone only. Give one.",
			func(vm arm.Doc) bool { return len(arm.GetArray(vm, "zones")) > 1 }),
		newConstraint("zones and availability_set exclude each other. Remove one.", hasAny("zones"), isInSet),
		newConstraint("virtual_machine_scale_set and availability_set exclude each other. Remove one.",
			hasAny(ScaleSetPath), isInSet),
		newConstraint("dedicated_host and dedicated_host_group exclude each other. Remove one.", hasAny(HostPath),
			hasAny(HostGroupPath)),
		newConstraint(
			"A Spot VM cannot be in an availability set. Remove priority or availability_set.",
			isSpot,
			isInSet,
		),
		newConstraint("platform_fault_domain needs virtual_machine_scale_set.", hasAny(FaultDomainPath),
			negate(hasAny(ScaleSetPath))),
		newConstraint("capacity_reservation_group is not for Spot VMs. Remove it or priority.", hasReservation, isSpot),
		newConstraint("capacity_reservation_group cannot be combined with availability_set, "+
			"proximity_placement_group, a dedicated host or ultra_ssd_enabled. Remove one.",
			hasReservation, matchAny(hasAny(AvailabilitySetPath, ProximityGroupPath, HostPath, HostGroupPath),
				hasValue(UltraSSDPath, "true"))),
		newConstraint("eviction_policy must be Delete, as a VM with an ephemeral OS disk cannot be deallocated.",
			IsEphemeral, hasValue("properties.evictionPolicy", "Deallocate")),
	}
}

func listSecurityConstraints() []constraint {
	hasEncryptionType := hasAny(OSDiskPath + ".managedDisk.securityProfile")
	return []constraint{
		newConstraint(
			"security_profile.uefi_settings needs security_profile.security_type: TrustedLaunch or ConfidentialVM.",
			matchAny(hasValue(UEFIPath+".secureBootEnabled", "true"), hasValue(UEFIPath+".vTpmEnabled", "true")),
			negate(HasSecurityType),
		),
		newConstraint(
			"A managed image cannot boot with security_type TrustedLaunch or ConfidentialVM. Use a gallery image.",
			HasSecurityType,
			usesManagedImage,
		),
		newConstraint("os_disk_security_encryption_type needs security_profile.security_type: ConfidentialVM.",
			hasEncryptionType, negate(isConfidential)),
		newConstraint("security_profile.security_type: ConfidentialVM needs os_disk_security_encryption_type.",
			isConfidential, hasValue(OSDiskPath+".createOption", "FromImage"), negate(hasEncryptionType)),
		newConstraint("security_profile.encryption_at_host cannot be enabled on a VM that uses Azure Disk "+
			"Encryption. Create a VM with new disks.",
			hasValue(HostEncryptionPath, "true"), usesDiskEncryption),
		newConstraint("disk_controller_type: NVMe is not supported on Linux with Azure Disk Encryption. Decrypt the "+
			"disks and remove that extension first.",
			hasValue(DiskControllerPath, NVMe), isLinux, usesDiskEncryption),
	}
}

func listHibernationConstraints() []constraint {
	exclude := func(setting string, condition predicate) constraint {
		return newConstraint(
			"additional_capabilities.hibernation_enabled cannot be combined with "+setting+". Remove one.",
			hasValue(HibernationPath, "true"),
			condition,
		)
	}
	return []constraint{
		exclude("priority: Spot", isSpot),
		exclude("ephemeral_os_disk", IsEphemeral),
		exclude("availability_set", hasAny(AvailabilitySetPath)),
		exclude("a dedicated host", hasAny(HostPath, HostGroupPath)),
		exclude("capacity_reservation_group", hasAny(CapacityGroupPath)),
		exclude("a managed image", usesManagedImage),
		exclude("security_type: TrustedLaunch on Linux",
			func(vm arm.Doc) bool { return isTrustedLaunch(vm) && isLinux(vm) }),
	}
}

func listGuestConstraints() []constraint {
	const windowsModePath = WindowsPath + ".patchSettings.patchMode"
	isAgentDisabled := matchAny(hasValue(WindowsPath+".provisionVMAgent", "false"),
		hasValue(LinuxPath+".provisionVMAgent", "false"))
	isPlatformPatched, isHotpatched := hasPatchSetting("patchMode", "AutomaticByPlatform"),
		hasPatchSetting("enableHotpatching", "true")
	hasPlatformSettings := func(vm arm.Doc) bool { return GetPatchSettings(vm)["automaticByPlatformSettings"] != nil }
	hasManualUpdates := hasValue(AutoUpdatesPath, "false")
	return []constraint{
		newConstraint("patch_mode: Linux accepts ImageDefault or AutomaticByPlatform.",
			hasValue(LinuxPath+".patchSettings.patchMode", "AutomaticByOS", "Manual")),
		newConstraint("patch_mode: Windows accepts AutomaticByOS, AutomaticByPlatform or Manual.",
			hasValue(windowsModePath, "ImageDefault")),
		newConstraint("hotpatching_enabled, reboot_setting and "+
			"bypass_platform_safety_checks_on_user_schedule_enabled need patch_mode: AutomaticByPlatform.",
			matchAny(hasPlatformSettings, isHotpatched), negate(isPlatformPatched)),
		newConstraint("patch_mode: Manual needs windows_config.enable_automatic_updates false. That is fixed when "+
			"the VM is created.",
			hasValue(windowsModePath, "Manual"), negate(hasManualUpdates)),
		newConstraint("patch_mode: AutomaticByOS needs windows_config.enable_automatic_updates true. That is fixed "+
			"when the VM is created.",
			hasValue(windowsModePath, "AutomaticByOS"), hasManualUpdates),
		newConstraint(
			"hotpatching_enabled and bypass_platform_safety_checks_on_user_schedule_enabled exclude each "+
				"other. Disable one.",
			isHotpatched,
			hasPatchSetting("automaticByPlatformSettings.bypassPlatformSafetyChecksOnUserSchedule", "true"),
		),
		newConstraint("patch_mode: AutomaticByPlatform needs the VM agent, and provision_vm_agent is false.",
			isAgentDisabled, isPlatformPatched),
		newConstraint("patch_assessment_mode: AutomaticByPlatform needs the VM agent, and provision_vm_agent is false.",
			isAgentDisabled, hasPatchSetting("assessmentMode", "AutomaticByPlatform")),
		newConstraint("allow_extension_operations needs the VM agent, and provision_vm_agent is false.",
			isAgentDisabled, hasValue(AllowExtensionsPath, "true")),
		newConstraint(
			"allow_extension_operations can be false only on a VM without extensions. Remove its extensions first.",
			hasValue(AllowExtensionsPath, "false"),
			func(vm arm.Doc) bool { return len(arm.GetArray(vm, "resources")) > 0 },
		),
		newConstraint(
			"winrm: an https listener needs certificate_url, and source_vault or an entry in secrets to install it.",
			isListenerCertificateMissing,
		),
	}
}

func isListenerCertificateMissing(vm arm.Doc) bool {
	listener := arm.ParsePath(WindowsPath+".winRM.listeners").Item("protocol", "https").Get(vm)
	_, certificate := FindCertificate(vm, arm.GetString(listener, "certificateUrl"))
	return listener != nil && certificate == nil
}
