package scenarios

import (
	"net/http"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	allowDeallocation = "allow_deallocate: true"
	scsiOnlyImage     = "image: Debian:debian-11:11-gen2:latest"
	convertToNVMe     = "{vm_size: Standard_D2s_v6, disk_controller_type: NVMe, allow_deallocate: true}"
)

func TestRestrictedSizeIsRejectedBeforeWrite(t *testing.T) {
	f := newFixture(t, func(s *armsim.Settings) {
		s.NewSubscription, s.RestrictedZones = true,
			map[string][]string{"Standard_D2s_v5": {"2"}, "Standard_D2as_v5": {"1"}}
	})
	f.RequireValidationError("Standard_B2s is not available to this subscription in eastus", harness.Linux,
		"vm_size: Standard_B2s")
	f.RequireValidationError(
		"its zones for that size are: 1, 3",
		harness.Linux,
		"{vm_size: Standard_D2s_v5, zones: [2]}",
	)
	f.RequireConvergence(harness.Linux, "{vm_size: Standard_D2s_v5, zones: [1]}")
	f.RequireValidationError("in zone 1 of eastus", "vm_size: Standard_D2as_v5", allowDeallocation)
	f.Configure(func(s *armsim.Settings) { s.RestrictedSizes = []string{"Standard_D2s_v5", "Standard_D4s_v5"} })
	f.RequireValidationError("not available to this subscription", "vm_size: Standard_D4s_v5")
	// A restriction does not affect a VM that already has the size.
	f.RequireConvergence("security_profile: {encryption_at_host: true}", allowDeallocation)
}

func TestCreateRejectsWhatSizeOrImageDoesNotSupport(t *testing.T) {
	f := newFixture(t, func(s *armsim.Settings) { s.UltraSSDZones, s.NoEncryptionAtHost = []string{"1"}, true })
	f.AddImage(armsim.Image{ID: "p:o:trusted", SecurityType: "TrustedLaunch"})
	f.AddImage(armsim.Image{ID: "p:o:awake", NoHibernation: true})
	const hibernation = "additional_capabilities: {hibernation_enabled: true}"
	for task, expected := range map[string]string{
		"vm_size: Standard_D2ps_v5":                                                  "CPU architecture Arm64",
		"vm_size: Standard_D2_v3":                                                    "Hyper-V generation V2",
		"{vm_size: Standard_D2s_v6, " + scsiOnlyImage + "}":                          "does not list NVMe",
		"{vm_size: Standard_D2s_v5, disk_controller_type: NVMe}":                     "supports only disk_controller_type SCSI",
		"{vm_size: Standard_B2s, priority: Spot}":                                    "does not support priority: Spot",
		"{vm_size: Standard_M8ms, security_profile: {security_type: TrustedLaunch}}": "does not support security_type",
		"vm_size: Standard_DC2as_v5":                                                 "ConfidentialVM",
		"{zones: [2], additional_capabilities: {ultra_ssd_enabled: true}}":           "ultra_ssd_enabled in this VM's zone (2)",
		"{vm_size: Standard_D2s_v3, " + hibernation + "}":                            "does not support hibernation_enabled",
		"{vm_size: Standard_D8s_v5, " + hibernation + "}":                            "Increase os_disk_size_gb",
		"{vm_size: Standard_D2s_v5, image: 'p:o:awake:latest', " + hibernation + "}": "IsHibernateSupported",
		"{vm_size: Standard_D2s_v3, ephemeral_os_disk: true, os_disk_size_gb: 64}":   "has 50 GiB for an ephemeral OS disk",
		"image: p:o:trusted:latest":                                                  "Set it to one of: TrustedLaunch",
		"security_profile: {encryption_at_host: true}":                               "az feature register",
	} {
		f.RequireValidationError(expected, harness.Linux, task)
	}
	f.RequireConvergence(harness.Linux,
		"{vm_size: Standard_D2ps_v5, image: 'Canonical:ubuntu-24_04-lts:server-arm64:latest'}")
}

func TestUpdateRejectsUnsupportedChangeBeforeDeallocation(t *testing.T) {
	f := newFixture(t, func(s *armsim.Settings) { s.UltraSSDZones, s.NoEncryptionAtHost = []string{"1"}, true })
	f.RequireSuccess(harness.Linux, "{vm_size: Standard_D2s_v3, security_profile: {security_type: TrustedLaunch}}")
	for task, expected := range map[string]string{
		"vm_size: Standard_D2s_v6":                             "set disk_controller_type: NVMe",
		convertToNVMe:                                          "temporary disk",
		"vm_size: Standard_D2ps_v5":                            "CPU architecture",
		"vm_size: Standard_M8ms":                               "does not support security_type: TrustedLaunch",
		"additional_capabilities: {ultra_ssd_enabled: true}":   "ultra_ssd_enabled",
		"additional_capabilities: {hibernation_enabled: true}": "TrustedLaunch on Linux",
		"security_profile: {encryption_at_host: true}":         "EncryptionAtHost is NotRegistered",
	} {
		f.RequireValidationError(expected, task, allowDeallocation)
	}
	f.AssertPowerHistory(armsim.Running, 0, 0)
	f.Configure(func(s *armsim.Settings) { s.TempDiskResize = true })
	f.RequireConvergence(convertToNVMe)
}

func TestNVMeConversionWritesOSDiskFirst(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "vm_size: Standard_D2s_v5", scsiOnlyImage)
	result := f.RequireConvergence(convertToNVMe)
	f.AssertWriteOrder(result, "POST vm/web/deallocate", "PATCH disk/web", "PATCH vm/web", "POST vm/web/start")
	f.AssertFields(f.RequireWrite(result, "PATCH vm/web").JSON(),
		"{properties.hardwareProfile.vmSize: Standard_D2s_v6, properties.storageProfile.diskControllerType: NVMe}")
	f.AssertWarning(result, "NVMe driver")
	f.AssertPowerHistory(armsim.Running, 0, 1)

	f.RequireValidationError("set disk_controller_type: SCSI", "vm_size: Standard_D2s_v5", allowDeallocation)
	f.RequireConvergence("{vm_size: Standard_D2s_v5, disk_controller_type: SCSI}", allowDeallocation)
}

func TestCreateFromDiskValidatesItsMetadata(t *testing.T) {
	f := newFixture(t)
	f.PutResource(
		"disk/restored",
		`properties: {creationData: {createOption: Empty}, diskSizeGB: 30, osType: Linux, hyperVGeneration: V2,
		purchasePlan: {publisher: fortinet, product: fortinet_fortigate-vm_v5, name: fortinet_fg-vm_payg}}`,
	)
	const task = "{swap_os_disk: {os_disk_name: restored}, vm_size: Standard_D2s_v6}"
	const plan = "{plan: {publisher: fortinet, product: fortinet_fortigate-vm_v5, name: fortinet_fg-vm_payg}, " +
		"accept_terms: true}"
	f.RequireValidationError("Set plan: {name: fortinet_fg-vm_payg", task, "vm_size: Standard_D2s_v5")
	f.RequireValidationError("set disk_controller_type: NVMe to add that", task, plan)
	f.AssertWriteOrder(
		f.RequireConvergence(task, plan, "disk_controller_type: NVMe"),
		"PATCH disk/restored",
		"PUT vm/web",
	)
}

func TestResizeRejectsAllocatedAvailabilitySet(t *testing.T) {
	f := newFixture(t)
	setID := armsim.ID(harness.Group, "Microsoft.Compute/availabilitySets", "set")
	f.PutResource(setID, "{sku: {name: Aligned}, properties: {platformFaultDomainCount: 2}}")
	for _, name := range []string{"web", "db"} {
		f.RequireSuccess(harness.Linux, "{vm_size: Standard_D2s_v3, availability_set: set, name: "+name+"}")
	}
	f.RequireValidationError("Deallocate db in an earlier task", "vm_size: Standard_D2s_v5", allowDeallocation)
	f.RequireSuccess("{name: db, allocated: false}")
	f.RequireConvergence("vm_size: Standard_D2s_v5", allowDeallocation)
}

func TestHibernatedVMRejectsHardwareChange(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "{vm_size: Standard_D2s_v5, additional_capabilities: {hibernation_enabled: true}}")
	f.RequireNoError(f.Post(harness.ExpandID("vm/web") + "/deallocate?hibernate=true"))
	for _, task := range []string{"vm_size: Standard_D4s_v5", "os_disk_size_gb: 64",
		"data_disks: [{lun: 0, disk_size_gb: 8}]"} {
		f.RequireValidationError("the VM is hibernated", task)
	}
	f.RequireValidationError("the VM is hibernated", harness.UseModule("azure_rm_manageddisk"),
		"{name: web, disk_size_gb: 64}")
	f.RequireConvergence("tags: {env: test}")
	f.RequireSuccess("started: true")
	f.RequireConvergence("vm_size: Standard_D4s_v5")
}

func TestGeneralizedVMRejectsUpdate(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.RequireSuccess("generalized: true")
	f.RequireValidationError("the VM is generalized", "license_type: UBUNTU_PRO")
}

func TestFailedSizeListDoesNotFailTask(t *testing.T) {
	f := newFixture(t)
	for _, path := range []string{"/skus$", "/vmSizes$"} {
		f.Inject(armsim.Fault{Path: path, Status: http.StatusBadGateway, Times: armsim.Always, RetryAfter: 1})
	}
	f.AssertNoWarnings(f.RequireSuccess(harness.Linux, "vm_size: Standard_D2s_v3"))
	f.RequireSuccess("vm_size: Standard_D4s_v3")
	message := f.RequireFailure("vm_size: Standard_D4s_v5").GetString("msg")
	assert.Contains(t, message, "hardware cluster")
	assert.NotContains(t, message, "vmSizes", "skus", "502", "BadGateway")
}

func TestVersionErrorIsNoMissingRegion(t *testing.T) {
	f := newFixture(t)
	f.RequireValidationError("Azure has no region mars", harness.Linux, "location: mars")
	f.Inject(armsim.Fault{Path: "/skus$", Status: http.StatusForbidden, Times: armsim.Always})
	injection := f.Inject(armsim.Fault{
		Path: "/vmSizes$", Status: http.StatusBadRequest, Code: "NoRegisteredProviderFound", Times: armsim.Always,
		Message: "No registered resource provider found for location 'eastus' and API version '2026-04-01' for type " +
			"'locations/vmSizes'. The supported api-versions are '2024-11-01'. The supported locations are 'eastus, " +
			"westus'.",
	})
	f.RequireSuccess(harness.Linux)
	f.AssertEqual("the size list was requested", injection.Hits() > 0, true)
}

func TestSizesAreReadFromSubscriptionOfVM(t *testing.T) {
	f := newFixture(t)
	const subscription = "99999999-9999-9999-9999-999999999999"
	f.AddSubscription(subscription)
	f.RequireNoError(f.Put("/subscriptions/"+subscription+"/resourceGroups/rg", `{"location": "eastus"}`))
	result := f.RequireFailure(harness.Linux, "{subscription_id: "+subscription+", vm_size: Standard_Z9}")
	var names []string
	for _, request := range result.ListARMRequests() {
		assert.Contains(t, request.Path, subscription)
		names = append(names, request.Path[strings.LastIndex(request.Path, "/")+1:])
	}
	assert.Contains(t, strings.Join(names, " "), "skus", "vmSizes")
}

func TestTrustedLaunchUpgradesGeneration(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux,
		"{vm_size: Standard_D2_v3, image: 'Canonical:0001-com-ubuntu-server-jammy:22_04-lts:latest'}")
	const upgrade = "{security_profile: {security_type: TrustedLaunch}, allow_deallocate: true}"
	f.RequireValidationError("runs Hyper-V generation V1", upgrade)
	f.AssertWarning(f.RequireConvergence(upgrade, "vm_size: Standard_D2s_v3"), "generation 1 to 2")
}

func TestSwapRejectsDiskOfOtherArchitecture(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux)
	f.PutResource("disk/arm", `properties: {creationData: {createOption: Empty}, diskSizeGB: 30, osType: Linux,
		hyperVGeneration: V2, supportedCapabilities: {architecture: Arm64}}`)
	f.RequireValidationError("is for Arm64", "swap_os_disk: {os_disk_name: arm}")
}
