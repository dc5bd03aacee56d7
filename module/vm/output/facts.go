package output

import (
	"maps"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/resource"
)

// BuildFacts returns ansible_facts.azure_vm for vm, the body of id. state is the result of BuildState.
func BuildFacts(reader *cache.Reader, id arm.ID, vm arm.Doc, state map[string]any) arm.Doc {
	facts := arm.Doc{"id": id.String(), "name": id.Name, "type": arm.VirtualMachine, "etag": nil}
	maps.Copy(facts, resource.ConvertToSnakeCase(arm.Redact(vm)).(arm.Doc))
	facts["powerstate"], facts["tags"] = state["power_state"], state["tags"]
	if identity := state["identity"]; identity != nil {
		facts["identity"] = arm.Clone(identity)
	}
	for _, item := range arm.GetArray(facts, "network_profile.network_interfaces") {
		if reference, ok := item.(arm.Doc); ok {
			body := expandReference(reader, reference)
			for _, config := range arm.GetArray(body, "ip_configurations") {
				expandPublicIP(reader, config)
			}
		}
	}
	return facts
}

// expandReference adds the name and body of the referenced resource to reference, and returns that body.
func expandReference(reader *cache.Reader, reference arm.Doc) arm.Doc {
	id := arm.ParseIDOrZero(arm.GetString(reference, "id"))
	reference["name"], reference["properties"] = id.Name, nil
	doc := reader.GetResource(id)
	if doc == nil {
		return nil
	}
	body := resource.ConvertToSnakeCase(doc).(arm.Doc)
	reference["properties"] = body
	return body
}

func expandPublicIP(reader *cache.Reader, config any) {
	if reference := arm.GetObject(config, "public_ip_address"); reference != nil {
		publicIP := expandReference(reader, reference)
		reference["ip_address"] = publicIP["ip_address"]
		if publicIP != nil {
			// The Python module has the IP configuration's ID here.
			publicIP["id"] = arm.Get(config, "id")
		}
	}
}

// AddDeletedResources adds the Python module's deleted_* keys to result.
func AddDeletedResources(result map[string]any, deleted []arm.ID) {
	disks, byName := []any{}, map[string][]any{arm.NIC: {}, arm.PublicIP: {}}
	for _, id := range deleted {
		if resourceType, _, listed := arm.Lookup(byName, id.Type); listed {
			byName[resourceType] = append(byName[resourceType], arm.Doc{"name": id.Name, "resource_group": id.Group})
		} else if id.Is(arm.Disk) {
			disks = append(disks, id.String())
		}
	}
	result["deleted_vhd_uris"], result["deleted_managed_disk_ids"] = []any{}, disks
	result["deleted_network_interfaces"], result["deleted_public_ips"] = byName[arm.NIC], byName[arm.PublicIP]
}
