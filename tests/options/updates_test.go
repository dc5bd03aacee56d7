package options_test

import (
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// An updateAssertion runs updateTask, which has the updated value of testCase, in check mode and for real.
type updateAssertion func(f *fixture, testCase optionCase, updateTask map[string]any)

const allowDeallocate = "allow_deallocate: true"

// assertUpdate expects the updated value to be applied.
func assertUpdate(f *fixture, testCase optionCase, updateTask map[string]any) {
	f.RequireConvergence(updateTask)
	f.assertField(testCase.field, testCase.updated.arm)
}

// assertLiveUpdate expects the updated value to be applied without interrupting vm/web, although that is permitted.
func assertLiveUpdate(f *fixture, testCase optionCase, updateTask map[string]any) {
	actions := f.RequireConvergence(updateTask, f.suite.permission).GetString("actions")
	assert.NotContains(f.t, actions, "restart", "deallocat")
	f.assertField(testCase.field, testCase.updated.arm)
	f.AssertPowerHistory(armsim.Running, 0, 0)
}

// assertRestart expects the updated value to be applied with one restart of vm/web.
func assertRestart(f *fixture, testCase optionCase, updateTask map[string]any) {
	f.AssertContains(f.RequireConvergence(updateTask), "actions", "restart")
	f.assertField(testCase.field, testCase.updated.arm)
	f.AssertPowerHistory(armsim.Running, 1, 0)
}

// assertDeallocation expects the update to need allow_deallocate while vm/web runs, but not while it is deallocated.
func assertDeallocation(f *fixture, testCase optionCase, updateTask map[string]any) {
	f.assertMessage(f.RequireValidationError("allow_deallocate", updateTask).GetString("drift"), testCase.getMessage())
	f.AssertContains(f.RequireConvergence(updateTask, allowDeallocate), "actions", "deallocat")
	f.assertField(testCase.field, testCase.updated.arm)
	f.AssertPowerHistory(armsim.Running, 0, 1)

	deallocated := f.suite.newFixture(f.t)
	testCase.requireCreation(deallocated, testCase.getName())
	deallocated.RequireNoError(deallocated.Post(webID + "/deallocate"))
	assertUpdate(deallocated, testCase, updateTask)
	deallocated.AssertPowerHistory(armsim.Deallocated, 0, 1)
}

// assertDriftError expects the update to fail before any write, and to return the difference as drift.
func assertDriftError(f *fixture, testCase optionCase, updateTask map[string]any) {
	result := f.RequireValidationError(testCase.getMessage(), updateTask, f.suite.permission)
	f.assertMessage(result.GetString("drift"), testCase.getMessage())
}

// assertValidationError expects the update to fail before any write. It is for an option without a second valid value.
func assertValidationError(f *fixture, testCase optionCase, updateTask map[string]any) {
	f.RequireValidationError(testCase.getMessage(), updateTask, f.suite.permission)
}

// assertDriftWarning expects no change, and the difference as drift and as a warning.
func assertDriftWarning(f *fixture, testCase optionCase, updateTask map[string]any) {
	for _, mode := range []string{harness.Check, "{}"} {
		result := f.RequireNoChange(updateTask, f.suite.permission, mode)
		f.assertMessage(result.GetString("drift"), testCase.getMessage())
		f.assertMessage(result.GetString("warnings"), testCase.getMessage())
		if result.GetString("drift.0.wanted") == result.GetString("drift.0.actual") {
			f.t.Errorf("drift has equal wanted and actual values: %s", result.GetString("drift"))
		}
	}
}

// assertIgnored expects neither a change nor drift. It is for an option that is not compared.
func assertIgnored(f *fixture, _ optionCase, updateTask map[string]any) {
	for _, mode := range []string{harness.Check, "{}"} {
		f.assertNoDrift(f.RequireNoChange(updateTask, f.suite.permission, mode))
	}
}
