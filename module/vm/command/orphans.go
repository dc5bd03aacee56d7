package command

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
)

const (
	// nameFormat has the task's start in Unix seconds and a random suffix. Later releases must recognize it.
	nameFormat  = "ansible-%d-%s"
	timeoutPath = "properties.timeoutInSeconds"
	// resultGracePeriod is how long a live task may take to read a result, clock skew included.
	resultGracePeriod = 10 * time.Minute
	// maxStartDelay is how long a live task's script may stay queued, in the task and in Azure.
	maxStartDelay = 24 * time.Hour
)

// NewName returns a unique run command name for a task that started at startTime. Linux may not run a reused name.
func NewName(startTime time.Time) string {
	return fmt.Sprintf(nameFormat, startTime.Unix(), strings.ToLower(rand.Text()[:12]))
}

// planOrphanDeletions adds and returns the deletion of each command in ids that an interrupted task left.
func (r *Reconciler) planOrphanDeletions(p *resource.Planner, ids []arm.ID) (deletions []*plan.Step) {
	for _, id := range ids {
		var unixTime int64
		var suffix string
		_, err := fmt.Sscanf(arm.GetLastSegment(id.Name), nameFormat, &unixTime, &suffix)
		taskStart := time.Unix(unixTime, 0)
		if err != nil || len(suffix) != 12 || r.StartTime.Sub(taskStart) < resultGracePeriod {
			continue
		}
		doc := p.Reader.GetBody(cache.NewExpandedRequest(id, "instanceView"))
		if doc != nil && r.StartTime.Sub(getLatestEnd(doc, taskStart)) > resultGracePeriod {
			deletions = append(deletions, p.Builder.AddStep(plan.Step{
				Action: plan.Delete, Target: id.String(), Note: ", which an interrupted task left",
			}))
		}
	}
	return deletions
}

// getLatestEnd returns the time by which the run command doc, whose task began at taskStart, has certainly ended.
func getLatestEnd(doc arm.Doc, taskStart time.Time) time.Time {
	view := arm.Get(doc, "properties.instanceView")
	timeout := time.Duration(arm.GetNumber(doc, timeoutPath)) * time.Second
	startTime, startErr := time.Parse(time.RFC3339, arm.GetString(view, "startTime"))
	endTime, endErr := time.Parse(time.RFC3339, arm.GetString(view, "endTime"))
	switch {
	case hasEnded(view) && endErr == nil:
		return endTime
	case arm.HasFailed(doc):
		return taskStart
	case startErr == nil && !startTime.IsZero() && timeout > 0:
		return startTime.Add(timeout)
	}
	return taskStart.Add(maxStartDelay + timeout)
}
