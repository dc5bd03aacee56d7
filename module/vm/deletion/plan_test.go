package deletion

import (
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/module/vm/scope"
	"azure_rm_vm/tests/plantest"
)

func TestPlanDeletesOnlySelectedResources(t *testing.T) {
	cloud := plantest.Cloud{
		"COMPUTE/virtualMachines/web": `properties: {instanceView: {},
			networkProfile: {networkInterfaces: [{id: NETWORK/networkInterfaces/web01}]},
			storageProfile: {dataDisks: [{lun: 0, deleteOption: Delete, managedDisk: {id: COMPUTE/disks/data}}]}}`,
		"COMPUTE/disks/data":              "{}",
		"NETWORK/networkInterfaces/web01": "tags: {ansible_vm_owner: rg/web}",
		"NETWORK/publicIPAddresses":       "[{name: copy, tags: {ansible_vm_owner: rg/web}}]",
		"NETWORK/publicIPAddresses/copy":  "tags: {ansible_vm_owner: rg/web}",
	}
	const detach, cascade = "update VM web: deleteOption of disk data Delete -> Detach", "delete VM web, and with it disk data"
	for task, expected := range map[string]plantest.Expectation{
		"{}":                    {Summaries: []string{cascade, "delete NIC web01"}},
		"remove_on_absent: all": {Summaries: []string{cascade, "delete NIC web01"}},
		"remove_on_absent: all_autocreated": {
			Summaries: []string{detach, "delete VM web", "delete NIC web01"}, Warning: "still billed",
		},
		"remove_on_absent: []": {
			Summaries: []string{detach, "delete VM web", "remove ansible_vm_owner from NIC web01"}, Warning: "still billed",
		},
	} {
		t.Run(task, func(t *testing.T) {
			expected.Assert(t, buildPlan(t, cloud, task))
		})
	}
}

// buildPlan returns the plan that deletes the VM web of cloud with the options task. peers are the other entries of its fleet.
func buildPlan(t *testing.T, cloud plantest.Cloud, task string, peers ...resource.Task) plan.Plan {
	t.Helper()
	parsed := newTask(t, "web", task)
	var fleet Fleet
	if len(peers) > 0 {
		fleet = NewFleet(append(peers, parsed))
	}
	return cloud.BuildPlan(t, parsed, func(p *resource.Planner) { Plan(scope.NewPlanner(p), fleet, Outcome{}) })
}

func newTask(t *testing.T, name, options string) resource.Task {
	t.Helper()
	task := plantest.NewTask(t, plantest.NewID(arm.VirtualMachine, name), []option.Option{RemoveOnAbsent}, options)
	task.Values["state"] = "absent"
	return task
}

func TestPlanDetachesPublicIPOnlyFromNICOfVM(t *testing.T) {
	const vm, untag = "properties: {instanceView: {}}", "remove ansible_vm_owner from public IP web01"
	for name, testCase := range map[string]struct {
		vm, tags string
		expected []string
	}{
		"moved to another NIC":      {vm: vm, expected: []string{"delete VM web", untag}},
		"moved, and the VM is gone": {expected: []string{untag}},
		"interrupted deletion": {
			tags:     ", ansible_vm_delete: 'rg/web:made'",
			expected: []string{"detach public IP web01 from NIC spare", "delete public IP web01"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := plantest.Cloud{
				"NETWORK/networkInterfaces/spare": "{}",
				"NETWORK/publicIPAddresses":       "[{name: web01, tags: {ansible_vm_owner: rg/web}}]",
				"NETWORK/publicIPAddresses/web01": "{tags: {ansible_vm_owner: rg/web" + testCase.tags + `},
					properties: {ipConfiguration: {id: NETWORK/networkInterfaces/spare/ipConfigurations/default}}}`,
			}
			if testCase.vm != "" {
				cloud["COMPUTE/virtualMachines/web"] = testCase.vm
			}
			plantest.Expectation{Summaries: testCase.expected}.Assert(t, buildPlan(t, cloud, "remove_on_absent: all"))
		})
	}
}

func TestPlanRejectsSharedDiskThatPeerRetains(t *testing.T) {
	cloud := plantest.Cloud{
		"COMPUTE/virtualMachines/web": `properties: {instanceView: {},
			storageProfile: {dataDisks: [{lun: 0, managedDisk: {id: COMPUTE/disks/quorum}}]}}`,
		"COMPUTE/disks/quorum": "managedByExtended: [COMPUTE/virtualMachines/web, COMPUTE/virtualMachines/db]",
	}
	built := buildPlan(t, cloud, "remove_on_absent: all", newTask(t, "db", "remove_on_absent: []"))
	plantest.Expectation{Error: "deletes disk quorum, but the entry for db"}.Assert(t, built)
}

func TestPlanRetainsNumberedDiskWithCopiedDeletionTag(t *testing.T) {
	const tags = "tags: {ansible_vm_delete: 'rg/web:os_disk'}"
	cloud := plantest.Cloud{"COMPUTE/disks": "[{name: web-20270108, " + tags + "}]", "COMPUTE/disks/web-20270108": tags}
	expected := plantest.Expectation{
		Summaries: []string{"remove ansible_vm_owner from disk web-20270108"},
		Warning:   "not attached",
	}
	expected.Assert(t, buildPlan(t, cloud, "remove_on_absent: all"))
}

func TestPlanNamesOtherDisksThatSuggestedSelectorsDelete(t *testing.T) {
	cloud := plantest.Cloud{
		"COMPUTE/virtualMachines/web": `properties: {instanceView: {statuses: [{code: OSState/generalized}]},
			storageProfile: {dataDisks: [{lun: 0, deleteOption: Delete, managedDisk: {id: COMPUTE/disks/scratch}},
				{lun: 1, deleteOption: Detach, managedDisk: {id: COMPUTE/disks/data}}]}}`,
		"COMPUTE/disks/scratch": "{}", "COMPUTE/disks/data": "{}",
	}
	expected := plantest.Expectation{
		Error:   "[virtual_storage]. That list also deletes disk data,",
		Warning: "still billed",
	}
	expected.Assert(t, buildPlan(t, cloud, "remove_on_absent: []"))
}
