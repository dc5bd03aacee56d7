package takeover

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"azure_rm_vm/cmd/bench/peer"
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// seedInventoryHosts creates a VM of each shape that the plugins format differently, and two scale sets.
func seedInventoryHosts(environment *harness.Environment) {
	for _, vm := range []armsim.VM{
		{Group: "rg", Name: "web", Tags: map[string]string{"role": "web", "env": "Prod-1"}, DataDisks: []int{32, 64}},
		{Group: "rg", Name: "off", Power: armsim.Deallocated},
		{Group: "Other-RG", Name: "db", Private: true, Body: environment.ParseYAML(
			`{zones: ["2"], tags: {role: db}, properties: {licenseType: UBUNTU_PRO}}`)},
	} {
		environment.RequireNoError(environment.AddVM(vm))
	}
	environment.RequireSuccess(harness.Windows, `{name: win, network_interfaces: [
		{name: back, subnet: default}, {name: front, public_ip: true, primary: true}]}`)
	environment.EditResource("ip/web01", "properties.dnsSettings: {domainNameLabel: inventory-web}")
	environment.PutResource("ip/second", "sku: {name: Standard}\nproperties: {publicIPAllocationMethod: Static}")
	environment.RequireNoError(environment.Edit(harness.ExpandID("nic/web01"), func(body armsim.Object) {
		properties := body["properties"].(armsim.Object)
		properties["ipConfigurations"] = append([]any{environment.ParseYAML(`{name: second, properties: {primary: false,
			subnet: {id: <vnet/vnet/subnets/default>}, publicIPAddress: {id: <ip/second>}}}`)},
			properties["ipConfigurations"].([]any)...)
	}))
	environment.PutResource("vmss/flexible", "{}")
	environment.PutResource("vmss/uniform", `{sku: {name: Standard_D2s_v5, capacity: 2}, tags: {role: pool},
		properties: {orchestrationMode: Uniform, virtualMachineProfile: {
			osProfile: {computerNamePrefix: pool, linuxConfiguration: {}},
			storageProfile: {imageReference: {publisher: Canonical, offer: ubuntu-24_04-lts, sku: server, version: latest}},
			networkProfile: {networkInterfaceConfigurations: [{name: nic, properties: {ipConfigurations: [{name: ip,
				properties: {subnet: {id: <vnet/vnet/subnets/default>}, publicIPAddressConfiguration: {name: pip}}}]}}]}}}}`)
}

func listInventory(
	t *testing.T,
	environment *harness.Environment,
	collections string,
	config map[string]any,
) harness.JSON {
	t.Helper()
	command, err := peer.FromEnvironment().NewInventoryCommand(environment.Server, t.TempDir(), collections, config)
	environment.RequireNoError(err)
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", config["plugin"], err, &stderr)
	}
	var inventory harness.JSON
	environment.RequireNoError(json.Unmarshal(output, &inventory))
	return inventory
}

func TestInventoryMatchesPythonPlugin(t *testing.T) {
	environment := newEnvironment(t)
	seedInventoryHosts(environment)
	collections := t.TempDir()
	environment.RequireNoError(peer.InstallCollection(collections, "../..", harness.Binary))
	for source, hostCount := range map[string]int{
		`{}`: 3,
		`{include_vm_resource_groups: [rg, Other-RG], include_vmss_resource_groups: [rg], default_host_filters: [],
			keyed_groups: [{key: tags, prefix: tag}, {key: os_profile.system, parent_group: systems}],
			conditional_groups: {large: "data_disks | length > 1"}, hostvar_expressions: {ansible_host: "private_ipv4_addresses | first"}}`: 6,
		`{include_vmss_resource_groups: ["*"], plain_host_names: true, hostnames: [tags.env, default],
			exclude_host_filters: ["tags.role == 'db'"], include_host_filters: ["os_name == 'linux'"],
			fail_on_template_errors: false, use_contrib_script_compatible_sanitization: true,
			keyed_groups: [{key: tags.env}], leading_separator: false}`: 3,
	} {
		config := environment.ParseYAML(source)
		config["plugin"] = peer.InventoryPlugin
		expected := listInventory(t, environment, collections, config)
		config["plugin"], config["include_guest_details"] = "azure_go.compute.azure_rm", true
		actual := listInventory(t, environment, collections, config)

		hosts := actual.GetValue("_meta.hostvars").(map[string]any)
		assert.Equal(t, "host count", len(hosts), hostCount)
		for _, variables := range hosts {
			delete(variables.(map[string]any), "subscription_id")
		}
		// The order of hosts and groups follows that of the responses.
		isName := func(path cmp.Path) bool {
			key, _ := path.Last().(cmp.MapIndex)
			return key != cmp.MapIndex{} && (key.Key().String() == "hosts" || key.Key().String() == "children")
		}
		assert.Equal(t, source, actual, expected, cmp.FilterPath(isName, cmp.Comparer(func(a, b any) bool {
			return slices.Equal(sortNames(a), sortNames(b))
		})))
	}
}

func sortNames(list any) []string {
	return slices.Sorted(slices.Values(harness.JSON{"names": list}.GetStrings("names")))
}
