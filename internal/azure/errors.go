package azure

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
)

// An Error is an error response from Azure, or the failure of an operation.
type Error struct {
	// Status is the HTTP status, which is 200 for a failed operation.
	Status                           int
	Code, Message, Target, RequestID string
	// Details holds the details at every depth.
	Details []Detail

	// claimsChallenge is the base64 claims in WWW-Authenticate that the token is missing.
	claimsChallenge string
}

// A Detail is one of the causes of an Error.
type Detail struct{ Code, Message, Target string }

func (d Detail) String() string {
	text := strings.Trim(d.Code+": "+strings.TrimSpace(d.Message), ": ")
	if d.Target != "" && !strings.Contains(d.Message, d.Target) {
		text += fmt.Sprintf(" (target %s)", d.Target)
	}
	return text
}

func (e *Error) Error() string {
	var parts []string
	for _, reason := range e.listReasons() {
		// A detail often repeats the error.
		isRepeated := func(part string) bool { return part != "" && strings.HasPrefix(reason.String(), part) }
		if !slices.ContainsFunc(parts, isRepeated) {
			parts = append(parts, reason.String())
		}
	}
	if e.Code == "" {
		parts[0] = strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, cmp.Or(parts[0], http.StatusText(e.Status))))
	}
	if e.RequestID != "" {
		parts = append(parts, fmt.Sprintf("(request ID %s)", e.RequestID))
	}
	if remedy := e.getRemedy(); remedy != "" {
		return strings.TrimSuffix(strings.Join(parts, " "), ".") + ". " + remedy
	}
	return strings.Join(parts, " ")
}

const (
	sizeSeriesRemedy = "New subscriptions cannot deploy the first B series, Av2, F up to Fsv2, or D and E up to v4, " +
		"and older subscriptions get no more quota for them: use v5 or later, or Bsv2. "
	relocationRemedy = "If this task was creating the VM, run it with state: absent before you change the zone or " +
		"location, to delete the resources that it has already created."
)

// getRemedy returns advice for the errors whose message contains none, or "".
func (e *Error) getRemedy() string {
	switch {
	case HasCode(e, "AuthorizationFailed", "LinkedAuthorizationFailed"):
		return "Assign the identity a role that has this action; docs/reliability.md lists what each task needs."
	case HasCode(e, "SubscriptionNotFound", "InvalidSubscriptionId"):
		return "Check subscription_id or AZURE_SUBSCRIPTION_ID: it must be the ID, not the name, " +
			"of a subscription in the tenant of the credentials."
	case e.claimsChallenge != "":
		return "A user needs multifactor authentication to write. Run `az login --claims-challenge " + e.claimsChallenge +
			"` and set auth_source: cli, or use a service principal or a managed identity."
	case HasCode(e, "QuotaExceeded") || HasCode(e, "OperationNotAllowed") && strings.Contains(e.Message, "quota"):
		return "Request more quota, or choose another vm_size or location. " + sizeSeriesRemedy + relocationRemedy
	case HasCode(e, "SkuNotAvailable"):
		return "Choose another vm_size, zone or location. " + sizeSeriesRemedy + relocationRemedy
	case HasCode(e, "AllocationFailed", "ZonalAllocationFailed"):
		return "Try again later, or choose another vm_size, zone or location. " + relocationRemedy
	case HasCode(e, "ReferencedResourceNotProvisioned") && hasFailedReference(e):
		return "Update or recreate the referenced resource, so that its provisioning state is Succeeded."
	case HasCode(e, "OSProvisioningTimedOut", "OSProvisioningClientError", "OSProvisioningInternalError", "VMStartTimedOut",
		"VMAgentStatusCommunicationError"):
		return "To see how far the VM booted, run azure_rm_vm_info with include_instance_view: true and include_serial_log: true."
	case HasCode(e, "RequestDisallowedByPolicy"):
		return "Change the task to meet the policy, or ask its owner for an exemption."
	}
	return ""
}

func (e *Error) listReasons() []Detail {
	return append([]Detail{{e.Code, e.Message, e.Target}}, e.Details...)
}

// HasCode reports whether err wraps an *Error that has one of codes, at the top level or in a detail.
func HasCode(err error, codes ...string) bool {
	return hasReason(err, func(reason Detail) bool {
		return slices.ContainsFunc(codes, func(code string) bool { return strings.EqualFold(code, reason.Code) })
	})
}

func hasReason(err error, matches func(Detail) bool) bool {
	apiError, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc(apiError.listReasons(), matches)
}

// GetStatus returns the HTTP status of the *Error that err wraps, or 0.
func GetStatus(err error) int {
	if apiError, ok := errors.AsType[*Error](err); ok {
		return apiError.Status
	}
	return 0
}

// IsStateConflict reports whether err indicates that the state of the resource no longer permits the request, because
// another client started, stopped, deallocated or deleted it. The caller reads and plans again, as after a 412.
func IsStateConflict(err error) bool {
	return hasReason(err, func(reason Detail) bool {
		return arm.ContainsFold([]string{"OperationNotAllowed", "Conflict"}, reason.Code) &&
			stateConflictPattern.MatchString(reason.Message)
	})
}

var stateConflictPattern = regexp.MustCompile(`(?i)(since|when) (the VM|it) (is|has been) (either )?` +
	`(deallocated|stopped|hibernated|marked|not running|generalized)|requires the VM to be running`)

// hasFailedReference reports whether err rejects a reference to a resource in the Failed state. Network can wrap
// it in a 429 RetryableError, but the state does not change without a write.
func hasFailedReference(err error) bool {
	return hasReason(err, func(reason Detail) bool {
		return strings.EqualFold(reason.Code, "ReferencedResourceNotProvisioned") &&
			strings.Contains(strings.ToLower(reason.Message), "in failed state")
	})
}

// isBusy reports whether err is caused by another operation that is still in progress.
func isBusy(err error) bool {
	return !hasFailedReference(err) && hasReason(err, func(reason Detail) bool {
		contains := func(fragment string) bool { return strings.Contains(strings.ToLower(reason.Message), fragment) }
		switch strings.ToLower(reason.Code) {
		case "retryableerror", "anotheroperationinprogress", "nicreservedforanothervm",
			"canceledandsupersededduetoanotheroperation", "conflictingconcurrentwritenotallowed",
			"referencedresourcenotprovisioned":
			return true
		case "operationnotallowed", "conflict":
			// These codes also cover exhausted quota and other permanent errors.
			return contains("another operation") || contains("concurrent request") ||
				contains("operation") && contains("in progress")
		}
		return false
	})
}

// errorBody is the JSON schema of an error and of each of its details.
type errorBody struct {
	Detail
	Details []errorBody
}

func (b errorBody) flattenDetails() (all []Detail) {
	for _, detail := range b.Details {
		all = append(append(all, detail.Detail), detail.flattenDetails()...)
	}
	return all
}

// parseErrorBody decodes the error in text. Some providers omit the envelope.
func parseErrorBody(text []byte) errorBody {
	var envelope struct {
		errorBody
		Error *errorBody
	}
	_ = json.Unmarshal(text, &envelope) // fields of another type stay empty
	body := *cmp.Or(envelope.Error, &envelope.errorBody)
	// The tags API embeds a provider's error as JSON in its own message.
	if body.Code == "ProviderError" {
		if inner := parseErrorBody([]byte(body.Message)); inner.Code != "" {
			return inner
		}
	}
	return body
}

// claimsPattern accepts only base64, because the remedy puts the value in a shell command.
var claimsPattern = regexp.MustCompile(`\bclaims="([\w+/=-]+)"`)

// parseError returns the error in the response.
func (r response) parseError() *Error {
	body := parseErrorBody(r.body)
	apiError := &Error{
		Status: r.status, Code: body.Code, Message: body.Message, Target: body.Target, Details: body.flattenDetails(),
		RequestID: cmp.Or(r.header.Get("x-ms-request-id"), r.header.Get("x-ms-correlation-request-id")),
	}
	if match := claimsPattern.FindStringSubmatch(strings.Join(r.header.Values("WWW-Authenticate"), ",")); match != nil {
		apiError.claimsChallenge = match[1]
	}
	return apiError
}
