package takeover

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"azure_rm_vm/tests/harness"
)

const (
	pythonLinuxVM = `{vm_size: Standard_D2s_v3, managed_disk_type: Premium_LRS, admin_username: azureuser,
		ssh_password_enabled: false,
  ssh_public_keys: [{path: /home/azureuser/.ssh/authorized_keys, key_data: "` + harness.SSHPublicKey + `"}],
  image: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest}}`
	passwordLogin = `{ssh_password_enabled: true, ssh_public_keys: null, admin_password: "` + harness.Password + `"}`
)

const vmNetworkID = "vnet/vnet"

var vmTakeoverCases = map[string]struct {
	// dependencies maps the short ID of each existing resource to its body.
	dependencies map[string]string
	// task is valid for the Python module.
	task []any
	// retainedIDs are the resources that a default delete retains, other than the network and the OS disk.
	retainedIDs string
}{
	"Linux with keys":       {task: []any{pythonLinuxVM}},
	"Linux with a password": {task: []any{pythonLinuxVM, passwordLogin, "short_hostname: www"}},
	"Windows": {
		task: []any{harness.Windows, `{managed_disk_type: StandardSSD_LRS, license_type: Windows_Server,
			winrm: [{protocol: http}]}`},
	},
	"open ports in a zone": {task: []any{pythonLinuxVM, `{open_ports: [22, 443, 8000-8100], zones: [2]}`}},
	"data disks": {
		task: []any{pythonLinuxVM, `{os_disk_size_gb: 64, os_disk_caching: ReadWrite, data_disks: [
  {lun: 3, disk_size_gb: 128, managed_disk_type: Premium_LRS, caching: ReadOnly},
  {lun: 0, disk_size_gb: 32, managed_disk_type: Standard_LRS, name: logs},
  {lun: 1, disk_size_gb: 16, managed_disk_type: Standard_LRS, delete_option: Delete}]}`},
		retainedIDs: "disk/web-datadisk-0 disk/logs",
	},
	"a supplied NIC": {
		dependencies: map[string]string{"nic/mine": `{"properties": {"ipConfigurations": [
  {"name": "main", "properties": {"subnet": {"id": "<vnet/vnet/subnets/default>"}}}]}}`},
		task:        []any{pythonLinuxVM, "network_interface_names: [mine]"},
		retainedIDs: "nic/mine",
	},
	"no public IP, in an availability set": {
		dependencies: map[string]string{"avset/tier": `{"sku": {"name": "Aligned"},
			"properties": {"platformFaultDomainCount": 2}}`},
		task: []any{pythonLinuxVM, `{public_ip_allocation_method: Disabled, virtual_network_name: vnet,
			subnet_name: default, availability_set: tier}`},
		retainedIDs: "avset/tier",
	},
	"identities": {
		dependencies: map[string]string{"identity/app": "{}"},
		task: []any{pythonLinuxVM, `vm_identity: {type: "SystemAssigned, UserAssigned",
			user_assigned_identities: {id: ["<identity/app>"]}}`},
		retainedIDs: "identity/app",
	},
	"boot diagnostics and Trusted Launch": {
		task: []any{pythonLinuxVM, `{boot_diagnostics: {enabled: true, type: managed},
  security_profile: {security_type: TrustedLaunch, uefi_settings: {secure_boot_enabled: true, v_tpm_enabled: true}}}`},
	},
	"Spot": {task: []any{pythonLinuxVM, `{priority: Spot, eviction_policy: Deallocate, max_price: 0.5}`}},
	"tags and user data": {
		task: []any{pythonLinuxVM, `{tags: {env: prod, CostCentre: "42"}, append_tags: false, user_data: "role=web",
			custom_data: "#cloud-config"}`},
	},
}

func TestVMTakeover(t *testing.T) {
	for name, testCase := range vmTakeoverCases {
		t.Run(name, func(t *testing.T) {
			environment := newEnvironment(t)
			environment.PutNetwork(vmNetworkID, "eastus", "default")
			for id, body := range testCase.dependencies {
				environment.PutResource(id, body)
			}
			pythonResults := runPythonTasks(t, environment,
				harness.ExtendTask(testCase.task, harness.UseModule("azure_rm_virtualmachine")),
				[]any{harness.Info, harness.UseModule("azure_rm_virtualmachine_info")})
			created, info := pythonResults[0], pythonResults[1]
			if created.GetString("ansible_facts.azure_vm.name") != harness.Name ||
				info.GetString("vms.0.name") != harness.Name {
				t.Fatalf("the Python module returned no VM to compare:\n%v\n%v", created, info)
			}

			rerun := environment.RequireNoChange(testCase.task...)
			environment.AssertNoWarnings(rerun)
			const factsPath = "ansible_facts.azure_vm"
			differences := append(
				listDifferences(factsPath, created.GetValue(factsPath), rerun.GetValue(factsPath)),
				listDifferences(
					"vms",
					info.GetValue("vms"),
					environment.RequireSuccess(harness.Info).GetValue("vms"),
				)...)
			for _, difference := range slices.DeleteFunc(differences, isIntendedVMDifference) {
				t.Error(difference)
			}

			environment.RequireConvergence(harness.ExtendTask(testCase.task, harness.Absent)...)
			environment.AssertResourceSet(vmNetworkID + " disk/web " + testCase.retainedIDs)
		})
	}
}

// isIntendedVMDifference allows {} for a VM without tags, and null for no storage account where Python returns false.
func isIntendedVMDifference(d resultDifference) bool {
	return strings.HasSuffix(d.path, ".tags") && d.python == nil && cmp.Equal(d.actual, map[string]any{}) ||
		d.path == "vms.0.boot_diagnostics.storage_uri" && d.python == false && d.actual == nil && !d.isMissing
}
