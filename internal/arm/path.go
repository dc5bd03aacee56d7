package arm

import (
	"slices"
	"strings"
)

// A Segment is one key of an object or, where MatchValue is set, the item of an array
// whose Key has that value.
type Segment struct {
	Key        string
	MatchValue any
}

// A Path leads to a value in a document. It names array items by their LUN, ID
// or name, so that it still holds after someone else has changed the array.
type Path []Segment

// ParsePath splits a dotted path of keys.
func ParsePath(dotted string) Path { return Path{}.Join(dotted) }

// Join adds a dotted path of keys.
func (p Path) Join(dotted string) Path {
	p = slices.Clip(p)
	for key := range strings.SplitSeq(dotted, ".") {
		p = append(p, Segment{Key: key})
	}
	return p
}

// Key adds one key, which may contain dots.
func (p Path) Key(key string) Path { return append(slices.Clip(p), Segment{Key: key}) }

// Item adds the array item whose key has this value.
func (p Path) Item(key string, value any) Path { return append(slices.Clip(p), Segment{key, value}) }

func (p Path) String() string {
	var text strings.Builder
	for _, segment := range p {
		if segment.MatchValue != nil {
			text.WriteString("[" + FormatScalar(segment.MatchValue) + "]")
		} else {
			text.WriteString("." + segment.Key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// FirstItem returns the path as far as its first array item, or nil where it has none.
func (p Path) FirstItem() Path {
	if index := slices.IndexFunc(p, func(s Segment) bool { return s.MatchValue != nil }); index >= 0 {
		return p[:index+1]
	}
	return nil
}

// Overlaps reports whether the paths are equal or one leads into the other.
func (p Path) Overlaps(other Path) bool {
	shared := min(len(p), len(other))
	return slices.EqualFunc(p[:shared], other[:shared], func(a, b Segment) bool {
		return strings.EqualFold(a.Key, b.Key) && MatchesFold(a.MatchValue, b.MatchValue)
	})
}

// Get returns the value at the path, or nil.
func (p Path) Get(value any) any {
	for _, segment := range p {
		if segment.MatchValue == nil {
			doc, _ := value.(Doc)
			_, value, _ = Lookup(doc, segment.Key)
			continue
		}
		items, _ := value.([]any)
		index := segment.findIndex(items)
		if index < 0 {
			return nil
		}
		value = items[index]
	}
	return value
}

func (s Segment) findIndex(items []any) int {
	return slices.IndexFunc(items, func(item any) bool { return MatchesFold(s.MatchValue, Get(item, s.Key)) })
}

// put stores value under node, creating the missing levels. A nil value
// is stored as null where keepNull is set, and otherwise removes.
func (p Path) put(node, value any, keepNull bool) any {
	if len(p) == 0 {
		return Clone(value)
	}
	segment, remove := p[0], value == nil && len(p) == 1 && !keepNull
	if segment.MatchValue == nil {
		doc, _ := node.(Doc)
		if doc == nil {
			doc = Doc{}
		}
		key, child, _ := Lookup(doc, segment.Key)
		doc[key] = p[1:].put(child, value, keepNull)
		if remove {
			delete(doc, key)
		}
		return doc
	}
	items, _ := node.([]any)
	index := segment.findIndex(items)
	if index < 0 {
		index, items = len(items), append(items, Doc{segment.Key: segment.MatchValue})
	}
	if remove {
		return slices.Delete(items, index, index+1)
	}
	items[index] = p[1:].put(items[index], value, keepNull)
	return items
}

// NewTagPath returns the path to one tag of a resource.
func NewTagPath(name string) Path { return Path{{Key: "tags"}, {Key: name}} }
