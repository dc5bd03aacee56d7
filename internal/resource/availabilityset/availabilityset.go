// Package availabilityset defines availability sets.
package availabilityset

import (
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
)

// The properties of an availability set.
var (
	UpdateDomainCount = option.Property{
		Path: "properties.platformUpdateDomainCount", Mutability: option.Immutable,
		EncodeValue: option.ValidateRange(1, 20),
	}
	FaultDomainCount = option.Property{
		Path: "properties.platformFaultDomainCount", Mutability: option.Immutable,
		EncodeValue: option.ValidateRange(1, 3),
	}
	ProximityGroup = option.Property{Path: "properties.proximityPlacementGroup.id", ReferenceType: arm.ProximityGroup}
	SKU            = option.Property{Path: "sku.name", ServerDefault: "Classic"}
)

// Kind is the definition of an availability set.
var Kind = &resource.Kind{
	Type:           arm.AvailabilitySet,
	ReadOnlyPaths:  []string{"properties.statuses", "properties.virtualMachines"},
	ValidateChange: validateChange,
	ListConsumers:  listMembers,
}

func listMembers(doc arm.Doc) []arm.ID {
	return resource.ListOwners(arm.Get(doc, "properties.virtualMachines"))
}

func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	if arm.MatchesString(current, SKU.Path, "Aligned") && arm.MatchesString(desired, SKU.Path, "Classic") {
		p.Builder.AddDriftError(plan.Drift{
			Option: p.GetOptionName(id, SKU.Path), Desired: "Classic", Actual: "Aligned",
			Reason: "Azure does not convert an availability set back to Classic, so correct the task",
		})
	}
	if arm.MatchesFold(arm.Get(desired, ProximityGroup.Path), arm.Get(current, ProximityGroup.Path)) {
		return
	}
	allocated := slices.DeleteFunc(listMembers(current), func(vm arm.ID) bool {
		state, _ := arm.FindStatus(p.Reader.RequireResourceWithStatus(vm), "PowerState/")
		return state == "deallocated"
	})
	if len(allocated) > 0 {
		p.Builder.AddError("%s: Azure changes it only while all members are deallocated. Deallocate %s first.",
			p.GetOptionName(id, ProximityGroup.Path), resource.FormatLabels(allocated))
	}
}
