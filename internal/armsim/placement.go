package armsim

// newPlacementKind returns the kind of a resource that lists the VMs which refer to it.
func newPlacementKind(name string) *kind {
	return &kind{name: name, newestVersion: computeVersion, inUseCode: "OperationNotAllowed", render: renderMembers}
}

func newScaleSetKind() *kind {
	defaults := Object{"properties.orchestrationMode": "Flexible", "properties.platformFaultDomainCount": 1}
	return &kind{
		name: typeScaleSet, newestVersion: computeVersion, inUseCode: "OperationNotAllowed",
		prepare: newDefaultsPreparer(defaults),
	}
}

func renderMembers(s *Server, _ *call, r *resource, body Object) {
	members := []any{}
	for _, vm := range s.listReferrers(r.id.String()) {
		if parseID(vm).hasType(typeVM) {
			members = append(members, newReference(uppercaseGroup(vm)))
		}
	}
	setValue(body, "properties.virtualMachines", members)
}
