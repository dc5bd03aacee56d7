package virtualnetwork

import (
	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
	"azure_rm_vm/internal/resource/virtualnetwork"
)

// NewInfoModule returns azure_rm_virtualnetwork_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_virtualnetwork_info", Kind: virtualnetwork.Kind, ResultKey: "virtualnetworks",
		Docs: framework.Docs{
			Summary:     "Read Azure virtual networks",
			Description: []string{"Returns one virtual network, or those of a resource group or of the subscription."},
			Returns: []framework.ReturnValue{{
				Name: "virtualnetworks", Type: "list", When: "on success",
				Help: "Each network, with the keys of `azure_rm_virtualnetwork`'s `state`, `resource_group`, " +
					"`subnets` if it has any, and `usages` on request.",
			}},
		},
		Options: []option.Option{{
			Name: "list_usage", Type: args.Bool, Default: false,
			Help: "Whether `usages` is returned: the used and usable addresses of each subnet. " +
				"It costs a request for each network.",
		}},
		ListPrefetchRequests: func(task resource.Task, _ arm.Doc) []cache.Request {
			if !task.Values.GetBool("list_usage") {
				return nil
			}
			return []cache.Request{newUsageQuery(task.ID).NewRequest()}
		},
		FormatEntry: formatEntry,
	})
}

func newUsageQuery(id arm.ID) cache.Query[[]any] {
	return resource.NewItemsQuery(id.String() + "/usages")
}

func formatEntry(reader *cache.Reader, task resource.Task, doc arm.Doc) map[string]any {
	entry := formatNetwork(doc)
	entry["resource_group"] = task.ID.Group
	var subnets []any
	for _, item := range arm.GetArray(doc, subnet.NetworkSubnetsPath) {
		fields := subnet.FormatSummary(item)
		fields["network_security_group"] = arm.Get(item, subnet.SecurityGroupPath+".id")
		fields["route_table"] = arm.Get(item, subnet.RouteTablePath+".id")
		subnets = append(subnets, fields)
	}
	if subnets != nil {
		entry["subnets"] = subnets
	}
	if task.Values.GetBool("list_usage") {
		entry["usages"] = resource.ConvertToSnakeCase(reader.RequireQuery(newUsageQuery(task.ID)))
	}
	return entry
}
