package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
)

type object = map[string]any

// writeLine returns the output of m.Write for result, and fails unless it is exactly one line.
func writeLine(t *testing.T, m *Masker, result object) string {
	t.Helper()
	var out strings.Builder
	if err := m.Write(&out, result); err != nil {
		t.Fatal(err)
	}
	line, ended := strings.CutSuffix(out.String(), "\n")
	if !ended || strings.ContainsAny(line, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029") {
		t.Fatalf("not one line: %q", out.String())
	}
	return line
}

func quote(text string) []byte {
	data, _ := marshal(text) // A string always encodes.
	return data
}

func buildVMResult(name string) object {
	return object{"changed": true, "state": object{
		"id":   "/subscriptions/1/resourceGroups/production/providers/Microsoft.Compute/virtualMachines/" + name,
		"name": name, "location": "eastus", "vm_size": "Standard_D2s_v3", "lun": 1, "private_ip_address": "10.0.0.1",
		"tags": object{
			"role": "web", "n": "1", "env": "Production", "host": "web-prod-01", "msg": "web", "label": "role=web",
			"peer": "australiasoutheast", "net": "192.168.100.0/24", "v6": "2001:db8::1", "flag": "true",
		},
	}}
}

func TestWritePreservesDataThatMatchesOrdinaryUserData(t *testing.T) {
	const name = "Web-Frontend-EastUS-001"
	expected := writeLine(t, new(Masker), buildVMResult(name))
	for _, userData := range []string{
		"web", "1", "a", "true", "eastus", "production", "Production", "web-prod-01", "role=web", "australiasoutheast",
		"10.0.0.1", "192.168.100.0/24", "2001:db8::1", "Standard_D2s_v3", "Microsoft.Compute", name + "\n", `","`,
	} {
		if actual := writeLine(t, newMasker(userData), buildVMResult(name)); actual != expected {
			t.Errorf("%q: actual %s", userData, actual)
		}
	}
}

func TestWriteMasksCredentialsInData(t *testing.T) {
	type state struct {
		Tags map[string]string `json:"tags"`
	}
	for _, secret := range []string{
		"Ab1!xy", "Passw0rd", "Summer-2024", "s3cret-value", `p"a\s<s>1`, "9f86d081884c7d65", "correcthorsebatterystaple",
		"6f1c2a34-0b7e-4c55-9a10-3d2e8f7b6c01", "#cloud-config\nruncmd: [id]",
	} {
		actual := writeLine(t, newMasker(secret), object{
			"diff":  object{"after": []any{[]byte(secret), json.RawMessage(quote(secret))}},
			"state": state{Tags: map[string]string{"name": secret, "note": "x" + secret + "y"}},
		})
		expected := `{"diff":{"after":["********","********"]},"state":{"tags":{"name":"********","note":"x********y"}}}`
		if actual != expected {
			t.Errorf("%q: actual %s", secret, actual)
		}
	}
}

func TestWriteEncodesResults(t *testing.T) {
	m := newMasker("web", "Passw0rd!")
	for _, c := range []struct {
		result   object
		expected string
	}{
		{nil, `{}`},
		{NewFailure(errors.New("bad data web")), `{"changed":false,"failed":true,"msg":"bad data ********"}`},
		{object{"failed": true}, `{"failed":true,"msg":"The module failed without an error message."}`},
		{object{"failed": false}, `{"failed":false}`},
		{object{"actions": []string{"web"}, "warnings": []any{"web"}}, `{"actions":["********"],"warnings":["********"]}`},
		{object{"vms": []object{{"msg": "web", "role": "web"}}}, `{"vms":[{"msg":"********","role":"web"}]}`},
		{object{"state": object{"Passw0rd!": 1, "name": "Passw0rd!"}}, `{"state":{"Passw0rd!":1,"name":"********"}}`},
		{object{"ansible_facts": nil, "diff": nil}, `{"diff":null}`},
		{object{"ansible_facts": object(nil)}, `{}`},
		{object{"ansible_facts": json.RawMessage(nil)}, `{}`},
		{object{"ansible_facts": object{"n": json.Number("1.10")}}, `{"ansible_facts":{"n":1.10}}`},
		{object{"msg": "a\u0085b", "state": object{"\u0085": "Å"}}, `{"msg":"a\u0085b","state":{"\u0085":"Å"}}`},
		{object{"vms": []json.RawMessage(nil)}, `{"vms":[]}`},
		{
			object{"vms": []json.RawMessage{[]byte("{\r\n\"msg\":\"web\u0085\u2028\"}"), nil}},
			`{"vms":[{"msg":"web\u0085\u2028"},null]}`,
		},
	} {
		if actual := writeLine(t, m, c.result); actual != c.expected {
			t.Errorf("actual  %s\nexpected %s", actual, c.expected)
		}
	}
}

func TestWriteEmbedsEncodedEntry(t *testing.T) {
	m := newMasker("Passw0rd!")
	entry, err := m.Encode(NewFailure(errors.New("Passw0rd! is weak")))
	if err != nil {
		t.Fatal(err)
	}
	expected := `{"vms":[{"changed":false,"failed":true,"msg":"******** is weak"}]}`
	if actual := writeLine(t, m, object{"vms": []json.RawMessage{entry}}); actual != expected {
		t.Errorf("actual %s", actual)
	}
}

func TestWriteOutputsNothingOnEncodingError(t *testing.T) {
	for _, value := range []any{math.NaN(), json.RawMessage(`{`), []json.RawMessage{[]byte(`1`), []byte(`x`)}} {
		var out strings.Builder
		err := new(Masker).Write(&out, object{"changed": true, "state": value})
		if err == nil || !strings.Contains(err.Error(), "state") || out.Len() > 0 {
			t.Errorf("%v: wrote %q, error %v", value, out.String(), err)
		}
	}
}

func TestWriteReturnsWriterError(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	if err := new(Masker).Write(writer, object{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("actual %v", err)
	}
}

func TestWriteDoesNotCopyEncodedEntries(t *testing.T) {
	entry := json.RawMessage(quote(strings.Repeat("x", 20_000)))
	result := object{"vms": slices.Repeat([]json.RawMessage{entry}, 500)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := newMasker("Passw0rd!").Write(io.Discard, result)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > 1<<20 {
		t.Errorf("a result of 10 MB allocated %d bytes, error %v", allocated, err)
	}
}

// Each VM adds two secrets with a common prefix, then encodes its result.
func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				var m Masker
				for i := range size {
					m.Add(fmt.Sprint("Passw0rd-", i), fmt.Sprint("#cloud-config\nhostname: web", i))
					if _, err := m.Encode(buildVMResult(fmt.Sprint("web", i))); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
