package azure

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/transport"
)

var namespacePattern = regexp.MustCompile(`(?i)\bMicrosoft\.[a-z]+\b`)

// IsUnregistered reports whether err indicates that the subscription is not registered for a resource provider.
func IsUnregistered(err error) bool {
	return HasCode(err,
		"MissingSubscriptionRegistration", "MissingRegistrationForResourceProvider", "SubscriptionNotRegistered")
}

// registerProvider starts, once, the registration of the provider that rejection names, or else of the provider of
// path. It reports whether the registration is still in progress.
func (c *Client) registerProvider(ctx context.Context, path string, rejection *Error) (isPending bool, err error) {
	r := route.Parse(path)
	namespace := r.Provider
	if named := namespacePattern.FindString(rejection.Message); named != "" {
		namespace = named
	}
	provider := "/subscriptions/" + r.Subscription + "/providers/" + namespace
	start, isStarted := c.registrations.LoadOrStore(strings.ToLower(provider), sync.OnceValues(func() ([]byte, error) {
		return c.sendRegistrationRequest(ctx, http.MethodPost, provider+"/register")
	}))
	body, err := start.(func() ([]byte, error))()
	if err == nil && isStarted {
		body, err = c.sendRegistrationRequest(ctx, http.MethodGet, provider)
	}
	if err != nil {
		return false, fmt.Errorf(
			"Registering the provider failed: %w. Have an owner run `az provider register --namespace %s`",
			err,
			namespace,
		)
	}
	return arm.MatchesString(response{body: body}.parseBody(), "registrationState", "Registering"), nil
}

func (c *Client) sendRegistrationRequest(ctx context.Context, method, path string) ([]byte, error) {
	requestURL, err := route.BuildURL(c.session.Cloud.Endpoint, path, nil)
	if err != nil {
		return nil, err
	}
	req := request{path: path, send: c.newSender(method, requestURL)}
	resp, err := c.sendWithVersionFallback(ctx, req, &transport.Call{})
	return resp.body, err
}
