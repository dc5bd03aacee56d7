package properties

import (
	"fmt"
	"strings"
	"testing"

	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

func buildList(count int, buildItem func(index int) any) []any {
	list := make([]any, count)
	for index := range list {
		list[index] = buildItem(index)
	}
	return list
}

func buildDictionary(count int, value any) object {
	dictionary := object{}
	for index := range count {
		dictionary[fmt.Sprint("key", index)] = value
	}
	return dictionary
}

func formatAddress(index int) any { return fmt.Sprintf("10.1.%d.%d", index/256, index%256) }
func formatName(index int) any    { return fmt.Sprint("n", index) }
func getOrdinal(index int) any    { return index + 1 }

func buildNICTask(option string, value any) object {
	return object{"network_interfaces": []any{object{option: value}}}
}

// longListCases has a task for each option that accepts a list or dictionary. Each error is a substring of the expected
// message, and an empty one means success.
var longListCases = map[string]struct {
	buildTask                 func(itemCount int) object
	errorAt1000, errorAt60000 string
}{
	"ports": {func(n int) object { return object{"open_ports": buildList(n, getOrdinal)} }, "", "open_ports"},
	"sources": {func(n int) object { return object{"allowed_sources": buildList(n, formatAddress)} }, "",
		"allowed_sources"},
	"tags": {func(n int) object { return object{"tags": buildDictionary(n, "v")} }, "tags", "tags"},
	"disks": {func(n int) object {
		return object{"data_disks": buildList(n, func(index int) any { return object{"lun": index} })}
	}, "data_disks", "data_disks"},
	"NICs": {func(n int) object {
		return object{"network_interfaces": buildList(n, formatName)}
	}, "NICs", "limit of 1000"},
	"IP configurations": {func(n int) object {
		return buildNICTask("ip_configurations",
			buildList(n, func(index int) any { return object{"name": formatName(index)} }))
	}, "ip_configurations", "ip_configurations"},
	"DNS servers": {func(n int) object {
		return buildNICTask("dns_servers", buildList(n, formatAddress))
	}, "", "dns_servers"},
	"application security groups": {func(n int) object {
		return buildNICTask("application_security_groups", buildList(n, formatName))
	}, "", "application_security_groups"},
	"overrides": {func(n int) object {
		return object{"arm_overrides": object{"properties": buildDictionary(n, 1)}}
	}, "", "arm_overrides"},
	"unknown options": {func(n int) object { return buildDictionary(n, 1) }, "key0", "key0"},
	"zones":           {func(n int) object { return object{"zones": buildList(n, getOrdinal)} }, "zones", "zones"},
	"SSH keys": {func(n int) object {
		return object{"ssh_public_keys": buildList(n, func(index int) any {
			return object{"key_data": fmt.Sprint(harness.SSHPublicKey, " ", index)}
		})}
	}, "", "ssh_public_keys"},
	"identities": {func(n int) object {
		identities := object{"id": buildList(n, formatName)}
		return object{"vm_identity": object{"type": "UserAssigned", "user_assigned_identities": identities}}
	}, "", "user_assigned_identities"},
}

func TestLongListsUseBoundedResources(t *testing.T) {
	t.Parallel()
	for name, testCase := range longListCases {
		for itemCount, expectedError := range map[int]string{1000: testCase.errorAt1000, 60_000: testCase.errorAt60000} {
			t.Run(fmt.Sprint(name, "/", itemCount), func(t *testing.T) {
				t.Parallel()
				assertBoundedOutcome(t, testCase.buildTask(itemCount), expectedError)
			})
		}
	}
}

func TestLargeValuesUseBoundedResources(t *testing.T) {
	t.Parallel()
	assertBoundedOutcome(t, object{"open_ports": buildList(1000, getOrdinal),
		"allowed_sources": buildList(4000, formatAddress)}, "limit of 4000")
	assertBoundedOutcome(
		t,
		object{"open_ports": buildList(1000, getOrdinal), "allowed_sources": buildList(4, formatAddress)},
		"",
	)
	assertBoundedOutcome(t, object{"allowed_sources": buildList(4000, formatAddress)}, "")
	assertBoundedOutcome(t, object{"custom_data": strings.Repeat("0123456789 ", 1_400_000)}, "custom_data")
	assertBoundedOutcome(t, object{"vm_size": strings.Repeat("D", 15<<20)}, "vm_size")
	assertBoundedOutcome(t, object{"zones": strings.Repeat("1,", 1<<20) + "1"}, "zones")
}

// assertBoundedOutcome runs a creation with options in check mode, under the limits of runWithLimits. The task must
// fail with expectedError in its message or, if expectedError is empty, predict a change.
func assertBoundedOutcome(t *testing.T, options object, expectedError string) {
	t.Helper()
	if harness.IsRaceEnabled() {
		t.Skip("the memory usage of the race detector hides that of the binary")
	}
	environment := harness.NewEnvironment(t)
	argsFile := writeArgsFile(t, string(environment.EncodeArgs(harness.Linux, harness.Check, options)))
	result := runArgsFile(t, environment, argsFile)
	message := result.GetString("msg")
	if requestCount := len(environment.Requests()); requestCount > 1100 || len(message) > 100_000 {
		t.Fatalf("%d requests, and a message of %d bytes: %.200s", requestCount, len(message), message)
	}
	if result.Failed() != (expectedError != "") || result.Changed() == result.Failed() {
		t.Fatalf("expected the error %q, got failed %t, changed %t, msg %.300s",
			expectedError, result.Failed(), result.Changed(), message)
	}
	assert.Contains(t, message, expectedError)
}
