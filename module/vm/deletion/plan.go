package deletion

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

const purposeDetach plan.Purpose = "detach public IP"

// A RetainedResource is one that a deletion leaves.
type RetainedResource struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// An Outcome is what a deletion does with the VM and its resources.
type Outcome struct {
	Deleted  []arm.ID
	Retained []RetainedResource
}

type planner struct {
	*scope.Planner
	fleet      Fleet
	policy     deletionPolicy
	candidates []*candidate
	outcome    Outcome
}

func newPlanner(base *scope.Planner, fleet Fleet) *planner {
	return &planner{Planner: base, fleet: fleet, policy: parseDeletionPolicy(base.Values)}
}

// Plan plans the deletion of the VM. previous is the outcome of an earlier plan of this run that wrote something.
func Plan(base *scope.Planner, fleet Fleet, previous Outcome) Outcome {
	if base.WarnIfGroupIsMissing() {
		return Outcome{}
	}
	p := newPlanner(base, fleet)
	p.decideCandidates(append(p.listTaggedResources(), previous.Deleted...))
	var vmDeletion *plan.Step
	if p.VM != nil {
		vmDeletion = p.deleteVM()
	}
	var nicDeletions []*plan.Step
	for _, c := range p.candidates {
		if !c.isDeleted() {
			p.retainResource(c, vmDeletion)
			continue
		}
		p.recordDeletion(c.ID)
		if !c.waitsForFleet {
			p.Builder.ClaimResource(c.ID.String(), "state")
		}
		// Azure's own deletion of a NIC or address can outlast the VM's, and the security group waits for it.
		if c.cascades && c.ID.Is(arm.Disk) {
			continue
		}
		detachment := p.detachPublicIP(c, vmDeletion)
		step := p.Builder.AddStep(
			plan.Step{Action: plan.Delete, Target: c.ID.String(), Deferred: c.waitsForFleet, Shared: c.waitsForFleet},
		)
		step.AddDependencies(vmDeletion, detachment)
		if c.ID.Is(arm.NIC) {
			nicDeletions = append(nicDeletions, step)
		} else if !c.ID.Is(arm.Disk) {
			step.AddDependencies(nicDeletions...)
		}
	}
	return p.outcome
}

func (p *planner) recordDeletion(id arm.ID) {
	p.outcome.Deleted = append(p.outcome.Deleted, id)
	p.Builder.AddDiff(id.FormatLabel(), "present", nil)
}

// deleteVM first protects the retained resources, and tags the others so that a later run can find them.
func (p *planner) deleteVM() *plan.Step {
	p.rejectDetachIfGeneralized()
	var cascadingDisks []string
	for _, c := range p.candidates {
		if c.mustDetach {
			p.Builder.AddChange(c.ReferrerID, plan.Change{
				Path:   c.DeleteOptionPath,
				Value:  "Detach",
				Option: "deleteOption of " + c.ID.FormatLabel(),
				Before: "Delete",
				After:  "Detach",
			})
		}
		if c.cascades && c.ID.Is(arm.Disk) {
			cascadingDisks = append(cascadingDisks, c.ID.FormatLabel())
		}
	}
	protections := p.Builder.ListSteps()
	for _, c := range p.candidates {
		retainedNIC, _ := p.findRetainedNIC(c)
		switch {
		case c.isDeleted() && !c.cascades && (c.ID.Is(arm.Disk) || !p.IsProvablyOwned(c.ID, c.doc) || !retainedNIC.IsZero()):
			p.tagForDeletion(c).AddDependencies(protections...)
		case !c.isDeleted() && arm.GetTag(c.doc, resource.DeletionTag) != "":
			// The tag is from a deletion that failed. It would take effect as soon as the VM is deleted.
			p.RemoveReservedTags(c.ID, c.doc).AddDependencies(protections...)
		}
	}
	step := p.Builder.AddFinalStep(plan.Step{Action: plan.Delete, Target: p.ID.String()})
	if len(cascadingDisks) > 0 {
		step.Note = ", and with it " + strings.Join(cascadingDisks, ", ")
	}
	p.recordDeletion(p.ID)
	p.retainBlobs()
	return step
}

// rejectDetachIfGeneralized reports the resources that cannot be retained, because Azure accepts no update of a generalized VM.
func (p *planner) rejectDetachIfGeneralized() {
	var labels []string
	selectors := slices.Clone(p.policy.selectors)
	for _, c := range p.candidates {
		if !c.mustDetach || c.ReferrerID != p.ID || !virtualmachine.IsGeneralized(p.VM) {
			continue
		}
		labels = append(labels, c.ID.FormatLabel())
		selector := "network_interfaces"
		if c.ID.Is(arm.Disk) {
			selector = map[string]string{roleOSDisk: "os_disk", roleDataDisk: "virtual_storage"}[c.role]
		}
		if !slices.Contains(selectors, selector) {
			selectors = append(selectors, selector)
		}
	}
	if len(labels) == 0 {
		return
	}
	suggested, alsoDeleted, caution := deletionPolicy{selectors: selectors}, []string{}, ""
	for _, c := range p.candidates {
		if c.ID.Is(arm.Disk) && !c.hasDeleteOption && !c.isDeleted() && suggested.selectsResource(c.ID, c.role) {
			alsoDeleted = append(alsoDeleted, c.ID.FormatLabel())
		}
	}
	if len(alsoDeleted) > 0 {
		caution = " That list also deletes " + strings.Join(alsoDeleted, ", ") +
			", which a task without remove_on_absent retains."
	}
	p.Builder.AddError(
		"remove_on_absent: the VM is generalized, so deleteOption cannot change and Azure deletes %s with it. "+
			"Take a snapshot of any disk that you need, then use remove_on_absent: [%s].%s",
		strings.Join(labels, ", "),
		strings.Join(selectors, ", "),
		caution,
	)
}

func (p *planner) tagForDeletion(c *candidate) *plan.Step {
	value := p.formatDeletionTag(c)
	switch current := arm.GetTag(c.doc, resource.DeletionTag); {
	case current == value:
		return nil
	case current == "" && len(arm.GetObject(c.doc, "tags")) >= resource.MaxTags:
		p.Builder.AddWarning(
			"%s has reached the tag limit and cannot be tagged for deletion, so if this task is interrupted, the next run will not find it.",
			c.ID.FormatLabel(),
		)
		return nil
	}
	step := p.Builder.AddStep(
		plan.Step{Action: plan.Tag, Target: c.ID.String(), Summary: "tag " + c.ID.FormatLabel() + " for deletion"},
	)
	step.SetField(arm.NewTagPath(resource.DeletionTag), value)
	return step
}

func (p *planner) retainResource(c *candidate, vmDeletion *plan.Step) {
	if p.isDecidedByPeer(c) {
		return
	}
	p.outcome.Retained = append(p.outcome.Retained, RetainedResource{c.ID.String(), c.ID.Name, c.retainReason})
	if c.ID.Is(arm.Disk) {
		p.Builder.AddWarning("The %s is kept, and still billed: %s.", c.ID.FormatLabel(), c.retainReason)
	}
	if vmDeletion == nil || arm.GetTag(c.doc, resource.DeletionTag) == "" {
		p.RemoveReservedTags(c.ID, c.doc).AddDependencies(vmDeletion)
	}
}

// findRetainedNIC returns the retained NIC that has the public IP c, and the path of that reference, or the zero ID.
func (p *planner) findRetainedNIC(c *candidate) (arm.ID, arm.Path) {
	nicID, path := c.ReferrerID, c.Path
	if config := arm.GetReference(c.doc, "properties.ipConfiguration"); !c.isAttached() {
		nicID, path = config.Parent(), nic.NewConfigPath(arm.GetLastSegment(config.Name)).Join(nic.PublicIPPath)
	}
	if !c.ID.Is(arm.PublicIP) || !nicID.Is(arm.NIC) || p.findCandidate(nicID).isDeleted() || c.waitsForFleet {
		return arm.ID{}, nil
	}
	return nicID, path
}

// detachPublicIP returns the step that detaches c, if it is a public IP on a retained NIC.
func (p *planner) detachPublicIP(c *candidate, vmDeletion *plan.Step) *plan.Step {
	nicID, path := p.findRetainedNIC(c)
	if nicID.IsZero() {
		return nil
	}
	// Writes to one NIC are sequential.
	earlier := slices.DeleteFunc(
		p.Builder.ListSteps(),
		func(step *plan.Step) bool { return !strings.EqualFold(step.Target, nicID.String()) },
	)
	step := p.Builder.AddStep(plan.Step{
		Action: plan.Update, Target: nicID.String(), Purpose: purposeDetach, Subject: c.ID,
		Summary: "detach " + c.ID.FormatLabel() + " from " + nicID.FormatLabel(),
	})
	step.SetField(path, nil)
	step.AddDependencies(append(earlier, vmDeletion)...)
	return step
}

// retainBlobs reports the blobs and the storage account of a VM with VHD disks.
func (p *planner) retainBlobs() {
	const reason = "the module never deletes a "
	for _, reference := range virtualmachine.ListDiskReferences(p.VM) {
		if uri := arm.GetString(reference, "vhd.uri"); uri != "" {
			p.outcome.Retained = append(
				p.outcome.Retained,
				RetainedResource{uri, arm.GetLastSegment(uri), reason + "blob"},
			)
			p.Builder.AddWarning("The disk %s is kept, and still billed: %sblob.", uri, reason)
		}
	}
	if account := p.GetPythonOwnedID(arm.StorageAccount); !account.IsZero() {
		p.outcome.Retained = append(
			p.outcome.Retained,
			RetainedResource{account.String(), account.Name, reason + "storage account"},
		)
	}
}
