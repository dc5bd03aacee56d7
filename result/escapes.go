package result

import (
	"encoding/json/jsontext"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An offsetMap has, for the end of each escape sequence, its offsets in the unescaped string and in the source.
type offsetMap []offsetPair

type offsetPair struct{ plain, source int }

// getSourceOffset returns the source offset of plain, an offset in the unescaped string.
func (s offsetMap) getSourceOffset(plain int) int {
	pairCount := sort.Search(len(s), func(i int) bool { return s[i].plain > plain })
	if pairCount == 0 {
		return plain
	}
	return s[pairCount-1].source + plain - s[pairCount-1].plain
}

// unescape returns text with one level of JSON, Go or Python backslash escapes decoded. The offsetMap is nil if text
// has none.
func unescape(text string) (string, offsetMap) {
	var (
		plain   strings.Builder
		offsets offsetMap
	)
	for rest := text; ; {
		offset := strings.IndexByte(rest, '\\')
		if offset < 0 {
			if len(offsets) == 0 {
				return text, nil
			}
			plain.WriteString(rest)
			return plain.String(), offsets
		}
		char, length := decodeEscape(rest[offset:])
		plain.WriteString(rest[:offset])
		plain.WriteRune(char)
		rest = rest[offset+length:]
		if length > 1 {
			offsets = append(offsets, offsetPair{plain.Len(), len(text) - len(rest)})
		}
	}
}

// decodeEscape returns the character and length of the escape sequence at the start of text. An invalid sequence
// decodes to a backslash.
func decodeEscape(text string) (char rune, length int) {
	if len(text) > 1 && strings.IndexByte(`"'/`, text[1]) >= 0 {
		return rune(text[1]), 2
	}
	if char, _, rest, err := strconv.UnquoteChar(text, 0); err == nil {
		return char, len(text) - len(rest)
	}
	const pair = len(`\ud83d\ude00`) // a JSON surrogate pair, which strconv rejects
	if len(text) >= pair {
		decoded, err := jsontext.AppendUnquote(nil, `"`+text[:pair]+`"`)
		if char, size := utf8.DecodeRune(decoded); err == nil && size == len(decoded) {
			return char, pair
		}
	}
	return '\\', 1
}
