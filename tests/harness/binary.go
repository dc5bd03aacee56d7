package harness

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// Binary is the path of the module's executable, in a temporary directory. Main sets it.
var Binary string

// Main builds the binary, with the race detector if the tests have it, and runs the tests.
func Main(m *testing.M) {
	executable, err := buildBinary()
	if err != nil {
		log.Fatal(err)
	}
	directory, err := os.MkdirTemp("", "azure_rm_vm")
	if err != nil {
		log.Fatal(err)
	}
	// The tests run a private copy, which a rebuild by another test package cannot replace.
	Binary = filepath.Join(directory, "azure_rm_vm")
	if err := os.WriteFile(Binary, executable, 0o755); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(directory) }()
	m.Run()
}

// buildBinary returns the content of the executable. The output path is stable within a checkout, so go build skips
// the link when it is up to date. A file lock serializes the test packages that run concurrently.
func buildBinary() ([]byte, error) {
	moduleFile, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOMOD: %w", err)
	}
	raceFlag := fmt.Sprint("-race=", IsRaceEnabled())
	outputDirectory := filepath.Join(filepath.Dir(strings.TrimSpace(string(moduleFile))), ".tools", "test"+raceFlag)
	if err := os.MkdirAll(outputDirectory, 0o755); err != nil {
		return nil, err
	}
	lock, err := os.Open(outputDirectory)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, fmt.Errorf("locking %s: %w", outputDirectory, err)
	}
	outputPath := filepath.Join(outputDirectory, "azure_rm_vm")
	build := exec.Command("go", "build", "-buildvcs=false", raceFlag, "-ldflags=-s -w", "-o", outputPath,
		"azure_rm_vm/cmd/azure_rm_vm")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", build, err, output)
	}
	return os.ReadFile(outputPath)
}

// IsRaceEnabled reports whether the race detector is enabled, which makes the binary slow and large.
func IsRaceEnabled() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
