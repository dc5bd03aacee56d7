package resource

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
)

// Azure's limits on tags.
const (
	MaxTags           = 50
	maxTagNameLength  = 512
	maxTagValueLength = 256
)

// The reserved tags are stored on users' resources, so every later release must read them;
// docs/deleting.md gives their format. Azure reserves the names that start with "azure".
const (
	OwnerTag        = "ansible_vm_owner"
	DeletionTag     = "ansible_vm_delete"
	PowerRestoreTag = "ansible_vm_power"
	ScheduleTag     = "ansible_vm_schedule"
	ProofTag        = "ansible_vm_proof"
	NICOwnerTag     = "ansible_vm_nic"
)

var reservedTags = []string{OwnerTag, DeletionTag, PowerRestoreTag, ScheduleTag, ProofTag, NICOwnerTag}

// IsReservedTag reports whether name is a tag in which the modules store their own state.
func IsReservedTag(name string) bool { return arm.ContainsFold(reservedTags, name) }

// isPreservedTag reports whether name is a reserved tag or one of the Python module's _own_*_ tags.
func isPreservedTag(name string) bool {
	return IsReservedTag(name) || strings.HasPrefix(strings.ToLower(name), "_own_") && strings.HasSuffix(name, "_")
}

// GetUserTags returns the tags of doc without the reserved ones. It never returns nil.
func GetUserTags(doc arm.Doc) arm.Doc {
	tags := arm.Doc{}
	for name, value := range arm.GetObject(doc, "tags") {
		if !IsReservedTag(name) {
			tags[name] = value
		}
	}
	return tags
}

// NewTagsOption declares an option that holds tags.
func NewTagsOption(help string) option.Option {
	return option.Option{
		Name: "tags",
		Type: args.Dict,
		Help: help,
		EncodeValue: func(value any, _ option.Scope) (any, error) {
			tags, _ := value.(map[string]any)
			return value, validateTags(tags)
		},
	}
}

// NewTagOptions declares tags and append_tags for a resource that messages call displayType.
func NewTagOptions(displayType string) []option.Option {
	return []option.Option{
		NewTagsOption("The " + displayType + "'s tags. Names compare without case and values with case; " +
			"numbers and booleans become strings."),
		{
			Name: "append_tags", Type: args.Bool, Default: true,
			Help: "Whether the tags that `tags` does not list are kept. " +
				"The reserved tags of these modules and of the Python module always are.",
		},
	}
}

// MergeTags returns the tags of all layers as strings. A later layer wins, whatever the letter case of a name.
func MergeTags(layers ...map[string]any) map[string]any {
	tags := map[string]any{}
	for _, layer := range layers {
		for name, value := range layer {
			actualName, _, _ := arm.Lookup(tags, name)
			tags[actualName], _ = args.FormatScalar(value)
		}
	}
	return tags
}

func validateTags(tags map[string]any) error {
	if len(tags) > MaxTags {
		return fmt.Errorf("%d tags are too many: Azure allows %d on a resource", len(tags), MaxTags)
	}
	names := slices.Sorted(maps.Keys(tags))
	for index, name := range names {
		value, isScalar := args.FormatScalar(tags[name])
		switch {
		case !isValidTagName(name):
			return fmt.Errorf(
				`%q is not a valid tag name: use 1 to %d characters, and none of < > %% & \ ? /`,
				name,
				maxTagNameLength,
			)
		case IsReservedTag(name):
			return fmt.Errorf("%q is a reserved tag: use another name", name)
		case arm.ContainsFold(names[:index], name):
			return fmt.Errorf(
				"%q is given twice, in different letter case, which Azure treats as one tag: keep one",
				name,
			)
		case tags[name] == nil:
			return fmt.Errorf(`the value of %q is null, as from a variable without a value: give it one, `+
				`use "" for an empty tag, or use default(omit, true) to leave it out`, name)
		case !isScalar:
			return fmt.Errorf(
				"the value of %q is a list or dictionary, but a tag holds a string: pass it through to_json or join",
				name,
			)
		case utf8.RuneCountInString(value) > maxTagValueLength:
			return fmt.Errorf("the value of %q is longer than Azure's limit of %d characters", name, maxTagValueLength)
		}
	}
	return nil
}

func isValidTagName(name string) bool {
	// Names such as Azure's own hidden-link:/subscriptions/... may hold any character.
	lower := strings.ToLower(name)
	isLink := strings.HasPrefix(lower, "hidden") || strings.HasPrefix(lower, "link")
	return strings.TrimSpace(name) != "" && utf8.RuneCountInString(name) <= maxTagNameLength &&
		(isLink || !strings.ContainsAny(name, `<>%&\?/`)) && !strings.ContainsFunc(name, unicode.IsControl)
}

// A TagSpec is the desired state of a resource's tags.
type TagSpec struct {
	// Desired holds the tags to set, as strings.
	Desired map[string]any
	// Removed lists the tags to remove, unless Desired has them.
	Removed []string
}

// ParseTagSpec returns what the options tags and append_tags in values ask of the resource current.
func ParseTagSpec(values args.Values, current arm.Doc) TagSpec {
	spec := TagSpec{Desired: MergeTags(values.GetMap("tags"))}
	if !values.Has("tags") || values["append_tags"] != false {
		return spec
	}
	for name := range arm.GetObject(current, "tags") {
		if _, _, isListed := arm.Lookup(spec.Desired, name); !isListed && !isPreservedTag(name) {
			spec.Removed = append(spec.Removed, name)
		}
	}
	slices.Sort(spec.Removed)
	return spec
}

// ReconcileTags plans the tags of id. It returns the step, if they need one of
// their own, and the tags that exceed Azure's limit, which the caller reports.
func (p *Planner) ReconcileTags(id arm.ID, spec TagSpec) (step *plan.Step, excessTags []string) {
	if len(spec.Desired)+len(spec.Removed) == 0 {
		return nil, nil
	}
	current := arm.GetObject(p.GetPlannedResource(id), "tags")
	var changes []plan.Change
	before, after, remainingCapacity := arm.Doc{}, arm.Doc{}, MaxTags-len(current)
	for _, name := range spec.Removed {
		_, _, isDesired := arm.Lookup(spec.Desired, name)
		if actualName, value, exists := arm.Lookup(current, name); exists && !isDesired {
			changes = append(changes, plan.Change{Path: arm.NewTagPath(actualName), Option: actualName, Before: value})
			before[actualName] = value
			remainingCapacity++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Desired)) {
		actualName, value, exists := arm.Lookup(current, name)
		switch {
		case exists:
			before[actualName] = value
		case remainingCapacity <= 0:
			excessTags = append(excessTags, name)
			continue
		default:
			remainingCapacity--
		}
		desired := spec.Desired[name]
		after[actualName] = desired
		if !exists || arm.FormatScalar(value) != desired {
			changes = append(changes, plan.Change{
				Path: arm.NewTagPath(actualName), Value: desired, Option: actualName, Before: value, After: desired,
			})
		}
	}
	return p.addTagChanges(id, changes, before, after), excessTags
}

func (p *Planner) addTagChanges(id arm.ID, changes []plan.Change, before, after arm.Doc) *plan.Step {
	creation, isShown := p.Builder.FindStep(plan.Create, id), id == p.ID && len(before)+len(after) > 0
	switch {
	case isShown && creation != nil:
		p.Builder.AddDiff("tags", nil, after)
	case isShown:
		p.Builder.AddDiff("tags", before, after)
	case len(changes) > 0 && creation == nil:
		p.Builder.AddDiff("tags of "+id.FormatLabel(), before, after)
	}
	switch {
	case creation != nil:
		creation.Changes = append(creation.Changes, changes...)
	case len(changes) > 0:
		return p.Builder.AddStep(plan.Step{Action: plan.Tag, Target: id.String(), Changes: changes})
	}
	return nil
}

// RequireTags is ReconcileTags for a resource on which tags that exceed Azure's limit are an error.
func (p *Planner) RequireTags(id arm.ID, spec TagSpec) *plan.Step {
	step, excessTags := p.ReconcileTags(id, spec)
	if len(excessTags) > 0 {
		p.Builder.AddError(
			"tags: on the %s, %s would exceed Azure's tag limit of %d, which includes the reserved tags. "+
				"Remove some, as with append_tags: false.",
			id.GetDisplayType(),
			strings.Join(excessTags, ", "),
			MaxTags,
		)
	}
	return step
}
