// Package publicipaddress is the modules azure_rm_publicipaddress and azure_rm_publicipaddress_info.
package publicipaddress

import (
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/publicip"
	"azure_rm_vm/internal/resource/publicipprefix"
)

const stateHelp = "`id`, `name`, `type`, `location`, `tags`, `etag`, `provisioning_state`, `ip_address`, `sku`, `zones`, " +
	"`public_ip_prefix`, `ip_tags`, `dns_settings` (with `domain_name_label`, `fqdn` and `reverse_fqdn`), "

// NewModule returns azure_rm_publicipaddress.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_publicipaddress", Kind: publicip.Kind, Options: listOptions(),
		FormatResult: formatResult,
		PlanCustomOptions: func(p *resource.Planner, _ arm.Doc) {
			publicip.PlanAllocation(p, p.ID, "allocation_method", p.Values.GetString("allocation_method"))
			publicip.CompleteWrite(p, p.ID)
		},
		Docs: framework.Docs{
			Summary:     "Create, update and delete an Azure public IP address",
			Description: []string{"It accepts the options of `azure.azcollection.azure_rm_publicipaddress`."},
			Returns: []framework.ReturnValue{
				{
					Name: "state",
					Type: "dict",
					When: "on success",
					Help: stateHelp + "`public_ip_allocation_method`, `public_ip_address_version` and `idle_timeout_in_minutes`. " +
						"After a deletion it also has `status: Deleted`.",
				},
			},
		},
	})
}

func listOptions() []option.Option {
	return []option.Option{
		{
			Name: "allocation_method", Choices: []string{"Static", "Dynamic"}, Default: "Static",
			Help: "Only an existing Basic address can be dynamic. For any other, `Dynamic` is reported as `drift`.",
		},
		{
			Name:     "version",
			Choices:  []string{"IPv4", "IPv6"},
			Default:  "IPv4",
			Property: publicipprefix.Version,
			Help:     "Its IP version.",
		},
		{
			Name:     "sku",
			Choices:  []string{"Standard", "StandardV2"},
			Default:  "Standard",
			Property: publicipprefix.SKU,
			Help:     "Its SKU.",
		},
		{
			Name:      "domain_name",
			Aliases:   []string{"domain_name_label"},
			KeepEmpty: true,
			Property:  publicip.DomainName,
			Help:      "Its DNS label, as in `LABEL.REGION.cloudapp.azure.com`. `\"\"` removes the label and the reverse FQDN.",
		},
		{
			Name:     "reverse_fqdn",
			Property: publicip.ReverseFQDN,
			Help:     "The name in its PTR record, which must resolve to the address.",
		},
		{
			Name:     "idle_timeout",
			Type:     args.Int,
			Property: publicip.IdleTimeout,
			Help:     "The TCP idle timeout, from 4 to 30 minutes.",
		},
		{
			Name:     "ip_tags",
			Type:     args.List,
			Elements: args.Dict,
			Property: publicipprefix.IPTags,
			Help:     "Its IP tags.",
			Suboptions: []option.Option{
				{Name: "type", Required: true, Path: "ipTagType", Help: "The tag's type, such as `RoutingPreference`."},
				{Name: "value", Required: true, Path: "tag", Help: "Its value, such as `Internet`."},
			},
		},
		{
			Name:        "public_ip_prefix",
			Type:        args.Dict,
			RejectEmpty: true,
			Help:        "The public IP prefix that supplies the address.",
			Suboptions:  []option.Option{{Name: "id", Required: true, Property: publicip.Prefix, Help: "The prefix."}},
		},
		{
			Name:     "zones",
			Type:     args.List,
			Property: publicipprefix.Zones,
			Help:     "Its zones. Unless given, they are the prefix's, or else it is zone-redundant where the region has zones.",
		},
	}
}

// NewInfoModule returns azure_rm_publicipaddress_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name:        "azure_rm_publicipaddress_info",
		Kind:        publicip.Kind,
		ResultKey:   "publicipaddresses",
		FormatEntry: formatEntry,
		Docs: framework.Docs{
			Summary: "List Azure public IP addresses",
			Description: []string{
				"Returns one public IP address, those of a resource group, or those of the subscription.",
			},
			Returns: []framework.ReturnValue{{
				Name: "publicipaddresses", Type: "list", When: "on success",
				Help: "Each has " + stateHelp + "`allocation_method`, `version` and `idle_timeout`.",
			}},
		},
	})
}

func formatResult(outcome framework.Outcome) map[string]any {
	return map[string]any{
		"state": outcome.FormatState(func(doc arm.Doc) map[string]any { return formatState(outcome.ID, doc) }),
	}
}

func formatState(id arm.ID, address arm.Doc) arm.Doc {
	state := resource.FormatEnvelope(id, address)
	state["ip_address"] = arm.Get(address, publicip.AddressPath)
	state["public_ip_allocation_method"] = strings.ToLower(arm.GetString(address, publicip.AllocationPath))
	state["public_ip_address_version"] = strings.ToLower(publicipprefix.GetVersion(address))
	state["idle_timeout_in_minutes"] = arm.Get(address, publicip.IdleTimeout.Path)
	state["sku"], state["zones"] = arm.Get(address, publicipprefix.SKU.Path), arm.Get(address, "zones")
	state["public_ip_prefix"] = arm.Get(address, "properties.publicIPPrefix")
	state["dns_settings"] = arm.Doc{}
	if arm.Get(address, publicip.DNSSettingsPath) != nil {
		state["dns_settings"] = arm.Doc{
			"domain_name_label": arm.Get(
				address,
				publicip.DomainName.Path,
			),
			"fqdn":         arm.Get(address, publicip.FQDNPath),
			"reverse_fqdn": arm.Get(address, publicip.ReverseFQDN.Path),
		}
	}
	if tags := publicipprefix.FormatIPTags(address); len(tags) > 0 {
		state["ip_tags"] = tags
	}
	return state
}

func formatEntry(_ *cache.Reader, task resource.Task, address arm.Doc) map[string]any {
	entry := formatState(task.ID, address)
	for stateKey, infoKey := range map[string]string{
		"public_ip_allocation_method": "allocation_method", "public_ip_address_version": "version", "idle_timeout_in_minutes": "idle_timeout",
	} {
		entry[infoKey] = entry[stateKey]
		delete(entry, stateKey)
	}
	if entry["ip_tags"] == nil {
		entry["ip_tags"] = arm.Doc{}
	}
	return entry
}
