package nic

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/publicip"
	"azure_rm_vm/internal/resource/publicipprefix"
)

// Paths in an IP configuration.
const (
	PublicIPPath   = "properties.publicIPAddress"
	PrimaryPath    = "properties.primary"
	AllocationPath = "properties.privateIPAllocationMethod"
	natRulesPath   = "properties.loadBalancerInboundNatRules"
)

// The allocation methods of an address.
const (
	Static  = "Static"
	Dynamic = "Dynamic"
)

// MaxConfigs is Azure's limit for the IP configurations of a NIC.
const MaxConfigs = 256

// The properties of an IP configuration.
var (
	Subnet = option.Property{
		Path:        "properties.subnet.id",
		Disruption:  option.Deallocate,
		EncodeValue: validateSubnetName,
	}
	Version = option.Property{
		Path:          "properties.privateIPAddressVersion",
		Mutability:    option.Immutable,
		ServerDefault: "IPv4",
	}
	PrivateAddress = option.Property{
		Path: "properties.privateIPAddress", Disruption: option.Restart, EncodeValue: EncodeAddress,
		CompareValues: func(desired, current any) bool { return parseAddress(current).String() == desired },
	}
	ApplicationGroups = newMembership("applicationSecurityGroups", arm.ApplicationGroup)
	LoadBalancerPools = newMembership("loadBalancerBackendAddressPools", arm.LoadBalancerPool)
	GatewayPools      = newMembership("applicationGatewayBackendAddressPools", arm.GatewayPool)
)

// newMembership returns the property key, an unordered list of references to resources of resourceType.
func newMembership(key, resourceType string) option.Property {
	return option.Property{
		Path: "properties." + key, ReferenceType: resourceType,
		EncodeValue: option.EncodeReferences, FormatValue: option.FormatReferences, CompareValues: arm.MatchesUnordered,
	}
}

// parseAddress returns the IP address in value, or an invalid address.
func parseAddress(value any) netip.Addr {
	address, _ := netip.ParseAddr(strings.TrimSpace(arm.FormatScalar(value)))
	return address
}

// EncodeAddress returns a private IP address in its canonical notation.
func EncodeAddress(value any, _ option.Scope) (any, error) {
	address := parseAddress(value)
	if !address.IsValid() {
		return nil, fmt.Errorf("%q is not an IP address: give one such as 10.0.0.10", arm.FormatScalar(value))
	}
	return address.String(), nil
}

// GetVersion returns the IP version of config, an IP configuration.
func GetVersion(config any) string { return cmp.Or(arm.GetString(config, Version.Path), "IPv4") }

// A Config addresses one IP configuration of a NIC.
type Config struct {
	NIC  arm.ID
	Name string
}

// GetPath returns the path to the configuration in its NIC.
func (c Config) GetPath() arm.Path { return NewConfigPath(c.Name) }

// GetCurrent returns the configuration as Azure has it, or nil.
func (c Config) GetCurrent(p *resource.Planner) any {
	return c.GetPath().Get(p.Reader.GetResource(c.NIC))
}

// GetPlanned returns the configuration as the steps so far leave it, or nil.
func (c Config) GetPlanned(p *resource.Planner) any {
	return c.GetPath().Get(p.GetPlannedResource(c.NIC))
}

// GetPublicIP returns the configuration's current public IP, or the zero ID.
func (c Config) GetPublicIP(p *resource.Planner) arm.ID {
	return arm.GetReference(c.GetCurrent(p), PublicIPPath)
}

// RequirePrimaryConfig returns the primary configuration of doc, the body of the existing NIC id, and whether it has one.
func RequirePrimaryConfig(p *resource.Planner, id arm.ID, doc arm.Doc) (Config, bool) {
	primary := Config{id, arm.GetString(FindPrimaryConfig(doc), "name")}
	if primary.Name == "" {
		p.Builder.AddError(
			"Azure's response for %s names no IP configuration, so it cannot be compared. Run the task again.",
			id.FormatLabel(),
		)
	}
	return primary, primary.Name != ""
}

// AddAsPrimary adds the configuration to the step that creates its NIC in subnet.
func (c Config) AddAsPrimary(p *resource.Planner, subnet arm.ID) {
	step := p.Builder.EnsureWriteStep(c.NIC)
	step.SetField(c.GetPath().Join(PrimaryPath), true)
	step.SetField(c.GetPath().Join(AllocationPath), Dynamic)
	step.SetField(c.GetPath().Join(Subnet.Path), subnet.String())
}

// PlanExistence adds the configuration, which messages call label, next to primary if it is missing, and otherwise
// compares its version. If version is "", it is that of the private address, which may be "" too.
func (c Config) PlanExistence(p *resource.Planner, label string, primary Config, version, address string) {
	if version == "" && parseAddress(address).Is6() {
		version = "IPv6"
	}
	if c.GetPlanned(p) != nil {
		if version != "" {
			p.ReconcileSettings(c.NIC, c.newSetting(label+".private_ip_address_version", Version, version))
		}
		return
	}
	// All configurations of a NIC share one subnet. With a second one, Azure needs the primary flag.
	added := arm.Doc{"name": c.Name, "properties": arm.Doc{
		"primary": false, "subnet": arm.Doc{"id": arm.GetString(primary.GetPlanned(p), Subnet.Path)},
		"privateIPAllocationMethod": Dynamic, "privateIPAddressVersion": cmp.Or(version, "IPv4"),
	}}
	p.Builder.EnsureWriteStep(c.NIC).SetField(primary.GetPath().Join(PrimaryPath), true)
	p.Builder.AddChange(c.NIC, plan.Change{
		Path: c.GetPath(), Value: added, Option: label, After: "present", Description: "add IP configuration " + c.Name,
	})
}

// PlanRemoval removes the configuration, which messages call label, if it exists.
func (c Config) PlanRemoval(p *resource.Planner, label string) {
	if c.GetCurrent(p) != nil {
		p.Builder.AddChange(c.NIC, plan.Change{
			Path: c.GetPath(), Option: label, Before: "present", Description: "remove IP configuration " + c.Name,
		})
	}
}

// newSetting returns the setting of property in the configuration, for the option name.
func (c Config) newSetting(name string, property option.Property, desired any) option.Setting {
	return (&option.Option{Name: name, Property: property}).NewSetting("", c.GetPath(), desired, option.Scope{})
}

// PlanPrivateAddress plans the configuration's address and allocation method, whose option names start with prefix.
// Either may be "". An address implies Static, and Static alone fixes the current address.
func (c Config) PlanPrivateAddress(p *resource.Planner, prefix, address, method string) {
	switch {
	case address != "" && method == Dynamic:
		p.Builder.AddError(
			"%sprivate_ip_address: Azure ignores an address whose allocation is Dynamic. Remove one of the two.",
			prefix,
		)
		return
	case address != "":
		method = Static
		setting := c.newSetting(prefix+"private_ip_address", PrivateAddress, parseAddress(address).String())
		if !arm.MatchesString(FindPrimaryConfig(p.Reader.GetResource(c.NIC)), "name", c.Name) {
			setting.Disruption = option.None // Azure restarts the VM for its primary address only.
		}
		p.ReconcileSettings(c.NIC, setting)
		if step := p.Builder.FindWriteStep(c.NIC); step != nil {
			// A move to another subnet has removed the address, even if it is unchanged.
			step.SetField(setting.Path, setting.Desired)
		}
	case method == "":
		return
	case method == Static && arm.GetString(c.GetPlanned(p), PrivateAddress.Path) == "":
		p.Builder.AddError(
			"%sprivate_ip_address: a new static address needs a value. Set it, or allocate it dynamically.",
			prefix,
		)
	}
	if current := arm.GetString(c.GetPlanned(p), AllocationPath); !strings.EqualFold(method, cmp.Or(current, Dynamic)) {
		setting := c.newSetting(prefix+"private_ip_allocation_method", option.Property{Path: AllocationPath}, method)
		p.AddSettingChange(c.NIC, setting, current)
	}
}

// A PublicIPSpec is the desired public IP of an IP configuration.
type PublicIPSpec struct {
	OptionName string
	// ID is the zero ID for none. The plan may create it.
	ID arm.ID
	// DeleteWithVM sets deleteOption when the address is attached.
	DeleteWithVM bool
	// FormatValue, if set, returns the option's value for an ID or nil.
	FormatValue func(id any) any
}

// PlanPublicIP attaches or detaches the configuration's public IP. A detached address is not deleted.
func (c Config) PlanPublicIP(p *resource.Planner, spec PublicIPSpec) {
	current := c.GetPublicIP(p)
	setting := c.newSetting(
		spec.OptionName,
		option.Property{Path: PublicIPPath + ".id", FormatValue: spec.FormatValue},
		nil,
	)
	if spec.ID.IsZero() {
		p.RegisterManagedPath(c.NIC, setting)
		if !current.IsZero() {
			setting.Path = c.GetPath().Join(PublicIPPath)
			p.AddSettingChange(c.NIC, setting, current.String())
		}
		return
	}
	p.Builder.ClaimResource(spec.ID.String(), spec.OptionName)
	if !spec.ID.Equal(current) {
		c.validatePublicIP(p, spec)
		// The reference is replaced whole, so that the new address does not inherit the deleteOption of the old one.
		reference := arm.Doc{"id": spec.ID.String()}
		if spec.DeleteWithVM {
			reference["properties"] = arm.Doc{"deleteOption": "Delete"}
		}
		step := p.Builder.EnsureWriteStep(c.NIC)
		step.SetField(c.GetPath().Join(PublicIPPath), reference)
		step.AddDependencies(p.Builder.FindWriteStep(spec.ID))
	}
	setting.Desired = spec.ID.String()
	p.ReconcileSettings(c.NIC, setting)
}

// PrepareNewPublicIP sets the defaults of the public IP id, which the plan creates for the configuration.
func (c Config) PrepareNewPublicIP(p *resource.Planner, id arm.ID) {
	step := p.Builder.EnsureWriteStep(id)
	for _, edit := range publicip.Kind.CreateDefaults {
		step.SetField(edit.Path, edit.Value)
	}
	step.SetField(arm.ParsePath(publicipprefix.Version.Path), GetVersion(c.GetPlanned(p)))
}

func (c Config) validatePublicIP(p *resource.Planner, spec PublicIPSpec) {
	address, label := p.ValidateReference(spec.OptionName, spec.ID), spec.ID.FormatLabel()
	publicVersion, privateVersion := arm.GetString(address, publicipprefix.Version.Path), GetVersion(c.GetPlanned(p))
	if publicVersion != "" && !strings.EqualFold(publicVersion, privateVersion) {
		p.Builder.AddError("%s: %s is %s, but the private address is %s. Name one of the same version.",
			spec.OptionName, label, publicVersion, privateVersion)
	}
	if arm.MatchesString(address, publicipprefix.SKU.Path, "StandardV2") {
		p.Builder.AddError(
			"%s: %s has the SKU StandardV2, which a NIC cannot use. Name a Standard one.",
			spec.OptionName,
			label,
		)
	}
	// A concurrent task may have created this NIC, with the address, after the NIC was read as missing.
	if consumers := publicip.ListConsumers(address); len(consumers) > 0 &&
		(!consumers[0].Equal(c.NIC) || p.Reader.GetResource(c.NIC) != nil) {
		p.Builder.AddError("%s: %s is in use by %s. Name another public IP, or detach it first.",
			spec.OptionName, label, consumers[0].FormatLabel())
	}
}

// IsFalse reports whether value, of a raw option, is false or a template's string for it.
func IsFalse(value any) bool {
	return arm.ContainsFold([]string{"false", "no"}, arm.FormatScalar(value))
}
