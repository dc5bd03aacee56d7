package reconcile

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/internal/plan"
	"azure_rm_vm/result"
)

// report adds the common keys to fields, and stores that as the target's result.
// It releases all of the plan that the rest of the run does not need.
func (r *Runner) report[D any](t *targetState[D], fields map[string]any) {
	fields["changed"], fields["actions"], fields["drift"] = t.Changed, append(
		[]string{},
		t.Actions...), append(
		[]plan.Drift{},
		t.Plan.Drift...)
	if label := t.ID.FormatLabel(); r.Diff && t.Plan.Diff.Before != nil {
		t.diff = map[string]any{
			"before":        t.Plan.Diff.Before,
			"after":         t.Plan.Diff.After,
			"before_header": label,
			"after_header":  label,
		}
		fields["diff"] = t.diff
	}
	if warnings := t.Plan.Diagnostics.Warnings; len(warnings) > 0 {
		fields["warnings"] = slices.Clone(warnings)
	}
	if t.Err != nil {
		message := r.FormatError(t.Err)
		if t.Changed && len(t.Actions) > 0 {
			message += " Already done: " + strings.Join(t.Actions, "; ") + "."
		}
		fields["failed"], fields["msg"] = true, message
	}
	if r.EntriesKey == "" {
		t.result = fields
	} else {
		t.encodedResult = EncodeEntry(r.Masker, fields)
	}
	t.Awaited = nil
	t.Plan = plan.Plan{
		Diagnostics: t.Plan.Diagnostics,
		Claims:      t.Plan.Claims,
		Rollout:     plan.RolloutState{Unavailable: t.Plan.Rollout.Unavailable},
	}
}

// EncodeEntry returns one of many results as masked JSON, which takes a tenth of
// the memory. An entry that cannot be encoded becomes a failure with that error.
func EncodeEntry(masker *result.Masker, entry map[string]any) json.RawMessage {
	encoded, err := masker.Encode(entry)
	if err != nil {
		// A failure holds only strings and booleans, so it always encodes.
		return EncodeEntry(masker, result.NewFailure(err))
	}
	return encoded
}

// buildFleetResult joins the targets' results. A message that many targets have appears once.
func (r *Runner) buildFleetResult[D any](states []*targetState[D]) map[string]any {
	entries, diffs, changed := []json.RawMessage{}, []any{}, false
	var warnings, failures messageGroups
	for _, t := range states {
		entries = append(entries, t.encodedResult)
		changed = changed || t.Changed
		if t.diff != nil && t.Changed {
			diffs = append(diffs, t.diff)
		}
		for _, warning := range t.Plan.Diagnostics.Warnings {
			warnings.add(t.ID.Name, warning)
		}
		if t.Err != nil {
			failures.add(t.ID.Name, r.FormatError(t.Err))
		}
	}
	fields := map[string]any{"changed": changed, r.EntriesKey: entries}
	if r.Diff {
		fields["diff"] = diffs
	}
	if warnings.count > 0 {
		fields["warnings"] = warnings.formatLines(r.EntriesKey)
	}
	if failures.count > 0 {
		fields["failed"] = true
		fields["msg"] = fmt.Sprintf(
			"%d of %d %ss failed. %s",
			failures.count,
			len(states),
			states[0].ID.GetDisplayType(),
			strings.Join(failures.formatLines(r.EntriesKey), " "),
		)
	}
	return fields
}

// messageGroups groups the names of targets by their message.
type messageGroups struct {
	count    int
	messages []string
	names    map[string][]string
}

func (g *messageGroups) add(name, message string) {
	if g.names == nil {
		g.names = map[string][]string{}
	}
	if g.names[message] == nil {
		g.messages = append(g.messages, message)
	}
	g.count++
	g.names[message] = append(g.names[message], name)
}

func (g *messageGroups) formatLines(entriesKey string) []string {
	var lines, remainingNames []string
	for _, message := range g.messages {
		if len(lines) < MaxMessages {
			lines = append(lines, formatNameList(g.names[message])+": "+message)
		} else {
			remainingNames = append(remainingNames, g.names[message]...)
		}
	}
	if len(remainingNames) > 0 {
		lines = append(lines, formatNameList(slices.Compact(remainingNames))+": see their entries in "+entriesKey+".")
	}
	return lines
}

func formatNameList(names []string) string {
	const limit = 20
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}
