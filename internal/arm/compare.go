package arm

import (
	"slices"
	"strconv"
	"strings"
)

// MatchesFold reports whether current contains all of desired, with strings compared without
// case. Keys that only current has are ignored, because Azure adds read-only ones.
func MatchesFold(desired, current any) bool { return isSubset(desired, current, strings.EqualFold) }

// MatchesExact is MatchesFold for strings in which case matters. Resource IDs still ignore it.
func MatchesExact(desired, current any) bool {
	return isSubset(desired, current, func(a, b string) bool {
		return a == b || IsID(a) && strings.EqualFold(a, b)
	})
}

// MatchesUnordered is MatchesFold for two arrays in any order. Each current item matches one desired item only.
func MatchesUnordered(desired, current any) bool {
	desiredItems, _ := desired.([]any)
	currentItems, _ := current.([]any)
	if len(desiredItems) != len(currentItems) {
		return false
	}
	unmatched := slices.Clone(currentItems)
	for _, item := range desiredItems {
		index := slices.IndexFunc(unmatched, func(candidate any) bool { return MatchesFold(item, candidate) })
		if index < 0 {
			return false
		}
		unmatched[index] = unmatched[0]
		unmatched = unmatched[1:]
	}
	return true
}

func isSubset(desired, current any, equalStrings func(a, b string) bool) bool {
	switch desired := desired.(type) {
	case nil:
		return current == nil
	case Doc:
		doc, _ := current.(Doc)
		for key, value := range desired {
			if _, currentValue, _ := Lookup(doc, key); !isSubset(value, currentValue, equalStrings) {
				return false
			}
		}
		return true
	case []any:
		items, _ := current.([]any)
		return slices.EqualFunc(desired, items, func(a, b any) bool { return isSubset(a, b, equalStrings) })
	case bool:
		// Azure omits many booleans that are false.
		return current == nil && !desired || strings.EqualFold(FormatScalar(desired), FormatScalar(current))
	}
	switch current.(type) {
	case nil, Doc, []any:
		return false
	case string:
		return equalStrings(FormatScalar(desired), FormatScalar(current))
	case bool:
		return strings.EqualFold(FormatScalar(desired), FormatScalar(current))
	}
	desiredNumber, err := strconv.ParseFloat(FormatScalar(desired), 64)
	currentNumber, _ := strconv.ParseFloat(FormatScalar(current), 64)
	return err == nil && desiredNumber == currentNumber
}

// ContainsFold reports whether items contains item, without case.
func ContainsFold(items []string, item string) bool {
	return slices.ContainsFunc(items, func(candidate string) bool { return strings.EqualFold(candidate, item) })
}

// NormalizeLocation returns location in ARM's form: "East US" is "eastus".
func NormalizeLocation(location string) string {
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}
