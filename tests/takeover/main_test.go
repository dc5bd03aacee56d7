// Package takeover creates resources in the simulator with the real Python modules, and checks that this project's
// modules accept them unchanged. It needs the variables in docs/performance.md.
package takeover

import (
	"encoding/json"
	"log"
	"maps"
	"os"
	"regexp"
	"testing"

	"azure_rm_vm/cmd/bench/peer"
	"azure_rm_vm/tests/harness"
)

func hasPythonCollection() bool {
	return os.Getenv("PEER_ANSIBLE") != "" && os.Getenv("PEER_COLLECTIONS_PATH") != "" && os.Getenv("PEER_PYTHON") != ""
}

func TestMain(m *testing.M) {
	if !hasPythonCollection() {
		m.Run()
		return
	}
	if err := peer.Isolate(); err != nil {
		log.Fatal(err)
	}
	harness.Main(m)
}

// newEnvironment marks the test as parallel and returns its own simulator. It skips the test without the collection.
func newEnvironment(t *testing.T) *harness.Environment {
	t.Helper()
	if !hasPythonCollection() {
		t.Skip("PEER_ANSIBLE, PEER_COLLECTIONS_PATH and PEER_PYTHON do not locate the Python collection")
	}
	t.Parallel()
	return harness.NewEnvironment(t)
}

var verboseResultPattern = regexp.MustCompile(`(?m)^(?:ok|changed): \[localhost\] => (\{.*)$`)

// runPythonTasks runs tasks with the Python modules in one playbook, and returns the result of each.
func runPythonTasks(t *testing.T, environment *harness.Environment, tasks ...[]any) []harness.JSON {
	t.Helper()
	var playTasks []peer.Task
	for _, task := range tasks {
		options := environment.BuildTask(task...)
		moduleName := options[harness.ModuleKey].(string)
		delete(options, harness.ModuleKey)
		maps.DeleteFunc(options, func(_ string, value any) bool { return value == harness.Omit })
		playTasks = append(playTasks, peer.Task{"azure.azcollection." + moduleName: options})
	}
	command, err := peer.FromEnvironment().
		NewPlayCommand(environment.Server, t.TempDir(), []string{"localhost"}, playTasks)
	environment.RequireNoError(err)
	command.Args = append(command.Args, "-v")
	output, err := command.CombinedOutput()
	matches := verboseResultPattern.FindAllSubmatch(output, -1)
	if err != nil || len(matches) != len(tasks) {
		t.Fatalf("the Python modules returned %d of %d results: %v\n%s", len(matches), len(tasks), err, output)
	}
	results := make([]harness.JSON, len(tasks))
	for index, match := range matches {
		environment.RequireNoError(json.Unmarshal(match[1], &results[index]))
	}
	return results
}
