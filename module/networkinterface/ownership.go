package networkinterface

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/nsg"
	"azure_rm_vm/internal/resource/publicip"
)

// formatOwnerValue returns the value of resource.NICOwnerTag on id, a resource
// of the NIC nicID. It includes the resource's name, so that a copy has no effect.
func formatOwnerValue(nicID, id arm.ID) string { return nicID.Group + "/" + nicID.Name + ":" + id.Name }

// isOwned reports whether this module created id, whose body is doc, for the NIC nicID.
func isOwned(nicID, id arm.ID, doc arm.Doc) bool {
	return id.GetGroupID().Equal(nicID.GetGroupID()) &&
		strings.EqualFold(arm.GetTag(doc, resource.NICOwnerTag), formatOwnerValue(nicID, id))
}

// createOwnedResource plans the creation of id with the NIC's owner tag, and with its tags, which a policy may require.
func createOwnedResource(p *resource.Planner, id arm.ID) {
	p.AddCreateStep(id).SetField(arm.NewTagPath(resource.NICOwnerTag), formatOwnerValue(p.ID, id))
	tags := resource.MergeTags(resource.GetUserTags(p.Reader.GetResource(p.ID)), p.Values.GetMap("tags"))
	p.RequireTags(id, resource.TagSpec{Desired: tags})
}

// newPublicIPListRequest returns the request for the public IPs in the resource group of the NIC nicID.
func newPublicIPListRequest(nicID arm.ID) cache.Request {
	return cache.NewListRequest(nicID.Sibling(arm.PublicIP, nicID.Name).GetListPath())
}

// planOwnedDeletions deletes, after the NIC, the unused resources that this module created for it.
// If current, the NIC's body, is nil, it finds those of an interrupted deletion by the names in the task and in the
// list of the resource group's public IPs, if it may be read.
func planOwnedDeletions(p *resource.Planner, current arm.Doc) {
	candidates := append(nic.ListPublicIPs(current), getOwnGroupID(p.ID))
	for _, entry := range p.Values.GetDicts("ip_configurations") {
		candidates = append(candidates, resolveReference(p.ID, arm.PublicIP, entry[publicIPOptionName]))
	}
	if current == nil {
		candidates = append(candidates, p.Reader.GetResponse(newPublicIPListRequest(p.ID)).IDs...)
	}
	for _, id := range candidates {
		doc := p.Reader.GetResource(id)
		consumers := slices.Concat(nsg.ListConsumers(doc), publicip.ListConsumers(doc))
		if isOwned(p.ID, id, doc) && len(slices.DeleteFunc(consumers, p.ID.Equal)) == 0 &&
			p.Builder.FindStep(plan.Delete, id) == nil {
			p.Builder.AddDiff(id.FormatLabel(), "present", nil)
			p.Builder.AddStep(plan.Step{Action: plan.Delete, Target: id.String()}).
				AddDependencies(p.Builder.FindStep(plan.Delete, p.ID))
		}
	}
}
