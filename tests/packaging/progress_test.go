package packaging

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestPluginPrintsProgressOnStderrDuringTask(t *testing.T) {
	t.Parallel()
	c := newController(t, installTarball)
	c.addVM("web1")
	c.addVM("web2")
	// The write to web2 is blocked until the expected line is printed.
	barrier, openBarrier := context.WithTimeout(t.Context(), 2*time.Minute)
	defer openBarrier()
	c.Before(func(r armsim.Request) {
		if r.IsWrite() && strings.Contains(r.Path, "/web2") {
			<-barrier.Done()
		}
	})
	var stdout strings.Builder
	command := c.NewCommand("ansible-playbook", c.preparePlaybook("fleet.yml"))
	command.Stdout = &stdout
	stderr, err := command.StderrPipe()
	assert.RequireNoError(t, err)
	assert.RequireNoError(t, command.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "[localhost] 1 of 2 VMs done (") {
			openBarrier()
		}
	}
	assert.RequireNoError(t, command.Wait())
	assert.Equal(t, "progress was printed", errors.Is(barrier.Err(), context.Canceled), true)
	assert.NotContains(t, stdout.String(), "VMs done")
}

func TestPluginPrintsNoProgressUnderNoLog(t *testing.T) {
	t.Parallel()
	c := newController(t, installPlugin)
	c.writeProgram("library/azure_rm_vm_info", "#!/bin/sh\necho 'progress: step one'\necho '{}'\n")
	assert.Contains(t, c.requirePlaybookSuccess("info.yml").Output, "[localhost] step one")
	c.Variables = append(c.Variables, "ANSIBLE_NO_LOG=true")
	assert.NotContains(t, c.requirePlaybookSuccess("info.yml").Output, "step one")
}

// If Ansible's worker is killed, writing a progress line must not kill the binary while a VM is deallocated.
func TestBinarySurvivesClosedStdout(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	assert.RequireNoError(t, err)
	defer writer.Close()
	assert.RequireNoError(t, reader.Close())
	command := exec.Command(harness.Binary, os.DevNull)
	command.Stdout = writer
	assert.ErrorContains(t, command.Run(), "exit status 1")
}
