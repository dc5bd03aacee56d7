package plan_test

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/tests/plantest"
)

func addDeletion(b *plan.Builder, name string) *plan.Step {
	return b.AddStep(plan.Step{Action: plan.Delete, Target: plantest.NewID(arm.Disk, name).String()})
}

func TestBuildPlanValidatesGraph(t *testing.T) {
	unknownKey := plan.NewStepKey(plan.Delete, plantest.NewID(arm.Disk, "unknown"))
	for name, testCase := range map[string]struct {
		build    func(b *plan.Builder)
		expected plantest.Expectation
	}{
		"dependencies come first": {
			func(b *plan.Builder) { addDeletion(b, "a").AddDependencies(addDeletion(b, "b"), nil) },
			plantest.Expectation{Summaries: []string{"delete disk b", "delete disk a"}},
		},
		"deferred steps come last": {
			func(b *plan.Builder) {
				addDeletion(b, "a").Deferred = true
				addDeletion(b, "b")
			},
			plantest.Expectation{Summaries: []string{"delete disk b", "delete disk a"}},
		},
		"duplicate in another letter case": {
			func(b *plan.Builder) {
				addDeletion(b, "a")
				addDeletion(b, "A")
			},
			plantest.Expectation{Error: "twice"},
		},
		"unknown dependency": {
			func(b *plan.Builder) { addDeletion(b, "a").DependsOn = []plan.StepKey{unknownKey} },
			plantest.Expectation{Error: "unknown dependency"},
		},
		"unknown trigger": {
			func(b *plan.Builder) { b.AddCleanupStep(plan.CleanupStep{Trigger: unknownKey}) },
			plantest.Expectation{Error: "unknown trigger"},
		},
		"cycle": {
			func(b *plan.Builder) {
				first, second := addDeletion(b, "a"), addDeletion(b, "b")
				first.AddDependencies(second)
				second.AddDependencies(first)
			},
			plantest.Expectation{Error: "cycle"},
		},
		"an error removes all steps": {
			func(b *plan.Builder) {
				addDeletion(b, "a")
				b.AddError("invalid")
			},
			plantest.Expectation{Error: "invalid"},
		},
		"assumptions form one warning": {
			func(b *plan.Builder) {
				b.AddAssumption("No a.")
				b.AddAssumption("No b.")
			},
			plantest.Expectation{Warning: "No a. No b. Check mode"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var builder plan.Builder
			testCase.build(&builder)
			testCase.expected.Assert(t, builder.BuildPlan())
		})
	}
}
