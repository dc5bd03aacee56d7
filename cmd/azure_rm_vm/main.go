// Command azure_rm_vm is the binary of all the Ansible modules. It reads an args file and writes one JSON result.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/recovery"
	"azure_rm_vm/module"
	"azure_rm_vm/result"
)

// version is set by the build.
var version = "dev"

const usage = `azure_rm_vm is the binary of Ansible modules that manage Azure VMs and their resources.
Ansible runs it: put it in library/ next to your playbook, with a link or a copy
for each other module, such as azure_rm_vm_info.

  azure_rm_vm ARGS_FILE    run the task in a JSON file, as Ansible does
  azure_rm_vm --version    print the version

Its options: ansible-doc azure_go.compute.azure_rm_vm
`

func main() {
	switch arguments := os.Args[1:]; {
	case len(arguments) != 1:
		fmt.Print(usage)
		os.Exit(2)
	case arguments[0] == "--help" || arguments[0] == "-h":
		fmt.Print(usage)
	case arguments[0] == "--version":
		fmt.Println(module.BinaryName, version)
	default:
		stopSignals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
		if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
			stopSignals = append(stopSignals, syscall.SIGHUP)
		}
		ctx, _ := signal.NotifyContext(context.Background(), stopSignals...)
		// A write to a closed stdout returns an error instead of killing the process, which may have a VM to restart.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		os.Exit(writeResult(os.Stdout, func(masker *result.Masker) (map[string]any, error) {
			task, err := args.Read(arguments[0])
			if err != nil {
				return nil, err
			}
			if task.Internal["_ansible_azure_rm_vm_progress"] != true || task.NoLog {
				return module.Run(ctx, task, version, masker, nil)
			}
			reportProgress, stopProgress := masker.StartProgress(os.Stdout)
			defer stopProgress()
			return module.Run(ctx, task, version, masker, reportProgress)
		}))
	}
}

// writeResult writes exactly one result to out, even if run fails or panics, and returns the exit code.
func writeResult(out io.Writer, run func(*result.Masker) (map[string]any, error)) int {
	var masker result.Masker
	failed := true
	err := recovery.CatchPanic(func() error {
		fields, err := run(&masker)
		if err != nil {
			return err
		}
		failed = fields["failed"] == true
		return masker.Write(out, fields)
	})
	if err != nil {
		// If this cannot be written either, the output is closed.
		_ = masker.Write(out, result.NewFailure(err))
	}
	if failed || err != nil {
		return 1
	}
	return 0
}
