package options_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// An invalidTaskCase is a task that Azure would reject, and the pattern of the expected message.
type invalidTaskCase struct{ label, task, message string }

// requireRejection asserts that a task fails before any write, with an error that matches the pattern message.
func (f *fixture) requireRejection(message string, taskOverrides ...any) {
	f.t.Helper()
	result := f.RunTask(taskOverrides...)
	if writes := result.ListWrites(); len(writes) > 0 || !result.Failed() || result.Changed() {
		f.t.Fatalf("expected a validation error before any write, got %d writes and msg %s", len(writes),
			result.GetString("msg"))
	}
	f.assertMessage(result.GetString("msg"), message)
}

// runInvalidTaskCases runs each case over the task base, after prepare, for real and in check mode.
func runInvalidTaskCases(t *testing.T, base string, prepare func(*fixture), cases []invalidTaskCase) {
	t.Parallel()
	for _, testCase := range cases {
		t.Run(testCase.label, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			if prepare != nil {
				prepare(f)
			}
			task := f.mergeTasks(base, testCase.task)
			f.requireRejection(testCase.message, task)
			f.requireRejection(testCase.message, task, harness.Check)
		})
	}
}

func buildString(length int) string { return strings.Repeat("x", length) }

func buildNICTask(settings string) string { return "network_interfaces: [{" + settings + "}]" }
func buildDataDiskTask(settings string) string {
	return "data_disks: [{lun: 0, disk_size_gb: 32, " + settings + "}]"
}

func TestRejectsInvalidNames(t *testing.T) {
	runInvalidTaskCases(t, harness.Linux, nil, []invalidTaskCase{
		{"VM with a space", "name: my web", `name … "my web" … letters`},
		{"VM with a slash", "name: web/../db", "name … web/../db"},
		{"VM too long", "name: " + buildString(65), "name … 64"},
		{"VM that ends in a dash", "name: web-", `name … "web-" … letters`},
		{"VM of digits", "name: '123'", "name … digits"},
		{"group that ends in a dot", "resource_group: rg.", "resource_group … 90"},
		{"computer name from the VM's", "name: my_web", "my_web … set short_hostname"},
		{"computer name with a space", "short_hostname: my web", "short_hostname … letters"},
		{"OS disk", "os_disk_name: my disk", "os_disk_name … letters"},
		{"data disk", buildDataDiskTask("name: 'a?b'"), "data_disks … name … letters"},
		{"NIC", "network_interfaces: [nic#1]", "network_interface … letters"},
		{"subnet", "subnet_name: a b", "subnet_name … letters"},
		{"IP configuration", buildNICTask("ip_configurations: [{name: a b}]"), "ip_configurations … letters"},
		{"public IP", buildNICTask("public_ip: {name: -ip}"), "public_ip … letters"},
		{"DNS label", buildNICTask("public_ip: {domain_name: 1shop}"), "domain_name … starting with a letter"},
		{"region", "location: atlantis", "location … atlantis"},
		{"ID of another type", "availability_set: $rg/Compute/disks/data1", "availability_set … data1"},
	})
}

func TestRejectsInvalidLinuxLogins(t *testing.T) {
	buildKeyTask := func(public any, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		key, err := ssh.NewPublicKey(public)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("ssh_public_keys: [{key_data: %q}]", ssh.MarshalAuthorizedKey(key))
	}
	short, shortErr := rsa.GenerateKey(rand.Reader, 1024)
	curve, curveErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	runInvalidTaskCases(t, harness.Linux, nil, []invalidTaskCase{
		{"banned user", "admin_username: Admin", "admin_username … such as azureuser"},
		{"user with an at sign", "admin_username: me@corp", "admin_username … such as azureuser"},
		{"user too long", "admin_username: " + buildString(65), "admin_username … 64"},
		{"no user", "admin_username: null", "would need: admin_username"},
		{"no login", "ssh_public_keys: null", "would need: ssh_public_keys or admin_password"},
		{"simple password", "admin_password: onlylowercase", "admin_password … three classes"},
		{"banned password", "admin_password: P@ssw0rd", "admin_password … well-known"},
		{"password too long", "admin_password: A1" + buildString(71), "admin_password … 72"},
		{"password login without one", "ssh_password_enabled: true", "admin_password … ssh_password_enabled"},
		{"key login without one", "{ssh_public_keys: [], ssh_password_enabled: false, " + password + "}",
			"ssh_public_keys … add a key"},
		{"not a key", "ssh_public_keys: [{key_data: ~/.ssh/id_rsa.pub}]", "ssh_public_keys … .pub file"},
		{"private key", "ssh_public_keys: [{key_data: '-----BEGIN OPENSSH PRIVATE KEY-----'}]",
			"ssh_public_keys … public one"},
		{"short RSA key", buildKeyTask(&short.PublicKey, shortErr), "ssh_public_keys … 2048"},
		{"ECDSA key", buildKeyTask(&curve.PublicKey, curveErr), "ssh_public_keys … Ed25519"},
		{"key for another user",
			"ssh_public_keys: [{path: /root/.ssh/authorized_keys, key_data: " + harness.SSHPublicKey + "}]",
			"ssh_public_keys … omit path"},
		{"custom data too long", "custom_data: " + buildString(65536), "custom_data … 65535"},
		{"user data too long", "user_data: " + buildString(65537), "user_data … at most"},
	})
}

func TestRejectsInvalidLinuxOptions(t *testing.T) {
	runInvalidTaskCases(t, harness.Linux, nil, []invalidTaskCase{
		{"another OS than the image's", "{os_type: Windows, " + password + "}", "os_type … omit os_type"},
		{"Windows patch mode", "patch_mode: Manual", "patch_mode … ImageDefault"},
		{"reboot setting alone", "reboot_setting: Never", "reboot_setting … AutomaticByPlatform"},
		{"platform patching without the agent", "{linux_config: {provision_vm_agent: false}, " + byPlatform + "}",
			"patch_mode … provision_vm_agent"},
		{"extensions without the agent",
			"{linux_config: {provision_vm_agent: false}, allow_extension_operations: true}",
			"allow_extension_operations … provision_vm_agent"},
		{"Windows license", "license_type: Windows_Server", "license_type … Linux"},
		{"certificate store",
			`secrets: [{key_vault_id: vault1, certificate: [{url: "` + firstCertificateURL + `", store: My}]}]`,
			"secrets … store"},
		{"vault listed twice",
			`secrets: [{key_vault_id: vault1, certificate: [{url: "` + firstCertificateURL +
				`"}]}, {key_vault_id: vault1, certificate: [{url: "` + secondCertificateURL + `"}]}]`,
			"secrets … vault1"},
		{"time budget in words", "extensions_time_budget: 20 minutes", "extensions_time_budget … PT15M"},
		{"time budget too long", "extensions_time_budget: PT3H", "extensions_time_budget … PT2H"},
		{
			"notice too short",
			"termination_notification: {enabled: true, timeout: PT1M}",
			"termination_notification … PT5M",
		},
		{"user identity without one", "vm_identity: {type: UserAssigned}", "vm_identity … user_assigned_identities"},
		{"diagnostics in two places", "boot_diagnostics: {enabled: true, type: managed, storage_account: logs1}",
			"boot_diagnostics … remove type"},
	})
}

func TestRejectsInvalidWindowsOptions(t *testing.T) {
	runInvalidTaskCases(t, harness.Windows, nil, []invalidTaskCase{
		{"name too long for a computer", "name: sixteen-letters1", "short_hostname … 15"},
		{"computer name of digits", "short_hostname: '42'", "short_hostname … digits"},
		{"user too long", "admin_username: " + buildString(21), "admin_username … 20"},
		{"short password", "admin_password: Ab1!xyz", "admin_password … 8 to 123"},
		{"no password", "admin_password: null", "would need: admin_password"},
		{"SSH keys", "ssh_public_keys: [{key_data: " + harness.SSHPublicKey + "}]", "ssh_public_keys … remove"},
		{"Linux patch mode", "patch_mode: ImageDefault", "patch_mode … AutomaticByOS"},
		{"manual patching with updates", "{patch_mode: Manual, windows_config: {enable_automatic_updates: true}}",
			"patch_mode … enable_automatic_updates"},
		{"automatic patching without updates",
			"{patch_mode: AutomaticByOS, windows_config: {enable_automatic_updates: false}}",
			"patch_mode … enable_automatic_updates"},
		{"hotpatching alone", "hotpatching_enabled: true", "hotpatching_enabled … AutomaticByPlatform"},
		{"Linux license", "license_type: RHEL_BYOS", "license_type … Windows"},
		{"HTTPS without a certificate", "winrm: [{protocol: https}]", "winrm … certificate_url"},
		{"HTTPS without a vault", `winrm: [{protocol: https, certificate_url: "` + firstCertificateURL + `"}]`,
			"winrm … source_vault"},
	})
}

func TestRejectsInvalidSizesAndPlacement(t *testing.T) {
	runInvalidTaskCases(t, harness.Linux, func(f *fixture) {
		f.putResource("$rg/Compute/virtualMachineScaleSets/uniform", "properties: {orchestrationMode: Uniform}")
		f.putResource("$rg/Compute/virtualMachineScaleSets/zonal", "zones: ['1']")
		f.putResource("$shared/Compute/virtualMachineScaleSets/flex", "{}")
		f.putResource("$shared/Compute/availabilitySets/set", "{}")
	}, []invalidTaskCase{
		{"no size", "vm_size: null", "would need: vm_size"},
		{"misspelt size", "vm_size: Standard_D2s_v33", "vm_size … did you mean Standard_D2s_v3"},
		{"zone in words", "zones: [one]", "zones … such as 1"},
		{"zone 4", "zones: [4]", "zones … 4"},
		{"two zones", "zones: [1, 2]", "zones … give one"},
		{"zone and availability set", "{zones: [1], availability_set: set1}", "zones … availability_set … remove"},
		{"availability set of another group", "availability_set: $shared/Compute/availabilitySets/set",
			"availability_set … group"},
		{
			"Spot in an availability set",
			"{priority: Spot, availability_set: set1}",
			"priority … availability_set … remove",
		},
		{"price of zero", "{priority: Spot, max_price: 0}", "max_price … -1"},
		{"both kinds of set", "{virtual_machine_scale_set: flex1, availability_set: set1}",
			"virtual_machine_scale_set … remove"},
		{"Uniform set", "virtual_machine_scale_set: uniform", "virtual_machine_scale_set … Flexible"},
		{"scale set of another group", "virtual_machine_scale_set: $shared/Compute/virtualMachineScaleSets/flex",
			"virtual_machine_scale_set … own group"},
		{"scale set of another zone", "{virtual_machine_scale_set: zonal, zones: [2]}",
			"virtual_machine_scale_set … zone 2"},
		{"zone in a regional scale set", "{virtual_machine_scale_set: flex1, zones: [2]}",
			"virtual_machine_scale_set … zone"},
		{"fault domain alone", "platform_fault_domain: 1", "platform_fault_domain needs virtual_machine_scale_set"},
		{"fault domain that the set lacks", "{virtual_machine_scale_set: spread, platform_fault_domain: 3}",
			"platform_fault_domain … spread"},
		{"host and host group", "{dedicated_host: hosts1/a, dedicated_host_group: hosts2}",
			"dedicated_host_group … remove"},
		{"reserved Spot", "{priority: Spot, capacity_reservation_group: group1}", "capacity_reservation_group … Spot"},
		{"UEFI settings without Trusted Launch", "security_profile: {uefi_settings: {v_tpm_enabled: true}}",
			"uefi_settings … TrustedLaunch"},
		{"confidential without its disk",
			"{vm_size: Standard_DC2as_v5, security_profile: {security_type: ConfidentialVM}}",
			"os_disk_security_encryption_type"},
	})
}

// These cases need the region's SKU list.
func TestRejectsUnsupportedSKUCapabilities(t *testing.T) {
	runInvalidTaskCases(t, harness.Linux, nil, []invalidTaskCase{
		{
			"too many disks",
			"{vm_size: Standard_B1s, data_disks: [{lun: 0, disk_size_gb: 8}, {lun: 1, disk_size_gb: 8}, {lun: 2, disk_size_gb: 8}]}",
			"data_disks … larger vm_size",
		},
		{"too many NICs", "network_interfaces: [nic1, nic2, nic3]", "network_interface … vm_size"},
		{"Premium disk",
			`{vm_size: Standard_D2_v3, managed_disk_type: Premium_LRS, image: "Debian:debian-12:12:latest"}`,
			"vm_size … managed_disk_type"},
		{"accelerated networking",
			"{vm_size: Standard_B2s, " + buildNICTask("enable_accelerated_networking: true") + "}",
			"enable_accelerated_networking … vm_size"},
		{"ephemeral disk", "{vm_size: Standard_D2s_v5, ephemeral_os_disk: true}", "ephemeral_os_disk … vm_size"},
		{"region without zones", "{location: westus, zones: [1]}", "zones … westus"},
	})
}

func TestRejectsInvalidImagesAndPlans(t *testing.T) {
	runInvalidTaskCases(t, harness.Linux, nil, []invalidTaskCase{
		{"no image", "image: null", "would need: image"},
		{"half an image", "image: {publisher: Canonical, offer: ubuntu-24_04-lts}", "image … publisher, offer and sku"},
		{"half a URN", `image: "Canonical:ubuntu-24_04-lts:server"`, "image … PUBLISHER:OFFER:SKU:VERSION"},
		{"unknown offer", `image: "Canonical:ubuntu-99:server:latest"`, "image … ubuntu-99 … az vm image list"},
		{"unknown version", `image: "Canonical:ubuntu-24_04-lts:server:1.2.3"`, "image … 1.2.3 … az vm image list"},
		{"unknown community image", "image: /CommunityGalleries/public-1a2b/Images/none", "image … none … not found"},
		{"unknown shared version", "image: /SharedGalleries/partner-3c4d/Images/base/Versions/9.9.9", "image … 9.9.9"},
		{"a disk's ID", "image: $rg/Compute/disks/boot1", "image … not the ID of"},
		{"plan left out", `image: "fortinet:fortinet_fortigate-vm_v5:fortinet_fg-vm_payg:latest"`,
			"set plan: {name: fortinet_fg-vm_payg"},
		{"another plan", strings.Replace(acceptedFortigate, "name: fortinet_fg-vm_payg", "name: byol", 1),
			"set plan: {name: fortinet_fg-vm_payg"},
		{"half a plan", "plan: {name: byol}", "plan … product … publisher"},
		{"needless plan", "plan: {publisher: fortinet, product: fortinet_fortigate-vm_v5, name: fortinet_fg-vm_payg}",
			"plan … remove"},
		{"terms without a plan", "accept_terms: true", "accept_terms needs plan"},
		{
			"Trusted Launch of a managed image",
			"{image: golden, " + trustedLaunch + "}",
			"security_type … gallery image",
		},
		{"Trusted Launch of generation 1", `{image: "Debian:debian-12:12:latest", ` + trustedLaunch + "}",
			"security_type … generation"},
		{"NVMe with generation 1",
			`{image: "Debian:debian-12:12:latest", vm_size: Standard_E2bds_v5, disk_controller_type: NVMe}`,
			"disk_controller_type … generation"},
		{"OS disk below the image", "os_disk_size_gb: 16", "os_disk_size_gb … 30"},
	})
}

func TestRejectsInvalidDisks(t *testing.T) {
	runInvalidTaskCases(t, harness.Linux, func(f *fixture) {
		f.RequireNoError(f.AddVM(armsim.VM{Group: "shared", Name: "db", DataDisks: []int{8}}))
		f.putResource("$rg/Compute/disks/zonal",
			"{zones: ['2'], properties: {diskSizeGB: 8, creationData: {createOption: Empty}}}")
	}, []invalidTaskCase{
		{"Ultra OS disk", "managed_disk_type: UltraSSD_LRS", "managed_disk_type … Premium_LRS"},
		{"unknown type", "managed_disk_type: Premium", "managed_disk_type … Premium_LRS"},
		{"OS disk too large", "os_disk_size_gb: 4096", "os_disk_size_gb … 4095"},
		{"ephemeral and kept", "{ephemeral_os_disk: true, os_disk_delete_option: Detach}",
			"ephemeral_os_disk … remove os_disk_delete_option"},
		{"ephemeral and write-cached", "{ephemeral_os_disk: true, os_disk_caching: ReadWrite}",
			"ephemeral_os_disk … ReadOnly"},
		{"ephemeral and deallocated", "{ephemeral_os_disk: true, allocated: false}", "allocated … ephemeral"},
		{"ephemeral and deallocated on eviction",
			"{ephemeral_os_disk: true, priority: Spot, eviction_policy: Deallocate}", "eviction_policy … Delete"},
		{"guest state encryption alone", "os_disk_security_encryption_type: VMGuestStateOnly",
			"os_disk_security_encryption_type … ConfidentialVM"},
		{"Write Accelerator on a standard disk", "{vm_size: Standard_M8ms, os_disk_write_accelerator_enabled: true}",
			"write_accelerator_enabled … Premium"},
		{"boot from a data disk", "{image: null, swap_os_disk: {os_disk_name: data1}}", "swap_os_disk … data1"},
		{"no LUN", "data_disks: [{disk_size_gb: 8}]", "data_disks … lun"},
		{"LUN 64", "data_disks: [{lun: 64, disk_size_gb: 8}]", "lun … 0 to 63"},
		{"LUN twice", "data_disks: [{lun: 1, disk_size_gb: 8}, {lun: 1, disk_size_gb: 8}]", "data_disks … its own"},
		{"disk twice", "data_disks: [{lun: 0, managed_disk_id: data1}, {lun: 1, managed_disk_id: data1}]", "data1"},
		{
			"name twice",
			"data_disks: [{lun: 0, name: log, disk_size_gb: 8}, {lun: 1, name: log, disk_size_gb: 8}]",
			"log",
		},
		{"the OS disk's name", buildDataDiskTask("name: web"), "web"},
		{"no size", "data_disks: [{lun: 0}]", "data_disks … disk_size_gb"},
		{"too large for its type", "data_disks: [{lun: 0, disk_size_gb: 32768}]", "disk_size_gb … 32767"},
		{
			"cached and large",
			"data_disks: [{lun: 0, disk_size_gb: 4096, caching: ReadOnly}]",
			"data_disks … caching: None",
		},
		{"IOPS of a standard disk", buildDataDiskTask("disk_iops_read_write: 4000"), "data_disks … PremiumV2_LRS"},
		{"Ultra without the capability", buildDataDiskTask("managed_disk_type: UltraSSD_LRS"),
			"data_disks … ultra_ssd_enabled: true"},
		{"name of someone's disk", buildDataDiskTask("name: data1"), "data_disks … managed_disk_id"},
		{"another VM's disk", "data_disks: [{lun: 0, managed_disk_id: $shared/Compute/disks/db-datadisk-0}]",
			"data_disks … detach it"},
		{"disk of another zone", "{zones: [1], data_disks: [{lun: 0, managed_disk_id: zonal}]}", "data_disks … zone 2"},
		{"regional disk on a zonal VM", "{zones: [1], data_disks: [{lun: 0, managed_disk_id: data1}]}",
			"data_disks … zone"},
	})
}

func TestRejectsInvalidAddresses(t *testing.T) {
	runInvalidTaskCases(t, harness.Linux, func(f *fixture) {
		f.RequireNoError(f.AddVM(armsim.VM{Group: "shared", Name: "db"}))
		f.putResource("$rg/Network/publicIPAddresses/six", "properties: {publicIPAddressVersion: IPv6}")
		f.putResource("$rg/Network/publicIPPrefixes/zonal", "zones: ['1']")
	}, []invalidTaskCase{
		{"not an address", buildNICTask("private_ip_address: 10.0.0"), "private_ip_address … such as 10.0.0.10"},
		{"outside the subnet", buildNICTask("private_ip_address: 10.9.0.5, subnet: default"),
			"private_ip_address … 10.0.0.0/24"},
		{"reserved at the start", buildNICTask("private_ip_address: 10.0.0.3"), "private_ip_address … 10.0.0.3"},
		{"reserved at the end", buildNICTask("private_ip_address: 10.0.0.255"), "private_ip_address … 10.0.0.255"},
		{
			"address twice",
			buildNICTask(
				"private_ip_address: 10.0.0.50, ip_configurations: [{name: second, private_ip_address: 10.0.0.50}]",
			),
			"10.0.0.50",
		},
		{
			"IPv6 as the primary",
			buildNICTask("private_ip_address: 'fd00::10'"),
			"private_ip_address … ip_configurations",
		},
		{"IPv6 in an IPv4 subnet",
			buildNICTask("subnet: back, ip_configurations: [{name: six, private_ip_address_version: IPv6}]"),
			"IPv6 … back"},
		{
			"two IPv6 configurations",
			buildNICTask(
				"ip_configurations: [{name: a, private_ip_address_version: IPv6}, {name: b, private_ip_address_version: IPv6}]",
			),
			"ip_configurations … IPv6",
		},
		{
			"version against address",
			buildNICTask(
				"ip_configurations: [{name: a, private_ip_address_version: IPv6, private_ip_address: 10.0.0.50}]",
			),
			"private_ip_address … IPv6",
		},
		{"public IP of another version", buildNICTask("public_ip: six"), "public_ip … IPv6"},
		{"public IP in use", buildNICTask("public_ip: $shared/Network/publicIPAddresses/db01"),
			"public_ip … in use … name another"},
		{"public IP twice", buildNICTask("public_ip: ip1, ip_configurations: [{name: second, public_ip: ip1}]"), "ip1"},
		{
			"public IP of another zone",
			"{zones: [1], " + buildNICTask("public_ip: {zones: [2]}") + "}",
			"zone 2 … zone 1",
		},
		{"zones against the prefix's", buildNICTask("public_ip: {prefix: zonal, zones: [2]}"), "zones … zonal"},
		{"DNS server by name", buildNICTask("dns_servers: [dns.example]"), "dns_servers … IP address"},
		{"reserved subnet", "subnet_name: GatewaySubnet", "subnet … GatewaySubnet"},
		{"another VM's NIC", "network_interfaces: [$shared/Network/networkInterfaces/db01]",
			"network_interfaces … name another"},
		{"NIC twice", "network_interfaces: [nic1, NIC1]", "network_interface … twice"},
		{"two primaries", "network_interfaces: [{name: nic1, primary: true}, {name: nic2, primary: true}]",
			"network_interface … primary"},
		{"NICs of two networks", "network_interfaces: [nic1, {name: other, virtual_network: vnet2}]", "vnet2"},

		{"port by name", "open_ports: [ssh]", "open_ports … 8000-8100"},
		{"port too high", "open_ports: [65536]", "open_ports … 65535"},
		{"range backwards", "open_ports: [90-80]", "open_ports … 8000-8100"},
		{"no sources", "allowed_sources: []", "allowed_sources … open_ports: []"},
		{"empty sources", "allowed_sources: ''", "allowed_sources … empty"},
		{"source that is none", "allowed_sources: [10.0.0.0/33]", "allowed_sources … CIDR"},
		{"source with host bits", "allowed_sources: [10.0.0.5/24]", "allowed_sources … use 10.0.0.0/24"},
		{"tag among addresses", "allowed_sources: [Internet, 10.0.0.1]", "allowed_sources … only source"},
		{"sources of both versions", "allowed_sources: [10.0.0.1, 'fd00::1']", "allowed_sources … not both"},
		{"sources that overlap", "allowed_sources: [10.0.0.0/8, 10.1.0.0/16]", "allowed_sources … remove one"},
	})
}

func TestRejectsInvalidTagsAndOverrides(t *testing.T) {
	buildTagsTask := func(count int) string {
		var pairs []string
		for i := range count {
			pairs = append(pairs, fmt.Sprintf("tag%d: x", i))
		}
		return "tags: {" + strings.Join(pairs, ", ") + "}"
	}
	runInvalidTaskCases(t, harness.Linux, nil, []invalidTaskCase{
		{"51 tags", buildTagsTask(51), "tags … 50"},
		{"tag name with a slash", "tags: {cost/centre: x}", "tags … cost/centre … none of"},
		{"tag name too long", "tags: {" + buildString(513) + ": x}", "tags … 512"},
		{"tag value too long", "tags: {note: " + buildString(257) + "}", "tags … 256"},
		{"tag twice", "tags: {env: a, ENV: b}", "tags … keep one"},
		{"list as a tag", "tags: {roles: [a, b]}", "tags … join"},
		{"NIC's tag", buildNICTask("tags: {a<b: x}"), "network_interface … tags … none of"},

		{"override against the size", "arm_overrides: {properties: {hardwareProfile: {vmSize: Standard_B2s}}}",
			"arm_overrides … vm_size … remove one"},
		{"override that removes the size", "arm_overrides: {properties: {hardwareProfile: null}}",
			"arm_overrides … vm_size … remove one"},
		{"override in other letter case", "arm_overrides: {Properties: {HardwareProfile: {VMSize: Standard_B2s}}}",
			"arm_overrides … vm_size … remove one"},
		{"override against a disk",
			"{" + buildDataDiskTask("caching: None") +
				", arm_overrides: {properties: {storageProfile: {dataDisks: [{lun: 0, caching: ReadOnly}]}}}}",
			"arm_overrides … caching … remove one"},
		{"override of a disk that is not there",
			"arm_overrides: {properties: {storageProfile: {dataDisks: [{lun: 7, caching: ReadOnly}]}}}",
			"arm_overrides … options add one"},
		{"override against the image",
			"arm_overrides: {properties: {storageProfile: {imageReference: {sku: minimal}}}}",
			"arm_overrides … image … remove one"},
		{"override of the tags", "arm_overrides: {tags: {env: prod}}", "arm_overrides … use the option tags"},
		{"override of the region", "arm_overrides: {location: westus}", "arm_overrides … use the option location"},
		{"override against a NIC",
			buildNICTask("enable_ip_forwarding: true, arm_overrides: {properties: {enableIPForwarding: false}}"),
			"arm_overrides … enable_ip_forwarding … remove one"},
		{
			"override against a subnet",
			buildNICTask(
				"subnet: back, arm_overrides: {properties: {ipConfigurations: [{name: default, properties: {subnet: {id: " +
					subnets + "/default}}}]}}",
			),
			"arm_overrides … subnet",
		},
	})
}

func TestRejectsInvalidChanges(t *testing.T) {
	runInvalidTaskCases(
		t,
		allowDeallocate,
		func(f *fixture) { f.RequireSuccess(harness.Windows, buildDataDiskTask("caching: ReadOnly")) },
		[]invalidTaskCase{
			{"unknown size", "vm_size: Standard_Z9", "vm_size … az vm list-skus"},
			{"Windows to a size without a temporary disk", "vm_size: Standard_D2s_v4", "vm_size … temporary disk"},
			{"to Ultra",
				"{additional_capabilities: {ultra_ssd_enabled: true}, " +
					buildDataDiskTask("managed_disk_type: UltraSSD_LRS, caching: None") +
					"}", "managed_disk_type … snapshot"},
			{"cached disk to 4 TiB", "data_disks: [{lun: 0, disk_size_gb: 4096}]", "data_disks … caching: None"},
			{"to another system's disk", "swap_os_disk: {os_disk_name: boot1}", "swap_os_disk … Linux"},
			{
				"into a spread scale set",
				"virtual_machine_scale_set: spread",
				"virtual_machine_scale_set … one fault domain",
			},
			{"to confidential", "security_profile: {security_type: ConfidentialVM}", "security_type … ConfidentialVM"},
			{
				"primary configuration as a secondary",
				buildNICTask("ip_configurations: [{name: default, state: absent}]"),
				"ip_configurations … NIC's own entry",
			},
		},
	)
}
