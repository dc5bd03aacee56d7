package args

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

const maxNesting = 64

var errTooDeep = fmt.Errorf("nests lists and dictionaries deeper than the limit of %d levels", maxNesting)

// parseJSON returns the single JSON value in data, with json.Number for numbers. An error completes a sentence that
// starts with the input's name, and contains none of the input.
func parseJSON(data []byte) (any, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("is not valid UTF-8; it must be JSON, encoded as UTF-8")
	}
	// Python emits a duplicate name for the keys 1 and "1", and an unpaired surrogate for an undecodable byte.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value, err := readJSONValue(decoder)
	if err != nil {
		return nil, redactJSONError(err, data)
	}
	end := decoder.InputOffset()
	if len(bytes.TrimSpace(data[end:])) > 0 {
		return nil, fmt.Errorf("is not valid JSON: more text follows the value that ends at byte %d", end)
	}
	return value, nil
}

// readJSONValue returns the next value of decoder, or errTooDeep if it exceeds maxNesting.
func readJSONValue(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > maxNesting {
		return nil, errTooDeep
	}
	switch token.Kind() {
	case '{':
		return readJSONObject(decoder)
	case '[':
		return readJSONArray(decoder)
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

// readJSONObject returns the object whose opening brace decoder has just read.
func readJSONObject(decoder *jsontext.Decoder) (map[string]any, error) {
	object := map[string]any{}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		name := token.String()
		object[name], err = readJSONValue(decoder)
		if err != nil {
			return nil, err
		}
	}
}

// readJSONArray returns the array whose opening bracket decoder has just read.
func readJSONArray(decoder *jsontext.Decoder) ([]any, error) {
	array := []any{}
	for decoder.PeekKind() != ']' {
		item, err := readJSONValue(decoder)
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	_, err := decoder.ReadToken()
	return array, err
}

// redactJSONError returns a replacement for err, an error from parsing data, that does not quote data.
func redactJSONError(err error, data []byte) error {
	syntaxErr, isSyntaxErr := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("is empty; it must contain JSON")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("is not valid JSON: it ends too early")
	case !isSyntaxErr:
		return err
	}
	position := syntaxErr.ByteOffset + 1
	rest := bytes.TrimPrefix(data[syntaxErr.ByteOffset:], []byte("-"))
	if bytes.HasPrefix(rest, []byte("NaN")) || bytes.HasPrefix(rest, []byte("Infinity")) {
		return fmt.Errorf("contains NaN or Infinity at byte %d, which JSON does not allow; "+
			"replace the task's .nan or .inf with a finite number, or quote it", position)
	}
	return fmt.Errorf("is not valid JSON: there is a syntax error at byte %d", position)
}
