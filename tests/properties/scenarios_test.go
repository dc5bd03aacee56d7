package properties

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// A scenario is a sequence of tasks and the state in which it starts.
type scenario struct {
	Fixture fixture
	Tasks   []object
}

func drawNewVMScenario(t *rapid.T) scenario {
	return scenario{drawFixture(t, noCreator), []object{drawPresent(t, true), drawPresent(t, true), drawAbsent(t)}}
}

func drawExistingVMScenario(t *rapid.T) scenario {
	s := scenario{Fixture: drawFixture(t, createdByModule, createdByPython, createdExternally)}
	for range rapid.IntRange(1, 3).Draw(t, "changes") {
		s.Tasks = append(s.Tasks, drawPresent(t, false))
	}
	s.Tasks = append(s.Tasks, drawAbsent(t))
	if drawOne(t, false, false, true) {
		s.Tasks = append(s.Tasks, drawPresent(t, true), drawAbsent(t))
	}
	return s
}

func TestNewVMScenarios(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) { drawNewVMScenario(t).run(t) })
}

func TestExistingVMScenarios(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) { drawExistingVMScenario(t).run(t) })
}

// A taskRun is one task of a scenario, with its results and the states before and after it.
type taskRun struct {
	task              harness.JSON
	predicted, actual harness.Result
	before, after     cloudState
	// ownedIDs are the resources that this module or the Python module created for the VM.
	ownedIDs []string
}

// run executes the scenario, and checks every property after each task.
func (s scenario) run(t armsim.TB) {
	t.Helper()
	environment := harness.NewEnvironment(t)
	ownedIDs := s.Fixture.seed(environment)
	for i, task := range s.Tasks {
		current := taskRun{task: task, before: captureCloudState(environment), ownedIDs: ownedIDs}
		current.predicted = environment.RunTask(task, harness.Diff, harness.Check)
		current.actual = environment.RunTask(task, harness.Diff)
		current.after = captureCloudState(environment)
		violations := slices.Concat(current.listAPIErrors(), current.listPredictionErrors(), current.listUnmetOptions(),
			current.listUnrequestedChanges(), current.listDeletionErrors())
		if !current.actual.Failed() {
			violations = append(violations, listRerunChanges(environment, task)...)
		}
		if len(violations) > 0 {
			t.Fatalf("%s\nactions: %s\nscenario: %s", strings.Join(violations, "\n"),
				current.actual.GetString("actions"), harness.FormatJSON(scenario{s.Fixture, s.Tasks[:i+1]}))
		}
		ownedIDs = append(ownedIDs, subtractIDs(current.after.listIDs(), current.before.listIDs())...)
		if task["state"] == "absent" && !current.actual.Failed() {
			ownedIDs = nil // A resource that a delete retains is no longer owned.
		}
	}
}

func (r taskRun) listAPIErrors() (violations []string) {
	for _, write := range r.actual.ListWrites() {
		if write.Status >= 400 {
			violations = append(violations, fmt.Sprintf("Azure rejected %s %s with %s: %s", write.Method,
				trimIDPrefix(write.Path), write.Code, r.actual.GetString("msg")))
		}
	}
	return violations
}

// unpredictedStatePattern matches the values that Azure derives during a write, and that check mode returns as read:
// ETags, and the back references from a load balancer's pools, probes and front ends to its rules.
var unpredictedStatePattern = regexp.MustCompile(`\.etag$|\]\.\w+_rules\[[^\]]*\]\.id$`)

func (r taskRun) listPredictionErrors() (violations []string) {
	if writes := r.predicted.ListWrites(); len(writes) > 0 {
		violations = append(violations, fmt.Sprint("check mode wrote ", writes))
	}
	switch wrote := len(r.actual.ListWrites()) > 0; {
	case r.actual.Failed() && wrote:
		return append(violations, "the run failed after a write: "+r.actual.GetString("msg"))
	case r.actual.Changed() != wrote:
		return append(
			violations,
			fmt.Sprintf("changed is %t after writes %v", r.actual.Changed(), r.actual.ListWrites()),
		)
	case r.actual.Failed() && strings.Contains(r.predicted.GetString("warnings"), "Check mode assumes"):
		return violations
	}
	for _, key := range []string{"failed", "msg", "changed", "actions", "diff", "drift", "kept", "warnings",
		"powerstate_change", "deleted_managed_disk_ids"} {
		if diff := cmp.Diff(r.predicted.GetValue(key), r.actual.GetValue(key)); diff != "" {
			violations = append(violations, fmt.Sprintf("%s differs (-check mode +run):\n%s", key, diff))
		}
	}
	predicted, actual := flattenValue(r.predicted.GetValue("state")), flattenValue(r.actual.GetValue("state"))
	for _, path := range slices.Sorted(maps.Keys(predicted)) {
		// A value that check mode cannot predict is null, and flattenValue omits it.
		if !strings.EqualFold(predicted[path], actual[path]) && !unpredictedStatePattern.MatchString(path) {
			violations = append(violations, fmt.Sprintf("state%s was predicted as %q and is %q", path, predicted[path],
				actual[path]))
		}
	}
	return violations
}

// listUnmetOptions compares the VM with the size, tags and power state that the task sets.
func (r taskRun) listUnmetOptions() (violations []string) {
	if r.actual.Failed() || r.task["state"] == "absent" {
		return nil
	}
	expected := map[string]string{}
	if size, isSet := r.task["vm_size"].(string); isSet {
		expected[".properties.hardwareProfile.vmSize"] = size
	}
	tags, _ := r.task["tags"].(object)
	for name, value := range tags {
		expected[".tags."+name] = fmt.Sprint(value)
	}
	if r.task["allocated"] == false {
		expected[".power"] = armsim.Deallocated
	} else if r.task["started"] == true {
		expected[".power"] = armsim.Running
	}
	actual := flattenValue(object(r.after[vmID]))
	for path, value := range expected {
		if actualValue, exists := actual[strings.ToLower(path)]; !exists || !strings.EqualFold(actualValue, value) {
			violations = append(violations, fmt.Sprintf("the VM's %s is %q, but the task sets %q", path, actualValue,
				value))
		}
	}
	return violations
}

func listRerunChanges(environment *harness.Environment, task object) []string {
	// A restart happens on every run.
	if rerun := environment.RunTask(task, "restarted: null"); rerun.Failed() || rerun.Changed() ||
		len(rerun.ListWrites()) > 0 {
		return []string{fmt.Sprintf("the rerun returned changed %t, actions %s, msg %s", rerun.Changed(),
			rerun.GetString("actions"), rerun.GetString("msg"))}
	}
	return nil
}
