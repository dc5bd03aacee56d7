package vm

import (
	"strings"

	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// planTags runs after the writes, on which its steps depend, so that no write has to read again because of a tag.
func planTags(p *scope.Planner) {
	if !p.Values.Has("tags") && len(p.ResourceTags) == 0 && !p.IsCreating() {
		return
	}
	writes, spec := p.Builder.ListSteps(), resource.ParseTagSpec(p.Values, p.VM)
	vmStep := p.RequireTags(p.ID, spec)
	if p.IsCreating() && len(spec.Desired) < resource.MaxTags {
		// Azure copies the owner tag to the disks that it creates with the VM, so no crash can leave them without it.
		p.SetOwnerTags(p.Builder.EnsureWriteStep(p.ID), p.ID)
	}
	vmStep.AddDependencies(writes...)
	for _, step := range planAttachmentTags(p, spec) {
		step.AddDependencies(writes...)
		if len(spec.Removed) > 0 {
			// Once the VM has lost a tag, a rerun cannot detect that it must be removed from the VM's resources.
			vmStep.AddDependencies(step)
		}
	}
}

// planAttachmentTags returns the steps that give the attached resources their own tags and those of vmSpec.
func planAttachmentTags(p *scope.Planner, vmSpec resource.TagSpec) []*plan.Step {
	propagates := p.Values["propagate_tags"] != false && len(vmSpec.Desired)+len(vmSpec.Removed) > 0
	if !propagates && len(p.ResourceTags) == 0 {
		return nil
	}
	var steps []*plan.Step
	seen := map[string]bool{}
	for _, attachment := range virtualmachine.ListAttachments(p.ID, p.GetPlannedResource(p.ID), p.GetPlannedResource) {
		id, key := attachment.ID, attachment.ID.Key()
		if seen[key] {
			continue
		}
		seen[key] = true
		spec, doc := resource.TagSpec{Desired: resource.MergeTags(p.ResourceTags[key])}, p.GetPlannedResource(id)
		if propagates && p.IsOwned(id, doc) {
			spec = resource.TagSpec{Desired: resource.MergeTags(vmSpec.Desired, spec.Desired), Removed: vmSpec.Removed}
		} else if propagates && doc == nil && p.IsOwned(p.ID, p.VM) && !p.Reader.IsMissing(id) {
			p.Builder.AddWarning("tags: read access denied for %s, so its tags are not changed.", id.FormatLabel())
		}
		step, excessTags := p.ReconcileTags(id, spec)
		if len(excessTags) > 0 {
			p.Builder.AddWarning(
				"tags: on %s, %s would exceed Azure's tag limit of %d, which includes the reserved tags.",
				id.FormatLabel(),
				strings.Join(excessTags, ", "),
				resource.MaxTags,
			)
		}
		if step != nil {
			steps = append(steps, step)
		}
	}
	return steps
}
