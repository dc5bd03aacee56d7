package resourcegroup

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/plantest"
)

func TestPlanNonEmptyGroup(t *testing.T) {
	cloud := plantest.Cloud{
		"/subscriptions/s/resourceGroups/rg":           "{location: eastus, tags: {env: prod}}",
		"/subscriptions/s/resourceGroups/rg/resources": "[{id: COMPUTE/disks/data}, {id: NETWORK/virtualNetworks/net}]",
	}
	cloud.RunCases(t, NewModule(), plantest.NewID(arm.ResourceGroup, "rg"), "name: rg", []plantest.Case{
		{Name: "location in display form", Task: "location: East US"},
		{Name: "another location", Task: "location: westus", Error: "westus"},
		{
			Name: "new tag", Task: "tags: {team: web}",
			Summaries: []string{"tag resource group rg: set team to web"},
		},
		{Name: "deletion without force", Task: "state: absent", Error: "it has disk data, virtual network net"},
		{
			Name: "forced deletion", Task: "state: absent, force: true",
			Summaries: []string{"delete resource group rg with its resources (2): disk data, virtual network net"},
		},
	})
}

func TestPlanMissingGroup(t *testing.T) {
	cloud := plantest.Cloud{}
	cloud.RunCases(t, NewModule(), plantest.NewID(arm.ResourceGroup, "rg"), "name: rg", []plantest.Case{
		{Name: "creation", Task: "location: eastus", Summaries: []string{"create resource group rg"}},
		{Name: "creation without location", Task: "tags: {}", Error: "would need: location"},
		{Name: "deletion", Task: "state: absent"},
	})
}
