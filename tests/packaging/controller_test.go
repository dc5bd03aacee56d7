package packaging

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/ansible"
)

// A controller is an Ansible control node with testdata/ in its home directory, and the resource group demo.
type controller struct {
	*ansible.User
	t *testing.T
	// prefix is the collection prefix of module names in playbooks.
	prefix string
}

func newController(t *testing.T, install func(*controller)) *controller {
	t.Helper()
	c := &controller{User: ansible.NewUser(t), t: t}
	c.RequireNoError(c.AddGroup("demo", ""))
	c.RequireNoError(os.CopyFS(c.Home, os.DirFS("testdata")))
	c.Variables = append(
		c.Variables,
		"ANSIBLE_INVENTORY="+c.getPath("inventory"),
		"ANSIBLE_BECOME_ALLOW_SAME_USER=true",
	)
	install(c)
	return c
}

func (c *controller) addVM(name string) {
	c.t.Helper()
	c.RequireNoError(c.AddVM(armsim.VM{Group: "demo", Name: name}))
}

func (c *controller) getPath(names ...string) string {
	return filepath.Join(c.Home, filepath.Join(names...))
}

func (c *controller) writeProgram(name, text string) {
	c.t.Helper()
	c.RequireNoError(os.Chmod(c.WriteFile(name, text), 0o755))
}

// getProgramDirectory returns the only directory on the user's PATH.
func (c *controller) getProgramDirectory() string {
	c.t.Helper()
	return strings.TrimSpace(c.runCommand("sh", "-c", "echo $PATH"))
}

// runCommand returns the standard output of a command that must succeed.
func (c *controller) runCommand(program string, arguments ...string) string {
	c.t.Helper()
	var stderr strings.Builder
	command := c.NewCommand(program, arguments...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s%s", command, err, output, &stderr)
	}
	return string(output)
}

var moduleKeyPattern = regexp.MustCompile(`(?m)^( +)(azure_rm_vm(_info)?:)`)

// preparePlaybook returns the path of a copy of the playbook name with c.prefix before its module names.
func (c *controller) preparePlaybook(name string) string {
	c.t.Helper()
	return c.WriteFile("play_"+name,
		moduleKeyPattern.ReplaceAllString(readFile(c.t, c.getPath(name)), "${1}"+c.prefix+"${2}"))
}

// requirePlaybookSuccess runs a playbook that must succeed.
func (c *controller) requirePlaybookSuccess(name string, flags ...string) ansible.PlaybookRun {
	c.t.Helper()
	return c.RequirePlaybookSuccess(append(flags, c.preparePlaybook(name))...)
}

// requirePlaybookFailure runs a playbook that must fail with message in its output.
func (c *controller) requirePlaybookFailure(message, name string, flags ...string) {
	c.t.Helper()
	run, err := c.RunPlaybook(append(flags, c.preparePlaybook(name))...)
	if err == nil || !strings.Contains(run.Output, message) {
		c.t.Errorf("expected a failure with %q, got %v:\n%s", message, err, run.Output)
	}
}
