package playbooks

import (
	"strings"

	"azure_rm_vm/tests/harness"
)

// testModuleExamples runs a module's examples that have no test of their own. Only an info module's may send no write.
func testModuleExamples(f fixture, playbook string) {
	run := f.RequirePlaybookSuccess(playbook, "--extra-vars", harness.FormatJSON(map[string]string{
		"ssh_key": harness.SSHPublicKey,
	}))
	if run.WriteCount == 0 && !strings.HasSuffix(playbook, "_info.yml") {
		f.t.Errorf("the examples sent no write:\n%s", run.Output)
	}
}
