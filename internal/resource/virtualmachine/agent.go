package virtualmachine

import "azure_rm_vm/internal/arm"

// HasAgent reports whether vm was created with the VM agent, as far as its body shows.
func HasAgent(vm arm.Doc) bool {
	return !arm.MatchesString(vm, "properties.osProfile.linuxConfiguration.provisionVMAgent", "false") &&
		!arm.MatchesString(vm, "properties.osProfile.windowsConfiguration.provisionVMAgent", "false")
}

// AllowsExtensions reports whether vm accepts extensions and run commands.
func AllowsExtensions(vm arm.Doc) bool {
	return HasAgent(vm) && !arm.MatchesString(vm, "properties.osProfile.allowExtensionOperations", "false")
}
