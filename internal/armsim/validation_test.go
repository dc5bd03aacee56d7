package armsim

import (
	"strings"
	"testing"

	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"github.com/google/go-cmp/cmp"
)

// newNIC returns a NIC whose one IP configuration has the given paths and values.
func newNIC(pairs ...any) Object {
	configuration := mergePatch(newObject("name", "default", subnetPath, SubnetID("g", "vnet", "default")),
		newObject(pairs...))
	return newObject("location", "eastus", configurationsPath, []any{configuration})
}

func newNSG(pairs ...any) Object {
	rule := Object{
		"priority":                 100,
		"direction":                "Inbound",
		"access":                   "Allow",
		"protocol":                 "Tcp",
		"sourceAddressPrefix":      "*",
		"sourcePortRange":          "*",
		"destinationAddressPrefix": "*",
		"destinationPortRange":     "22",
	}
	second := mergePatch(mergePatch(cloneObject(rule), Object{"priority": 101}), newObject(pairs...))
	return newObject("location", "eastus", rulesPath,
		[]any{Object{"name": "a", "properties": rule}, Object{"name": "b", "properties": second}})
}

// newFixtureWithDependencies returns a fixture with one resource of each type that a VM can reference.
func newFixtureWithDependencies(t *testing.T) *fixture {
	f := newFixture(t)
	requireValue(f.Put(NICID("g", "spare"), newNIC()))
	for _, resourceType := range []string{typeAvailabilitySet, typeProximityGroup, typeHostGroup, typeCapacityGroup,
		typeScaleSet} {
		requireValue(f.Put(ID("g", resourceType, "near"), newObject("location", "eastus")))
		requireValue(f.Put(ID("g", resourceType, "far"), newObject("location", "westus")))
	}
	return f
}

// assertRejected asserts that request fails with code and changes nothing.
func (f *fixture) assertRejected(code string, request func() error) {
	f.t.Helper()
	before := f.Snapshot()
	if err := request(); getSDKErrorCode(err) != code && GetErrorCode(err) != code {
		f.t.Errorf("got %v, expected %s", err, code)
	}
	if diff := cmp.Diff(before, f.Snapshot()); diff != "" {
		f.t.Errorf("%s changed stored resources:\n%s", code, diff)
	}
}

func decodeModel[T any, P interface {
	*T
	UnmarshalJSON([]byte) error
}](body Object) (value T) {
	requireNoError(P(&value).UnmarshalJSON(requireValue(encodeBody(body))))
	return value
}

func (f *fixture) patchVM(body Object) error {
	_, err := waitForPoller(f.vms.BeginUpdate(f.t.Context(), "g", "vm", decodeModel[compute.VirtualMachineUpdate](body),
		nil))
	return err
}

func newDataDisk(lun int, pairs ...any) Object {
	return mergePatch(newObject("lun", lun, "createOption", "Empty", "diskSizeGB", 8), newObject(pairs...))
}

type rejectionCase struct {
	code string
	body Object
}

func TestCreateRejectsInvalidVM(t *testing.T) {
	f := newFixtureWithDependencies(t)
	set := ID("g", typeAvailabilitySet, "near")
	for name, c := range map[string]rejectionCase{
		"unknown size":   {"InvalidParameter", newObject(sizePath, "Standard_Z9")},
		"unknown region": {"LocationNotAvailableForResourceType", newObject("location", "mars")},
		"unknown image":  {"PlatformImageNotFound", newObject(imagePath+".version", "1.2.3")},
		"needless plan":  {"VMMarketplaceInvalidInput", newObject("plan.name", "x")},
		"banned user":    {"InvalidParameter", newObject(osProfilePath+".adminUsername", "root")},
		"weak password":  {"InvalidParameter", newObject(osProfilePath+".adminPassword", "password")},
		"no login":       {"InvalidParameter", newObject(linuxPath+".ssh.publicKeys", []any{})},
		"bad key": {"InvalidParameter", newObject(linuxPath+".ssh.publicKeys",
			[]any{newObject("path", "/home/azureuser/.ssh/authorized_keys", "keyData", "ssh-rsa x")})},
		"bad host name":       {"InvalidParameter", newObject(osProfilePath+".computerName", "a_b")},
		"custom data as text": {"InvalidParameter", newObject(osProfilePath+".customData", "#cloud-config")},
		"unknown choice":      {"InvalidParameter", newObject(osDiskPath+".caching", "Sometimes")},
		"OS disk below image": {"OperationNotAllowed", newObject(osDiskPath+".diskSizeGB", 10)},
		"disk name taken":     {"ConflictingUserInput", newObject(osDiskPath+".name", "vm")},
		"unmanaged disk": {"OperationNotAllowed",
			newObject(osDiskPath+".vhd.uri", "https://a.blob.core.windows.net/v/a.vhd")},
		"another VM's disk": {"ConflictingUserInput",
			newObject(dataDisksPath, []any{newDataDisk(0, "createOption", "Attach", entryDiskIDPath, testData)})},
		"LUN twice": {"InvalidParameter", newObject(dataDisksPath, []any{newDataDisk(0), newDataDisk(0)})},
		"too many disks": {"OperationNotAllowed",
			newObject(sizePath, "Standard_B1s", dataDisksPath, []any{newDataDisk(0), newDataDisk(1), newDataDisk(2)})},
		"Ultra not enabled": {"InvalidParameter",
			newObject(dataDisksPath, []any{newDataDisk(0, entrySKUPath, "UltraSSD_LRS")})},
		"cached large disk": {"InvalidParameter",
			newObject(dataDisksPath, []any{newDataDisk(0, "diskSizeGB", 4096, "caching", "ReadOnly")})},
		"another VM's NIC": {"NicInUse", newObject(nicsPath, []any{newReference(testNIC)})},
		"missing NIC":      {"NotFound", newObject(nicsPath, []any{newReference(NICID("g", "none"))})},
		"set in another region": {"InvalidResourceReference",
			newObject("properties.availabilitySet.id", ID("g", typeAvailabilitySet, "far"))},
		"zone and set": {"BadRequest", newObject("zones", []any{"1"}, "properties.availabilitySet.id", set)},
		"Spot in a set": {"OperationNotAllowed",
			newObject("properties.priority", "Spot", "properties.availabilitySet.id", set)},
		"eviction without Spot": {"InvalidParameter", newObject("properties.evictionPolicy", "Delete")},
		"UEFI without its type": {"BadRequest", newObject(uefiPath+".vTpmEnabled", true)},
		"Windows license":       {"InvalidParameter", newObject("properties.licenseType", "Windows_Server")},
		"NVMe on an older size": {"InvalidParameter", newObject(controllerPath, "NVMe")},
		"missing identity": {"FailedIdentityOperation", newObject("identity",
			Object{"type": "UserAssigned", "userAssignedIdentities": Object{ID("g", typeIdentity, "x"): Object{}}})},
		"missing boot log store": {"StorageAccountNotFound",
			newObject(bootDiagnosticsURIPath, "https://none.blob.core.windows.net/")},
		"bad tag name":   {"InvalidTagNameCharacters", newObject("tags.a/b", "c")},
		"long tag value": {"InvalidTagValueLength", newObject("tags.a", strings.Repeat("x", 257))},
	} {
		t.Run(name, func(t *testing.T) {
			f.t = t
			body := VM{Group: "g", Name: "new",
				Body: mergePatch(newObject("location", "eastus"), c.body)}.buildBody(newReference(NICID("g", "spare")))
			f.assertRejected(c.code, func() error {
				_, err := f.vms.BeginCreateOrUpdate(
					t.Context(),
					"g",
					"new",
					decodeModel[compute.VirtualMachine](body),
					nil,
				)
				return err
			})
		})
	}
}

func TestUpdateRejectsImmutableProperties(t *testing.T) {
	f := newFixtureWithDependencies(t)
	requireNoError(f.Post(testVM + "/deallocate"))
	for path, value := range map[string]any{
		"zones": []any{"1"}, "plan.name": "x", imagePath + ".sku": "other", osDiskPath + ".name": "other",
		osDiskPath + ".createOption":    "Attach",
		osProfilePath + ".computerName": "other", osProfilePath + ".adminUsername": "other",
		osProfilePath + ".customData": "eA==",
		linuxPath + ".ssh.publicKeys": []any{}, linuxPath + ".provisionVMAgent": false, "properties.priority": "Spot",
		"properties.availabilitySet.id": ID("g", typeAvailabilitySet, "near"), "properties.platformFaultDomain": 1,
	} {
		t.Run(path, func(t *testing.T) {
			f.t = t
			f.assertRejected("PropertyChangeNotAllowed", func() error { return f.patchVM(newObject(path, value)) })
		})
	}
}

func TestUpdateRequiresDeallocation(t *testing.T) {
	twoNICs := []any{newObject("id", testNIC, "properties.primary", true), newReference(NICID("g", "spare"))}
	for name, c := range map[string]rejectionCase{
		"host encryption": {"OperationNotAllowed", newObject("properties.securityProfile.encryptionAtHost", true)},
		"Ultra":           {"OperationNotAllowed", newObject(ultraPath, true)},
		"Trusted Launch":  {"OperationNotAllowed", newObject(securityPath, "TrustedLaunch")},
		"proximity": {"OperationNotAllowed",
			newObject("properties.proximityPlacementGroup.id", ID("g", typeProximityGroup, "near"))},
		"capacity": {"OperationNotAllowed", newObject(capacityPath+".id", ID("g", typeCapacityGroup, "near"))},
		"host group": {"PropertyChangeNotAllowed",
			newObject("properties.hostGroup.id", ID("g", typeHostGroup, "near"))},
		"second NIC": {"CannotAddOrRemoveNetworkInterfacesFromARunningVirtualMachine", newObject(nicsPath, twoNICs)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixtureWithDependencies(t)
			requireNoError(f.Post(testVM + "/powerOff"))
			f.assertRejected(c.code, func() error { return f.patchVM(c.body) })
			requireNoError(f.Post(testVM + "/deallocate"))
			requireNoError(f.patchVM(c.body))
		})
	}
}

func TestHibernationRequiresDeallocationAndDiskSupport(t *testing.T) {
	f := newFixture(t)
	requireNoError(f.Post(testVM + "/deallocate"))
	requireNoError(f.resizeVM("Standard_D2s_v5"))
	requireNoError(f.Post(testVM + "/start"))
	enable := func() error { return f.patchVM(newObject(hibernatePath, true)) }
	prepareDisk := func() error {
		_, err := f.Patch(testDisk, newObject(diskHibernationPath, true))
		return err
	}
	f.assertRejected("OperationNotAllowed", prepareDisk)
	requireNoError(f.Post(testVM + "/deallocate"))
	f.assertRejected("OperationNotAllowed", enable)
	requireNoError(prepareDisk())
	requireNoError(f.Post(testVM + "/start"))
	f.assertRejected("OperationNotAllowed", enable)
	requireNoError(f.Post(testVM + "/deallocate"))
	requireNoError(enable())
}

func TestRunningVMAcceptsMutableProperties(t *testing.T) {
	f := newFixtureWithDependencies(t)
	for path, value := range map[string]any{
		"properties.licenseType": "UBUNTU_PRO", "properties.userData": "eA==", "properties.extensionsTimeBudget": "PT1H30M",
		"properties.diagnosticsProfile.bootDiagnostics.enabled":                           true,
		linuxPath + ".patchSettings.patchMode":                                            "AutomaticByPlatform",
		"properties.scheduledEventsProfile.terminateNotificationProfile.notBeforeTimeout": "PT5M",
		osProfilePath + ".allowExtensionOperations":                                       false,
		osDiskPath + ".deleteOption":                                                      "Delete",
		scaleSetPath + ".id":                                                              ID("g", typeScaleSet, "near"),
	} {
		requireNoError(f.patchVM(newObject(path, value)))
		assertEqual(t, path, getValue(requireValue(f.Get(testVM+"?$expand=userData")), path), value)
	}
	requireNoError(f.patchVM(newObject(scaleSetPath, Object{})))
	assertEqual(t, "scale set after {}", hasValue(requireValue(f.Get(testVM)), scaleSetPath), false)
	assertEqual(t, "restarts", f.GetVMState(testVM).Restarts, 0)
}

func TestOSDiskSwapUpdatesManagedBy(t *testing.T) {
	f := newFixture(t)
	spare := DiskID("g", "spare")
	requireValue(f.Put(spare, newObject("location", "eastus", "properties.creationData",
		newObject("createOption", "Copy", "sourceResourceId", testDisk))))
	requireNoError(f.patchVM(newObject(osDiskPath, newObject("name", "spare", entryDiskIDPath, spare))))
	assertEqual(t, "new disk's managedBy", getString(requireValue(f.Get(spare)), "managedBy"), testVM)
	assertEqual(t, "old disk's managedBy", getString(requireValue(f.Get(testDisk)), "managedBy"), "")
}

func TestAttachedResourcesRejectInvalidRequests(t *testing.T) {
	f := newFixtureWithDependencies(t)
	local := requireValue(f.AddVM(VM{Group: "g", Name: "local",
		Body: newObject(osDiskPath+".diffDiskSettings.option", "Local")}))
	requireValue(f.Put(PublicIPID("g", "named"), newObject("location", "eastus", labelPath, "taken")))
	nic, ip := NICID("g", "new"), PublicIPID("g", "new")
	static := func(address string) Object { return newNIC(allocationPath, "Static", addressPath, address) }
	for _, c := range []struct {
		code, method, path string
		body               Object
	}{
		{"NicInUse", "DELETE", testNIC, nil},
		{"PublicIPAddressCannotBeDeleted", "DELETE", testIP, nil},
		{"InUseNetworkSecurityGroupCannotBeDeleted", "DELETE", testNSG, nil},
		{"InUseSubnetCannotBeDeleted", "DELETE", NetworkID("g", "vnet"), nil},
		{"InUseSubnetCannotBeDeleted", "DELETE", SubnetID("g", "vnet", "default"), nil},
		{"OperationNotAllowed", "DELETE", testData, nil},
		{"OperationNotAllowed", "POST", local + "/deallocate", nil},
		{"ResourceNotFound", "GET", DiskID("g", "local"), nil},
		{"OperationNotAllowed", "POST", testVM + "/generalize", nil},
		{"BadRequest", "PATCH", testVM, newObject("properties.futureSetting", 1)},
		{"InvalidResourceLocation", "PUT", testVM, newObject("location", "westus")},
		{"ResizeDiskError", "PATCH", testVM, newObject(osDiskPath+".diskSizeGB", 64)},
		{"OperationNotAllowed", "PATCH", testVM, newObject(osDiskPath+"."+entrySKUPath, "Standard_LRS")},
		{"Conflict", "PATCH", testDisk, newObject(diskSizePath, 64)},
		{"BadRequest", "PATCH", testData, newObject(diskSizePath, 1)},
		{"InvalidResizeForLargeDisks", "PATCH", testData, newObject(diskSizePath, 5000)},
		{"OperationNotAllowed", "PATCH", testData, newObject("sku.name", "Standard_LRS")},
		{"InvalidParameter", "PATCH", testData, newObject(iopsPath, 9000)},
		{"InvalidResourceName", "PUT", NICID("g", "-x"), newNIC()},
		{"PrivateIPAddressInUse", "PUT", nic, static("10.0.0.4")},
		{"PrivateIPAddressInReservedRange", "PUT", nic, static("10.0.0.3")},
		{"PrivateIPAddressNotInSubnet", "PUT", nic, static("10.9.0.9")},
		{"PublicIPAddressInUse", "PUT", nic, newNIC(publicIPPath, testIP)},
		{"InvalidResourceReference", "PUT", nic, mergePatch(newNIC(), newObject("location", "westus"))},
		{"IpConfigDeleteNotSupported", "PUT", testNIC, newNIC("name", "renamed")},
		{"CannotEnableAcceleratedNetworkingOnRunningVm", "PUT", testNIC,
			mergePatch(newNIC(), newObject("properties.enableAcceleratedNetworking", true))},
		{"IPv4BasicSkuPublicIpCountLimitReached", "PUT", ip, newObject("location", "eastus", "sku.name", "Basic")},
		{"StandardSkuPublicIPAddressesMustBeStatic", "PUT", ip,
			newObject("location", "eastus", publicMethodPath, "Dynamic")},
		{"DnsRecordInUse", "PUT", ip, newObject("location", "eastus", labelPath, "taken")},
		{"ResourceAvailabilityZonesCannotBeModified", "PUT", testIP, newObject("location", "eastus", "zones", []any{"1"})},
		{"SecurityRuleConflict", "PUT", testNSG, newNSG("priority", 100)},
		{"SecurityRuleInvalidPriority", "PUT", testNSG, newNSG("priority", 99)},
		{"SecurityRuleInvalidPortRange", "PUT", testNSG, newNSG("destinationPortRange", "90-80")},
		{"SecurityRuleParameterContainsUnsupportedValue", "PUT", testNSG,
			newNSG("sourceAddressPrefixes", []any{"10.0.0.0/8"})},
		{"SecurityRuleParameterContainsUnsupportedValue", "PUT", testNSG,
			newNSG("sourceAddressPrefix", "", "sourceAddressPrefixes", []any{"Internet"})},
		{"NetcfgSubnetRangesOverlap", "PUT", SubnetID("g", "vnet", "b"),
			newObject("properties.addressPrefix", "10.0.1.0/24")},
		{"NetcfgSubnetRangeOutsideVnet", "PUT", SubnetID("g", "vnet", "b"),
			newObject("properties.addressPrefix", "10.1.0.0/24")},
	} {
		t.Run(c.code, func(t *testing.T) {
			f.t = t
			f.assertRejected(c.code, func() error { return &Error{Code: f.sendRequest(c.method, c.path, c.body).code} })
		})
	}
}

func TestSettingsRejectResize(t *testing.T) {
	for code, change := range map[string]func(*Settings){
		"OperationNotAllowed":       func(s *Settings) { s.CoreQuota = 3 },
		"SkuNotAvailable":           func(s *Settings) { s.RestrictedSizes = []string{"Standard_D4s_v3"} },
		"ScopeLocked":               func(s *Settings) { s.Locks[GroupID("G")] = ReadOnly },
		"RequestDisallowedByPolicy": func(s *Settings) { s.Policy = func(string, Object) string { return "sizes" } },
	} {
		f := newFixture(t)
		f.Configure(change)
		f.assertRejected(code, func() error { return f.resizeVM("Standard_D4s_v3") })
	}
}
