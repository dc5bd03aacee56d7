package armsim

import (
	"cmp"
	"net/http"
	"strings"
	"time"
)

func (s *Server) deleteResource(c *call, id resourceID) (Response, error) {
	r := s.findResource(id.String())
	if r == nil {
		return Response{Status: http.StatusNoContent}, nil
	}
	if r.activeOperation != nil && r.activeOperation.name == r.kind.deleteOperation {
		s.setOperationHeaders(c, r.activeOperation, http.StatusAccepted)
		return Response{Status: http.StatusAccepted}, nil
	}
	if err := s.validateDeletion(c, r); err != nil {
		return Response{}, err
	}
	if r.kind.deleteOperation == "" {
		s.removeResource(r)
		return respondOK(nil)
	}
	if r.activeOperation != nil {
		s.preemptOperation(r.activeOperation)
	}
	r.setProvisioningState("Deleting")
	r.updateETag()
	s.beginOperation(c, r.kind.deleteOperation, r, http.StatusAccepted, func(failure *Error) *Error {
		if failure == nil {
			s.removeWithAttachments(r)
		}
		return failure
	})
	return Response{Status: http.StatusAccepted}, nil
}

func (s *Server) validateDeletion(c *call, r *resource) error {
	if r.runtime != nil {
		return nil // a VM's deletion ignores ETags and preempts any other operation
	}
	idleErr := selectValue(r.kind.isDeletePreemptive, nil, r.validateIdle())
	if err := cmp.Or(validatePreconditions(c, r), idleErr, s.validateChildrenUnused(r, nil)); err != nil {
		return err
	}
	referrers := s.listReferrers(r.id.String())
	switch {
	case len(referrers) > 0 && r.kind.inUseCode != "" && r.kind.isNetwork():
		return newNetworkError(r.kind.inUseCode, "Resource %s cannot be deleted because it is in use by the "+
			"following resources: %s. In order to delete it, remove the association with the resource(s).", r.id,
			strings.Join(referrers, ", "))
	case len(referrers) > 0 && r.kind.inUseCode != "":
		return newConflict(r.kind.inUseCode, "Resource %s cannot be deleted because it is attached to %s.",
			r.id.getName(), referrers[0])
	case time.Now().Before(r.reservedUntil):
		return newNetworkError("NicReservedForAnotherVm", "Nic(s) in request is reserved for another Virtual Machine "+
			"for 180 seconds. Please provide another nic(s) or retry after 180 seconds.")
	case r.kind.validateDelete != nil:
		return r.kind.validateDelete(s, c, r)
	}
	return nil
}

// removeWithAttachments removes r and, if it is a VM, the attached resources whose deleteOption is Delete.
func (s *Server) removeWithAttachments(r *resource) {
	if r.kind.onDelete != nil {
		r.kind.onDelete(s, r)
	}
	s.removeResource(r)
	if r.runtime == nil {
		return
	}
	for _, disk := range listDiskEntries(r.body) {
		if matchesString(disk, "deleteOption", "Delete") {
			s.removeIfUnused(getString(disk, "managedDisk.id"))
		}
	}
	for _, nic := range getObjects(r.body, nicsPath) {
		if !matchesString(nic, "properties.deleteOption", "Delete") {
			continue
		}
		configurations := getObjects(s.findBody(getString(nic, "id")), configurationsPath)
		s.removeIfUnused(getString(nic, "id"))
		for _, configuration := range configurations {
			if address := getObject(configuration, "properties.publicIPAddress"); matchesString(address,
				"properties.deleteOption", "Delete") {
				s.removeIfUnused(getString(address, "id"))
			}
		}
	}
}

func (s *Server) removeIfUnused(id string) {
	if r := s.findResource(id); r != nil && len(s.referrers[toKey(id)]) == 0 {
		s.removeResource(r)
	}
}
