package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/tests/assert"
)

// useCheckout changes to a temporary directory that contains files.
func useCheckout(t *testing.T, files fileSet) {
	t.Helper()
	t.Chdir(t.TempDir())
	assert.RequireNoError(t, files.write())
}

func listDirectory(t *testing.T, directory string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(directory)
	assert.RequireNoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

var testPages = []page{
	{Module: &framework.Module{Name: "azure_rm_subnet"}},
	{Module: &framework.Module{Name: "azure_rm_vm"}, Aliases: []string{"azure_rm_virtualmachine"}},
}

func TestFileSetFindsAndReplacesStaleFiles(t *testing.T) {
	useCheckout(t, fileSet{
		"current": {content: "new"}, "stale": {content: "old"}, "obsolete": {content: "old"},
		"link": {linkTarget: "current"}, "was_link": {linkTarget: "current"}, "was_file": {content: "new"},
	})
	desired := fileSet{
		"current": {
			content: "new",
		},
		"stale":    {content: "new"},
		"obsolete": {},
		"missing":  {content: "new"},
		"absent":   {},
		"link":     {linkTarget: "current"},
		"was_link": {content: "other"},
		"was_file": {linkTarget: "current"},
	}
	assert.ErrorContains(t, desired.verify(), "out of date: missing, obsolete, stale, was_file, was_link;")
	assert.RequireNoError(t, desired.write())
	assert.RequireNoError(t, desired.verify())
}

func TestLibraryContainsOtherModulesOnlyOnRequest(t *testing.T) {
	useCheckout(t, fileSet{actionPluginPath: {content: "plugin"}, "library/custom.py": {content: "module"}})
	for _, includeAll := range []bool{true, false} {
		files, err := buildLibraryFiles(testPages, includeAll)
		assert.RequireNoError(t, err)
		assert.RequireNoError(t, files.write())
		library := []string{"custom.py", "azure_rm_vm", "azure_rm_vm.ini", "azure_rm_vm.yml"}
		plugins := []string{"azure_rm_vm.py"}
		if includeAll {
			library = append(library, "azure_rm_subnet", "azure_rm_subnet.ini", "azure_rm_subnet.yml")
			plugins = append(plugins, "azure_rm_subnet.py")
		}
		assert.ElementsMatch(t, "library", listDirectory(t, "library"), library...)
		assert.ElementsMatch(t, "action plugins", listDirectory(t, "action_plugins"), plugins...)
	}
}

func TestCollectionFilesDeriveFromModules(t *testing.T) {
	useCheckout(t, fileSet{actionPluginPath: {content: "plugin"}, "plugins/modules/removed.py": {content: "stub"}})
	files, err := buildCollectionFiles(testPages)
	assert.RequireNoError(t, err)
	assert.RequireNoError(t, files.write())
	assert.ElementsMatch(t, "stubs", listDirectory(t, "plugins/modules"), "azure_rm_subnet.py", "azure_rm_vm.py")
	assert.ElementsMatch(t, "pages", listDirectory(t, "docs/modules"), "azure_rm_subnet.md", "azure_rm_vm.md")
	assert.ElementsMatch(t, "action plugins", listDirectory(t, "plugins/action"), "run_binary.py", "azure_rm_vm.py")
	assert.Contains(t, files["meta/runtime.yml"].content, "    - azure_rm_subnet\n",
		"azure_rm_virtualmachine:\n      redirect: azure_go.compute.azure_rm_vm\n")
}

func TestInfoModuleTakesExamplesFromResourcePlaybook(t *testing.T) {
	useCheckout(t, fileSet{"playbooks/examples/disk.yml": {content: `- hosts: localhost
  tasks:
    - name: Read
      disk_info:
        name: a

    - name: Delete
      disk:
`}})
	examples, err := readExamples("disk_info")
	assert.RequireNoError(t, err)
	assert.Equal(t, "examples", examples, "- name: Read\n  disk_info:\n    name: a\n")
	_, err = readExamples("subnet_info")
	assert.ErrorContains(t, err, "has a task for subnet_info")
}

func TestConvertMarkupSkipsSpanWithParenthesis(t *testing.T) {
	assert.Equal(t, "markup", convertMarkup("`a` or `f(x)` or `b`")[0], "C(a) or `f(x)` or C(b)")
}

func TestWriteOptionsListsSuboptionsExceptRepeatedOnes(t *testing.T) {
	disks := args.Spec{Name: "disks", Type: args.List, Elements: args.Dict, Help: "Disks.", Options: []args.Spec{
		{Name: "lun", Type: args.Int, Required: true, Help: "a|b."},
		{
			Name:    "caching",
			Aliases: []string{"cache"},
			Choices: []string{"None", "ReadOnly"},
			Default: "None",
			Help:    "Cache.",
		},
		{Name: "sku", Choices: []string{"Premium_LRS"}, OpenChoices: true, Help: "Type."},
	}}
	fleet := args.Spec{Name: "vms", Type: args.List, Elements: args.Dict,
		Options: slices.Repeat([]args.Spec{disks}, maxListedEntryOptions+1)}
	var out strings.Builder
	writeOptions(&out, "", []args.Spec{disks, fleet})
	assert.Contains(t, out.String(), "| `disks` | list of dict | Disks. |\n"+
		"| `disks[].lun` | int, required | a\\|b. |\n"+
		"| `disks[].caching` | str | Cache. Choices: `None`, `ReadOnly`. Default: `None`. Aliases: `cache`. |\n"+
		"| `disks[].sku` | str | Type. Known values: `Premium_LRS`. Any other value is sent to Azure unchanged. |\n"+
		"| `vms` | list of dict |")
	assert.NotContains(t, out.String(), "vms[]")
}
