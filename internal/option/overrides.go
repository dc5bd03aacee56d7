package option

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
)

// OverridesName is the option that holds raw ARM JSON.
const OverridesName = "arm_overrides"

// OverrideRules are the limits of arm_overrides for one resource type in one module.
type OverrideRules struct {
	// ListKeys maps an array's key to the key of its items. Such an array merges
	// item by item, because replacing it would remove the items that are not listed.
	ListKeys map[string]string
	// ReadOnlyPaths are the properties that Azure sets. Array items are left out of a path.
	ReadOnlyPaths []string
	// ReservedPaths maps each path that only an option may set to that option.
	ReservedPaths map[string]string
}

var (
	commonReservedPaths = map[string]string{
		"id": "name", "name": "name", "type": "name", "etag": "name", "location": "location", "tags": "tags",
	}
	commonReadOnlyPaths = []string{"systemData", "properties.provisioningState", "properties.resourceGuid"}
)

// NewOption declares arm_overrides for a resource that messages call displayType.
func (r OverrideRules) NewOption(displayType string) Option {
	help := []string{
		"ARM JSON merged over the " + displayType + "'s body, for a property that has no option.",
		"It is compared, diffed and guarded like any option; `null` removes a property.",
	}
	for _, list := range slices.Sorted(maps.Keys(r.ListKeys)) {
		help = append(help, fmt.Sprintf("`%s` merges by `%s`.", list, r.ListKeys[list]))
	}
	return Option{
		Name: OverridesName,
		Type: args.Dict,
		Help: strings.Join(help, " ") +
			" Any other array is replaced. An override that contradicts an option is an error.",
		EncodeValue: func(value any, scope Scope) (any, error) {
			overrides, _ := value.(arm.Doc)
			_, err := r.BuildSettings("", overrides, nil, scope)
			return value, err
		},
	}
}

// BuildSettings splits overrides into one setting for each value. A value at the
// path of one of options is compared and guarded as that option is.
func (r OverrideRules) BuildSettings(name string, overrides arm.Doc, options []Option, scope Scope) ([]Setting, error) {
	declared := listDeclaredPaths(options, nil, scope)
	var settings []Setting
	err := r.visitLeaves(nil, overrides, func(path arm.Path, value any) error {
		if len(settings) == defaultMaxItems {
			return fmt.Errorf("it has more values than the limit of %d", defaultMaxItems)
		}
		keys := slices.DeleteFunc(
			slices.Clone(path),
			func(segment arm.Segment) bool { return segment.MatchValue != nil },
		)
		if err := r.validateLeaf(path, keys, value); err != nil {
			return err
		}
		setting := Setting{Name: name + "." + path.String(), Path: path, Desired: value, Option: &Option{
			CompareValues: arm.MatchesExact,
			FormatValue:   OverrideSecrets.Redact,
			Secret:        OverrideSecrets.MatchesPath(path),
		}}
		for _, other := range declared {
			if !keys.Overlaps(other.Path) {
				continue
			}
			setting.Mutability = max(setting.Mutability, other.Mutability)
			setting.Disruption = max(setting.Disruption, other.Disruption)
			if len(keys) == len(other.Path) {
				setting.Option.CompareValues, setting.Option.ServerDefault = other.Option.CompareValues, other.Option.ServerDefault
			}
		}
		settings = append(settings, setting)
		return nil
	})
	return settings, err
}

// validateLeaf returns an error if value may not be set at path. keys is path without its array items.
func (r OverrideRules) validateLeaf(path, keys arm.Path, value any) (err error) {
	for _, reserved := range []map[string]string{commonReservedPaths, r.ReservedPaths} {
		for _, reservedPath := range slices.Sorted(maps.Keys(reserved)) {
			if keys.Overlaps(arm.ParsePath(reservedPath)) {
				return fmt.Errorf("%s cannot be overridden: use the option %s", path, reserved[reservedPath])
			}
		}
	}
	for _, dotted := range slices.Concat(commonReadOnlyPaths, r.ReadOnlyPaths) {
		if readOnly := arm.ParsePath(dotted); len(keys) >= len(readOnly) && keys.Overlaps(readOnly) {
			return fmt.Errorf("%s is read-only in Azure: remove it", path)
		}
	}
	// The IDs in an override meet the rules for any other ID, because some are read.
	arm.VisitStrings(value, func(text string) {
		if id := arm.ParseIDOrZero(text); err == nil && !id.IsZero() && id.Validate() != nil {
			err = fmt.Errorf("%s: %w", path, id.Validate())
		}
	})
	return err
}

// listDeclaredPaths returns a setting without a value for each option that stands
// for one ARM value. The paths hold keys only, and no array items.
func listDeclaredPaths(options []Option, root arm.Path, scope Scope) []Setting {
	var settings []Setting
	for index := range options {
		o := &options[index]
		switch setting := o.NewSetting("", root, nil, scope); {
		case o.Path == "":
			settings = append(settings, listDeclaredPaths(o.Suboptions, root, scope)...)
		case o.CustomPlanner && o.Elements == args.Dict:
			settings = append(settings, listDeclaredPaths(o.Suboptions, setting.Path, scope)...)
		default:
			settings = append(settings, setting)
		}
	}
	return settings
}

func (r OverrideRules) visitLeaves(path arm.Path, value any, visit func(arm.Path, any) error) error {
	if doc, isObject := value.(arm.Doc); isObject && (len(doc) > 0 || path == nil) {
		return r.visitMembers(path, doc, visit)
	}
	_, itemKey, isKeyed := arm.Lookup(r.ListKeys, path[len(path)-1].Key)
	if !isKeyed {
		return visit(path, value)
	}
	items, isArray := value.([]any)
	if !isArray {
		return fmt.Errorf("%s must be a list of items, each with its %s", path, itemKey)
	}
	for _, item := range items {
		doc, _ := arm.Clone(item).(arm.Doc)
		actualKey, keyValue, _ := arm.Lookup(doc, itemKey)
		if arm.FormatScalar(keyValue) == "" {
			return fmt.Errorf("each item of %s needs its %s", path, itemKey)
		}
		delete(doc, actualKey)
		if err := r.visitMembers(path.Item(itemKey, keyValue), doc, visit); err != nil {
			return err
		}
	}
	return nil
}

func (r OverrideRules) visitMembers(path arm.Path, doc arm.Doc, visit func(arm.Path, any) error) error {
	for _, key := range slices.Sorted(maps.Keys(doc)) {
		if err := r.visitLeaves(path.Key(key), doc[key], visit); err != nil {
			return err
		}
	}
	return nil
}

// OverrideSecrets recognizes the secret properties in overrides, also under a misspelled key.
var OverrideSecrets = arm.SecretMatcher(func(parentKey, key string) bool {
	normalized := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(key))
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(normalized, suffix) }
	_, isMisspelling := args.FindClosestName(append([]string{"password"}, arm.SecretKeys...), normalized)
	return arm.IsSecretKey(parentKey, key) || !strings.EqualFold(parentKey, "tags") && (isMisspelling ||
		slices.ContainsFunc([]string{"password", "passwd", "pwd", "adminpass", "passphrase", "customdata", "userdata"}, hasSuffix))
})
