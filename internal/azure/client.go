// Package azure is the client for Azure Resource Manager. It reads and writes raw JSON, and handles authentication,
// retries, rate limits, API versions and polling.
package azure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	azarm "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure/auth"
	"azure_rm_vm/internal/azure/runcache"
	"azure_rm_vm/internal/azure/transport"
)

// Settings is what Connect needs from the task.
type Settings struct {
	// Values holds the options that Options declares; others are ignored.
	Values    args.Values
	CheckMode bool
	UserAgent string
	// IsSubscriptionOptional is true for a caller that names its subscriptions. Client.SubscriptionID may then be "".
	IsSubscriptionOptional bool
	// DeletableTypes lists the resource types that Delete accepts, such as "Microsoft.Compute/disks".
	DeletableTypes []string
	// CacheDir and CacheKey come from the action plugin. Without them nothing is cached.
	CacheDir, CacheKey string
	// AddSecret is called with every secret found in variables, files and responses, including tokens.
	AddSecret func(...string)
	// Mask returns its argument with the known secrets replaced. It is applied to the wire log.
	Mask func(string) string
	// Transport, if set, replaces the network.
	Transport policy.Transporter
}

// A Client is an authenticated connection to one cloud. It is safe for concurrent use.
type Client struct {
	SubscriptionID string
	// AuthSource is where the credentials came from: options, env, credential_file, cli or msi.
	AuthSource string
	Warnings   []string

	checkMode      bool
	deletableTypes []string
	config         transport.Config
	session        *auth.Session
	// options give each client of the SDK the same policies as pipeline.
	options  *azarm.ClientOptions
	pipeline runtime.Pipeline

	fallbacks      *fallbackVersions
	history        writeHistory
	registrations  sync.Map     // by provider path, a function that sends the registration once
	operationCount atomic.Int64 // operations being polled
}

// Connect authenticates and returns a Client. That takes one request, or none if the run cache has a token.
func Connect(ctx context.Context, settings Settings) (*Client, error) {
	if settings.AddSecret == nil {
		settings.AddSecret = func(...string) {}
	}
	if settings.Mask == nil {
		settings.Mask = func(text string) string { return text }
	}
	c := &Client{checkMode: settings.CheckMode, deletableTypes: settings.DeletableTypes}
	if err := c.connect(ctx, settings); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Client) connect(ctx context.Context, settings Settings) error {
	source, err := auth.FindSource(settings.Values, !settings.IsSubscriptionOptional, settings.AddSecret)
	if err != nil {
		return err
	}
	cache := runcache.Cache{Dir: settings.CacheDir, Key: settings.CacheKey}
	c.config, err = newTransportConfig(settings, source.IgnoresCertificates(), cache)
	if err != nil {
		return err
	}
	c.session, err = source.Open(ctx, c.config, cache)
	if err != nil {
		// A skipped source is often the intended one.
		for _, warning := range source.Warnings {
			err = fmt.Errorf("%w\n%s", err, warning)
		}
		return err
	}
	c.SubscriptionID, c.AuthSource = c.session.Subscription, source.Name
	c.Warnings = append(warnIgnoredOptions(settings.Values), source.Warnings...)
	c.fallbacks = loadFallbackVersions(cache.GetEntry("api-versions", c.session.Cloud, c.SubscriptionID))
	c.history.cache = cache
	if err := c.buildPipeline(); err != nil {
		return err
	}
	if c.SubscriptionID == "" && !settings.IsSubscriptionOptional {
		return c.selectSubscription(ctx)
	}
	return nil
}

func newTransportConfig(
	settings Settings, ignoreCertificates bool, cache runcache.Cache,
) (config transport.Config, err error) {
	config.UserAgent = strings.Join([]string{settings.UserAgent, os.Getenv("AZURE_HTTP_USER_AGENT"),
		os.Getenv("VSCODEEXT_USER_AGENT")}, " ")
	config.Transport = settings.Transport
	if config.Transport == nil {
		trust, err := transport.NewTrust(ignoreCertificates, cache)
		if err != nil {
			return config, err
		}
		config.Transport = transport.NewTransport(trust)
	}
	config.Log, err = openLog(settings)
	return config, err
}

// selectSubscription sets SubscriptionID to the first subscription that a managed identity can list.
func (c *Client) selectSubscription(ctx context.Context) error {
	type subscription struct{ SubscriptionID string }
	found, err := runcache.GetOrFetch(c.session.GetEntry("subscriptions"), func() ([]subscription, error) {
		all, err := listItems[subscription](ctx, c, "/subscriptions")
		if err == nil && (len(all) == 0 || all[0].SubscriptionID == "") {
			err = errors.New("it has no role in any subscription")
		}
		return all, err
	})
	if err != nil {
		return fmt.Errorf("cannot find the managed identity's subscription: %w. Assign it a role, "+
			"and set subscription_id", err)
	}
	c.SubscriptionID = found[0].SubscriptionID
	if len(found) > 1 {
		c.Warnings = append(c.Warnings, fmt.Sprintf(
			"The managed identity can list %d subscriptions, and the first, %s, was used. "+
				"Set subscription_id to choose.", len(found), c.SubscriptionID))
	}
	return nil
}

// Close closes the connections. It returns an error if the wire log is incomplete.
func (c *Client) Close() error {
	if network, ok := c.config.Transport.(*transport.Transport); ok {
		network.Close()
	}
	if c.config.Log == nil {
		return nil
	}
	if err := c.config.Log.Close(); err != nil {
		return fmt.Errorf("the log at log_path is incomplete: %w", err)
	}
	return nil
}
