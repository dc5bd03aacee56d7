package packaging

import (
	"testing"

	"azure_rm_vm/tests/assert"
)

func TestInventoryWorksFromEachCollectionInstallation(t *testing.T) {
	t.Parallel()
	for name, install := range map[string]func(*controller){"tarball": installTarball, "git": installFromGit} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newController(t, install)
			c.addVM("listed")
			source := c.WriteFile("azure_rm.yml", "plugin: azure_go.compute.azure_rm\nplain_host_names: true\n")
			assert.Contains(t, c.runCommand("ansible-inventory", "--inventory", source, "--graph"), "|--listed\n")
		})
	}
}
