package compute

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/plantest"
)

var testID = plantest.NewID(arm.VirtualMachine, "web")

// planUpdate plans taskYAML in cloud, for a Linux VM of size A with the additional members properties.
func planUpdate(t *testing.T, cloud plantest.Cloud, properties, taskYAML string) plan.Plan {
	t.Helper()
	cloud[testID.String()] = `{location: eastus, properties: {instanceView: {}, osProfile: {}, hardwareProfile: {vmSize: A}, ` + properties + `}}`
	options := append([]option.Option{virtualmachine.Kind.GetOverrideRules(nil).NewOption("VM")}, Options...)
	return cloud.BuildPlan(t, plantest.NewTask(t, testID, options, taskYAML), func(base *resource.Planner) {
		p := scope.NewPlanner(base)
		if p.VM == nil {
			return
		}
		p.ResolveLocation(p.VM)
		p.SetOS(GetOS(p))
		Plan(p, BootSource{})
		overrides := virtualmachine.Kind.BuildOverrides(
			base,
			resource.Spec{ID: testID, Options: Options, Values: p.Values},
		)
		p.ReconcileOverrides(testID, option.OverridesName, AdjustOverrides(p, overrides))
		FinishPlan(p, BootSource{})
	})
}

func TestPlanBuildsPatch(t *testing.T) {
	const (
		encoded = "I2Nsb3VkLWNvbmZpZwo="
		inGroup = "proximityPlacementGroup: {id: g}"
		removal = `{"properties": {"proximityPlacementGroup": {"id": null}}}`
	)
	for name, c := range map[string]struct{ properties, task, expected string }{
		"size in another case":  {"", "vm_size: a", `{}`},
		"Low is Spot":           {"priority: Low", "priority: Spot", `{}`},
		"unlisted license":      {"", "license_type: RHEL_ELS_6", `{"properties": {"licenseType": "RHEL_ELS_6"}}`},
		"plain user data":       {"", "user_data: role=web", `{"properties": {"userData": "cm9sZT13ZWI="}}`},
		"user data as stored":   {"userData: " + encoded, "user_data: " + encoded, `{}`},
		"encoded twice already": {"userData: STJOc2IzVmtMV052Ym1acFp3bz0=", "user_data: " + encoded, `{}`},
		"unused custom data":    {"", "custom_data: " + encoded, `{}`},
		"null reference":        {inGroup, "arm_overrides: {properties: {proximityPlacementGroup: null}}", removal},
		"empty reference":       {inGroup, "arm_overrides: {properties: {proximityPlacementGroup: {}}}", removal},
		"absent reference":      {"", "arm_overrides: {properties: {proximityPlacementGroup: null}}", `{}`},
		"null reservation": {
			"capacityReservation: {capacityReservationGroup: {id: g}}",
			"arm_overrides: {properties: {capacityReservation: null}}",
			`{"properties": {"capacityReservation": {"capacityReservationGroup": {"id": null}}}}`,
		},
		"Standard removes UEFI settings": {
			"securityProfile: {securityType: TrustedLaunch, uefiSettings: {vTpmEnabled: true}}",
			"security_profile: {security_type: Standard}",
			`{"properties": {"securityProfile": {"securityType": "Standard", "uefiSettings": null}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			built := planUpdate(t, plantest.Cloud{}, c.properties, c.task)
			assert.RequireNoError(t, built.Diagnostics.Err())
			var edits []arm.Edit
			for _, step := range built.Steps {
				edits = append(edits, step.ListEdits()...)
			}
			assert.JSONEqual(t, "PATCH body", arm.BuildPatch(nil, edits), c.expected)
		})
	}
}

func TestPlanClassifiesAndValidatesResize(t *testing.T) {
	for name, c := range map[string]struct {
		size       string
		disruption option.Disruption
		err        string
	}{
		"same hardware":         {size: "B", disruption: option.Restart},
		"other hardware":        {size: "C", disruption: option.Deallocate},
		"only in regional list": {size: "D", disruption: option.Deallocate},
		"NVMe only":             {size: "N", err: "set disk_controller_type: NVMe"},
		"restricted":            {size: "R", err: "not available to this subscription"},
		"unknown":               {size: "Standard_Z9", err: "has no size"},
	} {
		t.Run(name, func(t *testing.T) {
			provider := "/subscriptions/" + testID.Subscription + "/providers/Microsoft.Compute"
			built := planUpdate(t, plantest.Cloud{
				testID.String() + "/vmSizes":           "[{name: A}, {name: B}]",
				provider + "/locations/eastus/vmSizes": "[{name: D}]",
				provider + "/skus": `[{resourceType: virtualMachines, name: B}, {resourceType: virtualMachines, name: C},
					{resourceType: virtualMachines, name: "N", capabilities: [{name: DiskControllerTypes, value: NVMe}]},
					{resourceType: virtualMachines, name: R, restrictions: [{type: Location}]}]`,
			}, "storageProfile: {diskControllerType: SCSI}", `vm_size: "`+c.size+`"`)
			if c.err != "" {
				assert.ErrorContains(t, built.Diagnostics.Err(), c.err)
				return
			}
			assert.RequireNoError(t, built.Diagnostics.Err())
			assert.Equal(t, "disruption", built.Steps[0].GetDisruption(), c.disruption)
		})
	}
}

func TestIsBase64EncodedRecognizesText(t *testing.T) {
	for value, expected := range map[string]bool{
		"I2Nsb3VkLWNvbmZpZwo=": true, "I2Nsb3Vk\r\nLWNvbmZpZwo=\n": true, "aGVsbG8=": true, "Z3LDvMOfZSwgV2VsdA==": true,
		"H4sIAAAAAAAAA0tMSgYAwkEkNQMAAAA=": true,
		"":                                 false, "#cloud-config\n": false, "test": false, "frontend": false,
		"key=": false, "deadbeefdeadbeef": false,
	} {
		assert.Equal(t, value, isBase64Encoded(value), expected)
	}
}

func TestMatchesImageComparesVersions(t *testing.T) {
	const galleryID = "/CommunityGalleries/g/Images/i"
	marketplace := arm.Doc{"publisher": "P", "offer": "O", "sku": "S", "version": "latest", "exactVersion": "1.2"}
	gallery := arm.Doc{communityKey: galleryID + "/Versions/1.2"}
	for _, c := range []struct {
		desired  string
		current  arm.Doc
		expected bool
	}{
		{"p:o:s:latest", marketplace, true}, {"p:o:s:1.2", marketplace, true}, {"p:o:s:1.3", marketplace, false},
		{"p:o:other:latest", marketplace, false}, {galleryID, gallery, true}, {galleryID + "/Versions/1.3", gallery, false},
	} {
		desired, err := parseImageString(c.desired, testID)
		assert.RequireNoError(t, err)
		assert.Equal(t, c.desired, matchesImage(desired, c.current), c.expected)
	}
}
