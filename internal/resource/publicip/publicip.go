// Package publicip defines public IP addresses.
package publicip

import (
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/publicipprefix"
)

// The paths of a public IP that no option sets directly.
const (
	AddressPath     = "properties.ipAddress"
	AllocationPath  = "properties.publicIPAllocationMethod"
	DNSSettingsPath = "properties.dnsSettings"
	FQDNPath        = DNSSettingsPath + ".fqdn"
	consumerPath    = "properties.ipConfiguration"
)

// The properties of a public IP. Package publicipprefix has those that it shares with a prefix.
var (
	Prefix = option.Property{
		Path:          "properties.publicIPPrefix.id",
		Mutability:    option.Immutable,
		ReferenceType: arm.PublicIPPrefix,
	}
	IdleTimeout = option.Property{
		Path:          "properties.idleTimeoutInMinutes",
		ServerDefault: 4,
		EncodeValue:   option.ValidateRange(4, 30),
	}
	DomainName  = option.Property{Path: DNSSettingsPath + ".domainNameLabel", EncodeValue: encodeDomainName}
	ReverseFQDN = option.Property{
		Path: DNSSettingsPath + ".reverseFqdn",
		EncodeValue: option.ValidatePattern(
			`^([A-Za-z0-9_-]{1,63}\.)+[A-Za-z0-9-]{1,63}\.?$`,
			"a host name such as www.example.com",
		),
		CompareValues: func(desired, current any) bool {
			return strings.EqualFold(
				strings.TrimSuffix(arm.FormatScalar(desired), "."),
				strings.TrimSuffix(arm.FormatScalar(current), "."),
			)
		},
	}
)

// Kind is the definition of a public IP. A new one is Standard and static, because Azure has retired the others.
var Kind = &resource.Kind{
	Type:          arm.PublicIP,
	ReadOnlyPaths: []string{consumerPath, AddressPath, FQDNPath},
	CreateDefaults: []arm.Edit{
		{
			Path:  arm.ParsePath(publicipprefix.SKU.Path),
			Value: "Standard",
		},
		{Path: arm.ParsePath(AllocationPath), Value: "Static"},
	},
	ValidateChange: validateChange,
	ListConsumers:  ListConsumers,
}

// ListConsumers returns the NIC, load balancer or gateway that uses address.
func ListConsumers(address arm.Doc) []arm.ID {
	return resource.ListOwners([]any{arm.Get(address, consumerPath), arm.Get(address, "properties.natGateway")})
}

var validateDomainName = option.ValidatePattern(`^[a-z][a-z0-9-]{1,61}[a-z0-9]$`,
	"a DNS label: use 3 to 63 letters, digits and '-', starting with a letter")

// encodeDomainName returns the label in lower case, or nil for the empty string, which removes it.
func encodeDomainName(value any, scope option.Scope) (any, error) {
	if value == "" {
		return nil, nil
	}
	return validateDomainName(strings.ToLower(arm.FormatScalar(value)), scope)
}

// CompleteWrite adds the edits that follow from the settings of id: a new address gets
// the zones of its prefix, and a changed DNS label invalidates the FQDN.
func CompleteWrite(p *resource.Planner, id arm.ID) {
	step := p.Builder.FindWriteStep(id)
	if step == nil {
		return
	}
	desired := p.GetPlannedResource(id)
	if step.Action == plan.Create && arm.Get(desired, "zones") == nil {
		step.SetField(arm.ParsePath("zones"), arm.Get(p.Reader.GetResource(getPrefixID(desired)), "zones"))
	}
	switch change := step.FindChange(DomainName.Path); {
	case change == nil || change.Resent:
	case arm.Get(desired, DomainName.Path) == nil && p.GetOptionName(id, ReverseFQDN.Path) == ReverseFQDN.Path:
		step.SetField(arm.ParsePath(DNSSettingsPath), nil)
	default:
		step.SetField(arm.ParsePath(FQDNPath), nil)
	}
}

// PlanAllocation plans the allocation method of id, which the option name sets. Only a Basic address can be dynamic.
func PlanAllocation(p *resource.Planner, id arm.ID, name, method string) {
	switch {
	case method == "":
	case arm.MatchesString(p.Reader.GetResource(id), publicipprefix.SKU.Path, "Basic"):
		p.ReconcileSettings(
			id,
			option.Setting{Name: name, Path: arm.ParsePath(AllocationPath), Desired: method, Option: &option.Option{}},
		)
	case strings.EqualFold(method, "Dynamic"):
		p.Builder.AddDriftWarning(plan.Drift{
			Option:  name,
			Desired: method,
			Actual:  "Static",
			Reason:  "Azure has retired dynamic public IPs, so remove the option",
		})
	}
}

func getPrefixID(address arm.Doc) arm.ID {
	return arm.ParseIDOrZero(arm.GetString(address, Prefix.Path))
}

func validateChange(p *resource.Planner, id arm.ID, current, desired arm.Doc) {
	if arm.GetString(desired, ReverseFQDN.Path) != "" && arm.GetString(desired, DomainName.Path) == "" {
		p.ReportMissingDependency("%s: Azure accepts a reverse FQDN only together with a DNS label. Set domain_name.",
			p.GetOptionName(id, ReverseFQDN.Path))
	}
	if current == nil {
		validatePrefix(p, id, desired)
	}
}

// validatePrefix checks that the prefix of desired, the body of the new address id, can supply it.
func validatePrefix(p *resource.Planner, id arm.ID, desired arm.Doc) {
	prefixID, name := getPrefixID(desired), p.GetOptionName(id, Prefix.Path)
	prefix := p.Reader.GetResource(prefixID)
	if prefix == nil {
		return
	}
	if version := arm.GetString(prefix, publicipprefix.Version.Path); version != "" &&
		!strings.EqualFold(version, publicipprefix.GetVersion(desired)) {
		p.Builder.AddError("%s: %s is %s, but the address is %s. Use one IP version for both.",
			name, prefixID.FormatLabel(), version, publicipprefix.GetVersion(desired))
	}
	if zones := arm.Get(prefix, "zones"); zones != nil && !arm.MatchesUnordered(arm.Get(desired, "zones"), zones) {
		p.Builder.AddError("%s differs from the zones of %s, which are %s. Remove the option.",
			p.GetOptionName(id, "zones"), prefixID.FormatLabel(), strings.Join(arm.ToStrings(zones), ", "))
	}
	addressCount := len(arm.GetArray(prefix, publicipprefix.AddressesPath))
	hostBits := publicipprefix.CountHostBits(prefix)
	if arm.Get(prefix, publicipprefix.FrontendPath) != nil || hostBits >= 0 && addressCount>>hostBits > 0 {
		p.Builder.AddError("%s: %s has no free address. Name another prefix.", name, prefixID.FormatLabel())
	}
}
