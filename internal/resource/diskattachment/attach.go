// Package diskattachment has Azure's rules for a managed disk that is, or will be, attached to a VM.
package diskattachment

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// MaxLUN is the highest LUN of a data disk.
const MaxLUN = 63

// The properties of a data disk's entry in the VM. Azure detaches the disk to change them.
var (
	Caching          = option.Property{Path: "caching", Disruption: option.Deallocate, ServerDefault: "None"}
	WriteAccelerator = option.Property{
		Path:          "writeAcceleratorEnabled",
		Disruption:    option.Deallocate,
		ServerDefault: false,
	}
)

// NewLUNPath returns the path of the data disk entry with this lun in a VM.
func NewLUNPath(lun int) arm.Path {
	return arm.ParsePath(virtualmachine.DataDisksPath).Item("lun", lun)
}

// NewEntry returns the data disk entry that attaches the disk id at lun.
func NewEntry(id arm.ID, lun int) arm.Doc {
	return arm.Doc{"lun": lun, "name": id.Name, "createOption": "Attach", "managedDisk": arm.Doc{"id": id.String()}}
}

// FindEntry returns the entry of the disk id in vm, or nil, and whether it is the OS disk.
func FindEntry(vm arm.Doc, id arm.ID) (entry any, isOSDisk bool) {
	for index, entry := range virtualmachine.ListDiskReferences(vm) {
		if arm.GetReference(entry, "managedDisk").Equal(id) {
			return entry, index == 0
		}
	}
	return nil, false
}

// An Attachment is one disk on one VM, as the plan leaves them.
type Attachment struct {
	// Label is the option that messages name.
	Label        string
	DiskID, VMID arm.ID
	// Disk and VM are the planned bodies, and Entry is the disk's entry in VM.
	Disk, VM arm.Doc
	Entry    any
}

// ValidateAvailability adds an error if the disk, which the VM does not have yet, cannot be attached to it.
func (a Attachment) ValidateAvailability(p *resource.Planner) {
	vms, label := disk.ListAttachedVMs(a.Disk), a.DiskID.FormatLabel()
	switch state := arm.GetString(a.Disk, disk.StatePath); {
	case slices.ContainsFunc(vms, a.VMID.Equal):
		p.Builder.AddError("%s: %s is already attached to this VM, at another LUN or as its OS disk. "+
			"Detach it in a separate task first.", a.Label, label)
	case len(vms) > 0 && !disk.IsShared(a.Disk):
		p.Builder.AddError("%s: %s is attached to %s. Detach it there first.", a.Label, label, vms[0].FormatLabel())
	case len(vms) > 0 && len(vms) >= int(arm.GetNumber(a.Disk, disk.MaxSharesPath)):
		p.Builder.AddError("%s: %s is attached to %d VMs, which is its max_shares. Detach it from one first.", a.Label,
			label, len(vms))
	case disk.IsUploading(a.Disk) || arm.Get(a.Disk, disk.UploadSizePath) != nil && p.Builder.IsCreating(a.DiskID) ||
		strings.HasPrefix(state, "ActiveSAS"):
		p.Builder.AddError(
			"%s: %s cannot be attached during an upload or export. Complete that and revoke its access first.",
			a.Label,
			label,
		)
	}
	zones, diskType := arm.ToStrings(arm.Get(a.Disk, "zones")), disk.GetType(a.Disk)
	vmZones := arm.ToStrings(arm.Get(a.VM, "zones"))
	if diskType != "" && a.VM != nil && !disk.IsZoneRedundant(diskType) && !slices.Equal(zones, vmZones) {
		p.Builder.AddError("%s: %s is in %s, but the VM is in %s. Copy the disk there through a snapshot.",
			a.Label, label, formatZone(zones), formatZone(vmZones))
	}
}

func formatZone(zones []string) string {
	if len(zones) == 0 {
		return "no zone"
	}
	return "zone " + zones[0]
}

func isCached(entry any) bool {
	return arm.ContainsFold([]string{"ReadOnly", "ReadWrite"}, arm.GetString(entry, Caching.Path))
}

func supportsCaching(body arm.Doc) bool {
	return disk.GetSize(body) < disk.LargeSizeGB && !disk.HasProvisionedPerformance(disk.GetType(body)) &&
		!disk.IsShared(body)
}

// ValidateEntry adds an error if the disk does not support the settings of its entry, or the VM its type.
func (a Attachment) ValidateEntry(p *resource.Planner) {
	diskType, vmSize := disk.GetType(a.Disk), arm.GetString(a.VM, virtualmachine.SizePath)
	isAccelerated := arm.IsTrue(a.Entry, WriteAccelerator.Path)
	var reason string
	switch {
	case isCached(a.Entry) && !supportsCaching(a.Disk):
		reason = "Azure does not cache shared, Ultra or Premium v2 disks, or disks from 4096 GiB. Set caching: None"
	case isAccelerated && (!disk.IsPremiumSSD(cmp.Or(diskType, "Premium_LRS")) || disk.IsShared(a.Disk)):
		reason = "write_accelerator_enabled needs a Premium SSD that is not shared, and this disk is " + diskType
	case isAccelerated && arm.MatchesString(a.Entry, Caching.Path, "ReadWrite"):
		reason = "write_accelerator_enabled needs the caching None or ReadOnly"
	case disk.IsShared(a.Disk) && arm.MatchesString(a.Entry, "deleteOption", "Delete"):
		reason = "a shared disk cannot be deleted with one VM. Remove delete_option: Delete"
	case a.VM == nil:
		return
	case isAccelerated && vmSize != "" && !strings.HasPrefix(strings.ToLower(vmSize), "standard_m"):
		reason = "write_accelerator_enabled needs an M-series vm_size, and the VM is a " + vmSize
	case diskType == disk.Ultra && !arm.IsTrue(a.VM, "properties.additionalCapabilities.ultraSSDEnabled"):
		reason = "an Ultra disk needs a VM with additional_capabilities.ultra_ssd_enabled: true"
	case diskType == disk.Ultra && arm.Get(a.VM, "properties.availabilitySet.id") != nil:
		reason = "a VM in an availability set does not support Ultra disks. Use " + disk.PremiumV2 + " or Premium_LRS"
	default:
		return
	}
	p.Builder.AddError("%s: %s.", a.Label, reason)
}

// compileStandardSizePattern matches the general-purpose and older GPU sizes without the feature letter s.
var compileStandardSizePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:standard|basic)_(?:[adefgh]|n[cv])\d+[a-rt-z]*(?:_v(\d+))?(?:_promo)?$`)
})

// IsStandardOnlySize reports whether the name vmSize shows that the size has no Premium storage.
func IsStandardOnlySize(vmSize string) bool { return compileStandardSizePattern().MatchString(vmSize) }

// supportsLiveResize reports whether a running VM of vmSize can grow a data disk. That needs Premium storage,
// ephemeral OS disks or generation 2, and every size from v4 has one of them.
func supportsLiveResize(vmSize string) bool {
	match := compileStandardSizePattern().FindStringSubmatch(vmSize)
	return match == nil || !slices.Contains([]string{"", "2", "3"}, match[1])
}
