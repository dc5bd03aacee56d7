package properties

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// A fieldPath is a member of the responses for one resource type, as in "GET disks/* .properties.diskSizeGB". Within a
// list, it denotes that member of every item.
type fieldPath = string

var (
	nameSegmentPattern = regexp.MustCompile(`/[^/]*`)
	// redundantFieldPattern matches nested fields that another response also has, or that are equal for all resources.
	redundantFieldPattern = regexp.MustCompile(
		`\.value\[\]\.properties\.|^PATCH .* \.properties\.\w+[.[]|defaultSecurityRules\[`)
)

func visitFields(request armsim.Request, response *armsim.Response, visit func(f fieldPath, drop func())) {
	if request.SignIn || request.Poll || response.Status >= 400 {
		return
	}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		list, _ := value.([]any)
		for _, item := range list {
			walk(path+"[]", item)
		}
		members, _ := value.(object)
		for key, item := range members {
			if f := path + "." + key; !redundantFieldPattern.MatchString(f) {
				walk(f, item)
				visit(f, func() { delete(members, key) })
			}
		}
	}
	walk(request.Method+" "+nameSegmentPattern.ReplaceAllString(trimIDPrefix(request.Path), "/*")+" ", response.Body)
}

// formatWrites returns each write of result as its method, target and body, sorted.
func formatWrites(result harness.Result) []string {
	writes := []string{}
	for _, write := range result.ListWrites() {
		target := strings.Replace(trimIDPrefix(write.Path), "/providers/Microsoft.Resources/tags/default", " tags", 1)
		writes = append(writes,
			strings.TrimSpace(fmt.Sprint(write.Method, " ", strings.ToLower(target), " ", string(write.Body))))
	}
	slices.Sort(writes)
	return writes
}

// A missingFieldCase is a task that runs once for each field of each response, with that field removed.
type missingFieldCase struct {
	task []any
	// fieldFilter, if set, is a regular expression that selects the fields.
	fieldFilter string
	// writes are prefixes of the writes that the task sends with complete responses.
	writes []string
	// deviations are the other outcomes that a missing field may cause.
	deviations []allowedDeviation
	// restore resets the simulator after a run that wrote.
	restore func(*harness.Environment)
}

// An allowedDeviation applies to the fields that match fields. Every member is a regular expression, and an empty one
// allows nothing. In a failed run, every write counts as extra.
type allowedDeviation struct{ fields, extraWrites, omittedWrites, errorMessage string }

func matchesAll(pattern string, values ...string) bool {
	return !slices.ContainsFunc(values, func(content string) bool {
		return pattern == "" ||
			!regexp.MustCompile(pattern).MatchString(content)
	})
}

func (c missingFieldCase) isAllowed(missing fieldPath, result harness.Result) bool {
	writes := formatWrites(result)
	extra := slices.DeleteFunc(slices.Clone(writes), func(write string) bool {
		return slices.ContainsFunc(c.writes, func(start string) bool { return strings.HasPrefix(write, start) })
	})
	omitted := slices.DeleteFunc(slices.Clone(c.writes), func(start string) bool {
		return slices.ContainsFunc(writes, func(write string) bool { return strings.HasPrefix(write, start) })
	})
	return slices.ContainsFunc(append([]allowedDeviation{{fields: ".*"}}, c.deviations...),
		func(deviation allowedDeviation) bool {
			if result.Failed() {
				return matchesAll(deviation.fields, missing) && matchesAll(deviation.extraWrites, writes...) &&
					matchesAll(deviation.errorMessage, result.GetString("msg"))
			}
			return matchesAll(deviation.fields, missing) && matchesAll(deviation.extraWrites, extra...) &&
				matchesAll(deviation.omittedWrites, omitted...)
		})
}

func (c missingFieldCase) run(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t, func(settings *armsim.Settings) { settings.PageSize = 1 })
	recreateVM(environment)
	fields := c.collectFields(t, environment)
	t.Logf("removing %d fields", len(fields))
	for i, missing := range fields {
		if harness.IsRaceEnabled() && i%10 != 0 {
			continue // The race detector makes each run slow, and a sample is enough for it.
		}
		result := runWithoutField(environment, missing, math.MaxInt64, c.task)
		if lost := listLostResources(environment); len(lost) > 0 || !c.isAllowed(missing, result) {
			t.Errorf("without %s: lost %q, writes %.90q, msg %s", missing, lost, formatWrites(result),
				result.GetString("msg"))
			recreateVM(environment)
		} else if len(result.ListWrites()) > 0 {
			c.restore(environment)
		}
		environment.ResetLog()
	}
}

// runWithoutField runs task with the field missing removed from the responses, at most removalLimit times.
func runWithoutField(
	environment *harness.Environment,
	missing fieldPath,
	removalLimit int64,
	task []any,
) harness.Result {
	var matchCount atomic.Int64
	defer environment.OnResponse(func(request armsim.Request, response *armsim.Response) {
		visitFields(request, response, func(field fieldPath, removeField func()) {
			if field != missing {
				return
			}
			position := matchCount.Add(1)
			if position <= removalLimit {
				removeField()
			}
		})
	})()
	return environment.RunTask(task...)
}

// recordFields runs task with complete responses, and returns its result and the set of their fields.
func recordFields(environment *harness.Environment, task []any) (harness.Result, map[fieldPath]bool) {
	var mutex sync.Mutex
	seen := map[fieldPath]bool{}
	defer environment.OnResponse(func(request armsim.Request, response *armsim.Response) {
		mutex.Lock()
		defer mutex.Unlock()
		visitFields(request, response, func(field fieldPath, _ func()) { seen[field] = true })
	})()
	return environment.RequireSuccess(task...), seen
}

// collectFields returns the response fields of the case's task that fieldFilter selects.
func (c missingFieldCase) collectFields(t *testing.T, environment *harness.Environment) []fieldPath {
	result, seen := recordFields(environment, c.task)
	if !c.isAllowed("", result) || !seen["GET virtualMachines/* .properties.vmId"] {
		t.Fatalf("with complete responses of %d fields, the writes are %q", len(seen), formatWrites(result))
	}
	c.restore(environment)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(seen)), func(f fieldPath) bool {
		return c.fieldFilter != "" &&
			!matchesAll(c.fieldFilter, f)
	})
}

const vmOptions = `{tags: {env: dev}, open_ports: [22], allowed_sources: [203.0.113.0/24],
	data_disks: [{lun: 1, disk_size_gb: 16}]}`

func recreateVM(environment *harness.Environment) {
	for _, kind := range []string{"virtualMachines/", "networkInterfaces/", "publicIPAddresses/",
		"networkSecurityGroups/", "disks/"} {
		for _, id := range environment.IDs() {
			if strings.HasPrefix(trimIDPrefix(id), kind) {
				environment.RequireNoError(environment.Delete(id))
			}
		}
	}
	environment.RequireSuccess(harness.Linux, vmOptions)
	externalChanges["a rule"](environment)
}

// listLostResources returns a description of each resource or setting that is missing although no task removes it.
func listLostResources(environment *harness.Environment) (lost []string) {
	state, disk := captureCloudState(environment), armsim.DiskID(harness.Group, "web-datadisk-1")
	if state[disk] == nil {
		lost = append(lost, "the data disk")
	}
	if state[vmID] == nil {
		return lost
	}
	rules := flattenValue(state[nsgID].GetValue("properties.securityRules"))
	for description, isRetained := range map[string]bool{
		"the data disk's attachment": state[disk].GetValue("managedBy") != nil,
		"the temporary disk":         state[vmID]["deallocations"] == 0,
		"the public IP":              state[publicIPID].GetValue("properties.ipConfiguration") != nil,
		"the external rule":          rules["[audit].properties.destinationportrange"] == "443",
		"the limit on SSH":           rules["[azure_rm_vm_tcp_22].properties.sourceaddressprefix"] == "203.0.113.0/24",
	} {
		if !isRetained {
			lost = append(lost, description)
		}
	}
	return lost
}
