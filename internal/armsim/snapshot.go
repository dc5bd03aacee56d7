package armsim

import "net/http"

// The operations on a snapshot.
const (
	WriteSnapshot  Operation = "WriteSnapshot"
	DeleteSnapshot Operation = "DeleteSnapshot"
)

const incrementalPath = "properties.incremental"

func newSnapshotKind() *kind {
	return &kind{
		name: typeSnapshot, newestVersion: diskVersion, writeStatus: http.StatusAccepted,
		createOperation: WriteSnapshot, updateOperation: WriteSnapshot, deleteOperation: DeleteSnapshot,
		prepare: prepareSnapshot, references: diskReferences,
	}
}

func prepareSnapshot(w *write) error {
	prepare := selectValue(w.isUpdate(), w.prepareSnapshotUpdate, w.prepareSnapshotSource)
	if err := runInOrder(prepare, w.prepareNetworkAccess); err != nil {
		return err
	}
	setDefaults(w.body, Object{skuNamePath: "Standard_LRS", incrementalPath: false, diskStatePath: "Unattached"})
	if getBool(w.body, incrementalPath) && matchesString(w.body, skuNamePath, "Premium_LRS") {
		return newInvalidParameter(skuNamePath, "An incremental snapshot is stored on Standard storage.")
	}
	completeStorageFields(w.body)
	return nil
}

func (w *write) prepareSnapshotUpdate() error {
	for _, path := range inheritedPaths {
		setDefaults(w.body, Object{path: cloneValue(getValue(w.current, path))})
	}
	copyPaths(w.body, w.current, "properties.incrementalSnapshotFamilyId", completionPath)
	return w.prepareImmutableFields(incrementalPath, diskSizePath)
}

func (w *write) prepareSnapshotSource() error {
	switch getString(w.body, createOptionPath) {
	case "":
		return newMissingParameter("creationData")
	case "Import":
		return w.importBlob()
	case "Copy":
	default:
		return newInvalidValue("creationData.createOption")
	}
	source, err := w.copySource(typeDisk, typeSnapshot)
	if err != nil {
		return err
	}
	isProvisioned := hasProvisionedPerformance(getString(source, skuNamePath))
	switch {
	case getBool(w.body, incrementalPath):
		setValue(w.body, "properties.incrementalSnapshotFamilyId",
			deriveGUID("family"+getString(source, "properties.uniqueId")))
	case isProvisioned:
		return newNotAllowed("Only incremental snapshots are supported for disks of SKU %s.",
			getString(source, skuNamePath))
	}
	if isProvisioned {
		setValue(w.body, completionPath, 100)
	}
	return nil
}
