package armsim

import (
	"regexp"
	"strings"
)

var tagFilter = regexp.MustCompile(`^tagName eq '([^']*)'(?: and tagValue eq '([^']*)')?$`)

// filterByTag returns the members of a generic resource list that pass filter, and whether it is a tag filter.
// A tag's name compares without case, and its value with case.
func (s *Server) filterByTag(members []string, filter string) (matching []string, isTagFilter bool) {
	match := tagFilter.FindStringSubmatch(filter)
	if match == nil {
		return members, false
	}
	for _, member := range members {
		tags, _ := s.resources[member].body["tags"].(Object)
		for name, value := range tags {
			if strings.EqualFold(name, match[1]) && (match[2] == "" || value == match[2]) {
				matching = append(matching, member)
			}
		}
	}
	return matching, true
}
