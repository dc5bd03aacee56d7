package modules

import (
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const (
	publicIPTask       = "{_ansible_module_name: azure_rm_publicipaddress, name: front}"
	publicIPPrefixTask = "{_ansible_module_name: azure_rm_publicipprefix, name: range}"
)

func TestPublicIPDefaultsToStandardStatic(t *testing.T) {
	environment := newEnvironment(t)
	result := environment.RequireConvergence(publicIPTask)
	environment.AssertNoWarnings(result)
	environment.AssertFields(result.JSON, `{state.sku: Standard, state.public_ip_allocation_method: static,
		state.public_ip_address_version: ipv4, state.ip_address: 198.18.0.1, state.dns_settings: {}}`)
}

func TestPublicIPUpdateKeepsOmittedSettings(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("prefix/range", "{zones: ['1', '2'], properties: {publicIPAddressVersion: IPv6}}")
	const settings = `{version: ipv6, domain_name: Shop, idle_timeout: 10, public_ip_prefix: {id: <prefix/range>},
		ip_tags: [{type: RoutingPreference, value: Internet}]}`
	environment.RequireConvergence(publicIPTask, settings)
	environment.EditResource("ip/front", "properties.ddosSettings.protectionMode: Enabled")
	environment.RequireConvergence(publicIPTask, "{idle_timeout: 20, reverse_fqdn: shop.eastus.cloudapp.azure.com.}")
	environment.AssertResourceFields(
		"ip/front",
		`{zones: ["1", "2"], sku.name: Standard, properties.publicIPAddressVersion: IPv6,
		properties.idleTimeoutInMinutes: 20, properties.publicIPPrefix.id: <prefix/range>, properties.publicIPAllocationMethod: Static,
		properties.dnsSettings.domainNameLabel: shop, properties.dnsSettings.reverseFqdn: shop.eastus.cloudapp.azure.com.,
		properties.ipTags: [{ipTagType: RoutingPreference, tag: Internet}], properties.ddosSettings.protectionMode: Enabled}`,
	)
	environment.AssertSingleRound(
		1,
		publicIPTask,
		settings,
		"{idle_timeout: '20', zones: [2, 1], sku: standard, allocation_method: static, reverse_fqdn: SHOP.eastus.cloudapp.azure.com}",
	)
}

func TestPublicIPEmptyDomainNameRemovesDNSSettings(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(publicIPTask, "{domain_name_label: shop, reverse_fqdn: shop.eastus.cloudapp.azure.com}")
	environment.RequireNoChange(publicIPTask, "domain_name: null")
	environment.RequireConvergence(publicIPTask, "domain_name: ''")
	environment.AssertResourceFields("ip/front", "properties.dnsSettings: null")
}

func TestPublicIPRejectsInvalidAndImmutableSettings(t *testing.T) {
	environment := newEnvironment(t)
	environment.PutResource("prefix/range", "{zones: ['1'], properties: {prefixLength: 31}}")
	environment.RequireSuccess(publicIPTask)
	for task, message := range map[string]string{
		"version: ipv6":                          "version",
		"zones: [1]":                             "zones",
		"public_ip_prefix: {id: <prefix/range>}": "public_ip_prefix",
		"ip_tags: [{type: RoutingPreference, value: Internet}]": "ip_tags",
		"idle_timeout: 31":              "30",
		"domain_name: a_b":              "a_b",
		"reverse_fqdn: www.example.com": "domain_name",
		"{name: new, public_ip_prefix: {id: range}, zones: [2]}":    "zones",
		"{name: new, public_ip_prefix: {id: range}, version: ipv6}": "IPv4",
	} {
		environment.RequireValidationError(message, publicIPTask, task)
	}
	environment.RequireSuccess(publicIPTask, "{name: first, public_ip_prefix: {id: range}}")
	environment.RequireSuccess(publicIPTask, "{name: second, public_ip_prefix: {id: range}}")
	environment.RequireValidationError("no free address", publicIPTask, "{name: third, public_ip_prefix: {id: range}}")
}

func TestPublicIPReportsDynamicAllocationAsDrift(t *testing.T) {
	environment := newEnvironment(t)
	result := environment.RequireConvergence(publicIPTask, "allocation_method: dynamic")
	environment.AssertFields(
		result.JSON,
		"{drift.0.option: allocation_method, state.public_ip_allocation_method: static}",
	)
}

func TestPublicIPChangesAllocationOfBasicAddress(t *testing.T) {
	environment := newEnvironment(t, func(settings *armsim.Settings) { settings.AllowRetired = true })
	environment.PutResource("ip/front", "{sku: {name: Basic}, properties: {publicIPAllocationMethod: Dynamic}}")
	environment.AssertNoWarnings(environment.RequireNoChange(publicIPTask, "allocation_method: Dynamic"))
	environment.RequireConvergence(publicIPTask, "allocation_method: Static")
	environment.AssertResourceFields("ip/front", "properties.publicIPAllocationMethod: Static")
	environment.RequireValidationError("sku", publicIPTask, "sku: Standard")
}

func TestPublicIPInUseIsUpdatedButNotDeleted(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(harness.Linux)
	environment.RequireConvergence(
		publicIPTask,
		"{name: web01, domain_name: shop, tags: {env: prod}, append_tags: false}",
	)
	environment.RequireNoChange(harness.Linux)
	environment.AssertWrites(environment.RequireFailure(publicIPTask, "name: web01", harness.Absent))
	environment.RequireSuccess(harness.Absent)
	environment.AssertResourceSet("vnet/vnet-eastus")
}

func TestPublicIPPrefixCreatesWithAllSettings(t *testing.T) {
	environment := newEnvironment(t)
	customPrefix := armsim.ID(harness.Group, "Microsoft.Network/customIpPrefixes", "own")
	environment.PutResource(customPrefix, "{}")
	settings := `{prefix_length: 126, public_ip_address_version: IPV6, zones: [1, 2], sku: {name: Standard, tier: Regional},
		ip_tags: [{ip_tag_type: RoutingPreference, tag: Internet}], custom_ip_prefix: {id: ` + customPrefix + `},
		extended_location: {name: losangeles, type: EdgeZone}}`
	environment.RequireConvergence(publicIPPrefixTask, settings)
	environment.AssertResourceFields("prefix/range", `{zones: ["1", "2"], sku: {name: Standard, tier: Regional},
		properties.prefixLength: 126, properties.publicIPAddressVersion: IPv6, properties.customIPPrefix.id: `+customPrefix+`,
		properties.ipTags: [{ipTagType: RoutingPreference, tag: Internet}], extendedLocation: {name: losangeles, type: EdgeZone}}`)
	environment.AssertSingleRound(1, publicIPPrefixTask, settings)
}

func TestPublicIPPrefixRejectsInvalidAndImmutableSettings(t *testing.T) {
	environment := newEnvironment(t)
	environment.RequireSuccess(publicIPPrefixTask, "prefix_length: 30")
	for task, message := range map[string]string{
		"prefix_length: 29":               "prefix_length",
		"public_ip_address_version: IPV6": "public_ip_address_version",
		"zones: [1]":                      "zones",
		"sku: {tier: Global}":             "tier",
		"ip_tags: [{ip_tag_type: RoutingPreference, tag: Internet}]":      "ip_tags",
		"extended_location: {name: losangeles}":                           "extended_location",
		"{name: new, prefix_length: 32}":                                  "31",
		"{name: new, prefix_length: 30, public_ip_address_version: IPV6}": "127",
	} {
		environment.RequireValidationError(message, publicIPPrefixTask, task)
	}
	environment.RequireSuccess(publicIPTask, "public_ip_prefix: {id: range}")
	environment.AssertContains(environment.RequireFailure(publicIPPrefixTask, harness.Absent), "msg", "public IP front")
	environment.AssertContains(environment.RequireFailure(publicIPPrefixTask, "name: new"), "msg", "prefix_length")
}
