package armsim

import (
	"cmp"
	"slices"
	"strings"
)

// APIVersions holds the newest API version that a cloud serves for each group of types. An empty field is no limit.
type APIVersions struct {
	Compute, Disks, Galleries, Network, Resources string
	// ErrorCode selects the rejection: NoRegisteredProviderFound (the default), InvalidResourceType or
	// InvalidApiVersionParameter.
	ErrorCode string
}

// The published API versions since 2023, of which a cloud serves those up to its newest.
var (
	computeVersions = []string{
		"2023-03-01", "2023-07-01", "2023-09-01", "2024-03-01", "2024-07-01", "2024-11-01", "2025-04-01", "2025-11-01",
		computeVersion,
	}
	diskVersions    = []string{"2023-01-02", "2023-04-02", "2023-10-02", "2024-03-02", "2025-01-02", diskVersion}
	galleryVersions = []string{"2023-07-03", "2024-03-03", "2025-03-03", galleryVersion}
	networkVersions = []string{
		"2023-09-01", "2023-11-01", "2024-01-01", "2024-03-01", "2024-05-01", "2024-07-01", "2024-10-01", "2025-01-01",
		"2025-03-01", networkVersion,
	}
	resourcesVersions = []string{"2023-07-01-preview", "2023-07-01", "2024-03-01", "2024-11-01", "2025-04-01"}
)

// listServed returns the versions of resourceType, such as "disks", in namespace, and the limit that applies to it.
func (v APIVersions) listServed(namespace, resourceType string) (served []string, newest string) {
	switch {
	case strings.EqualFold(namespace, "Microsoft.Network"):
		served, newest = networkVersions, v.Network
	case strings.EqualFold(namespace, "Microsoft.Resources"):
		served, newest = resourcesVersions, v.Resources
	case !strings.EqualFold(namespace, "Microsoft.Compute"):
	case containsFold([]string{"disks", "snapshots", "diskEncryptionSets", "diskAccesses"}, resourceType):
		served, newest = diskVersions, v.Disks
	case strings.HasSuffix(toKey(resourceType), "galleries"):
		served, newest = galleryVersions, v.Galleries
	default:
		served, newest = computeVersions, v.Compute
	}
	isNewer := func(version string) bool { return newest != "" && version > newest }
	return slices.DeleteFunc(slices.Clone(served), isNewer), newest
}

// parseProviderType returns the namespace and the type, as a provider's manifest names it, that segments address.
// location is set for a regional path.
func parseProviderType(segments []string) (namespace, resourceType, location string) {
	namespace, resourceType = "Microsoft.Resources", "resourceGroups"
	for index := 2; index+2 < len(segments); index += 2 {
		if !strings.EqualFold(segments[index], "providers") || segments[index+2] == "register" {
			continue
		}
		namespace, resourceType = segments[index+1], segments[index+2]
		if strings.EqualFold(resourceType, "locations") && index+4 < len(segments) {
			resourceType, location = "locations/"+segments[index+4], segments[index+3]
		}
	}
	return namespace, resourceType, location
}

// validateServedVersion rejects a version that is newer than Settings.NewestVersions allows.
func (s *Server) validateServedVersion(c *call) error {
	limits, version := s.settings.NewestVersions, c.getAPIVersion()
	namespace, resourceType, location := parseProviderType(c.segments)
	served, newest := limits.listServed(namespace, resourceType)
	if newest == "" || version <= newest || isPoll(c) {
		return nil
	}
	switch {
	case limits.ErrorCode == "InvalidApiVersionParameter" || namespace == "Microsoft.Resources":
		own, _ := limits.listServed("Microsoft.Resources", "")
		return newBadRequest("InvalidApiVersionParameter",
			"The api-version '%s' is invalid. The supported versions are '%s'.",
			version, strings.Join(own, ","))
	case limits.ErrorCode == "InvalidResourceType":
		return newNotFound(limits.ErrorCode, "The resource type '%s' could not be found in the namespace '%s' for api "+
			"version '%s'. The supported api-versions are '%s'.", resourceType, namespace, version,
			strings.Join(served, ","))
	}
	// This error is regional, so a read of a missing resource, which has no region, is answered with 404 first.
	id := resourceID(c.segments)
	if c.method != "PUT" && len(id) >= topLevelSegments && location == "" &&
		s.findResource(id[:topLevelSegments].String()) == nil {
		return nil
	}
	return newBadRequest(
		"NoRegisteredProviderFound",
		"No registered resource provider found for location '%s' and API "+
			"version '%s' for type '%s'. The supported api-versions are '%s'. The supported locations are '%s'.",
		cmp.Or(location, "eastus"),
		version,
		resourceType,
		strings.Join(served, ", "),
		strings.Join(listSortedKeys(regions), ", "),
	)
}

// listManifestTypes returns the resourceTypes of the manifest of namespace.
func (s *Server) listManifestTypes(namespace string) []any {
	names := []string{"locations/vmSizes", "locations/publishers"}
	if !strings.EqualFold(namespace, "Microsoft.Compute") {
		names = nil
	}
	for _, key := range listSortedKeys(s.kinds) {
		if kindNamespace, name, _ := strings.Cut(s.kinds[key].name, "/"); strings.EqualFold(kindNamespace, namespace) {
			names = append(names, name)
		}
	}
	entries := []any{}
	for _, name := range names {
		served, _ := s.settings.NewestVersions.listServed(namespace, strings.Split(name, "/")[0])
		slices.Reverse(served)
		entries = append(entries, Object{"resourceType": name, "apiVersions": served})
	}
	return entries
}
