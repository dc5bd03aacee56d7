package playbooks

import (
	"cmp"
	"strings"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func init() {
	playbookTests["three_tier.yml"] = testThreeTierLifecycle
	playbookTests["three_tier_delete.yml"] = func(f fixture, playbook string) {
		f.installCollection()
		f.playAndAssertNoChange(playbook)
	}
}

// threeTierResultCount is the number of results of three_tier.yml: one for each task or loop item.
const threeTierResultCount = 25

func testThreeTierLifecycle(f fixture, playbook string) {
	f.installCollection()
	predictedRun := f.RequirePlaybookSuccess(playbook, "--check", "--diff", "-v")
	f.AssertEqual("writes in check mode", predictedRun.WriteCount, 0)
	predicted, created := predictedRun.ParseResults(), f.RequirePlaybookSuccess(playbook, "-v").ParseResults()
	if len(predicted) != threeTierResultCount || len(created) != threeTierResultCount {
		f.t.Fatalf("expected %d results, got %d and %d:\n%s", threeTierResultCount, len(predicted), len(created),
			predictedRun.Output)
	}
	for index, result := range predicted {
		label := created[index].GetString("actions")
		f.AssertEqual(label+": changed", []any{result["changed"], created[index]["changed"]}, []any{true, true})
		f.AssertEqual(label+": predicted ID", result.GetValue("state.id"),
			cmp.Or(created[index].GetValue("state.id"), "an ID"))
	}
	// Ansible removes the warnings from a result and prints them.
	for task := range strings.SplitSeq(predictedRun.Output, "\nTASK [") {
		warningCount, resultCount := strings.Count(task, "[WARNING]"), strings.Count(task, "\nchanged: [")
		if warningCount > resultCount {
			f.t.Errorf("%d warnings for %d results:\n%s", warningCount, resultCount, task)
		}
	}
	assertThreeTierSystem(f)
	f.playAndAssertNoChange(playbook)

	deletion := f.copyPlaybook("three_tier_delete.yml")
	f.AssertEqual("writes in check mode", f.RequirePlaybookSuccess(deletion, "--check").WriteCount, 0)
	f.RequirePlaybookSuccess(deletion)
	f.AssertResourceSet("")
	_, err := f.Get(armsim.GroupID("shop"))
	f.AssertEqual("the group", armsim.GetErrorCode(err), "ResourceGroupNotFound")
}

func assertThreeTierSystem(f fixture) {
	f.AssertResourceFields("shop:lb/shop", `{
		properties.frontendIPConfigurations.1.properties.publicIPPrefix.id: <shop:prefix/outbound>,
		properties.outboundRules.0.properties.backendAddressPool.id: <shop:lb/shop/backendAddressPools/all>}`)
	for pool, memberCount := range map[string]int{"web": 1, "all": 4} {
		members := f.RequireResource("shop:lb/shop/backendAddressPools/" + pool).
			GetObjects("properties.backendIPConfigurations")
		f.AssertEqual("members of pool "+pool, len(members), memberCount)
	}
	f.AssertEqual("public IPs", f.listResourceNames("publicIPAddresses"), []string{"inbound"})
	f.AssertResourceFields("shop:vnet/shop/subnets/data", "properties.networkSecurityGroup.id: <shop:nsg/data>")
	f.AssertResourceFields("shop:nsg/data", `{properties.securityRules.0.properties.sourceAddressPrefix: 10.1.2.0/24,
		properties.securityRules.0.properties.destinationPortRange: '5432',
		properties.securityRules.1.properties.access: Deny}`)
	f.AssertResourceFields("shop:disk/db1-data", "managedBy: <shop:vm/db1>")
	f.AssertResourceFields("shop:vm/web1/extensions/setup", "properties.provisioningState: Succeeded")
	for name, powerState := range map[string]string{"web1": armsim.Running, "app1": armsim.Running,
		"app2": armsim.Stopped} {
		f.AssertEqual(name, f.GetVMState(harness.ExpandID("shop:vm/"+name)).Power, powerState)
	}
}
