package playbooks

import (
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
)

// Ansible 2.14 and 2.20 send these templates as different JSON, and the result must be the same.

func TestTemplatedTagsAreStoredAsStrings(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		template string
		expected map[string]string
	}{
		"computed-keys": {`"{{ {team ~ '-owner': 'ops', 'tier' ~ count: 'web'} }}"`,
			map[string]string{"shop-owner": "ops", "tier3": "web"}},
		"combined": {`"{{ common | combine({'team': team}) }}"`,
			map[string]string{"cost_centre": "4711", "team": "shop"}},
		"numbers": {
			`{bare: "{{ count }}", sum: "{{ count + 1 }}", ratio: "{{ count / 2 }}", literal: 8080, 2027: year,
				large: 12345678901234567890}`,
			map[string]string{"bare": "3", "sum": "4", "ratio": "1.5", "literal": "8080", "2027": "year",
				"large": "12345678901234567890"},
		},
		"booleans": {`{literal: true, computed: "{{ count > 5 }}"}`,
			map[string]string{"literal": "True", "computed": "False"}},
		"json-filter": {`"{{ common | to_json }}"`, map[string]string{"cost_centre": "4711"}},
		"json-text": {`'{"team": "{{ team }}", "count": {{ count }}, "city": "Zürich"}'`,
			map[string]string{"team": "shop", "count": "3", "city": "Zürich"}},
		"json-file":   {`"{{ lookup('template', 'tags.json.j2') }}"`, map[string]string{"shop": "3"}},
		"json-value":  {`{settings: "{{ common | to_json }}"}`, map[string]string{"settings": `{"cost_centre": 4711}`}},
		"with-a-date": {`"{{ dated }}"`, map[string]string{"expires": "2027-03-01"}},
		"omitted": {
			`{team: "{{ team }}", owner: "{{ owner | default(omit) }}"}`,
			map[string]string{"team": "shop"},
		},
		"empty-value": {`{owner: "{{ owner | default('') }}"}`, map[string]string{"owner": ""}},
	}
	f := newFixture(t)
	f.WriteFile("tags.json.j2", `{"{{ team }}": {{ count }}}`+"\n")
	variables := f.WriteFile("vars.yml",
		`{team: shop, count: 3, common: {cost_centre: 4711}, dated: {expires: 2027-03-01}}`)
	var tasks strings.Builder
	for name, testCase := range cases {
		f.RequireNoError(f.AddVM(armsim.VM{Group: "demo", Name: name}))
		tasks.WriteString("- {name: " + name + ", azure_rm_vm: {resource_group: demo, name: " + name + ", tags: " +
			testCase.template + "}}\n")
	}
	arguments := []string{f.writeTasks(tasks.String()), "-e", "@" + variables}

	f.RequirePlaybookSuccess(arguments...)

	for name, testCase := range cases {
		f.AssertEqual(name, f.getUserTags(armsim.VMID("demo", name)), testCase.expected)
	}
	f.playAndAssertNoChange(arguments...)
}

func TestNullAndOmittedOptionsAreUnset(t *testing.T) {
	t.Parallel()
	const tasks = `
- azure_rm_vm:
    resource_group: demo
    name: web1
    vm_size: Standard_B2s
    image: Canonical:ubuntu-24_04-lts:server:latest
    admin_username: azureuser
    admin_password: UNSET
    ssh_public_keys: [{key_data: "{{ ssh_key }}", path: UNSET}]
    location: UNSET
    zones: UNSET
    open_ports: [22, "{{ extra_port | default(omit) }}", "{{ 440 + 3 }}"]
    os_disk_size_gb: "{{ 32 * 2 }}"
    data_disks: [{lun: "{{ 0 | int }}", disk_size_gb: 16, caching: UNSET}]
    tags: {env: prod}
- azure_rm_vm: {resource_group: demo, name: web1, state: UNSET, vm_size: UNSET, image: UNSET, tags: UNSET, append_tags: UNSET,
    started: UNSET, allocated: UNSET, os_disk_size_gb: UNSET, data_disks: UNSET,
    security_profile: UNSET, arm_overrides: UNSET,
subscription_id: UNSET}
`
	for name, unset := range map[string]string{"null template": `"{{ missing | default(none) }}"`,
		"omit": `"{{ missing | default(omit) }}"`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			playbook := f.writeTasks(strings.ReplaceAll(tasks, "UNSET", unset))

			f.AssertEqual("changed tasks", f.RequirePlaybookSuccess(playbook).CountChangedTasks(), 1)

			f.assertResourceStrings(demoVMID, map[string]string{
				"location": "eastus", "zones": "null", "tags.env": "prod",
				"properties.storageProfile.osDisk.diskSizeGB":                           "64",
				"properties.storageProfile.dataDisks.0.diskSizeGB":                      "16",
				"properties.osProfile.linuxConfiguration.disablePasswordAuthentication": "true",
			})
			const rules = "properties.securityRules."
			f.assertResourceStrings(armsim.NSGID("demo", "web101"), map[string]string{
				rules + "0.properties.destinationPortRange": "22", rules + "1.properties.destinationPortRange": "443",
				rules + "2": "null",
			})
			f.playAndAssertNoChange(playbook)
		})
	}
}

func TestCheckModePrintsDiff(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.RequireNoError(f.AddVM(armsim.VM{Group: "demo", Name: "web1",
		Tags: map[string]string{"env": "staging", "team": "shop"}}))
	f.RequireNoError(f.AddVM(armsim.VM{Group: "demo", Name: "web2"}))
	playbook := f.writeTasks(`
- azure_rm_vm: {resource_group: demo, name: web1, vm_size: Standard_D4s_v3, tags: {env: prod}}
- azure_rm_vm: {resource_group: demo, vms: [{name: web1}, {name: web2, started: false}]}
`)

	predicted := f.RequirePlaybookSuccess(playbook, "--check", "--diff")

	f.AssertEqual("writes", predicted.WriteCount, 0)
	expected := []string{
		`- "env": "staging"`, `+ "env": "prod"`, `- "vm_size": "Standard_D2s_v3"`, `+ "vm_size": "Standard_D4s_v3"`,
		`- "power_state": "running"`, `+ "power_state": "stopped"`,
	}
	f.AssertEqual("predicted lines", listChangedLines(predicted.Output), expected)
	assert.Contains(f.t, predicted.Output, "--- before: VM web2")
	f.AssertEqual("lines of the run", listChangedLines(f.RequirePlaybookSuccess(playbook, "--diff").Output), expected)
	f.AssertEqual(
		"lines of a rerun",
		listChangedLines(f.playAndAssertNoChange(playbook, "--diff").Output),
		[]string(nil),
	)
}

// listChangedLines returns the added and removed lines of the diffs in output, with whitespace normalized.
func listChangedLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "+ ") {
			lines = append(lines, strings.TrimSuffix(strings.Join(strings.Fields(line), " "), ","))
		}
	}
	return lines
}
