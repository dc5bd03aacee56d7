package resourcegroup

import (
	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
)

// NewInfoModule returns azure_rm_resourcegroup_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_resourcegroup_info", Kind: kind, ResultKey: "resourcegroups",
		Docs: framework.Docs{
			Summary:     "Read Azure resource groups",
			Description: []string{"Returns one resource group, or those of the subscription."},
			Returns: []framework.ReturnValue{{
				Name: "resourcegroups", Type: "list", When: "on success",
				Help: "Each group: `id`, `name`, `type`, `location`, `properties.provisioning_state`, " +
					"`tags` and `managed_by` if set, and `resources` on request.",
			}},
		},
		Options: []option.Option{{
			Name: "list_resources", Type: args.Bool, Default: false,
			Help: "Whether `resources` is returned: the `id`, `name`, `type`, " +
				"`location` and `tags` of each resource in a group.",
		}},
		ListPrefetchRequests: func(task resource.Task, _ arm.Doc) []cache.Request {
			if !task.Values.GetBool("list_resources") {
				return nil
			}
			return []cache.Request{newResourcesQuery(task.ID).NewRequest()}
		},
		FormatEntry: func(reader *cache.Reader, task resource.Task, doc arm.Doc) map[string]any {
			entry := resource.ConvertToSnakeCase(doc).(arm.Doc)
			entry["properties"] = resource.SelectFields(doc, "properties.provisioningState")
			if task.Values.GetBool("list_resources") {
				entry["resources"] = resource.ConvertToSnakeCase(reader.RequireQuery(newResourcesQuery(task.ID)))
			}
			return entry
		},
	})
}
