package playbooks

import (
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
)

// newTestaccCommand returns the command of make testacc, with only the simulator's credentials.
func (f fixture) newTestaccCommand(program, wait string) *exec.Cmd {
	command := f.NewCommand(program, "-library", filepath.Join(f.Home, "library"), "-wait", wait)
	command.Dir = projectRoot
	return command
}

// requireExitCode runs command, which must exit with exitCode, and returns its output.
func (f fixture) requireExitCode(command *exec.Cmd, exitCode int) string {
	f.t.Helper()
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != exitCode {
		f.t.Fatalf("expected exit code %d, got %v:\n%s", exitCode, err, output)
	}
	return string(output)
}

// assertCleanedUp asserts that the run created one resource group, wrote only in it, and deleted it.
func (f fixture) assertCleanedUp() {
	f.t.Helper()
	writes := f.Writes()
	group := writes[0].Path
	assert.Contains(f.t, group, "/resourceGroups/azure-rm-vm-acc-")
	for _, write := range writes {
		if !strings.HasPrefix(write.Path, group) {
			f.t.Errorf("%s is outside the group", write)
		}
	}
	_, err := f.Get(group)
	f.AssertEqual("the group", armsim.GetErrorCode(err), "ResourceGroupNotFound")
	f.AssertEqual("resources", len(f.IDs()), 0)
}

func TestAcceptance(t *testing.T) {
	t.Parallel()
	program := newFixture(t).buildCommand("testacc")
	for name, runTest := range map[string]func(f fixture, program string){
		"passes":                    testAcceptanceSuccess,
		"without credentials":       testAcceptanceWithoutCredentials,
		"a play fails":              testAcceptancePlayFailure,
		"the cleanup fails":         testAcceptanceCleanupFailure,
		"interrupted before":        testAcceptanceInterruptBeforeStart,
		"interrupted during a play": testAcceptanceInterruptDuringPlay,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runTest(newFixture(t), program)
		})
	}
}

func testAcceptanceSuccess(f fixture, program string) {
	// The documented maximum, which is the quota of a free subscription.
	f.Configure(func(settings *armsim.Settings) {
		settings.CoreQuota, settings.NewSubscription = 4, true
		settings.Unregistered = []string{"Microsoft.KeyVault"}
	})

	output := f.requireExitCode(f.newTestaccCommand(program, "0"), 0)

	assert.Contains(f.t, output,
		"The acceptance tests passed", "PLAY [Create a three-tier system]", "PLAY [Delete the three-tier system]")
	// The probes report what the simulator does.
	assert.Contains(
		f.t,
		output,
		"Answer: virtualMachines: newest 20",
		"Answer: Microsoft.KeyVault returns 404",
		"Answer: In 5 of 5 attempts.",
		"existing disk?\n  Answer: Yes, Azure returns 412.",
		"swapped out?\n  Answer: Yes.",
		"with the VM?\n  Answer: No",
	)
	f.AssertEqual("answers", strings.Count(output, "\n  Answer: "), 14)
	for _, name := range listFiles(f.t, "playbooks/acceptance") {
		play := regexp.MustCompile(`(?m)^- name: (.*)`).FindStringSubmatch(readProjectFile(f.t,
			"playbooks/acceptance/"+name))
		if play == nil || !strings.Contains(output, "PLAY ["+play[1]+"]") {
			f.t.Errorf("playbooks/acceptance/%s was not played", name)
		}
	}
	f.assertCleanedUp()
}

func testAcceptanceWithoutCredentials(f fixture, program string) {
	// A credential file must not be used unless it is selected explicitly.
	f.WriteFile(".azure/credentials",
		"[default]\nsubscription_id="+armsim.Subscription+"\ntenant="+armsim.Tenant+"\nclient_id="+armsim.ClientID+
			"\nsecret="+armsim.ClientSecret)
	f.Variables = append(f.Variables, "AZURE_SUBSCRIPTION_ID=", "AZURE_TENANT=", "AZURE_CLIENT_ID=", "AZURE_SECRET=")

	output := f.requireExitCode(f.newTestaccCommand(program, "0"), 1)

	assert.Contains(f.t, output, "nothing was done",
		"Set AZURE_SUBSCRIPTION_ID, AZURE_TENANT, AZURE_CLIENT_ID and AZURE_SECRET")
	f.AssertEqual("requests", len(f.Requests()), 0)
}

// restrictSizes rejects every VM at its creation, after its network resources exist.
func (f fixture) restrictSizes() {
	f.Inject(armsim.Fault{
		Method: http.MethodPut, Path: "/virtualMachines/", Times: armsim.Always,
		Status: http.StatusConflict, Code: "SkuNotAvailable",
	})
}

func testAcceptancePlayFailure(f fixture, program string) {
	f.restrictSizes()
	f.OnResponse(func(request armsim.Request, response *armsim.Response) {
		if response.Status == http.StatusPreconditionFailed {
			response.Status, response.Body = http.StatusOK, armsim.Object{"id": request.Path}
		}
	})

	output := f.requireExitCode(f.newTestaccCommand(program, "0"), 1)

	assert.Contains(f.t, output, "SkuNotAvailable", "Already done: create", "the acceptance tests did not pass",
		"NO ANSWER: SkuNotAvailable", "UNEXPECTED: No, Azure ignores the header")
	f.assertCleanedUp()
}

func testAcceptanceCleanupFailure(f fixture, program string) {
	f.restrictSizes()
	f.Inject(armsim.Fault{Method: http.MethodDelete, Status: http.StatusForbidden, Times: armsim.Always})

	output := f.requireExitCode(f.newTestaccCommand(program, "0"), 1)

	assert.Contains(f.t, output, "may still cost money",
		"az group delete --subscription "+armsim.Subscription+" --name "+filepath.Base(f.Writes()[0].Path))
}

func testAcceptanceInterruptBeforeStart(f fixture, program string) {
	command := f.newTestaccCommand(program, "1h")
	pipe, err := command.StdoutPipe()
	f.RequireNoError(err)
	f.RequireNoError(command.Start())

	firstLine, err := bufio.NewReader(pipe).ReadString('\n')
	f.RequireNoError(err)
	f.RequireNoError(command.Process.Signal(syscall.SIGINT))
	f.RequireNoError(io.ReadAll(pipe))

	assert.Contains(f.t, firstLine, "This costs money", armsim.Subscription)
	f.AssertEqual("failed", command.Wait() != nil, true)
	f.AssertEqual("writes", len(f.Writes()), 0)
}

func testAcceptanceInterruptDuringPlay(f fixture, program string) {
	command := f.newTestaccCommand(program, "0")
	var started sync.WaitGroup
	started.Add(1)
	// The VM's creation never completes. SIGINT arrives then, and again during the cleanup.
	f.Inject(armsim.Fault{Kind: armsim.Hang, Method: http.MethodPut, Path: "/virtualMachines/", Times: armsim.Always})
	f.Before(func(request armsim.Request) {
		if request.Method == http.MethodDelete || request.Method == http.MethodPut &&
			strings.Contains(request.Path, "/virtualMachines/") {
			started.Wait()
			_ = command.Process.Signal(syscall.SIGINT) // If the signal is lost, the test times out.
		}
	})
	var output strings.Builder
	command.Stdout, command.Stderr = &output, &output
	f.RequireNoError(command.Start())
	started.Done()

	f.AssertEqual("failed", command.Wait() != nil, true)

	assert.Contains(f.t, output.String(), "the acceptance tests did not pass: interrupt")
	f.assertCleanedUp()
}
