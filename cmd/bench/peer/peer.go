// Package peer runs playbooks against the simulator, for comparing this module
// with the Python module azure_rm_virtualmachine.
package peer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"azure_rm_vm/internal/armsim"
)

// Module is the Python module. Its info module has _info after that name.
const Module = "azure.azcollection.azure_rm_virtualmachine"

// InventoryPlugin is the Python collection's inventory plugin.
const InventoryPlugin = "azure.azcollection.azure_rm"

// A Task is one entry of a play's tasks.
type Task = map[string]any

// Ansible identifies the installation that runs both modules, and the location of the Python collection.
type Ansible struct {
	Playbook string
	// Collections and Python are empty for Ansible's own search path and interpreter.
	Collections, Python string
}

// FromEnvironment reads PEER_ANSIBLE, PEER_COLLECTIONS_PATH and PEER_PYTHON.
func FromEnvironment() Ansible {
	return Ansible{
		Playbook:    cmp.Or(os.Getenv("PEER_ANSIBLE"), "ansible-playbook"),
		Collections: cmp.Or(os.Getenv("PEER_COLLECTIONS_PATH"), os.Getenv("ANSIBLE_COLLECTIONS_PATH")),
		Python:      os.Getenv("PEER_PYTHON"),
	}
}

// BuildEnvironment returns the complete environment of a command that uses sim, without the caller's credentials or
// proxies.
func BuildEnvironment(sim *armsim.Server) []string {
	return append(sim.Env(),
		// With any other tenant, the Python SDK queries Microsoft's login host about the authority.
		"AZURE_TENANT=adfs", "AZURE_AUTHORITY_HOST="+sim.URL, "ANSIBLE_AZURE_AUTH_SOURCE=env",
		"PATH="+os.Getenv("PATH"), "HOME="+os.Getenv("HOME"), "LC_ALL=C.UTF-8")
}

// NewPlayCommand writes a play with tasks into the empty directory, and returns the command that runs it locally for
// hosts.
func (a Ansible) NewPlayCommand(sim *armsim.Server, directory string, hosts []string, tasks []Task) (*exec.Cmd, error) {
	inventory := map[string]any{}
	for _, host := range hosts {
		inventory[host] = map[string]any{
			"ansible_connection":         "local",
			"ansible_python_interpreter": cmp.Or(a.Python, "{{ ansible_playbook_python }}"),
		}
	}
	err := errors.Join(
		writeJSON(filepath.Join(directory, "inventory.yml"), map[string]any{"all": map[string]any{"hosts": inventory}}),
		writeJSON(filepath.Join(directory, "play.yml"),
			[]any{map[string]any{"hosts": "all", "gather_facts": false, "tasks": tasks}}),
		// An empty file here hides the user's own configuration.
		os.WriteFile(filepath.Join(directory, "ansible.cfg"), nil, 0o600))
	command := exec.Command(a.Playbook, "--inventory", "inventory.yml", "play.yml")
	command.Dir, command.Env = directory,
		slices.Concat(BuildEnvironment(sim), a.listVariables(), []string{"ANSIBLE_NOCOWS=1", "PYTHONUNBUFFERED=1"})
	return command, err
}

// NewInventoryCommand writes the inventory source config into directory, and returns the command that lists it.
// collectionsPath, if set, is searched before the Python collection.
func (a Ansible) NewInventoryCommand(
	sim *armsim.Server, directory, collectionsPath string, config map[string]any,
) (*exec.Cmd, error) {
	program, err := a.findProgram("ansible-inventory")
	if err != nil {
		return nil, err
	}
	err = errors.Join(writeJSON(filepath.Join(directory, "azure_rm.yml"), config),
		os.WriteFile(filepath.Join(directory, "ansible.cfg"), nil, 0o600))
	command := exec.Command(program)
	if a.Python != "" {
		// An inventory plugin runs in the controller's interpreter, which must have the Azure SDK.
		command = exec.Command(a.Python, "-m", "ansible.cli.inventory")
	}
	command.Args = append(command.Args, "--inventory", "azure_rm.yml", "--list")
	command.Dir = directory
	command.Env = append(BuildEnvironment(sim), "ANSIBLE_INVENTORY_ENABLED=auto",
		"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true",
		"ANSIBLE_COLLECTIONS_PATH="+strings.Trim(collectionsPath+":"+a.Collections, ":"))
	return command, err
}

// InstallCollection lays out the collection of the checkout at projectRoot, with binary, under collectionsPath.
func InstallCollection(collectionsPath, projectRoot, binary string) error {
	root := filepath.Join(collectionsPath, "ansible_collections", "azure_go", "compute")
	return errors.Join(
		os.CopyFS(filepath.Join(root, "meta"), os.DirFS(filepath.Join(projectRoot, "meta"))),
		os.CopyFS(filepath.Join(root, "plugins"), os.DirFS(filepath.Join(projectRoot, "plugins"))),
		os.Mkdir(filepath.Join(root, "bin"), 0o700),
		os.Symlink(binary, filepath.Join(root, "bin", "azure_rm_vm_"+runtime.GOOS+"_"+runtime.GOARCH)))
}

// findProgram returns the path of the program called name in the directory of a.Playbook.
func (a Ansible) findProgram(name string) (string, error) {
	playbook, err := exec.LookPath(a.Playbook)
	return filepath.Join(filepath.Dir(playbook), name), err
}

func (a Ansible) listVariables() []string {
	if a.Collections == "" {
		return nil
	}
	return []string{"ANSIBLE_COLLECTIONS_PATH=" + a.Collections}
}

// GetCollectionVersion returns the version of the azure.azcollection that Ansible finds first.
func (a Ansible) GetCollectionVersion() (string, error) {
	galaxy, err := a.findProgram("ansible-galaxy")
	if err != nil {
		return "", err
	}
	command := exec.Command(galaxy, "collection", "list",
		"azure.azcollection")
	command.Env = append(os.Environ(), a.listVariables()...)
	// The command fails if there is no collections directory, which also means that the collection is missing.
	output, _ := command.Output()
	if found := versionPattern.FindSubmatch(output); found != nil {
		return string(found[1]), nil
	}
	return "", fmt.Errorf("%s finds no azure.azcollection", command.Path)
}

var versionPattern = regexp.MustCompile(`(?m)^azure\.azcollection +(\S+)`)

func writeJSON(path string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o600)
}
