package playbooks

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func init() { playbookTests["rotate_ssh_key.yml"] = testKeyRotation }

func testKeyRotation(f fixture, playbook string) {
	f.RequireNoError(f.AddVM(armsim.VM{Group: "demo", Name: "web1"}))
	drifted := f.RequireNoChange("{resource_group: demo, name: web1, ssh_public_keys: [{key_data: " +
		"" + harness.SSHPublicKey + "}]}")
	f.AssertWarning(drifted, "playbooks/rotate_ssh_key.yml")

	newKey := harness.SSHPublicKey + ` it's "new" \n $HOME`
	variables := harness.FormatJSON(map[string]any{"vms": []string{"web1"}, "old_key": armsim.SSHKey,
		"new_key": newKey + "\r\n"})
	f.AddGuest(armsim.Guest{Scripts: []armsim.ScriptOutcome{{Stdout: "rotated\n"}}})
	f.AssertEqual("changed tasks", f.RequirePlaybookSuccess(playbook, "-e", variables).CountChangedTasks(), 1)

	// The simulator executes nothing, so the script runs here, in a temporary home directory and as the test's user.
	home, run := f.t.TempDir(), f.ListScriptRuns()[0]
	keyFile := filepath.Join(home, ".ssh", "authorized_keys")
	f.RequireNoError(os.Mkdir(filepath.Dir(keyFile), 0o700))
	f.RequireNoError(os.WriteFile(keyFile, []byte("no-pty "+armsim.SSHKey+"\nssh-rsa AAAAother colleague"), 0o600))
	for _, expectedOutput := range []string{"rotated", ""} {
		command := exec.CommandContext(f.t.Context(), "sh", "-c", `runuser() { shift 3; "$@"; }`+"\n"+run.Script)
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
		for name, value := range run.Parameters {
			command.Env = append(command.Env, name+"="+value)
		}
		output, err := command.CombinedOutput()
		f.RequireNoError(err)
		assert.Equal(f.t, "output", strings.TrimSpace(string(output)), expectedOutput)
		keys, err := os.ReadFile(keyFile)
		f.RequireNoError(err)
		assert.Equal(f.t, "authorized_keys", string(keys), "ssh-rsa AAAAother colleague\n"+newKey+"\n")
	}
}
