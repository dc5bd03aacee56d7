// Package loadbalancer implements azure_rm_loadbalancer and azure_rm_loadbalancer_info.
package loadbalancer

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	lb "azure_rm_vm/internal/resource/loadbalancer"
)

const resultForm = "Azure's body with keys in snake case and without the `properties` levels, " +
	"such as `backend_address_pools[0].id`."

// NewModule returns azure_rm_loadbalancer.
func NewModule() *framework.Module {
	return framework.NewResourceModule(newDefinition())
}

func newDefinition() framework.ResourceDefinition {
	options := []option.Option{{
		Name: "sku", Path: "sku.name", Choices: []string{"Basic", "Standard"}, Default: "Standard",
		Mutability: option.Immutable,
		Help:       "The SKU. Azure no longer creates `Basic` load balancers.",
	}}
	collections := listCollectionOptions()
	for _, collection := range collections {
		options = append(options, collection.Option)
	}
	return framework.ResourceDefinition{
		Name: "azure_rm_loadbalancer", Kind: lb.Kind, Options: options,
		Docs: framework.Docs{
			Summary: "Manage an Azure load balancer",
			Description: []string{"Creates, updates or deletes a load balancer with its front ends, pools, " +
				"probes and rules. " +
				"An omitted list, item or suboption leaves the load balancer as it is; `state: absent` removes an item."},
			Returns: []framework.ReturnValue{{
				Name: "state", Type: "dict", When: "on success",
				Help: "The load balancer, or null if it is absent: " + resultForm,
			}},
		},
		PlanCustomOptions: func(p *resource.Planner, _ arm.Doc) { planCollections(p, collections) },
		PlanAbsent:        planAbsent,
		FormatResult: func(outcome framework.Outcome) map[string]any {
			if outcome.After == nil {
				return map[string]any{"state": nil}
			}
			return map[string]any{"state": formatBalancer(outcome.ID, outcome.After)}
		},
	}
}

// NewInfoModule returns azure_rm_loadbalancer_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_loadbalancer_info", Kind: lb.Kind, ResultKey: "loadbalancers",
		Docs: framework.Docs{
			Summary:     "Read Azure load balancers",
			Description: []string{"Returns one load balancer, or those of a resource group or of the subscription."},
			Returns: []framework.ReturnValue{{
				Name: "loadbalancers", Type: "list", When: "on success", Help: "Each load balancer: " + resultForm,
			}},
		},
		FormatEntry: func(_ *cache.Reader, task resource.Task, doc arm.Doc) map[string]any {
			return formatBalancer(task.ID, doc)
		},
	})
}

// formatBalancer returns the result for doc, the body of id. It adds the lists and IDs that a predicted body omits.
func formatBalancer(id arm.ID, doc arm.Doc) map[string]any {
	state := resource.ConvertToSnakeCase(doc).(arm.Doc)
	for _, collection := range lb.Collections {
		items := resource.EnsureNonNil(arm.GetArray(state, collection.Name))
		for _, item := range items {
			if fields, isObject := item.(arm.Doc); isObject && fields["id"] == nil {
				fields["id"] = collection.BuildID(id, arm.GetString(fields, "name")).String()
			}
		}
		state[collection.Name] = items
	}
	return state
}
