package armsim

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"
	"uuid"
)

// Operation is a kind of long-running operation.
type Operation string

// The kinds of operation. UpdateVM includes reapply and redeploy; a write is a create or an update.
const (
	CreateVM       Operation = "CreateVM"
	UpdateVM       Operation = "UpdateVM"
	DeleteVM       Operation = "DeleteVM"
	StartVM        Operation = "StartVM"
	RestartVM      Operation = "RestartVM"
	PowerOffVM     Operation = "PowerOffVM"
	DeallocateVM   Operation = "DeallocateVM"
	WriteDisk      Operation = "WriteDisk"
	DeleteDisk     Operation = "DeleteDisk"
	WriteNIC       Operation = "WriteNIC"
	DeleteNIC      Operation = "DeleteNIC"
	WritePublicIP  Operation = "WritePublicIP"
	DeletePublicIP Operation = "DeletePublicIP"
	WriteNSG       Operation = "WriteNSG"
	DeleteNSG      Operation = "DeleteNSG"
	WriteNetwork   Operation = "WriteNetwork"
	DeleteNetwork  Operation = "DeleteNetwork"
	DeleteGroup    Operation = "DeleteGroup"
)

// Timing defines when an operation ends: after Duration has elapsed and Polls polls have found it in progress.
type Timing struct {
	Duration time.Duration
	Polls    int
	// RetryAfter holds the seconds for the first response, then for each poll. The last repeats; 0 sends no header.
	RetryAfter []int
}

type operation struct {
	id                   string
	name                 Operation
	resource             *resource // nil for an operation on a group
	timing               Timing
	onComplete           func(failure *Error) *Error
	statusURL, resultURL string

	start, end time.Time
	status     string
	failure    *Error
	// renderResult, if set, returns the body of the result once the operation has succeeded.
	renderResult func(c *call) Object
	polls        int
	isStalled    bool // it waits for the guest, so a deallocation preempts it
	hasElapsed   bool // its duration has elapsed
}

const inProgress = "InProgress"

func (op *operation) isImmediate() bool {
	return op.timing.Duration == 0 && op.timing.Polls == 0 && op.failure == nil
}

func (s *Server) buildURL(path string, query url.Values) string {
	return s.URL + (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// beginOperation creates an operation on r. scheduleOperation starts its timer after the response is built.
func (s *Server) beginOperation(c *call, name Operation, r *resource, status int,
	onComplete func(*Error) *Error) *operation {
	op := &operation{id: uuid.New().String(), name: name, resource: r, timing: s.settings.Timings[name],
		onComplete: onComplete, start: time.Now(), status: inProgress}
	if c.fault.hasKind(FailOperation) {
		op.failure = c.fault.toError()
	}
	if c.fault.hasKind(FailExtension) && onComplete != nil {
		op.onComplete = func(failure *Error) *Error { return cmp.Or(onComplete(failure), c.fault.toError()) }
	}
	namespace, region := "Microsoft.Resources", "global"
	if r != nil {
		r.activeOperation = op
		namespace, region = r.id.getNamespace(), cmp.Or(r.getLocation(), region)
	}
	base := "/subscriptions/" + c.segments[1] + "/providers/" + namespace + "/locations/" + region
	query := url.Values{"api-version": {c.getAPIVersion()}, "s": {strings.Repeat(op.id, 8)}} // Azure signs these URLs
	op.statusURL = s.buildURL(base+"/operations/"+op.id, query)
	op.resultURL = s.buildURL(base+"/operationResults/"+op.id, query)
	if namespace == "Microsoft.Compute" {
		op.resultURL = op.statusURL + "&monitor=true"
	}
	s.operations[op.id], c.startedOperation = op, op
	s.setOperationHeaders(c, op, status)
	return op
}

func (s *Server) setOperationHeaders(c *call, op *operation, status int) {
	if op.resource != nil {
		c.responseHeader.Set("Azure-AsyncOperation", op.statusURL)
	}
	if status == http.StatusAccepted {
		c.responseHeader.Set("Location", op.resultURL)
	}
	s.setRetryAfter(c, op.getRetryAfter())
}

func (op *operation) getRetryAfter() time.Duration {
	waits := op.timing.RetryAfter
	if len(waits) == 0 {
		return 0
	}
	return time.Duration(waits[min(op.polls, len(waits)-1)]) * time.Second
}

func (s *Server) scheduleOperation(op *operation, isSynchronous bool) {
	elapse := func() {
		op.hasElapsed = true
		if isSynchronous || op.polls >= op.timing.Polls {
			s.finishOperation(op)
		}
	}
	if isSynchronous || op.timing.Duration == 0 {
		elapse()
		return
	}
	time.AfterFunc(s.settings.scaleDuration(op.timing.Duration), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		elapse()
	})
}

func (s *Server) finishOperation(op *operation) {
	if op.status != inProgress {
		return
	}
	r := op.resource
	// A resource can be deleted with its group or its VM during its own operation.
	if op.onComplete != nil && (r == nil || s.findResource(r.id.String()) == r) {
		op.failure = op.onComplete(op.failure)
	}
	op.status, op.end, op.onComplete = "Succeeded", time.Now(), nil
	if op.failure != nil {
		op.status = "Failed"
	}
	if r == nil {
		return
	}
	r.activeOperation = nil
	if op.name != CreateVM && getString(r.body, "properties.provisioningState") != op.status {
		r.updateETag()
	}
	r.setProvisioningState(op.status)
	if r.runtime != nil {
		r.runtime.failure, r.runtime.changedAt = op.failure, op.end
		s.updateAgent(r, op)
	}
}

// preemptOperation cancels op because a newer operation replaces it.
func (s *Server) preemptOperation(op *operation) {
	op.failure = newConflict("OperationPreempted", "Operation execution has been preempted by a more recent operation.")
	s.finishOperation(op)
	op.status = "Canceled"
}

// FinishOperations ends every operation in progress now.
func (s *Server) FinishOperations() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, op := range s.operations {
		s.finishOperation(op)
	}
}

const (
	operationStatusPattern = "subscriptions/*/providers/*/locations/*/operations/*"
	operationResultPattern = "subscriptions/*/providers/*/locations/*/operationResults/*"
)

func listOperationRoutes() []route {
	return []route{
		{"GET", operationStatusPattern, "", (*Server).getOperationStatus},
		{"GET", operationResultPattern, "", (*Server).getOperationResult},
	}
}

func isPoll(c *call) bool {
	_, status := matchPattern(c.segments, operationStatusPattern)
	_, result := matchPattern(c.segments, operationResultPattern)
	return status || result
}

func (s *Server) pollOperation(c *call, id string) (*operation, error) {
	op := s.operations[id]
	if op == nil {
		return nil, newNotFound("NotFound", "The operation '%s' was not found.", id)
	}
	if op.status == inProgress && c.fault.hasKind(FailOperation) {
		op.failure = c.fault.toError()
		s.finishOperation(op)
	}
	if op.hasElapsed && op.polls >= op.timing.Polls {
		s.finishOperation(op)
	}
	op.polls++
	if op.status == inProgress {
		s.setRetryAfter(c, op.getRetryAfter())
	}
	return op, nil
}

func (s *Server) getOperationStatus(c *call, args []string) (Response, error) {
	if c.query.Get("monitor") == "true" {
		return s.getOperationResult(c, args)
	}
	op, err := s.pollOperation(c, args[3])
	if err != nil {
		return Response{}, err
	}
	body := Object{"name": op.id, "status": op.status, "startTime": formatTimestamp(op.start)}
	if op.status != inProgress {
		body["endTime"] = formatTimestamp(op.end)
		if op.failure != nil {
			body["error"] = op.failure.toObject()
		}
	}
	if op.status == "Succeeded" && op.renderResult != nil {
		setValue(body, "properties.output", op.renderResult(c))
	}
	return respondOK(body)
}

func (s *Server) getOperationResult(c *call, args []string) (Response, error) {
	op, err := s.pollOperation(c, args[3])
	switch {
	case err != nil:
		return Response{}, err
	case op.status == inProgress:
		c.responseHeader.Set("Location", op.resultURL)
		return Response{Status: http.StatusAccepted}, nil
	case op.failure != nil:
		return Response{}, op.failure
	case op.renderResult != nil:
		return respondOK(op.renderResult(c))
	case op.name == WriteDisk:
		return respondOK(s.renderResource(c, op.resource))
	}
	return respondOK(nil)
}
