// Package virtualnetwork holds Azure's rules for virtual networks.
package virtualnetwork

import (
	"fmt"
	"net/netip"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
)

// The properties of a virtual network.
var (
	AddressPrefixes = option.Property{
		Path: subnet.NetworkPrefixesPath, EncodeValue: subnet.EncodePrefixes, CompareValues: subnet.MatchesPrefixes,
	}
	DNSServers  = option.Property{Path: "properties.dhcpOptions.dnsServers", EncodeValue: encodeDNSServers}
	FlowTimeout = option.Property{Path: "properties.flowTimeoutInMinutes", EncodeValue: option.ValidateRange(4, 30)}
)

// Kind defines virtual networks. A write repeats the subnets as read; its If-Match protects one created since.
var Kind = &resource.Kind{
	Type:           arm.VirtualNetwork,
	ListKeys:       map[string]string{"subnets": "name", "virtualNetworkPeerings": "name"},
	ReadOnlyPaths:  []string{"properties.flowLogs", "properties.defaultPublicNatGateway"},
	ValidateChange: validateChange,
	ListConsumers: func(current arm.Doc) (consumers []arm.ID) {
		for _, doc := range arm.GetArray(current, subnet.NetworkSubnetsPath) {
			consumers = append(consumers, subnet.ListConsumers(doc)...)
		}
		return consumers
	},
}

func encodeDNSServers(value any, _ option.Scope) (any, error) {
	servers := arm.ToStrings(value)
	if len(servers) == 0 {
		return nil, option.ErrUnset
	}
	for index, server := range servers {
		address, err := netip.ParseAddr(strings.TrimSpace(server))
		if err != nil {
			return nil, fmt.Errorf("%q is not an IP address: give one such as 10.0.0.4", server)
		}
		servers[index] = address.String()
	}
	return arm.ToArray(servers), nil
}

func validateChange(p *resource.Planner, id arm.ID, _, desired arm.Doc) {
	if !p.RequireArrayField(id, AddressPrefixes.Path) || !p.RequireArrayField(id, subnet.NetworkSubnetsPath) {
		return
	}
	space := subnet.ParsePrefixes(arm.Get(desired, AddressPrefixes.Path))
	for _, doc := range arm.GetArray(desired, subnet.NetworkSubnetsPath) {
		for _, prefix := range subnet.ListPrefixes(doc) {
			if !subnet.IsWithin(prefix, space) {
				p.Builder.AddError("%s: subnet %s has %s, which would be outside the address space. "+
					"List a range that contains it, or delete the subnet first.",
					p.GetOptionName(id, AddressPrefixes.Path), arm.GetString(doc, "name"), prefix)
				return
			}
		}
	}
}
