// Command testacc runs playbooks/acceptance against a real subscription, and then probes undocumented Azure behavior.
// It works in a resource group that it creates and deletes. Run it from the root of the checkout.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"azure_rm_vm/internal/azure"
)

const (
	userAgent          = "azure_rm_vm-testacc"
	authSourceVariable = "ANSIBLE_AZURE_AUTH_SOURCE"
	operationTimeout   = 30 * time.Minute
)

type options struct {
	location, zone, smallSize, largeSize, library string
	startDelay                                    time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.location, "location", "eastus", "the `region`")
	flag.StringVar(&o.zone, "zone", "1", "the availability `zone` of the probes' VM")
	flag.StringVar(&o.smallSize, "small-size", "Standard_B2ls_v2", "the `size` of most VMs; it must support two NICs")
	flag.StringVar(&o.largeSize, "large-size", "Standard_B2s_v2",
		"the `size` for Windows and to resize to, of the same series")
	flag.StringVar(&o.library, "library", "library", "the `directory` with the binaries")
	flag.DurationVar(&o.startDelay, "wait", 10*time.Second, "the `delay` before the first write")
	flag.Parse()

	// The signals remain caught until exit, so that a second Ctrl-C cannot interrupt the cleanup.
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	// Ctrl-C also terminates a tee that reads the output.
	signal.Ignore(syscall.SIGPIPE)
	if err := run(ctx, o); err != nil {
		fmt.Fprintln(os.Stderr, "testacc:", err)
		os.Exit(1)
	}
	fmt.Println("The acceptance tests passed.")
}

func run(ctx context.Context, o options) (err error) {
	// This process and the playbooks use an existing az login only if the variable selects it.
	if err := os.Setenv(authSourceVariable, cmp.Or(os.Getenv(authSourceVariable), "env")); err != nil {
		return err
	}
	client, err := azure.Connect(ctx, azure.Settings{
		UserAgent: userAgent, DeletableTypes: []string{groupType, vmType, lockType},
	})
	if err != nil {
		return fmt.Errorf("nothing was done: %w. To use `az login`, set %s=cli", err, authSourceVariable)
	}
	defer func() { err = errors.Join(err, client.Close()) }()

	group := "azure-rm-vm-acc-" + strings.ToLower(rand.Text()[:10])
	collectionsPath, err := os.MkdirTemp("", "testacc")
	if err != nil {
		return fmt.Errorf("nothing was done: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(collectionsPath)) }()
	playbookCommand, err := newPlaybookCommand(ctx, o, group, collectionsPath)
	if err != nil {
		return fmt.Errorf("nothing was done: %w", err)
	}
	fmt.Printf("This costs money: it runs VMs in subscription %s, in a new resource group %s in %s.\n",
		client.SubscriptionID, group, o.location)
	fmt.Printf("It starts in %s. Ctrl-C stops it at any time, and the group is always removed.\n", o.startDelay)
	select {
	case <-ctx.Done():
		return fmt.Errorf("nothing was done: %w", context.Cause(ctx))
	case <-time.After(o.startDelay):
	}

	id := "/subscriptions/" + client.SubscriptionID + "/resourceGroups/" + group
	// The creation is not interruptible either, because the group could otherwise appear after its deletion.
	cleanupCtx := context.WithoutCancel(ctx)
	mayExist, err := createGroup(cleanupCtx, client, id, o.location)
	if mayExist {
		defer func() { err = errors.Join(err, deleteGroup(cleanupCtx, client, id, group)) }()
	}
	if err != nil {
		return fmt.Errorf("cannot create resource group %s: %w", group, err)
	}
	playbookErr := playbookCommand.Run()
	probeErr := runProbes(ctx, client, o, id)
	if err := errors.Join(playbookErr, probeErr); err != nil {
		return fmt.Errorf("the acceptance tests did not pass: %w", cmp.Or(context.Cause(ctx), err))
	}
	return nil
}

// createGroup creates the resource group id. It reports whether the group may exist, also with an error.
func createGroup(ctx context.Context, client *azure.Client, id, location string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	outcome, err := client.Write(ctx,
		azure.Request{Method: http.MethodPut, Path: id, Body: map[string]string{"location": location}})
	return outcome.Accepted, err
}

func deleteGroup(ctx context.Context, client *azure.Client, id, group string) error {
	fmt.Printf("Removing resource group %s, which can take minutes.\n", group)
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	if _, err := client.Delete(ctx, id); err != nil {
		return fmt.Errorf("the group may still cost money: %w. Remove it with: "+
			"az group delete --subscription %s --name %s", err, client.SubscriptionID, group)
	}
	return nil
}
