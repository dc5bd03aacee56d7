package result

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// progressInterval is the delay of the first progress line and the minimum time between two.
	progressInterval = 10 * time.Second
	// heartbeatInterval is the time after which an unchanged progress message is repeated.
	heartbeatInterval = time.Minute
)

// StartProgress writes the latest message passed to report to w, masked and at a bounded rate, on lines that the action
// plugin displays. report is safe for concurrent use and does not block. After stop returns, nothing is written.
func (m *Masker) StartProgress(w io.Writer) (report func(message string), stop func()) {
	var latestMessage atomic.Value
	latestMessage.Store("running")
	stopped := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		startTime := time.Now()
		var writtenMessage string
		var writtenAfter time.Duration
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			message, elapsed := latestMessage.Load().(string), time.Since(startTime).Round(time.Second)
			if message == writtenMessage && elapsed-writtenAfter < heartbeatInterval {
				continue
			}
			writtenMessage, writtenAfter = message, elapsed
			line := strings.Join(strings.Fields(truncateLine(m.MaskText(message))), " ")
			_, _ = fmt.Fprintf(w, "progress: %s (%s)\n", line, elapsed) // A closed output must not stop the task.
		}
	})
	return func(message string) { latestMessage.Store(message) }, func() {
		close(stopped)
		writer.Wait()
	}
}
