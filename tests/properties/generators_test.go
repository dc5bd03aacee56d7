package properties

import (
	"maps"
	"slices"

	"pgregory.net/rapid"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func drawOne[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "one") }

// drawSubset returns at most limit of values. The result is never nil, which a task would send as null.
func drawSubset[T any](t *rapid.T, limit int, values ...T) []T {
	count := rapid.IntRange(0, min(limit, len(values))).Draw(t, "count")
	return rapid.Permutation(values).Draw(t, "order")[:count]
}

// generators maps each key of a dictionary to the function that draws its value.
type generators map[string]func(*rapid.T) any

func (m generators) draw(t *rapid.T, limit int) object {
	drawn := object{}
	for _, key := range drawSubset(t, limit, slices.Sorted(maps.Keys(m))...) {
		drawn[key] = m[key](t)
	}
	return drawn
}

func (m generators) drawDictionary(t *rapid.T) any { return m.draw(t, len(m)) }

func newChoiceGenerator(values ...any) func(*rapid.T) any {
	return func(t *rapid.T) any { return drawOne(t, values...) }
}

func newListGenerator(values ...any) func(*rapid.T) any {
	return func(t *rapid.T) any { return drawSubset(t, 3, values...) }
}

var (
	drawBool         = newChoiceGenerator(true, false)
	drawDiskType     = newChoiceGenerator("StandardSSD_LRS", "Premium_LRS", "standard_lrs")
	drawCaching      = newChoiceGenerator("None", "ReadOnly", "ReadWrite")
	drawDeleteOption = newChoiceGenerator("Delete", "Detach")
	tagGenerators    = generators{"env": newChoiceGenerator("prod", "dev", "Prod"),
		"Team": newChoiceGenerator("a b", 7, true), "cost:centre": newChoiceGenerator("", "é")}
)

// Every size here supports the image and Premium disks, which a plain creation does not validate.
var vmGenerators = generators{
	"vm_size": newChoiceGenerator("Standard_D4s_v3", "standard_d2s_v3", "Standard_B2ms", "Standard_D2s_v5",
		"Standard_D4s_v5"),
	"started": drawBool, "allocated": drawBool, "restarted": drawBool, "force": drawBool,
	"tags": tagGenerators.drawDictionary, "append_tags": drawBool, "propagate_tags": drawBool,
	"managed_disk_type": drawDiskType, "os_disk_caching": drawCaching,
	"os_disk_size_gb": newChoiceGenerator(30, 64, "128"), "os_disk_delete_option": drawDeleteOption,
	"data_disks": drawDisks, "vm_identity": drawIdentity,
	"license_type": newChoiceGenerator("None", "UBUNTU_PRO"), "user_data": newChoiceGenerator("one", "two"),
	"zones":                   newChoiceGenerator([]any{1}),
	"boot_diagnostics":        generators{"enabled": drawBool}.drawDictionary,
	"additional_capabilities": generators{"hibernation_enabled": drawBool}.drawDictionary,
	"security_profile":        generators{"encryption_at_host": drawBool}.drawDictionary,
	"arm_overrides": func(t *rapid.T) any {
		return object{"properties": generators{"extensionsTimeBudget": newChoiceGenerator("PT30M", "PT1H", nil),
			"licenseType": newChoiceGenerator("UBUNTU_PRO")}.drawDictionary(t)}
	},
}

var networkGenerators = generators{
	"open_ports": newListGenerator(22, "443", "8000-8100", "*"),
	"allowed_sources": newChoiceGenerator(
		[]any{"203.0.113.0/24"},
		[]any{"10.1.0.0/16", "10.2.0.1"},
		"Internet",
	),
	"subnet_name":                 newChoiceGenerator("default", "back"),
	"public_ip_allocation_method": newChoiceGenerator("Static", "Disabled", "Dynamic"),
	"created_nsg":                 drawBool,
	"network_interfaces":          drawNICs,
}

func drawDisks(t *rapid.T) any {
	disks := []any{}
	for _, lun := range drawSubset(t, 3, 0, 1, 2, 9) {
		disk := generators{"managed_disk_type": drawDiskType, "caching": drawCaching,
			"delete_option": drawDeleteOption}.draw(t, 2)
		disk["lun"] = lun
		switch drawOne(t, "sized", "sized", "sized", "named", "supplied", "absent") {
		case "sized":
			disk["disk_size_gb"] = drawOne(t, 16, 32, 128)
		case "named":
			disk["disk_size_gb"], disk["name"] = 32, drawOne(t, "logs", "spare")
		case "supplied":
			disk["managed_disk_id"] = drawOne(
				t,
				"spare",
				armsim.DiskID("RG", "SPARE"),
				"web-datadisk-0",
				"db-datadisk-0",
			)
		case "absent":
			disk = object{"lun": lun, "state": "absent"}
		}
		disks = append(disks, disk)
	}
	return disks
}

func drawIdentity(t *rapid.T) any {
	return object{
		"type": drawOne(
			t,
			"SystemAssigned",
			"UserAssigned",
			"SystemAssigned, UserAssigned",
			"None",
		),
		"user_assigned_identities": object{"id": drawSubset(t, 2, "reader", "writer"), "append": drawBool(t)},
	}
}

var nicGenerators = generators{
	"subnet": newChoiceGenerator("default", "back"),
	"private_ip_address": newChoiceGenerator("dynamic", "10.0.0.50",
		"10.0.1.50"),
	"enable_ip_forwarding":          drawBool,
	"enable_accelerated_networking": drawBool,
	"dns_servers":                   newListGenerator("10.0.0.53", "10.0.0.54"),
	"security_group":                newChoiceGenerator("spare"),
	"application_security_groups":   newListGenerator("front"),
	"tags":                          tagGenerators.drawDictionary,
	"primary":                       newChoiceGenerator(true),
	"public_ip": newChoiceGenerator(
		true,
		false,
		"spare",
		object{"name": "extra"},
		object{"domain_name": "web-demo"},
	),
	"arm_overrides": newChoiceGenerator(object{"properties": object{"disableTcpStateTracking": true}}),
	"ip_configurations": func(t *rapid.T) any {
		config := generators{"state": newChoiceGenerator("absent"),
			"private_ip_address": newChoiceGenerator("10.0.0.60", "dynamic"),
			"public_ip":          newChoiceGenerator(true, false, "spare")}.draw(t, 2)
		config["name"] = "second"
		return []any{config}
	},
}

func drawNICs(t *rapid.T) any {
	nics := []any{}
	for _, name := range drawOne(t, []string{""}, []string{"web01"}, []string{"", "extra"}, []string{"web01", "spare"},
		[]string{"spare"}, []string{"extra", "spare", "web01"}) {
		spec := nicGenerators.draw(t, 3)
		if name != "" {
			spec["name"] = name
		}
		nics = append(nics, spec)
	}
	return nics
}

// createOptions are the options that a task needs to create the VM.
var createOptions = object{
	"vm_size": "Standard_D2s_v3", "image": "Canonical:ubuntu-24_04-lts:server:latest",
	"admin_username": "azureuser", "ssh_public_keys": []any{object{"key_data": harness.SSHPublicKey}},
}

func drawPresent(t *rapid.T, mayCreate bool) object {
	task := object{"allow_deallocate": drawOne(t, true, true, false)}
	if mayCreate {
		maps.Copy(task, createOptions)
	}
	maps.Copy(task, vmGenerators.draw(t, 5))
	maps.Copy(task, networkGenerators.draw(t, 3))
	if _, isSet := task["data_disks"]; !isSet && drawOne(t, false, false, true) {
		task["data_disks"] = drawDisks(t)
	}
	return task
}

func drawAbsent(t *rapid.T) object {
	task := object{"state": "absent"}
	if drawOne(t, false, true, true) {
		task["remove_on_absent"] = drawSubset(t, 3, "all", "all_autocreated", "network_interfaces", "public_ips",
			"virtual_storage", "os_disk")
	}
	return task
}
