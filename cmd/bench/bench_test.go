package main

import (
	"path/filepath"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestTrialFailsUnlessItsWorkIsVerified(t *testing.T) {
	t.Parallel()
	modifyJob := func(j *job, alter func(*job)) *job { alter(j); return j }
	for name, c := range map[string]struct {
		job           *job
		expectedError string
	}{
		"copied VMs are as the module creates them": {job: newFleetJob(12)},
		"info":                   {job: newInfoJob(12)},
		"several NICs":           {job: newRerunJob(large, 1)},
		"a VM from another tool": {job: newRerunJob(foreign, 1)},
		"tags":                   {job: newRetagJob(1)},
		"delete":                 {job: newDeleteJob(1)},
		"a rerun changes": {
			modifyJob(newRerunJob(plain, 1), func(j *job) { j.fixture.count = 0 }), "expected changed false",
		},
		"info misses a VM":    {modifyJob(newInfoJob(3), func(j *job) { j.fixture.count = 2 }), "3 VMs, got false and 2"},
		"an unexpected write": {modifyJob(newRetagJob(1), func(j *job) { j.writtenCount = 0 }), "should only read"},
		"the wrong outcome": {
			modifyJob(newDeallocateJob(1), func(j *job) { j.isConverged = matchPowerState(armsim.Stopped) }),
			"vm0000 is not in the expected state",
		},
		"a validation error": {newPerVMJob(plain, 1, options{"location": "westus"}), "location"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := &bench{library: filepath.Dir(harness.Binary)}
			defer b.closeCachedSimulator()
			_, err := b.measureTrial(trial{job: c.job, runner: binaryOnly})
			if (err == nil) != (c.expectedError == "") ||
				err != nil && !strings.Contains(err.Error(), c.expectedError) {
				t.Errorf("got %v, expected the error %q", err, c.expectedError)
			}
		})
	}
}

func TestLoopIsScaledBeforeTargetComparison(t *testing.T) {
	t.Parallel()
	ours, pythonJob := newFleetJob(200), newLoopJob(10, 200)
	r := row{title: "Fleet", target: 300, ours: newVariant(withPlugin, ours), baseline: newVariant(python, pythonJob)}
	b := &bench{collection: "3.14.0", measured: map[trial]measurements{
		{job: ours, runner: withPlugin}:  {seconds: 2, requests: 24, tokenRequests: 2, megabytes: 25.4},
		{job: pythonJob, runner: python}: {seconds: 23, requests: 60, tokenRequests: 30, megabytes: 175},
	}}
	cells := table{columns: targetColumns}.formatCells(r,
		rowResult{ours: b.computeMean(r.ours, 0), baseline: b.computeMean(r.baseline, 0)})
	const expected = "Fleet | 2 s | 460 s | 230 | 300, **missed** | 24 / 1200 | 2 / 600 | 25 / 175"
	if actual := strings.Join(cells, " | "); actual != expected {
		t.Errorf("got  %s\nexpected %s", actual, expected)
	}
}

func TestTimedOutBaselineIsReportedAsLowerBound(t *testing.T) {
	t.Parallel()
	result := rowResult{ours: &measurements{seconds: 4}, baseline: &measurements{seconds: 300, isLowerBound: true}}
	cells := table{columns: timeColumns}.formatCells(row{}, result)
	assert.Equal(t, "cells", cells, []string{"4 s", "over 300 s", "over 75"})
}
