package armsim

import (
	"encoding/json"
	"fmt"
	"testing"

	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
)

// findSKU returns the entry of size in the SKU list of eastus.
func (f *fixture) findSKU(size string) Object {
	list := requireValue(
		f.Get("/subscriptions/" + Subscription + "/providers/Microsoft.Compute/skus?$filter=location eq 'eastus'"),
	)
	return findObject(getObjects(list, "value"), "name", size)
}

func TestSKUListReportsCapabilities(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ size, capability, expected string }{
		{"Standard_D2s_v6", "DiskControllerTypes", "NVMe"},
		{"Standard_D2s_v6", "HyperVGenerations", "V2"},
		{"Standard_D2s_v5", "DiskControllerTypes", ""},
		{"Standard_D2s_v5", "TrustedLaunchDisabled", ""},
		{"Standard_D2s_v5", "HibernationSupported", "True"},
		{"Standard_D32s_v5", "HibernationSupported", ""},
		{"Standard_D2ds_v6", "MaxResourceVolumeMB", "0"},
		{"Standard_D2ds_v6", "SupportedEphemeralOSDiskPlacements", "NvmeDisk"},
		{"Standard_D2ps_v5", "CpuArchitectureType", "Arm64"},
		{"Standard_D2ps_v5", "TrustedLaunchDisabled", "True"},
		{"Standard_B2s", "LowPriorityCapable", "False"},
		{"Standard_A2_v2", "EncryptionAtHostSupported", "False"},
		{"Standard_M16ms", "MaxWriteAcceleratorDisksAllowed", "2"},
	} {
		actual := getString(findObject(getObjects(f.findSKU(c.size), "capabilities"), "name", c.capability), "value")
		assertEqual(t, c.size+" "+c.capability, actual, c.expected)
	}
}

func TestRestrictedSizesAreListedAndRejected(t *testing.T) {
	f := newFixtureWithDependencies(t)
	f.Configure(func(s *Settings) {
		s.NewSubscription, s.RestrictedZones = true, map[string][]string{"Standard_D2s_v5": {"2"}}
	})
	for size, expected := range map[string]string{
		"Standard_B2s": "[Location 0 Zone 3]", "Standard_D2s_v5": "[Zone 1]", "Standard_B2s_v2": "[]",
	} {
		var sku compute.ResourceSKU
		requireNoError(json.Unmarshal(requireValue(encodeBody(f.findSKU(size))), &sku))
		var actual []any
		for _, restriction := range sku.Restrictions {
			actual = append(actual, *restriction.Type, len(restriction.RestrictionInfo.Zones))
		}
		assertEqual(t, size+" restriction types and zone counts", fmt.Sprint(actual), expected)
	}
	create := func(size, zone string) error { return f.createVM(newObject(sizePath, size, "zones", []any{zone})) }
	f.assertRejected("SkuNotAvailable", func() error { return create("Standard_B2s", "1") })
	f.assertRejected("SkuNotAvailable", func() error { return create("Standard_D2s_v5", "2") })
	assertEqual(t, "unrestricted zone", create("Standard_D2s_v5", "1"), nil)
	assertEqual(t, "VM that already has a restricted size", f.patchVM(newObject("tags.a", "b")), nil)
}

func TestHibernatedVMRejectsHardwareChanges(t *testing.T) {
	f := newFixtureWithDependencies(t)
	f.assertRejected("OperationNotAllowed", func() error { return f.Post(testVM + "/deallocate?hibernate=true") })
	requireNoError(f.createVM(newObject(sizePath, "Standard_D2s_v5", hibernatePath, true)))
	id := VMID("g", "new")
	requireNoError(f.Post(id + "/deallocate?hibernate=true"))
	statuses := getObjects(requireValue(f.Get(id+"/instanceView")), "statuses")
	assertEqual(t, "status", getString(statuses[2], "code"), "HibernationState/Hibernated")

	patch := func(id, path string, value any) func() error {
		return func() error {
			_, err := f.Patch(id, newObject(path, value))
			return err
		}
	}
	resize := patch(id, sizePath, "Standard_D4s_v5")
	f.assertRejected("OperationNotAllowed", resize)
	f.assertRejected("OperationNotAllowed", patch(DiskID("g", "new"), diskSizePath, 64))
	assertEqual(t, "tag change", patch(id, "tags.a", "b")(), nil)
	requireNoError(f.Post(id + "/deallocate"))
	assertEqual(t, "resize after deallocation", resize(), nil)
}
