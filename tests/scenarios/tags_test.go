package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

func TestTagsPropagateOnlyToOwnedResources(t *testing.T) {
	f := newFixture(t)
	f.seedMixedOwnershipVM()
	f.AssertWrites(f.RequireConvergence("tags: {env: prod}"), "TAG vm/web", "TAG nic/web01", "TAG ip/web01",
		"TAG nsg/web01", "TAG disk/web", "TAG disk/data", "TAG disk/scratch")
	f.AssertResourceFields("disk/data", "tags.env: prod")
	f.MergeTags("ip/web01", "env: wrong")
	f.AssertWrites(f.RequireConvergence("tags: {env: prod}"), "TAG ip/web01")
}

func TestOwnedResourcesAreCreatedWithTaskTags(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, "tags: {env: prod}")
	f.RequireConvergence("{tags: {env: prod, tier: db}, data_disks: [{lun: 0, disk_size_gb: 8}]}")
	for resourceID := range strings.FieldsSeq(defaultResources + " disk/web-datadisk-0") {
		f.AssertResourceFields(resourceID, "tags: {env: prod, tier: db, ansible_vm_owner: rg/web}")
	}
}

func TestDiskAddedToExternalVMGetsOwnerTag(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.RequireConvergence("{tags: {env: prod}, data_disks: [{lun: 0, disk_size_gb: 8}]}")
	f.AssertResourceFields("disk/web-datadisk-0", "tags: {env: prod, ansible_vm_owner: rg/web}")
	f.AssertNoReservedTags("vm/web", "disk/web")
}

func TestDisabledPropagationTagsOnlyVM(t *testing.T) {
	f := newFixture(t)
	f.RequireConvergence(harness.Linux, "{tags: {env: test}, propagate_tags: false}")
	f.AssertWrites(f.RequireConvergence("{tags: {env: prod}, propagate_tags: false}"), "TAG vm/web")
	for _, resourceID := range []string{"nic/web01", "ip/web01", "nsg/web01"} {
		f.AssertResourceFields(resourceID, "tags: {ansible_vm_owner: rg/web}")
	}
}

func TestTagReplacementPreservesResourceSpecificTags(t *testing.T) {
	f := newFixture(t)
	f.RequireSuccess(harness.Linux, "tags: {env: prod, old: x}")
	f.MergeTags("disk/web", "backup: daily")
	f.RequireNoChange("append_tags: false")
	f.AssertFields(f.RequireConvergence("{tags: {env: prod, new: y}, append_tags: false}").JSON,
		"state.tags: {env: prod, new: y}")
	f.AssertResourceFields("disk/web", "tags: {env: prod, new: y, backup: daily, ansible_vm_owner: rg/web}")
}

func TestTagChangePreservesConcurrentTagEdit(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{Tags: map[string]string{"env": "test", "owner": "ann"}})
	f.runBeforeRequest("TAG vm/web", func() error {
		_, err := f.Patch(harness.ExpandID("vm/web")+harness.TagsPath,
			`{"operation": "Merge", "properties": {"tags": {"owner": "bob", "ticket": "42"}}}`)
		return err
	})
	f.AssertWrites(f.RequireSuccess("tags: {env: prod, owner: ann}"), "TAG vm/web")
	f.AssertResourceFields("vm/web", `tags: {env: prod, owner: bob, ticket: "42"}`)
}

func TestTagsAcceptJSONString(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	f.RequireConvergence(map[string]any{"tags": `{"build": 17, "note": "", "app.kubernetes.io:name": "a=b, c"}`})
	f.AssertResourceFields("vm/web", `tags: {build: "17", note: "", "app.kubernetes.io:name": "a=b, c"}`)
}

func TestMaximumTagSetCanBeReplaced(t *testing.T) {
	f := newFixture(t)
	buildTags := func(prefix string, tagCount int) map[string]any {
		tags := map[string]any{}
		for i := range tagCount {
			tags[fmt.Sprint(prefix, i)] = "x"
		}
		return map[string]any{"tags": tags}
	}
	f.RequireConvergence(harness.Linux, buildTags("old", 49))
	f.RequireValidationError("50", buildTags("new", 1))
	f.RequireConvergence(buildTags("new", 49), "append_tags: false")
	f.AssertResourceFields("nic/web01", "{tags.old0: null, tags.new48: x}")
}

func TestHiddenTagNameMayContainResourceID(t *testing.T) {
	f := newFixture(t)
	f.seedExternalVM(armsim.VM{})
	tags := map[string]any{"hidden-link:" + harness.ExpandID("vnet/vnet"): "Resource", "link:/docs": "here"}
	f.RequireConvergence(map[string]any{"tags": tags})
	f.AssertEqual("tags", f.RequireResource("vm/web").GetValue("tags"), tags)
}
