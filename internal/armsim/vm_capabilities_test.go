package armsim

import "testing"

func TestCreateRejectsUnsupportedCombinations(t *testing.T) {
	f := newFixtureWithDependencies(t)
	f.AddImage(Image{ID: "p:o:trusted", SecurityType: "TrustedLaunch"})
	f.Configure(func(s *Settings) { s.UltraSSDZones, s.NICReservation = []string{"1"}, 0 })
	newImage := func(publisher, offer,
		sku string) Object {
		return Object{"publisher": publisher, "offer": offer, "sku": sku}
	}
	const ephemeralPath = osDiskPath + ".diffDiskSettings"
	for name, c := range map[string]rejectionCase{
		"Trusted Launch":      {"BadRequest", newObject(sizePath, "Standard_M8ms", securityPath, "TrustedLaunch")},
		"hibernation":         {"BadRequest", newObject(hibernatePath, true)},
		"Spot":                {"BadRequest", newObject(sizePath, "Standard_B2s", "properties.priority", "Spot")},
		"Ultra without zone":  {"BadRequest", newObject(ultraPath, true)},
		"Ultra in other zone": {"BadRequest", newObject(ultraPath, true, "zones", []any{"2"})},
		"x64 image on Arm64":  {"BadRequest", newObject(sizePath, "Standard_D2ps_v5")},
		"Arm64 image on x64":  {"BadRequest", newObject(imagePath+".sku", "server-arm64")},
		"image security type": {"BadRequest", newObject(imagePath, newImage("p", "o", "trusted"))},
		"image without NVMe": {"InvalidParameter",
			newObject(sizePath, "Standard_D2s_v6", imagePath, newImage("Debian", "debian-11", "11-gen2"))},
		"ephemeral disk size": {"NotSupported",
			newObject(ephemeralPath, Object{"option": "Local", "placement": "ResourceDisk"})},
		"memory above OS disk": {"OperationNotAllowed", newObject(sizePath, "Standard_D8s_v5", hibernatePath, true)},
		"hibernation with Trusted Launch": {"OperationNotAllowed",
			newObject(sizePath, "Standard_D2s_v5", hibernatePath, true, securityPath, "TrustedLaunch")},
	} {
		t.Run(name, func(t *testing.T) {
			f.t = t
			f.assertRejected(c.code, func() error { return f.createVM(c.body) })
		})
	}
	assertEqual(t, "Ultra in its zone", f.createVM(newObject(ultraPath, true, "zones", []any{"1"})), nil)
}

func TestNVMeConversionRequiresDiskSupportAndNoResourceDisk(t *testing.T) {
	f := newFixture(t)
	convert := func() error { return f.patchVM(newObject(sizePath, "Standard_D2s_v6", controllerPath, "NVMe")) }
	requireNoError(f.Post(testVM + "/deallocate"))
	f.assertRejected("OperationNotAllowed", convert)
	requireNoError(f.resizeVM("Standard_D2s_v5"))
	f.assertRejected("InvalidParameter", func() error { return f.resizeVM("Standard_D2s_v6") })
	requireValue(f.Patch(testDisk, newObject(diskControllersPath, "SCSI")))
	f.assertRejected("InvalidParameter", convert)
	requireValue(f.Patch(testDisk, newObject(diskControllersPath, "SCSI, NVMe")))
	assertEqual(t, "conversion", convert(), nil)
}

func TestPatchIgnoresNullReferenceAndRemovesNullID(t *testing.T) {
	f := newFixtureWithDependencies(t)
	requireNoError(f.patchVM(newObject(scaleSetPath+".id", ID("g", typeScaleSet, "near"))))
	vm := requireValue(f.Patch(testVM, `{"properties": {"virtualMachineScaleSet": null}}`))
	assertEqual(t, "member after null", hasValue(vm, scaleSetPath), true)
	vm = requireValue(f.Patch(testVM, `{"properties": {"virtualMachineScaleSet": {"id": null}}}`))
	assertEqual(t, "member after a null ID", hasValue(vm, scaleSetPath), false)
}

func TestDiskWithPurchasePlanRequiresPlan(t *testing.T) {
	f := newFixtureWithDependencies(t)
	plan, id := Object{"publisher": "p", "product": "o", "name": "n"}, DiskID("g", "licensed")
	requireValue(f.Put(id, newObject("location", "eastus", "properties.creationData.createOption", "Empty",
		diskSizePath, 30, "properties.osType", "Linux",
		diskPurchasePlanPath, plan)))
	body := newObject(
		"location",
		"eastus",
		sizePath,
		"Standard_D2s_v5",
		nicsPath,
		[]any{newReference(NICID("g", "spare"))},
		osDiskPath,
		newObject("createOption", "Attach", "osType", "Linux", entryDiskIDPath, id),
	)
	create := func() error {
		_, err := f.Put(VMID("g", "new"), body)
		return err
	}
	f.assertRejected("VMMarketplaceInvalidInput", create)
	body["plan"] = plan
	f.assertRejected("ResourcePurchaseValidationFailed", create)
}
