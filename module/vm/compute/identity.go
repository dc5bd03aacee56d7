package compute

import (
	"maps"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/module/vm/scope"
)

const userIdentitiesPath = "identity.userAssignedIdentities"

var identityType = option.Option{
	Name: "type", Required: true, Path: "identity.type", ServerDefault: "None",
	Choices: []string{"SystemAssigned", "UserAssigned", "SystemAssigned, UserAssigned", "None"},
	CompareValues: func(desired, current any) bool {
		return strings.EqualFold(strings.ReplaceAll(arm.FormatScalar(desired), " ", ""),
			strings.ReplaceAll(arm.FormatScalar(current), " ", ""))
	},
	EncodeValue: encodeNone,
	Help:        "The kinds of identity that the VM has. An omitted kind is removed.",
}

var userIdentities = option.Option{
	Name: "id", Type: args.List, ReferenceType: arm.Identity, Path: userIdentitiesPath, CustomPlanner: true,
	Help: "The identities.",
}

var identityOption = option.Option{Name: "vm_identity", Type: args.Dict, Help: "The VM's managed identities.",
	Suboptions: []option.Option{
		identityType,
		{Name: "user_assigned_identities", Type: args.Dict, Help: "The user-assigned identities.",
			Suboptions: []option.Option{
				userIdentities,
				{Name: "append", Type: args.Bool, Default: true,
					Help: "Whether identities that the task does not list are kept."},
			}},
	}}

// planUserIdentities adds one edit for each changed identity: in a PATCH, {} adds one and null removes it.
func planUserIdentities(p *scope.Planner) {
	const prefix = "vm_identity.user_assigned_identities."
	given := p.Values.GetDict("vm_identity")
	assigned := given.GetDict("user_assigned_identities")
	setting, _ := userIdentities.BuildSetting(assigned, prefix, nil, p.GetScope(p.ID))
	listed := arm.ToStrings(setting.Desired)
	if !strings.Contains(given.GetString("type"), "UserAssigned") {
		if len(listed) > 0 {
			p.Builder.AddWarning("%sid is not used: vm_identity.type is %s.", prefix, given.GetString("type"))
		}
		return
	}
	before := slices.Sorted(maps.Keys(arm.GetObject(p.VM, userIdentitiesPath)))
	var after []string
	addChange := func(verb, id string, value any) {
		// Azure requires the type together with the identities, even if it is unchanged.
		p.Builder.EnsureWriteStep(p.ID).SetField(arm.ParsePath(identityType.Path), given.GetString("type"))
		path := arm.ParsePath(userIdentitiesPath).Key(id)
		p.Builder.AddChange(p.ID, plan.Change{Path: path, Value: value, Option: prefix + "id",
			Description: verb + " identity " + arm.GetLastSegment(id)})
	}
	for _, id := range before {
		if assigned["append"] != false || arm.ContainsFold(listed, id) {
			after = append(after, id)
		} else {
			addChange("remove", id, nil)
		}
	}
	for _, id := range listed {
		if !arm.ContainsFold(after, id) {
			after = append(after, id)
			p.ValidateReference(prefix+"id", arm.ParseIDOrZero(id))
			addChange("add", id, arm.Doc{})
		}
	}
	if len(after) == 0 {
		p.Builder.AddError("vm_identity.type is %s, which needs at least one identity in %sid.",
			given.GetString("type"), prefix)
	}
	p.Builder.AddDiff(prefix+"id", arm.ToArray(before), arm.ToArray(after))
}
