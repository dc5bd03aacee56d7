package resource

import "azure_rm_vm/internal/arm"

// FormatEnvelope returns the result keys that every top-level resource has. doc is the body of id.
func FormatEnvelope(id arm.ID, doc arm.Doc) arm.Doc {
	return arm.Doc{
		"id":                 id.String(),
		"name":               id.Name,
		"type":               id.Type,
		"location":           arm.Get(doc, "location"),
		"tags":               GetUserTags(doc),
		"etag":               arm.Get(doc, "etag"),
		"provisioning_state": arm.Get(doc, "properties.provisioningState"),
	}
}

// FormatReferenceIDs returns the IDs in the array of references at path in value, or nil if there is no array.
func FormatReferenceIDs(value any, path string) any {
	if references := arm.GetArray(value, path); references != nil {
		return arm.ToArray(arm.ListReferenceIDs(references))
	}
	return nil
}
