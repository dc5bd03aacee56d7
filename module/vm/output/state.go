// Package output formats a VM for a result: state, facts and the keys of the info module.
package output

import (
	"cmp"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// BuildState returns the result key state for vm, the body of the task's VM.
func BuildState(reader *cache.Reader, task resource.Task, vm arm.Doc) map[string]any {
	id := task.ID
	state := map[string]any{
		"id": id.String(), "name": id.Name, "resource_group": id.Group,
		"location":           resource.ConvertEmptyToNull(arm.NormalizeLocation(arm.GetString(vm, "location"))),
		"vm_id":              arm.Get(vm, "properties.vmId"),
		"vm_size":            arm.Get(vm, virtualmachine.SizePath),
		"power_state":        resource.ConvertEmptyToNull(virtualmachine.GetReportedState(vm)),
		"provisioning_state": arm.Get(vm, "properties.provisioningState"),
		"tags":               resource.GetUserTags(vm),
		"identity":           buildIdentityState(task, vm),
		"os_disk":            buildOSDiskState(reader, vm),
		"private_ip_address": nil, "public_ip_address": nil, "fqdn": nil,
	}
	disks, nics := []any{}, []any{}
	for _, reference := range arm.GetArray(vm, virtualmachine.DataDisksPath) {
		entry := buildDiskState(reader, reference)
		entry["lun"] = arm.Get(reference, "lun")
		disks = append(disks, entry)
	}
	references := arm.GetArray(vm, virtualmachine.NICsPath)
	primary := arm.GetString(nic.FindPrimary(references), "id")
	for _, nicID := range arm.ListReferenceIDs(references) {
		body := buildNICState(reader, arm.ParseIDOrZero(nicID))
		body["primary"] = nicID == primary
		nics = append(nics, body)
		if nicID == primary {
			copyAddresses(state, body)
		}
	}
	state["data_disks"], state["network_interfaces"] = disks, nics
	return state
}

// buildIdentityState returns the identity of vm without the kinds that its type omits, which a predicted VM still has.
func buildIdentityState(task resource.Task, vm arm.Doc) any {
	identity, _ := resource.ConvertToSnakeCase(arm.Get(vm, "identity")).(arm.Doc)
	identityType := strings.ToLower(arm.GetString(identity, "type"))
	if identity == nil || identityType == "none" {
		return nil
	}
	if identityType == "userassigned" {
		delete(identity, "principal_id")
		delete(identity, "tenant_id")
	}
	if identityType == "systemassigned" {
		delete(identity, "user_assigned_identities")
	}
	// Azure changes the letter case of an ID, and a playbook looks up the one that it gave.
	assigned := arm.GetObject(identity, "user_assigned_identities")
	for _, id := range task.Values.GetDict("vm_identity").GetDict("user_assigned_identities").GetStrings("id") {
		if returnedID, value, exists := arm.Lookup(assigned, id); exists {
			delete(assigned, returnedID)
			assigned[id] = value
		}
	}
	return identity
}

func copyAddresses(to, from map[string]any) {
	for _, key := range []string{"private_ip_address", "public_ip_address", "fqdn"} {
		to[key] = from[key]
	}
}

func buildNICState(reader *cache.Reader, id arm.ID) map[string]any {
	body := reader.GetResource(id)
	configs := arm.GetArray(body, nic.IPConfigsPath)
	primary := nic.FindPrimary(configs)
	state := map[string]any{
		"id": id.String(), "name": id.Name,
		"mac_address":    arm.Get(body, "properties.macAddress"),
		"subnet":         arm.Get(primary, "properties.subnet.id"),
		"security_group": arm.Get(body, nic.SecurityGroupPath+".id"),
	}
	copyAddresses(state, buildAddressState(reader, primary))
	var addresses []any // null if the NIC could not be read
	for _, config := range configs {
		address := buildAddressState(reader, config)
		address["primary"] = arm.GetString(config, "name") == arm.GetString(primary, "name")
		addresses = append(addresses, address)
	}
	state["ip_configurations"] = addresses
	return state
}

func buildAddressState(reader *cache.Reader, config any) map[string]any {
	publicIP := reader.GetResource(arm.GetReference(config, nic.PublicIPPath))
	return map[string]any{
		"name":               arm.Get(config, "name"),
		"private_ip_address": arm.Get(config, "properties.privateIPAddress"),
		"public_ip_address":  arm.Get(publicIP, "properties.ipAddress"),
		"fqdn":               arm.Get(publicIP, "properties.dnsSettings.fqdn"),
	}
}

func buildOSDiskState(reader *cache.Reader, vm arm.Doc) any {
	reference := arm.GetObject(vm, virtualmachine.OSDiskPath)
	if reference == nil {
		return nil
	}
	state := buildDiskState(reader, reference)
	state["os_type"], state["ephemeral"] = arm.Get(reference, "osType"), virtualmachine.IsEphemeral(vm)
	return state
}

func buildDiskState(reader *cache.Reader, reference any) map[string]any {
	disks := virtualmachine.DiskResolver{GetDisk: reader.GetResource, IsWritten: reader.IsWritten}
	return map[string]any{
		"name":              arm.Get(reference, "name"),
		"managed_disk_id":   arm.Get(reference, "managedDisk.id"),
		"managed_disk_type": disks.GetType(reference),
		"disk_size_gb":      disks.GetSize(reference),
		"caching":           arm.Get(reference, "caching"),
		"delete_option":     cmp.Or(arm.GetString(reference, "deleteOption"), "Detach"),
	}
}
