package power

import (
	"fmt"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/tests/plantest"
)

func TestPlanOrdersPowerActions(t *testing.T) {
	const update, tag, untag = "change", "tag VM web to be running after the change", "remove ansible_vm_power from VM web"
	const start, deallocate, stop = "start VM web", "deallocate VM web", "power off VM web"
	steps := func(summaries ...string) plantest.Expectation { return plantest.Expectation{Summaries: summaries} }
	for name, testCase := range map[string]struct {
		state, tag string
		disruption option.Disruption
		intent     Intent
		isAllowed  bool
		hasFailed  bool
		expected   plantest.Expectation
	}{
		"no intent":          {state: stopped},
		"start":              {state: deallocated, intent: Intent{State: running}, expected: steps(start)},
		"stop a deallocated": {state: deallocated, intent: Intent{State: stopped}},
		"restart a stopped":  {state: stopped, intent: Intent{Restart: true}, expected: plantest.Expectation{Warning: "not running"}},
		"not allowed": {
			state: running, disruption: option.Deallocate, expected: plantest.Expectation{Error: "allow_deallocate"},
		},
		"cycle": {
			state: running, disruption: option.Deallocate, isAllowed: true, expected: steps(tag, deallocate, update, start, untag),
		},
		"cycle replaces a restart": {
			state: running, disruption: option.Deallocate, isAllowed: true, intent: Intent{Restart: true},
			expected: steps(tag, deallocate, update, start, untag),
		},
		"cycle of a stopped VM": {
			state: stopped, disruption: option.Deallocate, isAllowed: true,
			expected: steps("tag VM web to be stopped after the change", deallocate, update, start, stop, untag),
		},
		"already deallocated": {state: deallocated, disruption: option.Deallocate, expected: steps(update)},
		"restart waits for deallocation": {
			state: running, disruption: option.Restart, intent: Intent{State: deallocated}, expected: steps(deallocate, update),
		},
		"resume":                   {state: deallocated, tag: "running:0", expected: steps(start, untag)},
		"obsolete tag":             {state: running, tag: "running:0", expected: steps(untag)},
		"unknown state with a tag": {tag: "running:0", expected: plantest.Expectation{Error: "no power state"}},
		"failed deallocation with a tag": {
			state: "deallocating", hasFailed: true, tag: "running:0", expected: plantest.Expectation{Error: "started: true"},
		},
		"failed deallocation, started": {
			state: "deallocating", hasFailed: true, tag: "running:0", intent: Intent{State: running}, expected: steps(start, untag),
		},
		"cycle after a failed start": {
			state: "starting", hasFailed: true, disruption: option.Deallocate, isAllowed: true,
			expected: plantest.Expectation{Error: "started: true"},
		},
		"cycle after a failed start, started": {
			state: "starting", hasFailed: true, disruption: option.Deallocate, isAllowed: true, intent: Intent{State: running},
			expected: steps(tag, deallocate, update, start, untag),
		},
		"cycle without a state, restarted": {
			hasFailed: true, disruption: option.Deallocate, isAllowed: true, intent: Intent{Restart: true},
			expected: plantest.Expectation{Error: "started: true", Warning: "not running"},
		},
		"cycle in the state unknown": {
			state: "unknown", disruption: option.Deallocate, isAllowed: true, expected: plantest.Expectation{Error: "no power state"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			id := plantest.NewID(arm.VirtualMachine, "web")
			provisioningState := map[bool]string{false: "Succeeded", true: "Failed"}[testCase.hasFailed]
			cloud := plantest.Cloud{id.String(): fmt.Sprintf(`{tags: {ansible_vm_power: %q},
				properties: {provisioningState: %s, instanceView: {statuses: [{code: PowerState/%s}]}}}`,
				testCase.tag, provisioningState, testCase.state)}
			task := resource.Task{ID: id, Values: args.Values{"allow_deallocate": testCase.isAllowed}}
			testCase.expected.Assert(t, cloud.BuildPlan(t, task, func(p *resource.Planner) {
				if testCase.disruption != option.None {
					p.Builder.AddChange(
						id,
						plan.Change{Path: arm.ParsePath("x"), Value: 1, Option: "x", Disruption: testCase.disruption},
					)
					p.Builder.EnsureWriteStep(id).Summary = update
				}
				vm := p.Reader.RequireResourceWithStatus(id)
				Plan(p, Request{VMID: id, VM: vm, Intent: testCase.intent, DescribeTask: func() any { return name }})
			}))
		})
	}
}
