// Package storage declares and plans the OS disk and the data disks of a VM.
package storage

import (
	"maps"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/diskattachment"
	"azure_rm_vm/internal/resource/virtualmachine"
	"azure_rm_vm/module/vm/scope"
)

// Plan plans the OS disk and the data disks. imageDiskSizes maps the LUN of each data disk in
// the image of a new VM to its size in GiB, or 0. It is nil if those disks are unknown.
func Plan(p *scope.Planner, imageDiskSizes map[int]int) {
	planOSDisk(p)
	items := p.Values.GetDicts("data_disks")
	if len(items) == 0 || !p.RequireArrayField(p.ID, virtualmachine.DataDisksPath) {
		return
	}
	for _, values := range items {
		planDataDisk(p, values, imageDiskSizes)
	}
	// A request that lists data disks must include all of the image's.
	for _, lun := range slices.Sorted(maps.Keys(imageDiskSizes)) {
		p.Builder.EnsureWriteStep(p.ID).SetField(diskattachment.NewLUNPath(lun).Key("createOption"), fromImage)
	}
}

// ListPrefetchRequests returns the reads of the disks that task names or that have default names.
func ListPrefetchRequests(task resource.Task) []cache.Request {
	bootDiskID, _ := GetBootDiskID(task)
	ids := []arm.ID{getNewOSDiskID(task), bootDiskID}
	for _, values := range task.Values.GetDicts("data_disks") {
		ids = append(ids, getDataDiskID(task, values))
	}
	return cache.NewResourceRequests(ids...)
}

// formatDefaultName returns the VM's name followed by suffix. Dots, which a disk's name may not have, become hyphens.
func formatDefaultName(task resource.Task, suffix string) string {
	return strings.ReplaceAll(task.ID.Name, ".", "-") + suffix
}
