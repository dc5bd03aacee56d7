package compute

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/virtualmachine"
)

const (
	communityKey = "communityGalleryImageId"
	sharedKey    = "sharedGalleryImageId"
)

var marketplaceKeys = []string{"publisher", "offer", "sku", "version"}

var imageOption = option.Option{
	Name: "image", Type: args.Raw, Path: virtualmachine.ImagePath, Mutability: option.CreateOnly, CustomPlanner: true,
	EncodeValue: encodeImage, CompareValues: matchesImage, FormatValue: formatImage,
	Help: "The source of the OS disk: a dictionary, the ID of an image of any kind, `PUBLISHER:OFFER:SKU:VERSION`, " +
		"or a managed image's name. " +
		"Used at creation only; a later difference is reported as `drift`.",
	Suboptions: []option.Option{
		{Name: "publisher", Help: "The publisher of a marketplace image."},
		{Name: "offer", Help: "Its offer."},
		{Name: "sku", Help: "Its SKU."},
		{
			Name: "version",
			Help: "Its version; `latest` unless given. `latest` is sent to Azure unchanged, and matches any version later.",
		},
		{Name: "community_gallery_image_id", Help: "`/CommunityGalleries/GALLERY/Images/IMAGE/Versions/VERSION`."},
		{Name: "shared_gallery_image_id", Help: "`/SharedGalleries/GALLERY/Images/IMAGE/Versions/VERSION`."},
		{Name: "name", Help: "The name of a managed image."},
		{Name: "resource_group",
			Help: "Its resource group. Unless given, the VM's group and then the subscription are searched."},
		{Name: "id", Help: "The ID of an image of any kind."},
	},
	IgnoreUnknown: true,
}

var (
	galleryImagePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`^(?i)/(Community|Shared)Galleries/(\w[\w.-]*)/Images/(\w[\w.-]*)(/Versions/\w[\w.-]*)?/?$`,
		)
	})
	marketplaceImagePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i)/Subscriptions/[^/]+/Providers/Microsoft\.Compute/Locations/[^/]+` +
			`/Publishers/([^/]+)/ArtifactTypes/VMImage/Offers/([^/]+)/Skus/([^/]+)/Versions/([^/]+)$`)
	})
)

// encodeImage returns ARM's image reference for value. For a managed image without
// a resource group it returns {"name": ...}, which searchImage resolves.
func encodeImage(value any, optionScope option.Scope) (any, error) {
	given, isDictionary := value.(args.Values)
	if !isDictionary {
		switch value.(type) {
		case string, json.Number:
			return parseImageString(strings.TrimSpace(arm.FormatScalar(value)), optionScope.BaseID)
		}
		return nil, errors.New("give a dictionary, an ID, PUBLISHER:OFFER:SKU:VERSION or a name")
	}
	if given.Has("publisher") && given.Has("offer") && given.Has("sku") {
		return newMarketplaceReference(given.GetString("publisher"), given.GetString("offer"), given.GetString("sku"),
			cmp.Or(given.GetString("version"), "latest"))
	}
	if id := cmp.Or(
		given.GetString("community_gallery_image_id"),
		given.GetString("shared_gallery_image_id"),
	); id != "" {
		return parseImageID(id)
	}
	switch {
	case given.Has("name") && given.Has("resource_group"):
		id, err := optionScope.BaseID.WithGroup(given.GetString("resource_group")).Resolve(arm.Image,
			given.GetString("name"))
		return arm.Doc{"id": id.String()}, err
	case given.Has("name"):
		return parseImageString(given.GetString("name"), optionScope.BaseID)
	case given.Has("id"):
		return parseImageID(given.GetString("id"))
	}
	return nil, errors.New("it names no image: give publisher, offer and sku together, or id, name, " +
		"community_gallery_image_id or shared_gallery_image_id")
}

func parseImageString(text string, localID arm.ID) (any, error) {
	if strings.HasPrefix(text, "/") {
		return parseImageID(text)
	}
	if urn := strings.Split(text, ":"); len(urn) == len(marketplaceKeys) {
		return newMarketplaceReference(urn...)
	}
	if strings.Contains(text, ":") {
		return nil, fmt.Errorf(
			"%q does not have the four parts of PUBLISHER:OFFER:SKU:VERSION; the version can be latest",
			text,
		)
	}
	return arm.Doc{"name": text}, localID.Sibling(arm.Image, text).Validate()
}

func parseImageID(text string) (any, error) {
	if match := galleryImagePattern().FindStringSubmatch(text); match != nil {
		if strings.EqualFold(match[1], "Community") {
			return arm.Doc{communityKey: text}, nil
		}
		return arm.Doc{sharedKey: text}, nil
	}
	if match := marketplaceImagePattern().FindStringSubmatch(text); match != nil {
		return newMarketplaceReference(match[1:]...)
	}
	id, err := arm.ParseID(text)
	if err != nil || !id.Is(arm.Image) && !id.Is(arm.GalleryImage) && !id.Is(arm.GalleryVersion) {
		return nil, fmt.Errorf(
			"%q is not the ID of a managed, gallery, community gallery or shared gallery image",
			text,
		)
	}
	return arm.Doc{"id": id.String()}, id.Validate()
}

func newMarketplaceReference(fields ...string) (any, error) {
	reference := arm.Doc{}
	for i, key := range marketplaceKeys {
		if err := arm.ValidateName("image "+key, fields[i]); err != nil {
			return nil, err
		}
		reference[key] = fields[i]
	}
	if arm.MatchesString(reference, "version", "latest") {
		reference["version"] = "latest"
	}
	return reference, nil
}

func getImageID(reference any) string {
	return cmp.Or(arm.GetString(reference, "id"), arm.GetString(reference, communityKey),
		arm.GetString(reference, sharedKey))
}

func matchesImage(desired, current any) bool {
	if name := arm.GetString(desired, "name"); name != "" {
		return strings.EqualFold(name, arm.GetLastSegment(getImageID(current)))
	}
	desiredName, desiredVersion := splitVersion(desired)
	currentName, currentVersion := splitVersion(current)
	return desiredName == currentName &&
		slices.Contains([]string{"", "latest", currentVersion, arm.GetString(current, "exactVersion")}, desiredVersion)
}

// splitVersion returns the image of reference without its version, and the version, in lower case.
func splitVersion(reference any) (name, version string) {
	if id := getImageID(reference); id != "" {
		name, version, _ = strings.Cut(strings.ToLower(strings.TrimSuffix(id, "/")), "/versions/")
		return name, version
	}
	urn := strings.ToLower(arm.FormatScalar(formatImage(reference)))
	return urn[:max(0, strings.LastIndex(urn, ":"))], strings.ToLower(arm.GetString(reference, "version"))
}

func formatImage(reference any) any {
	if text := cmp.Or(getImageID(reference), arm.GetString(reference, "name")); text != "" {
		return text
	}
	if arm.Get(reference, "publisher") == nil {
		return nil
	}
	urn := make([]string, len(marketplaceKeys))
	for i, key := range marketplaceKeys {
		urn[i] = arm.GetString(reference, key)
	}
	return strings.Join(urn, ":")
}
