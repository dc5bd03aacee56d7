// Package recovery converts a panic into an error, because Ansible must receive
// a result whichever goroutine panicked.
package recovery

import (
	"fmt"
	"runtime/debug"
)

// CatchPanic returns the error of function, or an error that describes its panic.
func CatchPanic(function func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in azure_rm_vm, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	return function()
}
