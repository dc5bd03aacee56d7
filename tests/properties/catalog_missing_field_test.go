package properties

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/catalog"
	"azure_rm_vm/tests/harness"
)

// TestCatalogTasksWithEachFieldMissing runs a rerun, an update and a delete of each standalone module, and the task of
// every other module. missing_field_vm_test.go has stricter cases for the VM module.
func TestCatalogTasksWithEachFieldMissing(t *testing.T) {
	t.Parallel()
	runCase := func(name string, seed func(*harness.Environment), removalLimit int64, task []any) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertMissingFieldsAreSafe(t, seed, removalLimit, task)
		})
	}
	for _, entry := range catalog.ListEntries() {
		if entry.Module != "azure_rm_vm" {
			seedResource := entry.NewResourceSeeder()
			runCase(entry.Module+"/rerun", seedResource, math.MaxInt64, entry.BuildCreateTask())
			runCase(entry.Module+"/update", seedResource, math.MaxInt64, entry.BuildUpdateTask())
			runCase(entry.Module+"/delete", seedResource, math.MaxInt64, entry.BuildDeleteTask())
		}
	}
	for _, entry := range catalog.ListTaskEntries() {
		removalLimit := int64(math.MaxInt64)
		if entry.AlwaysChanges {
			// A command is polled until its state appears, so that field cannot be missing from every response.
			removalLimit = 2
		}
		runCase(entry.Module, entry.Seed, removalLimit, entry.BuildTask())
	}
}

// assertMissingFieldsAreSafe runs task after seed, once for each response field, with that field missing. The task
// may fail, but not with an internal error, and it must not lose anything that a normal run retains.
func assertMissingFieldsAreSafe(t *testing.T, seed func(*harness.Environment), removalLimit int64, task []any) {
	newEnvironment := func() *harness.Environment {
		environment := harness.NewEnvironment(t)
		seed(environment)
		return environment
	}
	environment := newEnvironment()
	initialFields := flattenState(environment)
	_, responseFields := recordFields(environment, task)
	finalFields := flattenState(environment)
	if len(responseFields) == 0 {
		t.Fatal("the task received no response field")
	}
	environment = newEnvironment()
	for index, missing := range slices.Sorted(maps.Keys(responseFields)) {
		if harness.IsRaceEnabled() && index%10 != 0 {
			continue
		}
		result := runWithoutField(environment, missing, removalLimit, task)
		if isInternalError(result.Stdout) {
			t.Errorf("without %s: %s", missing, result.GetString("msg"))
		}
		if len(result.ListWrites()) == 0 {
			continue
		}
		actualFields := flattenState(environment)
		lostPaths := slices.DeleteFunc(slices.Sorted(maps.Keys(initialFields)), func(path string) bool {
			_, isRetained := finalFields[path]
			_, exists := actualFields[path]
			return !isRetained || exists || isUnavoidableLoss(missing, path, initialFields)
		})
		if len(lostPaths) > 0 {
			t.Errorf("without %s, the writes %q lost %q", missing, result.FormatWrites(), lostPaths)
		}
		environment = newEnvironment()
	}
}

// flattenState returns the scalars of all resources and resource groups, by short ID and path.
func flattenState(environment *harness.Environment) map[string]string {
	resources := object{}
	for id, body := range environment.Snapshot() {
		resources[harness.ShortenID(id)] = body
	}
	for _, group := range environment.RequireResource(
		"/subscriptions/" + armsim.Subscription + "/resourcegroups").GetObjects("value") {
		resources["group/"+group.GetString("name")] = object(group)
	}
	return flattenValue(resources)
}

var (
	listIndexPattern = regexp.MustCompile(`\[[^\]]*\]`)
	// childListPattern matches a path through an item of a list that is directly under properties.
	childListPattern = regexp.MustCompile(`^[^\[]*\.properties\.\w+\[[^\]]*\]`)
)

// isUnavoidableLoss reports whether lostPath is within the field missing. A PUT sends the body as read, and a missing
// setting is indistinguishable from an unset one. That excludes all of properties and a list of child resources, which
// Azure always returns.
func isUnavoidableLoss(missing fieldPath, lostPath string, initialFields map[string]string) bool {
	_, missingPath, _ := strings.CutLast(strings.ToLower(missing), " ")
	childPath := childListPattern.FindString(lostPath)
	_, isChildResource := initialFields[childPath+".name"]
	isChildList := isChildResource && !strings.Contains(missingPath, "[") &&
		strings.Contains(childPath, missingPath+"[")
	if missingPath == ".properties" || isChildList {
		return false
	}
	// A load balancing rule returns its pool both as a list and as a single reference.
	if strings.Contains(missingPath, ".properties.backendaddresspool") &&
		strings.HasSuffix(lostPath, "backendaddresspool.id") {
		return true
	}
	// Azure maintains the back references to a resource, so they disappear with the forward reference.
	return strings.Contains(listIndexPattern.ReplaceAllString(lostPath, "[]"), missingPath) ||
		backReferencePattern.MatchString(lostPath)
}

var backReferencePattern = regexp.MustCompile(`(?i)\.properties\.(networkInterfaces|subnets|\w*ipConfigurations?|` +
	`publicIPAddresses|\w+Rules|loadBalancerFrontendIpConfiguration)(\[[^\]]*/[^\]]*\])?\.id$|\.managedBy`)
