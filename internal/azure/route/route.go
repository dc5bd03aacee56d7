// Package route parses Resource Manager paths and selects their API versions.
package route

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// The providers with specific rules, in the lower case that a Route uses.
const (
	Compute   = "microsoft.compute"
	Network   = "microsoft.network"
	Resources = "microsoft.resources"
)

// The number of segments in the ID of a resource group and of a top-level resource.
const (
	GroupSegmentCount    = 4
	ResourceSegmentCount = 8
)

// apiVersions holds the preferred versions, by provider and kind, or by provider for all its other kinds.
// Compute's match the SDK. Network's is older than the SDK's, whose version makes new subnets private by default.
var apiVersions = map[string]string{
	Compute:                         "2026-04-01",
	Compute + "/disks":              "2026-03-02",
	Compute + "/diskaccesses":       "2026-03-02",
	Compute + "/diskencryptionsets": "2026-03-02",
	Compute + "/diskrestorepoints":  "2026-03-02",
	Compute + "/snapshots":          "2026-03-02",
	Compute + "/features":           "2021-07-01",
	Compute + "/galleries":          "2026-03-03",
	Compute + "/communitygalleries": "2026-03-03",
	Compute + "/sharedgalleries":    "2026-03-03",
	Compute + "/skus":               "2021-07-01",
	Network:                         "2025-03-01",
	Resources:                       "2025-04-01",
	Resources + "/subscriptions":    "2022-12-01",
	Resources + "/locations":        "2022-12-01",
	"microsoft.authorization":       "2020-05-01",
	"microsoft.devtestlab":          "2018-09-15",
	"microsoft.keyvault":            "2024-11-01",
	"microsoft.managedidentity":     "2024-11-30",
	"microsoft.marketplaceordering": "2021-01-01",
	"microsoft.storage":             "2025-01-01",
}

// A Route is the components of a path, in lower case. In
// /subscriptions/S/resourceGroups/G/providers/Microsoft.Compute/virtualMachines/V/start the Kind is virtualmachines,
// the Resource ends with V, and the Action is start.
type Route struct {
	Subscription, Provider, Kind string
	// Resource is "" for a list.
	Resource string
	Action   string
}

// Parse splits an unescaped path. Keywords and names alternate in it, so a resource that is named "providers" is not
// mistaken for the keyword.
func Parse(path string) Route {
	segments := strings.Split(strings.ToLower(strings.Trim(path, "/")), "/")
	r := Route{Provider: Resources}
	kind := 0
	for i := 2; i < len(segments); i += 2 {
		switch {
		case segments[i-2] == "providers" && segments[i] != "register":
			r.Provider, kind = segments[i-1], i
		case r.Provider == Resources && kind == 0, kind == i-2 && segments[kind] == "locations":
			kind = i
		}
	}
	r.Kind = segments[kind]
	if segments[0] == "subscriptions" && len(segments) > 1 {
		r.Subscription = segments[1]
	}
	if end := kind + 2; end <= len(segments) {
		r.Resource, r.Action = "/"+strings.Join(segments[:end], "/"), strings.Join(segments[end:], "/")
	}
	// This child type has the API versions of disks, not those of its parents.
	if r.Kind == "restorepointcollections" && strings.Contains(r.Action, "/diskrestorepoints/") {
		r.Kind = "diskrestorepoints"
	}
	return r
}

// GetResourceType returns the full type of the resource at path, such as
// "Microsoft.Network/virtualNetworks/subnets". It returns "" if path is not a resource or a resource group.
func GetResourceType(path string) string {
	segments := strings.Split(strings.Trim(path, "/"), "/")
	if len(segments) < 4 || len(segments)%2 != 0 || !strings.EqualFold(segments[2], "resourceGroups") {
		return ""
	}
	resourceType := "Microsoft.Resources/resourceGroups"
	for index := 4; index < len(segments); index += 2 {
		if strings.EqualFold(segments[index], "providers") {
			resourceType = segments[index+1]
		} else {
			resourceType += "/" + segments[index]
		}
	}
	return resourceType
}

// GetVersion returns the preferred API version of the route, or "" if its provider is not supported.
func (r Route) GetVersion() string {
	return cmp.Or(apiVersions[r.Provider+"/"+r.Kind], apiVersions[r.Provider])
}

// TruncatePath returns the first segmentCount segments of path.
func TruncatePath(path string, segmentCount int) string {
	segments := strings.Split(strings.TrimPrefix(path, "/"), "/")
	return "/" + strings.Join(segments[:min(segmentCount, len(segments))], "/")
}

// GetTargetPath returns the ID of the resource that a request to path acts on: path without the suffix of the tags
// API, an action or a child collection.
func GetTargetPath(path string) string {
	path = strings.TrimSuffix(path, "/providers/Microsoft.Resources/tags/default")
	return TruncatePath(path, strings.Count(path, "/")/2*2)
}

// IsVM reports whether the route is that of virtual machines, one or a list.
func (r Route) IsVM() bool { return r.Provider == Compute && r.Kind == "virtualmachines" }

// IsReadOnly reports whether a request with this method and unescaped path changes nothing in Azure.
func IsReadOnly(method, path string) bool {
	r := Parse(path)
	return method == http.MethodGet ||
		method == http.MethodPost && r.IsVM() && r.Action == "retrievebootdiagnosticsdata"
}

// BuildURL returns the URL of an unescaped path under endpoint, with query and the API version. It returns an error
// for a path with an empty or relative segment.
func BuildURL(endpoint, path string, query url.Values) (string, error) {
	segments := strings.Split(strings.TrimPrefix(path, "/"), "/")
	for i, segment := range segments {
		if segment == "" || segment == "." || segment == ".." {
			return "", fmt.Errorf(`%q is not a valid resource path: a segment is empty, "." or ".."`, path)
		}
		segments[i] = url.PathEscape(segment)
	}
	r := Parse(path)
	version := cmp.Or(query.Get("api-version"), r.GetVersion())
	if version == "" {
		return "", fmt.Errorf("%q belongs to the provider %s, which is not supported", path, r.Provider)
	}
	all := url.Values{}
	maps.Copy(all, query)
	all.Set("api-version", version)
	return endpoint + "/" + strings.Join(segments, "/") + "?" + strings.ReplaceAll(all.Encode(), "+", "%20"), nil
}
