package virtualmachine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/nic"
)

// Requirements are what a VM and its attached resources need of its size. A zero field is no requirement.
type Requirements struct {
	Zone, Controller, Generation, Architecture          string
	NICCount, WriteAcceleratorCount                     int
	AcceleratedNetworking, PremiumStorage, UltraSSD     bool
	Spot, CapacityReservation, HostEncryption           bool
	Hibernation, TrustedLaunch, Confidential, Ephemeral bool
	// EphemeralPlacement is "" if Azure chooses it.
	EphemeralPlacement string
	// OSDiskGB is set only if Hibernation or Ephemeral is.
	OSDiskGB int
}

// GetRequirements returns the requirements of vm. disks also reads its NICs. defaultOSDiskGB is the size of its image.
func GetRequirements(vm arm.Doc, disks DiskResolver, defaultOSDiskGB int) Requirements {
	nicIDs := arm.ListReferenceIDs(arm.Get(vm, NICsPath))
	r := Requirements{
		Zone: getZone(vm), Controller: arm.GetString(vm, DiskControllerPath), NICCount: len(nicIDs),
		UltraSSD: arm.IsTrue(vm, UltraSSDPath), HostEncryption: arm.IsTrue(vm, HostEncryptionPath),
		Hibernation: arm.IsTrue(vm, HibernationPath),
		Spot:        isSpot(vm), CapacityReservation: arm.Get(vm, CapacityGroupPath) != nil,
		TrustedLaunch: isTrustedLaunch(vm), Confidential: isConfidential(vm),
		Ephemeral: IsEphemeral(vm), EphemeralPlacement: arm.GetString(vm, OSDiskPath+".diffDiskSettings.placement"),
	}
	for _, id := range nicIDs {
		r.AcceleratedNetworking = r.AcceleratedNetworking ||
			arm.IsTrue(disks.GetDisk(arm.ParseIDOrZero(id)), nic.AcceleratedPath)
	}
	for _, reference := range ListDiskReferences(vm) {
		r.PremiumStorage = r.PremiumStorage || disk.IsPremium(arm.FormatScalar(disks.GetType(reference)))
		if arm.IsTrue(reference, "writeAcceleratorEnabled") {
			r.WriteAcceleratorCount++
		}
	}
	if r.Hibernation || r.Ephemeral {
		sizeGB := arm.GetNumber(arm.Doc{"size": disks.GetSize(arm.Get(vm, OSDiskPath))}, "size")
		r.OSDiskGB = cmp.Or(int(sizeGB), defaultOSDiskGB)
	}
	return r
}

// ListRestrictions returns why the subscription cannot deploy the size in location and zone, which may be "".
func (s SKU) ListRestrictions(location, zone string) []string {
	usableZones := slices.DeleteFunc(slices.Sorted(slices.Values(s.Zones)),
		func(zone string) bool { return slices.Contains(s.RestrictedZones, zone) })
	zoneList := cmp.Or(strings.Join(usableZones, ", "), "none")
	switch {
	case s.IsRestricted:
		return []string{fmt.Sprintf("vm_size: %s is not available to this subscription in %s (SkuNotAvailable). "+
			"Choose another vm_size or location: a new subscription needs a size of v5 or later, or Bsv2. `az vm "+
			"list-skus --location %[2]s -o table` lists the available sizes.", s.Name, location)}
	case zone == "":
	case slices.Contains(s.RestrictedZones, zone):
		return []string{fmt.Sprintf("zones: %s is not available to this subscription in zone %s of %s "+
			"(SkuNotAvailable); its zones for that size are: %s. Choose another zone, vm_size or location.", s.Name,
			zone, location, zoneList)}
	case s.Zones != nil && !slices.Contains(s.Zones, zone):
		return []string{fmt.Sprintf("zones: %s has no %s in zone %s; its zones for that size are: %s. Choose another "+
			"zone, vm_size or location.", location, s.Name, zone, zoneList)}
	}
	return nil
}

// ListViolations returns one message for each of the requirements r that the size is known not to meet.
func (s SKU) ListViolations(r Requirements) []string {
	var messages []string
	add := func(isViolated bool, format string, values ...any) {
		if isViolated {
			messages = append(messages, "vm_size: "+s.Name+" "+fmt.Sprintf(format, values...))
		}
	}
	for _, feature := range []struct {
		isRequired, isMissing bool
		setting               string
	}{
		{r.AcceleratedNetworking, s.isFalse("AcceleratedNetworkingEnabled", ""), "enable_accelerated_networking"},
		{r.PremiumStorage, s.isFalse("PremiumIO", ""), "the Premium or Ultra managed_disk_type of this VM's disks"},
		{r.Ephemeral, s.isFalse("EphemeralOSDiskSupported", ""), "ephemeral_os_disk"},
		{r.HostEncryption, s.isFalse("EncryptionAtHostSupported", ""), "encryption_at_host"},
		{r.Hibernation, s.isFalse("HibernationSupported", "False"), "hibernation_enabled"},
		{r.Spot, s.isFalse("LowPriorityCapable", ""), "priority: Spot"},
		{r.CapacityReservation, s.isFalse("CapacityReservationSupported", ""), "capacity_reservation_group"},
		{r.TrustedLaunch, strings.EqualFold(s.Capabilities["TrustedLaunchDisabled"], "True"),
			"security_type: TrustedLaunch"},
		{r.Confidential, s.isFalse("ConfidentialComputingType", "False"), "security_type: ConfidentialVM"},
	} {
		add(feature.isRequired && feature.isMissing,
			"does not support %s. Choose another size, or remove that setting.", feature.setting)
	}
	// The sizes with _cc_ in their name host confidential child VMs, and are not confidential themselves.
	isConfidentialOnly := arm.ContainsFold([]string{"SNP", "TDX"}, s.Capabilities["ConfidentialComputingType"]) &&
		!strings.Contains(s.Name, "_cc_")
	add(isConfidentialOnly && !r.Confidential,
		"runs only VMs that were created with security_type: ConfidentialVM. Choose another size.")
	add(r.UltraSSD && s.isFalse("UltraSSDAvailable", "False") && !slices.Contains(s.UltraSSDZones, r.Zone),
		"does not support ultra_ssd_enabled in this VM's zone (%s); the zones in which it does are: %s. Choose "+
			"another size or zone.",
		cmp.Or(r.Zone, "none"), cmp.Or(strings.Join(slices.Sorted(slices.Values(s.UltraSSDZones)), ", "), "none"))
	add(Excludes(s.Capabilities["HyperVGenerations"], r.Generation),
		"runs Hyper-V generation %s, but the VM's image or disk is of Hyper-V generation %s. Choose another size.",
		s.Capabilities["HyperVGenerations"], r.Generation)
	add(Excludes(s.GetArchitecture(), r.Architecture),
		"has the CPU architecture %s, but the VM's image or disk is for %s. Choose another size.", s.GetArchitecture(),
		r.Architecture)
	add(Excludes(s.GetControllers(), r.Controller),
		"supports only disk_controller_type %s, but the VM's is %s. Choose another size, or, if the guest can boot "+
			"with it, set disk_controller_type: %s.",
		s.GetControllers(), r.Controller, s.GetDefaultController())
	maxNICs, isKnown := s.getNumber("MaxNetworkInterfaces", "")
	add(isKnown && float64(r.NICCount) > maxNICs,
		"supports at most %v NICs, but the VM would have %d. Choose a larger size or fewer network_interfaces.",
		maxNICs, r.NICCount)
	maxDisks, isKnown := s.getNumber("MaxWriteAcceleratorDisksAllowed", "0")
	add(isKnown && float64(r.WriteAcceleratorCount) > maxDisks,
		"supports write_accelerator_enabled on at most %v disks, but the VM would have %d. Choose a larger M-series "+
			"size.", maxDisks, r.WriteAcceleratorCount)
	memoryGB, _ := s.getNumber("MemoryGB", "")
	add(r.Hibernation && r.OSDiskGB > 0 && float64(r.OSDiskGB) <= memoryGB,
		"has %v GiB of memory, and hibernation_enabled needs an OS disk larger than that, not %d GiB. Increase "+
			"os_disk_size_gb.", memoryGB, r.OSDiskGB)
	if r.Ephemeral && !s.isFalse("EphemeralOSDiskSupported", "") {
		limitGB, isKnown := s.getEphemeralLimitGB(r)
		add(isKnown && r.OSDiskGB > limitGB, "has %d GiB for an ephemeral OS disk on %s, but the disk has %d GiB. "+
			"Choose a larger size, another placement or a smaller image.",
			limitGB, cmp.Or(r.EphemeralPlacement, "its largest local disk"), r.OSDiskGB)
	}
	return messages
}

// getEphemeralLimitGB returns the largest ephemeral OS disk that the placement in r allows, and whether that is known.
func (s SKU) getEphemeralLimitGB(r Requirements) (limitGB int, isKnown bool) {
	for _, localDisk := range []struct {
		placement, capability string
		unitsPerGB            float64
	}{{"CacheDisk", "CachedDiskBytes", 1 << 30}, {"ResourceDisk", "MaxResourceVolumeMB", 1 << 10},
		{"NvmeDisk", "NvmeDiskSizeInMiB", 1 << 10}} {
		if size, isListed := s.getNumber(localDisk.capability, "0"); isListed &&
			!Excludes(r.EphemeralPlacement, localDisk.placement) {
			limitGB, isKnown = max(limitGB, int(size/localDisk.unitsPerGB)), true
		}
	}
	if r.TrustedLaunch || r.Confidential {
		limitGB = max(limitGB-1, 0) // The guest state takes 1 GiB.
	}
	return limitGB, isKnown
}
