package vm

import (
	"context"
	"fmt"
	"slices"
	"time"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/module/vm/command"
	"azure_rm_vm/result"
)

// NewCommandModule returns azure_rm_vm_command.
func NewCommandModule() *framework.Module {
	vmOptions := command.ListOptions()
	fleetOption := newFleetOption(
		vmOptions,
		"Up to 5,000 VMs. Each entry has a task's options, over the task's own as "+
			"defaults, or is just a VM's name or ID. One failure does not stop the others.",
	)
	return &framework.Module{
		Name: "azure_rm_vm_command", Docs: newCommandDocs(), DeletableTypes: []string{arm.RunCommand},
		Layout: result.Layout{EntriesKey: fleetName}, MaxEntries: maxFleetSize,
		Options: slices.Concat(vmOptions, []option.Option{fleetOption, {
			Name: "max_parallel", Type: args.Int, Help: "How many VMs of a fleet run the script at once. If " +
				"omitted, up to 500 do.",
		}}),
		RunTask: func(ctx context.Context, invocation *framework.Invocation) (map[string]any, error) {
			return runCommandTask(ctx, invocation, vmOptions)
		},
	}
}

func runCommandTask(ctx context.Context, invocation *framework.Invocation, vmOptions []option.Option) (map[string]any,
	error) {
	tasks, err := parseTasks(invocation.Values, invocation.Task.CheckMode, vmOptions)
	isFleet := invocation.Values.Has(fleetName)
	for index := 0; index < len(tasks) && err == nil; index++ {
		err = command.ValidateTask(tasks[index].Values)
		if err != nil && isFleet {
			err = fmt.Errorf("%s[%d].%w", fleetName, index, err)
		}
	}
	if err == nil && len(tasks) > 0 {
		err = invocation.Connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	startTime := time.Now()
	targets := make([]reconcile.Target[struct{}], len(tasks))
	for index, task := range tasks {
		task.ID = invocation.ResolveSubscription(task.ID)
		targets[index] = reconcile.Target[struct{}]{
			ID: task.ID, Timeout: command.GetTimeout(task.Values), Reconciler: &command.Reconciler{
				Task:      task,
				Name:      command.NewName(startTime),
				StartTime: startTime,
				MaskText:  invocation.Masker.MaskText,
			},
		}
	}
	return invocation.Reconcile(ctx, targets, isFleet)
}

func newCommandDocs() framework.Docs {
	const oneVM = "for one VM"
	return framework.Docs{
		Summary: "Run a script on Azure virtual machines without SSH, WinRM or a public address",
		Description: []string{
			"Runs the script through the VM agent, as a managed run command that it deletes afterwards. " +
				"The task always reports a change, and fails unless the exit code is 0.",
			"The script is never sent twice. Check mode runs nothing, and returns `rc` 0 with no output.",
		},
		Returns: []framework.ReturnValue{
			{Name: "rc", Type: "int", When: oneVM, Help: "The exit code, or null if the script reported none."},
			{Name: "stdout", Type: "str", When: oneVM,
				Help: "The last 4,096 bytes of standard output, without the final line break."},
			{Name: "stderr", Type: "str", When: oneVM, Help: "The same for standard error."},
			{Name: "stdout_lines", Type: "list", When: oneVM, Help: "The lines of `stdout`."},
			{Name: "stderr_lines", Type: "list", When: oneVM, Help: "The lines of `stderr`."},
			{Name: "stdout_truncated", Type: "bool", When: oneVM, Help: "Whether `stdout` reached Azure's limit."},
			{Name: "stderr_truncated", Type: "bool", When: oneVM, Help: "Whether `stderr` reached Azure's limit."},
			{Name: "actions", Type: "list", When: oneVM,
				Help: "One line for each step that was done, or in check mode would be."},
			{
				Name: "vms",
				Type: "list",
				When: "for a fleet",
				Help: "One result for each entry, in order, with its `name`.",
			},
		},
	}
}
