package armsim

import (
	"fmt"
	"testing"
)

func TestRequireTagDeniesUntaggedResources(t *testing.T) {
	f := newFixture(t)
	f.Configure(func(s *Settings) { s.TagPolicies = []TagPolicy{{Effect: RequireTag, Name: "Env"}} })
	put := func(body Object) error {
		_, err := f.Put(NSGID("g", "new"), mergePatch(body, newObject("location", "eastus")))
		return err
	}
	f.assertRejected("RequestDisallowedByPolicy", func() error { return put(nil) })
	assertEqual(t, "tagged resource", put(newObject("tags.env", "a")), nil)
	assertEqual(t, "group", f.AddGroup("untagged", ""), nil)
	_, err := f.Put(SubnetID("g", "vnet", "b"), newObject("properties.addressPrefix", "10.0.200.0/24"))
	assertEqual(t, "subnet of an untagged network", err, nil)
	assertEqual(t, "tags API", f.sendRequest("DELETE", testVM+"/"+tagsSuffix, nil).code, "RequestDisallowedByPolicy")
}

func TestAppendedAndInheritedTagsSurviveReplacement(t *testing.T) {
	f := newFixture(t)
	requireValue(f.Put(GroupID("g"), newObject("location", "eastus", "tags.team", "web")))
	f.Configure(func(s *Settings) {
		s.TagPolicies = []TagPolicy{
			{
				Effect: RequireTag,
				Name:   "team",
			},
			{Effect: InheritTag, Name: "team"},
			{Effect: InheritTag, Name: "absent"},
			{Effect: AppendTag, Name: "cost", Value: "1"},
			{Effect: AppendTag, Name: "a", Value: "unused"},
		}
	})
	response := f.sendRequest("PUT", testVM+"/"+tagsSuffix, newObject("properties.tags.a", "b"))
	assertEqual(t, "tags", fmt.Sprint(getObject(response.body, "properties.tags")), "map[a:b cost:1 team:web]")
}
