package armsim

import "slices"

const (
	iopsPath         = "properties.diskIOPSReadWrite"
	mbpsPath         = "properties.diskMBpsReadWrite"
	readOnlyIOPSPath = "properties.diskIOPSReadOnly"
	readOnlyMBpsPath = "properties.diskMBpsReadOnly"
	tierPath         = "properties.tier"
)

// A performanceTier is the baseline of Premium SSD disks up to sizeGB.
type performanceTier struct {
	name               string
	sizeGB, iops, mbps int
}

var performanceTiers = []performanceTier{
	{"P1", 4, 120, 25}, {"P2", 8, 120, 25}, {"P3", 16, 120, 25}, {"P4", 32, 120, 25}, {"P6", 64, 240, 50},
	{"P10", 128, 500, 100}, {"P15", 256, 1100, 125}, {"P20", 512, 2300, 150}, {"P30", 1024, 5000, 200},
	{"P40", 2048, 7500, 250}, {"P50", 4096, 7500, 250}, {"P60", 8192, 16000, 500}, {"P70", 16384, 18000, 750},
	{"P80", 32767, 20000, 900},
}

// hasProvisionedPerformance reports whether the IOPS and throughput of sku are set independently of the size.
func hasProvisionedPerformance(sku string) bool { return sku == ultraSKU || sku == premiumV2SKU }

func hasPerformanceTiers(sku string) bool { return sku == "Premium_LRS" || sku == "Premium_ZRS" }

// findTierIndexes returns the indexes in performanceTiers of the tier of disk and of its baseline, or -1.
func findTierIndexes(disk Object) (index, baselineIndex int) {
	return slices.IndexFunc(performanceTiers,
			func(t performanceTier) bool { return matchesString(disk, tierPath, t.name) }),
		slices.IndexFunc(
			performanceTiers,
			func(t performanceTier) bool { return t.sizeGB >= getInt(disk, diskSizePath) },
		)
}

// resetDerivedPerformance removes from an update the values that it does not change and that Azure computes again.
func (w *write) resetDerivedPerformance() {
	sku := getString(w.body, skuNamePath)
	for _, path := range []string{iopsPath, mbpsPath} {
		if !w.hasChanged(path) &&
			(!hasProvisionedPerformance(sku) || w.hasChanged(skuNamePath) && !hasValue(w.sent, path)) {
			deletePaths(w.body, path)
		}
	}
	index, baselineIndex := findTierIndexes(w.body)
	if !w.hasChanged(tierPath) && (!hasPerformanceTiers(sku) || index < baselineIndex) {
		deletePaths(w.body, tierPath)
	}
}

// completePerformance validates the tier, IOPS and throughput of disk, and sets their defaults.
func completePerformance(disk Object) error {
	sku, size := getString(disk, skuNamePath), getInt(disk, diskSizePath)
	hasReadOnlyLimits := hasValue(disk, readOnlyIOPSPath) || hasValue(disk, readOnlyMBpsPath)
	switch {
	case hasValue(disk, tierPath) && !hasPerformanceTiers(sku):
		return newInvalidParameter("tier", "A performance tier can be set only on Premium SSD disks.")
	case hasProvisionedPerformance(sku):
		return completeProvisionedPerformance(disk)
	case hasValue(disk, iopsPath) || hasValue(disk, mbpsPath) || hasReadOnlyLimits:
		return newInvalidParameter("diskIOPSReadWrite",
			"IOPS and throughput can be set only on %s and %s disks.", ultraSKU, premiumV2SKU)
	case !hasPerformanceTiers(sku):
		setDefaults(disk, Object{iopsPath: 500, mbpsPath: 60})
		return nil
	}
	index, baselineIndex := findTierIndexes(disk)
	if !hasValue(disk, tierPath) {
		index = baselineIndex
	}
	if index < baselineIndex || performanceTiers[index].sizeGB > 4096 && size <= 4096 {
		return newInvalidParameter("tier", "Tier %s is not valid for a disk of %d GB.", getString(disk, tierPath), size)
	}
	tier := performanceTiers[index]
	setValue(disk, tierPath, tier.name)
	setDefaults(disk, Object{iopsPath: tier.iops, mbpsPath: tier.mbps})
	return nil
}

func completeProvisionedPerformance(disk Object) error {
	size := getInt(disk, diskSizePath)
	minIOPS, maxIOPS, minMBps, maxMBps := 100, min(1000*size, 400000), 1, 10000
	if matchesString(disk, skuNamePath, premiumV2SKU) {
		minIOPS, maxIOPS, minMBps, maxMBps = 3000, min(max(500*size, 3000), 80000), 125, 2000
	}
	setDefaults(disk, Object{iopsPath: min(3000, maxIOPS)})
	iops := getInt(disk, iopsPath)
	setDefaults(disk, Object{mbpsPath: min(125, iops/4)})
	switch mbps := getInt(disk, mbpsPath); {
	case iops < minIOPS || iops > maxIOPS:
		return newInvalidValue("diskIOPSReadWrite")
	case mbps < minMBps || mbps > min(maxMBps, iops/4):
		return newInvalidValue("diskMBpsReadWrite")
	}
	return nil
}
