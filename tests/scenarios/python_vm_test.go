package scenarios

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	pythonTask = `{vm_size: Standard_D2s_v3, admin_username: azureuser, admin_password: "` + harness.Password +
		`", tags: {env: prod},
		image: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest}}`
	managedTask = `{managed_disk_type: Premium_LRS,
		data_disks: [{lun: 3, disk_size_gb: 8, managed_disk_type: Standard_LRS}]}`
	vhdTask       = "{public_ip_allocation_method: Dynamic, data_disks: [{lun: 3, disk_size_gb: 8}]}"
	blobURLPrefix = "https://web4711.blob.core.windows.net/vhds/"
)

// seedPythonVM creates vm/web as the Python module does for pythonTask with managedTask.
func (f fixture) seedPythonVM(rules string) {
	f.t.Helper()
	f.PutResource("ip/web01", "{}")
	f.seedPythonResources(rules, "", "managedDisk: {storageAccountType: Premium_LRS}, name: web",
		"managedDisk: {storageAccountType: Standard_LRS}, name: web-datadisk-0")
}

// seedLegacyPythonVM creates vm/web for vhdTask, with the unmanaged disks and Basic IP that Azure has retired.
func (f fixture) seedLegacyPythonVM() {
	f.t.Helper()
	f.Configure(func(settings *armsim.Settings) { settings.AllowRetired = true })
	f.PutResource("account/web4711", "kind: Storage")
	f.PutResource("ip/web01", "{sku: {name: Basic}, properties: {publicIPAllocationMethod: Dynamic}}")
	f.seedPythonResources(pythonSSHRule, ", _own_sa_: web4711", "vhd: {uri: '"+blobURLPrefix+"web.vhd'}, name: web.vhd",
		"vhd: {uri: '"+blobURLPrefix+"web-data-0.vhd'}, name: web-data-0.vhd")
	f.Configure(func(settings *armsim.Settings) { settings.AllowRetired = false })
}

var pythonSSHRule = formatRule("SSH", 100, "22")

func (f fixture) seedPythonResources(rules, extraTags, bootDisk, dataDisk string) {
	f.t.Helper()
	f.PutNetwork("vnet/vnet", "eastus", "default", "app")
	f.PutResource("nsg/web01", "properties: {securityRules: ["+rules+"]}")
	f.PutResource("nic/web01", `properties: {networkSecurityGroup: {id: <nsg/web01>},
		ipConfigurations: [{name: default, properties: {
		subnet: {id: <vnet/vnet/subnets/default>},
		publicIPAddress: {id: <ip/web01>, properties: {deleteOption: Delete}}}}]}`)
	f.PutResource("vm/web", `{tags: {env: prod, _own_nic_: web01, _own_pip_: web01,
		_own_nsg_: web01`+extraTags+`}, properties: {
		hardwareProfile: {vmSize: Standard_D2s_v3}, userData: Tm9uZQ==,
		osProfile: {computerName: web, adminUsername: azureuser, adminPassword: "`+harness.Password+
		`", linuxConfiguration: {disablePasswordAuthentication: false}},
		networkProfile: {networkInterfaces: [{id: <nic/web01>, properties: {primary: true, deleteOption: Delete}}]},
		storageProfile: {imageReference: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: "24.04.202409120"},
			osDisk: {createOption: FromImage, caching: ReadOnly,
			`+bootDisk+`}, dataDisks: [{lun: 3, createOption: Empty, diskSizeGB: 8, `+dataDisk+`}]}}}`)
}

func TestPythonVMIsUnchangedByOriginalTask(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(pythonSSHRule)
	for _, extraOptions := range []string{
		"{}", "append_tags: false", "open_ports: [22]",
		"{public_ip_allocation_method: Static, created_nsg: true, virtual_network: vnet, subnet: default}",
		`{priority: None, ssh_password_enabled: true, ephemeral_os_disk: false, max_price: -1, os_type: linux,
			started: true, remove_on_absent: all}`,
	} {
		f.AssertNoWarnings(f.RequireNoChange(pythonTask, managedTask, extraOptions))
	}
	f.RequireValidationError("default ports", pythonTask, managedTask, "open_ports: []")
}

func TestPythonRulesAreOwned(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(formatRule("Rule_101", 101, "80") + ", " + formatRule("Rule_102", 102,
		"8000-8100") + ", " + formatRule("Rule_103", 300, "9100") + ", " + formatRule("ops", 103, "9200"))
	f.AssertNoWarnings(f.RequireNoChange(pythonTask, managedTask, `open_ports: [80, "8000-8100"]`))
	f.AssertWrites(f.RequireConvergence("{open_ports: [80, 443], allowed_sources: 10.0.0.0/8}"), "PUT nsg/web01")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "Rule_101 80 10.0.0.0/8",
		"azure_rm_vm_tcp_443 443 10.0.0.0/8", "Rule_103 9100 *", "ops 9200 *")
}

func TestPythonWindowsRulesRemainUntilOpenPortsIsSet(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(formatRule("RDP01", 100, "3389") + ", " + formatRule("WinRM01", 101, "5986"))
	f.RequireNoChange(pythonTask, managedTask)
	f.RequireConvergence("open_ports: [5986]")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "WinRM01 5986 *")
}

func TestUpdatePreservesPythonOwnershipTagsAndUserData(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(pythonSSHRule)
	f.RequireConvergence(pythonTask, managedTask,
		"{tags: {tier: web}, append_tags: false, vm_size: Standard_D4s_v3, subnet: app, allow_deallocate: true}")
	f.AssertFields(f.getVMState().Body, `{tags: {tier: web, _own_nic_: web01, _own_pip_: web01, _own_nsg_: web01},
		properties.userData: Tm9uZQ==}`)
	f.AssertResourceFields("nic/web01", ipConfigPath+".subnet.id: <vnet/vnet/subnets/app>")
	f.AssertNoReservedTags("nic/web01", "disk/web")
}

func TestDiskNameCollisionOnPythonVMUsesFreeName(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(pythonSSHRule)
	f.AssertNoWarnings(f.RequireConvergence("data_disks: [{lun: 0, disk_size_gb: 8}]"))
	f.AssertResourceFields("disk/web-datadisk-0-2", "managedBy: <vm/web>")
}

func TestDeleteRemovesPythonNetworkResourcesButNoDisk(t *testing.T) {
	for selectors, retainedIDs := range map[string]string{
		omitPlaceholder: "disk/web disk/web-datadisk-0", "all_autocreated": "disk/web disk/web-datadisk-0", "all": "",
		"[all_autocreated, os_disk]": "disk/web-datadisk-0", "virtual_storage": "nic/web01 ip/web01 nsg/web01",
	} {
		t.Run(selectors, func(t *testing.T) {
			f := newFixture(t)
			f.seedPythonVM(pythonSSHRule)
			f.RequireConvergence(pythonTask, managedTask, harness.Absent, "remove_on_absent: "+selectors)
			f.AssertResourceSet(retainedIDs + " vnet/vnet")
		})
	}
}

func TestPythonTagsDeleteOnlyAttachedResources(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(pythonSSHRule)
	f.EditResource("nic/web01", "{properties.networkSecurityGroup: null, "+ipConfigPath+".publicIPAddress: null}")
	f.RequireConvergence(harness.Absent, "remove_on_absent: all")
	f.AssertResourceSet("ip/web01 nsg/web01 vnet/vnet")
}

func TestInterruptedDeleteOfPythonVMResumes(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(pythonSSHRule)
	f.Inject(armsim.Fault{Method: "DELETE", Path: harness.ExpandID("nsg/web01"), Status: 409, Code: "ScopeLocked"})
	f.RequireFailure(harness.Absent)
	f.AssertResourceFields("nsg/web01", "tags.ansible_vm_delete: 'rg/web:made'")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("disk/web disk/web-datadisk-0 vnet/vnet")
}

func TestVHDDisksAndBasicPublicIPAreManageable(t *testing.T) {
	f := newFixture(t)
	f.seedLegacyPythonVM()
	storage := f.RequireResource("vm/web").GetValue("properties.storageProfile")
	f.AssertNoWarnings(f.RequireNoChange(pythonTask, vhdTask))
	f.RequireConvergence(pythonTask, vhdTask, `{vm_size: Standard_D4s_v3, tags: {tier: web},
		network_interfaces: [{public_ip: {domain_name: shop}}]}`)
	f.AssertEqual("storage", f.RequireResource("vm/web").GetValue("properties.storageProfile"), storage)
	f.AssertResourceFields("ip/web01", "{sku.name: Basic, properties.dnsSettings.domainNameLabel: shop}")
	f.RequireConvergence("data_disks: [{lun: 3, state: absent}]")
	f.AssertFields(f.RequireSuccess(harness.Info).JSON,
		"{vms.0.storage_account_name: web4711, vms.0.storage_container_name: vhds, vms.0.storage_blob_name: web.vhd}")
}

func TestDeleteRetainsBlobsAndStorageAccount(t *testing.T) {
	f := newFixture(t)
	f.seedLegacyPythonVM()
	result := f.RequireConvergence(harness.Absent, "remove_on_absent: all")
	f.AssertResourceSet("account/web4711 vnet/vnet")
	f.assertRetained(result, "account/web4711", blobURLPrefix+"web.vhd", blobURLPrefix+"web-data-0.vhd")
	f.AssertFields(result.JSON, "deleted_vhd_uris: []")
}

func TestSecurityGroupReusedByPythonIsUnowned(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(formatRule("office-ssh", 200, "22"))
	f.EditResource("nsg/web01", "properties.securityRules.0.properties.sourceAddressPrefix: 203.0.113.0/24")
	f.AssertNoWarnings(f.RequireNoChange(pythonTask, managedTask, "{open_ports: [22], allowed_sources: 203.0.0.0/16}"))
	f.RequireValidationError("does not manage", "allowed_sources: 10.0.0.0/8")
	f.RequireNoChange("created_nsg: false")
}

func TestPythonSecurityGroupRemainsOwnedWithoutRules(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(formatRule("Rule_101", 101, "80"))
	f.RequireConvergence("open_ports: []")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"))
	f.RequireConvergence("open_ports: [443]")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "azure_rm_vm_tcp_443 443 *")
}

func TestNewPortInheritsApplicationGroupSource(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(pythonSSHRule)
	f.PutResource("asg/admins", "{}")
	const ssh = "properties.securityRules.0.properties"
	f.EditResource("nsg/web01",
		"{"+ssh+".sourceAddressPrefix: null, "+ssh+".sourceApplicationSecurityGroups: [{id: <asg/admins>}]}")
	f.RequireNoChange("open_ports: [22]")
	f.RequireConvergence("open_ports: [22, 5432]")
	f.AssertResourceFields(
		"nsg/web01",
		"properties.securityRules.1.properties.sourceApplicationSecurityGroups: [{id: <asg/admins>}]",
	)
	f.RequireConvergence("{open_ports: [22, 5432], allowed_sources: 10.0.0.0/8}")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "SSH 22 10.0.0.0/8",
		"azure_rm_vm_tcp_5432 5432 10.0.0.0/8")
	assert.ElementsMatch(f.t, "application groups",
		f.RequireResource("nsg/web01").GetStrings(ssh+".sourceApplicationSecurityGroups"))
}

func TestRuleChangedToDenyIsPreserved(t *testing.T) {
	f := newFixture(t)
	f.seedPythonVM(pythonSSHRule)
	const ssh = "properties.securityRules.0.properties"
	const denyFields = "{" + ssh + ".access: Deny, " + ssh + ".sourceAddressPrefix: 198.51.100.0/24}"
	f.EditResource("nsg/web01", denyFields)
	f.RequireValidationError("rule SSH", "open_ports: [22]")
	f.RequireConvergence("open_ports: [443]")
	assert.ElementsMatch(f.t, "rules", f.listRules("nsg/web01"), "SSH 22 198.51.100.0/24", "azure_rm_vm_tcp_443 443 *")
	f.RequireConvergence("allowed_sources: 10.0.0.0/8")
	f.AssertResourceFields("nsg/web01", denyFields)
}
