package armsim

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Error is an API error in ARM's format.
type Error struct {
	Status  int      `json:"-"`
	Code    string   `json:"code"`
	Message string   `json:"message"`
	Target  string   `json:"target,omitempty"`
	Details []*Error `json:"details,omitzero"`

	retryAfter time.Duration
}

func (e *Error) Error() string { return fmt.Sprintf("%d %s: %s", e.Status, e.Code, e.Message) }

// GetErrorCode returns the ARM error code in err, or "" if it holds none.
func GetErrorCode(err error) string {
	if apiError, ok := errors.AsType[*Error](err); ok {
		return apiError.Code
	}
	return ""
}

func toAPIError(err error) *Error {
	if apiError, ok := errors.AsType[*Error](err); ok {
		return apiError
	}
	return newError(http.StatusInternalServerError, "InternalServerError", "%v", err)
}

func (e *Error) toObject() Object {
	o := Object{"code": e.Code, "message": e.Message}
	if e.Target != "" {
		o["target"] = e.Target
	}
	if e.Details != nil {
		details := []any{}
		for _, detail := range e.Details {
			details = append(details, detail.toObject())
		}
		o["details"] = details
	}
	return o
}

func (e *Error) withTarget(target string) *Error {
	e.Target = target
	return e
}

func (e *Error) withDetail(code, format string, args ...any) *Error {
	e.Details = append(e.Details, newError(0, code, format, args...))
	return e
}

func (e *Error) withRetryAfter(wait time.Duration) *Error {
	e.retryAfter = wait
	return e
}

func newError(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func newBadRequest(code, format string, args ...any) *Error {
	return newError(http.StatusBadRequest, code, format, args...)
}

func newNotFound(code, format string, args ...any) *Error {
	return newError(http.StatusNotFound, code, format, args...)
}

func newConflict(code, format string, args ...any) *Error {
	return newError(http.StatusConflict, code, format, args...)
}

// newNetworkError returns a 400 error of the Network provider, which always has a list of details.
func newNetworkError(code, format string, args ...any) *Error {
	apiError := newBadRequest(code, format, args...)
	apiError.Details = []*Error{}
	return apiError
}

func newInvalidParameter(target, format string, args ...any) *Error {
	return newBadRequest("InvalidParameter", format, args...).withTarget(target)
}

func newInvalidValue(target string) *Error {
	return newInvalidParameter(target, "The value of parameter %s is invalid.", target)
}

func newMissingParameter(target string) *Error {
	return newInvalidParameter(target, "Required parameter '%s' is missing (null).", target)
}

func newNotAllowed(format string, args ...any) *Error {
	return newConflict("OperationNotAllowed", format, args...)
}

func newChangeNotAllowed(target string) *Error {
	return newConflict("PropertyChangeNotAllowed", "Changing property '%s' is not allowed.", target).withTarget(target)
}

func newRetryableError() *Error {
	return newError(http.StatusTooManyRequests, "RetryableError", "A retryable error occurred.")
}

// runInOrder runs checks until one fails.
func runInOrder(checks ...func() error) error {
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}
