package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"azure_rm_vm/cmd/bench/peer"
	"azure_rm_vm/internal/armsim"
)

const systemPlaybook = "playbooks/three_tier.yml"

// threeTier stands for the system that systemPlaybook creates.
var threeTier = &vmProfile{}

// systemVariables override those of systemPlaybook. The Python module cannot give a front end a public IP prefix, so
// the outbound front end has an address.
var systemVariables = options{
	"group": group, "ssh_key": armsim.SSHKey,
	"outbound_frontend": options{"name": "outbound", "public_ip_address": "outbound"},
}

func newSystemRow() row {
	j := &job{fixture: fixture{profile: threeTier}, resultCount: 25, scale: 1}
	return newComparisonRow("system", "Rerun of the whole three-tier play, 25 module calls", 20, j)
}

// seedSystem creates the system in sim, whose group exists, with this project's modules.
func (b *bench) seedSystem(sim *armsim.Server) error {
	_, seedErr := sim.Put(armsim.PublicIPID(group, "outbound"), options{"location": armsim.DefaultRegion})
	play, err := b.newSystemCommand(sim, withPlugin)
	if err := errors.Join(seedErr, err); err != nil {
		return err
	}
	if output, err := play.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%.4000s", systemPlaybook, err, output)
	}
	return nil
}

// newSystemCommand returns the command that plays systemPlaybook with the collection of r.
func (b *bench) newSystemCommand(sim *armsim.Server, r runner) (*exec.Cmd, error) {
	content, err := os.ReadFile(systemPlaybook)
	if err != nil {
		return nil, err
	}
	source := string(content)
	if r == python {
		source = strings.NewReplacer("azure_go.compute.azure_rm_vm:", peer.Module+":", "azure_go.compute.",
			"azure.azcollection.").
			Replace(source)
	}
	var plays []struct {
		Vars  options
		Tasks []peer.Task
	}
	if err := yaml.Unmarshal([]byte(source), &plays); err != nil {
		return nil, fmt.Errorf("%s: %w", systemPlaybook, err)
	}
	directory, err := os.MkdirTemp(b.directory, "system")
	if err != nil {
		return nil, err
	}
	if err := peer.InstallCollection(directory, ".", filepath.Join(b.library, ourModule)); err != nil {
		return nil, err
	}
	ansible := b.ansible
	if r != python {
		ansible.Collections = directory
	}
	block := peer.Task{"block": plays[0].Tasks, "vars": mergeMaps(plays[0].Vars, systemVariables)}
	return ansible.NewPlayCommand(sim, directory, []string{"localhost"}, []peer.Task{block})
}
