package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"azure_rm_vm/internal/azure/runcache"
)

// cliTimeout allows for a slow start of az on a host with many forks.
const cliTimeout = time.Minute

// readCLIState returns all inputs that determine the output of az. `az login` and `az account set` change them, which
// invalidates the cache entries of later tasks.
func readCLIState() []any {
	program, _ := exec.LookPath("az")
	variables := slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, "AZURE_") })
	slices.Sort(variables)
	directory := expandHome(cmp.Or(os.Getenv("AZURE_CONFIG_DIR"), "~/.azure"))
	state := []any{program, variables, directory}
	for _, name := range []string{"azureProfile.json", "config", "clouds.config"} {
		content, _ := os.ReadFile(filepath.Join(directory, name))
		state = append(state, sha256.Sum256(content))
	}
	return state
}

// applyCLIDefaults reads the subscription and the cloud from az, unless they are configured.
func (s *Session) applyCLIDefaults(ctx context.Context) error {
	if _, err := exec.LookPath("az"); err != nil {
		return s.source.newCLIError(errors.New("az is not on PATH"))
	}
	configuredCloud := s.source.fields[cloudEnvironment]
	if configuredCloud != "" && s.Subscription != "" {
		return nil
	}
	account, err := queryCLI[struct{ ID, EnvironmentName string }](ctx, s.cache, "account")
	if err != nil {
		return s.source.newCLIError(err)
	}
	s.Subscription = cmp.Or(s.Subscription, account.ID)
	if s.Subscription == "" {
		return errors.New("the Azure CLI has no current subscription. Set subscription_id, or run `az account set`")
	}
	if configuredCloud == "" {
		s.Cloud, err = s.getCLICloud(ctx, cmp.Or(account.EnvironmentName, publicCloud))
	}
	return err
}

func (s *Session) getCLICloud(ctx context.Context, name string) (Cloud, error) {
	if cloud, ok := findKnownCloud(name); ok {
		return cloud, nil
	}
	registered, err := queryCLI[struct {
		Endpoints struct{ ResourceManager, ActiveDirectory, ActiveDirectoryResourceID string }
	}](ctx, s.cache, "cloud")
	if err != nil {
		return Cloud{}, s.source.newCLIError(err)
	}
	urls := registered.Endpoints
	cloud, err := newCloud(urls.ResourceManager, urls.ActiveDirectoryResourceID, urls.ActiveDirectory)
	if err != nil {
		return Cloud{}, fmt.Errorf("cannot use the Azure CLI's cloud %q: %w", name, err)
	}
	return cloud, nil
}

// queryCLI returns the decoded output of `az TOPIC show`.
func queryCLI[T any](ctx context.Context, cache runcache.Cache, topic string) (T, error) {
	return runcache.GetOrFetch(cache.GetEntry("az", topic, readCLIState()), func() (result T, err error) {
		ctx, cancel := context.WithTimeout(ctx, cliTimeout)
		defer cancel()
		command := exec.CommandContext(ctx, "az", topic, "show", "-o", "json")
		command.WaitDelay = 100 * time.Millisecond // az leaves a telemetry process holding its output
		output, err := command.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = cmp.Or(context.Cause(ctx), fmt.Errorf("%w: %s", err, collapseWhitespace(string(exit.Stderr))))
		}
		if err == nil || errors.Is(err, exec.ErrWaitDelay) {
			err = json.Unmarshal(output, &result)
		}
		if err != nil {
			return result, fmt.Errorf("az %s show: %w", topic, err)
		}
		return result, nil
	})
}

func (s *Source) newCLIError(reason error) error {
	if s.isFallback {
		return fmt.Errorf("found no Azure credentials in the task, the environment, %s or the Azure CLI (%w). "+
			"Run `az login`, or set AZURE_SUBSCRIPTION_ID, AZURE_TENANT, AZURE_CLIENT_ID and AZURE_SECRET; "+
			"for a managed identity, set auth_source: msi", credentialsFile, reason)
	}
	return fmt.Errorf("cannot sign in with the Azure CLI (%w). Install it and run `az login`, or change auth_source",
		reason)
}

func (s *Session) newCLICredential() (azcore.TokenCredential, error) {
	// az accepts a tenant or a subscription, from which it derives the tenant, but not both.
	options := &azidentity.AzureCLICredentialOptions{TenantID: s.source.fields[tenant]}
	if options.TenantID == "" {
		options.Subscription = s.Subscription
	}
	return azidentity.NewAzureCLICredential(options)
}
