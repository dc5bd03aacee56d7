package main

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"azure_rm_vm/cmd/bench/peer"
)

// newPlaybookCommand returns the command that runs every acceptance playbook, and then creates and removes the
// three-tier system, in the resource group named group. It installs the collection in collectionsPath.
func newPlaybookCommand(ctx context.Context, o options, group, collectionsPath string) (*exec.Cmd, error) {
	playbooks, _ := filepath.Glob("playbooks/acceptance/*.yml")
	if len(playbooks) == 0 {
		return nil, errors.New("found no playbooks/acceptance: run this from the root of the checkout")
	}
	binary, err := filepath.Abs(filepath.Join(o.library, "azure_rm_vm"))
	if _, statErr := os.Stat(binary); statErr != nil {
		return nil, fmt.Errorf("%w: run make build first", errors.Join(err, statErr))
	}
	if err := peer.InstallCollection(collectionsPath, ".", binary); err != nil {
		return nil, err
	}
	key, err := generatePublicKey()
	if err != nil {
		return nil, err
	}
	variables, err := json.Marshal(map[string]any{
		"group": group, "ssh_key": key, "small_size": o.smallSize, "large_size": o.largeSize,
		// The three-tier system gets two servers, which fit the core quota of a free subscription.
		"location": o.location, "size": o.smallSize, "standby_servers": []string{"db1"},
		"servers": []map[string]string{{"name": "web1", "tier": "web"}, {"name": "db1", "tier": "data"}},
	})
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, "ansible-playbook", append(playbooks,
		"playbooks/three_tier.yml", "playbooks/three_tier_delete.yml", "--skip-tags", "resource_group",
		"--inventory", "localhost,", "--extra-vars", string(variables))...)
	command.Env = append(os.Environ(), "ANSIBLE_LIBRARY="+o.library, "ANSIBLE_ACTION_PLUGINS=plugins/action",
		"ANSIBLE_COLLECTIONS_PATH="+collectionsPath)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	// In their own process group, Ansible and the module receive exactly one interrupt, whatever the source of ours.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGINT) }
	command.WaitDelay = time.Minute
	return command, command.Err
}

// generatePublicKey returns an OpenSSH public key whose private key is discarded.
func generatePublicKey() (string, error) {
	public, _, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	key, err := ssh.NewPublicKey(public)
	if err != nil {
		return "", err
	}
	return string(ssh.MarshalAuthorizedKey(key)), nil
}
