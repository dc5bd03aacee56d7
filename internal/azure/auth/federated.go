package auth

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

// getFederatedToken returns the federated token. It is not cached, because such tokens expire within minutes.
func (s *Session) getFederatedToken(ctx context.Context) (string, error) {
	switch f := s.source.fields; f.getCredentialField() {
	case federatedToken:
		return f[federatedToken], nil
	case federatedTokenFile:
		text, err := readText(f[federatedTokenFile])
		return strings.TrimSpace(string(text)), err
	default:
		return s.requestJobToken(ctx)
	}
}

// requestJobToken returns a token from the job's token URL in GitHub Actions or Azure Pipelines.
func (s *Session) requestJobToken(ctx context.Context) (string, error) {
	f := s.source.fields
	req, err := runtime.NewRequest(ctx, http.MethodGet, f[jobTokenURL])
	if err != nil || req.Raw().URL.Scheme != "https" && !net.ParseIP(req.Raw().URL.Hostname()).IsLoopback() {
		return "", errors.New("the job's token URL is not an https:// URL")
	}
	raw := req.Raw()
	raw.Header.Set("Authorization", "Bearer "+f[jobToken])
	query := raw.URL.Query()
	if connection := f[serviceConnection]; connection != "" {
		raw.Method = http.MethodPost
		raw.Header.Set("Content-Type", "application/json")
		raw.Header.Set("X-TFS-FedAuthRedirect", "Suppress") // a 401, not a sign-in page
		query.Set("api-version", "7.1")
		query.Set("serviceConnectionId", connection)
	} else if !query.Has("audience") {
		query.Set("audience", exchangeAudience+s.Cloud.ExchangeSuffix)
	}
	raw.URL.RawQuery = query.Encode()

	var response struct{ Value, OIDCToken string }
	err = s.fetchJSON(req, &response)
	return cmp.Or(response.Value, response.OIDCToken), err
}
