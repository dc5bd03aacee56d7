package options_test

import "slices"

const (
	spot            = "priority: Spot"
	trustedLaunch   = "security_profile: {security_type: TrustedLaunch}"
	oneApp          = "gallery_application: [{version_id: apps/agent/1.0.0}]"
	bootDiagnostics = "boot_diagnostics: {enabled: true}"
)

func getApplicationField(path string) fieldLocation {
	return getVMProperty("applicationProfile.galleryApplications.0." +
		path)
}

func newBlobEndpointPair(account string) valuePair {
	return valuePair{account,
		`"https://` + account + `.blob.core.windows.net/"`}
}

func buildGroupCases(option, kind string, field fieldLocation) []optionCase {
	local, shared := "$rg/Compute/"+kind, "$shared/Compute/"+kind
	return []optionCase{
		{option: option, field: field, onUpdate: assertDeallocation, initial: newReferencePair(local, "group1"),
			updated: newStringPair(local + "/group2")},
		{option: option + ".id", field: field, onUpdate: assertDeallocation, message: option,
			initial: newStringPair(shared + "/group1"), updated: newStringPair(local + "/group2")},
		{option: option + ".name", field: field, onUpdate: assertDeallocation, message: option,
			initial: newReferencePair(local, "group1"), updated: newReferencePair(local, "group2")},
		{
			option:   option + ".resource_group",
			baseTask: option + ": {name: group1}",
			field:    field,
			onUpdate: assertDeallocation,
			message:  option,
			initial: valuePair{
				"shared",
				`"` + shared + `/group1"`,
			},
			updated: valuePair{"rg", `"` + local + `/group1"`},
		},
	}
}

var computeCases = slices.Concat(
	buildGroupCases(
		"proximity_placement_group",
		"proximityPlacementGroups",
		getVMProperty("proximityPlacementGroup.id"),
	),
	buildGroupCases("capacity_reservation_group", "capacityReservationGroups",
		getVMProperty("capacityReservation.capacityReservationGroup.id")),
	placementCases,
	platformCases,
)

var placementCases = []optionCase{
	{option: "location", field: getVMField("location"), onUpdate: assertDriftError,
		initial: newStringPair("westus"), updated: newStringPair("eastus")},
	{option: "vm_size", field: getVMProperty("hardwareProfile.vmSize"), onUpdate: assertRestart,
		initial: newStringPair("Standard_B2s"), updated: newStringPair("Standard_D4s_v3")},
	// The v5 series runs on other hardware.
	{option: "vm_size", field: getVMProperty("hardwareProfile.vmSize"), onUpdate: assertDeallocation,
		initial: newStringPair("Standard_B2s"), updated: newStringPair("Standard_D2s_v5")},
	{option: "zones", field: getVMField("zones"), onUpdate: assertDriftError,
		initial: valuePair{"[2]", `["2"]`}, updated: valuePair{"[3]", `["3"]`}},
	{
		option:   "edge_zone",
		field:    getVMField("extendedLocation"),
		onUpdate: assertDriftError,
		initial: valuePair{
			"losangeles",
			`{"name": "losangeles", "type": "EdgeZone"}`,
		},
		updated: newStringPair("perth"),
	},
	{option: "availability_set", field: getVMProperty("availabilitySet.id"), onUpdate: assertDriftError,
		initial: newReferencePair("$rg/Compute/availabilitySets", "set1"), updated: newStringPair("set2")},
	{option: "virtual_machine_scale_set", field: getVMProperty("virtualMachineScaleSet.id"), onUpdate: assertLiveUpdate,
		initial: nullPair, updated: newReferencePair("$rg/Compute/virtualMachineScaleSets", "flex1")},
	// A VM must leave its scale set before it can join another.
	{option: "virtual_machine_scale_set", aliases: "virtual_machine_scale_set_id",
		field: getVMProperty("virtualMachineScaleSet.id"), onUpdate: assertValidationError,
		initial: newReferencePair("$rg/Compute/virtualMachineScaleSets", "flex1"), updated: newStringPair("flex2")},
	{option: "platform_fault_domain", baseTask: "virtual_machine_scale_set: spread",
		field: getVMProperty("platformFaultDomain"), onUpdate: assertDriftError,
		initial: valuePair{"0", "0"}, updated: valuePair{"2", "2"}},
	{
		option:   "dedicated_host",
		aliases:  "dedicated_host_id",
		field:    getVMProperty("host.id"),
		onUpdate: assertDeallocation,
		initial:  valuePair{"hosts1/a", `"$rg/Compute/hostGroups/hosts1/hosts/a"`},
		updated:  newStringPair("$rg/Compute/hostGroups/hosts1/hosts/b"),
	},
	{option: "dedicated_host_group", aliases: "dedicated_host_group_id", field: getVMProperty("hostGroup.id"),
		onUpdate: assertDeallocation,
		initial:  newReferencePair("$rg/Compute/hostGroups", "hosts1"),
		updated:  newReferencePair("$rg/Compute/hostGroups", "hosts2")},
	{option: "priority", field: getVMProperty("priority"), onUpdate: assertDriftError,
		initial: newStringPair("Spot"), updated: newStringPair("None")},
	{option: "priority", field: getVMProperty("priority"), onUpdate: assertDriftError,
		initial: valuePair{"None", "null"}, updated: newStringPair("Spot")},
	{option: "eviction_policy", baseTask: spot, field: getVMProperty("evictionPolicy"), onUpdate: assertDriftError,
		initial: newStringPair("Delete"), updated: newStringPair("Deallocate")},
	{option: "max_price", baseTask: spot, field: getVMProperty("billingProfile.maxPrice"), onUpdate: assertDeallocation,
		initial: valuePair{"0.05", "0.05"}, updated: valuePair{"-1", "-1"}},
}

var platformCases = []optionCase{
	{option: "license_type", field: getVMProperty("licenseType"), onUpdate: assertLiveUpdate,
		initial: newStringPair("UBUNTU_PRO"), updated: newStringPair("None")},
	{option: "security_profile.encryption_at_host", field: getVMProperty("securityProfile.encryptionAtHost"),
		onUpdate: assertDeallocation,
		initial:  truePair, updated: falsePair},
	{option: "security_profile.security_type", field: getVMProperty("securityProfile.securityType"),
		onUpdate: assertDeallocation,
		initial:  newStringPair("Standard"), updated: newStringPair("TrustedLaunch")},
	{option: "security_profile.security_type", field: getVMProperty("securityProfile.securityType"),
		onUpdate: assertDeallocation,
		initial:  newStringPair("TrustedLaunch"), updated: newStringPair("Standard")},
	{option: "security_profile.uefi_settings.secure_boot_enabled", baseTask: trustedLaunch,
		field: getVMProperty("securityProfile.uefiSettings.secureBootEnabled"), onUpdate: assertRestart,
		initial: falsePair, updated: truePair},
	{option: "security_profile.uefi_settings.v_tpm_enabled", baseTask: trustedLaunch,
		field: getVMProperty("securityProfile.uefiSettings.vTpmEnabled"), onUpdate: assertRestart,
		initial: falsePair, updated: truePair},
	{option: "additional_capabilities.ultra_ssd_enabled", baseTask: "zones: [1]",
		field: getVMProperty("additionalCapabilities.ultraSSDEnabled"), onUpdate: assertDeallocation,
		initial: truePair, updated: falsePair},
	{option: "additional_capabilities.hibernation_enabled", baseTask: "vm_size: Standard_D2s_v5",
		field: getVMProperty("additionalCapabilities.hibernationEnabled"), onUpdate: assertDeallocation,
		initial: truePair, updated: falsePair},
	{option: "disk_controller_type", baseTask: "vm_size: Standard_E2bds_v5",
		field: getStorageField("diskControllerType"), onUpdate: assertDeallocation,
		initial: newStringPair("NVMe"), updated: newStringPair("SCSI")},
	{option: "extensions_time_budget", field: getVMProperty("extensionsTimeBudget"), onUpdate: assertLiveUpdate,
		initial: newStringPair("PT20M"), updated: newStringPair("PT2H")},
	{option: "termination_notification.enabled",
		field: getVMProperty("scheduledEventsProfile.terminateNotificationProfile.enable"), onUpdate: assertLiveUpdate,
		initial: truePair, updated: falsePair},
	{option: "termination_notification.timeout", baseTask: "termination_notification: {enabled: true}",
		onUpdate: assertLiveUpdate,
		field:    getVMProperty("scheduledEventsProfile.terminateNotificationProfile.notBeforeTimeout"),
		initial:  newStringPair("PT10M"), updated: newStringPair("PT15M")},
	{option: "os_image_notification.enabled",
		field: getVMProperty("scheduledEventsProfile.osImageNotificationProfile.enable"), onUpdate: assertLiveUpdate,
		initial: truePair, updated: falsePair},
	{option: "os_image_notification.timeout", baseTask: "os_image_notification: {enabled: true}",
		onUpdate: assertValidationError,
		field:    getVMProperty("scheduledEventsProfile.osImageNotificationProfile.notBeforeTimeout"),
		initial:  newStringPair("PT15M"), updated: newStringPair("PT10M")},

	{option: "gallery_application", aliases: "gallery_applications",
		field: getVMProperty("applicationProfile.galleryApplications"), onUpdate: assertLiveUpdate,
		initial: valuePair{"[{version_id: apps/agent/1.0.0}]",
			`[{"packageReferenceId": "$rg/Compute/galleries/apps/applications/agent/versions/1.0.0"}]`},
		updated: valuePair{"[]", "[]"}},
	{option: "gallery_application.version_id", baseTask: oneApp, field: getApplicationField("packageReferenceId"),
		onUpdate: assertLiveUpdate,
		initial:  newStringPair("$rg/Compute/galleries/apps/applications/agent/versions/2.0.0"),
		updated:  newStringPair("$rg/Compute/galleries/apps/applications/agent/versions/1.0.0")},
	{
		option:   "gallery_application.order",
		baseTask: oneApp,
		field:    getApplicationField("order"),
		onUpdate: assertLiveUpdate,
		initial:  valuePair{"1", "1"},
		updated:  valuePair{"2", "2"},
	},
	{
		option:   "gallery_application.tag",
		baseTask: oneApp,
		field:    getApplicationField("tags"),
		onUpdate: assertLiveUpdate,
		initial:  newStringPair("canary"),
		updated:  newStringPair("Canary"),
	},
	{option: "gallery_application.configuration_blob_uri", baseTask: oneApp,
		field: getApplicationField("configurationReference"), onUpdate: assertLiveUpdate,
		initial: newStringPair("https://logs1.blob.core.windows.net/a/one"),
		updated: newStringPair("https://logs1.blob.core.windows.net/a/two")},
	{option: "gallery_application.automatic_upgrade_enabled", baseTask: oneApp,
		field: getApplicationField("enableAutomaticUpgrade"), onUpdate: assertLiveUpdate,
		initial: truePair, updated: falsePair},
	{option: "gallery_application.treat_failure_as_deployment_failure_enabled", baseTask: oneApp,
		field: getApplicationField("treatFailureAsDeploymentFailure"), onUpdate: assertLiveUpdate,
		initial: truePair, updated: falsePair},

	{option: "vm_identity.type", field: getVMField("identity"), onUpdate: assertLiveUpdate,
		initial: valuePair{"SystemAssigned", `{"type": "SystemAssigned"}`}, updated: valuePair{"None", "null"}},
	{option: "vm_identity.type", baseTask: "vm_identity: {user_assigned_identities: {id: [id1]}}",
		field: getVMField("identity.type"), onUpdate: assertLiveUpdate,
		initial: newStringPair("UserAssigned"), updated: newStringPair("SystemAssigned, UserAssigned")},
	{option: "vm_identity.user_assigned_identities.id", baseTask: "vm_identity: {type: UserAssigned}",
		field: getVMField("identity.userAssignedIdentities"), onUpdate: assertLiveUpdate,
		initial: valuePair{"[id1]", `{"$rg/ManagedIdentity/userAssignedIdentities/id1": {}}`},
		updated: valuePair{
			"[id2]",
			`{"$rg/ManagedIdentity/userAssignedIdentities/id1": {}, "$rg/ManagedIdentity/userAssignedIdentities/id2": {}}`,
		}},
	{option: "vm_identity.user_assigned_identities.append", field: getVMField("identity.userAssignedIdentities"),
		onUpdate:   assertLiveUpdate,
		baseTask:   "vm_identity: {type: UserAssigned, user_assigned_identities: {id: [id1]}}",
		updateTask: "vm_identity: {type: UserAssigned, user_assigned_identities: {id: [id2]}}",
		initial:    valuePair{"true", `{"$rg/ManagedIdentity/userAssignedIdentities/id1": {}}`},
		updated: valuePair{
			"false",
			`{"$rg/ManagedIdentity/userAssignedIdentities/id1": null, "$rg/ManagedIdentity/userAssignedIdentities/id2": {}}`,
		}},

	{option: "boot_diagnostics.enabled", field: getVMProperty("diagnosticsProfile.bootDiagnostics"),
		onUpdate: assertLiveUpdate,
		initial:  valuePair{"true", `{"enabled": true, "storageUri": null}`},
		updated:  valuePair{"false", `{"enabled": false}`}},
	{option: "boot_diagnostics.type", baseTask: "{boot_diagnostics: {enabled: true}, storage_account_name: logs1}",
		createWarning: "storage_account_name … retired",
		onUpdate:      assertLiveUpdate,
		field:         getVMProperty("diagnosticsProfile.bootDiagnostics.storageUri"),
		initial:       valuePair{"null", newBlobEndpointPair("logs1").arm}, updated: valuePair{"managed", "null"}},
	{option: "boot_diagnostics.storage_account", baseTask: bootDiagnostics,
		field: getVMProperty("diagnosticsProfile.bootDiagnostics.storageUri"), onUpdate: assertLiveUpdate,
		initial: newBlobEndpointPair("logs1"), updated: newBlobEndpointPair("logs2")},
	{option: "boot_diagnostics.resource_group", field: getVMProperty("diagnosticsProfile.bootDiagnostics.storageUri"),
		onUpdate:   assertLiveUpdate,
		baseTask:   "boot_diagnostics: {enabled: true, storage_account: logs3}",
		updateTask: "boot_diagnostics: {enabled: true, storage_account: logs1}",
		initial:    valuePair{"shared", newBlobEndpointPair("logs3").arm},
		updated:    valuePair{"rg", newBlobEndpointPair("logs1").arm}},
	{option: "storage_account_name", aliases: "storage_account", baseTask: bootDiagnostics,
		createWarning: "storage_account_name … retired",
		field:         getVMProperty("diagnosticsProfile.bootDiagnostics.storageUri"), onUpdate: assertLiveUpdate,
		initial: newBlobEndpointPair("logs1"), updated: newBlobEndpointPair("logs2")},

	{option: "tags", field: getVMField("tags"), onUpdate: assertLiveUpdate,
		initial: valuePair{"{env: test, team: web}", `{"env": "test", "team": "web"}`},
		updated: valuePair{"{env: Test}", `{"env": "Test", "team": "web"}`}},
	{option: "arm_overrides", field: getVMProperty("scheduledEventsPolicy.userInitiatedReboot.automaticallyApprove"),
		onUpdate: assertLiveUpdate,
		initial: valuePair{"properties: {scheduledEventsPolicy: {userInitiatedReboot: {automaticallyApprove: true}}}",
			"true"},
		updated: valuePair{"properties: {scheduledEventsPolicy: {userInitiatedReboot: {automaticallyApprove: false}}}",
			"false"}},
	// An override has the disruption of the option with the same path.
	{option: "arm_overrides", field: getVMProperty("securityProfile.encryptionAtHost"), onUpdate: assertDeallocation,
		initial: valuePair{"properties: {securityProfile: {encryptionAtHost: true}}", "true"},
		updated: valuePair{"properties: {securityProfile: {encryptionAtHost: false}}", "false"}},
}
