package harness

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
)

// AssertEqual is assert.Equal with resource IDs compared case-insensitively.
func (e *Environment) AssertEqual(label string, actual, expected any) {
	e.t.Helper()
	assert.Equal(e.t, label, actual, expected, IgnoreIDCase)
}

// AssertFields asserts values in document. fieldsYAML maps dotted paths to the expected values; null means absent.
func (e *Environment) AssertFields(document JSON, fieldsYAML string) {
	e.t.Helper()
	for path, expected := range e.ParseYAML(fieldsYAML) {
		e.AssertEqual(path, document.GetValue(path), expected)
	}
}

// AssertResourceFields is AssertFields for the body of the resource id.
func (e *Environment) AssertResourceFields(id, fieldsYAML string) {
	e.t.Helper()
	e.AssertFields(e.RequireResource(id), fieldsYAML)
}

// AssertResourceSet asserts that the simulator has exactly the resources in shortIDs, a space-separated list.
// Resource groups and child resources are not counted.
func (e *Environment) AssertResourceSet(shortIDs string) {
	e.t.Helper()
	var actual []string
	for _, id := range e.IDs() {
		actual = append(actual, ShortenID(id))
	}
	assert.ElementsMatch(e.t, "resources", actual, strings.Fields(shortIDs)...)
}

// AssertNoReservedTags asserts that none of the resources ids has an ansible_vm_* tag.
func (e *Environment) AssertNoReservedTags(ids ...string) {
	e.t.Helper()
	for _, id := range ids {
		if tags := e.RequireResource(id).GetString("tags"); strings.Contains(tags, "ansible_vm_") {
			e.t.Errorf("%s has a reserved tag: %s", id, tags)
		}
	}
}

// AssertWrites asserts that the task sent exactly the expected writes, in any order. See FormatRequest.
func (e *Environment) AssertWrites(result Result, expected ...string) {
	e.t.Helper()
	assert.ElementsMatch(e.t, "writes", result.FormatWrites(), expected...)
}

// AssertWriteOrder asserts that expected is a subsequence of the task's writes.
func (e *Environment) AssertWriteOrder(result Result, expected ...string) {
	e.t.Helper()
	remaining := result.FormatWrites()
	for _, write := range expected {
		index := slices.Index(remaining, write)
		if index < 0 {
			e.t.Errorf("expected the write order %q, got %q", expected, result.FormatWrites())
			return
		}
		remaining = remaining[index+1:]
	}
}

// RequireWrite returns the task's first request that FormatRequest formats as write.
func (e *Environment) RequireWrite(result Result, write string) armsim.Request {
	e.t.Helper()
	index := slices.Index(result.FormatWrites(), write)
	if index < 0 {
		e.t.Fatalf("expected the write %q, got %q", write, result.FormatWrites())
	}
	return result.ListWrites()[index]
}

// AssertContains asserts that the string at path, or one item of the list at path, contains all of substrings.
func (e *Environment) AssertContains(result Result, path string, substrings ...string) {
	e.t.Helper()
	values := result.GetStrings(path)
	if len(values) == 0 {
		values = []string{result.GetString(path)}
	}
	assert.AnyContains(e.t, path, values, substrings...)
}

// AssertWarning asserts that one warning contains all of substrings.
func (e *Environment) AssertWarning(result Result, substrings ...string) {
	e.t.Helper()
	assert.AnyContains(e.t, "warnings", result.GetStrings("warnings"), substrings...)
}

// AssertNoWarnings asserts that result has neither warnings nor drift.
func (e *Environment) AssertNoWarnings(result Result) {
	e.t.Helper()
	assert.ElementsMatch(
		e.t,
		"warnings and drift",
		append(result.GetStrings("warnings"), result.GetStrings("drift")...),
	)
}

// AssertPowerHistory asserts the power state of vm/web, its restart and deallocation counts, and that it was never
// reimaged.
func (e *Environment) AssertPowerHistory(powerState string, restartCount, deallocationCount int) {
	e.t.Helper()
	vm := e.GetVMState(armsim.VMID(Group, Name))
	e.AssertEqual(
		"power state, restarts, deallocations and reimages",
		[]any{
			vm.Power,
			vm.Restarts,
			vm.Deallocations,
			vm.Reimages,
		},
		[]any{powerState, restartCount, deallocationCount, 0},
	)
}
