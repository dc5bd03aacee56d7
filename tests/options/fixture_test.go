package options_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// expandIDs returns source with the harness's placeholders and prefixes such as $rg/Compute/ expanded to IDs.
func expandIDs(source string) string { return expandPrefixes(harness.ExpandPlaceholders(source)) }

var expandPrefixes = strings.NewReplacer(
	"$rg/", armsim.GroupID("rg")+"/providers/Microsoft.",
	"$shared/", armsim.GroupID("shared")+"/providers/Microsoft.",
	"$west/", armsim.GroupID("west")+"/providers/Microsoft.",
).Replace

const (
	nicBody              = `{properties: {ipConfigurations: [{name: main, properties: {subnet: {id: $rg/Network/virtualNetworks/vnet/subnets/default}}}]}}`
	twoPoolsBody         = `{properties: {backendAddressPools: [{name: blue}, {name: green}]}}`
	osDiskBody           = `{properties: {osType: Linux, hyperVGeneration: V2, diskSizeGB: 30, creationData: {createOption: Empty}}}`
	dataDiskBody         = `{properties: {diskSizeGB: 8, creationData: {createOption: Empty}}}`
	dualStackNetworkBody = `{properties: {addressSpace: {addressPrefixes: [10.0.0.0/16, "fd00::/48"]}, subnets: [
	  {name: default, properties: {addressPrefixes: [10.0.0.0/24, "fd00::/64"]}},
	  {name: back, properties: {addressPrefix: 10.0.1.0/24}}, {name: GatewaySubnet, properties: {addressPrefix: 10.0.2.0/24}}]}}`
)

// dependencies are the resources that tasks refer to. Groups rg and shared are in eastus, west in westus.
var dependencies = []struct{ collection, names, body string }{
	{"$rg/Network/virtualNetworks", "vnet vnet2", dualStackNetworkBody},
	{"$shared/Network/virtualNetworks", "vnet", dualStackNetworkBody},
	{"$rg/Network/networkInterfaces", "nic1 nic2 nic3", nicBody},
	{"$shared/Network/networkInterfaces", "nic1", nicBody},
	{"$rg/Network/networkSecurityGroups", "nsg1 nsg2", "{}"},
	{"$rg/Network/applicationSecurityGroups", "asg1 asg2", "{}"},
	{"$rg/Network/publicIPAddresses", "ip1 ip2", "{}"},
	{"$rg/Network/publicIPPrefixes", "prefix1 prefix2", "{}"},
	{"$rg/Network/loadBalancers", "lb", twoPoolsBody},
	{"$rg/Network/applicationGateways", "gateway", twoPoolsBody},
	{"$rg/Compute/availabilitySets", "set1 set2", "{}"},
	{"$rg/Compute/virtualMachineScaleSets", "flex1 flex2", "{}"},
	{"$rg/Compute/virtualMachineScaleSets", "spread", "{properties: {platformFaultDomainCount: 3}}"},
	{"$rg/Compute/proximityPlacementGroups", "group1 group2", "{}"},
	{"$shared/Compute/proximityPlacementGroups", "group1", "{}"},
	{"$rg/Compute/capacityReservationGroups", "group1 group2", "{}"},
	{"$shared/Compute/capacityReservationGroups", "group1", "{}"},
	{"$rg/Compute/hostGroups", "hosts1 hosts2 hosts1/hosts/a hosts1/hosts/b", "{}"},
	{"$rg/Compute/diskEncryptionSets", "keys1 keys2", "{}"},
	{"$rg/Compute/disks", "boot1 boot2", osDiskBody},
	{"$shared/Compute/disks", "boot1", osDiskBody},
	{"$rg/Compute/disks", "data1 data2", dataDiskBody},
	{
		"$rg/Compute/galleries",
		"apps apps/applications/agent apps/applications/agent/versions/1.0.0 apps/applications/agent/versions/2.0.0",
		"{}",
	},
	{"$rg/ManagedIdentity/userAssignedIdentities", "id1 id2", "{}"},
	{"$rg/KeyVault/vaults", "vault1 vault2", "{}"},
	{"$rg/Storage/storageAccounts", "logs1 logs2", "{}"},
	{"$shared/Storage/storageAccounts", "logs3", "{}"},
}

var versions = []string{"1.0.0", "1.2.0", "1.10.0"}

var images = []armsim.Image{
	{ID: "$rg/Compute/images/golden"},
	{ID: "$shared/Compute/images/golden"},
	{ID: "$shared/Compute/galleries/gallery/images/base", Versions: versions},
	{ID: "/CommunityGalleries/public-1a2b/Images/base", Versions: versions},
	{ID: "/SharedGalleries/partner-3c4d/Images/base", Versions: versions},
}

// A fixture is an environment with the dependencies and images.
type fixture struct {
	*harness.Environment
	t     *testing.T
	suite suite
}

// newFixture returns a fixture for the VM module.
func newFixture(t *testing.T) *fixture { return suites[vmModule].newFixture(t) }

func (s suite) newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{Environment: harness.NewEnvironment(t), t: t, suite: s}
	f.RequireNoError(f.AddGroup("shared", "eastus"))
	f.RequireNoError(f.AddGroup("west", "westus"))
	for _, dependency := range dependencies {
		for name := range strings.FieldsSeq(dependency.names) {
			f.putResource(dependency.collection+"/"+name, dependency.body)
		}
	}
	for _, image := range images {
		f.addImage(image)
	}
	if s.seed != nil {
		s.seed(f)
	}
	return f
}

// resolveID returns the resource ID for id, which is short, full, or starts with a prefix such as $rg/.
func resolveID(id string) string { return harness.ExpandID(expandIDs(id)) }

// putResource creates the resource id in the region of its group.
func (f *fixture) putResource(id, bodyYAML string) {
	f.t.Helper()
	location := "location: eastus"
	if strings.HasPrefix(id, "$west/") {
		location = "location: westus"
	}
	f.RequireNoError(f.Put(resolveID(id), f.mergeTasks(location, bodyYAML)))
}

func (f *fixture) addImage(image armsim.Image) {
	image.ID = expandIDs(image.ID)
	f.AddImage(image)
}

func (f *fixture) parseYAML(source string) (value any) {
	f.t.Helper()
	f.RequireNoError(yaml.Unmarshal([]byte(expandIDs(strings.ReplaceAll(source, "\t", " "))), &value))
	return value
}

// mergeTasks returns the merged YAML dictionaries in taskOverrides, with IDs expanded. An empty override is skipped.
func (f *fixture) mergeTasks(taskOverrides ...string) map[string]any {
	f.t.Helper()
	task := map[string]any{}
	for _, override := range taskOverrides {
		values, isDictionary := f.parseYAML(override).(map[string]any)
		if !isDictionary && override != "" {
			f.t.Fatalf("the task override %q is not a dictionary", override)
		}
		maps.Copy(task, values)
	}
	return task
}

// A fieldLocation is a dotted path in the body of the resource id. An empty id is the suite's resource.
type fieldLocation struct{ id, path string }

// getField returns the location of path in the suite's resource.
func getField(path string) fieldLocation { return fieldLocation{path: path} }

// assertField asserts that expectedJSON is a subset of the value at field. See selectExpectedKeys.
func (f *fixture) assertField(field fieldLocation, expectedJSON string) {
	f.t.Helper()
	id := resolveID(cmp.Or(field.id, f.suite.resourceID))
	// The stored body of a VM includes the properties that Azure never returns.
	body := harness.JSON(f.GetVMState(id).Body)
	if body == nil {
		body = f.RequireResource(id)
	}
	var expected any
	f.RequireNoError(json.Unmarshal([]byte(expandIDs(expectedJSON)), &expected))
	f.AssertEqual(field.path, selectExpectedKeys(body.GetValue(field.path), expected), expected)
}

// selectExpectedKeys returns actual with each object reduced to the keys of the corresponding object in expected.
// A missing key has the value nil.
func selectExpectedKeys(actual, expected any) any {
	switch actual := actual.(type) {
	case map[string]any:
		if expected, isObject := expected.(map[string]any); isObject {
			selected := map[string]any{}
			for key, expectedValue := range expected {
				actualValue := actual[key]
				for actualKey, value := range actual {
					if strings.HasPrefix(key, "/subscriptions/") && strings.EqualFold(actualKey, key) {
						actualValue = value
					}
				}
				selected[key] = selectExpectedKeys(actualValue, expectedValue)
			}
			return selected
		}
	case []any:
		if expected, isArray := expected.([]any); isArray && len(expected) == len(actual) {
			selected := slices.Clone(actual)
			for index := range selected {
				selected[index] = selectExpectedKeys(actual[index], expected[index])
			}
			return selected
		}
	}
	return actual
}

func (f *fixture) assertNoDrift(result harness.Result) {
	f.t.Helper()
	f.AssertFields(result.JSON, "drift: []")
}

// splitPattern returns the substrings in pattern, which are separated by " … ".
func splitPattern(pattern string) []string { return strings.Split(pattern, " … ") }

// assertMessage asserts that message contains each substring of pattern, in any letter case. pattern must not be empty.
func (f *fixture) assertMessage(message, pattern string) {
	f.t.Helper()
	if pattern == "" {
		f.t.Fatal("an empty pattern matches any message")
	}
	assert.Contains(f.t, strings.ToLower(message), splitPattern(strings.ToLower(pattern))...)
}
