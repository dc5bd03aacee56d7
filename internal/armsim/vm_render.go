package armsim

import (
	"regexp"
	"strings"
)

// From this API version a plain VM reads back the security type Standard.
const standardSecurityVersion = "2025-11-01"

func renderVM(s *Server, c *call, r *resource, body Object) {
	deletePaths(body, osProfilePath+".adminPassword", osProfilePath+".customData")
	setValue(body, unattendPath, removeUnattendContent(getValue(body, unattendPath)))
	if !c.hasExpand("userData") {
		deletePaths(body, "properties.userData")
	}
	for _, entry := range listDiskEntries(body) {
		s.copyDiskProperties(entry)
		if !r.isAllocated() && hasValue(entry, "managedDisk") {
			deletePaths(entry, "diskSizeGB", entrySKUPath)
		}
		if !r.isAllocated() || c.getAPIVersion() < entryPerformanceVersion {
			deletePaths(entry, entryPerformanceFields...)
		}
	}
	if c.getAPIVersion() >= standardSecurityVersion {
		setDefaults(body, Object{securityPath: "Standard"})
	} else if matchesString(body, securityPath, "Standard") {
		deletePaths(body, selectValue(len(getObject(body, "properties.securityProfile")) == 1,
			"properties.securityProfile", securityPath))
	}
	for _, extension := range s.listExtensions(r) {
		body["resources"] = append(getTyped[[]any](body, "resources"), s.renderResource(&call{}, extension))
	}
	state, _ := s.getProvisioningState(r)
	setValue(body, "properties.provisioningState", state)
	if c.hasExpand("instanceView") {
		setValue(body, "properties.instanceView", s.buildInstanceView(r))
	}
}

var scaleSetFilter = regexp.MustCompile(`(?i)^'virtualMachineScaleSet/id' eq '(.+)'$`)

// applyVMListParameters applies the parameters that only lists of VMs have.
func (s *Server) applyVMListParameters(c *call, members []string, render func(*resource) Object) ([]string,
	func(*resource) Object, error) {
	filter := scaleSetFilter.FindStringSubmatch(c.query.Get("$filter"))
	switch {
	case filter == nil && c.query.Get("$filter") != "":
		return nil, nil, newInvalidValue("$filter")
	case filter == nil && c.query.Get("$expand") != "" && len(members) > 0:
		return nil, nil, newBadRequest("BadRequest",
			"The $expand parameter of a list is supported only together with a $filter on a scale set.")
	case filter != nil:
		members = nil
		for _, member := range listSortedKeys(s.referrers[toKey(filter[1])]) {
			if isWithinScope(member, "/"+strings.Join(c.segments[:len(c.segments)-3], "/")) {
				members = append(members, member)
			}
		}
	}
	switch {
	case isStatusOnly(c):
		return members, func(r *resource) Object {
			item := Object{}
			copyPaths(
				item,
				r.body,
				"name",
				"id",
				"type",
				"location",
				"zones",
				"properties.vmId",
				"properties.timeCreated",
			)
			setValue(item, "properties.instanceView", s.buildInstanceView(r))
			deletePaths(item, "properties.instanceView.osName", "properties.instanceView.osVersion")
			return item
		}, nil
	case c.hasExpand("instanceView"):
		return members, func(r *resource) Object {
			item := render(r)
			setValue(item, "properties.instanceView", s.buildInstanceView(r))
			return item
		}, nil
	}
	return members, render, nil
}
