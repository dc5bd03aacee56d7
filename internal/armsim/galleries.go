package armsim

import (
	"cmp"
	"net/http"
	"strings"
)

// AddImage registers image. A managed or gallery image is stored in its group's region; a missing
// group is created in eastus. Other images are available in every region.
func (s *Server) AddImage(image Image) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if image.Versions == nil {
		image.Versions = []string{"1.0.0"}
	}
	switch id := parseID(image.ID); {
	case id == nil:
		s.images[toKey(image.ID)] = image
	case id.hasType(typeImage):
		s.seedResource(
			id,
			Object{"properties": Object{"hyperVGeneration": image.getGeneration(), "storageProfile": Object{
				"osDisk": Object{"osType": image.getOSType(), "osState": image.getOSState(),
					"diskSizeGB": float64(image.getDiskSize())},
				"dataDisks": image.listDataDisks("diskSizeGB"),
			}}},
		)
	default:
		s.seedResource(id.getParent(), Object{})
		s.seedResource(id, Object{"properties": image.buildDefinition()})
		for _, version := range image.Versions {
			s.seedResource(parseID(image.ID+"/versions/"+version), Object{"properties": Object{"storageProfile": Object{
				"osDiskImage":    Object{"sizeInGB": float64(image.getDiskSize())},
				"dataDiskImages": image.listDataDisks("sizeInGB"),
			}}})
		}
	}
}

func (i Image) buildDefinition() Object {
	properties := Object{
		"osType": i.getOSType(), "osState": i.getOSState(), "hyperVGeneration": i.getGeneration(),
		"architecture": i.getArchitecture(), "features": i.listFeatures(), "recommended": Object{},
		"identifier": Object{"publisher": "", "offer": "", "sku": ""},
	}
	if i.Plan != nil {
		properties["purchasePlan"] = i.Plan.toObject()
	}
	return properties
}

// findSharedImage returns the community or shared image that the route's args name.
func (s *Server) findSharedImage(args []string) (Image, error) {
	image, found := s.images[toKey("/"+args[2]+"/"+args[3]+"/Images/"+args[4])]
	if !found {
		return image, newNotFound("NotFound", "The image '%s' was not found in gallery '%s'.", args[4], args[3])
	}
	return image, nil
}

func (s *Server) getSharedImage(_ *call, args []string) (Response, error) {
	image, err := s.findSharedImage(args)
	properties := image.buildDefinition()
	if strings.EqualFold(args[2], "communityGalleries") {
		properties["disclaimer"] = "https://aka.ms/community-gallery-disclaimer"
	}
	return Response{Status: http.StatusOK, Body: Object{"name": args[4], "location": args[1],
		"identifier": Object{"uniqueId": image.ID}, "properties": properties}}, err
}

func buildSharedVersion(image Image, region, version string) Object {
	return Object{
		"name": version, "location": region, "identifier": Object{"uniqueId": image.ID + "/Versions/" + version},
		"properties": Object{"excludeFromLatest": false, "storageProfile": Object{
			"osDiskImage":    Object{"diskSizeGB": float64(image.getDiskSize())},
			"dataDiskImages": image.listDataDisks("diskSizeGB"),
		}},
	}
}

func (s *Server) listSharedVersions(_ *call, args []string) (Response, error) {
	image, err := s.findSharedImage(args)
	value := []any{}
	for _, version := range image.Versions {
		value = append(value, buildSharedVersion(image, args[1], version))
	}
	return Response{Status: http.StatusOK, Body: Object{"value": value}}, err
}

func (s *Server) getSharedVersion(_ *call, args []string) (Response, error) {
	image, err := s.findSharedImage(args)
	if err == nil && image.resolveVersion(args[5]) == "" {
		err = newNotFound("NotFound", "The image version '%s' was not found.", args[5])
	}
	return Response{Status: http.StatusOK, Body: buildSharedVersion(image, args[1], image.resolveVersion(args[5]))}, err
}

// resolveImage returns the image that reference names, and sets reference's exactVersion.
func (w *write) resolveImage(reference Object) (Image, error) {
	name := getString(reference, "publisher") + ":" + getString(reference, "offer") + ":" + getString(reference, "sku")
	version := getString(reference, "version")
	notFoundError := newNotFound("PlatformImageNotFound",
		"The platform image '%s:%s' is not available. Verify that all fields in the storage profile are correct.", name,
		version)
	var forms int
	for _, field := range []string{"publisher", "id", "communityGalleryImageId", "sharedGalleryImageId"} {
		forms += selectValue(getString(reference, field) != "", 1, 0)
	}
	shared := cmp.Or(getString(reference, "communityGalleryImageId"), getString(reference, "sharedGalleryImageId"))
	switch {
	case forms != 1:
		return Image{}, newInvalidValue("imageReference")
	case hasValue(reference, "id"):
		return w.resolveStoredImage(reference)
	case shared != "":
		if !hasPrefixFold(shared,
			selectValue(hasValue(reference, "sharedGalleryImageId"), "/SharedGalleries/", "/CommunityGalleries/")) {
			return Image{}, newInvalidValue("imageReference")
		}
		name, version, _ = strings.Cut(toKey(shared), "/versions/")
		version, notFoundError = cmp.Or(version, "latest"), newGalleryImageNotFound(shared, w.getLocation())
	case version == "":
		return Image{}, newMissingParameter("imageReference.version")
	}
	image := w.server.images[toKey(name)]
	if image.resolveVersion(version) == "" {
		return image, notFoundError.withTarget("imageReference")
	}
	reference["exactVersion"] = image.resolveVersion(version)
	return image, nil
}

func newGalleryImageNotFound(id, region string) *Error {
	return newNotFound("GalleryImageNotFound", "The gallery image %s is not available in %s region. Please contact "+
		"image owner to replicate to this region, or change your requested region.", id, region)
}

func (w *write) resolveStoredImage(reference Object) (Image, error) {
	id := parseID(getString(reference, "id"))
	switch {
	case id.hasType(typeImageVersion):
		return w.resolveGalleryImage(reference, id.getParent(), id.getName())
	case id.hasType(typeGalleryImage):
		return w.resolveGalleryImage(reference, id, "latest")
	case !id.hasType(typeImage):
		return Image{}, newInvalidValue("imageReference.id")
	}
	r := w.server.findResource(id.String())
	if r == nil || r.getLocation() != w.getLocation() {
		return Image{}, newNotFound("NotFound", "The Image '%s' cannot be found in '%s' region.", id, w.getLocation())
	}
	return Image{
		ID: id.String(), Windows: matchesString(r.body, osDiskPath+".osType", "Windows"),
		Specialized: matchesString(r.body, osDiskPath+".osState", "Specialized"),
		Gen1:        !matchesString(r.body, "properties.hyperVGeneration", "V2"),
		SizeGB:      getInt(r.body, osDiskPath+".diskSizeGB"),
		SCSIOnly:    true, NoHibernation: true,
		DataDisks: indexSizesByLUN(getObjects(r.body, dataDisksPath), "diskSizeGB"),
	}, w.call.authorizeLinked(typeImage+"/read", id.String())
}

func (w *write) resolveGalleryImage(reference Object, id resourceID, version string) (Image, error) {
	definition := getObject(w.server.findBody(id.String()), "properties")
	getFeature := func(name string) string {
		return getString(findObject(getObjects(definition, "features"), "name", name), "value")
	}
	image := Image{
		ID: id.String(), Windows: matchesString(definition, "osType", "Windows"),
		Specialized:   matchesString(definition, "osState", "Specialized"),
		Gen1:          !matchesString(definition, "hyperVGeneration", "V2"),
		Arm64:         matchesString(definition, "architecture", "Arm64"),
		SCSIOnly:      !strings.Contains(toKey(getFeature("DiskControllerTypes")), "nvme"),
		NoHibernation: !strings.EqualFold(getFeature("IsHibernateSupported"), "True"),
		SecurityType:  getFeature("SecurityType"),
	}
	for _, member := range w.server.lists[id.toKey()+"/versions"] {
		r := w.server.resources[member]
		replicated := r.getLocation() == w.getLocation()
		for _, target := range getObjects(r.body, "properties.publishingProfile.targetRegions") {
			replicated = replicated || normalizeRegion(getString(target, "name")) == w.getLocation()
		}
		if replicated &&
			(r.id.getName() == version || !getBool(r.body, "properties.publishingProfile.excludeFromLatest")) {
			image.Versions = append(image.Versions, r.id.getName())
		}
	}
	version = image.resolveVersion(version)
	if version == "" {
		return image, newGalleryImageNotFound(getString(reference, "id"), w.getLocation())
	}
	if plan := getObject(definition, "purchasePlan"); plan != nil {
		image.Plan = &Plan{getString(plan, "publisher"), getString(plan, "product"), getString(plan, "name")}
	}
	storage := getObject(w.server.findBody(image.ID+"/versions/"+version), "properties.storageProfile")
	image.SizeGB, image.DataDisks = getInt(storage, "osDiskImage.sizeInGB"),
		indexSizesByLUN(getObjects(storage, "dataDiskImages"), "sizeInGB")
	reference["exactVersion"] = version
	return image, w.call.authorizeLinked(typeImageVersion+"/read", image.ID+"/versions/"+version)
}

func indexSizesByLUN(disks []Object, sizeField string) map[int]int {
	byLUN := map[int]int{}
	for _, disk := range disks {
		byLUN[getInt(disk, "lun")] = getInt(disk, sizeField)
	}
	return byLUN
}

func (w *write) validatePlan(image Image) error {
	plan := getObject(w.body, "plan")
	newPlanError := func(message string) error {
		return newBadRequest("VMMarketplaceInvalidInput", "%s VM: '%s'.", message, w.id)
	}
	switch {
	case image.Plan == nil && plan == nil:
		return nil
	case image.Plan == nil:
		return newPlanError("Plan information was given for an image that is not sold in the Marketplace.")
	case plan == nil:
		return newPlanError(
			"Creating a virtual machine from Marketplace image requires Plan information in the request.",
		)
	case !matchesString(plan, "name", image.Plan.Name) || !matchesString(plan, "product", image.Plan.Product) ||
		!matchesString(plan, "publisher", image.Plan.Publisher):
		return newPlanError("The Plan information in the request does not match the Plan information of the image.")
	case !w.server.agreements[formatAgreementKey(w.id.getSubscription(), *image.Plan)]:
		return newBadRequest("ResourcePurchaseValidationFailed", "User failed validation to purchase resources. "+
			"Error message: 'You have not accepted the legal terms on this subscription: '%s' for this plan.'",
			w.id.getSubscription())
	}
	return nil
}
