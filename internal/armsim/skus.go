package armsim

import (
	"fmt"
	"slices"
	"strings"
)

func (s *Server) listSKUs(c *call, _ []string) (Response, error) {
	_, region, _ := strings.Cut(strings.TrimSuffix(c.query.Get("$filter"), "'"), "'")
	value := []any{}
	for _, location := range listSortedKeys(regions) {
		if region != "" && normalizeRegion(region) != location {
			continue
		}
		for _, name := range listSortedKeys(s.sizes) {
			value = append(value, s.buildSKUBody(s.sizes[name], location))
		}
	}
	return respondOK(Object{"value": value})
}

func (s *Server) buildSKUBody(size vmSize, region string) Object {
	capabilities := size.listCapabilities()
	if s.isUltraSSDAvailable(size, "") {
		capabilities["UltraSSDAvailable"] = true
	}
	zones := selectValue(regions[region], allZones, nil)
	ultraZones := slices.DeleteFunc(slices.Clone(zones),
		func(zone string) bool { return !s.isUltraSSDAvailable(size, zone) })
	zoneDetails := []any{}
	if len(ultraZones) > 0 {
		// Azure capitalizes this member, unlike its API specification.
		zoneDetails = []any{Object{"Name": toArray(ultraZones),
			"capabilities": formatCapabilities(Object{"UltraSSDAvailable": true})}}
	}
	return Object{
		"resourceType": "virtualMachines", "name": size.name, "tier": "Standard",
		"size": strings.TrimPrefix(size.name, "Standard_"), "locations": []any{region},
		"locationInfo": []any{Object{"location": region, "zones": toArray(zones), "zoneDetails": zoneDetails}},
		"capabilities": formatCapabilities(capabilities), "restrictions": s.listRestrictions(size, region),
	}
}

// listCapabilities returns the capabilities of size by name. Like Azure, it omits some that have their default value.
func (size vmSize) listCapabilities() Object {
	capabilities := Object{
		"vCPUs": size.cores, "MemoryGB": size.memoryMB >> 10, "MaxResourceVolumeMB": size.getResourceDiskMB(),
		"MaxDataDiskCount": size.maxDisks, "MaxNetworkInterfaces": size.maxNICs,
		"CpuArchitectureType": size.getArchitecture(),
		"HyperVGenerations": selectValue(size.hasFeature(gen1Only), "V1",
			selectValue(size.hasFeature(gen2Only), "V2", "V1,V2")),
		"PremiumIO":                    !size.standardOnly,
		"EncryptionAtHostSupported":    !size.standardOnly,
		"EphemeralOSDiskSupported":     size.tempMB > 0,
		"AcceleratedNetworkingEnabled": !size.hasFeature(noAcceleratedNetworking),
		"LowPriorityCapable":           !size.hasFeature(noSpot),
		"CapacityReservationSupported": !size.hasFeature(noCapacityReservation),
	}
	ephemeralMB := size.getEphemeralCapacityMB()
	placements := slices.DeleteFunc(
		listSortedKeys(ephemeralMB),
		func(name string) bool { return ephemeralMB[name] == 0 },
	)
	for name, value := range (Object{
		"TrustedLaunchDisabled":              size.hasFeature(noTrustedLaunch),
		"HibernationSupported":               size.canHibernate(),
		"MaxWriteAcceleratorDisksAllowed":    size.getMaxWriteAcceleratorDisks(),
		"CachedDiskBytes":                    size.cacheMB << 20,
		"NvmeDiskSizeInMiB":                  ephemeralMB["NvmeDisk"],
		"SupportedEphemeralOSDiskPlacements": strings.Join(placements, ","),
		"ConfidentialComputingType":          selectValue(size.hasFeature(confidentialComputing), "SNP", ""),
		"DiskControllerTypes": selectValue(size.hasFeature(noSCSI), "NVMe",
			selectValue(size.hasFeature(supportsNVMe), "SCSI,NVMe", "")),
	}) {
		if value != false && value != 0 && value != "" {
			capabilities[name] = value
		}
	}
	return capabilities
}

// formatCapabilities returns capabilities as Azure's list of names and string values.
func formatCapabilities(capabilities Object) []any {
	list := []any{}
	for _, name := range listSortedKeys(capabilities) {
		value := fmt.Sprint(capabilities[name])
		if isSet, isBool := capabilities[name].(bool); isBool {
			value = selectValue(isSet, "True", "False")
		}
		list = append(list, Object{"name": name, "value": value})
	}
	return list
}

func (s *Server) listRestrictions(size vmSize, region string) []any {
	restrictions := []any{}
	add := func(restrictionType string, info Object) {
		info["locations"] = []any{region}
		restrictions = append(restrictions, Object{
			"type": restrictionType, "values": []any{region}, "restrictionInfo": info,
			"reasonCode": "NotAvailableForSubscription",
		})
	}
	if s.isSizeRestricted(size, "") {
		add("Location", Object{})
	}
	zones := slices.DeleteFunc(
		slices.Clone(allZones),
		func(zone string) bool { return !s.isSizeRestricted(size, zone) },
	)
	if regions[region] && len(zones) > 0 {
		add("Zone", Object{"zones": toArray(zones)})
	}
	return restrictions
}

// isSizeRestricted reports whether the subscription cannot deploy size in zone, or without a zone if that is empty.
func (s *Server) isSizeRestricted(size vmSize, zone string) bool {
	return containsFold(s.settings.RestrictedSizes, size.name) ||
		s.settings.NewSubscription && size.hasFeature(previousGeneration) ||
		slices.Contains(s.settings.RestrictedZones[size.name], zone)
}

// isUltraSSDAvailable reports whether size can use Ultra disks in zone, or without a zone if that is empty.
func (s *Server) isUltraSSDAvailable(size vmSize, zone string) bool {
	return !size.hasFeature(noUltraSSD) &&
		(s.settings.UltraSSDZones == nil || slices.Contains(s.settings.UltraSSDZones, zone))
}

// listFeatures returns the registration state of the Compute provider's features.
func (s *Server) listFeatures(c *call, _ []string) (Response, error) {
	newFeature := func(name string, isRegistered bool) Object {
		return Object{
			"id": c.getPath() + "/" + name, "name": "Microsoft.Compute/" + name,
			"type":       "Microsoft.Features/providers/features",
			"properties": Object{"state": selectValue(isRegistered, "Registered", "NotRegistered")},
		}
	}
	return respondOK(Object{"value": []any{
		newFeature("EncryptionAtHost", !s.settings.NoEncryptionAtHost),
		newFeature("VMTempDiskResizePreview", s.settings.TempDiskResize),
	}})
}
