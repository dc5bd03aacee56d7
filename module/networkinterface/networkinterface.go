// Package networkinterface is the modules azure_rm_networkinterface and azure_rm_networkinterface_info.
package networkinterface

import (
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/nic"
	"azure_rm_vm/internal/resource/publicip"
)

const sharedKeysHelp = "`id`, `name`, `location`, `tags`, `provisioning_state`, `mac_address`, `enable_accelerated_networking`, " +
	"`enable_ip_forwarding`, `dns_servers`, `dns_settings`, `ip_configurations`"

// NewModule returns azure_rm_networkinterface.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name:                 "azure_rm_networkinterface",
		Kind:                 nic.Kind,
		Options:              listOptions(),
		OtherDeletableTypes:  []string{arm.SecurityGroup, arm.PublicIP},
		ListPrefetchRequests: listPrefetchRequests,
		PlanCustomOptions:    planPresent,
		FinishPlan:           finishPlan,
		FormatResult:         formatResult,
		Docs: framework.Docs{
			Summary: "Create, update and delete an Azure network interface",
			Description: []string{
				"It accepts the options of `azure.azcollection.azure_rm_networkinterface`.",
				"A new NIC gets a security group with its own name, which opens only `open_ports`. " +
					"`state: absent` also deletes the security group and public IPs that this module created for the NIC.",
			},
			Returns: []framework.ReturnValue{
				{
					Name: "state",
					Type: "dict",
					When: "on success",
					Help: sharedKeysHelp + ", `ip_configuration` (if there is only one), `network_security_group`, `type` and `etag`. " +
						"After a deletion it is the former NIC with `status: Deleted`; for a missing NIC it is null.",
				},
			},
		},
	})
}

// NewInfoModule returns azure_rm_networkinterface_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name:        "azure_rm_networkinterface_info",
		Kind:        nic.Kind,
		ResultKey:   "networkinterfaces",
		FormatEntry: formatEntry,
		Docs: framework.Docs{
			Summary: "List Azure network interfaces",
			Description: []string{
				"Returns one network interface, those of a resource group, or those of the subscription.",
			},
			Returns: []framework.ReturnValue{
				{
					Name: "networkinterfaces",
					Type: "list",
					When: "on success",
					Help: "Each has " + sharedKeysHelp + ", `resource_group`, `security_group` (an ID), `subnet` and `virtual_network`.",
				},
			},
		},
	})
}

func formatResult(outcome framework.Outcome) map[string]any {
	if outcome.Before == nil && outcome.After == nil {
		return map[string]any{"state": nil}
	}
	return map[string]any{
		"state": outcome.FormatState(func(doc arm.Doc) map[string]any { return formatState(outcome.ID, doc) }),
	}
}

// formatNIC returns the keys that both modules return for doc, the body of id. addKeys completes each IP configuration.
func formatNIC(id arm.ID, doc arm.Doc, addKeys func(formatted arm.Doc, config any)) arm.Doc {
	configs := []any{}
	for _, config := range arm.GetArray(doc, nic.IPConfigsPath) {
		formatted := arm.Doc{
			"name":                         arm.Get(config, "name"),
			"primary":                      arm.Get(config, nic.PrimaryPath),
			"private_ip_address":           arm.Get(config, nic.PrivateAddress.Path),
			"private_ip_address_version":   nic.GetVersion(config),
			"private_ip_allocation_method": arm.Get(config, nic.AllocationPath),
			"application_security_groups": resource.FormatReferenceIDs(
				config,
				nic.ApplicationGroups.Path,
			),
			"load_balancer_backend_address_pools": resource.FormatReferenceIDs(
				config,
				nic.LoadBalancerPools.Path,
			),
			"application_gateway_backend_address_pools": resource.FormatReferenceIDs(config, nic.GatewayPools.Path),
		}
		addKeys(formatted, config)
		configs = append(configs, formatted)
	}
	state, dns := resource.FormatEnvelope(id, doc), arm.Get(doc, "properties.dnsSettings")
	state["ip_configurations"], state["mac_address"] = configs, arm.Get(doc, "properties.macAddress")
	state["enable_accelerated_networking"] = arm.IsTrue(doc, nic.AcceleratedPath)
	state["enable_ip_forwarding"] = arm.IsTrue(doc, nic.IPForwarding.Path)
	state["dns_servers"] = arm.ToStrings(arm.Get(doc, nic.DNSServers.Path))
	state["dns_settings"] = arm.Doc{
		"dns_servers": state["dns_servers"], "applied_dns_servers": arm.ToStrings(arm.Get(dns, "appliedDnsServers")),
		"internal_dns_name_label": arm.Get(dns, "internalDnsNameLabel"), "internal_fqdn": arm.Get(dns, "internalFqdn"),
	}
	return state
}

func formatState(id arm.ID, doc arm.Doc) arm.Doc {
	state := formatNIC(id, doc, func(formatted arm.Doc, config any) {
		subnet := arm.ParseIDOrZero(arm.GetString(config, nic.Subnet.Path))
		formatted["subnet"] = arm.Doc{
			"id": subnet.String(), "name": arm.GetLastSegment(subnet.Name),
			"virtual_network_name": subnet.Parent().Name, "resource_group": subnet.Group,
		}
		formatted["public_ip_address"] = nil
		if address := arm.GetReference(config, nic.PublicIPPath); !address.IsZero() {
			formatted["public_ip_address"] = arm.Doc{
				"id":                          address.String(),
				"name":                        address.Name,
				"public_ip_allocation_method": getPublicAllocation(config),
			}
		}
	})
	state["ip_configuration"], state["network_security_group"] = nil, nil
	if configs := arm.GetArray(state, "ip_configurations"); len(configs) == 1 {
		state["ip_configuration"] = configs[0]
	}
	if group := arm.GetReference(doc, nic.SecurityGroupPath); !group.IsZero() {
		state["network_security_group"] = arm.Doc{"id": group.String(), "name": group.Name}
	}
	return state
}

// getPublicAllocation returns the allocation method in the reference of config to its public IP, which Azure usually omits.
func getPublicAllocation(config any) any {
	return arm.Get(config, nic.PublicIPPath+"."+publicip.AllocationPath)
}

func formatEntry(_ *cache.Reader, task resource.Task, doc arm.Doc) map[string]any {
	entry := formatNIC(task.ID, doc, func(formatted arm.Doc, config any) {
		formatted["public_ip_address"] = arm.Get(config, nic.PublicIPPath+".id")
		formatted["public_ip_allocation_method"] = getPublicAllocation(config)
	})
	subnet := nic.GetSubnetID(doc)
	entry["resource_group"], entry["security_group"] = task.ID.Group, arm.Get(doc, nic.SecurityGroup.Path)
	entry["subnet"] = arm.GetLastSegment(subnet.Name)
	entry["virtual_network"] = arm.Doc{
		"name":            subnet.Parent().Name,
		"resource_group":  subnet.Group,
		"subscription_id": subnet.Subscription,
		"subnet_id":       subnet.String(),
	}
	return entry
}
