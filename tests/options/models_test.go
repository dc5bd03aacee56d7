package options_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v12"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/module/vm/network"
	"azure_rm_vm/module/vm/storage"
	"azure_rm_vm/tests/assert"
)

// getElementType returns model without its levels of pointers and slices.
func getElementType(model reflect.Type) reflect.Type {
	for model.Kind() == reflect.Pointer || model.Kind() == reflect.Slice {
		model = model.Elem()
	}
	return model
}

// findField returns the type of model's field with the JSON name. The SDK has no struct tags, so each field is encoded.
func findField(model reflect.Type, name string) (reflect.Type, error) {
	for index := 0; model.Kind() == reflect.Struct && index < model.NumField(); index++ {
		value := reflect.New(model).Elem()
		switch field := value.Field(index); field.Kind() {
		case reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
		case reflect.Slice:
			field.Set(reflect.MakeSlice(field.Type(), 0, 0))
		case reflect.Map:
			field.Set(reflect.MakeMap(field.Type()))
		case reflect.Interface:
			field.Set(reflect.ValueOf(""))
		}
		encoded, err := json.Marshal(value.Interface())
		if err != nil || strings.HasPrefix(string(encoded), `{"`+name+`":`) {
			return getElementType(model.Field(index).Type), err
		}
	}
	return nil, fmt.Errorf("%s has no field %q", model, name)
}

// resolvePath returns the type at the dotted path in model.
func resolvePath(model reflect.Type, path string) (_ reflect.Type, err error) {
	for name := range strings.SplitSeq(path, ".") {
		model, err = findField(model, name)
		if err != nil {
			return nil, err
		}
	}
	return model, nil
}

// indexEnums returns the values in lists, the results of the SDK's Possible functions, by type.
func indexEnums(lists ...any) map[reflect.Type][]string {
	valuesByType := map[reflect.Type][]string{}
	for _, list := range lists {
		for _, value := range reflect.ValueOf(list).Seq2() {
			valuesByType[value.Type()] = append(valuesByType[value.Type()], value.String())
		}
	}
	return valuesByType
}

var enums = indexEnums(
	armcompute.PossibleCachingTypesValues(),
	armcompute.PossibleDiffDiskPlacementValues(),
	armcompute.PossibleDiskControllerTypesValues(),
	armcompute.PossibleDiskCreateOptionTypesValues(),
	armcompute.PossibleDiskCreateOptionValues(),
	armcompute.PossibleDiskDeleteOptionTypesValues(),
	armcompute.PossibleDiskSecurityTypesValues(),
	armcompute.PossibleDiskStorageAccountTypesValues(),
	armcompute.PossibleLinuxPatchAssessmentModeValues(),
	armcompute.PossibleLinuxVMGuestPatchAutomaticByPlatformRebootSettingValues(),
	armcompute.PossibleLinuxVMGuestPatchModeValues(),
	armcompute.PossibleNetworkAccessPolicyValues(),
	armcompute.PossibleOperatingSystemTypesValues(),
	armcompute.PossibleProtocolTypesValues(),
	armcompute.PossiblePublicNetworkAccessValues(),
	armcompute.PossibleResourceIdentityTypeValues(),
	armcompute.PossibleSecurityEncryptionTypesValues(),
	armcompute.PossibleSecurityTypesValues(),
	armcompute.PossibleSettingNamesValues(),
	armcompute.PossibleSnapshotStorageAccountTypesValues(),
	armcompute.PossibleStorageAccountTypesValues(),
	armcompute.PossibleVirtualMachineEvictionPolicyTypesValues(),
	armcompute.PossibleVirtualMachinePriorityTypesValues(),
	armcompute.PossibleWindowsPatchAssessmentModeValues(),
	armcompute.PossibleWindowsVMGuestPatchAutomaticByPlatformRebootSettingValues(),
	armcompute.PossibleWindowsVMGuestPatchModeValues(),
	armnetwork.PossibleIPAllocationMethodValues(),
	armnetwork.PossibleIPVersionValues(),
	armnetwork.PossibleLoadBalancerOutboundRuleProtocolValues(),
	armnetwork.PossibleLoadBalancerSKUNameValues(),
	armnetwork.PossibleLoadDistributionValues(),
	armnetwork.PossibleProbeProtocolValues(),
	armnetwork.PossiblePublicIPAddressSKUNameValues(),
	armnetwork.PossiblePublicIPPrefixSKUNameValues(),
	armnetwork.PossiblePublicIPPrefixSKUTierValues(),
	armnetwork.PossibleSecurityRuleAccessValues(),
	armnetwork.PossibleSecurityRuleDirectionValues(),
	armnetwork.PossibleSecurityRuleProtocolValues(),
	armnetwork.PossibleSharingScopeValues(),
	armnetwork.PossibleTransportProtocolValues(),
	armnetwork.PossibleVirtualNetworkPrivateEndpointNetworkPoliciesValues(),
	armnetwork.PossibleVirtualNetworkPrivateLinkServiceNetworkPoliciesValues(),
)

// resourceModels maps the type of each module's resource to its model.
var resourceModels = map[string]reflect.Type{
	arm.VirtualMachine:  reflect.TypeFor[armcompute.VirtualMachine](),
	arm.Extension:       reflect.TypeFor[armcompute.VirtualMachineExtension](),
	arm.RunCommand:      reflect.TypeFor[armcompute.VirtualMachineRunCommand](),
	arm.AvailabilitySet: reflect.TypeFor[armcompute.AvailabilitySet](),
	arm.Disk:            reflect.TypeFor[armcompute.Disk](),
	arm.Snapshot:        reflect.TypeFor[armcompute.Snapshot](),
	arm.VirtualNetwork:  reflect.TypeFor[armnetwork.VirtualNetwork](),
	arm.Subnet:          reflect.TypeFor[armnetwork.Subnet](),
	arm.SecurityGroup:   reflect.TypeFor[armnetwork.SecurityGroup](),
	arm.PublicIP:        reflect.TypeFor[armnetwork.PublicIPAddress](),
	arm.PublicIPPrefix:  reflect.TypeFor[armnetwork.PublicIPPrefix](),
	arm.NIC:             reflect.TypeFor[armnetwork.Interface](),
	arm.LoadBalancer:    reflect.TypeFor[armnetwork.LoadBalancer](),
	// A group's only option with a path is location, which this envelope has too.
	arm.ResourceGroup: reflect.TypeFor[armcompute.Disk](),
}

// suboptionModels maps each option whose suboptions describe another resource to that resource's model.
var suboptionModels = map[string]reflect.Type{
	"network_interface_names": resourceModels[arm.NIC],
	"public_ip":               resourceModels[arm.PublicIP],
	"extensions":              resourceModels[arm.Extension],
	"vms":                     resourceModels[arm.VirtualMachine],
}

// optionModels maps each option whose own path is in another resource to the model at which that path starts.
var optionModels = map[string]reflect.Type{
	"azure_rm_manageddisk.attach_caching":            reflect.TypeFor[armcompute.DataDisk](),
	"azure_rm_manageddisk.write_accelerator_enabled": reflect.TypeFor[armcompute.DataDisk](),
}

// compatibleKinds are the kinds that a model's field may have for an option whose value is sent unchanged.
var compatibleKinds = map[args.Type][]reflect.Kind{
	args.String: {reflect.String}, args.Bool: {reflect.Bool}, args.Int: {reflect.Int32, reflect.Int64},
	args.Float: {reflect.Float64},
}

// assertOptionsMatchModel asserts that the path, type and choices of each of options exist in model.
func assertOptionsMatchModel(t *testing.T, prefix string, options []option.Option, model reflect.Type) {
	for _, o := range options {
		if o.Name == "auto_shutdown" {
			continue // The SDK's model of a schedule is in a module that is no dependency.
		}
		name, suboptionModel := prefix+o.Name, model
		var fieldTypes []reflect.Type
		for _, osType := range []string{"linux", "windows"} {
			if o.Path == "" {
				break
			}
			fieldType, err := resolvePath(cmp.Or(optionModels[name], model), strings.Replace(o.Path, "<os>", osType, 1))
			if err != nil {
				t.Errorf("%s: %s: %v", name, o.Path, err)
				break
			}
			if kinds := compatibleKinds[o.Type]; kinds != nil && o.EncodeValue == nil &&
				!slices.Contains(kinds, fieldType.Kind()) {
				t.Errorf("%s has the type %s, but the model has %s", name, o.Type, fieldType)
			}
			fieldTypes, suboptionModel = append(fieldTypes, fieldType), fieldType
		}
		assertChoicesInEnums(t, name, listEncodedChoices(o), fieldTypes)
		assertOptionsMatchModel(t, name+".", o.Suboptions, cmp.Or(suboptionModels[o.Name], suboptionModel))
	}
}

// listEncodedChoices returns the strings that the choices of o send to Azure.
func listEncodedChoices(o option.Option) (values []string) {
	for _, choice := range o.Choices {
		setting, isSent := o.BuildSetting(args.Values{o.Name: choice}, "", nil, option.Scope{})
		if value, isString := setting.Desired.(string); isSent && isString {
			values = append(values, value)
		}
	}
	return values
}

// assertChoicesInEnums asserts that each of choices is a value of at least one of fieldTypes.
func assertChoicesInEnums(t *testing.T, name string, choices []string, fieldTypes []reflect.Type) {
	if len(choices) == 0 || len(fieldTypes) == 0 || slices.Contains(fieldTypes, reflect.TypeFor[string]()) {
		return
	}
	var values []string
	for _, fieldType := range fieldTypes {
		if enums[fieldType] == nil {
			t.Errorf("%s: add %s to enums", name, fieldType)
			return
		}
		values = append(values, enums[fieldType]...)
	}
	for _, choice := range choices {
		if !arm.ContainsFold(values, choice) {
			t.Errorf("%s: the SDK has no %q, only %q", name, choice, values)
		}
	}
}

func TestOptionPathsExistInSDKModels(t *testing.T) {
	t.Parallel()
	for _, m := range listWritingModules() {
		// A module's own type is the first that it may delete.
		model := resourceModels[m.DeletableTypes[0]]
		if model == nil {
			t.Fatalf("%s: add %s to resourceModels", m.Name, m.DeletableTypes[0])
		}
		assertOptionsMatchModel(t, m.Name+".", m.Options, model)
	}
	assertOptionsMatchModel(t, "NIC ", network.NICOptions, resourceModels[arm.NIC])
	assertOptionsMatchModel(t, "public IP ", network.PublicIPOptions, resourceModels[arm.PublicIP])
}

func TestDiskPropertyPathsExistInBothModels(t *testing.T) {
	t.Parallel()
	for entryPath, diskPath := range storage.DiskPropertyPaths {
		entryType, err := resolvePath(reflect.TypeFor[armcompute.DataDisk](), entryPath)
		assert.RequireNoError(t, err)
		diskType, err := resolvePath(resourceModels[arm.Disk], diskPath)
		assert.RequireNoError(t, err)
		assert.Equal(t, "kind of "+diskPath, diskType.Kind(), entryType.Kind())
		assertChoicesInEnums(t, diskPath, enums[entryType], []reflect.Type{diskType})
	}
}

func TestResolvePathRejectsInvalidPath(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"properties.hardwareProfile.VMSize", "hardwareProfile.vmSize", "location.name"} {
		_, err := resolvePath(resourceModels[arm.VirtualMachine], path)
		assert.ErrorContains(t, err, "has no field")
	}
}
