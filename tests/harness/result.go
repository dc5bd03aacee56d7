package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"azure_rm_vm/internal/armsim"
)

// JSON is a decoded task result or resource body.
type JSON map[string]any

// GetValue returns the value at a dotted path, or nil. A numeric segment is a list index.
func (j JSON) GetValue(path string) any {
	value := any(map[string]any(j))
	for key := range strings.SplitSeq(path, ".") {
		items, _ := value.([]any)
		object, _ := value.(map[string]any)
		value = object[key]
		if index, err := strconv.Atoi(key); err == nil && index < len(items) {
			value = items[index]
		}
	}
	return value
}

// GetString returns the value at path: a string unchanged, and any other value as JSON.
func (j JSON) GetString(path string) string {
	if value, isString := j.GetValue(path).(string); isString {
		return value
	}
	return FormatJSON(j.GetValue(path))
}

// GetStrings returns the items of the list at path, each formatted as by GetString.
func (j JSON) GetStrings(path string) []string {
	items, _ := j.GetValue(path).([]any)
	values := make([]string, len(items))
	for index := range items {
		values[index] = j.GetString(fmt.Sprint(path, ".", index))
	}
	return values
}

// GetObjects returns the items of the list of objects at path.
func (j JSON) GetObjects(path string) (objects []JSON) {
	items, _ := j.GetValue(path).([]any)
	for _, item := range items {
		objects = append(objects, item.(map[string]any))
	}
	return objects
}

// GetColumn returns the value at itemPath of each object in the list at path.
func (j JSON) GetColumn(path, itemPath string) (values []string) {
	for _, item := range j.GetObjects(path) {
		values = append(values, item.GetString(itemPath))
	}
	return values
}

// FormatJSON returns value as JSON. It panics if value cannot be encoded.
func FormatJSON(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

// A Result is the output of a task, and the requests that the simulator received while it ran.
type Result struct {
	JSON
	Stdout, Stderr string
	Process        *os.ProcessState
	Requests       []armsim.Request
}

// Changed reports whether the key "changed" is true.
func (r Result) Changed() bool { return r.GetValue("changed") == true }

// Failed reports whether the key "failed" is true.
func (r Result) Failed() bool { return r.GetValue("failed") == true }

// ListARMRequests returns the task's requests, except those for authentication.
func (r Result) ListARMRequests() []armsim.Request {
	return slices.DeleteFunc(slices.Clone(r.Requests), func(request armsim.Request) bool { return request.SignIn })
}

// ListWrites returns the task's write requests, including those that Azure rejected.
func (r Result) ListWrites() []armsim.Request {
	return slices.DeleteFunc(slices.Clone(r.Requests), func(request armsim.Request) bool { return !request.IsWrite() })
}

// FormatWrites returns the task's write requests in order, each formatted by FormatRequest.
func (r Result) FormatWrites() (lines []string) {
	for _, request := range r.ListWrites() {
		lines = append(lines, FormatRequest(request))
	}
	return lines
}
