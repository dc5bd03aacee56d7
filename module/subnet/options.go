package subnet

import (
	"errors"

	network "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v12"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
)

const serviceNamePath = "properties.serviceName"

var (
	networkOption = option.Option{
		Name: "virtual_network_name", Aliases: []string{"virtual_network"}, Required: true,
		Help: "The name or ID of the virtual network.",
	}
	prefixOption = option.Option{
		Name: "address_prefix_cidr", Aliases: []string{"address_prefix"}, Property: subnet.AddressPrefix,
		CustomPlanner: true,
		Help:          "The address range in CIDR notation. This or `address_prefixes_cidr` is required at creation.",
	}
	prefixesOption = option.Option{
		Name: "address_prefixes_cidr", Aliases: []string{"address_prefixes"}, Type: args.List,
		Property: subnet.AddressPrefixes, CustomPlanner: true,
		Help: "All address ranges, for a subnet that has several. A range can be removed only from an empty subnet.",
	}
	endpointsOption = option.Option{
		Name: "service_endpoints", Type: args.List, Elements: args.Dict, CustomPlanner: true,
		Path: subnet.ServiceEndpointsPath, FormatValue: subnet.FormatEndpoints, CompareValues: arm.MatchesUnordered,
		Help: "All service endpoints. One that is not listed is removed, so `[]` removes all.",
		Suboptions: []option.Option{
			{Name: "service", Required: true, Help: "The service, such as `Microsoft.Storage`."},
			{
				Name: "locations", Type: args.List,
				Help: "The regions that the endpoint must cover. Azure chooses them unless given, " +
					"and can add the paired region.",
			},
		},
	}
)

func newPoliciesOption() option.Option {
	return option.Option{
		Name: "service_endpoint_policies", Type: args.List, Elements: args.Dict, CustomPlanner: true,
		Path: subnet.EndpointPoliciesPath, FormatValue: option.FormatReferences,
		Help: "Service endpoint policies. Those that are not listed are retained.",
		Suboptions: []option.Option{
			{Name: "id", Required: true, ReferenceType: arm.EndpointPolicy, Help: "The policy."},
			resource.NewItemStateOption("policy"),
		},
	}
}

func newDelegationsOption() option.Option {
	return option.Option{
		Name:          "delegations",
		Type:          args.List,
		Elements:      args.Dict,
		CustomPlanner: true,
		Path:          subnet.DelegationsPath,
		Help:          "The delegation of the subnet to a service. A subnet has at most one, so a listed one replaces any other.",
		Suboptions: []option.Option{
			resource.NewItemNameOption("delegation"), resource.NewItemStateOption("delegation"),
			{
				Name: "serviceName", Path: serviceNamePath, RequiredOnCreate: true,
				EncodeValue: option.ValidatePattern(`^[\w.]+(/\w+)+$`,
					"a service name such as Microsoft.Web/serverFarms"),
				Help: "The service, such as `Microsoft.Web/serverFarms`.",
			},
			{
				Name: "actions", Type: args.List, Path: "properties.actions", Mutability: option.CreateOnly,
				CompareValues: func(desired, current any) bool {
					return len(arm.ToStrings(desired)) == 0 || arm.MatchesUnordered(desired, current)
				},
				GetSkipReason: func(option.Scope) string { return "Azure determines the actions from the service" },
				Help:          "The actions that the service is expected to be permitted. Azure determines them.",
			},
		},
	}
}

func listOptions() []option.Option {
	securityGroup := newDetachableOption("security_group", subnet.SecurityGroupPath, arm.SecurityGroup)
	securityGroup.Aliases = []string{"security_group_name"}
	return []option.Option{
		networkOption, prefixOption, prefixesOption, securityGroup,
		newDetachableOption("route_table", subnet.RouteTablePath, arm.RouteTable),
		newDetachableOption("nat_gateway", subnet.NATGatewayPath, arm.NATGateway),
		endpointsOption, newPoliciesOption(), newDelegationsOption(),
		{
			Name: "private_endpoint_network_policies", Property: subnet.PrivateEndpointPolicies, Default: "Enabled",
			Choices: option.ListEnumValues(network.PossibleVirtualNetworkPrivateEndpointNetworkPoliciesValues()),
			Help:    "Whether security groups and route tables apply to the subnet's private endpoints.",
		},
		{
			Name: "private_link_service_network_policies", Property: subnet.PrivateLinkPolicies, Default: "Enabled",
			Choices: option.ListEnumValues(network.PossibleVirtualNetworkPrivateLinkServiceNetworkPoliciesValues()),
			Help:    "Whether network policies apply to the subnet's private link services.",
		},
		{
			Name: "default_outbound_access", Type: args.Bool, Property: subnet.DefaultOutboundAccess,
			Help: "Whether a VM without a public IP, NAT gateway or outbound rule reaches the internet. " +
				"A running VM sees a change after its next deallocation.",
		},
		{
			Name: "sharing_scope", Property: subnet.SharingScope,
			Choices: option.ListEnumValues(network.PossibleSharingScopeValues()),
			Help:    "Who else can use the subnet. It needs `default_outbound_access: false` and an empty subnet.",
		},
	}
}

// newDetachableOption declares the option name for the reference at path, which false removes.
func newDetachableOption(name, path, resourceType string) option.Option {
	o := option.NewReferenceOption(name, path, "", "The "+arm.ID{Type: resourceType}.GetDisplayType()+
		", as a name, an ID or a dictionary. `false` detaches it. An empty string is an error while one is attached.")
	o.KeepEmpty = true
	o.FormatValue = func(value any) any { return arm.Get(value, "id") }
	o.EncodeValue = func(value any, scope option.Scope) (any, error) {
		if value == "" || arm.MatchesFold("false", value) {
			return nil, nil
		}
		id, err := scope.ResolveDictionary(
			resourceType,
			option.NormalizeListEntry(value),
			"id",
			"name",
			"resource_group",
		)
		if errors.Is(err, option.ErrUnset) {
			return nil, errors.New(
				`the value names no resource: give a name, an ID, a dictionary with one, or false to detach`,
			)
		}
		return arm.Doc{"id": id}, err
	}
	return o
}
