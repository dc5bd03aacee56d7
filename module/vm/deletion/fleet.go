package deletion

import (
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/module/vm/scope"
)

// A Fleet holds the entries of a fleet that delete their VM. It is nil for a single VM.
type Fleet map[string]resource.Task

func getFleetKey(subscription, ownerValue string) string {
	return strings.ToLower(subscription + "/" + ownerValue)
}

// NewFleet returns the Fleet of tasks.
func NewFleet(tasks []resource.Task) Fleet {
	fleet := Fleet{}
	for _, task := range tasks {
		if task.IsAbsent() {
			fleet[getFleetKey(task.ID.Subscription, scope.FormatOwnerValue(task.ID))] = task
		}
	}
	return fleet
}

// findPeer returns the other entry that deletes the VM ownerValue.
func (p *planner) findPeer(ownerValue string) (resource.Task, bool) {
	peer, exists := p.fleet[getFleetKey(p.ID.Subscription, ownerValue)]
	return peer, exists && !peer.ID.Equal(p.ID)
}

// isDeletedByFleet reports whether another entry deletes consumer, a VM or a NIC.
func (p *planner) isDeletedByFleet(consumer arm.ID) bool {
	if len(p.fleet) < 2 || !strings.EqualFold(consumer.Subscription, p.ID.Subscription) {
		return false
	}
	if !consumer.Is(arm.NIC) {
		_, isPeer := p.findPeer(scope.FormatOwnerValue(consumer))
		return isPeer && consumer.Is(arm.VirtualMachine)
	}
	body := p.Reader.GetResource(consumer)
	for _, ownerValue := range []string{
		scope.FormatOwnerValue(arm.GetReference(body, "properties.virtualMachine")),
		scope.ParseOwnerValue(body, resource.DeletionTag), scope.ParseOwnerValue(body, resource.OwnerTag),
	} {
		if task, isPeer := p.findPeer(ownerValue); isPeer {
			peer := newPlanner(scope.NewPlanner(resource.NewPlanner(p.Reader, task)), nil)
			peer.decideCandidates([]arm.ID{consumer})
			return peer.findCandidate(consumer).isDeleted()
		}
	}
	return p.Reader.IsMissing(consumer)
}

// isDecidedByPeer reports whether c is a security group that another entry owns, and so reports on.
func (p *planner) isDecidedByPeer(c *candidate) bool {
	_, isPeer := p.findPeer(scope.ParseOwnerValue(c.doc, resource.OwnerTag))
	return isPeer && c.ID.Is(arm.SecurityGroup)
}

// rejectIfPeerRetainsDisk reports an error if c is a shared disk that the entry for vm, its other user, does not select.
func (p *planner) rejectIfPeerRetainsDisk(c *candidate, vm arm.ID) {
	peer, isPeer := p.findPeer(scope.FormatOwnerValue(vm))
	if isPeer && c.ID.Is(arm.Disk) && !parseDeletionPolicy(peer.Values).selectsResource(c.ID, c.role) {
		p.Builder.AddError(
			"remove_on_absent: this entry deletes %s, but the entry for %s, which shares it, retains it. "+
				"Select virtual_storage in both entries or in neither.",
			c.ID.FormatLabel(),
			vm.Name,
		)
	}
}
