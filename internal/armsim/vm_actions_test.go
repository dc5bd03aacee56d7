package armsim

import (
	"net/http"
	"testing"
)

func TestExtensionFailureLeavesVMRunning(t *testing.T) {
	f := newFixture(t)
	requireNoError(f.Post(testVM + "/deallocate"))
	f.Inject(Fault{Kind: FailExtension, Path: "/start"})
	_, err := waitForPoller(f.vms.BeginStart(t.Context(), "g", "vm", nil))
	assertEqual(t, "code", getSDKErrorCode(err), "VMExtensionProvisioningError")
	statuses := f.readVM().Properties.InstanceView.Statuses
	assertEqual(t, "provisioning", *statuses[0].Code, "ProvisioningState/failed/VMExtensionProvisioningError")
	assertEqual(t, "power", *statuses[1].Code, "PowerState/running")
}

func TestStalledVMAcceptsOnlyDeallocateAndDelete(t *testing.T) {
	f := newFixture(t)
	requireNoError(f.StallVM(testVM))
	assertEqual(t, "state", *f.readVM().Properties.ProvisioningState, "Updating")
	f.assertRejected("OperationNotAllowed", func() error { return f.resizeVM("Standard_D4s_v3") })
	f.assertRejected("OperationNotAllowed", func() error { return f.Post(testVM + "/restart") })
	requireValue(waitForPoller(f.vms.BeginDeallocate(t.Context(), "g", "vm", nil)))
	assertEqual(t, "state after deallocation", *f.readVM().Properties.ProvisioningState, "Succeeded")
	assertEqual(t, "power", f.GetVMState(testVM).Power, Deallocated)

	requireNoError(f.StallVM(testVM))
	assertEqual(t, "delete", f.sendRequest("DELETE", testVM, nil).status, http.StatusAccepted)
	assertEqual(t, "power after deletion", f.GetVMState(testVM).Power, "")
}
