// Package properties tests invariants that hold for any task, any state and any input.
//
// The random scenarios are the same on every run. To run more of them, with a random seed:
//
//	RAPID_SEED=0 RAPID_CHECKS=2000 go test ./tests/properties -run Scenarios
package properties

import (
	"flag"
	"os"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestMain(m *testing.M) {
	scenarioCount := "60"
	if harness.IsRaceEnabled() {
		scenarioCount = "15"
	}
	// The command line is parsed later, and overrides these defaults.
	defaults := map[string]string{"seed": "1", "checks": scenarioCount, "nofailfile": "true", "shrinktime": "20s"}
	for name, value := range defaults {
		if os.Getenv("RAPID_"+strings.ToUpper(name)) != "" {
			continue
		}
		if err := flag.Set("rapid."+name, value); err != nil {
			panic(err)
		}
	}
	harness.Main(m)
}

type object = map[string]any

var (
	vmID       = armsim.VMID(harness.Group, harness.Name)
	nicID      = armsim.NICID(harness.Group, "web01")
	publicIPID = armsim.PublicIPID(harness.Group, "web01")
	nsgID      = armsim.NSGID(harness.Group, "web01")
)

// trimIDPrefix returns id without its subscription, resource group and provider, as in disks/web.
func trimIDPrefix(id string) string {
	segments := strings.SplitN(id, "/", 8)
	return segments[len(segments)-1]
}
