package virtualmachine

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/nic"
)

// An Attachment is a resource that a VM uses.
type Attachment struct {
	ID arm.ID
	// ReferrerID is the VM or NIC that refers to the resource.
	ReferrerID arm.ID
	// Path and DeleteOptionPath lead, in the referrer, to the reference and to its deleteOption.
	Path, DeleteOptionPath arm.Path
	IsOSDisk               bool
}

// HasDeleteOption reports whether Azure deletes the resource with referrer, the body of ReferrerID.
func (a Attachment) HasDeleteOption(referrer arm.Doc) bool {
	return a.DeleteOptionPath != nil && arm.MatchesFold("Delete", a.DeleteOptionPath.Get(referrer))
}

// ListAttachments returns the NICs of vm, the body of id, with their public
// IPs and security groups, and its managed disks. getNIC returns a NIC's body.
func ListAttachments(id arm.ID, vm arm.Doc, getNIC func(arm.ID) arm.Doc) []Attachment {
	var attachments []Attachment
	add := func(attachment Attachment) {
		if !attachment.ID.IsZero() {
			attachments = append(attachments, attachment)
		}
	}
	for _, reference := range arm.ListReferenceIDs(arm.Get(vm, NICsPath)) {
		nicID, path := arm.ParseIDOrZero(reference), arm.ParsePath(NICsPath).Item("id", reference)
		add(Attachment{ID: nicID, ReferrerID: id, Path: path, DeleteOptionPath: path.Join("properties.deleteOption")})
		body := getNIC(nicID)
		for _, config := range arm.GetArray(body, nic.IPConfigsPath) {
			path := nic.NewConfigPath(arm.GetString(config, "name")).Join(nic.PublicIPPath)
			add(Attachment{
				ID: arm.GetReference(config, nic.PublicIPPath), ReferrerID: nicID,
				Path: path, DeleteOptionPath: path.Join("properties.deleteOption"),
			})
		}
		add(Attachment{ID: arm.GetReference(body, nic.SecurityGroupPath), ReferrerID: nicID})
	}
	addDisk := func(reference any, path arm.Path, isOSDisk bool) {
		add(Attachment{arm.GetReference(reference, "managedDisk"), id, path, path.Key("deleteOption"), isOSDisk})
	}
	// The disks API does not know an ephemeral disk.
	if !IsEphemeral(vm) {
		addDisk(arm.Get(vm, OSDiskPath), arm.ParsePath(OSDiskPath), true)
	}
	for _, reference := range arm.GetArray(vm, DataDisksPath) {
		addDisk(reference, arm.ParsePath(DataDisksPath).Item("lun", int(arm.GetNumber(reference, "lun"))), false)
	}
	return attachments
}

// ListDiskReferences returns the references of vm to its OS disk and its data disks.
func ListDiskReferences(vm arm.Doc) []any {
	return append([]any{arm.Get(vm, OSDiskPath)}, arm.GetArray(vm, DataDisksPath)...)
}

// A DiskResolver describes a disk from a VM's reference to it. It reads the disk itself if
// the reference omits a value, as it does during deallocation, or if a step writes the disk.
type DiskResolver struct {
	GetDisk   func(arm.ID) arm.Doc
	IsWritten func(arm.ID) bool
}

// GetSize returns the disk's size in GiB, or nil.
func (r DiskResolver) GetSize(reference any) any {
	return r.resolve(reference, "diskSizeGB", disk.SizePath)
}

// GetType returns the disk's type, or nil.
func (r DiskResolver) GetType(reference any) any {
	return r.resolve(reference, "managedDisk.storageAccountType", disk.TypePath)
}

func (r DiskResolver) resolve(reference any, referencePath, diskPath string) any {
	id := arm.GetReference(reference, "managedDisk")
	if value := arm.Get(reference, referencePath); value != nil && !r.IsWritten(id) {
		return value
	}
	return arm.Get(r.GetDisk(id), diskPath)
}

// RequiresSKUCapability reports whether change gives an attached resource a feature that only some sizes support.
func RequiresSKUCapability(change plan.Change) bool {
	if change.Disruption != option.Deallocate || change.Resent {
		return false
	}
	written := arm.ApplyEdits(nil, []arm.Edit{change.Edit})
	return disk.IsPremium(arm.GetString(written, disk.TypePath)) || arm.IsTrue(written, nic.AcceleratedPath)
}
