package arm

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

func TestIndexedEditsMatchSequentialEdits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		doc := Doc{"rules": []any{Doc{"name": "a", "port": "1"}, Doc{"name": "B"}}}
		expected := Clone(doc).(Doc)
		edits := rapid.SliceOf(rapid.Custom(func(t *rapid.T) Edit {
			name := rapid.SampledFrom([]string{"a", "A", "b", "c"}).Draw(t, "name")
			item := ParsePath(rapid.SampledFrom([]string{"rules", "other.rules"}).Draw(t, "array")).Item("name", name)
			return rapid.SampledFrom([]Edit{
				{
					item,
					nil,
				},
				{item, Doc{"name": name}},
				{item.Key("port"), "2"},
				{item.Key("port"), nil},
				{ParsePath("other"), nil},
			}).Draw(t, "edit")
		})).Draw(t, "edits")
		for _, edit := range edits {
			if edit.Value != nil || edit.Path.Get(expected) != nil {
				edit.Path.put(expected, edit.Value, false)
			}
		}
		if actual := ApplyEdits(doc, edits); !reflect.DeepEqual(actual, expected) {
			t.Fatalf("ApplyEdits returned %v, expected %v", actual, expected)
		}
	})
}
