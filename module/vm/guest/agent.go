package guest

import (
	"fmt"
	"time"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource/power"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

var waitOption = option.Option{
	Name:    "wait_for_agent",
	Type:    args.Bool,
	Default: false,
	Help: "Return only once the VM agent has reported Ready since the VM's last operation, within `operation_timeout`. " +
		"In a fleet, the next VM restarts only then. It has no effect in a task that stops the VM.",
}

// planAgentWait adds the wait for the agent, unless it is ready and the plan does not boot the VM. willRun is true if
// the VM is running after the plan.
func planAgentWait(p *scope.Planner, intent power.Intent, willRun bool) {
	isRunning, rollout := virtualmachine.GetPowerState(p.VM) == virtualmachine.Running, &p.Builder.Rollout
	switch {
	case intent.State != "" && intent.State != virtualmachine.Running:
	case !willRun:
		p.Builder.AddError("wait_for_agent: the VM is %s, so its agent cannot report. Set started: true, "+
			"or omit wait_for_agent.", virtualmachine.GetPowerState(p.VM))
	case !virtualmachine.HasAgent(p.GetPlannedResource(p.ID)):
		p.Builder.AddError(
			"wait_for_agent: the VM has no agent, because provision_vm_agent is false. Omit wait_for_agent.",
		)
	case rollout.Disruptive || !isAgentReady(p.VM):
		rollout.IsRecovering = isRunning && !rollout.Disruptive
		p.Builder.Wait = &plan.Wait{
			Target: p.ID, Expand: "instanceView", AfterCleanup: true, Check: checkAgent,
			Description: "the VM agent to report Ready; azure_rm_vm_info shows the boot with include_serial_log: true",
		}
	}
}

// isAgentReady reports whether the agent of vm has reported Ready since the VM's last operation ended. Azure keeps
// showing the report from before a stop or restart.
func isAgentReady(vm arm.Doc) bool {
	statuses := arm.GetArray(vm, "properties.instanceView.vmAgent.statuses")
	if len(statuses) == 0 || !arm.MatchesString(statuses[0], "displayStatus", "Ready") ||
		virtualmachine.GetPowerState(vm) != virtualmachine.Running || virtualmachine.GetRunningOperation(vm) != "" {
		return false
	}
	_, provisioning := arm.FindStatus(vm, "ProvisioningState/")
	operationEnd, operationErr := time.Parse(time.RFC3339, arm.GetString(provisioning, "time"))
	reportTime, reportErr := time.Parse(time.RFC3339, arm.GetString(statuses[0], "time"))
	return operationErr != nil || reportErr == nil && reportTime.After(operationEnd)
}

func checkAgent(vm arm.Doc) (isDone bool, diagnostics plan.Diagnostics) {
	state := virtualmachine.GetPowerState(vm)
	if (state == virtualmachine.Stopped || state == virtualmachine.Deallocated) &&
		virtualmachine.GetRunningOperation(vm) == "" {
		return true, plan.Diagnostics{Errors: []string{fmt.Sprintf("wait_for_agent: the VM is %s, so its agent "+
			"cannot report", state)}}
	}
	return isAgentReady(vm), diagnostics
}
