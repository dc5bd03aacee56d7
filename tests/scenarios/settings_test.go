package scenarios

import (
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// These settings need special comparison or nil handling.

func TestUserDataIsEncodedOnceAndPreserved(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, "user_data: hello")
	f.RequireConvergence("vm_size: Standard_D4s_v3")
	f.AssertFields(f.getVMState().Body, "properties.userData: aGVsbG8=")
}

func TestBootDiagnosticsSwitchBetweenAccountAndManagedStorage(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.PutResource("account/logs", "{}")
	const diagnostics = "properties.diagnosticsProfile.bootDiagnostics"
	f.RequireConvergence("boot_diagnostics: {enabled: true, storage_account: logs}")
	f.AssertResourceFields("vm/web", diagnostics+": {enabled: true, storageUri: 'https://logs.blob.core.windows.net/'}")
	f.RequireNoChange("boot_diagnostics: {enabled: true}")
	f.AssertFields(f.RequireWrite(f.RequireConvergence("boot_diagnostics: {enabled: true, type: managed}"),
		"PATCH vm/web").JSON(), diagnostics+`.storageUri: ""`)
	f.AssertResourceFields("vm/web", diagnostics+": {enabled: true}")
	f.AssertResourceSet(defaultResources + " vnet/vnet account/logs")
}

func TestCapacityReservationIsComparedAndPreserved(t *testing.T) {
	f := newFixture(t)
	f.PutResource("crg/reserved", "{}")
	f.PutResource("crg/reserved/capacityReservations/two", "sku: {name: Standard_D2s_v3, capacity: 1}")
	f.RequireConvergence(harness.Linux, "capacity_reservation_group: {name: reserved, resource_group: rg}")
	f.RequireConvergence("license_type: UBUNTU_PRO")
	f.AssertResourceFields("vm/web", "properties.capacityReservation.capacityReservationGroup.id: <crg/reserved>")
}

func TestIdentitiesAreAddedOrReplaced(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	for _, name := range []string{"a", "b", "c"} {
		f.PutResource("identity/"+name, "{}")
	}
	for _, step := range [][2]string{{"id: [a]", "a"}, {"id: [a, b], append: false", "a b"}, {"id: [c]", "a b c"},
		{"id: [b], append: false", "b"}} {
		f.RequireConvergence("vm_identity: {type: UserAssigned, user_assigned_identities: {" + step[0] + "}}")
		var names []string
		for _, identity := range listKeys(f.RequireResource("vm/web"), "identity.userAssignedIdentities") {
			names = append(names, strings.TrimPrefix(harness.ShortenID(identity), "identity/"))
		}
		assert.ElementsMatch(f.t, "identities", names, strings.Fields(step[1])...)
	}
	f.RequireNoChange("vm_identity: {type: UserAssigned, user_assigned_identities: {append: false, id: [" +
		strings.ToUpper(harness.ExpandID("identity/b")) + "]}}")
}

func TestSpotOptionsOnRegularVMAreIdempotent(t *testing.T) {
	f := newFixture(t)
	f.AssertWarning(f.RequireConvergence(harness.Linux, "{priority: None, eviction_policy: Delete}"), "eviction_policy")
	f.seedExternalVM(armsim.VM{Name: "regular", Body: f.ParseYAML("properties: {priority: Regular}")})
	f.AssertNoWarnings(f.RequireNoChange("{name: regular, priority: None}"))
}

func TestRerunReadsNoSizeOrImage(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "location: westus")
	f.Inject(armsim.Fault{Path: "/locations/", Times: armsim.Always, Status: 404, Code: "NotFound"})
	f.AssertNoWarnings(f.RequireNoChange(harness.Linux))
}

func TestUpdatePreservesGalleryImage(t *testing.T) {
	f := newFixture(t)
	f.AddImage(armsim.Image{ID: "/SharedGalleries/g/Images/app"})
	const image = "/SharedGalleries/g/Images/app/Versions/1.0.0"
	f.RequireConvergence(harness.Linux, "image: {shared_gallery_image_id: "+image+"}")
	f.RequireConvergence("os_disk_caching: ReadWrite")
	f.AssertResourceFields("vm/web", "properties.storageProfile.imageReference.sharedGalleryImageId: "+image)
	f.AssertFields(f.RequireSuccess(harness.Info).JSON, "vms.0.image.shared_gallery_image_id: "+image)
}

func TestPartialSecurityProfileIsMerged(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, `{security_profile: {security_type: TrustedLaunch,
		uefi_settings: {secure_boot_enabled: true, v_tpm_enabled: false}}, allocated: false}`)
	f.RequireConvergence("security_profile: {encryption_at_host: true, uefi_settings: {v_tpm_enabled: true}}")
	f.AssertResourceFields("vm/web", `properties.securityProfile: {securityType: TrustedLaunch, encryptionAtHost: true,
		uefiSettings: {secureBootEnabled: true, vTpmEnabled: true}}`)
}

func TestCheckModeValidatesCreateOptions(t *testing.T) {
	f := newFixture(t)
	f.RequireValidationError("zones", harness.Linux, "zones: [first]")
	f.RequireValidationError("admin_username", harness.Linux, "admin_username: root")
	f.RequireValidationError("Standard_D3s_v3", harness.Linux, "vm_size: Standard_D3s_v3")
}

func TestSSHKeysForWindowsFailValidation(t *testing.T) {
	f := newFixture(t)
	f.RequireValidationError(
		"ssh_public_keys",
		harness.Windows,
		"ssh_public_keys: [{key_data: "+harness.SSHPublicKey+"}]",
	)
}

func TestDisabledSecuritySettingsRequireNoFeature(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) { settings.NoEncryptionAtHost = true })
	f.RequireConvergence(harness.Linux, `security_profile: {encryption_at_host: false,
		uefi_settings: {secure_boot_enabled: false, v_tpm_enabled: false}}`)
	f.AssertResourceFields("vm/web", `{properties.securityProfile.encryptionAtHost: null,
		properties.securityProfile.uefiSettings: null}`)
}

func TestGalleryApplicationAcceptsLatest(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	for _, name := range []string{"apps", "apps/applications/agent", "apps/applications/agent/versions/1.0.0"} {
		f.PutResource("gallery/"+name, "{}")
	}
	f.RequireValidationError("nonexistent", "gallery_application: [{version_id: apps/nonexistent/latest}]")
	f.RequireConvergence("gallery_application: [{version_id: apps/agent/latest}]")
	f.AssertResourceFields(
		"vm/web",
		"properties.applicationProfile.galleryApplications.0.packageReferenceId: <gallery/apps/applications/agent/versions/latest>",
	)
}

func TestPuTTYKeysAreAcceptedAndCompared(t *testing.T) {
	f := newFixture(t)
	buildPuTTYKeyTask := func(key string) map[string]any {
		content := "---- BEGIN SSH2 PUBLIC KEY ----\r\nComment: \"key\"\r\n" + strings.Fields(key)[1] +
			"\r\n---- END SSH2 PUBLIC KEY ----\r\n"
		return map[string]any{"ssh_public_keys": []any{map[string]any{"key_data": content}}}
	}
	f.RequireConvergence(harness.Linux, buildPuTTYKeyTask(harness.SSHPublicKey))
	f.AssertNoWarnings(f.RequireNoChange(buildPuTTYKeyTask(harness.SSHPublicKey)))
	f.AssertContains(f.RequireNoChange(buildPuTTYKeyTask(armsim.SSHKey)), "drift.0.option", "ssh_public_keys")
}

func TestConflictingWindowsPatchSettingsFailValidation(t *testing.T) {
	f := newFixture(t)
	f.RequireValidationError("enable_automatic_updates", harness.Windows,
		"{patch_mode: AutomaticByOS, windows_config: {enable_automatic_updates: false}}")
	f.RequireValidationError("enable_automatic_updates", harness.Windows,
		"{patch_mode: Manual, windows_config: {enable_automatic_updates: true}}")
	f.RequireValidationError("hotpatching_enabled", harness.Windows,
		`{patch_mode: AutomaticByPlatform, hotpatching_enabled: true,
			bypass_platform_safety_checks_on_user_schedule_enabled: true}`)
	f.RequireSuccess(harness.Windows)
	f.RequireValidationError("enable_automatic_updates", "patch_mode: Manual")
}
