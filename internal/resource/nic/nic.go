// Package nic defines network interfaces and their IP configurations.
package nic

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
)

// Paths in a NIC's body.
const (
	IPConfigsPath     = "properties.ipConfigurations"
	SecurityGroupPath = "properties.networkSecurityGroup"
	AcceleratedPath   = "properties.enableAcceleratedNetworking"
	VMPath            = "properties.virtualMachine"
)

// The properties of a NIC.
var (
	IPForwarding  = option.Property{Path: "properties.enableIPForwarding", ServerDefault: false}
	Accelerated   = option.Property{Path: AcceleratedPath, Disruption: option.Deallocate, ServerDefault: false}
	DNSServers    = option.Property{Path: "properties.dnsSettings.dnsServers", EncodeValue: encodeDNSServers}
	SecurityGroup = option.Property{Path: SecurityGroupPath + ".id", ReferenceType: arm.SecurityGroup}
)

// Kind is the definition of a NIC.
var Kind = &resource.Kind{
	Type:     arm.NIC,
	ListKeys: map[string]string{"ipConfigurations": "name"},
	ReadOnlyPaths: []string{
		VMPath, "properties.macAddress", "properties.primary", "properties.hostedWorkloads",
		"properties.privateEndpoint", "properties.tapConfigurations", "properties.dscpConfiguration",
		"properties.vnetEncryptionSupported", "properties.defaultOutboundConnectivityEnabled",
		"properties.dnsSettings.appliedDnsServers", "properties.dnsSettings.internalFqdn",
		"properties.dnsSettings.internalDomainNameSuffix", IPConfigsPath + ".properties.provisioningState",
	},
	ValidateChange: validateChange,
	ListConsumers: func(current arm.Doc) []arm.ID {
		return resource.ListOwners([]any{arm.Get(current, VMPath), arm.Get(current, "properties.privateEndpoint")})
	},
}

// NewConfigPath returns the path to the IP configuration name.
func NewConfigPath(name string) arm.Path { return arm.ParsePath(IPConfigsPath).Item("name", name) }

// FindPrimary returns the primary one of a VM's NIC references or a NIC's IP configurations. A single one need not be flagged.
func FindPrimary(items []any) any {
	for _, item := range items {
		if arm.IsTrue(item, PrimaryPath) {
			return item
		}
	}
	if len(items) == 0 {
		return nil
	}
	return items[0]
}

// FindPrimaryConfig returns the primary IP configuration of doc, a NIC, or nil.
func FindPrimaryConfig(doc arm.Doc) any { return FindPrimary(arm.GetArray(doc, IPConfigsPath)) }

// GetSubnetID returns the subnet of doc, a NIC, or the zero ID.
func GetSubnetID(doc arm.Doc) arm.ID {
	return arm.ParseIDOrZero(arm.GetString(FindPrimaryConfig(doc), Subnet.Path))
}

// ListPublicIPs returns the public IPs of doc, a NIC.
func ListPublicIPs(doc arm.Doc) []arm.ID {
	var ids []arm.ID
	for _, config := range arm.GetArray(doc, IPConfigsPath) {
		if id := arm.GetReference(config, PublicIPPath); !id.IsZero() {
			ids = append(ids, id)
		}
	}
	return ids
}

// HasPublicPath reports whether doc, a NIC, has a public IP or is behind a load balancer.
func HasPublicPath(doc arm.Doc) bool {
	return len(ListPublicIPs(doc)) > 0 || slices.ContainsFunc(arm.GetArray(doc, IPConfigsPath), func(config any) bool {
		return len(arm.GetArray(config, LoadBalancerPools.Path))+len(arm.GetArray(config, natRulesPath)) > 0
	})
}

func encodeDNSServers(value any, _ option.Scope) (any, error) {
	servers := arm.ToStrings(value)
	for index, server := range servers {
		servers[index] = strings.TrimSpace(server)
		if _, err := netip.ParseAddr(servers[index]); err != nil && !strings.EqualFold(server, "AzureProvidedDNS") {
			return nil, fmt.Errorf("%q is not an IP address: give one such as 10.0.0.4", server)
		}
	}
	return arm.ToArray(servers), nil
}
