package packaging

import (
	"encoding/base64"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// runWithEachPlugin runs test with each installation of the action plugin.
func runWithEachPlugin(t *testing.T, test func(t *testing.T, install func(*controller))) {
	t.Parallel()
	for name, install := range map[string]func(*controller){
		"library": installLibraryWithPlugin, "collection": installTarball,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, install)
		})
	}
}

func TestPluginReturnsSameResultsAsModuleExecution(t *testing.T) {
	shared := harness.NewEnvironment(t)
	shared.RequireNoError(shared.AddVM(armsim.VM{Group: "demo", Name: "web1",
		Tags: map[string]string{"template": "{{ 6 * 7 }}", "text": "é\u0085☃"}}))
	getResults := func(t *testing.T, install func(*controller)) any {
		c := newController(t, install)
		c.Variables = append(c.Variables, shared.Env()...)
		run := c.requirePlaybookSuccess("keywords.yml", "-v")
		if before, _, _ := strings.Cut(run.Output, "TASK [Report]"); strings.Contains(before, "hidden-by-no-log") {
			t.Errorf("the output contains a no_log value:\n%s", run.Output)
		}
		if calls := readFile(t, c.getPath("sudo.log")); calls != "sudo\n" {
			t.Errorf("expected become once, got %q", calls)
		}
		// Ansible's async wrapper removes its own a few seconds later.
		if leftoverPath, _ := filepath.Glob(c.getPath(".ansible", "tmp", "*", "args")); len(leftoverPath) > 1 {
			t.Errorf("args files were not deleted: %v", leftoverPath)
		}
		results := run.ParseResults()
		report := results[len(results)-1]["results"]
		if report == nil {
			t.Fatalf("no report in:\n%s", run.Output)
		}
		return report
	}
	expected := getResults(t, installLibrary)
	jobKeys := cmpopts.IgnoreMapEntries(func(key string, _ any) bool {
		return key == "ansible_job_id" || key == "results_file"
	})

	runWithEachPlugin(t, func(t *testing.T, install func(*controller)) {
		if diff := cmp.Diff(expected, getResults(t, install), jobKeys); diff != "" {
			t.Errorf("(-without +with the plugin):\n%s", diff)
		}
	})
}

func TestPluginPassesDatesAndVaultValues(t *testing.T) {
	runWithEachPlugin(t, func(t *testing.T, install func(*controller)) {
		c := newController(t, install)
		c.addVM("web1")
		c.WriteFile("password", "sesame")
		vaulted := c.runCommand(
			"ansible-vault",
			"encrypt_string",
			"--vault-password-file",
			"password",
			"from the vault",
		)
		indented := strings.ReplaceAll(strings.TrimSpace(vaulted), "\n", "\n  ")
		c.WriteFile("values.yml", strings.ReplaceAll(readFile(t, c.getPath("values.yml")), "VAULTED", indented))
		c.requirePlaybookSuccess("values.yml", "--vault-password-file", "password")
	})
}

func TestTokenCacheIsSharedPerIdentity(t *testing.T) {
	runWithEachPlugin(t, func(t *testing.T, install func(*controller)) {
		const secondClientID = "33333333-3333-3333-3333-333333333333"
		c := newController(t, install)
		c.AddPrincipal(armsim.Principal{ClientID: secondClientID, Secret: "second~secret"})
		c.requirePlaybookSuccess(
			"identities.yml",
			"--extra-vars",
			"second_id="+secondClientID+" second_secret=second~secret",
		)

		// Each task reads the VM that is named for the identity it should use.
		actual := map[string]int{}
		for _, request := range c.ARMRequests() {
			if path.Base(path.Dir(request.Path)) == "virtualMachines" {
				actual[path.Base(request.Path)+" "+request.ClientID]++
			}
		}
		if diff := cmp.Diff(
			map[string]int{"first " + armsim.ClientID: 5, "second " + secondClientID: 5},
			actual,
		); diff != "" {
			t.Error(diff)
		}
		if actual := len(c.Tokens()); actual != 2 {
			t.Errorf("authenticated %d times, expected once for each identity", actual)
		}
	})
}

// A killed Ansible does not delete its temporary directory. The test copies that directory into the next run.
func TestTokenCacheIsUnusableAfterRun(t *testing.T) {
	runWithEachPlugin(t, func(t *testing.T, install func(*controller)) {
		c := newController(t, install)
		listRunDirectories := func() []string {
			found, _ := filepath.Glob(c.getPath(".ansible", "tmp", "ansible-local-*"))
			return found
		}
		runAndCopy := func(matches func(armsim.Request) bool, getCopyPaths func(run string) (from, to string)) {
			var once sync.Once
			defer c.Before(func(r armsim.Request) {
				if matches(r) {
					once.Do(func() {
						from, to := getCopyPaths(listRunDirectories()[0])
						if err := os.CopyFS(to, os.DirFS(from)); err != nil {
							t.Error(err)
						}
					})
				}
			})()
			c.requirePlaybookSuccess("info.yml")
		}
		leftoverPath := c.getPath("left")

		runAndCopy(func(r armsim.Request) bool { return !r.SignIn },
			func(run string) (string, string) { return run, leftoverPath })
		files, _ := filepath.Glob(filepath.Join(leftoverPath, "*"))
		if len(files) == 0 || len(listRunDirectories()) > 0 {
			t.Fatalf("expected a cache during the run and none after it, got %v and %v", files, listRunDirectories())
		}
		token := c.Tokens()[0]
		for _, file := range files {
			for _, secret := range []string{token,
				base64.RawStdEncoding.EncodeToString([]byte(token[:30])), armsim.ClientSecret} {
				if strings.Contains(readFile(t, file), secret) {
					t.Errorf("%s holds %s", file, secret)
				}
			}
		}

		runAndCopy(func(armsim.Request) bool { return true },
			func(run string) (string, string) { return leftoverPath, run })
		if actual := len(c.Tokens()); actual != 2 {
			t.Errorf("two runs authenticated %d times", actual)
		}
	})
}

// newControllerWithBlockedUpdate returns a controller on which the update in deallocation.yml hangs.
func newControllerWithBlockedUpdate(t *testing.T) *controller {
	c := newController(t, installLibraryWithPlugin)
	c.addVM("web1")
	c.Inject(armsim.Fault{Kind: armsim.Hang, Method: "PATCH", When: func(r armsim.Request) bool {
		return strings.Contains(string(r.Body), "ultraSSDEnabled")
	}})
	return c
}

func assertRestarted(c *controller) {
	c.t.Helper()
	if vm := c.GetVMState(armsim.VMID("demo", "web1")); vm.Deallocations != 1 || vm.Power != armsim.Running {
		c.t.Errorf("the VM is %s after %d deallocations: %v", vm.Power, vm.Deallocations, c.Writes())
	}
}

func TestTimeoutRestoresPower(t *testing.T) {
	t.Parallel()
	c := newControllerWithBlockedUpdate(t)
	c.requirePlaybookFailure("failed=1", "deallocation.yml", "--extra-vars", "task_timeout=10")
	assertRestarted(c)
}

func TestInterruptRestoresPowerBeforeAnsibleExits(t *testing.T) {
	t.Parallel()
	c := newControllerWithBlockedUpdate(t)
	command := c.NewCommand("ansible-playbook", "--extra-vars", "task_timeout=0", c.preparePlaybook("deallocation.yml"))
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	assert.RequireNoError(t, command.Start())
	processGroup := command.Process.Pid
	c.Before(func(r armsim.Request) {
		if strings.Contains(string(r.Body), "ultraSSDEnabled") {
			_ = syscall.Kill(-processGroup, syscall.SIGINT) // as a terminal does on Ctrl-C
		}
	})
	if command.Wait() == nil {
		t.Error("the playbook was not interrupted")
	}
	assertRestarted(c)
}

func TestPluginTerminatesAndAwaitsBinaryOnSignal(t *testing.T) {
	t.Parallel()
	for _, signalName := range []string{"INT", "TERM", "HUP"} {
		t.Run(signalName, func(t *testing.T) {
			t.Parallel()
			c := newController(t, installPlugin)
			c.writeProgram("library/azure_rm_vm_info", readFile(t, c.getPath("signal_worker")))
			c.Variables = append(c.Variables, "SIGNAL_NAME="+signalName)
			_, _ = c.RunPlaybook(c.preparePlaybook("info.yml")) // The exit code depends on the Ansible version.
			assert.Equal(t, "log", readFile(t, c.getPath("signal.log")), "terminated\nresult written\n")
		})
	}
}

func TestPluginReportsOutputOfCrashedBinary(t *testing.T) {
	t.Parallel()
	c := newController(t, installPlugin)
	c.writeProgram("library/azure_rm_vm_info", "#!/bin/sh\necho 'fatal error: out of memory' >&2\nexit 2\n")
	run, _ := c.RunPlaybook(c.preparePlaybook("info.yml"))
	assert.Contains(t, run.Output, "failed=1", "exited with code 2", "fatal error: out of memory")
}

func TestPluginHonorsCheckFlag(t *testing.T) {
	t.Parallel()
	c := newController(t, installTarball)
	c.addVM("web1")
	run := c.requirePlaybookSuccess("deallocation.yml", "--extra-vars", "task_timeout=0", "--check", "--diff")
	assert.Equal(t, "changed tasks and writes", []int{run.CountChangedTasks(), run.WriteCount}, []int{1, 0})
	assert.Contains(t, run.Output, "+++ after")
}

func TestPluginAppliesConnectionDefaultsOfAzcollection(t *testing.T) {
	runWithEachPlugin(t, func(t *testing.T, install func(*controller)) {
		const otherSubscription = "44444444-4444-4444-4444-444444444444"
		c := newController(t, install)
		c.AddSubscription(otherSubscription)
		installFakeAzcollection(c)
		c.requirePlaybookSuccess("azcollection_defaults.yml", "--extra-vars", "other_subscription="+otherSubscription)
	})
}

func TestPluginListsEveryConnectionOption(t *testing.T) {
	t.Parallel()
	source := readFile(t, clone, "plugins", "action", "run_binary.py")
	for _, spec := range azure.Options() {
		for _, name := range append([]string{spec.Name}, spec.Aliases...) {
			if !strings.Contains(source, "\n    \""+name+"\",\n") {
				t.Errorf("CONNECTION_OPTIONS in run_binary.py lacks %s", name)
			}
		}
	}
}
