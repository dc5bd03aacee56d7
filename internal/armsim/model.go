package armsim

import (
	"encoding/json"
	"math"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
)

// enums holds the values of the SDK's closed enumerations, by type.
var enums = map[reflect.Type][]string{}

func registerEnum[T ~string](values []T) {
	for _, value := range values {
		enums[reflect.TypeFor[T]()] = append(enums[reflect.TypeFor[T]()], string(value))
	}
}

func init() {
	registerEnum(compute.PossibleCachingTypesValues())
	registerEnum(compute.PossibleDeleteOptionsValues())
	registerEnum(compute.PossibleDiffDiskOptionsValues())
	registerEnum(compute.PossibleDiffDiskPlacementValues())
	registerEnum(compute.PossibleDiskControllerTypesValues())
	registerEnum(compute.PossibleDiskCreateOptionTypesValues())
	registerEnum(compute.PossibleDiskCreateOptionValues())
	registerEnum(compute.PossibleDiskDeleteOptionTypesValues())
	registerEnum(compute.PossibleDiskStorageAccountTypesValues())
	registerEnum(compute.PossibleEncryptionTypeValues())
	registerEnum(compute.PossibleExtendedLocationTypesValues())
	registerEnum(compute.PossibleLinuxPatchAssessmentModeValues())
	registerEnum(compute.PossibleLinuxVMGuestPatchAutomaticByPlatformRebootSettingValues())
	registerEnum(compute.PossibleLinuxVMGuestPatchModeValues())
	registerEnum(compute.PossibleDiskSecurityTypesValues())
	registerEnum(compute.PossibleNetworkAccessPolicyValues())
	registerEnum(compute.PossibleOperatingSystemTypesValues())
	registerEnum(compute.PossiblePublicNetworkAccessValues())
	registerEnum(compute.PossibleSnapshotStorageAccountTypesValues())
	registerEnum(compute.PossibleProtocolTypesValues())
	registerEnum(compute.PossibleResourceIdentityTypeValues())
	registerEnum(compute.PossibleSecurityEncryptionTypesValues())
	registerEnum(compute.PossibleSecurityTypesValues())
	registerEnum(compute.PossibleSettingNamesValues())
	registerEnum(compute.PossibleStorageAccountTypesValues())
	registerEnum(compute.PossibleVirtualMachineEvictionPolicyTypesValues())
	registerEnum(compute.PossibleVirtualMachinePriorityTypesValues())
	registerEnum(compute.PossibleWindowsPatchAssessmentModeValues())
	registerEnum(compute.PossibleWindowsVMGuestPatchAutomaticByPlatformRebootSettingValues())
	registerEnum(compute.PossibleWindowsVMGuestPatchModeValues())
}

var models = map[string]reflect.Type{
	typeVM:         reflect.TypeFor[compute.VirtualMachine](),
	typeExtension:  reflect.TypeFor[compute.VirtualMachineExtension](),
	typeRunCommand: reflect.TypeFor[compute.VirtualMachineRunCommand](),
	typeDisk:       reflect.TypeFor[compute.Disk](),
	typeSnapshot:   reflect.TypeFor[compute.Snapshot](),
}

type member struct {
	name  string
	model reflect.Type
}

var memberCache sync.Map

// getMembers returns a model's members by lower-case name. The SDK has no struct tags,
// so each name is found by encoding a value that has only that field.
func getMembers(model reflect.Type) map[string]member {
	if cached, found := memberCache.Load(model); found {
		return cached.(map[string]member)
	}
	members := map[string]member{}
	for i := range model.NumField() {
		sample := reflect.New(model)
		switch field := sample.Elem().Field(i); field.Kind() {
		case reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
			if timestamp, isTime := reflect.TypeAssert[*time.Time](field); isTime {
				*timestamp = time.Now()
			}
		case reflect.Interface:
			field.Set(reflect.ValueOf(Object{}))
		case reflect.Slice:
			field.Set(reflect.MakeSlice(field.Type(), 1, 1))
		case reflect.Map:
			field.Set(reflect.MakeMap(field.Type()))
		}
		encoded, _ := toObject(sample.Interface())
		for name := range encoded {
			members[toKey(name)] = member{name, model.Field(i).Type}
		}
	}
	memberCache.Store(model, members)
	return members
}

// validateModel parses body as Compute does: names and enum values in any case, numbers also as strings,
// and no unknown member. It rewrites body in Compute's spelling.
func (s *Server) validateModel(c *call, k *kind, body Object) error {
	if models[k.name] == nil {
		return nil
	}
	_, err := normalizeValue(body, models[k.name], "",
		func(name string) bool { return containsFold(s.settings.NewProperties, name) })
	if err == nil && c.method == http.MethodPatch && hasValue(body, creationDataPath) {
		return newChangeNotAllowed("creationData")
	}
	return err
}

func normalizeValue(value any, model reflect.Type, path string, isNew func(string) bool) (any, error) {
	if model.Kind() == reflect.Pointer {
		model = model.Elem()
	}
	if value == nil || model.Kind() == reflect.Interface || model == reflect.TypeFor[time.Time]() {
		return value, nil
	}
	var err error
	switch v := value.(type) {
	case Object:
		if model.Kind() == reflect.Struct || model.Kind() == reflect.Map {
			return v, normalizeMembers(v, model, path, isNew)
		}
	case []any:
		if model.Kind() == reflect.Slice {
			for i := 0; i < len(v) && err == nil; i++ {
				v[i], err = normalizeValue(v[i], model.Elem(), path+"["+strconv.Itoa(i)+"]", isNew)
			}
			return v, err
		}
	default:
		if converted, isValid := normalizeScalar(value, model); isValid {
			return converted, nil
		}
		if enums[model] != nil {
			return nil, newInvalidValue(path)
		}
	}
	return nil, newBadRequest("BadRequest", "Error converting the value to type '%s'. Path '%s'.", model.Name(),
		path).withTarget(path)
}

func normalizeMembers(o Object, model reflect.Type, path string, isNew func(string) bool) error {
	for _, name := range listSortedKeys(o) {
		memberPath := strings.TrimPrefix(path+"."+name, ".")
		m := member{name: name}
		known := true
		if model.Kind() == reflect.Map {
			m.model = model.Elem()
		} else {
			m, known = getMembers(model)[toKey(name)]
		}
		if !known {
			if isNew(name) {
				continue
			}
			return newBadRequest("BadRequest", "Could not find member '%s' on object of type '%s'. Path '%s'.", name,
				model.Name(), memberPath).withTarget(memberPath)
		}
		value, err := normalizeValue(o[name], m.model, memberPath, isNew)
		if err != nil {
			return err
		}
		delete(o, name)
		o[m.name] = value
	}
	return nil
}

func normalizeScalar(value any, model reflect.Type) (any, bool) {
	formatted, isString := value.(string)
	if !isString {
		encoded, _ := json.Marshal(value) // a decoded scalar always encodes
		formatted = string(encoded)
	}
	switch model.Kind() {
	case reflect.String:
		for _, choice := range enums[model] {
			if normalizeRegion(choice) == normalizeRegion(formatted) {
				return choice, true
			}
		}
		return formatted, enums[model] == nil
	case reflect.Bool:
		return toKey(formatted) == "true", toKey(formatted) == "true" || toKey(formatted) == "false"
	case reflect.Int32, reflect.Int64, reflect.Float32, reflect.Float64:
		parsed, err := strconv.ParseFloat(formatted, 64)
		fractional := model.Kind() == reflect.Float32 || model.Kind() == reflect.Float64
		return parsed, err == nil && math.Abs(parsed) < math.MaxInt64 && (fractional || parsed == math.Trunc(parsed))
	}
	return nil, false
}
