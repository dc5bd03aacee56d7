package faults

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// Every secret contains secretMarker, so that a leak is detected under any quoting or escaping.
const secretMarker = "SECRETZQ"

const (
	password        = `Pw1"<é&\` + secretMarker
	customData      = "#cloud-config\nruncmd:\n  - echo \"" + secretMarker + "\" > /etc/key\n"
	userData        = "token=" + secretMarker + "-user"
	unattendContent = "<AutoLogon><Password><Value>" + secretMarker + "</Value></Password></AutoLogon>"
)

func encodeBase64(content string) string { return base64.StdEncoding.EncodeToString([]byte(content)) }

type object = map[string]any

var (
	secretOptions = object{
		"admin_password": password, "custom_data": customData, "user_data": userData,
		"additional_unattend_content": []any{object{"setting": "AutoLogon", "content": unattendContent}},
	}
	secretOverrides = object{"admin_password": nil, "arm_overrides": object{"properties": object{
		"userData":  encodeBase64(userData),
		"osProfile": object{"adminPassword": password, "customData": encodeBase64(customData)},
	}}}
	// secretTasks has one task for each position in which a task can contain secrets.
	secretTasks = map[string]object{
		"options":                 secretOptions,
		"arm_overrides":           secretOverrides,
		"a fleet entry":           {"vms": []any{secretOptions}},
		"an entry with overrides": {"admin_password": nil, "vms": []any{secretOverrides}},
	}
)

// runAndAssertNoSecrets runs a task with a diff and a wire log, and asserts that no output contains a secret.
func runAndAssertNoSecrets(t *testing.T, environment *harness.Environment, taskOverrides ...any) (result harness.Result,
	log string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "wire.log")
	result = environment.RunTask(append([]any{harness.Diff, object{"log_mode": "file", "log_path": path}},
		taskOverrides...)...)
	content, _ := os.ReadFile(path) // A task that does not decode has no log.
	// A substring has three base64 encodings, depending on its offset.
	encodings := []string{secretMarker, encodeBase64(secretMarker)[:10], encodeBase64("." + secretMarker)[2:12],
		encodeBase64(".." + secretMarker)[3:13], armsim.ClientSecret}
	for outputName, content := range map[string]string{"result": result.Stdout, "stderr": result.Stderr,
		"wire log": string(content)} {
		for _, secret := range append(encodings, environment.Tokens()...) {
			if index := strings.Index(content, secret); index >= 0 {
				t.Errorf("the %s contains a secret: %s", outputName, content[max(0, index-200):index+len(secret)])
			}
		}
	}
	return result, string(content)
}

func TestSecretsAreSentButNotPrinted(t *testing.T) {
	t.Parallel()
	for name, secrets := range secretTasks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t)
			for _, mode := range []string{harness.Check, "{}", "{}", harness.Absent} {
				result, log := runAndAssertNoSecrets(t, environment, harness.Windows, secrets, mode)
				assert.Equal(t, "msg", result.GetValue("msg"), nil)
				assert.Equal(t, "the log names the VM", strings.Contains(log, vmID), true)
				if vm := environment.GetVMState(vmID); mode == "{}" {
					assert.Equal(t, "stored secrets", []string{vm.AdminPassword, vm.CustomData},
						[]string{password, encodeBase64(customData)})
				}
			}
		})
	}
}

func TestSecretsInAPIErrorsAreMasked(t *testing.T) {
	t.Parallel()
	for name, secrets := range secretTasks {
		for failureKind, status := range map[string]int{"API error": http.StatusBadRequest,
			"failed operation": http.StatusOK} {
			t.Run(name+"/"+failureKind, func(t *testing.T) {
				t.Parallel()
				environment := harness.NewEnvironment(t, withTiming(polledTiming, armsim.CreateVM))
				environment.OnResponse(func(request armsim.Request, response *armsim.Response) {
					if request.Poll && strings.Contains(request.Path, "Compute") || status != http.StatusOK &&
						request.Method == http.MethodPut && request.Path == vmID {
						writes := environment.Writes()
						body := string(writes[len(writes)-1].Body)
						nested, _ := json.Marshal(body)
						response.Status, response.Body = status, object{"status": "Failed", "error": object{
							"code":    "InvalidParameter",
							"message": fmt.Sprintf("The value '%s' is wrong in %s", password, body),
							"details": []any{object{"code": "Inner",
								"message": customData + string(nested) + request.Header.Get("Authorization")}},
						}}
					}
				})
				result, log := runAndAssertNoSecrets(t, environment, harness.Windows, secrets)
				assert.Equal(t, "failed", result.Failed(), true)
				assert.Contains(t, result.Stdout, "InvalidParameter: The value '********' is wrong", "azureuser")
				assert.Equal(t, "the log has the error", strings.Contains(log, "InvalidParameter"), true)
			})
		}
	}
}

func TestSecretsInInvalidTaskAreMasked(t *testing.T) {
	t.Parallel()
	overrides, _ := json.Marshal(secretOverrides["arm_overrides"])
	for name, invalidTask := range map[string]object{
		"with an unknown option":           {"admin_password": password, "secret": password, "vm_sise": "x"},
		"a misspelled option":              {"admin_pasword": password},
		"a list for a string":              {"custom_data": []any{customData}, "started": "perhaps"},
		"used for another option too":      {"admin_password": password, "os_type": password},
		"a misplaced option":               {"linux_config": object{"admin_password": password}},
		"a list for a dictionary":          {"linux_config": []any{object{"admin_password": password}}},
		"a string for a list":              {"additional_unattend_content": unattendContent},
		"an invalid entry":                 {"vms": []any{object{"user_data": userData, "started": "perhaps"}}},
		"an entry as invalid JSON":         {"vms": []any{`{"name": "a", "admin_password": "` + secretMarker}},
		"entries as a dictionary":          {"vms": object{"a": object{"admin_password": password}}},
		"overrides as invalid JSON":        {"arm_overrides": string(overrides[:len(overrides)-1])},
		"overrides as a list":              {"arm_overrides": []any{secretOverrides["arm_overrides"]}},
		"overrides with an invalid option": {"arm_overrides": secretOverrides["arm_overrides"], "os_type": password},
		"a key instead of its path": {
			"client_id": armsim.ClientID, "tenant": armsim.Tenant,
			"x509_certificate_path": "-----BEGIN PRIVATE KEY-----\n" + secretMarker + "\n-----END PRIVATE KEY-----\n",
		},
		"a password that is too weak": {"admin_password": secretMarker},
		"too much custom data":        {"custom_data": strings.Repeat(customData, 3000)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, _ := runAndAssertNoSecrets(t, harness.NewEnvironment(t), harness.Windows, invalidTask)
			assert.Equal(t, "failed", result.Failed(), true)
		})
	}
}

func TestTruncatedArgsFileIsNotQuoted(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	command := exec.Command(harness.Binary, "/dev/stdin")
	command.Env, command.Stdin = environment.Variables,
		strings.NewReader(strings.TrimSuffix(string(environment.EncodeArgs(secretOptions)), `"}`))
	output, _ := command.CombinedOutput() // It exits with 1.
	assert.Contains(t, string(output), `"failed":true`)
	assert.Equal(t, "secret in the output", strings.Contains(string(output), secretMarker), false)
}

func TestSecretsInResponsesAreMasked(t *testing.T) {
	t.Parallel()
	environment := harness.NewEnvironment(t)
	environment.RequireNoError(environment.AddVM(armsim.VM{Group: harness.Group, Name: harness.Name,
		Body: object{"properties": object{"userData": encodeBase64(userData)}}}))
	environment.OnResponse(func(request armsim.Request, response *armsim.Response) {
		if vm, _ := response.Body.(object); request.Path == vmID && vm["properties"] != nil {
			properties := vm["properties"].(object)
			properties["userData"] = encodeBase64(userData)
			properties["osProfile"].(object)["customData"] = encodeBase64(customData)
			properties["applicationProfile"] = object{"galleryApplications": []any{
				object{"packageReferenceId": "/app",
					"configurationReference": "https://blob.invalid/c?sig=" + secretMarker},
			}}
			vm["resources"] = []any{object{"name": "script",
				"properties": object{"protectedSettings": object{"key": secretMarker}}}}
		}
	})
	for _, task := range []any{
		"{}", liveResizeTask, harness.Info, "{_ansible_module_name: azure_rm_vm_info}", "gallery_application: []",
		"user_data: fresh-" + secretMarker,
		"arm_overrides: {properties: {userData: null}}", "arm_overrides: {properties: {applicationProfile: null}}",
		harness.Absent,
	} {
		for _, mode := range []string{harness.Check, "{}"} {
			result, _ := runAndAssertNoSecrets(t, environment, task, mode)
			assert.Equal(t, fmt.Sprint("msg of ", task), result.GetValue("msg"), nil)
		}
	}
	assert.Equal(t, "the VM", environment.GetVMState(vmID).Power, "")
}

func TestDriftOfValidationErrorContainsNoSecret(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t, object{"user_data": userData})
	result, _ := runAndAssertNoSecrets(t, environment, secretOverrides, object{"vm_size": otherClusterSize})
	assertFailure(t, result, false, "allow_deallocate")
	assert.Contains(t, result.GetString("drift"), "vm_size")
}

func TestCurrentUserDataInAPIErrorIsMasked(t *testing.T) {
	t.Parallel()
	environment := newEnvironmentWithVM(t, object{"user_data": userData})
	environment.Inject(armsim.Fault{When: isVMPatch, Status: http.StatusBadRequest,
		Message: "Cannot replace the user data " + encodeBase64(userData)})
	result, _ := runAndAssertNoSecrets(t, environment, "user_data: something new")
	assertFailure(t, result, false, "Cannot replace")
}

func TestCredentialsInAuthenticationErrorsAreMasked(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	for name, configureCredential := range map[string]func(*harness.Environment) object{
		"a secret in the task": func(*harness.Environment) object { return object{"secret": password} },
		"a user's password": func(*harness.Environment) object {
			return object{"ad_user": "ann@example.com",
				"password": password}
		},
		"a certificate": func(environment *harness.Environment) object {
			template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
			certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
			environment.RequireNoError(err)
			file := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
				pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})...)
			path := filepath.Join(t.TempDir(), "key.pem")
			environment.RequireNoError(os.WriteFile(path, file, 0o600))
			return object{"x509_certificate_path": path}
		},
		"a secret in a variable": func(environment *harness.Environment) object {
			environment.Variables = append(environment.Variables, "AZURE_SECRET="+password)
			return object{"auth_source": "env"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t)
			environment.OnResponse(func(request armsim.Request, response *armsim.Response) {
				if strings.HasSuffix(request.Path, "/token") {
					response.Status, response.Body = http.StatusUnauthorized, object{"error": "invalid_client",
						"error_description": "AADSTS1: not valid: " + string(request.Body)}
				}
			})
			result, log := runAndAssertNoSecrets(t, environment,
				object{"client_id": armsim.ClientID, "tenant": armsim.Tenant}, configureCredential(environment))
			assertFailure(t, result, false, "AADSTS1")
			// A signed assertion grants the same access as the certificate until it expires.
			assert.Equal(t, "an assertion leaks", strings.Contains(result.Stdout+log, "client_assertion=ey"), false)
		})
	}
}

func TestCommandLineContainsNoSecret(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self/cmdline"); err != nil {
		t.Skip("this system has no /proc")
	}
	environment := harness.NewEnvironment(t)
	started := make(chan int, 1)
	runBeforeRequest(t, environment, matchRequest(http.MethodPut, "/virtualMachines/web"), func() error {
		processDirectory := fmt.Sprint("/proc/", <-started)
		line, err := os.ReadFile(processDirectory + "/cmdline")
		assert.Equal(t, "the command line", string(line), harness.Binary+"\x00/dev/stdin\x00")
		threads, _ := filepath.Glob(processDirectory + "/task/*/children")
		for _, thread := range threads {
			children, _ := os.ReadFile(thread) // A thread may have ended.
			assert.Equal(t, "child processes", string(children), "")
		}
		return err
	})
	process := environment.StartTask(harness.Windows, secretOptions)
	started <- process.Process.Pid
	assert.Equal(t, "changed", process.WaitForResult().Changed(), true)
}

func TestPowerRestoreTagIsIndependentOfSecrets(t *testing.T) {
	t.Parallel()
	tagValues := map[string]bool{}
	for _, data := range []string{"one", "two"} {
		environment := newEnvironmentWithVM(t)
		killAfterRequest(t, environment, matchRequest(http.MethodPost, "/deallocate"), deallocatingResizeTask,
			"user_data: "+data)
		tagValues[environment.RequireResource(vmID).GetString("tags.ansible_vm_power")] = true
	}
	assert.Equal(t, "distinct tag values", len(tagValues), 1)
	assert.Equal(t, "tag is missing", tagValues["null"], false)
}

func TestMaskingCorruptsNoOtherValue(t *testing.T) {
	t.Parallel()
	for _, secret := range []string{"web", "e", "0", "true", "running", "changed", "10.0", "eastus", "Standard"} {
		t.Run(secret, func(t *testing.T) {
			t.Parallel()
			environment := harness.NewEnvironment(t)
			masked := environment.RequireSuccess(harness.Linux,
				object{"custom_data": secret, "tags": object{"password": "in the vault", "userData": "none"}})
			unmasked := environment.RequireNoChange()
			assert.Equal(t, "changed", masked.Changed(), true)
			assert.Equal(t, "state", masked.GetValue("state"), unmasked.GetValue("state"))
			assert.Equal(t, "facts", masked.GetValue("ansible_facts"), unmasked.GetValue("ansible_facts"))
			assert.Equal(t, "tags", masked.GetString("state.tags"), `{"password":"in the vault","userData":"none"}`)
		})
	}
}
