package armsim

import (
	"cmp"
	"net/url"
	"strings"
	"time"
)

func (v *vmWrite) validatePlacement() error {
	p := getObject(v.body, "properties")
	inSet, zones := hasValue(p, "availabilitySet"), getStrings(v.body, "zones")
	switch {
	case len(zones) > 1:
		return newInvalidParameter("zones", "A virtual machine can be in one availability zone only.")
	case inSet && len(zones) > 0:
		return newBadRequest("BadRequest",
			"Virtual Machine cannot be created because both Availability Zone and Availability Set were specified.")
	case inSet && hasValue(v.body, scaleSetPath):
		return newBadRequest("BadRequest", "A virtual machine cannot be in both an availability set and a scale set.")
	case inSet && !v.isUpdate() && !hasValue(v.body, osDiskPath+".vhd") &&
		matchesString(v.server.findBody(getString(p, "availabilitySet.id")), "sku.name", "Classic"):
		return newNotAllowed("Addition of a VM with managed disks to non-managed Availability Set is not supported.")
	case inSet && !isWithinScope(getString(p, "availabilitySet.id"), v.id.getGroupID()):
		return newInvalidParameter(
			"availabilitySet.id",
			"The availability set must be in the resource group of the VM.",
		)
	case hasValue(p, "host") && hasValue(p, "hostGroup") &&
		(v.hasChanged("properties.host") || v.hasChanged("properties.hostGroup") || !v.isUpdate()):
		return newInvalidParameter("hostGroup", "A virtual machine cannot name both a host and a host group.")
	case hasValue(v.body, capacityPath) && (inSet || isSpot(v.body) || hasValue(p, "proximityPlacementGroup") ||
		hasValue(p, "host") || hasValue(p, "hostGroup") || getBool(v.body, ultraPath)):
		return newNotAllowed("A capacity reservation cannot be used with Spot, Ultra disks, an availability set, a " +
			"proximity placement group or a dedicated host.")
	case hasValue(p, "platformFaultDomain") && !hasValue(v.body, scaleSetPath) && !v.isUpdate():
		return newInvalidParameter("platformFaultDomain",
			"The parameter 'platformFaultDomain' is allowed only for a member of a scale set.")
	}
	if id := parseID(getString(p, "availabilitySet.id")); id != nil && !v.isUpdate() {
		setValue(p, "availabilitySet.id", id.buildSiblingID(typeAvailabilitySet, strings.ToUpper(id.getName())))
	}
	if id := getString(p, "proximityPlacementGroup.id"); id != "" {
		setValue(p, "proximityPlacementGroup.id", uppercaseGroup(id))
	}
	return v.validateScaleSet()
}

func (v *vmWrite) validateScaleSet() error {
	if v.isUpdate() && !v.hasChanged(scaleSetPath) {
		return nil
	}
	id, previous := getString(v.body, scaleSetPath+".id"), getString(v.current, scaleSetPath+".id")
	scaleSet := v.server.findBody(cmp.Or(id, previous))
	domains, zones := getInt(scaleSet, "properties.platformFaultDomainCount"), getStrings(v.body, "zones")
	switch {
	case id != "" && previous != "":
		return newNotAllowed("VM '%s' must leave its scale set before it can join another.", v.id.getName())
	case v.isUpdate() && domains > 1:
		return newNotAllowed("An existing VM can join or leave only a scale set whose platformFaultDomainCount is 1.")
	case id == "":
		return nil
	case !matchesString(scaleSet, "properties.orchestrationMode", "Flexible"):
		return newNotAllowed("A VM can be added only to a scale set with Flexible orchestration.")
	case !isWithinScope(id, v.id.getGroupID()):
		return newInvalidParameter(
			"virtualMachineScaleSet.id",
			"The scale set must be in the resource group of the VM.",
		)
	case hasValue(scaleSet, "zones") && len(zones) == 0 && v.isUpdate(),
		len(zones) > 0 && !containsFold(getStrings(scaleSet, "zones"), zones[0]):
		return newBadRequest(
			"BadRequest",
			"The zone of VM '%s' must be one of the zones of its scale set.",
			v.id.getName(),
		)
	case hasValue(v.body, "properties.platformFaultDomain") && !v.isUpdate() &&
		(domains < 2 || getInt(v.body, "properties.platformFaultDomain") >= domains):
		return newInvalidValue("platformFaultDomain")
	}
	return nil
}

func (v *vmWrite) prepareSpot() error {
	if !isSpot(v.body) {
		if hasValue(v.body, "properties.evictionPolicy") || hasValue(v.body, maxPricePath) {
			return newInvalidParameter("evictionPolicy",
				"Eviction policy and maximum price can be set only on Azure Spot Virtual Machines.")
		}
		return nil
	}
	setDefaults(v.body, Object{"properties.evictionPolicy": selectValue(hasEphemeralOSDisk(v.body), "Delete",
		"Deallocate"), maxPricePath: -1})
	switch price := getTyped[float64](v.body, maxPricePath); {
	case price <= 0 && price != -1:
		return newInvalidValue("billingProfile.maxPrice")
	case hasValue(v.body, "properties.availabilitySet"):
		return newNotAllowed("Azure Spot Virtual Machine is not supported in Availability Set.")
	case hasEphemeralOSDisk(v.body) && !matchesString(v.body, "properties.evictionPolicy", "Delete"):
		return newNotAllowed("A Spot VM with an ephemeral OS disk must have the eviction policy Delete.")
	}
	return nil
}

func (v *vmWrite) prepareSecurity() error {
	security, encrypted := getSecurityType(v.body),
		hasValue(v.body, osDiskPath+".managedDisk.securityProfile.securityEncryptionType")
	changed := !v.isUpdate() || security != getSecurityType(v.current)
	switch confidential := security == "ConfidentialVM"; {
	case v.server.settings.NoEncryptionAtHost && hasValue(v.sent, hostEncryptionPath):
		return newInvalidParameter("securityProfile.encryptionAtHost", "The property "+
			"'securityProfile.encryptionAtHost' is not valid because the 'Microsoft.Compute/EncryptionAtHost' "+
			"feature is not enabled for this subscription.")
	case security == "Standard" && !changed && !isEquivalent(getValue(v.body, uefiPath), nil),
		security == "Standard" && !v.isUpdate() && hasValue(v.body, uefiPath):
		return newBadRequest("BadRequest", "Use of UEFI settings is not supported when the security type is Standard.")
	case v.isUpdate() && changed && (confidential || getSecurityType(v.current) == "ConfidentialVM"):
		return newChangeNotAllowed("securityProfile.securityType")
	case changed && security != "Standard" && (v.generation == "V1" || parseID(v.image.ID).hasType(typeImage)):
		return newBadRequest("BadRequest", "Use of %s setting is not supported for the provided image. It needs a "+
			"Generation 2 image that is not a managed image.", security)
	case confidential != v.size.hasFeature(confidentialComputing) && v.size.name != "":
		return newBadRequest("BadRequest", "The VM size '%s' is not supported for security type '%s'.", v.size.name,
			security)
	case confidential != encrypted && !v.isUpdate():
		return newInvalidParameter("securityEncryptionType",
			"The OS disk has a securityEncryptionType if and only if the security type is ConfidentialVM.")
	case security == "Standard":
		deletePaths(v.body, uefiPath)
	default:
		setDefaults(v.body, Object{uefiPath + ".secureBootEnabled": true, uefiPath + ".vTpmEnabled": true})
	}
	return nil
}

func (v *vmWrite) prepareController() error {
	if !v.isUpdate() && v.generation == "V2" {
		setDefaults(v.body, Object{controllerPath: selectValue(v.size.hasFeature(noSCSI), "NVMe", "SCSI")})
	}
	nvme := matchesString(v.body, controllerPath, "NVMe")
	if v.size.name != "" &&
		(nvme && (!v.size.hasFeature(supportsNVMe) || v.generation == "V1") || !nvme && v.size.hasFeature(noSCSI)) {
		return newInvalidParameter("vmSize", "The VM size '%s' cannot boot with OS image or disk. Please check that "+
			"disk controller types supported by the OS image or disk is one of the supported disk controller types "+
			"for the VM size.", v.size.name)
	}
	return nil
}

var licenses = map[bool][]string{
	true: {"None", "Windows_Client", "Windows_Server"},
	false: {
		"None",
		"RHEL_BYOS",
		"RHEL_BASE",
		"RHEL_EUS",
		"RHEL_SAPAPPS",
		"RHEL_SAPHA",
		"RHEL_BASESAPAPPS",
		"RHEL_BASESAPHA",
		"SLES",
		"SLES_BYOS",
		"SLES_STANDARD",
		"SLES_SAP",
		"SLES_HPC",
		"UBUNTU",
		"UBUNTU_PRO",
	},
}

func (v *vmWrite) validateSettings() error {
	p := getObject(v.body, "properties")
	for _, limit := range []struct {
		path     string
		min, max float64 // minutes
	}{
		{"extensionsTimeBudget", 15, 120},
		{"scheduledEventsProfile.terminateNotificationProfile.notBeforeTimeout", 5, 15},
		{"scheduledEventsProfile.osImageNotificationProfile.notBeforeTimeout", 15, 15},
	} {
		iso, isISO := strings.CutPrefix(getString(p, limit.path), "PT")
		d, err := time.ParseDuration(toKey(iso))
		if hasValue(p, limit.path) && (!isISO || err != nil || d.Minutes() < limit.min || d.Minutes() > limit.max) {
			return newInvalidValue(limit.path)
		}
	}
	if hasValue(p, "licenseType") && !matchesString(p, "licenseType", licenses[isWindows(v.body)]...) {
		return newInvalidParameter("licenseType", "The license type is %s, but the image does not support it.",
			getString(p, "licenseType"))
	}
	return cmp.Or(validateBase64("userData", getString(p, "userData"), 64<<10), v.validateBootDiagnostics())
}

func (v *vmWrite) validateBootDiagnostics() error {
	if !hasValue(v.body, bootDiagnosticsURIPath) || v.isUpdate() && !v.hasChanged(bootDiagnosticsURIPath) {
		return nil
	}
	address, err := url.Parse(getString(v.body, bootDiagnosticsURIPath))
	if err != nil || !strings.Contains(address.Host, ".blob.") {
		return newInvalidValue("bootDiagnostics.storageUri")
	}
	name, _, _ := strings.Cut(address.Host, ".")
	switch account := v.server.claims[formatStorageClaim(name)]; {
	case account == nil:
		return newNotFound("StorageAccountNotFound", "Storage account '%s' not found. Ensure storage account is not "+
			"deleted and belongs to the same Azure location as the VM.", name)
	case account.getLocation() != v.getLocation():
		return newConflict("StorageAccountLocationMismatch",
			"The storage account '%s' is not in the location of the VM.", name)
	case hasPrefixFold(getString(account.body, "sku.name"), "Premium"):
		return newConflict("StorageAccountTypeNotSupported",
			"Storage account %s is of type %s which is not supported for boot diagnostics.", name,
			getString(account.body, "sku.name"))
	}
	return nil
}

// prepareIdentity adds the user identities that a request names, and removes those that it sets to null.
func (v *vmWrite) prepareIdentity() error {
	sent := getObject(v.sent, "identity")
	if sent == nil {
		return nil
	}
	identity := Object{"type": cmp.Or(getString(sent, "type"), getString(v.current, "identity.type"))}
	hasSystemAssigned, hasUserAssigned := strings.Contains(getString(identity, "type"), "System"),
		strings.Contains(getString(identity, "type"), "User")
	assigned, err := v.resolveUserIdentities(getObject(sent, "userAssignedIdentities"), hasUserAssigned)
	switch {
	case err != nil:
		return err
	case identity["type"] == "":
		return newMissingParameter("identity.type")
	case hasUserAssigned && len(assigned) == 0:
		return newBadRequest("MissingIdentityIds",
			"The identity ids must not be null or empty for 'UserAssigned' identity type.")
	case hasUserAssigned:
		identity["userAssignedIdentities"] = assigned
	}
	if hasSystemAssigned {
		identity["tenantId"] = Tenant
		identity["principalId"] = cmp.Or(getString(v.current, "identity.principalId"),
			deriveGUID(getString(v.body, "properties.vmId")+getString(v.current, "etag")))
	}
	setValue(v.body, "identity", selectValue[any](hasSystemAssigned || hasUserAssigned, identity, nil))
	return nil
}

func (v *vmWrite) resolveUserIdentities(sent Object, isAllowed bool) (Object, error) {
	assigned := Object{}
	if v.isPatch() || len(sent) == 0 {
		assigned = cloneObject(getObject(v.current, "identity.userAssignedIdentities"))
	}
	for id, value := range sent {
		deleteFold(assigned, id)
		switch {
		case value == nil:
			continue
		case !isAllowed:
			return nil, newBadRequest("InvalidIdentityType",
				"The identity ids are only supported for 'UserAssigned' identity type.")
		case !parseID(id).hasType(typeIdentity) ||
			v.server.findResource(id) == nil && getObject(v.current, "identity.userAssignedIdentities")[id] == nil:
			return nil, newBadRequest("FailedIdentityOperation",
				"Identity operation for resource '%s' failed: the identity '%s' was not found.", v.id, id)
		}
		if err := v.call.authorizeLinked(typeIdentity+"/assign/action", id); err != nil {
			return nil, err
		}
		assigned[id] = buildIdentityIDs(id)
	}
	return assigned, nil
}
