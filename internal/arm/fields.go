package arm

import "maps"

// RemoveItemFields returns a copy of doc in which the items of each array in fieldsByPath lack its fields.
func RemoveItemFields(doc Doc, fieldsByPath map[string][]string) Doc {
	edited := ApplyEdits(doc, nil)
	for path, fields := range fieldsByPath {
		for _, item := range GetArray(edited, path) {
			object, _ := item.(Doc)
			maps.DeleteFunc(object, func(key string, _ any) bool { return ContainsFold(fields, key) })
		}
	}
	return edited
}
