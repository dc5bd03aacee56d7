package framework

import (
	"testing"

	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/tests/assert"
)

func TestFormatProgressCountsTargetsOfFleetOnly(t *testing.T) {
	for expected, progress := range map[string]reconcile.Progress{
		"":                                  {TotalCount: 1, DoneCount: 1},
		"last completed step: create NIC a": {TotalCount: 1, LastAction: "create NIC a"},
		"14 of 200 VMs done, 1 failed":      {DisplayType: "VM", TotalCount: 200, DoneCount: 14, FailedCount: 1},
		"0 of 2 VMs done; last completed step: start VM a": {DisplayType: "VM", TotalCount: 2, LastAction: "start VM a"},
	} {
		assert.Equal(t, "message", formatProgress(progress), expected)
	}
}
