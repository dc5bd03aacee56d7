package virtualmachine

import (
	"strings"
	"testing"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/plantest"
)

var testID = plantest.NewID(arm.VirtualMachine, "web")

// newBody returns a body from pairs of dotted path and value.
func newBody(pairs ...any) arm.Doc {
	var edits []arm.Edit
	for index := 0; index < len(pairs); index += 2 {
		edits = append(edits, arm.Edit{Path: arm.ParsePath(pairs[index].(string)), Value: pairs[index+1]})
	}
	return arm.ApplyEdits(nil, edits)
}

// assertMessage asserts that messages has exactly one item, which contains expected, or none if expected is empty.
func assertMessage(t *testing.T, messages []string, expected string) {
	t.Helper()
	assert.Equal(t, "number of messages in "+strings.Join(messages, "\n"), len(messages), min(len(expected), 1))
	if expected != "" {
		assert.Contains(t, strings.Join(messages, "\n"), expected)
	}
}

func listChangeErrors(t *testing.T, cloud plantest.Cloud, current, desired arm.Doc) []string {
	t.Helper()
	validate := func(p *resource.Planner) { Kind.ValidateChange(p, testID, current, desired) }
	return cloud.BuildPlan(t, resource.Task{ID: testID}, validate).Diagnostics.Errors
}

func TestValidateChangeReportsNewViolations(t *testing.T) {
	setID := testID.Sibling(arm.AvailabilitySet, "set").String()
	groupID := testID.Sibling(arm.CapacityGroup, "c").String()
	encryption := []any{newBody("properties.type", "AzureDiskEncryptionForLinux")}
	for name, c := range map[string]struct {
		current, desired arm.Doc
		expected         string
	}{
		"valid":              {nil, newBody("zones", []any{"1"}, PriorityPath, "Spot"), ""},
		"two zones":          {nil, newBody("zones", []any{"1", "2"}), "one zone"},
		"Low in a set":       {nil, newBody(PriorityPath, "Low", AvailabilitySetPath, setID), "Spot VM cannot"},
		"reservation, Ultra": {nil, newBody(CapacityGroupPath, groupID, UltraSSDPath, true), "ultra_ssd_enabled"},
		"hibernation in set": {nil, newBody(HibernationPath, true, AvailabilitySetPath, setID), "with availability_set"},
		"hibernation with Trusted Launch on Linux": {
			nil, newBody(HibernationPath, true, SecurityTypePath, "TrustedLaunch", KeyOnlyPath, true), "on Linux",
		},
		"hibernation with Trusted Launch on Windows": {
			nil, newBody(HibernationPath, true, SecurityTypePath, "TrustedLaunch", AutoUpdatesPath, true), "",
		},
		"host and disk encryption": {
			newBody("resources", encryption), newBody("resources", encryption, HostEncryptionPath, true), "Disk Encryption",
		},
		"NVMe with disk encryption": {
			arm.Doc{}, newBody("resources", encryption, KeyOnlyPath, true, DiskControllerPath, NVMe), "Decrypt",
		},
		"extensions disallowed": {
			newBody("resources", encryption), newBody("resources", encryption, AllowExtensionsPath, false),
			"without extensions",
		},
		"assessment without agent": {
			nil, newBody(LinuxPath+".provisionVMAgent", false, LinuxPath+".patchSettings.assessmentMode",
				"AutomaticByPlatform"), "patch_assessment_mode",
		},
		"existing violation":   {newBody(FaultDomainPath, 1), newBody(FaultDomainPath, 1, LicensePath, "None"), ""},
		"becomes confidential": {arm.Doc{}, newBody(SecurityTypePath, "ConfidentialVM"), "only at creation"},
	} {
		t.Run(name, func(t *testing.T) {
			assertMessage(t, listChangeErrors(t, nil, c.current, c.desired), c.expected)
		})
	}
}

func TestValidateChangeChecksScaleSetMembership(t *testing.T) {
	setID := testID.Sibling(arm.ScaleSet, "set")
	member := newBody(ScaleSetPath, setID.String())
	zonalMember := newBody(ScaleSetPath, setID.String(), "zones", []any{"2"})
	const twoDomains = `{"properties": {"platformFaultDomainCount": 2}}`
	for name, c := range map[string]struct {
		set              string
		current, desired arm.Doc
		expected         string
	}{
		"create in two fault domains": {twoDomains, nil, member, ""},
		"join two fault domains":      {twoDomains, arm.Doc{}, member, "one fault domain"},
		"leave two fault domains":     {twoDomains, member, arm.Doc{}, "one fault domain"},
		"leave one fault domain":      {`{}`, member, arm.Doc{}, ""},
		"regional VM joins zonal set": {`{"zones": ["1"]}`, arm.Doc{}, member, "in no zone"},
		"other zone":                  {`{"zones": ["1"]}`, nil, zonalMember, "in zone 2"},
		"uniform":                     {`{"properties": {"orchestrationMode": "Uniform"}}`, nil, member, "Uniform"},
	} {
		t.Run(name, func(t *testing.T) {
			assertMessage(
				t,
				listChangeErrors(t, plantest.Cloud{setID.String(): c.set}, c.current, c.desired),
				c.expected,
			)
		})
	}
}

func TestValidateStateRejectsChanges(t *testing.T) {
	diskID := testID.Sibling(arm.Disk, "os")
	const hibernated, generalized = "HibernationState/Hibernated", "OSState/generalized"
	for name, c := range map[string]struct {
		status     string
		target     arm.ID
		path       string
		disruption option.Disruption
		expected   string
	}{
		"deallocated size":    {"PowerState/deallocated", testID, SizePath, option.Restart, ""},
		"hibernated size":     {hibernated, testID, SizePath, option.Restart, "hibernated"},
		"hibernated disks":    {hibernated, testID, DataDisksPath, option.None, "hibernated"},
		"hibernated OS disk":  {hibernated, diskID, "properties.diskSizeGB", option.None, "hibernated"},
		"hibernated license":  {hibernated, testID, LicensePath, option.None, ""},
		"generalized license": {generalized, testID, LicensePath, option.None, "generalized"},
		"generalized OS disk": {generalized, diskID, "properties.diskSizeGB", option.Deallocate, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var builder plan.Builder
			builder.AddChange(c.target,
				plan.Change{Path: arm.ParsePath(c.path), Value: "a", Option: "o", Disruption: c.disruption})
			ValidateState(&builder, testID, newBody(
				"properties.instanceView.statuses", []any{newBody("code", c.status)}, OSDiskPath+".managedDisk.id",
				diskID.String()))
			assertMessage(t, builder.BuildPlan().Diagnostics.Errors, c.expected)
		})
	}
}

func TestValidateLoginChecksLimitsOfOS(t *testing.T) {
	for name, c := range map[string]struct{ os, computerName, username, password, expected string }{
		"valid":             {Linux, "web.example.com", "azureuser", "aB3456", ""},
		"Windows host name": {Windows, "web.example.com", "azureuser", "aB345678", "short_hostname"},
		"reserved username": {Linux, "web", "Root", "aB3456", "admin_username"},
		"short on Windows":  {Windows, "web", "azureuser", "aB3456", "8 to 123"},
		"two classes":       {Linux, "web", "azureuser", "abcd1234", "admin_password"},
	} {
		t.Run(name, func(t *testing.T) {
			var builder plan.Builder
			ValidateLogin(&builder, c.os,
				newBody(ComputerNamePath, c.computerName, UsernamePath, c.username, PasswordPath, c.password))
			assertMessage(t, builder.BuildPlan().Diagnostics.Errors, c.expected)
		})
	}
}
