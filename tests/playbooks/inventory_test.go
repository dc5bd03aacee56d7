package playbooks

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const inventoryHeader = "plugin: azure_go.compute.azure_rm\n"

// Since 2.19, Ansible wraps every string from a plugin in its listing, and warns about the variables name and tags.
var (
	unsafeStringPattern = regexp.MustCompile(`\{\s*"__ansible_unsafe": (".*")\s*\}`)
	reservedNamePattern = regexp.MustCompile(
		`\[WARNING\]: Found variable using reserved name.*\s+Origin: <unknown>\s+\w+`,
	)
)

// An inventoryRun is the output of ansible-inventory --list.
type inventoryRun struct {
	harness.JSON
	// stderr has single spaces instead of Ansible's line wrapping.
	stderr       string
	requestPaths []string
}

func (r inventoryRun) listHosts() []string {
	hostVariables, _ := r.GetValue("_meta.hostvars").(map[string]any)
	return slices.Sorted(maps.Keys(hostVariables))
}

// listGuestReads returns the names of the VMs whose instance view was read alone.
func (r inventoryRun) listGuestReads() (names []string) {
	for _, path := range r.requestPaths {
		if vm, found := strings.CutSuffix(path, "/instanceView"); found {
			names = append(names, filepath.Base(vm))
		}
	}
	return names
}

// newInventoryFixture returns a user of the collection who has the VMs web, db and, deallocated, off.
func newInventoryFixture(t *testing.T) fixture {
	t.Parallel()
	f := newFixture(t)
	f.installCollection()
	f.RequireNoError(f.AddVM(armsim.VM{Group: "rg", Name: "web", Tags: map[string]string{"role": "web-tier"}}))
	f.RequireNoError(
		f.AddVM(armsim.VM{Group: "data", Name: "db", Private: true, Tags: map[string]string{"role": "db"}}),
	)
	f.RequireNoError(f.AddVM(armsim.VM{Group: "rg", Name: "off", Power: armsim.Deallocated}))
	return f
}

// listInventory runs ansible-inventory on a file that contains config. A failed source is reported in stderr only.
func (f fixture) listInventory(config string) (run inventoryRun) {
	f.t.Helper()
	f.ResetLog()
	command := f.NewCommand("ansible-inventory", "--list", "--inventory", f.WriteFile("azure_rm.yml", config))
	var stderr strings.Builder
	command.Stderr, command.Env = &stderr, append(command.Env, "ANSIBLE_INVENTORY_ENABLED=auto")
	output, err := command.Output()
	if err != nil {
		f.t.Fatalf("ansible-inventory: %v\n%s", err, &stderr)
	}
	f.RequireNoError(json.Unmarshal(unsafeStringPattern.ReplaceAll(output, []byte("$1")), &run.JSON))
	run.stderr = strings.Join(strings.Fields(reservedNamePattern.ReplaceAllString(stderr.String(), "")), " ")
	for _, request := range f.ARMRequests() {
		run.requestPaths = append(run.requestPaths, request.Path)
	}
	return run
}

func listDocumentedInventory(f fixture, block string) {
	f.installCollection()
	f.RequireNoError(f.AddVM(armsim.VM{Group: "demo", Name: "web", Tags: map[string]string{"role": "web"}}))
	run := f.listInventory(block)
	assert.Equal(f.t, "warnings", run.stderr, "")
	assert.Equal(f.t, "host count", len(run.listHosts()), 1)
}

func testInventoryExample(f fixture, playbook string) {
	f.installCollection()
	run := f.RequirePlaybookSuccess("--inventory", f.copyPlaybook("inventory/azure_rm.yml"), playbook)
	for _, name := range []string{"web1", "web2"} {
		address := f.RequireResource(armsim.PublicIPID("demo", name+"01")).GetString("properties.ipAddress")
		assert.Contains(f.t, run.Output, name+" is at "+address)
	}
	assert.NotContains(f.t, run.Output, "db1 is at")
}

func TestInventoryDefaultsListRunningVMs(t *testing.T) {
	f := newInventoryFixture(t)
	run := f.listInventory(inventoryHeader)
	assert.Equal(t, "warnings", run.stderr, "")
	// The suffixes are those that the Python plugin computes for these IDs.
	assert.Equal(t, "hosts", run.listHosts(), []string{"db_1703", "web_bfc5"})
	f.AssertFields(run.JSON, `{_meta.hostvars.web_bfc5.ansible_host: 198.18.0.1, _meta.hostvars.web_bfc5.os_name: null,
		_meta.hostvars.web_bfc5.subscription_id: `+armsim.Subscription+`}`)
	assert.ElementsMatch(t, "guest reads", run.listGuestReads())
}

func TestInventoryAppliesExpressionsAndGroups(t *testing.T) {
	f := newInventoryFixture(t)
	f.Variables = append(
		f.Variables,
		"INVENTORY_SECRET="+armsim.ClientSecret,
		"AZURE_SECRET=",
		"AZURE_SUBSCRIPTION_ID=",
	)
	run := f.listInventory(inventoryHeader + `
client_id: ` + armsim.ClientID + `
tenant: ` + armsim.Tenant + `
secret: "{{ lookup('env', 'INVENTORY_SECRET') }}"
subscriptions: ["*"]
default_host_filters: []
include_host_filters: [resource_group == 'rg', tags.missing == 'x']
hostnames: [tags.role, name]
strict: false
use_contrib_script_compatible_sanitization: true
compose: {address: ansible_host, broken: tags.missing}
groups: {running: powerstate == 'running'}
conditional_groups: {stopped: powerstate == 'deallocated'}
keyed_groups: [{key: tags.role, prefix: role}]
keyed_group: []
`)
	assert.Equal(t, "hosts", run.listHosts(), []string{"off", "web-tier"})
	f.AssertFields(run.JSON, `{running.hosts: [web-tier], stopped.hosts: ["off"], role_web-tier.hosts: [web-tier],
		_meta.hostvars.web-tier.address: 198.18.0.1, _meta.hostvars.web-tier.broken: null}`)
	assert.Contains(t, run.stderr, "keyed_group is not an option")
}

func TestInventoryReadsGuestDetailsOnlyForSelectedHosts(t *testing.T) {
	f := newInventoryFixture(t)
	const plain = inventoryHeader + "plain_host_names: true\n"
	run := f.listInventory(plain + "include_guest_details: true\nexclude_host_filters: [name == 'db']")
	assert.ElementsMatch(t, "guest reads for the option", run.listGuestReads(), "web")
	f.AssertFields(run.JSON, "{_meta.hostvars.web.os_name: linux}")

	run = f.listInventory(plain + "include_host_filters: [os_name == 'linux' and name == 'db']\nkeyed_groups: [key: " +
		"os_name]")
	assert.ElementsMatch(t, "guest reads for a filter", run.listGuestReads(), "web", "db")
	f.AssertFields(run.JSON, "{_linux.hosts: [db]}")
}

func TestInventoryFailureAddsNoHost(t *testing.T) {
	f := newInventoryFixture(t)
	for config, expected := range map[string][]string{
		"hostnames: [location]": {"virtualMachines/db and", "virtualMachines/web would both be the host eastus"},
		// The expression succeeds for db, which is added first.
		"compose: {value: '1 if name == \"db\" else tags.missing'}": {"Could not set value for host web_bfc5"},
		"include_arc_resource_groups: ['*']":                        {"include_arc_resource_groups is set"},
		"include_vm_resource_groups: [rg, typo]":                    {"resource group typo was not found"},
	} {
		run := f.listInventory(inventoryHeader + config)
		assert.Contains(t, run.stderr, expected...)
		assert.ElementsMatch(t, "hosts for "+config, run.listHosts())
	}
}

func TestInventoryCacheIsKeyedByScopeAndStoresNoFailure(t *testing.T) {
	f := newInventoryFixture(t)
	config := inventoryHeader + "plain_host_names: true\ninclude_guest_details: true\n" +
		"cache: true\ncache_plugin: jsonfile\ncache_connection: " + filepath.Join(f.Home, "cache")
	fault := f.Inject(armsim.Fault{Path: "/publicIPAddresses", Status: 403, Times: armsim.Always})
	assert.Contains(t, f.listInventory(config).stderr, "Forbidden")
	fault.Remove()

	fetched, cached := f.listInventory(config), f.listInventory(config)
	assert.Equal(t, "hosts", fetched.listHosts(), []string{"db", "web"})
	assert.Equal(t, "cached inventory", cached.JSON, fetched.JSON)
	assert.ElementsMatch(t, "requests with a cache", cached.requestPaths)

	f.Variables = append(f.Variables, "ANSIBLE_AZURE_VM_RESOURCE_GROUPS=data")
	assert.Equal(t, "hosts of another group", f.listInventory(config).listHosts(), []string{"db"})
	const emptySubscription = "44444444-4444-4444-4444-444444444444"
	f.AddSubscription(emptySubscription)
	f.Variables = append(f.Variables, "ANSIBLE_AZURE_VM_RESOURCE_GROUPS=", "AZURE_SUBSCRIPTION_ID="+emptySubscription)
	assert.ElementsMatch(t, "hosts of another subscription", f.listInventory(config).listHosts())
}

func TestInventoryNeverEvaluatesTags(t *testing.T) {
	f := newInventoryFixture(t)
	f.MergeTags("vm/web", `{note: "{{ 6 * 7 }}"}`)
	source := f.WriteFile("azure_rm.yml", inventoryHeader+`
include_host_filters: [tags.note is defined and tags.note | string | length > 2]
compose: {copy: tags.note}`)
	playbook := f.writePlaybook(map[string]any{"hosts": "all", "tasks": []any{
		map[string]any{"debug": map[string]any{"msg": "tag {{ tags.note }}, copy {{ copy }}"}},
	}})
	assert.Contains(t, f.RequirePlaybookSuccess("--inventory", source, playbook).Output,
		"tag {{ 6 * 7 }}, copy {{ 6 * 7 }}")
}

func TestInventoryDocumentsEveryConnectionOption(t *testing.T) {
	f := newInventoryFixture(t)
	output, err := f.NewCommand("ansible-doc", "--json", "--type", "inventory", "azure_go.compute.azure_rm").Output()
	f.RequireNoError(err)
	var plugins map[string]struct {
		Doc struct{ Options map[string]any }
	}
	f.RequireNoError(json.Unmarshal(output, &plugins))
	for _, spec := range azure.Options() {
		assert.Equal(t, spec.Name+" is documented", plugins["azure_go.compute.azure_rm"].Doc.Options[spec.Name] != nil,
			true)
	}
}
