package nsg_test

import (
	"fmt"
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nsg"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/plantest"
)

var portOptions = []option.Option{
	{Name: "open_ports", Type: args.List, EncodeValue: nsg.ValidatePorts},
	{Name: "allowed_sources", Type: args.List, EncodeValue: nsg.ValidateAddresses},
}

// newCloud returns a group whose inbound TCP rules are each "NAME ACCESS PORT SOURCE", with priorities from 100.
func newCloud(rules ...string) plantest.Cloud {
	for index, rule := range rules {
		fields := strings.Fields(rule)
		rules[index] = fmt.Sprintf(`{name: %s, properties: {priority: %d, direction: Inbound, protocol: Tcp, access: %s,
			destinationPortRange: %q, sourceAddressPrefix: %q}}`, fields[0], 100+index, fields[1], fields[2], fields[3])
	}
	body := "properties: {securityRules: [" + strings.Join(rules, ", ") + "]}"
	return plantest.Cloud{"NETWORK/networkSecurityGroups/g": strings.ReplaceAll(body, "\t", " ")}
}

func TestPlanPorts(t *testing.T) {
	const ssh = "azure_rm_vm_tcp_22 Allow 22 10.0.0.0/8"
	for name, testCase := range map[string]struct {
		cloud                 plantest.Cloud
		task, change, message string
	}{
		"other notation":      {newCloud(ssh), "{open_ports: ['22-22', 22.0], allowed_sources: [10.0.0.0/8]}", "", ""},
		"inherited source":    {newCloud(ssh), "open_ports: [22, 443]", "open port 443 to 10.0.0.0/8", ""},
		"replaced port":       {newCloud(ssh), "open_ports: [443]", "close port 22, open port 443 to 10.0.0.0/8", ""},
		"narrowed source":     {newCloud(ssh), "allowed_sources: [10.1.0.1, 10.1.0.2]", "open port 22 to 10.1.0.1 and 10.1.0.2", ""},
		"foreign rule":        {newCloud("ops Allow 9100 *"), "open_ports: []", "", ""},
		"denied rule is kept": {newCloud("azure_rm_vm_tcp_22 Deny 22 *"), "open_ports: []", "", ""},
		"name in other case":  {newCloud("AZURE_RM_VM_TCP_22 Deny 20-25 *"), "open_ports: [22]", "", "never overwritten"},
		"bypass":              {newCloud(ssh, "old Allow 1-100 Internet"), "allowed_sources: [10.0.0.0/8]", "", "rule old"},
		"no bypass":           {newCloud(ssh, "old Allow 23-100 *", "vpn Allow 22 192.0.2.1"), "allowed_sources: [10.0.0.0/8]", "", ""},
		"Python default":      {newCloud("SSH Allow 22 *"), "open_ports: []", "", "default ports"},
		"missing rule list":   {plantest.Cloud{"NETWORK/networkSecurityGroups/g": "{}"}, "open_ports: [22]", "", "Run the task again"},
	} {
		t.Run(name, func(t *testing.T) {
			expected := plantest.Expectation{Error: testCase.message}
			if testCase.change != "" {
				expected.Summaries = []string{"update security group g: " + testCase.change}
			}
			task := plantest.NewTask(t, plantest.NewID(arm.SecurityGroup, "g"), portOptions, testCase.task)
			expected.Assert(t, testCase.cloud.BuildPlan(t, task, func(p *resource.Planner) {
				spec := nsg.ParsePortSpec(p.Task, nsg.VMRulePrefix)
				spec.IncludesPythonRules = true
				nsg.PlanPorts(p, p.ID, spec)
			}))
		})
	}
}

func TestFindViolation(t *testing.T) {
	cloud := newCloud(
		"web Allow 80-90 192.0.2.0/25",
		"more Allow 91 192.0.2.200",
		"probe Allow * AzureLoadBalancer",
		"ssh Deny 22 *",
	)
	for task, expected := range map[string]string{
		"open_ports: [80-91]":                          "",
		"open_ports: [80-85, 86-91]":                   "",
		"open_ports: [80, 91]":                         "its rule web opens port 80-90",
		"open_ports: []":                               "its rule web opens port 80-90",
		"open_ports: [80-91, 443]":                     "none of its rules opens port 443",
		"allowed_sources: [192.0.2.0/24]":              "",
		"allowed_sources: ['*']":                       "",
		"allowed_sources: [192.0.2.0/26, 192.0.2.200]": "its rule web admits the source 192.0.2.0/25",
		"allowed_sources: [192.0.2.0/25]":              "its rule more admits the source 192.0.2.200",
	} {
		t.Run(task, func(t *testing.T) {
			var violation string
			cloud.BuildPlan(
				t,
				plantest.NewTask(t, plantest.NewID(arm.SecurityGroup, "g"), portOptions, task),
				func(p *resource.Planner) {
					violation = nsg.ParsePortSpec(p.Task, nsg.VMRulePrefix).FindViolation(p.Reader.GetResource(p.ID))
				},
			)
			assert.Equal(t, "violation", violation, expected)
		})
	}
}
