package inventory

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"maps"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
)

// A hostSource identifies one listed VM.
type hostSource struct {
	id string
	// scaleSet is set for a member of a Uniform scale set, and holds its bodies.
	scaleSet *scaleSet
}

// A host is the resources from which one VM's variables derive.
type host struct {
	// id is spelled as in the list, because the host name contains its hash.
	id, scaleSetID string
	// vm includes the instance view. It is nil if the VM was deleted.
	vm arm.Doc
	// These lists start with the primary NIC and its primary IP configuration.
	nics, ipConfigurations, publicIPs []arm.Doc
	hasMissingReference               bool
}

func (s hostSource) readHost(reader *cache.Reader) host {
	id, h, getResource := arm.ParseIDOrZero(s.id), host{id: s.id}, reader.RequireResource
	if s.scaleSet != nil {
		getResource = s.scaleSet.getResource
		h.vm, h.scaleSetID = getResource(id), s.scaleSet.id
		h.id = cmp.Or(arm.GetString(h.vm, "id"), s.id)
	} else {
		h.vm = reader.RequireResourceWithStatus(id)
		// Without a power state, the default filter would drop the host silently.
		if h.vm != nil && arm.Get(h.vm, "properties.instanceView") == nil &&
			reader.RequireResponse(cache.NewExpandedRequest(id, "instanceView")).Status == cache.NotFound {
			h.vm = nil
		}
	}
	resolveReference := func(reference any) arm.Doc {
		target := arm.ParseIDOrZero(arm.GetString(reference, "id"))
		if target.IsZero() {
			return nil
		}
		body := getResource(target)
		h.hasMissingReference = h.hasMissingReference || body == nil
		return body
	}
	for _, reference := range sortPrimaryFirst(arm.GetArray(h.vm, "properties.networkProfile.networkInterfaces")) {
		if nic := resolveReference(reference); nic != nil {
			h.nics = append(h.nics, nic)
			h.ipConfigurations = append(h.ipConfigurations,
				sortPrimaryFirst(arm.GetArray(nic, "properties.ipConfigurations"))...)
		}
	}
	for _, configuration := range h.ipConfigurations {
		if address := resolveReference(arm.Get(configuration, "properties.publicIPAddress")); address != nil {
			h.publicIPs = append(h.publicIPs, address)
		}
	}
	return h
}

// sortPrimaryFirst returns the objects in items, with the primary one first.
func sortPrimaryFirst(items []any) []arm.Doc {
	var primary, secondary []arm.Doc
	for _, item := range items {
		if doc, _ := item.(arm.Doc); arm.IsTrue(doc, "properties.primary") {
			primary = append(primary, doc)
		} else if doc != nil {
			secondary = append(secondary, doc)
		}
	}
	return slices.Concat(primary, secondary)
}

// buildVariables returns the host variables of azure.azcollection.azure_rm, and subscription_id.
func (h host) buildVariables() map[string]any {
	id, properties := arm.ParseIDOrZero(h.id), arm.GetObject(h.vm, "properties")
	name, digest := cmp.Or(arm.GetString(h.vm, "name"), arm.GetLastSegment(h.id)), sha1.Sum([]byte(h.id))
	osDisk := arm.Get(properties, "storageProfile.osDisk")
	variables := map[string]any{
		"id": h.id, "name": name, "default_inventory_hostname": fmt.Sprintf("%s_%x", name, digest[:2]),
		"subscription_id": id.Subscription, "resource_group": strings.ToLower(id.Group),
		"resource_type": cmp.Or(arm.GetString(h.vm, "type"), id.Type),
		"location":      arm.Get(h.vm, "location"), "availability_zone": arm.Get(h.vm, "zones"),
		"tags": map[string]any{}, "vmss": map[string]any{}, "plan": arm.Get(h.vm, "plan.name"),
		"vmid": arm.Get(properties, "vmId"), "creation_time": arm.Get(properties, "timeCreated"),
		"provisioning_state":   strings.ToLower(arm.GetString(properties, "provisioningState")),
		"powerstate":           getPowerState(properties),
		"virtual_machine_size": cmp.Or(arm.Get(properties, "hardwareProfile.vmSize"), arm.Get(h.vm, "sku.name")),
		"license_type":         cmp.Or(arm.GetString(properties, "licenseType"), "Unknown"),
		"computer_name":        arm.Get(properties, "osProfile.computerName"),
		"os_profile":           map[string]any{"system": getOperatingSystem(properties)},
		"image":                buildImage(arm.Get(properties, "storageProfile.imageReference")),
		"os_disk": map[string]any{
			"name": arm.Get(osDisk, "name"), "id": arm.Get(osDisk, "managedDisk.id"),
			"operating_system_type": strings.ToLower(arm.GetString(osDisk, "osType")),
		},
		"data_disks": mapItems(arm.GetArray(properties, "storageProfile.dataDisks"), func(disk any) any {
			return map[string]any{"name": arm.Get(disk, "name"), "lun": arm.Get(disk, "lun"),
				"id": arm.Get(disk, "managedDisk.id")}
		}),
	}
	if tags := arm.GetObject(h.vm, "tags"); tags != nil {
		variables["tags"] = tags
	}
	if h.scaleSetID != "" {
		variables["vmss"] = map[string]any{"id": h.scaleSetID, "name": arm.GetLastSegment(h.scaleSetID)}
	}
	maps.Copy(variables, buildGuestVariables(arm.GetObject(properties, "instanceView")))
	maps.Copy(variables, h.buildNetworkVariables())
	return variables
}

func (h host) buildNetworkVariables() map[string]any {
	securityGroupIDs := listPresentValues(h.nics, "properties.networkSecurityGroup.id")
	return map[string]any{
		"network_interface":            listValues(h.nics, "name"),
		"network_interface_id":         listValues(h.nics, "id"),
		"network_interface_properties": arm.ToArray(h.nics),
		"mac_address":                  listValues(h.nics, "properties.macAddress"),
		"security_group_id":            securityGroupIDs,
		"security_group": mapItems(securityGroupIDs, func(id any) any {
			return arm.GetLastSegment(arm.FormatScalar(id))
		}),
		"subnet":                 listPresentValues(h.ipConfigurations, "properties.subnet"),
		"private_ipv4_addresses": listPresentValues(h.ipConfigurations, "properties.privateIPAddress"),
		"public_ipv4_address":    listValues(h.publicIPs, "properties.ipAddress"),
		"public_dns_hostnames":   listPresentValues(h.publicIPs, "properties.dnsSettings.fqdn"),
		"public_ip_address": mapItems(h.publicIPs, func(address arm.Doc) any {
			return map[string]any{
				"id": arm.Get(address, "id"), "name": arm.Get(address, "name"),
				"ipv4_address": arm.Get(address, "properties.ipAddress"),
			}
		}),
	}
}

// buildGuestVariables returns the variables for the fields that instanceView has.
func buildGuestVariables(instanceView arm.Doc) map[string]any {
	variables := map[string]any{}
	for variable, field := range map[string]string{
		"computer_name": "computerName", "os_name": "osName", "os_version": "osVersion",
		"hyper_v_generation": "hyperVGeneration",
	} {
		if value := arm.GetString(instanceView, field); value != "" {
			variables[variable] = value
		}
	}
	return variables
}

func getPowerState(properties arm.Doc) string {
	for _, status := range arm.GetArray(properties, "instanceView.statuses") {
		if state, found := strings.CutPrefix(strings.ToLower(arm.GetString(status, "code")), "powerstate/"); found {
			return state
		}
	}
	return "unknown"
}

func getOperatingSystem(properties arm.Doc) string {
	switch {
	case arm.Get(properties, "osProfile.windowsConfiguration") != nil:
		return "windows"
	case arm.Get(properties, "osProfile.linuxConfiguration") != nil:
		return "linux"
	}
	return cmp.Or(strings.ToLower(arm.GetString(properties, "storageProfile.osDisk.osType")), "unknown")
}

func buildImage(reference any) map[string]any {
	fields := []string{"publisher", "offer", "sku", "version"}
	if arm.GetString(reference, "publisher") == "" {
		if arm.GetString(reference, "id") == "" {
			return map[string]any{}
		}
		fields = []string{"id"}
	}
	image := map[string]any{}
	for _, field := range fields {
		image[field] = arm.Get(reference, field)
	}
	return image
}

// mapItems returns the result of convert for each of items. It is never nil, which would encode as null.
func mapItems[T any](items []T, convert func(T) any) []any {
	converted := make([]any, len(items))
	for index, item := range items {
		converted[index] = convert(item)
	}
	return converted
}

// listValues returns the value at path in each of docs, which is nil where it is missing.
func listValues(docs []arm.Doc, path string) []any {
	return mapItems(docs, func(doc arm.Doc) any { return arm.Get(doc, path) })
}

// listPresentValues is listValues without the missing values.
func listPresentValues(docs []arm.Doc, path string) []any {
	return slices.DeleteFunc(listValues(docs, path), func(value any) bool { return value == nil })
}
