package networkinterface

import (
	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/nsg"
	"azure_rm_vm/internal/resource/power"
)

const publicIPOptionName = "public_ip_address_name"

func listOptions() []option.Option {
	return []option.Option{
		{
			Name:        "virtual_network",
			Aliases:     []string{"virtual_network_name"},
			Type:        args.Raw,
			RejectEmpty: true,
			Suboptions: option.ListReferenceKeys(
				"",
			),
			CustomPlanner: true,
			EncodeValue:   newReferenceEncoder(arm.VirtualNetwork),
			Help:          "Its network, as a name, an ID or a dictionary. Required at creation unless `subnet_name` is an ID. It cannot change.",
		},
		{
			Name:             "subnet_name",
			Aliases:          []string{"subnet"},
			RejectEmpty:      true,
			RequiredOnCreate: true,
			EncodeValue:      nic.Subnet.EncodeValue,
			Help:             "Its subnet, by name or ID. A change gives the NIC another address, and needs deallocation; see `allow_deallocate`.",
		},
		{
			Name:        "security_group",
			Aliases:     []string{"security_group_name"},
			Type:        args.Raw,
			RejectEmpty: true,
			Path:        nic.SecurityGroup.Path,
			Suboptions:  option.ListReferenceKeys(""),
			EncodeValue: newReferenceEncoder(arm.SecurityGroup),
			Help:        "An existing security group, as a name, an ID or a dictionary.",
		},
		{
			Name:    "create_with_security_group",
			Type:    args.Bool,
			Default: true,
			Help: "Whether a NIC without `security_group` has a group with its own name. `false` detaches only a group that was " +
				"created this way.",
		},
		{
			Name:        "open_ports",
			Type:        args.List,
			RejectEmpty: true,
			EncodeValue: nsg.ValidatePorts,
			Help: "The complete list of TCP ports that the NIC's own group opens to any source, such as `22`, `8000-8100` or `*`. " +
				"Rules that others added are kept. Any other group must already match, or the task fails.",
		},
		{
			Name:    "os_type",
			Choices: []string{"Linux", "Windows"},
			Default: "Linux",
			Help:    "Selects the login port that the warning for a new group without `open_ports` suggests. It opens no port.",
		},
		{
			Name:     "enable_accelerated_networking",
			Type:     args.Bool,
			Property: nic.Accelerated,
			Help:     "Whether it bypasses the host's switch.",
		},
		{
			Name:     "enable_ip_forwarding",
			Aliases:  []string{"ip_forwarding"},
			Type:     args.Bool,
			Property: nic.IPForwarding,
			Help:     "Whether it forwards traffic for other addresses.",
		},
		{
			Name: "dns_servers", Type: args.List, Property: nic.DNSServers,
			Help: "The complete list of its DNS servers, in order. `[]` selects the network's.",
		},
		{
			Name:          "ip_configurations",
			Type:          args.List,
			Elements:      args.Dict,
			Path:          nic.IPConfigsPath,
			CustomPlanner: true,
			MaxItems:      nic.MaxConfigs,
			Suboptions:    listConfigOptions(),
			Help: "Its IP configurations, matched by name. An omitted suboption keeps its value, and configurations that are " +
				"not listed are kept. Without any, a new NIC gets one named `default`.",
		},
		power.AllowDeallocate,
	}
}

func listConfigOptions() []option.Option {
	methods := []string{nic.Dynamic, nic.Static}
	return []option.Option{
		resource.NewItemNameOption("IP configuration"),
		resource.NewItemStateOption("IP configuration"),
		{
			Name: "primary",
			Type: args.Bool,
			Help: "Whether it is primary. Unless given, the current one remains so, or else the first.",
		},
		{
			Name:        "private_ip_address",
			EncodeValue: nic.EncodeAddress,
			RejectEmpty: true,
			Help:        "A static private address. A change of the primary one restarts a running VM; see `allow_deallocate`.",
		},
		{
			Name:          "private_ip_address_version",
			Choices:       []string{"IPv4", "IPv6"},
			Property:      nic.Version,
			CustomPlanner: true,
			Help:          "Its IP version. Unless given, it is that of `private_ip_address`, or else IPv4.",
		},
		{
			Name: "private_ip_allocation_method", Choices: methods,
			Help: "`private_ip_address` implies `Static`, and `Static` alone fixes the current address.",
		},
		{
			Name:    publicIPOptionName,
			Aliases: []string{"public_ip_address", "public_ip_name"},
			Type:    args.Raw,
			Help:    "The name or ID of its public IP, or `false` to detach it. An address given by name is created if missing.",
			EncodeValue: func(value any, scope option.Scope) (any, error) {
				if nic.IsFalse(value) {
					return value, nil
				}
				return newReferenceEncoder(arm.PublicIP)(value, scope)
			},
		},
		{
			Name: "public_ip_allocation_method", Choices: methods, Default: nic.Static,
			Help: "Only an existing Basic address can be dynamic. For any other, `Dynamic` is reported as `drift`.",
		},
		option.NewReferenceListOption("load_balancer_backend_address_pools", nic.LoadBalancerPools, "load_balancer",
			"The complete list of load balancer pools that the address is in."),
		option.NewReferenceListOption(
			"application_gateway_backend_address_pools",
			nic.GatewayPools,
			"application_gateway",
			"The complete list of application gateway pools that the address is in.",
		),
		option.NewReferenceListOption("application_security_groups", nic.ApplicationGroups, "",
			"The complete list of application security groups that the address is in."),
	}
}

// newReferenceEncoder returns an Encoder that converts a name, an ID or a dictionary to the ID of a resource of resourceType.
func newReferenceEncoder(resourceType string) option.Encoder {
	return func(value any, scope option.Scope) (any, error) {
		id, err := scope.ResolveReference(resourceType, "", value)
		return id.String(), err
	}
}

// resolveReference returns the resource of resourceType that value, a validated option of the NIC id, names, or the zero ID.
func resolveReference(id arm.ID, resourceType string, value any) arm.ID {
	if nic.IsFalse(value) && resourceType == arm.PublicIP {
		return arm.ID{}
	}
	reference, _ := option.Scope{BaseID: id}.ResolveReference(resourceType, "", value)
	return reference
}
