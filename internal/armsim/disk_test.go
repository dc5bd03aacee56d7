package armsim

import (
	"testing"

	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
)

// newDisk returns the body of an empty disk of 64 GB, with the given paths and values.
func newDisk(pairs ...any) Object {
	return mergePatch(newObject("location", "eastus", diskSizePath, 64, createOptionPath, "Empty"), newObject(pairs...))
}

func newCopy(sourceID string, pairs ...any) Object {
	body := newObject("location", "eastus", createOptionPath, "Copy", creationDataPath+".sourceResourceId", sourceID)
	return mergePatch(body, newObject(pairs...))
}

func newAttachEntry(lun int, diskID string, pairs ...any) Object {
	return mergePatch(newObject("lun", lun, "createOption", "Attach", entryDiskIDPath, diskID), newObject(pairs...))
}

func (f *fixture) assertPatchRejected(code, id string, pairs ...any) {
	f.t.Helper()
	f.assertRejected(code, func() error {
		_, err := f.Patch(id, newObject(pairs...))
		return err
	})
}

func TestDiskCreateRejectsInvalidSettings(t *testing.T) {
	f := newFixture(t)
	premiumV2 := func(pairs ...any) Object {
		return newDisk(append(pairs, skuNamePath, premiumV2SKU, "zones",
			[]any{"1"})...)
	}
	for label, c := range map[string]rejectionCase{
		"tier of a standard disk":  {"InvalidParameter", newDisk(tierPath, "P10")},
		"tier below the baseline":  {"InvalidParameter", newDisk(skuNamePath, "Premium_LRS", tierPath, "P4")},
		"P60 on a small disk":      {"InvalidParameter", newDisk(skuNamePath, "Premium_LRS", tierPath, "P60")},
		"shared HDD":               {"InvalidParameter", newDisk(maxSharesPath, 2)},
		"too many shares":          {"InvalidParameter", newDisk(skuNamePath, "Premium_LRS", maxSharesPath, 4)},
		"IOPS above the size's":    {"InvalidParameter", premiumV2(iopsPath, 32001)},
		"throughput above IOPS/4":  {"InvalidParameter", premiumV2(mbpsPath, 751)},
		"private without access":   {"InvalidParameter", newDisk(accessPolicyPath, "AllowPrivate")},
		"4096-byte sectors on HDD": {"InvalidParameter", newDisk(sectorSizePath, 4096)},
		"small performance plus":   {"InvalidParameter", newDisk(creationDataPath+".performancePlus", true)},
		"import without a URI":     {"InvalidParameter", newDisk(createOptionPath, "Import")},
		"upload without a size":    {"InvalidParameter", newDisk(createOptionPath, "Upload")},
		"image without reference":  {"InvalidParameter", newDisk(createOptionPath, "FromImage")},
		"copy below the source":    {"BadRequest", newCopy(testDisk, diskSizePath, 8)},
		"copy to another region":   {"NotFound", newCopy(testDisk, "location", "westus")},
	} {
		t.Log(label)
		f.assertPutRejected(c.code, DiskID("g", "new"), c.body)
	}
}

func TestDiskTierFollowsSizeAndSKU(t *testing.T) {
	f, id := newFixture(t), DiskID("g", "data")
	requireValue(f.Put(id, newDisk(skuNamePath, "Premium_LRS", tierPath, "P15")))
	for _, step := range []struct {
		patch Object
		tier  string
		iops  int
	}{
		{newObject(diskSizePath, 128), "P15", 1100},
		{newObject(diskSizePath, 1024), "P30", 5000},
		{newObject(skuNamePath, "Standard_LRS"), "", 500},
	} {
		requireValue(f.Patch(id, step.patch))
		assertEqual(t, "tier", getString(requireValue(f.Get(id)), tierPath), step.tier)
		assertEqual(t, "IOPS", getInt(requireValue(f.Get(id)), iopsPath), step.iops)
	}
}

func TestAttachedSharedDiskRejectsChanges(t *testing.T) {
	f, id := newFixture(t), DiskID("g", "shared")
	requireValue(f.Put(id, newDisk(skuNamePath, "Premium_LRS", maxSharesPath, 2)))
	f.assertPatchRejected(
		"InvalidParameter",
		testVM,
		dataDisksPath,
		[]any{newAttachEntry(2, id, "caching", "ReadOnly")},
	)
	requireValue(f.Patch(testVM, newObject(dataDisksPath, []any{newAttachEntry(2, id)})))
	f.assertPatchRejected("OperationNotAllowed", id, tierPath, "P10")
	f.assertPatchRejected("Conflict", id, diskSizePath, 128)
	requireNoError(f.Post(testVM + "/deallocate"))
	requireValue(f.Patch(id, newObject(tierPath, "P10", diskSizePath, 128)))
	f.assertPatchRejected("OperationNotAllowed", id, maxSharesPath, 3)
}

func TestOlderSizeGrowsDataDiskOnlyWhileDeallocated(t *testing.T) {
	f, id := newFixture(t), DiskID("g", "old-datadisk-0")
	requireValue(f.AddVM(VM{Group: "g", Name: "old", Size: "Standard_D2_v3", Body: newObject(
		imagePath, newObject("publisher", "Debian", "offer", "debian-12", "sku", "12"),
		osDiskPath+"."+entrySKUPath, "Standard_LRS", dataDisksPath, []any{newDataDisk(0, "name", "old-datadisk-0")})}))
	f.assertPatchRejected("OperationNotAllowed", id, diskSizePath, 16)
	requireNoError(f.Post(VMID("g", "old") + "/deallocate"))
	requireValue(f.Patch(id, newObject(diskSizePath, 16)))
}

func TestPatchRejectsEchoedPerformanceFields(t *testing.T) {
	f, id := newFixture(t), DiskID("g", "ultra")
	requireValue(f.Put(id, newDisk(skuNamePath, ultraSKU, iopsPath, 4000)))
	requireNoError(f.Post(testVM + "/deallocate"))
	requireValue(f.Patch(testVM, newObject(ultraPath, true, dataDisksPath, []any{newAttachEntry(2, id)})))
	requireNoError(f.Post(testVM + "/start"))
	entries := getObjects(requireValue(f.Get(testVM)), dataDisksPath)
	assertEqual(t, "IOPS in the entry", getInt(entries[0], "diskIOPSReadWrite"), 4000)
	f.assertPatchRejected("PropertyChangeNotAllowed", testVM, dataDisksPath, toArray(entries))
	deletePaths(entries[0], entryPerformanceFields...)
	requireValue(f.Patch(testVM, newObject(dataDisksPath, toArray(entries))))
}

func TestAttachDetachDataDisksChangesOnlyNamedDisks(t *testing.T) {
	f := newFixture(t)
	send := func(request compute.AttachDetachDataDisksRequest) []*compute.DataDisk {
		return requireValue(
			waitForPoller(f.vms.BeginAttachDetachDataDisks(t.Context(), "g", "vm", request, nil)),
		).DataDisks
	}
	for index, name := range []string{"first", "second"} {
		requireValue(f.Put(DiskID("g", name), newDisk()))
		toAttach := []*compute.DataDisksToAttach{{DiskID: new(DiskID("g", name))}}
		assertEqual(
			t,
			"LUN",
			int(*send(compute.AttachDetachDataDisksRequest{DataDisksToAttach: toAttach})[index+2].Lun),
			index+2,
		)
	}
	toDetach := []*compute.DataDisksToDetach{{DiskID: new(DiskID("g", "first"))}}
	remaining := send(compute.AttachDetachDataDisksRequest{DataDisksToDetach: toDetach})
	assertEqual(t, "disk count", len(remaining), 3)
	assertEqual(t, "remaining disk", *remaining[2].Name, "second")
}

func TestSnapshotInheritsFromSourceAndKeepsIt(t *testing.T) {
	f, id, restoredID := newFixture(t), ID("g", typeSnapshot, "before"), DiskID("g", "restored")
	requireValue(f.Put(id, newCopy(testDisk, incrementalPath, true)))
	requireValue(f.Put(restoredID, newCopy(id)))
	assertEqual(t, "source", getString(requireValue(f.Get(id)), creationDataPath+".sourceUniqueId"),
		getString(requireValue(f.Get(testDisk)), "properties.uniqueId"))
	assertEqual(t, "OS type of the restored disk", getString(requireValue(f.Get(restoredID)), diskOSTypePath), "Linux")
	f.assertPutRejected("PropertyChangeNotAllowed", id, newCopy(restoredID, incrementalPath, true))
	f.assertPutRejected("PropertyChangeNotAllowed", id, newCopy(testDisk, incrementalPath, false))

	requireValue(f.Put(DiskID("g", "ultra"), newDisk(skuNamePath, ultraSKU)))
	f.assertPutRejected("OperationNotAllowed", ID("g", typeSnapshot, "full"), newCopy(DiskID("g", "ultra")))
}
