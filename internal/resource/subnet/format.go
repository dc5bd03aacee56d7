package subnet

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
)

// FormatSummary returns the result keys of the subnet doc that the subnet and virtual network modules share.
func FormatSummary(doc any) map[string]any {
	fields := resource.SelectFields(doc, "id", "name", "properties.provisioningState", AddressPrefix.Path,
		AddressPrefixes.Path)
	if endpoints := arm.GetArray(doc, ServiceEndpointsPath); len(endpoints) > 0 {
		fields["service_endpoints"] = FormatEndpoints(endpoints)
	}
	return fields
}

// FormatEndpoints returns the service and locations of each item in endpoints, an array of service endpoints.
func FormatEndpoints(endpoints any) any {
	items, _ := endpoints.([]any)
	formatted := make([]any, len(items))
	for index, item := range items {
		formatted[index] = resource.SelectFields(item, "service", "locations")
	}
	return formatted
}
