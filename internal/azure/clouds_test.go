package azure_test

import (
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

// describeEndpoints returns the token endpoint, the scope and Resource Manager's host.
func describeEndpoints(t *testing.T, f *fakeNetwork, client *azure.Client) string {
	t.Helper()
	f.serve = respondInSequence(newOKResponse(`{}`))
	_, err := client.Get(t.Context(), vmID, nil)
	assert.RequireNoError(t, err)
	scope, _, _ := strings.Cut(f.tokenRequests[0].parseForm().Get("scope"), " ")
	return strings.Join([]string{f.tokenRequests[0].getAddress(), scope, f.requests[len(f.requests)-1].URL.Host}, " ")
}

func TestKnownCloudSelectsEndpoints(t *testing.T) {
	const (
		publicARM  = " https://management.core.windows.net//.default management.azure.com"
		public     = "https://login.microsoftonline.com/py-tenant/oauth2/v2.0/token" + publicARM
		government = "https://login.microsoftonline.us/py-tenant/oauth2/v2.0/token " +
			"https://management.core.usgovcloudapi.net//.default " +
			"management.usgovcloudapi.net"
		china = "https://login.chinacloudapi.cn/py-tenant/oauth2/v2.0/token " +
			"https://management.core.chinacloudapi.cn//.default " +
			"management.chinacloudapi.cn"
	)
	for name, c := range map[string]struct{ option, variables, expected string }{
		"the default": {"", "", public},
		"by option": {
			"azureusgovernment", "AZURE_CLOUD_ENVIRONMENT=AzureChinaCloud AZURE_AUTHORITY_HOST=login.test", government,
		},
		"by variable":        {"", "AZURE_CLOUD_ENVIRONMENT=AzureChinaCloud", china},
		"by Terraform's":     {"", "ARM_ENVIRONMENT=usgovernment", government},
		"by URL":             {"https://management.chinacloudapi.cn/", "", china},
		"a regional request": {"", "AZURE_REGIONAL_AUTHORITY_NAME=eastus", public},
		"ADFS": {
			"", "AZURE_ADFS_AUTHORITY_URL=https://fs.test/adfs/ AZURE_DISABLE_INSTANCE_DISCOVERY=1",
			"https://fs.test/adfs/oauth2/token" + publicARM,
		},
		"another authority": {
			"", "AZURE_AUTHORITY_HOST=login.test AZURE_DISABLE_INSTANCE_DISCOVERY=true",
			"https://login.test/py-tenant/oauth2/v2.0/token" + publicARM,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeNetwork(t)
			setVariables(t, pythonVariables+c.variables)
			client := connect(t, f.newSettings(args.Values{"cloud_environment": c.option}))
			assert.Equal(t, "requests to sign in", len(f.tokenRequests)+len(f.requests), 1)
			assert.Equal(t, "cloud", describeEndpoints(t, f, client), c.expected)
		})
	}
}

func TestCloudMetadataSelectsEndpoints(t *testing.T) {
	const (
		login    = `"authentication":{"loginEndpoint":"https://login.test/","audiences":["https://first.test/","https://second.test/"]}`
		current  = `{"resourceManager":"https://arm.test/","suffixes":{"storage":"store.test"},` + login + `}`
		expected = "https://login.test/tenant/oauth2/v2.0/token https://first.test//.default arm.test"
	)
	for name, c := range map[string]struct {
		url, expected string
		responses     []response
	}{
		"2022": {"https://arm.test", expected, []response{newOKResponse(current)}},
		"2019": {
			"https://arm.test/", expected,
			[]response{newOKResponse(`[{"resourceManager":"https://other.test"},` + current + `]`)},
		},
		"2015": {
			"arm.test", expected, []response{newErrorResponse(400, "InvalidApiVersionParameter", ""),
				newOKResponse(`{` + login + `}`)},
		},
		"a full URL": {
			"https://arm.test/metadata/endpoints?api-version=2019-05-01", expected,
			[]response{newOKResponse(`[{` + login + `}]`)},
		},
		"ADFS": {
			"https://arm.test", "https://fs.test/adfs/oauth2/token https://first.test//.default arm.test",
			[]response{newOKResponse(`{` + strings.Replace(login, "login.test/", "fs.test/adfs", 1) + `}`)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeNetwork(t)
			f.serve = respondInSequence(c.responses...)
			settings := withRunCache(t, f.newSettings(mergeValues(principal,
				args.Values{"cloud_environment": c.url, "disable_instance_discovery": true})))
			connect(t, settings)
			client := connect(t, settings)
			assert.Equal(t, "requests of two tasks", len(f.requests)+len(f.tokenRequests), len(c.responses)+1)
			assert.Equal(t, "request", f.requests[0].getAddress()+f.requests[0].Header.Get("Authorization"),
				"https://arm.test/metadata/endpoints")
			assert.Equal(t, "cloud", describeEndpoints(t, f, client), c.expected)
		})
	}
	for _, body := range []string{`{}`, `[]`, `7`, `[{},{}]`, `{"resourceManager":"http://arm.test",` + login + `}`} {
		f := newFakeNetwork(t)
		f.serve = respondInSequence(newOKResponse(body))
		_, err := azure.Connect(t.Context(),
			f.newSettings(mergeValues(principal, args.Values{"cloud_environment": "https://arm.test"})))
		assert.Contains(t, err, "cannot read the metadata of cloud_environment https://arm.test")
	}
}

func TestPrivateAuthorityUsesDiscovery(t *testing.T) {
	f := newFakeNetwork(t)
	t.Setenv("AZURE_DISABLE_INSTANCE_DISCOVERY", "false")
	f.serve = respondInSequence(
		newOKResponse(`{"issuer":"https://fs.test/adfs","authorization_endpoint":"https://fs.test/a",
		"token_endpoint":"https://fs.test/own/token"}`),
	)
	connect(t, f.newSettings(mergeValues(principal, args.Values{"adfs_authority_url": "https://fs.test/adfs"})))
	assert.Equal(t, "requests", f.listMethods(), "GET")
	assert.Equal(t, "discovery", f.requests[0].getAddress(), "https://fs.test/adfs/.well-known/openid-configuration")
	assert.Equal(t, "token endpoint", f.tokenRequests[0].getAddress(), "https://fs.test/own/token")
}
