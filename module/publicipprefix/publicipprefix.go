// Package publicipprefix is the modules azure_rm_publicipprefix and azure_rm_publicipprefix_info.
package publicipprefix

import (
	"errors"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/publicipprefix"
)

const stateHelp = "`id`, `name`, `type`, `location`, `tags`, `etag`, `provisioning_state`, `resource_guid`, " +
	"`ip_prefix` (the CIDR range), `public_ip_addresses` (IDs) and the options, with `ip_tags` as `type` and `value`."

// NewModule returns azure_rm_publicipprefix.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_publicipprefix", Kind: publicipprefix.Kind, Options: listOptions(),
		FormatResult: formatResult,
		Docs: framework.Docs{
			Summary:     "Create, tag and delete an Azure public IP prefix",
			Description: []string{"It accepts the options of `azure.azcollection.azure_rm_publicipprefix`."},
			Returns: []framework.ReturnValue{
				{
					Name: "state",
					Type: "dict",
					When: "on success",
					Help: stateHelp + " After a deletion it also has `status: Deleted`.",
				},
			},
		},
	})
}

func listOptions() []option.Option {
	return []option.Option{
		{
			Name: "prefix_length", Type: args.Int, Property: publicipprefix.Length, RequiredOnCreate: true,
			Help: "Its length in bits. Azure's default quota allows 28 to 31 for IPv4, and 124 to 127 for IPv6.",
		},
		{
			Name: "public_ip_address_version", Choices: []string{"IPv4", "IPv6"}, Default: "IPv4",
			Property: publicipprefix.Version, Help: "Its IP version.",
		},
		{Name: "zones", Type: args.List, Property: publicipprefix.Zones, Help: "Its zones."},
		{Name: "sku", Type: args.Dict, Help: "Its SKU.", Suboptions: []option.Option{
			{
				Name:     "name",
				Choices:  []string{"Standard", "StandardV2"},
				Default:  "Standard",
				Property: publicipprefix.SKU,
				Help:     "The name.",
			},
			{
				Name:     "tier",
				Choices:  []string{"Regional", "Global"},
				Default:  "Regional",
				Property: publicipprefix.Tier,
				Help:     "The tier.",
			},
		}},
		{
			Name:     "ip_tags",
			Type:     args.List,
			Elements: args.Dict,
			Property: publicipprefix.IPTags,
			Help:     "Its IP tags.",
			Suboptions: []option.Option{
				{
					Name:     "ip_tag_type",
					Required: true,
					Path:     "ipTagType",
					Help:     "The tag's type, such as `RoutingPreference`.",
				},
				{Name: "tag", Required: true, Path: "tag", Help: "Its value, such as `Internet`."},
			},
		},
		{
			Name:        "custom_ip_prefix",
			Type:        args.Dict,
			RejectEmpty: true,
			Help:        "The custom IP prefix that supplies the range.",
			Suboptions: []option.Option{
				{Name: "id", Required: true, Property: publicipprefix.CustomPrefix, Help: "The custom prefix."},
			},
		},
		{
			Name: "extended_location", Type: args.Raw, Path: "extendedLocation", Mutability: option.Immutable,
			Help: "Its edge zone, as a name or a dictionary.", EncodeValue: encodeExtendedLocation,
			Suboptions: []option.Option{
				{Name: "name", Required: true, Help: "The edge zone's name."},
				{Name: "type", Choices: []string{"EdgeZone"}, Default: "EdgeZone", Help: "The only type."},
			},
		},
	}
}

func encodeExtendedLocation(value any, _ option.Scope) (any, error) {
	name := option.NormalizeListEntry(value).GetString("name")
	if name == "" {
		return nil, errors.New("give the name of an edge zone")
	}
	return arm.Doc{"name": name, "type": "EdgeZone"}, arm.ValidateName("edge zone", name)
}

// NewInfoModule returns azure_rm_publicipprefix_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_publicipprefix_info", Kind: publicipprefix.Kind, ResultKey: "publicipprefixes",
		Docs: framework.Docs{
			Summary: "List Azure public IP prefixes",
			Description: []string{
				"Returns one public IP prefix, those of a resource group, or those of the subscription.",
			},
			Returns: []framework.ReturnValue{
				{Name: "publicipprefixes", Type: "list", When: "on success", Help: "Each has " + stateHelp},
			},
		},
		FormatEntry: func(_ *cache.Reader, task resource.Task, prefix arm.Doc) map[string]any {
			return formatState(task.ID, prefix)
		},
	})
}

func formatResult(outcome framework.Outcome) map[string]any {
	return map[string]any{
		"state": outcome.FormatState(func(doc arm.Doc) map[string]any { return formatState(outcome.ID, doc) }),
	}
}

func formatState(id arm.ID, prefix arm.Doc) arm.Doc {
	state := resource.FormatEnvelope(id, prefix)
	state["resource_guid"] = arm.Get(prefix, "properties.resourceGuid")
	state["ip_prefix"] = arm.Get(prefix, publicipprefix.RangePath)
	state["public_ip_addresses"] = arm.ToArray(arm.ListReferenceIDs(arm.Get(prefix, publicipprefix.AddressesPath)))
	state["prefix_length"] = arm.Get(prefix, publicipprefix.Length.Path)
	state["public_ip_address_version"] = publicipprefix.GetVersion(prefix)
	state["zones"], state["extended_location"] = arm.Get(prefix, "zones"), arm.Get(prefix, "extendedLocation")
	state["ip_tags"] = publicipprefix.FormatIPTags(prefix)
	// A nil object converts to {}.
	state["sku"] = resource.ConvertToSnakeCase(arm.GetObject(prefix, "sku"))
	state["custom_ip_prefix"] = resource.ConvertToSnakeCase(arm.GetObject(prefix, "properties.customIPPrefix"))
	return state
}
