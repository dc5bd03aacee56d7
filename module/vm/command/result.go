package command

import (
	"cmp"
	"fmt"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/plan"
)

// maxOutputBytes is how much of the end of each stream Azure returns.
const maxOutputBytes = 4096

// streams are the result's keys, each with its key in the instance view.
var streams = []struct{ key, viewKey string }{{"stdout", "output"}, {"stderr", "error"}}

func hasEnded(view any) bool {
	return arm.ContainsFold(
		[]string{"Succeeded", "Failed", "TimedOut", "Canceled"},
		arm.GetString(view, "executionState"),
	)
}

func isTruncated(output string) bool { return len(output) >= maxOutputBytes }

// checkResult reports whether the run command doc has ended, and how. Its provisioning succeeds whatever the exit code.
func checkResult(doc arm.Doc) (isDone bool, diagnostics plan.Diagnostics) {
	view := arm.Get(doc, "properties.instanceView")
	if !hasEnded(view) && !arm.HasFailed(doc) {
		return false, diagnostics
	}
	for _, stream := range streams {
		if isTruncated(arm.GetString(view, stream.viewKey)) {
			diagnostics.Warnings = append(diagnostics.Warnings, fmt.Sprintf(
				"%s is truncated: Azure returns only its last %d bytes. Write longer output to a "+
					"file.", stream.key, maxOutputBytes))
		}
	}
	state, exitCode := arm.GetString(view, "executionState"), int(arm.GetNumber(view, "exitCode"))
	message := cmp.Or(arm.GetString(view, "executionMessage"), "Azure reported no cause")
	switch {
	// The Linux handler reports a script that it killed as Failed, with exit code -1.
	case strings.EqualFold(state, "TimedOut") || exitCode == -1:
		diagnostics.Errors = []string{fmt.Sprintf("the script was ended by a signal or by script_timeout (%d s): %s",
			int(arm.GetNumber(doc, timeoutPath)), message)}
	case exitCode != 0:
		diagnostics.Errors = []string{fmt.Sprintf("the script exited with code %d: %s", exitCode, message)}
	case !strings.EqualFold(state, "Succeeded"):
		diagnostics.Errors = []string{fmt.Sprintf("the script's state is %s: %s", cmp.Or(state, "unknown"), message)}
	}
	return true, diagnostics
}

// FormatResult returns the exit code and the output. rc is null if the script has reported none.
func (r *Reconciler) FormatResult(_ *cache.Reader, attempt *Attempt) map[string]any {
	view := arm.Get(attempt.Awaited, "properties.instanceView")
	fields := map[string]any{"name": r.Task.ID.Name, "rc": nil}
	exitCode := int(arm.GetNumber(view, "exitCode"))
	if exitCode != 0 || arm.MatchesString(view, "executionState", "Succeeded") ||
		r.Task.CheckMode && attempt.Err == nil {
		fields["rc"] = exitCode
	}
	for _, stream := range streams {
		output := arm.GetString(view, stream.viewKey)
		fields[stream.key+"_truncated"] = isTruncated(output)
		if isTruncated(output) {
			output = trimSecretSuffix(output, r.Task.Values)
		}
		output = strings.TrimRight(r.MaskText(output), "\r\n")
		lines := []string{}
		for line := range strings.Lines(output) {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
		fields[stream.key], fields[stream.key+"_lines"] = output, lines
	}
	return fields
}

// trimSecretSuffix returns output without a leading part of a protected parameter, which masking would not recognize.
func trimSecretSuffix(output string, values args.Values) string {
	var trimCount int
	for _, value := range values.GetMap("protected_parameters") {
		secret, _ := args.FormatScalar(value)
		for length := min(len(secret), len(output)); length > trimCount; length-- {
			if strings.HasSuffix(secret, output[:length]) {
				trimCount = length
			}
		}
	}
	return output[trimCount:]
}
