package scenarios

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestScaleSetMemberAcceptsAnyImage(t *testing.T) {
	for field, image := range map[string]string{"offer: ubuntu-24_04-lts": "", "id: <image/golden>": "image/golden",
		"id: <gallery/g/images/app>": "gallery/g/images/app"} {
		t.Run(field, func(t *testing.T) {
			f := newFixture(t)
			f.PutResource("vmss/tier", "{}")
			task := map[string]any{"virtual_machine_scale_set": "tier"}
			if image != "" {
				f.AddImage(armsim.Image{ID: harness.ExpandID(image)})
				task["image"] = harness.ExpandID(image)
			}
			f.RequireConvergence(harness.Linux, task)
			f.AssertResourceFields("vm/web", `{properties.virtualMachineScaleSet.id: <vmss/tier>,
				properties.storageProfile.imageReference.`+field+"}")
			f.RequireConvergence(harness.Absent)
			f.AssertResourceFields("vmss/tier", "name: tier")
		})
	}
}

func TestRunningVMJoinsAndLeavesScaleSet(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.PutResource("vmss/tier", "{}")
	f.RequireValidationError("nonexistent", "virtual_machine_scale_set: nonexistent")
	f.RequireConvergence("virtual_machine_scale_set: tier")
	f.AssertResourceFields("vm/web", "properties.virtualMachineScaleSet.id: <vmss/tier>")
	f.RequireConvergence("arm_overrides: {properties: {virtualMachineScaleSet: null}}")
	f.AssertResourceFields("vm/web", "properties.virtualMachineScaleSet: null")
	f.AssertPowerHistory(armsim.Running, 0, 0)
}

func TestIncompatibleScaleSetFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.PutResource("vmss/uniform", "properties: {orchestrationMode: Uniform}")
	f.PutResource("vmss/zonal", `zones: ["1"]`)
	f.PutResource("vmss/far", "location: westus")
	for _, name := range []string{"uniform", "zonal", "far"} {
		result := f.RequireFailure(harness.Linux, "{zones: [2], virtual_machine_scale_set: "+name+"}")
		f.AssertContains(result, "msg", name)
		f.AssertWrites(result)
	}
}

func TestOverrideIsSentComparedAndDiffed(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.NewProperties = []string{"futureSetting"} })
	f.RequireConvergence(harness.Linux, `{arm_overrides: {properties: {futureSetting: {level: 1, mode: Fast}}},
		network_interfaces: [{arm_overrides: {properties: {disableTcpStateTracking: true}}}]}`)
	f.AssertResourceFields("nic/web01", "properties.disableTcpStateTracking: true")

	result := f.RequireConvergence("arm_overrides: {properties: {futureSetting: {level: 2}}}")
	f.AssertEqual("body", f.RequireWrite(result, "PATCH vm/web").JSON(),
		f.ParseYAML("properties: {futureSetting: {level: 2}}"))
	f.AssertContains(result, "diff.before", "futureSetting", "1")
	f.AssertContains(result, "diff.after", "futureSetting", "2")
	f.AssertResourceFields("vm/web", "properties.futureSetting: {level: 2, mode: Fast}")

	f.RequireConvergence("arm_overrides: {properties: {futureSetting: null}}")
	f.AssertResourceFields("vm/web", "properties.futureSetting: null")
	f.AssertWrites(f.RequireConvergence(
		"network_interfaces: [{arm_overrides: {properties: {disableTcpStateTracking: false}}}]"), "PUT nic/web01")
}

func TestDisruptiveOverrideRequiresAllowDeallocate(t *testing.T) {
	for name, task := range map[string]string{
		"host encryption": "arm_overrides: {properties: {securityProfile: {encryptionAtHost: true}}}",
		"size":            "arm_overrides: {properties: {hardwareProfile: {vmSize: Standard_D2s_v5}}}",
		"data disk caching": `arm_overrides: {properties: {storageProfile: {dataDisks: [{lun: 0,
			caching: ReadOnly}]}}}`,
		"accelerated networking": "network_interfaces: [{arm_overrides: {properties: {enableAcceleratedNetworking: true}}}]",
		"subnet": `network_interfaces: [{arm_overrides: {properties: {ipConfigurations: [{name: default,
			properties: {subnet: {id: <vnet/vnet/subnets/app>}}}]}}}]`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.PutNetwork("vnet/vnet", "eastus", "default", "app")
			f.RequireSuccess(harness.Linux, "data_disks: [{lun: 0, disk_size_gb: 8}]")
			f.RequireValidationError("allow_deallocate", task)
			f.RequireConvergence(task, "allow_deallocate: true")
			f.AssertPowerHistory(armsim.Running, 0, 1)
		})
	}
}

func TestImmutableOverrideFailsOrDrifts(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.RequireValidationError("zones", `arm_overrides: {zones: ["2"]}`)
	f.AssertWarning(f.RequireNoChange("arm_overrides: {properties: {osProfile: {computerName: shop}}}"), "shop", "web")
}

func TestDataDiskOverridePreservesOtherDisks(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{8, 8}})
	f.RequireConvergence("arm_overrides: {properties: {storageProfile: {dataDisks: [{lun: 1, deleteOption: Delete}]}}}")
	f.AssertEqual("delete options", f.RequireResource("vm/web").GetColumn(dataDisksPath, "deleteOption"),
		[]string{"Detach", "Delete"})
}

func TestOverrideConflictingWithOptionFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.AssertContains(f.RequireValidationError("arm_overrides", harness.Linux,
		"arm_overrides: {properties: {hardwareProfile: {vmSize: Standard_B2s}}}"), "msg", "vm_size")
	f.RequireValidationError("enable_ip_forwarding", harness.Linux,
		"network_interfaces: [{enable_ip_forwarding: true, arm_overrides: {properties: {enableIPForwarding: false}}}]")
	f.RequireConvergence(harness.Linux, `arm_overrides: {properties: {hardwareProfile: {vmSize: Standard_D2s_v3},
		storageProfile: {osDisk: {caching: ReadWrite}}}}`)
	f.AssertResourceFields("vm/web", osDiskPath+".caching: ReadWrite")
}

func TestWireLogRecordsRejectedBodyWithoutSecrets(t *testing.T) {
	f := newFixture(t)
	f.Inject(armsim.Fault{Method: "PUT", Path: "virtualMachines/web$", Status: 400, Code: "InvalidParameter",
		Message: "Invalid value."})
	path := filepath.Join(t.TempDir(), "wire.log")
	result := f.RequireFailure(harness.Windows, "{log_mode: file, custom_data: custom-secret, user_data: user-secret}",
		map[string]any{"log_path": path})
	log, err := os.ReadFile(path)
	f.RequireNoError(err)
	info, err := os.Stat(path)
	f.RequireNoError(err)
	f.AssertEqual("mode", info.Mode(), os.FileMode(0o600))

	var logEntries []harness.JSON
	for line := range strings.Lines(string(log)) {
		var entry harness.JSON
		f.RequireNoError(json.Unmarshal([]byte(line), &entry))
		if entry.GetValue("method") == "PUT" && strings.Contains(entry.GetString("url"), harness.ExpandID("vm/web")) {
			logEntries = append(logEntries, entry)
		}
	}
	f.AssertEqual("lines", strings.Count(string(log), "\n"), 2*len(result.Requests))
	if len(logEntries) != 2 {
		t.Fatalf("expected the VM's request and its response, got %v", logEntries)
	}
	sentBody := harness.JSON(f.RequireWrite(result, "PUT vm/web").JSON())
	for _, path := range []string{"properties.storageProfile", "properties.networkProfile",
		"properties.osProfile.adminUsername"} {
		f.AssertEqual(path, logEntries[0].GetValue("body."+path), sentBody.GetValue(path))
	}
	f.AssertFields(logEntries[1], "{status: 400, body.error.message: Invalid value.}")
	for _, secret := range append(f.Tokens(), armsim.ClientSecret, harness.Password, "custom-secret", "user-secret") {
		if strings.Contains(string(log), secret) ||
			strings.Contains(string(log), base64.StdEncoding.EncodeToString([]byte(secret))) {
			t.Errorf("the log contains the secret %s", secret)
		}
	}
}

func TestOverrideOfCustomPlannedFieldFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{8}})
	for _, testCase := range [][2]string{
		{"diskSizeGB", "storageProfile: {osDisk: {diskSizeGB: 20}}"},
		{"diskSizeGB", "storageProfile: {dataDisks: [{lun: 0, diskSizeGB: 16}]}"},
		{"storageAccountType", "storageProfile: {osDisk: {managedDisk: {storageAccountType: Standard_LRS}}}"},
		{"storageAccountType", `storageProfile: {dataDisks: [{lun: 0,
			managedDisk: {storageAccountType: StandardSSD_LRS}}]}`},
		{"primary", "networkProfile: {networkInterfaces: [{id: <nic/web01>, properties: {primary: false}}]}"},
	} {
		f.RequireValidationError(
			testCase[0],
			"{allow_deallocate: true, arm_overrides: {properties: {"+testCase[1]+"}}}",
		)
	}
}
