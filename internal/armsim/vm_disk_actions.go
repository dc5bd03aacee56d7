package armsim

import (
	"net/http"
	"slices"
)

func listDiskActions() []action {
	return bindActions(typeVM, action{name: "attachDetachDataDisks", handle: (*Server).attachDetachDataDisks})
}

// attachDetachDataDisks changes only the data disks of vm that the request names, with the validation of a PATCH.
func (s *Server) attachDetachDataDisks(c *call, vm *resource) (Response, error) {
	request, err := c.decodeBody()
	if err != nil {
		return Response{}, err
	}
	if err := vm.validateIdle(); err != nil {
		return Response{}, err
	}
	entries, err := applyAttachRequest(getObjects(cloneObject(vm.body), dataDisksPath), request)
	if err != nil {
		return Response{}, err
	}
	patch := Object{}
	setValue(patch, dataDisksPath, toArray(entries))
	c.method = http.MethodPatch
	w, err := s.validateWrite(c, vm.kind, vm.id, patch)
	c.method = http.MethodPost
	if err != nil {
		return Response{}, err
	}
	w.kind = new(*vm.kind)
	w.kind.writeStatus = http.StatusAccepted
	w.commitWrite()
	c.startedOperation.renderResult = func(c *call) Object {
		return getObject(s.renderWithETag(c, vm), "properties.storageProfile")
	}
	return Response{Status: http.StatusAccepted}, nil
}

// applyAttachRequest returns entries without the request's dataDisksToDetach and with its dataDisksToAttach.
func applyAttachRequest(entries []Object, request Object) ([]Object, error) {
	toAttach, toDetach := getObjects(request, "dataDisksToAttach"), getObjects(request, "dataDisksToDetach")
	if len(toAttach)+len(toDetach) == 0 {
		return nil, newMissingParameter("dataDisksToAttach")
	}
	for _, entry := range entries {
		deletePaths(entry, entryPerformanceFields...)
	}
	for _, disk := range toDetach {
		id := getString(disk, "diskId")
		index := slices.IndexFunc(entries, func(entry Object) bool { return matchesString(entry, entryDiskIDPath, id) })
		if index < 0 {
			return nil, newInvalidParameter("dataDisksToDetach", "Disk '%s' is not attached to the VM.", id)
		}
		entries = slices.Delete(entries, index, index+1)
	}
	for _, disk := range toAttach {
		freeLUN := 0
		for findByLUN(slices.Concat(entries, toAttach), freeLUN) != nil {
			freeLUN++
		}
		entry := Object{"createOption": "Attach"}
		copyPaths(entry, disk, "lun", "caching", "deleteOption", "writeAcceleratorEnabled")
		setDefaults(entry, Object{"lun": freeLUN, entryDiskIDPath: getValue(disk, "diskId")})
		entries = append(entries, entry)
	}
	return entries, nil
}
