package snapshot

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/snapshot"
	"azure_rm_vm/tests/plantest"
)

func TestPlanCreation(t *testing.T) {
	cloud := plantest.Cloud{
		"COMPUTE/disks/ultra":   "sku: {name: UltraSSD_LRS}",
		"COMPUTE/disks/upload":  "properties: {diskState: ActiveUpload}",
		"COMPUTE/images/golden": "{}",
	}
	const ultra = "creation_data: {source_id: COMPUTE/disks/ultra}"
	for task, expected := range map[string]plantest.Expectation{
		"{incremental: true, " + ultra + "}": {Summaries: []string{"create snapshot before"}},
		ultra:                                {Error: "set incremental: true"},
		"{incremental: true, sku: {name: Premium_LRS}, " + ultra + "}": {Error: "on Standard storage"},
		"creation_data: {source_id: COMPUTE/disks/upload}":             {Error: "has not completed"},
		"creation_data: {source_id: COMPUTE/disks/missing}":            {Error: "was not found"},
		"creation_data: {source_id: COMPUTE/images/golden}":            {Error: "neither a disk nor a snapshot"},
		"os_type: Linux": {Error: "would need: creation_data"},
	} {
		t.Run(task, func(t *testing.T) {
			options := listOptions()
			task := plantest.NewTask(t, plantest.NewID(arm.Snapshot, "before"), options, task)
			expected.Assert(t, cloud.BuildPlan(t, task, func(p *resource.Planner) {
				snapshot.Kind.PlanPresent(p, resource.Spec{
					ID: p.ID, Options: options, Values: p.Values,
					PlanCustomOptions: func(current arm.Doc) { inferCreateOption(p, current) },
				})
			}))
		})
	}
}
