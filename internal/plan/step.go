// Package plan holds the data between planning and applying: steps, their graph, the diff and the diagnostics.
package plan

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
)

// Action is the kind of write that a step performs. Any value but those below is a POST action, such as arm.Start.
type Action string

// The actions that every resource type has.
const (
	Create Action = "create"
	Update Action = "update"
	Tag    Action = "tag"
	Delete Action = "delete"
)

// Purpose distinguishes steps with the same action and target. A planner declares its purposes as constants.
type Purpose string

// A StepKey identifies a step. It is equal across replans and across a fleet's targets.
type StepKey struct {
	Action Action
	// Target and Subject are paths in lower case.
	Target  string
	Purpose Purpose
	Subject string
}

// NewStepKey returns the key of the step without a purpose that applies action to target.
func NewStepKey(action Action, target arm.ID) StepKey {
	return StepKey{Action: action, Target: target.Key()}
}

// A Change is one edit, with its description for the result.
type Change struct {
	arm.Edit
	// Option is the option that asked for the edit. Without one, the edit is not shown.
	Option string
	// Before and After are the values as they may be shown.
	Before, After any
	Disruption    option.Disruption
	// Resent is true if the body already shows the value, and it is sent again because the last operation failed.
	Resent bool
	// Description replaces "option before -> after" in the step's summary.
	Description string
}

// A Step is one write. Check mode prints its Summary, and a real run applies it.
// It holds edits and no body or ETag, because earlier steps change both.
type Step struct {
	Action Action
	// Target is the ARM path that is written.
	Target  string
	Purpose Purpose
	// Subject is the other resource that the step is about, if Purpose alone does not identify it.
	Subject   arm.ID
	Changes   []Change
	DependsOn []StepKey
	// Summary is the step's line in the result's actions. BuildPlan derives it if it is empty.
	Summary string
	// Note follows a derived Summary.
	Note string
	// Shared is true if many targets of a fleet have this step, which is then applied once.
	Shared bool
	// UsesPatch makes an update a PATCH although its type's updates are a PUT.
	UsesPatch bool
	// AtMostOnce is true for a creation that a lost response must not repeat. Its target's name must be unique.
	AtMostOnce bool
	// Invalidates are the resources whose description in the target's body is stale after the step.
	Invalidates []arm.ID
	// Deferred is true if the step waits until every target of the fleet has ended. No step may depend on it.
	Deferred bool
	// Rollback runs in order if Azure accepts the step and its operation fails with one of RollbackCodes.
	Rollback      []Step
	RollbackCodes []string
}

// A CleanupStep runs after all other steps have ended, also after a failure or a signal.
type CleanupStep struct {
	Step
	// Trigger is the step that Azure must have accepted. With the zero Trigger, the step always runs.
	Trigger StepKey
	// HasTakenEffect, if set, is asked about the target's body after a failure. If
	// it returns true, the error is reported and cleanup continues without Fallback.
	HasTakenEffect func(target arm.Doc) bool
	// Fallback runs in order after a failure, and the step is then tried once more.
	Fallback []Step
	// FailureHint follows the error if the step fails for good.
	FailureHint string
}

// Key returns the step's identity.
func (s *Step) Key() StepKey {
	return StepKey{s.Action, strings.ToLower(s.Target), s.Purpose, s.Subject.Key()}
}

// AddDependencies makes the step wait for others. It skips nil steps, and does nothing on a nil receiver.
func (s *Step) AddDependencies(others ...*Step) {
	for _, other := range others {
		if s == nil || other == nil || other == s {
			continue
		}
		if key := other.Key(); !slices.Contains(s.DependsOn, key) {
			s.DependsOn = append(s.DependsOn, key)
		}
	}
}

// SetField adds an edit that the result does not show.
func (s *Step) SetField(path arm.Path, value any) {
	s.Changes = append(s.Changes, Change{Path: path, Value: value})
}

// RemoveTag adds the removal of a tag of doc. The tags API needs its value too.
func (s *Step) RemoveTag(doc arm.Doc, name string) {
	actualName, value, _ := arm.Lookup(arm.GetObject(doc, "tags"), name)
	s.Changes = append(s.Changes, Change{Path: arm.NewTagPath(actualName), Before: value})
}

// ListEdits returns the step's edits.
func (s *Step) ListEdits() []arm.Edit {
	edits := make([]arm.Edit, len(s.Changes))
	for index, change := range s.Changes {
		edits[index] = change.Edit
	}
	return edits
}

// FindChange returns the first change whose path overlaps the dotted path, or nil. The receiver may be nil.
func (s *Step) FindChange(path string) *Change {
	if s == nil {
		return nil
	}
	parsed := arm.ParsePath(path)
	if index := slices.IndexFunc(
		s.Changes,
		func(change Change) bool { return change.Path.Overlaps(parsed) },
	); index >= 0 {
		return &s.Changes[index]
	}
	return nil
}

// GetDisruption returns the highest disruption among the step's changes.
func (s *Step) GetDisruption() option.Disruption {
	disruption := option.None
	for _, change := range s.Changes {
		disruption = max(disruption, change.Disruption)
	}
	return disruption
}

// ApplyEdits returns doc, the target's body, as it will be after the step, as far as that is known.
func (s *Step) ApplyEdits(doc arm.Doc) arm.Doc {
	if s.Action == Create {
		id := arm.ParseIDOrZero(s.Target)
		doc = arm.Doc{"id": s.Target, "name": arm.GetLastSegment(id.Name), "type": id.Type}
	}
	edited := arm.ApplyEdits(doc, s.ListEdits())
	if _, hasETag := edited["etag"]; hasETag {
		edited["etag"] = nil
	}
	return edited
}
