package armsim

import (
	"cmp"
	"reflect"
	"regexp"
	"strings"
)

const (
	typeExtension         = typeVM + "/extensions"
	protectedSettingsPath = "properties.protectedSettings"
	handlerVersionPath    = "properties.typeHandlerVersion"
)

// ExtensionID returns the ID of a VM's extension in the default subscription.
func ExtensionID(group, vm, name string) string { return VMID(group, vm) + "/extensions/" + name }

// guestResult is what the agent reported for an extension or a run command.
type guestResult struct {
	// runCount is how often the handler was invoked.
	runCount int
	failure  *Error
	// instanceView is the result of a run command.
	instanceView Object
}

// newExtensionKind assumes the worst case where Azure's behaviour is not established: a PUT drops omitted protected
// settings, a PATCH merges settings, and an unchanged configuration does not run again, even after a failure.
func newExtensionKind() *kind {
	return &kind{
		name: typeExtension, newestVersion: computeVersion, createState: "Creating", ignoresPreconditions: true,
		createOperation: WriteExtension, updateOperation: WriteExtension, deleteOperation: DeleteExtension,
		prepare: prepareExtension, render: renderExtension, validateDelete: validateGuestDelete,
	}
}

func getHandlerName(extension Object) string {
	return getString(extension, "properties.publisher") + "." + getString(extension, "properties.type")
}

var handlerVersionPattern = regexp.MustCompile(`^\d+\.\d+$`)

func prepareExtension(w *write) error {
	if err := validateGuestWrite(w); err != nil {
		return err
	}
	for _, name := range []string{"publisher", "type"} {
		if getString(w.body, "properties."+name) == "" {
			return newMissingParameter(name)
		}
		if w.hasChanged("properties." + name) {
			return newChangeNotAllowed(name)
		}
	}
	if !handlerVersionPattern.MatchString(getString(w.body, handlerVersionPath)) {
		return newInvalidValue("typeHandlerVersion")
	}
	if hasValue(w.body, protectedSettingsPath) && hasValue(w.body, "properties.protectedSettingsFromKeyVault") {
		return newInvalidValue("protectedSettingsFromKeyVault")
	}
	vm := w.server.findParent(w.id)
	for _, other := range w.server.listExtensions(vm) {
		if other != w.resource && strings.EqualFold(getHandlerName(other.body), getHandlerName(w.body)) {
			return newBadRequest("BadRequest", "Multiple VMExtensions per handler not supported for OS type '%s'. "+
				"VMExtension '%s' with handler '%s' already added or specified in input.",
				getString(vm.body, osDiskPath+".osType"), other.id.getName(), getHandlerName(other.body))
		}
	}
	setDefaults(w.body, Object{"properties.autoUpgradeMinorVersion": false})
	isUnchanged := w.isUpdate() && hasSameConfiguration(w.current, w.body)
	w.addEffect(vm.updateETag)
	w.onComplete = func(failure *Error) *Error {
		result := &w.resource.guestResult
		if failure != nil || !isUnchanged {
			result.failure = cmp.Or(failure, w.server.contactAgent(vm), w.server.findExtensionFailure(vm, w.body))
			result.runCount++
		}
		return result.failure
	}
	return nil
}

func hasSameConfiguration(current, next Object) bool {
	for _, path := range []string{"properties.settings", protectedSettingsPath, handlerVersionPath,
		"properties.forceUpdateTag"} {
		if !reflect.DeepEqual(getValue(current, path), getValue(next, path)) {
			return false
		}
	}
	return true
}

// findExtensionFailure returns the failure that the Guests setting gives extension on vm, or nil.
func (s *Server) findExtensionFailure(vm *resource, extension Object) *Error {
	name, handlerType := getString(extension, "name"), getString(extension, "properties.type")
	for _, guest := range s.listGuests(vm) {
		for key, message := range guest.ExtensionErrors {
			if containsFold([]string{name, handlerType}, key) {
				return newConflict("VMExtensionProvisioningError",
					"VM has reported a failure when processing extension '%s' "+
						"(publisher '%s' and type '%s'). Error message: \"%s\".",
					name, getString(extension, "properties.publisher"), handlerType, message)
			}
		}
	}
	return nil
}

func (s *Server) listExtensions(vm *resource) []*resource {
	var extensions []*resource
	for _, key := range s.lists[vm.id.toKey()+"/extensions"] {
		extensions = append(extensions, s.resources[key])
	}
	return extensions
}

func renderExtension(_ *Server, c *call, r *resource, body Object) {
	deletePaths(body, protectedSettingsPath)
	if c.hasExpand("instanceView") {
		setValue(body, "properties.instanceView", buildExtensionView(r))
	}
}

// buildExtensionView returns the instance view of extension, whose installed version is newer than the requested one.
func buildExtensionView(extension *resource) Object {
	status := mergePatch(newStatus("ProvisioningState/succeeded", "Provisioning succeeded"),
		Object{"message": "Enable succeeded."})
	switch failure := extension.guestResult.failure; {
	case extension.activeOperation != nil:
		status = newStatus("ProvisioningState/transitioning", "Transitioning")
	case failure != nil:
		status = newFailedStatus("1", failure.Message)
	}
	return Object{
		"name": extension.id.getName(), "type": getHandlerName(extension.body),
		"typeHandlerVersion": getString(extension.body, handlerVersionPath) + ".21", "statuses": []any{status},
	}
}

// ExtensionState is what Azure never returns about an extension.
type ExtensionState struct {
	// RunCount is how often its handler was invoked.
	RunCount          int
	ProtectedSettings Object
}

// GetExtensionState returns the state of the extension with the given id, or the zero value if there is none.
func (s *Server) GetExtensionState(id string) ExtensionState {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.findResource(Qualify(id))
	if r == nil {
		return ExtensionState{}
	}
	return ExtensionState{r.guestResult.runCount, cloneObject(getObject(r.body, protectedSettingsPath))}
}
