package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"azure_rm_vm/cmd/bench/peer"
	"azure_rm_vm/internal/armsim"
)

// A bench is one run of the benchmark.
type bench struct {
	ansible peer.Ansible
	// collection is the Python module's version, or empty where it cannot run.
	collection                  string
	library, plugins, directory string

	// measured caches the trials that several rows share.
	measured map[trial]measurements
	// cachedSimulator is the last simulator that was only read. Seeding a large one is slow.
	cachedSimulator *armsim.Server
	cachedFixture   fixture
}

func (b *bench) close() {
	b.closeCachedSimulator()
	_ = os.RemoveAll(b.directory)
}

func (b *bench) closeCachedSimulator() {
	if b.cachedSimulator != nil {
		_ = b.cachedSimulator.Close()
		b.cachedSimulator = nil
	}
}

// A trial is one timed play.
type trial struct {
	job     *job
	runner  runner
	latency time.Duration
}

type measurements struct {
	seconds, requests, tokenRequests, roundTrips, megabytes float64
	// isLowerBound is true if the Python run timed out.
	isLowerBound bool
}

// A rowResult is a row's measurements at one latency. baseline is nil without the Python module.
type rowResult struct {
	latency        time.Duration
	ours, baseline *measurements
}

// startInterval separates the start of concurrent trials, so that their start-up does not compete for a core.
const startInterval = 2500 * time.Millisecond

func (b *bench) measureRow(r row, latencies []time.Duration) ([]rowResult, error) {
	var trials []trial
	for _, latency := range latencies {
		trials = slices.Concat(trials, b.listTrials(r.baseline, latency), b.listTrials(r.ours, latency))
	}
	trials = slices.DeleteFunc(trials, func(t trial) bool { return b.measured[t] != measurements{} })
	results := make([]measurements, len(trials))
	var running errgroup.Group
	if !r.isConcurrent {
		running.SetLimit(1)
	}
	for i, t := range trials {
		running.Go(func() (err error) {
			if r.isConcurrent {
				time.Sleep(time.Duration(i) * startInterval)
			}
			results[i], err = b.measureTrial(t)
			return err
		})
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	for i, t := range trials {
		b.measured[t] = results[i]
	}
	var lines []rowResult
	for _, latency := range latencies {
		lines = append(lines, rowResult{latency, b.computeMean(r.ours, latency), b.computeMean(r.baseline, latency)})
	}
	return lines, nil
}

func (b *bench) listTrials(s variant, latency time.Duration) (trials []trial) {
	if s.runner == python && b.collection == "" {
		return nil
	}
	for _, j := range s.jobs {
		trials = append(trials, trial{j, s.runner, latency})
	}
	return trials
}

func (b *bench) computeMean(s variant, latency time.Duration) *measurements {
	trials := b.listTrials(s, latency)
	if trials == nil {
		return nil
	}
	var mean measurements
	for _, t := range trials {
		f, share := b.measured[t], t.job.scale/float64(len(trials))
		mean.seconds += f.seconds * share
		mean.requests += f.requests * share
		mean.tokenRequests += f.tokenRequests * share
		mean.roundTrips += f.roundTrips * share
		mean.megabytes = max(mean.megabytes, f.megabytes)
		mean.isLowerBound = mean.isLowerBound || f.isLowerBound
	}
	return &mean
}

func (b *bench) measureTrial(t trial) (measurements, error) {
	sim, release, err := b.acquireSimulator(t.job)
	if err != nil {
		return measurements{}, err
	}
	defer release()
	sim.Configure(func(s *armsim.Settings) {
		s.Latency, s.Timings, s.Throttle = t.latency, t.job.timings, t.job.throttle
		s.PageSize = cmp.Or(t.job.pageSize, defaultPageSize)
	})
	sim.ResetLog()
	getPeak := watchMemory(sim.URL)
	elapsed, err := b.runJob(sim, t.job, t.runner)
	megabytes := getPeak()
	isLowerBound := t.runner == python && errors.Is(err, errTimeout)
	if err != nil && !isLowerBound {
		return measurements{}, err
	}
	all, arm := sim.Requests(), sim.ARMRequests()
	return measurements{
		seconds: (elapsed - t.job.azureDuration).Seconds(), megabytes: megabytes,
		requests: float64(len(arm)), tokenRequests: float64(len(all) - len(arm)),
		roundTrips: float64(armsim.CountRounds(all)), isLowerBound: isLowerBound,
	}, t.job.verifySimulator(sim)
}

func (b *bench) acquireSimulator(j *job) (sim *armsim.Server, release func(), err error) {
	// A throttled trial must not inherit the token buckets of an earlier one.
	if j.writtenCount > 0 || j.throttle {
		sim, err = b.startSimulator(j.fixture)
		return sim, func() { _ = sim.Close() }, err
	}
	if b.cachedSimulator == nil || b.cachedFixture != j.fixture {
		b.closeCachedSimulator()
		b.cachedSimulator, err = b.startSimulator(j.fixture)
		b.cachedFixture = j.fixture
	}
	return b.cachedSimulator, func() {}, err
}

// verifySimulator checks the state of sim against the job's expectation, regardless of the module's result.
func (j *job) verifySimulator(sim *armsim.Server) error {
	if writes := sim.Writes(); j.writtenCount == 0 && len(writes) > 0 {
		return fmt.Errorf("a play that should only read sent %v", writes[0])
	}
	for _, name := range listVMNames(j.writtenCount) {
		if !j.isConverged(sim, name) {
			return fmt.Errorf("the play succeeded, but %s is not in the expected state", name)
		}
	}
	return nil
}
