// Package virtualmachine defines virtual machines.
package virtualmachine

import (
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
)

// The operating systems, as ARM spells them.
const (
	Linux   = "Linux"
	Windows = "Windows"
)

// The stable power states.
const (
	Running     = "running"
	Stopped     = "stopped"
	Deallocated = "deallocated"
	Generalized = "generalized"
)

// Kind is the definition of a VM.
var Kind = &resource.Kind{
	Type:     arm.VirtualMachine,
	ListKeys: map[string]string{"dataDisks": "lun", "networkInterfaces": "id"},
	ReadOnlyPaths: []string{
		"resources", "managedBy", "identity.principalId", "identity.tenantId", "properties.instanceView",
		"properties.vmId", "properties.timeCreated", "properties.storageProfile.imageReference.exactVersion",
	},
	ValidateChange: validateChange,
}

// GetPowerState returns the power state of vm, or "" if it is unknown.
func GetPowerState(vm arm.Doc) string {
	state, _ := arm.FindStatus(vm, "PowerState/")
	return state
}

// GetReportedState is GetPowerState, except that it returns Generalized for such a VM.
func GetReportedState(vm arm.Doc) string {
	if IsGeneralized(vm) {
		return Generalized
	}
	return GetPowerState(vm)
}

// IsGeneralized reports whether vm has become the source of an image.
func IsGeneralized(vm arm.Doc) bool {
	state, _ := arm.FindStatus(vm, "OSState/")
	return state == Generalized
}

// IsHibernated reports whether vm is deallocated with its memory saved on the OS disk.
func IsHibernated(vm arm.Doc) bool {
	state, _ := arm.FindStatus(vm, "HibernationState/")
	return strings.EqualFold(state, "hibernated")
}

// IsSpotPriority reports whether Azure may evict a VM with this priority. Low is the former name of Spot.
func IsSpotPriority(priority string) bool {
	return !arm.ContainsFold([]string{"", "None", "Regular"}, priority)
}

// HasSecurityType reports whether vm has a security type other than Standard.
func HasSecurityType(vm arm.Doc) bool {
	return !arm.ContainsFold([]string{"", "Standard"}, arm.GetString(vm, SecurityTypePath))
}

// GetPatchSettings returns the patch settings of the operating system of vm.
func GetPatchSettings(vm arm.Doc) arm.Doc {
	if settings := arm.GetObject(vm, WindowsPath+".patchSettings"); settings != nil {
		return settings
	}
	return arm.GetObject(vm, LinuxPath+".patchSettings")
}

// FindCertificate returns the entry of vm for the certificate at url, and the ID of its vault.
func FindCertificate(vm arm.Doc, url string) (vaultID string, certificate any) {
	path := arm.ParsePath("vaultCertificates").Item("certificateUrl", url)
	for _, group := range arm.GetArray(vm, SecretsPath) {
		if certificate := path.Get(group); certificate != nil {
			return arm.GetString(group, "sourceVault.id"), certificate
		}
	}
	return "", nil
}

// IsEphemeral reports whether the OS disk of vm is stored on its host.
func IsEphemeral(vm arm.Doc) bool { return arm.Get(vm, OSDiskPath+".diffDiskSettings.option") != nil }

// GetRunningOperation returns what Azure is doing to vm, or "".
func GetRunningOperation(vm arm.Doc) string {
	operation, state := arm.GetRunningOperation(vm), GetPowerState(vm)
	isTransitional := state == "starting" || state == "stopping" || state == "deallocating"
	if isTransitional && !arm.HasFailed(vm) && (operation == "" || operation == "updating") {
		return state
	}
	return operation
}
