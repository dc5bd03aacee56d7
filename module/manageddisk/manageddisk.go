// Package manageddisk is the modules azure_rm_manageddisk and azure_rm_manageddisk_info.
package manageddisk

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
)

// NewModule returns azure_rm_manageddisk.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_manageddisk", Kind: disk.Kind, Options: listOptions(),
		ReservedPaths:        map[string]string{disk.SizePath: "disk_size_gb"},
		ListPrefetchRequests: listPrefetchRequests, PlanCustomOptions: planCustomOptions, PlanAbsent: planAbsent,
		FinishPlan: finishPlan, FormatResult: formatResult,
		Docs: framework.Docs{
			Summary: "Create, update, attach, detach and delete an Azure managed disk",
			Description: []string{
				"It accepts the options of `azure.azcollection.azure_rm_manageddisk`.",
				"It detaches a disk only for `managed_by: \"\"`, and interrupts a VM only with `allow_deallocate: true`.",
				"Without `managed_by`, a rerun with `allow_deallocate` or an option of the attachment takes a second round trip.",
			},
			Returns: []framework.ReturnValue{{
				Name: "state", Type: "dict", When: "on success",
				Help: "`id`, `name`, `location`, `tags` and the disk's options, with `managed_by` as a VM's ID and " +
					"`managed_by_extended` as a list of IDs. It is `true` after a deletion, and null if there was no disk.",
			}},
		},
	})
}

func formatResult(outcome framework.Outcome) map[string]any {
	switch {
	case outcome.After == nil && outcome.Before != nil:
		return map[string]any{"state": true}
	case outcome.After == nil:
		return map[string]any{"state": nil}
	case outcome.CheckMode:
		return map[string]any{"state": predictState(outcome)}
	}
	return map[string]any{"state": formatDisk(outcome.ID, outcome.After)}
}

// predictState returns the state for check mode. The plan's edits show neither what a new disk
// inherits, nor its attachments, nor the performance that Azure computes, which is then null.
func predictState(outcome framework.Outcome) map[string]any {
	body := disk.AddInheritedFields(outcome.After, getPendingSource(outcome.Reader, outcome.Before, outcome.After))
	var vmIDs []string
	for _, id := range slices.Concat(disk.ListAttachedVMs(body), getRequestedVMs(outcome.Task)) {
		if !isDetachRequested(outcome.Values) && !arm.ContainsFold(vmIDs, id.String()) {
			vmIDs = append(vmIDs, id.String())
		}
	}
	body["managedBy"], body["managedByExtended"] = nil, nil
	if len(vmIDs) > 0 {
		body["managedBy"] = vmIDs[0]
	}
	if len(vmIDs) > 0 && disk.IsShared(body) {
		body["managedByExtended"] = arm.ToArray(vmIDs)
	}
	state, change := formatDisk(outcome.ID, body), disk.Change{Current: outcome.Before, Desired: body}
	isRecomputed := change.HasChanged(disk.TypePath) ||
		change.HasChanged(disk.SizePath, disk.TierPath) && !disk.HasProvisionedPerformance(disk.GetType(body))
	for _, name := range []string{"tier", "disk_iops_read_write", "disk_m_bps_read_write"} {
		if isRecomputed && !outcome.Values.Has(name) {
			state[name] = nil
		}
	}
	return state
}

// formatDisk returns the Python module's form of body, the disk id.
func formatDisk(id arm.ID, body arm.Doc) map[string]any {
	state := map[string]any{
		"id": cmp.Or(arm.GetString(body, "id"), id.String()), "name": cmp.Or(arm.GetString(body, "name"), id.Name),
		"location": arm.Get(body, "location"), "tags": resource.GetUserTags(body),
		"managed_by": arm.Get(body, "managedBy"), "managed_by_extended": arm.Get(body, "managedByExtended"),
	}
	for _, o := range slices.Concat(listDiskOptions(), listSourceOptions()) {
		value := arm.Get(body, o.Path)
		if o.FormatValue != nil {
			value = o.FormatValue(value)
		}
		state[o.Name] = resource.ConvertToSnakeCase(value)
	}
	state["os_type"] = formatLowerCase(state["os_type"])
	return state
}

// NewInfoModule returns azure_rm_manageddisk_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_manageddisk_info", Kind: disk.Kind, ResultKey: "ansible_info.azure_managed_disk",
		FormatEntry: formatInfoEntry,
		Options: []option.Option{
			{
				Name:        "managed_by",
				RejectEmpty: true,
				Help:        "Only the disks that are attached to the VM with this ID or name.",
			},
		},
		Docs: framework.Docs{
			Summary:     "List Azure managed disks",
			Description: []string{"Returns one disk, those of a resource group, or those of the subscription."},
			Returns: []framework.ReturnValue{{
				Name: "ansible_info", Type: "dict", When: "on success",
				Help: "`azure_managed_disk`, a list in the form of `azure_rm_manageddisk`'s `state`, " +
					"with `disk_state`, `time_created` and `last_ownership_update_time`.",
			}},
		},
	})
}

func formatInfoEntry(_ *cache.Reader, task resource.Task, body arm.Doc) map[string]any {
	filter := strings.TrimSpace(task.Values.GetString("managed_by"))
	matchesFilter := func(vmID arm.ID) bool { return arm.ContainsFold([]string{vmID.String(), vmID.Name}, filter) }
	if filter != "" && !slices.ContainsFunc(disk.ListAttachedVMs(body), matchesFilter) {
		return nil
	}
	entry := formatDisk(task.ID, body)
	entry["source_uri"] = resource.ConvertEmptyToNull(
		cmp.Or(arm.GetString(body, disk.SourceURIPath), arm.GetString(body, disk.SourceIDPath)))
	entry["disk_state"] = arm.Get(body, disk.StatePath)
	entry["time_created"] = formatTime(body, "properties.timeCreated")
	entry["last_ownership_update_time"] = formatTime(body, "properties.LastOwnershipUpdateTime")
	return entry
}

// formatTime returns the timestamp at path in body as Python's isoformat writes it, or nil.
func formatTime(body arm.Doc, path string) any {
	timestamp, err := time.Parse(time.RFC3339, arm.GetString(body, path))
	if err != nil {
		return nil
	}
	return timestamp.Format("2006-01-02T15:04:05.000000-07:00")
}
