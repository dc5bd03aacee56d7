// Package modules tests the standalone modules through the real binary. Each file is named <group>_<subject>_test.go.
package modules

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// newEnvironment marks the test as parallel and returns its own simulator.
func newEnvironment(t *testing.T, configure ...func(*armsim.Settings)) *harness.Environment {
	t.Helper()
	t.Parallel()
	return harness.NewEnvironment(t, configure...)
}
