package catalog

import (
	"testing"

	"azure_rm_vm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestLifecycleConverges(t *testing.T) {
	for _, entry := range ListEntries() {
		t.Run(entry.Module, func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t)
			entry.SeedDependencies(environment)
			environment.RequireNoChange(entry.BuildDeleteTask()...)
			environment.RequireConvergence(entry.BuildCreateTask()...)
			id := harness.ExpandID(entry.ResourceID)
			environment.RequireResource(id)
			environment.AssertNoWarnings(environment.RequireNoChange(entry.BuildCreateTask()...))
			info := environment.RequireNoChange(entry.BuildInfoTask()...)
			environment.AssertEqual(entry.InfoPath+".id", info.GetValue(entry.InfoPath+".id"), id)

			environment.RequireConvergence(entry.BuildDeleteTask()...)
			if _, err := environment.Get(id); err == nil {
				t.Errorf("%s exists after the delete task", entry.ResourceID)
			}
		})
	}
}

func TestUpdatesConverge(t *testing.T) {
	for _, entry := range ListEntries() {
		if len(entry.Updates) == 0 {
			t.Errorf("%s has no update task", entry.Module)
		}
		for _, update := range entry.Updates {
			t.Run(entry.Module, func(t *testing.T) {
				t.Parallel()
				t.Log(update)
				environment := harness.NewEnvironment(t)
				entry.SeedDependencies(environment)
				environment.RequireSuccess(entry.BuildCreateTask()...)
				environment.RequireConvergence(entry.BuildTask(update)...)
			})
		}
	}
}
