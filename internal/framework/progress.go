package framework

import (
	"fmt"

	"azure_rm_vm/internal/reconcile"
)

// ReportProgress sets the message that the action plugin displays next. It is safe for concurrent use.
func (i *Invocation) ReportProgress(progress reconcile.Progress) {
	if message := formatProgress(progress); i.onProgress != nil && message != "" {
		i.onProgress(message)
	}
}

// formatProgress returns progress as one line, or "" for a single target without a completed step.
func formatProgress(progress reconcile.Progress) string {
	lastStep := ""
	if progress.LastAction != "" {
		lastStep = "last completed step: " + progress.LastAction
	}
	if progress.TotalCount <= 1 {
		return lastStep
	}
	message := fmt.Sprintf("%d of %d %ss done", progress.DoneCount, progress.TotalCount, progress.DisplayType)
	if progress.FailedCount > 0 {
		message += fmt.Sprintf(", %d failed", progress.FailedCount)
	}
	if lastStep != "" {
		message += "; " + lastStep
	}
	return message
}
