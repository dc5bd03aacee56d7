package virtualmachine

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
)

// The disk controller types.
const (
	SCSI = "SCSI"
	NVMe = "NVMe"
)

// A SKU is the entry of Azure's SKU list for one size in one region. The zero SKU is an unknown size.
type SKU struct {
	Name string
	// Zones is nil if the response omits them.
	Zones []string
	// IsRestricted is true if the subscription cannot deploy the size in the region.
	IsRestricted                   bool
	RestrictedZones, UltraSSDZones []string
	Capabilities                   map[string]string
}

// SKUs holds a region's sizes by lower-case name.
type SKUs map[string]SKU

// Find returns the SKU of size, or the zero SKU.
func (s SKUs) Find(size string) SKU { return s[strings.ToLower(size)] }

// NewSKUQuery returns the query for the sizes in a subscription and location. The list has megabytes and is slow.
func NewSKUQuery(subscription, location string) cache.Query[SKUs] {
	return cache.Query[SKUs]{
		Path: "/subscriptions/" + subscription + "/providers/Microsoft.Compute/skus", Advisory: true, Reusable: true,
		Parameters: url.Values{"$filter": {"location eq '" + location + "'"}}, AddItem: addSKU,
	}
}

type capability struct{ Name, Value string }

func addSKU(skus *SKUs, item json.RawMessage) {
	var entry struct {
		ResourceType, Name string
		Capabilities       []capability
		LocationInfo       []struct {
			Zones       []string
			ZoneDetails []struct {
				Name         []string
				Capabilities []capability
			}
		}
		Restrictions []struct {
			Type            string
			RestrictionInfo struct{ Zones []string }
		}
	}
	if json.Unmarshal(item, &entry) != nil || entry.ResourceType != "virtualMachines" || entry.Name == "" {
		return
	}
	sku := SKU{Name: entry.Name, Capabilities: make(map[string]string, len(entry.Capabilities))}
	for _, c := range entry.Capabilities {
		sku.Capabilities[c.Name] = c.Value
	}
	for _, info := range entry.LocationInfo {
		sku.Zones = info.Zones
		for _, details := range info.ZoneDetails {
			if slices.Contains(details.Capabilities, capability{"UltraSSDAvailable", "True"}) {
				sku.UltraSSDZones = append(sku.UltraSSDZones, details.Name...)
			}
		}
	}
	for _, restriction := range entry.Restrictions {
		sku.IsRestricted = sku.IsRestricted || strings.EqualFold(restriction.Type, "Location")
		sku.RestrictedZones = append(sku.RestrictedZones, restriction.RestrictionInfo.Zones...)
	}
	if *skus == nil {
		*skus = SKUs{}
	}
	(*skus)[strings.ToLower(sku.Name)] = sku
}

// getCapability returns the value of the capability name. Azure omits some that have the value defaultValue,
// so that is returned for a missing one, unless the SKU has no usable capabilities at all.
func (s SKU) getCapability(name, defaultValue string) string {
	if s.Capabilities["vCPUs"] == "" {
		return s.Capabilities[name]
	}
	return cmp.Or(s.Capabilities[name], defaultValue)
}

func (s SKU) isFalse(name, defaultValue string) bool {
	return strings.EqualFold(s.getCapability(name, defaultValue), "False")
}

// getNumber returns the numeric capability name, and whether it is known.
func (s SKU) getNumber(name, defaultValue string) (number float64, isKnown bool) {
	number, err := strconv.ParseFloat(s.getCapability(name, defaultValue), 64)
	return number, err == nil
}

// GetControllers returns the disk controller types of the size, separated by commas, or "" if they are unknown.
func (s SKU) GetControllers() string { return s.getCapability("DiskControllerTypes", SCSI) }

// GetDefaultController returns the disk controller type that Azure chooses for the size, or "" if it is unknown.
func (s SKU) GetDefaultController() string {
	if controllers := s.GetControllers(); controllers == "" || Excludes(controllers, SCSI) {
		return controllers
	}
	return SCSI
}

// GetMaxDataDiskCount returns the size's limit for data disks, or 0 if it is unknown.
func (s SKU) GetMaxDataDiskCount() int {
	count, _ := s.getNumber("MaxDataDiskCount", "")
	return int(count)
}

// GetArchitecture returns the CPU architecture of the size, or "" if it is unknown.
func (s SKU) GetArchitecture() string { return s.Capabilities["CpuArchitectureType"] }

// ChangesResourceDisk reports whether exactly one of the two sizes has a temporary disk that is attached over SCSI.
func (s SKU) ChangesResourceDisk(other SKU) bool {
	sizeMB, isKnown := s.getNumber("MaxResourceVolumeMB", "")
	otherSizeMB, isOtherKnown := other.getNumber("MaxResourceVolumeMB", "")
	return isKnown && isOtherKnown && (sizeMB == 0) != (otherSizeMB == 0)
}

// Excludes reports whether both arguments are known and the comma-separated list does not have value.
func Excludes(list, value string) bool {
	return list != "" && value != "" && !arm.ContainsFold(strings.Split(strings.ReplaceAll(list, " ", ""), ","), value)
}

// NewFeatureQuery returns the query for the state of each Compute feature in subscription, by lower-case name.
func NewFeatureQuery(subscription string) cache.Query[map[string]string] {
	return cache.Query[map[string]string]{
		Path:     "/subscriptions/" + subscription + "/providers/Microsoft.Features/providers/Microsoft.Compute/features",
		Advisory: true,
		Reusable: true,
		AddItem: func(states *map[string]string, item json.RawMessage) {
			feature, _ := arm.Parse(item) // An item of another type has no state.
			if *states == nil {
				*states = map[string]string{}
			}
			(*states)[strings.ToLower(arm.GetLastSegment(arm.GetString(feature, "name")))] = arm.GetString(feature,
				"properties.state")
		},
	}
}
