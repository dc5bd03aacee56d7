package playbooks

import (
	"encoding/base64"
	"net/netip"
	"path"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// playbookTests maps each file in playbooks/ to its test. The seed file of the same name, if any, is loaded first.
var playbookTests = map[string]func(f fixture, playbook string){
	"web_tier.yml":                  testWebTier,
	"appliance.yml":                 testAppliance,
	"scale_set_member.yml":          testScaleSetMember,
	"backends.yml":                  testBackends,
	"evening_shutdown.yml":          testEveningShutdown,
	"inventory/site.yml":            testInventoryExample,
	"demo/create.yml":               testDemoCreate,
	"demo/retag.yml":                testDemoRetag,
	"demo/delete.yml":               testDemoDelete,
	"examples/azure_rm_vm.yml":      testExamples,
	"examples/azure_rm_vm_info.yml": testInfoExamples,
}

func TestPlaybooksConverge(t *testing.T) {
	t.Parallel()
	files := listFiles(t, "playbooks")
	for _, name := range files {
		if playbookTests[name] == nil && path.Dir(name) == "examples" {
			playbookTests[name] = testModuleExamples
		}
		// TestAcceptance checks that every file in its directory runs.
		if playbookTests[strings.TrimPrefix(name, "seeds/")] == nil && path.Dir(name) != "acceptance" &&
			name != "inventory/azure_rm.yml" {
			t.Errorf("no test plays playbooks/%s: add it to playbookTests", name)
		}
	}
	for name, runTest := range playbookTests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.Configure(func(settings *armsim.Settings) { settings.NewSubscription = true })
			if slices.Contains(files, "seeds/"+name) {
				f.RequireNoError(f.Load(path.Join(projectRoot, "playbooks/seeds", name)))
			}
			runTest(f, f.copyPlaybook(name))
		})
	}
}

const (
	ipConfigPrefix = "properties.ipConfigurations.0.properties."
	nicsPrefix     = "properties.networkProfile.networkInterfaces."
	sizePath       = "properties.hardwareProfile.vmSize"
)

func testWebTier(f fixture, playbook string) {
	f.playAndAssertConvergence(playbook)

	balancer := armsim.ID("shop", "Microsoft.Network/loadBalancers", "shop")
	pool := balancer + "/backendAddressPools/web"
	for _, zone := range []string{"1", "2", "3"} {
		vm, nic := armsim.VMID("shop", "web"+zone), armsim.NICID("shop", "web"+zone+"01")
		f.assertResourceStrings(vm, map[string]string{
			"zones.0": zone, "tags.role": "web", nicsPrefix + "0.id": nic,
			"properties.osProfile.linuxConfiguration.ssh.publicKeys.0.keyData": harness.SSHPublicKey,
		})
		f.assertResourceStrings(nic, map[string]string{
			ipConfigPrefix + "subnet.id":                            armsim.SubnetID("shop", "shop", "web"),
			ipConfigPrefix + "loadBalancerBackendAddressPools.0.id": pool,
			"properties.networkSecurityGroup.id":                    armsim.NSGID("shop", "web"),
		})
		f.AssertEqual("custom data", f.GetVMState(vm).CustomData,
			base64.StdEncoding.EncodeToString([]byte("#cloud-config\npackages: [nginx]\n")))
	}
	// A VM with its own public IP would bypass the outbound rule.
	f.AssertEqual("public IPs", f.listResourceNames("publicIPAddresses"), []string{"inbound"})
	f.assertResourceStrings(balancer,
		map[string]string{"properties.outboundRules.0.properties.backendAddressPool.id": pool})
	f.AssertEqual("pool members", len(f.RequireResource(pool).GetStrings("properties.backendIPConfigurations")), 3)
}

func testAppliance(f fixture, playbook string) {
	run := f.playAndAssertConvergence(playbook)

	outside, inside := armsim.NICID("hub", "router-outside"), armsim.NICID("hub", "router-inside")
	public := armsim.PublicIPID("hub", "router-outside")
	f.assertResourceStrings(armsim.VMID("hub", "router"), map[string]string{nicsPrefix + "0.id": outside,
		nicsPrefix + "0.properties.primary": "true", nicsPrefix + "1.id": inside})
	f.assertResourceStrings(outside, map[string]string{
		ipConfigPrefix + "subnet.id":          armsim.SubnetID("hub", "hub", "outside"),
		ipConfigPrefix + "publicIPAddress.id": public,
		"properties.networkSecurityGroup.id":  armsim.NSGID("hub", "outside"),
	})
	f.assertResourceStrings(inside, map[string]string{
		ipConfigPrefix + "subnet.id": armsim.SubnetID(
			"hub",
			"hub",
			"inside",
		),
		ipConfigPrefix + "publicIPAddress":           "null",
		ipConfigPrefix + "privateIPAddress":          "10.2.1.10",
		ipConfigPrefix + "privateIPAllocationMethod": "Static",
	})
	for _, nic := range []string{outside, inside} {
		f.assertResourceStrings(nic, map[string]string{"properties.enableIPForwarding": "true",
			"properties.enableAcceleratedNetworking": "true"})
	}
	prefix := f.RequireResource(armsim.ID("hub", "Microsoft.Network/publicIPPrefixes", "egress")).GetString(
		"properties.ipPrefix")
	assigned := f.RequireResource(public).GetString("properties.ipAddress")
	f.AssertEqual(
		assigned+" is in "+prefix,
		netip.MustParsePrefix(prefix).Contains(netip.MustParseAddr(assigned)),
		true,
	)
	assert.Contains(f.t, run.Output, assigned)
}

func testScaleSetMember(f fixture, playbook string) {
	f.playAndAssertConvergence(playbook)

	image := armsim.ID("images", "Microsoft.Compute/galleries", "golden") + "/images/worker"
	f.assertResourceStrings(armsim.VMID("batch", "worker1"), map[string]string{
		"properties.virtualMachineScaleSet.id": armsim.ID("batch",
			"Microsoft.Compute/virtualMachineScaleSets", "workers"),
		"properties.storageProfile.imageReference.id":           image,
		"properties.storageProfile.imageReference.exactVersion": "1.4.0",
	})
	f.AssertEqual("public IPs", f.listResourceNames("publicIPAddresses"), []string(nil))

	f.RequireNoError(f.Put(image+"/versions/1.5.0", `{"location": "eastus"}`))
	f.playAndAssertNoChange(playbook)
}

func testBackends(f fixture, playbook string) {
	f.AssertEqual("before the group exists", f.playAndAssertNoChange(playbook).ParseResults(),
		[]harness.JSON{{"backends": []any{}}})

	web := map[string]string{"role": "web"}
	for _, vm := range []armsim.VM{
		{Group: "shop", Name: "web1", Tags: web},
		{Group: "shop", Name: "web2", Tags: web, Power: armsim.Deallocated},
		{Group: "shop", Name: "db1", Tags: map[string]string{"role": "db"}},
		{Group: "shop", Name: "web3", Tags: web},
		{Group: "blog", Name: "web4", Tags: web},
	} {
		f.RequireNoError(f.AddVM(vm))
	}
	f.AssertEqual("web1 and web3", f.playAndAssertNoChange(playbook).ParseResults(),
		[]harness.JSON{{"backends": []any{"10.0.0.4", "10.0.0.7"}}})
}

func testEveningShutdown(f fixture, playbook string) {
	desk, runner, git := armsim.VMID("dev", "desk"), armsim.VMID("test", "runner"), armsim.VMID("dev", "git")
	listPowerStates := func() []string {
		return []string{f.GetVMState(desk).Power, f.GetVMState(runner).Power, f.GetVMState(git).Power}
	}

	f.playAndAssertConvergence(playbook)
	f.AssertEqual("in the evening", listPowerStates(), []string{"deallocated", "deallocated", "running"})

	f.RequirePlaybookSuccess(playbook, "-e", "awake=true")
	f.AssertEqual("in the morning", listPowerStates(), []string{"running", "running", "running"})

	f.RequireNoError(f.Delete(desk))
	f.RequireNoError(f.Delete(runner))
	f.playAndAssertNoChange(playbook)
}

var demoVMID = armsim.VMID("demo", "web1")

func testDemoCreate(f fixture, playbook string) {
	run := f.playAndAssertConvergence(playbook)

	f.assertResourceStrings(demoVMID, map[string]string{sizePath: "Standard_B2s_v2", "tags.env": "staging"})
	const rules = "properties.securityRules."
	f.assertResourceStrings(armsim.NSGID("demo", "web101"), map[string]string{
		rules + "0.properties.destinationPortRange": "22", rules + "1.properties.destinationPortRange": "443",
		rules + "2": "null",
	})
	assert.Contains(f.t, run.Output, "create VM web1",
		f.RequireResource(armsim.PublicIPID("demo", "web101")).GetString("properties.ipAddress"))
}

func testDemoRetag(f fixture, playbook string) {
	f.RequirePlaybookSuccess(f.copyPlaybook("demo/create.yml"))
	f.playAndAssertConvergence(playbook)

	for _, id := range []string{demoVMID, armsim.NICID("demo", "web101"), armsim.DiskID("demo", "web1")} {
		f.AssertEqual(id, f.getUserTags(id), map[string]string{"env": "production"})
	}
}

func testDemoDelete(f fixture, playbook string) {
	f.RequirePlaybookSuccess(f.copyPlaybook("demo/create.yml"))
	f.playAndAssertConvergence(playbook)

	f.AssertEqual("remaining resources", f.IDs(), []string{armsim.NetworkID("demo", "vnet-eastus")})
}

// The examples revert each other, so TestDocumentedExamplesRun reruns each task, from their reference page.
func testExamples(f fixture, playbook string) {
	f.AssertEqual("changed tasks", f.RequirePlaybookSuccess(playbook).CountChangedTasks(), 7)

	f.AssertEqual("VMs", f.listResourceNames("virtualMachines"), []string{"web1", "worker1", "worker2", "worker3"})
	f.assertResourceStrings(demoVMID, map[string]string{sizePath: "Standard_B4s_v2", "tags.env": "production",
		"properties.storageProfile.dataDisks.0.diskSizeGB": "128"})
	f.assertResourceStrings(armsim.VMID("demo", "worker3"),
		map[string]string{sizePath: "Standard_B4s_v2", "tags.role": "worker"})
	f.AssertEqual("power", f.GetVMState(demoVMID).Power, "running")
	f.AssertEqual("deallocations", f.GetVMState(demoVMID).Deallocations, 1)
	f.AssertEqual("public IPs", f.listResourceNames("publicIPAddresses"), []string{"web101"})
}

func testInfoExamples(f fixture, playbook string) {
	f.AssertEqual("without the VM", f.playAndAssertNoChange(playbook).ParseResults(), []harness.JSON{{"msg": "absent"}})

	f.RequireNoError(f.AddVM(armsim.VM{Group: "demo", Name: "web1", Power: armsim.Stopped}))
	f.RequireNoError(f.AddVM(armsim.VM{Group: "batch", Name: "worker1", Tags: map[string]string{"role": "worker"}}))
	run := f.RequirePlaybookSuccess(playbook,
		f.writeTasks(`[debug: {msg: "{{ groups.workers }} at {{ hostvars.worker1.ansible_host }}"}]`))
	f.AssertEqual(
		"with the VM",
		run.ParseResults(),
		[]harness.JSON{{"msg": "stopped"}, {"msg": "['worker1'] at 10.0.0.4"}},
	)
	f.AssertEqual("writes", run.WriteCount, 0)
}
