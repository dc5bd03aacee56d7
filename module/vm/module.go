// Package vm is the modules azure_rm_vm and azure_rm_vm_info. It joins the options of the sub-planners, and orders them.
package vm

import (
	"context"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/module/vm/deletion"
	"azure_rm_vm/result"
)

const stateKeys = "`id`, `name`, `resource_group`, `location`, `vm_id`, `vm_size`, `power_state`, `provisioning_state`, " +
	"`tags`, `private_ip_address`, `public_ip_address`, `fqdn`, `identity`, `network_interfaces`, `os_disk` and `data_disks`"

// identifierKeys are the keys of a result by which later tasks address a resource.
var identifierKeys = []string{"vm_size", "computer_name", "network_interface_names", "vm_id"}

// NewModule returns azure_rm_vm.
func NewModule() *framework.Module {
	vmOptions := listVMOptions()
	return &framework.Module{
		Name:    "azure_rm_vm",
		Docs:    newDocs(),
		Options: listTaskOptions(vmOptions),
		DeletableTypes: []string{
			arm.VirtualMachine,
			arm.NIC,
			arm.PublicIP,
			arm.SecurityGroup,
			arm.Disk,
			arm.Extension,
			arm.Schedule,
		},
		Layout:     result.Layout{EntriesKey: fleetName, IdentifierKeys: identifierKeys},
		MaxEntries: maxFleetSize,
		RunTask: func(ctx context.Context, invocation *framework.Invocation) (map[string]any, error) {
			return runTask(ctx, invocation, vmOptions)
		},
	}
}

func runTask(ctx context.Context, invocation *framework.Invocation, vmOptions []option.Option) (map[string]any, error) {
	tasks, err := parseTasks(invocation.Values, invocation.Task.CheckMode, vmOptions)
	if err == nil && len(tasks) > 0 {
		err = invocation.Connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	for index := range tasks {
		tasks[index].ID = invocation.ResolveSubscription(tasks[index].ID)
	}
	var fleet deletion.Fleet
	isFleet := invocation.Values.Has(fleetName)
	if isFleet {
		fleet = deletion.NewFleet(tasks)
	}
	targets := make([]reconcile.Target[planData], len(tasks))
	for index, task := range tasks {
		targets[index] = reconcile.Target[planData]{
			ID: task.ID, Timeout: framework.GetTimeout(task.Values), Reconciler: &reconciler{task, vmOptions, fleet},
			// A deletion depends on a public IP's deleteOption, which only the plain body of its NIC is known to show.
			InlinesReferences: !isFleet && !task.IsAbsent(),
		}
	}
	return invocation.Reconcile(ctx, targets, isFleet)
}

func newDocs() framework.Docs {
	const oneVM, absent = "for one VM", "with state absent"
	return framework.Docs{
		Summary: "Create, update and delete Azure virtual machines with their NICs, disks and tags",
		Description: []string{
			"Brings one VM, or a fleet of them, to the state that the task describes. " +
				"It accepts the options of `azure.azcollection.azure_rm_virtualmachine`.",
			"An option that is omitted, null or an empty string leaves an existing resource as it is. Defaults apply at creation only.",
			"Everything that can be validated is validated before the first write. A VM is never deleted or reimaged in order to reconcile it.",
		},
		Returns: []framework.ReturnValue{
			{Name: "state", Type: "dict", When: "for one VM, unless a write failed", Help: "The VM: " + stateKeys +
				". What is unknown or may not be read is null. It is `{}` for an absent VM, and the predicted state in check mode."},
			{
				Name: "actions",
				Type: "list",
				When: oneVM,
				Help: "One line for each step that was done, or in check mode would be.",
			},
			{
				Name: "drift",
				Type: "list",
				When: oneVM,
				Help: "Each difference that was not applied, with `option`, `wanted`, `actual` and `reason`.",
			},
			{
				Name: "kept",
				Type: "list",
				When: absent,
				Help: "Each resource that was retained, with `id`, `name` and `reason`.",
			},
			{
				Name: "vms",
				Type: "list",
				When: "for a fleet",
				Help: "One result for each entry, in order, with its `name` and without `ansible_facts`.",
			},
			{
				Name: "powerstate_change",
				Type: "str",
				When: oneVM,
				Help: "Null, `poweron`, `poweroff`, `restarted`, `deallocated` or `generalized`.",
			},
			{Name: "ansible_facts", Type: "dict", When: "for one VM, on success",
				Help: "`azure_vm`, the VM as the Python module returns it, with the public address added."},
			{Name: "deleted_managed_disk_ids", Type: "list", When: absent, Help: "The IDs of the deleted disks."},
			{
				Name: "deleted_network_interfaces",
				Type: "list",
				When: absent,
				Help: "The deleted NICs, each with `name` and `resource_group`.",
			},
			{
				Name: "deleted_public_ips",
				Type: "list",
				When: absent,
				Help: "The deleted public IPs, each with `name` and `resource_group`.",
			},
			{
				Name: "deleted_vhd_uris",
				Type: "list",
				When: absent,
				Help: "Always empty, because the module deletes no blob.",
			},
		},
	}
}
