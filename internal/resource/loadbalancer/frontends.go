package loadbalancer

import (
	"cmp"
	"net/netip"
	"slices"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
)

// AddressSourcePaths are the references of a front end, which has exactly one of them.
var AddressSourcePaths = []string{PublicIPPath, PublicIPPrefixPath, SubnetPath}

func isInternal(frontend any) bool { return arm.Get(frontend, SubnetPath) != nil }

func (v *validator) validateFrontends(frontends []child) {
	const sources = "one of public_ip_address, public_ip_prefix and subnet"
	var first *child
	for _, frontend := range frontends {
		paths := slices.DeleteFunc(slices.Clone(AddressSourcePaths), func(path string) bool {
			return arm.Get(frontend.doc, path) == nil
		})
		switch {
		case len(paths) == 0:
			v.planner.ReportMissingDependency("%s: there is no such front end. Creating it would need %s.",
				frontend.label, sources)
			continue
		case len(paths) > 1:
			v.planner.Builder.AddError("%s: a front end has only %s. Remove the others.", frontend.label, sources)
		case first != nil && isInternal(first.doc) != isInternal(frontend.doc):
			v.planner.Builder.AddError("%s and %s: a load balancer cannot have both public and internal front ends. "+
				"Use two load balancers.", first.label, frontend.label)
		case isInternal(frontend.doc):
			v.validatePrivateAddress(frontend)
		default:
			v.validatePublicSource(frontend, paths[0])
		}
		first = cmp.Or(first, &frontend)
	}
}

// validatePublicSource checks the public IP or prefix at path in frontend, which nothing else may use.
func (v *validator) validatePublicSource(frontend child, path string) {
	source := arm.GetReference(frontend.doc, path)
	if len(arm.GetArray(frontend.doc, "zones")) > 0 {
		v.planner.Builder.AddError("%s.zones: a public front end has the zones of %s. Remove zones.", frontend.label,
			source.FormatLabel())
	}
	if arm.Get(frontend.doc, PrivateAddressPath) != nil {
		v.planner.Builder.AddError("%s.private_ip_address: a public front end has none. Remove it, or give subnet.",
			frontend.label)
	}
	isUnchanged := source.Equal(arm.GetReference(v.current.findChild(frontend.label), path))
	if !v.claimUsage(frontend, source.String()) || isUnchanged {
		return
	}
	doc := v.planner.Reader.GetResource(source)
	consumers := resource.ListOwners(slices.Concat(arm.GetArray(doc, "properties.publicIPAddresses"), []any{
		arm.Get(doc, "properties.ipConfiguration"), arm.Get(doc, "properties.natGateway"),
		arm.Get(doc, "properties.loadBalancerFrontendIpConfiguration"),
	}))
	v.planner.ReportConsumers(frontend.label, source.FormatLabel(), slices.DeleteFunc(consumers, v.id.Equal))
}

func (v *validator) validatePrivateAddress(frontend child) {
	if !arm.MatchesString(frontend.doc, AllocationMethodPath, "Static") {
		return
	}
	address, err := netip.ParseAddr(arm.GetString(frontend.doc, PrivateAddressPath))
	if err != nil {
		v.planner.Builder.AddError("%s: the allocation method Static needs private_ip_address. Give one, "+
			"or use Dynamic.", frontend.label)
		return
	}
	subnetID, current := arm.GetReference(frontend.doc, SubnetPath), v.current.findChild(frontend.label)
	isUnchanged := subnetID.Equal(arm.GetReference(current, SubnetPath)) &&
		arm.MatchesString(current, PrivateAddressPath, address.String())
	if !v.claimUsage(frontend, "the address "+address.String()) || isUnchanged {
		return
	}
	prefixes := subnet.ListPrefixes(v.planner.Reader.GetResource(subnetID))
	if len(prefixes) > 0 && !subnet.IsAssignable(address, prefixes) {
		v.planner.Builder.AddError("%s.private_ip_address: %s is not usable in %s, %s. "+
			"Choose an address inside it; Azure reserves the first four and the last.",
			frontend.label, address, subnetID.FormatLabel(), plan.FormatValue(subnet.FormatPrefixes(prefixes)))
	}
}
