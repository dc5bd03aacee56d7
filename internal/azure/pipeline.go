package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	azarm "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"azure_rm_vm/internal/azure/ratelimit"
	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/transport"
)

// maxRenewals is the number of token renewals after a 401 in one attempt.
const maxRenewals = 2

// ErrCheckMode is the error for any write in check mode.
var ErrCheckMode = errors.New("check mode allows no write")

func (c *Client) buildPipeline() error {
	endpoint, err := url.Parse(c.session.Cloud.Endpoint)
	if err != nil {
		return err
	}
	c.options = &azarm.ClientOptions{
		ClientOptions: c.config.BuildOptions(transport.WithBodies,
			c.newGuardPolicy(transport.FormatOrigin(endpoint)),
			transport.PolicyFunc(setAPIVersion),
			transport.Retry{
				ParseError: func(resp *http.Response) error { return readResponse(resp).parseError() },
				IsBusy:     isBusy, IsPermanent: hasFailedReference,
			},
			transport.PolicyFunc(c.authorize),
			ratelimit.New(),
		),
		DisableRPRegistration: true, // it polls every 15 s: see registerProvider
	}
	c.options.Cloud.Services = map[cloud.ServiceName]cloud.ServiceConfiguration{
		cloud.ResourceManager: {Endpoint: c.session.Cloud.Endpoint, Audience: c.session.Cloud.Audience},
	}
	// The credential is nil because the SDK's bearer policy caches a token for each client and cannot replace a
	// rejected one.
	client, err := azarm.NewClient("azcore", "v1.0.0", nil, c.options)
	if err != nil {
		return err
	}
	c.pipeline = client.Pipeline()
	return nil
}

// newGuardPolicy returns the policy that rejects a write in check mode and any request to a host other than origin.
func (c *Client) newGuardPolicy(origin string) transport.PolicyFunc {
	return func(req *policy.Request) (*http.Response, error) {
		raw := req.Raw()
		if transport.FormatOrigin(raw.URL) != origin {
			return nil, fmt.Errorf("blocked a request to %s://%s: the token is valid only for %s", raw.URL.Scheme,
				raw.URL.Host, c.session.Cloud.Endpoint)
		}
		if c.checkMode && !route.IsReadOnly(raw.Method, raw.URL.Path) {
			return nil, fmt.Errorf("%w: %s %s", ErrCheckMode, raw.Method, raw.URL.Path)
		}
		return req.Next()
	}
}

// authorize is the policy that adds the access token, and renews it after a 401 that a new token can fix.
func (c *Client) authorize(req *policy.Request) (*http.Response, error) {
	for rejected, renewalCount := "", 0; ; renewalCount++ {
		token, err := c.session.GetToken(req.Raw().Context(), rejected)
		if err != nil {
			return nil, &transport.UnsentError{Err: err, Final: true}
		}
		req.Raw().Header.Set("Authorization", "Bearer "+token)
		resp, err := req.Next()
		if err != nil || resp.StatusCode != http.StatusUnauthorized || renewalCount == maxRenewals {
			return resp, err
		}
		apiError := readResponse(resp).parseError()
		if apiError.claimsChallenge != "" || HasCode(apiError,
			"InvalidAuthenticationTokenTenant", "InvalidAuthenticationTokenAudience", "RequestDisallowedByAzure") {
			return resp, nil
		}
		rejected = token
	}
}

// A response is an HTTP response whose body has been read.
type response struct {
	status int
	header http.Header
	body   []byte
}

func readResponse(resp *http.Response) response {
	return response{status: resp.StatusCode, header: resp.Header, body: transport.GetBody(resp)}
}

// A sender sends one request through the policies, directly or with an SDK client.
type sender func(context.Context) error

// sendRequest calls send and returns the response. A status of 400 or above also returns an *Error.
func sendRequest(ctx context.Context, call *transport.Call, send sender) (response, error) {
	var raw *http.Response
	err := send(policy.WithCaptureResponse(transport.WithCall(ctx, call), &raw))
	if raw == nil {
		return response{}, err
	}
	// The SDK's pollers and errors are not used.
	resp := readResponse(raw)
	if resp.status >= http.StatusBadRequest {
		return resp, resp.parseError()
	}
	return resp, nil
}

// newSender returns a sender for a raw request. Each function in prepare may modify the request.
func (c *Client) newSender(method, requestURL string, prepare ...func(*policy.Request) error) sender {
	return func(ctx context.Context) error {
		// A nextLink can hold its filter's spaces unescaped.
		req, err := runtime.NewRequest(ctx, method, strings.ReplaceAll(requestURL, " ", "%20"))
		if err != nil {
			return errors.New("Azure's response contains a link that is not a URL")
		}
		req.Raw().Header.Set("Accept", "application/json")
		for _, step := range prepare {
			if err := step(req); err != nil {
				return err
			}
		}
		resp, err := c.pipeline.Do(req)
		if err != nil {
			return err
		}
		return resp.Body.Close()
	}
}
