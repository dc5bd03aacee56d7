// Package packaging installs the product in each documented way, outside the checkout,
// and runs playbooks against the simulator with the ansible-playbook on PATH.
package packaging

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	platform      = runtime.GOOS + "_" + runtime.GOARCH
	repositoryURL = "https://git.example.com/azure_rm_vm"
)

// The build outputs that TestMain creates from the working tree.
var (
	repository string // a git repository with the working tree as its commit
	clone      string // a clone of that, after `make build dist`
	fullBuild  string // library/ and action_plugins/ from `make build MODULES=all`
	version    string
)

func TestMain(m *testing.M) {
	directory, err := os.MkdirTemp("", "packaging")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(directory) }()
	repository, clone = filepath.Join(directory, "repository.git"), filepath.Join(directory, "clone")

	git := []string{
		"--git-dir",
		repository,
		"--work-tree",
		".",
		"-c",
		"user.name=test",
		"-c",
		"user.email=test@example.com",
	}
	runSetupCommand(directory, "git", "init", "--bare", repository)
	runSetupCommand("../..", "git", append(git, "add", "--all")...)
	runSetupCommand(
		"../..",
		"git",
		append(git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Working tree")...)
	buildRelease(clone)
	fullBuild = filepath.Join(directory, "full")
	runSetupCommand(clone, "make", "build", "MODULES=all")
	runSetupCommand(directory, "mkdir", fullBuild)
	runSetupCommand(clone, "cp", "-R", "library", "action_plugins", fullBuild)
	runSetupCommand(clone, "make", "build")
	version = regexp.MustCompile(`(?m)^version: (.+)$`).FindStringSubmatch(runSetupCommand(clone, "cat", "galaxy.yml"))[1]
	harness.Main(m)
}

func buildRelease(directory string) {
	runSetupCommand(".", "git", "clone", repository, directory)
	runSetupCommand(directory, "make", "dist", "PLATFORMS="+platform, "REPOSITORY_URL="+repositoryURL)
}

// runSetupCommand returns the output of a command in directory, and panics if it fails.
func runSetupCommand(directory, program string, arguments ...string) string {
	command := exec.Command(program, arguments...)
	command.Dir = directory
	output, err := command.CombinedOutput()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", command, err, output))
	}
	return string(output)
}

func getTarballPath() string {
	return filepath.Join(clone, "dist", "azure_go-compute-"+version+".tar.gz")
}

func TestDistIsReproducible(t *testing.T) {
	t.Parallel()
	secondClone := filepath.Join(t.TempDir(), "another directory")
	buildRelease(secondClone)

	var expected string
	for _, name := range []string{"azure_rm_vm_" + platform, filepath.Base(getTarballPath())} {
		expected += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(readFile(t, clone, "dist", name))), name)
	}
	for _, directory := range []string{clone, secondClone} {
		if actual := readFile(t, directory, "dist", "SHA256SUMS"); actual != expected {
			t.Errorf("in %s:\n%swant:\n%s", directory, actual, expected)
		}
	}
}

func TestManifestContainsRepositoryURL(t *testing.T) {
	t.Parallel()
	manifest := runSetupCommand(clone, "tar", "-xOf", getTarballPath(), "MANIFEST.json")
	assert.Contains(t, manifest, `"repository": "`+repositoryURL+`"`)
}

func TestBinaryPrintsVersion(t *testing.T) {
	t.Parallel()
	actual := runSetupCommand(clone, filepath.Join(clone, "dist", "azure_rm_vm_"+platform), "--version")
	if expected := "azure_rm_vm " + version; strings.TrimSpace(actual) != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestBinaryIsStaticAndStripped(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has static programs")
	}
	binary, err := elf.Open(filepath.Join(clone, "library", "azure_rm_vm"))
	assert.RequireNoError(t, err)
	defer func() { _ = binary.Close() }()
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("it needs a dynamic loader")
	}
	if binary.Section(".symtab") != nil {
		t.Error("it has a symbol table")
	}
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	assert.RequireNoError(t, err)
	return string(data)
}
