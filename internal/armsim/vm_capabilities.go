package armsim

import (
	"cmp"
	"strings"
)

// Paths of what an OS disk inherits from its image.
const (
	diskPurchasePlanPath = "properties.purchasePlan"
	diskControllersPath  = "properties.supportedCapabilities.diskControllerTypes"
	diskArchitecturePath = "properties.supportedCapabilities.architecture"
)

func supportsNVMeBoot(disk Object) bool {
	return strings.Contains(toKey(getString(disk, diskControllersPath)), "nvme")
}

// copyImageMetadata records the image's plan and capabilities on the OS disk that a create writes.
func (v *vmWrite) copyImageMetadata() error {
	disk := findObject(v.newDisks, "id", getString(v.body, osDiskPath+"."+entryDiskIDPath))
	if disk == nil {
		return nil
	}
	setValue(disk, diskControllersPath, v.image.getControllerTypes())
	setValue(disk, diskArchitecturePath, v.image.getArchitecture())
	if v.image.Plan != nil {
		setValue(disk, diskPurchasePlanPath, v.image.Plan.toObject())
	}
	return nil
}

// validateCapabilities rejects a setting that the size does not support.
func (v *vmWrite) validateCapabilities() error {
	if v.size.name == "" {
		return nil
	}
	var acceleratedDiskCount int
	for _, entry := range listDiskEntries(v.body) {
		acceleratedDiskCount += selectValue(getBool(entry, "writeAcceleratorEnabled"), 1, 0)
	}
	for _, rule := range []struct {
		setting       string
		isUnsupported bool
	}{
		{"Trusted Launch", getSecurityType(v.body) == "TrustedLaunch" && v.size.hasFeature(noTrustedLaunch)},
		{"encryption at host", getBool(v.body, hostEncryptionPath) && v.size.standardOnly},
		{"hibernation", getBool(v.body, hibernatePath) && !v.size.canHibernate()},
		{"Azure Spot", isSpot(v.body) && v.size.hasFeature(noSpot)},
		{"capacity reservations", hasValue(v.body, capacityPath) && v.size.hasFeature(noCapacityReservation)},
		{"Ultra disks in this zone", getBool(v.body, ultraPath) && !v.server.isUltraSSDAvailable(v.size, getZone(v.body))},
		{"this number of Write Accelerator disks", acceleratedDiskCount > v.size.getMaxWriteAcceleratorDisks()},
	} {
		if rule.isUnsupported {
			return newBadRequest("BadRequest", "The VM size '%s' does not support %s.", v.size.name, rule.setting)
		}
	}
	return nil
}

// validateSource rejects a size, controller or security type that the image or OS disk cannot boot with.
func (v *vmWrite) validateSource() error {
	architecture, supportsNVMe := v.image.getArchitecture(), !v.image.SCSIOnly
	if v.isUpdate() {
		disk := v.server.findBody(getString(v.body, osDiskPath+"."+entryDiskIDPath))
		architecture = cmp.Or(getString(disk, diskArchitecturePath), v.resource.runtime.architecture)
		isUnchanged := !v.hasChanged(controllerPath) && !v.hasChanged(osDiskPath+"."+entryDiskIDPath)
		supportsNVMe = isUnchanged || disk == nil || supportsNVMeBoot(disk)
	}
	securityType, feature := getSecurityType(v.body), v.image.SecurityType
	isFeatureOptional := strings.HasSuffix(feature, "Supported")
	switch {
	case v.size.name != "" && architecture != "" && !strings.EqualFold(architecture, v.size.getArchitecture()):
		return newBadRequest("BadRequest", "Cannot create a VM of size '%s' because this VM size only supports a CPU "+
			"Architecture of '%s', but an image or disk with CPU Architecture '%s' was given.", v.size.name,
			v.size.getArchitecture(), architecture)
	case matchesString(v.body, controllerPath, "NVMe") && !supportsNVMe:
		return newInvalidParameter("diskControllerType",
			"The disk controller type 'NVMe' is not supported by the OS image or disk.")
	case feature != "" && !strings.Contains(toKey(feature), toKey(securityType)) &&
		(securityType != "Standard" || !isFeatureOptional):
		return newBadRequest("BadRequest",
			"The security type '%s' is not compatible with the image's security type '%s'.", securityType, feature)
	}
	return nil
}

// validateEphemeralCapacity rejects an ephemeral OS disk that does not fit its placement on the size.
func (v *vmWrite) validateEphemeralCapacity() error {
	if !hasEphemeralOSDisk(v.body) || v.size.name == "" {
		return nil
	}
	const placementPath = osDiskPath + ".diffDiskSettings.placement"
	capacityMB := v.size.getEphemeralCapacityMB()
	if !v.isUpdate() && !hasValue(v.sent, placementPath) {
		for _, placement := range []string{"NvmeDisk", "ResourceDisk", "CacheDisk"} { // the last that exists wins
			if capacityMB[placement] > 0 {
				setValue(v.body, placementPath, placement)
			}
		}
	}
	placement := getString(v.body, placementPath)
	limitGB := capacityMB[placement]>>10 - selectValue(getSecurityType(v.body) == "Standard", 0, 1)
	if placement != "" && getInt(v.body, osDiskPath+".diskSizeGB") > limitGB {
		return newBadRequest("NotSupported", "OS disk of Ephemeral VM with size greater than %d GB is not allowed "+
			"for VM size %s when the DiffDiskPlacement is %s.", max(limitGB, 0), v.size.name, placement)
	}
	return nil
}
