package vm

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/diagnosis"
	"azure_rm_vm/module/vm/output"
	"azure_rm_vm/module/vm/scope"
)

// NewInfoModule returns azure_rm_vm_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_vm_info", Kind: virtualmachine.Kind, ResultKey: "vms", IdentifierKeys: identifierKeys,
		Options: diagnosis.Options,
		Docs: framework.Docs{
			Summary: "List Azure virtual machines with their power state and addresses",
			Description: []string{
				"Returns one VM, those of a resource group, or those of the subscription, filtered by tags.",
				"It accepts the options of `azure.azcollection.azure_rm_virtualmachine_info` and returns its keys too.",
			},
			Returns: []framework.ReturnValue{
				{
					Name: "vms",
					Type: "list",
					When: "on success",
					Help: "The VMs, each with " + stateKeys + ", and the Python module's keys such as `image`, `storage_profile` and " +
						"`network_interface_names`. `image_exact_version` is the version that `latest` meant. " +
						"`user_data` is always null.",
				},
			},
		},
		InlinesReferences: true, ListCompanions: output.ListCompanions,
		// Both modules give a NIC and its public IP the same default name.
		ListPrefetchRequests: func(task resource.Task, vm arm.Doc) []cache.Request {
			nicID := scope.GetDefaultID(task.ID, arm.NIC)
			if vm != nil &&
				!arm.ContainsFold(arm.ListReferenceIDs(arm.Get(vm, virtualmachine.NICsPath)), nicID.String()) {
				return nil
			}
			return cache.NewResourceRequests(nicID, scope.GetDefaultID(task.ID, arm.PublicIP))
		},
		FormatEntry: func(reader *cache.Reader, task resource.Task, _ arm.Doc) map[string]any {
			vm := reader.RequireResourceWithStatus(task.ID)
			entry := output.BuildInfoEntry(reader, task, vm)
			diagnosis.AddKeys(entry, reader, task, vm)
			return entry
		},
	})
}
