package scenarios

import (
	"net/netip"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const (
	defaultResources = "vm/web disk/web nic/web01 ip/web01 nsg/web01"
	ipConfigPath     = "properties.ipConfigurations.0.properties"
	osDiskPath       = "properties.storageProfile.osDisk"
	dataDisksPath    = "properties.storageProfile.dataDisks"
	nicsPath         = "properties.networkProfile.networkInterfaces"
)

func TestCreateUsesDefaultNamesAndCurrentSKUs(t *testing.T) {
	f := newFixture(t)
	result := f.RequireConvergence(harness.Linux,
		"{boot_diagnostics: {enabled: true}, data_disks: [{lun: 5, disk_size_gb: 8}, {lun: 2, disk_size_gb: 16}]}")
	f.AssertNoWarnings(result)
	f.AssertResourceSet(defaultResources + " disk/web-datadisk-5 disk/web-datadisk-2 vnet/vnet-eastus")
	f.AssertResourceFields("disk/web-datadisk-2", "properties.diskSizeGB: 16")
	f.AssertResourceFields("vm/web", `{properties.diagnosticsProfile.bootDiagnostics: {enabled: true},
		properties.storageProfile.imageReference.version: latest}`)
	f.AssertResourceFields("ip/web01", "{sku.name: Standard, properties.publicIPAllocationMethod: Static}")
	f.AssertResourceFields("nic/web01",
		"{properties.networkSecurityGroup.id: <nsg/web01>, "+ipConfigPath+".publicIPAddress.id: <ip/web01>}")
	f.AssertFields(f.getVMState().Body, "properties.userData: null")
	for _, write := range result.ListWrites() {
		f.AssertEqual("If-None-Match of "+harness.FormatRequest(write), write.Header.Get("If-None-Match"), "*")
	}
}

func TestCreateReplacesRetiredOptionsWithWarning(t *testing.T) {
	f := newFixture(t)
	f.PutResource("account/oldvhds", "{}")
	result := f.RequireConvergence(harness.Linux,
		`{storage_account: oldvhds, storage_container: "v h/d", storage_blob: "a?b.vhd",
		public_ip_allocation_method: Dynamic, data_disks: [{lun: 0, disk_size_gb: 8, storage_blob_name: data.vhd}]}`)
	f.AssertWarning(result, "storage_account", "retired")
	f.AssertWarning(result, "storage_blob_name", "data_disks", "retired")
	f.AssertWarning(result, "public_ip_allocation_method", "retired")
	f.AssertResourceSet(defaultResources + " disk/web-datadisk-0 vnet/vnet-eastus account/oldvhds")
	f.AssertResourceFields("ip/web01", "{sku.name: Standard, properties.publicIPAllocationMethod: Static}")
}

func TestCreateAddsNetworkIfRegionHasNone(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/east", "eastus", "default")
	f.RequireConvergence(harness.Linux, "location: West US")
	f.AssertResourceSet(defaultResources + " vnet/east vnet/vnet-westus")
	network := f.RequireResource("vnet/vnet-westus")
	f.AssertFields(network, "{location: westus, properties.addressSpace.addressPrefixes: [10.0.0.0/16]}")
	if subnet := netip.MustParsePrefix(network.GetString(
		"properties.subnets.0.properties.addressPrefix")); subnet.Bits() > 19 {
		t.Errorf("%s is too small for 5,000 VMs", subnet)
	}
	f.AssertNoWarnings(f.RequireConvergence(harness.Linux, "{name: second, location: westus}"))
	f.AssertResourceFields("nic/second01", ipConfigPath+".subnet.id: <vnet/vnet-westus/subnets/default>")
}

func TestNetworkOptionDisablesDefaultNetwork(t *testing.T) {
	f := newFixture(t)
	f.RequireNoError(f.AddGroup("net", "eastus"))
	for _, task := range []string{"virtual_network: hub", "subnet: app", "virtual_network_resource_group: net"} {
		f.AssertWrites(f.RequireFailure(harness.Linux, task))
	}
}

func TestDefaultSubnetIsRegionalAndNotReserved(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/a-west", "westus", "default")
	f.PutNetwork("vnet/b-east", "eastus", "GatewaySubnet", "AzureBastionSubnet", "AzureFirewallSubnet", "app")
	f.AssertNoWarnings(f.RequireConvergence(harness.Linux))
	f.AssertResourceFields("nic/web01", ipConfigPath+".subnet.id: <vnet/b-east/subnets/app>")
}

func TestCreateFailsIfAllSubnetsAreReserved(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/hub", "eastus", "GatewaySubnet")
	for _, task := range []string{"{}", "subnet: GatewaySubnet"} {
		result := f.RequireFailure(harness.Linux, task)
		f.AssertContains(result, "msg", "subnet")
		f.AssertWrites(result)
	}
}

func TestCreateSelectsFirstSubnetWithWarning(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/alpha", "eastus", "one", "two")
	f.PutNetwork("vnet/beta", "eastus", "three")
	f.AssertWarning(f.RequireConvergence(harness.Linux), "alpha/one")
	f.AssertResourceFields("nic/web01", ipConfigPath+".subnet.id: <vnet/alpha/subnets/one>")
	f.AssertNoWarnings(f.RequireNoChange(harness.Linux))
	f.AssertNoWarnings(f.RequireConvergence(harness.Linux, "{name: db, subnet: three}"))
	f.AssertResourceFields("nic/db01", ipConfigPath+".subnet.id: <vnet/beta/subnets/three>")
}

func TestCreateAcceptsNetworkInAnotherGroup(t *testing.T) {
	f := newFixture(t)
	f.RequireNoError(f.AddGroup("net", "eastus"))
	f.PutNetwork("net:vnet/hub", "eastus", "app")
	f.RequireConvergence(harness.Linux, "{virtual_network_resource_group: net, virtual_network: hub, subnet: app}")
	f.AssertResourceSet(defaultResources + " net:vnet/hub")
}

func TestNetworkOptionsWithSuppliedNICsWarn(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/vnet", "eastus", "default", "app")
	f.putNIC("nic/mine", "")
	result := f.RequireConvergence(harness.Linux,
		"{network_interfaces: [mine], subnet: app, public_ip_allocation_method: Static}")
	f.AssertWrites(result, "PUT vm/web")
	for _, option := range []string{"subnet", "public_ip_allocation_method"} {
		f.AssertWarning(result, option)
	}
}

func TestUnownedNICWithDefaultNameIsUsedAndRetained(t *testing.T) {
	f := newFixture(t)
	f.PutNetwork("vnet/vnet", "eastus", "default")
	f.putNIC("nic/web01", "")
	result := f.RequireConvergence(harness.Linux, "tags: {env: prod}")
	f.AssertWarning(result, "NIC web01")
	f.AssertWrites(result, "PUT vm/web")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("nic/web01 vnet/vnet")
}

func TestUnownedPublicIPWithDefaultNameIsUsedAndRetained(t *testing.T) {
	f := newFixture(t)
	f.PutResource("ip/web01", "tags: {owner: dns-team}")
	result := f.RequireConvergence(harness.Linux, "tags: {env: prod}")
	f.AssertWarning(result, "public IP web01")
	f.AssertResourceFields("nic/web01", ipConfigPath+".publicIPAddress.id: <ip/web01>")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("ip/web01 vnet/vnet-eastus")
	f.AssertResourceFields("ip/web01", "tags: {owner: dns-team}")
}

func TestUnownedSecurityGroupWithDefaultNameIsNotUsed(t *testing.T) {
	f := newFixture(t)
	f.PutResource("nsg/web01", "properties: {securityRules: ["+formatRule("everything", 100, "*")+"]}")
	before := f.RequireResource("nsg/web01")
	f.RequireConvergence(harness.Linux)
	f.AssertResourceFields("nic/web01", "properties.networkSecurityGroup.id: <nsg/web01-2>")
	f.AssertWrites(f.RequireConvergence("open_ports: [443]"), "PUT nsg/web01-2")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("nsg/web01 vnet/vnet-eastus")
	f.AssertEqual("unowned security group", f.RequireResource("nsg/web01"), before)
}

func TestUnownedDiskWithOSDiskNameIsNotUsed(t *testing.T) {
	f := newFixture(t)
	f.putDisk("disk/web")
	before := f.RequireResource("disk/web")
	name := f.RequireConvergence(harness.Linux).GetString("state.os_disk.name")
	if !strings.HasPrefix(name, "web_") {
		t.Errorf("expected an OS disk name that Azure generated, got %s", name)
	}
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("disk/web vnet/vnet-eastus")
	f.AssertEqual("unowned disk", f.RequireResource("disk/web"), before)
}

func TestUnownedDiskWithDataDiskNameFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.putDisk("disk/web-datadisk-0")
	f.AssertContains(f.RequireValidationError("web-datadisk-0", harness.Linux,
		"data_disks: [{lun: 0, name: web-datadisk-0, disk_size_gb: 32}]"), "msg", "managed_disk_id", "name")
	f.RequireConvergence(harness.Linux, `data_disks: [{lun: 0, disk_size_gb: 32, name: fresh},
		{lun: 1, managed_disk_id: web-datadisk-0}]`)
	f.AssertEqual("data disks", f.RequireResource("vm/web").GetColumn(dataDisksPath, "name"),
		[]string{"fresh", "web-datadisk-0"})
	f.AssertNoReservedTags("disk/web-datadisk-0")
}

func TestDefaultNameInUseByAnotherVMFailsValidation(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Name: "other", ResourceName: "web01"})
	f.AssertContains(f.RequireValidationError("web01", harness.Linux), "msg", "other")
}

func TestForbiddenResourceIsNotTreatedAsMissing(t *testing.T) {
	for _, resourceID := range []string{"ip/web01", "nsg/web01"} {
		t.Run(resourceID, func(t *testing.T) {
			f := newFixture(t)
			f.PutResource(resourceID, "{}")
			f.Inject(armsim.Fault{Method: "GET", Path: harness.ExpandID(resourceID), Times: armsim.Always, Status: 403,
				Code: "AuthorizationFailed"})
			f.RequireValidationError("AuthorizationFailed", harness.Linux)
		})
	}
}

func TestRetryReusesResourcesOfFailedCreate(t *testing.T) {
	f := newFixture(t)
	f.Inject(armsim.Fault{Method: "PUT", Path: "virtualMachines/web$", Status: 409, Code: "SkuNotAvailable"})
	f.RequireFailure(harness.Linux)
	result := f.RequireConvergence(harness.Linux)
	f.AssertNoWarnings(result)
	f.AssertWrites(result, "PUT vm/web")
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestDeleteCleansUpFailedCreate(t *testing.T) {
	f := newFixture(t)
	f.Inject(armsim.Fault{Method: "PUT", Path: "virtualMachines/web$", Status: 409, Code: "SkuNotAvailable"})
	f.RequireFailure(harness.Linux)
	f.RequireConvergence(harness.Absent)
	f.AssertResourceSet("vnet/vnet-eastus")
}

func TestCreateFromExistingDiskNeedsNoLogin(t *testing.T) {
	f := newFixture(t)
	f.seedRestoredDisk()
	f.RequireConvergence("{vm_size: Standard_B2s, swap_os_disk: {os_disk_name: restored}}")
	f.AssertResourceSet("vm/web disk/restored nic/web01 ip/web01 nsg/web01 vnet/vnet")
	f.RequireNoChange("{short_hostname: other, linux_config: {disable_password_authentication: true}}")
	f.RequireConvergence(harness.Absent, "swap_os_disk: {os_disk_name: long-gone}")
	f.AssertResourceSet("disk/restored vnet/vnet")
}

func TestNamesResolveInTaskSubscription(t *testing.T) {
	f := newFixture(t)
	const otherSubscription = "99999999-9999-9999-9999-999999999999"
	f.AddSubscription(otherSubscription)
	f.RequireNoError(f.Put("/subscriptions/"+otherSubscription+"/resourceGroups/rg", `{"location": "eastus"}`))
	result := f.RequireConvergence(harness.Linux,
		"{subscription_id: "+otherSubscription+", network_interfaces: [{name: front, enable_ip_forwarding: true}]}")
	f.AssertFields(result.JSON, "subscription_id: "+otherSubscription)
	for _, request := range result.ListARMRequests() {
		if strings.Contains(request.Path+string(request.Body), armsim.Subscription) {
			t.Errorf("%s refers to the credentials' subscription", request)
		}
	}
}
