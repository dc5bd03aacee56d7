package playbooks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// A userErrorCase is a common error in a user's first task, which creates a Linux VM.
type userErrorCase struct {
	task      string
	variables []string
	setup     func(*harness.Environment)
	// symptom is in the message and in docs/troubleshooting.md. remedy is in the message.
	symptom, remedy string
	// allowsWrites is true if only a write can detect the error.
	allowsWrites bool
}

func withPrincipal(principal armsim.Principal) func(*harness.Environment) {
	principal.ClientID, principal.Secret = armsim.ClientID, armsim.ClientSecret
	return func(environment *harness.Environment) { environment.AddPrincipal(principal) }
}

func withSettings(change func(*armsim.Settings)) func(*harness.Environment) {
	return func(environment *harness.Environment) { environment.Configure(change) }
}

func withVM(name string) func(*harness.Environment) {
	return func(environment *harness.Environment) {
		environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: name}))
	}
}

func formatKeyOption(keyData string) string {
	return `ssh_public_keys: [{key_data: "` + keyData + `"}]`
}

const unknownGUID = "33333333-3333-3333-3333-333333333333"

var userErrorCases = map[string]userErrorCase{
	"no credentials": {
		variables: []string{"AZURE_SUBSCRIPTION_ID=", "AZURE_TENANT=", "AZURE_CLIENT_ID=", "AZURE_SECRET="},
		symptom:   "Found no Azure credentials",
		remedy:    "Run `az login`, or set AZURE_SUBSCRIPTION_ID, AZURE_TENANT, AZURE_CLIENT_ID and AZURE_SECRET",
	},
	"no secret": {variables: []string{"AZURE_SECRET="}, symptom: "Found no Azure credentials",
		remedy: "only part of an identity"},
	"expired secret": {
		setup: withPrincipal(armsim.Principal{SecretExpired: true}), symptom: "AADSTS7000222",
		remedy: "az ad app credential reset",
	},
	"the secret's ID": {variables: []string{"AZURE_SECRET=" + unknownGUID}, symptom: "AADSTS7000215",
		remedy: "Check that AZURE_SECRET is the secret's value"},
	"wrong tenant": {variables: []string{"AZURE_TENANT=" + unknownGUID}, symptom: "AADSTS90002",
		remedy: "Check AZURE_CLIENT_ID, AZURE_TENANT"},
	"wrong subscription": {
		variables: []string{"AZURE_SUBSCRIPTION_ID=" + unknownGUID}, symptom: "SubscriptionNotFound",
		remedy: "subscription_id",
	},
	"untrusted certificate": {
		variables: []string{"SSL_CERT_FILE=", "REQUESTS_CA_BUNDLE="}, symptom: "its certificate is not trusted",
		remedy: "set SSL_CERT_FILE",
	},
	"no permissions": {setup: withPrincipal(armsim.Principal{Grants: []armsim.Grant{}}), symptom: "AuthorizationFailed",
		remedy: "role"},
	"read permission only": {
		setup: withPrincipal(armsim.Principal{Grants: []armsim.Grant{{Scope: "/subscriptions/" + armsim.Subscription,
			Actions: []string{"*/read"}}}}),
		symptom: "AuthorizationFailed", remedy: "role", allowsWrites: true,
	},
	"misspelled option": {task: "open_port: [22]", symptom: "is unknown", remedy: "did you mean open_ports?"},
	"wrong size":        {task: "vm_size: B2s", symptom: "has no size", remedy: "Did you mean Standard_B2s?"},
	"wrong image": {task: "image: Canonical:UbuntuServer:24.04-LTS:latest", symptom: "the marketplace has no",
		remedy: "az vm image list"},
	"the CLI's image alias": {task: "image: Ubuntu2204", symptom: "was not found in resource group",
		remedy: "PUBLISHER:OFFER:SKU:VERSION"},
	"wrong region": {task: "location: east-us", symptom: "Azure has no region",
		remedy: "az account list-locations"},
	"missing group": {task: "resource_group: gr", symptom: "was not found in subscription",
		remedy: "Create it first, or correct resource_group"},
	"missing network": {
		task: "{virtual_network: prod, subnet: web}", symptom: "was not found in resource group",
		remedy: "virtual_network_resource_group",
	},
	"missing subnet": {
		task: "{virtual_network: vnet, subnet: web}", setup: withVM("other"), symptom: "that takes VMs was found",
		remedy: "There are: vnet/default",
	},
	"missing VM": {task: "{image: null, vm_size: null, tags: {env: prod}}", symptom: "Creating it would need",
		remedy: "vm_size, image"},
	"key with a line break": {
		task:    formatKeyOption(harness.SSHPublicKey[:40] + `\n` + harness.SSHPublicKey[40:]),
		symptom: "key_data has a line break inside", remedy: "Put the key on one line",
	},
	"key with a line break that YAML folds": {
		task:    formatKeyOption(harness.SSHPublicKey[:40] + "\n  " + harness.SSHPublicKey[40:]),
		symptom: "key_data is not an OpenSSH public key", remedy: "Give the one line of its .pub file",
	},
	"key without key_data": {task: `ssh_public_keys: ["` + harness.SSHPublicKey + `"]`, symptom: "must be a dictionary",
		remedy: "key_data"},
	"change that needs deallocation": {
		task: "os_disk_size_gb: 128", setup: withVM(harness.Name), symptom: "needs the VM deallocated",
		remedy: "set allow_deallocate: true",
	},
	"no quota": {
		setup: withSettings(func(settings *armsim.Settings) { settings.CoreQuota = 1 }), symptom: "Cores quota",
		remedy: "vm_size", allowsWrites: true,
	},
	"size not offered to the subscription": {
		setup: withSettings(
			func(settings *armsim.Settings) { settings.RestrictedSizes = []string{"Standard_D2s_v3"} },
		),
		symptom: "is not available to this subscription",
		remedy:  "v5 or later",
	},
	"size that only the write rejects": {
		setup: func(environment *harness.Environment) {
			environment.Inject(
				armsim.Fault{Method: "PUT", Path: "/virtualMachines/web$", Status: 409, Code: "SkuNotAvailable"},
			)
		},
		symptom: "SkuNotAvailable", remedy: "state: absent", allowsWrites: true,
	},
	"size with another disk controller": {
		task: "{vm_size: Standard_D2s_v6, disk_controller_type: SCSI}", symptom: "supports only disk_controller_type",
		remedy: "set disk_controller_type: NVMe",
	},
	"encoded user data": {task: "user_data: I2Nsb3VkLWNvbmZpZwo=", symptom: "is already base64", remedy: "b64decode"},
	"user without a second factor": {
		task: `{ad_user: me@example.com, password: "` + harness.Password + `"}`,
		setup: func(environment *harness.Environment) {
			environment.AddPrincipal(armsim.Principal{Username: "me@example.com", Password: harness.Password})
			environment.Configure(func(settings *armsim.Settings) { settings.RequireMFA = true })
		},
		symptom: "RequestDisallowedByAzure", remedy: "az login --claims-challenge", allowsWrites: true,
	},
	"no capacity": {
		setup:   withSettings(func(settings *armsim.Settings) { settings.NoCapacity = []string{"Standard_D2s_v3"} }),
		symptom: "AllocationFailed", remedy: "vm_size", allowsWrites: true,
	},
	"denied by a policy": {
		setup: withSettings(func(settings *armsim.Settings) {
			settings.Policy = func(string, armsim.Object) string { return "Require an owner tag" }
		}),
		symptom: "RequestDisallowedByPolicy", remedy: "Require an owner tag", allowsWrites: true,
	},
	"locked group": {
		setup: withSettings(func(settings *armsim.Settings) {
			settings.Locks = map[string]armsim.LockLevel{armsim.GroupID(harness.Group): armsim.ReadOnly}
		}),
		symptom: "ScopeLocked", remedy: "remove the lock", allowsWrites: true,
	},
}

func TestUserErrorsReportSymptomAndRemedy(t *testing.T) {
	t.Parallel()
	for name, testCase := range userErrorCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t)
			environment.Variables = append(environment.Variables, testCase.variables...)
			if testCase.setup != nil {
				testCase.setup(environment)
			}

			result := environment.RunTask(harness.Linux, testCase.task)

			message := result.GetString("msg")
			t.Log(message)
			if !result.Failed() || !strings.Contains(message, testCase.symptom) ||
				!strings.Contains(message, testCase.remedy) {
				t.Errorf("expected a failure that contains %q and %q", testCase.symptom, testCase.remedy)
			}
			if len(result.ListWrites()) > 0 && !testCase.allowsWrites {
				t.Errorf("expected no write, got %v", result.ListWrites())
			}
		})
	}
}

func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	t.Parallel()
	var quoted, tested []string
	messageTables, _, _ := strings.Cut(readProjectFile(t, "docs/troubleshooting.md"), "## Before the module runs")
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|").FindAllStringSubmatch(messageTables, -1) {
		quoted = append(quoted, row[1])
	}
	for _, testCase := range userErrorCases {
		tested = append(tested, testCase.symptom)
	}
	slices.Sort(quoted)
	slices.Sort(tested)
	if diff := cmp.Diff(slices.Compact(tested), quoted); diff != "" {
		t.Errorf("messages (-tested +in the page's tables):\n%s", diff)
	}
}

// Ansible must print the remedy, and armsim must exit with Ansible's exit code.
func TestSimulatorCommandPropagatesAnsibleFailure(t *testing.T) {
	t.Parallel()
	f := newFixture(t)

	output, err := f.NewCommand(f.buildCommand("armsim"), "--", "ansible-playbook",
		f.copyPlaybook("demo/create.yml")).CombinedOutput()

	f.AssertEqual("exit status", fmt.Sprint(err), "exit status 2")
	assert.Contains(f.t, string(output), "Resource group demo was not found", "Create it first")
}
