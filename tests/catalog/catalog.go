// Package catalog declares sample tasks for each module. The lifecycle, fault, missing-field and property tests run
// every entry, and a registered module without an entry fails a test.
//
// A module calls register, or registerTask if it manages no resource. All tasks are YAML, as in package harness.
package catalog

import (
	"slices"
	"strings"

	"azure_rm_vm/tests/harness"
)

// An Entry describes one module and its info module.
type Entry struct {
	// Module is the module's name, without _info.
	Module string
	// ResourceID is the short or full ID of the resource that the tasks manage.
	ResourceID string
	// Seed creates the resources that the tasks refer to. It may be nil.
	Seed func(*harness.Environment)
	// Identity has the options that every task of Module needs, such as name.
	Identity string
	// Create has the other options that create the resource.
	Create string
	// Updates are tasks that each change the resource as Create leaves it. They omit the options of Create.
	Updates []string
	// Delete has the options, other than state: absent, that delete the resource. It is usually empty.
	Delete string
	// Info has all options with which the info module returns only this resource.
	Info string
	// InfoPath is the dotted path of the resource in the info module's result, such as "subnets.0".
	InfoPath string
}

var entries []Entry

// register adds entry to the catalog.
func register(entry Entry) { entries = append(entries, entry) }

// ListEntries returns all entries, sorted by module name.
func ListEntries() []Entry {
	return slices.SortedFunc(
		slices.Values(entries),
		func(a, b Entry) int { return strings.Compare(a.Module, b.Module) },
	)
}

// SeedDependencies creates the resources that the entry's tasks refer to.
func (e Entry) SeedDependencies(environment *harness.Environment) {
	if e.Seed != nil {
		e.Seed(environment)
	}
}

// BuildTask returns a task of the module, with taskOverrides after its identity.
func (e Entry) BuildTask(taskOverrides ...any) []any {
	return append([]any{harness.UseModule(e.Module), e.Identity}, taskOverrides...)
}

// BuildCreateTask returns the task that creates the resource.
func (e Entry) BuildCreateTask() []any { return e.BuildTask(e.Create) }

// BuildUpdateTask returns the first update that is not only a tag change, or else the first update.
func (e Entry) BuildUpdateTask() []any {
	index := slices.IndexFunc(e.Updates, func(update string) bool { return !strings.HasPrefix(update, "tags:") })
	return e.BuildTask(e.Updates[max(index, 0)])
}

// BuildDeleteTask returns the task that deletes the resource.
func (e Entry) BuildDeleteTask() []any { return e.BuildTask(harness.Absent, e.Delete) }

// BuildInfoTask returns the task of the info module.
func (e Entry) BuildInfoTask() []any { return []any{harness.UseModule(e.Module + "_info"), e.Info} }
