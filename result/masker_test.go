package result

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func newMasker(secrets ...string) *Masker {
	var m Masker
	m.SetLayout(
		Layout{EntriesKey: "vms", IdentifierKeys: []string{"vm_size", "computer_name", "network_interface_names"}},
	)
	m.Add(secrets...)
	return &m
}

func TestMaskTextMasksEveryEncoding(t *testing.T) {
	const secret = "p\"a\\s/s<&é😀 1"
	m := newMasker(secret)
	for _, encoding := range []string{
		secret,
		base64.StdEncoding.EncodeToString([]byte(secret)),
		base64.RawStdEncoding.EncodeToString([]byte(secret)),
		`p\"a\\s/s\u003c\u0026é😀 1`,                      // Go
		`p\"a\\s/s<&\u00e9\ud83d\ude00 1`,                // Python
		`p\u0022a\\s\/s\u003C\u0026\u00E9\uD83D\uDE00 1`, // .NET
		`p\\\"a\\\\s/s\\u003c\\u0026\\u00e9😀 1`,          // JSON within JSON
		`p%22a%5Cs%2Fs%3C%26%C3%A9%F0%9F%98%80+1`,        // a form
	} {
		if actual := m.MaskText(`\t\q x` + encoding + `y\n`); actual != `\t\q x********y\n` {
			t.Errorf("%s: actual %s", encoding, actual)
		}
	}
}

func TestMaskTextRespectsScopeAndOverlap(t *testing.T) {
	for _, c := range []struct {
		secrets        []string
		text, expected string
	}{
		{nil, "no secrets", "no secrets"},
		{[]string{"", " \n"}, "a \n b", "a \n b"},
		{[]string{"a"}, "Azure has refused data disk 'a' of vm-a.", "Azure has refused data disk '********' of vm-a."},
		{[]string{"1"}, "web-1 at 10.0.0.1 has 1.5 GB and data 1.", "web-1 at 10.0.0.1 has 1.5 GB and data ********."},
		{[]string{"web"}, `webé d2Vi line\nweb`, `webé ******** line\n********`},
		{[]string{"password"}, "xpasswordx", "x********x"},
		{[]string{"#!/bin/sh\nid\n"}, `bad: "#!/bin/sh\nid".`, `bad: "********".`},
		{[]string{"Secret-1234", "Secret-12345678", "Secret-99"},
			"Secret-12345678 Secret-12345 Secret-9", "******** ********5 Secret-9"},
		{[]string{"first-overlap", "overlap-second"}, "(first-overlap-second)", "(********)"},
	} {
		if actual := newMasker(c.secrets...).MaskText(c.text); actual != c.expected {
			t.Errorf("%q in %q: actual %q, expected %q", c.secrets, c.text, actual, c.expected)
		}
	}
}

// A two-letter alphabet makes secrets share prefixes and overlap.
func TestMaskTextMatchesNaiveSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[ab]{8,11}`), 1, 40).Draw(t, "secrets")
		text := rapid.StringMatching(`[ab]{40,80}`).Draw(t, "text")
		masked := []byte(text)
		for _, secret := range secrets {
			for offset := range len(text) {
				if strings.HasPrefix(text[offset:], secret) {
					copy(masked[offset:], strings.Repeat("*", len(secret)))
				}
			}
		}
		expected := string(masked)
		for strings.Contains(expected, mask+"*") {
			expected = strings.ReplaceAll(expected, mask+"*", mask)
		}
		if actual := newMasker(secrets...).MaskText(text); actual != expected {
			t.Fatalf("actual %s, expected %s", actual, expected)
		}
	})
}

func TestMaskerSupportsConcurrentUse(t *testing.T) {
	var (
		m       Masker
		workers sync.WaitGroup
	)
	for worker := range 8 {
		workers.Go(func() {
			for i := range 200 {
				token := fmt.Sprintf("token-%d-of-worker-%d", i, worker)
				m.Add(token)
				if actual := m.MaskText("Bearer " + token); actual != "Bearer ********" {
					t.Errorf("actual %s", actual)
				}
			}
		})
	}
	workers.Wait()
}

func FuzzWriteMasksSecret(f *testing.F) {
	f.Add("Passw0rd!", `Azure said \`, "\u0085")
	f.Add("#cloud-config\n\"é😀\"\\n", `\ud83d`, `\u00`)
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		secret = strings.TrimSpace(secret)
		if len(secret) < minSubstringLength || strings.Contains(secret, "*") || !utf8.ValidString(secret) {
			return
		}
		m := newMasker(secret)
		if actual := m.MaskText(string(quote(secret))); !strings.Contains(actual, mask) {
			t.Errorf("the escaped secret is left in %s", actual)
		}
		text := strings.ToValidUTF8(before, "?") + secret + strings.ToValidUTF8(after, "?")
		line := writeLine(t, m, map[string]any{"msg": text, "state": map[string]string{before: text}})
		var result struct{ Msg string }
		if err := json.Unmarshal([]byte(line), &result); err != nil || strings.Contains(result.Msg, secret) {
			t.Errorf("actual %s, %v", line, err)
		}
	})
}
