package result

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"azure_rm_vm/tests/assert"
)

func TestProgressIsMaskedAndRateLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		report, stop := newMasker("Passw0rd!").StartProgress(&out)
		time.Sleep(11 * time.Second)
		report("1 of 3 VMs done")
		report("2 of 3 VMs done:\nPassw0rd!")
		time.Sleep(75 * time.Second)
		report("3 of 3 VMs done")
		stop()
		time.Sleep(time.Minute)
		assert.Equal(t, "output", out.String(), "progress: running (10s)\n"+
			"progress: 2 of 3 VMs done: ******** (20s)\n"+
			"progress: 2 of 3 VMs done: ******** (1m20s)\n")
	})
}

func TestProgressIsSilentForShortTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		report, stop := newMasker().StartProgress(&out)
		report("create VM web")
		time.Sleep(9 * time.Second)
		stop()
		assert.Equal(t, "output", out.String(), "")
	})
}
