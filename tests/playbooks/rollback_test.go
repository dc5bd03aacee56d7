package playbooks

import (
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
)

func init() { playbookTests["change_with_rollback.yml"] = testChangeWithRollback }

func testChangeWithRollback(f fixture, playbook string) {
	const osDiskIDPath = "properties.storageProfile.osDisk.managedDisk.id"
	f.RequireNoError(f.AddVM(armsim.VM{Group: "demo", Name: "web1", Size: "Standard_B2s_v2",
		Body: armsim.Object{"zones": []any{"2"}}}))
	f.AddGuest(armsim.Guest{Scripts: []armsim.ScriptOutcome{{Contains: "broken", ExitCode: 1}}})
	originalID := f.RequireResource(demoVMID).GetString(osDiskIDPath)
	arguments := []string{playbook, "-e", "vm=web1 change_name=upgrade", "-e"}

	f.AssertEqual("writes in check mode",
		f.RequirePlaybookSuccess(append(arguments, "change_script=true", "--check")...).WriteCount, 0)
	f.RequirePlaybookSuccess(append(arguments, "change_script=true")...)
	f.AssertEqual("OS disk after a success", f.RequireResource(demoVMID).GetString(osDiskIDPath), originalID)

	run, err := f.RunPlaybook(append(arguments, "change_script=broken")...)
	assert.ErrorContains(f.t, err, "exit status")
	assert.Contains(f.t, run.Output, "web1 was rolled back")
	f.AssertEqual("snapshot count", len(f.listResourceNames("snapshots")), 1)
	restored := f.RequireResource(f.RequireResource(demoVMID).GetString(osDiskIDPath))
	snapshotID := restored.GetString("properties.creationData.sourceResourceId")
	f.AssertResourceFields(snapshotID, "properties.creationData.sourceResourceId: "+originalID)
	f.AssertResourceFields(originalID, "{managedBy: null, sku.name: "+restored.GetString("sku.name")+"}")
	f.AssertEqual("power", f.GetVMState(demoVMID).Power, armsim.Running)
}
