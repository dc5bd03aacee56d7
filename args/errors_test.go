package args

import (
	"strings"
	"testing"
)

func TestDecodeErrorsHavePathAndHintButNoSecret(t *testing.T) {
	for _, c := range []struct{ input, expected string }{
		{`{"vms": [{}, {"data_disks": [{"lun": "x"}]}]}`, `Option vms[1].data_disks[0].lun must be an integer, but is "x".`},
		{`{"data_disks": [{}]}`, "Option data_disks[0].lun is required"},
		{`{"data_disks": [{"lun": ""}]}`, "Option data_disks[0].lun is required"},
		{`{"state": "gone"}`, `Option state must be one of "present", "absent", but is "gone".`},
		{`{"state": false}`, "but is false (YAML reads an unquoted"},
		{`{"started": 2}`, "Option started must be true or false, but is 2."},
		{`{"allowed_sources": ""}`, "Option allowed_sources is empty"},
		{`{"sources": ""}`, "Option sources is empty"},
		{`{"allowed_sources": ["10.0.0.1", null]}`, "Option allowed_sources[1] is empty"},
		{`{"allowed_sources": " "}`, "Option allowed_sources is empty"},
		{`{"allowed_sources": null}`, "Option allowed_sources is empty or null"},
		{`{"vms": [{"sources": null}]}`, "Option vms[0].sources is empty or null"},
		{`{"vms": [""]}`, "Option vms[0] is empty"},
		{`{"vms": [null]}`, "Option vms[0] is empty"},
		{`{"nics": ["a", " \t"]}`, "Option nics[1] is empty"},
		{`{"zones": "1,"}`, "Option zones[1] is empty"},
		{`{"zones": "['']"}`, "Option zones[0] is empty"},
		{`{"data_disks": [{"lun": true}]}`, "Option data_disks[0].lun must be an integer, but is true"},
		{`{"tags": "{'a': ` + strings.Repeat("[", 64) + `"}`,
			"Option tags nests lists and dictionaries deeper than the limit of 64"},

		{`{"vm_szie": null}`, "Option vm_szie is unknown; did you mean vm_size?"},
		{`{"size": 1}`, "did you mean vm_size?"},
		{`{"VmSize": 1}`, "did you mean vm_size?"},
		{`{"vms": [{"subnett": 1}]}`, "Option vms[0].subnett is unknown; did you mean subnet?"},
		{`{"image": {"colour": 1}}`, "Option image.colour is unknown; the options here are offer, sku."},

		{`{"admin_pasword": "hunter2"}`, "did you mean admin_password?"},
		{`{"admin_password:hunter2": null}`, `Option admin_password... is unknown; write each option as "name: value"`},
		{`{"state": "present admin_password:hunter2"}`, "a string of 30 bytes (not shown"},
		{`{"pin": "hunter2"}`, "Option pin must be an integer, but is a string."},
		{`{"vault": {"version": "hunter2"}}`, "Option vault.version must be an integer, but is a string."},
		{`{"custom_data": {"a": "hunter2"}}`, "Option custom_data must be a string, but is a dictionary; give one value"},
		{`{"name": ["hunter2"]}`, "Option name must be a string, but is a list"},
		{`{"vms": {"admin_password": "hunter2"}}`,
			`Option vms must be a list, but is a dictionary; put "- " before each entry`},
		{`{"vms": "[{'admin_password': 'hunter2'"}`, "Option vms must be a list, but is a bracketed string"},
		{`{"vms": ["hunter2"]}`, "Option vms[0] must be a dictionary"},
		{`{"tags": ["hunter2"]}`, "Option tags must be a dictionary, but is a list"},
		{`{"tags": "a=1 hunter2"}`, "Option tags must be a dictionary"},
		{`{"tags": "a=O'Neil b=hunter2"}`, "Option tags must be a dictionary"},
	} {
		values, _, err := Decode(buildVMSpecs(), parseParams(t, c.input))
		assertErrorContains(t, err, c.expected)
		if err != nil && (values != nil || strings.Count(err.Error(), "Option ") != 1) {
			t.Errorf("%s: actual %v, %v; expected one error and no values", c.input, values, err)
		}
	}
}

func TestDecodeLimitsErrorAndWarningCount(t *testing.T) {
	entry := `{"started": 2, "subnet": "a", "subnet_name": "b"}`
	_, warnings, err := Decode(buildVMSpecs(), parseParams(t, `{"vms": [`+strings.Repeat(entry+",", 4999)+entry+`]}`))
	assertErrorContains(t, err,
		"Option vms[9].started must be true or false, but is 2. Further errors about options, not shown: 4990.")
	if len(warnings) != 11 || warnings[10] != "Further warnings about options, not shown: 4990." {
		t.Errorf("actual %d warnings", len(warnings))
	}
}
