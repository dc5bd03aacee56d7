// Package inventory is the read-only module that the inventory plugin calls. It returns the variables of every host.
package inventory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/observe"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/result"
)

// wildcard selects all subscriptions or all resource groups.
const wildcard = "*"

// The names of the options that list resource groups.
const (
	vmGroupsOption       = "include_vm_resource_groups"
	scaleSetGroupsOption = "include_vmss_resource_groups"
)

// NewModule returns the module, whose result has hosts, or guest_details if guest_details_for is set.
// plugins/inventory documents its options.
func NewModule() *framework.Module {
	return &framework.Module{
		Name:    "azure_rm_inventory",
		Hidden:  true,
		RunTask: runTask,
		Options: []option.Option{
			{Name: "subscriptions", Type: args.List, RejectEmpty: true},
			{Name: vmGroupsOption, Type: args.List},
			{Name: scaleSetGroupsOption, Type: args.List},
			{Name: "guest_details_for", Type: args.List},
			framework.NewTimeoutOption("Seconds after which reading Azure fails."),
		},
		Layout: result.Layout{
			EntriesKey:     "hosts",
			IdentifierKeys: []string{"default_inventory_hostname", "computer_name"},
		},
	}
}

func runTask(ctx context.Context, invocation *framework.Invocation) (map[string]any, error) {
	values := invocation.Values
	for _, name := range []string{vmGroupsOption, scaleSetGroupsOption} {
		for _, group := range values.GetStrings(name) {
			if err := arm.ValidateGroupName(group); err != nil && group != wildcard {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	if values.Has("subscriptions") && len(values.GetStrings("subscriptions")) == 0 {
		return nil, errors.New(`subscriptions is empty. List IDs or names, or "*" for all, or omit it`)
	}
	// Check mode makes the client read-only, so that it registers no provider.
	invocation.Task.CheckMode = true
	invocation.IsSubscriptionOptional = values.Has("subscriptions")
	if err := invocation.Connect(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := invocation.ApplyOperationTimeout(ctx)
	defer cancel()
	// The raw bodies stay live until the end, and the default of 100 would double them.
	debug.SetGCPercent(50)
	loader := observe.NewLoader(invocation.Client)
	if values.Has("guest_details_for") {
		details, err := readGuestDetails(ctx, loader, values.GetStrings("guest_details_for"))
		return map[string]any{"changed": false, "guest_details": details}, err
	}
	found, err := loader.Load(ctx, observe.Job[discovery]{Evaluate: func(reader *cache.Reader) discovery {
		return discoverHosts(reader, values, invocation.Client.SubscriptionID)
	}})
	if err := cmp.Or(err, found.err); err != nil {
		return nil, err
	}
	hosts, err := readHosts(ctx, loader, found.sources, invocation.Masker)
	fields := map[string]any{"changed": false, "hosts": hosts}
	if len(found.warnings) > 0 {
		fields["warnings"] = found.warnings
	}
	return fields, err
}

// readHosts returns the encoded variables of each of sources whose VM still exists.
func readHosts(
	ctx context.Context, loader *observe.Loader, sources []hostSource, masker *result.Masker,
) ([]json.RawMessage, error) {
	hosts, errs := make([]json.RawMessage, len(sources)), make([]error, len(sources))
	pending := make([]int, len(sources))
	for index := range pending {
		pending[index] = index
	}
	// A missing NIC or public IP means that the VM changed after it was listed, so the second pass reads it again.
	for _, passLoader := range []*observe.Loader{loader, loader.Renew()} {
		jobs, isStale := make([]observe.Job[host], len(pending)), make([]bool, len(sources))
		for position, index := range pending {
			jobs[position].Evaluate = sources[index].readHost
		}
		err := passLoader.LoadAll(ctx, jobs, func(position int, loaded host, err error) {
			index := pending[position]
			hosts[index], errs[index], isStale[index] = nil, err, loaded.hasMissingReference
			if err == nil && loaded.vm != nil {
				hosts[index], errs[index] = masker.Encode(loaded.buildVariables())
			}
		})
		if err := cmp.Or(err, cmp.Or(errs...)); err != nil {
			return nil, err
		}
		pending = slices.DeleteFunc(pending, func(index int) bool { return !isStale[index] })
	}
	return slices.DeleteFunc(hosts, func(encoded json.RawMessage) bool { return encoded == nil }), nil
}

// readGuestDetails returns the guest variables of each VM in ids. They are empty for a VM that was deleted.
func readGuestDetails(ctx context.Context, loader *observe.Loader, ids []string) ([]map[string]any, error) {
	return loader.Load(ctx, observe.Job[[]map[string]any]{Evaluate: func(reader *cache.Reader) []map[string]any {
		details := make([]map[string]any, len(ids))
		for index, id := range ids {
			details[index] = buildGuestVariables(
				reader.RequireResponse(cache.Request{Path: id + "/instanceView"}).Decode(),
			)
		}
		return details
	}})
}
