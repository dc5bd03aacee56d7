package faults

import (
	"reflect"
	"slices"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// grantActions limits the principal of later tasks to actions on scope.
func grantActions(environment *harness.Environment, scope string, actions ...string) {
	environment.AddPrincipal(armsim.Principal{ClientID: armsim.ClientID, Secret: armsim.ClientSecret,
		Grants: []armsim.Grant{{Scope: scope, Actions: actions}}})
}

const (
	vms            = "Microsoft.Compute/virtualMachines/"
	disks          = "Microsoft.Compute/disks/"
	nics           = "Microsoft.Network/networkInterfaces/"
	publicIPs      = "Microsoft.Network/publicIPAddresses/"
	securityGroups = "Microsoft.Network/networkSecurityGroups/"
	networks       = "Microsoft.Network/virtualNetworks/"
	writeTags      = "Microsoft.Resources/tags/write"
	readGroup      = "Microsoft.Resources/subscriptions/resourceGroups/read"
)

var (
	groupID             = armsim.GroupID(harness.Group)
	readNetworkActions  = []string{vms + "read", nics + "read", publicIPs + "read", securityGroups + "read"}
	readAttachedActions = append([]string{disks + "read"}, readNetworkActions...)
)

// A role is the minimal set of permissions for one kind of task, as listed in docs/reliability.md.
type role struct {
	name string
	// setupTask, if set, creates the VM.
	setupTask, task []any
	scope           string
	actions         []string
}

var (
	plainTask = []any{harness.Linux}
	roles     = []role{
		{"start", []any{harness.Linux, "allocated: false"}, []any{"started: true"}, vmID,
			[]string{vms + "read", vms + "start/action"}},
		{"stop", plainTask, []any{"started: false"}, vmID, []string{vms + "read", vms + "powerOff/action"}},
		{"deallocate", plainTask, []any{"allocated: false"}, vmID, []string{vms + "read", vms + "deallocate/action"}},
		{"restart", plainTask, []any{"restarted: true"}, vmID, []string{vms + "read", vms + "restart/action"}},
		{
			"tag the VM",
			plainTask,
			[]any{"{tags: {a: b}, propagate_tags: false}"},
			vmID,
			[]string{vms + "read", writeTags},
		},
		{"tag attached resources", createTask, []any{"tags: {a: b}"}, groupID,
			append([]string{writeTags}, readAttachedActions...)},
		{"resize", plainTask, []any{liveResizeTask}, vmID, []string{vms + "read", vms + "write"}},
		{"resize with deallocation", plainTask, []any{deallocatingResizeTask}, vmID, []string{
			vms + "read", vms + "write", vms + "vmSizes/read", vms + "deallocate/action", vms + "start/action",
		}},
		{"create", nil, createTask, groupID, append([]string{
			readGroup,
			vms + "write",
			nics + "write",
			nics + "join/action",
			publicIPs + "write",
			publicIPs + "join/action",
			securityGroups + "write",
			securityGroups + "join/action",
			networks + "read",
			networks + "write",
			networks + "subnets/join/action",
		}, readNetworkActions...)},
		{"delete", createTask, []any{harness.Absent}, groupID, append([]string{
			writeTags, vms + "delete", nics + "delete", publicIPs + "delete", securityGroups + "delete",
		}, readAttachedActions...)},
		{"delete all", createTask, []any{harness.Absent, "remove_on_absent: [all]"}, groupID, append([]string{
			writeTags,
			vms + "delete",
			disks + "delete",
			nics + "delete",
			publicIPs + "delete",
			securityGroups + "delete",
		}, readAttachedActions...)},
		{"info", plainTask, []any{harness.Info}, groupID, []string{vms + "read"}},
		{"check a create", nil, append([]any{harness.Check}, createTask...), groupID,
			append([]string{readGroup, networks + "read"}, readNetworkActions...)},
		{"check a delete", createTask, []any{harness.Check, harness.Absent}, groupID, readAttachedActions},
	}
)

// runTask runs the role's task with only actions permitted, or with all permissions if actions is nil. It returns the
// result and the values to compare: messages, listed VMs and the final state.
func (r role) runTask(t *testing.T, actions ...string) (harness.Result, []any) {
	environment := harness.NewEnvironment(t)
	if r.setupTask != nil {
		environment.RequireSuccess(r.setupTask...)
	}
	if actions != nil {
		grantActions(environment, r.scope, actions...)
	}
	result := environment.RunTask(r.task...)
	return result, []any{result.GetValue("msg"), result.GetValue("warnings"), result.GetValue("actions"),
		getSortedColumn(result.JSON, "vms", "name"), captureCloudState(environment)}
}

func TestDocumentedPermissionsAreMinimal(t *testing.T) {
	t.Parallel()
	for _, r := range roles {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			unrestricted, expected := r.runTask(t)
			result, actual := r.runTask(t, r.actions...)
			assert.Equal(t, "failed", result.Failed(), false)
			assert.Equal(t, "outcome, compared with that under all permissions", actual, expected)

			for i, action := range r.actions {
				// An unrelated action keeps the list non-empty, because an empty list grants all permissions.
				result, actual := r.runTask(t,
					slices.Concat(r.actions[:i], r.actions[i+1:], []string{"Microsoft.Support/*"})...)
				if reflect.DeepEqual(actual, expected) {
					t.Errorf("%s is not needed", action)
				} else if !result.Failed() && result.GetString("warnings") == unrestricted.GetString("warnings") {
					t.Errorf("without %s the outcome differs, and neither fails nor warns: %s", action,
						result.GetString("actions"))
				}
			}
		})
	}
}

func TestForbiddenResourceFieldsAreNull(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	grantActions(environment, vmID, vms+"read", vms+"deallocate/action")
	result := environment.RequireConvergence("allocated: false")
	for _, path := range []string{"private_ip_address", "public_ip_address", "network_interfaces.0.subnet",
		"os_disk.disk_size_gb"} {
		assert.Equal(t, path, result.GetValue("state."+path), nil)
	}
	assert.Equal(t, "power", result.GetString("state.power_state"), "deallocated")
	assert.Equal(t, "the NIC", result.GetString("state.network_interfaces.0.id"), nicID)
}

func TestInfoReturnsAddressesOnlyWithReadPermission(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	grantActions(environment, groupID, vms+"read")
	assert.Equal(t, "the address", environment.RequireSuccess(harness.Info).GetValue("vms.0.public_ip_address"), nil)
	grantActions(environment, groupID, vms+"read", nics+"read", publicIPs+"read")
	assert.Equal(t, "the address", environment.RequireSuccess(harness.Info).GetString("vms.0.public_ip_address"),
		environment.RequireResource(ipID).GetString("properties.ipAddress"))
}

func TestDeleteFailsOnForbiddenVM(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t)
	grantActions(environment, armsim.GroupID("another"), "*")
	environment.RequireValidationError("AuthorizationFailed", harness.Absent)
}
