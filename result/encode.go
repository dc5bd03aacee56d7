package result

import (
	"bufio"
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// NewFailure returns the result of a run that failed with err before it changed anything.
func NewFailure(err error) map[string]any {
	return map[string]any{"failed": true, "changed": false, "msg": err.Error()}
}

// Encode returns result as JSON, with its secrets masked. The values of msg, warnings and actions are masked as by
// MaskText. In all other values only a secret that looks like a credential is masked, so the caller must remove secret
// fields first. Object keys are never masked.
//
// A json.RawMessage or []json.RawMessage in result must be the output of an earlier Encode, and is not masked again.
func (m *Masker) Encode(result map[string]any) (json.RawMessage, error) {
	encoded, err := m.encode(result)
	if err != nil {
		return nil, err
	}
	return bytes.Join(encoded, nil), nil
}

// Write writes the output of Encode to w as one line. If result cannot be encoded, it writes nothing.
func (m *Masker) Write(w io.Writer, result map[string]any) error {
	encoded, err := m.encode(result)
	if err != nil {
		return err
	}
	// A bufio.Writer keeps its first error for Flush.
	line := bufio.NewWriterSize(w, 64<<10)
	for _, chunk := range encoded {
		for _, lineBreak := range lineBreaks {
			if bytes.Contains(chunk, lineBreak.raw) {
				chunk = bytes.ReplaceAll(chunk, lineBreak.raw, lineBreak.safe)
			}
		}
		_, _ = line.Write(chunk)
	}
	_ = line.WriteByte('\n')
	return line.Flush()
}

// lineBreaks are the line separators that valid JSON may contain. Ansible splits the output at them before parsing.
var lineBreaks = []struct{ raw, safe []byte }{
	{[]byte("\n"), nil},
	{[]byte("\r"), nil},
	{[]byte("\u0085"), []byte(`\u0085`)},
	{[]byte("\u2028"), []byte(`\u2028`)},
	{[]byte("\u2029"), []byte(`\u2029`)},
}

// chunks is JSON in segments, so that encoded entries are not copied.
type chunks [][]byte

var (
	null  = []byte("null")
	comma = []byte(",")
)

func (m *Masker) encode(result map[string]any) (chunks, error) {
	result = ensureFailureMessage(result)
	encoded := chunks{[]byte("{")}
	for _, key := range slices.Sorted(maps.Keys(result)) {
		value, err := m.encodeValue(key, result[key])
		if err != nil {
			return nil, fmt.Errorf("cannot encode %s of the result: %w", key, err)
		}
		if key == "ansible_facts" && bytes.Equal(value[0], null) {
			continue // Null facts crash Ansible.
		}
		if len(encoded) > 1 {
			encoded = append(encoded, comma)
		}
		name, err := jsontext.AppendQuote(nil, key)
		if err != nil {
			return nil, fmt.Errorf("cannot encode the result key %q: %w", key, err)
		}
		encoded = append(append(encoded, name, []byte(":")), value...)
	}
	return append(encoded, []byte("}")), nil
}

// ensureFailureMessage returns result with a msg if it failed, without which Ansible shows no reason.
func ensureFailureMessage(result map[string]any) map[string]any {
	failed, _ := result["failed"].(bool)
	if msg := result["msg"]; failed && (msg == nil || msg == "") {
		result = maps.Clone(result)
		result["msg"] = "The module failed without an error message."
	}
	return result
}

func (m *Masker) encodeValue(key string, value any) (chunks, error) {
	switch value := value.(type) {
	case json.RawMessage:
		return appendEncoded(nil, value)
	case []json.RawMessage:
		list, err := appendEncoded(chunks{[]byte("[")}, value...)
		return append(list, []byte("]")), err
	}
	data, err := marshal(value)
	if err != nil {
		return nil, err
	}
	return m.maskJSON(key, data)
}

// appendEncoded returns target with values, which are encoded JSON, appended and separated by commas.
func appendEncoded(target chunks, values ...json.RawMessage) (chunks, error) {
	for i, value := range values {
		value = bytes.TrimSpace(value)
		if len(value) == 0 {
			value = null
		}
		if !json.Valid(value) {
			return nil, errors.New("it is not valid JSON")
		}
		if i > 0 {
			target = append(target, comma)
		}
		target = append(target, value)
	}
	return target, nil
}

// marshal returns value as JSON, without HTML escapes.
func marshal(value any) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(data.Bytes()), err
}
