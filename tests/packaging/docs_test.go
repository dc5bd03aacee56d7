package packaging

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/module"
	"azure_rm_vm/tests/assert"
)

type optionDocs map[string]struct {
	Description []string
	Suboptions  optionDocs
}

func assertOptionDocs(t *testing.T, prefix string, specs []args.Spec, actual optionDocs) {
	t.Helper()
	if len(actual) != len(specs) {
		t.Errorf("%s has %d options, expected %d", prefix, len(actual), len(specs))
	}
	for _, spec := range specs {
		name, option := prefix+"."+spec.Name, actual[spec.Name]
		if strings.Join(option.Description, "") == "" {
			t.Errorf("%s has no description", name)
		}
		if spec.Name != "vms" {
			assertOptionDocs(t, name, spec.Options, option.Suboptions)
		}
	}
}

// listDocumentedModules returns the modules that are not hidden.
func listDocumentedModules() []*framework.Module {
	return slices.DeleteFunc(module.ListModules(), func(m *framework.Module) bool { return m.Hidden })
}

func TestAnsibleDocShowsAllOptionsAndReturnValues(t *testing.T) {
	t.Parallel()
	for name, install := range map[string]func(*controller){"library": installFullLibrary, "collection": installTarball} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newController(t, install)
			var names []string
			for _, definition := range listDocumentedModules() {
				names = append(names, c.prefix+definition.Name)
			}
			var pages map[string]struct {
				Doc    struct{ Options optionDocs }
				Return map[string]any
			}
			output := c.runCommand("ansible-doc", append([]string{"-M", "library", "--json"}, names...)...)
			assert.RequireNoError(t, json.Unmarshal([]byte(output), &pages))
			text := c.runCommand("ansible-doc", append([]string{"-M", "library"}, names...)...)
			for i, definition := range listDocumentedModules() {
				page := pages[names[i]]
				assertOptionDocs(t, names[i], definition.ListSpecs(), page.Doc.Options)
				assert.Equal(t, names[i]+" return values", len(page.Return), len(definition.ListReturnValues()))
				assert.Contains(t, text, "\n  "+names[i]+":") // in an example
			}
		})
	}
}

func TestAnsibleDocListsInstalledModules(t *testing.T) {
	t.Parallel()
	for name, method := range map[string]struct {
		install    func(*controller)
		namePrefix string
	}{
		"library":      {installLibrary, "azure_rm_vm"},
		"full library": {installFullLibrary, ""},
		"tarball":      {installTarball, ""},
		"git":          {installFromGit, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newController(t, method.install)
			prefix := cmp.Or(c.prefix, "ansible.legacy.")
			expected := map[string]string{}
			for _, definition := range listDocumentedModules() {
				if strings.HasPrefix(definition.Name, method.namePrefix) {
					expected[prefix+definition.Name] = definition.Docs.Summary
				}
			}
			var stderr strings.Builder
			command := c.NewCommand("ansible-doc", "--list", "--json", "-M", "library")
			command.Stderr = &stderr
			output, err := command.Output()
			assert.RequireNoError(t, err)
			assert.NotContains(t, stderr.String(), "azure")
			var actual map[string]string
			assert.RequireNoError(t, json.Unmarshal(output, &actual))
			maps.DeleteFunc(actual, func(name, _ string) bool { return !strings.HasPrefix(name, prefix) })
			assert.Equal(t, "modules", actual, expected)
		})
	}
}

func TestAnsibleLintReportsOnlyUnknownOptions(t *testing.T) {
	t.Parallel()
	linters, err := filepath.Abs("../../.tools/lint/bin")
	assert.RequireNoError(t, err)
	if _, err := os.Stat(filepath.Join(linters, "ansible-lint")); err != nil {
		t.Skip("`make lint` installs ansible-lint")
	}
	for name, source := range map[string]string{"tarball": getTarballPath(), "git": "git+file://" + repository} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newController(t, func(c *controller) { installCollection(c, source) })
			c.Variables = append(c.Variables, "PATH="+linters+":"+c.getProgramDirectory())
			lint := c.NewCommand(filepath.Join(linters, "ansible-lint"), "--offline", "--nocolor", "--format", "pep8",
				c.preparePlaybook("misspelled.yml"))
			raw, _ := lint.CombinedOutput() // the rule only warns
			output := string(raw)

			assert.Contains(t, output, "parameters: vm_szie", "parameters: vms.data_disks.lum", "parameters: tag ")
			if actual := strings.Count(output, "args[module]"); actual != 3 ||
				strings.Contains(output, "Ignored exception") {
				t.Errorf("expected 3 findings, got %d:\n%s", actual, output)
			}
		})
	}
}
