package takeover

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"azure_rm_vm/tests/harness"
)

// A takeoverTask is a task that the Python module and this project's module both accept.
type takeoverTask struct {
	// module is the short module name, and options is the task in YAML.
	module, options string
	// keysOnly compares keys but not values, for a result that a later task of the playbook makes stale.
	keysOnly bool
	// intendedDifferences is a regular expression for the whole dotted paths that may differ or be missing.
	intendedDifferences string
}

// assertTakeover runs all tasks with the Python modules in one playbook. Then each task must change nothing under this
// project's module, without warnings or drift, and return every key and value that the Python module returned.
func assertTakeover(t *testing.T, environment *harness.Environment, tasks ...takeoverTask) {
	t.Helper()
	var taskOverrides [][]any
	for _, task := range tasks {
		taskOverrides = append(taskOverrides, []any{harness.UseModule(task.module), task.options})
	}
	for index, pythonResult := range runPythonTasks(t, environment, taskOverrides...) {
		task := tasks[index]
		result := environment.RequireNoChange(taskOverrides[index]...)
		environment.AssertNoWarnings(result)
		ignoredPaths := regexp.MustCompile(`^(changed|warnings|deprecations|` + task.intendedDifferences + `)$`)
		for _, difference := range listDifferences("", map[string]any(pythonResult), map[string]any(result.JSON)) {
			if !ignoredPaths.MatchString(difference.path) && (difference.isMissing || !task.keysOnly) {
				t.Errorf("task %d (%s): %s", index, task.module, difference)
			}
		}
	}
}

// A resultDifference is a key of the Python module's result that is missing from ours or has another value.
type resultDifference struct {
	path           string
	python, actual any
	isMissing      bool
}

func (d resultDifference) String() string {
	if d.isMissing {
		return fmt.Sprintf("%s is missing; the Python module returns %#v", d.path, d.python)
	}
	return fmt.Sprintf("%s is %#v; the Python module returns %#v", d.path, d.actual, d.python)
}

// listDifferences compares python with actual, the values at path. Additional keys in actual are no difference.
func listDifferences(path string, python, actual any) (differences []resultDifference) {
	prefix := path + "."
	if path == "" {
		prefix = ""
	}
	switch python := python.(type) {
	case map[string]any:
		if object, isObject := actual.(map[string]any); isObject {
			for _, key := range slices.Sorted(maps.Keys(python)) {
				if value, exists := object[key]; exists {
					differences = append(differences, listDifferences(prefix+key, python[key], value)...)
				} else {
					differences = append(differences,
						resultDifference{path: prefix + key, python: python[key], isMissing: true})
				}
			}
			return differences
		}
	case []any:
		if items, isList := actual.([]any); isList && len(items) == len(python) {
			for index := range python {
				differences = append(differences,
					listDifferences(fmt.Sprint(prefix, index), python[index], items[index])...)
			}
			return differences
		}
	}
	if cmp.Equal(python, actual, harness.IgnoreIDCase) {
		return nil
	}
	return []resultDifference{{path: path, python: python, actual: actual}}
}
