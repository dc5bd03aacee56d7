package faults

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/catalog"
	"azure_rm_vm/tests/harness"
)

// A faultScenario is a task that the fault matrix runs with a fault at each of its requests.
type faultScenario struct {
	name string
	// seed and then setupTask, if set, create the initial state.
	seed      func(*harness.Environment)
	setupTask []any
	task      []any
	// expectedResources, if set, are the resources that exist after a run without faults.
	expectedResources []string
	// skipsAuthentication excludes the authentication requests, which are the same for every module.
	skipsAuthentication bool
}

var (
	createTask  = []any{harness.Linux, "{tags: {env: prod}, data_disks: [{lun: 0, disk_size_gb: 32}]}"}
	vmScenarios = []faultScenario{
		{name: "create", task: createTask, expectedResources: append([]string{"disks/web-datadisk-0"}, vmResources...)},
		{
			name: "update", setupTask: createTask,
			task: []any{deallocatingResizeTask,
				`{os_disk_size_gb: 64, data_disks: [{lun: 0, disk_size_gb: 64}, {lun: 1, disk_size_gb: 16}],
				network_interfaces: [{enable_accelerated_networking: true}]}`},
			expectedResources: append([]string{"disks/web-datadisk-0", "disks/web-datadisk-1"}, vmResources...),
		},
		{name: "delete", setupTask: createTask, task: []any{harness.Absent},
			expectedResources: append([]string{"disks/web-datadisk-0"}, networkResources...)},
		{name: "delete all", seed: seedExternalVM, task: []any{harness.Absent, "remove_on_absent: [all]"},
			expectedResources: []string{"networkSecurityGroups/web01", "virtualNetworks/vnet"}},
	}
)

func seedExternalVM(environment *harness.Environment) {
	environment.RequireNoError(
		environment.AddVM(armsim.VM{Group: harness.Group, Name: harness.Name, DataDisks: []int{32}}),
	)
}

// listScenarios returns vmScenarios, a create, an update and a delete for every other module in the catalog, and the
// task of every read-only module.
func listScenarios() []faultScenario {
	scenarios := slices.Clone(vmScenarios)
	addScenario := func(name string, seed func(*harness.Environment), task []any) {
		scenarios = append(scenarios, faultScenario{name: name, seed: seed, task: task, skipsAuthentication: true})
	}
	for _, entry := range catalog.ListEntries() {
		if entry.Module != "azure_rm_vm" {
			seedResource := entry.NewResourceSeeder()
			addScenario(entry.Module+" create", entry.Seed, entry.BuildCreateTask())
			addScenario(entry.Module+" update", seedResource, entry.BuildUpdateTask())
			addScenario(entry.Module+" delete", seedResource, entry.BuildDeleteTask())
		}
	}
	for _, entry := range catalog.ListTaskEntries() {
		if !entry.AlwaysChanges {
			addScenario(entry.Module, entry.Seed, entry.BuildTask())
		}
	}
	return scenarios
}

// A baseline is the record of a scenario's run without faults.
type baseline struct {
	faultScenario
	// setupWrites are the writes of setupTask. Replaying them saves one process for each case.
	setupWrites []armsim.Request
	requests    map[requestKey]armsim.Request
	finalState  any
	// readOnlyResult is the normalized result of a task that sent no write, or nil.
	readOnlyResult any
}

func recordBaseline(t *testing.T, scenario faultScenario) *baseline {
	b := &baseline{faultScenario: scenario, requests: map[requestKey]armsim.Request{}}
	if scenario.setupTask != nil {
		b.setupWrites = b.newEnvironment(t).RequireSuccess(scenario.setupTask...).ListWrites()
	}
	environment := b.newEnvironment(t)
	indexRequest := newRequestIndexer(environment)
	result := environment.RequireSuccess(scenario.task...)
	for _, request := range result.Requests {
		// The number of polls after the first depends on timing.
		key := indexRequest(request)
		if (!request.Poll || key.occurrence == 1) && (!request.SignIn || !scenario.skipsAuthentication) {
			b.requests[key] = request
		}
	}
	if scenario.expectedResources != nil {
		assertResourceNames(t, environment, scenario.expectedResources)
	}
	if len(result.ListWrites()) == 0 {
		b.readOnlyResult = normalizeValue(object(result.JSON))
	}
	b.finalState = captureCloudState(environment)
	environment.RequireNoChange(scenario.task...)
	return b
}

// newEnvironment returns a simulator in the scenario's initial state. Every operation in it must be polled.
func (b *baseline) newEnvironment(t *testing.T) *harness.Environment {
	operations := append(slices.Collect(maps.Keys(armsim.RecordedTimings())), armsim.WriteNIC, armsim.DeleteNIC,
		armsim.DeleteGroup)
	environment := harness.NewEnvironment(t)
	if b.seed != nil {
		b.seed(environment)
	}
	environment.ReplayWrites(b.setupWrites)
	environment.Configure(withTiming(armsim.Timing{Duration: time.Nanosecond}, operations...))
	return environment
}

// A requestKey identifies a request within a run, regardless of the order in which concurrent requests arrive.
type requestKey struct {
	request    string
	occurrence int
}

func (k requestKey) String() string {
	return fmt.Sprintf("%s %d", strings.ReplaceAll(k.request, "/", "."), k.occurrence)
}

// newRequestIndexer returns a function that must be called once for each request, and returns its key. The key of a
// poll contains the key of the write that started the operation.
func newRequestIndexer(environment *harness.Environment) func(armsim.Request) requestKey {
	var mu sync.Mutex
	seen, started, writes := map[string]int{}, map[string]int{}, map[string]string{}
	shortener := strings.NewReplacer(
		armsim.GroupID(harness.Group)+"/", "", "/subscriptions/"+armsim.Subscription+"/", "", "/"+armsim.Tenant+"/", "",
		"providers/Microsoft.Compute/", "", "providers/Microsoft.Network/", "", "providers/Microsoft.Resources/", "")
	environment.OnResponse(func(request armsim.Request, response *armsim.Response) {
		mu.Lock()
		defer mu.Unlock()
		if link := cmp.Or(response.Header.Get("Azure-AsyncOperation"), response.Header.Get("Location")); link != "" &&
			!request.Poll {
			linkPath, _, _ := strings.Cut(link, "?")
			name := shortener.Replace(request.String())
			started[name]++
			writes[path.Base(linkPath)] = requestKey{name, started[name]}.String()
		}
	})
	return func(request armsim.Request) requestKey {
		mu.Lock()
		defer mu.Unlock()
		name := shortener.Replace(request.String())
		if request.Poll {
			name = pollPrefix + writes[path.Base(request.Path)]
		}
		seen[name]++
		return requestKey{name, seen[name]}
	}
}

const pollPrefix = "poll of "

func (b *baseline) startsOperation(key requestKey) bool {
	_, polled := b.requests[requestKey{pollPrefix + key.String(), 1}]
	return polled
}
