package armsim

import (
	"slices"
	"strings"
)

// regions maps each region to whether it has availability zones.
var regions = map[string]bool{
	"australiaeast": true, "brazilsouth": true, "canadacentral": true, "centralindia": true, "centralus": true,
	"eastasia": true, "eastus": true, "eastus2": true, "francecentral": true, "germanywestcentral": true,
	"japaneast": true, "koreacentral": true, "northeurope": true, "norwayeast": true, "southcentralus": true,
	"southeastasia": true, "swedencentral": true, "switzerlandnorth": true, "uksouth": true, "westeurope": true,
	"westus2": true, "westus3": true, "chinanorth3": true, "usgovvirginia": true,
	"australiasoutheast": false, "canadaeast": false, "northcentralus": false, "ukwest": false,
	"westcentralus": false, "westus": false,
}

var allZones = []string{"1", "2", "3"}

func normalizeRegion(location string) string { return toKey(strings.ReplaceAll(location, " ", "")) }

func validateRegion(region string) error {
	if region == "" {
		return newBadRequest("LocationRequired", "The location property is required for this definition.")
	}
	if _, known := regions[region]; !known {
		return newBadRequest("LocationNotAvailableForResourceType",
			"The provided location '%s' is not available. List of available regions is '%s'.",
			region, strings.Join(listSortedKeys(regions), ","))
	}
	return nil
}

func validateZones(region string, zones []string) error {
	for _, zone := range zones {
		if !regions[region] {
			return newBadRequest("LocationNotSupportAvailabilityZones",
				"The resource does not support availability zones at location '%s'.", region)
		}
		if !slices.Contains(allZones, zone) {
			return newBadRequest("InvalidAvailabilityZone",
				"The zone '%s' is not supported. The supported zones for location '%s' are '1,2,3'.", zone, region)
		}
	}
	return nil
}
