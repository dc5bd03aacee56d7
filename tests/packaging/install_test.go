package packaging

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
)

var moduleNames = []string{"azure_rm_vm", "azure_rm_vm_info"}

// installDownloadedBinary copies the binary from dist/ without its execute permission, as a download does.
func installDownloadedBinary(c *controller) {
	for _, name := range moduleNames {
		c.WriteFile("library/"+name, readFile(c.t, clone, "dist", "azure_rm_vm_"+platform))
	}
}

func installLibrary(c *controller) {
	c.runCommand("cp", "-R", filepath.Join(clone, "library"), c.Home)
}

func installFullLibrary(c *controller) {
	c.runCommand("cp", "-R", filepath.Join(fullBuild, "library"), filepath.Join(fullBuild, "action_plugins"), c.Home)
}

func installPlugin(c *controller) {
	c.runCommand("cp", "-R", filepath.Join(clone, "action_plugins"), c.Home)
}

func installLibraryWithPlugin(c *controller) {
	installLibrary(c)
	installPlugin(c)
}

func useCheckout(c *controller) {
	c.Variables = append(c.Variables, "ANSIBLE_LIBRARY="+filepath.Join(clone, "library"),
		"ANSIBLE_ACTION_PLUGINS="+filepath.Join(clone, "plugins", "action"))
}

func installCollection(c *controller, source string) {
	c.runCommand("ansible-galaxy", "collection", "install", source)
	c.prefix = "azure_go.compute."
}

func installTarball(c *controller) {
	installCollection(c, getTarballPath())
	removeGoFromPath(c)
}

// installFromGit also puts a `go` on PATH that logs each call in go.log.
func installFromGit(c *controller) {
	installCollection(c, "git+file://"+repository)
	goBinary, err := exec.LookPath("go")
	assert.RequireNoError(c.t, err)
	c.writeProgram("bin/go", "#!/bin/sh\necho \"$1\" >>\"$HOME/go.log\"\nexec '"+goBinary+"' \"$@\"\n")
	c.Variables = append(c.Variables, "PATH="+c.getPath("bin")+":"+c.getProgramDirectory(), "GOPROXY=off")
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOROOT"} {
		c.Variables = append(c.Variables, name+"="+strings.TrimSpace(runSetupCommand(".", "go", "env", name)))
	}
}

// removeGoFromPath keeps every other program on PATH.
func removeGoFromPath(c *controller) {
	c.runCommand("cp", "-RP", c.getProgramDirectory(), c.getPath("no_go"))
	c.RequireNoError(os.Remove(c.getPath("no_go", "go")))
	c.Variables = append(c.Variables, "PATH="+c.getPath("no_go"))
}

// installFakeAzcollection installs an azure.azcollection whose modules return their options.
func installFakeAzcollection(c *controller) {
	const directory = ".ansible/collections/ansible_collections/azure/azcollection/"
	c.WriteFile(directory+"meta/runtime.yml", "action_groups: {all: [echo]}\n")
	for _, name := range []string{"echo", "azure_rm_virtualmachine_info"} {
		c.writeProgram(directory+"plugins/modules/"+name,
			"#!/bin/sh\n# WANT_JSON\necho \"{\\\"args\\\": $(cat \"$1\")}\"\n")
	}
}

func TestEachInstallationManagesVM(t *testing.T) {
	t.Parallel()
	const taskCount = 5
	for name, method := range map[string]struct {
		install    func(*controller)
		tokenCount int
	}{
		"downloaded binary":             {installDownloadedBinary, taskCount},
		"downloaded binary with plugin": {func(c *controller) { installDownloadedBinary(c); installPlugin(c) }, taskCount},
		"library with plugin":           {installLibraryWithPlugin, 1},
		"checkout":                      {useCheckout, 1},
		"tarball":                       {installTarball, 1},
		"git":                           {installFromGit, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newController(t, method.install)
			c.requirePlaybookSuccess("lifecycle.yml")

			if actual := len(c.Tokens()); actual != method.tokenCount {
				t.Errorf("authenticated %d times, expected %d", actual, method.tokenCount)
			}
			web := armsim.VMID("demo", "web1")
			created := func(r armsim.Request) bool { return r.Method == http.MethodPut && r.Path == web }
			if !slices.ContainsFunc(c.Writes(), created) || c.GetVMState(web).Body != nil {
				t.Errorf("expected the VM created and deleted, got %v", c.Writes())
			}
			assert.Contains(t, c.ARMRequests()[0].Header.Get("User-Agent"), "azure_rm_vm/"+version)
		})
	}
}

func TestDefaultBuildCapturesNoPythonModule(t *testing.T) {
	t.Parallel()
	for _, directory := range []string{"library", "action_plugins", "plugins/action"} {
		paths, err := filepath.Glob(filepath.Join(clone, directory, "azure_rm_*"))
		assert.RequireNoError(t, err)
		assert.AnyContains(t, directory, paths, "azure_rm_vm_info")
		for _, path := range paths {
			if !strings.HasPrefix(filepath.Base(path), "azure_rm_vm") {
				t.Errorf("%s captures the tasks of a Python module", path)
			}
		}
	}
}

func TestFullLibraryRunsOtherModulesInPlace(t *testing.T) {
	t.Parallel()
	c := newController(t, installFullLibrary)
	assert.Contains(
		t,
		c.requirePlaybookSuccess("availability_set.yml", "-vvv").Output,
		"azure_rm_availabilityset in place",
	)
	c.RequireResource("demo:avset/web")
}

func TestCollectionRedirectsPythonModuleNames(t *testing.T) {
	t.Parallel()
	c := newController(t, installTarball)
	c.addVM("web1")
	c.requirePlaybookSuccess("redirects.yml")
}

func TestEachCollectionInstallationHasInventoryPlugin(t *testing.T) {
	t.Parallel()
	for name, install := range map[string]func(*controller){"tarball": installTarball, "git": installFromGit} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newController(t, install)
			c.addVM("web1")
			source := c.WriteFile("hosts.azure_rm.yml", "plugin: azure_go.compute.azure_rm\nplain_host_names: true\n")
			assert.Contains(t, c.runCommand("ansible-inventory", "--inventory", source, "--graph"), "--web1\n")
		})
	}
}

func TestInstalledTarballMatchesItsManifest(t *testing.T) {
	t.Parallel()
	c := newController(t, installTarball)
	assert.Contains(t, c.runCommand("ansible-galaxy", "collection", "verify", "--offline", "azure_go.compute"),
		"azure_go.compute:"+version)
}

func TestGitInstallBuildsOnceUnderForks(t *testing.T) {
	t.Parallel()
	c := newController(t, installFromGit)
	for range 2 {
		c.requirePlaybookSuccess("info.yml", "--extra-vars", "target=forks")
	}
	if calls := readFile(t, c.getPath("go.log")); calls != "build\n" {
		t.Errorf("expected one build, got %q", calls)
	}
}

func TestGitInstallFailsWithoutGo(t *testing.T) {
	t.Parallel()
	c := newController(t, func(c *controller) { installCollection(c, "git+file://"+repository) })
	removeGoFromPath(c)
	c.requirePlaybookFailure("needs Go on the controller", "info.yml")
}

func TestCollectionSelectsBinaryForRemotePlatform(t *testing.T) {
	t.Parallel()
	c := newController(t, installTarball)
	c.writeProgram("remote_bin/uname", "#!/bin/sh\necho Welcome\necho FreeBSD aarch64\n")
	c.requirePlaybookFailure("has no binary for FreeBSD aarch64", "info.yml", "--extra-vars", "target=far")

	c.writeProgram(".ansible/collections/ansible_collections/azure_go/compute/bin/azure_rm_vm_freebsd_arm64",
		"#!/bin/sh\n# WANT_JSON\necho '{\"msg\": \"the binary for FreeBSD\"}'\n")
	assert.Contains(t, c.requirePlaybookSuccess("info.yml", "--extra-vars", "target=far", "-v").Output,
		"the binary for FreeBSD")
}

func TestPluginReportsBinaryForWrongPlatform(t *testing.T) {
	t.Parallel()
	c := newController(t, installPlugin)
	c.writeProgram("library/azure_rm_vm_info", "\x00not for this machine")
	c.requirePlaybookFailure("Is it built for this platform?", "info.yml")
}

func TestActionGroupCoversBothCollections(t *testing.T) {
	t.Parallel()
	c := newController(t, installTarball)
	c.addVM("web1")
	c.addVM("web2")
	c.requirePlaybookSuccess(
		"defaults.yml",
		"--skip-tags",
		"azcollection",
	) // it must load while azure.azcollection is absent

	installFakeAzcollection(c)
	assert.Contains(t, c.requirePlaybookSuccess("defaults.yml").Output, "TASK [Echo the options]")
}

func TestDemoReportsExpectedChanges(t *testing.T) {
	t.Parallel()
	c := newController(t, useCheckout)
	output := c.runCommand(filepath.Join(clone, "scripts", "demo"))

	var changed []bool
	for _, recap := range strings.Split(output, "PLAY RECAP")[1:] {
		_, count, _ := strings.Cut(recap, "changed=")
		changed = append(changed, !strings.HasPrefix(count, "0"))
	}
	// The real tag change still has work to do after the preview.
	if expected := []bool{true, false, true, true, true}; !slices.Equal(changed, expected) {
		t.Errorf("changed %v, expected %v:\n%s", changed, expected, output)
	}
	assert.Contains(t, output, `+        "env": "production"`)
}
