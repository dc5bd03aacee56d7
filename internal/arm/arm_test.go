package arm_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/tests/assert"
)

func parseDoc(t *testing.T, text string) arm.Doc {
	t.Helper()
	doc, err := arm.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestApplyEditsAndBuildPatchAgree(t *testing.T) {
	const before = `{"big":12345678901234567890,"p":{"size":"a","gone":1,"disks":[{"lun":0,"new":true},{"lun":1}]}}`
	disks := arm.ParsePath("p.disks")
	for _, testCase := range []struct {
		reason        string
		edit          arm.Edit
		edited, patch string
	}{
		{"a PATCH holds only what changed, in the spelling that it was given", arm.Edit{Path: arm.ParsePath("p.size"), Value: "b"},
			`{"size":"b","gone":1,"disks":[{"lun":0,"new":true},{"lun":1}]}`, `{"size":"b"}`},
		{"a PATCH removes with null", arm.Edit{Path: arm.ParsePath("p.gone")},
			`{"size":"a","disks":[{"lun":0,"new":true},{"lun":1}]}`, `{"gone":null}`},
		{"a changed array goes whole, with its unknown properties", arm.Edit{Path: disks.Item("lun", 1).Key("caching"), Value: "None"},
			`{"size":"a","gone":1,"disks":[{"lun":0,"new":true},{"lun":1,"caching":"None"}]}`, `{"disks":[{"lun":0,"new":true},{"lun":1,"caching":"None"}]}`},
		{"an item is added by its key", arm.Edit{Path: disks.Item("lun", 7).Key("name"), Value: "x"},
			`{"size":"a","gone":1,"disks":[{"lun":0,"new":true},{"lun":1},{"lun":7,"name":"x"}]}`, `{"disks":[{"lun":0,"new":true},{"lun":1},{"lun":7,"name":"x"}]}`},
		{"an item is removed by its key", arm.Edit{Path: disks.Item("lun", 0)},
			`{"size":"a","gone":1,"disks":[{"lun":1}]}`, `{"disks":[{"lun":1}]}`},
		{"removing from a missing item creates none", arm.Edit{Path: disks.Item("lun", 9).Key("name")},
			`{"size":"a","gone":1,"disks":[{"lun":0,"new":true},{"lun":1}]}`, `{"disks":[{"lun":0,"new":true},{"lun":1}]}`},
	} {
		t.Run(testCase.reason, func(t *testing.T) {
			doc := parseDoc(t, before)
			assert.JSONEqual(
				t,
				"JSON",
				arm.ApplyEdits(doc, []arm.Edit{testCase.edit}),
				`{"big":12345678901234567890,"p":`+testCase.edited+`}`,
			)
			assert.JSONEqual(t, "JSON", arm.BuildPatch(doc, []arm.Edit{testCase.edit}), `{"p":`+testCase.patch+`}`)
			assert.JSONEqual(t, "JSON", doc, before)
		})
	}
}

func TestApplyEditsKeepsKeyCase(t *testing.T) {
	edited := arm.ApplyEdits(
		parseDoc(t, `{"tags":{"Env":"a"}}`),
		[]arm.Edit{{Path: arm.ParsePath("tags.env"), Value: "b"}},
	)
	assert.JSONEqual(t, "JSON", edited, `{"tags":{"Env":"b"}}`)
}

func TestMatchesComparesSubset(t *testing.T) {
	for _, testCase := range []struct {
		expected, current string
		fold, exact       bool
	}{
		{`"Premium_LRS"`, `"premium_lrs"`, true, false},
		{`"/subscriptions/s/a"`, `"/Subscriptions/S/A"`, true, true},
		{`-1`, `-1.0`, true, true},
		{`"5"`, `5`, true, true},
		{`"1.10"`, `"1.1"`, false, false},
		{`false`, `null`, true, true},
		{`true`, `null`, false, false},
		{`0`, `null`, false, false},
		{`null`, `"x"`, false, false},
		{`[]`, `null`, true, true},
		{`["a","b"]`, `["b","a"]`, false, false},
		{`{"id":"a"}`, `{"id":"a","readOnly":1}`, true, true},
		{`{"id":"a"}`, `"a"`, false, false},
	} {
		pair := parseDoc(t, `{"expected":`+testCase.expected+`,"current":`+testCase.current+`}`)
		if fold, exact := arm.MatchesFold(pair["expected"], pair["current"]),
			arm.MatchesExact(pair["expected"], pair["current"]); fold != testCase.fold ||
			exact != testCase.exact {
			t.Errorf("%s against %s: MatchesFold %t, MatchesExact %t", testCase.expected, testCase.current, fold, exact)
		}
	}
}

func TestRedactRemovesSecretsAndKeepsTags(t *testing.T) {
	doc := parseDoc(
		t,
		`{"value":[{"tags":{"userData":"a tag"},"properties":{"userData":"aGVsbG8=","osProfile":{"AdminPassword":"p w",
		"windowsConfiguration":{"additionalUnattendContent":[{"settingName":"AutoLogon","content":"<x/>"}]}},"other":{"content":"kept"}}}]}`,
	)
	assert.JSONEqual(t, "JSON", arm.Redact(doc), `{"value":[{"tags":{"userData":"a tag"},"properties":{"osProfile":{
		"windowsConfiguration":{"additionalUnattendContent":[{"settingName":"AutoLogon"}]}},"other":{"content":"kept"}}}]}`)
	if diff := cmp.Diff(
		[]string{"<x/>", "aGVsbG8=", "hello", "p w"},
		slices.Sorted(slices.Values(arm.ListSecrets(doc))),
	); diff != "" {
		t.Error(diff)
	}
}

var baseID = arm.ID{Subscription: "s", Group: "g"}

func TestResolveAcceptsOnlyOneResourceOfType(t *testing.T) {
	const network = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/"
	for _, testCase := range []struct{ resourceType, text, expected string }{
		{arm.NIC, " web01 ", network + "networkInterfaces/web01"},
		{arm.Subnet, "net/web", network + "virtualNetworks/net/subnets/web"},
		{arm.NIC, "/SUBSCRIPTIONS/t/resourcegroups/Größe(1)/providers/microsoft.network/networkinterfaces/a/",
			"/subscriptions/t/resourceGroups/Größe(1)/providers/microsoft.network/networkinterfaces/a"},
	} {
		if id, err := baseID.Resolve(testCase.resourceType, testCase.text); err != nil ||
			id.String() != testCase.expected {
			t.Errorf("%q returned %q, %v", testCase.text, id, err)
		}
	}
	for _, text := range []string{
		"", ".", "..", "a/b", "../a", "a?x=1", "a#b", "a%2Fb", "a b", "a\nb", `a\b`, "-a", "a.", strings.Repeat("a", 81),
		network + "publicIPAddresses/a", network + "networkInterfaces/..", network + "networkInterfaces",
		"/subscriptions/s/resourceGroups/../providers/Microsoft.Network/networkInterfaces/a",
		"/subscriptions//resourceGroups/g/providers/Microsoft.Network/networkInterfaces/a",
	} {
		if id, err := baseID.Resolve(arm.NIC, text); err == nil {
			t.Errorf("%q was accepted as %q", text, id)
		}
	}
}

// Whatever Resolve accepts addresses one resource of the type asked for, and nothing else.
func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"web", "net/web", "a/../b", "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/n/subnets/s"} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, child bool) {
		resourceType, segments := arm.NIC, 9
		if child {
			resourceType, segments = arm.Subnet, 11
		}
		id, err := baseID.Resolve(resourceType, text)
		if err != nil {
			return
		}
		address, err := url.Parse("https://arm.invalid" + id.String())
		if err != nil || address.RawQuery+address.Fragment != "" || address.JoinPath().Path != id.String() {
			t.Fatalf("%q returns the URL %v, %v", text, address, err)
		}
		if parsed := arm.ParseIDOrZero(id.String()); parsed != id || !parsed.Is(resourceType) ||
			len(strings.Split(id.String(), "/")) != segments {
			t.Fatalf("%q returns %#v, which reads back as %#v", text, id, parsed)
		}
	})
}

func TestMatchesUnorderedCountsDuplicates(t *testing.T) {
	assert.Equal(t, "[1, 1] against [1, 2]", arm.MatchesUnordered([]any{1, 1}, []any{1, 2}), false)
	assert.Equal(t, "[1, 2, 1] against [1, 1, 2]", arm.MatchesUnordered([]any{1, 2, 1}, []any{1, 1, 2}), true)
}
