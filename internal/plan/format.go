package plan

import (
	"encoding/json"
	"fmt"
	"strings"

	"azure_rm_vm/internal/arm"
)

// withSummary returns a copy of the step that has a Summary.
func (s *Step) withSummary() Step {
	step := *s
	if step.Summary == "" {
		step.Summary = string(s.Action) + " " + arm.ParseIDOrZero(s.Target).FormatLabel() + s.formatChanges() + s.Note
	}
	return step
}

func (s *Step) formatChanges() string {
	if s.Action == Create {
		return ""
	}
	var details []string
	for _, change := range s.Changes {
		switch {
		case change.Option == "" || change.Resent:
		case change.Description != "":
			details = append(details, change.Description)
		case change.After == nil:
			details = append(details, "remove "+change.Option)
		case change.Before == nil:
			details = append(details, "set "+change.Option+" to "+FormatValue(change.After))
		default:
			details = append(details, change.Option+" "+FormatValue(change.Before)+" -> "+FormatValue(change.After))
		}
	}
	switch {
	case len(details) > 0:
		return ": " + strings.Join(details, ", ")
	case s.Action == Update:
		return ": send its settings again, because its last operation failed"
	}
	return ""
}

func (d Drift) formatDifference() string {
	desired, actual := FormatValue(d.Desired), FormatValue(d.Actual)
	if desired == actual {
		desired, actual = fmt.Sprint(d.Desired), fmt.Sprint(d.Actual)
	}
	return fmt.Sprintf("%s: current value %s differs from desired value %s", d.Option, actual, desired)
}

// FormatValue returns value for one line of text, with resources by their names.
func FormatValue(value any) string {
	switch value := value.(type) {
	case nil:
		return "unset"
	case string:
		if arm.IsID(value) {
			return arm.GetLastSegment(value)
		}
		if value == "" || strings.ContainsAny(value, "\r\n") {
			return fmt.Sprintf("%q", value)
		}
		return value
	case []any:
		items := make([]string, len(value))
		for index, item := range value {
			items[index] = FormatValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return "(" + err.Error() + ")"
	}
	return string(encoded)
}
