package armsim

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"
	"uuid"
)

const (
	typeSchedule       = "Microsoft.DevTestLab/schedules"
	scheduleNamePrefix = "shutdown-computevm-"
)

// ScheduleID returns the ID of a VM's auto-shutdown schedule in the default subscription.
func ScheduleID(group, vm string) string { return ID(group, typeSchedule, scheduleNamePrefix+vm) }

// newScheduleKind assumes the worst case where Azure's behaviour is not established: a schedule outlives its VM.
func newScheduleKind() *kind {
	return &kind{
		name: typeSchedule, newestVersion: "2018-09-15", writeStatus: http.StatusCreated, ignoresPreconditions: true,
		validateName: func(string) error { return nil }, prepare: prepareSchedule, render: renderSchedule,
	}
}

var scheduleTimePattern = regexp.MustCompile(`^([01]\d|2[0-3])[0-5]\d$`)

func prepareSchedule(w *write) error {
	properties := getObject(w.body, "properties")
	target, zone := getString(properties, "targetResourceId"), getString(properties, "timeZoneId")
	vm := w.server.findResource(target)
	switch {
	case !matchesString(properties, "taskType", "ComputeVmShutdownTask"):
		return newInvalidValue("taskType")
	case vm == nil || vm.runtime == nil || vm.getLocation() != w.getLocation():
		return newNotFound("ComputeVmNotFound", "The virtual machine '%s' was not found in location '%s'.", target,
			w.getLocation())
	case !strings.EqualFold(w.id.String(), vm.id.buildSiblingID(typeSchedule, scheduleNamePrefix+vm.id.getName())):
		return newBadRequest(
			"InvalidScheduleId",
			"The schedule must be named '%s%s'.",
			scheduleNamePrefix,
			vm.id.getName(),
		)
	case !scheduleTimePattern.MatchString(getString(properties, "dailyRecurrence.time")):
		return newInvalidValue("dailyRecurrence.time")
	case !strings.HasPrefix(zone, "UTC") && !strings.Contains(zone, " Time"):
		return newInvalidValue("timeZoneId")
	case matchesString(properties, "notificationSettings.status", "Enabled") &&
		!hasValue(properties, "notificationSettings.emailRecipient") &&
		!hasValue(properties, "notificationSettings.webhookUrl"):
		return newMissingParameter("notificationSettings.emailRecipient")
	}
	setDefaults(properties, Object{
		"status": "Disabled", "notificationSettings.status": "Disabled", "notificationSettings.timeInMinutes": 30,
	})
	properties["createdDate"] = cmp.Or(getString(w.current, "properties.createdDate"), formatTimestamp(time.Now()))
	properties["uniqueIdentifier"] = cmp.Or(getString(w.current, "properties.uniqueIdentifier"), uuid.New().String())
	return w.call.authorize(typeVM+"/write", target)
}

func renderSchedule(_ *Server, _ *call, r *resource, body Object) {
	body["type"] = toKey(typeSchedule)
	body["id"] = "/subscriptions/" + r.id.getSubscription() + "/resourcegroups/" + r.id.getGroup() +
		"/providers/" + toKey(typeSchedule) + "/" + r.id.getName()
}
