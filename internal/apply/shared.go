package apply

import (
	"context"
	"sync"

	"azure_rm_vm/internal/plan"
)

// SharedSteps applies each step that many targets of a fleet have in common once. Its zero value is ready.
type SharedSteps struct {
	mutex    sync.Mutex
	attempts map[plan.StepKey]*sharedAttempt
}

type sharedAttempt struct {
	done    chan struct{}
	outcome outcome
	// wasInterrupted is true if the context of the target that made the attempt ended first.
	wasInterrupted bool
}

// runOnce returns the outcome of the step with key, calling write unless another target does. Each target
// waits under its own ctx. Only a success is kept: a failure reaches only the targets that waited for it.
func (s *SharedSteps) runOnce(ctx context.Context, key plan.StepKey, write func() outcome) outcome {
	for {
		attempt, isOwner := s.joinAttempt(key)
		if isOwner {
			attempt.outcome = write()
			if attempt.outcome.err != nil {
				attempt.wasInterrupted = ctx.Err() != nil
				s.removeAttempt(key)
			}
			close(attempt.done)
			return attempt.outcome
		}
		select {
		case <-ctx.Done():
			return outcome{err: context.Cause(ctx)}
		case <-attempt.done:
			if !attempt.wasInterrupted {
				return attempt.outcome
			}
		}
	}
}

func (s *SharedSteps) joinAttempt(key plan.StepKey) (attempt *sharedAttempt, isOwner bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.attempts[key] != nil {
		return s.attempts[key], false
	}
	if s.attempts == nil {
		s.attempts = map[plan.StepKey]*sharedAttempt{}
	}
	s.attempts[key] = &sharedAttempt{done: make(chan struct{})}
	return s.attempts[key], true
}

func (s *SharedSteps) removeAttempt(key plan.StepKey) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.attempts, key)
}
