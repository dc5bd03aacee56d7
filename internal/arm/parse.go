package arm

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"sync"
)

// Parse reads a JSON object. Numbers keep their digits, as json.Number.
func Parse(body []byte) (Doc, error) {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value, err := decodeValue(decoder)
	doc, isObject := value.(Doc)
	if err == nil && !isObject {
		err = errors.New("it is of another type")
	}
	if err != nil {
		return nil, fmt.Errorf("not a JSON object: %w", err)
	}
	return doc, nil
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// decodeValue returns the next value. Decoding bodies dominates a fleet's CPU
// time, and encoding/json takes its slow reflective path for json.Number.
func decodeValue(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	case '{':
		doc := Doc{}
		for err == nil && decoder.PeekKind() != '}' {
			token, err = decoder.ReadToken()
			if err == nil {
				name := token.String()
				doc[name], err = decodeValue(decoder)
			}
		}
		return doc, skipClosingToken(decoder, err)
	case '[':
		items := []any{}
		for err == nil && decoder.PeekKind() != ']' {
			var item any
			item, err = decodeValue(decoder)
			items = append(items, item)
		}
		return items, skipClosingToken(decoder, err)
	}
	return nil, err
}

// skipClosingToken reads the end of an object or array, unless err, which it then returns, came first.
func skipClosingToken(decoder *jsontext.Decoder, err error) error {
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}
