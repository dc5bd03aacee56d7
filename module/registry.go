// Package module is the registry of the Ansible modules that the binary serves.
package module

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/module/availabilityset"
	"azure_rm_vm/module/inventory"
	"azure_rm_vm/module/loadbalancer"
	"azure_rm_vm/module/manageddisk"
	"azure_rm_vm/module/networkinterface"
	"azure_rm_vm/module/publicipaddress"
	"azure_rm_vm/module/publicipprefix"
	"azure_rm_vm/module/resourcegroup"
	"azure_rm_vm/module/securitygroup"
	"azure_rm_vm/module/snapshot"
	"azure_rm_vm/module/subnet"
	"azure_rm_vm/module/virtualmachineextension"
	"azure_rm_vm/module/virtualnetwork"
	"azure_rm_vm/module/vm"
	"azure_rm_vm/result"
)

// BinaryName is the name of the one binary, and of its main module.
const BinaryName = "azure_rm_vm"

// constructors holds every module by name. Only the one that a task calls is built.
var constructors = map[string]func() *framework.Module{
	"azure_rm_vm":         vm.NewModule,
	"azure_rm_vm_info":    vm.NewInfoModule,
	"azure_rm_vm_command": vm.NewCommandModule,

	"azure_rm_manageddisk":      manageddisk.NewModule,
	"azure_rm_manageddisk_info": manageddisk.NewInfoModule,
	"azure_rm_snapshot":         snapshot.NewModule,
	"azure_rm_snapshot_info":    snapshot.NewInfoModule,

	"azure_rm_inventory": inventory.NewModule,

	"azure_rm_availabilityset":      availabilityset.NewModule,
	"azure_rm_availabilityset_info": availabilityset.NewInfoModule,
	"azure_rm_loadbalancer":         loadbalancer.NewModule,
	"azure_rm_loadbalancer_info":    loadbalancer.NewInfoModule,
	"azure_rm_resourcegroup":        resourcegroup.NewModule,
	"azure_rm_resourcegroup_info":   resourcegroup.NewInfoModule,
	"azure_rm_subnet":               subnet.NewModule,
	"azure_rm_subnet_info":          subnet.NewInfoModule,
	"azure_rm_virtualnetwork":       virtualnetwork.NewModule,
	"azure_rm_virtualnetwork_info":  virtualnetwork.NewInfoModule,

	"azure_rm_virtualmachineextension":      virtualmachineextension.NewModule,
	"azure_rm_virtualmachineextension_info": virtualmachineextension.NewInfoModule,

	"azure_rm_networkinterface":      networkinterface.NewModule,
	"azure_rm_networkinterface_info": networkinterface.NewInfoModule,
	"azure_rm_publicipaddress":       publicipaddress.NewModule,
	"azure_rm_publicipaddress_info":  publicipaddress.NewInfoModule,
	"azure_rm_publicipprefix":        publicipprefix.NewModule,
	"azure_rm_publicipprefix_info":   publicipprefix.NewInfoModule,
	"azure_rm_securitygroup":         securitygroup.NewModule,
	"azure_rm_securitygroup_info":    securitygroup.NewInfoModule,
}

// Redirects maps the Python collection's names for a module to ours.
var Redirects = map[string]string{
	"azure_rm_virtualmachine":      "azure_rm_vm",
	"azure_rm_virtualmachine_info": "azure_rm_vm_info",
}

// ListModules returns all modules that are not hidden, sorted by name.
func ListModules() []*framework.Module {
	var modules []*framework.Module
	for _, name := range slices.Sorted(maps.Keys(constructors)) {
		if module := constructors[name](); !module.Hidden {
			modules = append(modules, module)
		}
	}
	return modules
}

// Run executes task with the module that it names, and returns the result. masker learns every secret on the way.
// onProgress may be nil.
func Run(
	ctx context.Context, task *args.Task, version string, masker *result.Masker, onProgress func(message string),
) (map[string]any, error) {
	name := task.Module
	if target, isRedirected := Redirects[name]; isRedirected {
		name = target
	}
	newModule, exists := constructors[name]
	if !exists {
		return nil, fmt.Errorf(
			"_ansible_module_name is %q, which is not a module of this binary. Name the file, or a link to it, as one of: %s",
			task.Module,
			strings.Join(slices.Sorted(maps.Keys(constructors)), ", "),
		)
	}
	return newModule().Run(ctx, task, BinaryName+"/"+version+" Ansible/"+task.AnsibleVersion, masker, onProgress), nil
}
