package compute

import (
	"cmp"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// GetOS returns the operating system of an existing VM.
func GetOS(p *scope.Planner) string {
	known := arm.GetString(p.VM, virtualmachine.OSDiskPath+".osType")
	if arm.Get(p.VM, virtualmachine.WindowsPath) != nil ||
		strings.EqualFold(cmp.Or(known, p.Values.GetString("os_type")), virtualmachine.Windows) {
		return virtualmachine.Windows
	}
	return virtualmachine.Linux
}

// Plan plans the VM's own options. source applies only to a new VM.
func Plan(p *scope.Planner, source BootSource) {
	optionScope := p.GetScope(p.ID)
	settings := option.BuildSettings(Options, p.Values, "", nil, optionScope)
	for _, request := range ListPrefetchRequests(p.Task) {
		p.Reader.GetResponse(request)
	}
	if p.IsCreating() && !source.Specialized {
		setGuestDefaults(p)
	}
	removePlatformPatchSettings(p)
	removeUEFISettings(p)
	for _, setting := range skipWithoutOSProfile(p, settings) {
		if source.Specialized && setting.Path.Overlaps(arm.ParsePath(virtualmachine.OSProfilePath)) {
			setting.SkipReason = "a disk or specialized image keeps its own accounts and settings"
		}
		if setting.Name == "custom_data" || setting.Name == "user_data" {
			setting = resolveEncodedData(p, setting)
		}
		p.ReconcileSettings(p.ID, setting)
	}
	reportListenerCertificates(p)
	planSource(p, source)
	planUserIdentities(p)
	planDiagnosticsStorage(p)
}

// setGuestDefaults sets the defaults of a new VM's OS profile. It runs first, so that options and overrides replace them.
func setGuestDefaults(p *scope.Planner) {
	step := p.Builder.EnsureWriteStep(p.ID)
	step.SetField(arm.ParsePath(virtualmachine.ComputerNamePath), p.ID.Name)
	if p.OS == virtualmachine.Linux {
		password := p.Values.Has("admin_password") ||
			arm.Get(p.Values.GetMap("arm_overrides"), virtualmachine.PasswordPath) != nil
		step.SetField(arm.ParsePath(virtualmachine.KeyOnlyPath), !password)
		return
	}
	step.SetField(arm.ParsePath(virtualmachine.WindowsPath+".provisionVMAgent"), true)
	step.SetField(arm.ParsePath(virtualmachine.AutoUpdatesPath), p.Values.GetString("patch_mode") != "Manual")
	if certificates := addListenerCertificates(nil, p.GetScope(p.ID)); len(certificates) > 0 {
		step.SetField(arm.ParsePath(virtualmachine.SecretsPath), certificates)
		for _, group := range certificates {
			p.ValidateReference("winrm.source_vault", arm.GetReference(group, "sourceVault"))
		}
	}
}

// removeUEFISettings removes the UEFI settings from a VM that changes to the Standard type, which has none.
func removeUEFISettings(p *scope.Planner) {
	if p.Values.GetDict("security_profile").GetString("security_type") == "Standard" &&
		virtualmachine.HasSecurityType(p.VM) {
		p.Builder.EnsureWriteStep(p.ID).SetField(arm.ParsePath(virtualmachine.UEFIPath), nil)
	}
}

// reportListenerCertificates reports drift in the certificates that winrm installs at creation, unless secrets is given.
func reportListenerCertificates(p *scope.Planner) {
	if p.IsCreating() || p.Values.Has("secrets") {
		return
	}
	for _, group := range addListenerCertificates(nil, p.GetScope(p.ID)) {
		for _, certificate := range arm.GetArray(group, "vaultCertificates") {
			url := arm.GetString(certificate, "certificateUrl")
			vault, installed := virtualmachine.FindCertificate(p.VM, url)
			if !arm.MatchesFold(certificate, installed) || !arm.MatchesString(group, "sourceVault.id", vault) {
				p.Builder.AddDriftWarning(plan.Drift{
					Option: "winrm", Desired: []any{arm.Get(group, "sourceVault.id"), certificate},
					Actual: []any{vault, installed},
					Reason: "Azure reads source_vault and certificate_store only at creation; use secrets to change " +
						"the installed certificates",
				})
			}
		}
	}
}

// IsKeyOnly reports whether vm accepts SSH keys and no password.
func IsKeyOnly(vm arm.Doc) bool { return arm.MatchesString(vm, virtualmachine.KeyOnlyPath, "true") }

// skipWithoutOSProfile returns settings, with a skip reason on those in the OS profile if the existing VM has none.
func skipWithoutOSProfile(p *scope.Planner, settings []option.Setting) []option.Setting {
	if p.IsCreating() || hasValue(p.VM, virtualmachine.OSProfilePath) {
		return settings
	}
	for index, setting := range settings {
		if setting.SkipReason == "" && setting.Path.Overlaps(arm.ParsePath(virtualmachine.OSProfilePath)) {
			settings[index].SkipReason = "a VM from a disk or a specialized image has no OS profile"
		}
	}
	return settings
}

// AdjustOverrides returns the settings from arm_overrides in the form that applies to this VM.
func AdjustOverrides(p *scope.Planner, overrides []option.Setting) []option.Setting {
	for index, override := range overrides {
		object, isObject := override.Desired.(arm.Doc)
		if override.Desired != nil && override.Desired != "" && (!isObject || len(object) > 0) {
			continue
		}
		for _, path := range virtualmachine.PlacementPaths {
			if idPath := arm.ParsePath(path); len(override.Path) > 1 && override.Path.Overlaps(idPath) {
				overrides[index].Path, overrides[index].Desired = idPath, nil
			}
		}
	}
	return skipWithoutOSProfile(p, overrides)
}
