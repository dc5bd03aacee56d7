package main

import (
	"fmt"
	"time"
)

// A table is a list of rows with the same columns.
type table struct {
	name, title string
	latencies   []time.Duration
	rows        []row
	columns     []column
}

func (t table) formatRowName(r row) string { return t.name + "/" + r.name }

// A row compares two variants of the same work.
type row struct {
	name, title string
	// target is the expected ratio of the baseline's time to ours.
	target         int
	ours, baseline variant
	// isConcurrent runs all trials of the row at once, because they mostly wait.
	isConcurrent bool
}

// A variant is a runner and its jobs. Its measurements are the mean over the jobs.
type variant struct {
	runner runner
	jobs   []*job
}

func newVariant(runner runner, jobs ...*job) variant { return variant{runner, jobs} }

func newComparisonRow(name, title string, target int, jobs ...*job) row {
	return row{name: name, title: title, target: target, ours: newVariant(withPlugin, jobs...),
		baseline: newVariant(python, jobs...)}
}

func listTables() []table {
	const lowLatency, highLatency = 20 * time.Millisecond, 100 * time.Millisecond
	return []table{
		{
			"main",
			"Against the targets, at 100 ms a request",
			[]time.Duration{highLatency},
			listMainRows(),
			targetColumns,
		},
		{"more", "Other work", []time.Duration{lowLatency, highLatency}, listMoreRows(), comparisonColumns},
		{"scale", "Growth with the fleet", []time.Duration{lowLatency, highLatency}, listScaleRows(), scaleColumns},
		{"inventory", "Inventory, at 100 ms a request and 200 items a page", []time.Duration{highLatency},
			listInventoryRows(), targetColumns},
	}
}

func listMainRows() []row {
	unchanged := newRerunJob(plain, 8)
	create := newComparisonRow("create", "Create: time beyond Azure's own work", 15, newCreateJob(61), newCreateJob(49),
		newCreateJob(43), newCreateJob(37))
	create.isConcurrent = true
	return []row{
		newComparisonRow("rerun", "Rerun; each of 8 tasks", 20, unchanged),
		newComparisonRow("check", "Check mode with a new size; each of 8 tasks", 15, newCheckResizeJob(8)),
		{name: "library", title: "Rerun from `library/` alone; each of 8 tasks", target: 5,
			ours: newVariant(libraryOnly, unchanged), baseline: newVariant(python, unchanged)},
		newComparisonRow("tags", "Tag change; each of 8 tasks", 15, newRetagJob(8)),
		newComparisonRow("info", "Info on 100 VMs", 50, newInfoJob(100)),
		{
			name: "fleet", title: "200 unchanged VMs, against a loop (10 timed, scaled)", target: 800,
			ours: newVariant(withPlugin, newFleetJob(200)), baseline: newVariant(python, newLoopJob(10, 200)),
		},
		create,
		newSystemRow(),
	}
}

func listMoreRows() []row {
	return []row{
		newComparisonRow("ours", "Rerun of a VM that this module created; each of 4 tasks", 0, newRerunJob(plain, 4)),
		newComparisonRow(
			"foreign",
			"Rerun of a VM with other resource names; each of 4 tasks",
			0,
			newRerunJob(foreign, 4),
		),
		newComparisonRow("large", "Rerun with 3 NICs and 4 data disks; each of 4 tasks", 0, newRerunJob(large, 4)),
		newComparisonRow("power", "Deallocate; each of 4 tasks", 0, newDeallocateJob(4)),
		newComparisonRow("delete", "Delete; each of 4 tasks", 0, newDeleteJob(4)),
		{
			name: "forks", title: fmt.Sprintf("200 unchanged VMs, against inventory hosts with %d forks (20 timed, "+
				"scaled)", forks),
			ours: newVariant(withPlugin, newFleetJob(200)), baseline: newVariant(python, newForksJob(20, 200)),
		},
		{
			name:         "create-200",
			title:        "Create 200 VMs, throttled, Azure's work included, against a loop (1 timed, scaled)",
			ours:         newVariant(withPlugin, newCreateFleetJob(200)),
			baseline:     newVariant(python, newCreateLoopJob(200)),
			isConcurrent: true,
		},
	}
}

func listScaleRows() []row {
	var rows []row
	for _, count := range []int{10, 500, 5000} {
		add := func(name, title string, j *job) {
			rows = append(rows, row{name: fmt.Sprint(name, "-", count), title: fmt.Sprintf(title, count),
				ours: newVariant(withPlugin, j), baseline: newVariant(binaryOnly, j)})
		}
		add("fleet", "%d unchanged VMs", newFleetJob(count))
		add("info", "Info on %d VMs", newInfoJob(count))
	}
	return rows
}
