// Package subnet implements azure_rm_subnet and azure_rm_subnet_info.
package subnet

import (
	"maps"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
)

// NewModule returns azure_rm_subnet.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_subnet", Kind: subnet.Kind, ParentOption: networkOption.Name, Options: listOptions(),
		Docs: framework.Docs{
			Summary: "Manage a subnet of an Azure virtual network",
			Description: []string{"Creates, updates or deletes one subnet. " +
				"An omitted option leaves the subnet as it is, " +
				"and tasks for subnets of one network can run in parallel."},
			Returns: []framework.ReturnValue{{
				Name: "state", Type: "dict", When: "on success",
				Help: "The subnet: `id`, `name`, `provisioning_state`, `address_prefix`, `address_prefixes`, " +
					"`network_security_group` and `route_table` (each `{}` or `id`, `name`, `resource_group`), " +
					"and the other options under their names.",
			}},
		},
		PlanCustomOptions: planCustomOptions,
		FormatResult: func(outcome framework.Outcome) map[string]any {
			return map[string]any{"state": outcome.FormatState(formatState)}
		},
	})
}

// NewInfoModule returns azure_rm_subnet_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_subnet_info", Kind: subnet.Kind, ResultKey: "subnets",
		ParentOption: networkOption.Name, Options: []option.Option{networkOption},
		Docs: framework.Docs{
			Summary:     "Read the subnets of an Azure virtual network",
			Description: []string{"Returns one subnet, or all subnets of a virtual network."},
			Returns: []framework.ReturnValue{{
				Name: "subnets", Type: "list", When: "on success",
				Help: "Each subnet, with `id`, `provisioning_state` and the options of `azure_rm_subnet`; " +
					"references are IDs.",
			}},
		},
		FormatEntry: formatEntry,
	})
}

// formatCommonFields returns the keys that state and an info entry share.
func formatCommonFields(doc arm.Doc) map[string]any {
	fields := resource.SelectFields(doc, "id", "name", "properties.provisioningState",
		subnet.PrivateEndpointPolicies.Path,
		subnet.PrivateLinkPolicies.Path, subnet.DefaultOutboundAccess.Path, subnet.SharingScope.Path)
	fields["nat_gateway"] = arm.Get(doc, subnet.NATGatewayPath+".id")
	fields["service_endpoint_policies"] = arm.ToArray(arm.ListReferenceIDs(arm.Get(doc, subnet.EndpointPoliciesPath)))
	return fields
}

func formatState(doc arm.Doc) map[string]any {
	state := subnet.FormatSummary(doc)
	maps.Copy(state, formatCommonFields(doc))
	state["network_security_group"] = formatReference(arm.GetReference(doc, subnet.SecurityGroupPath))
	state["route_table"] = formatReference(arm.GetReference(doc, subnet.RouteTablePath))
	var delegations []any
	for _, item := range arm.GetArray(doc, subnet.DelegationsPath) {
		delegation := resource.SelectFields(item, "name", "properties.actions")
		delegation["serviceName"] = arm.Get(item, serviceNamePath)
		delegations = append(delegations, delegation)
	}
	if delegations != nil {
		state["delegations"] = delegations
	}
	return state
}

func formatReference(id arm.ID) map[string]any {
	if id.IsZero() {
		return map[string]any{}
	}
	return map[string]any{"id": id.String(), "name": id.Name, "resource_group": id.Group}
}

func formatEntry(_ *cache.Reader, task resource.Task, doc arm.Doc) map[string]any {
	entry := formatCommonFields(doc)
	maps.Copy(entry, resource.SelectFields(doc, subnet.ServiceEndpointsPath, subnet.DelegationsPath))
	entry["resource_group"], entry["virtual_network_name"] = task.ID.Group, task.ID.Parent().Name
	entry["address_prefix_cidr"] = arm.Get(doc, subnet.AddressPrefix.Path)
	entry["address_prefixes_cidr"] = arm.Get(doc, subnet.AddressPrefixes.Path)
	entry["security_group"] = arm.Get(doc, subnet.SecurityGroupPath+".id")
	entry["route_table"] = arm.Get(doc, subnet.RouteTablePath+".id")
	return entry
}
