// Package diagnosis adds a VM's instance view and serial log to its entry in azure_rm_vm_info.
package diagnosis

import (
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
)

// Options select what AddKeys adds.
var Options = []option.Option{
	{
		Name: "include_instance_view", Type: args.Bool, Default: false,
		Help: "Add `instance_view` to each VM, with `statuses`, `vm_agent`, `extensions` and `disks`. " +
			"That takes one more request for each VM.",
	},
	{
		Name: "include_serial_log", Type: args.Bool, Default: false,
		Help: "Add `serial_log`, the last 64 KiB of each VM's serial log, and `serial_log_truncated`. The VM needs " +
			"`boot_diagnostics`. If the log cannot be read, it is null and `serial_log_error` has the cause.",
	},
}

// AddKeys adds the keys that the options of task ask for to entry. vm is the body of task.ID.
func AddKeys(entry map[string]any, reader *cache.Reader, task resource.Task, vm arm.Doc) {
	if task.Values.GetBool("include_instance_view") {
		// The subscription's status list, from which a long list takes its power states, may omit extensions.
		request := cache.Request{Path: task.ID.String() + "/instanceView"}
		view := resource.ConvertToSnakeCase(reader.RequireResponse(request).Decode()).(arm.Doc)
		for key, empty := range (arm.Doc{"statuses": []any{}, "extensions": []any{}, "disks": []any{}, "vm_agent": nil}) {
			if view[key] == nil {
				view[key] = empty
			}
		}
		delete(view, "boot_diagnostics") // it holds only the URLs of blobs
		entry["instance_view"] = view
	}
	if task.Values.GetBool("include_serial_log") {
		tail, failure := readSerialLog(reader, task.ID, vm)
		entry["serial_log"] = resource.ConvertEmptyToNull(formatLog(tail))
		entry["serial_log_error"] = resource.ConvertEmptyToNull(failure)
		entry["serial_log_truncated"] = tail.Offset > 0
	}
}

// readSerialLog returns the end of the serial log of vm, the body of id, or why there is none.
func readSerialLog(reader *cache.Reader, id arm.ID, vm arm.Doc) (tail cache.BlobTail, failure string) {
	if !arm.IsTrue(vm, "properties.diagnosticsProfile.bootDiagnostics.enabled") {
		return tail, "Boot diagnostics are disabled. Set boot_diagnostics: {enabled: true} in azure_rm_vm, and " +
			"restart the VM."
	}
	response := reader.GetResponse(cache.Request{
		Kind:    cache.KindBlobTail,
		Path:    id.String() + "/retrieveBootDiagnosticsData",
		Variant: "serialConsoleLogBlobUri",
	})
	tail, _ = response.Result.(cache.BlobTail)
	switch {
	case response.Err != nil:
		return tail, "Reading the serial log failed: " + response.Err.Error()
	case formatLog(tail) == "":
		return tail, "The VM has written no serial log yet. Try again in a few minutes."
	}
	return tail, ""
}

// formatLog returns tail as text with LF line ends, without the blob's NUL padding and a partial first line.
func formatLog(tail cache.BlobTail) string {
	text := strings.NewReplacer("\x00", "", "\r", "").Replace(string(tail.Content))
	if _, wholeLines, found := strings.Cut(text, "\n"); found && tail.Offset > 0 {
		text = wholeLines
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
