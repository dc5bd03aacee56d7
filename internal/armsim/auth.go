package armsim

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// Audience is the first token audience that the cloud's metadata names. The server's URL is the second.
	Audience = "https://management.core.armsim.invalid/"
	// PipelineToken is the federated token that the GitHub Actions and Azure Pipelines URLs return.
	PipelineToken = "armsim.pipeline.token"

	identityHeader = "armsim-identity-header"
	jobToken       = "armsim-job-token"
)

func listAuthRoutes() []route {
	return []route{
		{method: "GET", pattern: "metadata/endpoints", handle: (*Server).getCloudMetadata},
		{method: "GET", pattern: "*/v2.0/.well-known/openid-configuration", handle: (*Server).getOpenIDDocument},
		{method: "GET", pattern: "*/.well-known/openid-configuration", handle: (*Server).getOpenIDDocument},
		{method: "GET", pattern: "common/userrealm/*", handle: (*Server).getUserRealm},
		{method: "POST", pattern: "*/oauth2/v2.0/token", handle: (*Server).grantToken},
		{method: "POST", pattern: "*/oauth2/token", handle: (*Server).grantToken},
		{method: "GET", pattern: "msi/token", handle: (*Server).getManagedIdentityToken},
		{method: "GET", pattern: "github/token", handle: newPipelineTokenHandler("value")},
		{method: "POST", pattern: "pipelines/oidctoken", handle: newPipelineTokenHandler("oidcToken")},
	}
}

// ManagedIdentityEnv returns the variables of a host that has the principals marked Managed as its identities.
func (s *Server) ManagedIdentityEnv() []string {
	return []string{"IDENTITY_ENDPOINT=" + s.URL + "/msi/token", "IDENTITY_HEADER=" + identityHeader}
}

// GitHubEnv returns the variables through which a GitHub Actions job gets PipelineToken.
func (s *Server) GitHubEnv() []string {
	return []string{"ACTIONS_ID_TOKEN_REQUEST_URL=" + s.URL + "/github/token?api-version=2.0",
		"ACTIONS_ID_TOKEN_REQUEST_TOKEN=" + jobToken}
}

// PipelinesEnv returns the variables through which an Azure Pipelines job gets PipelineToken, for any service connection.
func (s *Server) PipelinesEnv() []string {
	return []string{"SYSTEM_OIDCREQUESTURI=" + s.URL + "/pipelines/oidctoken", "SYSTEM_ACCESSTOKEN=" + jobToken}
}

func (s *Server) getCloudMetadata(c *call, _ []string) (Response, error) {
	login := Object{"loginEndpoint": s.URL + "/", "audiences": []any{Audience, s.URL + "/"}}
	version := c.getAPIVersion()
	if version == "" {
		return Response{}, newMissingAPIVersion()
	}
	if version < "2019-05-01" {
		return respondOK(Object{"galleryEndpoint": s.URL + "/", "graphEndpoint": s.URL + "/",
			"portalEndpoint": s.URL + "/", "authentication": login})
	}
	setDefaults(login, Object{"tenant": "common", "identityProvider": "AAD"})
	cloud := Object{
		"name": "ArmSim", "resourceManager": s.URL + "/", "portal": s.URL, "authentication": login,
		"suffixes": Object{"storage": "core.windows.net", "keyVaultDns": "vault.azure.net"},
	}
	if version < "2022-09-01" {
		return respondOK([]any{cloud})
	}
	return respondOK(cloud)
}

// respondAuthError returns an error response in the format of Microsoft Entra ID.
func respondAuthError(status int, kind string, code int, format string, args ...any) (Response, error) {
	return Response{Status: status, Body: Object{
		"error":             kind,
		"error_description": fmt.Sprintf("AADSTS%d: ", code) + fmt.Sprintf(format, args...),
		"error_codes":       []any{float64(code)},
	}}, nil
}

func isKnownTenant(tenant string) bool {
	return containsFold([]string{Tenant, "adfs", "common", "organizations"}, tenant)
}

func respondUnknownTenant(tenant string) (Response, error) {
	return respondAuthError(http.StatusBadRequest, "invalid_tenant", 90002, "Tenant '%s' not found.", tenant)
}

func (s *Server) getOpenIDDocument(_ *call, args []string) (Response, error) {
	if !isKnownTenant(args[0]) {
		return respondUnknownTenant(args[0])
	}
	base, version := s.URL+"/"+args[0], "/v2.0"
	if args[0] == "adfs" {
		version = ""
	}
	return respondOK(Object{
		"issuer":                 base + version,
		"authorization_endpoint": base + "/oauth2" + version + "/authorize",
		"token_endpoint":         base + "/oauth2" + version + "/token",
	})
}

func (s *Server) getUserRealm(_ *call, args []string) (Response, error) {
	_, domain, _ := strings.Cut(args[0], "@")
	return respondOK(Object{
		"ver": "1.0", "account_type": "Managed", "domain_name": domain,
		"cloud_instance_name": "armsim.invalid", "cloud_audience_urn": "urn:federation:MicrosoftOnline",
	})
}

func (s *Server) grantToken(c *call, args []string) (Response, error) {
	form, err := url.ParseQuery(string(c.payload))
	switch grant := form.Get("grant_type"); {
	case !isKnownTenant(args[0]):
		return respondUnknownTenant(args[0])
	case err != nil || getAudience(form) == "":
		return respondAuthError(http.StatusBadRequest, "invalid_request", 900144,
			"The request body must contain a resource, or a scope that ends in /.default.")
	case grant == "password":
		return s.grantToUser(form)
	case grant == "client_credentials":
		return s.grantToClient(form)
	}
	return respondAuthError(http.StatusBadRequest, "unsupported_grant_type", 70003,
		"The app requested an unsupported grant type.")
}

func getAudience(form url.Values) string {
	for scope := range strings.FieldsSeq(form.Get("scope")) {
		if audience, found := strings.CutSuffix(scope, "/.default"); found {
			return audience
		}
	}
	return form.Get("resource")
}

func (s *Server) grantToClient(form url.Values) (Response, error) {
	id, assertion := form.Get("client_id"), form.Get("client_assertion")
	p := s.findPrincipal(func(p *Principal) bool { return strings.EqualFold(p.ClientID, id) })
	reject := func(code int, message string) (Response, error) {
		return respondAuthError(http.StatusUnauthorized, "invalid_client", code, "%s App: '%s'.", message, id)
	}
	switch {
	case p == nil:
		return respondAuthError(http.StatusBadRequest, "unauthorized_client", 700016,
			"Application with identifier '%s' was not found in the directory.", id)
	case assertion != "" && (slices.Contains(p.FederatedTokens, assertion) || p.verifyAssertion(assertion)):
	case assertion != "" && p.Certificate != nil:
		return reject(700027, "The certificate used to sign the client assertion is not registered on the application.")
	case assertion != "":
		return reject(700213, "No matching federated identity record found for presented assertion subject.")
	case p.Secret == "" || form.Get("client_secret") != p.Secret:
		return reject(7000215, "Invalid client secret provided. Ensure the secret being sent in the request is the "+
			"client secret value, not the client secret ID.")
	case p.SecretExpired:
		return reject(7000222, "The provided client secret keys are expired.")
	}
	return respondOK(s.buildTokenResponse(p, getAudience(form)))
}

func (p *Principal) verifyAssertion(assertion string) bool {
	if p.Certificate == nil {
		return false
	}
	publicKey := func(*jwt.Token) (any, error) { return p.Certificate.PublicKey, nil }
	_, err := jwt.Parse(assertion, publicKey, jwt.WithExpirationRequired(), jwt.WithLeeway(time.Minute))
	return err == nil
}

func (s *Server) grantToUser(form url.Values) (Response, error) {
	p := s.findPrincipal(func(p *Principal) bool {
		return p.Username != "" && strings.EqualFold(p.Username, form.Get("username")) &&
			p.Password == form.Get("password")
	})
	if p == nil {
		return respondAuthError(http.StatusBadRequest, "invalid_grant", 50126,
			"Error validating credentials due to invalid username or password.")
	}
	response := s.buildTokenResponse(p, getAudience(form))
	response["client_info"] = encodeSegment(Object{"uid": p.getObjectID(), "utid": Tenant})
	response["id_token"] = encodeUnsignedJWT(Object{"aud": form.Get("client_id"), "oid": p.getObjectID(),
		"sub": p.getObjectID(), "tid": Tenant, "preferred_username": p.Username})
	return respondOK(response)
}

func (s *Server) buildTokenResponse(p *Principal, audience string) Object {
	seconds := s.settings.TokenLifetime.Truncate(time.Second).Seconds()
	return Object{"token_type": "Bearer", "access_token": s.issueToken(p, audience), "expires_in": seconds,
		"ext_expires_in": seconds}
}

func (s *Server) getManagedIdentityToken(c *call, _ []string) (Response, error) {
	failed := func(status int, message string) (Response, error) {
		return Response{Status: status, Body: Object{"statusCode": float64(status), "message": message}}, nil
	}
	id, audience := c.query.Get("client_id"), c.query.Get("resource")
	p := s.findPrincipal(func(p *Principal) bool {
		return p.Managed &&
			strings.EqualFold(cmp.Or(id, p.ClientID), p.ClientID)
	})
	switch {
	case c.header.Get("X-Identity-Header") != identityHeader:
		return failed(http.StatusUnauthorized, "The X-IDENTITY-HEADER header is missing or wrong.")
	case audience == "" || c.getAPIVersion() == "":
		return failed(http.StatusBadRequest, "The resource and api-version parameters are required.")
	case p == nil:
		return failed(http.StatusBadRequest, "Unable to load the proper Managed Identity.")
	}
	expiry := strconv.FormatInt(time.Now().Add(s.settings.TokenLifetime).Unix(), 10)
	return respondOK(Object{"token_type": "Bearer", "access_token": s.issueToken(p, audience), "expires_on": expiry,
		"resource": audience, "client_id": p.ClientID})
}

func newPipelineTokenHandler(field string) handler {
	return func(_ *Server, c *call, _ []string) (Response, error) {
		if !strings.EqualFold(c.header.Get("Authorization"), "Bearer "+jobToken) {
			return Response{Status: http.StatusUnauthorized,
				Body: Object{"message": "The job's token is missing or wrong."}}, nil
		}
		if c.method == http.MethodPost && c.query.Get("serviceConnectionId") == "" {
			return Response{
				Status: http.StatusBadRequest,
				Body:   Object{"message": "No service connection was named."},
			}, nil
		}
		return respondOK(Object{field: PipelineToken})
	}
}

func encodeSegment(o Object) string {
	encoded, _ := json.Marshal(o) // strings and numbers always encode
	return base64.RawURLEncoding.EncodeToString(encoded)
}

func encodeUnsignedJWT(claims Object) string {
	return encodeSegment(Object{"typ": "JWT", "alg": "none"}) + "." + encodeSegment(claims) + ".armsim"
}
