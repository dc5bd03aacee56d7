// Package snapshot is the modules azure_rm_snapshot and azure_rm_snapshot_info.
package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/internal/resource/disk"
	"azure_rm_vm/internal/resource/snapshot"
)

// NewModule returns azure_rm_snapshot.
func NewModule() *framework.Module {
	return framework.NewResourceModule(framework.ResourceDefinition{
		Name: "azure_rm_snapshot", Kind: snapshot.Kind, Options: listOptions(), PlanCustomOptions: inferCreateOption,
		FormatResult: formatResult,
		Docs: framework.Docs{
			Summary: "Create, update and delete a snapshot of an Azure managed disk",
			Description: []string{
				"It accepts the options of `azure.azcollection.azure_rm_snapshot`.",
				"A snapshot keeps the content that its source had at creation. For a newer one, use a new name.",
			},
			Returns: []framework.ReturnValue{
				{Name: "id", Type: "str", When: "unless `state: absent`", Help: "The snapshot's ID."},
				{Name: "state", Type: "dict", When: "on success",
					Help: "Azure's body in snake case, or `{}` if there was no snapshot."},
			},
		},
	})
}

func listOptions() []option.Option {
	return []option.Option{
		{
			Name: "creation_data", Type: args.Dict, RequiredOnCreate: true, EncodeValue: validateCreationData,
			Help: "The source.",
			Suboptions: []option.Option{
				{
					Name: "create_option", Choices: []string{"Import", "Copy"}, Path: disk.CreateOptionPath,
					Mutability: option.Immutable,
					Help:       "Unless given, it is `Copy` for `source_id` and `Import` for `source_uri`.",
				},
				{
					Name: "source_id", Path: disk.SourceIDPath, Mutability: option.Immutable,
					EncodeValue: disk.EncodeSourceID,
					Help:        "The ID of the disk or snapshot to copy.",
				},
				{
					Name: "source_uri", Path: disk.SourceURIPath, Mutability: option.Immutable,
					EncodeValue: disk.EncodeSourceURI,
					Help:        "The URL of the VHD blob to import.",
				},
			},
		},
		{
			Name:          "incremental",
			Type:          args.Bool,
			Path:          snapshot.IncrementalPath,
			Mutability:    option.Immutable,
			ServerDefault: false,
			Help:          "Whether it stores only the changes since the disk's previous snapshot. Ultra and Premium v2 disks need that.",
		},
		{Name: "os_type", Choices: []string{"Linux", "Windows"}, Path: disk.OSTypePath,
			Help: "The operating system, if not the source's."},
		{
			Name: "sku", Type: args.Dict, EncodeValue: validateSKU,
			Help: "The storage type, which is `Standard_LRS` unless given.",
			Suboptions: []option.Option{
				{
					Name:    "name",
					Choices: option.ListEnumValues(armcompute.PossibleSnapshotStorageAccountTypesValues()),
					Path:    disk.TypePath,
					Help:    "The type's name.",
				},
				{Name: "tier", Help: "`Standard` or `Premium`. Azure derives it from `name`, which it must match."},
			},
		},
	}
}

func validateCreationData(value any, scope option.Scope) (any, error) {
	if source := scope.Task.GetDict("creation_data"); source.Has("source_id") == source.Has("source_uri") {
		return nil, errors.New("give exactly one of source_id and source_uri")
	}
	return value, nil
}

func validateSKU(value any, scope option.Scope) (any, error) {
	sku := scope.Task.GetDict("sku")
	name := cmp.Or(sku.GetString("name"), "Standard_LRS")
	if tier := getTier(name); sku.Has("tier") && !strings.EqualFold(tier, sku.GetString("tier")) {
		return nil, fmt.Errorf(
			"the tier of %s is %s, not %s: remove tier, or set name",
			name,
			tier,
			sku.GetString("tier"),
		)
	}
	return value, nil
}

// getTier returns the tier of the snapshot type skuName.
func getTier(skuName string) string {
	tier, _, _ := strings.Cut(skuName, "_")
	return tier
}

// inferCreateOption sets the create option of a new snapshot from its source. current is nil for a creation.
func inferCreateOption(p *resource.Planner, current arm.Doc) {
	source, createOption := p.Values.GetDict("creation_data"), "Copy"
	if source.Has("source_uri") {
		createOption = "Import"
	}
	if current == nil && !source.Has("create_option") {
		p.Builder.EnsureWriteStep(p.ID).SetField(arm.ParsePath(disk.CreateOptionPath), createOption)
	}
}

func formatResult(outcome framework.Outcome) map[string]any {
	result := map[string]any{"state": outcome.FormatState(func(body arm.Doc) map[string]any {
		state := resource.ConvertToSnakeCase(body).(arm.Doc)
		state["tags"] = resource.GetUserTags(body)
		if name := disk.GetType(body); name != "" {
			// In check mode, the body still has the tier of the previous type.
			state["sku"] = arm.Doc{"name": name, "tier": getTier(name)}
		}
		return state
	})}
	if outcome.After != nil {
		result["id"] = outcome.ID.String()
	}
	return result
}

// NewInfoModule returns azure_rm_snapshot_info.
func NewInfoModule() *framework.Module {
	return framework.NewInfoModule(framework.InfoDefinition{
		Name: "azure_rm_snapshot_info", Kind: snapshot.Kind, ResultKey: "state",
		Docs: framework.Docs{
			Summary:     "List snapshots of Azure managed disks",
			Description: []string{"Returns one snapshot, those of a resource group, or those of the subscription."},
			Returns: []framework.ReturnValue{
				{Name: "state", Type: "list", When: "on success", Help: "Azure's bodies, unchanged and in camel case."},
			},
		},
		FormatEntry: func(_ *cache.Reader, _ resource.Task, body arm.Doc) map[string]any { return body },
	})
}
