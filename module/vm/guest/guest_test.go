package guest

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/module/vm/scope"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/plantest"
)

const (
	vmPath       = "COMPUTE/virtualMachines/web"
	oneExtension = `extensions: [{name: a, publisher: p, virtual_machine_extension_type: t, type_handler_version: "1.0"}]`
)

// formatVM returns a VM whose last operation ended at 12:00:30.5, and whose agent has agentStatus.
func formatVM(powerState, agentStatus, tags string) string {
	return `{location: eastus, tags: {` + tags + `}, properties: {provisioningState: Succeeded, instanceView: {
  statuses: [{code: ProvisioningState/succeeded, time: "2025-03-31T12:00:30.5000000+00:00"}, {code: PowerState/` + powerState + `}],
  vmAgent: {statuses: [{` + agentStatus + `}]}}}}`
}

func buildPlan(t *testing.T, cloud plantest.Cloud, valuesYAML string, intent power.Intent) plan.Plan {
	t.Helper()
	task := plantest.NewTask(t, plantest.NewID(arm.VirtualMachine, "web"), ListOptions(), valuesYAML)
	return cloud.BuildPlan(t, task, func(base *resource.Planner) {
		p := scope.NewPlanner(base)
		p.Location = "eastus"
		PlanWithPower(p, power.Request{VMID: p.ID, VM: p.VM, Intent: intent})
	})
}

func TestPlanOrdersGuestSteps(t *testing.T) {
	const createExtension, createSchedule = "create extension web/a", "create schedule shutdown-computevm-web"
	for name, testCase := range map[string]struct {
		powerState, desiredState, tags, task string
		expected                             plantest.Expectation
	}{
		"no option": {"running", "", "", "{}", plantest.Expectation{}},
		"extension before a stop": {"running", "stopped", "", oneExtension,
			plantest.Expectation{Summaries: []string{createExtension, "power off VM web"}}},
		"extension after a start": {"deallocated", "running", "", oneExtension,
			plantest.Expectation{Summaries: []string{"start VM web", createExtension}}},
		"extension on a stopped VM": {"stopped", "", "", oneExtension, plantest.Expectation{Error: "running VM"}},
		"missing extension is absent": {"stopped", "", "", "extensions: [{name: a, state: absent}]",
			plantest.Expectation{}},
		"tag before the schedule": {"deallocated", "", "", "auto_shutdown: {time: '1900'}",
			plantest.Expectation{Summaries: []string{"tag VM web with ansible_vm_schedule", createSchedule}}},
		"schedule after an interrupted run": {"running", "", "ansible_vm_schedule: x", "auto_shutdown: {time: '1900'}",
			plantest.Expectation{Summaries: []string{createSchedule}}},
		"tag without a schedule": {"running", "", "ansible_vm_schedule: x", "auto_shutdown: {state: absent}",
			plantest.Expectation{Summaries: []string{"remove ansible_vm_schedule from VM web"}}},
		"wait on a stopped VM": {"stopped", "", "", "wait_for_agent: true", plantest.Expectation{Error: "started: true"}},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := plantest.Cloud{vmPath: formatVM(testCase.powerState, "", testCase.tags)}
			testCase.expected.Assert(t, buildPlan(t, cloud, testCase.task, power.Intent{State: testCase.desiredState}))
		})
	}
}

func TestPlanWaitsUnlessAgentReportIsFresh(t *testing.T) {
	const fresh = `displayStatus: Ready, time: "2025-03-31T12:00:31+00:00"`
	for name, testCase := range map[string]struct {
		agentStatus                    string
		intent                         power.Intent
		expectsWait, expectsRecovering bool
	}{
		"fresh report":          {fresh, power.Intent{}, false, false},
		"stale report":          {`displayStatus: Ready, time: "2025-03-31T12:00:30+00:00"`, power.Intent{}, true, true},
		"report without a time": {"displayStatus: Ready", power.Intent{}, true, true},
		"not ready": {`displayStatus: Not Ready, time: "2025-03-31T12:05:00+00:00"`, power.Intent{}, true,
			true},
		"restart": {fresh, power.Intent{Restart: true}, true, false},
		"stop":    {"", power.Intent{State: "stopped"}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := plantest.Cloud{vmPath: formatVM("running", testCase.agentStatus, "")}
			built := buildPlan(t, cloud, "wait_for_agent: true", testCase.intent)
			assert.Equal(t, "waits", built.Wait != nil, testCase.expectsWait)
			assert.Equal(t, "is recovering", built.Rollout.IsRecovering, testCase.expectsRecovering)
		})
	}
}
