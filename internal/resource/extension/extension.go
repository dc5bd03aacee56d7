// Package extension defines the VM extension, for its own module and for the extensions option of azure_rm_vm.
package extension

import (
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// The paths of an extension's body.
const (
	PublisherPath         = "properties.publisher"
	TypePath              = "properties.type"
	VersionPath           = "properties.typeHandlerVersion"
	MinorUpgradePath      = "properties.autoUpgradeMinorVersion"
	AutomaticUpgradePath  = "properties.enableAutomaticUpgrade"
	settingsPath          = "properties.settings"
	protectedSettingsPath = "properties.protectedSettings"
	keyVaultSettingsPath  = "properties.protectedSettingsFromKeyVault"
	updateTagPath         = "properties.forceUpdateTag"
)

// Kind is the definition of a VM extension.
var Kind = &resource.Kind{Type: arm.Extension, ValidateChange: validateChange}

// ReservedPaths are the paths that arm_overrides may not set, with the option to use.
var ReservedPaths = map[string]string{protectedSettingsPath: "protected_settings", updateTagPath: "force_update_tag"}

// ListOptions returns the options of one extension. Both modules use the same names.
func ListOptions() []option.Option {
	return []option.Option{
		{
			Name: "publisher", Path: PublisherPath, Mutability: option.Immutable, RequiredOnCreate: true,
			Help: "The handler's publisher, such as `Microsoft.Azure.Extensions`.",
		},
		{
			Name:             "virtual_machine_extension_type",
			Path:             TypePath,
			Mutability:       option.Immutable,
			RequiredOnCreate: true,
			Help:             "The handler's type, such as `CustomScript`. A VM has at most one extension of each type.",
		},
		{
			Name: "type_handler_version", Path: VersionPath, RequiredOnCreate: true,
			EncodeValue: option.ValidatePattern(`^\d+\.\d+$`, `MAJOR.MINOR in quotes, such as "2.1"`),
			Help:        "The handler's major and minor version. Quote it, because YAML reads 1.10 as 1.1.",
		},
		{
			Name: "auto_upgrade_minor_version", Type: args.Bool, Path: MinorUpgradePath, ServerDefault: false,
			Help: "Whether Azure installs the newest minor version at deployment.",
		},
		{
			Name: "enable_automatic_upgrade", Type: args.Bool, Path: AutomaticUpgradePath, ServerDefault: false,
			Help: "Whether Azure upgrades the extension when a newer version is published.",
		},
		{
			Name: "settings", Type: args.Dict, Path: settingsPath, CompareValues: compareSettings,
			Help: "The public settings, which any reader of the VM can see. They replace the current ones.",
		},
		{
			Name: "protected_settings", Type: args.Dict, Secret: true, CustomPlanner: true,
			Help: "The secret settings. Azure never returns them, so the module stores a salted Argon2 digest in " +
				"`forceUpdateTag` and applies them when it differs or is missing. If omitted, they are unchanged.",
		},
		{
			Name: "force_update_tag", Type: args.Bool, Default: false, CustomPlanner: true,
			Help: "Run the extension again although nothing has changed, on every run.",
		},
	}
}

// validateChange reports what Azure would reject because of the VM or its other extensions.
func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	vmID := id.Parent()
	vm := p.GetPlannedResource(vmID)
	if !virtualmachine.AllowsExtensions(vm) {
		p.Builder.AddError(
			"%s cannot be written, because provision_vm_agent or allow_extension_operations of %s is false.",
			id.FormatLabel(),
			vmID.FormatLabel(),
		)
	}
	if current != nil {
		return
	}
	location := arm.NormalizeLocation(arm.GetString(desired, "location"))
	if vmLocation := arm.NormalizeLocation(arm.GetString(vm, "location")); vmLocation != "" && location != vmLocation {
		p.Builder.AddError("location is %s, but %s is in %s. Omit location.", location, vmID.FormatLabel(), vmLocation)
	}
	for _, other := range arm.GetArray(vm, "resources") {
		otherID := arm.ParseIDOrZero(arm.GetString(other, "id"))
		if handler := GetHandlerName(desired); strings.EqualFold(handler, GetHandlerName(other)) &&
			!otherID.Equal(id) &&
			p.Builder.FindStep(plan.Delete, otherID) == nil {
			p.Builder.AddError("%s: the VM already has %s as the extension %s, and Azure allows one of each type. "+
				"Set name to %[3]s, or delete that first.", id.FormatLabel(), handler, arm.GetLastSegment(otherID.Name))
		}
	}
}

// GetHandlerName returns PUBLISHER.TYPE of the extension doc.
func GetHandlerName(doc any) string {
	return arm.GetString(doc, PublisherPath) + "." + arm.GetString(doc, TypePath)
}
