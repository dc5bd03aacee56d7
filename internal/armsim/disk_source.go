package armsim

import (
	"cmp"
	"strings"
)

const (
	typeRestorePointCollection = "Microsoft.Compute/restorePointCollections"
	typeDiskRestorePoint       = typeRestorePointCollection + "/restorePoints/diskRestorePoints"

	creationDataPath = "properties.creationData"
	createOptionPath = creationDataPath + ".createOption"
	sectorSizePath   = creationDataPath + ".logicalSectorSize"
	completionPath   = "properties.completionPercent"
)

// inheritedPaths are the properties that a disk or snapshot gets from its source.
var inheritedPaths = []string{
	diskSizePath, diskOSTypePath, "properties.hyperVGeneration", "properties.securityProfile", diskHibernationPath,
	diskPurchasePlanPath, "properties.supportedCapabilities",
}

// prepareDiskSource validates the creationData of a new disk, and copies the properties of its source.
func (w *write) prepareDiskSource() error {
	var err error
	switch getString(w.body, createOptionPath) {
	case "":
		return newMissingParameter("creationData")
	case "Empty":
	case "Copy":
		_, err = w.copySource(typeDisk, typeSnapshot)
	case "Restore":
		_, err = w.copySource(typeDiskRestorePoint)
	case "Import":
		err = w.importBlob()
	case "Upload", "UploadPreparedSecure":
		err = w.prepareUpload()
	case "FromImage":
		err = w.copyImage()
	default:
		return newInvalidValue("creationData.createOption")
	}
	if err != nil {
		return err
	}
	isProvisioned := hasProvisionedPerformance(getString(w.body, skuNamePath))
	switch sectorSize := getInt(w.body, sectorSizePath); {
	case sectorSize != 0 && sectorSize != 512 && (sectorSize != 4096 || !isProvisioned):
		return newInvalidValue("creationData.logicalSectorSize")
	case getBool(w.body, creationDataPath+".performancePlus") && (isProvisioned || getInt(w.body, diskSizePath) <= 512):
		return newInvalidParameter("creationData.performancePlus",
			"Performance plus requires a Standard HDD, Standard SSD or Premium SSD disk of more than 512 GB.")
	case isProvisioned:
		setDefaults(w.body,
			Object{sectorSizePath: selectValue(matchesString(w.body, createOptionPath, "Empty"), 4096, 512)})
	}
	return nil
}

// copySource returns the body of creationData.sourceResourceId, whose type must be one of sourceTypes, and copies its
// inheritedPaths.
func (w *write) copySource(sourceTypes ...string) (Object, error) {
	id := getString(w.body, creationDataPath+".sourceResourceId")
	source := w.server.findResource(id)
	switch {
	case id == "":
		return nil, newMissingParameter("creationData.sourceResourceId")
	case source == nil:
		return nil, newNotFound("NotFound", "Resource %s not found.", id)
	case !containsFold(sourceTypes, source.kind.name):
		return nil, newInvalidValue("creationData.sourceResourceId")
	case source.getLocation() != w.getLocation():
		return nil, newNotFound("NotFound", "Resource %s is not found in region %s.", id, w.getLocation())
	case hasValue(source.body, completionPath) && getInt(source.body, completionPath) < 100:
		return nil, newConflict("Conflict", "The background copy of %s has not completed.", id)
	case matchesString(source.body, diskStatePath, "ReadyToUpload"):
		return nil, newNotAllowed("Disk %s cannot be copied until its upload has completed.", id)
	}
	for _, path := range inheritedPaths {
		setDefaults(w.body, Object{path: cloneValue(getValue(source.body, path))})
	}
	setDefaults(w.body, Object{sectorSizePath: getValue(source.body, sectorSizePath)})
	setValue(w.body, creationDataPath+".sourceUniqueId", getValue(source.body, "properties.uniqueId"))
	return source.body, cmp.Or(w.validateSourceSize(getInt(source.body, diskSizePath)),
		w.call.authorizeLinked(source.kind.name+"/read", id))
}

func (w *write) validateSourceSize(sourceSizeGB int) error {
	if size := getInt(w.body, diskSizePath); size < sourceSizeGB {
		return newBadRequest("BadRequest", "The size %d GB is smaller than the size of the source, %d GB.", size,
			sourceSizeGB)
	}
	return nil
}

// importBlob validates an import. The simulator stores no blobs, so every blob has 30 GB.
func (w *write) importBlob() error {
	account := getString(w.body, creationDataPath+".storageAccountId")
	switch {
	case !strings.HasPrefix(getString(w.body, creationDataPath+".sourceUri"), "https://"):
		return newInvalidValue("creationData.sourceUri")
	case account == "" && w.kind.name == typeDisk:
		return newMissingParameter("creationData.storageAccountId")
	case account != "" && w.server.findResource(account) == nil:
		return newNotFound("NotFound", "Resource %s not found.", account)
	}
	setDefaults(w.body, Object{diskSizePath: 30})
	return nil
}

func (w *write) prepareUpload() error {
	const footerBytes, minBytes, maxBytes = 512, 20972032, 35183298347520
	byteCount := getInt(w.body, creationDataPath+".uploadSizeBytes")
	switch {
	case byteCount < minBytes || byteCount > maxBytes || byteCount%(1<<20) != footerBytes:
		return newInvalidValue("creationData.uploadSizeBytes")
	case matchesString(w.body, createOptionPath, "UploadPreparedSecure") && !hasValue(w.body, diskSecurityTypePath):
		return newMissingParameter("securityProfile.securityType")
	}
	setDefaults(w.body, Object{diskSizePath: (byteCount-footerBytes-1)>>30 + 1, diskStatePath: "ReadyToUpload"})
	return nil
}

// copyImage copies the properties of the marketplace or gallery image that creationData refers to.
func (w *write) copyImage() error {
	platformID := getString(w.body, creationDataPath+".imageReference.id")
	reference := cloneObject(getObject(w.body, creationDataPath+".galleryImageReference"))
	if (platformID == "") == (len(reference) == 0) {
		return newInvalidParameter(
			"creationData",
			"FromImage requires either imageReference.id or galleryImageReference.",
		)
	}
	if platformID != "" {
		segments := strings.Split(platformID, "/")
		if len(segments) != 17 || !strings.EqualFold(segments[7], "publishers") {
			return newInvalidValue("creationData.imageReference.id")
		}
		reference = Object{
			"publisher": segments[8],
			"offer":     segments[12],
			"sku":       segments[14],
			"version":   segments[16],
		}
	}
	image, err := w.resolveImage(reference)
	if err != nil {
		return err
	}
	setDefaults(w.body, Object{
		diskSizePath: image.getDiskSize(), diskOSTypePath: image.getOSType(),
		"properties.hyperVGeneration": image.getGeneration(),
	})
	if image.Plan != nil {
		setValue(w.body, diskPurchasePlanPath, image.Plan.toObject())
	}
	return w.validateSourceSize(image.getDiskSize())
}
