package disk

import (
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
)

// The paths that describe the source of a disk or snapshot.
const (
	CreationPath        = "properties.creationData"
	CreateOptionPath    = CreationPath + ".createOption"
	SourceIDPath        = CreationPath + ".sourceResourceId"
	SourceURIPath       = CreationPath + ".sourceUri"
	StorageAccountPath  = CreationPath + ".storageAccountId"
	UploadSizePath      = CreationPath + ".uploadSizeBytes"
	ImagePath           = CreationPath + ".imageReference"
	GalleryImagePath    = CreationPath + ".galleryImageReference"
	SectorSizePath      = CreationPath + ".logicalSectorSize"
	PerformancePlusPath = CreationPath + ".performancePlus"
)

// EncodeSourceID passes on the resource ID of a source. A name would not indicate whether it is a disk or a snapshot.
func EncodeSourceID(value any, _ option.Scope) (any, error) {
	id, err := arm.ParseID(strings.TrimSpace(arm.FormatScalar(value)))
	if err != nil {
		return nil, fmt.Errorf("%q is not a resource ID: give the ID of the source, as its task returns it", value)
	}
	return id.String(), id.Validate()
}

// EncodeSourceURI passes on the URL of a blob. Azure returns it to any reader, so a query string is an error.
var EncodeSourceURI = option.ValidateString(func(uri string) error {
	if !strings.HasPrefix(strings.ToLower(uri), "https://") || strings.Contains(uri, "?") {
		return fmt.Errorf("give the https URL of a VHD blob, without a query string or SAS token")
	}
	return nil
})

// sourcePaths maps each path that names a source to the create options that use it.
var sourcePaths = []struct {
	path          string
	createOptions []string
}{
	{SourceIDPath, []string{"Copy", "CopyStart", "Restore"}},
	{SourceURIPath, []string{"Import", "ImportSecure"}},
	{StorageAccountPath, []string{"Import", "ImportSecure"}},
	{UploadSizePath, []string{"Upload", "UploadPreparedSecure"}},
	{ImagePath, []string{"FromImage"}},
	{GalleryImagePath, []string{"FromImage"}},
}

// ValidateSource validates the source of a new disk or snapshot. It returns the body of a source that is copied, or nil.
func (c Change) ValidateSource() arm.Doc {
	createOption := arm.GetString(c.Desired, CreateOptionPath)
	for _, source := range sourcePaths {
		if arm.Get(c.Desired, source.path) != nil && !arm.ContainsFold(source.createOptions, createOption) {
			c.Reject(source.path, "it is not used with create_option %s, so remove it or set create_option: %s",
				strings.ToLower(createOption), strings.ToLower(source.createOptions[0]))
		}
	}
	id := arm.ParseIDOrZero(arm.GetString(c.Desired, SourceIDPath))
	source := c.Reader.GetResource(id)
	switch progress := arm.Get(source, "properties.completionPercent"); {
	case id.IsZero():
	case createOption == "Copy" && !id.Is(arm.Disk) && !id.Is(arm.Snapshot):
		c.Reject(SourceIDPath, "%s is neither a disk nor a snapshot", id.FormatLabel())
	case createOption == "Restore" && !strings.HasSuffix(strings.ToLower(id.Type), "/diskrestorepoints"):
		c.Reject(SourceIDPath, "%s is not a disk restore point, so use create_option: copy", id.FormatLabel())
	case progress != nil && arm.GetNumber(source, "properties.completionPercent") < 100 &&
		!strings.Contains(arm.GetString(source, "properties.snapshotAccessState"), "InstantAccess"):
		c.Reject(SourceIDPath, "the background copy of %s is at %v%%, so repeat the task until it has completed",
			id.FormatLabel(), progress)
	case IsUploading(source):
		c.Reject(SourceIDPath, "the upload of %s has not completed, so revoke its write access first", id.FormatLabel())
	case GetSize(c.Desired) > 0 && GetSize(c.Desired) < GetSize(source):
		c.Reject(SizePath, "%d is smaller than the %d GiB of %s, so omit it or give at least that",
			GetSize(c.Desired), GetSize(source), id.FormatLabel())
	}
	return source
}

// IsUploading reports whether the disk with this body was created for an upload that has not completed.
func IsUploading(body arm.Doc) bool {
	return slices.Contains([]string{"ReadyToUpload", "ActiveUpload"}, arm.GetString(body, StatePath))
}

// AddInheritedFields returns body, that of a new disk or snapshot, with the fields that Azure copies from source.
func AddInheritedFields(body, source arm.Doc) arm.Doc {
	var edits []arm.Edit
	for _, path := range []string{SizePath, OSTypePath, GenerationPath, SecurityTypePath, SectorSizePath} {
		if arm.Get(body, path) == nil {
			edits = append(edits, arm.Edit{Path: arm.ParsePath(path), Value: arm.Get(source, path)})
		}
	}
	return arm.ApplyEdits(body, edits)
}

// validateCreation validates the settings that only a new disk has. It returns the desired body with inherited fields.
func (c Change) validateCreation() arm.Doc {
	const footerBytes, mebibyte = 512, 1 << 20
	body := AddInheritedFields(c.Desired, c.ValidateSource())
	diskType, size := GetType(body), GetSize(body)
	isProvisioned := HasProvisionedPerformance(diskType)
	if arm.GetNumber(body, SectorSizePath) == 4096 && !isProvisioned {
		c.Reject(TypePath, "a disk with a logical_sector_size of 4096 must be %s or %s", Ultra, PremiumV2)
	}
	if arm.IsTrue(body, PerformancePlusPath) && (isProvisioned || size > 0 && size <= 512) {
		c.Reject(PerformancePlusPath, "it needs a Standard or Premium disk of at least 513 GiB, other than Premium v2")
	}
	byteCount := int(arm.GetNumber(body, UploadSizePath))
	if byteCount != 0 && (byteCount%mebibyte != footerBytes || byteCount < 20*mebibyte) {
		c.Reject(UploadSizePath, "%d is not the size of a fixed VHD file, which is at least 20 whole MiB plus %d bytes",
			byteCount, footerBytes)
	}
	return body
}
