package properties

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

// The creators of a scenario's initial VM.
const (
	noCreator         = "nobody"
	createdByModule   = "this module"
	createdByPython   = "the Python module"
	createdExternally = "another client"
)

// A fixture is the initial state of a scenario.
type fixture struct {
	Creator string
	Power   string
	// NameCollisions are unowned resources that have the module's default names.
	NameCollisions []string
	// ExternalChanges are the changes that other clients apply to the existing VM.
	ExternalChanges []string
}

var nameCollisions = map[string]func(*harness.Environment){
	"NIC":       func(environment *harness.Environment) { addNIC(environment, "web01") },
	"public IP": func(environment *harness.Environment) { addPublicIP(environment, "web01") },
	"security group": func(environment *harness.Environment) {
		environment.RequireNoError(environment.Put(nsgID, `{"location": "eastus"}`))
	},
	"OS disk":   func(environment *harness.Environment) { addDisk(environment, "web", 1) },
	"data disk": func(environment *harness.Environment) { addDisk(environment, "web-datadisk-2", 1) },
}

var externalChanges = map[string]func(*harness.Environment){
	"unknown properties": func(environment *harness.Environment) {
		for _, id := range []string{vmID, nicID, publicIPID, nsgID} {
			editIfExists(environment, id,
				func(body harness.JSON) { getObject(body, "properties")["futureSetting"] = object{"level": 3} })
		}
		editIfExists(environment, nicID, func(nic harness.JSON) {
			getObject(nic, "properties.ipConfigurations.0.properties")["futureSetting"] = true
		})
		editIfExists(environment, vmID, func(vm harness.JSON) {
			getObject(vm, "properties.storageProfile.osDisk")["futureSetting"] = true
			for i := range vm.GetStrings("properties.storageProfile.dataDisks") {
				getObject(vm, fmt.Sprint("properties.storageProfile.dataDisks.", i))["futureSetting"] = true
			}
		})
	},
	"tags": func(environment *harness.Environment) {
		for _, id := range []string{vmID, nicID, publicIPID, nsgID, armsim.DiskID(harness.Group, "web")} {
			if _, err := environment.Get(id); err == nil {
				environment.RequireNoError(environment.Patch(id+"/providers/Microsoft.Resources/tags/default",
					`{"operation": "Merge", "properties": {"tags": {"Billing": "42", "ENV": "old"}}}`))
			}
		}
	},
	"a rule": func(environment *harness.Environment) {
		editIfExists(environment, nsgID, func(nsg harness.JSON) {
			rules, _ := nsg.GetValue("properties.securityRules").([]any)
			getObject(nsg, "properties")["securityRules"] = append(rules, object{"name": "audit", "properties": object{
				"priority": 1001, "direction": "Inbound", "access": "Allow", "protocol": "Tcp",
				"sourceAddressPrefix": "10.9.0.0/16", "sourcePortRange": "*", "destinationAddressPrefix": "*",
				"destinationPortRange": "443",
			}})
		})
	},
	"the security group on a subnet": func(environment *harness.Environment) {
		shareSecurityGroup(environment, armsim.NetworkID(harness.Group, "vnet"), "properties.subnets.1.properties")
	},
	"the security group on the unrelated VM": func(environment *harness.Environment) {
		shareSecurityGroup(environment, armsim.NICID(harness.Group, "db01"), "properties")
	},
	"a disk shared with the unrelated VM": func(environment *harness.Environment) {
		addDisk(environment, "shared", 2)
		for _, id := range []string{vmID, armsim.VMID(harness.Group, "db")} {
			editIfExists(environment, id, func(vm harness.JSON) {
				disks, _ := vm.GetValue("properties.storageProfile.dataDisks").([]any)
				getObject(vm, "properties.storageProfile")["dataDisks"] = append(disks, object{
					"lun": 9, "createOption": "Attach", "caching": "None",
					"managedDisk": object{"id": armsim.DiskID(harness.Group, "shared")},
				})
			})
		}
	},
}

// editIfExists applies change to the resource id through the direct API, if the resource exists.
func editIfExists(environment *harness.Environment, id string, change func(harness.JSON)) {
	if _, err := environment.Get(id); err == nil {
		environment.RequireNoError(environment.Edit(id, func(body object) { change(body) }))
	}
}

func getObject(body harness.JSON, path string) object { return body.GetValue(path).(object) }

func shareSecurityGroup(environment *harness.Environment, consumerID, path string) {
	if _, err := environment.Get(nsgID); err == nil {
		editIfExists(environment, consumerID,
			func(consumer harness.JSON) { getObject(consumer, path)["networkSecurityGroup"] = object{"id": nsgID} })
	}
}

func addNIC(environment *harness.Environment, name string) {
	environment.RequireNoError(environment.Put(armsim.NICID(harness.Group, name),
		object{"location": "eastus", "properties": object{"ipConfigurations": []any{
			object{"name": "ipconfig1",
				"properties": object{"subnet": object{"id": armsim.SubnetID(harness.Group, "vnet", "default")}}},
		}}}))
}

func addPublicIP(environment *harness.Environment, name string) {
	environment.RequireNoError(environment.Put(armsim.PublicIPID(harness.Group, name),
		`{"location": "eastus", "sku": {"name": "Standard"}, "properties": {"publicIPAllocationMethod": "Static"}}`))
}

func addDisk(environment *harness.Environment, name string, shares int) {
	environment.RequireNoError(environment.Put(armsim.DiskID(harness.Group, name),
		object{"location": "eastus", "sku": object{"name": "Premium_LRS"}, "properties": object{
			"diskSizeGB": 64, "maxShares": shares, "creationData": object{"createOption": "Empty"},
		}}))
}

// seedDependencies creates the resources that tasks may refer to, and an unrelated VM.
func seedDependencies(environment *harness.Environment) {
	environment.Configure(func(settings *armsim.Settings) { settings.NewProperties = []string{"futureSetting"} })
	environment.RequireNoError(environment.Put(armsim.NetworkID(harness.Group, "vnet"),
		`{"location": "eastus", "properties": {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}, "subnets": [
		{"name": "default", "properties": {"addressPrefix": "10.0.0.0/24"}},
		{"name": "back", "properties": {"addressPrefix": "10.0.1.0/24"}}]}}`))
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: "db", DataDisks: []int{8},
		Tags: map[string]string{"ansible_vm_owner": "rg/db"}}))
	addNIC(environment, "spare")
	addPublicIP(environment, "spare")
	addDisk(environment, "spare", 1)
	for _, id := range []string{
		armsim.NSGID(harness.Group, "spare"), armsim.ID(harness.Group, "Microsoft.Network/applicationSecurityGroups",
			"front"),
		armsim.ID(harness.Group, "Microsoft.ManagedIdentity/userAssignedIdentities", "reader"),
		armsim.ID(harness.Group, "Microsoft.ManagedIdentity/userAssignedIdentities", "writer"),
	} {
		environment.RequireNoError(environment.Put(id, `{"location": "eastus"}`))
	}
	environment.RequireNoError(environment.Put(armsim.NSGID(harness.Group, "web201"),
		`{"location": "eastus", "tags": {"ansible_vm_owner": "rg/web2"}}`))
}

// seed creates the fixture, and returns the IDs of the resources that this module or the Python module owns.
func (f fixture) seed(environment *harness.Environment) (ownedIDs []string) {
	seedDependencies(environment)
	existing := armsim.VM{Group: harness.Group, Name: harness.Name, DataDisks: []int{16}}
	switch f.Creator {
	case createdByPython:
		existing.Tags = map[string]string{"_own_nic_": "web01", "_own_pip_": "web01", "_own_nsg_": "web01"}
		environment.RequireNoError(environment.AddVM(existing))
		editIfExists(environment, vmID, func(vm harness.JSON) {
			getObject(vm, "properties.networkProfile.networkInterfaces.0.properties")["deleteOption"] = "Delete"
		})
		editIfExists(environment, nicID, func(nic harness.JSON) {
			getObject(nic, "properties.ipConfigurations.0.properties.publicIPAddress")["properties"] = object{
				"deleteOption": "Delete"}
		})
		ownedIDs = []string{nicID, publicIPID, nsgID}
	case createdExternally:
		environment.RequireNoError(environment.AddVM(existing))
	}
	for _, name := range f.NameCollisions {
		nameCollisions[name](environment)
	}
	if before := environment.IDs(); f.Creator == createdByModule {
		environment.RequireSuccess(harness.Linux, "{tags: {env: dev}, data_disks: [{lun: 0, disk_size_gb: 16}]}")
		ownedIDs = subtractIDs(environment.IDs(), before)
	}
	for _, name := range f.ExternalChanges {
		externalChanges[name](environment)
	}
	if action := map[string]string{armsim.Stopped: "/powerOff", armsim.Deallocated: "/deallocate"}[f.Power]; action != "" {
		environment.RequireNoError(environment.Post(vmID + action))
	}
	return ownedIDs
}

func subtractIDs(all, excluded []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(id string) bool { return slices.Contains(excluded, id) })
}

func drawFixture(t *rapid.T, creators ...string) fixture {
	f := fixture{Creator: drawOne(t, creators...)}
	if f.Creator == noCreator || f.Creator == createdByModule {
		f.NameCollisions = drawSubset(t, 2, slices.Sorted(maps.Keys(nameCollisions))...)
	}
	if f.Creator != noCreator {
		f.Power = drawOne(t, armsim.Running, armsim.Stopped, armsim.Deallocated)
		f.ExternalChanges = drawSubset(t, len(externalChanges), slices.Sorted(maps.Keys(externalChanges))...)
	}
	return f
}
