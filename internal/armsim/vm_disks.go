package armsim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"uuid"
)

const (
	maxLUN                 = 63
	entryDiskIDPath        = "managedDisk.id"
	entrySKUPath           = "managedDisk.storageAccountType"
	entryEncryptionSetPath = "managedDisk.diskEncryptionSet.id"
)

// From entryPerformanceVersion, the entry of an Ultra or Premium v2 disk has entryPerformanceFields.
const entryPerformanceVersion = "2025-04-01"

var entryPerformanceFields = []string{"diskIOPSReadWrite", "diskMBpsReadWrite"}

func filterAttached(entries []Object) []Object {
	return slices.DeleteFunc(entries, func(entry Object) bool { return getBool(entry, "toBeDetached") })
}

func findByLUN(entries []Object, lun int) Object {
	for _, entry := range entries {
		if getInt(entry, "lun") == lun {
			return entry
		}
	}
	return nil
}

func (v *vmWrite) prepareOSDisk() error {
	if !v.isUpdate() && !hasValue(v.body, osDiskPath) {
		setValue(v.body, osDiskPath+".createOption", "FromImage")
	}
	entry, currentEntry := getObject(v.body, osDiskPath), getObject(v.current, osDiskPath)
	var err error
	switch {
	case entry == nil:
		return newMissingParameter("osDisk")
	case !v.isUpdate():
		err = v.prepareNewOSDisk(entry)
	case hasValue(entry, entryDiskIDPath) && v.hasChanged(osDiskPath+"."+entryDiskIDPath):
		err = v.swapOSDisk(entry, currentEntry)
	default:
		sent := cloneObject(getObject(v.sent, osDiskPath))
		err = v.prepareExistingDisk("osDisk", entry, sent, currentEntry)
	}
	if err != nil {
		return err
	}
	setDefaults(entry,
		Object{"caching": selectValue(hasEphemeralOSDisk(v.body), "ReadOnly", "ReadWrite"),
			"deleteOption": selectValue(hasEphemeralOSDisk(v.body), "Delete", "Detach")})
	if hasProvisionedPerformance(v.getDiskSKU(entry)) {
		return newInvalidParameter("osDisk.managedDisk.storageAccountType", "%s can be used only with data disks.",
			v.getDiskSKU(entry))
	}
	return cmp.Or(v.validateEphemeral(entry), v.validateDiskEntry("osDisk", entry))
}

func (v *vmWrite) prepareNewOSDisk(entry Object) error {
	switch {
	case matchesString(entry, "createOption", "Attach"):
		disk := v.server.findBody(getString(entry, entryDiskIDPath))
		if !hasValue(entry, "osType") {
			return newMissingParameter("osDisk.osType")
		}
		if disk != nil && !matchesString(disk, diskOSTypePath, getString(entry, "osType")) {
			return newInvalidParameter("osDisk.osType", "Disk '%s' does not contain an operating system of type %s.",
				getString(disk, "name"), getString(entry, "osType"))
		}
		return v.attachDisk("osDisk", entry)
	case !matchesString(entry, "createOption", "FromImage"):
		return newInvalidValue("osDisk.createOption")
	case hasValue(entry, "osType") && !matchesString(entry, "osType", v.image.getOSType()):
		return newInvalidValue("osDisk.osType")
	}
	setDefaults(entry, Object{"osType": v.image.getOSType(), "diskSizeGB": v.image.getDiskSize()})
	switch size := getInt(entry, "diskSizeGB"); {
	case size < v.image.getDiskSize():
		return newNotAllowed("The specified disk size %d GB is smaller than the size of the "+
			"corresponding disk in the VM image: %d GB. This is not allowed.",
			size, v.image.getDiskSize()).withTarget("osDisk.diskSizeGB")
	case size > 4095:
		return newInvalidValue("osDisk.diskSizeGB")
	}
	return v.prepareNewDisk("osDisk", entry, "OsDisk_1")
}

func (v *vmWrite) swapOSDisk(entry, currentEntry Object) error {
	disk, previous := v.server.findBody(getString(entry, entryDiskIDPath)),
		v.server.findBody(getString(currentEntry, entryDiskIDPath))
	switch {
	case disk == nil || hasEphemeralOSDisk(v.current) || hasValue(currentEntry, "vhd"):
		return newChangeNotAllowed("osDisk.managedDisk.id")
	case !matchesString(disk, diskOSTypePath, getString(currentEntry, "osType")):
		return newNotAllowed("Disk '%s' does not contain an operating system of type %s.", getString(disk, "name"),
			getString(currentEntry, "osType"))
	case previous != nil && !isEquivalent(getValue(disk, diskSecurityTypePath), getValue(previous, diskSecurityTypePath)):
		return newNotAllowed("The new OS disk must have the security type of the current one.")
	case hasValue(disk, "properties.hyperVGeneration") &&
		!matchesString(disk, "properties.hyperVGeneration", v.generation) && v.generation != "":
		return newNotAllowed("The new OS disk must have the Hyper-V generation of the VM, %s.", v.generation)
	case hasValue(previous, diskEncryptionSetPath) && hasValue(disk, diskEncryptionSetPath) &&
		!matchesString(disk, diskEncryptionSetPath, getString(previous, diskEncryptionSetPath)):
		return newNotAllowed("The new OS disk must have the disk encryption set of the current one.")
	}
	copyPaths(entry, currentEntry, "createOption")
	return v.attachDisk("osDisk", entry)
}

func (v *vmWrite) validateEphemeral(entry Object) error {
	if !hasEphemeralOSDisk(v.body) {
		return nil
	}
	if !v.isUpdate() {
		setDefaults(
			entry,
			Object{
				"diffDiskSettings.placement": selectValue(v.size.hardware == "classic", "CacheDisk", "ResourceDisk"),
			},
		)
	}
	switch {
	case !matchesString(entry, "caching", "ReadOnly"):
		return newInvalidParameter("osDisk.caching", "An ephemeral OS disk supports only the caching type ReadOnly.")
	case !matchesString(entry, "deleteOption", "Delete"):
		return newInvalidParameter(
			"osDisk.deleteOption",
			"An ephemeral OS disk supports only the delete option Delete.",
		)
	case v.size.name != "" && v.size.tempMB == 0:
		return newBadRequest("NotSupported", "Ephemeral OS disk is not supported for VM size %s.", v.size.name)
	}
	return nil
}

func (v *vmWrite) prepareDataDisks() error {
	entries, currentEntries := getObjects(v.body, dataDisksPath), getObjects(v.current, dataDisksPath)
	for lun := range maxLUN + 1 {
		if _, inImage := v.image.DataDisks[lun]; inImage && findByLUN(entries, lun) == nil {
			entries = append(entries, Object{"lun": float64(lun), "createOption": "FromImage"})
		}
	}
	entries = filterAttached(entries)
	if len(entries) > v.size.maxDisks {
		return newNotAllowed("The maximum number of data disks allowed to be attached to a VM of this size is %d.",
			v.size.maxDisks).withTarget("dataDisks")
	}
	for i, entry := range entries {
		lun := getInt(entry, "lun")
		switch {
		case !hasValue(entry, "lun") || lun < 0 || lun > maxLUN:
			return newInvalidValue("dataDisk.lun")
		case findByLUN(entries[:i], lun) != nil:
			return newInvalidParameter("dataDisk.lun", "A disk at LUN %d already exists.", lun)
		}
		if err := v.prepareDataDisk(entry, findByLUN(currentEntries, lun)); err != nil {
			return err
		}
		if id := getString(entry, entryDiskIDPath); id != "" &&
			(findObject(entries[:i], entryDiskIDPath, id) != nil ||
				matchesString(v.body, osDiskPath+"."+entryDiskIDPath, id)) {
			return newInvalidParameter("dataDisk.managedDisk.id", "The disk '%s' is referenced more than once.", id)
		}
	}
	for _, entry := range currentEntries {
		if findByLUN(entries, getInt(entry, "lun")) == nil {
			v.detached = append(v.detached, mergePatch(cloneObject(entry), Object{"toBeDetached": true}))
		}
	}
	setValue(v.body, dataDisksPath, toArray(slices.Concat(entries, v.detached)))
	return nil
}

func (v *vmWrite) prepareDataDisk(entry, currentEntry Object) error {
	if isEquivalent(getValue(entry, "vhd"), nil) {
		deletePaths(entry, "vhd")
	}
	var err error
	switch imageSize, inImage := v.image.DataDisks[getInt(entry, "lun")]; {
	case !hasValue(entry, "createOption"):
		err = newMissingParameter("dataDisk.createOption")
	case currentEntry != nil:
		sent := selectValue(hasValue(v.sent, dataDisksPath), cloneObject(entry), nil)
		err = v.prepareExistingDisk("dataDisk", entry, sent, currentEntry)
	case matchesString(entry, "createOption", "Attach"):
		err = v.attachDisk("dataDisk", entry)
	case matchesString(entry, "createOption", "FromImage") != inImage:
		err = newInvalidParameter("dataDisk.createOption",
			"The createOption must be FromImage for the LUNs of the image's data disks, and for no others.")
	case !inImage && !hasValue(entry, "diskSizeGB"):
		err = newMissingParameter("dataDisk.diskSizeGB")
	default:
		setDefaults(entry, Object{"diskSizeGB": imageSize})
		err = v.prepareNewDisk("dataDisk", entry, fmt.Sprintf("disk%d", getInt(entry, "lun")+2))
	}
	if err != nil {
		return err
	}
	setDefaults(entry, Object{"caching": "None", "deleteOption": "Detach", "toBeDetached": false})
	return v.validateDiskEntry("dataDisk", entry)
}

// prepareExistingDisk completes the entry of an attached disk. The disk resource stores the size, SKU and encryption
// set, so sent may only repeat the values of currentEntry.
func (v *vmWrite) prepareExistingDisk(role string, entry, sent, currentEntry Object) error {
	current := cloneObject(currentEntry)
	v.server.copyDiskProperties(current)
	isChanged := func(path string) bool {
		return hasValue(sent, path) && !isEquivalent(getValue(sent, path), getValue(current, path))
	}
	for _, path := range []string{"name", "createOption", entryDiskIDPath, "vhd.uri", "managedDisk.securityProfile"} {
		if isChanged(path) {
			return newChangeNotAllowed(role + "." + path)
		}
	}
	for _, field := range entryPerformanceFields {
		// Azure rejects these fields in a PATCH even if they are unchanged.
		if hasValue(sent, field) && v.isPatch() || isChanged(field) {
			return newChangeNotAllowed(role + "." + field)
		}
	}
	switch id := getString(currentEntry, entryDiskIDPath); {
	case isChanged("diskSizeGB") && (id != "" || v.resource.isAllocated()):
		return newConflict("ResizeDiskError",
			"Managed disk resize via Virtual Machine '%s' is not allowed. Please resize disk resource at %s.",
			v.id.getName(), id).withTarget(role + ".diskSizeGB")
	case isChanged(entrySKUPath):
		return newNotAllowed("Managed disk storage account type change through Virtual Machine '%s' is not allowed. "+
			"Please update disk resource at %s.",
			v.id.getName(), id).withTarget(role + "." + entrySKUPath)
	case isChanged(entryEncryptionSetPath):
		return newNotAllowed("The disk encryption set cannot be changed through Virtual Machine '%s'. "+
			"Please update disk resource at %s.",
			v.id.getName(), id).withTarget(role + "." + entryEncryptionSetPath)
	case id != "":
		copyPaths(entry, current, "diskSizeGB")
	}
	copyPaths(entry, current, "name", "createOption", "managedDisk", "vhd", "diskIOPSReadWrite", "diskMBpsReadWrite")
	return nil
}

func (v *vmWrite) attachDisk(role string, entry Object) error {
	id := getString(entry, entryDiskIDPath)
	disk, referrer := v.server.findBody(id), v.server.findAttachedVM(id)
	switch {
	case hasValue(entry, "vhd"):
		return v.validateUnmanaged()
	case disk == nil:
		return newMissingParameter(role + "." + entryDiskIDPath)
	case hasValue(entry, "name") && !matchesString(entry, "name", getString(disk, "name")):
		return newInvalidParameter(role+".name", "Disk name '%s' does not match the name in the managed disk ID '%s'.",
			getString(entry, "name"), id)
	case referrer == v.resource && role == "dataDisk":
		return newChangeNotAllowed("dataDisk.lun")
	case referrer != nil && len(v.server.listReferrers(id)) >= max(getInt(disk, maxSharesPath), 1):
		return newConflict("ConflictingUserInput",
			"Disk '%s' cannot be attached as the disk is already owned by VM '%s'.", id, referrer.id)
	case matchesString(disk, diskStatePath, "ReadyToUpload", "ActiveUpload", "ActiveSAS"):
		return newNotAllowed("Disk '%s' cannot be attached in the state %s.", id, getString(disk, diskStatePath))
	case role == "osDisk" && isSharedDisk(disk):
		return newNotAllowed("The shared disk '%s' can be used only as a data disk.", id)
	case !isEquivalent(disk["zones"], v.body["zones"]) && !isZoneRedundant(getString(disk, skuNamePath)):
		return newBadRequest("BadRequest",
			"Disk %s cannot be attached to the VM because it is not in the same zone as the VM.", id)
	}
	entry["name"] = disk["name"]
	v.server.copyDiskProperties(entry)
	return v.server.findResource(id).validateIdle()
}

func (v *vmWrite) validateUnmanaged() error {
	if v.server.settings.AllowRetired {
		return nil
	}
	return newNotAllowed("Unmanaged disks have been retired. Use managed disks.")
}

// prepareNewDisk adds to v.newDisks the disk that entry describes, with the VM's tags and zone.
func (v *vmWrite) prepareNewDisk(role string, entry Object, infix string) error {
	setDefaults(
		entry,
		Object{
			"name": fmt.Sprintf("%.36s_%s_%s", v.id.getName(), infix, strings.ReplaceAll(uuid.New().String(), "-", "")),
		},
	)
	if hasValue(entry, "vhd") {
		return v.validateUnmanaged()
	}
	id := v.id.buildSiblingID(typeDisk, getString(entry, "name"))
	switch {
	case validateName(getString(entry, "name")) != nil:
		return newInvalidValue(role + ".name")
	case hasValue(entry, entryDiskIDPath):
		return newInvalidParameter(role+"."+entryDiskIDPath,
			"Parameter '%s.managedDisk.id' is allowed only with the createOption Attach.", role)
	case v.server.findResource(id) != nil || findObject(v.newDisks, "id", id) != nil:
		return newConflict("ConflictingUserInput",
			"Disk %s already exists in resource group %s. Only CreateOption.Attach is supported.",
			getString(entry, "name"), strings.ToUpper(v.id.getGroup()))
	}
	isEphemeral := role == "osDisk" && hasEphemeralOSDisk(v.body)
	setDefaults(entry,
		Object{entryDiskIDPath: id,
			entrySKUPath: selectValue(v.size.standardOnly || isEphemeral || role == "osDisk", "Standard_LRS",
				"Premium_LRS")})
	if isEphemeral {
		return nil // An ephemeral disk has no disk resource.
	}
	disk := v.buildDiskBody(role, entry)
	if err := cmp.Or(completeDisk(disk), v.server.applyPolicy(id, disk)); err != nil {
		return err
	}
	v.newDisks = append(v.newDisks, disk)
	return nil
}

func (v *vmWrite) buildDiskBody(role string, entry Object) Object {
	disk := Object{"id": getValue(entry, entryDiskIDPath), "type": typeDisk}
	copyPaths(disk, v.body, "location", "tags")
	if !isZoneRedundant(getString(entry, entrySKUPath)) {
		copyPaths(disk, v.body, "zones")
	}
	for diskPath, entryPath := range map[string]string{
		skuNamePath: entrySKUPath, diskSizePath: "diskSizeGB", diskOSTypePath: "osType", createOptionPath: "createOption",
		"properties.diskIOPSReadWrite": "diskIOPSReadWrite", "properties.diskMBpsReadWrite": "diskMBpsReadWrite",
		diskEncryptionSetPath: entryEncryptionSetPath,
		maxSharesPath:         "managedDisk.additionalDiskProperties.managedDiskProperties.maxShares",
	} {
		setValue(disk, diskPath, getValue(entry, entryPath))
	}
	if role != "osDisk" {
		return disk
	}
	setValue(disk, "properties.hyperVGeneration", v.generation)
	setValue(disk, diskHibernationPath, getValue(v.body, hibernatePath))
	if getSecurityType(v.body) == "TrustedLaunch" {
		setValue(disk, diskSecurityTypePath, "TrustedLaunch")
	}
	return disk
}

func (v *vmWrite) getDiskSKU(entry Object) string {
	return cmp.Or(getString(v.server.findBody(getString(entry, entryDiskIDPath)), skuNamePath),
		getString(entry, entrySKUPath))
}

// validateDiskEntry validates a completed entry against the VM's size and settings.
func (v *vmWrite) validateDiskEntry(role string, entry Object) error {
	sku, isCached := v.getDiskSKU(entry), !matchesString(entry, "caching", "None")
	isShared := isSharedDisk(v.server.findBody(getString(entry, entryDiskIDPath)))
	switch {
	case hasValue(entry, "vhd") != hasValue(v.body, osDiskPath+".vhd"):
		return newNotAllowed("Managed and unmanaged disks cannot be mixed on one VM.")
	case v.size.standardOnly && (hasProvisionedPerformance(sku) || strings.HasPrefix(sku, "Premium")):
		return newNotAllowed("Requested operation cannot be performed because "+
			"storage account type '%s' is not supported for VM size '%s'.",
			sku, v.size.name)
	case sku == ultraSKU && !getBool(v.body, ultraPath):
		return newInvalidParameter(role+"."+entrySKUPath,
			"Managed disks with 'UltraSSD_LRS' storage account type can be used only when "+
				"additionalCapabilities.ultraSSDEnabled is true.")
	case isCached && (hasProvisionedPerformance(sku) || getInt(entry, "diskSizeGB") >= 4096):
		return newInvalidParameter(role+".caching",
			"Only the caching type None is supported for Ultra and Premium v2 disks, and from 4096 GB.")
	case sku == ultraSKU && hasValue(v.body, "properties.availabilitySet"):
		return newNotAllowed("Ultra disks are not supported on VMs in an availability set.")
	case isShared && (isCached || getBool(entry, "writeAcceleratorEnabled")):
		return newInvalidParameter(
			role+".caching",
			"A shared disk supports neither host caching nor Write Accelerator.",
		)
	case isShared && matchesString(entry, "deleteOption", "Delete"):
		return newInvalidParameter(role+".deleteOption", "A shared disk cannot have the delete option Delete.")
	case getBool(entry, "writeAcceleratorEnabled") &&
		(v.size.hardware != "memory" || !strings.HasPrefix(sku, "Premium_") ||
			matchesString(entry, "caching", "ReadWrite")):
		return newNotAllowed(
			"Write Accelerator needs an M-series size, a Premium disk, and the caching type None or ReadOnly.",
		)
	}
	return nil
}

// copyDiskProperties copies the properties of the disk resource into entry.
func (s *Server) copyDiskProperties(entry Object) {
	disk := s.findResource(getString(entry, entryDiskIDPath))
	if disk == nil {
		return
	}
	setValue(entry, "diskSizeGB", getValue(disk.body, diskSizePath))
	setValue(entry, entrySKUPath, getValue(disk.body, skuNamePath))
	deletePaths(entry, "managedDisk.diskEncryptionSet")
	setValue(entry, entryEncryptionSetPath, getValue(disk.body, diskEncryptionSetPath))
	for _, field := range entryPerformanceFields {
		if hasProvisionedPerformance(getString(disk.body, skuNamePath)) {
			setValue(entry, field, getValue(disk.body, "properties."+field))
		}
	}
}
