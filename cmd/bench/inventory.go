package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"azure_rm_vm/cmd/bench/peer"
	"azure_rm_vm/internal/armsim"
)

// inventoryPageSize is the number of items in a page that users of Azure's VM list report.
const inventoryPageSize = 200

// inventoryTimeout ends a listing. When it is throttled, the Python plugin doubles its delay after each attempt.
const inventoryTimeout = 5 * time.Minute

// errTimeout means that a run was ended, so that its time is a lower bound.
var errTimeout = errors.New("timed out")

// newInventoryJob returns a job that lists count running VMs with the plugin's default options.
func newInventoryJob(count int) *job {
	return &job{fixture: fixture{foreign, count}, isInventory: true, entryCount: count, pageSize: inventoryPageSize,
		scale: 1}
}

func listInventoryRows() []row {
	throttled := newInventoryJob(1000)
	throttled.throttle = true
	return []row{
		newComparisonRow("100", "100 VMs", 0, newInventoryJob(100)),
		newComparisonRow("1000", "1,000 VMs", 3, newInventoryJob(1000)),
		newComparisonRow("1000-throttled",
			"1,000 VMs, assuming that each batched read counts against the read limit", 0, throttled),
		newComparisonRow("10000", "10,000 VMs", 0, newInventoryJob(10_000)),
	}
}

// runInventory runs `ansible-inventory --list` with the plugin of r, and returns its whole time, including start-up.
func (b *bench) runInventory(sim *armsim.Server, j *job, r runner) (time.Duration, error) {
	directory, err := os.MkdirTemp(b.directory, "inventory")
	if err != nil {
		return 0, err
	}
	if err := peer.InstallCollection(directory, ".", filepath.Join(b.library, ourModule)); err != nil {
		return 0, err
	}
	plugin := "azure_go.compute.azure_rm"
	if r == python {
		plugin = peer.InventoryPlugin
	}
	command, err := b.ansible.NewInventoryCommand(sim, directory, directory, options{"plugin": plugin})
	if err != nil {
		return 0, err
	}
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	start := time.Now()
	if err := command.Start(); err != nil {
		return 0, err
	}
	timer := time.AfterFunc(inventoryTimeout, func() { _ = command.Process.Kill() })
	err = command.Wait()
	elapsed := time.Since(start)
	if !timer.Stop() {
		return elapsed, errTimeout
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%.4000s", plugin, err, &stderr)
	}
	var inventory struct {
		Meta struct{ HostVars map[string]struct{} } `json:"_meta"`
	}
	if err := json.Unmarshal(stdout.Bytes(), &inventory); err != nil {
		return 0, fmt.Errorf("%s: %w", plugin, err)
	}
	if count := len(inventory.Meta.HostVars); count != j.entryCount {
		return 0, fmt.Errorf("%s: expected %d hosts, got %d\n%.4000s", plugin, j.entryCount, count, &stderr)
	}
	return elapsed, nil
}
