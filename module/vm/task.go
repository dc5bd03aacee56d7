package vm

import (
	"errors"
	"fmt"
	"maps"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/internal/resource"
)

// parseTasks returns one task for each VM in values, or every error that shows without reading Azure.
func parseTasks(values args.Values, checkMode bool, vmOptions []option.Option) ([]resource.Task, error) {
	entries, isFleet := []any{args.Values{}}, values.Has(fleetName)
	if isFleet {
		entries = values.GetList(fleetName)
	}
	if len(entries) > maxFleetSize {
		return nil, framework.NewEntryLimitError(fleetName, len(entries), maxFleetSize)
	}
	var errs []error
	if err := option.Validate(rolloutOptions, values, "", option.Scope{}); err != nil {
		errs = append(errs, err)
	}
	tasks := make([]resource.Task, len(entries))
	for index := 0; index < len(entries) && len(errs) < reconcile.MaxMessages; index++ {
		entry := option.NormalizeListEntry(entries[index])
		if entry == nil {
			return nil, fmt.Errorf("vms[%d]: an entry is a dictionary of options, or a VM's name or ID", index)
		}
		address := framework.Address{
			Type:             arm.VirtualMachine,
			Subscription:     entry.GetString("subscription_id"),
			TaskSubscription: values.GetString("subscription_id"),
		}
		if isFleet {
			address.Prefix = fmt.Sprintf("vms[%d].", index)
		}
		merged := mergeDefaults(entry, values, vmOptions)
		id, err := address.ParseID(merged)
		if err == nil {
			err = option.Validate(vmOptions, merged, address.Prefix, option.Scope{BaseID: id, Task: merged})
		}
		if err != nil {
			errs = append(errs, err)
		}
		tasks[index] = resource.Task{ID: id, Values: merged, CheckMode: checkMode}
	}
	return tasks, errors.Join(errs...)
}

// mergeDefaults returns entry over the values that defaults has for vmOptions, with their tags merged.
func mergeDefaults(entry, defaults args.Values, vmOptions []option.Option) args.Values {
	values := args.Values{}
	for index := range vmOptions {
		if value, given := defaults[vmOptions[index].Name]; given {
			values[vmOptions[index].Name] = value
		}
	}
	maps.Copy(values, entry)
	if entryTags := entry.GetMap("tags"); entry.Has("tags") && defaults.Has("tags") &&
		len(entryTags) <= resource.MaxTags {
		merged := maps.Clone(defaults.GetMap("tags"))
		maps.DeleteFunc(merged, func(name string, _ any) bool {
			_, _, isReplaced := arm.Lookup(entryTags, name)
			return isReplaced
		})
		maps.Copy(merged, entryTags)
		values["tags"] = merged
	}
	return values
}
