// Package plantest runs a planner against fixed bodies, without a simulator or a process.
package plantest

import (
	"encoding/json"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/tests/assert"
)

// NewID returns the ID of a resource in the test group rg.
func NewID(resourceType, name string) arm.ID {
	return arm.ID{Subscription: "s", Group: "rg", Type: resourceType, Name: name}
}

// prefixes expands COMPUTE/ and NETWORK/ to the start of an ID in the test group.
var prefixes = strings.NewReplacer(
	"COMPUTE/", "/subscriptions/s/resourceGroups/rg/providers/Microsoft.Compute/",
	"NETWORK/", "/subscriptions/s/resourceGroups/rg/providers/Microsoft.Network/",
)

func convertToJSON(t *testing.T, source string) []byte {
	t.Helper()
	var value any
	assert.RequireNoError(t, yaml.Unmarshal([]byte(prefixes.Replace(source)), &value))
	encoded, err := json.Marshal(value)
	assert.RequireNoError(t, err)
	return encoded
}

// NewTask returns the task for id whose options are valuesYAML, decoded by options.
func NewTask(t *testing.T, id arm.ID, options []option.Option, valuesYAML string) resource.Task {
	t.Helper()
	params, err := arm.Parse(convertToJSON(t, valuesYAML))
	assert.RequireNoError(t, err)
	values, _, err := args.Decode(option.ListSpecs(options), params)
	assert.RequireNoError(t, err)
	assert.RequireNoError(t, option.Validate(options, values, "", option.Scope{BaseID: id, Task: values}))
	return resource.Task{ID: id, Values: values}
}

// A Cloud maps a path, such as COMPUTE/disks/data, to its body in YAML. A list or query has a sequence. Any other path
// is not found.
type Cloud map[string]string

// BuildPlan runs planner until it has no miss, as the loader does, and returns that pass's plan.
func (c Cloud) BuildPlan(t *testing.T, task resource.Task, planner func(p *resource.Planner)) plan.Plan {
	t.Helper()
	var store cache.Store
	for range 20 {
		p := resource.NewPlanner(cache.NewReader(&store), task)
		planner(p)
		if len(p.Reader.ListMisses()) == 0 {
			return p.Builder.BuildPlan()
		}
		for _, request := range p.Reader.ListMisses() {
			store.Put(request, c.respond(t, &store, request))
		}
	}
	t.Fatal("the planner never stops reading")
	return plan.Plan{}
}

func (c Cloud) respond(t *testing.T, store *cache.Store, request cache.Request) cache.Response {
	t.Helper()
	response := cache.Response{Status: cache.NotFound}
	for path, body := range c {
		if strings.EqualFold(prefixes.Replace(path), request.Path) {
			response = cache.Response{Status: cache.Found, Body: convertToJSON(t, body)}
		}
	}
	if request.Kind == cache.KindResource || response.Status != cache.Found {
		return response
	}
	var items []json.RawMessage
	assert.RequireNoError(t, json.Unmarshal(response.Body, &items))
	addItem := func(item json.RawMessage) {
		id := cache.ParseListItem(request.Path, item).ID
		response.IDs = append(response.IDs, id)
		store.PutIfAbsent(cache.NewResourceRequest(id), cache.Response{Status: cache.Found, Body: item})
	}
	if request.Kind == cache.KindQuery {
		addItem, response.Result = request.Query.NewAccumulator()
	}
	for _, item := range items {
		addItem(item)
	}
	return response
}

// An Expectation is what a table-driven test expects of a plan.
type Expectation struct {
	// Summaries are those of all steps, in order.
	Summaries []string
	// Error and Warning are substrings. If one is empty, the plan must have no such message.
	Error, Warning string
}

// Assert asserts that built meets the expectation.
func (e Expectation) Assert(t *testing.T, built plan.Plan) {
	t.Helper()
	var summaries []string
	for _, step := range built.ListAllSteps() {
		summaries = append(summaries, step.Summary)
	}
	assert.Equal(t, "steps", summaries, e.Summaries)
	assertMessage(t, "errors", built.Diagnostics.Errors, e.Error)
	assertMessage(t, "warnings", built.Diagnostics.Warnings, e.Warning)
}

func assertMessage(t *testing.T, label string, messages []string, substring string) {
	t.Helper()
	if substring == "" {
		assert.ElementsMatch(t, label, messages)
	} else {
		assert.AnyContains(t, label, messages, substring)
	}
}
