package armsim

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	network "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v12"
)

func TestListIsPaged(t *testing.T) {
	f := newFixture(t, func(s *Settings) { s.PageSize, s.EmptyFirstPage = 2, true })
	for i := range 4 {
		requireValue(f.AddVM(VM{Group: "web", Name: fmt.Sprint("vm", i)}))
	}
	var sizes []int
	var last *compute.VirtualMachine
	for pager := f.vms.NewListAllPager(&compute.VirtualMachinesClientListAllOptions{StatusOnly: new("true")}); pager.More(); {
		page := requireValue(pager.NextPage(t.Context())).Value
		sizes = append(sizes, len(page))
		if len(page) > 0 {
			last = page[len(page)-1]
		}
	}
	assertEqual(t, "pages", fmt.Sprint(sizes), "[0 2 2 1]")
	assertEqual(t, "ID", *last.ID, VMID("WEB", "vm3"))
	assertEqual(t, "power", *last.Properties.InstanceView.Statuses[1].Code, "PowerState/running")
	assertEqual(t, "protocol", f.Requests()[0].Proto, "HTTP/2.0")
}

func TestNetworkPutReplacesAndIsConditional(t *testing.T) {
	f := newFixture(t)
	nic := requireValue(f.network.NewInterfacesClient().Get(t.Context(), "g", "vm01",
		&network.InterfacesClientGetOptions{Expand: new("ipConfigurations/publicIPAddress")}))
	assertEqual(t, "inlined address",
		*nic.Properties.IPConfigurations[0].Properties.PublicIPAddress.Properties.IPAddress, "198.18.0.1")
	assertEqual(
		t,
		"create only",
		f.sendRequest("PUT", testNIC, newNIC(), "If-None-Match", "*").code,
		"PreconditionFailed",
	)
	rendered := f.sendRequest("PUT", testNIC, newNIC(), "If-Match", *nic.Etag)
	assertEqual(t, "omitted security group", hasValue(rendered.body, "properties.networkSecurityGroup"), false)
	assertEqual(t, "released public IP", hasValue(requireValue(f.Get(testIP)), "properties.ipConfiguration"), false)
	assertEqual(t, "stale", f.sendRequest("PUT", testNIC, newNIC(), "If-Match", *nic.Etag).code, "PreconditionFailed")
}

func TestDualStackNICJoinsBackendPool(t *testing.T) {
	f := newFixture(t)
	balancer, subnet := ID("g", typeLoadBalancer, "lb"), SubnetID("g", "dual", "s")
	requireValue(f.Put(balancer,
		newObject("location", "eastus", "properties.backendAddressPools", []any{newObject("name", "web")})))
	requireValue(f.Put(NetworkID("g", "dual"),
		newObject("location", "eastus", "properties.addressSpace.addressPrefixes", []any{"10.1.0.0/16", "fd00::/48"})))
	requireValue(f.Put(subnet, newObject("properties.addressPrefixes", []any{"10.1.0.0/24", "fd00::/64"})))
	nic := requireValue(f.Put(NICID("g", "dual"), newObject("location", "eastus", configurationsPath, []any{
		newObject("name", "a", subnetPath, subnet, "properties.primary", true,
			"properties.loadBalancerBackendAddressPools", []any{newReference(balancer + "/backendAddressPools/web")}),
		newObject("name", "b", subnetPath, subnet, allocationPath, "static", addressPath, "10.1.0.4"),
		newObject("name", "c", subnetPath, subnet, versionPath, "IPv6"),
	})))
	for i, expected := range []string{"10.1.0.5", "10.1.0.4", "fd00::4"} {
		assertEqual(t, "address", getString(getObjects(nic, configurationsPath)[i], addressPath), expected)
	}
	pool := requireValue(f.network.NewLoadBalancerBackendAddressPoolsClient().Get(t.Context(), "g", "lb", "web", nil))
	assertEqual(t, "member", *pool.Properties.BackendIPConfigurations[0].ID, NICID("g", "dual")+"/ipConfigurations/a")
}

func TestNetworkOperationBlocksDependentWrites(t *testing.T) {
	f := newFixture(t)
	id := NetworkID("g", "vnet")
	f.Configure(func(s *Settings) { s.Timings[WriteNetwork] = Timing{Duration: time.Hour} })
	requireNoError(f.Begin("PUT", id, requireValue(f.Get(id))))
	assertEqual(t, "itself", f.sendRequest("PUT", id, requireValue(f.Get(id))).code, "AnotherOperationInProgress")
	assertEqual(t, "its child", f.sendRequest("PUT", id+"/subnets/b", Object{}).header.Get("Retry-After"), "12")
	assertEqual(t, "a NIC in it", getString(getObjects(f.sendRequest("PUT", NICID("g", "b"), newNIC()).body,
		"error.details")[0], "code"), "ReferencedResourceNotProvisioned")
	f.FinishOperations()
	assertEqual(t, "afterwards", f.sendRequest("PUT", NICID("g", "b"), newNIC()).status, http.StatusCreated)
}

func TestTagsAPIMergesDeletesAndReplaces(t *testing.T) {
	f := newFixture(t)
	for _, step := range []struct {
		operation string
		tags      Object
		expected  string
	}{
		{"Merge", Object{"ENV": "prod", "a": "1"}, "map[ENV:prod a:1]"},
		{"Delete", Object{"a": "2", "env": ""}, "map[a:1]"},
		{"Replace", Object{"b": ""}, "map[b:]"},
	} {
		before := getString(requireValue(f.Get(testVM)), "etag")
		response := f.sendRequest("PATCH", testVM+"/"+tagsSuffix,
			newObject("operation", step.operation, "properties.tags", step.tags))
		assertEqual(t, step.operation, fmt.Sprint(getObject(response.body, "properties.tags")), step.expected)
		assertEqual(t, "same ETag", getString(requireValue(f.Get(testVM)), "etag") == before, false)
	}
}

func TestFaultAffectsOnlyMatchingRequest(t *testing.T) {
	for name, c := range map[string]struct {
		fault  Fault
		status int
		broken bool
		acted  bool
	}{
		"reject":      {Fault{Status: 503}, 503, false, false},
		"drop before": {Fault{Kind: DropBefore}, 0, true, false},
		"drop after":  {Fault{Kind: DropAfter}, 0, true, true},
		"truncated":   {Fault{Kind: TruncateBody}, 200, true, true},
		"not JSON":    {Fault{Kind: NotJSON}, 200, false, true},
		"token":       {Fault{Kind: ExpireToken}, 401, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.fault.Method, c.fault.Path, c.fault.Nth = "PATCH", "/VM$", 2
			injection := f.Inject(c.fault)
			assertEqual(t, "first", f.sendRequest("PATCH", testVM, Object{}).status, http.StatusOK)
			second := f.sendRequest("PATCH", testVM, newObject("tags.a", "b"))
			assertEqual(t, "status, broken, acted", [3]any{second.status, second.err != nil,
				hasValue(requireValue(f.Get(testVM)), "tags.a")}, [3]any{c.status, c.broken, c.acted})
			assertEqual(t, "has a VM", hasValue(second.body, "id"), false)
			assertEqual(t, "third", f.sendRequest("PATCH", testVM, Object{}).status, http.StatusOK)
			assertEqual(t, "hits", injection.Hits(), 1)
		})
	}
}

func TestFailedOperationSetsProvisioningState(t *testing.T) {
	f := newFixture(t)
	f.Inject(Fault{Kind: FailOperation, Path: "/deallocate", Code: "Broken"})
	_, err := waitForPoller(f.vms.BeginDeallocate(t.Context(), "g", "vm", nil))
	assertEqual(t, "code", getSDKErrorCode(err), "Broken")
	assertEqual(t, "state", *f.readVM().Properties.ProvisioningState, "Failed")
	assertEqual(t, "power", f.GetVMState(testVM).Power, Running)
}

func TestHangEndsWhenServerCloses(t *testing.T) {
	f := newFixture(t)
	f.Inject(Fault{Kind: Hang})
	f.Before(func(Request) { go func() { _ = f.http.Close() }() })
	assertEqual(t, "answered", f.sendRequest("GET", testVM, nil).err == nil, false)
}

func TestHooksEditStateAndResponse(t *testing.T) {
	f := newFixture(t)
	remove := f.Before(func(Request) { requireValue(f.Patch(testVM, newObject("tags.by", "hook"))) })
	f.OnResponse(func(_ Request, response *Response) { deletePaths(response.Body.(Object), "properties.vmId") })
	vm := f.sendRequest("GET", testVM, nil).body
	remove()
	assertEqual(t, "edit before", getString(vm, "tags.by"), "hook")
	assertEqual(t, "dropped field", hasValue(vm, "properties.vmId"), false)
	f.sendRequest("PATCH", testVM, newObject("tags.by", "client"))
	assertEqual(t, "logged write", getString(f.Writes()[0].JSON(), "tags.by"), "client")
	assertEqual(t, "requests", len(f.Requests()), 2)
}

func TestCountRoundsCountsLongestChain(t *testing.T) {
	prefixRange := func(start, end int64) Request { return Request{Start: time.Unix(start, 0), End: time.Unix(end, 0)} }
	assertEqual(t, "rounds", CountRounds([]Request{prefixRange(1, 10), prefixRange(11, 20), prefixRange(12, 21),
		prefixRange(13, 40), prefixRange(22, 30)}), 3)
}

func TestThrottlingLimitsEachBucket(t *testing.T) {
	f := newFixture(t, func(s *Settings) { s.Throttle = true })
	for i := range 12 {
		remaining := f.sendRequest("POST", testVM+"/start", nil).header.Get("x-ms-ratelimit-remaining-resource")
		assertEqual(t, remaining,
			strings.HasPrefix(remaining, fmt.Sprintf("Microsoft.Compute/UpdateVMResource;%d,", 11-i)), true)
	}
	refused := f.sendRequest("POST", testVM+"/start", nil)
	assertEqual(t, "rejection", [3]any{refused.status, refused.code, refused.header.Get("Retry-After") != ""},
		[3]any{429, "OperationNotAllowed", true})
	assertEqual(t, "another bucket", f.sendRequest("POST", testVM+"/deallocate", nil).status, http.StatusAccepted)
}

func TestSDKRegistersProvider(t *testing.T) {
	f := newFixture(t)
	f.Configure(func(s *Settings) { s.Unregistered = []string{"Microsoft.Compute"} })
	unaided := requireValue(compute.NewVirtualMachinesClient(Subscription, f.newCredential(ClientID, ClientSecret),
		&arm.ClientOptions{ClientOptions: f.getClientOptions(), DisableRPRegistration: true}))
	_, err := unaided.BeginStart(t.Context(), "g", "vm", nil)
	assertEqual(t, "without registration", getSDKErrorCode(err), "MissingSubscriptionRegistration")
	requireValue(waitForPoller(f.vms.BeginStart(t.Context(), "g", "vm", nil)))
}

func TestInvalidURLsAreRejected(t *testing.T) {
	f := newFixture(t)
	for address, code := range map[string]string{
		testVM: "MissingApiVersionParameter",
		testDisk + "?api-version=" + computeVersion:                     "NoRegisteredProviderFound",
		VMID("g", "a%2Fb") + "?api-version=" + computeVersion:           "BadRequest",
		"/subscriptions/none/resourceGroups/g?api-version=2025-04-01":   "SubscriptionNotFound",
		ID("g", "Microsoft.Web/sites", "x") + "?api-version=2025-04-01": NoRoute,
	} {
		assertEqual(t, address, f.sendRequest("GET", f.URL+address, nil).code, code)
	}
	assertEqual(t, "unrouted", len(f.Unrouted()), 1)
}

func TestNewPropertiesAreKept(t *testing.T) {
	f := newFixture(t, func(s *Settings) { s.NewProperties = []string{"futureSetting"} })
	requireValue(f.Patch(testVM, newObject("properties.futureSetting.on", true)))
	requireNoError(f.resizeVM("Standard_D4s_v3"))
	assertEqual(t, "kept", getBool(requireValue(f.Get(testVM)), "properties.futureSetting.on"), true)
}

func TestDeleteGroupRemovesResources(t *testing.T) {
	f := newFixture(t)
	requireNoError(f.Delete(GroupID("G")))
	assertEqual(t, "resources", len(f.IDs()), 0)
	requireValue(f.AddVM(VM{Group: "g", Name: "vm"}))
}

func BenchmarkTenThousandVMs(b *testing.B) {
	s := New(b)
	start := time.Now()
	for i := range 10000 {
		requireValue(s.AddVM(VM{Group: "g", Name: fmt.Sprint("vm", i)}))
	}
	b.Log("seeded in", time.Since(start))
	for name, path := range map[string]string{"VM": VMID("g", "vm5000"), "page of VMs": strings.TrimSuffix(VMID("g",
		""), "/"), "page of NSGs": strings.TrimSuffix(NSGID("g", ""), "/")} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				requireValue(encodeBody(requireValue(s.Get(path))))
			}
		})
	}
}
