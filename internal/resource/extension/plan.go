package extension

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
)

// PlanCustomOptions plans protected_settings, force_update_tag and the retry of a failed extension. All three change
// forceUpdateTag, without which Azure does not run an unchanged configuration. current is nil for a creation.
func PlanCustomOptions(p *resource.Planner, spec resource.Spec, current arm.Doc) {
	storedTag := parseUpdateTag(current)
	tag := storedTag
	if spec.Values.Has("protected_settings") {
		var err error
		tag, err = tag.withDigest(spec.ID, spec.Values.GetMap("protected_settings"))
		if err != nil {
			p.Builder.AddError("%sprotected_settings cannot be encoded as JSON: %s.", spec.Prefix, err)
		}
	}
	change := plan.Change{Path: arm.ParsePath(updateTagPath), Option: spec.Prefix + "protected_settings"}
	switch {
	case tag != storedTag && current == nil:
		change.After = option.Hidden
	case tag != storedTag && storedTag.digest == "":
		change.After, change.Description = option.Hidden, "apply protected_settings, of which no digest is stored"
	case tag != storedTag:
		change.Before, change.After, change.Description = option.Hidden, "(hidden, changed)", "change protected_settings"
	case current == nil:
		return
	case spec.Values.GetBool("force_update_tag"):
		change.Option, change.After, change.Description = spec.Prefix+"force_update_tag", true, "run it again"
	case hasFailed(current):
		change.Option, change.Description = spec.Prefix+"provisioning_state", "run it again, because it has failed"
		change.Before, change.After = arm.Get(current, "properties.provisioningState"), "Succeeded"
	default:
		return
	}
	tag.runCount++
	change.Value = tag.String()
	p.Builder.AddChange(spec.ID, change)
}

func hasFailed(doc arm.Doc) bool {
	return arm.HasFailed(doc) || arm.MatchesString(doc, "properties.provisioningState", "Canceled")
}

// FinishPlan completes the write of spec.ID, if there is one. A PUT may drop the protected settings that it omits,
// so an update without them is a PATCH.
func FinishPlan(p *resource.Planner, spec resource.Spec) {
	current := p.Reader.GetResource(spec.ID)
	// The body of an extension in progress shows what was requested, and the handler may still fail.
	if operation := arm.GetRunningOperation(current); operation != "" {
		p.Builder.BlockingOperation = operation
	}
	switch step := p.Builder.FindWriteStep(spec.ID); {
	case step == nil:
	case spec.Values.Has("protected_settings"):
		step.SetField(arm.ParsePath(keyVaultSettingsPath), nil)
		step.SetField(arm.ParsePath(protectedSettingsPath), spec.Values.GetMap("protected_settings"))
	case step.Action == plan.Update:
		step.UsesPatch = true
		if step.FindChange(settingsPath) != nil {
			patch := buildMergePatch(arm.Get(current, settingsPath), arm.Get(step.ApplyEdits(current), settingsPath))
			step.SetField(arm.ParsePath(settingsPath), patch)
		}
	}
}
