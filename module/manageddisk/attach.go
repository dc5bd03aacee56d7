package manageddisk

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/diskattachment"
	"azure_rm_vm/internal/resource/virtualmachine"
)

func isDetachRequested(values args.Values) bool {
	return values.Has("managed_by") && values.GetString("managed_by") == ""
}

// listRequestedVMs returns the distinct VMs that values attaches the disk diskID to.
func listRequestedVMs(diskID arm.ID, values args.Values) (vmIDs []arm.ID, err error) {
	entries := values.GetDicts("managed_by_extended")
	if name := values.GetString("managed_by"); name != "" {
		entries = []args.Values{{"name": name}}
	}
	for _, entry := range entries {
		id, err := diskID.WithGroup(entry.GetString("resource_group")).
			Resolve(arm.VirtualMachine, entry.GetString("name"))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(vmIDs, id.Equal) {
			vmIDs = append(vmIDs, id)
		}
	}
	return vmIDs, nil
}

// getRequestedVMs is listRequestedVMs for a task that has been validated.
func getRequestedVMs(task resource.Task) []arm.ID {
	vmIDs, _ := listRequestedVMs(task.ID, task.Values)
	return vmIDs
}

func hasEntryOptions(values args.Values) bool {
	return values.Has("lun") ||
		slices.ContainsFunc(entryOptions, func(o option.Option) bool { return values.Has(o.Name) })
}

// listPrefetchRequests returns the reads of the requested VMs.
func listPrefetchRequests(task resource.Task) []cache.Request {
	if task.IsAbsent() {
		return nil
	}
	return cache.NewResourceRequests(getRequestedVMs(task)...)
}

// planDetachment detaches the disk current from every VM, and returns those steps.
func planDetachment(p *resource.Planner, current arm.Doc) (steps []*plan.Step) {
	for _, vmID := range disk.ListAttachedVMs(current) {
		entry, isOSDisk := diskattachment.FindEntry(p.Reader.RequireResource(vmID), p.ID)
		switch {
		case isOSDisk:
			p.Builder.AddError("managed_by: %s is the OS disk of %s. Replace it with swap_os_disk, or delete the VM.",
				p.ID.FormatLabel(), vmID.FormatLabel())
		case arm.Get(entry, "lun") == nil || arm.IsTrue(entry, "toBeDetached"):
			reportStaleAttachment(p, vmID)
		default:
			lun := int(arm.GetNumber(entry, "lun"))
			p.Builder.AddChange(vmID, plan.Change{
				Path: diskattachment.NewLUNPath(lun), Option: formatLabel(p, vmID), Before: vmID.Name,
				Description: fmt.Sprintf("detach %s from LUN %d", p.ID.FormatLabel(), lun),
			})
			virtualmachine.ValidateState(p.Builder, vmID, p.Reader.GetResource(vmID))
			step := p.Builder.FindWriteStep(vmID)
			step.AddDependencies(steps...)
			steps = append(steps, step)
		}
	}
	return steps
}

// reportStaleAttachment reports that the disk names the VM vmID, whose body does not confirm that. A later read may.
func reportStaleAttachment(p *resource.Planner, vmID arm.ID) {
	if operation := virtualmachine.GetRunningOperation(p.Reader.GetResource(vmID)); operation != "" {
		p.Builder.BlockingOperation = operation
	}
	p.Builder.AddMissingDependency(
		"managed_by: Azure reports %s as attached to %s, but that VM does not list it. Run the task again.",
		p.ID.FormatLabel(),
		vmID.FormatLabel(),
	)
}

// formatLabel returns the name of the attachment to vmID in messages and in the diff.
func formatLabel(p *resource.Planner, vmID arm.ID) string {
	if p.Values.Has("managed_by_extended") {
		return "managed_by_extended[" + vmID.Name + "]"
	}
	return "managed_by"
}

// planAttachments plans the disk's entry in each requested VM or, if there is none, in the VMs
// that have it. It returns the steps that write a VM. current is nil for a new disk.
func planAttachments(p *resource.Planner, current arm.Doc) (steps []*plan.Step) {
	attachedIDs, vmIDs := disk.ListAttachedVMs(current), getRequestedVMs(p.Task)
	if len(vmIDs) == 0 {
		vmIDs = attachedIDs
	}
	if len(vmIDs) == 0 && hasEntryOptions(p.Values) && current != nil {
		p.Builder.AddWarning(
			"lun, attach_caching and write_accelerator_enabled are not used: the disk is not attached. Set managed_by.",
		)
	}
	planned := p.GetPlannedResource(p.ID)
	planned = disk.AddInheritedFields(planned, getPendingSource(p.Reader, current, planned))
	for _, vmID := range vmIDs {
		a := diskattachment.Attachment{Label: formatLabel(p, vmID), DiskID: p.ID, VMID: vmID, Disk: planned}
		if slices.ContainsFunc(attachedIDs, vmID.Equal) {
			reconcileEntry(p, a)
		} else {
			addEntry(p, a)
			// The next VM is validated against a disk that this one has.
			planned = arm.ApplyEdits(planned, []arm.Edit{{
				Path:  arm.ParsePath("managedByExtended"),
				Value: append(slices.Clip(arm.GetArray(planned, "managedByExtended")), vmID.String()),
			}})
		}
		if step := p.Builder.FindWriteStep(vmID); step != nil {
			steps = append(steps, step)
		}
	}
	return steps
}

// getPendingSource returns the body of the source that planned, a new disk, copies. It returns nil if current exists.
func getPendingSource(reader *cache.Reader, current, planned arm.Doc) arm.Doc {
	if current != nil {
		return nil
	}
	return reader.GetResource(arm.ParseIDOrZero(arm.GetString(planned, disk.SourceIDPath)))
}

// reconcileEntry compares the entry of an attached disk with the task.
func reconcileEntry(p *resource.Planner, a diskattachment.Attachment) {
	isRequested := len(getRequestedVMs(p.Task)) > 0
	if !hasEntryOptions(p.Values) && !p.Builder.HasWriteStep(p.ID) &&
		(!isRequested || !arm.NeedsRepair(a.VMID, p.Reader.GetResource(a.VMID))) {
		return
	}
	entry, isOSDisk := diskattachment.FindEntry(p.Reader.RequireResource(a.VMID), p.ID)
	lun := int(arm.GetNumber(entry, "lun"))
	path := diskattachment.NewLUNPath(lun)
	switch {
	case isOSDisk && hasEntryOptions(p.Values):
		p.Builder.AddError("%s: %s is the OS disk of %s. Remove lun, attach_caching and write_accelerator_enabled, "+
			"and use the os_disk_ options of azure_rm_vm.", a.Label, p.ID.FormatLabel(), a.VMID.FormatLabel())
		return
	case isOSDisk:
		path = arm.ParsePath(virtualmachine.OSDiskPath)
	case arm.Get(entry, "lun") == nil:
		reportStaleAttachment(p, a.VMID)
		return
	case p.Values.Has("lun") && p.Values.GetInt("lun") != lun:
		p.Builder.AddDriftError(plan.Drift{
			Option: "lun", Desired: p.Values.GetInt("lun"), Actual: lun,
			Reason: `detach the disk first with managed_by: ""`,
		})
	}
	for _, setting := range option.BuildSettings(entryOptions, p.Values, "", path, p.GetScope(a.VMID)) {
		// For an equal value, ReconcileSettings would write to a failed VM without the checks of resendEntry.
		if !setting.IsSatisfiedBy(setting.GetCurrentValue(p.Reader.GetResource(a.VMID))) {
			p.ReconcileSettings(a.VMID, setting)
		}
	}
	if p.Builder.HasWriteStep(p.ID) || p.Builder.HasWriteStep(a.VMID) {
		validateEntry(p, a, path)
	}
	if !isOSDisk && (isRequested || hasEntryOptions(p.Values)) {
		resendEntry(p, a, lun)
	}
}

// resendEntry writes the entry at lun again if the VM's last operation failed, because the VM then lists the disk
// whether or not it is attached. It only warns if that write could complete a failed resize.
func resendEntry(p *resource.Planner, a diskattachment.Attachment, lun int) {
	vm := p.Reader.GetResource(a.VMID)
	if !arm.NeedsRepair(a.VMID, vm) {
		return
	}
	failure, _ := arm.FindStatus(p.Reader.RequireResourceWithStatus(a.VMID), "ProvisioningState/failed/")
	if virtualmachine.IsEphemeral(vm) || strings.Contains(strings.ToLower(failure), "allocation") {
		p.Builder.AddWarning(
			"%s: the last operation on %s failed, so the disk may not be attached. Repair the VM with azure_rm_vm.",
			a.Label,
			a.VMID.FormatLabel(),
		)
		return
	}
	p.Builder.EnsureWriteStep(a.VMID).SetField(diskattachment.NewLUNPath(lun).Key("lun"), lun)
}

// addEntry attaches the disk to a VM that does not have it.
func addEntry(p *resource.Planner, a diskattachment.Attachment) {
	a.VM = p.ValidateReference(a.Label, a.VMID)
	p.Reader.RequireResource(a.VMID)
	if !p.RequireArrayField(a.VMID, virtualmachine.DataDisksPath) {
		return
	}
	if entry, _ := diskattachment.FindEntry(a.VM, p.ID); entry != nil {
		// The VM shows an attachment before the disk does.
		p.Builder.BlockingOperation = virtualmachine.GetRunningOperation(a.VM)
		reconcileEntry(p, a)
		return
	}
	a.ValidateAvailability(p)
	lun := p.Values.GetInt("lun")
	for !p.Values.Has("lun") && diskattachment.NewLUNPath(lun).Get(a.VM) != nil {
		lun++
	}
	path := diskattachment.NewLUNPath(lun)
	if other := path.Get(a.VM); other != nil {
		p.Builder.AddError("lun: %s has the disk %s at LUN %d. Choose another LUN, or omit lun.",
			a.VMID.FormatLabel(), arm.GetString(other, "name"), lun)
	}
	p.Builder.AddChange(a.VMID, plan.Change{
		Path: path, Value: diskattachment.NewEntry(p.ID, lun), Option: a.Label, After: a.VMID.Name,
		Description: fmt.Sprintf("attach %s at LUN %d", p.ID.FormatLabel(), lun),
	})
	// Without a value, Azure's documented default for a Premium disk is ReadOnly.
	p.Builder.EnsureWriteStep(a.VMID).SetField(path.Key(diskattachment.Caching.Path), "None")
	for _, setting := range option.BuildSettings(entryOptions, p.Values, "", path, p.GetScope(a.VMID)) {
		setting.Disruption = option.None
		p.AddSettingChange(a.VMID, setting, nil)
	}
	validateEntry(p, a, path)
	validateDiskCount(p, a)
	virtualmachine.ValidateState(p.Builder, a.VMID, a.VM)
}

// validateEntry validates the planned entry at path against the disk and the VM.
func validateEntry(p *resource.Planner, a diskattachment.Attachment, path arm.Path) {
	a.VM, a.Entry = p.Reader.GetResource(a.VMID), path.Get(p.GetPlannedResource(a.VMID))
	a.ValidateEntry(p)
	vmSize, diskType := arm.GetString(a.VM, virtualmachine.SizePath), disk.GetType(a.Disk)
	if disk.IsPremium(diskType) && diskattachment.IsStandardOnlySize(vmSize) {
		p.Builder.AddError(
			"storage_account_type: %s has the size %s, which does not support %s. Resize it, or use StandardSSD_LRS.",
			a.VMID.FormatLabel(),
			vmSize,
			diskType,
		)
	}
}

// validateDiskCount adds an error if the VM already has as many data disks as its size allows.
func validateDiskCount(p *resource.Planner, a diskattachment.Attachment) {
	count, vmSize := len(arm.GetArray(a.VM, virtualmachine.DataDisksPath)), arm.GetString(a.VM, virtualmachine.SizePath)
	if count == 0 {
		return
	}
	limit, _ := p.Reader.RunQuery(cache.Query[int]{
		Name: "data disk limit of " + vmSize, Path: a.VMID.String() + "/vmSizes", Advisory: true, Reusable: true,
		AddItem: func(limit *int, item json.RawMessage) {
			if size, err := arm.Parse(item); err == nil && strings.EqualFold(arm.GetString(size, "name"), vmSize) {
				*limit = int(arm.GetNumber(size, "maxDataDiskCount"))
			}
		},
	})
	if limit > 0 && count >= limit {
		p.Builder.AddError("%s: %s has %d data disks, the limit of %s. Resize it, or detach one first.",
			a.Label, a.VMID.FormatLabel(), count, vmSize)
	}
}
