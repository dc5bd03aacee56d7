package output

import (
	"cmp"
	"maps"
	"net/url"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// ListCompanions returns the lists that describe the VMs in the list of listScope.
func ListCompanions(listScope arm.ID) []cache.Companion {
	return []cache.Companion{
		{Scope: listScope.Sibling(arm.NIC, "")}, {Scope: listScope.Sibling(arm.PublicIP, "")},
		{Scope: arm.ID{Subscription: listScope.Subscription, Type: arm.VirtualMachine}, ForStatus: true},
	}
}

// BuildInfoEntry returns the VM's state together with the keys of the Python info module.
func BuildInfoEntry(reader *cache.Reader, task resource.Task, vm arm.Doc) map[string]any {
	entry := BuildState(reader, task, vm)
	convert := func(path string) any { return resource.ConvertToSnakeCase(arm.Get(vm, path)) }
	_, power := arm.FindStatus(vm, "PowerState/")
	if virtualmachine.IsGeneralized(vm) {
		_, power = arm.FindStatus(vm, "OSState/")
	}
	names := []any{}
	for _, id := range arm.ListReferenceIDs(arm.Get(vm, virtualmachine.NICsPath)) {
		names = append(names, arm.GetLastSegment(id))
	}
	maps.Copy(entry, map[string]any{
		"state": "present", "user_data": nil, "display_status": arm.Get(power, "displayStatus"),
		"zones":                       arm.Get(vm, "zones"),
		"additional_capabilities":     convert("properties.additionalCapabilities"),
		"proximityPlacementGroup":     convert("properties.proximityPlacementGroup"),
		"capacity_reservation":        ensureObject(convert("properties.capacityReservation")),
		"maintenance_redeploy_status": ensureObject(convert("properties.instanceView.maintenanceRedeployStatus")),
		"vm_agent_version": cmp.Or(arm.GetString(vm, "properties.instanceView.vmAgent.vmAgentVersion"),
			"Unknown"),
		"boot_diagnostics":        buildBootDiagnosticsInfo(vm),
		"storage_profile":         resource.ConvertToSnakeCase(arm.Redact(arm.Get(vm, "properties.storageProfile"))),
		"network_interface_names": names,
	})
	for key, value := range map[string]any{
		"admin_username":   arm.Get(vm, "properties.osProfile.adminUsername"),
		"security_profile": convert("properties.securityProfile"),
		"image":            convert("properties.storageProfile.imageReference"),
	} {
		if value != nil {
			entry[key] = value
		}
	}
	// Without exact_version, the image is valid input for a task.
	delete(arm.GetObject(entry, "image"), "exact_version")
	entry["image_exact_version"] = arm.Get(vm, "properties.storageProfile.imageReference.exactVersion")
	addDiskInfo(entry, vm)
	return entry
}

func ensureObject(value any) any {
	if value == nil {
		return arm.Doc{}
	}
	return value
}

func buildBootDiagnosticsInfo(vm arm.Doc) arm.Doc {
	settings := arm.Get(vm, "properties.diagnosticsProfile.bootDiagnostics")
	info := arm.Doc{"enabled": arm.MatchesString(settings, "enabled", "true"),
		"storage_uri": arm.Get(settings, "storageUri")}
	if blobs := arm.Get(vm, "properties.instanceView.bootDiagnostics"); info["enabled"] == true {
		info["console_screenshot_uri"], info["serial_console_log_uri"] = arm.Get(blobs, "consoleScreenshotBlobUri"),
			arm.Get(blobs, "serialConsoleLogBlobUri")
	}
	return info
}

func addDiskInfo(entry map[string]any, vm arm.Doc) {
	reference := arm.GetObject(vm, virtualmachine.OSDiskPath)
	entry["os_disk_caching"], entry["os_type"] = arm.Get(reference, "caching"), arm.Get(reference, "osType")
	if reference != nil {
		maps.Copy(arm.GetObject(entry, "os_disk"), resource.ConvertToSnakeCase(reference).(arm.Doc))
	}
	if blob, err := url.Parse(arm.GetString(reference, "vhd.uri")); err == nil && blob.Host != "" {
		entry["storage_account_name"], _, _ = strings.Cut(blob.Host, ".")
		entry["storage_container_name"], entry["storage_blob_name"], _ = strings.Cut(strings.TrimPrefix(blob.Path, "/"),
			"/")
	}
	for i, disk := range arm.GetArray(vm, virtualmachine.DataDisksPath) {
		arm.GetArray(entry, "data_disks")[i].(arm.Doc)["write_accelerator_enabled"] = arm.MatchesString(disk,
			"writeAcceleratorEnabled", "true")
	}
}
