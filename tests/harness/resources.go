package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"azure_rm_vm/internal/armsim"
)

// The methods in this file use the simulator's direct API, as another Azure client would. Each id is short or full.

// ParseYAML returns the dictionary in source, with placeholders expanded and the value types of encoding/json.
func (e *Environment) ParseYAML(source string) armsim.Object {
	e.t.Helper()
	var decoded, object armsim.Object
	e.RequireNoError(yaml.Unmarshal([]byte(ExpandPlaceholders(source)), &decoded))
	e.RequireNoError(json.Unmarshal([]byte(FormatJSON(decoded)), &object))
	return object
}

// RequireResource returns the body of the resource id, which must exist.
func (e *Environment) RequireResource(id string) JSON {
	e.t.Helper()
	body, err := e.Get(ExpandID(id))
	e.RequireNoError(err)
	return body
}

// PutResource creates or replaces the resource id. The location in bodyYAML defaults to eastus.
func (e *Environment) PutResource(id, bodyYAML string) {
	e.t.Helper()
	body := e.ParseYAML(bodyYAML)
	body["location"] = cmp.Or(body["location"], "eastus")
	e.RequireNoError(e.Put(ExpandID(id), body))
}

// PutNetwork creates the virtual network id, whose subnets have the prefixes 10.0.0.0/24, 10.0.1.0/24 and so on.
func (e *Environment) PutNetwork(id, location string, subnetNames ...string) {
	e.t.Helper()
	var subnets []string
	for index, name := range subnetNames {
		subnets = append(subnets, fmt.Sprintf("{name: %s, properties: {addressPrefix: 10.0.%d.0/24}}", name, index))
	}
	e.PutResource(id, fmt.Sprintf(
		"{location: %s, properties: {addressSpace: {addressPrefixes: [10.0.0.0/16]}, subnets: [%s]}}",
		location, strings.Join(subnets, ", ")))
}

// EditResource updates the resource id. fieldsYAML maps dotted paths to their new values.
func (e *Environment) EditResource(id, fieldsYAML string) {
	e.t.Helper()
	e.RequireNoError(e.Edit(ExpandID(id), func(body armsim.Object) {
		for path, value := range e.ParseYAML(fieldsYAML) {
			SetValue(body, path, value)
		}
	}))
}

// SetValue sets the value at a dotted path in body, and creates missing parent objects.
func SetValue(body armsim.Object, path string, value any) {
	parentPath, key, isNested := strings.CutLast(path, ".")
	if !isNested {
		body[path] = value
		return
	}
	if JSON(body).GetValue(parentPath) == nil {
		SetValue(body, parentPath, armsim.Object{})
	}
	JSON(body).GetValue(parentPath).(armsim.Object)[key] = value
}

// MergeTags adds the tags in tagsYAML to the resource id.
func (e *Environment) MergeTags(id, tagsYAML string) {
	e.t.Helper()
	body := armsim.Object{"operation": "Merge", "properties": armsim.Object{"tags": e.ParseYAML(tagsYAML)}}
	e.RequireNoError(e.Patch(ExpandID(id)+TagsPath, body))
}

// ReplayWrites applies writes, which a task sent to another simulator, in order and to completion.
func (e *Environment) ReplayWrites(writes []armsim.Request) {
	e.t.Helper()
	for _, write := range writes {
		e.RequireNoError(e.Begin(write.Method, write.Path, write.Body))
		e.FinishOperations()
	}
}
