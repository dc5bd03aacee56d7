package options_test

import (
	"slices"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const (
	premiumDisk      = "{disk_size_gb: 64, storage_account_type: Premium_LRS}"
	ultraDisk        = "{disk_size_gb: 64, storage_account_type: UltraSSD_LRS, max_shares: 2}"
	importedDisk     = "{create_option: import, source_uri: 'https://logs1.blob.core.windows.net/vhds/a.vhd', storage_account_id: logs1}"
	diskFromImage    = "create_option: fromimage"
	debianVersionsID = "/Subscriptions/" + armsim.Subscription +
		"/Providers/Microsoft.Compute/Locations/eastus/Publishers/Debian" +
		"/ArtifactTypes/VMImage/Offers/debian-12/Skus/12-gen2/Versions/"
)

func getCreationField(path string) fieldLocation { return getField("properties.creationData." + path) }

func init() {
	registerSuite(suite{
		module: "azure_rm_manageddisk", identity: "name: data", sourceTask: "disk_size_gb: 64", resourceID: "disk/data",
		permission: allowDeallocate,
		seed: func(f *fixture) {
			for _, name := range []string{harness.Name, "db"} {
				f.RequireNoError(f.AddVM(armsim.VM{Group: harness.Group, Name: name, Size: "Standard_M8ms"}))
			}
			f.putResource("$rg/Compute/diskAccesses/access1", "{}")
			f.putResource("$rg/Compute/diskAccesses/access2", "{}")
		},
		cases: slices.Concat(managedDiskCases, diskSourceCases, diskAttachmentCases),
	})
	registerSuite(suite{
		module: "azure_rm_snapshot", identity: "name: before", sourceTask: "creation_data: {source_id: <disk/boot1>}",
		resourceID: "snapshot/before", cases: snapshotCases,
	})
}

var managedDiskCases = []optionCase{
	{option: "storage_account_type", field: getField("sku.name"), onUpdate: assertUpdate,
		initial: newStringPair("StandardSSD_LRS"), updated: newStringPair("Premium_ZRS")},
	{
		option:   "storage_account_type",
		baseTask: "managed_by: web",
		field:    getField("sku.name"),
		onUpdate: assertDeallocation,
		initial:  newStringPair("StandardSSD_LRS"),
		updated:  newStringPair("Premium_LRS"),
	},
	{option: "disk_size_gb", baseTask: "managed_by: web", field: getField("properties.diskSizeGB"),
		onUpdate: assertLiveUpdate,
		initial:  newLiteralPair("64"), updated: newLiteralPair("128")},
	{option: "disk_size_gb", field: getField("properties.diskSizeGB"), onUpdate: assertDriftWarning,
		initial: newLiteralPair("64"), updated: newLiteralPair("32")},
	{option: "zone", field: getField("zones"), onUpdate: assertDriftError,
		initial: valuePair{"1", `["1"]`}, updated: newStringPair("2")},
	{option: "zone", field: getField("zones"), onUpdate: assertDriftError, initial: valuePair{"''", "null"},
		updated: newStringPair("2")},
	{option: "os_type", field: getField("properties.osType"), onUpdate: assertUpdate,
		initial: valuePair{"linux", `"Linux"`}, updated: newStringPair("Windows")},
	{option: "max_shares", sourceTask: premiumDisk, field: getField("properties.maxShares"), onUpdate: assertUpdate,
		initial: newLiteralPair("2"), updated: newLiteralPair("3")},
	{option: "tier", sourceTask: premiumDisk, baseTask: "managed_by: web", field: getField("properties.tier"),
		onUpdate: assertLiveUpdate,
		initial:  newStringPair("P10"), updated: newStringPair("P30")},
	{option: "disk_iops_read_write", sourceTask: ultraDisk, field: getField("properties.diskIOPSReadWrite"),
		onUpdate: assertUpdate,
		initial:  newLiteralPair("4000"), updated: newLiteralPair("5000")},
	{option: "disk_m_bps_read_write", sourceTask: ultraDisk, field: getField("properties.diskMBpsReadWrite"),
		onUpdate: assertUpdate,
		initial:  newLiteralPair("200"), updated: newLiteralPair("300")},
	{option: "disk_iops_read_only", sourceTask: ultraDisk, field: getField("properties.diskIOPSReadOnly"),
		onUpdate: assertUpdate,
		initial:  newLiteralPair("200"), updated: newLiteralPair("300")},
	{option: "disk_m_bps_read_only", sourceTask: ultraDisk, field: getField("properties.diskMBpsReadOnly"),
		onUpdate: assertUpdate,
		initial:  newLiteralPair("20"), updated: newLiteralPair("30")},
	{option: "public_network_access", field: getField("properties.publicNetworkAccess"), onUpdate: assertUpdate,
		initial: newStringPair("Disabled"), updated: newStringPair("Enabled")},
	{option: "network_access_policy", baseTask: "disk_access_id: access1", updateTask: "disk_access_id: null",
		field: getField("properties"), onUpdate: assertUpdate,
		initial: valuePair{"AllowPrivate", `{"networkAccessPolicy": "AllowPrivate"}`},
		updated: valuePair{"DenyAll", `{"networkAccessPolicy": "DenyAll", "diskAccessId": null}`}},
	{
		option:   "disk_access_id",
		baseTask: "network_access_policy: AllowPrivate",
		field:    getField("properties.diskAccessId"),
		onUpdate: assertUpdate,
		initial:  newReferencePair("$rg/Compute/diskAccesses", "access1"),
		updated:  newStringPair("$rg/Compute/diskAccesses/access2"),
	},
}

var diskSourceCases = []optionCase{
	{option: "create_option", field: getCreationField("createOption"), onUpdate: assertDriftWarning,
		initial: valuePair{"Empty", `"Empty"`}, updated: newStringPair("copy")},
	{option: "source_resource_id", sourceTask: "create_option: copy", field: getCreationField("sourceResourceId"),
		onUpdate: assertDriftWarning, initial: newStringPair("<disk/data1>"), updated: newStringPair("<disk/data2>")},
	{
		option:     "source_uri",
		aliases:    "source_resource_uri",
		sourceTask: importedDisk,
		field:      getCreationField("sourceUri"),
		onUpdate:   assertDriftWarning,
		initial:    newStringPair("https://logs1.blob.core.windows.net/vhds/b.vhd"),
		updated:    newStringPair("https://logs1.blob.core.windows.net/vhds/c.vhd"),
	},
	{option: "storage_account_id", sourceTask: importedDisk, field: getCreationField("storageAccountId"),
		onUpdate: assertDriftWarning,
		initial:  newStringPair("<account/logs1>"), updated: newStringPair("logs2")},
	{option: "upload_size_bytes",
		sourceTask: "{create_option: uploadpreparedsecure, security_profile: {security_type: TrustedLaunch}}",
		field:      getCreationField("uploadSizeBytes"), onUpdate: assertDriftWarning,
		initial: newLiteralPair("34359738880"), updated: newLiteralPair("20972032")},
	{
		option:     "image_reference.id",
		sourceTask: diskFromImage,
		field:      getCreationField("imageReference.id"),
		onUpdate:   assertDriftWarning,
		message:    "image_reference",
		initial: newStringPair(
			debianVersionsID + "0.20240717.1811",
		),
		updated: newStringPair(debianVersionsID + "0.20240901.1857"),
	},
	newGalleryDiskCase("id", "id", gallery+"base/versions/"),
	newGalleryDiskCase("shared_gallery_image_id", "sharedGalleryImageId", sharedGallery+"base/Versions/"),
	newGalleryDiskCase("community_gallery_image_id", "communityGalleryImageId", communityGallery+"base/Versions/"),
	{option: "logical_sector_size", sourceTask: ultraDisk, field: getCreationField("logicalSectorSize"),
		onUpdate: assertDriftWarning,
		initial:  newLiteralPair("512"), updated: newLiteralPair("4096")},
	{option: "performance_plus", sourceTask: "disk_size_gb: 1024", field: getCreationField("performancePlus"),
		onUpdate: assertDriftWarning, initial: truePair, updated: falsePair},
	{option: "security_profile.security_type", field: getField("properties.securityProfile.securityType"),
		onUpdate: assertDriftWarning,
		message:  "security_profile", initial: newStringPair("TrustedLaunch"),
		updated: newStringPair("ConfidentialVM_NonPersistedTPM")},
	{
		option:   "security_profile.secure_vm_disk_encryption_set_id",
		message:  "security_profile",
		onUpdate: assertDriftWarning,
		baseTask: "security_profile: {security_type: ConfidentialVM_DiskEncryptedWithCustomerKey}",
		field:    getField("properties.securityProfile.secureVMDiskEncryptionSetId"),
		initial:  encryptionSet1,
		updated:  encryptionSet2,
	},
}

// newGalleryDiskCase returns the case of the suboption of gallery_image_reference that has ARM's property.
func newGalleryDiskCase(suboption, property, versionsID string) optionCase {
	return optionCase{
		option: "gallery_image_reference." + suboption, sourceTask: diskFromImage, message: "gallery_image_reference",
		field: getCreationField("galleryImageReference." + property), onUpdate: assertDriftWarning,
		initial: newStringPair(versionsID + "1.0.0"), updated: newStringPair(versionsID + "1.2.0"),
	}
}

const sharedDisk = "{disk_size_gb: 64, storage_account_type: Premium_LRS, max_shares: 2, managed_by_extended: [{name: web}]}"

var diskAttachmentCases = []optionCase{
	{option: "managed_by", field: getField("managedBy"), onUpdate: assertLiveUpdate,
		initial: valuePair{"web", `"<vm/web>"`}, updated: valuePair{"''", "null"}},
	{
		option:   "managed_by",
		field:    getField("managedBy"),
		onUpdate: assertValidationError,
		message:  "Detach it there first",
		initial:  newStringPair("<vm/web>"),
		updated:  newStringPair("db"),
	},
	{option: "managed_by_extended.name", sourceTask: sharedDisk, field: getField("managedByExtended"),
		onUpdate: assertLiveUpdate,
		initial:  valuePair{"web", `["<vm/web>"]`}, updated: valuePair{"db", `["<vm/db>", "<vm/web>"]`}},
	{option: "managed_by_extended.resource_group", sourceTask: sharedDisk, field: getField("managedByExtended"),
		onUpdate: assertValidationError, message: "not found in resource group shared",
		initial: valuePair{"rg", `["<vm/web>"]`}, updated: newStringPair("shared")},
	{option: "lun", baseTask: "managed_by: web", field: getStorageField("dataDisks.0.lun"), onUpdate: assertDriftError,
		initial: newLiteralPair("5"), updated: newLiteralPair("0")},
	{option: "attach_caching", baseTask: "managed_by: web", field: getStorageField("dataDisks.0.caching"),
		onUpdate: assertDeallocation,
		initial:  valuePair{"read_write", `"ReadWrite"`}, updated: valuePair{"''", `"None"`}},
	{option: "write_accelerator_enabled", sourceTask: premiumDisk, baseTask: "managed_by: web",
		onUpdate: assertDeallocation,
		field:    getStorageField("dataDisks.0.writeAcceleratorEnabled"), initial: truePair, updated: falsePair},
	{option: "allow_deallocate", run: func(f *fixture) {
		osDisk := []any{harness.UseModule(f.suite.module), "{name: web, disk_size_gb: 64}"}
		f.RequireValidationError("allow_deallocate", harness.ExtendTask(osDisk, "allow_deallocate: false")...)
		f.RequireConvergence(harness.ExtendTask(osDisk, allowDeallocate)...)
		f.AssertPowerHistory(armsim.Running, 0, 1)
	}},
}

var snapshotCases = []optionCase{
	{option: "creation_data.create_option", field: getCreationField("createOption"), onUpdate: assertDriftError,
		initial: valuePair{"copy", `"Copy"`}, updated: newStringPair("Import")},
	{option: "creation_data.source_id", field: getCreationField("sourceResourceId"), onUpdate: assertDriftError,
		initial: newStringPair("<disk/data1>"), updated: newStringPair("<disk/data2>")},
	{option: "creation_data.source_uri", sourceTask: "{}", field: getField("properties.creationData"),
		onUpdate: assertDriftError,
		initial: valuePair{"https://logs1.blob.core.windows.net/vhds/a.vhd",
			`{"createOption": "Import", "sourceUri": "https://logs1.blob.core.windows.net/vhds/a.vhd"}`},
		updated: newStringPair("https://logs1.blob.core.windows.net/vhds/b.vhd")},
	{option: "incremental", field: getField("properties.incremental"), onUpdate: assertDriftError, initial: truePair,
		updated: falsePair},
	{option: "os_type", field: getField("properties.osType"), onUpdate: assertUpdate,
		initial: valuePair{"linux", `"Linux"`}, updated: newStringPair("Windows")},
	{option: "sku.name", field: getField("sku.name"), onUpdate: assertUpdate,
		initial: newStringPair("Standard_ZRS"), updated: newStringPair("Premium_LRS")},
	{
		option:   "sku.tier",
		baseTask: "sku: {name: Premium_LRS}",
		field:    getField("sku.tier"),
		onUpdate: assertValidationError,
		initial:  newStringPair("Premium"),
		updated:  newStringPair("Standard"),
	},
}
