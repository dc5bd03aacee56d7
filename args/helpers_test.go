package args

import (
	"encoding/json"
	"strings"
	"testing"
)

const omit = `"__omit_place_holder__0123456789abcdef0123456789abcdef01234567"`

// buildVMSpecs has one option of each kind that the module declares.
func buildVMSpecs() []Spec {
	vm := []Spec{
		{Name: "name"},
		{Name: "vm_size"},
		{Name: "state", Choices: []string{"present", "absent"}},
		{Name: "subnet_name", Aliases: []string{"subnet"}},
		{Name: "admin_password", Aliases: []string{"admin_pass"}, Secret: true},
		{Name: "custom_data", Secret: true},
		{Name: "pin", Type: Int, Secret: true},
		{Name: "certificate", Type: Path, Secret: true},
		{Name: "vault", Type: Dict, Secret: true, Options: []Spec{{Name: "key"}, {Name: "version", Type: Int}}},
		{Name: "started", Type: Bool},
		{Name: "max_price", Type: Float},
		{Name: "tags", Type: Dict},
		{Name: "zones", Type: List},
		{Name: "allowed_sources", Aliases: []string{"sources"}, Type: List, RejectEmpty: true},
		{Name: "image", Type: Raw, Options: []Spec{{Name: "offer"}, {Name: "sku"}}},
		{Name: "plan", Type: Dict, IgnoreUnknown: true, Options: []Spec{{Name: "product"}}},
		{Name: "nics", Type: List, Elements: Raw, Options: []Spec{{Name: "name"}, {Name: "primary", Type: Bool}}},
		{Name: "data_disks", Type: List, Elements: Dict, Options: []Spec{
			{Name: "lun", Type: Int, Required: true},
			{Name: "caching", Choices: []string{"None", "ReadOnly"}},
		}},
	}
	return append([]Spec{{Name: "vms", Type: List, Elements: Dict, Options: vm}}, vm...)
}

func parseParams(tb testing.TB, object string) map[string]any {
	tb.Helper()
	task, err := parseTask([]byte(object))
	if err != nil {
		tb.Fatalf("%s: %v", object, err)
	}
	return task.Params
}

func encodeJSON(tb testing.TB, value any) string {
	tb.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// assertErrorContains fails unless err contains substring and not the secret hunter2.
func assertErrorContains(t *testing.T, err error, substring string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), substring) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("actual error %v\nexpected one with %q and without the secret", err, substring)
	}
}
