package extension

import (
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/tests/assert"
)

var testID = arm.ID{Subscription: "s", Group: "rg", Type: arm.Extension, Name: "web/setup"}

// storedTag is format 1 for the protected settings {"key": "old"}. A later release must still accept it.
const storedTag = "ansible1.c2FsdHNhbHQx.vEElaTLuKIPUKxHwwDQV.4"

func TestPlanUpdatesExtension(t *testing.T) {
	oldSecret, newSecret := map[string]any{"key": "old"}, map[string]any{"key": "new"}
	for _, testCase := range []struct {
		label, state, tag string
		values            args.Values
		// expectedWrite is the method, the run count in the new tag, and whether the digest is kept.
		expectedWrite string
	}{
		{"equal secret", "Succeeded", storedTag, args.Values{"protected_settings": oldSecret}, ""},
		{"omitted secret", "Succeeded", storedTag, args.Values{"settings": map[string]any{"a": 1}}, ""},
		{"missing state", "", storedTag, args.Values{"force_update_tag": false}, ""},
		{"changed secret", "Succeeded", storedTag, args.Values{"protected_settings": newSecret}, "PUT 5 changed"},
		{"another tool's tag", "Succeeded", "False", args.Values{"protected_settings": oldSecret}, "PUT 1 changed"},
		{"changed settings", "Succeeded", storedTag, args.Values{"settings": map[string]any{"A": 1}}, "PATCH 4 kept"},
		{"changed settings with the secret", "Succeeded", storedTag,
			args.Values{"settings": map[string]any{"a": "1"}, "protected_settings": oldSecret}, "PUT 4 kept"},
		{"forced", "Succeeded", storedTag, args.Values{"force_update_tag": true}, "PATCH 5 kept"},
		{"failed", "Failed", storedTag, nil, "PATCH 5 kept"},
		{"canceled", "Canceled", storedTag, args.Values{"protected_settings": oldSecret}, "PUT 5 kept"},
	} {
		t.Run(testCase.label, func(t *testing.T) {
			var store cache.Store
			store.Put(
				cache.NewResourceRequest(testID),
				cache.Response{Status: cache.Found, Body: []byte(`{"properties": {
				"settings": {"a": 1.0, "b": null}, "provisioningState": "` + testCase.state + `", "forceUpdateTag": "` + testCase.tag + `"}}`)},
			)
			p := resource.NewPlanner(cache.NewReader(&store), resource.Task{ID: testID, Values: testCase.values})
			spec := resource.Spec{ID: testID, Options: ListOptions(), Values: testCase.values}
			spec.PlanCustomOptions = func(current arm.Doc) { PlanCustomOptions(p, spec, current) }
			step := Kind.PlanPresent(p, spec)
			FinishPlan(p, spec)
			var write string
			if step != nil {
				fields := strings.Split(arm.GetString(p.GetPlannedResource(testID), updateTagPath), ".")
				write = map[bool]string{true: "PATCH ", false: "PUT "}[step.UsesPatch] + fields[3] +
					map[bool]string{true: " kept", false: " changed"}[strings.Contains(testCase.tag, fields[2])]
			}
			assert.Equal(t, "write", write, testCase.expectedWrite)
		})
	}
}

func TestDigestDiffersBetweenGroups(t *testing.T) {
	secret := arm.Doc{"key": "value"}
	first, err := updateTag{}.withDigest(testID, secret)
	assert.RequireNoError(t, err)
	second, err := updateTag{}.withDigest(testID.WithGroup("other"), secret)
	assert.RequireNoError(t, err)
	assert.Equal(t, "equal digests", first.digest == second.digest, false)
}

func BenchmarkDigest(b *testing.B) {
	for b.Loop() {
		digests.Clear()
		computeDigest("salt", "secret")
	}
}
