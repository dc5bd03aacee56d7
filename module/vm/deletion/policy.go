// Package deletion plans the deletion of a VM and of the resources that are deleted with it.
package deletion

import (
	"errors"
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource/virtualmachine"
)

// RemoveOnAbsent is the option that selects what is deleted with the VM.
var RemoveOnAbsent = option.Option{
	Name:        "remove_on_absent",
	Type:        args.List,
	RejectEmpty: true,
	Choices:     []string{"all", "all_autocreated", "network_interfaces", "public_ips", "virtual_storage", "os_disk"},
	EncodeValue: func(value any, _ option.Scope) (any, error) {
		if selectors := arm.ToStrings(value); slices.Contains(selectors, "all") &&
			slices.Contains(selectors, "all_autocreated") {
			return nil, errors.New(
				"all deletes supplied resources and all_autocreated retains them: keep one of the two",
			)
		}
		return value, nil
	},
	Help: "What `state: absent` deletes with the VM. If omitted, that is every resource whose `deleteOption` is `Delete`, " +
		"and the network resources that this module or the Python module created. If given, it is only what the list " +
		"selects, supplied resources included. `virtual_storage` is every managed disk, and `all_autocreated` the " +
		"network resources that either module created.",
}

// A resource's role is what the selectors of remove_on_absent go by. It is stored in the deletion tag.
const (
	roleOSDisk   = "os_disk"
	roleDataDisk = "data_disk"
	// roleAutoCreated is a network resource that either module created, and roleUserSupplied any other.
	roleAutoCreated  = "made"
	roleUserSupplied = "supplied"
)

// A deletionPolicy is what a task asks to have deleted together with the VM.
type deletionPolicy struct {
	isExplicit bool
	selectors  []string
}

func parseDeletionPolicy(values args.Values) deletionPolicy {
	if !values.Has(RemoveOnAbsent.Name) {
		return deletionPolicy{selectors: []string{"all_autocreated"}}
	}
	return deletionPolicy{isExplicit: true, selectors: values.GetStrings(RemoveOnAbsent.Name)}
}

// hasSelector reports whether the policy has all, or one of selectors.
func (p deletionPolicy) hasSelector(selectors ...string) bool {
	return slices.ContainsFunc(
		p.selectors,
		func(selector string) bool { return selector == "all" || slices.Contains(selectors, selector) },
	)
}

// selectsResource reports whether the policy deletes a resource of the type of id that has role.
func (p deletionPolicy) selectsResource(id arm.ID, role string) bool {
	if id.Is(arm.Disk) {
		return role == roleOSDisk && p.hasSelector("virtual_storage", "os_disk") ||
			role == roleDataDisk && p.hasSelector("virtual_storage")
	}
	return role == roleAutoCreated && p.hasSelector("all_autocreated") ||
		(role == roleAutoCreated || role == roleUserSupplied) &&
			(id.Is(arm.NIC) && p.hasSelector("network_interfaces") || id.Is(arm.PublicIP) && p.hasSelector("public_ips"))
}

// isRetainRequested reports whether the disk options in values specify that attachment is not deleted with the VM.
func isRetainRequested(values args.Values, attachment virtualmachine.Attachment) bool {
	if attachment.IsOSDisk {
		return values.GetString("os_disk_delete_option") == "Detach"
	}
	return attachment.Path != nil && slices.ContainsFunc(values.GetDicts("data_disks"), func(entry args.Values) bool {
		return attachment.Path.Overlaps(arm.ParsePath(virtualmachine.DataDisksPath).Item("lun", entry.GetInt("lun"))) &&
			(entry.GetString("delete_option") == "Detach" || entry.GetString("state") == "absent")
	})
}
