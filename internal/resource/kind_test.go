package resource_test

import (
	"slices"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/tests/plantest"
)

var (
	testKind  = &resource.Kind{Type: arm.RouteTable, ListKeys: map[string]string{"routes": "name"}}
	testItems = option.Option{
		Name: "routes", Type: args.List, Elements: args.Dict, Path: "properties.routes", CustomPlanner: true,
		Suboptions: []option.Option{
			{Name: "name"}, {Name: "state"},
			{Name: "prefix", Path: "properties.prefix", RequiredOnCreate: true},
			{Name: "hop", Path: "properties.hop", Default: "Internet"},
		},
	}
	testOptions = slices.Concat(resource.NewTagOptions("route table"), []option.Option{
		resource.NewLocationOption(), testItems, testKind.GetOverrideRules(nil).NewOption("route table"),
		{Name: "purge", Type: args.Bool},
		{Name: "mode", Path: "properties.mode", Default: "a", ServerDefault: "a"},
		{Name: "seed", Path: "properties.seed", Mutability: option.CreateOnly},
		{Name: "key", Path: "properties.key", Mutability: option.WriteOnly},
		{Name: "gateway", Path: "properties.gateway.id", ReferenceType: arm.NATGateway},
	})
)

func planTestResource(p *resource.Planner) {
	current := p.Reader.RequireResource(p.ID)
	p.ResolveLocation(current)
	testKind.PlanPresent(
		p,
		resource.Spec{ID: p.ID, Options: testOptions, Values: p.Values, PlanCustomOptions: func(arm.Doc) {
			p.ReconcileItems(p.ID, resource.ItemList{
				Option:      &testItems,
				Entries:     p.Values.GetDicts("routes"),
				DisplayType: "route",
				Purge:       p.Values.GetBool("purge"),
			})
		}},
	)
	p.RequireTags(p.ID, resource.ParseTagSpec(p.Values, current))
}

func TestPlanPresentOnExistingResource(t *testing.T) {
	cloud := plantest.Cloud{
		"NETWORK/routeTables/t": `{location: eastus, tags: {old: x, ansible_vm_owner: rg/web, _own_nic_: web01},
			properties: {seed: one, routes: [{name: A, properties: {prefix: p, hop: None}}]}}`,
		"NETWORK/natGateways/west": "location: westus",
	}
	update := func(details string) plantest.Expectation {
		return plantest.Expectation{Summaries: []string{"update route table t: " + details}}
	}
	for task, expected := range map[string]plantest.Expectation{
		"{}":                                                {},
		"{mode: A, key: k, location: East US}":              {},
		"routes: [{name: a}]":                               {},
		"routes: [{name: b, state: absent}]":                {},
		"mode: b":                                           update("mode a -> b"),
		"routes: [{name: a, prefix: q}]":                    update("routes[a].prefix p -> q"),
		"routes: [{name: b, prefix: q}]":                    update("add route b"),
		"routes: [{name: a, state: absent}]":                update("remove route a"),
		"purge: true":                                       update("remove route A"),
		"arm_overrides: {properties: {x: 1}}":               update("set arm_overrides.properties.x to 1"),
		"{tags: {}, append_tags: false}":                    {Summaries: []string{"tag route table t: remove old"}},
		"seed: two":                                         {Warning: "only at creation"},
		"location: westus":                                  {Error: "cannot change that after creation"},
		"routes: [{name: b}]":                               {Error: "would need: prefix"},
		"routes: [{name: a}, {name: A}]":                    {Error: "listed twice"},
		"gateway: west":                                     {Error: "is in westus"},
		"gateway: missing":                                  {Error: "or give its ID"},
		"gateway: NETWORK/natGateways/missing":              {Error: "or correct the task"},
		"{mode: b, arm_overrides: {properties: {mode: c}}}": {Error: "contradicts the option mode"},
	} {
		t.Run(task, func(t *testing.T) {
			expected.Assert(
				t,
				cloud.BuildPlan(
					t,
					plantest.NewTask(t, plantest.NewID(arm.RouteTable, "t"), testOptions, task),
					planTestResource,
				),
			)
		})
	}
}

func TestMissingDependencyIsAssumedInCheckModeOnly(t *testing.T) {
	task := plantest.NewTask(
		t,
		plantest.NewID(arm.RouteTable, "t"),
		testOptions,
		"{location: eastus, gateway: missing}",
	)
	plantest.Expectation{Error: "was not found"}.Assert(t, plantest.Cloud{}.BuildPlan(t, task, planTestResource))
	task.CheckMode = true
	expected := plantest.Expectation{Summaries: []string{"create route table t"}, Warning: "Check mode assumes"}
	expected.Assert(t, plantest.Cloud{}.BuildPlan(t, task, planTestResource))
}
