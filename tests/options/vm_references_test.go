package options_test

import (
	"strings"
	"testing"

	"azure_rm_vm/tests/harness"
)

// references are the options that refer to a resource. In task, @ is replaced by its ID.
var references = []struct {
	option, task, kind string
	// remoteBody is the body of such a resource in another region, or empty if Azure accepts that region.
	remoteBody string
}{
	{"availability_set", "availability_set: @", "Compute/availabilitySets", "{}"},
	{"virtual_machine_scale_set", "virtual_machine_scale_set: @", "Compute/virtualMachineScaleSets", "{}"},
	{"proximity_placement_group", "proximity_placement_group: {id: @}", "Compute/proximityPlacementGroups", "{}"},
	{"capacity_reservation_group", "capacity_reservation_group: {id: @}", "Compute/capacityReservationGroups", "{}"},
	{"dedicated_host_group", "dedicated_host_group: @", "Compute/hostGroups", "{}"},
	{"dedicated_host", "dedicated_host: @", "Compute/hostGroups/hosts1/hosts", ""},
	{"image", "image: @", "Compute/images", "{}"},
	{"os_disk_encryption_set", "os_disk_encryption_set: @", "Compute/diskEncryptionSets", "{}"},
	{"disk_encryption_set", buildDataDiskTask("disk_encryption_set: @"), "Compute/diskEncryptionSets", "{}"},
	{"swap_os_disk", "{image: null, swap_os_disk: {os_disk_id: @}}", "Compute/disks", osDiskBody},
	{"data_disks", "data_disks: [{lun: 0, managed_disk_id: @}]", "Compute/disks", dataDiskBody},
	{"gallery_application", "gallery_application: [{version_id: @}]",
		"Compute/galleries/apps/applications/agent/versions", ""},
	{"user_assigned_identities", "vm_identity: {type: UserAssigned, user_assigned_identities: {id: [@]}}",
		"ManagedIdentity/userAssignedIdentities", ""},
	{"secrets", `secrets: [{key_vault_id: @, certificate: [{url: "` + firstCertificateURL + `"}]}]`, "KeyVault/vaults",
		"{}"},
	{"boot_diagnostics", "boot_diagnostics: {enabled: true, storage_account: @}", "Storage/storageAccounts", "{}"},
	{"virtual_network", "virtual_network_name: @", "Network/virtualNetworks", dualStackNetworkBody},
	{"subnet_name", "subnet_name: @", "Network/virtualNetworks/vnet/subnets", ""},
	{"network_interface", "network_interfaces: [@]", "Network/networkInterfaces", ""},
	{"security_group", buildNICTask("security_group: @"), "Network/networkSecurityGroups", "{}"},
	{"public_ip", buildNICTask("public_ip: @"), "Network/publicIPAddresses", "{}"},
	{"prefix", buildNICTask("public_ip: {prefix: @}"), "Network/publicIPPrefixes", "{}"},
	{"application_security_groups", buildNICTask("application_security_groups: [@]"),
		"Network/applicationSecurityGroups", "{}"},
	{"load_balancer_backend_address_pools", buildNICTask("load_balancer_backend_address_pools: [@]"),
		"Network/loadBalancers/lb/backendAddressPools", ""},
	{"application_gateway_backend_address_pools", buildNICTask("application_gateway_backend_address_pools: [@]"),
		"Network/applicationGateways/gateway/backendAddressPools", ""},
}

func TestRejectsMissingReference(t *testing.T) {
	t.Parallel()
	for _, testCase := range references {
		t.Run(testCase.option, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			task := f.mergeTasks(harness.Linux, strings.Replace(testCase.task, "@", "$rg/"+testCase.kind+"/nowhere", 1))
			f.requireRejection(testCase.option+" … nowhere", task)
			// In check mode, an earlier task may not have created the resource.
			f.assertMessage(f.RequireSuccess(task, harness.Check).GetString("warnings"), "nowhere")
		})
	}
}

func TestRejectsReferenceInAnotherRegion(t *testing.T) {
	t.Parallel()
	for _, testCase := range references {
		if testCase.remoteBody == "" {
			continue
		}
		t.Run(testCase.option, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.putResource("$west/"+testCase.kind+"/faraway", testCase.remoteBody)
			task := f.mergeTasks(
				harness.Linux,
				strings.Replace(testCase.task, "@", "$west/"+testCase.kind+"/faraway", 1),
			)
			f.requireRejection(testCase.option+" … faraway … westus … eastus", task)
			f.requireRejection("westus", task, harness.Check)
		})
	}
}

func TestRejectsChildResourceInAnotherRegion(t *testing.T) {
	runInvalidTaskCases(t, harness.Linux, func(f *fixture) {
		f.putResource("$west/Network/virtualNetworks/vnet", dualStackNetworkBody)
		f.putResource("$west/Network/networkInterfaces/nic", strings.Replace(nicBody, "$rg/", "$west/", 1))
		f.putResource("$west/Network/loadBalancers/lb", twoPoolsBody)
		f.putResource("$west/Network/applicationGateways/gateway", twoPoolsBody)
	}, []invalidTaskCase{
		{"subnet", "subnet_name: $west/Network/virtualNetworks/vnet/subnets/default", "subnet … westus … eastus"},
		{"NIC", "network_interfaces: [{name: nic, resource_group: west}]", "network_interface … westus … eastus"},
		{
			"load balancer",
			buildNICTask(
				"load_balancer_backend_address_pools: [$west/Network/loadBalancers/lb/backendAddressPools/blue]",
			),
			"load_balancer … westus … eastus",
		},
		{
			"gateway",
			buildNICTask(
				"application_gateway_backend_address_pools: [$west/Network/applicationGateways/gateway/backendAddressPools/blue]",
			),
			"application_gateway … westus",
		},
	})
}

func TestAcceptsIdentityInAnotherRegion(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.putResource("$west/ManagedIdentity/userAssignedIdentities/faraway", "{}")
	f.RequireConvergence(f.mergeTasks(
		harness.Linux,
		"vm_identity: {type: UserAssigned, user_assigned_identities: {id: [$west/ManagedIdentity/userAssignedIdentities/faraway]}}",
	))
	f.assertField(getVMField("identity.userAssignedIdentities"),
		`{"$west/ManagedIdentity/userAssignedIdentities/faraway": {}}`)
}
