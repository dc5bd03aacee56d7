package guest

import (
	"fmt"
	"strings"
	"time"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/module/vm/scope"
)

const (
	scheduleName     = "auto_shutdown"
	notificationPath = "properties.notificationSettings"

	purposeScheduleTag plan.Purpose = "schedule tag"
)

var scheduleKind = &resource.Kind{Type: arm.Schedule}

func newScheduleOption() option.Option {
	return option.Option{
		Name: scheduleName, Type: args.Dict, CustomPlanner: true,
		Help: "The daily shutdown, as in the portal. The schedule is deleted with the VM.",
		Suboptions: []option.Option{
			{
				Name: "time", Path: "properties.dailyRecurrence.time", RejectNumber: true, EncodeValue: encodeTime,
				Help: "The time of day in quotes, such as `\"19:30\"` or `\"1930\"`. Required at creation.",
			},
			{
				Name: "time_zone", Path: "properties.timeZoneId", Default: "UTC", EncodeValue: encodeTimeZone,
				Help: "The Windows name of the time zone, such as `W. Europe Standard Time`.",
			},
			{
				Name:        "notification_email",
				Path:        notificationPath + ".emailRecipient",
				KeepEmpty:   true,
				EncodeValue: encodeEmail,
				Help:        "The address that is notified 30 minutes before; separate several with `;`. `\"\"` removes it.",
			},
			{
				Name: "state", Choices: []string{"present", "absent"}, Default: "present",
				Help: "Whether the schedule is to exist and be enabled.",
			},
		},
	}
}

// encodeTime returns a time of day as HHMM.
func encodeTime(value any, _ option.Scope) (any, error) {
	text := strings.TrimSpace(arm.FormatScalar(value))
	for _, layout := range []string{"15:04", "1504"} {
		// The second layout would read 130 as 13:0.
		if parsed, err := time.Parse(layout, text); err == nil && len(text) >= 4 {
			return parsed.Format("1504"), nil
		}
	}
	return nil, fmt.Errorf(`%q is not a time of day: use "HH:MM" or "HHMM" in quotes, from "00:00" to "23:59"`, text)
}

func encodeTimeZone(value any, _ option.Scope) (any, error) {
	zone := strings.TrimSpace(arm.FormatScalar(value))
	switch upper := strings.ToUpper(zone); {
	case strings.HasPrefix(upper, "UTC"):
		return upper, nil
	case strings.Contains(upper, " TIME"):
		return zone, nil
	}
	return nil, fmt.Errorf("%q is not a Windows time zone name: use one such as UTC, W. Europe Standard Time or "+
		"Pacific Standard Time", zone)
}

func encodeEmail(value any, _ option.Scope) (any, error) {
	text := strings.TrimSpace(arm.FormatScalar(value))
	if text == "" {
		return nil, nil
	}
	for address := range strings.SplitSeq(text, ";") {
		if strings.Count(address, "@") != 1 {
			return nil, fmt.Errorf(
				"%q is not an email address: use NAME@DOMAIN, and separate several with ';'",
				address,
			)
		}
	}
	return text, nil
}

// getScheduleID returns the only ID that Azure accepts for the schedule of vmID.
func getScheduleID(vmID arm.ID) arm.ID {
	return vmID.Sibling(arm.Schedule, "shutdown-computevm-"+vmID.Name)
}

// planSchedule plans auto_shutdown. The VM has the reserved tag whenever the schedule exists, so that a task that
// deletes the VM needs no request to find out.
func planSchedule(p *scope.Planner) {
	values, id := p.Values.GetDict(scheduleName), getScheduleID(p.ID)
	if !p.Values.Has(scheduleName) {
		return
	}
	hasTag := arm.GetTag(p.VM, resource.ScheduleTag) != ""
	tagStep := plan.Step{Action: plan.Tag, Target: p.ID.String(), Purpose: purposeScheduleTag}
	if values["state"] == "absent" {
		scheduleKind.PlanAbsent(p.Planner, id)
		if hasTag {
			tagStep.Summary = "remove " + resource.ScheduleTag + " from " + p.ID.FormatLabel()
			tagStep.RemoveTag(p.VM, resource.ScheduleTag)
			p.Builder.AddFinalStep(tagStep)
		}
		return
	}
	tagStep.Summary = "tag " + p.ID.FormatLabel() + " with " + resource.ScheduleTag
	tagStep.SetField(arm.NewTagPath(resource.ScheduleTag), scheduleName)
	switch {
	case hasTag:
	case countPlannedTags(p) >= resource.MaxTags:
		p.Builder.AddError("%s: the VM has reached Azure's limit of %d tags, and needs the tag %s. Remove one.",
			scheduleName, resource.MaxTags, resource.ScheduleTag)
	default:
		p.Builder.AddFinalStep(tagStep)
	}
	earlierSteps := p.Builder.ListSteps()
	planScheduleWrite(p, id, values)
	// A write that waits for nothing else cannot be delayed by a deallocation, and needs no second read.
	if !hasTag {
		p.Builder.FindWriteStep(id).AddDependencies(earlierSteps...)
	}
}

func countPlannedTags(p *scope.Planner) int {
	vm := p.GetPlannedResource(p.ID)
	if step := p.Builder.FindStep(plan.Tag, p.ID); step != nil {
		vm = step.ApplyEdits(vm)
	}
	return len(arm.GetObject(vm, "tags"))
}

func planScheduleWrite(p *scope.Planner, id arm.ID, values args.Values) {
	current := p.Reader.RequireResource(id)
	if current == nil && !values.Has("time") {
		p.Builder.AddError(
			"%s.time: missing. The VM has no schedule yet, so give a time such as \"19:30\".",
			scheduleName,
		)
		return
	}
	scheduleKind.PlanPresent(p.Planner, resource.Spec{
		ID: id, Options: newScheduleOption().Suboptions, Values: values, Prefix: scheduleName + ".",
	})
	reconcileStatus := func(name, path string, isEnabled bool) {
		status := option.Option{Name: name, Path: path, ServerDefault: "Disabled"}
		desired := map[bool]string{true: "Enabled", false: "Disabled"}[isEnabled]
		p.ReconcileSettings(id, status.NewSetting(scheduleName+".", nil, desired, p.GetScope(id)))
	}
	reconcileStatus("status", "properties.status", true)
	if values.Has("notification_email") {
		hasEmail := strings.TrimSpace(values.GetString("notification_email")) != ""
		hasActiveWebhook := arm.GetString(current, notificationPath+".webhookUrl") != "" &&
			arm.MatchesString(current, notificationPath+".status", "Enabled")
		reconcileStatus("notification_status", notificationPath+".status", hasEmail || hasActiveWebhook)
	}
	if creation := p.Builder.FindStep(plan.Create, id); creation != nil {
		creation.SetField(arm.ParsePath("properties.taskType"), "ComputeVmShutdownTask")
		creation.SetField(arm.ParsePath("properties.targetResourceId"), p.ID.String())
		creation.SetField(arm.ParsePath(notificationPath+".timeInMinutes"), 30)
		if p.Values["propagate_tags"] != false {
			p.ReconcileTags(id, resource.TagSpec{Desired: resource.MergeTags(p.Values.GetMap("tags"))})
		}
	}
}

// PlanAbsent plans the deletion of the VM's schedule. Call it before the VM's deletion is added, which then waits for
// it, so that an interrupted task finds the tag again.
func PlanAbsent(p *scope.Planner) {
	if arm.GetTag(p.VM, resource.ScheduleTag) == "" && !p.Values.Has(scheduleName) {
		return
	}
	id := getScheduleID(p.ID)
	if p.Reader.GetStatus(id) == cache.Forbidden {
		p.Builder.AddWarning("The %s is retained: read access denied. Delete it separately.", id.FormatLabel())
		return
	}
	scheduleKind.PlanAbsent(p.Planner, id)
}
