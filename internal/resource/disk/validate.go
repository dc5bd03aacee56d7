package disk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
)

// A Change is the write of one disk or snapshot. Current is nil for a creation.
type Change struct {
	*resource.Planner
	Target           arm.ID
	Current, Desired arm.Doc
}

// HasChanged reports whether the change sets any of paths to a new value.
func (c Change) HasChanged(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		desired := arm.Get(c.Desired, path)
		return desired != nil && !arm.MatchesFold(desired, arm.Get(c.Current, path))
	})
}

// Reject adds an error for the option that sets path. On an existing resource, a changed value is also drift.
func (c Change) Reject(path, format string, values ...any) {
	name, reason := c.GetOptionName(c.Target, path), fmt.Sprintf(format, values...)
	if c.Current == nil || !c.HasChanged(path) {
		c.Builder.AddError("%s: %s.", name, reason)
		return
	}
	c.Builder.AddDriftError(plan.Drift{
		Option: name, Desired: arm.Get(c.Desired, path), Actual: arm.Get(c.Current, path), Reason: reason,
	})
}

// findChangedPath returns the first of paths that has changed, or "". A rule applies only if one of its inputs has.
func (c Change) findChangedPath(paths ...string) string {
	if index := slices.IndexFunc(paths, func(path string) bool { return c.HasChanged(path) }); index >= 0 {
		return paths[index]
	}
	return ""
}

func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	c := Change{p, id, current, desired}
	if current == nil {
		c.Desired = c.validateCreation()
	} else if !c.validateConversion() {
		return
	}
	c.validateNetworkAccess()
	if GetType(c.Desired) != "" {
		c.validateType()
		c.validateTier()
		c.validateSharing()
		c.validatePerformance()
	}
}

// validateConversion reports whether Azure converts the disk to its desired type, and otherwise adds an error.
func (c Change) validateConversion() bool {
	const remedy = ", so copy it through a snapshot"
	switch diskType := GetType(c.Desired); {
	case !c.HasChanged(TypePath):
		return true
	case HasProvisionedPerformance(GetType(c.Current)) || diskType == Ultra:
		c.Reject(TypePath, "Azure does not convert a disk to Ultra, or from Ultra or Premium v2"+remedy)
	case diskType != PremiumV2:
		return true
	case arm.Get(c.Desired, GalleryImagePath) != nil:
		c.Reject(TypePath, "Azure does not convert a disk from a gallery image to Premium v2"+remedy)
	case arm.IsTrue(c.Desired, "properties.burstingEnabled") ||
		arm.MatchesString(c.Desired, EncryptionTypePath, doubleEncryption):
		c.Reject(TypePath,
			"Azure does not convert a disk with bursting or double encryption to Premium v2, so disable that first")
	default:
		return true
	}
	return false
}

func (c Change) validateType() {
	const maxSizeGB = 32767
	diskType := GetType(c.Desired)
	isProvisioned, zones := HasProvisionedPerformance(diskType), arm.ToStrings(arm.Get(c.Desired, "zones"))
	if c.HasChanged(SizePath) && GetSize(c.Desired) > maxSizeGB && !isProvisioned {
		c.Reject(SizePath, "a %s disk has at most %d GiB, so use %s or %s", diskType, maxSizeGB, Ultra, PremiumV2)
	}
	if c.HasChanged(TypePath) && IsZoneRedundant(diskType) && len(zones) > 0 {
		c.Reject(TypePath,
			"a %s disk has no zone, but this one is in zone %s, so use an LRS type or a new disk without a zone",
			diskType, zones[0])
	}
	path := c.findChangedPath(TypePath, OSTypePath)
	if path != "" && isProvisioned && arm.Get(c.Desired, OSTypePath) != nil {
		c.Reject(path, "a %s disk cannot contain an operating system, so use Premium_LRS", diskType)
	}
}

// Tiers are the performance tiers of a Premium SSD, in ascending order.
var Tiers = []string{"P1", "P2", "P3", "P4", "P6", "P10", "P15", "P20", "P30", "P40", "P50", "P60", "P70", "P80"}

// getTierSize returns the largest size in GiB whose baseline is Tiers[index].
func getTierSize(index int) int { return 4 << index }

func (c Change) validateTier() {
	tier, size := arm.GetString(c.Desired, TierPath), GetSize(c.Desired)
	index := slices.Index(Tiers, strings.ToUpper(tier))
	// Azure adjusts a tier that the task does not set.
	isSet := c.GetOptionName(c.Target, TierPath) != TierPath
	switch {
	case index < 0 || !isSet || !c.HasChanged(TierPath, SizePath, TypePath):
	case !IsPremiumSSD(GetType(c.Desired)):
		c.Reject(TierPath, "only a Premium_LRS or Premium_ZRS disk has a tier, and this one is %s", GetType(c.Desired))
	case size > getTierSize(index):
		c.Reject(TierPath, "%s is for disks of at most %d GiB, and this one has %d, so use a higher tier", tier,
			getTierSize(index), size)
	case size > 0 && size <= LargeSizeGB && getTierSize(index) > LargeSizeGB:
		c.Reject(TierPath, "%s needs a disk of more than %d GiB, so use at most P50", tier, LargeSizeGB)
	}
}

// getShareLimit returns the number of VMs that can share a disk of type skuName. A sizeGB of 0 is unknown.
func getShareLimit(skuName string, sizeGB int) int {
	switch {
	case HasProvisionedPerformance(skuName):
		return 15
	case skuName == "Standard_LRS":
		return 1
	case sizeGB == 0 || sizeGB > LargeSizeGB:
		return 10
	case sizeGB > 512:
		return 5
	}
	return 3
}

func (c Change) validateSharing() {
	diskType, size := GetType(c.Desired), GetSize(c.Desired)
	path, limit := c.findChangedPath(MaxSharesPath, TypePath), getShareLimit(diskType, size)
	if path != "" && int(arm.GetNumber(c.Desired, MaxSharesPath)) > limit {
		c.Reject(path, "the limit of VMs that share a %s disk of this size is %d, so use fewer, or a larger SSD",
			diskType, limit)
	}
}

func (c Change) validatePerformance() {
	diskType, size := GetType(c.Desired), GetSize(c.Desired)
	path := c.findChangedPath(IOPSPath, ThroughputPath, ReadOnlyIOPSPath, ReadOnlyMBpsPath)
	if path == "" {
		return
	}
	if !HasProvisionedPerformance(diskType) {
		c.Reject(
			path,
			"IOPS and throughput can be set on %s and %s only, and this disk is %s",
			Ultra,
			PremiumV2,
			diskType,
		)
		return
	}
	size = cmp.Or(size, 65536)
	minIOPS, maxIOPS, minThroughput, maxThroughput := 100, min(1000*size, 400000), 1, 10000
	iops, throughput := int(arm.GetNumber(c.Desired, IOPSPath)), int(arm.GetNumber(c.Desired, ThroughputPath))
	if diskType == PremiumV2 {
		minIOPS, maxIOPS, minThroughput, maxThroughput = 3000, min(max(500*size, 3000), 80000), 125, 2000
		if !c.HasChanged(IOPSPath) {
			// A new or converted disk has at least the baseline.
			iops = max(iops, minIOPS)
		}
	}
	if iops > 0 {
		maxThroughput = min(maxThroughput, iops/4)
	}
	switch {
	case c.HasChanged(IOPSPath) && (iops < minIOPS || iops > maxIOPS):
		c.Reject(IOPSPath, "%d is out of range for a %s disk of this size, so use %d to %d", iops, diskType, minIOPS,
			maxIOPS)
	case c.HasChanged(ThroughputPath) && (throughput < minThroughput || throughput > maxThroughput):
		c.Reject(ThroughputPath, "%d is out of range for a %s disk with these IOPS, so use %d to %d",
			throughput, diskType, minThroughput, maxThroughput)
	case c.HasChanged(IOPSPath) && !c.HasChanged(TypePath) && throughput > maxThroughput:
		c.Reject(IOPSPath, "the disk's %d MB/s need at least %d IOPS, so lower the throughput too", throughput,
			4*throughput)
	}
}

func (c Change) validateNetworkAccess() {
	isPrivate := arm.MatchesString(c.Desired, AccessPolicyPath, "AllowPrivate")
	switch hasAccess := arm.Get(c.Desired, DiskAccessPath) != nil; {
	case !c.HasChanged(AccessPolicyPath, DiskAccessPath) || isPrivate == hasAccess:
	case isPrivate:
		c.Reject(AccessPolicyPath, "AllowPrivate needs a disk access, so set disk_access_id")
	default:
		c.Reject(DiskAccessPath, "a disk access needs network_access_policy: AllowPrivate")
	}
}
