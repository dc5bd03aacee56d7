package armsim

import (
	"net/http"
	"slices"
	"strings"
)

// immutablePaths cannot change once a VM exists.
var immutablePaths = []string{
	"zones", "plan", "extendedLocation", imagePath,
	"properties.availabilitySet", "properties.platformFaultDomain", "properties.evictionPolicy",
	osDiskPath + ".osType", osDiskPath + ".diffDiskSettings", osDiskPath + ".vhd",
	osProfilePath + ".adminUsername", osProfilePath + ".adminPassword", osProfilePath + ".computerName",
	osProfilePath + ".customData",
	linuxPath + ".ssh.publicKeys", linuxPath + ".disablePasswordAuthentication", linuxPath + ".provisionVMAgent",
	windowsPath + ".provisionVMAgent", windowsPath + ".enableAutomaticUpdates", windowsPath + ".timeZone",
	windowsPath + ".winRM", unattendPath,
}

// deallocatedPaths maps each path that requires deallocation to the error code for an allocated VM.
var deallocatedPaths = map[string]string{
	hostEncryptionPath:                      "OperationNotAllowed",
	hibernatePath:                           "OperationNotAllowed",
	"properties.proximityPlacementGroup.id": "OperationNotAllowed",
	"properties.host.id":                    "PropertyChangeNotAllowed",
	"properties.hostGroup.id":               "PropertyChangeNotAllowed",
	capacityPath + ".id":                    "OperationNotAllowed",
	osDiskPath + ".writeAcceleratorEnabled": "OperationNotAllowed",
	ultraPath:                               "OperationNotAllowed",
	maxPricePath:                            "OperationNotAllowed",
}

// formatErrorTarget shortens a path as Compute does in its errors.
func formatErrorTarget(path string) string {
	for _, prefix := range []string{"properties.", "storageProfile.", "osProfile."} {
		path = strings.TrimPrefix(path, prefix)
	}
	return path
}

func (v *vmWrite) validateImmutable() error {
	if !v.isUpdate() {
		return nil
	}
	for _, path := range immutablePaths {
		if v.hasChanged(path) {
			return newChangeNotAllowed(formatErrorTarget(path))
		}
		copyPaths(v.body, v.current, path)
	}
	switch {
	case isSpot(v.body) != isSpot(v.current):
		return newChangeNotAllowed("priority")
	case hasValue(v.body, osProfilePath) && !hasValue(v.current, osProfilePath):
		return newChangeNotAllowed("osProfile")
	case v.resource.runtime.osState == "generalized" && v.hasChanged("properties"):
		return newNotAllowed(
			"Operation 'Update VM' is not allowed on VM '%s' since the VM is generalized.",
			v.id.getName(),
		)
	}
	copyPaths(v.body, v.current, "properties.priority")
	return nil
}

func getSecurityType(vm Object) string {
	return selectValue(hasValue(vm, securityPath), getString(vm, securityPath), "Standard")
}

func (v *vmWrite) validateAllocatedChange() error {
	if !v.resource.isAllocated() {
		return nil
	}
	newAllocatedError := func(code, path string) error {
		return newConflict(code,
			"Changing property '%s' is not allowed while VM '%s' is allocated. Deallocate the VM first.",
			formatErrorTarget(path), v.id.getName()).withTarget(formatErrorTarget(path))
	}
	for _, path := range listSortedKeys(deallocatedPaths) {
		if v.hasChanged(path) {
			return newAllocatedError(deallocatedPaths[path], path)
		}
	}
	switch {
	case getSecurityType(v.body) != getSecurityType(v.current):
		return newAllocatedError("OperationNotAllowed", securityPath)
	case matchesString(v.body, controllerPath, "NVMe") != matchesString(v.current, controllerPath, "NVMe") &&
		!v.hasChanged(sizePath):
		return newAllocatedError("OperationNotAllowed", controllerPath)
	case !slices.Equal(listNICKeys(v.body), listNICKeys(v.current)):
		return newError(http.StatusBadRequest, "CannotAddOrRemoveNetworkInterfacesFromARunningVirtualMachine",
			"Secondary network interfaces cannot be added or removed from a running virtual machine %s.", v.id)
	case toKey(getPrimaryNICID(v.body)) != toKey(getPrimaryNICID(v.current)):
		return newError(http.StatusBadRequest, "CannotChangePrimaryNicOnRunningVirtualMachine",
			"The primary network interface of running virtual machine %s cannot be changed.", v.id)
	}
	return nil
}

func (v *vmWrite) validateResize() error {
	if !v.hasChanged(sizePath) {
		return nil
	}
	hardware, previous := v.server.getAllocatedHardware(v.resource), v.server.getVMSize(v.current)
	changesResourceDisk := previous.name != "" &&
		(previous.getResourceDiskMB() == 0) != (v.size.getResourceDiskMB() == 0)
	convertsToNVMe := v.hasChanged(controllerPath) && matchesString(v.body, controllerPath, "NVMe")
	switch {
	case changesResourceDisk && (isWindows(v.body) || convertsToNVMe) && !v.server.settings.TempDiskResize:
		return newNotAllowed("Unable to resize the VM '%s' since changing from resource disk to non-resource disk VM "+
			"size and vice-versa is not allowed.", v.id.getName())
	case hardware != "" && hardware != v.size.hardware:
		return newNotAllowed("Unable to resize the VM '%s' since the requested size %s is not available in the "+
			"current hardware cluster. Deallocate the VM, and every VM of its availability set, and try again.",
			v.id.getName(), v.size.name)
	}
	return nil
}

func listNICKeys(vm Object) []string {
	var keys []string
	for _, nic := range getObjects(vm, nicsPath) {
		keys = append(keys, toKey(getString(nic, "id")))
	}
	slices.Sort(keys)
	return keys
}

func getPrimaryNICID(vm Object) string {
	nics := getObjects(vm, nicsPath)
	for _, nic := range nics {
		if len(nics) == 1 || getBool(nic, "properties.primary") {
			return getString(nic, "id")
		}
	}
	return ""
}

func (v *vmWrite) validateNICs() error {
	nics, keys := getObjects(v.body, nicsPath), listNICKeys(v.body)
	primaries := len(slices.DeleteFunc(slices.Clone(nics),
		func(nic Object) bool { return !getBool(nic, "properties.primary") }))
	switch {
	case len(nics) == 0 || keys[0] == "":
		return newBadRequest("VirtualMachineMustHaveAtLeastOneNetworkInterface",
			"Virtual machine %s must have at least one network interface.", v.id)
	case len(slices.Compact(keys)) != len(nics):
		return newInvalidParameter("networkInterfaces", "A network interface is referenced more than once.")
	case len(nics) > 1 && primaries != 1:
		return newBadRequest("VirtualMachineMustHaveOneNetworkInterfaceAsPrimary",
			"Virtual machine %s must have one network interface set as the primary.", v.id.getName())
	case len(nics) > v.size.maxNICs:
		return newBadRequest("NetworkInterfaceCountExceeded", "The number of network interfaces for virtual machine "+
			"%s exceeds the maximum allowed for the virtual machine size %s. The number of network interfaces is %d "+
			"and the maximum allowed is %d.", v.id.getName(), v.size.name, len(nics), v.size.maxNICs)
	}
	network := getNICNetworkID(v.server.findBody(getPrimaryNICID(v.body)))
	for _, nic := range nics {
		if err := v.validateNIC(getString(nic, "id"), network); err != nil {
			return err
		}
	}
	return nil
}

func (v *vmWrite) validateNIC(id, network string) error {
	nic := v.server.findBody(id)
	if referrer := v.server.findAttachedVM(id); referrer != nil && referrer != v.resource {
		return newNetworkError("NicInUse", "Network Interface %s is used by existing resource %s.", id, referrer.id)
	}
	if nic != nil && network != "" && getNICNetworkID(nic) != network {
		return newNetworkError("VirtualMachineNicsMustBeInSameVnet",
			"The network interfaces of virtual machine %s must be in the same virtual network.", v.id)
	}
	return v.server.validateNICCompatibility(v.body, nic)
}

// validateNICCompatibility returns an error if nic conflicts with the size or zone of vm.
func (s *Server) validateNICCompatibility(vm, nic Object) error {
	if size := s.getVMSize(vm); getBool(nic, "properties.enableAcceleratedNetworking") && size.name != "" &&
		size.hasFeature(noAcceleratedNetworking) {
		return newNetworkError("VMSizeIsNotPermittedToEnableAcceleratedNetworking", "VM %s has size %s, which is not "+
			"compatible with enabling Accelerated Networking on network interface(s) on the VM.", getString(vm, "id"),
			size.name)
	}
	for _, configuration := range getObjects(nic, configurationsPath) {
		address := s.findBody(getString(configuration, publicIPPath))
		if zones := getStrings(address, "zones"); hasValue(vm, "zones") && len(zones) > 0 &&
			!slices.Contains(zones, getStrings(vm, "zones")[0]) {
			return newNetworkError("ComputeResourceZoneConstraintDoesNotMatchPublicIPAddressZoneConstraint",
				"Compute resource %s has a zone constraint %s but the PublicIPAddress %s used by it has a different "+
					"zone constraint %s.", getString(vm, "id"), getStrings(vm, "zones")[0], getString(address, "id"),
				zones[0])
		}
	}
	return nil
}
