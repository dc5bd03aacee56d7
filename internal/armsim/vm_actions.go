package armsim

import (
	"net/http"
	"net/url"
)

func listVMActions() []action {
	isAllocated, isOff := requirePowerState(Running, Stopped), requirePowerState(Stopped, Deallocated)
	return bindActions(typeVM,
		action{name: "start", operation: StartVM, validate: rejectGeneralized, run: (*Server).startVM},
		action{name: "restart", operation: RestartVM, validate: requirePowerState(Running), run: restartVM},
		action{name: "powerOff", operation: PowerOffVM, validate: isAllocated, run: powerOffVM},
		action{name: "deallocate", handle: (*Server).handleDeallocate},
		action{name: "reapply", operation: UpdateVM, validate: rejectGeneralized, run: (*Server).applyModel},
		action{name: "redeploy", operation: UpdateVM, validate: isAllocated, run: redeployVM},
		action{name: "reimage", operation: UpdateVM, validate: isAllocated, run: reimageVM},
		action{name: "generalize", status: http.StatusOK, validate: isOff, run: generalizeVM},
		action{name: "simulateEviction", status: http.StatusNoContent, validate: requireSpot, run: (*Server).evictVM},
		action{name: "instanceView", method: http.MethodGet, handle: (*Server).getInstanceView},
		action{name: "vmSizes", method: http.MethodGet, handle: (*Server).listAvailableSizes},
	)
}

// StallVM puts the VM with the given id in the state Updating, as an extension that never reports does.
// It rejects every write and action until a deallocation, a deletion or FinishOperations ends that state.
func (s *Server) StallVM(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	vm := s.findResource(Qualify(id))
	if vm == nil || vm.runtime == nil {
		return newNotFound("ResourceNotFound", "The VM '%s' was not found.", id)
	}
	if err := vm.validateIdle(); err != nil {
		return err
	}
	vm.setProvisioningState("Updating")
	vm.updateETag()
	c := newCall(http.MethodPut, &url.URL{Path: vm.id.String(), RawQuery: "api-version=" + computeVersion}, nil, nil)
	s.beginOperation(c, UpdateVM, vm, http.StatusOK, nil).isStalled = true
	return nil
}

func requirePowerState(states ...string) func(*resource) error {
	return func(vm *resource) error {
		if containsFold(states, vm.runtime.power) {
			return nil
		}
		return newNotAllowed("The operation is not allowed on VM '%s' since the VM is %s.", vm.id.getName(),
			vm.runtime.power)
	}
}

func rejectGeneralized(vm *resource) error {
	if vm.runtime.osState == "generalized" {
		return newNotAllowed("The operation is not allowed on VM '%s' since the VM is generalized.", vm.id.getName())
	}
	return nil
}

func rejectEphemeral(vm *resource) error {
	if hasEphemeralOSDisk(vm.body) {
		return newNotAllowed(
			"Operation 'deallocate' is not supported for VMs or VM Scale Set instances using an ephemeral OS disk.",
		)
	}
	return nil
}

func requireSpot(vm *resource) error {
	if !isSpot(vm.body) {
		return newNotAllowed("Operation 'simulateEviction' is allowed only for Spot Virtual Machines")
	}
	return nil
}

func (s *Server) startVM(vm *resource) *Error {
	if !vm.isAllocated() {
		if failure := s.validateCapacity(vm.body); failure != nil {
			return failure
		}
		vm.runtime.runningSize = getString(vm.body, sizePath)
	}
	vm.runtime.power, vm.runtime.isHibernated = Running, false
	return nil
}

func restartVM(_ *Server, vm *resource) *Error {
	vm.runtime.restartCount++
	return nil
}

func powerOffVM(_ *Server, vm *resource) *Error {
	vm.runtime.power = Stopped
	return nil
}

func deallocateVM(_ *Server, vm *resource) *Error {
	vm.runtime.deallocationCount += selectValue(vm.isAllocated(), 1, 0)
	vm.runtime.power, vm.runtime.neverStarted, vm.runtime.isHibernated = Deallocated, false, false
	return nil
}

func redeployVM(s *Server, vm *resource) *Error {
	vm.runtime.power = Running
	return selectValue(hasEphemeralOSDisk(vm.body), reimageVM, restartVM)(s, vm)
}

func reimageVM(s *Server, vm *resource) *Error {
	vm.runtime.reimageCount++
	return restartVM(s, vm)
}

func generalizeVM(_ *Server, vm *resource) *Error {
	vm.runtime.osState = "generalized"
	return nil
}

func (s *Server) evictVM(vm *resource) *Error {
	if matchesString(vm.body, "properties.evictionPolicy", "Delete") {
		s.removeWithAttachments(vm)
		return nil
	}
	return deallocateVM(s, vm)
}
