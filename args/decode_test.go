package args

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDecodeConvertsScalars(t *testing.T) {
	for _, c := range []struct {
		valueType Type
		expected  any // nil: rejected
		inputs    []string
	}{
		{Bool, true, []string{`true`, `"y"`, `" YES "`, `"On"`, `"True"`, `"t"`, `"1"`, `1`, `1.0`}},
		{Bool, false, []string{`false`, `"n"`, `"No"`, `"off"`, `"FALSE"`, `"f"`, `"0"`, `0`, `0.0`}},
		{Bool, nil, []string{`2`, `"1.0"`, `"maybe"`, `" "`, `[true]`, `{}`}},
		{Int, 5, []string{`5`, `"5"`, `" 5 "`, `"+5"`, `"005"`, `5.0`, `"5.0"`}},
		{Int, 1000, []string{`"1_000"`, `"1e3"`, `"01000"`}},
		{Int, nil, []string{`true`, `false`, `"True"`}},
		{Int, nil, []string{`5.5`, `"0x10"`, `"0x1p4"`, `"_1"`, `"1,000"`, `"nan"`, `1e+22`, `99999999999999999999`, `[1]`}},
		{Float, -1.0, []string{`-1`, `" -1 "`, `"-1.0"`, `"-10e-1"`}},
		{Float, nil, []string{`true`, `false`}},
		{Float, nil, []string{`"x"`, `"nan"`, `"-inf"`, `1e999`, `"0,5"`, `{}`}},
		{String, "5", []string{`5`, `"5"`}},
		{String, "1.0", []string{`1.0`}},
		{String, "True", []string{`true`}},
		{String, " a\n", []string{`" a\n"`}},
		{String, "123456789012345678901234567890", []string{`123456789012345678901234567890`}},
		{String, nil, []string{`["a"]`, `{"a": 1}`}},
	} {
		for _, input := range c.inputs {
			values, _, err := Decode([]Spec{{Name: "p", Type: c.valueType}}, parseParams(t, `{"p":`+input+`}`))
			if values["p"] != c.expected || (err != nil) != (c.expected == nil) {
				t.Errorf("%s %s: actual %#v, %v; expected %#v", c.valueType, input, values["p"], err, c.expected)
			}
		}
	}
}

func TestDecodeLeavesEmptyOptionUnset(t *testing.T) {
	for valueType := String; valueType <= Raw; valueType++ {
		for _, input := range []string{`""`, `null`, omit} {
			values, _, err := Decode([]Spec{{Name: "p", Type: valueType}}, parseParams(t, `{"p":`+input+`}`))
			if err != nil || values.Has("p") {
				t.Errorf("%s %s: actual %v, %v", valueType, input, values, err)
			}
		}
	}
}

func TestDecodeNormalizesChoices(t *testing.T) {
	specs := []Spec{{Name: "p", Choices: []string{"None", "Off", "2", "SystemAssigned, UserAssigned"}}}
	for input, expected := range map[string]string{
		`"none"`: "None", `" NONE\n"`: "None", `false`: "Off", `"False"`: "Off", `2`: "2",
		`"systemassigned,userassigned"`: "SystemAssigned, UserAssigned",
	} {
		if values, _, err := Decode(specs, parseParams(t, `{"p":`+input+`}`)); values.GetString("p") != expected {
			t.Errorf("%s: actual %v, %v; expected %s", input, values, err, expected)
		}
	}
}

func TestDecodeAcceptsOtherValuesOfOpenChoices(t *testing.T) {
	specs := []Spec{{Name: "p", Choices: []string{"None", "RHEL_BYOS"}, OpenChoices: true}}
	for input, expected := range map[string]string{
		`"rhel_byos"`: "RHEL_BYOS", `"Sles_Standard"`: "Sles_Standard", `3`: "3", `true`: "", `["a"]`: "", `" "`: "",
	} {
		values, _, err := Decode(specs, parseParams(t, `{"p":`+input+`}`))
		if values.GetString("p") != expected || (err != nil) != (expected == "") {
			t.Errorf("%s: actual %v, %v; expected %q", input, values, err, expected)
		}
	}
}

func TestDecodeRejectsUnquotedNumber(t *testing.T) {
	specs := []Spec{{Name: "time", RejectNumber: true}}
	_, _, err := Decode(specs, parseParams(t, `{"time": 1170}`))
	assertErrorContains(t, err, "Option time must be a quoted string, but is 1170; an unquoted number is ambiguous")
	if values, _, err := Decode(specs, parseParams(t, `{"time": "1930"}`)); values.GetString("time") != "1930" {
		t.Errorf("actual %v, %v", values, err)
	}
}

func TestDecodeKeepsEmptyStringOnRequest(t *testing.T) {
	specs := []Spec{{Name: "a", KeepEmpty: true, Aliases: []string{"alias"}}, {Name: "b", KeepEmpty: true}, {Name: "c"}}
	values, _, err := Decode(specs, parseParams(t, `{"alias": "", "b": null, "c": ""}`))
	if err != nil || len(values) != 1 || values["a"] != "" {
		t.Errorf("actual %v, %v", values, err)
	}
}

func TestDecodeExpandsPaths(t *testing.T) {
	t.Setenv("HOME", "/home/ops")
	t.Setenv("KEYS", "~/keys")
	for input, expected := range map[string]string{
		"~": "/home/ops", "$KEYS/../a": "/home/ops/keys/../a", "/x/${KEYS}b": "/x/~/keysb",
		"$NOT_SET_HERE/a": "$NOT_SET_HERE/a", "~no-such-user/a": "~no-such-user/a",
	} {
		values, _, err := Decode([]Spec{{Name: "p", Type: Path}}, map[string]any{"p": input})
		if values.GetString("p") != expected {
			t.Errorf("%s: actual %v, %v; expected %s", input, values, err, expected)
		}
	}
}

func TestDecodeConvertsListsAndDicts(t *testing.T) {
	for input, expected := range map[string]string{
		`{"zones": 1}`:                    `{"zones":["1"]}`,
		`{"zones": "1, 2 "}`:              `{"zones":["1","2"]}`,
		`{"zones": "[1, '2']"}`:           `{"zones":["1","2"]}`,
		`{"zones": []}`:                   `{"zones":[]}`,
		`{"zones": [` + omit + `]}`:       `{"zones":[]}`,
		`{"sources": ["a",` + omit + `]}`: `{"allowed_sources":["a"]}`,

		`{"tags": {}}`: `{"tags":{}}`,
		`{"tags": {"a": "", "b": null, "c": [` + omit + `, 1.10]}}`: `{"tags":{"a":"","b":null,"c":[1.10]}}`,
		`{"tags": " {\"a\": 1.0}"}`:                                 `{"tags":{"a":1.0}}`,
		`{"tags": "a=1 b=2"}`:                                       `{"tags":{"a":"1","b":"2"}}`,
		`{"tags": "a=b=c, d=\"x y\",e=1\\,2\nf="}`:                  `{"tags":{"a":"b=c","d":"x y","e":"1,2","f":""}}`,

		`{"image": "ubuntu"}`:               `{"image":"ubuntu"}`,
		`{"image": {"sku": 22.04}}`:         `{"image":{"sku":"22.04"}}`,
		`{"image": "{'sku': 9}"}`:           `{"image":{"sku":"9"}}`,
		`{"nics": ["a", {"primary": "y"}]}`: `{"nics":["a",{"primary":true}]}`,
		`{"nics": "a, b"}`:                  `{"nics":["a","b"]}`,

		`{"data_disks": ["lun=0 caching=none"]}`:          `{"data_disks":[{"caching":"None","lun":0}]}`,
		`{"data_disks": "{'lun': 0, 'caching': None}"}`:   `{"data_disks":[{"lun":0}]}`,
		`{"vms": [{}, {"data_disks": "[{\"lun\": 1}]"}]}`: `{"vms":[{},{"data_disks":[{"lun":1}]}]}`,
	} {
		values, warnings, err := Decode(buildVMSpecs(), parseParams(t, input))
		if actual := encodeJSON(t, values); actual != expected || warnings != nil {
			t.Errorf("%s:\nactual  %s, %q, %v\nexpected %s", input, actual, warnings, err, expected)
		}
	}
}

func TestParseDictReadsPythonLiterals(t *testing.T) {
	for input, expected := range map[string]string{
		`{'a': True, 'b': None, 1: (False,), "c": {},}`: `{"1":[false],"a":true,"b":null,"c":{}}`,
		`{'n': [-1, +2, 1_000, .5, 5., 1e+22]}`:         `{"n":[-1,2,1000,0.5,5.0,1e+22]}`,
		`{u'é': 'O\'N "x" \xe9\u00e9\n\\ C:\dir'}`:      `{"é":"O'N \"x\" éé\n\\ C:\\dir"}`,
		`{'k': datetime.date(2024, 1, 2)}`:              `{"k":"2024-01-02"}`,
		`{'k': datetime.datetime(2024, 1, 2, 3, 4)}`:    `{"k":"2024-01-02T03:04:00"}`,

		`{'k': datetime.datetime(2024, 1, 2, 3, 4, 5, tzinfo=datetime.timezone.utc)}`: `{"k":"2024-01-02T03:04:05+00:00"}`,
	} {
		if actual, err := parseDict(input); encodeJSON(t, actual) != expected {
			t.Errorf("%s:\nactual  %s, %v\nexpected %s", input, encodeJSON(t, actual), err, expected)
		}
	}
	for _, input := range []string{
		`{`, `{'a'}`, `{'a': 1} x`, `{'a': b}`, `{'a': 'b}`, `{'a': 'b\`, `{'a': 007}`, `{'a': '\x1'}`,
		`{[1]: 2}`, `{'a': 1,,}`, `{'a': Truer}`, `{'a': datetime.now()}`,
	} {
		if actual, err := parseDict(input); err == nil {
			t.Errorf("%s: actual %v, expected an error", input, actual)
		}
	}
}

func TestDecodeWarnsOfAliasesAndIgnoredOptions(t *testing.T) {
	for _, c := range []struct{ input, values, warning string }{
		{`{"subnet": "b"}`, `{"subnet_name":"b"}`, ""},
		{`{"subnet_name": "a", "subnet": ""}`, `{"subnet_name":"a"}`, ""},
		{`{"subnet_name": null, "subnet": "b"}`, `{"subnet_name":"b"}`, ""},
		{
			`{"vms": [{"subnet_name": "a", "subnet": "b"}]}`, `{"vms":[{"subnet_name":"b"}]}`,
			"Both option vms[0].subnet_name and its alias subnet are set; subnet is used.",
		},
		{
			`{"plan": {"prodcut": "hunter2"}}`, `{"plan":{}}`,
			"Option plan.prodcut is unknown and was ignored; did you mean product?",
		},
	} {
		values, warnings, err := Decode(buildVMSpecs(), parseParams(t, c.input))
		if encodeJSON(t, values) != c.values || strings.Join(warnings, "\n") != c.warning {
			t.Errorf("%s: actual %v, %q, %v", c.input, values, warnings, err)
		}
	}
}

func TestValuesGettersReturnValueOrZero(t *testing.T) {
	getAll := func(v Values) []any {
		return []any{
			v.Has("started"), v.GetString("name"), v.GetBool("started"), v.GetInt("pin"),
			v.GetStrings("zones"), v.GetList("nics"), v.GetDicts("nics"), v.GetDict("image"), v.GetMap("tags"),
		}
	}
	values, _, err := Decode(buildVMSpecs(), parseParams(t, `{"name": "a", "started": 1, "pin": 2,
		"zones": [], "nics": ["b", {"name": "c"}], "image": {}, "tags": {"d": 4}}`))
	if err != nil {
		t.Fatal(err)
	}
	nic := Values{"name": "c"}
	set := []any{true, "a", true, 2, []string{}, []any{"b", nic},
		[]Values{nic}, Values{}, map[string]any{"d": json.Number("4")}}
	unset := []any{false, "", false, 0, []string(nil), []any(nil), []Values(nil), Values(nil), map[string]any(nil)}
	if diff := cmp.Diff(set, getAll(values)) + cmp.Diff(unset, getAll(nil)); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkFleet(b *testing.B) {
	entry := buildVMSpecs()[1:]
	for i := len(entry); i < 100; i++ {
		entry = append([]Spec{{Name: fmt.Sprint("option_", i)}}, entry...)
	}
	specs := []Spec{{Name: "vms", Type: List, Elements: Dict, Options: entry}}
	vm := `{"name": "web", "state": "Present", "admin_password": "hunter2", "tags": {"a": 1}, "data_disks": [{"lun": "0"}]}`
	params := parseParams(b, `{"vms": [`+strings.Repeat(vm+",", 4999)+vm+`]}`)
	b.Run("Decode", func(b *testing.B) {
		for b.Loop() {
			if _, _, err := Decode(specs, params); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("ListSecrets", func(b *testing.B) {
		for b.Loop() {
			ListSecrets(specs, params)
		}
	})
}
