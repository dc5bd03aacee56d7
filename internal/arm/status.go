package arm

import (
	"slices"
	"strings"
)

// The POST actions that change a VM's power state or model.
const (
	Start         = "start"
	PowerOff      = "power off"
	ForcePowerOff = "force off"
	Deallocate    = "deallocate"
	Restart       = "restart"
	Generalize    = "generalize"
	Reapply       = "reapply"
)

// FindStatus returns the instance view's status whose code starts with prefix, and the rest of that code in lower case.
func FindStatus(doc Doc, prefix string) (state string, status any) {
	for _, status := range GetArray(doc, "properties.instanceView.statuses") {
		if state, found := strings.CutPrefix(
			strings.ToLower(GetString(status, "code")),
			strings.ToLower(prefix),
		); found {
			return state, status
		}
	}
	return "", nil
}

// HasFailed reports whether the last operation on doc failed.
func HasFailed(doc Doc) bool { return MatchesString(doc, "properties.provisioningState", "Failed") }

// NeedsRepair reports whether doc, the body of id, may show settings that a failed operation never applied.
func NeedsRepair(id ID, doc Doc) bool {
	if !HasFailed(doc) {
		return false
	}
	code, _ := FindStatus(doc, "ProvisioningState/failed/")
	return !slices.ContainsFunc(id.GetTypeInfo().ExternalFailures, func(prefix string) bool {
		return strings.HasPrefix(code, strings.ToLower(prefix))
	})
}

// GetRunningOperation returns what Azure is doing to doc, such as "updating", or "".
func GetRunningOperation(doc Doc) string {
	state := strings.ToLower(GetString(doc, "properties.provisioningState"))
	if slices.Contains([]string{"creating", "updating", "deleting", "migrating"}, state) {
		return state
	}
	return ""
}
