package virtualmachine

import (
	"strings"
	"testing"
)

// newSKU returns a SKU from capabilities of the form NAME=VALUE, separated by spaces.
func newSKU(capabilities string) SKU {
	sku := SKU{Name: "S", Capabilities: map[string]string{"vCPUs": "2"}, UltraSSDZones: []string{"1"}}
	for pair := range strings.FieldsSeq(capabilities) {
		name, value, _ := strings.Cut(pair, "=")
		sku.Capabilities[name] = value
	}
	return sku
}

func TestListViolationsComparesCapabilities(t *testing.T) {
	const localDisks = "CachedDiskBytes=53687091200 MaxResourceVolumeMB=16384"
	for name, c := range map[string]struct {
		capabilities string
		requirements Requirements
		expected     string
	}{
		"omitted capability is unknown": {"",
			Requirements{PremiumStorage: true, Spot: true, TrustedLaunch: true, NICCount: 9}, ""},
		"premium": {"PremiumIO=False", Requirements{PremiumStorage: true}, "Premium"},
		"host encryption": {"EncryptionAtHostSupported=False", Requirements{HostEncryption: true},
			"encryption_at_host"},
		"Spot": {"LowPriorityCapable=False", Requirements{Spot: true}, "Spot"},
		"reservation": {"CapacityReservationSupported=False", Requirements{CapacityReservation: true},
			"reservation"},
		"Trusted Launch":    {"TrustedLaunchDisabled=True", Requirements{TrustedLaunch: true}, "TrustedLaunch"},
		"confidential VM":   {"", Requirements{Confidential: true}, "does not support security_type"},
		"confidential size": {"ConfidentialComputingType=SNP", Requirements{}, "runs only"},
		"hibernation":       {"", Requirements{Hibernation: true}, "hibernation_enabled"},
		"memory": {"HibernationSupported=True MemoryGB=32",
			Requirements{Hibernation: true, OSDiskGB: 30}, "os_disk_size_gb"},
		"Ultra in its zone":     {"", Requirements{UltraSSD: true, Zone: "1"}, ""},
		"Ultra in another zone": {"", Requirements{UltraSSD: true, Zone: "2"}, "are: 1"},
		"Ultra in the region":   {"UltraSSDAvailable=True", Requirements{UltraSSD: true}, ""},
		"generation":            {"HyperVGenerations=V2", Requirements{Generation: "V1"}, "generation V1"},
		"architecture":          {"CpuArchitectureType=Arm64", Requirements{Architecture: "x64"}, "Arm64"},
		"NVMe only": {"DiskControllerTypes=NVMe", Requirements{Controller: SCSI},
			"disk_controller_type: NVMe"},
		"SCSI by default":  {"", Requirements{Controller: NVMe}, "disk_controller_type: SCSI"},
		"both controllers": {"DiskControllerTypes=SCSI,NVMe", Requirements{Controller: NVMe}, ""},
		"NIC count":        {"MaxNetworkInterfaces=2", Requirements{NICCount: 3}, "at most 2 NICs"},
		"write accelerator": {"MaxWriteAcceleratorDisksAllowed=1", Requirements{WriteAcceleratorCount: 2},
			"at most 1"},
		"ephemeral fits the cache": {localDisks, Requirements{Ephemeral: true, OSDiskGB: 50}, ""},
		"ephemeral with guest state": {localDisks, Requirements{Ephemeral: true, OSDiskGB: 50, TrustedLaunch: true},
			"has 49 GiB"},
		"ephemeral placement": {localDisks,
			Requirements{Ephemeral: true, OSDiskGB: 30, EphemeralPlacement: "ResourceDisk"}, "has 16 GiB"},
	} {
		t.Run(name, func(t *testing.T) {
			assertMessage(t, newSKU(c.capabilities).ListViolations(c.requirements), c.expected)
			assertMessage(t, SKU{}.ListViolations(c.requirements), "")
		})
	}
}

func TestListRestrictionsReadsLocationAndZones(t *testing.T) {
	var skus SKUs
	for _, fields := range []string{
		`"name": "Barred", "restrictions": [{"type": "Location", "restrictionInfo": {"locations": ["eastus"]}}]`,
		`"name": "Zonal", "locationInfo": [{"zones": ["2", "1"]}], "restrictions": [{"type": "Zone", "restrictionInfo": {"zones": ["2"]}}]`,
		`"name": "Regional", "locationInfo": [{"zones": []}]`,
	} {
		addSKU(&skus, []byte(`{"resourceType": "virtualMachines", `+fields+`}`))
	}
	for _, c := range []struct{ size, zone, expected string }{
		{"barred", "", "not available to this subscription in eastus"},
		{"zonal", "", ""},
		{"zonal", "1", ""},
		{"zonal", "2", "in zone 2 of eastus (SkuNotAvailable); its zones for that size are: 1."},
		{"zonal", "3", "has no Zonal in zone 3"},
		{"regional", "1", "are: none"},
		{"unknown", "1", ""},
	} {
		assertMessage(t, skus.Find(c.size).ListRestrictions("eastus", c.zone), c.expected)
	}
}
