package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/diskattachment"
	"azure_rm_vm/module/vm/scope"
)

// A dataDisk is one item of data_disks.
type dataDisk struct {
	attachment
	values args.Values
	lun    int
	// isFromImage is true if the VM is new and its image has a data disk at lun.
	isFromImage bool
}

// getDataDiskID returns the disk that values, an item of data_disks, names, or else the one with the default name.
func getDataDiskID(task resource.Task, values args.Values) arm.ID {
	defaultName := formatDefaultName(task, fmt.Sprint("-datadisk-", values.GetInt("lun")))
	// The option's validation has reported an invalid name.
	id, _ := task.ID.Resolve(
		arm.Disk,
		cmp.Or(values.GetString("managed_disk_id"), values.GetString("name"), defaultName),
	)
	return id
}

func planDataDisk(p *scope.Planner, values args.Values, imageDiskSizes map[int]int) {
	lun := values.GetInt("lun")
	d := dataDisk{
		label: fmt.Sprintf("data_disks[lun %d]", lun), path: diskattachment.NewLUNPath(lun),
		diskID: getDataDiskID(p.Task, values),
		values: values, lun: lun,
	}
	_, d.isFromImage = imageDiskSizes[lun]
	if imageDiskSizes == nil && p.IsCreating() && !p.Values.Has(swapOptionName) {
		d.isFromImage = values.GetString("create_option") == fromImage
	}
	switch entry, isAbsent := d.path.Get(p.VM), values.GetString("state") == "absent"; {
	case d.isFromImage && (isAbsent || values.Has("managed_disk_id") || d.hasPerformanceOptions() ||
		values.GetString("create_option") == "Empty"):
		p.Builder.AddError(
			"%s: the image has a data disk at that LUN. Use another LUN, or create the VM with that disk "+
				"and change it in a later task.",
			d.label,
		)
	case values.Has("disk_size_gb") && values.GetInt("disk_size_gb") < imageDiskSizes[lun]:
		p.Builder.AddError(
			"%s.disk_size_gb: %d is smaller than the image's disk of %d GiB. Omit it, or give at least that.",
			d.label,
			values.GetInt("disk_size_gb"),
			imageDiskSizes[lun],
		)
	case entry != nil:
		d.planExisting(p, entry)
	case isAbsent:
	case values.GetString("create_option") == fromImage && !d.isFromImage:
		p.Builder.AddError("%s.create_option: FromImage needs a new VM whose image has a data disk at that LUN. "+
			"Correct the LUN, or remove create_option.", d.label)
	default:
		d.planAttachment(p)
	}
}

func (d dataDisk) hasPerformanceOptions() bool {
	return d.values.Has("disk_iops_read_write") || d.values.Has("disk_mbps_read_write")
}

// planExisting plans the item for a LUN that has entry.
func (d dataDisk) planExisting(p *scope.Planner, entry any) {
	currentID, currentName := arm.GetReference(entry, "managedDisk"), arm.GetString(entry, "name")
	drift := plan.Drift{Option: d.label, Desired: d.diskID.String(), Actual: cmp.Or(currentID.String(), currentName)}
	isOtherDisk := d.values.Has("name") && currentName != "" && !strings.EqualFold(currentName, d.diskID.Name)
	if d.values.Has("managed_disk_id") {
		isOtherDisk = !currentID.IsZero() && !d.diskID.Equal(currentID)
	}
	switch isAbsent := d.values.GetString("state") == "absent"; {
	case isAbsent && isOtherDisk:
		drift.Desired, drift.Reason = d.diskID.Name+" detached", "another disk is at that LUN"
		p.Builder.AddDriftWarning(drift)
	case isAbsent:
		name := cmp.Or(currentID.Name, currentName)
		p.Builder.AddChange(p.ID, plan.Change{
			Path: d.path, Option: d.label, Before: name,
			Description: fmt.Sprintf("detach disk %s from LUN %d", name, d.lun),
		})
		releaseDisk(p, d.label, currentID)
	case isOtherDisk:
		drift.Reason = "that LUN is in use, so choose another, or detach its disk first with state: absent"
		p.Builder.AddDriftError(drift)
	default:
		d.diskID, d.isAttached = currentID, true
		p.ReconcileSettings(p.ID, d.reconcileDiskSettings(p, d.buildSettings(p, false))...)
		if setting, isGiven := createOption.BuildSetting(d.values, d.label+".", d.path, p.GetScope(p.ID)); isGiven {
			p.ReconcileSettings(p.ID, setting)
		}
		d.finishPlan(p)
	}
}

// buildSettings returns the item's settings, with defaults if isNew. An existing disk keeps its type and
// encryption set, and a disk from the image has the image's type unless the item sets one.
func (d dataDisk) buildSettings(p *scope.Planner, isNew bool) []option.Setting {
	optionScope := p.GetScope(p.ID)
	optionScope.Creating = isNew
	settings := option.BuildSettings(dataDiskOptions, d.values, d.label+".", d.path, optionScope)
	return slices.DeleteFunc(settings, func(setting option.Setting) bool {
		key := d.getKey(setting)
		return d.values.Has("managed_disk_id") && (key == typeKey || key == encryptionKey) ||
			d.isFromImage && setting.IsDefault
	})
}

// planAttachment plans the item for an unused LUN.
func (d dataDisk) planAttachment(p *scope.Planner) {
	exists := d.values.Has("managed_disk_id")
	if !exists {
		d.diskID, exists = d.selectDisk(p)
	}
	entry := diskattachment.NewEntry(d.diskID, d.lun)
	settings := d.buildSettings(p, !exists)
	isInline := !exists && p.IsCreating() && !d.hasPerformanceOptions()
	switch {
	case exists:
		d.requireAvailable(p)
		settings = d.reconcileDiskSettings(p, settings)
	case !d.values.Has("disk_size_gb") && !d.isFromImage:
		p.Builder.AddError("%s: a new disk needs disk_size_gb. For an existing one, set managed_disk_id.", d.label)
		return
	case isInline:
		// Azure copies the VM's tags, including the owner tag, to a disk that it creates with the VM.
		entry["createOption"] = "Empty"
		if d.isFromImage {
			entry["createOption"] = fromImage
		}
		delete(entry, "managedDisk")
	default:
		d.planCreation(p)
		settings = d.reconcileDiskSettings(p, settings)
	}
	if !exists {
		p.Builder.ClaimResource(d.diskID.String(), d.label)
		warnOfVHDOptions(p, d.values, d.label+".")
	}
	p.Builder.AddChange(p.ID, plan.Change{
		Path: d.path, Value: entry, Option: d.label, After: d.diskID.Name,
		Description: fmt.Sprintf("attach %s at LUN %d", d.diskID.FormatLabel(), d.lun),
	})
	for _, setting := range settings {
		setting.Disruption = option.None
		p.RegisterManagedPath(p.ID, setting)
		p.AddSettingChange(p.ID, setting, nil)
		if diskSetting, isStored := d.convertToDiskSetting(setting); isStored {
			p.RegisterManagedPath(d.diskID, diskSetting)
		}
	}
	if isInline {
		disk.Kind.ValidateChange(p.Planner, d.diskID, nil, d.getPlannedState(p).Disk)
	}
	d.finishPlan(p)
}

// selectDisk returns the disk for an item without managed_disk_id, and whether it exists. It is an unattached disk
// that an earlier run created for this VM, or else a new one. A default name that is in use gets a numeric suffix.
func (d dataDisk) selectDisk(p *scope.Planner) (id arm.ID, exists bool) {
	var retainedID arm.ID
	id = d.diskID
	for suffix := 2; p.Reader.GetResource(id) != nil; suffix++ {
		body := p.Reader.GetResource(id)
		isUnattached := len(disk.ListAttachedVMs(body)) == 0
		switch {
		case p.IsOwned(id, body) && !d.isFromImage && (isUnattached || d.values.Has("name")):
			p.Builder.AddWarning(
				"%s: attaching %s, which an earlier run created for this VM.",
				d.label,
				id.FormatLabel(),
			)
			return id, true
		case d.values.Has("name"):
			p.Builder.AddError(
				"%s: %s already exists. Attach it with managed_disk_id: %s, or give a new disk another name.",
				d.label,
				id.FormatLabel(),
				id.Name,
			)
			return id, true
		case isUnattached:
			retainedID = id
		}
		id.Name = fmt.Sprint(d.diskID.Name, "-", suffix)
	}
	if !retainedID.IsZero() {
		p.Builder.AddWarning(
			"%s: %s already exists and is not attached, so the new disk is %s. To use the existing disk, "+
				"detach the new one with state: absent, then set managed_disk_id: %s.",
			d.label,
			retainedID.FormatLabel(),
			id.Name,
			retainedID.Name,
		)
	}
	return id, false
}

// planCreation creates the disk in a separate step, in the VM's zone, with the owner tag and the VM's current tags.
func (d dataDisk) planCreation(p *scope.Planner) {
	step := p.CreateOwnedResource(d.diskID)
	step.SetField(arm.ParsePath(disk.CreateOptionPath), "Empty")
	if !disk.IsZoneRedundant(d.values.GetString("managed_disk_type")) {
		step.SetField(arm.ParsePath("zones"), arm.Get(p.GetPlannedResource(p.ID), "zones"))
	}
	p.InheritTags(d.diskID)
}
