package options_test

import (
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const (
	gallery          = "$shared/Compute/galleries/gallery/images/"
	communityGallery = "/CommunityGalleries/public-1a2b/Images/"
	sharedGallery    = "/SharedGalleries/partner-3c4d/Images/"
)

func TestCreateAcceptsEveryImageFormat(t *testing.T) {
	t.Parallel()
	const (
		latest = `{"publisher": "Debian", "offer": "debian-12", "sku": "12-gen2", "version": "latest", "id": null}`
		pinned = `{"publisher": "Debian", "offer": "debian-12", "sku": "12-gen2", "version": "0.20240717.1811", "id": null}`
	)
	for name, form := range map[string]valuePair{
		"marketplace":                   {"{publisher: Debian, offer: debian-12, sku: 12-gen2, version: latest}", latest},
		"marketplace without a version": {"{publisher: Debian, offer: debian-12, sku: 12-gen2}", latest},
		"marketplace before an ID": {"{publisher: Debian, offer: debian-12, sku: 12-gen2, version: Latest, id: $rg/Compute/images/golden}",
			latest},
		"marketplace with a number": {"{publisher: OpenLogic, offer: CentOS, sku: 7.5, version: latest}",
			`{"sku": "7.5"}`},
		"marketplace from a fact": {"{publisher: Debian, offer: debian-12, sku: 12-gen2, version: latest, exact_version: '1'}",
			latest},
		"URN": {"Debian:debian-12:12-gen2:0.20240717.1811", pinned},
		"marketplace ID": {"/Subscriptions/" + armsim.Subscription +
			"/Providers/Microsoft.Compute/Locations/eastus/Publishers/Debian" +
			"/ArtifactTypes/VMImage/Offers/debian-12/Skus/12-gen2/Versions/0.20240717.1811", pinned},
		"name":                  {"golden", `{"id": "$rg/Compute/images/golden"}`},
		"name in another group": {"elsewhere", `{"id": "$shared/Compute/images/elsewhere"}`},
		"name and group":        {"{name: golden, resource_group: shared}", `{"id": "$shared/Compute/images/golden"}`},
		"managed ID":            {"$shared/Compute/images/golden", `{"id": "$shared/Compute/images/golden"}`},
		"gallery definition":    {"{id: " + gallery + "base}", `{"id": "` + gallery + `base", "exactVersion": "1.10.0"}`},
		"gallery version":       {gallery + "base/versions/1.2.0", `{"id": "` + gallery + `base/versions/1.2.0"}`},
		"gallery latest":        {gallery + "base/versions/latest", `{"exactVersion": "1.10.0"}`},
		"community definition": {communityGallery + "base",
			`{"communityGalleryImageId": "` + communityGallery + `base", "id": null}`},
		"community version in id": {"{id: " + communityGallery + "base/Versions/1.2.0}",
			`{"communityGalleryImageId": "` + communityGallery + `base/Versions/1.2.0", "id": null}`},
		"community latest": {"{community_gallery_image_id: " + communityGallery + "base/Versions/latest}",
			`{"exactVersion": "1.10.0"}`},
		"shared definition": {sharedGallery + "base",
			`{"sharedGalleryImageId": "` + sharedGallery + `base", "id": null}`},
		"shared version in id": {"{id: " + sharedGallery + "base/Versions/1.2.0}",
			`{"sharedGalleryImageId": "` + sharedGallery + `base/Versions/1.2.0", "id": null}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.addImage(armsim.Image{ID: "$shared/Compute/images/elsewhere"})
			task := f.mergeTasks(harness.Linux, "image: "+form.yaml)
			f.RequireConvergence(task)
			f.assertField(getStorageField("imageReference"), form.arm)
			// An update does not change the reference or report drift for it.
			f.assertNoDrift(f.RequireSuccess(task, "vm_size: Standard_D4s_v3"))
			f.assertField(getStorageField("imageReference"), form.arm)
		})
	}
}

// runForImageKinds runs test for each of kinds, with image stored as that kind and the task override that selects it.
func runForImageKinds(t *testing.T, image armsim.Image, kinds string, test func(f *fixture, imageTask map[string]any)) {
	t.Parallel()
	ids := map[string]string{
		"marketplace": "Contoso:appliance:one", "managed": "$rg/Compute/images/one",
		"gallery": gallery + "one", "community": communityGallery + "one", "shared": sharedGallery + "one",
	}
	for kind := range strings.FieldsSeq(kinds) {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			f, image := newFixture(t), image
			image.ID = ids[kind]
			f.addImage(image)
			if kind == "marketplace" {
				image.ID += ":latest"
			}
			test(f, f.mergeTasks("image: "+image.ID))
		})
	}
}

const allImageKinds = "marketplace managed gallery community shared"

func TestCreateInfersOSTypeFromImage(t *testing.T) {
	runForImageKinds(t, armsim.Image{Windows: true}, allImageKinds, func(f *fixture, image map[string]any) {
		f.RequireConvergence(harness.Windows, "os_type: null", image)
		f.assertField(getVMProperty("osProfile"),
			`{"windowsConfiguration": {"provisionVMAgent": true}, "linuxConfiguration": null}`)
	})
}

func TestCreateRequiresImagePlanAndTerms(t *testing.T) {
	const plan = "plan: {publisher: contoso, product: appliance, name: hourly}"
	purchase := &armsim.Plan{Publisher: "contoso", Product: "appliance", Name: "hourly"}
	runForImageKinds(t, armsim.Image{Plan: purchase}, "marketplace gallery community shared",
		func(f *fixture, image map[string]any) {
			// A gallery image has the terms of its source marketplace image.
			f.AddImage(armsim.Image{ID: "Contoso:appliance:origin", Plan: purchase})
			f.RequireValidationError(
				"plan: {name: hourly, product: appliance, publisher: contoso}",
				harness.Linux,
				image,
			)
			f.RequireValidationError("accept_terms: true", harness.Linux, image, plan)
			isTermsWrite := func(write armsim.Request) bool { return strings.HasSuffix(write.Path, "/agreements/current") }
			if !slices.ContainsFunc(f.RequireConvergence(harness.Linux, image, plan, "accept_terms: true").ListWrites(),
				isTermsWrite) {
				f.t.Error("the terms were not accepted")
			}
			f.assertField(getVMField("plan"), `{"publisher": "contoso", "product": "appliance", "name": "hourly"}`)
			if slices.ContainsFunc(f.RequireSuccess(harness.Linux, image, plan,
				"{name: second, accept_terms: true}").ListWrites(), isTermsWrite) {
				f.t.Error("the terms were accepted twice")
			}
		})
}

func TestSpecializedImageOmitsOSProfile(t *testing.T) {
	runForImageKinds(t, armsim.Image{Specialized: true}, "managed gallery community shared",
		func(f *fixture, image map[string]any) {
			f.RequireConvergence(fromDisk, image)
			f.assertField(getVMProperty("osProfile"), "null")
			f.assertMessage(f.RequireConvergence(harness.Linux, image, "name: second").GetString("warnings"),
				"admin_username … ssh_public_keys")
			f.assertField(fieldLocation{"$rg/Compute/virtualMachines/second", "properties.osProfile"}, "null")
		})
}

func TestCreateConfiguresImageDataDisk(t *testing.T) {
	runForImageKinds(t, armsim.Image{DataDisks: map[int]int{0: 16}}, "marketplace managed gallery",
		func(f *fixture, image map[string]any) {
			f.RequireConvergence(harness.Linux, image,
				"data_disks: [{lun: 0, disk_size_gb: 64, managed_disk_type: Premium_LRS}, {lun: 1, disk_size_gb: 8}]")
			f.assertField(getStorageField("dataDisks"),
				`[{"lun": 0, "createOption": "FromImage", "diskSizeGB": 64}, {"lun": 1, "createOption": "Empty"}]`)
		})
}

func TestRerunIgnoresDeletedImage(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "image: golden")
	f.RequireNoError(f.Delete(expandIDs("$rg/Compute/images/golden")))
	f.assertNoDrift(f.RequireNoChange(harness.Linux, "image: golden"))
}

func TestCreateAttachesExistingOSDisk(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"Linux", "Windows"} {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.putResource("$rg/Compute/disks/restored", strings.Replace(osDiskBody, "Linux", system, 1))
			const restored = "swap_os_disk: {os_disk_name: restored}"
			f.RequireConvergence(fromDisk, restored)
			f.assertField(
				getVMField("properties"),
				`{"osProfile": null, "storageProfile": {"imageReference": null, "osDisk": {
				"name": "restored", "createOption": "Attach", "osType": "`+system+`", "deleteOption": "Detach"}}}`,
			)
			f.assertMessage(f.RequireNoChange(restored, "short_hostname: other").GetString("drift"), "short_hostname")
			f.RequireConvergence(harness.Absent)
			f.assertExistence("$rg/Compute/disks/restored", true)
		})
	}
}

func TestExistingOSDiskOverridesImage(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	result := f.RequireConvergence(harness.Linux,
		"{swap_os_disk: {os_disk_name: boot1}, os_disk_size_gb: 64, managed_disk_type: Premium_LRS}")
	f.assertMessage(result.GetString("warnings"), "image … admin_username … managed_disk_type")
	f.assertField(getStorageField("imageReference"), "null")
	f.assertField(getDiskField("boot1", "properties.diskSizeGB"), "64")
	f.assertField(getDiskField("boot1", "sku.name"), `"Standard_LRS"`)
}
