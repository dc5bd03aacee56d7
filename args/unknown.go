package args

import (
	"regexp"
	"slices"
	"strings"
)

// maxListedOptions is the maximum number of option names in a message.
const maxListedOptions = 20

func (s *Spec) matchesName(key string) bool {
	return s.Name == key || slices.Contains(s.Aliases, key)
}

func (s *Spec) listNames() []string {
	return append([]string{s.Name}, s.Aliases...)
}

func findSpec(specs []Spec, key string) *Spec {
	for i := range specs {
		if specs[i].matchesName(key) {
			return &specs[i]
		}
	}
	return nil
}

// reportUnknownOptions reports the keys of params that parent does not declare. It omits their values: a misspelled
// admin_password is still a password.
func (d *decoder) reportUnknownOptions(parent *Spec, params map[string]any) {
	var unknown []string
	for key := range params {
		if findSpec(parent.Options, key) == nil {
			unknown = append(unknown, key)
		}
	}
	slices.Sort(unknown)
	report, suffix := &d.errors, " is unknown; "
	if parent.IgnoreUnknown {
		report, suffix = &d.warnings, " is unknown and was ignored; "
	}
	for _, key := range unknown {
		report.add(func() string {
			name := leadingNamePattern.FindString(key)
			hint := suggestName(parent.Options, name)
			if name != key || key == "" {
				name += "..."
				hint = `write each option as "name: value", with a space after the colon; ` + hint
			}
			return "Option " + d.path.formatChild(name) + suffix + hint
		})
	}
}

// leadingNamePattern matches the prefix of a key that is safe to output. YAML parses {admin_password:hunter2}, which
// has no space, as one key.
var leadingNamePattern = regexp.MustCompile(`^[\pL\pN_.-]{0,100}`)

func suggestName(specs []Spec, key string) string {
	var names, namesAndAliases []string
	for i := range specs {
		names = append(names, specs[i].Name)
		namesAndAliases = append(namesAndAliases, specs[i].listNames()...)
	}
	if name, ok := FindClosestName(namesAndAliases, key); ok {
		return "did you mean " + name + "?"
	}
	if len(names) == 0 || len(names) > maxListedOptions {
		return "remove it, or look up the correct name with ansible-doc."
	}
	return "the options here are " + strings.Join(names, ", ") + "."
}

// FindClosestName returns the element of names that is closest to key: key is a misspelling of it, or else one
// contains the other's words (size and vm_size). It returns false if there is none.
func FindClosestName(names []string, key string) (string, bool) {
	key = strings.ToLower(key)
	for _, related := range []func(key, name string) bool{isMisspelling, sharesWords} {
		candidates := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return !related(key, strings.ToLower(name))
		})
		if len(candidates) > 0 {
			return slices.MinFunc(candidates, func(a, b string) int {
				return computeEditDistance(key, strings.ToLower(a)) - computeEditDistance(key, strings.ToLower(b))
			}), true
		}
	}
	return "", false
}

func isMisspelling(key, name string) bool {
	allowed := max(1, len(name)/4)
	return max(len(key)-len(name), len(name)-len(key)) <= allowed && computeEditDistance(key, name) <= allowed
}

func sharesWords(key, name string) bool {
	key, name = "_"+key+"_", "_"+name+"_"
	return strings.Contains(name, key) || strings.Contains(key, name)
}

// computeEditDistance returns the number of insertions, deletions, substitutions and adjacent transpositions that
// convert a to b.
func computeEditDistance(a, b string) int {
	width := len(b) + 1
	cells := make([]int, 3*width)
	older, previous, current := cells[:width], cells[width:2*width], cells[2*width:]
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		current[0] = i + 1
		for j := range len(b) {
			cost := previous[j]
			if a[i] != b[j] {
				cost = 1 + min(previous[j], previous[j+1], current[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				cost = min(cost, older[j-1]+1)
			}
			current[j+1] = cost
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
