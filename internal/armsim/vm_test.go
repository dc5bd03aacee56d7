package armsim

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
)

func (f *fixture) readVM() compute.VirtualMachine {
	options := &compute.VirtualMachinesClientGetOptions{Expand: new(compute.InstanceViewTypesInstanceView)}
	return requireValue(f.vms.Get(f.t.Context(), "g", "vm", options)).VirtualMachine
}

func (f *fixture) updateVM(properties compute.VirtualMachineProperties) error {
	_, err := waitForPoller(f.vms.BeginUpdate(f.t.Context(), "g", "vm",
		compute.VirtualMachineUpdate{Properties: &properties}, nil))
	return err
}

func (f *fixture) resizeVM(size compute.VirtualMachineSizeTypes) error {
	return f.updateVM(compute.VirtualMachineProperties{HardwareProfile: &compute.HardwareProfile{VMSize: &size}})
}

func getSDKErrorCode(err error) string {
	if apiError, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return apiError.ErrorCode
	}
	return ""
}

func TestPatchReplacesArraysAndTags(t *testing.T) {
	f := newFixture(t)
	second := f.readVM().Properties.StorageProfile.DataDisks[1:]
	requireNoError(
		f.updateVM(compute.VirtualMachineProperties{StorageProfile: &compute.StorageProfile{DataDisks: second}}),
	)
	requireValue(waitForPoller(f.vms.BeginUpdate(t.Context(), "g", "vm",
		compute.VirtualMachineUpdate{Tags: map[string]*string{"team": new("a")}}, nil)))

	vm := f.readVM()
	assertEqual(t, "data disks", len(vm.Properties.StorageProfile.DataDisks), 1)
	assertEqual(t, "old tag", vm.Tags["env"], nil)
	assertEqual(t, "OS disk, which the patch did not name", *vm.Properties.StorageProfile.OSDisk.Name, "vm")
	disk := requireValue(f.compute.NewDisksClient().Get(t.Context(), "g", "vm-datadisk-0", nil))
	assertEqual(t, "state of the omitted disk", *disk.Properties.DiskState, compute.DiskStateUnattached)
	assertEqual(t, "tag copied at creation", *disk.Tags["env"], "test")
}

func TestPowerActionsIncrementETag(t *testing.T) {
	f := newFixture(t)
	before := f.readVM().Etag
	requireValue(waitForPoller(f.vms.BeginDeallocate(t.Context(), "g", "vm", nil)))

	vm := f.readVM()
	assertEqual(t, "power", *vm.Properties.InstanceView.Statuses[1].Code, "PowerState/deallocated")
	assertEqual(t, "disk size while deallocated", vm.Properties.StorageProfile.OSDisk.DiskSizeGB, nil)
	_, err := f.vms.BeginUpdate(t.Context(), "g", "vm", compute.VirtualMachineUpdate{},
		&compute.VirtualMachinesClientBeginUpdateOptions{IfMatch: before})
	assertEqual(t, "stale ETag", getSDKErrorCode(err), "PreconditionFailed")
	requireValue(waitForPoller(f.vms.BeginUpdate(t.Context(), "g", "vm", compute.VirtualMachineUpdate{},
		&compute.VirtualMachinesClientBeginUpdateOptions{IfMatch: vm.Etag})))
	requireValue(waitForPoller(f.vms.BeginStart(t.Context(), "g", "vm", nil)))
	requireValue(waitForPoller(f.vms.BeginRestart(t.Context(), "g", "vm", nil)))
	requireValue(waitForPoller(f.vms.BeginPowerOff(t.Context(), "g", "vm", nil)))
	requireValue(f.vms.Generalize(t.Context(), "g", "vm", nil))
	m := f.GetVMState(testVM)
	assertEqual(t, "VM state", [4]any{m.Power, m.Restarts, m.Deallocations, m.Generalized}, [4]any{Stopped, 1, 1, true})
}

func TestDeleteOptionCascades(t *testing.T) {
	f := newFixture(t)
	requireNoError(f.Edit(testNIC, func(nic Object) {
		setValue(findPrimaryConfiguration(nic), "properties.publicIPAddress.properties.deleteOption", "Delete")
	}))
	requireNoError(f.Edit(testVM, func(vm Object) {
		setValue(getObjects(vm, nicsPath)[0], "properties.deleteOption", "Delete")
		for _, disk := range listDiskEntries(vm)[:2] {
			disk["deleteOption"] = "Delete"
		}
	}))
	requireValue(waitForPoller(f.vms.BeginDelete(t.Context(), "g", "vm", nil)))
	expected := []string{DiskID("g", "vm-datadisk-1"), testNSG, NetworkID("g", "vnet")}
	assertEqual(t, "remaining resources", strings.Join(f.IDs(), " "), strings.Join(expected, " "))
	requireValue(waitForPoller(f.network.NewSecurityGroupsClient().BeginDelete(t.Context(), "g", "vm01", nil)))
	requireValue(waitForPoller(f.compute.NewDisksClient().BeginDelete(t.Context(), "g", "vm-datadisk-1", nil)))
	assertEqual(t, "left after deleting the rest", len(f.IDs()), 1)
}

func TestVMSentBackAsReadIsAccepted(t *testing.T) {
	f := newFixture(t)
	requireValue(waitForPoller(f.vms.BeginCreateOrUpdate(t.Context(), "g", "vm", f.readVM(), nil)))
	nics := f.network.NewInterfacesClient()
	nic := requireValue(nics.Get(t.Context(), "g", "vm01", nil)).Interface
	rendered := requireValue(waitForPoller(nics.BeginCreateOrUpdate(t.Context(), "g", "vm01", nic, nil)))
	assertEqual(t, "address", *rendered.Properties.IPConfigurations[0].Properties.PrivateIPAddress, "10.0.0.4")
	assertEqual(t, "restarts", f.GetVMState(testVM).Restarts, 0)
}

func TestResizeDependsOnHardwareAndCapacity(t *testing.T) {
	f := newFixture(t, func(s *Settings) { s.NoCapacity = []string{"Standard_D8s_v3"} })
	requireNoError(f.resizeVM("standard_d4s_v3"))
	assertEqual(t, "restarts", f.GetVMState(testVM).Restarts, 1)
	assertEqual(t, "other hardware", getSDKErrorCode(f.resizeVM("Standard_D2s_v5")), "OperationNotAllowed")
	offered := requireValue(f.vms.NewListAvailableSizesPager("g", "vm", nil).NextPage(t.Context())).Value
	assertEqual(t, "other hardware is offered", slices.ContainsFunc(offered,
		func(size *compute.VirtualMachineSize) bool { return *size.Name == "Standard_D2s_v5" }), false)

	assertEqual(t, "no capacity", getSDKErrorCode(f.resizeVM("Standard_D8s_v3")), "AllocationFailed")
	vm := f.readVM().Properties
	assertEqual(t, "shown size", *vm.HardwareProfile.VMSize, "Standard_D8s_v3")
	assertEqual(t, "status", *vm.InstanceView.Statuses[0].Code, "ProvisioningState/failed/AllocationFailed")
	assertEqual(t, "true size", f.GetVMState(testVM).Size, "Standard_D4s_v3")

	f.Configure(func(s *Settings) { s.NoCapacity = nil })
	requireValue(waitForPoller(f.vms.BeginReapply(t.Context(), "g", "vm", nil)))
	assertEqual(t, "size after reapply", f.GetVMState(testVM).Size, "Standard_D8s_v3")
	requireNoError(f.Post(testVM + "/deallocate"))
	requireNoError(f.resizeVM("Standard_D2s_v5"))
	assertEqual(t, "power after resizing a deallocated VM", f.GetVMState(testVM).Power, Deallocated)
}

func TestDiskResizeRequiresDiskAPI(t *testing.T) {
	f := newFixture(t)
	stale := f.readVM().Properties.StorageProfile.DataDisks
	update := compute.DiskUpdate{Properties: &compute.DiskUpdateProperties{DiskSizeGB: new(int32(64))}}
	grown := requireValue(waitForPoller(f.compute.NewDisksClient().BeginUpdate(t.Context(), "g", "vm-datadisk-0",
		update, nil)))
	assertEqual(t, "tier", *grown.Properties.Tier, "P6")
	assertEqual(t, "size in the VM", *f.readVM().Properties.StorageProfile.DataDisks[0].DiskSizeGB, 64)
	err := f.updateVM(compute.VirtualMachineProperties{StorageProfile: &compute.StorageProfile{DataDisks: stale}})
	assertEqual(t, "entries from before the growth", getSDKErrorCode(err), "ResizeDiskError")
}

func TestSecretsAreNeverReturned(t *testing.T) {
	f := newFixture(t)
	id := requireValue(f.AddVM(VM{Group: "g", Name: "b", Body: newObject(osProfilePath+".adminPassword", "S3cret!!",
		osProfilePath+".customData", "Y3VzdG9t", "properties.userData", "dXNlcg==")}))
	shown := string(requireValue(encodeBody(requireValue(f.Get(id)))))
	for _, secret := range []string{"S3cret!!", "Y3VzdG9t", "dXNlcg=="} {
		assertEqual(t, secret+" is shown", strings.Contains(shown, secret), false)
	}
	assertEqual(t, "expanded user data",
		getString(requireValue(f.Get(id+"?$expand=instanceView,userData")), "properties.userData"), "dXNlcg==")
	assertEqual(t, "stored password", f.GetVMState(id).AdminPassword, "S3cret!!")
}

func TestIdentityPatchAddsAndRemoves(t *testing.T) {
	f := newFixture(t)
	a, b := ID("g", typeIdentity, "a"), ID("g", typeIdentity, "b")
	for _, id := range []string{a, b} {
		requireValue(f.Put(id, newObject("location", "eastus")))
	}
	for _, step := range []struct {
		kind     string
		assigned Object
		expected int
	}{
		{"UserAssigned", Object{a: Object{}}, 1},
		{"SystemAssigned, UserAssigned", Object{b: Object{}}, 2},
		{"SystemAssigned, UserAssigned", Object{strings.ToUpper(a): nil}, 1},
		{"SystemAssigned", nil, 0},
	} {
		vm := requireValue(f.Patch(testVM,
			Object{"identity": Object{"type": step.kind, "userAssignedIdentities": step.assigned}}))
		assertEqual(t, "user identities", len(getObject(vm, "identity.userAssignedIdentities")), step.expected)
	}
	assertEqual(t, "identity after None",
		hasValue(requireValue(f.Patch(testVM, newObject("identity.type", "None"))), "identity"), false)
}

func TestFailedCreateReservesNIC(t *testing.T) {
	f := newFixture(t)
	f.Configure(func(s *Settings) { s.NoCapacity = []string{"Standard_B2s"} })
	_, err := f.AddVM(VM{Group: "g", Name: "b", Size: "Standard_B2s"})
	assertEqual(t, "create", GetErrorCode(err), "AllocationFailed")
	requireNoError(f.Delete(VMID("g", "b")))
	assertEqual(t, "NIC delete", GetErrorCode(f.Delete(NICID("g", "b01"))), "NicReservedForAnotherVm")
}

func TestActiveOperationBlocksWritesExceptDelete(t *testing.T) {
	f := newFixture(t)
	f.Configure(func(s *Settings) { s.Timings[UpdateVM] = Timing{Polls: 2, RetryAfter: []int{10, 35, 30}} })
	started := f.sendRequest("PATCH", testVM, newObject(dataDisksPath, []any{}))
	assertEqual(t, "detaching", getBool(getObjects(started.body, dataDisksPath)[0], "toBeDetached"), true)
	assertEqual(t, "first wait", started.header.Get("Retry-After"), "10")
	assertEqual(t, "overlapping write", f.sendRequest("POST", testVM+"/start", nil).code, "OperationNotAllowed")
	for _, expected := range []string{"InProgress35", "InProgress30", "Succeeded"} {
		poll := f.sendRequest("GET", started.header.Get("Azure-AsyncOperation"), nil)
		assertEqual(t, "poll", getString(poll.body, "status")+poll.header.Get("Retry-After"), expected)
	}
	assertEqual(t, "data disks at the end", len(getObjects(requireValue(f.Get(testVM)), dataDisksPath)), 0)

	started = f.sendRequest("PATCH", testVM, Object{})
	assertEqual(t, "delete preempts", f.sendRequest("DELETE", testVM, nil).status, http.StatusAccepted)
	assertEqual(t, "preempted operation",
		getString(f.sendRequest("GET", started.header.Get("Azure-AsyncOperation"), nil).body, "status"), "Canceled")
}

func TestEvictionFollowsPolicy(t *testing.T) {
	f := newFixture(t)
	for policy, power := range map[string]string{"Deallocate": Deallocated, "Delete": ""} {
		id := requireValue(f.AddVM(VM{Group: "g", Name: policy,
			Body: newObject("properties.priority", "Spot", "properties.evictionPolicy", policy)}))
		requireValue(f.vms.SimulateEviction(t.Context(), "g", policy, nil))
		assertEqual(t, policy, f.GetVMState(id).Power, power)
	}
}

func TestCreateResolvesEveryImageKind(t *testing.T) {
	f := newFixture(t)
	definition := ID("g", typeGallery, "gallery") + "/images/app"
	for i, c := range []struct{ image, field, reference, version string }{
		{ID("g", typeImage, "managed"), "id", "", ""},
		{definition, "id", "", "1.10.0"},
		{definition, "id", "/versions/1.9.0", "1.9.0"},
		{"/CommunityGalleries/c/Images/app", "communityGalleryImageId", "/Versions/latest", "1.10.0"},
		{"/SharedGalleries/s/Images/app", "sharedGalleryImageId", "/Versions/1.9.0", "1.9.0"},
	} {
		f.AddImage(Image{ID: c.image, Versions: []string{"1.9.0", "1.10.0"}, DataDisks: map[int]int{3: 10}})
		reference := Object{"publisher": nil, "offer": nil, "sku": nil, "version": nil, c.field: c.image + c.reference}
		vm := requireValue(f.Get(requireValue(f.AddVM(VM{Group: "g", Name: "from" + string(rune('a'+i)),
			Body: newObject(imagePath, reference)}))))
		assertEqual(t, c.image+" version", getString(vm, imagePath+".exactVersion"), c.version)
		assertEqual(t, c.image+" data disk", getInt(findByLUN(getObjects(vm, dataDisksPath), 3), "diskSizeGB"), 10)
	}
}

func TestCreateRequiresAcceptedTerms(t *testing.T) {
	f := newFixture(t)
	plan := Plan{"fortinet", "fortinet_fortigate-vm_v5", "fortinet_fg-vm_payg"}
	vm := VM{Group: "g", Name: "b", Body: newObject("plan", plan.toObject(), imagePath,
		Object{"publisher": plan.Publisher, "offer": plan.Product, "sku": plan.Name})}
	_, err := f.AddVM(vm)
	assertEqual(t, "before", GetErrorCode(err), "ResourcePurchaseValidationFailed")
	terms := "/subscriptions/" + Subscription + "/providers/Microsoft.MarketplaceOrdering/offerTypes/virtualmachine/publishers/fortinet/offers/" + plan.Product + "/plans/" + plan.Name + "/agreements/current"
	requireNoError(f.Edit(terms, func(body Object) { setValue(body, "properties.accepted", true) }))
	requireValue(f.AddVM(vm))
}
