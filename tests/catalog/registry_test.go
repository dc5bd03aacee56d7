package catalog

import (
	"testing"

	"azure_rm_vm/module"
	"azure_rm_vm/tests/harness"
)

func TestEveryRegisteredModuleHasEntry(t *testing.T) {
	hasEntry := map[string]bool{}
	for _, entry := range ListEntries() {
		hasEntry[entry.Module] = true
	}
	for _, entry := range ListTaskEntries() {
		hasEntry[entry.Module] = true
	}
	for _, registered := range module.ListModules() {
		if !hasEntry[registered.Name] {
			t.Errorf("%s has no entry in tests/catalog: call register, or registerTask if it manages no resource",
				registered.Name)
		}
	}
}

func TestTaskEntriesReportChangeAsDeclared(t *testing.T) {
	for _, entry := range taskEntries {
		t.Run(entry.Module, func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t)
			entry.Seed(environment)
			environment.AssertWrites(
				environment.RequireSuccess(harness.ExtendTask(entry.BuildTask(), harness.Check)...),
			)
			environment.AssertEqual("changed", environment.RequireSuccess(entry.BuildTask()...).Changed(),
				entry.AlwaysChanges)
		})
	}
}
