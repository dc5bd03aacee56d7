package guest

import (
	"fmt"
	"slices"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/extension"
	"azure_rm_vm/module/vm/scope"
)

const extensionsName = "extensions"

func newExtensionsOption() option.Option {
	return option.Option{
		Name:          extensionsName,
		Type:          args.List,
		Elements:      args.Dict,
		CustomPlanner: true,
		EncodeValue:   validateExtensions,
		Help: "The VM's extensions, applied in this order. Unlisted ones stay. A change needs a VM that is running or " +
			"that the task starts.",
		Suboptions: slices.Concat(
			[]option.Option{
				{Name: "name", Required: true, Help: "The extension's name."},
				{Name: "state", Choices: []string{"present", "absent"}, Default: "present",
					Help: "Whether it is to exist."},
			},
			extension.ListOptions(), resource.NewTagOptions("extension"),
			[]option.Option{extension.Kind.GetOverrideRules(extension.ReservedPaths).NewOption("extension")},
		),
	}
}

func getExtensionID(vmID arm.ID, entry args.Values) arm.ID {
	return vmID.Child(arm.Extension, strings.TrimSpace(entry.GetString("name")))
}

// validateExtensions returns an error for an invalid name, and for a name or handler that is listed twice.
func validateExtensions(value any, optionScope option.Scope) (any, error) {
	seen := map[string]bool{}
	for _, entry := range optionScope.Task.GetDicts(extensionsName) {
		id := getExtensionID(optionScope.BaseID, entry)
		if err := id.Validate(); err != nil {
			return nil, err
		}
		keys := []string{"the name " + arm.GetLastSegment(id.Name)}
		if handlerType := entry.GetString("virtual_machine_extension_type"); handlerType != "" &&
			entry["state"] != "absent" {
			keys = append(keys, "the type "+entry.GetString("publisher")+"."+handlerType)
		}
		for _, key := range keys {
			if seen[strings.ToLower(key)] {
				return nil, fmt.Errorf("%s is listed twice, and Azure allows it once on a VM. Keep one entry", key)
			}
			seen[strings.ToLower(key)] = true
		}
	}
	return value, nil
}

// planExtensions adds the steps for the listed extensions as a sequence, and reports whether there are any. The
// sequence follows the steps so far, or with isFirst precedes them, as they may deallocate the VM.
func planExtensions(p *scope.Planner, isFirst bool) bool {
	entries := p.Values.GetDicts(extensionsName)
	if len(entries) == 0 {
		return false
	}
	earlierSteps, options := p.Builder.ListSteps(), newExtensionsOption().Suboptions
	for _, entry := range entries {
		id := getExtensionID(p.ID, entry)
		prefix := extensionsName + "[" + arm.GetLastSegment(id.Name) + "]."
		planExtension(p, resource.Spec{ID: id, Options: options, Values: entry, Prefix: prefix})
	}
	steps := p.Builder.ListSteps()[len(earlierSteps):]
	if len(steps) == 0 {
		return false
	}
	for index, step := range steps[1:] {
		step.AddDependencies(steps[index])
	}
	for _, step := range earlierSteps {
		if isFirst {
			step.AddDependencies(steps[len(steps)-1])
		} else {
			steps[0].AddDependencies(step)
		}
	}
	return true
}

func planExtension(p *scope.Planner, spec resource.Spec) {
	if spec.Values["state"] == "absent" {
		extension.Kind.PlanAbsent(p.Planner, spec.ID)
		return
	}
	current := p.Reader.RequireResource(spec.ID)
	missing := slices.DeleteFunc(slices.Clone(spec.Options), func(o option.Option) bool {
		return !o.RequiredOnCreate || spec.Values.Has(o.Name)
	})
	if current == nil && len(missing) > 0 {
		for _, o := range missing {
			p.Builder.AddError("%s%s: missing. The VM has no such extension, and its creation needs that.",
				spec.Prefix, o.Name)
		}
		return
	}
	spec.PlanCustomOptions = func(current arm.Doc) { extension.PlanCustomOptions(p.Planner, spec, current) }
	extension.Kind.PlanPresent(p.Planner, spec)
	p.RequireTags(spec.ID, resource.ParseTagSpec(spec.Values, current))
	extension.FinishPlan(p.Planner, spec)
}
