package power

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
)

const (
	purposeTag   plan.Purpose = "set power restore tag"
	purposeUntag plan.Purpose = "remove power restore tag"
)

// A restoreTag is the value of resource.PowerRestoreTag: STATE:TASK[:SIZE[:CONTROLLER]]. It is stored data.
type restoreTag struct {
	value string
	// state is the power state to restore, and taskHash identifies the task that deallocated the VM.
	state, taskHash string
	// size and controller are what the VM last ran with, if the task changes them.
	size, controller string
}

func parseRestoreTag(value string) restoreTag {
	fields := append(strings.Split(value, ":"), "", "", "")
	return restoreTag{value, fields[0], fields[1], fields[2], fields[3]}
}

// hashTask returns the hash of the task. Its input is the bytes that encoding/json v1 writes.
func (p *planner) hashTask() string {
	encoded, err := json.Marshal(p.DescribeTask())
	if err != nil {
		p.Builder.AddError("the task's options cannot be encoded: %s", err)
	}
	return fmt.Sprintf("%.6x", sha256.Sum256(encoded))
}

// readRestoreTag decides whether the plan completes an earlier cycle. A VM that is no longer
// deallocated is in a state that someone chose. Any task restarts a VM that was left deallocated
// and had been running, unless it asks for another state; only the same task restores a stopped one.
func (p *planner) readRestoreTag() {
	p.tag, p.originState = parseRestoreTag(arm.GetTag(p.VM, resource.PowerRestoreTag)), p.currentState
	if p.currentState != deallocated || p.tag.state != running && p.tag.state != stopped ||
		virtualmachine.IsGeneralized(p.VM) {
		return
	}
	p.resumes = !p.Intent.Generalize &&
		(p.tag.state == running && p.Intent.State != stopped || p.tag.taskHash == p.hashTask())
	if p.resumes {
		p.originState = p.tag.state
	}
}

// newTagStep returns the step that records the state to restore, and makes that the planner's tag.
func (p *planner) newTagStep() plan.Step {
	fields := []string{p.desiredState, p.hashTask()}
	if size := arm.GetString(p.VM, virtualmachine.SizePath); p.isResized() && size != "" {
		fields = append(fields, size)
		if p.Builder.FindStep(plan.Update, p.VMID).FindChange(virtualmachine.DiskControllerPath) != nil {
			fields = append(fields, cmp.Or(arm.GetString(p.VM, virtualmachine.DiskControllerPath), "SCSI"))
		}
	}
	p.tag = parseRestoreTag(strings.Join(fields, ":"))
	step := plan.Step{
		Action: plan.Tag, Target: p.VMID.String(), Purpose: purposeTag,
		Summary: "tag " + p.VMID.FormatLabel() + " to be " + p.desiredState + " after the change",
	}
	step.SetField(arm.NewTagPath(resource.PowerRestoreTag), p.tag.value)
	return step
}

// newUntagStep returns the step that removes the planner's tag, which it then forgets.
func (p *planner) newUntagStep() plan.Step {
	step := plan.Step{
		Action:  plan.Tag,
		Target:  p.VMID.String(),
		Purpose: purposeUntag,
		Summary: "remove " + resource.PowerRestoreTag + " from " + p.VMID.FormatLabel(),
	}
	step.RemoveTag(arm.Doc{"tags": arm.Doc{resource.PowerRestoreTag: p.tag.value}}, resource.PowerRestoreTag)
	p.tag = restoreTag{}
	return step
}

// removeObsoleteTag removes a tag that no task is to act on. Left in place, it
// would start the VM after someone has deallocated it on purpose.
func (p *planner) removeObsoleteTag(finalState string) {
	isPending := (finalState == deallocated || p.isStateUnknown()) && p.Intent.State == ""
	if p.tag.value == "" || isPending {
		return
	}
	if p.tag.state == stopped && finalState == running && !p.Intent.isExplicit() {
		p.Builder.AddWarning("An unfinished run was to leave %s stopped, but it is running and stays so. "+
			"Set started: false to stop it.", p.VMID.FormatLabel())
	}
	p.Builder.AddFinalStep(p.newUntagStep())
}
