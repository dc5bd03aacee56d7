package arm

// An Edit sets one value in a document, or with a nil Value removes it.
type Edit struct {
	Path  Path
	Value any
}

// ApplyEdits returns a copy of doc with the edits applied.
func ApplyEdits(doc Doc, edits []Edit) Doc {
	edited, _ := Clone(doc).(Doc)
	var index *itemIndex
	for _, edit := range edits {
		item := getNamedItem(edit.Path)
		if !index.covers(item) {
			index.store(edited)
			index = nil
		}
		switch {
		case item != nil:
			if index == nil {
				index = newItemIndex(edited, item)
			}
			index.applyEdit(edit)
		case edit.Value != nil || edit.Path.Get(edited) != nil:
			edit.Path.put(edited, edit.Value, false)
		}
	}
	index.store(edited)
	return edited
}

// BuildPatch returns the PATCH body that applies the edits to doc. PATCH replaces
// arrays, so an array with an edit inside goes whole.
func BuildPatch(doc Doc, edits []Edit) Doc {
	edited, body := ApplyEdits(doc, edits), Doc{}
	for _, edit := range edits {
		path := edit.Path
		if item := path.FirstItem(); item != nil {
			path = item[:len(item)-1]
		}
		path.put(body, path.Get(edited), true)
	}
	return body
}
