package options_test

import (
	"slices"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

var webID = armsim.VMID(harness.Group, harness.Name)

const vmModule = "azure_rm_vm"

func init() {
	registerSuite(suite{
		module:     vmModule,
		sourceTask: harness.Linux,
		resourceID: webID,
		permission: allowDeallocate,
		cases: slices.Concat(
			computeCases,
			imageCases,
			guestCases,
			diskCases,
			networkCases,
			controlCases,
			connectionCases,
			listOperationCases(),
		),
	})
}

func getVMField(path string) fieldLocation         { return fieldLocation{webID, path} }
func getVMProperty(path string) fieldLocation      { return getVMField("properties." + path) }
func getOSProfileField(path string) fieldLocation  { return getVMProperty("osProfile." + path) }
func getStorageField(path string) fieldLocation    { return getVMProperty("storageProfile." + path) }
func getDiskField(name, path string) fieldLocation { return fieldLocation{"disk/" + name, path} }
func getNICField(path string) fieldLocation        { return fieldLocation{"nic/web01", path} }
