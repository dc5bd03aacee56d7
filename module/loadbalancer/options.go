package loadbalancer

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	network "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v12"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	lb "azure_rm_vm/internal/resource/loadbalancer"
)

// A collectionOption is the list option for one collection of children.
type collectionOption struct {
	option.Option
	displayType string
	// adjustSettings, if set, is resource.ItemList.AdjustSettings for the load balancer of p.
	adjustSettings func(p *resource.Planner, entry args.Values, current any, settings []option.Setting) []option.Setting
}

func newCollectionOption(collection lb.Collection, help string, suboptions ...option.Option) collectionOption {
	return collectionOption{
		displayType:   collection.DisplayType,
		Name:          collection.Name,
		Type:          args.List,
		Elements:      args.Dict,
		Path:          collection.GetPath(),
		CustomPlanner: true,
		Help:          help + " Items match by name; those that are not listed are retained.",
		Suboptions: append([]option.Option{
			resource.NewItemNameOption(collection.DisplayType), resource.NewItemStateOption(collection.DisplayType),
		}, suboptions...),
	}
}

func listCollectionOptions() []collectionOption {
	return []collectionOption{
		newFrontendsOption(),
		newCollectionOption(lb.Pools, "The backend pools. A NIC joins one through "+
			"`load_balancer_backend_address_pools`."),
		newProbesOption(),
		newBalancingRulesOption(),
		newNATRulesOption(),
		newNATPoolsOption(),
		newOutboundRulesOption(),
	}
}

func newFrontendsOption() collectionOption {
	o := newCollectionOption(lb.Frontends,
		"The front ends. Each has one of `public_ip_address`, `public_ip_prefix` and `subnet`.",
		option.Option{Name: "public_ip_address", Path: lb.PublicIPPath + ".id", ReferenceType: arm.PublicIP,
			Help: "The public IP."},
		option.Option{
			Name: "public_ip_prefix", Path: lb.PublicIPPrefixPath + ".id", ReferenceType: arm.PublicIPPrefix,
			Help: "The public IP prefix, all of whose addresses an outbound rule then uses.",
		},
		option.Option{
			Name: "subnet", Path: lb.SubnetPath + ".id", ReferenceType: arm.Subnet,
			Help: "The subnet of an internal front end. Its name is NETWORK/SUBNET.",
		},
		option.Option{
			Name: "private_ip_address", Path: lb.PrivateAddressPath, EncodeValue: encodeAddress,
			Help: "The address in `subnet`. A new value implies the allocation method `Static`.",
		},
		option.Option{
			Name: "private_ip_allocation_method", Path: lb.AllocationMethodPath, ServerDefault: "Dynamic",
			Choices: option.ListEnumValues(network.PossibleIPAllocationMethodValues()),
			Help:    "Whether Azure chooses the private address.",
		},
		option.Option{
			Name: "zones", Type: args.List, Path: "zones", Mutability: option.Immutable,
			EncodeValue: option.EncodeZones, CompareValues: arm.MatchesUnordered,
			Help: "The zones of an internal front end.",
		})
	o.adjustSettings = adjustFrontend
	return o
}

func newProbesOption() collectionOption {
	o := newCollectionOption(lb.Probes, "The health probes.",
		newPortOption("port", "properties.port", 1, 65535, "The port that is probed."),
		newProtocolOption(network.PossibleProbeProtocolValues(), "Tcp"),
		option.Option{
			Name: "request_path", Path: lb.RequestPathPath, CompareValues: arm.MatchesExact,
			Help: "The path that an `Http` or `Https` probe requests.",
		},
		option.Option{
			Name: "interval", Type: args.Int, Path: "properties.intervalInSeconds", Default: 15,
			EncodeValue: option.ValidateRange(5, 1<<31-2), Help: "Seconds between probes.",
		},
		option.Option{
			Name:        "fail_count",
			Aliases:     []string{"number_of_probes"},
			Type:        args.Int,
			Path:        "properties.numberOfProbes",
			Default:     3,
			EncodeValue: option.ValidateRange(1, 1<<31-2),
			Help:        "Azure's `numberOfProbes`: the failed probes after which a member gets no traffic.",
		})
	o.adjustSettings = adjustProbe
	return o
}

func newBalancingRulesOption() collectionOption {
	probe := newChildOption("probe", lb.RuleProbePath, lb.Probes)
	backendPort := newPortOption("backend_port", lb.BackendPortPath, 0, 65535,
		"The members' port. Unless given, it is `frontend_port`.")
	probe.RequiredOnCreate, backendPort.RequiredOnCreate = false, false
	o := newCollectionOption(lb.BalancingRules, "The rules that distribute a front-end port over a pool.",
		newChildOption("frontend_ip_configuration", lb.RuleFrontendPath, lb.Frontends),
		newChildOption("backend_address_pool", lb.RulePoolPath, lb.Pools), probe,
		newPortOption("frontend_port", lb.FrontendPortPath, 0, 65534,
			"The front end's port; 0 is every port of an internal one."),
		backendPort, newProtocolOption(network.PossibleTransportProtocolValues(), "Tcp"),
		option.Option{
			Name:          "load_distribution",
			Path:          "properties.loadDistribution",
			Default:       "Default",
			ServerDefault: "Default",
			Choices:       option.ListEnumValues(network.PossibleLoadDistributionValues()),
			Help:          "The session affinity.",
		},
		newIdleTimeoutOption("idle_timeout", 100), floatingIPOption, tcpResetOption,
		option.Option{
			Name: "disable_outbound_snat", Type: args.Bool, Path: lb.DisableSNATPath, Default: false,
			Help: "Whether the rule gives no outbound access. " +
				"It must be true if an outbound rule has the same front end.",
		})
	o.adjustSettings = adjustBalancingRule
	return o
}

func newNATRulesOption() collectionOption {
	return newCollectionOption(lb.NATRules, "The rules that forward a front-end port to one NIC.",
		newChildOption("frontend_ip_configuration", lb.RuleFrontendPath, lb.Frontends),
		newPortOption("frontend_port", lb.FrontendPortPath, 1, 65534, "The front end's port."),
		newPortOption("backend_port", lb.BackendPortPath, 1, 65535, "The NIC's port."),
		newProtocolOption(network.PossibleTransportProtocolValues(), "Tcp"),
		newIdleTimeoutOption("idle_timeout", 100), floatingIPOption, tcpResetOption)
}

func newNATPoolsOption() collectionOption {
	return newCollectionOption(lb.NATPools,
		"The port ranges that forward to a scale set. They exclude `inbound_nat_rules`.",
		newChildOption("frontend_ip_configuration_name", lb.RuleFrontendPath, lb.Frontends),
		newPortOption("frontend_port_range_start", lb.RangeStartPath, 1, 65534, "The first port of the front end."),
		newPortOption("frontend_port_range_end", lb.RangeEndPath, 1, 65535, "The last port of the front end."),
		newPortOption("backend_port", lb.BackendPortPath, 1, 65535, "The members' port."),
		newProtocolOption(network.PossibleTransportProtocolValues(), "Tcp"))
}

func newOutboundRulesOption() collectionOption {
	return newCollectionOption(lb.OutboundRules, "The rules that give a pool the outbound addresses of front ends.",
		option.Option{
			Name: "frontend_ip_configurations", Type: args.List, Path: lb.RuleFrontendsPath, RequiredOnCreate: true,
			EncodeValue: encodeFrontends, CompareValues: arm.MatchesUnordered, FormatValue: formatChildNames,
			Help: "The names of all front ends of the rule.",
		},
		newChildOption("backend_address_pool", lb.RulePoolPath, lb.Pools),
		newProtocolOption(network.PossibleLoadBalancerOutboundRuleProtocolValues(), "All"),
		option.Option{
			Name: "allocated_outbound_ports", Type: args.Int, Path: "properties.allocatedOutboundPorts",
			EncodeValue: encodeOutboundPorts,
			Help:        "The SNAT ports of each member, a multiple of 8; with 0, Azure chooses.",
		},
		tcpResetOption, newIdleTimeoutOption("idle_timeout_in_minutes", 120))
}

var (
	floatingIPOption = option.Option{
		Name: "enable_floating_ip", Type: args.Bool, Path: lb.FloatingIPPath,
		Help: "Whether packets reach a member with the front end's address as their destination.",
	}
	tcpResetOption = option.Option{
		Name: "enable_tcp_reset", Type: args.Bool, Path: "properties.enableTcpReset",
		Help: "Whether both ends get a TCP reset at the idle timeout.",
	}
)

func newPortOption(name, path string, low, high int, help string) option.Option {
	return option.Option{
		Name: name, Type: args.Int, Path: path, RequiredOnCreate: true, EncodeValue: option.ValidateRange(low, high),
		Help: help,
	}
}

func newProtocolOption[T ~string](protocols []T, defaultProtocol string) option.Option {
	return option.Option{
		Name: "protocol", Path: lb.ProtocolPath, Choices: option.ListEnumValues(protocols), Default: defaultProtocol,
		Help: "The protocol.",
	}
}

func newIdleTimeoutOption(name string, limit int) option.Option {
	return option.Option{
		Name: name, Type: args.Int, Path: "properties.idleTimeoutInMinutes", Default: 4, ServerDefault: 4,
		EncodeValue: option.ValidateRange(4, limit),
		Help:        fmt.Sprintf("The idle timeout in minutes, from 4 to %d.", limit),
	}
}

// newChildOption declares the option name for the reference at path to a child of collection.
func newChildOption(name, path string, collection lb.Collection) option.Option {
	return option.Option{
		Name:             name,
		Path:             path + ".id",
		RequiredOnCreate: true,
		EncodeValue:      func(value any, scope option.Scope) (any, error) { return encodeChildID(collection, value, scope) },
		FormatValue:      formatChildName,
		Help:             "The name of a " + collection.DisplayType + " of this load balancer.",
	}
}

func encodeChildID(collection lb.Collection, value any, scope option.Scope) (string, error) {
	name := strings.TrimSpace(arm.FormatScalar(value))
	return collection.BuildID(scope.BaseID, name).String(), arm.ValidateNetworkName(collection.DisplayType, name)
}

func encodeFrontends(value any, scope option.Scope) (any, error) {
	var ids []any
	for _, name := range arm.ToStrings(value) {
		id, err := encodeChildID(lb.Frontends, name, scope)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	if ids == nil {
		return nil, errors.New("the list is empty: name a front end, or remove the rule with state: absent")
	}
	return option.EncodeReferences(ids, scope)
}

func formatChildName(id any) any {
	return resource.ConvertEmptyToNull(arm.GetLastSegment(arm.FormatScalar(id)))
}

func formatChildNames(references any) any {
	names := arm.ToArray(arm.ListReferenceIDs(references))
	for index, id := range names {
		names[index] = formatChildName(id)
	}
	return names
}

func encodeAddress(value any, _ option.Scope) (any, error) {
	address, err := netip.ParseAddr(strings.TrimSpace(arm.FormatScalar(value)))
	if err != nil {
		return nil, fmt.Errorf("%q is not an IP address: give one such as 10.0.0.4", value)
	}
	return address.String(), nil
}

func encodeOutboundPorts(value any, scope option.Scope) (any, error) {
	if count, _ := value.(int); count%8 != 0 {
		return nil, fmt.Errorf("%d is not a multiple of 8: use %d", count, count/8*8)
	}
	return option.ValidateRange(0, 64000)(value, scope)
}
