// Package availabilityset is the modules azure_rm_availabilityset and azure_rm_availabilityset_info.
package availabilityset

import (
	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/availabilityset"
)

// NewModule returns azure_rm_availabilityset.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_availabilityset", Kind: availabilityset.Kind, FormatResult: formatResult,
		Docs: framework.Docs{
			Summary:     "Create, update and delete an Azure availability set",
			Description: []string{"It accepts the options of `azure.azcollection.azure_rm_availabilityset`."},
			Returns: []framework.ReturnValue{{
				Name: "state", Type: "dict", When: "on success",
				Help: "`id`, `name`, `location`, `tags` and the four options. It is `{}` for an absent set.",
			}},
		},
		Options: []option.Option{
			{
				Name: "platform_update_domain_count", Type: args.Int, Default: 5,
				Property: availabilityset.UpdateDomainCount,
				Help:     "The number of update domains.",
			},
			{
				Name: "platform_fault_domain_count", Type: args.Int, Default: 3,
				Property: availabilityset.FaultDomainCount,
				Help:     "The number of fault domains.",
			},
			{Name: "proximity_placement_group", Property: availabilityset.ProximityGroup,
				Help: "Its proximity placement group."},
			{
				Name: "sku", Choices: []string{"Classic", "Aligned"}, Default: "Aligned", Property: availabilityset.SKU,
				Help: "`Aligned` is for VMs with managed disks, which `Classic` rejects.",
			},
		},
	})
}

func formatResult(outcome framework.Outcome) map[string]any {
	set := outcome.After
	if set == nil {
		return map[string]any{"state": arm.Doc{}}
	}
	return map[string]any{"state": arm.Doc{
		"id": outcome.ID.String(), "name": outcome.ID.Name, "location": arm.Get(set, "location"),
		"tags":                         resource.GetUserTags(set),
		"platform_update_domain_count": arm.Get(set, availabilityset.UpdateDomainCount.Path),
		"platform_fault_domain_count":  arm.Get(set, availabilityset.FaultDomainCount.Path),
		"proximity_placement_group":    arm.Get(set, availabilityset.ProximityGroup.Path),
		"sku":                          arm.Get(set, availabilityset.SKU.Path),
	}}
}

// NewInfoModule returns azure_rm_availabilityset_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_availabilityset_info", Kind: availabilityset.Kind,
		ResultKey: "ansible_info.azure_availabilitysets",
		Docs: framework.Docs{
			Summary: "List Azure availability sets",
			Description: []string{"Returns one availability set, those of a resource group, " +
				"or those of the subscription."},
			Returns: []framework.ReturnValue{{
				Name: "ansible_info", Type: "dict", When: "on success",
				Help: "`azure_availabilitysets`, the list of Azure's bodies in snake case, with `sku` as a name.",
			}},
		},
		FormatEntry: func(_ *cache.Reader, _ resource.Task, set arm.Doc) map[string]any {
			entry := resource.ConvertToSnakeCase(set).(arm.Doc)
			entry["sku"] = arm.Get(set, availabilityset.SKU.Path)
			return entry
		},
	})
}
