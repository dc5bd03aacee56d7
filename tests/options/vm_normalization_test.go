package options_test

import (
	"strings"
	"testing"

	"azure_rm_vm/tests/harness"
)

// A raw value creates the same VM as its normalized form, and neither task reports a change or drift afterwards.
func TestRawAndNormalizedValuesAreEquivalent(t *testing.T) {
	t.Parallel()
	toUpperID := func(id string) string { return strings.ToUpper(expandIDs(id)) }
	toLowerID := func(id string) string { return strings.ToLower(expandIDs(id)) }
	for _, c := range []struct {
		name, raw, normalized string
		field                 fieldLocation
		arm                   string
	}{
		{"region's display name", "location: West US", "location: westus", getVMField("location"), `"westus"`},
		{"group and name in capitals", "{resource_group: RG}", "name: WEB", getVMField("name"), `"web"`},
		{"size in lower case", "vm_size: standard_b2ms", "vm_size: Standard_B2ms",
			getVMProperty("hardwareProfile.vmSize"), `"Standard_B2ms"`},
		{"size with a line end", `vm_size: "Standard_B2ms\n"`, "vm_size: Standard_B2ms",
			getVMProperty("hardwareProfile.vmSize"), `"Standard_B2ms"`},
		{"choices in any case",
			"{os_type: linux, state: Present, managed_disk_type: premium_lrs, os_disk_caching: readwrite}",
			"{managed_disk_type: Premium_LRS, os_disk_caching: ReadWrite}", getStorageField("osDisk"),
			`{"caching": "ReadWrite", "managedDisk": {"storageAccountType": "Premium_LRS"}}`},
		{"image in lower case", `image: "debian:DEBIAN-12:12-GEN2:LATEST"`, debian,
			getStorageField("imageReference.exactVersion"), `"0.20240901.1857"`},
		{"plan in capitals", strings.Replace(acceptedFortigate, "publisher: fortinet", "publisher: Fortinet", 1),
			acceptedFortigate, getVMField("plan.name"), `"fortinet_fg-vm_payg"`},
		{"identity type without its space",
			"vm_identity: {type: 'SystemAssigned,UserAssigned', user_assigned_identities: {id: id1}}",
			"vm_identity: {type: 'SystemAssigned, UserAssigned', user_assigned_identities: {id: [id1]}}",
			getVMField("identity.type"), `"SystemAssigned, UserAssigned"`},
		{"duration in lower case", "extensions_time_budget: pt20m", "extensions_time_budget: PT20M",
			getVMProperty("extensionsTimeBudget"), `"PT20M"`},

		{"numbers as string", "{os_disk_size_gb: '64', data_disks: [{lun: '2', disk_size_gb: '16'}]}",
			"{os_disk_size_gb: 64, data_disks: [{lun: 2, disk_size_gb: 16}]}",
			getVMProperty("storageProfile"), `{"osDisk": {"diskSizeGB": 64}, "dataDisks": [{"lun": 2, "diskSizeGB": 16}]}`},
		{"size from a division", "os_disk_size_gb: '64.0'", "os_disk_size_gb: 64", getStorageField("osDisk.diskSizeGB"),
			"64"},
		{"price as string", "{priority: spot, max_price: '0.1'}", "{priority: Spot, max_price: 0.1}",
			getVMProperty("billingProfile.maxPrice"), "0.1"},
		{"zone as a number", "zones: 2", "zones: ['2']", getVMField("zones"), `["2"]`},
		{"no zones", "zones: []", "zones: null", getVMField("zones"), "null"},
		{"booleans as strings", "{boot_diagnostics: {enabled: 'yes'}, ephemeral_os_disk: 'False'}", bootDiagnostics,
			getVMProperty("diagnosticsProfile.bootDiagnostics.enabled"), "true"},
		{"null templates",
			"{availability_set: '', zones: '', os_disk_size_gb: '', plan: '', data_disks: '', tags: ''}",
			"{}", getVMProperty("availabilitySet"), "null"},
		{"ports with commas", "open_ports: '22, 8000 - 8100'", "open_ports: [22, 8000-8100]", securityRulesField,
			`[{"properties": {"destinationPortRange": "22"}}, {"properties": {"destinationPortRange": "8000-8100"}}]`},
		{"sources with commas", "allowed_sources: '192.0.2.1, 192.0.2.2'", "allowed_sources: [192.0.2.2, 192.0.2.1]",
			securityRulesField,
			`[{"properties": {"sourceAddressPrefixes": ["192.0.2.1", "192.0.2.2"]}}]`},
		{"NICs with commas", "network_interfaces: 'nic1, nic2'", "network_interfaces: [nic1, nic2]",
			getVMProperty("networkProfile.networkInterfaces.1.id"), `"$rg/Network/networkInterfaces/nic2"`},
		{"DNS servers with commas", buildNICTask("dns_servers: '10.0.0.53, 10.0.1.53'"),
			buildNICTask("dns_servers: [10.0.0.53, 10.0.1.53]"),
			getNICField("properties.dnsSettings.dnsServers"), `["10.0.0.53", "10.0.1.53"]`},
		{"public IP boolean as string", buildNICTask("public_ip: 'True'"), buildNICTask("public_ip: true"),
			getPrimaryIPField("publicIPAddress.id"), `"$rg/Network/publicIPAddresses/web01"`},
		{"DNS label in capitals", buildNICTask("public_ip: {domain_name: Shop-One}"),
			buildNICTask("public_ip: {domain_name: shop-one}"),
			fieldLocation{"$rg/Network/publicIPAddresses/web01", "properties.dnsSettings.domainNameLabel"}, `"shop-one"`},
		{"IPv6 in full", buildNICTask("ip_configurations: [{name: Six, private_ip_address: 'FD00:0:0:0:0:0:0:0010'}]"),
			buildNICTask("ip_configurations: [{name: six, private_ip_address: 'fd00::10'}]"),
			getSecondaryIPField("privateIPAddress"), `"fd00::10"`},
		{"key file with CRLF", `ssh_public_keys: [{key_data: "` + harness.SSHPublicKey + ` me@laptop\r\n"}]`, "{}",
			getLinuxField("ssh.publicKeys.0.keyData"), `"` + harness.SSHPublicKey + ` me@laptop"`},
		{"key file with a BOM", `ssh_public_keys: [{key_data: "\uFEFF` + harness.SSHPublicKey + `"}]`, "{}",
			getLinuxField("ssh.publicKeys.0.keyData"), `"` + harness.SSHPublicKey + `"`},

		{"ID in capitals", "availability_set: " + toUpperID("$rg/Compute/availabilitySets/set1"),
			"availability_set: set1", getVMProperty("availabilitySet.id"), `"$rg/Compute/availabilitySets/set1"`},
		{"ID with a final slash", "availability_set: $rg/Compute/availabilitySets/set1/", "availability_set: set1",
			getVMProperty("availabilitySet.id"), `"$rg/Compute/availabilitySets/set1"`},
		{"ID with a line end", `availability_set: "$rg/Compute/availabilitySets/set1\n"`, "availability_set: set1",
			getVMProperty("availabilitySet.id"), `"$rg/Compute/availabilitySets/set1"`},
		{"NIC ID in lower case", "network_interfaces: [" + toLowerID("$rg/Network/networkInterfaces/nic1") + "]",
			"network_interfaces: [NIC1]",
			getVMProperty("networkProfile.networkInterfaces.0.id"), `"$rg/Network/networkInterfaces/nic1"`},
		{"subnet ID in capitals", "subnet_name: " + toUpperID(subnets+"/back"),
			"{virtual_network_name: VNet, subnet_name: Back}", getPrimaryIPField("subnet.id"), `"` + subnets + `/back"`},
		{"disk ID in capitals", "data_disks: [{lun: 0, managed_disk_id: " + toUpperID("$rg/Compute/disks/data1") + "}]",
			"data_disks: [{lun: 0, managed_disk_id: data1}]",
			getStorageField("dataDisks.0.managedDisk.id"), `"$rg/Compute/disks/data1"`},
		{"identity ID in lower case",
			"vm_identity: {type: userassigned, user_assigned_identities: {id: [" +
				toLowerID("$rg/ManagedIdentity/userAssignedIdentities/id1") + "]}}",
			"vm_identity: {type: UserAssigned, user_assigned_identities: {id: [id1], append: false}}",
			getVMField("identity.type"), `"UserAssigned"`},
		{"image ID in lower case", "image: " + toLowerID(gallery+"base/versions/1.2.0"),
			"image: " + gallery + "base/versions/1.2.0", getStorageField("imageReference.exactVersion"), `"1.2.0"`},
		{"pool ID in capitals",
			buildNICTask("load_balancer_backend_address_pools: " +
				toUpperID("$rg/Network/loadBalancers/lb/backendAddressPools/blue")),
			buildNICTask("load_balancer_backend_address_pools: [lb/blue]"),
			getPrimaryIPField("loadBalancerBackendAddressPools.0.id"),
			`"$rg/Network/loadBalancers/lb/backendAddressPools/blue"`},

		{"tags as JSON", `tags: '{"env": "prod", "cost": 7}'`, "tags: {env: prod, cost: '7'}", getVMField("tags"),
			`{"env": "prod", "cost": "7"}`},
		{"tags as Python prints them", `tags: "{'env': 'prod', 'on': True}"`, "tags: {env: prod, 'on': 'True'}",
			getVMField("tags"), `{"env": "prod", "on": "True"}`},
		{"tags as pairs", "tags: env=prod, team=web", "tags: {env: prod, team: web}", getVMField("tags"),
			`{"env": "prod", "team": "web"}`},
		{"tags with numbers", "tags: {build: 20240901123456789, version: 1.5, empty: ''}",
			"tags: {BUILD: '20240901123456789', Version: '1.5', empty: ''}", getVMField("tags"),
			`{"build": "20240901123456789", "version": "1.5", "empty": ""}`},
		{"tags in any script", `tags: {"Größe": "東京 <&> \"x\""}`, `tags: {"GRÖßE": "東京 <&> \"x\""}`, getVMField("tags"),
			`{"Größe": "東京 <&> \"x\""}`},
		{"overrides as JSON", `arm_overrides: '{"properties": {"licenseType": "UBUNTU_PRO"}}'`,
			"license_type: UBUNTU_PRO", getVMProperty("licenseType"), `"UBUNTU_PRO"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			raw, normalized := f.mergeTasks(harness.Linux, c.raw), f.mergeTasks(harness.Linux, c.normalized)
			f.RequireSuccess(raw)
			f.assertField(c.field, c.arm)
			for _, task := range []map[string]any{raw, normalized} {
				f.assertNoDrift(f.RequireNoChange(task))
			}
		})
	}
}
