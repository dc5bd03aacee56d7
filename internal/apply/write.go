package apply

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/plan"
)

// write sends one step.
func (e *Executor) write(ctx context.Context, step plan.Step, store *cache.Store) outcome {
	var result outcome
	switch step.Action {
	case plan.Create:
		body := arm.ApplyEdits(nil, step.ListEdits())
		result = newOutcome(
			e.client.Write(
				ctx,
				azure.Request{
					Method:      http.MethodPut,
					Path:        step.Target,
					Body:        body,
					IfNoneMatch: true,
					AtMostOnce:  step.AtMostOnce,
				},
			),
		)
	case plan.Update:
		result = newOutcome(e.update(ctx, step, store))
	case plan.Tag:
		result = e.writeTags(ctx, step)
	case plan.Delete:
		result = newOutcome(e.client.Delete(ctx, step.Target))
	default:
		result = newOutcome(e.client.Invoke(ctx, step.Target, string(step.Action)))
	}
	status := azure.GetStatus(result.err)
	wasDeleted := step.Action != plan.Create && status == http.StatusNotFound &&
		azure.HasCode(result.err, "ResourceNotFound")
	if status == http.StatusPreconditionFailed || wasDeleted || azure.IsStateConflict(result.err) {
		result.err = fmt.Errorf("%w (%w)", ErrConflict, result.err)
	}
	return result
}

func newOutcome(response azure.Outcome, err error) outcome {
	return outcome{accepted: response.Accepted, err: err}
}

// update writes only over what was read: a PATCH of the changed paths, or a PUT of the whole body.
func (e *Executor) update(ctx context.Context, step plan.Step, store *cache.Store) (azure.Outcome, error) {
	response := store.Get(cache.Request{Path: step.Target})
	planTime := response.Decode()
	current := planTime
	// Any earlier step may have changed the target or its ETag.
	if current == nil || response.IsDerived || len(step.DependsOn) > 0 {
		var err error
		current, err = e.read(ctx, step.Target, nil)
		if err != nil {
			return azure.Outcome{}, err
		}
	}
	edits, info := step.ListEdits(), arm.ParseIDOrZero(step.Target).GetTypeInfo()
	if path := findOmittedArray(edits, planTime, current); path != nil {
		return azure.Outcome{}, fmt.Errorf(
			"the response to its read lacks %s, whose items a write would delete. Run the task again",
			path,
		)
	}
	hasConflict := func(edit arm.Edit) bool { return hasListItemConflict(edit, planTime, current, info.ItemIdentityPath) }
	if planTime != nil && len(step.DependsOn) > 0 && slices.ContainsFunc(edits, hasConflict) {
		return azure.Outcome{}, ErrConflict
	}
	request := azure.Request{Path: step.Target, IfMatch: arm.GetString(current, "etag")}
	if response.IsDerived && len(step.DependsOn) == 0 {
		request.IfMatch = cmp.Or(arm.GetString(planTime, "etag"), request.IfMatch)
	}
	if info.UsesPatch || step.UsesPatch {
		request.Method = http.MethodPatch
		request.Body = arm.BuildPatch(arm.RemoveItemFields(current, info.UnwritableItemFields), edits)
	} else {
		request.Method, request.Body = http.MethodPut, arm.ApplyEdits(current, edits)
	}
	return e.client.Write(ctx, request)
}

// findOmittedArray returns the path of an array with one of edits inside that has items at planTime and that current omits, or nil.
func findOmittedArray(edits []arm.Edit, planTime, current arm.Doc) arm.Path {
	for _, edit := range edits {
		if item := edit.Path.FirstItem(); item != nil {
			path := item[:len(item)-1]
			if items, _ := path.Get(planTime).([]any); len(items) > 0 && path.Get(current) == nil {
				return path
			}
		}
	}
	return nil
}

// hasListItemConflict reports whether the array item that edit is for was added, removed or
// replaced between planTime and current. The ETag of a fresh read would not show that.
func hasListItemConflict(edit arm.Edit, planTime, current arm.Doc, identityPath string) bool {
	path := edit.Path.FirstItem()
	if path == nil {
		return false
	}
	before, after := path.Get(planTime), path.Get(current)
	return (before == nil) != (after == nil) ||
		!arm.MatchesFold(arm.Get(before, identityPath), arm.Get(after, identityPath))
}

func (e *Executor) read(ctx context.Context, path string, query url.Values) (arm.Doc, error) {
	body, err := e.client.Get(ctx, path, query)
	if err != nil {
		return nil, err
	}
	return arm.Parse(body)
}
