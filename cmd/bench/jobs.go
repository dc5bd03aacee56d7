package main

import (
	"fmt"
	"maps"
	"time"

	"azure_rm_vm/cmd/bench/peer"
	"azure_rm_vm/internal/armsim"
)

// A job is one play, its initial cloud state, and its expected result.
type job struct {
	fixture fixture
	// timings are those of Azure's operations, which otherwise end at once.
	timings  map[armsim.Operation]armsim.Timing
	throttle bool
	// pageSize replaces defaultPageSize.
	pageSize int

	isInfo, isInventory bool
	// tasks holds the module's options for each task, and keywords the task keywords.
	tasks    []options
	keywords peer.Task
	hosts    []string

	// resultCount is the expected number of task results. Each must match changed and have entryCount items in vms.
	resultCount int
	changed     bool
	entryCount  int
	// isConverged must be true for the first writtenCount VMs after the play.
	writtenCount int
	isConverged  func(sim *armsim.Server, name string) bool

	// azureDuration is the time of Azure's operations, which is subtracted. scale converts the play's measurements to
	// the row's.
	azureDuration time.Duration
	scale         float64
}

// newPerVMJob returns a job with one task for each of count VMs, which reports their mean.
func newPerVMJob(s *vmProfile, count int, extra options) *job {
	j := &job{fixture: fixture{s, count}, resultCount: count, scale: 1 / float64(count)}
	for _, name := range listVMNames(count) {
		j.tasks = append(j.tasks, mergeMaps(s.buildTask(name), extra))
	}
	return j
}

func (j *job) expectWrites(count int, isConverged func(sim *armsim.Server, name string) bool) *job {
	j.changed, j.writtenCount, j.isConverged = true, count, isConverged
	return j
}

func newRerunJob(s *vmProfile, count int) *job { return newPerVMJob(s, count, nil) }

func newCheckResizeJob(count int) *job {
	j := newPerVMJob(plain, count, options{"vm_size": "Standard_D4s_v3"})
	j.keywords, j.changed = peer.Task{"check_mode": true}, true
	return j
}

func newRetagJob(count int) *job {
	return newPerVMJob(plain, count, options{"tags": options{"release": "2"}}).expectWrites(count,
		func(sim *armsim.Server, name string) bool {
			tags, _ := sim.GetVMState(armsim.VMID(group, name)).Body["tags"].(armsim.Object)
			return tags["release"] == "2"
		})
}

func newDeallocateJob(count int) *job {
	return newPerVMJob(
		plain,
		count,
		options{"allocated": false},
	).expectWrites(count, matchPowerState(armsim.Deallocated))
}

// newDeleteJob does not check the security group, which the Python module retains unless it created it.
func newDeleteJob(count int) *job {
	return newPerVMJob(plain, count, options{"state": "absent"}).expectWrites(count,
		func(sim *armsim.Server, name string) bool {
			for _, id := range []string{armsim.VMID(group, name), armsim.DiskID(group, name), armsim.NICID(group, name+"01"),
				armsim.PublicIPID(group, name+"01")} {
				if _, err := sim.Get(id); err == nil {
					return false
				}
			}
			return true
		})
}

func matchPowerState(state string) func(*armsim.Server, string) bool {
	return func(sim *armsim.Server, name string) bool {
		return sim.GetVMState(armsim.VMID(group, name)).Power == state
	}
}

func newInfoJob(count int) *job {
	return &job{fixture: fixture{plain, count}, isInfo: true, tasks: []options{{"resource_group": group}},
		resultCount: 1, entryCount: count, scale: 1}
}

func newFleetJob(count int) *job {
	var entries []options
	for _, name := range listVMNames(count) {
		entries = append(entries, options{"name": name})
	}
	task := mergeMaps(plain.buildTask(""), options{"vms": entries})
	delete(task, "name")
	return &job{fixture: fixture{plain, count}, tasks: []options{task}, resultCount: 1, entryCount: count, scale: 1}
}

func newLoopJob(timedCount, count int) *job {
	return &job{
		fixture: fixture{plain, count}, tasks: []options{plain.buildTask("{{ item }}")},
		keywords:    peer.Task{"loop": listVMNames(timedCount)},
		resultCount: timedCount, scale: float64(count) / float64(timedCount),
	}
}

func newForksJob(timedCount, count int) *job {
	j := newLoopJob(timedCount, count)
	j.tasks, j.keywords, j.hosts = []options{plain.buildTask("{{ inventory_hostname }}")}, nil, listVMNames(timedCount)
	return j
}

// expectCreates makes the job start without VMs and use Azure's recorded operation timings.
func (j *job) expectCreates(count int) *job {
	j.fixture.count, j.timings = 0, armsim.RecordedTimings()
	return j.expectWrites(count, matchPowerState(armsim.Running))
}

// newCreateJob returns a create whose VM operation takes seconds. It subtracts the critical path in Azure: the public
// IP, then the VM.
func newCreateJob(seconds int) *job {
	j := newRerunJob(plain, 1).expectCreates(1)
	vm := j.timings[armsim.CreateVM]
	vm.Duration = time.Duration(seconds) * time.Second
	j.timings[armsim.CreateVM], j.azureDuration = vm, j.timings[armsim.WritePublicIP].Duration+vm.Duration
	return j
}

func newCreateFleetJob(count int) *job {
	j := newFleetJob(count).expectCreates(count)
	j.throttle = true
	return j
}

func newCreateLoopJob(count int) *job {
	j := newLoopJob(1, count).expectCreates(1)
	j.throttle = true
	return j
}

// mergeMaps returns a copy of base with the entries of extra.
func mergeMaps(base, extra map[string]any) map[string]any {
	joined := maps.Clone(base)
	maps.Copy(joined, extra)
	return joined
}

// listVMNames returns the names of the first count VMs.
func listVMNames(count int) []string {
	all := make([]string, count)
	for i := range all {
		all[i] = fmt.Sprintf("vm%04d", i)
	}
	return all
}
