package armsim

import (
	"slices"
	"strings"
)

// handleDeallocate deallocates vm, or hibernates it if the query asks for that.
func (s *Server) handleDeallocate(c *call, vm *resource) (Response, error) {
	if !strings.EqualFold(c.query.Get("hibernate"), "true") {
		return s.runAction(c, vm, action{operation: DeallocateVM, validate: rejectEphemeral, run: deallocateVM})
	}
	return s.runAction(c, vm, action{operation: DeallocateVM, validate: validateHibernate, run: hibernateVM})
}

func validateHibernate(vm *resource) error {
	if !getBool(vm.body, hibernatePath) {
		return newNotAllowed(
			"The Hibernate-Deallocate Operation can only be triggered on a VM that is enabled for hibernation.",
		)
	}
	return requirePowerState(Running)(vm)
}

func hibernateVM(s *Server, vm *resource) *Error {
	failure := deallocateVM(s, vm)
	vm.runtime.isHibernated = true
	return failure
}

func newHibernatedError(vm *resource) error {
	return newNotAllowed("The operation is not allowed since VM '%s' is hibernated. Start or deallocate it first.",
		vm.id.getName())
}

// validateHibernatedChange rejects a change to the hardware of a hibernated VM.
func (v *vmWrite) validateHibernatedChange() error {
	if !v.isUpdate() || !v.resource.runtime.isHibernated {
		return nil
	}
	paths := append(listSortedKeys(deallocatedPaths), sizePath, "properties.storageProfile", nicsPath,
		"properties.securityProfile")
	if slices.ContainsFunc(paths, v.hasChanged) {
		return newHibernatedError(v.resource)
	}
	return nil
}

// validateHibernatedAttachment rejects a change, other than of tags, to a disk or NIC of a hibernated VM.
func (w *write) validateHibernatedAttachment() error {
	if w.kind.name != typeDisk && w.kind.name != typeNIC || !w.hasChanged("properties") && !w.hasChanged("sku") {
		return nil
	}
	if vm := w.server.findAttachedVM(w.id.String()); vm != nil && vm.runtime.isHibernated {
		return newHibernatedError(vm)
	}
	return nil
}

// validateHibernation rejects what cannot be combined with hibernation.
func (v *vmWrite) validateHibernation() error {
	if !getBool(v.body, hibernatePath) {
		return nil
	}
	for _, path := range []string{"properties.availabilitySet", "properties.host", "properties.hostGroup", capacityPath} {
		if hasValue(v.body, path) {
			return newNotAllowed("Referencing '%s' is not supported for a VM with Hibernation capability.",
				formatErrorTarget(path))
		}
	}
	osDisk := getObject(v.body, osDiskPath)
	disk, diskSizeGB := v.server.findBody(getString(osDisk, entryDiskIDPath)), getInt(osDisk, "diskSizeGB")
	switch {
	case isSpot(v.body) || hasEphemeralOSDisk(v.body):
		return newNotAllowed("Hibernation is not supported on Spot VMs or with an ephemeral OS disk.")
	case !isWindows(v.body) && getSecurityType(v.body) == "TrustedLaunch":
		return newNotAllowed("Trusted launch is not supported for Linux VM with Hibernation capability.")
	case v.image.NoHibernation:
		return newNotAllowed("The referenced image should support hibernation for a VM with hibernation capability.")
	case diskSizeGB > 0 && diskSizeGB<<10 <= v.size.memoryMB:
		return newNotAllowed("Hibernation can't be enabled on Virtual Machine since the OS Disk Size should at least " +
			"be greater than the VM memory.")
	case disk != nil && !getBool(v.current, hibernatePath) && !getBool(disk, diskHibernationPath):
		return newNotAllowed("The referenced os disk should support hibernation for a VM with hibernation capability.")
	}
	return nil
}
