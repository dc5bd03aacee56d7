package options_test

import (
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const (
	debian    = "image: {publisher: Debian, offer: debian-12, sku: 12-gen2, version: latest}"
	fortigate = `{image: "fortinet:fortinet_fortigate-vm_v5:fortinet_fg-vm_payg:latest",
	  plan: {publisher: fortinet, product: fortinet_fortigate-vm_v5, name: fortinet_fg-vm_payg}}`
	acceptedFortigate = `{image: "fortinet:fortinet_fortigate-vm_v5:fortinet_fg-vm_payg:latest", accept_terms: true,
	  plan: {publisher: fortinet, product: fortinet_fortigate-vm_v5, name: fortinet_fg-vm_payg}}`
)

var imageCases = []optionCase{
	{option: "image.publisher", baseTask: debian, field: getStorageField("imageReference.publisher"),
		onUpdate: assertDriftWarning, message: "image … Debian … Canonical",
		initial: newStringPair("Debian"), updated: newStringPair("Canonical")},
	{option: "image.offer", baseTask: debian, field: getStorageField("imageReference.offer"),
		onUpdate: assertDriftWarning, message: "image … debian-12 … debian-11",
		initial: newStringPair("debian-12"), updated: newStringPair("debian-11")},
	{option: "image.sku", baseTask: debian, field: getStorageField("imageReference.sku"), onUpdate: assertDriftWarning,
		message: "image … 12-gen2 … 12-arm64",
		initial: newStringPair("12-gen2"), updated: newStringPair("12-arm64")},
	{option: "image.version", baseTask: debian, field: getStorageField("imageReference.version"),
		onUpdate: assertDriftWarning, message: "image … 0.20240717.1811 … 0.20240901.1857",
		initial: newStringPair("0.20240717.1811"), updated: newStringPair("0.20240901.1857")},
	{
		option:   "image.version",
		baseTask: debian,
		field:    getStorageField("imageReference.version"),
		onUpdate: assertIgnored,
		initial:  newStringPair("0.20240717.1811"),
		updated:  newStringPair("latest"),
	},
	{
		option:   "image.community_gallery_image_id",
		baseTask: "image: {}",
		field: getStorageField(
			"imageReference.communityGalleryImageId",
		),
		onUpdate: assertDriftWarning,
		message:  "image",
		initial:  newStringPair("/CommunityGalleries/public-1a2b/Images/base/Versions/1.0.0"),
		updated:  newStringPair("/CommunityGalleries/public-1a2b/Images/base/Versions/1.2.0"),
	},
	{option: "image.shared_gallery_image_id", baseTask: "image: {}",
		field: getStorageField("imageReference.sharedGalleryImageId"), onUpdate: assertDriftWarning, message: "image",
		initial: newStringPair("/SharedGalleries/partner-3c4d/Images/base/Versions/1.0.0"),
		updated: newStringPair("/SharedGalleries/partner-3c4d/Images/base/Versions/1.2.0")},
	{option: "image.name", baseTask: "image: {}", field: getStorageField("imageReference.id"),
		onUpdate: assertDriftWarning, message: "image … golden … silver",
		initial: newReferencePair("$rg/Compute/images", "golden"), updated: newStringPair("silver")},
	{option: "image.resource_group", baseTask: "image: {name: golden}", field: getStorageField("imageReference.id"),
		onUpdate: assertDriftWarning, message: "image",
		initial: valuePair{"shared", `"$shared/Compute/images/golden"`}, updated: newStringPair("rg")},
	{option: "image.id", baseTask: "image: {}", field: getStorageField("imageReference.id"),
		onUpdate: assertDriftWarning, message: "image",
		initial: newStringPair("$shared/Compute/galleries/gallery/images/base/versions/1.2.0"),
		updated: newStringPair("$rg/Compute/images/golden")},
	{option: "plan.name", baseTask: acceptedFortigate, field: getVMField("plan.name"), onUpdate: assertDriftWarning,
		message: "plan",
		initial: newStringPair("fortinet_fg-vm_payg"), updated: newStringPair("byol")},
	{option: "plan.product", baseTask: acceptedFortigate, field: getVMField("plan.product"),
		onUpdate: assertDriftWarning, message: "plan",
		initial: newStringPair("fortinet_fortigate-vm_v5"), updated: newStringPair("fortiweb")},
	{option: "plan.publisher", baseTask: acceptedFortigate, field: getVMField("plan.publisher"),
		onUpdate: assertDriftWarning, message: "plan",
		initial: newStringPair("fortinet"), updated: newStringPair("contoso")},
	// The promotion code is used only at purchase.
	{option: "plan.promotion_code", baseTask: acceptedFortigate, field: getVMField("plan.promotionCode"),
		onUpdate: assertIgnored,
		initial:  newStringPair("SPRING"), updated: newStringPair("SUMMER")},
	{
		option:     "os_type",
		sourceTask: harness.Windows,
		field:      getStorageField("osDisk.osType"),
		onUpdate:   assertDriftWarning,
		initial:    newStringPair("Windows"),
		updated:    newStringPair("Linux"),
	},
}

const (
	password             = "admin_password: " + harness.Password
	byPlatform           = "patch_mode: AutomaticByPlatform"
	unattend             = "additional_unattend_content: [{setting: AutoLogon, content: <AutoLogon/>}]"
	firstCertificateURL  = "https://vault1.vault.azure.net/secrets/tls/1"
	secondCertificateURL = "https://vault1.vault.azure.net/secrets/tls/2"
	listener             = `winrm: [{protocol: https, source_vault: vault1, certificate_url: "` + firstCertificateURL + `"}]`
	oneSecret            = `secrets: [{key_vault_id: vault1, certificate: [{url: "` + firstCertificateURL + `"}]}]`
)

func getLinuxField(path string) fieldLocation { return getOSProfileField("linuxConfiguration." + path) }
func getWindowsField(path string) fieldLocation {
	return getOSProfileField("windowsConfiguration." + path)
}

var guestCases = []optionCase{
	{option: "short_hostname", field: getOSProfileField("computerName"), onUpdate: assertDriftWarning,
		message: "short_hostname … front … back",
		initial: newStringPair("front"), updated: newStringPair("back")},
	{option: "admin_username", field: getOSProfileField("adminUsername"), onUpdate: assertDriftWarning,
		message: "admin_username … deploy … operator",
		initial: newStringPair("deploy"), updated: newStringPair("operator")},
	{option: "admin_password", field: getOSProfileField("adminPassword"), onUpdate: assertIgnored,
		initial: newStringPair("F1rst-password"), updated: newStringPair("Sec0nd-password")},
	{option: "ssh_password_enabled", baseTask: password, field: getLinuxField("disablePasswordAuthentication"),
		onUpdate: assertDriftWarning,
		initial:  valuePair{"false", "true"}, updated: valuePair{"true", "false"}},
	{option: "ssh_public_keys.key_data", field: getLinuxField("ssh.publicKeys.0.keyData"), onUpdate: assertDriftWarning,
		message: "ssh_public_keys",
		initial: newStringPair(armsim.SSHKey), updated: newStringPair(harness.SSHPublicKey)},
	// Azure accepts only one path, so only the key is compared on an existing VM.
	{option: "ssh_public_keys.path", field: getLinuxField("ssh.publicKeys.0.path"), onUpdate: assertIgnored,
		initial: newStringPair("/home/azureuser/.ssh/authorized_keys"),
		updated: newStringPair("/home/azureuser/.ssh/other")},
	{option: "custom_data", field: getOSProfileField("customData"), onUpdate: assertIgnored,
		initial: valuePair{`"#cloud-config\n"`, `"I2Nsb3VkLWNvbmZpZwo="`}, updated: newStringPair("other")},
	{option: "user_data", field: getVMProperty("userData"), onUpdate: assertLiveUpdate,
		initial: valuePair{"role=web", `"cm9sZT13ZWI="`}, updated: valuePair{"role=WEB", `"cm9sZT1XRUI="`}},
	{option: "linux_config.disable_password_authentication", baseTask: "{ssh_password_enabled: true, " + password + "}",
		onUpdate: assertDriftWarning,
		field:    getLinuxField("disablePasswordAuthentication"), initial: truePair, updated: falsePair},
	{option: "linux_config.provision_vm_agent", field: getLinuxField("provisionVMAgent"), onUpdate: assertDriftWarning,
		initial: falsePair, updated: truePair},
	{option: "windows_config.provision_vm_agent", sourceTask: harness.Windows,
		field: getWindowsField("provisionVMAgent"), onUpdate: assertDriftWarning,
		initial: falsePair, updated: truePair},
	{option: "windows_config.enable_automatic_updates", sourceTask: harness.Windows,
		field: getWindowsField("enableAutomaticUpdates"), onUpdate: assertDriftWarning,
		initial: falsePair, updated: truePair},
	{option: "timezone", sourceTask: harness.Windows, field: getWindowsField("timeZone"), onUpdate: assertDriftWarning,
		initial: newStringPair("W. Europe Standard Time"), updated: newStringPair("UTC")},
	{option: "additional_unattend_content.setting", sourceTask: harness.Windows, baseTask: unattend,
		field: getWindowsField("additionalUnattendContent.0"), onUpdate: assertIgnored,
		initial: valuePair{
			"FirstLogonCommands",
			`{"settingName": "FirstLogonCommands", "passName": "OobeSystem", "componentName": "Microsoft-Windows-Shell-Setup"}`,
		},
		updated: newStringPair("AutoLogon")},
	{
		option:     "additional_unattend_content.content",
		sourceTask: harness.Windows,
		baseTask:   unattend,
		field:      getWindowsField("additionalUnattendContent.0.content"),
		onUpdate:   assertIgnored,
		initial: newStringPair(
			"<AutoLogon><Enabled>true</Enabled></AutoLogon>",
		),
		updated: newStringPair("<AutoLogon/>"),
	},

	{option: "winrm.protocol", sourceTask: harness.Windows, baseTask: "winrm: [{}]", updateTask: listener,
		field: getWindowsField("winRM.listeners"), onUpdate: assertDriftWarning, message: "winrm",
		initial: valuePair{"http", `[{"protocol": "Http"}]`}, updated: newStringPair("https")},
	{option: "winrm.certificate_url", sourceTask: harness.Windows, baseTask: listener,
		field: getWindowsField("winRM.listeners.0.certificateUrl"), onUpdate: assertDriftWarning, message: "winrm",
		initial: newStringPair(firstCertificateURL), updated: newStringPair(secondCertificateURL)},
	{option: "winrm.source_vault", sourceTask: harness.Windows, baseTask: listener, field: getOSProfileField("secrets"),
		onUpdate: assertDriftWarning, message: "winrm",
		initial: valuePair{"vault2",
			`[{"sourceVault": {"id": "$rg/KeyVault/vaults/vault2"}, "vaultCertificates": [{"certificateUrl": "` +
				firstCertificateURL + `"}]}]`},
		updated: newStringPair("vault1")},
	{option: "winrm.certificate_store", sourceTask: harness.Windows, baseTask: listener,
		field: getOSProfileField("secrets.0.vaultCertificates.0.certificateStore"), onUpdate: assertDriftWarning,
		message: "winrm",
		initial: newStringPair("Root"), updated: newStringPair("My")},
	{option: "secrets.key_vault_id", aliases: "key_vault", baseTask: oneSecret,
		field: getOSProfileField("secrets.0.sourceVault.id"), onUpdate: assertLiveUpdate,
		initial: newReferencePair("$rg/KeyVault/vaults", "vault2"),
		updated: newReferencePair("$rg/KeyVault/vaults", "vault1")},
	{option: "secrets.certificate", aliases: "certificates", baseTask: oneSecret,
		field: getOSProfileField("secrets.0.vaultCertificates"), onUpdate: assertLiveUpdate,
		initial: valuePair{`[{url: "` + secondCertificateURL + `"}]`,
			`[{"certificateUrl": "` + secondCertificateURL + `"}]`},
		updated: valuePair{`[{url: "` + secondCertificateURL + `"}, {url: "` + firstCertificateURL + `"}]`,
			`[{"certificateUrl": "` + secondCertificateURL + `"}, {"certificateUrl": "` + firstCertificateURL + `"}]`}},
	{option: "secrets.certificate.url", baseTask: oneSecret,
		field: getOSProfileField("secrets.0.vaultCertificates.0.certificateUrl"), onUpdate: assertLiveUpdate,
		initial: newStringPair(firstCertificateURL), updated: newStringPair(secondCertificateURL)},
	{option: "secrets.certificate.store", sourceTask: harness.Windows, baseTask: oneSecret,
		field: getOSProfileField("secrets.0.vaultCertificates.0.certificateStore"), onUpdate: assertLiveUpdate,
		initial: newStringPair("Root"), updated: newStringPair("My")},
	{
		option:   "allow_extension_operations",
		field:    getOSProfileField("allowExtensionOperations"),
		onUpdate: assertLiveUpdate,
		initial:  falsePair,
		updated:  truePair,
	},

	{option: "patch_mode", field: getLinuxField("patchSettings.patchMode"), onUpdate: assertLiveUpdate,
		initial: newStringPair("AutomaticByPlatform"), updated: newStringPair("ImageDefault")},
	{option: "patch_mode", sourceTask: harness.Windows, field: getWindowsField("patchSettings.patchMode"),
		onUpdate: assertLiveUpdate,
		initial:  newStringPair("Manual"), updated: newStringPair("AutomaticByPlatform")},
	{option: "patch_assessment_mode", field: getLinuxField("patchSettings.assessmentMode"), onUpdate: assertLiveUpdate,
		initial: newStringPair("AutomaticByPlatform"), updated: newStringPair("ImageDefault")},
	{option: "patch_assessment_mode", sourceTask: harness.Windows,
		field: getWindowsField("patchSettings.assessmentMode"), onUpdate: assertLiveUpdate,
		initial: newStringPair("AutomaticByPlatform"), updated: newStringPair("ImageDefault")},
	{option: "hotpatching_enabled", sourceTask: harness.Windows, baseTask: byPlatform,
		field: getWindowsField("patchSettings.enableHotpatching"), onUpdate: assertLiveUpdate,
		initial: truePair, updated: falsePair},
	{option: "reboot_setting", baseTask: byPlatform,
		field: getLinuxField("patchSettings.automaticByPlatformSettings.rebootSetting"), onUpdate: assertLiveUpdate,
		initial: newStringPair("Never"), updated: newStringPair("IfRequired")},
	{option: "bypass_platform_safety_checks_on_user_schedule_enabled", sourceTask: harness.Windows,
		baseTask: byPlatform, onUpdate: assertLiveUpdate,
		field:   getWindowsField("patchSettings.automaticByPlatformSettings.bypassPlatformSafetyChecksOnUserSchedule"),
		initial: truePair, updated: falsePair},
}
