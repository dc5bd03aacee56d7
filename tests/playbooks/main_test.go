// Package playbooks runs every playbook and every example in the docs through Ansible, against the simulator.
package playbooks

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"azure_rm_vm/module"
	"azure_rm_vm/tests/ansible"
	"azure_rm_vm/tests/harness"
)

func TestMain(testCase *testing.M) { harness.Main(testCase) }

// projectRoot is the root directory of the checkout.
var projectRoot, _ = filepath.Abs("../..")

// A fixture is a user with the binary in library/, an SSH key, and the resource group demo.
type fixture struct {
	*ansible.User
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	f := fixture{ansible.NewUser(t), t}
	for _, registered := range module.ListModules() {
		f.CreateSymlink("library/"+registered.Name, harness.Binary)
	}
	f.WriteFile(".ssh/id_ed25519.pub", harness.SSHPublicKey+"\n")
	f.RequireNoError(f.AddGroup("demo", ""))
	return f
}

// readProjectFile returns the content of the file name, which is relative to projectRoot.
func readProjectFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(projectRoot, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// copyPlaybook copies playbooks/name next to library/, and returns the path of the copy.
func (f fixture) copyPlaybook(name string) string {
	f.t.Helper()
	return f.WriteFile(filepath.Base(name), readProjectFile(f.t, "playbooks/"+name))
}

// writePlaybook writes one play on localhost with the given keywords, and returns its path. Unless keywords has vars,
// the play defines ssh_key.
func (f fixture) writePlaybook(keywords map[string]any) string {
	f.t.Helper()
	play := map[string]any{"hosts": "localhost", "gather_facts": false,
		"vars": map[string]any{"ssh_key": harness.SSHPublicKey}}
	maps.Copy(play, keywords)
	content, err := yaml.Marshal([]any{play})
	f.RequireNoError(err)
	return f.WriteFile("play.yml", string(content))
}

// writeTasks writes a play that imports content, a YAML list of tasks, unmodified. It returns the play's path.
func (f fixture) writeTasks(content string) string {
	f.t.Helper()
	f.WriteFile("tasks.yml", content)
	return f.writePlaybook(map[string]any{"tasks": []any{map[string]any{"import_tasks": "tasks.yml"}}})
}

// buildCommand compiles cmd/name into the home directory, and returns the executable's path.
func (f fixture) buildCommand(name string) string {
	f.t.Helper()
	path := filepath.Join(f.Home, "bin", name)
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path,
		"azure_rm_vm/cmd/"+name).CombinedOutput(); err != nil {
		f.t.Fatalf("building %s: %v\n%s", name, err, output)
	}
	return path
}

// assertResourceStrings asserts values of the resource id, ignoring case. expected maps dotted paths to strings.
func (f fixture) assertResourceStrings(id string, expected map[string]string) {
	f.t.Helper()
	resource := f.RequireResource(id)
	for path, value := range expected {
		if actual := resource.GetString(path); !strings.EqualFold(actual, value) {
			f.t.Errorf("%s: %s is %s, expected %s", id, path, actual, value)
		}
	}
}

// listResourceNames returns the names of all resources of resourceType, such as virtualMachines.
func (f fixture) listResourceNames(resourceType string) (names []string) {
	for _, id := range f.IDs() {
		if _, name, found := strings.Cut(id, "/"+resourceType+"/"); found {
			names = append(names, name)
		}
	}
	return names
}

// getUserTags returns the tags of the resource id, without the reserved tags.
func (f fixture) getUserTags(id string) map[string]string {
	f.t.Helper()
	stored, _ := f.RequireResource(id).GetValue("tags").(map[string]any)
	tags := map[string]string{}
	for name, value := range stored {
		if !strings.HasPrefix(name, "ansible_vm_") {
			tags[name] = value.(string)
		}
	}
	return tags
}

// playAndAssertNoChange runs a playbook that must report no change and send no write.
func (f fixture) playAndAssertNoChange(arguments ...string) ansible.PlaybookRun {
	f.t.Helper()
	run := f.RequirePlaybookSuccess(arguments...)
	if run.CountChangedTasks() != 0 || run.WriteCount != 0 {
		f.t.Errorf("expected no change, got %d writes:\n%s", run.WriteCount, run.Output)
	}
	return run
}

// playAndAssertConvergence runs a playbook three times. Check mode must predict the changes of the real run, and the
// rerun must change nothing.
func (f fixture) playAndAssertConvergence(arguments ...string) ansible.PlaybookRun {
	f.t.Helper()
	predicted, run := f.RequirePlaybookSuccess(append([]string{"--check"}, arguments...)...),
		f.RequirePlaybookSuccess(arguments...)
	if predicted.WriteCount != 0 || run.WriteCount == 0 || run.CountChangedTasks() < 1 ||
		predicted.CountChangedTasks() != run.CountChangedTasks() {
		f.t.Errorf("check mode sent %d writes:\n%s\nthe real run sent %d:\n%s", predicted.WriteCount, predicted.Output,
			run.WriteCount, run.Output)
	}
	f.playAndAssertNoChange(arguments...)
	return run
}

// listFiles returns the relative path of every file under directory, which is relative to projectRoot.
func listFiles(t *testing.T, directory string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(filepath.Join(projectRoot, directory)), ".",
		func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		})
	if err != nil || len(names) == 0 {
		t.Fatalf("found no files in %s: %v", directory, err)
	}
	return names
}
