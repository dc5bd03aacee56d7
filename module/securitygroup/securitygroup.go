// Package securitygroup is the modules azure_rm_securitygroup and azure_rm_securitygroup_info.
package securitygroup

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nsg"
)

const stateHelp = "`id`, `name`, `type`, `location`, `tags`, `etag`, `provisioning_state`, `network_interfaces` and " +
	"`subnets` (IDs), `rules` and `default_rules`. A rule has the suboptions of `rules`; a list of ports or addresses " +
	"is under the plural key, such as `destination_port_ranges`."

// NewModule returns azure_rm_securitygroup.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_securitygroup", Kind: nsg.Kind, Options: listOptions(),
		PlanCustomOptions: planRules, FormatResult: formatResult,
		Docs: framework.Docs{
			Summary: "Create, update and delete an Azure network security group",
			Description: []string{
				"It accepts the options of `azure.azcollection.azure_rm_securitygroup`.",
				"Tasks that run in parallel on one group keep each other's rules.",
			},
			Returns: []framework.ReturnValue{
				{
					Name: "state",
					Type: "dict",
					When: "on success",
					Help: stateHelp + " After a deletion it also has `status: Deleted`.",
				},
			},
		},
	})
}

// NewInfoModule returns azure_rm_securitygroup_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_securitygroup_info", Kind: nsg.Kind, ResultKey: "securitygroups",
		Docs: framework.Docs{
			Summary: "List Azure network security groups",
			Description: []string{
				"Returns one security group, those of a resource group, or those of the subscription.",
			},
			Returns: []framework.ReturnValue{
				{Name: "securitygroups", Type: "list", When: "on success", Help: "Each has " + stateHelp},
			},
		},
		FormatEntry: func(_ *cache.Reader, task resource.Task, group arm.Doc) map[string]any {
			return formatState(task.ID, group)
		},
	})
}

func formatResult(outcome framework.Outcome) map[string]any {
	return map[string]any{
		"state": outcome.FormatState(func(doc arm.Doc) map[string]any { return formatState(outcome.ID, doc) }),
	}
}

func formatState(id arm.ID, group arm.Doc) arm.Doc {
	state := resource.FormatEnvelope(id, group)
	state["network_interfaces"] = arm.ToArray(arm.ListReferenceIDs(arm.Get(group, nsg.NICsPath)))
	state["subnets"] = arm.ToArray(arm.ListReferenceIDs(arm.Get(group, nsg.SubnetsPath)))
	state["rules"] = formatRules(arm.GetArray(group, nsg.RulesPath))
	state["default_rules"] = formatRules(listDefaultRules(group))
	return state
}

func formatRules(rules []any) []any {
	formatted := make([]any, len(rules))
	for index, rule := range rules {
		source, _ := resource.ConvertToSnakeCase(rule).(arm.Doc)
		entry := arm.Doc{}
		for _, key := range []string{
			"id", "name", "etag", "provisioning_state", "description", "priority", "protocol", "access", "direction",
		} {
			entry[key] = source[key]
		}
		for _, side := range []string{"source", "destination"} {
			entry[side+"_port_range"], entry[side+"_address_prefix"] = source[side+"_port_range"], source[side+"_address_prefix"]
			entry[side+"_port_ranges"] = arm.ToStrings(source[side+"_port_ranges"])
			entry[side+"_address_prefixes"] = arm.ToStrings(source[side+"_address_prefixes"])
			entry[side+groupsSuffix] = resource.FormatReferenceIDs(source, side+groupsSuffix)
		}
		formatted[index] = entry
	}
	return formatted
}
