package properties

import (
	"fmt"
	"testing"

	"azure_rm_vm/tests/harness"
)

// If a response omits the owner tag or the reference to a resource, the module cannot know that it owns the resource.
const (
	ownerTagFields  = `\.tags(\.ansible_vm_owner)?$`
	referenceFields = `^GET (virtualMachines|networkInterfaces)/\* \.properties(\.(networkProfile|networkInterfaces|` +
		`storageProfile|osDisk|dataDisks|` +
		`managedDisk|ipConfigurations|properties|publicIPAddress|networkSecurityGroup|id)(\[\])?)*$`
)

func formatTagWrite(target string) string {
	return fmt.Sprintf(`PATCH %s tags {"operation":"Merge","properties":{"tags":{"env":"prod"}}}`, target)
}

func TestTagUpdateWithEachFieldMissing(t *testing.T) {
	missingFieldCase{
		task: []any{"tags: {env: prod}"},
		writes: []string{
			formatTagWrite(
				"disks/web",
			),
			formatTagWrite("disks/web-datadisk-1"),
			formatTagWrite("networkinterfaces/web01"),
			formatTagWrite("networksecuritygroups/web01"),
			formatTagWrite("publicipaddresses/web01"),
			formatTagWrite("virtualmachines/web"),
		},
		deviations: []allowedDeviation{{fields: ownerTagFields + "|" + referenceFields,
			omittedWrites: `^PATCH (disks|network|public)`}},
		restore: func(environment *harness.Environment) {
			for _, id := range environment.IDs() {
				environment.RequireNoError(environment.Patch(id+"/providers/Microsoft.Resources/tags/default",
					`{"operation": "Merge", "properties": {"tags": {"env": "dev"}}}`))
			}
		},
	}.run(t)
}

// incompleteList applies to the fields without which a list cannot be written back.
var incompleteList = allowedDeviation{fields: referenceFields +
	`|\.(name|lun)$|(networkSecurityGroups/\* |\.networkSecurityGroup)\.properties(\.securityRules.*)?$`,
	errorMessage: `Run the task again|attached to this VM`}

// incompleteItem applies to a rule or disk that is written back as read. Azure rejects it, and nothing is lost.
var incompleteItem = allowedDeviation{fields: `\.(securityRules|dataDisks)\[\]\.`,
	extraWrites: `^PUT (networksecuritygroups|disks)/|^PATCH virtualmachines/`, errorMessage: `^Could not update`}

// incompleteReread applies to the read just before a write, which fails after independent steps have run.
var incompleteReread = allowedDeviation{fields: `networkSecurityGroups/\* \.properties(\.securityRules)?$`,
	extraWrites: `^PUT disks/`, errorMessage: `lacks properties\.securityRules`}

// missingSources applies to a rule whose sources a new port inherits. A default could open that port to any source.
var missingSources = allowedDeviation{fields: `\.securityRules\[\]\.properties(\.sourceAddressPrefix)?$`,
	errorMessage: `Set allowed_sources`}

func TestRerunWithEachFieldMissing(t *testing.T) {
	missingFieldCase{
		task: []any{harness.Linux, vmOptions},
		// A missing setting counts as unset, so it is set again.
		deviations: []allowedDeviation{
			{fields: `\.tags(\.env)?$`,
				extraWrites: ` tags \{"operation":"Merge","properties":\{"tags":\{"env":"dev"\}\}\}$`},
			{
				fields:      `\.hardwareProfile(\.vmSize)?$`,
				extraWrites: `^PATCH virtualmachines/web \{"properties":\{"hardwareProfile":\{"vmSize":"Standard_D2s_v3"\}\}\}$`,
			},
			{fields: `\.networkSecurityGroup(\.id)?$`, extraWrites: `^PUT networkinterfaces/web01 `},
			incompleteList,
			incompleteItem,
		},
		restore: recreateVM,
	}.run(t)
}

func TestResizeWithEachFieldMissing(t *testing.T) {
	missingFieldCase{
		task:   []any{"{vm_size: Standard_D4s_v3, allow_deallocate: true}"},
		writes: []string{`PATCH virtualmachines/web {"properties":{"hardwareProfile":{"vmSize":"Standard_D4s_v3"}}}`},
		restore: func(environment *harness.Environment) {
			environment.RequireNoError(environment.Patch(vmID,
				`{"properties": {"hardwareProfile": {"vmSize": "Standard_D2s_v3"}}}`))
		},
	}.run(t)
}

// Azure replaces the whole list of disks or rules, so an item that a response omits would be lost.
func TestAddingToListsWithEachFieldMissing(t *testing.T) {
	missingFieldCase{
		task: []any{"{open_ports: [22, 80], data_disks: [{lun: 2, disk_size_gb: 8}]}"},
		fieldFilter: `^GET (virtualMachines|networkSecurityGroups)/\* \.properties` +
			`(\.storageProfile|\.storageProfile\.dataDisks.*|\.securityRules.*)?$`,
		writes: []string{"PATCH virtualmachines/web ", "PUT disks/web-datadisk-2 ",
			"PUT networksecuritygroups/web01 "},
		deviations: []allowedDeviation{incompleteList, incompleteItem, incompleteReread, missingSources},
		restore:    recreateVM,
	}.run(t)
}

func TestDeleteWithEachFieldMissing(t *testing.T) {
	const removeOwnerTag = ` tags {"operation":"Delete","properties":{"tags":{"ansible_vm_owner":"rg/web"}}}`
	missingFieldCase{
		task: []any{harness.Absent},
		writes: []string{
			"DELETE networkinterfaces/web01", "DELETE networksecuritygroups/web01", "DELETE publicipaddresses/web01",
			"DELETE virtualmachines/web",
			"PATCH disks/web-datadisk-1" + removeOwnerTag,
		},
		deviations: []allowedDeviation{
			{fields: ownerTagFields, omittedWrites: `^PATCH disks|^DELETE networksecuritygroups`},
			// The OS disk appears to be retained. Azure still deletes it, the NIC and the public IP with the VM.
			{fields: referenceFields + `|\.osDisk\.deleteOption$`,
				extraWrites:   `^PATCH disks/web tags \{"operation":"Delete"`,
				omittedWrites: `^DELETE (networkinterfaces|public)`},
		},
		restore: recreateVM,
	}.run(t)
}
