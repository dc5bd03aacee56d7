package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"azure_rm_vm/cmd/bench/peer"
	"azure_rm_vm/internal/armsim"
)

const (
	ourModule       = "azure_rm_vm"
	forks           = 10
	defaultPageSize = 50
)

// A runner selects the implementation that runs a job, and how it is invoked.
type runner int

const (
	withPlugin runner = iota
	libraryOnly
	binaryOnly
	python
)

func (j *job) getModuleName(r runner) string {
	name := ourModule
	if r == python {
		name = peer.Module
	}
	if j.isInfo {
		name += "_info"
	}
	return name
}

func (b *bench) runJob(sim *armsim.Server, j *job, r runner) (time.Duration, error) {
	if j.isInventory {
		return b.runInventory(sim, j, r)
	}
	if r == binaryOnly {
		return b.runBinary(sim, j)
	}
	play, err := b.newPlayCommand(sim, j, r)
	if err != nil {
		return 0, err
	}
	output, err := play.StdoutPipe()
	if err != nil {
		return 0, err
	}
	play.Stderr = play.Stdout
	if err := play.Start(); err != nil {
		return 0, err
	}
	elapsed, text := timePlay(output)
	if err := play.Wait(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%.4000s", j.getModuleName(r), err, text)
	}
	return elapsed, j.verifyResults(text)
}

func (b *bench) newPlayCommand(sim *armsim.Server, j *job, r runner) (*exec.Cmd, error) {
	if j.fixture.profile == threeTier {
		return b.newSystemCommand(sim, r)
	}
	var tasks []peer.Task
	for _, values := range j.tasks {
		task := mergeMaps(peer.Task{j.getModuleName(r): values, "register": "result"}, j.keywords)
		if j.entryCount > 0 {
			task["failed_when"] = fmt.Sprint("result is failed or result.vms | length != ", j.entryCount)
		}
		tasks = append(tasks, task)
	}
	hosts := j.hosts
	if hosts == nil {
		hosts = []string{"localhost"}
	}
	directory, err := os.MkdirTemp(b.directory, "play")
	if err != nil {
		return nil, err
	}
	play, err := b.ansible.NewPlayCommand(sim, directory, hosts, tasks)
	play.Env = append(play.Env, fmt.Sprint("ANSIBLE_FORKS=", forks), "ANSIBLE_LIBRARY="+b.library)
	if r == withPlugin {
		play.Env = append(play.Env, "ANSIBLE_ACTION_PLUGINS="+b.plugins)
	}
	return play, err
}

// timePlay reads Ansible's output and returns it with the time from the play's banner to the recap's.
func timePlay(output io.Reader) (elapsed time.Duration, text string) {
	var all strings.Builder
	var start time.Time
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		all.WriteString(line)
		switch {
		case err != nil:
			return elapsed, all.String()
		case strings.HasPrefix(line, "PLAY ["):
			start = time.Now()
		case strings.HasPrefix(line, "PLAY RECAP"):
			elapsed = time.Since(start)
		}
	}
}

func (j *job) verifyResults(output string) error {
	status := "ok"
	if j.changed {
		status = "changed"
	}
	if count := strings.Count(output, "\n"+status+": ["); count != j.resultCount {
		return fmt.Errorf("expected %d results with status %s, got %d:\n%.4000s", j.resultCount, status, count, output)
	}
	return nil
}

// runBinary runs the only task of j without Ansible and returns the elapsed time.
func (b *bench) runBinary(sim *armsim.Server, j *job) (time.Duration, error) {
	args, err := json.Marshal(mergeMaps(j.tasks[0], options{"_ansible_module_name": j.getModuleName(binaryOnly)}))
	if err != nil {
		return 0, err
	}
	command := exec.Command(filepath.Join(b.library, ourModule), "/dev/stdin")
	command.Env, command.Stdin = peer.BuildEnvironment(sim), bytes.NewReader(args)
	start := time.Now()
	output, err := command.Output()
	elapsed := time.Since(start)
	var result struct {
		Changed bool
		VMs     []struct{}
		Msg     string
	}
	if err := errors.Join(err, json.Unmarshal(output, &result)); err != nil {
		return 0, fmt.Errorf("%s: %w: %s", ourModule, err, result.Msg)
	}
	if result.Changed != j.changed || len(result.VMs) != j.entryCount {
		return 0, fmt.Errorf("expected changed %t and %d VMs, got %t and %d", j.changed, j.entryCount, result.Changed,
			len(result.VMs))
	}
	return elapsed, nil
}
