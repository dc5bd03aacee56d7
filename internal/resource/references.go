package resource

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
)

// ReportMissingDependency reports that something that the task needs does not exist. If the task's
// own resource is missing too, check mode assumes that an earlier task of the play creates it.
func (p *Planner) ReportMissingDependency(format string, values ...any) {
	if p.CheckMode && p.Reader.IsMissing(p.ID) {
		p.Builder.AddAssumption(format, values...)
	} else {
		p.Builder.AddMissingDependency(format, values...)
	}
}

// ValidateReference returns the resource id, which the option name refers to. One that is
// missing or in another region is reported; one that may not be read is left to Azure.
func (p *Planner) ValidateReference(name string, id arm.ID) arm.Doc {
	if p.Builder.IsCreating(id) {
		return nil
	}
	info := id.GetTypeInfo()
	if info.AcceptsLatest && strings.EqualFold(arm.GetLastSegment(id.Name), "latest") {
		id = id.Parent()
	}
	var doc arm.Doc
	parent, isMissing := p.Reader.GetResource(id.Parent()), p.Reader.IsMissing(id.Parent())
	if info.ParentListPath != "" {
		items := arm.GetArray(parent, info.ParentListPath)
		isMissing = isMissing ||
			items != nil && (arm.Path{}).Item("name", arm.GetLastSegment(id.Name)).Get(items) == nil
	} else {
		doc, isMissing = p.Reader.GetResource(id), p.Reader.IsMissing(id)
	}
	if isMissing {
		p.ReportMissingDependency(
			"%s: %s was not found in resource group %s. %s",
			name,
			id.FormatLabel(),
			id.Group,
			p.getNotFoundHint(id),
		)
	}
	if p.Location == "" && p.ID.Parent() != p.ID {
		// A child without a location is in its parent's, which is read only when a reference changes.
		p.Location = arm.NormalizeLocation(arm.GetString(p.Reader.GetResource(p.ID.Parent()), "location"))
	}
	location := arm.NormalizeLocation(arm.GetString(parent, "location"))
	if !info.IsGlobal && location != "" && p.Location != "" && location != p.Location {
		p.Builder.AddError("%s: %s is in %s, but the %s is in %s. Name one in the %[4]s's region.",
			name, id.FormatLabel(), location, p.ID.GetDisplayType(), p.Location)
	}
	return doc
}

// getNotFoundHint returns the remedy for the missing resource id. It suggests an ID only if the task gave none.
func (p *Planner) getNotFoundHint(id arm.ID) string {
	if !strings.EqualFold(id.Group, p.ID.Group) || containsID(p.Values, id) {
		return "Create it first, or correct the task."
	}
	_, hint, _ := arm.Lookup(p.NotFoundHints, id.Type)
	return cmp.Or(hint, "Create it first, or give its ID if it is in another group.")
}

// RequireArrayField reports whether id has the array at path, which Azure always sends. A response
// without it is an error: taken for empty and written back, the array would lose all its items.
func (p *Planner) RequireArrayField(id arm.ID, path string) bool {
	if doc := p.Reader.GetResource(id); doc != nil && arm.GetArray(doc, path) == nil {
		p.Builder.AddError(
			"Azure's response for %s lacks %s, so that cannot be compared or changed safely. Run the task again.",
			id.FormatLabel(),
			path,
		)
		return false
	}
	return true
}

// containsID reports whether value, a task or a part of one, holds id or the ID of one of its children.
func containsID(value any, id arm.ID) bool {
	switch value := value.(type) {
	case args.Values:
		return containsID(slices.Collect(maps.Values(value)), id)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return containsID(item, id) })
	}
	given := arm.ParseIDOrZero(strings.TrimSpace(arm.FormatScalar(value)))
	return given.Equal(id) || given.Parent().Equal(id)
}
