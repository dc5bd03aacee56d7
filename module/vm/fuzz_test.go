package vm

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/framework"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/reconcile"
	"azure_rm_vm/internal/resource"
	"azure_rm_vm/module/vm/output"
)

// In the bodies and tasks below, COMPUTE and NETWORK start the IDs of the VM's group.
var fuzzIDs = strings.NewReplacer(
	"COMPUTE", "/subscriptions/"+framework.PlaceholderSubscriptionID+"/resourceGroups/rg/providers/Microsoft.Compute",
	"NETWORK", "/subscriptions/"+framework.PlaceholderSubscriptionID+"/resourceGroups/rg/providers/Microsoft.Network",
)

const (
	fuzzCommonFields = `"location":"eastus","tags":{"ansible_vm_owner":"rg/web","env":"dev"}`
	fuzzVM           = `{` + fuzzCommonFields + `,"etag":"1","identity":{"type":"UserAssigned","userAssignedIdentities":{"a":{}}},"resources":[{"type":"a","properties":{"type":"b"}}],` +
		`"properties":{"provisioningState":"Succeeded","hardwareProfile":{"vmSize":"A"},"osProfile":{"adminUsername":"u","linuxConfiguration":{}},` +
		`"instanceView":{"statuses":[{"code":"PowerState/running"}]},"diagnosticsProfile":{"bootDiagnostics":{"enabled":true,"storageUri":"https://a.b/"}},` +
		`"networkProfile":{"networkInterfaces":[{"id":"NETWORK/networkInterfaces/web01","properties":{"deleteOption":"Delete"}}]},` +
		`"storageProfile":{"imageReference":{"offer":"o"},"osDisk":{"osType":"Linux","deleteOption":"Delete","managedDisk":{"id":"COMPUTE/disks/web"}},` +
		`"dataDisks":[{"lun":0,"diskSizeGB":8,"managedDisk":{"id":"COMPUTE/disks/data"}}]}}}`
	fuzzNIC = `{` + fuzzCommonFields + `,"properties":{"virtualMachine":{"id":"COMPUTE/virtualMachines/web"},"networkSecurityGroup":{"id":"NETWORK/networkSecurityGroups/web01"},` +
		`"ipConfigurations":[{"name":"default","properties":{"primary":true,"privateIPAddress":"10.0.0.4","subnet":{"id":"NETWORK/virtualNetworks/v/subnets/a"},` +
		`"publicIPAddress":{"id":"NETWORK/publicIPAddresses/web01"}}}]}}`
	fuzzPublicIP = `{` + fuzzCommonFields + `,"properties":{"ipAddress":"203.0.113.1","ipConfiguration":{"id":"NETWORK/networkInterfaces/web01/ipConfigurations/default"}}}`
	fuzzDisk     = `{` + fuzzCommonFields + `,"managedBy":"COMPUTE/virtualMachines/web","sku":{"name":"Standard_LRS"},"properties":{"diskSizeGB":8}}`
	fuzzGroup    = `{` + fuzzCommonFields + `,"properties":{"securityRules":[{"name":"azure_rm_vm_tcp_22","properties":{"priority":1000,"destinationPortRange":"22","sourceAddressPrefix":"*"}}]}}`
	// fuzzOther serves as a network, a subnet, an image and a list of sizes.
	fuzzOther = `{"location":"eastus","value":[{"name":"A"},{"name":"B"}],"properties":{"addressPrefix":"10.0.0.0/24","subnets":[{"name":"a"},{"name":"b"}]}}`
)

var fuzzTasks = []string{
	`{}`,
	`{"state":"absent"}`,
	`{"state":"absent","remove_on_absent":["public_ips","virtual_storage"]}`,
	`{"tags":{"a":1},"append_tags":false,"vm_size":"B","started":false,"open_ports":[80],"allowed_sources":["10.0.0.0/8"],"subnet":"b","allow_deallocate":true}`,
	`{"os_disk_size_gb":64,"managed_disk_type":"Premium_LRS","data_disks":[{"lun":0,"disk_size_gb":16},{"lun":1,"managed_disk_id":"new"}],"allocated":false,` +
		`"vm_identity":{"type":"UserAssigned","user_assigned_identities":{"id":["i"],"append":false}},"boot_diagnostics":{"enabled":true,"type":"managed"}}`,
	`{"network_interfaces":[{"private_ip_address":"10.0.0.9","public_ip":{"domain_name":"web"},"ip_configurations":[{"name":"two"}]},{"name":"new","subnet":"v/a"}],` +
		`"arm_overrides":{"properties":{"storageProfile":{"dataDisks":[{"lun":0,"caching":"None"}]}}},"allow_deallocate":true}`,
	`{"name":"new","vm_size":"A","image":"p:o:s:latest","admin_username":"u","admin_password":"Corr3ct-horse","zones":[1],"custom_data":"x","data_disks":[{"lun":0,"disk_size_gb":8}]}`,
}

// A fuzzCloud responds to each request with the body for its type. What is called "new…" is missing.
type fuzzCloud struct{ vm, nic, publicIP, disk, group, other string }

func (c fuzzCloud) respond(request cache.Request) cache.Response {
	id := arm.ParseIDOrZero(request.Path)
	// No cloud has a security group or a disk of every name.
	if strings.HasPrefix(id.Name, "new") || id.Is(arm.SecurityGroup) && id.Name != "web01" ||
		id.Is(arm.Disk) && strings.Count(id.Name, "-") > 2 {
		return cache.Response{Status: cache.NotFound}
	}
	byType := map[string]string{
		arm.VirtualMachine: c.vm,
		arm.NIC:            c.nic,
		arm.PublicIP:       c.publicIP,
		arm.Disk:           c.disk,
		arm.SecurityGroup:  c.group,
	}
	body, known := byType[id.Type]
	if !known || request.Kind != cache.KindResource {
		body = c.other
	}
	response := cache.Response{Status: cache.Found, Body: json.RawMessage(fuzzIDs.Replace(body))}
	if request.Kind == cache.KindList && strings.HasSuffix(request.Path, arm.VirtualNetwork) {
		response.IDs = []arm.ID{arm.ParseIDOrZero(request.Path + "/v")}
	}
	if request.Kind == cache.KindQuery {
		var page struct{ Value []json.RawMessage }
		_ = json.Unmarshal(response.Body, &page) // Any other body is an empty list.
		addItem, result := request.Query.NewAccumulator()
		for _, item := range page.Value {
			addItem(item)
		}
		response.Result = result
	}
	return response
}

var fuzzOptions, fuzzSpecs = listVMOptions(), NewModule().ListSpecs()

// simulateTask does all that check mode and the info module do with task and the bodies.
func (c fuzzCloud) simulateTask(t *testing.T, task resource.Task) {
	var store cache.Store
	r := &reconciler{task: task, options: fuzzOptions}
	for range 20 {
		reader, attempt := cache.NewReader(&store), &reconcile.Attempt[planData]{Predicted: true}
		attempt.Plan, attempt.Data = r.BuildPlan(reader, nil)
		fields := r.FormatResult(attempt.Plan.Overlay(reader), attempt)
		if vm := reader.RequireResourceWithStatus(task.ID); vm != nil {
			fields["info"] = output.BuildInfoEntry(reader, task, vm)
		}
		if len(reader.ListMisses()) == 0 {
			if _, err := json.Marshal([]any{fields, attempt.Plan.Diff, attempt.Plan.Drift}); err != nil {
				t.Fatalf("the result cannot be encoded: %v", err)
			}
			assertValidPlan(t, task, attempt.Plan)
			return
		}
		for _, request := range reader.ListMisses() {
			store.Put(request, c.respond(request))
		}
	}
	t.Fatal("planning never stops reading")
}

func assertValidPlan(t *testing.T, task resource.Task, built plan.Plan) {
	if err := built.Diagnostics.Err(); err != nil && strings.Contains(err.Error(), "a bug in") {
		t.Error(err)
	}
	for _, step := range built.ListAllSteps() {
		if step.Action == plan.Delete && !task.IsAbsent() {
			t.Errorf("a task that does not say absent would %s", step.Summary)
		}
		if step.Target == "" {
			t.Errorf("%q has no target", step.Summary)
		}
	}
}

// decodeTasks returns nothing for text that the module would reject.
func decodeTasks(text string) []resource.Task {
	var given map[string]any
	decoder := json.NewDecoder(strings.NewReader(fuzzIDs.Replace(text)))
	decoder.UseNumber()
	if decoder.Decode(&given) != nil {
		return nil
	}
	params := map[string]any{"resource_group": "rg", "name": "web"}
	maps.Copy(params, given)
	values, _, err := args.Decode(fuzzSpecs, params)
	if err != nil {
		return nil
	}
	tasks, err := parseTasks(values, false, fuzzOptions)
	if err != nil {
		return nil
	}
	return tasks
}

func FuzzResponses(f *testing.F) {
	var tasks []resource.Task
	for _, text := range fuzzTasks {
		decoded := decodeTasks(text)
		if len(decoded) != 1 {
			f.Fatalf("%s is rejected", text)
		}
		tasks = append(tasks, decoded...)
	}
	for i := range tasks {
		f.Add(uint8(i), fuzzVM, fuzzNIC, fuzzPublicIP, fuzzDisk, fuzzGroup, fuzzOther)
		f.Add(uint8(i), `null`, `[]`, `7`, `"text"`, `{`, ``)
	}
	f.Fuzz(func(t *testing.T, which uint8, vm, nic, publicIP, disk, group, other string) {
		fuzzCloud{vm, nic, publicIP, disk, group, other}.simulateTask(t, tasks[int(which)%len(tasks)])
	})
}

func FuzzTasks(f *testing.F) {
	for _, text := range fuzzTasks {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { simulateTaskText(t, text) })
}

func simulateTaskText(t *testing.T, text string) {
	for _, task := range decodeTasks(text) {
		fuzzCloud{fuzzVM, fuzzNIC, fuzzPublicIP, fuzzDisk, fuzzGroup, fuzzOther}.simulateTask(t, task)
	}
}

// Changing bytes seldom returns JSON of another type, so the tests below put each replacement at each path.
var replacements = []string{`null`, `-1`, `"COMPUTE/disks/a/b/c"`, `[]`, `[null]`, `[{}]`, `{}`}

// listTypeMutations returns a JSON text with one value replaced, for every value and replacement.
func listTypeMutations(text string) []string {
	var root any
	_ = json.Unmarshal([]byte(text), &root) // The texts are constants.
	var texts []string
	var visit func(value any, put func(any))
	visit = func(value any, put func(any)) {
		for _, replacement := range replacements {
			put(json.RawMessage(replacement))
			mutated, _ := json.Marshal(root)
			texts = append(texts, string(mutated))
		}
		put(value)
		members, _ := value.(map[string]any)
		for key, member := range members {
			visit(member, func(other any) { members[key] = other })
		}
		items, _ := value.([]any)
		for i, item := range items {
			visit(item, func(other any) { items[i] = other })
		}
	}
	visit(root, func(other any) { root = other })
	return texts
}

func TestPlanAcceptsResponsesOfAnyType(t *testing.T) {
	cloud := fuzzCloud{fuzzVM, fuzzNIC, fuzzPublicIP, fuzzDisk, fuzzGroup, fuzzOther}
	var tasks []resource.Task
	for _, text := range fuzzTasks {
		tasks = append(tasks, decodeTasks(text)...)
	}
	for _, body := range []*string{&cloud.vm, &cloud.nic, &cloud.publicIP, &cloud.disk, &cloud.group, &cloud.other} {
		original := *body
		for i, mutated := range listTypeMutations(original) {
			// Each task is tested with one replacement for each path, because testing all would be slow.
			task := tasks[i%len(tasks)]
			*body = mutated
			cloud.simulateTask(t, task)
			if t.Failed() {
				t.Fatalf("with %v and the body %s", task.Values, mutated)
			}
		}
		*body = original
	}
}

func TestPlanAcceptsOptionsOfAnyType(t *testing.T) {
	for _, original := range fuzzTasks {
		for _, text := range listTypeMutations(original) {
			simulateTaskText(t, text)
			if t.Failed() {
				t.Fatalf("with the task %s", text)
			}
		}
	}
}
