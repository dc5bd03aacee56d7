// Package ansible runs the Ansible on PATH in an isolated environment: an empty home directory, no configuration,
// no Azure CLI, and the simulator's credentials.
package ansible

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"

	"azure_rm_vm/tests/harness"
)

// A User has a simulator and a home directory, which is the working directory of its commands.
type User struct {
	*harness.Environment
	Home string

	t *testing.T
}

// NewUser starts a simulator. The user's Variables are the whole environment of its commands.
func NewUser(t *testing.T) *User {
	t.Helper()
	u := &User{Environment: harness.NewEnvironment(t), Home: t.TempDir(), t: t}
	path, err := getPathWithoutAzureCLI()
	u.RequireNoError(err)
	u.Variables = append(u.Variables,
		"PATH="+path, "HOME="+u.Home, "LC_ALL=C.UTF-8", "AZURE_RM_VM_CONSISTENCY_TIMEOUT=0",
		"PYTHONUSERBASE="+filepath.Join(os.Getenv("HOME"), ".local"), // where pip may have installed Ansible
		// By default, Ansible resolves these from the user name, which yields the real home directory.
		"ANSIBLE_REMOTE_TEMP="+filepath.Join(u.Home, ".ansible", "tmp"),
		"ANSIBLE_ASYNC_DIR="+filepath.Join(u.Home, ".ansible_async"),
		"ANSIBLE_CONFIG="+u.WriteFile(".ansible.cfg",
			"[defaults]\nlocalhost_warning=false\n[inventory]\ninventory_unparsed_warning=false\n"),
	)
	return u
}

// getPathWithoutAzureCLI returns a directory that links every program on PATH except az, so that no test can use a
// real login.
var getPathWithoutAzureCLI = sync.OnceValues(func() (string, error) {
	directory := filepath.Join(filepath.Dir(harness.Binary), "path")
	if err := os.Mkdir(directory, 0o755); err != nil {
		return "", err
	}
	for _, sourceDirectory := range slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), filepath.IsLocal) {
		programs, _ := os.ReadDir(sourceDirectory) // PATH may name directories that do not exist.
		for _, program := range programs {
			if program.Name() == "az" {
				continue
			}
			err := os.Symlink(filepath.Join(sourceDirectory, program.Name()), filepath.Join(directory, program.Name()))
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return "", err
			}
		}
	}
	return directory, nil
})

// preparePath returns the path of name in the home directory, and creates its parent directories.
func (u *User) preparePath(name string) string {
	u.t.Helper()
	path := filepath.Join(u.Home, name)
	u.RequireNoError(os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

// WriteFile writes content to name in the home directory, and returns the file's path.
func (u *User) WriteFile(name, content string) string {
	u.t.Helper()
	path := u.preparePath(name)
	u.RequireNoError(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// CreateSymlink creates name in the home directory as a symbolic link to target.
func (u *User) CreateSymlink(name, target string) {
	u.t.Helper()
	u.RequireNoError(os.Symlink(target, u.preparePath(name)))
}

// NewCommand returns a command that runs program in the home directory.
func (u *User) NewCommand(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(program, arguments...)
	command.Dir, command.Env = u.Home, u.Variables
	return command
}

// RequirePlaybookSuccess runs ansible-playbook, which must succeed.
func (u *User) RequirePlaybookSuccess(arguments ...string) PlaybookRun {
	u.t.Helper()
	run, err := u.RunPlaybook(arguments...)
	if err != nil {
		u.t.Fatalf("ansible-playbook %q: %v\n%s", arguments, err, run.Output)
	}
	return run
}

// RunPlaybook runs ansible-playbook, which may fail.
func (u *User) RunPlaybook(arguments ...string) (PlaybookRun, error) {
	initialWriteCount := len(u.Writes())
	output, err := u.NewCommand("ansible-playbook", arguments...).CombinedOutput()
	return PlaybookRun{Output: string(output), WriteCount: len(u.Writes()) - initialWriteCount}, err
}

// A PlaybookRun is the output of ansible-playbook, and the number of writes that the simulator received.
type PlaybookRun struct {
	Output     string
	WriteCount int
}

var recapPattern = regexp.MustCompile(`(?m): ok=\d+ +changed=(\d+)`)

// CountChangedTasks returns the changed count on the last line of the recap, or -1 if there is no recap.
func (r PlaybookRun) CountChangedTasks() int {
	matches := recapPattern.FindAllStringSubmatch(r.Output, -1)
	if matches == nil {
		return -1
	}
	count, _ := strconv.Atoi(matches[len(matches)-1][1])
	return count
}

var resultPattern = regexp.MustCompile(`(?ms)^\w+: \[[^\n]*? => (\{\n.*?^\}|\{[^\n]*\})$`)

// ParseResults returns the printed results: those of debug tasks and failed tasks, or with -v those of all tasks.
func (r PlaybookRun) ParseResults() (results []harness.JSON) {
	for _, match := range resultPattern.FindAllStringSubmatch(r.Output, -1) {
		var result harness.JSON
		err := json.Unmarshal([]byte(match[1]), &result)
		if err == nil {
			results = append(results, result)
		}
	}
	return results
}
