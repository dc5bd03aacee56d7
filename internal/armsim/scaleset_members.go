package armsim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	scaleSetPattern = "subscriptions/*/resourceGroups/*/providers/" + typeScaleSet + "/*"
	// scaleSetNetworkVersion is the API version with which the SDK lists the NICs and public IPs of a scale set.
	scaleSetNetworkVersion = "2018-10-01"
)

// A scaleSetMember holds the bodies of one instance of a Uniform scale set, derived from the set's model.
type scaleSetMember struct {
	vm, instanceView Object
	nics, publicIPs  []Object
}

func listScaleSetMemberRoutes() []route {
	const member, nic = "/virtualMachines/*", "/virtualMachines/*/networkInterfaces/*"
	var routes []route
	for _, suffix := range []string{"/virtualMachines", "/networkInterfaces", "/publicIPAddresses"} {
		routes = append(
			routes,
			route{"GET", scaleSetPattern + suffix, typeScaleSet + "/read", (*Server).listScaleSetItems},
		)
	}
	for _, suffix := range []string{member, member + "/instanceView", nic, nic +
		"/ipConfigurations/*/publicIPAddresses/*"} {
		routes = append(
			routes,
			route{"GET", scaleSetPattern + suffix, typeScaleSet + "/read", (*Server).getScaleSetItem},
		)
	}
	return routes
}

func (s *Server) listScaleSetItems(c *call, _ []string) (Response, error) {
	members, err := s.listScaleSetMembers(c)
	if err != nil {
		return Response{}, err
	}
	collection := toKey(getLastSegment(c.getPath()))
	if collection != "virtualmachines" && c.getAPIVersion() != scaleSetNetworkVersion {
		return Response{}, newBadRequest("InvalidApiVersionParameter", "The api-version '%s' is invalid.",
			c.getAPIVersion())
	}
	items := map[string]Object{}
	for _, member := range members {
		if c.hasExpand("instanceView") {
			setValue(member.vm, "properties.instanceView", member.instanceView)
		}
		byCollection := map[string][]Object{
			"virtualmachines": {member.vm}, "networkinterfaces": member.nics, "publicipaddresses": member.publicIPs,
		}
		for _, item := range byCollection[collection] {
			items[getString(item, "id")] = item
		}
	}
	return s.buildPage(c, listSortedKeys(items), func(id string) Object { return items[id] })
}

func (s *Server) getScaleSetItem(c *call, _ []string) (Response, error) {
	members, err := s.listScaleSetMembers(c)
	if err != nil {
		return Response{}, err
	}
	for _, member := range members {
		if strings.EqualFold(c.getPath(), getString(member.vm, "id")+"/instanceView") {
			return respondOK(member.instanceView)
		}
		for _, item := range slices.Concat([]Object{member.vm}, member.nics, member.publicIPs) {
			if strings.EqualFold(c.getPath(), getString(item, "id")) {
				return respondOK(item)
			}
		}
	}
	return Response{}, newNotFound("NotFound", "The entity was not found in this Azure location.")
}

// listScaleSetMembers returns the sku.capacity members of the scale set in the path of c.
func (s *Server) listScaleSetMembers(c *call) ([]scaleSetMember, error) {
	id := resourceID(c.segments[:topLevelSegments])
	set := s.findResource(id.String())
	if set == nil {
		return nil, newNotFound("ParentResourceNotFound", "Parent resource '%s' not found.", id.getName())
	}
	if !matchesString(set.body, "properties.orchestrationMode", "Uniform") {
		return nil, newBadRequest("BadRequest",
			"Operation is not allowed on Virtual Machine Scale Set '%s' in Flexible orchestration mode.", id.getName())
	}
	var members []scaleSetMember
	for index := range getInt(set.body, "sku.capacity") {
		members = append(members, buildScaleSetMember(set, index))
	}
	return members, nil
}

func buildScaleSetMember(set *resource, index int) (member scaleSetMember) {
	id, name := fmt.Sprintf("%s/virtualMachines/%d", set.id, index), fmt.Sprintf("%s_%d", set.id.getName(), index)
	profile := cloneObject(getObject(set.body, "properties.virtualMachineProfile"))
	computerName := fmt.Sprintf("%s%06d", getString(profile, "osProfile.computerNamePrefix"), index)
	references := []any{}
	for _, configuration := range getObjects(profile, "networkProfile.networkInterfaceConfigurations") {
		references = append(references, newReference(member.addNIC(id, index, configuration)))
	}
	member.vm = Object{
		"id": id, "name": name, "type": typeScaleSet + "/virtualMachines", "instanceId": strconv.Itoa(index),
		"properties": profile,
	}
	copyPaths(member.vm, cloneObject(set.body), "location", "tags", "sku.name", "sku.tier")
	deletePaths(profile, "osProfile.computerNamePrefix", "osProfile.adminPassword", "networkProfile")
	setDefaults(profile, Object{
		"vmId": deriveGUID(id), "provisioningState": "Succeeded", "timeCreated": "2026-01-01T00:00:00.0000000+00:00",
		"hardwareProfile.vmSize": getValue(set.body, "sku.name"), "osProfile.computerName": computerName,
		"networkProfile.networkInterfaces": references, "storageProfile.dataDisks": []any{},
		"storageProfile.osDisk.name": name + "_OsDisk", "storageProfile.osDisk.osType": "Linux",
		"storageProfile.osDisk.managedDisk.id": set.id.buildSiblingID(typeDisk, name+"_OsDisk"),
	})
	member.instanceView = Object{
		"computerName": computerName, "osName": "linux", "osVersion": "1.0", "hyperVGeneration": "V2",
		"statuses": []any{
			newStatus("ProvisioningState/succeeded", "Provisioning succeeded"),
			newStatus("PowerState/running", "VM running"),
		},
	}
	return member
}

// addNIC adds the NIC and public IPs that configuration describes for the instance vmID, and returns the NIC's ID.
func (m *scaleSetMember) addNIC(vmID string, index int, configuration Object) string {
	nicID := vmID + "/networkInterfaces/" + getString(configuration, "name")
	addresses := []any{}
	for _, entry := range getObjects(configuration, "properties.ipConfigurations") {
		suffix := fmt.Sprintf("%d.%d", len(m.nics)*8+len(addresses), index+4)
		address := Object{"id": nicID + "/ipConfigurations/" + getString(entry, "name")}
		copyPaths(address, entry, "name", "properties.subnet")
		setDefaults(address, Object{"properties.primary": len(addresses) == 0, "properties.privateIPAddress": "10.1." +
			suffix})
		if name := getString(entry, "properties.publicIPAddressConfiguration.name"); name != "" {
			publicID := getString(address, "id") + "/publicIPAddresses/" + name
			setValue(address, publicIPPath, publicID)
			m.publicIPs = append(m.publicIPs,
				Object{"id": publicID, "name": name, "properties": Object{"ipAddress": "198.18." + suffix}})
		}
		addresses = append(addresses, address)
	}
	m.nics = append(m.nics, Object{"id": nicID, "name": configuration["name"], "properties": Object{
		"primary": len(m.nics) == 0, "macAddress": fmt.Sprintf("00-0D-3A-00-%02X-%02X", len(m.nics), index),
		"ipConfigurations": addresses, "virtualMachine": newReference(vmID), "provisioningState": "Succeeded",
	}})
	return nicID
}
