// Package snapshot defines the snapshots of managed disks.
package snapshot

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
)

// IncrementalPath is true in the body of an incremental snapshot. The other paths are those of a disk.
const IncrementalPath = "properties.incremental"

// Kind is the definition of a snapshot.
var Kind = &resource.Kind{
	Type:           arm.Snapshot,
	ReadOnlyPaths:  append([]string{"properties.incrementalSnapshotFamilyId"}, disk.Kind.ReadOnlyPaths...),
	ValidateChange: validateChange,
}

func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	change := disk.Change{Planner: p, Target: id, Current: current, Desired: desired}
	isIncremental := arm.IsTrue(desired, IncrementalPath)
	if isIncremental && change.HasChanged(disk.TypePath) && disk.IsPremium(disk.GetType(desired)) {
		change.Reject(
			disk.TypePath,
			"an incremental snapshot is on Standard storage, so use Standard_LRS or Standard_ZRS",
		)
	}
	if current != nil {
		return
	}
	sourceType := disk.GetType(change.ValidateSource())
	sourceID := arm.ParseIDOrZero(arm.GetString(desired, disk.SourceIDPath))
	switch {
	case !isIncremental && disk.HasProvisionedPerformance(sourceType):
		change.Reject(
			disk.SourceIDPath,
			"a %s disk has only incremental snapshots, so set incremental: true",
			sourceType,
		)
	case isIncremental && !sourceID.IsZero() && !arm.MatchesFold(id.Subscription, sourceID.Subscription):
		change.Reject(IncrementalPath, "an incremental snapshot must be in the subscription of its source, %s",
			sourceID.Subscription)
	}
}
