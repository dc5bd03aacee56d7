package command

import (
	"fmt"
	"testing"
	"time"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/plantest"
)

func TestPlanDeletesOnlyOrphans(t *testing.T) {
	const vmPath = "COMPUTE/virtualMachines/web"
	now := time.Date(2025, 3, 31, 12, 0, 0, 0, time.UTC)
	oldName, ownName := NewName(now.Add(-2*time.Hour)), NewName(now)
	formatView := func(state, key, clockTime string) string {
		return fmt.Sprintf(`instanceView: {executionState: %s, %s: "2025-03-31T%s:00+00:00"}`, state, key, clockTime)
	}
	for label, testCase := range map[string]struct {
		name, properties string
		isDeleted        bool
	}{
		"ended long ago":             {oldName, formatView("Succeeded", "endTime", "11:00"), true},
		"just ended":                 {oldName, formatView("Failed", "endTime", "11:55"), false},
		"running within its timeout": {oldName, formatView("Running", "startTime", "11:00"), false},
		"running past its timeout":   {oldName, formatView("Running", "startTime", "10:30"), true},
		"queued":                     {oldName, "instanceView: {executionState: Pending}", false},
		"never provisioned":          {oldName, "provisioningState: Failed", true},
		"no status for days":         {NewName(now.Add(-48 * time.Hour)), "provisioningState: Succeeded", true},
		"new, on a slow guest clock": {NewName(now.Add(-time.Minute)), formatView("Succeeded", "endTime", "09:00"), false},
		"another tool's":             {"ansible-1-setup", formatView("Succeeded", "endTime", "09:00"), false},
		"this task's own":            {ownName, formatView("Running", "startTime", "12:00"), false},
	} {
		t.Run(label, func(t *testing.T) {
			path := vmPath + "/runCommands/" + testCase.name
			cloud := plantest.Cloud{
				vmPath: "{location: eastus}", vmPath + "/runCommands": "[{id: " + path + "}]",
				path: "{properties: {timeoutInSeconds: 3600, " + testCase.properties + "}}",
			}
			task := plantest.NewTask(t, plantest.NewID(arm.VirtualMachine, "web"), ListOptions(), "script: hostname")
			var built plan.Plan
			cloud.BuildPlan(t, task, func(p *resource.Planner) {
				built, _ = (&Reconciler{Task: task, Name: ownName, StartTime: now}).BuildPlan(p.Reader, nil)
			})
			var expected []string
			if testCase.isDeleted {
				expected = append(expected, "delete run command web/"+testCase.name+", which an interrupted task left")
			}
			if testCase.name != ownName {
				expected = append(expected, "send the script to VM web")
			}
			plantest.Expectation{Summaries: append(expected, "delete the run command from VM web")}.Assert(t, built)
		})
	}
}

func TestCheckResultFailsUnlessScriptSucceeded(t *testing.T) {
	for _, testCase := range []struct {
		provisioningState, executionState string
		exitCode                          int
		isDone                            bool
		expectedError                     string
	}{
		{"Succeeded", "Succeeded", 0, true, ""},
		{"Succeeded", "Running", 0, false, ""},
		{"Succeeded", "", 0, false, ""},
		{"Succeeded", "Succeeded", 3, true, "code 3"},
		{"Succeeded", "Failed", 0, true, "state is Failed"},
		{"Succeeded", "Failed", -1, true, "script_timeout"},
		{"Succeeded", "Canceled", 0, true, "state is Canceled"},
		{"Failed", "Pending", 0, true, "state is Pending"},
	} {
		doc, err := arm.Parse(fmt.Appendf(nil,
			`{"properties": {"provisioningState": %q, "instanceView": {"executionState": %q, "exitCode": %d}}}`,
			testCase.provisioningState, testCase.executionState, testCase.exitCode))
		assert.RequireNoError(t, err)
		isDone, diagnostics := checkResult(doc)
		assert.Equal(t, fmt.Sprint(testCase), isDone, testCase.isDone)
		plantest.Expectation{Error: testCase.expectedError}.Assert(t, plan.Plan{Diagnostics: diagnostics})
	}
}
