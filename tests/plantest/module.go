package plantest

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/framework"
)

// A Case is one task of a resource module, as YAML without name, and the plan that is expected for it.
type Case struct {
	Name, Task string
	Expectation
}

// RunCases plans each of cases with module for the resource id. identity has the module's required options, in YAML.
func (c Cloud) RunCases(t *testing.T, module *framework.Module, id arm.ID, identity string, cases []Case) {
	t.Helper()
	for _, testCase := range cases {
		t.Run(testCase.Name, func(t *testing.T) {
			task := NewTask(t, id, module.Options, "{"+identity+", "+testCase.Task+"}")
			testCase.Assert(t, c.BuildPlan(t, task, module.PlanTask))
		})
	}
}
