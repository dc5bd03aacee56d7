// Package options_test runs every option of every module against the simulator.
//
// A module's cases are in cases_MODULE_test.go, whose init function calls registerSuite.
package options_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/module"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// A suite has the option cases of one module.
type suite struct {
	module string
	// identity has the options that every task needs, and sourceTask the other options that create the resource.
	identity, sourceTask string
	// resourceID is the resource that the tasks manage. It is the default of fieldLocation.id.
	resourceID string
	// permission is added to an update to show that it does not affect the result, such as allow_deallocate: true.
	permission string
	// seed creates resources in addition to those of newFixture. It may be nil.
	seed  func(f *fixture)
	cases []optionCase
}

var suites = map[string]suite{}

// registerSuite adds moduleSuite to the tests.
func registerSuite(moduleSuite suite) {
	moduleSuite.permission = cmp.Or(moduleSuite.permission, "{}")
	suites[moduleSuite.module] = moduleSuite
}

// An optionCase creates a resource with an option's initial value, then runs the task with its updated value.
// The expected values are literals, independent of the option's declaration.
type optionCase struct {
	// option is a dotted path. Within a list it refers to the last entry. aliases is space-separated.
	option, aliases string
	// sourceTask replaces that of the suite. baseTask is merged over it, and updateTask over both for the update.
	sourceTask, baseTask, updateTask string

	field            fieldLocation
	initial, updated valuePair
	onUpdate         updateAssertion
	// createWarning is the pattern of a warning at creation. If it is empty, there must be none.
	createWarning string
	// message is the pattern of the update's error or drift. The default is the option's name.
	message string

	// run replaces all fields but option and aliases, for an option that has no ARM property.
	run func(f *fixture)
}

// A valuePair has an option's value as YAML, and the resulting ARM value as JSON.
type valuePair struct{ yaml, arm string }

var truePair, falsePair, nullPair = newLiteralPair("true"), newLiteralPair("false"), newLiteralPair("null")

// newLiteralPair returns the pair for value, a number, boolean or null that is sent unchanged.
func newLiteralPair(value string) valuePair { return valuePair{value, value} }

// newStringPair returns the pair for value, a string that is sent unchanged.
func newStringPair(value string) valuePair { return valuePair{value, `"` + value + `"`} }

// newReferencePair returns the pair of a resource's name and its ID in collection.
func newReferencePair(collection, name string) valuePair {
	return valuePair{name, `"` + collection + "/" + name + `"`}
}

func (c optionCase) getName() string    { return c.option[strings.LastIndex(c.option, ".")+1:] }
func (c optionCase) getMessage() string { return cmp.Or(c.message, c.getName()) }
func (c optionCase) listNames() []string {
	return append([]string{c.getName()}, strings.Fields(c.aliases)...)
}

// buildTask returns the case's task with overrides merged, and with the option, spelled as name, set to valueYAML.
func (c optionCase) buildTask(f *fixture, name, valueYAML, overrides string) map[string]any {
	task := f.mergeTasks(
		harness.UseModule(f.suite.module), f.suite.identity, cmp.Or(c.sourceTask, f.suite.sourceTask), c.baseTask,
		overrides)
	parent, keys := task, strings.Split(c.option, ".")
	for _, key := range keys[:len(keys)-1] {
		switch child := parent[key].(type) {
		case []any:
			parent = child[len(child)-1].(map[string]any)
		case map[string]any:
			parent = child
		default:
			parent[key] = map[string]any{}
			parent = parent[key].(map[string]any)
		}
	}
	delete(parent, c.getName())
	parent[name] = f.parseYAML(valueYAML)
	return task
}

// defaultNetworkWarning matches the warnings for a VM task that names no subnet or opens no port.
var defaultNetworkWarning = regexp.MustCompile(`subnet(_name)?: \d+ subnets|^No inbound port is open`)

// requireCreation creates the resource with the initial value of the option, spelled as name, and returns the task.
func (c optionCase) requireCreation(f *fixture, name string) map[string]any {
	f.t.Helper()
	task := c.buildTask(f, name, c.initial.yaml, "")
	warnings := slices.DeleteFunc(f.RequireSuccess(task).GetStrings("warnings"), defaultNetworkWarning.MatchString)
	if c.createWarning == "" {
		assert.ElementsMatch(f.t, "warnings", warnings)
	} else {
		assert.AnyContains(f.t, "warnings", warnings, splitPattern(c.createWarning)...)
	}
	f.assertField(c.field, c.initial.arm)
	return task
}

func (s suite) runCase(t *testing.T, testCase optionCase) {
	t.Run(testCase.option, func(t *testing.T) {
		t.Parallel()
		f := s.newFixture(t)
		if testCase.run != nil {
			testCase.run(f)
			return
		}
		f.assertNoDrift(f.RequireNoChange(testCase.requireCreation(f, testCase.getName())))
		testCase.onUpdate(f, testCase,
			testCase.buildTask(f, testCase.getName(), testCase.updated.yaml, testCase.updateTask))
	})
	for alias := range strings.FieldsSeq(testCase.aliases) {
		t.Run(testCase.option+" as "+alias, func(t *testing.T) {
			t.Parallel()
			testCase.requireCreation(s.newFixture(t), alias)
		})
	}
}

func TestOptionIsSentAndCompared(t *testing.T) {
	t.Parallel()
	for _, m := range listWritingModules() {
		t.Run(m.Name, func(t *testing.T) {
			t.Parallel()
			for _, testCase := range listCases(m) {
				suites[m.Name].runCase(t, testCase)
			}
		})
	}
}

// listOptionPaths returns the dotted paths, after prefix, of the options and aliases in specs that need a case.
func listOptionPaths(prefix string, specs []args.Spec) (paths []string) {
	for _, spec := range specs {
		for _, alias := range spec.Aliases {
			paths = append(paths, prefix+alias)
		}
		if len(spec.Options) == 0 || prefix+spec.Name == "vms" {
			paths = append(paths, prefix+spec.Name)
		} else {
			// The cases of the suboptions cover their parent.
			paths = append(paths, listOptionPaths(prefix+spec.Name+".", spec.Options)...)
		}
	}
	return paths
}

func listTestedPaths(cases []optionCase) (paths []string) {
	for _, testCase := range cases {
		for _, name := range testCase.listNames() {
			paths = append(paths, strings.TrimSuffix(testCase.option, testCase.getName())+name)
		}
	}
	return paths
}

// sharedOptions are the options that the framework implements for every module. The cases of the VM module
// cover them, and tests/catalog runs each module with name, resource_group and state.
var sharedOptions = []string{"name", "resource_group", "state", "arm_overrides", "operation_timeout"}

// listWritingModules returns the registered modules other than the info modules and the hidden ones.
func listWritingModules() []*framework.Module {
	return slices.DeleteFunc(module.ListModules(), func(m *framework.Module) bool {
		return m.Hidden || strings.HasSuffix(m.Name, "_info")
	})
}

// listCases returns the cases of m's suite, and those of the framework's options that write to its resource.
func listCases(m *framework.Module) []optionCase {
	cases := slices.Clone(suites[m.Name].cases)
	testedPaths := listTestedPaths(cases)
	for _, common := range []optionCase{
		{option: "location", field: getField("location"), onUpdate: assertDriftError,
			initial: valuePair{"East US", `"eastus"`}, updated: newStringPair("westus")},
		{option: "tags", field: getField("tags"), onUpdate: assertUpdate,
			initial: valuePair{"{env: test, team: web}", `{"env": "test", "team": "web"}`},
			updated: valuePair{"{env: Test}", `{"env": "Test", "team": "web"}`}},
		{option: "append_tags", baseTask: "tags: {env: test, team: web}", updateTask: "tags: {env: test}",
			field: getField("tags.team"), onUpdate: assertUpdate, initial: valuePair{"true", `"web"`},
			updated: valuePair{"false", "null"}},
	} {
		isDeclared := slices.ContainsFunc(m.Options, func(o option.Option) bool { return o.Name == common.option })
		if isDeclared && len(testedPaths) > 0 && !slices.Contains(testedPaths, common.option) {
			cases = append(cases, common)
		}
	}
	return cases
}

func TestEveryOptionAndAliasHasCase(t *testing.T) {
	t.Parallel()
	for _, m := range listWritingModules() {
		t.Run(m.Name, func(t *testing.T) {
			specs, testedPaths := m.ListSpecs(), listTestedPaths(listCases(m))
			if m.Name != vmModule {
				// These specs omit the connection options.
				specs, testedPaths = option.ListSpecs(m.Options), append(testedPaths, sharedOptions...)
			}
			for _, path := range listOptionPaths("", specs) {
				if !slices.Contains(testedPaths, path) {
					t.Errorf("%s has no case", path)
				}
			}
		})
	}
}
