package modules

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

const (
	securityGroupTask  = "{_ansible_module_name: azure_rm_securitygroup, name: front}"
	securityGroupRules = `rules:
  - {name: ssh, priority: 100, protocol: Tcp, destination_port_range: 22, source_address_prefix: 203.0.113.0/24, description: Office}
  - {name: web, priority: 110, protocol: Tcp, destination_port_range: [80, 443]}`
	firstSecurityRule = "properties.securityRules.0.properties"
)

func listSecurityRuleNames(environment *harness.Environment) []string {
	return environment.RequireResource("nsg/front").GetColumn("properties.securityRules", "name")
}

func TestSecurityGroupKeepsOmittedRuleSettings(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireConvergence(securityGroupTask, securityGroupRules)
	environment.RequireNoChange(securityGroupTask, "rules: [{name: SSH, priority: 100}]")
	environment.RequireConvergence(securityGroupTask, "rules: [{name: ssh, priority: 200}]")
	environment.AssertResourceFields(
		"nsg/front",
		`{properties.securityRules.1.name: web, `+firstSecurityRule+`: {priority: 200,
		protocol: Tcp, access: Allow, direction: Inbound, description: Office, provisioningState: Succeeded,
		sourceAddressPrefix: 203.0.113.0/24, sourcePortRange: "*", destinationAddressPrefix: "*", destinationPortRange: "22",
		sourceAddressPrefixes: [], sourcePortRanges: [], destinationAddressPrefixes: [], destinationPortRanges: []}}`,
	)
}

func TestSecurityGroupChangesEachRuleSetting(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("asg/app", "{}")
	environment.RequireSuccess(securityGroupTask, securityGroupRules)
	for _, testCase := range []struct{ setting, expected string }{
		{"description: VPN", "description: VPN"},
		{"protocol: UDP", "protocol: Udp"},
		{"access: deny", "access: Deny"},
		{"direction: Outbound", "direction: Outbound"},
		{"source_port_range: 1024 - 65535", "sourcePortRange: 1024-65535"},
		{"source_port_range: [53, 123]", `{sourcePortRange: null, sourcePortRanges: ["53", "123"]}`},
		{"destination_port_range: '500, 4500'", `{destinationPortRange: null, destinationPortRanges: ["500", "4500"]}`},
		{"destination_port_range: '*'", `{destinationPortRange: "*", destinationPortRanges: []}`},
		{"source_address_prefix: [192.0.2.1, 192.0.2.2]", "{sourceAddressPrefix: null, sourceAddressPrefixes: [192.0.2.1, 192.0.2.2]}"},
		{"source_application_security_groups: [app]", "{sourceAddressPrefixes: [], sourceApplicationSecurityGroups: [{id: <asg/app>}]}"},
		{"source_address_prefix: [Internet]", "{sourceAddressPrefix: Internet, sourceApplicationSecurityGroups: null}"},
		{"destination_address_prefix: Storage.EastUS", "destinationAddressPrefix: Storage.EastUS"},
		{
			"destination_application_security_groups: [{name: app, resource_group: rg}]",
			"{destinationAddressPrefix: null, destinationApplicationSecurityGroups: [{id: <asg/app>}]}",
		},
		{"protocol: Esp", "protocol: Esp"},
		{"protocol: Ah", "protocol: Ah"},
	} {
		environment.RequireConvergence(securityGroupTask, "rules: [{name: ssh, "+testCase.setting+"}]")
		rule := environment.RequireResource("nsg/front").GetValue(firstSecurityRule).(armsim.Object)
		environment.AssertFields(rule, testCase.expected)
	}
}

func TestSecurityGroupIgnoresNotationAndOrder(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(securityGroupTask, securityGroupRules)
	environment.AssertSingleRound(1, securityGroupTask, `{purge_rules: true, rules: [
		{name: WEB, priority: "110", protocol: TCP, destination_port_range: ["443", 80.0]},
		{name: ssh, priority: 100, destination_port_range: ["22"], source_address_prefix: [" 203.0.113.0/24"]}]}`)
}

func TestSecurityGroupRemovesRules(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(securityGroupTask, securityGroupRules)
	environment.RequireConvergence(
		securityGroupTask,
		`rules: [{name: ssh, state: absent}, {name: missing, state: absent},
		{name: dns, priority: 100, destination_port_range: 53}]`,
	)
	assert.ElementsMatch(t, "rules", listSecurityRuleNames(environment), "web", "dns")
	environment.RequireConvergence(securityGroupTask, "{purge_rules: true, rules: [{name: web}]}")
	assert.ElementsMatch(t, "rules", listSecurityRuleNames(environment), "web")
	environment.RequireConvergence(securityGroupTask, "purge_rules: true")
	assert.ElementsMatch(t, "rules", listSecurityRuleNames(environment))
}

func TestSecurityGroupSwapsPrioritiesInOneWrite(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(securityGroupTask, securityGroupRules)
	result := environment.RequireConvergence(
		securityGroupTask,
		"rules: [{name: ssh, priority: 110}, {name: web, priority: 100}]",
	)
	environment.AssertWrites(result, "PUT nsg/front")
	environment.RequireConvergence(
		securityGroupTask,
		"rules: [{name: out, priority: 100, direction: Outbound, access: Deny}]",
	)
}

func TestSecurityGroupRejectsInvalidRules(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("asg/app", "{}")
	environment.RequireSuccess(securityGroupTask, securityGroupRules)
	for rules, message := range map[string]string{
		"{name: new, destination_port_range: 53}":                                                 "priority",
		"{name: new, priority: 99, access: Deny}":                                                 "100",
		"{name: new, priority: 110, access: Deny}":                                                "web",
		"{name: shh, priority: 120}":                                                              "all inbound traffic",
		"{name: ssh}, {name: SSH}":                                                                "twice",
		"{name: a/b, priority: 120, access: Deny}":                                                "a/b",
		"{name: ssh, destination_port_range: 70000}":                                              "70000",
		"{name: ssh, destination_port_range: [22, '*']}":                                          "*",
		"{name: ssh, destination_port_range: []}":                                                 "destination_port_range",
		"{name: ssh, source_address_prefix: null}":                                                "source_address_prefix",
		"{name: ssh, source_address_prefix: ''}":                                                  "source_address_prefix",
		"{name: ssh, source_address_prefix: []}":                                                  "source_address_prefix",
		"{name: ssh, source_address_prefix: 10.0.0.1/8}":                                          "10.0.0.0/8",
		"{name: ssh, source_address_prefix: any}":                                                 "*",
		"{name: ssh, source_address_prefix: [Internet, 10.0.0.1]}":                                "Internet",
		"{name: ssh, source_address_prefix: [10.0.0.0/8, 10.0.0.1]}":                              "overlaps",
		"{name: ssh, source_address_prefix: [10.0.0.1, 'fd00::1']}":                               "IPv6",
		"{name: ssh, source_application_security_groups: []}":                                     "source_application_security_groups",
		"{name: ssh, source_application_security_groups: [missing]}":                              "missing",
		"{name: ssh, source_application_security_groups: [app], source_address_prefix: 10.0.0.1}": "source_address_prefix",
		"{name: ssh, description: " + strings.Repeat("x", 141) + "}":                              "140",
	} {
		environment.RequireValidationError(message, securityGroupTask, "rules: ["+rules+"]")
	}
	environment.RequireValidationError("rules", securityGroupTask, "{purge_rules: true, rules: null}")
}

func TestSecurityGroupTreatsDefaultRulesAsReadOnly(t *testing.T) {
	environment := newEnvironment(t)
	const matchingRule = "default_rules: [{name: DenyAllInBound, priority: 65500, access: Deny}]"
	environment.RequireValidationError(
		"DenyAllInBound",
		securityGroupTask,
		"default_rules: [{name: DenyAllInBound, access: Allow}]",
	)
	environment.RequireConvergence(securityGroupTask, matchingRule)
	environment.RequireValidationError("Custom", securityGroupTask, "default_rules: [{name: Custom, priority: 65002}]")
	environment.RequireValidationError(
		"purge_default_rules",
		securityGroupTask,
		matchingRule,
		"purge_default_rules: true",
	)
	environment.RequireNoChange(securityGroupTask, "purge_default_rules: false")
}

func TestSecurityGroupParallelTasksKeepAllRules(t *testing.T) {
	environment := newEnvironment(t)
	const taskCount = 6
	environment.RequireConcurrentRequests(
		taskCount,
		func(request armsim.Request) bool { return request.Method == http.MethodPut },
	)
	var processes []*harness.Process
	var expectedNames []string
	for i := range taskCount {
		expectedNames = append(expectedNames, fmt.Sprint("rule", i))
		rules := fmt.Sprintf("rules: [{name: rule%d, priority: %d, destination_port_range: %d}]", i, 100+i, 8000+i)
		processes = append(processes, environment.StartTask(securityGroupTask, rules))
	}
	for _, process := range processes {
		environment.AssertFields(process.WaitForResult().JSON, "{changed: true, msg: null}")
	}
	assert.ElementsMatch(t, "rules", listSecurityRuleNames(environment), expectedNames...)
}

func TestSecurityGroupHandlesMaximumRuleCount(t *testing.T) {
	environment := newEnvironment(t)
	buildRules := func(ruleCount, firstPort int) map[string]any {
		var rules []any
		for i := range ruleCount {
			rules = append(
				rules,
				map[string]any{
					"name":                   fmt.Sprint("rule", i),
					"priority":               100 + i,
					"destination_port_range": firstPort + i,
				},
			)
		}
		return map[string]any{"rules": rules}
	}
	environment.AssertWrites(environment.RequireSuccess(securityGroupTask, buildRules(1000, 1000)), "PUT nsg/front")
	environment.AssertWrites(
		environment.RequireSuccess(securityGroupTask, harness.Diff, buildRules(1000, 3000)),
		"PUT nsg/front",
	)
	environment.AssertSingleRound(1, securityGroupTask, buildRules(1000, 3000))
	environment.RequireValidationError(
		"1000",
		securityGroupTask,
		"rules: [{name: extra, priority: 4000, access: Deny}]",
	)
}

func TestSecurityGroupAndVMKeepEachOthersRules(t *testing.T) {
	environment := newEnvironment(t)
	vmTask := []any{harness.Linux, "open_ports: [22]"}
	groupTask := []any{securityGroupTask, "{name: web01, tags: {}, append_tags: false}",
		"rules: [{name: metrics, priority: 200, destination_port_range: 9100}]"}
	environment.RequireSuccess(vmTask...)
	environment.RequireConvergence(groupTask...)
	environment.RequireNoChange(vmTask...)
	environment.RequireValidationError("azure_rm_vm_tcp_22", harness.ExtendTask(groupTask, "purge_rules: true")...)
	environment.RequireConvergence(
		harness.ExtendTask(groupTask, "{purge_rules: true, rules: [{name: azure_rm_vm_tcp_22}]}")...)
	environment.RequireNoChange(vmTask...)
	environment.AssertWrites(environment.RequireFailure(securityGroupTask, "name: web01", harness.Absent))
}
