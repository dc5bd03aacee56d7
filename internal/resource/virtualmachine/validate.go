package virtualmachine

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
)

// validateChange reports what Azure rejects in the write of id that turns current into desired.
func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	if current == nil && isAllDigits(id.Name) {
		p.Builder.AddError("name: Azure does not allow %q, a VM name of digits only.", id.Name)
	}
	set := arm.ParseIDOrZero(arm.GetString(desired, AvailabilitySetPath))
	if current == nil && !set.IsZero() && !strings.EqualFold(set.Group, id.Group) {
		p.Builder.AddError("availability_set: %s is in resource group %s, but a member must be in the set's own group.",
			set.FormatLabel(), set.Group)
	}
	if current != nil && isConfidential(desired) != isConfidential(current) {
		p.Builder.AddDriftError(plan.Drift{
			Option: "security_profile.security_type", Desired: arm.Get(desired, SecurityTypePath),
			Actual: arm.Get(current, SecurityTypePath),
			Reason: "ConfidentialVM can be set only at creation, so create a new VM",
		})
	}
	validateScaleSet(p, id, current, desired)
	for _, c := range listConstraints() {
		// An existing violation is not caused by this write.
		if c.isViolated(desired) && !c.isViolated(current) {
			p.Builder.AddError("%s", c.message)
		}
	}
}

func validateScaleSet(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	currentID, setID := arm.ParseIDOrZero(arm.GetString(current, ScaleSetPath)),
		arm.ParseIDOrZero(arm.GetString(desired, ScaleSetPath))
	if setID.Equal(currentID) || setID.IsZero() && currentID.IsZero() {
		return
	}
	isLeaving := setID.IsZero()
	if isLeaving {
		setID = currentID
	}
	set, label := p.Reader.GetResource(setID), setID.FormatLabel()
	setZones, zone := arm.ToStrings(arm.Get(set, "zones")), getZone(desired)
	domainCount := arm.GetNumber(set, "properties.platformFaultDomainCount")
	addError := func(format string, values ...any) {
		p.Builder.AddError("virtual_machine_scale_set: "+format, values...)
	}
	switch {
	case current != nil && domainCount > 1:
		addError(
			"an existing VM can join or leave only a set with one fault domain, and %s has %v.",
			label,
			domainCount,
		)
	case isLeaving:
	case !strings.EqualFold(setID.Group, id.Group):
		addError("%s is in resource group %s, but a member must be in the set's own group.", label, setID.Group)
	case arm.MatchesString(set, "properties.orchestrationMode", "Uniform"):
		addError("%s is a Uniform set, which accepts no separately created VM. Name a Flexible one.", label)
	case len(setZones) > 0 && zone != "" && !slices.Contains(setZones, zone):
		addError("%s spans zones %s, but the VM is in zone %s.", label, strings.Join(setZones, ", "), zone)
	case len(setZones) > 0 && zone == "" && current != nil:
		addError("%s spans zones %s, but the VM is in no zone. Name a set without zones.", label,
			strings.Join(setZones, ", "))
	case set != nil && len(setZones) == 0 && zone != "":
		addError("%s has no zones, but the VM is in zone %s.", label, zone)
	case !currentID.IsZero():
		addError("the VM is in %s and must leave that first, with arm_overrides: {properties: "+
			"{virtualMachineScaleSet: null}}.", currentID.FormatLabel())
	case domainCount > 0 && arm.GetNumber(desired, FaultDomainPath) >= domainCount:
		p.Builder.AddError("platform_fault_domain: %s has %v fault domains, counted from 0.", label, domainCount)
	}
}

// getZone returns the availability zone of vm, or "".
func getZone(vm arm.Doc) string { return append(arm.ToStrings(arm.Get(vm, "zones")), "")[0] }

// ValidateGuestChange reports the settings in desired that Azure rejects for os, unless current has them too.
func ValidateGuestChange(builder *plan.Builder, os string, current, desired arm.Doc) {
	license := arm.GetString(desired, LicensePath)
	if !arm.ContainsFold([]string{"", "None", arm.GetString(current, LicensePath)}, license) &&
		strings.HasPrefix(strings.ToLower(license), "windows") != (os == Windows) {
		builder.AddError("license_type: %s is not a license for %s, which this VM runs.", license, os)
	}
	if arm.MatchesFold(arm.Get(desired, SecretsPath), arm.Get(current, SecretsPath)) {
		return
	}
	var vaultIDs []string
	for _, group := range arm.GetArray(desired, SecretsPath) {
		vaultID := arm.GetString(group, "sourceVault.id")
		if arm.ContainsFold(vaultIDs, vaultID) {
			builder.AddError("secrets: the vault %s is listed twice. Put its certificates in one entry.",
				arm.GetLastSegment(vaultID))
		}
		vaultIDs = append(vaultIDs, vaultID)
		for _, certificate := range arm.GetArray(group, "vaultCertificates") {
			if (arm.Get(certificate, "certificateStore") != nil) != (os == Windows) {
				builder.AddError("secrets: each certificate needs store on Windows, and has none on Linux.")
			}
		}
	}
}

// ValidateState reports the planned changes that vm, the current body of id, does not accept in its state.
func ValidateState(builder *plan.Builder, id arm.ID, vm arm.Doc) {
	isGeneralized, isHibernated := IsGeneralized(vm), IsHibernated(vm)
	if !isGeneralized && !isHibernated {
		return
	}
	reject := func(change plan.Change, reason string) {
		if change.Option != "" && !change.Resent {
			builder.AddDriftError(plan.Drift{Option: change.Option, Desired: change.After, Actual: change.Before,
				Reason: reason})
		}
	}
	const hibernatedReason = "the VM is hibernated, and Azure accepts no change to its hardware, disks or NICs until " +
		"it runs again, so start it in an earlier task with started: true"
	isUnder := func(change plan.Change, path string) bool { return change.Path.Overlaps(arm.ParsePath(path)) }
	for _, change := range listUpdateChanges(builder, id) {
		switch {
		case isGeneralized && isUnder(change, "properties"):
			reject(change, "the VM is generalized and accepts no change, so create a new VM from its image")
		case isHibernated && (change.Disruption != option.None || isUnder(change, "properties.storageProfile") ||
			isUnder(change, SizePath)):
			reject(change, hibernatedReason)
		}
	}
	if !isHibernated {
		return
	}
	for _, attachment := range ListAttachments(id, vm, func(arm.ID) arm.Doc { return nil }) {
		for _, change := range listUpdateChanges(builder, attachment.ID) {
			reject(change, hibernatedReason)
		}
	}
}

func listUpdateChanges(builder *plan.Builder, id arm.ID) []plan.Change {
	if step := builder.FindStep(plan.Update, id); step != nil {
		return step.Changes
	}
	return nil
}
