package auth

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// adfs is the only tenant of an Active Directory Federation Services authority.
const adfs = "adfs"

// An authority is the server that issues tokens, and a tenant on it.
type authority struct {
	url, tenant string
	// isStandard is true if the token endpoint is known to be at the standard path.
	isStandard bool
}

func (s *Source) findAuthority(cloud Cloud) (authority, error) {
	u, err := parseHTTPS(cmp.Or(s.fields[authorityURL], cloud.Authority))
	if err != nil {
		return authority{}, fmt.Errorf(
			"the sign-in authority %w. Check adfs_authority_url and AZURE_AUTHORITY_HOST",
			err,
		)
	}
	inPath, _, _ := strings.Cut(strings.Trim(u.Path, "/"), "/")
	a := authority{url: "https://" + u.Host, tenant: cmp.Or(s.fields[tenant], inPath)}
	a.isStandard = isKnownAuthority(a.url) || s.fields.isEnabled(noDiscovery)
	switch {
	case strings.EqualFold(inPath, adfs) || strings.EqualFold(a.tenant, adfs):
		a.tenant = adfs
	case a.tenant == "" && s.fields.getCredentialField() == password:
		a.tenant = "organizations"
	case a.tenant == "":
		return authority{}, fmt.Errorf("cannot sign in with %s: add %s", s.origin, s.getSettingName(tenant))
	}
	return a, nil
}

// Do responds locally to MSAL's request for a standard authority's OpenID document, which avoids a round trip.
func (a authority) Do(req *policy.Request) (*http.Response, error) {
	if !a.isStandard || !strings.HasSuffix(req.Raw().URL.Path, "/.well-known/openid-configuration") {
		return req.Next()
	}
	base, version := a.url+"/"+a.tenant, "/v2.0"
	if a.tenant == adfs {
		version = ""
	}
	document, err := json.Marshal(map[string]string{
		"issuer":                 base + version,
		"authorization_endpoint": base + "/oauth2" + version + "/authorize",
		"token_endpoint":         base + "/oauth2" + version + "/token",
	})
	return &http.Response{
		StatusCode: http.StatusOK,
		Header:     http.Header{"Content-Type": {"application/json"}},
		Body:       io.NopCloser(bytes.NewReader(document)),
		Request:    req.Raw(),
	}, err
}
