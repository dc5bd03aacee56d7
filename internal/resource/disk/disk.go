// Package disk defines managed disks. Package diskattachment has the rules that also depend on a VM.
package disk

import (
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
)

// The paths of a disk's properties.
const (
	SizePath           = "properties.diskSizeGB"
	TypePath           = "sku.name"
	TierPath           = "properties.tier"
	OSTypePath         = "properties.osType"
	GenerationPath     = "properties.hyperVGeneration"
	MaxSharesPath      = "properties.maxShares"
	IOPSPath           = "properties.diskIOPSReadWrite"
	ThroughputPath     = "properties.diskMBpsReadWrite"
	ReadOnlyIOPSPath   = "properties.diskIOPSReadOnly"
	ReadOnlyMBpsPath   = "properties.diskMBpsReadOnly"
	EncryptionSetPath  = "properties.encryption.diskEncryptionSetId"
	EncryptionTypePath = "properties.encryption.type"
	HibernationPath    = "properties.supportsHibernation"
	SecurityTypePath   = "properties.securityProfile.securityType"
	AccessPolicyPath   = "properties.networkAccessPolicy"
	DiskAccessPath     = "properties.diskAccessId"
	StatePath          = "properties.diskState"
)

// The disk types whose IOPS and throughput are provisioned.
const (
	Ultra     = "UltraSSD_LRS"
	PremiumV2 = "PremiumV2_LRS"
)

// LargeSizeGB is the size from which a disk has no host caching, and above which it has other tiers and limits.
const LargeSizeGB = 4096

const doubleEncryption = "EncryptionAtRestWithPlatformAndCustomerKeys"

// The encoders for the values that a VM's data disk entry has too.
var (
	EncodeSize       = option.ValidateRange(1, 65536)
	EncodeIOPS       = option.ValidateRange(1, 400000)
	EncodeThroughput = option.ValidateRange(1, 10000)
)

// Kind is the definition of a managed disk.
var Kind = &resource.Kind{
	Type: arm.Disk,
	ReadOnlyPaths: []string{
		"managedBy", "managedByExtended", "sku.tier", StatePath, "properties.diskSizeBytes", "properties.uniqueId",
		"properties.timeCreated", "properties.shareInfo", "properties.LastOwnershipUpdateTime",
	},
	ValidateChange: validateChange,
	ListConsumers:  ListAttachedVMs,
}

// ListAttachedVMs returns the VMs to which the disk with this body is attached.
func ListAttachedVMs(body arm.Doc) []arm.ID {
	var vms []arm.ID
	references := append(arm.ToStrings(arm.Get(body, "managedByExtended")), arm.GetString(body, "managedBy"))
	for index, reference := range references {
		if id := arm.ParseIDOrZero(reference); !id.IsZero() && !arm.ContainsFold(references[:index], reference) {
			vms = append(vms, id)
		}
	}
	return vms
}

// IsPremium reports whether the disk type skuName needs a VM size with Premium storage.
func IsPremium(skuName string) bool {
	return strings.HasPrefix(skuName, "Premium") || strings.HasPrefix(skuName, "Ultra")
}

// IsPremiumSSD reports whether skuName is a first-generation Premium SSD, which has performance tiers.
func IsPremiumSSD(skuName string) bool { return strings.HasPrefix(skuName, "Premium_") }

// HasProvisionedPerformance reports whether the IOPS and throughput of skuName are set independently of the size.
func HasProvisionedPerformance(skuName string) bool {
	return arm.ContainsFold([]string{Ultra, PremiumV2}, skuName)
}

// IsZoneRedundant reports whether a disk of type skuName is replicated across zones, and so has no zone.
func IsZoneRedundant(skuName string) bool { return strings.HasSuffix(skuName, "_ZRS") }

// IsShared reports whether the disk with this body can be attached to several VMs.
func IsShared(body arm.Doc) bool { return arm.GetNumber(body, MaxSharesPath) > 1 }

// GetSize returns the size in body in GiB, or 0 if it is unknown.
func GetSize(body arm.Doc) int { return int(arm.GetNumber(body, SizePath)) }

// GetType returns the disk type in body, or "".
func GetType(body arm.Doc) string { return arm.GetString(body, TypePath) }

// GetShrinkReason returns why desiredSize is not applied to a disk of currentSize, or "" if it is not smaller.
func GetShrinkReason(desiredSize, currentSize any) string {
	sizes := arm.Doc{"desired": desiredSize, "current": currentSize}
	if arm.GetNumber(sizes, "desired") < arm.GetNumber(sizes, "current") {
		return "a disk cannot shrink"
	}
	return ""
}

// CompleteWrite adds to the step that writes id, if any, the fields that Azure requires together with its changes.
func CompleteWrite(p *resource.Planner, id arm.ID) {
	step := p.Builder.FindWriteStep(id)
	if step == nil {
		return
	}
	planned := p.GetPlannedResource(id)
	if step.FindChange(EncryptionSetPath) != nil && !arm.MatchesString(planned, EncryptionTypePath, doubleEncryption) {
		step.SetField(arm.ParsePath(EncryptionTypePath), "EncryptionAtRestWithCustomerKey")
	}
	isNoLongerPrivate := step.FindChange(AccessPolicyPath) != nil &&
		!arm.MatchesString(planned, AccessPolicyPath, "AllowPrivate")
	if isNoLongerPrivate && arm.Get(planned, DiskAccessPath) != nil &&
		p.GetOptionName(id, DiskAccessPath) == DiskAccessPath {
		step.SetField(arm.ParsePath(DiskAccessPath), nil)
	}
}
