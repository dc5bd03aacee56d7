package armsim

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

func (f *fixture) requestToken(credential azcore.TokenCredential, audience string) (string, error) {
	token, err := credential.GetToken(
		f.t.Context(),
		policy.TokenRequestOptions{Scopes: []string{audience + "/.default"}},
	)
	return "Bearer " + token.Token, err
}

func (f *fixture) newCertificateCredential() (azcore.TokenCredential, *x509.Certificate) {
	private := requireValue(rsa.GenerateKey(rand.Reader, 2048))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	certificate := requireValue(x509.ParseCertificate(requireValue(x509.CreateCertificate(rand.Reader, template,
		template, private.Public(), private))))
	options := &azidentity.ClientCertificateCredentialOptions{ClientOptions: f.getClientOptions(),
		DisableInstanceDiscovery: true}
	return requireValue(azidentity.NewClientCertificateCredential(Tenant, "app", []*x509.Certificate{certificate},
		private, options)), certificate
}

func (f *fixture) newFederatedCredential(token string) azcore.TokenCredential {
	file := filepath.Join(f.t.TempDir(), "token")
	requireNoError(os.WriteFile(file, []byte(token), 0o600))
	return requireValue(azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
		ClientOptions: f.getClientOptions(), DisableInstanceDiscovery: true, TenantID: Tenant, ClientID: "app",
		TokenFilePath: file,
	}))
}

func TestEveryCredentialTypeAuthenticates(t *testing.T) {
	f := newFixture(t)
	for _, pair := range f.ManagedIdentityEnv() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	signed, certificate := f.newCertificateCredential()
	f.AddPrincipal(Principal{ClientID: "app", Secret: "s", Certificate: certificate,
		FederatedTokens: []string{PipelineToken}, Username: "u@example.com", Password: "p", Managed: true})
	//nolint:staticcheck // deprecated, but playbooks still use it
	password := requireValue(azidentity.NewUsernamePasswordCredential(
		"organizations",
		"cli",
		"u@example.com",
		"p",
		&azidentity.UsernamePasswordCredentialOptions{
			ClientOptions:            f.getClientOptions(),
			DisableInstanceDiscovery: true,
		},
	))
	for name, credential := range map[string]azcore.TokenCredential{
		"secret": f.newCredential("app", "s"),
		"adfs": requireValue(azidentity.NewClientSecretCredential("adfs", "app", "s",
			&azidentity.ClientSecretCredentialOptions{ClientOptions: f.getClientOptions(),
				DisableInstanceDiscovery: true})),
		"certificate": signed,
		"federated":   f.newFederatedCredential(PipelineToken),
		"password":    password,
		"managed":     requireValue(azidentity.NewManagedIdentityCredential(&azidentity.ManagedIdentityCredentialOptions{ClientOptions: f.getClientOptions()})),
	} {
		token, err := f.requestToken(credential, Audience)
		assertEqual(t, name+" error", err, nil)
		assertEqual(t, name, f.sendRequest("GET", testVM, nil, "Authorization", token).status, http.StatusOK)
	}
}

func TestInvalidCredentialsAreRejected(t *testing.T) {
	f := newFixture(t)
	_, registered := f.newCertificateCredential()
	other, _ := f.newCertificateCredential()
	f.AddPrincipal(Principal{ClientID: "app", Secret: "old", SecretExpired: true, Certificate: registered})
	for code, credential := range map[string]azcore.TokenCredential{
		"AADSTS7000215": f.newCredential(ClientID, "wrong"),
		"AADSTS7000222": f.newCredential("app", "old"),
		"AADSTS700016":  f.newCredential("nobody", "s"),
		"AADSTS700027":  other,
	} {
		if _, err := f.requestToken(credential, Audience); err == nil || !strings.Contains(err.Error(), code) {
			t.Errorf("got %v, expected %s", err, code)
		}
	}
}

func TestPipelineEndpointsIssueTokens(t *testing.T) {
	f := newFixture(t)
	address := func(env []string) string { return strings.SplitN(env[0], "=", 2)[1] }
	assertEqual(t, "GitHub", getString(f.sendRequest("GET", address(f.GitHubEnv()), nil, "Authorization",
		"Bearer "+jobToken).body, "value"), PipelineToken)
	assertEqual(t, "Pipelines", getString(f.sendRequest("POST", address(f.PipelinesEnv())+"?serviceConnectionId=c", nil,
		"Authorization", "Bearer "+jobToken).body, "oidcToken"), PipelineToken)
	assertEqual(
		t,
		"another job's token",
		f.sendRequest("GET", address(f.GitHubEnv()), nil).status,
		http.StatusUnauthorized,
	)
}

func TestARMValidatesTokens(t *testing.T) {
	f := newFixture(t)
	foreign := requireValue(f.requestToken(f.newCredential(ClientID, ClientSecret), "https://vault.invalid"))
	expired := requireValue(f.requestToken(f.newCredential(ClientID, ClientSecret), Audience))
	f.ExpireTokens()
	for code, token := range map[string]string{
		"AuthenticationFailed": "", "InvalidAuthenticationToken": "Bearer x",
		"InvalidAuthenticationTokenAudience": foreign, "ExpiredAuthenticationToken": expired,
	} {
		assertEqual(t, "code", f.sendRequest("GET", testVM, nil, "Authorization", token).code, code)
	}
}

func TestGrantsLimitActions(t *testing.T) {
	f := newFixture(t)
	requireValue(f.AddVM(VM{Group: "other", Name: "vm"}))
	f.AddPrincipal(Principal{ClientID: "operator",
		Grants: []Grant{{Scope: GroupID("g"), Actions: []string{typeVM + "/*"}, NotActions: []string{"*/delete"}}}})
	as := func(method, path string, body any) httpResult {
		return f.sendRequest(method, path, body, "Authorization", "Bearer "+f.Token("operator"))
	}
	everywhere := "/subscriptions/" + Subscription + "/providers/" + typeVM
	assertEqual(t, "start", as("POST", testVM+"/start", nil).status, http.StatusAccepted)
	assertEqual(t, "delete", as("DELETE", testVM, nil).code, "AuthorizationFailed")
	assertEqual(t, "NIC", as("GET", testNIC, nil).code, "AuthorizationFailed")
	assertEqual(t, "missing VM elsewhere", as("GET", VMID("other", "none"), nil).code, "AuthorizationFailed")
	assertEqual(t, "naming a NIC", as("PATCH", testVM, newObject(nicsPath, []any{newReference(testNIC)})).code,
		"LinkedAuthorizationFailed")
	assertEqual(t, "VMs listed", len(getObjects(as("GET", everywhere, nil).body, "value")), 1)
	assertEqual(t, "statuses", as("GET", everywhere+"?statusOnly=true", nil).code, "AuthorizationFailed")
}

func TestMetadataFormatFollowsAPIVersion(t *testing.T) {
	f := newFixture(t)
	shown := make(chan any, 1)
	f.OnResponse(func(_ Request, response *Response) { shown <- response.Body })
	for version, path := range map[string]string{"2015-01-01": ".galleryEndpoint", "2019-05-01": "[].resourceManager",
		"2022-09-01": ".resourceManager"} {
		f.sendRequest("GET", f.URL+"/metadata/endpoints?api-version="+version, nil, "Authorization", "")
		assertEqual(t, version+" "+path, collectFieldTypes(<-shown, "", map[string]string{})[path], "string")
	}
}
