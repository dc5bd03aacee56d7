// Package resourcegroup implements azure_rm_resourcegroup and azure_rm_resourcegroup_info.
package resourcegroup

import (
	"fmt"
	"net/url"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
)

// kind is declared here, because no other module writes a resource group.
var kind = &resource.Kind{Type: arm.ResourceGroup}

// NewModule returns azure_rm_resourcegroup.
func NewModule() *framework.Module { return framework.NewResourceModule(newDefinition()) }

func newDefinition() framework.ResourceDefinition {
	location := resource.NewLocationOption()
	location.RequiredOnCreate, location.Help = true, "The region, such as `eastus` or `East US`."
	return framework.ResourceDefinition{
		Name: "azure_rm_resourcegroup", Kind: kind,
		Docs: framework.Docs{
			Summary: "Manage an Azure resource group",
			Description: []string{"Creates, tags or deletes a resource group. " +
				"Deleting a group deletes all of its resources."},
			Returns: []framework.ReturnValue{
				{Name: "state", Type: "dict", When: "on success",
					Help: "The group: `id`, `name`, `location`, `tags` and `provisioning_state`."},
				{
					Name: "contains_resources", Type: "bool", When: "on success",
					Help: "Whether the group had any resource when the task began; null if they may not be listed.",
				},
				{
					Name: "deleted_resources", Type: "list", When: "with `state: absent`",
					Help: "The IDs of the resources that were deleted with the group, or in check mode would be.",
				},
			},
		},
		Options: []option.Option{location, {
			Name: "force_delete_nonempty", Aliases: []string{"force"}, Type: args.Bool, Default: false,
			Help: "Whether `state: absent` deletes a group that has resources, and all of them with it.",
		}},
		ListPrefetchRequests: func(task resource.Task) []cache.Request {
			return []cache.Request{newContentsQuery(task).NewRequest()}
		},
		PlanAbsent:        planAbsent,
		FormatPlannedKeys: formatContents,
		FormatResult: func(outcome framework.Outcome) map[string]any {
			return map[string]any{"state": outcome.FormatState(func(doc arm.Doc) map[string]any {
				return resource.SelectFields(doc, "id", "name", "location", "tags", "properties.provisioningState")
			})}
		},
	}
}

func newResourcesQuery(id arm.ID) cache.Query[[]any] {
	return resource.NewItemsQuery(id.String() + "/resources")
}

// newContentsQuery returns the query for the group's resources: all for a deletion, and otherwise the first.
func newContentsQuery(task resource.Task) cache.Query[[]any] {
	query := newResourcesQuery(task.ID)
	if !task.IsAbsent() {
		query.Parameters, query.MinItems, query.Advisory = url.Values{"$top": {"1"}}, 1, true
	}
	return query
}

func listIDs(items []any) []arm.ID {
	ids := make([]arm.ID, len(items))
	for index, item := range items {
		ids[index] = arm.ParseIDOrZero(arm.GetString(item, "id"))
	}
	return ids
}

func planAbsent(p *resource.Planner, _ arm.Doc) {
	step := kind.PlanAbsent(p, p.ID)
	contents := listIDs(p.Reader.RequireQuery(newContentsQuery(p.Task)))
	switch {
	case len(contents) == 0:
	case !p.Values.GetBool("force_delete_nonempty"):
		// The list can still show what the previous task deleted.
		p.Builder.AddMissingDependency("state: %s is not empty: it has %s. Delete those first, "+
			"or set force_delete_nonempty: "+
			"true to delete them with it.", p.ID.FormatLabel(), resource.FormatLabels(contents))
	default:
		step.Note = fmt.Sprintf(" with its resources (%d): %s", len(contents), resource.FormatLabels(contents))
		for _, id := range contents {
			p.Builder.AddDiff(id.Type+"/"+id.Name, "present", nil)
		}
	}
}

func formatContents(p *resource.Planner) map[string]any {
	items, response := p.Reader.RunQuery(newContentsQuery(p.Task))
	fields := map[string]any{"contains_resources": len(items) > 0}
	if response.Status == cache.Forbidden {
		fields["contains_resources"] = nil
	}
	if p.IsAbsent() {
		fields["deleted_resources"] = resource.EnsureNonNil(arm.ListReferenceIDs(items))
	}
	return fields
}
