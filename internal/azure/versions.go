package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/runcache"
	"azure_rm_vm/internal/azure/transport"
)

// maxVersionFallbacks bounds the fallbacks of one request. A region may serve none of the newest listed versions.
const maxVersionFallbacks = 4

// The components of the messages with which Resource Manager rejects an API version or a location.
var (
	locationPattern           = regexp.MustCompile(`(?i)location '([^']*)'`)
	supportedLocationsPattern = regexp.MustCompile(
		`(?i)(?:supported locations are|available regions[^']* is) '([^']*)'`,
	)
	supportedVersionsPattern = regexp.MustCompile(`(?i)supported (?:api-)?versions are '([^']*)'`)
	stableVersionPattern     = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
)

// IsVersionError reports whether err indicates that Azure does not serve the API version of the request.
func IsVersionError(err error) bool {
	return HasCode(err, "NoRegisteredProviderFound", "InvalidResourceType", "InvalidApiVersionParameter") &&
		!IsUnknownLocation(err)
}

// IsUnknownLocation reports whether err lists the supported locations, and the requested one is not among them.
func IsUnknownLocation(err error) bool {
	return hasReason(err, func(reason Detail) bool {
		requested := locationPattern.FindStringSubmatch(reason.Message)
		supported := splitList(supportedLocationsPattern, reason.Message)
		return requested != nil && len(supported) > 0 &&
			!slices.Contains(supported, arm.NormalizeLocation(requested[1]))
	})
}

// splitList returns the items, in lower case and without spaces, of the comma-separated list that the first group
// of pattern matches in message.
func splitList(pattern *regexp.Regexp, message string) []string {
	match := pattern.FindStringSubmatch(message)
	if match == nil {
		return nil
	}
	return strings.FieldsFunc(arm.NormalizeLocation(match[1]), func(r rune) bool { return r == ',' })
}

// fallbackVersions holds the API versions that replace rejected ones, for all tasks of the run.
type fallbackVersions struct {
	mu       sync.Mutex
	entry    runcache.Entry
	versions map[string]string // by formatVersionKey
}

func loadFallbackVersions(entry runcache.Entry) *fallbackVersions {
	f := &fallbackVersions{entry: entry, versions: map[string]string{}}
	entry.Load(&f.versions)
	return f
}

func formatVersionKey(r route.Route, preferred string) string {
	return r.Provider + "/" + r.Kind + "@" + preferred
}

// getVersion returns the version that replaces preferred for the type of r, or "".
func (f *fallbackVersions) getVersion(r route.Route, preferred string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.versions[formatVersionKey(r, preferred)]
}

func (f *fallbackVersions) setVersion(r route.Route, preferred, version string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	merged := map[string]string{}
	f.entry.Load(&merged) // other forks write the same entry
	maps.Copy(merged, f.versions)
	merged[formatVersionKey(r, preferred)] = version
	f.versions = merged
	f.entry.Store(merged)
}

type versionKey struct{}

// setAPIVersion is the policy that applies the version in the request's context, also for the SDK's clients.
func setAPIVersion(req *policy.Request) (*http.Response, error) {
	raw := req.Raw()
	if version, ok := raw.Context().Value(versionKey{}).(string); ok {
		current := "api-version=" + raw.URL.Query().Get("api-version")
		raw.URL.RawQuery = strings.Replace(raw.URL.RawQuery, current, "api-version="+version, 1)
	}
	return req.Next()
}

// sendWithVersionFallback sends req. If Azure rejects the API version, it retries with one that Azure serves.
func (c *Client) sendWithVersionFallback(ctx context.Context, req request, call *transport.Call) (response, error) {
	r := route.Parse(req.path)
	preferred := cmp.Or(req.version, r.GetVersion())
	version := cmp.Or(c.fallbacks.getVersion(r, preferred), preferred)
	for rejected := []string{}; ; {
		if err := validateBodyVersion(r, req.body, version); err != nil {
			return response{}, err
		}
		resp, err := sendRequest(context.WithValue(ctx, versionKey{}, version), call, req.send)
		if !IsVersionError(err) {
			if len(rejected) > 0 && resp.status != 0 {
				c.fallbacks.setVersion(r, preferred, version)
			}
			return resp, explainUnknownMember(err, version, preferred)
		}
		rejected = append(rejected, version)
		if len(rejected) > maxVersionFallbacks {
			return resp, err
		}
		version = selectVersion(c.listServedVersions(ctx, r, resp.parseError()), rejected, preferred)
		if version == "" {
			return resp, err
		}
	}
}

// selectVersion returns the newest stable version in served that is older than preferred and not in rejected.
// If there is none, it returns the oldest newer one, whose defaults differ least, or "".
func selectVersion(served, rejected []string, preferred string) string {
	candidates := slices.DeleteFunc(slices.Sorted(slices.Values(served)), func(version string) bool {
		return !stableVersionPattern.MatchString(version) || slices.Contains(rejected, version)
	})
	if len(candidates) == 0 {
		return ""
	}
	index, _ := slices.BinarySearch(candidates, preferred)
	return candidates[max(index-1, 0)]
}

// listServedVersions returns the API versions of the type of r, or nil if they cannot be determined.
func (c *Client) listServedVersions(ctx context.Context, r route.Route, rejection *Error) []string {
	if r.Provider == route.Resources || !HasCode(rejection, "InvalidApiVersionParameter") {
		return splitList(supportedVersionsPattern, rejection.Message)
	}
	// This error lists Resource Manager's own versions. The provider's are in its manifest.
	body, err := c.Get(ctx, "/subscriptions/"+r.Subscription+"/providers/"+r.Provider, nil)
	var manifest struct {
		ResourceTypes []struct {
			ResourceType string
			APIVersions  []string
		}
	}
	if err != nil || json.Unmarshal(body, &manifest) != nil {
		return nil
	}
	for _, entry := range manifest.ResourceTypes {
		if arm.ContainsFold([]string{r.Kind, "locations/" + r.Kind}, entry.ResourceType) {
			return entry.APIVersions
		}
	}
	return nil
}

// explainUnknownMember returns err, with the cause if Azure rejected a property that the fallback version predates.
func explainUnknownMember(err error, version, preferred string) error {
	isUnknownMember := func(reason Detail) bool { return strings.Contains(reason.Message, "Could not find member") }
	if version < preferred && hasReason(err, isUnknownMember) {
		return fmt.Errorf(
			"%w. This cloud serves API version %s instead of %s. Remove the option that sets this property",
			err,
			version,
			preferred,
		)
	}
	return err
}

// standardSecurityVersion is the first Compute version that accepts the securityType Standard. Older ones report a
// missing subscription feature, which hides the cause.
const standardSecurityVersion = "2025-11-01"

// CheckAPIVersion returns an error if edits of the resource at path need a newer API version than this cloud is
// known to serve. It sends no request.
func (c *Client) CheckAPIVersion(path string, edits []arm.Edit) error {
	r := route.Parse(path)
	preferred := r.GetVersion()
	// A read of a missing VM succeeds with any version. The size list, which such a create also reads, does not.
	sizes := route.Route{Provider: r.Provider, Kind: "vmsizes"}
	version := cmp.Or(c.fallbacks.getVersion(r, preferred), c.fallbacks.getVersion(sizes, preferred), preferred)
	if version == preferred {
		return nil
	}
	return validateBodyVersion(r, arm.ApplyEdits(nil, edits), version)
}

// validateBodyVersion returns an error if body, for the resource at r, needs a newer API version than version.
func validateBodyVersion(r route.Route, body any, version string) error {
	doc, _ := body.(arm.Doc)
	if r.IsVM() && version < standardSecurityVersion &&
		arm.MatchesString(doc, "properties.securityProfile.securityType", "Standard") {
		return fmt.Errorf("security_type: Standard needs Compute API version %s, but this cloud serves %s. "+
			"Omit security_type: a new VM is then Standard", standardSecurityVersion, version)
	}
	return nil
}
