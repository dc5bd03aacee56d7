package securitygroup

import (
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v12"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nsg"
)

const groupsSuffix = "_application_security_groups"

func listOptions() []option.Option {
	return []option.Option{
		newRulesOption(),
		{
			Name:    "purge_rules",
			Type:    args.Bool,
			Default: false,
			Help:    "Whether the rules that `rules` does not list are removed. A rule of `open_ports` must be listed, to keep or remove it.",
		},
		newDefaultRulesOption(),
		{
			Name:    "purge_default_rules",
			Type:    args.Bool,
			Default: false,
			Help:    "Whether a default rule that `default_rules` does not list is an error.",
		},
	}
}

func newRulesOption() option.Option {
	return option.Option{
		Name:          "rules",
		Type:          args.List,
		Elements:      args.Dict,
		Path:          nsg.RulesPath,
		CustomPlanner: true,
		RejectEmpty:   true,
		Help: "Its rules, matched by name without case. Defaults apply to a new rule only, so an omitted suboption keeps its value. " +
			"Rules that are not listed are kept.",
		Suboptions: slices.Concat([]option.Option{
			resource.NewItemNameOption("rule"),
			resource.NewItemStateOption("rule"),
			{
				Name: "priority", Type: args.Int, Property: nsg.Priority, RequiredOnCreate: true,
				Help: "100 to 4096, unique in its direction. A lower number takes precedence.",
			},
		}, listRuleOptions()),
	}
}

func newDefaultRulesOption() option.Option {
	return option.Option{
		Name:          "default_rules",
		Type:          args.List,
		Elements:      args.Dict,
		Path:          nsg.DefaultRulesPath,
		CustomPlanner: true,
		Help:          "The expected default rules. They are read-only in Azure, so a difference is an error; override one in `rules`.",
		Suboptions: slices.Concat([]option.Option{
			resource.NewItemNameOption(
				"rule",
			),
			{Name: "priority", Type: args.Int, Path: nsg.Priority.Path, Help: "Its priority."},
		}, listRuleOptions()),
	}
}

// listRuleOptions declares what a rule matches. A blank value is an error, because its default would admit more traffic.
func listRuleOptions() []option.Option {
	return slices.Concat([]option.Option{
		{Name: "description", Property: nsg.Description, Help: "At most 140 characters."},
		{
			Name:        "protocol",
			Choices:     option.ListEnumValues(armnetwork.PossibleSecurityRuleProtocolValues()),
			Default:     nsg.Any,
			Property:    nsg.Protocol,
			RejectEmpty: true,
			Help:        "The protocol that it matches.",
		},
		{
			Name:        "access",
			Choices:     option.ListEnumValues(armnetwork.PossibleSecurityRuleAccessValues()),
			Default:     "Allow",
			Property:    nsg.Access,
			RejectEmpty: true,
			Help:        "What happens to matching traffic.",
		},
		{
			Name:        "direction",
			Choices:     option.ListEnumValues(armnetwork.PossibleSecurityRuleDirectionValues()),
			Default:     "Inbound",
			Property:    nsg.Direction,
			RejectEmpty: true,
			Help:        "The direction that it matches.",
		},
	}, newEndpointOptions("source"), newEndpointOptions("destination"))
}

// newEndpointOptions declares the ports and addresses of side, which is source or destination.
func newEndpointOptions(side string) []option.Option {
	groups := option.NewReferenceListOption(side+groupsSuffix, option.Property{ReferenceType: arm.ApplicationGroup}, "",
		"Application security groups, in place of the address prefix.")
	groups.RejectEmpty, groups.CustomPlanner = true, true
	return []option.Option{
		{
			Name:        side + "_port_range",
			Type:        args.Raw,
			Default:     nsg.Any,
			RejectEmpty: true,
			EncodeValue: nsg.ValidateRulePorts,
			Help:        "A port, a range such as `8000-8100`, a list of those, or `*`.",
		},
		{
			Name: side + "_address_prefix", Type: args.Raw, Default: nsg.Any, RejectEmpty: true,
			MaxItems: nsg.MaxAddresses, EncodeValue: nsg.ValidateAddresses,
			Help: "An address, a CIDR range, a list of those, a service tag such as `Internet`, or `*`.",
		},
		groups,
	}
}
