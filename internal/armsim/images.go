package armsim

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Image is a source image for VMs.
type Image struct {
	// ID is "Publisher:Offer:SKU", "/CommunityGalleries/G/Images/I", "/SharedGalleries/G/Images/I",
	// or the resource ID of a managed image or of a gallery's image definition.
	ID string
	// Versions defaults to 1.0.0.
	Versions    []string
	Windows     bool
	Specialized bool
	// Gen1 images cannot use Trusted Launch or NVMe.
	Gen1  bool
	Arm64 bool
	// SCSIOnly images have no NVMe driver. A managed image never declares one.
	SCSIOnly bool
	// NoHibernation images declare that they cannot hibernate.
	NoHibernation bool
	// SecurityType is the image's feature of that name, such as TrustedLaunch or TrustedLaunchSupported.
	SecurityType string
	// SizeGB defaults to 30, or 127 for Windows.
	SizeGB int `yaml:"size_gb"`
	// DataDisks maps the LUN of each data disk in the image to its size in GB.
	DataDisks map[int]int `yaml:"data_disks"`
	Plan      *Plan
}

// Plan is the purchase plan of a marketplace image.
type Plan struct{ Publisher, Product, Name string }

func (p *Plan) toObject() Object {
	return Object{"publisher": p.Publisher, "product": p.Product, "name": p.Name}
}

func buildMarketplace() map[string]Image {
	ubuntu := []string{"22.04.202309080", "22.04.202408010"}
	windows := []string{"20348.2159.231202", "20348.2655.240810"}
	const server = "MicrosoftWindowsServer:WindowsServer:"
	catalog := map[string]Image{}
	for _, image := range []Image{
		{ID: "Canonical:UbuntuServer:18.04-LTS", Versions: []string{"18.04.202306070", "18.04.202401161"}, Gen1: true},
		{ID: "Canonical:0001-com-ubuntu-server-focal:20_04-lts", Versions: []string{"20.04.202408010"}, Gen1: true},
		{ID: "Canonical:0001-com-ubuntu-server-focal:20_04-lts-gen2", Versions: []string{"20.04.202408010"}},
		{ID: "Canonical:0001-com-ubuntu-server-jammy:22_04-lts", Versions: ubuntu, Gen1: true},
		{ID: "Canonical:0001-com-ubuntu-server-jammy:22_04-lts-gen2", Versions: ubuntu},
		{ID: "Canonical:0001-com-ubuntu-confidential-vm-jammy:22_04-lts-cvm", Versions: ubuntu},
		{ID: "Canonical:ubuntu-24_04-lts:server", Versions: []string{"24.04.202404230", "24.04.202409120"}},
		{ID: "Canonical:ubuntu-24_04-lts:server-arm64", Versions: []string{"24.04.202409120"}, Arm64: true},
		{ID: "Debian:debian-10:10", Versions: []string{"0.20240430.1733"}, Gen1: true},
		{ID: "Debian:debian-11:11-gen2", Versions: []string{"0.20240717.1811"}, SCSIOnly: true},
		{ID: "Debian:debian-12:12", Versions: []string{"0.20240901.1857"}, Gen1: true},
		{ID: "Debian:debian-12:12-gen2", Versions: []string{"0.20240717.1811", "0.20240901.1857"}},
		{ID: "OpenLogic:CentOS:7.5", Versions: []string{"7.5.201808150"}, Gen1: true},
		{ID: "RedHat:RHEL:8-lvm-gen2", Versions: []string{"8.9.2024040517", "8.10.2024060517"}, SizeGB: 64},
		{ID: "RedHat:RHEL:9-lvm-gen2", Versions: []string{"9.4.2024081415"}, SizeGB: 64},
		{ID: "SUSE:sles-15-sp5:gen2", Versions: []string{"2024.08.08"}},
		{ID: server + "2019-Datacenter", Versions: []string{"17763.6189.240811"}, Windows: true, Gen1: true},
		{ID: server + "2022-datacenter", Versions: windows, Windows: true, Gen1: true},
		{ID: server + "2022-datacenter-g2", Versions: windows, Windows: true},
		{ID: server + "2022-datacenter-smalldisk-g2", Versions: windows, Windows: true, SizeGB: 30},
		{ID: server + "2022-datacenter-azure-edition", Versions: windows, Windows: true},
		{ID: server + "2022-datacenter-azure-edition-core", Versions: windows, Windows: true},
		{ID: server + "2022-datacenter-azure-edition-hotpatch", Versions: windows, Windows: true},
		{ID: server + "2025-datacenter-azure-edition", Versions: []string{"26100.2314.241107"}, Windows: true},
		{
			ID: "fortinet:fortinet_fortigate-vm_v5:fortinet_fg-vm_payg", Versions: []string{"5.6.5"}, Gen1: true, SizeGB: 2,
			Plan: &Plan{"fortinet", "fortinet_fortigate-vm_v5", "fortinet_fg-vm_payg"},
		},
	} {
		catalog[toKey(image.ID)] = image
	}
	return catalog
}

func (i Image) getOSType() string     { return selectValue(i.Windows, "Windows", "Linux") }
func (i Image) getOSState() string    { return selectValue(i.Specialized, "Specialized", "Generalized") }
func (i Image) getGeneration() string { return selectValue(i.Gen1, "V1", "V2") }
func (i Image) getDiskSize() int      { return cmp.Or(i.SizeGB, selectValue(i.Windows, 127, 30)) }

func (i Image) getArchitecture() string { return selectValue(i.Arm64, "Arm64", "x64") }
func (i Image) getControllerTypes() string {
	return selectValue(i.SCSIOnly || i.Gen1, "SCSI", "SCSI, NVMe")
}

// listFeatures returns the features of an image version or definition.
func (i Image) listFeatures() []any {
	features := Object{"DiskControllerTypes": i.getControllerTypes(), "IsHibernateSupported": !i.NoHibernation}
	if i.SecurityType != "" {
		features["SecurityType"] = i.SecurityType
	}
	return formatCapabilities(features)
}

func selectValue[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// resolveVersion returns the version that name, which may be "latest", selects, or "" if there is none.
func (i Image) resolveVersion(name string) string {
	if strings.EqualFold(name, "latest") && len(i.Versions) > 0 {
		return slices.MaxFunc(i.Versions, compareVersions)
	}
	return selectValue(slices.Contains(i.Versions, name), name, "")
}

func compareVersions(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(x, y string) int {
		m, _ := strconv.Atoi(x)
		n, _ := strconv.Atoi(y)
		return cmp.Compare(m, n)
	})
}

func listImageRoutes() []route {
	const (
		versions  = computeRegionPattern + "publishers/*/artifacttypes/vmimage/offers/*/skus/*/versions"
		agreement = "subscriptions/*/providers/Microsoft.MarketplaceOrdering/offerTypes/virtualmachine" +
			"/publishers/*/offers/*/plans/*/agreements/current"
		agreementPermission = "Microsoft.MarketplaceOrdering/offerTypes/publishers/offers/plans/agreements/"
	)
	return []route{
		{"GET", versions, "", (*Server).listImageVersions},
		{"GET", versions + "/*", "", (*Server).getImageVersion},
		{"GET", computeRegionPattern + "*/*/images/*", "", (*Server).getSharedImage},
		{"GET", computeRegionPattern + "*/*/images/*/versions", "", (*Server).listSharedVersions},
		{"GET", computeRegionPattern + "*/*/images/*/versions/*", "", (*Server).getSharedVersion},
		{"GET", agreement, agreementPermission + "read", (*Server).getAgreement},
		{"PUT", agreement, agreementPermission + "write", (*Server).putAgreement},
	}
}

func formatPlatformImageID(subscription, region string, image Image, version string) string {
	segments := strings.Split(image.ID, ":")
	return "/Subscriptions/" + subscription + "/Providers/Microsoft.Compute/Locations/" + region + "/Publishers/" + segments[0] +
		"/ArtifactTypes/VMImage/Offers/" + segments[1] + "/Skus/" + segments[2] + "/Versions/" + version
}

func (s *Server) findPlatformImage(args []string) (Image, error) {
	image, found := s.images[toKey(strings.Join(args[2:5], ":"))]
	if !found {
		return image, newNotFound("NotFound", "Artifact: VMImage was not found.")
	}
	return image, validateRegion(normalizeRegion(args[1]))
}

func buildVersionSummary(args []string, image Image, version string) Object {
	return Object{"name": version, "location": args[1], "id": formatPlatformImageID(args[0], args[1], image, version)}
}

// listImageVersions sorts by name as a string, as Azure does, so the last version is not always the newest.
func (s *Server) listImageVersions(c *call, args []string) (Response, error) {
	image, err := s.findPlatformImage(args)
	if err != nil {
		return Response{}, err
	}
	versions := slices.Sorted(slices.Values(image.Versions))
	if strings.HasSuffix(c.query.Get("$orderby"), "desc") {
		slices.Reverse(versions)
	}
	if top, err := strconv.ParseUint(c.query.Get("$top"), 10, 16); err == nil {
		versions = versions[:min(int(top), len(versions))]
	}
	list := []any{}
	for _, version := range versions {
		list = append(list, buildVersionSummary(args, image, version))
	}
	return respondOK(list)
}

func (s *Server) getImageVersion(_ *call, args []string) (Response, error) {
	image, err := s.findPlatformImage(args)
	if err != nil {
		return Response{}, err
	}
	if !slices.Contains(image.Versions, args[5]) {
		return Response{}, newNotFound("NotFound", "Artifact: VMImage was not found.")
	}
	body := buildVersionSummary(args, image, args[5])
	body["properties"] = Object{
		"hyperVGeneration": image.getGeneration(), "architecture": image.getArchitecture(),
		"features": image.listFeatures(), "replicaType": "Unmanaged",
		"disallowed":                   Object{"vmDiskType": "None"},
		"automaticOSUpgradeProperties": Object{"automaticOSUpgradeSupported": false},
		"imageDeprecationStatus":       Object{"imageState": "Active"},
		"osDiskImage": Object{"operatingSystem": image.getOSType(), "sizeInGb": float64(image.getDiskSize()),
			"sizeInBytes": float64(image.getDiskSize()<<30 + 512)},
		"dataDiskImages": image.listDataDisks("sizeInGb"),
	}
	if image.Plan != nil {
		setValue(body, "properties.plan", image.Plan.toObject())
	}
	return respondOK(body)
}

func (i Image) listDataDisks(sizeField string) []any {
	list := []any{}
	for lun := range maxLUN + 1 {
		if size, found := i.DataDisks[lun]; found {
			list = append(list, Object{"lun": float64(lun), sizeField: float64(size)})
		}
	}
	return list
}

func formatAgreementKey(subscription string, plan Plan) string {
	return toKey(strings.Join([]string{subscription, plan.Publisher, plan.Product, plan.Name}, "/"))
}

func (s *Server) getAgreement(c *call, args []string) (Response, error) {
	plan := Plan{args[1], args[2], args[3]}
	var offered bool
	for _, image := range s.images {
		offered = offered || image.Plan != nil && isEquivalent(image.Plan.toObject(), plan.toObject())
	}
	if !offered {
		return Response{}, newBadRequest("BadRequest",
			"Offer with PublisherId: '%s' and OfferId: '%s' has no plan '%s'.", plan.Publisher, plan.Product, plan.Name)
	}
	s.serial++
	return respondOK(Object{"id": c.getPath(), "name": plan.Name, "type": "Microsoft.MarketplaceOrdering/offertypes",
		"properties": Object{
			"publisher": plan.Publisher, "product": plan.Product, "plan": plan.Name,
			"accepted":        s.agreements[formatAgreementKey(args[0], plan)],
			"licenseTextLink": s.URL + "/license", "privacyPolicyLink": s.URL + "/privacy",
			"retrieveDatetime": "2024-08-26T08:00:00Z",
			"signature":        deriveGUID(strconv.Itoa(s.serial)),
		}})
}

func (s *Server) putAgreement(c *call, args []string) (Response, error) {
	body, err := c.decodeBody()
	if err != nil {
		return Response{}, err
	}
	if !hasValue(body, "properties.signature") {
		return Response{}, newError(http.StatusBadRequest, "BadRequest",
			"The agreement has no signature. Read it, and send it back accepted.")
	}
	s.agreements[formatAgreementKey(args[0], Plan{args[1], args[2], args[3]})] = getBool(body, "properties.accepted")
	return s.getAgreement(c, args)
}
