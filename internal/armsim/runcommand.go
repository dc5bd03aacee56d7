package armsim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	typeRunCommand = typeVM + "/runCommands"
	// maxRunCommands is the limit for one VM, finished commands included.
	maxRunCommands = 25
	// maxOutputBytes is how much of the end of each stream the instance view holds.
	maxOutputBytes = 4096
)

// ScriptOutcome is the result of the run commands whose script contains a substring.
type ScriptOutcome struct {
	// Contains is the substring. If it is empty, every script matches.
	Contains string `yaml:"contains"`
	ExitCode int    `yaml:"rc"`
	Stdout   string `yaml:"stdout"`
	Stderr   string `yaml:"stderr"`
	TimedOut bool   `yaml:"timed_out"`
}

// ScriptRun records one execution of a run command.
type ScriptRun struct {
	VM, Script, User, Password string
	TimeoutSeconds             int
	// Parameters holds what the script receives, protected parameters included.
	Parameters map[string]string
}

// ListScriptRuns returns every execution so far, in order.
func (s *Server) ListScriptRuns() []ScriptRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.scriptRuns)
}

// newRunCommandKind assumes the worst case where Azure's behaviour is not established: every PUT runs the script.
func newRunCommandKind() *kind {
	return &kind{
		name:                 typeRunCommand,
		newestVersion:        computeVersion,
		createState:          "Creating",
		ignoresPreconditions: true,
		createOperation:      WriteRunCommand,
		updateOperation:      WriteRunCommand,
		deleteOperation:      DeleteRunCommand,
		prepare:              prepareRunCommand,
		render:               renderRunCommand,
		validateDelete:       validateGuestDelete,
		isDeletePreemptive:   true,
	}
}

func prepareRunCommand(w *write) error {
	if err := validateGuestWrite(w); err != nil {
		return err
	}
	s, vm := w.server, w.server.findParent(w.id)
	switch {
	case !hasValue(w.body, "properties.source"):
		return newMissingParameter("source")
	case !w.isUpdate() && len(s.lists[vm.id.toKey()+"/runcommands"]) >= maxRunCommands:
		return newBadRequest("BadRequest", "The maximum number of allowed Managed Run Commands is %d.", maxRunCommands)
	}
	setDefaults(w.body, Object{"properties.timeoutInSeconds": 0, "properties.asyncExecution": false})
	run, result := newScriptRun(vm, getObject(w.body, "properties")), &w.resource.guestResult
	w.addEffect(func() {
		result.instanceView = Object{"executionState": "Pending", "exitCode": 0.0}
		if !s.isAgentDown(vm) {
			s.scriptRuns = append(s.scriptRuns, run)
			mergePatch(result.instanceView, Object{"executionState": "Running", "startTime": formatSeconds(time.Now())})
		}
	})
	w.onComplete = func(failure *Error) *Error {
		failure = cmp.Or(failure, s.contactAgent(vm))
		if failure != nil {
			return failure
		}
		outcome := s.findScriptOutcome(vm, run.Script)
		mergePatch(result.instanceView, outcome.buildInstanceView())
		if getBool(w.body, "properties.treatFailureAsDeploymentFailure") &&
			(outcome.ExitCode != 0 || outcome.TimedOut) {
			return newConflict("VMExtensionProvisioningError",
				"VM has reported a failure when processing extension '%s'.", w.id.getName())
		}
		return nil
	}
	return nil
}

// newScriptRun returns what a script on vm receives. The Linux handler passes parameters as environment variables,
// skips empty ones, and changes the user with sudo, which drops them all.
func newScriptRun(vm *resource, properties Object) ScriptRun {
	run := ScriptRun{
		VM: vm.id.getName(), Script: getString(properties, "source.script"), Parameters: map[string]string{},
		User: getString(properties, "runAsUser"), Password: getString(properties, "runAsPassword"),
		TimeoutSeconds: getInt(properties, "timeoutInSeconds"),
	}
	for _, parameter := range slices.Concat(getObjects(properties, "parameters"),
		getObjects(properties, "protectedParameters")) {
		if value := getString(parameter, "value"); isWindows(vm.body) || run.User == "" && value != "" {
			run.Parameters[getString(parameter, "name")] = value
		}
	}
	return run
}

func (s *Server) findScriptOutcome(vm *resource, script string) ScriptOutcome {
	for _, guest := range s.listGuests(vm) {
		for _, outcome := range guest.Scripts {
			if strings.Contains(script, outcome.Contains) {
				return outcome
			}
		}
	}
	return ScriptOutcome{}
}

func (o ScriptOutcome) buildInstanceView() Object {
	state, message := "Succeeded", "Execution completed"
	switch {
	case o.TimedOut:
		state, message = "TimedOut", "Execution timed out"
	case o.ExitCode != 0:
		state = "Failed"
		message = fmt.Sprint("Execution failed: failed to execute command: command terminated with exit status=",
			o.ExitCode)
	}
	truncate := func(output string) string { return output[max(0, len(output)-maxOutputBytes):] }
	return Object{
		"executionState": state, "executionMessage": message, "exitCode": float64(o.ExitCode),
		"output": truncate(o.Stdout), "error": truncate(o.Stderr), "endTime": formatSeconds(time.Now()),
	}
}

func renderRunCommand(_ *Server, c *call, r *resource, body Object) {
	deletePaths(body, "properties.protectedParameters", "properties.runAsPassword")
	switch {
	case !c.hasExpand("instanceView"):
		deletePaths(body, "properties.instanceView")
	case r.guestResult.instanceView != nil: // otherwise it was seeded
		setValue(body, "properties.instanceView", cloneObject(r.guestResult.instanceView))
	}
}
