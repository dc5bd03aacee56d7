package properties

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"azure_rm_vm/tests/harness"
)

// A cloudState maps each resource ID to its body. A VM has its stored body, plus its power state and history.
type cloudState map[string]harness.JSON

func captureCloudState(environment *harness.Environment) cloudState {
	state := cloudState{}
	for id, body := range environment.Snapshot() {
		if vm := environment.GetVMState(id); vm.Body != nil {
			body = vm.Body
			body["power"], body["restarts"], body["deallocations"], body["reimages"] = vm.Power, vm.Restarts,
				vm.Deallocations, vm.Reimages
		}
		state[id] = body
	}
	return state
}

func (state cloudState) listIDs() []string { return slices.Sorted(maps.Keys(state)) }

// An attachment describes how a resource is attached to the VM.
type attachment struct {
	// selector is the value of remove_on_absent that selects the resource.
	selector string
	// cascades is true if deleteOption deletes the resource with the VM.
	cascades bool
	// position is the LUN of a data disk, or the name of the NIC that is or holds the resource.
	position  string
	isPrimary bool
}

// listAttachments returns the VM's attached resources by lowercase ID.
func (state cloudState) listAttachments() map[string]attachment {
	attachments := map[string]attachment{}
	add := func(referrer harness.JSON, idPath string, relation attachment) {
		if id, refers := referrer.GetValue(idPath).(string); refers {
			attachments[strings.ToLower(id)] = relation
		}
	}
	vm := state[vmID]
	add(vm, "properties.storageProfile.osDisk.managedDisk.id", attachment{selector: "os_disk",
		cascades: vm.GetValue("properties.storageProfile.osDisk.deleteOption") == "Delete"})
	for _, disk := range vm.GetObjects("properties.storageProfile.dataDisks") {
		add(disk, "managedDisk.id", attachment{selector: "virtual_storage",
			cascades: disk.GetValue("deleteOption") == "Delete", position: disk.GetString("lun")})
	}
	references := vm.GetObjects("properties.networkProfile.networkInterfaces")
	for _, reference := range references {
		nic := state.findResource(reference.GetString("id"))
		name, nicCascades := nic.GetString("name"), reference.GetValue("properties.deleteOption") == "Delete"
		primary := len(references) == 1 || reference.GetValue("properties.primary") == true
		add(reference, "id", attachment{"network_interfaces", nicCascades, name, primary})
		add(nic, "properties.networkSecurityGroup.id", attachment{position: name, isPrimary: primary})
		for _, config := range nic.GetObjects("properties.ipConfigurations") {
			ipCascades := nicCascades &&
				config.GetValue("properties.publicIPAddress.properties.deleteOption") == "Delete"
			add(config, "properties.publicIPAddress.id", attachment{"public_ips", ipCascades, name, primary})
		}
	}
	return attachments
}

func (state cloudState) findResource(id string) harness.JSON {
	for storedID, body := range state {
		if strings.EqualFold(storedID, id) {
			return body
		}
	}
	return nil
}

// flattenValue maps the lowercase path of each scalar in value to that scalar. A list item is indexed by its LUN, name
// or ID, as in .disks[0].caching.
func flattenValue(value any) map[string]string {
	leaves := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case object:
			for key, item := range value {
				walk(path+"."+key, item)
			}
		case []any:
			for i, item := range value {
				walk(path+"["+getItemKey(item, i)+"]", item)
			}
		default:
			leaves[strings.ToLower(path)] = fmt.Sprint(value)
		}
	}
	walk("", value)
	return leaves
}

func getItemKey(item any, index int) string {
	entry, _ := item.(object)
	for _, key := range []string{"lun", "name", "id"} {
		if entry[key] != nil {
			return trimIDPrefix(fmt.Sprint(entry[key]))
		}
	}
	return fmt.Sprint(index)
}
