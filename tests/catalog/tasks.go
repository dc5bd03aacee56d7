package catalog

import (
	"slices"
	"strings"
	"sync"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// A TaskEntry describes a module that has no create, update and delete tasks.
type TaskEntry struct {
	// Module is the module's full name.
	Module string
	// Seed creates the resources that the task refers to.
	Seed func(*harness.Environment)
	// Options are the options of a task that succeeds.
	Options string
	// AlwaysChanges is true if every run of the task reports a change.
	AlwaysChanges bool
}

var taskEntries []TaskEntry

// registerTask adds entry to the catalog.
func registerTask(entry TaskEntry) { taskEntries = append(taskEntries, entry) }

// ListTaskEntries returns the entries of registerTask, and one for the info module of each Entry, sorted by name.
func ListTaskEntries() []TaskEntry {
	all := slices.Clone(taskEntries)
	for _, entry := range entries {
		all = append(
			all,
			TaskEntry{Module: entry.Module + "_info", Options: entry.Info, Seed: entry.NewResourceSeeder()},
		)
	}
	slices.SortFunc(all, func(a, b TaskEntry) int { return strings.Compare(a.Module, b.Module) })
	return all
}

// BuildTask returns the entry's task.
func (e TaskEntry) BuildTask() []any { return []any{harness.UseModule(e.Module), e.Options} }

// NewResourceSeeder returns a function that creates the entry's dependencies and resource. Its first call runs the
// create task. Later calls replay that task's writes, which saves a process.
func (e Entry) NewResourceSeeder() func(*harness.Environment) {
	var once sync.Once
	var writes []armsim.Request
	return func(environment *harness.Environment) {
		e.SeedDependencies(environment)
		isCreated := false
		once.Do(func() { writes, isCreated = environment.RequireSuccess(e.BuildCreateTask()...).ListWrites(), true })
		if !isCreated {
			environment.ReplayWrites(writes)
		}
	}
}

func seedVM(environment *harness.Environment) {
	environment.RequireNoError(
		environment.AddVM(armsim.VM{Group: harness.Group, Name: harness.Name, DataDisks: []int{8}}),
	)
}
