package network

import (
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// planReferences sets which NICs the VM has, and which is primary. Their order has no meaning.
func planReferences(p *scope.Planner, nics []nicTask) {
	const optionName = "network_interfaces"
	if !p.IsCreating() && !p.RequireArrayField(p.ID, virtualmachine.NICsPath) {
		return
	}
	currentIDs, currentPrimary := arm.ListReferenceIDs(arm.Get(p.VM, virtualmachine.NICsPath)), getPrimaryNICID(p.VM)
	var desiredIDs []string
	for _, n := range nics {
		desiredIDs = append(desiredIDs, n.id.String())
	}
	primary := choosePrimary(nics, currentPrimary)
	before, after := formatNICs(currentIDs, currentPrimary), formatNICs(desiredIDs, primary)
	if arm.MatchesUnordered(arm.ToArray(desiredIDs), arm.ToArray(currentIDs)) && primary.Equal(currentPrimary) {
		p.Builder.AddDiff(optionName, after, after)
		return
	}
	p.Builder.AddDiff(optionName, before, after)
	validateOneNetwork(p, nics)
	step := p.Builder.EnsureWriteStep(p.ID)
	newPath := func(id string) arm.Path { return arm.ParsePath(virtualmachine.NICsPath).Item("id", id) }
	for _, id := range currentIDs {
		if !arm.ContainsFold(desiredIDs, id) {
			step.SetField(newPath(id), nil)
		}
	}
	for _, n := range nics {
		step.SetField(newPath(n.id.String()).Join(nic.PrimaryPath), n.id.Equal(primary))
		if !n.isAttached(p) && p.IsOwned(n.id, p.GetPlannedResource(n.id)) {
			step.SetField(newPath(n.id.String()).Join("properties.deleteOption"), "Delete")
		}
	}
	if !p.IsCreating() {
		last := &step.Changes[len(step.Changes)-1]
		last.Option, last.Before, last.After, last.Disruption = optionName, before, after, option.Deallocate
	}
}

// choosePrimary returns the NIC that an entry makes primary, or else current, or else the first that may be primary.
func choosePrimary(nics []nicTask, current arm.ID) arm.ID {
	for _, isCandidate := range []func(nicTask) bool{
		func(n nicTask) bool { return n.entry.GetBool("primary") || !n.entry.Has("name") },
		func(n nicTask) bool { return !n.entry.Has("primary") && n.id.Equal(current) },
		func(n nicTask) bool { return !n.entry.Has("primary") },
	} {
		if index := slices.IndexFunc(nics, isCandidate); index >= 0 {
			return nics[index].id
		}
	}
	return nics[0].id
}

// formatNICs returns the names of ids for the diff, or nil if there are none.
func formatNICs(ids []string, primary arm.ID) any {
	if len(ids) == 0 {
		return nil
	}
	names := make([]any, len(ids))
	for index, id := range ids {
		name := arm.GetLastSegment(id)
		if len(ids) > 1 && arm.MatchesFold(id, primary.String()) {
			name += " (primary)"
		}
		names[index] = name
	}
	return names
}
