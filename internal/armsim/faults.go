package armsim

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// FaultKind is a failure mode of a request.
type FaultKind int

// The kinds of fault.
const (
	// Reject responds with the fault's Status and Code, and does not apply the request.
	Reject FaultKind = iota
	// DropBefore closes the connection without applying the request.
	DropBefore
	// DropAfter applies the request, then closes the connection.
	DropAfter
	// TruncateBody applies the request, then sends half of the body.
	TruncateBody
	// NotJSON applies the request, then sends an HTML page with the original status.
	NotJSON
	// FailOperation fails the operation that the request starts, or that it polls while in progress.
	FailOperation
	// ExpireToken permanently expires the request's token before it is validated.
	ExpireToken
	// Hang neither applies the request nor responds, until the client disconnects.
	Hang
	// FailExtension completes the VM operation that the request starts, then reports it as failed with
	// VMExtensionProvisioningError. After a start, the VM is running and its provisioning state is Failed.
	FailExtension
)

// Always, as a fault's Times, triggers it on every matching request.
const Always = -1

// Fault selects the requests that fail, and their failure mode. With no Method, Path or When it matches
// every request, authentication included.
type Fault struct {
	Kind FaultKind

	Method string
	// Path is a case-insensitive substring of the path. A final $ anchors it to the end.
	Path string
	When func(Request) bool
	// Nth is the first matching request that triggers the fault, counted from 1 since Inject. The default is 1.
	Nth int
	// Times is the number of consecutive matching requests that trigger the fault. The default is 1.
	Times int

	// Status, Code and Message define the error. Status defaults to 500, and the others derive from it.
	Status  int
	Code    string
	Message string
	// RetryAfter is sent with a Reject. A fraction of a second is exact in Retry-After-Ms.
	RetryAfter time.Duration
}

// Injection is an active fault.
type Injection struct {
	// Remove deactivates the fault.
	Remove func()

	fault         Fault
	matched, hits atomic.Int64
}

// Hits returns the number of requests that triggered the fault.
func (i *Injection) Hits() int { return int(i.hits.Load()) }

// Inject activates fault. If a request triggers several faults, the oldest applies.
func (s *Server) Inject(fault Fault) *Injection {
	injection := &Injection{fault: fault}
	injection.Remove = s.traffic.faults.addValue(injection)
	return injection
}

func (t *traffic) selectFault(r Request) *Fault {
	var chosen *Fault
	for _, injection := range t.faults.listValues() {
		f := &injection.fault
		if !f.matchesRequest(r) {
			continue
		}
		past := int(injection.matched.Add(1)) - cmp.Or(f.Nth, 1)
		if chosen == nil && past >= 0 && (f.Times == Always || past < cmp.Or(f.Times, 1)) {
			injection.hits.Add(1)
			chosen = f
		}
	}
	return chosen
}

func (f *Fault) matchesRequest(r Request) bool {
	return (f.Method == "" || f.Method == r.Method) &&
		strings.Contains(toKey(r.Path)+"$", toKey(f.Path)) &&
		(f.When == nil || f.When(r))
}

func (f *Fault) hasKind(kinds ...FaultKind) bool { return f != nil && slices.Contains(kinds, f.Kind) }

func (f *Fault) toError() *Error {
	status := cmp.Or(f.Status, http.StatusInternalServerError)
	code := strings.ReplaceAll(http.StatusText(status), " ", "")
	if f.Kind == FailOperation {
		code = "InternalExecutionError"
	}
	message := "The request could not be completed. Please retry later."
	if f.Kind == FailExtension {
		code, message = "VMExtensionProvisioningError", "VM has reported a failure when processing extension 'monitor'."
	}
	return newError(status, cmp.Or(f.Code, code), "%s", cmp.Or(f.Message, message)).withRetryAfter(f.RetryAfter)
}
