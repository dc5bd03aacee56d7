package main

import (
	"bytes"
	"os"
	"regexp"
	"strconv"
	"time"
)

var (
	moduleCommand = regexp.MustCompile(`^[^\x00]*([/_]azure_rm_vm\w*\x00|\x00[^\x00 ]*/AnsiballZ_\w+\.py\x00$)`)
	highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
)

// watchMemory samples the module processes that use cloudURL. getPeak stops it and returns the highest peak in
// megabytes, or 0 without /proc. getrusage is unsuitable: Ansible reaps these processes, and Linux includes the
// parent's memory in a child's maximum.
func watchMemory(cloudURL string) (getPeak func() float64) {
	stop, result := make(chan struct{}), make(chan float64)
	w := memoryWatcher{environmentEntry: []byte("=" + cloudURL + "\x00"), isModule: map[string]bool{}}
	for _, pid := range listProcesses() {
		w.isModule[pid] = false
	}
	go func() {
		for ticks := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-ticks:
				w.takeSample()
			case <-stop:
				result <- w.kilobytes * 1024 / 1e6
				return
			}
		}
	}()
	return func() float64 { close(stop); return <-result }
}

type memoryWatcher struct {
	environmentEntry []byte
	// isModule has no entry for a process that may still exec a module.
	isModule  map[string]bool
	kilobytes float64
}

func (w *memoryWatcher) takeSample() {
	for _, pid := range listProcesses() {
		if _, known := w.isModule[pid]; !known && moduleCommand.Match(readProcessFile(pid, "cmdline")) {
			// The environment is empty for a moment during an exec.
			if variables := readProcessFile(pid, "environ"); len(variables) > 0 {
				w.isModule[pid] = bytes.Contains(variables, w.environmentEntry)
			}
		}
		if !w.isModule[pid] {
			continue
		}
		if found := highWaterMark.FindSubmatch(readProcessFile(pid, "status")); found != nil {
			kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
			w.kilobytes = max(w.kilobytes, kilobytes)
		}
	}
}

// listProcesses returns the entries of /proc. Those that are not processes exist from the start, and so are never
// read.
func listProcesses() (pids []string) {
	entryCount, _ := os.ReadDir("/proc")
	for _, entry := range entryCount {
		pids = append(pids, entry.Name())
	}
	return pids
}

// readProcessFile returns the content of file in /proc/pid, or nil if the process has exited.
func readProcessFile(pid, file string) []byte {
	content, _ := os.ReadFile("/proc/" + pid + "/" + file)
	return content
}
