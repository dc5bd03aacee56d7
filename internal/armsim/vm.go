package armsim

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"uuid"
)

// Paths in a VM's body.
const (
	sizePath               = "properties.hardwareProfile.vmSize"
	imagePath              = "properties.storageProfile.imageReference"
	osDiskPath             = "properties.storageProfile.osDisk"
	dataDisksPath          = "properties.storageProfile.dataDisks"
	controllerPath         = "properties.storageProfile.diskControllerType"
	nicsPath               = "properties.networkProfile.networkInterfaces"
	osProfilePath          = "properties.osProfile"
	linuxPath              = osProfilePath + ".linuxConfiguration"
	windowsPath            = osProfilePath + ".windowsConfiguration"
	unattendPath           = windowsPath + ".additionalUnattendContent"
	securityPath           = "properties.securityProfile.securityType"
	hostEncryptionPath     = "properties.securityProfile.encryptionAtHost"
	uefiPath               = "properties.securityProfile.uefiSettings"
	scaleSetPath           = "properties.virtualMachineScaleSet"
	capacityPath           = "properties.capacityReservation.capacityReservationGroup"
	bootDiagnosticsURIPath = "properties.diagnosticsProfile.bootDiagnostics.storageUri"
	maxPricePath           = "properties.billingProfile.maxPrice"
	hibernatePath          = "properties.additionalCapabilities.hibernationEnabled"
	ultraPath              = "properties.additionalCapabilities.ultraSSDEnabled"
)

// Power states.
const (
	Running     = "running"
	Stopped     = "stopped"
	Deallocated = "deallocated"
)

// A vmRuntime is the state of a VM that its body does not hold.
type vmRuntime struct {
	power        string
	runningSize  string // differs from the body's after a failed resize
	osState      string // "", "specialized" or "generalized"
	generation   string
	architecture string // "" if unknown
	isHibernated bool
	seededView   Object // a seeded instance view
	agent        agentState
	failure      *Error
	changedAt    time.Time
	// neverStarted is true after a failed create, which the next write or reapply finishes.
	neverStarted bool

	restartCount, deallocationCount, reimageCount int
}

func (r *resource) isAllocated() bool { return r.runtime != nil && r.runtime.power != Deallocated }

func hasEphemeralOSDisk(vm Object) bool { return hasValue(vm, osDiskPath+".diffDiskSettings.option") }
func isWindows(vm Object) bool          { return matchesString(vm, osDiskPath+".osType", "Windows") }
func isSpot(vm Object) bool {
	return matchesString(vm, "properties.priority", "Spot", "SpotPlus", "Low")
}

// getZone returns the availability zone of vm, or "".
func getZone(vm Object) string { return strings.Join(getStrings(vm, "zones"), ",") }

func listDiskEntries(vm Object) []Object {
	return append([]Object{getObject(vm, osDiskPath)}, getObjects(vm, dataDisksPath)...)
}

func newVMKind() *kind {
	references := []reference{
		{path: nicsPath + "[].id", targetType: typeNIC, permission: "join/action"},
		{path: "properties.availabilitySet.id", targetType: typeAvailabilitySet, permission: "read"},
		{path: "properties.proximityPlacementGroup.id", targetType: typeProximityGroup, permission: "read"},
		{path: "properties.host.id", targetType: typeHostGroup + "/hosts", permission: "read"},
		{path: "properties.hostGroup.id", targetType: typeHostGroup, permission: "read"},
		{path: scaleSetPath + ".id", targetType: typeScaleSet, permission: "read"},
		{path: capacityPath + ".id", targetType: typeCapacityGroup, permission: "deploy/action"},
		{path: osProfilePath + ".secrets[].sourceVault.id", targetType: typeVault, permission: "deploy/action"},
		{path: "properties.applicationProfile.galleryApplications[].packageReferenceId",
			targetType: typeApplication + "/versions", permission: "read", allowsAnyRegion: true},
	}
	for _, disk := range []string{osDiskPath, dataDisksPath + "[]"} {
		references = append(
			references,
			reference{path: disk + ".managedDisk.id", targetType: typeDisk, permission: "write"},
			reference{
				path:       disk + ".managedDisk.diskEncryptionSet.id",
				targetType: typeEncryptionSet,
				permission: "read",
			},
			reference{path: disk + ".managedDisk.securityProfile.diskEncryptionSet.id", targetType: typeEncryptionSet,
				permission: "read"},
		)
	}
	return &kind{
		name: typeVM, newestVersion: computeVersion, references: references,
		derivedPaths:    []string{"resources", "managedBy"},
		createOperation: CreateVM, updateOperation: UpdateVM, deleteOperation: DeleteVM, prepare: prepareVM,
		render:      renderVM,
		createState: "Creating", validateName: validateVMName,
	}
}

// referencePaths are the references that {} or a null ID removes. A bare null is ignored.
var referencePaths = []string{
	scaleSetPath, capacityPath, "properties.availabilitySet", "properties.proximityPlacementGroup", "properties.host",
	"properties.hostGroup",
}

// composeVM merges a request over an existing VM. A PUT keeps most of what it omits, as a PATCH does.
// What Azure does with omitted tags and data disks is not established, so here they are lost.
func composeVM(w *write) Object {
	body := cloneObject(w.current)
	for _, path := range append([]string{"properties.capacityReservation"}, referencePaths...) {
		if !hasValue(w.sent, path) {
			deletePaths(w.sent, path)
		}
	}
	if !w.isPatch() {
		deletePaths(body, "tags", dataDisksPath)
		if hasValue(w.sent, "properties.host.id") {
			deletePaths(body, "properties.hostGroup")
		}
	}
	mergePatch(body, w.sent)
	copyPaths(body, w.current, "resources", "managedBy")
	if isEquivalent(removeUnattendContent(getValue(w.current, unattendPath)), getValue(body, unattendPath)) {
		copyPaths(body, w.current, unattendPath) // sent back as it was read
	}
	return body
}

func removeUnattendContent(settings any) any {
	settings = cloneValue(settings)
	for _, setting := range getObjects(Object{"list": settings}, "list") {
		deletePaths(setting, "content")
	}
	return settings
}

// A vmWrite is a write to a VM, with the values that its validation steps resolve.
type vmWrite struct {
	*write
	size       vmSize
	image      Image
	generation string
	newDisks   []Object // the bodies of the disks that it creates
	detached   []Object // the entries of the data disks that it detaches
}

func prepareVM(w *write) error {
	v := &vmWrite{write: w}
	if w.isUpdate() {
		v.generation = w.resource.runtime.generation
		if getSecurityType(w.body) == "TrustedLaunch" && v.generation == "V1" {
			v.generation = "V2" // enabling Trusted Launch upgrades the generation
		}
	}
	err := runInOrder(
		v.dropReadOnlyFields,
		v.validateSize,
		v.validateLinks,
		v.prepareImage,
		v.prepareOSDisk,
		v.validateImmutable,
		v.prepareDataDisks,
		v.prepareOSProfile,
		v.prepareIdentity,
		v.validatePlacement,
		v.prepareSpot,
		v.prepareSecurity,
		v.prepareController,
		v.validateSettings,
		v.validateNICs,
		v.validateResize,
		v.validateAllocatedChange,
		v.validateHibernation,
		v.validateQuota,
		v.validateCapabilities,
		v.validateSource,
		v.validateEphemeralCapacity,
		v.validateHibernatedChange,
		v.copyImageMetadata,
	)
	if err != nil {
		if !w.isUpdate() && GetErrorCode(err) == "OperationNotAllowed" {
			w.server.reserveNICs(w.body)
		}
		return err
	}
	w.addEffect(v.createDependents)
	w.onComplete, w.editResponseBody = v.completeWrite, v.editResponse
	return nil
}

// dropReadOnlyFields drops read-only fields, and the references that the request clears with {} or an empty ID.
func (v *vmWrite) dropReadOnlyFields() error {
	for _, path := range referencePaths {
		if hasValue(v.sent, path) && getString(v.sent, path+".id") == "" {
			deletePaths(v.body, path)
		}
	}
	for _, path := range []string{
		bootDiagnosticsURIPath, imagePath, osDiskPath + ".vhd", osDiskPath + ".diffDiskSettings", "plan", "zones",
		"extendedLocation",
		"properties.capacityReservation", "properties.userData", "properties.licenseType", "properties.billingProfile",
	} {
		if isEquivalent(getValue(v.body, path), nil) {
			deletePaths(v.body, path)
		}
	}
	deletePaths(v.body, "properties.instanceView")
	copyPaths(v.body, v.current, "properties.vmId", "properties.timeCreated", imagePath+".exactVersion")
	if !v.isUpdate() {
		setDefaults(v.body, Object{"properties.vmId": uuid.New().String(),
			"properties.timeCreated": formatTimestamp(time.Now())})
	}
	return nil
}

var vmNamePattern = regexp.MustCompile(`^[a-zA-Z0-9]([\w.-]{0,62}\w)?$`)

func isAllDigits(name string) bool { return strings.Trim(name, "0123456789") == "" }

func validateVMName(name string) error {
	if vmNamePattern.MatchString(name) && !isAllDigits(name) {
		return nil
	}
	return newInvalidParameter("vmName", "The entity name '%s' is invalid according to its validation rule.", name)
}

func (v *vmWrite) validateSize() error {
	name := getString(v.body, sizePath)
	v.size = v.server.getVMSize(v.body)
	switch {
	case name == "":
		return newMissingParameter("hardwareProfile")
	case v.isUpdate() && !v.hasChanged(sizePath):
		// A seeded VM may have a size that is not in the catalog.
		v.size.maxDisks, v.size.maxNICs = cmp.Or(v.size.maxDisks, maxLUN+1), cmp.Or(v.size.maxNICs, 8)
		copyPaths(v.body, v.current, sizePath)
		return nil
	case v.size.name == "":
		return newInvalidParameter("vmSize", "The value %s provided for the VM size is not valid.", name)
	case v.server.isSizeRestricted(v.size, getZone(v.body)):
		return newConflict("SkuNotAvailable", "The requested VM size '%s' is currently not available in location "+
			"'%s'. Please try another size or deploy to a different location or different zone.", name, v.getLocation())
	case v.size.hasFeature(gen2Only) && v.generation == "V1", v.size.hasFeature(gen1Only) && v.generation == "V2":
		return v.newGenerationMismatch()
	}
	setValue(v.body, sizePath, v.size.name)
	return nil
}

func (v *vmWrite) newGenerationMismatch() error {
	return newBadRequest("BadRequest", "The selected VM size '%s' cannot boot Hypervisor Generation '%s'.", v.size.name,
		v.generation[1:])
}

func (v *vmWrite) prepareImage() error {
	if v.isUpdate() {
		return nil
	}
	reference := getObject(v.body, imagePath)
	switch attaches := matchesString(v.body, osDiskPath+".createOption", "Attach"); {
	case attaches && reference != nil:
		return newInvalidParameter("imageReference",
			"Cannot attach an existing OS disk if the VM is created from a platform, user or a shared gallery image.")
	case attaches:
		disk := v.server.findBody(getString(v.body, osDiskPath+".managedDisk.id"))
		v.image.Specialized, v.generation = true, cmp.Or(getString(disk, "properties.hyperVGeneration"), "V1")
		v.image.Arm64 = matchesString(disk, diskArchitecturePath, "Arm64")
		v.image.SecurityType, _, _ = strings.Cut(getString(disk, "properties.securityProfile.securityType"), "_")
		v.image.SCSIOnly = !supportsNVMeBoot(disk)
		if plan := getObject(disk, diskPurchasePlanPath); plan != nil {
			v.image.Plan = &Plan{getString(plan, "publisher"), getString(plan, "product"), getString(plan, "name")}
			return v.validatePlan(v.image)
		}
		return nil
	case reference == nil:
		return newMissingParameter("imageReference")
	}
	var err error
	v.image, err = v.resolveImage(reference)
	if err != nil {
		return err
	}
	v.generation = v.image.getGeneration()
	if v.size.hasFeature(gen2Only) && v.image.Gen1 || v.size.hasFeature(gen1Only) && !v.image.Gen1 {
		return v.newGenerationMismatch()
	}
	return v.validatePlan(v.image)
}

func (v *vmWrite) validateQuota() error {
	limit, used := v.server.settings.CoreQuota, v.server.cores[toKey(v.id.getSubscription())+v.getLocation()]
	if additionalCores := v.size.cores - v.resource.cores; limit > 0 && additionalCores > 0 &&
		used+additionalCores > limit {
		return newNotAllowed("Operation could not be completed as it results in exceeding approved Total Regional "+
			"Cores quota. Additional details - Deployment Model: Resource Manager, Location: %s, Current Limit: %d, "+
			"Current Usage: %d, Additional Required: %d.", v.getLocation(), limit, used, additionalCores)
	}
	return nil
}

func (s *Server) reserveNICs(vm Object) {
	for _, nic := range getObjects(vm, nicsPath) {
		if r := s.findResource(getString(nic, "id")); r != nil {
			r.reservedUntil = time.Now().Add(s.settings.scaleDuration(s.settings.NICReservation))
		}
	}
}

// createDependents runs once the VM is stored.
func (v *vmWrite) createDependents() {
	if !v.isUpdate() {
		v.resource.runtime = &vmRuntime{power: Running, runningSize: v.size.name, generation: v.generation,
			architecture: v.image.getArchitecture(),
			changedAt:    time.Now(), osState: selectValue(v.image.Specialized, "specialized", "")}
		v.server.saveResource(v.resource, v.body) // counts its cores toward the quota
	}
	v.resource.runtime.generation = v.generation
	for _, disk := range v.newDisks {
		v.server.seedResource(parseID(getString(disk, "id")), disk)
	}
}

// completeWrite runs when the operation ends. After a failure the body keeps the requested values.
func (v *vmWrite) completeWrite(failure *Error) *Error {
	m := v.resource.runtime
	if len(v.detached) > 0 {
		setValue(v.resource.body, dataDisksPath, toArray(filterAttached(getObjects(v.resource.body, dataDisksPath))))
		v.server.saveResource(v.resource, v.resource.body)
	}
	if !v.isUpdate() {
		failure = cmp.Or(failure, v.server.validateCapacity(v.body))
		if failure != nil {
			m.power, m.neverStarted = Deallocated, true
			v.server.reserveNICs(v.body)
		}
		return failure
	}
	if failure != nil {
		return failure
	}
	if m.power == Running && !v.hasChanged(sizePath) &&
		(v.hasChanged(osDiskPath+".caching") || v.hasChanged(osDiskPath+".managedDisk.id") || v.hasChanged(uefiPath)) {
		m.restartCount++
	}
	return v.server.applyModel(v.resource)
}

// applyModel updates the runtime state of vm to match its body, and returns an allocation failure, if any.
func (s *Server) applyModel(vm *resource) *Error {
	m, desired := vm.runtime, getString(vm.body, sizePath)
	neverStarted := m.neverStarted && !vm.isAllocated()
	if desired == m.runningSize && !neverStarted {
		return nil
	}
	if vm.isAllocated() || neverStarted {
		if failure := s.validateCapacity(vm.body); failure != nil {
			return failure
		}
		m.restartCount += selectValue(m.power == Running, 1, 0)
		m.reimageCount += selectValue(hasEphemeralOSDisk(vm.body) && !neverStarted, 1, 0)
	}
	m.runningSize, m.power, m.neverStarted = desired, selectValue(neverStarted, Running, m.power), false
	return nil
}

func (s *Server) validateCapacity(vm Object) *Error {
	if !containsFold(s.settings.NoCapacity, getString(vm, sizePath)) {
		return nil
	}
	return newConflict(selectValue(hasValue(vm, "zones"), "ZonalAllocationFailed", "AllocationFailed"),
		"Allocation failed. We do not have sufficient capacity for the requested VM size in this %s.",
		selectValue(hasValue(vm, "zones"), "zone", "region"))
}

// editResponse removes from body the fields that Azure has not assigned when it responds to a create.
func (v *vmWrite) editResponse(body Object) {
	if v.isUpdate() || matchesString(body, osDiskPath+".createOption", "Attach") {
		return
	}
	deletePaths(body, osDiskPath+".managedDisk.id")
	copyPaths(body, v.sent, osDiskPath+".name")
}
