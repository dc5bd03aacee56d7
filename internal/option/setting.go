package option

import (
	"cmp"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
)

// Scope is the context in which an option's value is interpreted.
type Scope struct {
	// BaseID is the task's resource. Names resolve in its group.
	BaseID arm.ID
	// Task is the whole task, for options that depend on others.
	Task args.Values
	// Variables are the module's facts about the resource, for paths and skip reasons.
	Variables map[string]string
	// Creating is true if defaults apply.
	Creating bool
}

// ResolveDictionary returns the ID that values holds under idKey, or under nameKey and groupKey.
func (s Scope) ResolveDictionary(
	resourceType string,
	values args.Values,
	idKey, nameKey, groupKey string,
) (any, error) {
	nameOrID := cmp.Or(values.GetString(idKey), values.GetString(nameKey))
	if nameOrID == "" {
		return nil, ErrUnset
	}
	id, err := s.BaseID.WithGroup(values.GetString(groupKey)).Resolve(resourceType, nameOrID)
	return id.String(), err
}

// ExpandPath returns a declared path with its variable replaced.
func (s Scope) ExpandPath(declared string) arm.Path {
	if prefix, rest, found := strings.Cut(declared, "<"); found {
		name, suffix, _ := strings.Cut(rest, ">")
		declared = prefix + s.Variables[name] + suffix
	}
	return arm.ParsePath(declared)
}

// A Setting is one desired value in one ARM body.
type Setting struct {
	// Name is the option as the task writes it.
	Name string
	Path arm.Path
	// Desired is nil if the property must be absent.
	Desired    any
	Mutability Mutability
	Disruption Disruption
	Option     *Option
	// IsDefault is true if the value comes from a default, which arm_overrides may replace.
	IsDefault bool
	// SkipReason is why the setting does not apply to this resource.
	SkipReason string
}

// BuildSettings returns the settings for values, which Validate has accepted.
// Their names start with prefix and their paths with root.
func BuildSettings(options []Option, values args.Values, prefix string, root arm.Path, scope Scope) []Setting {
	var settings []Setting
	for index := range options {
		switch o := &options[index]; {
		case o.CustomPlanner:
		case o.Path == "":
			if nested := values.GetDict(o.Name); len(o.Suboptions) > 0 && (nested != nil || scope.Creating) {
				settings = append(settings, BuildSettings(o.Suboptions, nested, prefix+o.Name+".", root, scope)...)
			}
		default:
			if setting, applies := o.BuildSetting(values, prefix, root, scope); applies {
				settings = append(settings, setting)
			}
		}
	}
	return settings
}

// BuildSetting returns the option's setting, and whether values or a default call for one.
func (o *Option) BuildSetting(values args.Values, prefix string, root arm.Path, scope Scope) (Setting, bool) {
	value, given := values[o.Name]
	if !given && scope.Creating {
		value = o.Default
	}
	if value == nil {
		return Setting{}, false
	}
	// Validate has reported every error but ErrUnset.
	desired, err := o.encode(value, scope)
	setting := o.NewSetting(prefix, root, desired, scope)
	setting.IsDefault = !given
	if o.GetSkipReason != nil {
		setting.SkipReason = o.GetSkipReason(scope)
	}
	return setting, err == nil && (given || setting.SkipReason == "")
}

// NewSetting returns the option's setting for desired, an ARM value that the caller computed.
func (o *Option) NewSetting(prefix string, root arm.Path, desired any, scope Scope) Setting {
	return Setting{
		Name: prefix + o.Name, Path: slices.Concat(root, scope.ExpandPath(o.Path)), Desired: desired,
		Mutability: o.Mutability, Disruption: o.Disruption, Option: o,
	}
}

// GetCurrentValue returns the setting's value in doc, or the server's default.
func (s Setting) GetCurrentValue(doc any) any {
	if current := s.Path.Get(doc); current != nil || s.Desired == nil {
		return current
	}
	return s.Option.ServerDefault
}

// IsSatisfiedBy reports whether current is the desired value.
func (s Setting) IsSatisfiedBy(current any) bool {
	// Removing a property restores Azure's default, which a response may state explicitly.
	serverDefault := s.Option.ServerDefault
	if s.Desired == nil && (current == nil || serverDefault != nil && arm.MatchesFold(serverDefault, current)) {
		return true
	}
	if s.Option.CompareValues != nil {
		return s.Option.CompareValues(s.Desired, current)
	}
	return arm.MatchesFold(s.Desired, current)
}

// Hidden replaces a secret in a diff or message.
const Hidden = "(hidden)"

// FormatValue returns an ARM value of this setting as it may be shown.
func (s Setting) FormatValue(value any) any {
	switch {
	case value != nil && (s.Option.Secret || arm.SecretMatcher(arm.IsSecretKey).MatchesPath(s.Path)):
		return Hidden
	case s.Option.FormatValue != nil:
		return s.Option.FormatValue(value)
	case len(s.Path) == 0:
		return value
	}
	// A secret is also recognized by its parent's key.
	key := s.Path[len(s.Path)-1].Key
	return arm.Redact(arm.Doc{key: value}).(arm.Doc)[key]
}
