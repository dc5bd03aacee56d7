package properties

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"azure_rm_vm/tests/catalog"
	"azure_rm_vm/tests/harness"
)

// externalTags are added by another client before each task. No catalog task may remove them.
const externalTags = "{externalTag: retained, ansible_vm_owner: rg/unrelated}"

// TestCatalogScenarios runs random sequences of the catalog's tasks.
func TestCatalogScenarios(t *testing.T) {
	t.Parallel()
	for _, entry := range catalog.ListEntries() {
		if entry.Module == "azure_rm_vm" {
			continue
		}
		t.Run(entry.Module, func(t *testing.T) {
			t.Parallel()
			dependencies := harness.NewEnvironment(t)
			entry.SeedDependencies(dependencies)
			seedResource := entry.NewResourceSeeder()
			rapid.Check(t, func(t *rapid.T) {
				environment := harness.NewEnvironment(t)
				seedResource(environment)
				runCatalogScenario(t, environment, harness.ExpandID(entry.ResourceID), dependencies.IDs(),
					drawCatalogTasks(t, entry))
			})
		})
	}
}

// drawCatalogTasks returns up to three of the entry's tasks, some of them merged.
func drawCatalogTasks(t *rapid.T, entry catalog.Entry) (tasks [][]any) {
	for range rapid.IntRange(1, 3).Draw(t, "taskCount") {
		task := drawOne(t, entry.BuildTask(), entry.BuildTask(), entry.BuildCreateTask(), entry.BuildDeleteTask())
		for _, update := range drawSubset(t, 2, entry.Updates...) {
			task = harness.ExtendTask(task, update)
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// runCatalogScenario runs tasks on the resource id. Each may fail validation, but must satisfy every property,
// and must delete none of dependencyIDs.
func runCatalogScenario(
	t *rapid.T,
	environment *harness.Environment,
	id string,
	dependencyIDs []string,
	tasks [][]any,
) {
	for index, task := range tasks {
		// A child resource without a location, such as a subnet, has no tags.
		if current, _ := environment.Get(id); current["location"] != nil {
			environment.MergeTags(id, externalTags)
		}
		before, _ := environment.Get(id)
		run := taskRun{task: environment.BuildTask(task...)}
		run.predicted = environment.RunTask(object(run.task), harness.Diff, harness.Check)
		run.actual = environment.RunTask(object(run.task), harness.Diff)
		after, _ := environment.Get(id)

		violations := slices.Concat(run.listAPIErrors(), run.listPredictionErrors())
		for _, deletedID := range subtractIDs(dependencyIDs, environment.IDs()) {
			violations = append(violations, harness.ShortenID(deletedID)+" was deleted")
		}
		if after != nil {
			violations = append(violations, listRemovedTags(before, after, run.task)...)
		}
		if !run.actual.Failed() {
			if rerun := environment.RunTask(task...); rerun.Failed() || rerun.Changed() || len(rerun.ListWrites()) > 0 {
				violations = append(violations, "the rerun returned "+rerun.GetString("actions")+rerun.GetString("msg"))
			}
		}
		if len(violations) > 0 {
			t.Fatalf("%s\nactions: %s\ntasks: %q", strings.Join(violations, "\n"), run.actual.GetString("actions"),
				tasks[:index+1])
		}
	}
}

// listRemovedTags reports the tags of before that are missing from after. With append_tags: false, only reserved tags count.
func listRemovedTags(before, after, task harness.JSON) (violations []string) {
	tags, _ := before["tags"].(object)
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		isProtected := task["append_tags"] != false || strings.HasPrefix(name, "ansible_vm_")
		if isProtected && after.GetValue("tags."+name) == nil {
			violations = append(violations, fmt.Sprintf("the tag %s was removed", name))
		}
	}
	return violations
}
