// Package virtualmachineextension is azure_rm_virtualmachineextension and its info module.
package virtualmachineextension

import (
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/extension"
	"azure_rm_vm/internal/resource/virtualmachine"
)

var vmNameOption = option.Option{Name: "virtual_machine_name", Required: true, Help: "The VM's name or ID."}

// NewModule returns azure_rm_virtualmachineextension.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_virtualmachineextension",
		Docs: framework.Docs{
			Summary: "Create, update and delete an extension of an Azure VM",
			Description: []string{
				"The extension is created in its VM's region. Every change needs a running VM.",
				"An extension that has failed runs again, and the task fails with the handler's message if it fails again.",
			},
			Returns: []framework.ReturnValue{{
				Name: "state", Type: "dict", When: "on success",
				Help: "The extension's `id`, `name`, `location`, `tags`, `provisioning_state` and options, with " +
					"`protected_settings` always null. It is empty with `state: absent`.",
			}},
		},
		Kind:          extension.Kind,
		Options:       slices.Concat([]option.Option{vmNameOption}, extension.ListOptions()),
		ParentOption:  vmNameOption.Name,
		ReservedPaths: extension.ReservedPaths,
		PlanCustomOptions: func(p *resource.Planner, current arm.Doc) {
			extension.PlanCustomOptions(p, resource.Spec{ID: p.ID, Values: p.Values}, current)
		},
		FinishPlan:   finishPlan,
		FormatResult: formatResult,
	})
}

// NewInfoModule returns azure_rm_virtualmachineextension_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_virtualmachineextension_info",
		Docs: framework.Docs{
			Summary:     "List the extensions of an Azure VM",
			Description: []string{"A missing VM or extension gives an empty list."},
			Returns: []framework.ReturnValue{{
				Name: "extensions", Type: "list", When: "on success",
				Help: "Each extension's `id`, `name`, `resource_group`, `virtual_machine_name`, `location`, `tags`, " +
					"`publisher`, `type`, `type_handler_version`, `settings`, upgrade options and `provisioning_state`.",
			}},
		},
		Kind:           extension.Kind,
		Options:        []option.Option{vmNameOption},
		ParentOption:   vmNameOption.Name,
		ResultKey:      "extensions",
		IdentifierKeys: []string{"virtual_machine_name"},
		FormatEntry: func(_ *cache.Reader, task resource.Task, doc arm.Doc) map[string]any {
			entry := formatExtension(task.ID, doc)
			entry["resource_group"], entry["virtual_machine_name"] = task.ID.Group, task.ID.Parent().Name
			entry["type"] = arm.Get(doc, extension.TypePath)
			return entry
		},
	})
}

// finishPlan reads the VM only if there is a write, so that a rerun sends one request.
func finishPlan(p *resource.Planner) {
	if !p.IsAbsent() {
		extension.FinishPlan(p, resource.Spec{ID: p.ID, Values: p.Values})
	}
	if !p.Builder.HasSteps() || p.Reader.GetResponse(cache.NewResourceRequest(p.ID)).GroupNotFound {
		return
	}
	vmID := p.ID.Parent()
	vm := p.Reader.GetResource(vmID)
	switch powerState := virtualmachine.GetPowerState(vm); {
	case p.Reader.IsMissing(vmID):
		p.ReportMissingDependency("virtual_machine_name: %s was not found in resource group %s. "+
			"Create it first, or correct the task.", vmID.FormatLabel(), vmID.Group)
	case powerState == "" || powerState == virtualmachine.Running:
	case virtualmachine.GetRunningOperation(vm) != "":
		p.Builder.BlockingOperation = virtualmachine.GetRunningOperation(vm)
	default:
		p.Builder.AddError("%s is %s, and Azure changes extensions only on a running VM. "+
			"Start it first, with started: true in azure_rm_vm.", vmID.FormatLabel(), powerState)
	}
}

func formatResult(outcome framework.Outcome) map[string]any {
	if outcome.After == nil {
		return map[string]any{"state": arm.Doc{}}
	}
	state := formatExtension(outcome.ID, outcome.After)
	state["virtual_machine_extension_type"] = arm.Get(outcome.After, extension.TypePath)
	state["protected_settings"] = nil
	return map[string]any{"state": state}
}

// formatExtension returns the keys that both modules return for doc, the body of id.
func formatExtension(id arm.ID, doc arm.Doc) map[string]any {
	fields := map[string]any{
		"id":       id.String(),
		"name":     arm.GetLastSegment(id.Name),
		"settings": extension.GetSettings(doc),
	}
	for key, path := range map[string]string{
		"location": "location", "tags": "tags", "provisioning_state": "properties.provisioningState",
		"publisher": extension.PublisherPath, "type_handler_version": extension.VersionPath,
		"auto_upgrade_minor_version": extension.MinorUpgradePath, "enable_automatic_upgrade": extension.AutomaticUpgradePath,
	} {
		fields[key] = arm.Get(doc, path)
	}
	return fields
}
