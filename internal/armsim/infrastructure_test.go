package armsim

import (
	"net/http"
	"testing"

	"go.yaml.in/yaml/v3"
)

var (
	testNetwork  = NetworkID("g", "vnet")
	testBalancer = ID("g", typeLoadBalancer, "lb")
)

// parseYAMLBody returns the object in source, with IDs that start at /resourceGroups/ qualified.
func parseYAMLBody(source string) Object {
	var body Object
	requireNoError(yaml.Unmarshal([]byte(source), &body))
	return qualifyIDs(body).(Object)
}

func (w *fixture) assertPutRejected(code, id string, body Object) {
	w.t.Helper()
	w.assertRejected(code, func() error {
		_, err := w.Put(id, body)
		return err
	})
}

func TestGroupDeletionBlocksWritesAndFailsOnExternalReferrer(t *testing.T) {
	w := newFixture(t, func(s *Settings) { s.Timings = map[Operation]Timing{DeleteGroup: {Polls: 1}} })
	requireNoError(w.AddGroup("other", ""))
	requireValue(w.Put(NICID("other", "nic"), newNIC()))
	assertEqual(t, "external NIC", GetErrorCode(w.Delete(GroupID("g"))), "ResourceGroupDeletionBlocked")

	requireNoError(w.Begin(http.MethodDelete, GroupID("other"), nil))
	assertEqual(t, "state", getString(requireValue(w.Get(GroupID("other"))), groupStatePath), "Deleting")
	w.assertPutRejected("ResourceGroupBeingDeleted", GroupID("other"), newObject("location", "eastus"))
	w.assertPutRejected("ResourceGroupBeingDeleted", NSGID("other", "nsg"), newObject("location", "eastus"))
	w.FinishOperations()
	requireNoError(w.Delete(GroupID("g")))
	assertEqual(t, "resource count", len(w.IDs()), 0)
}

func TestNetworkPutRetainsOmittedSubnetsByAPIVersion(t *testing.T) {
	w := newFixture(t)
	body := parseYAMLBody(`{location: eastus, properties: {addressSpace: {addressPrefixes: [10.0.0.0/16]}}}`)
	assertEqual(t, "subnet count", len(getObjects(requireValue(w.Put(testNetwork, body)), subnetsPath)), 1)
	w.assertPutRejected("InUseSubnetCannotBeDeleted", testNetwork+"?api-version=2023-06-01", body)
}

func TestSubnetValidation(t *testing.T) {
	w := newFixture(t)
	for _, c := range []struct{ code, name, properties string }{
		{"NetcfgInvalidSubnet", "new", `{addressPrefix: 10.0.200.0/30}`},
		{"NetcfgInvalidSubnet", "new", `{addressPrefix: 10.0.200.0/24, addressPrefixes: [10.0.201.0/24]}`},
		{"InvalidResourceReference", "new", `{addressPrefix: 10.0.200.0/24,
		  routeTable: {id: /resourceGroups/g/providers/Microsoft.Network/routeTables/missing}}`},
		{"SharingScopeRequiresPrivateSubnet", "new", `{addressPrefix: 10.0.200.0/24, sharingScope: Tenant}`},
		{"InUseSubnetCannotBeUpdated", "default", `{addressPrefix: 10.0.0.0/18}`},
		{"DelegationChangeNotAllowedForSubnetInUse", "default", `{addressPrefix: 10.0.0.0/17,
		  delegations: [{name: web, properties: {serviceName: Microsoft.Web/serverFarms}}]}`},
	} {
		w.assertPutRejected(c.code, SubnetID("g", "vnet", c.name), Object{"properties": parseYAMLBody(c.properties)})
	}
}

func TestSubnetSharesNetworkETagAndReportsUsage(t *testing.T) {
	w := newFixture(t)
	id, body := SubnetID("g", "vnet", "new"), newObject("properties.addressPrefix", "10.0.200.0/24")
	staleETag := getString(requireValue(w.Get(testNetwork)), "etag")
	assertEqual(t, "If-Match on a missing subnet", w.sendRequest("PUT", id, body, "If-Match", staleETag).status, 412)
	assertEqual(t, "create", w.sendRequest("PUT", id, body, "If-None-Match", "*").status, 201)
	assertEqual(t, "stale If-Match", w.sendRequest("PUT", id, body, "If-Match", staleETag).status, 412)

	usage := requireValue(
		w.network.NewVirtualNetworksClient().NewListUsagePager("g", "vnet", nil).NextPage(t.Context()),
	)
	assertEqual(t, "used addresses", *usage.Value[0].CurrentValue, 1)
	assertEqual(t, "usable addresses", *usage.Value[1].Limit, 251)
	requireValue(waitForPoller(w.network.NewSubnetsClient().BeginDelete(t.Context(), "g", "vnet", "new", nil)))
}

func TestAvailabilitySetIsSynchronousAndFixed(t *testing.T) {
	w := newFixture(t)
	id := ID("g", typeAvailabilitySet, "set")
	created := w.sendRequest("PUT", id, newObject("location", "eastus"))
	assertEqual(t, "status", created.status, http.StatusOK)
	assertEqual(t, "provisioning state", hasValue(created.body, "properties.provisioningState"), false)
	assertEqual(t, "SKU", getString(created.body, "sku.name"), "Classic")
	_, err := w.AddVM(VM{Group: "g", Name: "member", Body: newObject("properties.availabilitySet.id", id)})
	assertEqual(t, "managed disk in a Classic set", GetErrorCode(err), "OperationNotAllowed")

	requireValue(w.Patch(id, newObject("sku.name", "Aligned")))
	w.assertPutRejected("OperationNotAllowed", id, newObject("location", "eastus", "sku.name", "Classic"))
	w.assertPutRejected("PropertyChangeNotAllowed", id, newObject("location", "eastus", faultDomainCountPath, 2))
	w.assertPutRejected("InvalidParameter", id, newObject("location", "eastus", updateDomainCountPath, 21))
}

// newBalancer returns a public load balancer; rule and outboundRule are merged into its two rules' properties.
func newBalancer(rule, outboundRule Object) Object {
	newChild := func(name string, properties Object) Object { return Object{"name": name, "properties": properties} }
	pool := newReference(testBalancer + "/backendAddressPools/pool")
	return Object{"location": "eastus", "properties": Object{
		"frontendIPConfigurations": []any{
			newChild("in", newObject("publicIPAddress.id", PublicIPID("g", "in"))),
			newChild("out", newObject("publicIPPrefix.id", ID("g", typePrefix, "out"))),
		},
		"backendAddressPools": []any{newChild("pool", nil)},
		"loadBalancingRules": []any{newChild("http", mergePatch(newObject("protocol", "Tcp", "frontendPort", 80,
			"frontendIPConfiguration.id", testBalancer+"/frontendIPConfigurations/in", "backendAddressPool", pool),
			rule))},
		"outboundRules": []any{newChild("out", mergePatch(newObject("protocol", "All", "backendAddressPool", pool,
			"frontendIPConfigurations", []any{newReference(testBalancer + "/frontendIPConfigurations/out")}),
			outboundRule))},
	}}
}

func TestLoadBalancerValidatesRulesAndReleasesNICs(t *testing.T) {
	w := newFixture(t)
	requireValue(w.Put(PublicIPID("g", "in"), newObject("location", "eastus")))
	requireValue(w.Put(ID("g", typePrefix, "out"), newObject("location", "eastus")))
	frontends := testBalancer + "/frontendIPConfigurations/"
	for code, body := range map[string]Object{
		"InvalidResourceReference": newBalancer(newObject("probe.id", testBalancer+"/probes/missing"), nil),
		"PortValueIsOutOfRange":    newBalancer(newObject("frontendPort", 0), nil),
		"FrontendIPConfigurationWithPublicIpPrefixOnlySupportsOutboundRules": newBalancer(
			newObject("frontendIPConfiguration.id", frontends+"out"), nil),
		"LoadBalancingRuleMustDisableSNATSinceSameFrontendIPConfigurationIsReferencedByOutboundRule": newBalancer(
			nil, newObject("frontendIPConfigurations", []any{newReference(frontends + "in")})),
		"AllocatedOutboundPortsMustBeMultipleOfEight": newBalancer(nil, newObject("allocatedOutboundPorts", 100)),
	} {
		w.assertPutRejected(code, testBalancer, body)
	}
	pool := getObjects(requireValue(w.Put(testBalancer, newBalancer(nil, nil))), poolsPath)[0]
	assertEqual(t, "outbound rules of the pool", len(getObjects(pool, "properties.outboundRules")), 1)
	assertEqual(t, "prefix in use", GetErrorCode(w.Delete(ID("g", typePrefix, "out"))),
		"InUsePublicIpPrefixCannotBeDeleted")

	const membershipPath = "properties.loadBalancerBackendAddressPools"
	requireValue(w.Put(NICID("g", "member"), newNIC(membershipPath, []any{pool})))
	requireNoError(w.Delete(testBalancer))
	nic := requireValue(w.Get(NICID("g", "member")))
	assertEqual(t, "membership", hasValue(getObjects(nic, configurationsPath)[0], membershipPath), false)
}

func TestInternalFrontendHoldsSubnetAddress(t *testing.T) {
	w := newFixture(t)
	frontend := newObject("name", "in", subnetPath, SubnetID("g", "vnet", "default"))
	body := requireValue(w.Put(testBalancer, newObject("location", "eastus", frontendsPath, []any{frontend})))
	assertEqual(t, "address", getString(getObjects(body, frontendsPath)[0], addressPath), "10.0.0.5")
	w.assertPutRejected("PrivateIPAddressInUse", NICID("g", "nic"),
		newNIC(allocationPath, "Static", addressPath, "10.0.0.5"))
}
