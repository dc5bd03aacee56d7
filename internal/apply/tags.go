package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/plan"
)

// writeTags names only the tags that step changes, so that a concurrent
// edit is kept. Removals go first, so that the limit on tags is not reached.
func (e *Executor) writeTags(ctx context.Context, step plan.Step) outcome {
	tagsByOperation := map[string]arm.Doc{"Delete": {}, "Merge": {}}
	for _, change := range step.Changes {
		if name := getTagName(change); change.Value == nil {
			tagsByOperation["Delete"][name] = change.Before
		} else {
			tagsByOperation["Merge"][name] = change.Value
		}
	}
	var result outcome
	var body json.RawMessage
	for _, operation := range []string{"Delete", "Merge"} {
		if len(tagsByOperation[operation]) == 0 {
			continue
		}
		response, err := e.client.Write(ctx, azure.Request{
			Method: http.MethodPatch, Path: step.Target + "/providers/Microsoft.Resources/tags/default",
			Body: arm.Doc{"operation": operation, "properties": arm.Doc{"tags": tagsByOperation[operation]}},
		})
		result.accepted, result.err, body = result.accepted || response.Accepted, err, response.Body
		if err != nil {
			return result
		}
	}
	if reverted := listRevertedTags(step, body); len(reverted) > 0 {
		result.hadNoEffect = len(reverted) == len(step.Changes)
		result.warning = fmt.Sprintf(
			"tags: Azure reverted the change to %s on %s, as a policy that appends or inherits a tag does. "+
				"Give the policy's value in tags.",
			strings.Join(reverted, ", "),
			arm.ParseIDOrZero(step.Target).FormatLabel(),
		)
	}
	return result
}

func getTagName(change plan.Change) string { return change.Path[len(change.Path)-1].Key }

// listRevertedTags returns the tags of step that have their old value in body, the resulting set from the tags API.
func listRevertedTags(step plan.Step, body json.RawMessage) []string {
	response, err := arm.Parse(body)
	if err != nil {
		return nil // An asynchronous write has no body.
	}
	var reverted []string
	for _, change := range step.Changes {
		_, value, exists := arm.Lookup(arm.GetObject(response, "properties.tags"), getTagName(change))
		if exists && change.Before != nil && arm.MatchesExact(change.Before, value) {
			reverted = append(reverted, getTagName(change))
		}
	}
	return reverted
}
