// Package network declares and plans a VM's NICs, with their public IPs, security group and subnet.
package network

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/nsg"
	"azure_rm_vm/internal/resource/virtualmachine"
)

const (
	allocationOptionName = "public_ip_allocation_method"
	disabled             = "Disabled"
)

// Options are the VM's network options. A blank name or restriction is an error, because its default could expose the VM.
var Options = append([]option.Option{interfacesOption}, defaultNICOptions...)

// defaultNICOptions configure the NIC that the module creates if the task names none.
var defaultNICOptions = []option.Option{
	{
		Name:          "virtual_network_name",
		Aliases:       []string{"virtual_network"},
		ReferenceType: arm.VirtualNetwork,
		RejectEmpty:   true,
		Help: "The default NIC's network. Unless given, it is one in the VM's group and region. " +
			"If there is none and the task has no network option, `vnet-REGION` is created. A NIC cannot change its network.",
	},
	{
		Name: "virtual_network_resource_group", EncodeValue: option.ValidateString(arm.ValidateGroupName),
		Help: "The network's resource group, if not the VM's.",
	},
	{
		Name: "subnet_name", Aliases: []string{"subnet"}, EncodeValue: nic.Subnet.EncodeValue, RejectEmpty: true,
		Help: "The default NIC's subnet, by name or ID. Unless given, it is the first that is not reserved. " +
			"A change gives the NIC another address, so it needs a deallocated VM or `allow_deallocate`.",
	},
	{
		Name:        allocationOptionName,
		Aliases:     []string{"public_ip_allocation"},
		RejectEmpty: true,
		Choices:     []string{nic.Static, nic.Dynamic, disabled},
		Default:     nic.Static,
		Help: "Whether the default NIC has a public IP. A new one is Standard and static, because Azure has retired the others. " +
			"`Disabled` detaches that address without deleting it, and fails if any other public IP would remain on the VM.",
	},
	{
		Name:    "created_nsg",
		Type:    args.Bool,
		Default: true,
		Help:    "Whether the default NIC has a security group of its own.",
	},
	{
		Name: "open_ports", Type: args.List, RejectEmpty: true, EncodeValue: nsg.ValidatePorts,
		Help: "The complete list of TCP ports that the module's rules open, such as `22`, `8000-8100` or `*`. " +
			"Unless given, a new VM with key-only login opens 22, and any other opens nothing. Rules that others added are kept. " +
			"If the module does not manage the security group, its rules must already match, or the task fails.",
	},
	{
		Name:        "allowed_sources",
		Type:        args.List,
		RejectEmpty: true,
		MaxItems:    nsg.MaxAddresses,
		EncodeValue: validateSources,
		Help: "The sources that may reach those ports: addresses and CIDR ranges of one IP version, or one service tag. " +
			"Unless given, a new rule gets the sources of the module's other rules, or else `*`.",
	},
}

var interfacesOption = option.Option{
	Name:          "network_interface_names",
	Aliases:       []string{"network_interfaces"},
	Type:          args.List,
	Elements:      args.Raw,
	RejectEmpty:   true,
	Path:          virtualmachine.NICsPath,
	Disruption:    option.Deallocate,
	CustomPlanner: true,
	Suboptions:    NICOptions,
	EncodeValue:   validateEntries,
	Help: "The VM's NICs, as names, IDs or dictionaries. An entry with a setting is created if missing and updated in place; " +
		"one without must exist. Adding or removing a NIC needs a deallocated VM or `allow_deallocate`, and a removed NIC " +
		"is not deleted. A single entry without a name changes the primary NIC and leaves the others unchanged.",
}

// identifyingKeys select the NIC of an entry. Every other key is a setting.
var identifyingKeys = []string{"name", "resource_group", "subscription_id", "primary"}

// NICOptions are the keys of an entry of network_interfaces.
var NICOptions = slices.Concat(
	[]option.Option{
		{
			Name:        "name",
			Aliases:     []string{"id"},
			RejectEmpty: true,
			Help:        "The NIC's name or ID. Without it, the entry is the primary NIC.",
		},
		{
			Name:        "resource_group",
			EncodeValue: option.ValidateString(arm.ValidateGroupName),
			Help:        "Its resource group, if not the VM's.",
		},
		{Name: "subscription_id", Help: "Its subscription, if not the VM's."},
		{
			Name: "primary",
			Type: args.Bool,
			Help: "Whether it is the primary NIC. Unless given, the current one remains so, or else the first.",
		},
		{
			Name: "virtual_network", ReferenceType: arm.VirtualNetwork, RejectEmpty: true,
			Help: "Its network. Unless given, it is that of the VM's other NICs, or one in the VM's group and region.",
		},
	},
	nestInPrimaryConfig(subnetOption), nicSettingOptions, nestInPrimaryConfig(configOptions...),
	[]option.Option{
		{
			Name:          "ip_configurations",
			Type:          args.List,
			Elements:      args.Dict,
			Path:          nic.IPConfigsPath,
			CustomPlanner: true,
			MaxItems:      nic.MaxConfigs,
			Help:          "Secondary and IPv6 configurations, matched by name. Those that are not listed are kept.",
			Suboptions: append([]option.Option{
				resource.NewItemNameOption("IP configuration"), resource.NewItemStateOption("IP configuration"),
				{
					Name: "private_ip_address_version", Choices: []string{"IPv4", "IPv6"}, Property: nic.Version,
					Help: "Its IP version. Unless given, it is that of `private_ip_address`, or else IPv4.",
				},
			}, configOptions...),
		},
		resource.NewTagsOption("Tags for this NIC, which take precedence over the task's. Its other tags are kept."),
		nic.Kind.GetOverrideRules(nil).NewOption("NIC"),
	},
)

var subnetOption = option.Option{
	Name:        "subnet",
	Property:    nic.Subnet,
	RejectEmpty: true,
	Help:        "Its subnet, by name or ID. A move gives the NIC another address.",
}

// nicSettingOptions are the settings whose paths start at the NIC.
var nicSettingOptions = []option.Option{
	{
		Name:     "enable_ip_forwarding",
		Type:     args.Bool,
		Property: nic.IPForwarding,
		Help:     "Whether it forwards traffic for other addresses.",
	},
	{
		Name:     "enable_accelerated_networking",
		Type:     args.Bool,
		Property: nic.Accelerated,
		Help:     "Whether it bypasses the host's switch.",
	},
	{
		Name: "dns_servers", Type: args.List, Property: nic.DNSServers,
		Help: "The complete list of its DNS servers, in order. `[]` selects the network's.",
	},
	{
		Name:        "security_group",
		Property:    nic.SecurityGroup,
		RejectEmpty: true,
		Help:        "An existing security group for it.",
	},
}

// configOptions are the settings whose paths start at an IP configuration.
var configOptions = []option.Option{
	{
		Name:          "private_ip_address",
		Path:          nic.PrivateAddress.Path,
		Disruption:    nic.PrivateAddress.Disruption,
		CustomPlanner: true,
		RejectEmpty:   true,
		Help:          "A static private address, or `dynamic`. Making the current address static causes no interruption.",
		EncodeValue: func(value any, scope option.Scope) (any, error) {
			if isDynamic(value) {
				return value, nil
			}
			return nic.EncodeAddress(value, scope)
		},
	},
	publicIPOption,
	{
		Name: "application_security_groups", Type: args.List, Property: nic.ApplicationGroups,
		Help: "The complete list of application security groups that the address is in.",
	},
	{
		Name: "load_balancer_backend_address_pools", Type: args.List, Property: nic.LoadBalancerPools,
		Help: "The complete list of load balancer pools that the address is in, each named `LOAD_BALANCER/POOL`.",
	},
	{
		Name: "application_gateway_backend_address_pools", Type: args.List, Property: nic.GatewayPools,
		Help: "The complete list of application gateway pools that the address is in, each named `GATEWAY/POOL`.",
	},
}

func validateSources(value any, scope option.Scope) (any, error) {
	if len(arm.ToStrings(value)) == 0 {
		return nil, errors.New(
			"[] could mean no source or every source: list them, use *, or set open_ports: [] to open nothing",
		)
	}
	return nsg.ValidateAddresses(value, scope)
}

func isDynamic(address any) bool {
	return strings.EqualFold(strings.TrimSpace(arm.FormatScalar(address)), nic.Dynamic)
}

// nestInPrimaryConfig returns options, whose paths start at an IP configuration, as keys of a NIC's entry.
func nestInPrimaryConfig(options ...option.Option) []option.Option {
	options = slices.Clone(options)
	for index := range options {
		options[index].CustomPlanner = true
		options[index].Path = nic.IPConfigsPath + "." + options[index].Path
	}
	return options
}

func validateEntries(value any, scope option.Scope) (any, error) {
	isListed, primaryCount := map[string]bool{}, 0
	for _, item := range scope.Task.GetList("network_interface_names") {
		entry := option.NormalizeListEntry(item)
		id, err := resolveEntry(entry, scope.BaseID)
		switch {
		case entry == nil:
			return nil, errors.New("each entry is a name, an ID or a dictionary")
		case err != nil:
			return nil, err
		case isListed[id.Key()] && id.IsZero():
			return nil, errors.New("two entries have no name, and only that of the primary NIC may omit it")
		case isListed[id.Key()]:
			return nil, fmt.Errorf("%s is listed twice", id.FormatLabel())
		case id.IsZero() && (entry.Has("resource_group") || entry.Has("subscription_id")):
			return nil, errors.New("resource_group and subscription_id locate a named NIC, so add name or remove them")
		case id.IsZero() && entry["primary"] == false:
			return nil, errors.New("an entry without a name is the primary NIC, so name it or remove primary: false")
		}
		isListed[id.Key()] = true
		if entry.GetBool("primary") || id.IsZero() {
			primaryCount++
		}
	}
	if primaryCount > 1 {
		return nil, errors.New("more than one entry is primary, by primary: true or by having no name")
	}
	return value, nil
}

// resolveEntry returns the NIC that entry names for the VM vm, or the zero ID for the primary one.
func resolveEntry(entry args.Values, vm arm.ID) (arm.ID, error) {
	if !entry.Has("name") {
		return arm.ID{}, nil
	}
	return option.Scope{BaseID: vm}.ResolveReference(arm.NIC, "", entry)
}
