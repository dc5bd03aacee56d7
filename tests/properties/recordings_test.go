package properties

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"azure_rm_vm/tests/harness"
)

func TestRecordedVMsAreManageable(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("../../../shared/recordings/*vm-*.json")
	if len(files) == 0 {
		t.Skip("there is no ../shared/recordings")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t)
			var recorded harness.JSON
			content, err := os.ReadFile(file)
			environment.RequireNoError(err)
			environment.RequireNoError(json.Unmarshal(content, &recorded))
			id, err := environment.Seed(content)
			environment.RequireNoError(err)
			identity := object{"name": id, "resource_group": harness.Omit}

			assertInfoMatches(t, environment.RequireNoChange(harness.Info, identity), recorded,
				environment.GetVMState(id).Power)
			// A real run would wait for a VM that was recorded while it was being created.
			if rerun := environment.RequireNoChange(identity, buildEquivalentTask(recorded),
				harness.Check); rerun.GetString("drift") != "[]" {
				t.Errorf("the VM's own settings drift: %s", rerun.GetString("drift"))
			}
			name := recorded.GetString("name")
			if actual, expected := environment.RequireSuccess(identity, "tags: {probe: 1}", harness.Check).GetStrings(
				"actions"), []string{"tag VM " + name + ": set probe to 1"}; !slices.Equal(actual, expected) {
				t.Errorf("actions for a new tag: %q, expected %q", actual, expected)
			}
			if actual := environment.RequireSuccess(identity, harness.Absent, harness.Check).GetStrings(
				"actions"); len(actual) != 1 || !strings.HasPrefix(actual[0], "delete VM "+name) {
				t.Errorf("actions for a delete: %q", actual)
			}
			if writes := environment.Writes(); len(writes) > 0 {
				t.Errorf("check mode wrote %v", writes)
			}
		})
	}
}

func assertInfoMatches(t *testing.T, info harness.Result, recorded harness.JSON, power string) {
	t.Helper()
	for key, path := range map[string]string{
		"name": "name", "vm_id": "properties.vmId", "vm_size": "properties.hardwareProfile.vmSize",
		"admin_username": "properties.osProfile.adminUsername", "os_disk.name": "properties.storageProfile.osDisk.name",
		"network_interfaces.0.id": "properties.networkProfile.networkInterfaces.0.id",
		"data_disks.0.lun":        "properties.storageProfile.dataDisks.0.lun",
	} {
		if diff := cmp.Diff(recorded.GetValue(path), info.GetValue("vms.0."+key)); diff != "" {
			t.Errorf("info's %s (-recorded +actual):\n%s", key, diff)
		}
	}
	if actual := info.GetString("vms.0.power_state"); actual != power {
		t.Errorf("info's power_state is %s, expected %s", actual, power)
	}
}

// buildEquivalentTask returns the task that would create vm.
func buildEquivalentTask(vm harness.JSON) object {
	task := object{"append_tags": false}
	for option, path := range map[string]string{
		"location": "location", "tags": "tags", "zones": "zones", "vm_size": "properties.hardwareProfile.vmSize",
		"admin_username": "properties.osProfile.adminUsername", "short_hostname": "properties.osProfile.computerName",
		"priority": "properties.priority", "eviction_policy": "properties.evictionPolicy",
		"max_price":    "properties.billingProfile.maxPrice",
		"license_type": "properties.licenseType", "availability_set": "properties.availabilitySet.id",
		"virtual_machine_scale_set": "properties.virtualMachineScaleSet.id",
		"proximity_placement_group": "properties.proximityPlacementGroup.id",
		"os_type":                   "properties.storageProfile.osDisk.osType",
		"os_disk_name":              "properties.storageProfile.osDisk.name",
		"os_disk_caching":           "properties.storageProfile.osDisk.caching",
		"os_disk_size_gb":           "properties.storageProfile.osDisk.diskSizeGB",
		"managed_disk_type":         "properties.storageProfile.osDisk.managedDisk.storageAccountType",
		"network_interfaces":        "properties.networkProfile.networkInterfaces.0.id",
	} {
		task[option] = vm.GetValue(path)
	}
	image, _ := vm.GetValue("properties.storageProfile.imageReference").(object)
	if image["offer"] != nil {
		task["image"] = object{"publisher": image["publisher"], "offer": image["offer"], "sku": image["sku"],
			"version": image["version"]}
	}
	for _, key := range []string{"id", "communityGalleryImageId", "sharedGalleryImageId"} {
		if image[key] != nil {
			task["image"] = image[key]
		}
	}
	disks := []any{}
	for _, disk := range vm.GetObjects("properties.storageProfile.dataDisks") {
		disks = append(
			disks,
			object{"lun": disk["lun"], "disk_size_gb": disk["diskSizeGB"], "caching": disk["caching"]},
		)
	}
	task["data_disks"] = disks
	return task
}
