package scenarios

import (
	"os"
	"path/filepath"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestUnknownModuleNameSendsNoRequest(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	result := f.RequireValidationError(
		"not a module",
		harness.Absent,
		"{_ansible_module_name: azure_rm_storageaccount, name: web}",
	)
	f.AssertEqual("requests", len(result.Requests), 0)
}

func TestBlankValuesDoNotWidenTask(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	for _, filter := range []string{`tags: ""`, "tags: null", `tags: [""]`, `name: ""`, "name: null", `resource_group: " "`} {
		f.RequireValidationError("empty", harness.Info, filter)
	}
	for _, fleet := range []string{
		`""`, "null", `[""]`, `[{name: web, resource_group: ""}]`, "[{name: null}]", `[{name: web, subscription_id: ""}]`,
		`[{name: web, state: ""}]`,
	} {
		f.RequireValidationError("empty", harness.Absent, "vms: "+fleet)
	}
	f.RequireValidationError(`"cost" is null`, "tags: {cost: null}")
}

func TestPasswordUnderMisspelledOverrideIsHidden(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	const password = "hunter2x"
	for _, key := range []string{"adminPasword", "admin_password", "adminPassowrd", "password", "rootPwd"} {
		logPath := filepath.Join(t.TempDir(), "wire.log")
		for _, mode := range []string{harness.Check, "{log_mode: file, log_path: " + logPath + "}"} {
			result := f.RunTask("arm_overrides: {properties: {osProfil: {"+key+": "+password+"}}}", harness.Diff, mode)
			assert.NotContains(t, result.Stdout, password)
		}
		log, err := os.ReadFile(logPath)
		assert.RequireNoError(t, err)
		assert.Contains(t, string(log), "osProfil")
		assert.NotContains(t, string(log), password)
	}
}

func TestOverridesRejectReadOnlyPaths(t *testing.T) {
	f := newFixture(t)
	for _, overrides := range []string{
		"resources: [{name: a}]", "properties: {vmId: a}", "properties: {provisioningState: Failed}", "identity: {principalId: a}",
	} {
		f.RequireValidationError("read-only", "arm_overrides: {"+overrides+"}")
	}
	f.RequireValidationError("read-only", "network_interfaces: [{arm_overrides: {properties: {macAddress: a}}}]")
}

func TestActionsListStepsWithEqualSummaries(t *testing.T) {
	f := newFixture(t)
	f.RequireNoError(f.AddGroup("net", "eastus"))
	result := f.RequireConvergence(harness.Linux,
		"network_interfaces: [{name: nic, dns_servers: []}, {name: nic, resource_group: net, dns_servers: []}]")
	f.AssertEqual("actions", result.GetStrings("actions"),
		[]string{"create virtual network vnet-eastus", "create NIC nic", "create NIC nic", "create VM web"})
}

func TestTagThatPolicyRestoresIsNoChange(t *testing.T) {
	f := newFixture(t, func(settings *armsim.Settings) {
		settings.TagPolicies = []armsim.TagPolicy{{Effect: armsim.AppendTag, Name: "cost", Value: "1"}}
	})
	f.RequireSuccess(harness.Linux, "tags: {env: prod}")
	result := f.RequireSuccess("{tags: {env: prod}, append_tags: false}")
	f.AssertFields(result.JSON, `{changed: false, actions: [], state.tags: {env: prod, cost: "1"}}`)
	f.AssertWarning(result, "cost", "policy")
}

func TestMissingDependencyIsReadAgain(t *testing.T) {
	for name, testCase := range map[string]struct {
		fault armsim.Fault
		task  string
	}{
		"group": {armsim.Fault{Path: "virtualMachines/db$", Code: "ResourceGroupNotFound"}, "name: db"},
		"disk":  {armsim.Fault{Path: "disks/data$", Code: "ResourceNotFound"}, "data_disks: [{lun: 0, managed_disk_id: data}]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.putDisk("disk/data")
			f.Variables = append(f.Variables, "AZURE_RM_VM_CONSISTENCY_TIMEOUT=30")
			testCase.fault.Method, testCase.fault.Status = "GET", 404
			fault := f.Inject(testCase.fault)
			f.RequireSuccess(harness.Linux, testCase.task)
			f.AssertEqual("injected responses", fault.Hits(), 1)
		})
	}
}

func TestCheckModePredictsTaskOnVMOfEarlierTask(t *testing.T) {
	f := newFixture(t)
	result := f.RequireSuccess("{resource_group: new, started: false, tags: {env: prod}}", harness.Check)
	f.AssertFields(
		result.JSON,
		"{changed: true, powerstate_change: poweroff, state.power_state: stopped, state.tags: {env: prod}}",
	)
	f.AssertContains(result, "state.id", "/resourceGroups/new/", "/web")
	f.AssertEqual("warning count", len(result.GetStrings("warnings")), 1)
}
