package deletion

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// A candidate is a resource that the deletion either deletes or retains.
type candidate struct {
	// ReferrerID is zero if the resource is not attached to the VM.
	virtualmachine.Attachment
	doc  arm.Doc
	role string
	// hasDeleteOption is true if its deleteOption is Delete, and mustDetach if the task retains it despite that.
	hasDeleteOption, mustDetach bool
	// cascades is true if Azure deletes it with the VM.
	cascades bool
	// retainReason is empty if it is deleted.
	retainReason string
	// waitsForFleet is true if another VM that the task deletes uses it.
	waitsForFleet bool
}

func (c *candidate) isAttached() bool { return !c.ReferrerID.IsZero() }

func (c *candidate) isDeleted() bool { return c != nil && c.retainReason == "" }

// decideCandidates decides on the VM's attached resources and on others, which may have its reserved tags.
func (p *planner) decideCandidates(others []arm.ID) {
	readNIC := p.Reader.GetResource
	if p.policy.isExplicit {
		// The selectors apply to what a NIC refers to, so that must be known.
		readNIC = p.Reader.RequireResource
	}
	attachments := virtualmachine.ListAttachments(p.ID, p.VM, readNIC)
	for _, id := range others {
		attachments = append(attachments, virtualmachine.Attachment{ID: id})
	}
	for _, resourceType := range candidateTypes {
		for _, attachment := range attachments {
			if attachment.ID.Is(resourceType) && p.findCandidate(attachment.ID) == nil &&
				!p.Reader.IsMissing(attachment.ID) {
				p.addCandidate(attachment)
			}
		}
	}
}

func (p *planner) addCandidate(attachment virtualmachine.Attachment) {
	c := &candidate{Attachment: attachment, doc: p.Reader.GetResource(attachment.ID)}
	c.role = p.getRole(c)
	isUnrelated := c.doc != nil && !p.IsOwned(c.ID, c.doc) && !p.HasTag(c.doc, resource.DeletionTag)
	if !c.isAttached() && isUnrelated {
		return // It has none of this VM's tags, or only a copy of the owner tag.
	}
	retainRequested := isRetainRequested(p.Values, attachment)
	c.hasDeleteOption = attachment.HasDeleteOption(p.Reader.GetResource(c.ReferrerID))
	c.mustDetach = c.hasDeleteOption && (retainRequested || p.policy.isExplicit) &&
		!p.policy.selectsResource(c.ID, c.role)
	referrer := p.findCandidate(c.ReferrerID)
	c.cascades = c.hasDeleteOption && !c.mustDetach && (c.ReferrerID == p.ID || referrer != nil && referrer.cascades)
	if !c.cascades {
		c.retainReason = p.getRetainReason(c, retainRequested)
	}
	p.candidates = append(p.candidates, c)
}

func (p *planner) findCandidate(id arm.ID) *candidate {
	if index := slices.IndexFunc(p.candidates, func(c *candidate) bool { return c.ID.Equal(id) }); index >= 0 {
		return p.candidates[index]
	}
	return nil
}

// formatDeletionTag returns the deletion tag for c: GROUP/VM:ROLE, with :PROOF unless c has a default name.
func (p *planner) formatDeletionTag(c *candidate) string {
	value := scope.FormatOwnerValue(p.ID) + ":" + c.role
	if !p.HasDefaultName(c.ID) {
		value += ":" + scope.FormatProof(c.ID)
	}
	return value
}

func (p *planner) getRole(c *candidate) string {
	isDisk := c.ID.Is(arm.Disk)
	tagFields := append(strings.Split(arm.GetTag(c.doc, resource.DeletionTag), ":"), "", "")
	isTagProven := p.HasTag(c.doc, resource.DeletionTag) &&
		(p.HasDefaultName(c.ID) || tagFields[2] == scope.FormatProof(c.ID))
	switch {
	case !isDisk && (p.IsOwned(c.ID, c.doc) || c.isAttached() && p.IsPythonOwned(c.ID)):
		return roleAutoCreated
	case !c.isAttached() && p.VM == nil && isTagProven:
		return tagFields[1]
	case !c.isAttached():
		return ""
	case c.IsOSDisk:
		return roleOSDisk
	case isDisk:
		return roleDataDisk
	}
	return roleUserSupplied
}

func (p *planner) getRetainReason(c *candidate, retainRequested bool) string {
	switch {
	case c.role == "":
		return "it was not attached to the VM"
	case p.policy.selectsResource(c.ID, c.role):
	case retainRequested:
		return "the task says to detach it"
	case p.policy.isExplicit:
		return "remove_on_absent does not name it"
	case c.ID.Is(arm.Disk):
		return "its deleteOption is Detach"
	case c.doc != nil:
		return "the module did not create it"
	}
	if c.doc == nil {
		return "read access denied"
	}
	retainReason := ""
	// Every consumer is examined, so that their reads share a round.
	for _, consumer := range slices.Backward(c.listConsumers()) {
		switch {
		case consumer.Equal(p.ID) || p.findCandidate(consumer).isDeleted():
		case p.isDeletedByFleet(consumer):
			c.waitsForFleet = true
			p.rejectIfPeerRetainsDisk(c, consumer)
		case !p.canDetach(c, consumer):
			retainReason = consumer.FormatLabel() + " uses it"
		}
	}
	return retainReason
}

// listConsumers returns the resources that refer to the candidate.
func (c *candidate) listConsumers() []arm.ID {
	consumers := append([]arm.ID{c.ReferrerID}, disk.ListAttachedVMs(c.doc)...)
	for _, reference := range slices.Concat(
		arm.ListReferenceIDs(arm.Get(c.doc, "properties.networkInterfaces")),
		arm.ListReferenceIDs(arm.Get(c.doc, "properties.subnets")),
	) {
		consumers = append(consumers, arm.ParseIDOrZero(reference))
	}
	for _, key := range []string{"virtualMachine", "privateEndpoint", "natGateway"} {
		consumers = append(consumers, arm.GetReference(c.doc, "properties."+key))
	}
	return slices.DeleteFunc(
		append(consumers, arm.GetReference(c.doc, "properties.ipConfiguration").Parent()),
		arm.ID.IsZero,
	)
}

// canDetach reports whether c is a public IP that the policy selects outright, on a retained NIC of this VM.
func (p *planner) canDetach(c *candidate, consumer arm.ID) bool {
	if !c.ID.Is(arm.PublicIP) || !consumer.Is(arm.NIC) || !p.policy.selectsResource(c.ID, roleUserSupplied) {
		return false
	}
	// Once the VM is deleted, only the deletion tag shows that consumer was its NIC.
	isResumed := p.VM == nil && p.HasTag(c.doc, resource.DeletionTag)
	if p.findCandidate(consumer) == nil && !isResumed {
		return false
	}
	vm := arm.GetReference(p.Reader.RequireResource(consumer), "properties.virtualMachine")
	return vm.IsZero() || vm.Equal(p.ID)
}
