// Package virtualnetwork implements azure_rm_virtualnetwork and azure_rm_virtualnetwork_info.
package virtualnetwork

import (
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/subnet"
	"azure_rm_vm/internal/resource/virtualnetwork"
)

var (
	prefixesOption = option.Option{
		Name: "address_prefixes_cidr", Aliases: []string{"address_prefixes"}, Type: args.List,
		Property: virtualnetwork.AddressPrefixes, CustomPlanner: true, RequiredOnCreate: true,
		Help: "Address ranges in CIDR notation. They are added to those that the network has.",
	}
	dnsServersOption = option.Option{
		Name: "dns_servers", Type: args.List, Property: virtualnetwork.DNSServers,
		Help: "The addresses of the DNS servers, in order. `[]` leaves them as they are.",
	}
)

// NewModule returns azure_rm_virtualnetwork.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_virtualnetwork", Kind: virtualnetwork.Kind,
		Docs: framework.Docs{
			Summary: "Manage an Azure virtual network",
			Description: []string{"Creates, updates or deletes a virtual network. " +
				"Its subnets and peerings are retained by every update."},
			Returns: []framework.ReturnValue{
				{Name: "state", Type: "dict", When: "on success",
					Help: "The network: `id`, `name`, `type`, `location`, `tags`, `etag`, " +
						"`provisioning_state`, `flow_timeout_in_minutes`, `address_prefixes` and, if it has any, " +
						"`dns_servers`."},
				{Name: "check_mode", Type: "bool", When: "on success", Help: "Whether the task ran in check mode."},
			},
		},
		Options: []option.Option{
			prefixesOption,
			{
				Name: "purge_address_prefixes", Aliases: []string{"purge"}, Type: args.Bool, Default: false,
				Help: "Whether the ranges that `address_prefixes_cidr` does not list are removed.",
			},
			dnsServersOption,
			{Name: "purge_dns_servers", Type: args.Bool, Default: false,
				Help: "Whether the network returns to Azure's DNS."},
			{
				Name: "flow_timeout_in_minutes", Type: args.Int, Property: virtualnetwork.FlowTimeout,
				Help: "The idle timeout of connections inside the network, from 4 to 30.",
			},
		},
		PlanCustomOptions: func(p *resource.Planner, current arm.Doc) {
			planPrefixes(p, current)
			planDNSPurge(p, current)
		},
		FormatResult: func(outcome framework.Outcome) map[string]any {
			return map[string]any{"state": outcome.FormatState(formatNetwork), "check_mode": outcome.CheckMode}
		},
	})
}

func planPrefixes(p *resource.Planner, current arm.Doc) {
	setting, isGiven := prefixesOption.BuildSetting(p.Values, "", nil, p.GetScope(p.ID))
	switch shouldPurge := p.Values.GetBool("purge_address_prefixes"); {
	case !isGiven && (shouldPurge || current == nil && p.Values.Has(prefixesOption.Name)):
		p.Builder.AddError(
			"address_prefixes_cidr is missing or empty, which would leave the network without a range. " +
				"List the ranges that it is to have.",
		)
	case !isGiven:
	case shouldPurge:
		p.ReconcileSettings(p.ID, setting)
	default:
		prefixes := subnet.ParsePrefixes(setting.Path.Get(current))
		for _, prefix := range subnet.ParsePrefixes(setting.Desired) {
			if !slices.Contains(prefixes, prefix) {
				prefixes = append(prefixes, prefix)
			}
		}
		setting.Desired = subnet.FormatPrefixes(prefixes)
		p.ReconcileSettings(p.ID, setting)
	}
}

func planDNSPurge(p *resource.Planner, current arm.Doc) {
	switch {
	case !p.Values.GetBool("purge_dns_servers"):
	case len(p.Values.GetList(dnsServersOption.Name)) > 0:
		p.Builder.AddError("purge_dns_servers contradicts dns_servers. Remove one of them.")
	case current != nil:
		p.ReconcileSettings(p.ID, dnsServersOption.NewSetting("", nil, []any{}, p.GetScope(p.ID)))
	}
}

func formatNetwork(doc arm.Doc) map[string]any {
	state := resource.SelectFields(doc, "id", "name", "type", "location", "tags", "etag",
		"properties.provisioningState", virtualnetwork.FlowTimeout.Path)
	for key, path := range map[string]string{
		"address_prefixes": virtualnetwork.AddressPrefixes.Path, "dns_servers": virtualnetwork.DNSServers.Path,
	} {
		if items := arm.GetArray(doc, path); len(items) > 0 {
			state[key] = items
		}
	}
	return state
}
