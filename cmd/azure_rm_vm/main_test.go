package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"azure_rm_vm/result"
)

func TestWriteResultWritesOneResult(t *testing.T) {
	const secret = "Corr3ct-horse!battery"
	for title, c := range map[string]struct {
		run       func() (map[string]any, error)
		code      int
		substring string
	}{
		"success":       {func() (map[string]any, error) { return map[string]any{"msg": "done"}, nil }, 0, "done"},
		"a failed task": {func() (map[string]any, error) { return map[string]any{"failed": true, "msg": "quota"}, nil }, 1, "quota"},
		"an error":      {func() (map[string]any, error) { return nil, errors.New("cannot read " + secret) }, 1, "cannot read"},
		"a panic":       {func() (map[string]any, error) { panic("lost " + secret) }, 1, "a bug in azure_rm_vm, please report it: lost"},
		"invalid JSON":  {func() (map[string]any, error) { return map[string]any{"price": math.NaN()}, nil }, 1, "NaN"},
	} {
		t.Run(title, func(t *testing.T) {
			var out bytes.Buffer
			code := writeResult(&out, func(masker *result.Masker) (map[string]any, error) {
				masker.Add(secret)
				return c.run()
			})
			var actual struct {
				Failed bool
				Msg    string
			}
			if err := json.Unmarshal(out.Bytes(), &actual); err != nil {
				t.Fatalf("%v in %s", err, &out)
			}
			if code != c.code || actual.Failed != (c.code == 1) || !strings.Contains(actual.Msg, c.substring) ||
				strings.Contains(out.String(), secret) {
				t.Errorf("exit code %d with %s", code, &out)
			}
		})
	}
}
