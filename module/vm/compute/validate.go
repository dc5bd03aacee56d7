package compute

import (
	"cmp"
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// FinishPlan runs after all options and overrides. It reports what Azure would reject in the planned VM, and adds
// what depends on the whole plan: the disruption of a resize, and the OS disk's support for the disk controller.
func FinishPlan(p *scope.Planner, source BootSource) {
	if !p.Builder.HasSteps() {
		return
	}
	planned := p.GetPlannedResource(p.ID)
	if !p.IsCreating() {
		source = describeExistingSource(p, planned)
	}
	sku := validateSize(p, planned, source)
	if step := virtualmachine.Kind.ValidateWrite(p.Planner, p.ID); step != nil {
		if p.IsCreating() {
			validateCreation(p, planned, source)
			probeAPIVersion(p, planned)
		} else if change := step.FindChange(virtualmachine.SizePath); change != nil {
			classifyResizeDisruption(p, change)
		}
		virtualmachine.ValidateGuestChange(p.Builder, p.OS, p.VM, planned)
		validateHostEncryption(p, planned)
		planNVMeSupport(p, planned, source, sku)
	}
	virtualmachine.ValidateState(p.Builder, p.ID, p.VM)
}

// probeAPIVersion reads from Compute if the new VM planned has a value that needs a recent API version. The
// read of a missing VM never reaches Compute, so only this shows before the first write whether the cloud has it.
func probeAPIVersion(p *scope.Planner, planned arm.Doc) {
	if p.Location != "" && arm.MatchesString(planned, virtualmachine.SecurityTypePath, "Standard") {
		listSizes(p, getLocationPath(p))
	}
}

// describeExistingSource returns what an existing VM boots from once it has the body planned.
func describeExistingSource(p *scope.Planner, planned arm.Doc) BootSource {
	source := BootSource{generation: arm.GetString(p.VM, "properties.instanceView.hyperVGeneration")}
	if id := arm.GetReference(planned, managedOSDiskPath); !id.Equal(arm.GetReference(p.VM, managedOSDiskPath)) {
		source.architecture = FindDisk(p, id).architecture
	}
	if source.generation == "V1" && virtualmachine.HasSecurityType(planned) && !virtualmachine.HasSecurityType(p.VM) {
		source.generation = "V2"
		p.Builder.AddWarning("security_profile.security_type upgrades this VM from Hyper-V generation 1 to 2, which " +
			"cannot be reverted. The guest boots only if its OS disk has a GPT layout and an EFI system partition.")
	}
	return source
}

func hasValue(doc arm.Doc, path string) bool { return arm.Get(doc, path) != nil }

// CanCreate reports whether the task has the options that creation requires, and otherwise adds an error.
func CanCreate(p *scope.Planner, source BootSource) bool {
	body, overrides := p.GetPlannedResource(p.ID), p.Values.GetMap("arm_overrides")
	var missingOptions []string
	require := func(applies bool, description string, paths ...string) {
		if applies && !slices.ContainsFunc(paths,
			func(path string) bool { return hasValue(body, path) || hasValue(overrides, path) }) {
			missingOptions = append(missingOptions, description)
		}
	}
	require(true, "vm_size", virtualmachine.SizePath)
	require(!source.Attached && !p.Values.Has(imageOption.Name), "image (or swap_os_disk)", virtualmachine.ImagePath)
	require(!source.Specialized, "admin_username", virtualmachine.UsernamePath)
	require(!source.Specialized && p.OS == virtualmachine.Windows, "admin_password", virtualmachine.PasswordPath)
	require(!source.Specialized && p.OS == virtualmachine.Linux, "ssh_public_keys or admin_password",
		virtualmachine.PasswordPath, virtualmachine.PublicKeysPath)
	if len(missingOptions) > 0 {
		reportMissingOptions(p, missingOptions, source)
	}
	return len(missingOptions) == 0
}

// validateCreation reports what Azure rejects in planned, the body of a new VM that boots from source.
func validateCreation(p *scope.Planner, planned arm.Doc, source BootSource) {
	if !source.Specialized {
		virtualmachine.ValidateLogin(p.Builder, p.OS, planned)
	}
	if !source.Specialized && p.OS == virtualmachine.Windows && len(p.Values.GetList("ssh_public_keys")) > 0 {
		p.Builder.AddError("ssh_public_keys is for Linux only, and this VM runs Windows. Remove it.")
	}
	if sizeGB := int(arm.GetNumber(planned, virtualmachine.OSDiskPath+".diskSizeGB")); sizeGB > 0 &&
		sizeGB < source.osDiskGB {
		p.Builder.AddError("os_disk_size_gb: %d is less than the image's %d. Set at least that, or omit it.", sizeGB,
			source.osDiskGB)
	}
	if source.generation == "V1" && virtualmachine.HasSecurityType(planned) {
		p.Builder.AddError(
			"security_profile.security_type needs an image of generation 2, and this one is of generation 1.",
		)
	}
	securityType := cmp.Or(arm.GetString(planned, virtualmachine.SecurityTypePath), "Standard")
	if virtualmachine.Excludes(source.securityTypes, securityType) {
		p.Builder.AddError(
			"security_profile.security_type: the image or disk does not boot with %s. Set it to one of: %s.",
			securityType,
			source.securityTypes,
		)
	}
	if source.cannotHibernate && arm.IsTrue(planned, virtualmachine.HibernationPath) {
		p.Builder.AddError("additional_capabilities.hibernation_enabled: the image does not have the feature " +
			"IsHibernateSupported. Use another image, or enable hibernation after creation.")
	}
}

// reportMissingOptions reports that the VM cannot be created without names. A task
// without a boot source or account is meant for an existing VM, which an earlier task may create.
func reportMissingOptions(p *scope.Planner, names []string, source BootSource) {
	creationOptions := []string{imageOption.Name, "admin_username", "admin_password", "ssh_public_keys"}
	if source.Attached || slices.ContainsFunc(creationOptions, p.Values.Has) {
		p.Builder.AddError("%s", p.FormatMissingOptions(names))
	} else {
		p.ReportMissingDependency("%s", p.FormatMissingOptions(names))
	}
}
