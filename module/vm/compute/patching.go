package compute

import (
	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

var patchModes = []string{"ImageDefault", "AutomaticByPlatform", "AutomaticByOS", "Manual"}

var patchOptions = []option.Option{
	{
		Name: "patch_mode", Choices: patchModes, OpenChoices: true, EncodeValue: rejectMisspelling(patchModes),
		Path: osConfigurationPath + ".patchSettings.patchMode",
		CompareValues: func(desired, current any) bool {
			return arm.MatchesFold(desired, current) ||
				current == nil && (desired == "ImageDefault" || desired == "AutomaticByOS")
		},
		Help: "How the guest is patched. `ImageDefault` is for Linux; `AutomaticByOS` and `Manual` are for Windows.",
	},
	{
		Name: "patch_assessment_mode", Choices: patchModes[:2], OpenChoices: true,
		EncodeValue: rejectMisspelling(patchModes[:2]),
		Path:        osConfigurationPath + ".patchSettings.assessmentMode", ServerDefault: "ImageDefault",
		Help: "How the guest is assessed for missing patches.",
	},
	{
		Name: "hotpatching_enabled", Type: args.Bool,
		Path: virtualmachine.WindowsPath + ".patchSettings.enableHotpatching", ServerDefault: false,
		GetSkipReason: requireWindows,
		Help:          "Whether Windows is patched without restarts. It needs `patch_mode: AutomaticByPlatform`.",
	},
	{
		Name: "reboot_setting", Choices: []string{"Always", "IfRequired", "Never"},
		Path: osConfigurationPath + ".patchSettings.automaticByPlatformSettings.rebootSetting",
		Help: "When patching may restart the guest. It needs `patch_mode: AutomaticByPlatform`.",
	},
	{
		Name:          "bypass_platform_safety_checks_on_user_schedule_enabled",
		Type:          args.Bool,
		ServerDefault: false,
		Path:          osConfigurationPath + ".patchSettings.automaticByPlatformSettings.bypassPlatformSafetyChecksOnUserSchedule",
		Help:          "Whether patching follows your own schedule only. It needs `patch_mode: AutomaticByPlatform`.",
	},
}

// removePlatformPatchSettings removes the settings that only AutomaticByPlatform allows,
// if the task selects another mode. It must run before the task's own settings.
func removePlatformPatchSettings(p *scope.Planner) {
	mode := p.Values.GetString("patch_mode")
	if mode == "" || mode == "AutomaticByPlatform" ||
		!arm.MatchesString(virtualmachine.GetPatchSettings(p.VM), "patchMode", "AutomaticByPlatform") {
		return
	}
	for _, key := range []string{"automaticByPlatformSettings", "enableHotpatching"} {
		if hasValue(virtualmachine.GetPatchSettings(p.VM), key) {
			p.Builder.EnsureWriteStep(p.ID).
				SetField(p.GetScope(p.ID).ExpandPath(osConfigurationPath+".patchSettings."+key), nil)
		}
	}
}
