package resource

import (
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
)

// An ItemList is the desired state of an array whose items have names, such as a list of rules.
type ItemList struct {
	// Option is the list. Its Path is the array's, and its suboptions' paths start at an item.
	// An entry has the suboption name, and may have state: absent.
	Option  *option.Option
	Entries []args.Values
	// Prefix starts the option's name in messages.
	Prefix string
	// DisplayType is an item's name in messages, such as "rule".
	DisplayType string
	// Purge is true if the items that Entries does not list are removed.
	Purge bool
	// AdjustSettings, if set, returns the settings of one entry, given those from its
	// suboptions. Their paths start at the item. current is nil for a new item.
	AdjustSettings func(entry args.Values, current any, settings []option.Setting) []option.Setting
}

// NewItemNameOption declares the suboption name of an item that messages call displayType.
func NewItemNameOption(displayType string) option.Option {
	return option.Option{
		Name:     "name",
		Required: true,
		Help:     "The name of the " + displayType + ".",
		EncodeValue: option.ValidateString(
			func(name string) error { return arm.ValidateNetworkName(displayType, name) },
		),
	}
}

// NewItemStateOption declares the suboption state of an item that messages call displayType.
func NewItemStateOption(displayType string) option.Option {
	return option.Option{
		Name: "state", Choices: []string{"present", "absent"}, Default: "present", RejectEmpty: true,
		Help: "`absent` removes the " + displayType + ".",
	}
}

// ReconcileItems plans the array that list describes in target. Items match by name, without case.
// Defaults apply to new items only, so an omitted suboption leaves an existing item as it is.
func (p *Planner) ReconcileItems(target arm.ID, list ItemList) {
	if len(list.Entries) == 0 && !list.Purge || !p.RequireArrayField(target, list.Option.Path) {
		return
	}
	doc := p.Reader.RequireResource(target)
	currentItems := arm.GetArray(doc, list.Option.Path)
	itemsByName := make(map[string]any, len(currentItems))
	for _, item := range currentItems {
		itemsByName[strings.ToLower(arm.GetString(item, "name"))] = item
	}
	listed := map[string]bool{}
	for _, entry := range list.Entries {
		name := entry.GetString("name")
		key := strings.ToLower(name)
		switch current := itemsByName[key]; {
		case listed[key]:
			p.Builder.AddError(
				"%s%s: the name %s is listed twice. Keep one entry.",
				list.Prefix,
				list.Option.Name,
				name,
			)
		case entry.GetString("state") != "absent":
			p.reconcileItem(target, doc, list, entry, current)
		case current != nil:
			p.removeItem(target, list, name)
		}
		listed[key] = true
	}
	for _, item := range currentItems {
		if name := arm.GetString(item, "name"); list.Purge && name != "" && !listed[strings.ToLower(name)] {
			p.removeItem(target, list, name)
		}
	}
}

func (list ItemList) locateItem(name string) (label string, path arm.Path) {
	return list.Prefix + list.Option.Name + "[" + name + "]", arm.ParsePath(list.Option.Path).Item("name", name)
}

func (p *Planner) removeItem(target arm.ID, list ItemList, name string) {
	label, path := list.locateItem(name)
	p.Builder.AddChange(target, plan.Change{
		Path: path, Option: label, Before: "present", Description: "remove " + list.DisplayType + " " + name,
	})
}

func (p *Planner) reconcileItem(target arm.ID, doc arm.Doc, list ItemList, entry args.Values, current any) {
	name := entry.GetString("name")
	label, path := list.locateItem(name)
	scope := p.GetScope(target)
	scope.Creating = current == nil
	settings := option.BuildSettings(list.Option.Suboptions, entry, label+".", nil, scope)
	if list.AdjustSettings != nil {
		settings = list.AdjustSettings(entry, current, settings)
	}
	if current == nil {
		p.requireItemOptions(list, entry, label)
		item := arm.ApplyEdits(option.BuildBody(settings), []arm.Edit{{Path: arm.ParsePath("name"), Value: name}})
		p.Builder.AddChange(target, plan.Change{
			Path:        path,
			Value:       item,
			Option:      label,
			After:       "present",
			Description: "add " + list.DisplayType + " " + name,
		})
	}
	for _, setting := range settings {
		currentValue := setting.GetCurrentValue(current)
		setting.Path = slices.Concat(path, setting.Path)
		p.RegisterManagedPath(target, setting)
		if current != nil {
			p.reconcileSetting(target, doc, setting, currentValue)
		} else {
			p.Builder.AddDiff(setting.Name, nil, setting.FormatValue(setting.Desired))
			p.validateReferences(target, setting)
		}
	}
}

func (p *Planner) requireItemOptions(list ItemList, entry args.Values, label string) {
	if missing := listMissingOptions(list.Option.Suboptions, entry); len(missing) > 0 {
		p.ReportMissingDependency("%s: there is no such %s. Creating it would need: %s.",
			label, list.DisplayType, strings.Join(missing, ", "))
	}
}

// listMissingOptions returns the options that creation needs and that values omits.
func listMissingOptions(options []option.Option, values args.Values) []string {
	var missing []string
	for index := range options {
		if o := &options[index]; o.RequiredOnCreate && !values.Has(o.Name) {
			missing = append(missing, o.Name)
		}
	}
	return missing
}
