package compute

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// A BootSource is the image or disk that a new VM boots from. A zero field is unknown.
type BootSource struct {
	OS string
	// Specialized is true for a source that already has its accounts, and accepts no OS profile.
	Specialized bool
	// Attached is true for a disk.
	Attached bool
	// DataDisks maps the LUN of each of the image's data disks to its size in GiB. It is nil if they are unknown.
	DataDisks map[int]int

	reference                arm.Doc
	generation, architecture string
	osDiskGB                 int
	// controllers and securityTypes are the supported values, separated by commas.
	controllers, securityTypes     string
	cannotHibernate, isGeneralized bool
	// purchasePlan is the marketplace plan that the source requires.
	purchasePlan any
	// isPurchasePlanKnown is true if a nil purchasePlan means that the source accepts none.
	isPurchasePlanKnown bool
}

var specializedImage = option.Option{
	Name: "specialized_image", Type: args.Bool,
	Help: "Whether `image` is specialized, so that the VM is created without accounts and guest settings. It is " +
		"needed only if the image may not be read.",
}

var osTypeOption = option.Option{
	Name: "os_type", Choices: []string{virtualmachine.Linux, virtualmachine.Windows},
	Path: virtualmachine.OSDiskPath + ".osType", Mutability: option.CreateOnly,
	Help: "The operating system. Unless given, it is that of the image or disk, or else Linux.",
}

// FindDisk returns the description of the disk id, from which a new VM boots.
func FindDisk(p *scope.Planner, id arm.ID) BootSource {
	properties := arm.GetObject(p.Reader.GetResource(id), "properties")
	securityType, _, _ := strings.Cut(arm.GetString(properties, "securityProfile.securityType"), "_")
	return BootSource{
		OS: arm.GetString(properties, "osType"), Specialized: true, Attached: true,
		generation:    arm.GetString(properties, "hyperVGeneration"),
		architecture:  arm.GetString(properties, "supportedCapabilities.architecture"),
		securityTypes: parseSecurityTypes(securityType), purchasePlan: properties["purchasePlan"],
	}
}

// FindImage returns the description of a new VM's image.
func FindImage(p *scope.Planner) BootSource {
	source := readImage(p)
	source.inferFromOptions(p)
	if p.Values.GetBool(specializedImage.Name) {
		if source.isGeneralized {
			p.Builder.AddError("specialized_image is true, but image %s is generalized. Remove specialized_image, "+
				"and set admin_username.", formatImage(source.reference))
		}
		source.Specialized = true
	}
	return source
}

func readImage(p *scope.Planner) BootSource {
	setting, given := imageOption.BuildSetting(p.Values, "", nil, p.GetScope(p.ID))
	source := BootSource{}
	source.reference, _ = setting.Desired.(arm.Doc)
	if !given || p.Location == "" {
		return source
	}
	locationPath := getLocationPath(p)
	if name := arm.GetString(source.reference, "name"); name != "" {
		source.reference = arm.Doc{"id": searchImage(p, name).String()}
	}
	switch id := getImageID(source.reference); {
	case id == "":
		source.readMarketplace(p, locationPath)
	case arm.IsID(id):
		source.readStoredImage(p, arm.ParseIDOrZero(id))
	default:
		match := galleryImagePattern().FindStringSubmatch(id)
		path := locationPath + "/" + strings.ToLower(match[1]) + "Galleries/" + match[2] + "/images/" + match[3]
		request := cache.Request{Path: path}
		source.readDefinition(p.Reader.GetBody(request))
		if version := arm.GetLastSegment(match[4]); version != "" && !strings.EqualFold(version, "latest") {
			request.Path += "/versions/" + version
			source.readVersion(p.Reader.GetBody(request))
		}
		if p.Reader.GetResponse(request).Status == cache.NotFound {
			p.Builder.AddError("image: %s was not found in %s. Check its gallery, name and version.", id, p.Location)
		}
	}
	return source
}

// searchImage returns the ID of the managed image name in the VM's group, or else in the subscription.
func searchImage(p *scope.Planner, name string) arm.ID {
	localID := p.ID.Sibling(arm.Image, name)
	if !p.Reader.IsMissing(localID) {
		return localID
	}
	var found []arm.ID
	for _, id := range p.Reader.GetResponse(cache.NewListRequest(arm.ID{Subscription: localID.Subscription,
		Type: arm.Image}.GetListPath())).IDs {
		if strings.EqualFold(id.Name, name) &&
			arm.NormalizeLocation(arm.GetString(p.Reader.GetResource(id), "location")) == p.Location {
			found = append(found, id)
		}
	}
	if len(found) > 1 {
		p.Builder.AddWarning(
			"image: %d resource groups have an image %s; using that of %s. Set image.resource_group to choose.",
			len(found),
			name,
			found[0].Group,
		)
	}
	return append(found, localID)[0]
}

func (s *BootSource) readStoredImage(p *scope.Planner, id arm.ID) {
	if id.Is(arm.Image) {
		disk := arm.Get(p.ValidateReference("image", id), "properties.storageProfile.osDisk")
		s.readOS(disk)
		if disk != nil {
			s.controllers, s.architecture = virtualmachine.SCSI, "x64" // A managed image has no features.
		}
		s.generation = arm.GetString(p.Reader.GetResource(id), "properties.hyperVGeneration")
		s.readDisks(disk, arm.Get(p.Reader.GetResource(id), virtualmachine.DataDisksPath))
		return
	}
	definition := id
	if id.Is(arm.GalleryVersion) {
		definition = id.Parent()
	}
	s.readDefinition(p.ValidateReference("image", definition))
	if id.Is(arm.GalleryVersion) && !strings.EqualFold(arm.GetLastSegment(id.Name), "latest") {
		s.readVersion(p.ValidateReference("image", id))
	} else if p.Values.Has("data_disks") || p.Values.Has("os_disk_size_gb") {
		s.readVersion(findNewestVersion(p, definition))
	}
}

// findNewestVersion returns the highest version of the gallery image definition that is not excluded from latest.
func findNewestVersion(p *scope.Planner, definition arm.ID) (newest arm.Doc) {
	var highest []int
	for _, id := range p.Reader.GetResponse(cache.NewListRequest(definition.String() + "/versions")).IDs {
		number, version := make([]int, 3), p.Reader.GetResource(id)
		_, err := fmt.Sscanf(arm.GetLastSegment(id.Name), "%d.%d.%d", &number[0], &number[1], &number[2])
		if err == nil && slices.Compare(number, highest) > 0 &&
			!arm.MatchesString(version, "properties.publishingProfile.excludeFromLatest", "true") {
			highest, newest = number, version
		}
	}
	return newest
}

// readOS reads the operating system and its state from doc.
func (s *BootSource) readOS(doc any) {
	s.OS = arm.GetString(doc, "osType")
	s.Specialized, s.isGeneralized = arm.MatchesString(doc, "osState", "Specialized"),
		arm.MatchesString(doc, "osState", "Generalized")
}

func (s *BootSource) readDefinition(definition arm.Doc) {
	properties := arm.GetObject(definition, "properties")
	s.readOS(properties)
	s.readFeatures(properties)
	s.purchasePlan = properties["purchasePlan"]
}

// readFeatures reads the properties of a marketplace version or a gallery definition. An unlisted feature is unsupported.
func (s *BootSource) readFeatures(properties arm.Doc) {
	if properties == nil {
		return
	}
	getFeature := func(name string) string {
		return arm.GetString(arm.ParsePath("features").Item("name", name).Get(properties), "value")
	}
	s.generation = arm.GetString(properties, "hyperVGeneration")
	s.architecture = arm.GetString(properties, "architecture")
	s.controllers = cmp.Or(getFeature("DiskControllerTypes"), virtualmachine.SCSI)
	s.securityTypes = parseSecurityTypes(getFeature("SecurityType"))
	s.cannotHibernate = !strings.EqualFold(getFeature("IsHibernateSupported"), "True")
}

// parseSecurityTypes returns the security types that feature allows a VM, or "" if it does not limit them.
func parseSecurityTypes(feature string) string {
	return map[string]string{
		"trustedlaunch": "TrustedLaunch", "confidentialvm": "ConfidentialVM",
		"trustedlaunchsupported": "Standard, TrustedLaunch",
	}[strings.ToLower(feature)]
}

func (s *BootSource) readVersion(version arm.Doc) {
	storage := arm.Get(version, "properties.storageProfile")
	s.readDisks(arm.Get(storage, "osDiskImage"), arm.Get(storage, "dataDiskImages"))
}

// readDisks reads the sizes of osDisk and dataDisks, whose key differs by kind of image.
func (s *BootSource) readDisks(osDisk, dataDisks any) {
	getSize := func(disk any) int {
		return int(cmp.Or(arm.GetNumber(disk, "diskSizeGB"), arm.GetNumber(disk, "sizeInGB"),
			arm.GetNumber(disk, "sizeInBytes")/(1<<30)))
	}
	s.osDiskGB = getSize(osDisk)
	disks, _ := dataDisks.([]any)
	if osDisk != nil || disks != nil {
		s.DataDisks = map[int]int{}
	}
	for _, disk := range disks {
		s.DataDisks[int(arm.GetNumber(disk, "lun"))] = getSize(disk)
	}
}

func (s *BootSource) readMarketplace(p *scope.Planner, locationPath string) {
	getField := func(key string) string { return arm.GetString(s.reference, key) }
	versions := locationPath + "/publishers/" + getField("publisher") + "/artifacttypes/vmimage/offers/" +
		getField("offer") + "/skus/" + getField("sku") + "/versions"
	version, missing := getField("version"), false
	if version == "latest" {
		newest, response := p.Reader.RunQuery(cache.Query[[]string]{
			Path: versions, Parameters: url.Values{"$top": {"1"}, "$orderby": {"name desc"}}, Reusable: true,
			AddItem: func(names *[]string, item json.RawMessage) {
				doc, _ := arm.Parse(item) // An item of another type has no name.
				*names = append(*names, arm.GetString(doc, "name"))
			},
		})
		missing = len(newest) == 0 && (response.Status == cache.Found || response.Status == cache.NotFound)
		if len(newest) > 0 {
			version = newest[0]
		}
	}
	if version != "latest" && arm.ValidateName("version", version) == nil {
		request := cache.Request{Path: versions + "/" + version}
		doc := p.Reader.GetBody(request)
		missing = p.Reader.GetResponse(request).Status == cache.NotFound
		s.OS = arm.GetString(doc, "properties.osDiskImage.operatingSystem")
		s.purchasePlan = arm.Get(doc, "properties.plan")
		s.isPurchasePlanKnown, s.isGeneralized = s.OS != "", s.OS != ""
		s.readFeatures(arm.GetObject(doc, "properties"))
		s.readDisks(arm.Get(doc, "properties.osDiskImage"), arm.Get(doc, "properties.dataDiskImages"))
	}
	if missing {
		p.Builder.AddError("image: the marketplace has no %s in %s. `az vm image list --all --location %[2]s "+
			"--publisher %s --offer %s -o table` lists the images.",
			formatImage(s.reference), p.Location, getField("publisher"), getField("offer"))
	}
}

// inferFromOptions infers the OS and its state from the task's options if check mode
// cannot read the image, because an earlier task has not created it or its group.
func (s *BootSource) inferFromOptions(p *scope.Planner) {
	if !p.CheckMode || s.OS != "" || s.reference == nil {
		return
	}
	s.Specialized = getImageID(s.reference) != "" && !p.Values.Has("admin_username")
	hasWindowsOption := slices.ContainsFunc([]string{"windows_config", "timezone", "winrm", "hotpatching_enabled",
		"additional_unattend_content"}, p.Values.Has) ||
		slices.Contains([]string{"AutomaticByOS", "Manual"}, p.Values.GetString("patch_mode"))
	if !p.Values.Has("os_type") && (hasWindowsOption ||
		strings.Contains(strings.ToLower(arm.FormatScalar(formatImage(s.reference))), "windows")) {
		s.OS = virtualmachine.Windows
	}
}

// ResolveOS returns the operating system of a new VM, and reports an os_type that contradicts the source.
func (s BootSource) ResolveOS(p *scope.Planner) string {
	given := p.Values.GetString("os_type")
	if given != "" && s.OS != "" && !strings.EqualFold(given, s.OS) {
		p.Builder.AddError("os_type is %s, but the image or disk has %s. Omit os_type, or correct it.", given, s.OS)
	}
	if strings.EqualFold(cmp.Or(given, s.OS), virtualmachine.Windows) {
		return virtualmachine.Windows
	}
	return virtualmachine.Linux
}

func planSource(p *scope.Planner, source BootSource) {
	if setting, given := imageOption.BuildSetting(p.Values, "", nil, p.GetScope(p.ID)); given {
		switch {
		case source.Attached:
			setting.SkipReason = "the VM boots from swap_os_disk"
		case p.IsCreating():
			setting.Desired = source.reference
		}
		p.ReconcileSettings(p.ID, setting)
	}
	if p.IsCreating() {
		validatePurchasePlan(p, source)
		if !p.Builder.HasErrors() {
			planTerms(p)
		}
	}
}
