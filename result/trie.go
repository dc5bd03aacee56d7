package result

import (
	"bytes"
	"strings"
)

// A trie is a radix tree of secrets. Insertion is incremental, and lookup time is independent of how many secrets
// share a prefix, as cloud-init files do.
type trie struct {
	label      string    // the bytes of the edge from the parent
	scope      maskScope // of the secret that ends at this node, or noFields
	firstBytes []byte    // the first byte of each child's label
	children   []*trie
}

func (t *trie) findChild(firstByte byte) *trie {
	if i := bytes.IndexByte(t.firstBytes, firstByte); i >= 0 {
		return t.children[i]
	}
	return nil
}

func (t *trie) addChild(child *trie) {
	t.firstBytes = append(t.firstBytes, child.label[0])
	t.children = append(t.children, child)
}

func (t *trie) insert(secret string, scope maskScope) {
	for secret != "" {
		next := t.findChild(secret[0])
		if next == nil {
			next = &trie{label: secret}
			t.addChild(next)
		}
		shared := measureCommonPrefix(secret, next.label)
		if shared < len(next.label) {
			next.split(shared)
		}
		t, secret = next, secret[shared:]
	}
	t.scope = max(t.scope, scope)
}

// split truncates t.label at offset and moves the rest of the node to a new child.
func (t *trie) split(offset int) {
	tail := *t
	tail.label = t.label[offset:]
	*t = trie{label: t.label[:offset]}
	t.addChild(&tail)
}

// visitPrefixes calls found for each secret that text starts with, shortest first.
func (t *trie) visitPrefixes(text string, found func(length int, scope maskScope)) {
	for length := 0; length < len(text); {
		t = t.findChild(text[length])
		if t == nil || !strings.HasPrefix(text[length:], t.label) {
			return
		}
		length += len(t.label)
		if t.scope != noFields {
			found(length, t.scope)
		}
	}
}

func measureCommonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
