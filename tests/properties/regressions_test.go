package properties

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// These are regression tests for defects that the random scenarios found.

func TestNullOverrideOfDefaultedSettingConverges(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	environment.RequireSuccess(harness.Linux, "extensions_time_budget: PT30M")
	environment.RequireConvergence("arm_overrides: {properties: {extensionsTimeBudget: null}}")
	environment.RequireNoChange("arm_overrides: {properties: {licenseType: null}}")
}

func TestSharedDiskInUseIsNotChanged(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	fixture{Creator: createdByModule, Power: armsim.Running,
		ExternalChanges: []string{"a disk shared with the unrelated VM"}}.seed(environment)
	environment.RequireValidationError("db", "{allow_deallocate: true, data_disks: [{lun: 9, disk_size_gb: 128}]}")
	environment.RequireValidationError("db",
		"{allow_deallocate: true, data_disks: [{lun: 9, managed_disk_type: StandardSSD_LRS}]}")
}

func TestDuplicateResourceReferenceFailsValidation(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	seedDependencies(environment)
	environment.RequireValidationError("both use SPARE", harness.Linux,
		"data_disks: [{lun: 1, managed_disk_id: spare}, {lun: 2, managed_disk_id: SPARE}]")
	environment.RequireValidationError("logs", harness.Linux,
		"data_disks: [{lun: 1, name: logs, disk_size_gb: 8}, {lun: 2, name: logs, disk_size_gb: 8}]")
	environment.RequireValidationError("spare", harness.Linux,
		"network_interfaces: [{public_ip: spare, ip_configurations: [{name: second, public_ip: spare}]}]")
	environment.RequireValidationError("extra", harness.Linux,
		"network_interfaces: [{public_ip: {name: extra}}, {name: two, public_ip: {name: extra}}]")
	environment.RequireValidationError("10.0.0.50", harness.Linux,
		"network_interfaces: [{private_ip_address: 10.0.0.50}, {name: two, private_ip_address: 10.0.0.50}]")
}

func TestConflictingOverrideFailsValidationOnCreate(t *testing.T) {
	t.Parallel()
	harness.NewEnvironment(t).RequireValidationError("contradicts", harness.Linux,
		"{license_type: None, arm_overrides: {properties: {licenseType: UBUNTU_PRO}}}")
}

func TestUnsupportedSizeCapabilityFailsValidation(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	seedDependencies(environment)
	environment.RequireValidationError("Standard_D2s_v3", harness.Linux,
		"network_interfaces: [{subnet: default}, {name: two, subnet: default}, {name: three, subnet: default}]")
	environment.RequireSuccess(harness.Linux, "network_interfaces: [{enable_accelerated_networking: true}]")
	environment.RequireValidationError("Standard_B2ms", "{vm_size: Standard_B2ms, allow_deallocate: true}")
}

func TestRegionalDiskForZonalVMFailsValidation(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	addDisk(environment, "spare", 1)
	environment.RequireValidationError("zone", harness.Linux,
		"{zones: [1], data_disks: [{lun: 0, managed_disk_id: spare}]}")
}
