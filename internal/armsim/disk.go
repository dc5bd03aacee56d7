package armsim

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
	"uuid"
)

const typeDiskAccess = "Microsoft.Compute/diskAccesses"

// Paths in the body of a disk or snapshot.
const (
	skuNamePath           = "sku.name"
	diskSizePath          = "properties.diskSizeGB"
	diskOSTypePath        = "properties.osType"
	diskSecurityTypePath  = "properties.securityProfile.securityType"
	diskEncryptionSetPath = "properties.encryption.diskEncryptionSetId"
	encryptionTypePath    = "properties.encryption.type"
	diskHibernationPath   = "properties.supportsHibernation"
	maxSharesPath         = "properties.maxShares"
	diskAccessPath        = "properties.diskAccessId"
	accessPolicyPath      = "properties.networkAccessPolicy"
	diskStatePath         = "properties.diskState"
)

const (
	ultraSKU     = "UltraSSD_LRS"
	premiumV2SKU = "PremiumV2_LRS"
)

var diskReferences = []reference{
	{path: diskEncryptionSetPath, targetType: typeEncryptionSet, permission: "read"},
	{path: "properties.securityProfile.secureVMDiskEncryptionSetId", targetType: typeEncryptionSet, permission: "read"},
	{path: diskAccessPath, targetType: typeDiskAccess, permission: "read"},
}

func newDiskKind() *kind {
	return &kind{
		name: typeDisk, newestVersion: diskVersion, inUseCode: "OperationNotAllowed", writeStatus: http.StatusAccepted,
		createOperation: WriteDisk, updateOperation: WriteDisk, deleteOperation: DeleteDisk,
		prepare: prepareDisk, render: renderDisk, references: diskReferences,
		derivedPaths: []string{"managedBy", "managedByExtended", diskStatePath},
	}
}

func isSharedDisk(disk Object) bool   { return getInt(disk, maxSharesPath) > 1 }
func isZoneRedundant(sku string) bool { return strings.HasSuffix(sku, "_ZRS") }

func prepareDisk(w *write) error {
	prepare := selectValue(w.isUpdate(), w.prepareDiskUpdate, w.prepareDiskSource)
	return runInOrder(prepare, w.prepareNetworkAccess, func() error { return completeDisk(w.body) })
}

// prepareImmutableFields rejects an update of a disk or snapshot that changes its source or one of paths.
func (w *write) prepareImmutableFields(paths ...string) error {
	for field, value := range getObject(w.sent, creationDataPath) {
		if !isEquivalent(value, getValue(w.current, creationDataPath+"."+field)) {
			return newChangeNotAllowed("creationData." + field)
		}
	}
	if index := slices.IndexFunc(paths, w.hasChanged); index >= 0 {
		return newChangeNotAllowed(strings.TrimPrefix(paths[index], "properties."))
	}
	copyPaths(w.body, w.current, creationDataPath, diskStatePath, "properties.uniqueId", "properties.timeCreated")
	for _, path := range []string{skuNamePath, diskSizePath} {
		setDefaults(w.body, Object{path: getValue(w.current, path)})
	}
	return nil
}

func (w *write) prepareDiskUpdate() error {
	if err := w.prepareImmutableFields("zones"); err != nil {
		return err
	}
	currentSKU, sku := getString(w.current, skuNamePath), getString(w.body, skuNamePath)
	switch currentSize := getInt(w.current, diskSizePath); {
	case getInt(w.body, diskSizePath) < currentSize:
		return newBadRequest("BadRequest",
			"Reducing the size of a disk is not supported, to prevent data loss. Its size is %d GB.", currentSize)
	case sku != currentSKU && (hasProvisionedPerformance(currentSKU) || sku == ultraSKU):
		return newNotAllowed("Changing a disk's account type from '%s' to '%s' is not supported.", currentSKU, sku)
	case sku != currentSKU && sku == premiumV2SKU && !isConvertibleToPremiumV2(w.body):
		return newNotAllowed("A disk with an operating system, a gallery source, bursting or double encryption "+
			"cannot be converted to %s.", sku)
	}
	for _, id := range w.server.listReferrers(w.id.String()) {
		if err := w.validateAttachedDiskUpdate(w.server.findResource(id)); err != nil {
			return err
		}
	}
	w.resetDerivedPerformance()
	return nil
}

func isConvertibleToPremiumV2(disk Object) bool {
	return !hasValue(disk, diskOSTypePath) && !hasValue(disk, creationDataPath+".galleryImageReference") &&
		!getBool(disk, "properties.burstingEnabled") &&
		!matchesString(disk, encryptionTypePath, "EncryptionAtRestWithPlatformAndCustomerKeys")
}

// validateAttachedDiskUpdate returns the error for a disk update that vm, which has the disk attached, prevents.
func (w *write) validateAttachedDiskUpdate(vm *resource) error {
	name, sku := w.id.getName(), getString(w.body, skuNamePath)
	currentSize, size := getInt(w.current, diskSizePath), getInt(w.body, diskSizePath)
	isResized, isConverted := size > currentSize, w.hasChanged(skuNamePath)
	isOSDisk := matchesString(vm.body, osDiskPath+"."+entryDiskIDPath, w.id.String())
	isCached := !matchesString(findObject(listDiskEntries(vm.body), entryDiskIDPath, w.id.String()), "caching", "None")
	vmSize := w.server.getVMSize(vm.body)
	switch {
	case w.hasChanged(maxSharesPath) && (isSharedDisk(w.body) || isSharedDisk(w.current)),
		isConverted && sku == premiumV2SKU && isSharedDisk(w.current):
		return newNotAllowed(
			"Disk %s must be detached from all VMs for this change. It is attached to %s.",
			name,
			vm.id,
		)
	case isResized && isOSDisk && size > 4095:
		return newInvalidValue("diskSizeGB")
	case currentSize <= 4096 && size > 4096 && !hasProvisionedPerformance(sku):
		return newConflict("InvalidResizeForLargeDisks",
			"Disk %s cannot grow beyond 4096 GB while it is attached to VM %s. Detach it first.", name, vm.id)
	case isCached && (isResized && size >= 4096 || isConverted && sku == premiumV2SKU):
		return newNotAllowed("Only the caching type None is supported for Premium v2 disks and from 4096 GB.")
	case isConverted && vmSize.standardOnly && strings.HasPrefix(sku, "Premium"):
		return newNotAllowed("Storage account type '%s' is not supported for VM size '%s'.", sku, vmSize.name)
	case !vm.isAllocated():
		return nil
	case isResized && (isOSDisk || isSharedDisk(w.current)):
		return newConflict("Conflict", "Cannot resize disk %s while it is attached to running VM %s. "+
			"Resizing a disk of an Azure Virtual Machine requires the virtual machine to be deallocated.", name, vm.id)
	case isResized && vmSize.standardOnly && vmSize.hasFeature(gen1Only):
		// Live resize needs a size with Premium storage, ephemeral OS disks or generation 2.
		return newNotAllowed("Change in disk property of VM of size '%s' is not supported.", vmSize.name)
	case isConverted || w.hasChanged(diskEncryptionSetPath) || w.hasChanged(diskHibernationPath) ||
		w.hasChanged(tierPath) && isSharedDisk(w.current):
		return newNotAllowed(
			"Cannot change the account type, encryption, hibernation support or shared tier of disk %s "+
				"while it is attached to running VM %s. Deallocate the VM first.",
			name,
			vm.id,
		)
	}
	return nil
}

// prepareNetworkAccess validates the access policy of a disk or snapshot against its disk access resource.
func (w *write) prepareNetworkAccess() error {
	switch isPrivate := matchesString(w.body, accessPolicyPath, "AllowPrivate"); {
	case isPrivate && !hasValue(w.body, diskAccessPath):
		return newMissingParameter("diskAccessId")
	case !isPrivate && hasValue(w.body, diskAccessPath):
		return newInvalidParameter("diskAccessId",
			"A disk access is allowed only with the network access policy AllowPrivate.")
	}
	return nil
}

// getMaxSharesLimit returns the number of VMs that can share a disk of the given sku and sizeGB.
func getMaxSharesLimit(sku string, sizeGB int) int {
	switch {
	case hasProvisionedPerformance(sku):
		return 15
	case sku == "Standard_LRS":
		return 1
	case sizeGB <= 512:
		return 3
	}
	return selectValue(sizeGB <= 4096, 5, 10)
}

// completeDisk validates the body of a disk and adds the fields that Azure computes.
func completeDisk(disk Object) error {
	setDefaults(disk, Object{skuNamePath: "Standard_LRS"})
	sku, size := getString(disk, skuNamePath), getInt(disk, diskSizePath)
	hasZones := regions[getString(disk, "location")]
	switch {
	case size < 1 || size > selectValue(hasProvisionedPerformance(sku), 65536, 32767):
		return newInvalidValue("diskSizeGB")
	case isZoneRedundant(sku) && (hasValue(disk, "zones") || !hasZones):
		return newInvalidParameter(skuNamePath, "SKU %s requires a region with availability zones, and no zones value.",
			sku)
	case sku == premiumV2SKU && hasZones && !hasValue(disk, "zones"):
		return newInvalidParameter(skuNamePath, "A %s disk must be in an availability zone.", sku)
	case hasProvisionedPerformance(sku) && hasValue(disk, diskOSTypePath):
		return newInvalidParameter("osType", "%s can be used only with data disks.", sku)
	case hasValue(disk, maxSharesPath) && getInt(disk, maxSharesPath) < 1,
		getInt(disk, maxSharesPath) > getMaxSharesLimit(sku, size):
		return newInvalidValue("maxShares")
	}
	if err := completePerformance(disk); err != nil {
		return err
	}
	completeStorageFields(disk)
	return nil
}

// completeStorageFields adds the computed fields that disks and snapshots have in common to body.
func completeStorageFields(body Object) {
	sku, hasEncryptionSet := getString(body, skuNamePath), hasValue(body, diskEncryptionSetPath)
	setValue(body, "sku.tier",
		selectValue(sku == ultraSKU, "Ultra", selectValue(strings.HasPrefix(sku, "Premium"), "Premium", "Standard")))
	setValue(body, "properties.diskSizeBytes", getInt(body, diskSizePath)<<30)
	if hasEncryptionSet == matchesString(body, encryptionTypePath, "", "EncryptionAtRestWithPlatformKey") {
		deletePaths(body, encryptionTypePath)
	}
	setDefaults(body, Object{
		encryptionTypePath: "EncryptionAtRestWith" + selectValue(hasEncryptionSet, "CustomerKey", "PlatformKey"),
		accessPolicyPath:   "AllowAll", "properties.publicNetworkAccess": "Enabled",
		"properties.timeCreated": formatTimestamp(time.Now()), "properties.uniqueId": uuid.New().String(),
	})
}

func renderDisk(s *Server, _ *call, r *resource, body Object) {
	vm := s.findAttachedVM(r.id.String())
	if vm == nil {
		setDefaults(body, Object{diskStatePath: "Unattached"})
		return
	}
	body["managedBy"] = vm.id.String()
	setValue(body, diskStatePath, selectValue(vm.isAllocated(), "Attached", "Reserved"))
	ownershipTime := cmp.Or(getString(body, "properties.timeCreated"), formatTimestamp(vm.runtime.changedAt))
	setDefaults(body, Object{"properties.LastOwnershipUpdateTime": ownershipTime})
	if isSharedDisk(body) {
		body["managedByExtended"] = toArray(s.listReferrers(r.id.String()))
	}
}
