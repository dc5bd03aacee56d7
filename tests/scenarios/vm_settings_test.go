package scenarios

import (
	"net/http"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestEncodedDataIsRejectedBeforeWrite(t *testing.T) {
	f := newFixture(t)
	const encoded, encodedTwice = "I2Nsb3VkLWNvbmZpZwo=", "STJOc2IzVmtMV052Ym1acFp3bz0="
	for _, name := range []string{"custom_data", "user_data"} {
		message := f.RequireValidationError(name+" is already base64", harness.Linux, name+": "+encoded).
			GetString("msg")
		assert.Contains(t, message, "b64decode", "arm_overrides")
	}
	f.RequireConvergence(harness.Linux, "arm_overrides: {properties: {osProfile: {customData: "+encoded+"}}}")
	f.AssertEqual("custom data", f.getVMState().CustomData, encoded)
	f.RequireValidationError("user_data is already base64", "user_data: "+encoded)
	f.RequireConvergence("arm_overrides: {properties: {userData: " + encodedTwice + "}}")
	f.AssertNoWarnings(f.RequireNoChange("{user_data: " + encoded + ", custom_data: " + encoded + "}"))
}

func TestNullOverrideRemovesPlacementReference(t *testing.T) {
	f := newFixture(t)
	f.PutResource(armsim.ID(harness.Group, "Microsoft.Compute/proximityPlacementGroups", "near"), "{}")
	f.RequireSuccess(harness.Linux, "proximity_placement_group: near")
	f.RequireConvergence("arm_overrides: {properties: {proximityPlacementGroup: null}}", allowDeallocation)
	f.AssertResourceFields("vm/web", "properties.proximityPlacementGroup: null")
	f.AssertPowerHistory(armsim.Running, 0, 1)
}

func TestOpenChoicesAcceptValuesThatAzureAdded(t *testing.T) {
	f := newFixture(t)
	f.RequireValidationError("Did you mean TrustedLaunch?", harness.Linux,
		"security_profile: {security_type: TrustedLunch}")
	f.RequireConvergence(harness.Linux, "{license_type: SLES_STANDARD, priority: SpotPlus}")
	f.AssertResourceFields("vm/web", "{properties.licenseType: SLES_STANDARD, properties.priority: SpotPlus}")
	f.AssertEqual("change to an unlisted license",
		f.RequireSuccess("license_type: RHEL_ELS_6", harness.Check).Changed(), true)
}

func TestLowPriorityMatchesSpot(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Body: armsim.Object{"properties": armsim.Object{"priority": "Low"}}})
	f.AssertNoWarnings(f.RequireNoChange("{priority: Spot, eviction_policy: Deallocate}"))
}

func TestSpecializedImageOptionOmitsOSProfile(t *testing.T) {
	f := newFixture(t)
	const imageID = "/SharedGalleries/g/Images/app"
	f.AddImage(armsim.Image{ID: imageID, Specialized: true})
	f.Inject(armsim.Fault{Path: "/images/app", Status: http.StatusForbidden, Times: armsim.Always})
	result := f.RequireSuccess(harness.Linux, "{specialized_image: true, image: "+imageID+"}")
	f.AssertWarning(result, "admin_username is not used")
	f.AssertResourceFields("vm/web", "properties.osProfile: null")
}

func TestBootDiagnosticsRejectsPremiumAccount(t *testing.T) {
	f := newFixture(t)
	f.PutResource(armsim.ID(harness.Group, "Microsoft.Storage/storageAccounts", "fast"), "sku: {name: Premium_LRS}")
	f.RequireValidationError("Name a Standard account", harness.Linux,
		"boot_diagnostics: {enabled: true, storage_account: fast}")
}

func TestIdentityIDIsReturnedAsGiven(t *testing.T) {
	f := newFixture(t)
	id := armsim.ID(harness.Group, "Microsoft.ManagedIdentity/userAssignedIdentities", "app")
	f.PutResource(id, "{}")
	for _, given := range []string{id, strings.ToLower(id)} {
		result := f.RequireSuccess(harness.Linux,
			"vm_identity: {type: UserAssigned, user_assigned_identities: {id: ["+given+"]}}")
		for _, path := range []string{"state", "ansible_facts.azure_vm"} {
			identities, _ := result.GetValue(path + ".identity.user_assigned_identities").(armsim.Object)
			if len(identities) != 1 || identities[given] == nil {
				t.Errorf("%s has the identities %v, expected the key %s", path, identities, given)
			}
		}
	}
}

func TestStateListsEveryIPConfiguration(t *testing.T) {
	f := newFixture(t)
	const path = "state.network_interfaces.0.ip_configurations"
	f.AssertFields(f.RequireSuccess(harness.Linux).JSON,
		"{"+path+".0.private_ip_address: 10.0.0.4, "+path+".0.primary: true}")
	result := f.RequireSuccess("network_interfaces: [{ip_configurations: [{name: extra}]}]")
	assert.ElementsMatch(t, "primary", result.GetColumn(path, "primary"), "true", "false")
}

func TestInfoReturnsStorageProfile(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{DataDisks: []int{16}})
	f.AssertFields(
		f.RequireSuccess(harness.Info, "name: web").JSON,
		`{vms.0.storage_profile.os_disk.create_option: FromImage,
		vms.0.storage_profile.data_disks.0.disk_size_gb: 16, vms.0.storage_profile.image_reference.sku: server}`,
	)
}

func TestDedicatedHostReplacesHostGroup(t *testing.T) {
	f := newFixture(t)
	groupID := armsim.ID(harness.Group, "Microsoft.Compute/hostGroups", "hosts")
	f.PutResource(groupID, "{}")
	f.PutResource(groupID+"/hosts/a", "{}")
	f.RequireSuccess(harness.Linux, "dedicated_host_group: hosts")
	f.RequireConvergence("dedicated_host: hosts/a", allowDeallocation)
	f.AssertResourceFields("vm/web", "properties.hostGroup: null")
	f.RequireConvergence("dedicated_host_group: hosts", allowDeallocation)
	f.AssertResourceFields("vm/web", "properties.host: null")
}

func TestMissingReferenceSuggestsIDOnlyForName(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.RequireValidationError("give its ID", "virtual_machine_scale_set: none")
	id := armsim.ID(harness.Group, "Microsoft.Compute/virtualMachineScaleSets", "none")
	assert.NotContains(t, f.RequireValidationError("was not found", "virtual_machine_scale_set: "+id).GetString("msg"),
		"give its ID")
}
