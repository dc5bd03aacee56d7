package plan

import "azure_rm_vm/internal/arm"

// A Wait polls a resource after the steps have succeeded. It is no change, and check mode skips it.
type Wait struct {
	Target arm.ID
	// Expand is the property that each read expands.
	Expand string
	// Description completes "while waiting for".
	Description string
	// AfterCleanup is true if it follows the cleanup steps. Otherwise it precedes them.
	AfterCleanup bool
	// Check reports whether doc, the target's body, ends the wait, and the warnings and errors with which it does.
	Check func(doc arm.Doc) (isDone bool, diagnostics Diagnostics)
}
