package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"azure_rm_vm/internal/azure/transport"
)

// cliClientID is the Azure CLI's application, which is available to the users of every tenant.
const cliClientID = "04b07795-8ddb-461a-bbee-02f9e1bf7b46"

// managedIdentityVariables select the endpoint that azidentity uses.
var managedIdentityVariables = []string{"IDENTITY_ENDPOINT", "IDENTITY_HEADER", "IMDS_ENDPOINT", "MSI_ENDPOINT",
	"MSI_SECRET"}

// An attempt is one token request. It records the underlying error, which azidentity flattens into a long message.
type attempt struct {
	*Session
	failure error
}

// authenticate returns a new token. It creates a credential on each call, because a credential's token cache cannot be
// cleared.
func (s *Session) authenticate(ctx context.Context) (azcore.AccessToken, error) {
	a := &attempt{Session: s}
	request := policy.TokenRequestOptions{Scopes: []string{s.Cloud.Audience + "/.default"}}
	var credential azcore.TokenCredential
	var err error
	switch s.source.Name {
	case fromCLI:
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, cliTimeout)
		defer cancel()
		credential, err = s.newCLICredential()
	case fromMSI:
		// This token cache is process-wide, and only a request with claims bypasses it.
		request.Claims = "{}"
		credential, err = a.newManagedIdentityCredential()
	default:
		credential, err = a.newPrincipalCredential()
	}
	var issued azcore.AccessToken
	if err == nil {
		issued, err = credential.GetToken(ctx, request)
	}
	if err == nil && issued.Token == "" {
		err = errors.New("the response contains no token")
	}
	if err != nil {
		return issued, s.source.wrapError(cmp.Or(a.failure, error(sdkError{err})))
	}
	return issued, nil
}

func (a *attempt) recordFailure(req *policy.Request) (*http.Response, error) {
	resp, err := req.Next()
	a.failure = err
	if err == nil && resp.StatusCode >= http.StatusBadRequest {
		a.failure = parseHTTPError(resp)
	}
	return resp, err
}

// registerRequestSecrets reports the secrets in a token request, in case the response quotes them. A certificate's
// assertion is visible only here, because MSAL signs it.
func (a *attempt) registerRequestSecrets(req *policy.Request) (*http.Response, error) {
	if req.Body() == nil {
		return req.Next()
	}
	body, err := io.ReadAll(req.Body())
	if err := errors.Join(err, req.RewindBody()); err != nil {
		return nil, err
	}
	form, _ := url.ParseQuery(string(body)) // a SOAP body is not a form
	for _, key := range []string{"client_assertion", "client_secret", "password", "assertion"} {
		a.source.addSecret(form.Get(key), url.QueryEscape(form.Get(key)))
	}
	return req.Next()
}

func (a *attempt) newManagedIdentityCredential() (azcore.TokenCredential, error) {
	for _, variable := range []string{"IDENTITY_HEADER", "MSI_SECRET"} {
		a.source.registerSecrets(fields{secret: os.Getenv(variable)})
	}
	// The endpoint returns 404 and 410 while it is being updated.
	retry := transport.Retry{ParseError: parseHTTPError, TransientStatuses: []int{http.StatusNotFound, http.StatusGone}}
	options := &azidentity.ManagedIdentityCredentialOptions{
		ClientOptions: a.config.BuildOptions(transport.WithoutBodies, transport.PolicyFunc(a.recordFailure), retry),
	}
	if id := a.source.fields[clientID]; id != "" {
		options.ID = azidentity.ClientID(id)
	}
	return azidentity.NewManagedIdentityCredential(options)
}

// newPrincipalCredential returns the credential of a service principal or user. Instance discovery is disabled,
// because it would query the public cloud regardless of cloud_environment.
func (a *attempt) newPrincipalCredential() (azcore.TokenCredential, error) {
	// With these variables, MSAL selects another authority and may probe the metadata address.
	if err := errors.Join(os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"), os.Unsetenv("MSAL_FORCE_REGION")); err != nil {
		return nil, err
	}
	f, tenantID := a.source.fields, a.authority.tenant
	retry := transport.Retry{ParseError: parseHTTPError, SOAP: f.getCredentialField() == password}
	options := a.config.BuildOptions(transport.WithoutBodies, a.authority,
		transport.PolicyFunc(a.registerRequestSecrets), transport.PolicyFunc(a.recordFailure), retry)
	options.Cloud.ActiveDirectoryAuthorityHost = a.authority.url
	switch f.getCredentialField() {
	case secret:
		return azidentity.NewClientSecretCredential(tenantID, f[clientID], f[secret],
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case certificatePath:
		return azidentity.NewClientCertificateCredential(tenantID, f[clientID], a.certificate.chain, a.certificate.key,
			&azidentity.ClientCertificateCredentialOptions{
				ClientOptions:            options,
				DisableInstanceDiscovery: true,
				SendCertificateChain:     f.isEnabled(certificateChain),
			})
	case password:
		//nolint:staticcheck // deprecated for its lack of multifactor authentication, but it is what ad_user means
		return azidentity.NewUsernamePasswordCredential(
			tenantID,
			cmp.Or(f[clientID], cliClientID),
			f[user],
			f[password],
			&azidentity.UsernamePasswordCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true},
		)
	default:
		return azidentity.NewClientAssertionCredential(tenantID, f[clientID], a.getAssertion,
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	}
}

func (a *attempt) getAssertion(ctx context.Context) (string, error) {
	assertion, err := a.getFederatedToken(ctx)
	if err == nil && assertion == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		a.failure = fmt.Errorf("cannot get the federated token: %w", err)
		return "", err
	}
	return assertion, nil
}
