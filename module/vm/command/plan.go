package command

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// maxRunCommands is Azure's limit for one VM, finished commands included.
const maxRunCommands = 25

// A Reconciler runs the script of Task on the VM Task.ID.
type Reconciler struct {
	Task resource.Task
	// Name is the run command's name, from NewName. StartTime is the time of the task.
	Name      string
	StartTime time.Time
	// MaskText hides the task's secrets in the script's output.
	MaskText func(text string) string
}

// An Attempt has no data of the module's own.
type Attempt = reconcile.Attempt[struct{}]

// ListPrefetchRequests returns the list of the VM's run commands.
func (r *Reconciler) ListPrefetchRequests() []cache.Request {
	return []cache.Request{cache.NewListRequest(r.getCommandID().GetListPath())}
}

// ListReadBackRequests returns nothing, because the wait has read the result.
func (r *Reconciler) ListReadBackRequests(*cache.Reader, *Attempt) []cache.Request { return nil }

func (r *Reconciler) getCommandID() arm.ID { return r.Task.ID.Child(arm.RunCommand, r.Name) }

// BuildPlan returns the plan that creates the run command, waits for its result and deletes it.
func (r *Reconciler) BuildPlan(reader *cache.Reader, _ *Attempt) (plan.Plan, struct{}) {
	p := resource.NewPlanner(reader, r.Task)
	vm := reader.RequireResourceWithStatus(p.ID)
	switch {
	case vm != nil:
		validateVM(p, vm)
	case reader.IsMissing(p.ID):
		p.ReportMissingDependency("%s was not found in resource group %s of subscription %s. "+
			"Create it first, or correct the task.", p.ID.FormatLabel(), p.ID.Group, p.ID.Subscription)
	default:
		return plan.Plan{}, struct{}{}
	}
	id, label := r.getCommandID(), p.ID.FormatLabel()
	existing := reader.RequireList(id.GetListPath())
	deletions := r.planOrphanDeletions(p, existing)
	cleanup := plan.CleanupStep{
		Action: plan.Delete, Target: id.String(), Summary: "delete the run command from " + label,
		FailureHint: "the script may have run, and a later task deletes the run command",
	}
	// After a conflict, the command may exist already, and the script must not run again.
	if !slices.ContainsFunc(existing, id.Equal) {
		creation := p.Builder.AddStep(r.buildCreateStep(vm))
		cleanup.Trigger = creation.Key()
		if len(existing) >= maxRunCommands {
			creation.AddDependencies(deletions...)
		}
		if len(existing)-len(deletions) >= maxRunCommands {
			p.Builder.AddError("%s has %d run commands, which is Azure's limit. Wait for the tasks that use them, "+
				"or delete some with az vm run-command delete.", label, len(existing))
		}
	}
	p.Builder.AddCleanupStep(cleanup)
	p.Builder.Wait = &plan.Wait{Target: id, Expand: "instanceView", Description: "the script on " + label,
		Check: checkResult}
	return p.Builder.BuildPlan(), struct{}{}
}

func isLinux(vm arm.Doc) bool {
	return arm.MatchesString(vm, virtualmachine.OSDiskPath+".osType", "Linux")
}

func validateVM(p *resource.Planner, vm arm.Doc) {
	switch state := virtualmachine.GetPowerState(vm); {
	case state == "" || state == virtualmachine.Running:
	case virtualmachine.GetRunningOperation(vm) != "":
		p.Builder.BlockingOperation = virtualmachine.GetRunningOperation(vm)
	default:
		p.Builder.AddError("The VM is %s, and a script needs a running VM. Start it first, with started: true in "+
			"azure_rm_vm.", state)
	}
	if !virtualmachine.AllowsExtensions(vm) {
		p.Builder.AddError("The VM cannot run a script, because its provision_vm_agent or " +
			"allow_extension_operations is false.")
	}
	// The Linux handler changes the user with sudo, which drops the environment.
	hasParameters := len(p.Values.GetMap("parameters"))+len(p.Values.GetMap("protected_parameters")) > 0
	if user := p.Values.GetString("run_as_user"); user != "" && hasParameters && isLinux(vm) {
		p.Builder.AddError("run_as_user: on Linux, Azure passes no parameters to a script that runs as another user. "+
			"Omit run_as_user, and call runuser -u %s -- COMMAND in the script.", user)
	}
}

func (r *Reconciler) buildCreateStep(vm arm.Doc) plan.Step {
	values := r.Task.Values
	script := strings.TrimPrefix(values.GetString("script"), "\ufeff")
	if isLinux(vm) {
		script = strings.ReplaceAll(script, "\r\n", "\n")
	}
	step := plan.Step{
		Action: plan.Create, Target: r.getCommandID().String(), AtMostOnce: true,
		Summary: "send the script to " + r.Task.ID.FormatLabel(),
	}
	for path, value := range map[string]any{
		"location":                       arm.Get(vm, "location"),
		"properties.source.script":       script,
		"properties.parameters":          encodeParameters(values.GetMap("parameters")),
		"properties.protectedParameters": encodeParameters(values.GetMap("protected_parameters")),
		"properties.runAsUser":           values["run_as_user"],
		"properties.runAsPassword":       values["run_as_password"],
		timeoutPath:                      cmp.Or(values.GetInt("script_timeout"), int(GetTimeout(values).Seconds())),
	} {
		step.SetField(arm.ParsePath(path), value)
	}
	return step
}
