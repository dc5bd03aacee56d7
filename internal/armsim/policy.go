package armsim

import (
	"net/http"
	"strings"
)

// TagEffect is what a TagPolicy does with a resource that is written without its tag.
type TagEffect int

// The effects of Azure's built-in tag policies.
const (
	// RequireTag denies the write.
	RequireTag TagEffect = iota
	// AppendTag adds the tag with the policy's Value.
	AppendTag
	// InheritTag adds the tag with the value that the resource group has, if any.
	InheritTag
)

// TagPolicy is a policy on the tag Name. It covers the top-level resources of a group, and the tags API.
type TagPolicy struct {
	Effect      TagEffect
	Name, Value string
}

// applyPolicy edits body, which is about to be stored under id, or returns the error of the policy that denies it.
func (s *Server) applyPolicy(id string, body Object) error {
	if parsed := parseID(id); parsed != nil && !parsed.isNested() {
		s.addPolicyTags(parsed, body)
		for _, policy := range s.settings.TagPolicies {
			if policy.Effect == RequireTag && findTag(body, policy.Name) == nil {
				return newPolicyError(id, "Require a tag on resources: "+policy.Name)
			}
		}
	}
	return s.applyCustomPolicy(id, body)
}

// applyCustomPolicy runs Settings.Policy on body.
func (s *Server) applyCustomPolicy(id string, body Object) error {
	if s.settings.Policy == nil {
		return nil
	}
	if name := s.settings.Policy(id, body); name != "" {
		return newPolicyError(id, name)
	}
	return nil
}

// addPolicyTags adds the appended and inherited tags to body. Azure evaluates those effects before a denial.
func (s *Server) addPolicyTags(id resourceID, body Object) {
	for _, policy := range s.settings.TagPolicies {
		value := any(policy.Value)
		if policy.Effect == InheritTag {
			value = findTag(s.groups[toKey(id.getGroupID())], policy.Name)
		}
		if policy.Effect != RequireTag && value != nil && findTag(body, policy.Name) == nil {
			body["tags"] = mergePatch(cloneObject(getObject(body, "tags")), Object{policy.Name: value})
		}
	}
}

// findTag returns the value of the tag name, in any case, or nil.
func findTag(body Object, name string) any {
	for storedName, value := range getObject(body, "tags") {
		if strings.EqualFold(storedName, name) {
			return value
		}
	}
	return nil
}

func newPolicyError(id, policyName string) error {
	name := getLastSegment(id)
	return newError(http.StatusForbidden, "RequestDisallowedByPolicy",
		`Resource '%s' was disallowed by policy. Policy identifiers: '[{"policyAssignment":{"name":%q}}]'.`,
		name, policyName).withTarget(name)
}
