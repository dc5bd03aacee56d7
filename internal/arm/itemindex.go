package arm

import (
	"slices"
	"strings"
)

// An itemIndex applies edits to the named items of one array, each in constant time.
type itemIndex struct {
	arrayPath Path
	key       string
	// items holds nil in place of a removed item.
	items         []any
	indexesByName map[string]int
	isEdited      bool
}

// getNamedItem returns path up to its first array item, if a string selects that item, or else nil.
func getNamedItem(path Path) Path {
	if item := path.FirstItem(); len(item) > 1 {
		if _, isString := item[len(item)-1].MatchValue.(string); isString {
			return item
		}
	}
	return nil
}

// newItemIndex returns the index for the array of doc in which item, a result of getNamedItem, is.
func newItemIndex(doc Doc, item Path) *itemIndex {
	index := &itemIndex{arrayPath: item[:len(item)-1], key: item[len(item)-1].Key, indexesByName: map[string]int{}}
	index.items, _ = index.arrayPath.Get(doc).([]any)
	for position, value := range slices.Backward(index.items) {
		index.indexesByName[strings.ToLower(GetString(value, index.key))] = position
	}
	return index
}

// covers reports whether item, a result of getNamedItem, is in the indexed array. The receiver may be nil.
func (x *itemIndex) covers(item Path) bool {
	return x != nil && item != nil && item[len(item)-1].Key == x.key && slices.Equal(item[:len(item)-1], x.arrayPath)
}

func (x *itemIndex) applyEdit(edit Edit) {
	name, innerPath := edit.Path[len(x.arrayPath)].MatchValue.(string), edit.Path[len(x.arrayPath)+1:]
	position, exists := x.indexesByName[strings.ToLower(name)]
	if edit.Value == nil && (!exists || innerPath.Get(x.items[position]) == nil) {
		return
	}
	if !exists {
		position, x.items = len(x.items), append(x.items, Doc{x.key: name})
	}
	x.items[position], x.isEdited = innerPath.put(x.items[position], edit.Value, false), true
	delete(x.indexesByName, strings.ToLower(name))
	if item := x.items[position]; item != nil {
		x.indexesByName[strings.ToLower(GetString(item, x.key))] = position
	}
}

// store writes the edited array to doc. The receiver may be nil.
func (x *itemIndex) store(doc Doc) {
	if x != nil && x.isEdited {
		x.arrayPath.put(doc, slices.DeleteFunc(x.items, func(item any) bool { return item == nil }), false)
	}
}
