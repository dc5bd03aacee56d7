package modules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	inventoryTask = `{_ansible_module_name: azure_rm_inventory, include_vm_resource_groups: ["*"]}`

	inventorySubscription = "44444444-4444-4444-4444-444444444444"
	inventoryScaleSet     = `{sku: {name: Standard_D2s_v5, capacity: 2}, properties: {orchestrationMode: Uniform,
		virtualMachineProfile: {networkProfile: {networkInterfaceConfigurations: [{name: nic, properties: {
			ipConfigurations: [{name: ip, properties: {publicIPAddressConfiguration: {name: public}}}]}}]}}}}`
)

// seedInventoryVMs creates count VMs in group, named after it.
func seedInventoryVMs(environment *harness.Environment, group string, count int) {
	for index := range count {
		environment.RequireNoError(
			environment.AddVM(armsim.VM{Group: group, Name: fmt.Sprintf("%s%02d", group, index)}),
		)
	}
}

// seedInventorySubscription adds the subscription "Production" with the VM remote in the group rg.
func seedInventorySubscription(environment *harness.Environment) {
	environment.RequireNoError(environment.Seed(armsim.Object{
		"id": strings.Replace(harness.ExpandID("vm/remote"), armsim.Subscription, inventorySubscription, 1),
	}))
	environment.Configure(func(s *armsim.Settings) {
		s.SubscriptionNames = map[string]string{inventorySubscription: "Production"}
	})
}

// restrictInventoryPrincipal lets the default principal read only scopes. Other subscription-wide lists get 403.
func restrictInventoryPrincipal(environment *harness.Environment, rejectsLists bool, scopes ...string) {
	principal := armsim.Principal{ClientID: armsim.ClientID, Secret: armsim.ClientSecret,
		RejectSubscriptionLists: rejectsLists}
	for _, scope := range scopes {
		principal.Grants = append(principal.Grants, armsim.Grant{Scope: scope, Actions: []string{"*/read"}})
	}
	environment.AddPrincipal(principal)
}

func TestInventoryRequestsFollowPages(t *testing.T) {
	environment := newEnvironment(t)
	seedInventoryVMs(environment, "a", 30)
	seedInventoryVMs(environment, "b", 30)
	environment.Configure(func(s *armsim.Settings) { s.PageSize = 20 })
	isSecondPage := func(r armsim.Request) bool { return r.Query.Has("$skiptoken") }
	verifyConcurrency := environment.RequireConcurrentRequests(4, isSecondPage)
	result := environment.RequireNoChange(inventoryTask)
	verifyConcurrency()
	environment.AssertMaxRequests(result, 4*3)
	assert.Equal(t, "power states", result.GetColumn("hosts", "powerstate"), slices.Repeat([]string{"running"}, 60))
	assert.Equal(t, "distinct addresses", len(slices.Compact(result.GetColumn("hosts", "public_ipv4_address.0"))), 60)
}

func TestInventoryFailsIfAnyPageIsUnreadable(t *testing.T) {
	environment := newEnvironment(t)
	seedInventoryVMs(environment, "rg", 12)
	environment.PutResource("vmss/pool", inventoryScaleSet)
	environment.Configure(func(s *armsim.Settings) { s.PageSize = 5 })
	for _, fault := range []armsim.Fault{
		{Path: "/virtualMachines$", Status: 400, When: func(r armsim.Request) bool { return r.Query.Has("$skiptoken") }},
		{Path: "/virtualMachines", Status: 403, When: func(r armsim.Request) bool {
			return r.Query.Has("statusOnly") || r.Query.Has("$expand")
		}},
		{Path: "Microsoft.Network/networkInterfaces", Status: 403},
		{Path: "Microsoft.Network/publicIPAddresses", Status: 404, Code: "InvalidResourceType"},
		{Path: "/pool/networkInterfaces", Status: 403},
	} {
		fault.Times = armsim.Always
		injection := environment.Inject(fault)
		result := environment.RequireFailure(inventoryTask, "include_vmss_resource_groups: [rg]")
		assert.Equal(t, "hosts with a fault on "+fault.Path, result.GetValue("hosts"), nil)
		injection.Remove()
	}
}

func TestInventoryWaitsForThrottling(t *testing.T) {
	environment := newEnvironment(t)
	seedInventoryVMs(environment, "rg", 2)
	environment.Inject(armsim.Fault{Path: "/subscriptions", Status: 429, RetryAfter: time.Millisecond, Times: 3})
	assert.ElementsMatch(
		t,
		"hosts",
		environment.RequireSuccess(inventoryTask).GetColumn("hosts", "name"),
		"rg00",
		"rg01",
	)
}

func TestInventoryOmitsVMDeletedDuringRun(t *testing.T) {
	for name, trigger := range map[string]string{"before its status": "statusOnly", "before its address": "/publicIP"} {
		t.Run(name, func(t *testing.T) {
			environment := newEnvironment(t)
			seedInventoryVMs(environment, "rg", 2)
			deleteVM := sync.OnceFunc(func() {
				for _, id := range []string{"vm/rg00", "nic/rg0001", "ip/rg0001"} {
					assert.Equal(t, "delete error", environment.Delete(harness.ExpandID(id)), nil)
				}
			})
			environment.Before(func(r armsim.Request) {
				if strings.Contains(r.Path+r.Query.Encode(), trigger) {
					deleteVM()
				}
			})
			assert.ElementsMatch(
				t,
				"hosts",
				environment.RequireSuccess(inventoryTask).GetColumn("hosts", "name"),
				"rg01",
			)
		})
	}
}

// visitObjects calls visit for every object in value.
func visitObjects(value any, visit func(armsim.Object)) {
	switch value := value.(type) {
	case armsim.Object:
		visit(value)
		for _, child := range value {
			visitObjects(child, visit)
		}
	case []any:
		for _, child := range value {
			visitObjects(child, visit)
		}
	}
}

func TestInventoryToleratesAnyMissingField(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: "rg", Name: "web", DataDisks: []int{32}}))
	environment.PutResource("vmss/pool", inventoryScaleSet)
	var mutex sync.Mutex
	fields, droppedField := map[string]bool{}, ""
	environment.OnResponse(func(r armsim.Request, response *armsim.Response) {
		mutex.Lock()
		defer mutex.Unlock()
		if r.SignIn {
			return
		}
		visitObjects(response.Body, func(object armsim.Object) {
			delete(object, droppedField)
			for field := range object {
				fields[field] = true
			}
		})
	})
	const task = "{include_vm_resource_groups: [rg], include_vmss_resource_groups: [rg]}"
	environment.RequireSuccess(inventoryTask, task)
	delete(fields, "value")
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		mutex.Lock()
		droppedField = field
		mutex.Unlock()
		assert.Equal(
			t,
			"hosts without "+field,
			len(environment.RequireSuccess(inventoryTask, task).GetObjects("hosts")),
			3,
		)
	}
}

func TestInventoryReadsPowerStateThatListOmits(t *testing.T) {
	environment := newEnvironment(t)
	seedInventoryVMs(environment, "rg", 12)
	environment.OnResponse(func(r armsim.Request, response *armsim.Response) {
		if r.Query.Has("statusOnly") {
			visitObjects(
				response.Body.(armsim.Object)["value"].([]any)[0],
				func(o armsim.Object) { delete(o, "statuses") },
			)
		}
	})
	result := environment.RequireSuccess(inventoryTask)
	assert.Equal(t, "power states", result.GetColumn("hosts", "powerstate"), slices.Repeat([]string{"running"}, 12))
}

func TestInventorySelectsSubscriptions(t *testing.T) {
	environment := newEnvironment(t)
	seedInventoryVMs(environment, "a", 1)
	seedInventorySubscription(environment)
	environment.Variables = append(environment.Variables, "AZURE_SUBSCRIPTION_ID=")
	environment.Configure(func(s *armsim.Settings) { s.PageSize = 1 })
	for task, expected := range map[string][]string{
		`subscriptions: ["*", Production]`:                             {armsim.Subscription, inventorySubscription},
		`subscriptions: [production]`:                                  {inventorySubscription},
		`subscriptions: [` + armsim.Subscription + `]`:                 {armsim.Subscription},
		`{subscriptions: ["*"], include_vm_resource_groups: [RG, rg]}`: {inventorySubscription},
		`{subscriptions: ["*"], include_vm_resource_groups: [a]}`:      {armsim.Subscription},
	} {
		assert.ElementsMatch(t, task,
			environment.RequireSuccess(inventoryTask, task).GetColumn("hosts", "subscription_id"), expected...)
	}
	environment.RequireConcurrentRequests(2,
		func(r armsim.Request) bool { return strings.HasSuffix(r.Path, "/virtualMachines") })
	environment.RequireSuccess(inventoryTask, `subscriptions: ["*"]`)
}

func TestInventoryRejectsInvalidScope(t *testing.T) {
	environment := newEnvironment(t)
	seedInventorySubscription(environment)
	environment.RequireValidationError(`no subscription is named "Prod"`, inventoryTask, "subscriptions: [Prod]")
	environment.RequireValidationError("SubscriptionNotFound", inventoryTask,
		"subscriptions: [55555555-4444-4444-4444-444444444444]")
	environment.RequireValidationError("subscriptions", inventoryTask, "subscriptions: []")
	environment.RequireValidationError("include_vm_resource_groups", inventoryTask, "include_vm_resource_groups: [a/b]")
	environment.Configure(func(s *armsim.Settings) { s.SubscriptionNames[armsim.Subscription] = "Production" })
	environment.RequireValidationError("are all named", inventoryTask, "subscriptions: [Production]")
}

func TestInventoryWorksWithGroupRoles(t *testing.T) {
	environment := newEnvironment(t)
	seedInventoryVMs(environment, "a", 12)
	seedInventoryVMs(environment, "b", 1)
	expected := environment.RequireSuccess(inventoryTask).GetObjects("hosts")[:12]
	for _, rejectsLists := range []bool{false, true} {
		restrictInventoryPrincipal(environment, rejectsLists, armsim.GroupID("a"))
		actual := environment.RequireSuccess(inventoryTask).GetObjects("hosts")
		for index := range actual {
			// A read by name also returns these.
			delete(actual[index], "os_name")
			delete(actual[index], "os_version")
		}
		assert.Equal(t, fmt.Sprint("hosts with rejected lists: ", rejectsLists), actual, expected)
	}
	environment.AssertContains(environment.RequireFailure(inventoryTask, "include_vm_resource_groups: [a, b]"),
		"msg", "AuthorizationFailed")
}

func TestInventorySkipsUnreadableSubscriptionOnlyForWildcard(t *testing.T) {
	environment := newEnvironment(t)
	seedInventoryVMs(environment, "a", 1)
	seedInventorySubscription(environment)
	environment.Inject(armsim.Fault{Path: inventorySubscription, Status: 403, Code: "AuthorizationFailed",
		Times: armsim.Always})
	result := environment.RequireSuccess(inventoryTask, `subscriptions: ["*"]`)
	assert.ElementsMatch(t, "hosts", result.GetColumn("hosts", "name"), "a00")
	environment.AssertWarning(result, inventorySubscription+" was skipped")
	environment.AssertWarning(environment.RequireSuccess(inventoryTask,
		`{subscriptions: ["*"], include_vm_resource_groups: [a]}`),
		"a was skipped in 1")
	environment.RequireFailure(inventoryTask, "subscriptions: [Production]")
}

func TestInventoryRegistersNoProvider(t *testing.T) {
	environment := newEnvironment(t)
	environment.Inject(armsim.Fault{Path: "/virtualMachines", Status: 409, Code: "MissingSubscriptionRegistration"})
	environment.AssertFields(environment.RequireNoChange(inventoryTask).JSON, "hosts: []")
}

func TestInventoryListsUniformScaleSetMembers(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("vmss/pool", inventoryScaleSet)
	environment.PutResource("vmss/flexible", "{}")
	result := environment.RequireSuccess(inventoryTask,
		`{include_vm_resource_groups: [], include_vmss_resource_groups: ["*"]}`)
	environment.AssertMaxRequests(result, 1+3)
	environment.AssertFields(result.JSON, `{hosts.1.name: pool_1, hosts.1.vmss.name: pool, hosts.1.powerstate: running,
		hosts.1.private_ipv4_addresses: [10.1.0.5], hosts.1.public_ipv4_address: [198.18.0.5], hosts.2: null}`)
}
