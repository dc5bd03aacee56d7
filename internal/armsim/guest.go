package armsim

import (
	"slices"
	"strings"
	"time"
)

// The operations inside a VM. StartAgent is the delay between a boot and the agent's first report; its Polls count
// reads of the instance view.
const (
	StartAgent       Operation = "StartAgent"
	WriteExtension   Operation = "WriteExtension"
	DeleteExtension  Operation = "DeleteExtension"
	WriteRunCommand  Operation = "WriteRunCommand"
	DeleteRunCommand Operation = "DeleteRunCommand"
)

// Guest describes the behaviour inside VMs. The simulator never executes a script or an extension.
type Guest struct {
	// VM is the name of the VM that it applies to. If it is empty, it applies to every VM.
	VM string `yaml:"vm"`
	// Scripts holds the outcomes of run commands. The first match wins; the default is exit code 0 and no output.
	Scripts []ScriptOutcome `yaml:"scripts"`
	// ExtensionErrors holds the handler's error message for each extension name or type that fails.
	ExtensionErrors map[string]string `yaml:"extension_errors"`
	// IsAgentDown stops the agent's reports, which fails extensions and run commands.
	IsAgentDown bool `yaml:"agent_down"`
	// SerialLog replaces the default serial log. An empty string means that the blob does not exist yet.
	SerialLog *string `yaml:"serial_log"`
}

// AddGuest adds guest to the settings. It takes precedence over those added earlier.
func (s *Server) AddGuest(guest Guest) {
	s.Configure(func(settings *Settings) { settings.Guests = append(settings.Guests, guest) })
}

// listGuests returns the settings that apply to vm, newest first.
func (s *Server) listGuests(vm *resource) []Guest {
	var guests []Guest
	for _, guest := range slices.Backward(s.settings.Guests) {
		if guest.VM == "" || strings.EqualFold(guest.VM, vm.id.getName()) {
			guests = append(guests, guest)
		}
	}
	return guests
}

func (s *Server) isAgentDown(vm *resource) bool {
	return slices.ContainsFunc(s.listGuests(vm), func(guest Guest) bool { return guest.IsAgentDown })
}

// agentState is the progress of a VM's agent since the last boot. The zero value is an agent that reports.
type agentState struct {
	// boot identifies the last boot: the VM's power state and counters when its last operation ended.
	boot bootKey
	// isStarting is true from a boot until the first report after it.
	isStarting bool
	bootedAt   time.Time
	readCount  int
	// staleReportAt is the time of the last report before the boot, or zero if deallocation discarded it.
	staleReportAt time.Time
}

type bootKey struct {
	power                           string
	restartCount, deallocationCount int
}

// updateAgent restarts the agent of vm if op, which has just ended, booted or stopped the VM.
func (s *Server) updateAgent(vm *resource, op *operation) {
	runtime, agent := vm.runtime, &vm.runtime.agent
	boot := bootKey{runtime.power, runtime.restartCount, runtime.deallocationCount}
	if boot == agent.boot {
		return
	}
	next := agentState{boot: boot, bootedAt: op.end, staleReportAt: agent.staleReportAt}
	switch {
	case op.name == CreateVM || agent.boot.power == Deallocated || boot.deallocationCount != agent.boot.deallocationCount:
		next.staleReportAt = time.Time{}
	case !agent.isStarting:
		next.staleReportAt = op.start
	}
	delay := s.settings.Timings[StartAgent]
	next.isStarting = delay.Duration > 0 || delay.Polls > 0 || boot.power != Running
	*agent = next
	deletePaths(runtime.seededView, "vmAgent")
}

// pollAgent counts one read of the instance view of vm, and returns the time of the agent's last report, or zero.
func (s *Server) pollAgent(vm *resource) time.Time {
	agent, delay := &vm.runtime.agent, s.settings.Timings[StartAgent]
	if vm.activeOperation != nil && vm.activeOperation.name == CreateVM {
		return time.Time{}
	}
	if agent.isStarting && vm.runtime.power == Running && vm.activeOperation == nil && !s.isAgentDown(vm) {
		agent.readCount++
		hasElapsed := time.Since(agent.bootedAt) >= s.settings.scaleDuration(delay.Duration)
		agent.isStarting = !hasElapsed || agent.readCount <= delay.Polls
	}
	switch {
	case agent.isStarting:
		return agent.staleReportAt
	case s.isAgentDown(vm):
		return time.Time{}
	}
	// Reports have a resolution of one second. Using the first one after the last operation keeps reads repeatable.
	return vm.runtime.changedAt.Add(time.Second)
}

// validateGuestOperation rejects a write or delete of an extension or run command that vm cannot execute.
func validateGuestOperation(vm *resource) error {
	switch {
	case vm.activeOperation != nil:
		return vm.validateIdle()
	case vm.runtime.power != Running:
		return newNotAllowed("Cannot modify extensions in the VM when the VM is not running.")
	case getValue(vm.body, osProfilePath+".allowExtensionOperations") == false:
		return newNotAllowed("This operation cannot be performed when extension operations are disallowed. " +
			"To allow, please ensure VM Agent is installed on the VM and the osProfile.allowExtensionOperations " +
			"property is true.")
	}
	return nil
}

func validateGuestDelete(s *Server, _ *call, r *resource) error {
	return validateGuestOperation(s.findParent(r.id))
}

func (s *Server) findParent(id resourceID) *resource { return s.findResource(id.getParent().String()) }

// validateGuestWrite applies the rules that extensions and run commands share.
func validateGuestWrite(w *write) error {
	vm := w.server.findParent(w.id)
	if w.getLocation() != vm.getLocation() {
		return newNotFound("NotFound", "The entity was not found in this Azure location.")
	}
	deletePaths(w.body, "properties.instanceView")
	return validateGuestOperation(vm)
}

// contactAgent returns the failure of an operation that needs the agent of vm. Such an operation outlasts its start.
func (s *Server) contactAgent(vm *resource) *Error {
	if s.isAgentDown(vm) {
		return newConflict("VMAgentStatusCommunicationError",
			"VM '%s' has not reported status for VM agent or extensions. "+
				"Verify that the OS is up and healthy, the VM has a running VM agent, and that it can establish outbound "+
				"connections to Azure storage.", vm.id.getName())
	}
	vm.runtime.agent.isStarting = false
	return nil
}
