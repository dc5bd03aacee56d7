package properties

import (
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// namingOptions has every option in which a task names a resource, with the placeholder NAME.
var namingOptions = []string{
	"name: NAME",
	"resource_group: NAME",
	"subscription_id: NAME",
	"location: NAME",
	"edge_zone: NAME",
	"vms: [{name: NAME}]",
	"vms: [{resource_group: NAME}]",
	"vms: [{subscription_id: NAME}]",
	"{_ansible_module_name: azure_rm_vm_info, name: NAME}",
	"{_ansible_module_name: azure_rm_vm_info, name: " + harness.Omit + ", resource_group: NAME}",
	"image: NAME",
	"image: {name: NAME}",
	"image: {id: NAME}",
	"image: {name: golden, resource_group: NAME}",
	"image: {publisher: NAME, offer: o, sku: s}",
	"image: {publisher: p, offer: NAME, sku: s}",
	"image: {publisher: p, offer: o, sku: NAME}",
	"image: {publisher: p, offer: o, sku: s, version: NAME}",
	"image: {community_gallery_image_id: /CommunityGalleries/NAME/Images/i/Versions/latest}",
	"image: {shared_gallery_image_id: /SharedGalleries/g/Images/NAME}",
	"{accept_terms: true, plan: {name: NAME, product: p, publisher: p}}",
	"{accept_terms: true, plan: {name: n, product: NAME, publisher: p}}",
	"{accept_terms: true, plan: {name: n, product: p, publisher: NAME}}",
	"availability_set: NAME",
	"availability_set: " + armsim.ID(harness.Group, "Microsoft.Compute/availabilitySets", "NAME"),
	"availability_set: " + armsim.ID("NAME", "Microsoft.Compute/availabilitySets", "set"),
	"virtual_machine_scale_set: NAME",
	"dedicated_host: hosts/NAME",
	"dedicated_host_group: NAME",
	"capacity_reservation_group: NAME",
	"proximity_placement_group: NAME",
	"proximity_placement_group: {name: NAME}",
	"proximity_placement_group: {name: near, resource_group: NAME}",
	"gallery_application: [{version_id: g/a/NAME}]",
	"vm_identity: {type: UserAssigned, user_assigned_identities: {id: [NAME]}}",
	"secrets: [{key_vault_id: NAME, certificate: [{url: 'https://vault.invalid/c'}]}]",
	"boot_diagnostics: {enabled: true, storage_account: NAME}",
	"boot_diagnostics: {enabled: true, storage_account: logs, resource_group: NAME}",
	"{boot_diagnostics: {enabled: true}, storage_account_name: NAME}",
	"os_disk_name: NAME",
	"os_disk_encryption_set: NAME",
	"os_disk_secure_vm_disk_encryption_set: NAME",
	"swap_os_disk: {os_disk_name: NAME}",
	"swap_os_disk: {os_disk_id: NAME}",
	"swap_os_disk: {os_disk_name: boot, os_disk_resource_group: NAME}",
	"data_disks: [{lun: 0, disk_size_gb: 8, name: NAME}]",
	"data_disks: [{lun: 0, managed_disk_id: NAME}]",
	"data_disks: [{lun: 0, disk_size_gb: 8, disk_encryption_set: NAME}]",
	"virtual_network: NAME",
	"virtual_network_resource_group: NAME",
	"subnet: NAME",
	"network_interfaces: [NAME]",
	"network_interfaces: [{name: NAME, subnet: default}]",
	"network_interfaces: [{name: n, resource_group: NAME}]",
	"network_interfaces: [{name: n, subscription_id: NAME}]",
	"{state: absent, network_interfaces: [{name: n, resource_group: NAME}]}",
	"{state: absent, network_interfaces: [NAME]}",
	"network_interfaces: [{virtual_network: NAME}]",
	"network_interfaces: [{subnet: NAME}]",
	"network_interfaces: [{security_group: NAME}]",
	"network_interfaces: [{public_ip: NAME}]",
	"network_interfaces: [{public_ip: {name: NAME}}]",
	"network_interfaces: [{public_ip: {prefix: NAME}}]",
	"network_interfaces: [{application_security_groups: [NAME]}]",
	"network_interfaces: [{load_balancer_backend_address_pools: [lb/NAME]}]",
	"network_interfaces: [{application_gateway_backend_address_pools: [NAME/pool]}]",
	"network_interfaces: [{ip_configurations: [{name: NAME, public_ip: true}]}]",
	"arm_overrides: {properties: {virtualMachineScaleSet: {id: " + armsim.ID(harness.Group,
		"Microsoft.Compute/virtualMachineScaleSets", "NAME") + "}}}",
}

func TestUnsafeNamesNeverReachURL(t *testing.T) {
	t.Parallel()
	names := []string{"unsafe/../db", "..", "unsafe?x=1", "unsafe#x", "unsafe%2Fx", "unsafe x"}
	if harness.IsRaceEnabled() {
		names = names[:1]
	}
	environment := harness.NewEnvironment(t)
	// Check mode continues past missing resources, so it sends every read that a real run would.
	buildTask := func(option, name string) string {
		baseTask := harness.Linux
		if strings.Contains(option, harness.ModuleKey) {
			baseTask = "{}"
		}
		return strings.ReplaceAll(string(environment.EncodeArgs(baseTask, harness.Check, option)), "NAME", name)
	}
	for _, option := range namingOptions {
		// With a valid name, the task must get past validation. Otherwise the unsafe names would test nothing.
		control := environment.RunTask(buildTask(option, "control"))
		if len(control.ListARMRequests()) == 0 && !strings.Contains(control.GetString("msg"), "control") {
			t.Errorf("%s fails regardless of the name: %s", option, control.GetString("msg"))
		}
		for _, name := range names {
			if option == "location: NAME" && name == "unsafe x" {
				continue // A location may contain a space, as in East US.
			}
			result := environment.RunTask(buildTask(option, name))
			for _, request := range result.Requests {
				if strings.Contains(request.Path, "unsafe") ||
					slices.Contains(strings.Split(request.Path, "/"), "..") || request.Query.Has("x") {
					t.Errorf("%s with %q reached %s", option, name, request.Path)
				}
			}
			if isInternalError(result.Stdout) {
				t.Errorf("%s with %q: %s", option, name, result.GetString("msg"))
			}
		}
	}
}
