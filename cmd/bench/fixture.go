package main

import (
	"errors"
	"fmt"
	"strings"

	"azure_rm_vm/internal/armsim"
)

const group = "bench"

// options are the module arguments of a task.
type options = map[string]any

// A vmProfile describes a VM configuration.
type vmProfile struct {
	// buildTask returns the options for the VM that both modules accept.
	buildTask func(name string) options
	// buildCreateOptions returns the additional options with which this module creates the VM. If it is nil, the VM is
	// seeded directly.
	buildCreateOptions func(name string) options
}

var tags = map[string]string{"env": "prod", "team": "web", "release": "1"}

func buildPlainTask(name string) options {
	return options{
		"resource_group": group, "name": name, "vm_size": "Standard_D2s_v3", "managed_disk_type": "Premium_LRS",
		"tags": tags,
		"image": options{"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server",
			"version": "latest"},
		"admin_username": "azureuser", "ssh_password_enabled": false,
		"ssh_public_keys": []options{{"path": "/home/azureuser/.ssh/authorized_keys", "key_data": armsim.SSHKey}},
	}
}

func buildLargeTask(name string) options {
	var disks []options
	for lun := range 4 {
		disks = append(disks, options{"lun": lun, "disk_size_gb": 128, "managed_disk_type": "Premium_LRS"})
	}
	return mergeMaps(buildPlainTask(name), options{"vm_size": "Standard_D8s_v3", "data_disks": disks,
		"network_interfaces": []string{name + "01", name + "02", name + "03"}})
}

var (
	plain = &vmProfile{buildPlainTask, func(string) options { return nil }}
	large = &vmProfile{buildLargeTask, func(name string) options {
		return options{"network_interfaces": []options{
			{"name": name + "01", "public_ip": true}, {"name": name + "02", "subnet": "default"},
			{"name": name + "03", "subnet": "default"},
		}}
	}}
	foreign = &vmProfile{buildTask: func(name string) options {
		return options{"resource_group": group, "name": name, "vm_size": "Standard_D2s_v3", "tags": tags}
	}}
)

// A fixture is a resource group with a network and count VMs.
type fixture struct {
	profile *vmProfile
	count   int
}

// startSimulator returns a new simulator that contains s.
func (b *bench) startSimulator(s fixture) (*armsim.Server, error) {
	sim, err := armsim.Start()
	if err != nil {
		return nil, err
	}
	if err := b.seedFixture(sim, s); err != nil {
		return nil, errors.Join(fmt.Errorf("creating %d VMs: %w", s.count, err), sim.Close())
	}
	return sim, nil
}

func (b *bench) seedFixture(sim *armsim.Server, s fixture) error {
	if err := sim.AddGroup(group, ""); err != nil {
		return err
	}
	if s.profile == threeTier {
		return b.seedSystem(sim)
	}
	_, err := sim.Put(
		armsim.NetworkID(group, "vnet"),
		`{"location": "eastus", "properties": {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]},
		"subnets": [{"name": "default", "properties": {"addressPrefix": "10.0.0.0/16"}}]}}`,
	)
	if err != nil || s.count == 0 {
		return err
	}
	if s.profile.buildCreateOptions != nil {
		return b.createAndCopy(sim, s.profile, listVMNames(s.count))
	}
	for _, name := range listVMNames(s.count) {
		if _, err := sim.AddVM(
			armsim.VM{Group: group, Name: name, Tags: tags, ResourceName: name + "-net"},
		); err != nil {
			return err
		}
	}
	return nil
}

// createAndCopy creates the first VM with the module and replays its writes for the other names. The module obeys
// Azure's rate limits, under which 5,000 creates take over an hour.
func (b *bench) createAndCopy(sim *armsim.Server, s *vmProfile, names []string) error {
	first := names[0]
	if _, err := b.runBinary(sim, &job{tasks: []options{mergeMaps(s.buildTask(first), s.buildCreateOptions(first))},
		changed: true}); err != nil {
		return err
	}
	writes := sim.Writes()
	for _, name := range names[1:] {
		rename := strings.NewReplacer(first, name).Replace
		for _, write := range writes {
			if err := sim.Begin(write.Method, rename(write.Path), rename(string(write.Body))); err != nil {
				return err
			}
			sim.FinishOperations()
		}
	}
	return nil
}
