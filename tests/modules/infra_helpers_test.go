package modules

import (
	"strings"
	"sync"
	"sync/atomic"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// finishOperationsAfterFirstRead ends all operations when the second read of the resource id arrives.
func finishOperationsAfterFirstRead(environment *harness.Environment, id string) {
	var readCount atomic.Int64
	environment.Before(func(request armsim.Request) {
		if harness.IsRead(request) && strings.EqualFold(request.Path, harness.ExpandID(id)) && readCount.Add(1) == 2 {
			environment.FinishOperations()
		}
	})
}

// runBeforeFirstWrite calls change once, between a task's reads and its first write.
func runBeforeFirstWrite(environment *harness.Environment, change func()) {
	changeOnce := sync.OnceFunc(change)
	environment.Before(func(request armsim.Request) {
		if request.IsWrite() {
			changeOnce()
		}
	})
}

// requireParallelSuccess runs tasks so that all of them have read before any writes. Each must succeed.
func requireParallelSuccess(environment *harness.Environment, tasks ...[]any) {
	verify := environment.RequireConcurrentRequests(len(tasks), armsim.Request.IsWrite)
	var processes []*harness.Process
	for _, task := range tasks {
		processes = append(processes, environment.StartTask(task...))
	}
	for _, process := range processes {
		environment.AssertFields(process.WaitForResult().JSON, "{changed: true, failed: null, msg: null}")
	}
	verify()
}
