package properties

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"azure_rm_vm/tests/harness"
)

// serverManagedPattern matches the reserved tags and the fields that Azure maintains, such as back references and a
// VM's copy of its disks' sizes.
var serverManagedPattern = regexp.MustCompile(
	`(?i)\.(etag|managedBy\w*|diskState|lastOwnershipUpdateTime|macAddress)\b|\.tags\.ansible_vm_|` +
		`^(networkInterfaces/[^.]*\.properties\.(virtualMachine\.|primary$|dnsSettings\.applied|vnetEncryptionSupported)|` +
		`publicIPAddresses/[^.]*\.properties\.ipConfiguration\.|` +
		`virtualMachines/.*\.(storageAccountType|diskSizeGB)$|` +
		`networkSecurityGroups/[^.]*\.properties\.networkInterfaces|virtualNetworks/.*\.ipConfigurations)`)

const (
	addressFields         = `privateIPA|subnet`
	diskPerformanceFields = `\.(tier|diskIOPS\w*|diskMBps\w*)$`
	diskSizeFields        = `diskSize|` + diskPerformanceFields
	diskSKUFields         = `\.sku\.|` + diskPerformanceFields
)

// The fields that each option may change on the VM, on a disk, or on a NIC with its public IP and security group.
var (
	vmOptionFields = map[string]string{
		"vm_size": `vmSize|\.restarts`, "started": `\.power`, "allocated": `\.power|\.deallocations`,
		"restarted":       `\.restarts`,
		"os_disk_caching": `osDisk\.caching|\.restarts`, "os_disk_delete_option": `osDisk\.deleteOption`,
		"vm_identity": `\.identity\.`, "license_type": `licenseType`, "user_data": `userData`,
		"boot_diagnostics":        `bootDiagnostics`,
		"additional_capabilities": `hibernationEnabled`, "security_profile": `encryptionAtHost`,
		"arm_overrides": `extensionsTimeBudget|licenseType`, "network_interfaces": `\.networkInterfaces\[|\.restarts`,
	}
	osDiskOptionFields = map[string]string{"os_disk_size_gb": diskSizeFields, "managed_disk_type": diskSKUFields,
		"additional_capabilities": `supportsHibernation`}
	dataDiskOptionFields = map[string]string{"disk_size_gb": diskSizeFields, "managed_disk_type": diskSKUFields,
		"caching": `caching`, "delete_option": `deleteOption`}
	// ownedRuleFields excludes the rule that another client added.
	ownedRuleFields        = `securityRules\[(azure_rm_vm_|ssh)|\.networkSecurityGroup\.`
	defaultNICOptionFields = map[string]string{
		"open_ports": ownedRuleFields, "allowed_sources": ownedRuleFields, "created_nsg": ownedRuleFields,
		"subnet_name": addressFields, "public_ip_allocation_method": `\.publicIPAddress\.`,
	}
	nicOptionFields = map[string]string{
		"subnet":                        addressFields,
		"private_ip_address":            addressFields,
		"enable_ip_forwarding":          `enableIPForwarding`,
		"enable_accelerated_networking": `enableAcceleratedNetworking`,
		"dns_servers":                   `dnsServers`,
		"security_group":                `\.networkSecurityGroup\.`,
		"application_security_groups":   `applicationSecurityGroups`,
		"public_ip":                     `\.publicIPAddress\.|^publicIP.*\.dnsSettings\.`,
		"ip_configurations":             `\[second\]|\]\.properties\.primary$`,
		"arm_overrides":                 `disableTcpStateTracking`,
	}
)

func listOptionPatterns(options harness.JSON, table map[string]string) (patterns []string) {
	for name, pattern := range table {
		if options[name] != nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func listTagPatterns(options harness.JSON) (patterns []string) {
	tags, isSet := options["tags"].(object)
	if isSet && options["append_tags"] == false {
		patterns = append(patterns, `\.tags\.[^_]`)
	}
	for name := range tags {
		patterns = append(patterns, `\.tags\.`+regexp.QuoteMeta(name)+`$`)
	}
	return patterns
}

func (r taskRun) listVMPatterns() []string {
	patterns := append(listOptionPatterns(r.task, vmOptionFields), listTagPatterns(r.task)...)
	if r.task["allow_deallocate"] == true {
		patterns = append(patterns, `\.deallocations`)
	}
	for _, disk := range r.task.GetObjects("data_disks") {
		diskPattern := `dataDisks\[` + disk.GetString("lun") + `\]`
		if _, existed := flattenValue(object(r.before[vmID]))[".properties.storageprofile.datadisks["+disk.GetString(
			"lun")+"].lun"]; !existed || disk["state"] == "absent" {
			patterns = append(patterns, diskPattern)
		}
		for _, pattern := range listOptionPatterns(disk, dataDiskOptionFields) {
			patterns = append(patterns, diskPattern+`.*(`+pattern+`)`)
		}
	}
	return patterns
}

func (r taskRun) listAttachmentPatterns(id string, attached attachment) (patterns []string) {
	isOwned := slices.Contains(r.ownedIDs, id)
	if isOwned && r.task["propagate_tags"] != false {
		patterns = listTagPatterns(r.task)
	}
	switch attached.selector {
	case "os_disk":
		return append(patterns, listOptionPatterns(r.task, osDiskOptionFields)...)
	case "virtual_storage":
		for _, disk := range r.task.GetObjects("data_disks") {
			if disk.GetString("lun") == attached.position {
				patterns = append(patterns, listOptionPatterns(disk, dataDiskOptionFields)...)
			}
		}
		return patterns
	}
	if isOwned {
		patterns = append(patterns, listOptionPatterns(r.task, defaultNICOptionFields)...)
	}
	for _, spec := range r.task.GetObjects("network_interfaces") {
		if spec["name"] == attached.position || spec["name"] == nil &&
			(attached.isPrimary || r.before.listAttachments()[strings.ToLower(id)].isPrimary) {
			patterns = slices.Concat(patterns, listOptionPatterns(spec, nicOptionFields), listTagPatterns(spec))
		}
	}
	return patterns
}

// listMutablePatterns returns patterns for the fields of the resource id that the task may change.
func (r taskRun) listMutablePatterns(id string) []string {
	if id == vmID {
		return r.listVMPatterns()
	}
	if _, isAttached := r.before.listAttachments()[strings.ToLower(id)]; isAttached &&
		r.task["remove_on_absent"] != nil {
		return []string{`\.publicIPAddress\.`}
	}
	if attached, isAttached := r.after.listAttachments()[strings.ToLower(id)]; isAttached {
		return r.listAttachmentPatterns(id, attached)
	}
	return nil
}

func (r taskRun) listUnrequestedChanges() (violations []string) {
	for _, id := range r.before.listIDs() {
		if r.after[id] == nil {
			continue
		}
		before, after := flattenValue(object(r.before[id])), flattenValue(object(r.after[id]))
		union := maps.Clone(before)
		maps.Copy(union, after)
		for _, path := range slices.Sorted(maps.Keys(union)) {
			leaf := trimIDPrefix(id) + path
			if strings.EqualFold(before[path], after[path]) || serverManagedPattern.MatchString(leaf) {
				continue
			}
			if !slices.ContainsFunc(r.listMutablePatterns(id),
				func(pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(leaf) }) {
				violations = append(violations, fmt.Sprintf("no option covers the change of %s from %q to %q", leaf,
					before[path], after[path]))
			}
		}
	}
	return violations
}

// mayDelete reports whether docs/deleting.md allows the task to delete the resource id.
func (r taskRun) mayDelete(id string) bool {
	if r.task["state"] != "absent" || r.actual.Failed() {
		return false
	}
	attached, isAttached := r.before.listAttachments()[strings.ToLower(id)]
	isOwnedNetworkResource := slices.Contains(r.ownedIDs, id) && !strings.HasPrefix(trimIDPrefix(id), "disks/") &&
		!strings.HasPrefix(trimIDPrefix(id), "virtualNetworks/")
	selectors, explicit := r.task["remove_on_absent"].([]string)
	hasSelector := func(selector string) bool { return slices.Contains(selectors, selector) }
	switch {
	case id == vmID || attached.cascades && (!explicit || attached.selector == "virtual_storage"):
		return true
	case isOwnedNetworkResource && (!explicit || hasSelector("all") || hasSelector("all_autocreated")):
		return true
	case isOwnedNetworkResource && !isAttached:
		return hasSelector("network_interfaces") && strings.HasPrefix(trimIDPrefix(id), "networkInterfaces/") ||
			hasSelector("public_ips") && strings.HasPrefix(trimIDPrefix(id), "publicIP")
	}
	return attached.selector != "" && (hasSelector("all") || hasSelector(attached.selector) ||
		attached.selector == "os_disk" && hasSelector("virtual_storage"))
}

func (r taskRun) listDeletionErrors() (violations []string) {
	for _, id := range r.before.listIDs() {
		_, isAttached := r.before.listAttachments()[strings.ToLower(id)]
		switch isDeleted, reported := r.after[id] == nil, strings.Contains(strings.ToLower(r.actual.GetString("kept")),
			strings.ToLower(id)+`"`); {
		case isDeleted && !r.mayDelete(id):
			violations = append(violations, trimIDPrefix(id)+" was deleted")
		case r.task["state"] == "absent" && !r.actual.Failed() && isAttached && isDeleted == reported:
			violations = append(violations, fmt.Sprintf("%s: isDeleted and its presence in kept are both %t",
				trimIDPrefix(id), isDeleted))
		}
	}
	return violations
}
