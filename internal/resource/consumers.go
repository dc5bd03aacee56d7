package resource

import (
	"fmt"
	"strings"

	"azure_rm_vm/internal/arm"
)

// ListOwners returns the resources that references, an array, points to or into: for a child, its parent.
func ListOwners(references any) []arm.ID {
	var owners []arm.ID
	for _, id := range arm.ListReferenceIDs(references) {
		owners = append(owners, arm.ParseIDOrZero(id).Parent())
	}
	return owners
}

// FormatLabels returns the labels of the first ten distinct ids, and the number of the others.
func FormatLabels(ids []arm.ID) string {
	const limit = 10
	var labels []string
	isListed := map[string]bool{}
	for _, id := range ids {
		if !isListed[id.Key()] {
			isListed[id.Key()] = true
			labels = append(labels, id.FormatLabel())
		}
	}
	if len(labels) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(labels[:limit], ", "), len(labels)-limit)
	}
	return strings.Join(labels, ", ")
}

// ReportConsumers reports that consumers, if there are any, use subject and so block what optionName asks for.
func (p *Planner) ReportConsumers(optionName, subject string, consumers []arm.ID) {
	switch message := "%s: %s is in use by %s. Detach or delete that first."; {
	case len(consumers) == 0:
	case p.CheckMode:
		p.Builder.AddWarning(message+" Check mode assumes that an earlier task does.", optionName, subject,
			FormatLabels(consumers))
	default:
		// A response can list a consumer that the previous task has just deleted.
		p.Builder.AddMissingDependency(message, optionName, subject, FormatLabels(consumers))
	}
}
