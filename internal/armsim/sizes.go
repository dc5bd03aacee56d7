package armsim

import (
	"fmt"
	"slices"
	"strings"
)

// sizeFeatures is a set of properties of a size family.
type sizeFeatures uint

const (
	standardStorageOnly sizeFeatures = 1 << iota
	gen1Only
	gen2Only
	supportsNVMe
	noSCSI
	noAcceleratedNetworking
	noSpot
	noTrustedLaunch
	noUltraSSD
	noCapacityReservation
	supportsHibernation
	confidentialComputing
	arm64
	// previousGeneration families cannot be deployed by a new subscription.
	previousGeneration

	nvmeOnly = gen2Only | supportsNVMe | noSCSI
)

// A family defines the sizes of one series.
type family struct {
	pattern string // %d is the number of cores
	// hardware names the clusters that offer it. A running VM can change only to sizes on the same hardware.
	hardware string
	cores    []int
	// Amounts per core; memory, temporary disk and cache are in GiB.
	memoryPerCore, tempPerCore, cachePerCore, disksPerCore int
	features                                               sizeFeatures
}

type vmSize struct {
	family
	name                     string
	cores, maxDisks, maxNICs int
	// tempMB is the local temporary disk, which an NVMe-only size attaches over NVMe.
	memoryMB, tempMB, cacheMB int
	standardOnly              bool
}

func listFamilies() []family {
	const (
		legacy    = previousGeneration | standardStorageOnly | gen1Only | noUltraSSD
		burstable = previousGeneration | noAcceleratedNetworking | noSpot | noUltraSSD
	)
	cores, steps := []int{2, 4, 8, 16, 32, 48, 64}, []int{1, 2, 3, 4}
	return []family{
		{"A%d_v2", "classic", []int{1, 2, 4, 8}, 2, 10, 0, 2, legacy | noAcceleratedNetworking},
		{"B%dls", "classic", []int{1}, 1, 4, 30, 2, burstable},
		{"B%ds", "classic", []int{1, 2}, 2, 4, 30, 2, burstable},
		{"B%dms", "classic", []int{1, 2, 4, 8}, 4, 8, 30, 2, burstable},
		{"DS%d", "classic", []int{1, 2}, 4, 7, 43, 4, previousGeneration | gen1Only | noUltraSSD},
		{"D%d_v2", "classic", steps, 4, 50, 0, 4, legacy},
		{"DS%d_v2", "classic", steps, 4, 7, 43, 4, previousGeneration | noUltraSSD},
		{"D%d_v3", "classic", cores, 4, 25, 0, 2, legacy},
		{"D%ds_v3", "classic", cores, 4, 8, 25, 2, previousGeneration},
		{"E%ds_v3", "classic", cores, 8, 16, 25, 2, previousGeneration},
		{"F%ds_v2", "classic", cores, 2, 8, 16, 2, previousGeneration},
		{"D%ds_v4", "classic", cores, 4, 0, 0, 2, previousGeneration},
		{"D%dds_v4", "classic", cores, 4, 37, 25, 2, previousGeneration},
		{"B%ds_v2", "v5", cores[:5], 4, 0, 0, 2, 0},
		{"B%dls_v2", "v5", cores[:5], 2, 0, 0, 2, 0},
		{"D%ds_v5", "v5", cores, 4, 0, 0, 2, supportsHibernation},
		{"D%dds_v5", "v5", cores, 4, 37, 0, 2, supportsHibernation},
		{"E%ds_v5", "v5", cores, 8, 0, 0, 2, supportsHibernation},
		{"E%dds_v5", "v5", cores, 8, 37, 0, 2, supportsHibernation},
		{"E%dbs_v5", "v5", cores, 8, 0, 0, 2, supportsNVMe},
		{"E%dbds_v5", "v5", cores, 8, 37, 0, 2, supportsNVMe},
		{"B%das_v2", "amd", cores[:5], 4, 0, 0, 2, 0},
		{"D%das_v5", "amd", cores, 4, 0, 0, 2, supportsHibernation},
		{"D%dads_v5", "amd", cores, 4, 37, 0, 2, supportsHibernation},
		{"D%dps_v5", "arm", cores, 4, 0, 0, 2, arm64 | gen2Only | noTrustedLaunch},
		{"D%ds_v6", "v6", cores, 4, 0, 0, 4, nvmeOnly},
		{"D%dds_v6", "v6", cores, 4, 55, 0, 4, nvmeOnly},
		{"DC%das_v5", "confidential", cores, 4, 0, 0, 2, gen2Only | confidentialComputing | noTrustedLaunch},
		{"M%dms", "memory", []int{8, 16, 32, 64}, 27, 32, 99, 1, noTrustedLaunch | noCapacityReservation},
		{"NC%das_T4_v3", "gpu", []int{4, 8, 16}, 7, 44, 0, 2, noUltraSSD},
	}
}

// builtinSizes is the catalog, by lower-case name.
var builtinSizes = func() map[string]vmSize {
	all := map[string]vmSize{}
	for _, f := range listFamilies() {
		for _, number := range f.cores {
			size := f.buildSize(number)
			all[toKey(size.name)] = size
		}
	}
	return all
}()

// buildSize returns the size that has number in its name.
func (f family) buildSize(number int) vmSize {
	cores := number
	if strings.HasSuffix(f.pattern, "%d_v2") && f.pattern[0] == 'D' {
		cores = 1 << (number - 1) // the number in these names counts steps, not cores
	}
	maxNICs := min(max(cores/2, 2), 8)
	if cores != number || f.pattern[0] == 'F' && cores > 4 {
		maxNICs = min(cores, 8)
	}
	return vmSize{
		family:       f,
		name:         "Standard_" + fmt.Sprintf(f.pattern, number),
		cores:        cores,
		maxDisks:     min(cores*f.disksPerCore, 32),
		maxNICs:      maxNICs,
		standardOnly: f.hasFeature(standardStorageOnly),
		memoryMB:     cores * f.memoryPerCore << 10,
		tempMB:       cores * f.tempPerCore << 10,
		cacheMB:      cores * f.cachePerCore << 10,
	}
}

func (f family) hasFeature(feature sizeFeatures) bool { return f.features&feature != 0 }

// getResourceDiskMB returns the size of the temporary disk that is attached over SCSI.
func (size vmSize) getResourceDiskMB() int {
	return selectValue(size.hasFeature(noSCSI), 0, size.tempMB)
}

func (size vmSize) canHibernate() bool {
	return size.hasFeature(supportsHibernation) && size.memoryMB <= 64<<10
}

func (size vmSize) getMaxWriteAcceleratorDisks() int {
	return selectValue(size.hardware == "memory", size.cores/8, 0)
}

func (size vmSize) getArchitecture() string {
	return selectValue(size.hasFeature(arm64), "Arm64", "x64")
}

// getEphemeralCapacityMB returns the space for an ephemeral OS disk, by placement.
func (size vmSize) getEphemeralCapacityMB() map[string]int {
	return map[string]int{
		"CacheDisk":    selectValue(size.tempMB > 0, size.cacheMB, 0),
		"ResourceDisk": size.getResourceDiskMB(),
		"NvmeDisk":     size.tempMB - size.getResourceDiskMB(),
	}
}

// getVMSize returns a VM's size, or the zero size if it is not in the catalog.
func (s *store) getVMSize(vm Object) vmSize { return s.sizes[toKey(getString(vm, sizePath))] }

func (s *store) buildSizeList(offered func(vmSize) bool) Object {
	value := []any{}
	for _, name := range listSortedKeys(s.sizes) {
		if size := s.sizes[name]; offered(size) {
			value = append(value, Object{
				"name": size.name, "numberOfCores": float64(size.cores), "memoryInMB": float64(size.memoryMB),
				"maxDataDiskCount": float64(size.maxDisks),
				"osDiskSizeInMB":   1047552.0, "resourceDiskSizeInMB": float64(size.getResourceDiskMB()),
			})
		}
	}
	return Object{"value": value}
}

func listSizeRoutes() []route {
	return []route{
		{"GET", "subscriptions/*/providers/Microsoft.Features/providers/Microsoft.Compute/features",
			"Microsoft.Features/providers/features/read", (*Server).listFeatures},
		{"GET", "subscriptions/*/providers/Microsoft.Compute/skus", "Microsoft.Compute/skus/read", (*Server).listSKUs},
		{
			"GET",
			computeRegionPattern + "vmSizes",
			"Microsoft.Compute/locations/vmSizes/read",
			(*Server).listRegionSizes,
		},
	}
}

func (s *Server) listRegionSizes(_ *call, args []string) (Response, error) {
	if err := validateRegion(normalizeRegion(args[1])); err != nil {
		return Response{}, err
	}
	return respondOK(s.buildSizeList(func(vmSize) bool { return true }))
}

// listAvailableSizes returns the sizes that vm can change to without deallocation.
func (s *Server) listAvailableSizes(_ *call, vm *resource) (Response, error) {
	hardware := s.getAllocatedHardware(vm)
	return respondOK(s.buildSizeList(func(size vmSize) bool { return hardware == "" || size.hardware == hardware }))
}

// getAllocatedHardware returns the hardware that a VM is tied to, by itself or by its availability set, or "" for none.
func (s *Server) getAllocatedHardware(vm *resource) string {
	for _, id := range slices.Concat([]string{vm.id.String()},
		s.listReferrers(getString(vm.body, "properties.availabilitySet.id"))) {
		if member := s.findResource(id); member != nil && member.isAllocated() {
			return s.sizes[toKey(member.runtime.runningSize)].hardware
		}
	}
	return ""
}
