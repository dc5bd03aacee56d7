// Command armsim runs a command against a temporary simulated Azure cloud, so that a playbook can be tested
// without a subscription.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"azure_rm_vm/internal/armsim"
)

// The exit codes of armsim itself, which are those of env(1).
const (
	exitFailed   = 125
	exitNotFound = 127
	exitSignal   = 128
)

func main() { os.Exit(runMain(os.Args[1:], os.Stdout, os.Stderr)) }

// runMain returns the exit code for the command line in arguments.
func runMain(arguments []string, stdout, stderr io.Writer) int {
	opts, err := parseOptions(arguments, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil {
		return exitFailed
	}
	exitCode, err := runSimulator(opts, stdout, stderr)
	if err == nil {
		return exitCode
	}
	_, _ = fmt.Fprintln(stderr, "armsim:", err)
	if errors.Is(err, exec.ErrNotFound) {
		return exitNotFound
	}
	return exitFailed
}

// runSimulator runs opts.command against a new simulator, and returns the command's exit code.
func runSimulator(opts options, stdout, stderr io.Writer) (exitCode int, err error) {
	sim, err := armsim.Start(opts.applySettings)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, sim.Close()) }()
	if err := seedSimulator(sim, opts.groups, opts.seedFiles); err != nil {
		return 0, err
	}
	injections := make([]*armsim.Injection, len(opts.faults))
	for i, fault := range opts.faults {
		injections[i] = sim.Inject(fault.Fault)
	}
	if opts.logRequests {
		sim.After(func(request armsim.Request) {
			_, _ = fmt.Fprintln(stderr, "armsim:", request.Status, request, request.Code)
		})
	}
	// An empty configuration directory hides the caller's Azure CLI login.
	cliDirectory, err := os.MkdirTemp("", "armsim-cli-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(cliDirectory)) }()

	command := exec.Command(opts.command[0], opts.command[1:]...)
	command.Env = buildEnvironment(os.Environ(), sim, cliDirectory)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, stdout, stderr
	exitCode, err = runCommand(command)
	for _, request := range sim.Unrouted() {
		_, _ = fmt.Fprintln(stderr, "armsim: not simulated:", request)
	}
	for i, injection := range injections {
		if injection.Hits() == 0 {
			_, _ = fmt.Fprintf(stderr, "armsim: --fail %s matched no request; --log prints them\n",
				opts.faults[i].flagValue)
		}
	}
	return exitCode, err
}

// runCommand runs command, forwards signals to it, and returns its exit code as a shell does.
func runCommand(command *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := command.Start(); err != nil {
		return 0, err
	}
	go func() {
		for received := range signals {
			_ = command.Process.Signal(received) // the process may have exited
		}
	}()
	if err := command.Wait(); command.ProcessState == nil {
		return 0, err
	}
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitSignal + int(status.Signal()), nil
	}
	return command.ProcessState.ExitCode(), nil
}
