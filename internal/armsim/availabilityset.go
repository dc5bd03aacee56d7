package armsim

import "net/http"

const (
	faultDomainCountPath  = "properties.platformFaultDomainCount"
	updateDomainCountPath = "properties.platformUpdateDomainCount"
	setProximityGroupPath = "properties.proximityPlacementGroup.id"
)

// newAvailabilitySetKind returns a kind whose writes are synchronous: status 200, and no provisioning state.
func newAvailabilitySetKind() *kind {
	k := newPlacementKind(typeAvailabilitySet)
	k.writeStatus, k.prepare = http.StatusOK, prepareAvailabilitySet
	k.derivedPaths = []string{"properties.virtualMachines", "properties.statuses"}
	k.references = []reference{{path: setProximityGroupPath, targetType: typeProximityGroup, permission: "read"}}
	k.render = func(s *Server, c *call, r *resource, body Object) {
		renderMembers(s, c, r, body)
		deletePaths(body, "properties.provisioningState")
	}
	return k
}

func prepareAvailabilitySet(w *write) error {
	// Azure's default SKU is Classic. The direct API creates a set that accepts managed disks.
	defaultSKU := selectValue(w.call.principal == nil, "Aligned", "Classic")
	setDefaults(w.body, Object{"sku.name": defaultSKU, faultDomainCountPath: 3, updateDomainCountPath: 5})
	if normalizeEnum(w.body, "sku.name", "Classic", "Aligned") != nil {
		return newInvalidValue("sku.name")
	}
	for path, limit := range map[string]int{faultDomainCountPath: 3, updateDomainCountPath: 20} {
		name := path[len("properties."):]
		if count := getInt(w.body, path); count < 1 || count > limit {
			return newInvalidParameter(name, "The specified count %d must fall in the range 1 to %d.", count, limit)
		}
		if w.hasChanged(path) {
			return newChangeNotAllowed(name)
		}
	}
	if matchesString(w.current, "sku.name", "Aligned") && w.hasChanged("sku.name") {
		return newNotAllowed("Changing availability set SKU from 'Aligned' to 'Classic' is not allowed.")
	}
	reduceReference(w.body, "properties.proximityPlacementGroup")
	if id := getString(w.body, setProximityGroupPath); id != "" {
		setValue(w.body, setProximityGroupPath, uppercaseGroup(id))
	}
	for _, id := range w.server.listReferrers(w.id.String()) {
		if w.hasChanged(setProximityGroupPath) && w.server.findResource(id).isAllocated() {
			return newNotAllowed("Updating the proximity placement group of availability set '%s' is not allowed "+
				"while VM '%s' is allocated.", w.id.getName(), getLastSegment(id))
		}
	}
	return nil
}
