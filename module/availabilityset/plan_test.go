package availabilityset

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/plantest"
)

func TestPlanExistingAvailabilitySet(t *testing.T) {
	cloud := plantest.Cloud{
		"COMPUTE/availabilitySets/web": `{location: eastus, sku: {name: Aligned},
			properties: {platformFaultDomainCount: 2, platformUpdateDomainCount: 7,
			virtualMachines: [{id: COMPUTE/virtualMachines/a}]}}`,
		"COMPUTE/virtualMachines/a":             "properties: {instanceView: {statuses: [{code: PowerState/stopped}]}}",
		"COMPUTE/proximityPlacementGroups/near": "location: eastus",
	}
	cloud.RunCases(t, NewModule(), plantest.NewID(arm.AvailabilitySet, "web"), "name: web", []plantest.Case{
		{
			Name: "tags only", Task: "tags: {env: prod}",
			Summaries: []string{"tag availability set web: set env to prod"},
		},
		{Name: "fault domains", Task: "platform_fault_domain_count: 3", Error: "platform_fault_domain_count"},
		{Name: "back to Classic", Task: "sku: Classic", Error: "Classic"},
		{Name: "move with a stopped member", Task: "proximity_placement_group: near", Error: "Deallocate VM a"},
		{Name: "deletion with a member", Task: "state: absent", Error: "in use by VM a"},
	})
}
