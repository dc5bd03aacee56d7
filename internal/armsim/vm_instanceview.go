package armsim

import (
	"cmp"
	"strings"
	"time"
)

func (s *Server) getInstanceView(_ *call, vm *resource) (Response, error) {
	return respondOK(s.buildInstanceView(vm))
}

func newStatus(code, display string) Object {
	return Object{"code": code, "level": "Info", "displayStatus": display}
}

func newSucceededStatus(endTime time.Time) Object {
	return mergePatch(newStatus("ProvisioningState/succeeded", "Provisioning succeeded"),
		Object{"time": formatTimestamp(endTime)})
}

func newFailedStatus(code, message string) Object {
	return Object{
		"code": "ProvisioningState/failed/" + code, "level": "Error", "displayStatus": "Provisioning " +
			"failed", "message": message,
	}
}

// formatSeconds formats a time that a guest reports, which has no fraction.
func formatSeconds(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05-07:00") }

func (s *Server) buildInstanceView(vm *resource) Object {
	runtime := vm.runtime
	view := cloneObject(runtime.seededView)
	disks := []any{}
	for _, entry := range listDiskEntries(vm.body) {
		disks = append(disks, Object{"name": entry["name"], "statuses": []any{newSucceededStatus(runtime.changedAt)}})
	}
	view["disks"], view["statuses"] = disks, s.listStatuses(vm)
	setDefaults(view, Object{
		"hyperVGeneration":    cmp.Or(runtime.generation, "V1"),
		"platformFaultDomain": getValue(vm.body, "properties.platformFaultDomain"),
	})
	if getBool(vm.body, bootDiagnosticsEnabledPath) {
		view["bootDiagnostics"] = buildBootDiagnostics(vm.body)
	}
	switch {
	case !vm.isAllocated():
		deletePaths(view, "computerName", "osName", "osVersion", "vmAgent")
	case hasAgent(vm.body) && (runtime.seededView == nil || !runtime.agent.bootedAt.IsZero()):
		setDefaults(view, s.buildGuestView(vm))
	}
	return view
}

func hasAgent(vm Object) bool {
	return getValue(vm, linuxPath+".provisionVMAgent") != false &&
		getValue(vm, windowsPath+".provisionVMAgent") != false
}

// buildGuestView returns the part of the instance view of vm that comes from its agent.
func (s *Server) buildGuestView(vm *resource) Object {
	reportedAt := s.pollAgent(vm)
	if reportedAt.IsZero() {
		return Object{"vmAgent": Object{"vmAgentVersion": "Unknown", "statuses": []any{Object{
			"code": "ProvisioningState/Unavailable", "level": "Warning", "displayStatus": "Not Ready",
			"message": "VM status blob is found but not yet populated.", "time": formatSeconds(time.Now()),
		}}}}
	}
	ready := newStatus("ProvisioningState/succeeded", "Ready")
	ready["message"], ready["time"] = "Guest Agent is running", formatSeconds(reportedAt)
	view := Object{
		"computerName": getValue(vm.body, osProfilePath+".computerName"),
		"osName":       toKey(getString(vm.body, osDiskPath+".osType")), "osVersion": "1.0",
	}
	handlers := []any{}
	for _, extension := range s.listExtensions(vm) {
		extensionView := buildExtensionView(extension)
		view["extensions"] = append(getTyped[[]any](view, "extensions"), extensionView)
		handler := Object{"status": mergePatch(newStatus("ProvisioningState/succeeded", "Ready"),
			Object{"message": "Plugin enabled"})}
		copyPaths(handler, extensionView, "type", "typeHandlerVersion")
		handlers = append(handlers, handler)
	}
	view["vmAgent"] = Object{"vmAgentVersion": "2.11.1.4", "statuses": []any{ready}, "extensionHandlers": handlers}
	return view
}

func buildBootDiagnostics(vm Object) Object {
	if !hasValue(vm, bootDiagnosticsURIPath) {
		return Object{}
	}
	blob := strings.TrimSuffix(getString(vm, bootDiagnosticsURIPath), "/") + "/bootdiagnostics/" + getString(vm, "name")
	return Object{"consoleScreenshotBlobUri": blob + ".screenshot.bmp",
		"serialConsoleLogBlobUri": blob + ".serialconsole.log"}
}

// getProvisioningState returns the state that vm shows, with its failure. An extension that is in progress or has
// failed shows in the state of a running VM.
func (s *Server) getProvisioningState(vm *resource) (string, *Error) {
	state, failure := cmp.Or(getString(vm.body, "properties.provisioningState"), "Succeeded"), vm.runtime.failure
	if state != "Succeeded" || vm.runtime.power != Running {
		return state, failure
	}
	for _, extension := range s.listExtensions(vm) {
		switch {
		case extension.activeOperation != nil:
			return "Updating", nil
		case extension.guestResult.failure != nil:
			state, failure = "Failed", extension.guestResult.failure
		}
	}
	return state, failure
}

var transitions = map[Operation]string{StartVM: "starting", PowerOffVM: "stopping", DeallocateVM: "deallocating"}

func (s *Server) listStatuses(vm *resource) []any {
	runtime := vm.runtime
	var statuses []any
	if runtime.osState != "" {
		statuses = append(statuses, newStatus("OSState/"+runtime.osState, "VM "+runtime.osState))
	}
	state, failure := s.getProvisioningState(vm)
	provisioning := newStatus("ProvisioningState/"+toKey(state), state)
	switch state {
	case "Succeeded":
		provisioning = newSucceededStatus(runtime.changedAt)
	case "Failed":
		failure = cmp.Or(failure, newConflict("InternalExecutionError", "An internal execution error occurred."))
		provisioning = newFailedStatus(failure.Code, failure.Message)
		provisioning["time"] = formatTimestamp(runtime.changedAt)
	}
	power := runtime.power
	if vm.activeOperation != nil {
		power = cmp.Or(transitions[vm.activeOperation.name], power)
	}
	statuses = append(statuses, provisioning, newStatus("PowerState/"+power, "VM "+power))
	if runtime.isHibernated {
		statuses = append(statuses, newStatus("HibernationState/Hibernated", "VM hibernated"))
	}
	return statuses
}
