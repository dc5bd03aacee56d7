package scope

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// PurposeUntag is the purpose of the step that removes a resource's reserved tags.
const PurposeUntag plan.Purpose = "remove reserved tags"

// pythonTags are the Python module's ownership tags by type. They are on the VM, and hold a name in its group.
var pythonTags = map[string]string{
	arm.NIC: "_own_nic_", arm.PublicIP: "_own_pip_", arm.SecurityGroup: "_own_nsg_", arm.StorageAccount: "_own_sa_",
}

// FormatOwnerValue returns vm as a reserved tag names it.
func FormatOwnerValue(vm arm.ID) string { return vm.Group + "/" + vm.Name }

// ParseOwnerValue returns the VM that the reserved tag name of doc names, in lower case, or "".
func ParseOwnerValue(doc arm.Doc, name string) string {
	vm, _, _ := strings.Cut(arm.GetTag(doc, name), ":")
	return strings.ToLower(vm)
}

// FormatProof returns the value that binds a reserved tag to the resource id, so that a copy of the tag has no effect.
func FormatProof(id arm.ID) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.ToLower(id.Group+"/"+id.Type+"/"+id.Name))))
}

// GetDefaultID returns the network resource of resourceType that has the Python module's default name for vm.
func GetDefaultID(vm arm.ID, resourceType string) arm.ID {
	return vm.Sibling(resourceType, vm.Name+"01")
}

// HasDefaultName reports whether id has a name that the module derives from the VM's. Such a name serves as proof.
func (p *Planner) HasDefaultName(id arm.ID) bool {
	stem, separator := p.ID.Name+"01", "-"
	if id.Is(arm.Disk) {
		stem, separator = strings.ReplaceAll(p.ID.Name, ".", "-"), "-datadisk-"
	}
	suffix, hasStem := strings.CutPrefix(strings.ToLower(id.Name), strings.ToLower(stem))
	number, hasSeparator := strings.CutPrefix(suffix, separator)
	isNumbered := !id.Is(arm.NIC) && !id.Is(arm.PublicIP) && hasSeparator && number != "" &&
		strings.Trim(number, "0123456789") == ""
	return hasStem && strings.EqualFold(id.Group, p.ID.Group) && (suffix == "" || isNumbered)
}

// HasTag reports whether the reserved tag name of doc names this VM. Anyone may have copied it there.
func (p *Planner) HasTag(doc arm.Doc, name string) bool {
	return strings.EqualFold(ParseOwnerValue(doc, name), FormatOwnerValue(p.ID))
}

// IsProvablyOwned reports whether doc, the body of id, shows by itself that the module created it for this VM.
func (p *Planner) IsProvablyOwned(id arm.ID, doc arm.Doc) bool {
	return p.HasTag(doc, resource.OwnerTag) &&
		(p.HasDefaultName(id) || arm.GetTag(doc, resource.ProofTag) == FormatProof(id))
}

// IsOwned reports whether the module created id, whose body is doc, for this VM. The owner tag suffices on the VM
// and on a disk, which inherits it and is never deleted for it. Without proof, a network resource must be attached
// as release 0.1 attached its own: with deleteOption Delete, or as a public IP that is named after its NIC.
func (p *Planner) IsOwned(id arm.ID, doc arm.Doc) bool {
	if !p.HasTag(doc, resource.OwnerTag) {
		return false
	}
	if id.Is(arm.Disk) || id.Equal(p.ID) || p.IsProvablyOwned(id, doc) {
		return true
	}
	return slices.ContainsFunc(
		virtualmachine.ListAttachments(p.ID, p.VM, p.Reader.GetResource),
		func(a virtualmachine.Attachment) bool {
			return a.ID.Equal(id) && (a.HasDeleteOption(p.Reader.GetResource(a.ReferrerID)) ||
				id.Is(arm.PublicIP) && strings.EqualFold(id.Name, a.ReferrerID.Name))
		},
	)
}

// GetPythonOwnedID returns the resource of resourceType that the Python module's tag on the VM names, or the zero ID.
func (p *Planner) GetPythonOwnedID(resourceType string) arm.ID {
	_, tag, exists := arm.Lookup(pythonTags, resourceType)
	if !exists {
		return arm.ID{}
	}
	return p.ID.Sibling(resourceType, arm.GetTag(p.VM, tag))
}

// IsPythonOwned reports whether the Python module's tags on the VM name id.
func (p *Planner) IsPythonOwned(id arm.ID) bool {
	return !id.IsZero() && id.Equal(p.GetPythonOwnedID(id.Type))
}

// CreateOwnedResource plans the creation of id with this VM's owner tag.
func (p *Planner) CreateOwnedResource(id arm.ID) *plan.Step {
	step := p.CreateResource(id)
	p.SetOwnerTags(step, id)
	return step
}

// SetOwnerTags adds to step, which writes id, the tags that make this VM its owner.
func (p *Planner) SetOwnerTags(step *plan.Step, id arm.ID) {
	step.SetField(arm.NewTagPath(resource.OwnerTag), FormatOwnerValue(p.ID))
	if !id.Is(arm.Disk) && !id.Equal(p.ID) && !p.HasDefaultName(id) {
		step.SetField(arm.NewTagPath(resource.ProofTag), FormatProof(id))
	}
}

// RemoveReservedTags plans the removal of this VM's reserved tags from doc, the body of id. It returns that step, or nil.
func (p *Planner) RemoveReservedTags(id arm.ID, doc arm.Doc) *plan.Step {
	step := plan.Step{
		Action:  plan.Tag,
		Target:  id.String(),
		Purpose: PurposeUntag,
		Summary: "remove " + resource.OwnerTag + " from " + id.FormatLabel(),
	}
	if existing := p.Builder.FindStepByKey(step.Key()); existing != nil {
		return existing
	}
	for _, name := range []string{resource.OwnerTag, resource.DeletionTag} {
		if p.HasTag(doc, name) {
			step.RemoveTag(doc, name)
		}
	}
	if p.HasTag(doc, resource.OwnerTag) && arm.GetTag(doc, resource.ProofTag) != "" {
		step.RemoveTag(doc, resource.ProofTag)
	}
	if len(step.Changes) == 0 {
		return nil
	}
	return p.Builder.AddStep(step)
}
