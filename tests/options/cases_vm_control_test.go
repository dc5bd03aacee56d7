package options_test

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const threeVMs = "{name: null, vms: [{name: a}, {name: b}, {name: c}]}"

func (f *fixture) assertExistence(id string, expected bool) {
	f.t.Helper()
	if _, err := f.Get(expandIDs(id)); (err == nil) != expected {
		f.t.Errorf("%s: expected existence %t, got error %v", id, expected, err)
	}
}

// newPowerTest returns a test in which task takes a running VM to the state power.
func newPowerTest(task, change, power string, deallocations int) func(*fixture) {
	return func(f *fixture) {
		f.RequireSuccess(harness.Linux)
		f.AssertFields(f.RequireConvergence(task).JSON, "powerstate_change: "+change)
		f.AssertPowerHistory(power, 0, deallocations)
	}
}

var controlCases = []optionCase{
	{option: "resource_group", run: func(f *fixture) {
		f.RequireConvergence(harness.Linux, "resource_group: shared")
		f.assertExistence("$shared/Compute/virtualMachines/web", true)
		f.assertExistence(webID, false)
	}},
	{option: "name", run: func(f *fixture) {
		f.RequireConvergence(harness.Linux, "name: db")
		f.assertField(fieldLocation{"$rg/Compute/virtualMachines/db", "properties.osProfile.computerName"}, `"db"`)
		f.RequireNoChange(f.mergeTasks("name: $rg/Compute/virtualMachines/db"))
	}},
	{option: "state", run: func(f *fixture) {
		f.RequireSuccess(harness.Linux, "state: present")
		f.assertExistence(webID, true)
		f.RequireConvergence(harness.Linux, "state: absent")
		f.assertExistence(webID, false)
	}},
	{option: "remove_on_absent", run: func(f *fixture) {
		f.RequireSuccess(harness.Linux, oneDisk)
		f.RequireConvergence(harness.Absent, "remove_on_absent: [virtual_storage]")
		f.assertExistence("$rg/Compute/disks/web-datadisk-0", false)
		f.assertExistence("$rg/Network/networkInterfaces/web01", true)
	}},
	{option: "accept_terms", run: func(f *fixture) {
		f.RequireValidationError("accept_terms", f.mergeTasks(harness.Linux, fortigate))
		f.RequireConvergence(f.mergeTasks(harness.Linux, fortigate, "accept_terms: true"))
		f.assertField(getVMField("plan.name"), `"fortinet_fg-vm_payg"`)
	}},
	{option: "append_tags", baseTask: "tags: {env: test, team: web}", updateTask: "tags: {env: test}",
		field: getVMField("tags"), onUpdate: assertLiveUpdate,
		initial: valuePair{"true", `{"env": "test", "team": "web"}`},
		updated: valuePair{"false", `{"env": "test", "team": null}`}},
	{
		option:   "propagate_tags",
		baseTask: "tags: {env: test}",
		field:    getNICField("tags.env"),
		onUpdate: assertLiveUpdate,
		initial:  valuePair{"false", "null"},
		updated:  valuePair{"true", `"test"`},
	},

	{option: "started", run: func(f *fixture) {
		newPowerTest("started: false", "poweroff", armsim.Stopped, 0)(f)
		f.AssertFields(f.RequireConvergence("started: true").JSON, "powerstate_change: poweron")
		f.AssertPowerHistory(armsim.Running, 0, 0)
	}},
	{option: "allocated", run: func(f *fixture) {
		newPowerTest("allocated: false", "deallocated", armsim.Deallocated, 1)(f)
		f.RequireNoChange("allocated: true")
	}},
	{option: "generalized", run: func(f *fixture) {
		newPowerTest("generalized: true", "generalized", armsim.Stopped, 0)(f)
		if !f.GetVMState(webID).Generalized {
			f.t.Error("the VM is not generalized")
		}
	}},
	{option: "restarted", run: func(f *fixture) {
		f.RequireSuccess(harness.Linux, "restarted: false")
		f.AssertFields(f.RequireSuccess("restarted: true", harness.Check).JSON, "powerstate_change: restarted")
		f.AssertPowerHistory(armsim.Running, 0, 0)
		f.AssertFields(f.RequireSuccess("restarted: true").JSON, "powerstate_change: restarted")
		f.AssertPowerHistory(armsim.Running, 1, 0)
	}},
	{option: "force", run: func(f *fixture) {
		for force, skipsShutdown := range map[string]bool{"force: true": true, "force: false": false} {
			f.RequireSuccess(harness.Linux, "started: true")
			if writes := f.RequireSuccess("started: false", force).ListWrites(); len(writes) != 1 ||
				(writes[0].Query.Get("skipShutdown") == "true") != skipsShutdown {
				f.t.Errorf("%s: writes %v", force, writes)
			}
		}
	}},
	{option: "allow_deallocate", run: func(f *fixture) {
		const threeChanges = "{vm_size: Standard_D2s_v5, os_disk_size_gb: 64, subnet_name: back}"
		f.RequireSuccess(harness.Linux)
		f.RequireValidationError("allow_deallocate", threeChanges, "allow_deallocate: false")
		f.RequireConvergence(threeChanges, allowDeallocate)
		f.AssertPowerHistory(armsim.Running, 0, 1)
	}},
	{option: "specialized_image", run: func(f *fixture) {
		const imageID = "/SharedGalleries/g/Images/app"
		f.AddImage(armsim.Image{ID: imageID, Specialized: true})
		f.RequireValidationError("is generalized", harness.Linux, "specialized_image: true")
		f.RequireConvergence("{vm_size: Standard_D2s_v5, specialized_image: true, image: " + imageID + "}")
		f.AssertResourceFields(webID, "properties.osProfile: null")
	}},
	{option: "allow_reimage", run: func(f *fixture) {
		f.RequireSuccess(harness.Linux, "ephemeral_os_disk: true")
		f.RequireValidationError("allow_reimage", "vm_size: Standard_D4s_v3", allowDeallocate)
		f.RequireConvergence("vm_size: Standard_D4s_v3", "allow_reimage: true")
		if reimageCount := f.GetVMState(webID).Reimages; reimageCount != 1 {
			f.t.Errorf("expected 1 reimage, got %d", reimageCount)
		}
	}},
	{option: "operation_timeout", run: func(f *fixture) {
		f.RequireSuccess(harness.Linux)
		f.Configure(func(settings *armsim.Settings) {
			settings.Timings = map[armsim.Operation]armsim.Timing{armsim.PowerOffVM: {Duration: time.Hour}}
		})
		f.assertMessage(f.RunTask("started: false", "operation_timeout: 1").GetString("msg"), "operation_timeout")
	}},

	{option: "vms", run: func(f *fixture) {
		f.RequireConvergence(
			harness.Linux,
			"{name: null, tags: {tier: web}, vms: [{name: web, tags: {canary: yes}}, {name: db, vm_size: Standard_B2s}]}",
		)
		f.assertField(getVMField("tags"), `{"tier": "web", "canary": "yes"}`)
		f.assertField(fieldLocation{"$rg/Compute/virtualMachines/db", "properties.hardwareProfile.vmSize"},
			`"Standard_B2s"`)
	}},
	{option: "max_parallel", run: func(f *fixture) {
		var order []string
		for _, write := range f.RequireSuccess(harness.Linux, threeVMs, "max_parallel: 1").ListWrites() {
			order = append(order, strings.TrimSuffix(write.Path[strings.LastIndex(write.Path, "/")+1:], "01"))
		}
		if vmNames := slices.Compact(slices.Clone(order)); len(vmNames) != 3 {
			f.t.Errorf("expected consecutive writes for each VM, got %v", order)
		}
	}},
	{option: "max_failures", run: func(f *fixture) {
		f.RequireSuccess(harness.Linux, threeVMs)
		f.Inject(armsim.Fault{Method: http.MethodPatch, Status: http.StatusBadRequest, Times: armsim.Always})
		if writes := f.RunTask(threeVMs, "vm_size: Standard_D4s_v3", "max_failures: 2").ListWrites(); len(writes) != 2 {
			f.t.Errorf("expected two resize attempts, got %v", writes)
		}
	}},
}
