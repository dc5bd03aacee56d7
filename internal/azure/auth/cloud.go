package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"azure_rm_vm/internal/azure/runcache"
	"azure_rm_vm/internal/azure/transport"
)

const (
	publicCloud      = "AzureCloud"
	metadataPath     = "/metadata/endpoints"
	exchangeAudience = "api://AzureADTokenExchange"
)

// A Cloud is one instance of Azure.
type Cloud struct {
	// Endpoint is the URL of Resource Manager, without a trailing slash.
	Endpoint  string
	Audience  string
	Authority string
	// ExchangeSuffix is the suffix of the audience of the federated tokens that the cloud accepts.
	ExchangeSuffix string
}

// knownClouds lists each cloud's name in Ansible and the Azure CLI, followed by its names in Terraform and the SDKs.
var knownClouds = []struct {
	names []string
	Cloud
}{
	{[]string{publicCloud, "public", "AzurePublicCloud"}, Cloud{
		Endpoint: "https://management.azure.com", Audience: "https://management.core.windows.net/",
		Authority: "https://login.microsoftonline.com",
	}},
	{[]string{"AzureUSGovernment", "usgovernment", "AzureUSGovernmentCloud"}, Cloud{
		Endpoint: "https://management.usgovcloudapi.net", Audience: "https://management.core.usgovcloudapi.net/",
		Authority: "https://login.microsoftonline.us", ExchangeSuffix: "USGov",
	}},
	{[]string{"AzureChinaCloud", "china"}, Cloud{
		Endpoint: "https://management.chinacloudapi.cn", Audience: "https://management.core.chinacloudapi.cn/",
		Authority: "https://login.chinacloudapi.cn", ExchangeSuffix: "China",
	}},
}

// findKnownCloud returns the cloud with the given name or endpoint.
func findKnownCloud(name string) (Cloud, bool) {
	matches := func(known string) bool { return strings.EqualFold(known, strings.TrimRight(name, "/")) }
	for _, known := range knownClouds {
		if slices.ContainsFunc(known.names, matches) || matches(known.Endpoint) {
			return known.Cloud, true
		}
	}
	return Cloud{}, false
}

func isKnownAuthority(authority string) bool {
	for _, known := range knownClouds {
		if strings.EqualFold(known.Authority, authority) {
			return true
		}
	}
	return false
}

func (s *Session) findCloud(ctx context.Context, name string) (Cloud, error) {
	if cloud, ok := findKnownCloud(name); ok {
		return cloud, nil
	}
	const remedy = "Use AzureCloud, AzureUSGovernment, AzureChinaCloud, or the https:// URL of a cloud's Resource Manager"
	if strings.EqualFold(name, "AzureGermanCloud") {
		return Cloud{}, errors.New("cloud_environment is AzureGermanCloud, which closed in 2021; " +
			"the German regions are in AzureCloud. " + remedy)
	}
	location, err := parseHTTPS(name)
	if err != nil || !strings.ContainsAny(name, ".:") {
		return Cloud{}, fmt.Errorf("cloud_environment is %q, which is not a known cloud. %s", name, remedy)
	}
	entry := s.cache.GetEntry("cloud", location.String(), s.source.IgnoresCertificates())
	cloud, err := runcache.GetOrFetch(entry, func() (Cloud, error) { return s.fetchCloud(ctx, location) })
	if err != nil {
		return Cloud{}, fmt.Errorf("cannot read the metadata of cloud_environment %s: %w", location, err)
	}
	return cloud, nil
}

// parseHTTPS parses text, which is an https:// URL or a bare host name.
func parseHTTPS(text string) (*url.URL, error) {
	full := text
	if !strings.Contains(text, "://") {
		full = "https://" + text
	}
	u, err := url.Parse(full)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return nil, fmt.Errorf("%q is not an https:// URL", text)
	}
	return u, nil
}

func (s *Session) fetchCloud(ctx context.Context, location *url.URL) (Cloud, error) {
	endpoint := "https://" + location.Host +
		strings.TrimSuffix(strings.TrimRight(location.EscapedPath(), "/"), metadataPath)
	var body json.RawMessage
	var err error
	// Azure Stack serves only the older version.
	for _, version := range []string{cmp.Or(location.Query().Get("api-version"), "2022-09-01"), "2015-01-01"} {
		req, reqErr := runtime.NewRequest(ctx, http.MethodGet,
			endpoint+metadataPath+"?api-version="+url.QueryEscape(version))
		if reqErr != nil {
			return Cloud{}, reqErr
		}
		err = s.fetchJSON(req, &body)
		if !errors.As(err, new(*httpError)) {
			break
		}
	}
	if err != nil {
		return Cloud{}, err
	}
	return parseMetadata(body, endpoint)
}

type cloudMetadata struct {
	ResourceManager string
	Authentication  struct {
		LoginEndpoint string
		Audiences     []string
	}
}

// parseMetadata returns the cloud in body. If body is a list, it returns the cloud at endpoint.
func parseMetadata(body []byte, endpoint string) (Cloud, error) {
	clouds := make([]cloudMetadata, 1)
	if json.Unmarshal(body, &clouds[0]) != nil && json.Unmarshal(body, &clouds) != nil {
		return Cloud{}, errors.New("the response does not describe a cloud")
	}
	if len(clouds) > 1 {
		clouds = slices.DeleteFunc(clouds,
			func(c cloudMetadata) bool { return !hasSameOrigin(c.ResourceManager, endpoint) })
	}
	if len(clouds) == 0 {
		return Cloud{}, errors.New("none of the clouds in the response has this URL as its Resource Manager")
	}
	found := clouds[0]
	if found.Authentication.LoginEndpoint == "" || len(found.Authentication.Audiences) == 0 {
		return Cloud{}, errors.New("the response has no login endpoint or no audience")
	}
	return newCloud(cmp.Or(found.ResourceManager, endpoint), found.Authentication.Audiences[0],
		found.Authentication.LoginEndpoint)
}

func newCloud(endpoint, audience, authority string) (Cloud, error) {
	u, err := parseHTTPS(endpoint)
	if err != nil {
		return Cloud{}, fmt.Errorf("its Resource Manager: %w", err)
	}
	return Cloud{Endpoint: strings.TrimRight(u.String(), "/"), Audience: audience, Authority: authority}, nil
}

func hasSameOrigin(a, b string) bool {
	first, errFirst := parseHTTPS(a)
	second, errSecond := parseHTTPS(b)
	return errFirst == nil && errSecond == nil && transport.FormatOrigin(first) == transport.FormatOrigin(second)
}
