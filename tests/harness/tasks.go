package harness

import (
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// ExtendTask returns a new task that has taskOverrides after those of baseTask.
func ExtendTask(baseTask []any, taskOverrides ...any) []any {
	return slices.Concat(baseTask, taskOverrides)
}

// RequireSuccess runs a task that must succeed.
func (e *Environment) RequireSuccess(taskOverrides ...any) Result {
	e.t.Helper()
	result := e.RunTask(taskOverrides...)
	if result.Failed() {
		e.t.Fatalf("the task failed: %s", result.GetString("msg"))
	}
	return result
}

// RequireFailure runs a task that must fail.
func (e *Environment) RequireFailure(taskOverrides ...any) Result {
	e.t.Helper()
	result := e.RunTask(taskOverrides...)
	if !result.Failed() {
		e.t.Fatalf("expected a failure, got actions %s", result.GetString("actions"))
	}
	return result
}

// RequireNoChange runs a task that must succeed, report no change and send no write.
func (e *Environment) RequireNoChange(taskOverrides ...any) Result {
	e.t.Helper()
	result := e.RequireSuccess(taskOverrides...)
	if result.Changed() || len(result.ListWrites()) > 0 {
		e.t.Fatalf("expected no change, got changed %t, actions %s, writes %q",
			result.Changed(), result.GetString("actions"), result.FormatWrites())
	}
	return result
}

// predictedPaths are the result keys that must be equal in check mode and in the real run, for any module.
var predictedPaths = []string{
	"changed", "actions", "diff", "drift", "kept", "powerstate_change", "id",
	"state.id", "state.name", "state.location", "state.tags", "state.power_state", "state.vm_size",
}

// RequirePrediction ends the test unless predicted, a result of check mode, matches actual, that of the real run.
func (e *Environment) RequirePrediction(predicted, actual Result) {
	e.t.Helper()
	for _, path := range predictedPaths {
		if diff := cmp.Diff(predicted.GetValue(path), actual.GetValue(path), IgnoreIDCase); diff != "" {
			e.t.Fatalf("%s differs (-check mode +real run):\n%s", path, diff)
		}
	}
}

// RequireConvergence runs a task three times and returns the second result. Check mode must predict a change without
// writing, the real run must match that prediction, and the rerun must change nothing.
func (e *Environment) RequireConvergence(taskOverrides ...any) Result {
	e.t.Helper()
	task := ExtendTask(taskOverrides, Diff)
	predicted := e.RequireSuccess(ExtendTask(task, Check)...)
	if !predicted.Changed() || len(predicted.ListWrites()) > 0 {
		e.t.Fatalf("check mode: expected a change and no write, got changed %t, writes %q",
			predicted.Changed(), predicted.FormatWrites())
	}
	result := e.RequireSuccess(task...)
	e.RequirePrediction(predicted, result)
	e.RequireNoChange(task...)
	return result
}

// RequireValidationError runs a task in check mode and then for real. Both runs must fail before any write, with
// substring in the message. It returns the result of the real run.
func (e *Environment) RequireValidationError(substring string, taskOverrides ...any) (result Result) {
	e.t.Helper()
	for _, mode := range []string{Check, "{}"} {
		result = e.RunTask(ExtendTask(taskOverrides, mode)...)
		message := result.GetString("msg")
		if !result.Failed() || result.Changed() || len(result.ListWrites()) > 0 ||
			!strings.Contains(message, substring) {
			e.t.Fatalf("%s: expected a validation error that contains %q, got failed %t, changed %t, writes %q, msg %s",
				mode, substring, result.Failed(), result.Changed(), result.FormatWrites(), message)
		}
	}
	return result
}
