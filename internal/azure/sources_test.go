package azure_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

const (
	pythonVariables = "AZURE_SUBSCRIPTION_ID=py-sub AZURE_TENANT=py-tenant AZURE_CLIENT_ID=py-app " +
		"AZURE_SECRET=py-secret "
	terraformVariables = "ARM_SUBSCRIPTION_ID=tf-sub ARM_TENANT_ID=tf-tenant ARM_CLIENT_ID=tf-app " +
		"ARM_CLIENT_SECRET=tf-secret "
	profiles = `[default]
subscription_id=default-sub
tenant=default-tenant
client_id=default-app
secret=default-secret

[prod]
subscription_id=prod-sub
tenant=prod-tenant
client_id=prod-app
secret=prod-secret
`
)

// describeIdentity returns the source, subscription, tenant, client and secret of the only token request.
func describeIdentity(t *testing.T, f *fakeNetwork, client *azure.Client) string {
	t.Helper()
	if len(f.tokenRequests) != 1 || len(f.requests) != 0 {
		t.Fatalf("sign-in took %d requests, expected 1", len(f.tokenRequests)+len(f.requests))
	}
	form := f.tokenRequests[0].parseForm()
	secret := form.Get("client_secret")
	if f.masker.MaskText(secret) == secret || f.masker.MaskText("token-1") == "token-1" {
		t.Error("the secret or the token was not reported as a secret")
	}
	tenant := strings.Split(f.tokenRequests[0].URL.Path, "/")[1]
	assert.Equal(t, "masked names", f.masker.MaskText(tenant+form.Get("client_id")), tenant+form.Get("client_id"))
	return fmt.Sprint(
		client.AuthSource,
		" ",
		client.SubscriptionID,
		" ",
		tenant,
		" ",
		form.Get("client_id"),
		" ",
		secret,
	)
}

func TestCredentialSourcePrecedence(t *testing.T) {
	const (
		fromDefault = "credential_file default-sub default-tenant default-app default-secret"
		fromProd    = "credential_file prod-sub prod-tenant prod-app prod-secret"
		fromPython  = "env py-sub py-tenant py-app py-secret"
	)
	for name, c := range map[string]struct {
		task                         args.Values
		variables, expected, warning string
	}{
		"the profile option is first": {
			mergeValues(principal, args.Values{"profile": "prod"}), pythonVariables,
			"credential_file sub prod-tenant prod-app prod-secret", "secret was not used",
		},
		"then the options": {
			principal, pythonVariables + "AZURE_PROFILE=prod", "options sub tenant app s3cret-value", "",
		},
		"then AZURE_PROFILE": {nil, pythonVariables + "AZURE_PROFILE=prod", fromProd, ""},
		"then Python's variables": {
			nil, pythonVariables + terraformVariables + "AZURE_CLIENT_SECRET=go AZURE_TENANT_ID=go", fromPython, "",
		},
		"then the Go SDK's": {
			nil, terraformVariables + "AZURE_SUBSCRIPTION_ID=s AZURE_CLIENT_ID=go-app AZURE_CLIENT_SECRET=go-secret " +
				"AZURE_TENANT_ID=go", "env s go go-app go-secret", "",
		},
		"then Terraform's, whole": {
			nil, terraformVariables + "AZURE_CLIENT_ID=stray", "env tf-sub tf-tenant tf-app tf-secret", "",
		},
		"then the default profile": {nil, "", fromDefault, ""},
		"a subscription alone": {
			nil, "AZURE_SUBSCRIPTION_ID=s", "credential_file s default-tenant default-app default-secret", "",
		},
		"a client without a secret warns": {nil, "AZURE_CLIENT_ID=stray", fromDefault, "only part"},
		"a secret without a client warns": {nil, "ARM_CLIENT_SECRET=stray", fromDefault, "only part"},
		"the task's subscription wins": {
			args.Values{"subscription_id": "mine"}, pythonVariables, "env mine py-tenant py-app py-secret", "",
		},
		"the task's secret wins": {
			args.Values{"secret": "task-secret", "tenant": "t"}, pythonVariables, "env py-sub t py-app task-secret", "",
		},
		"options inherit a subscription": {
			args.Values{"tenant": "t", "client_id": "app", "secret": "task-secret\r\n"}, pythonVariables,
			"options py-sub t app task-secret", "",
		},
		"auth_source env":         {args.Values{"auth_source": "env", "profile": "prod"}, pythonVariables, fromPython, ""},
		"auth_source by variable": {nil, pythonVariables + "ANSIBLE_AZURE_AUTH_SOURCE=Credential_File", fromDefault, ""},
		"a hybrid profile":        {args.Values{"api_profile": "2019-03-01-hybrid"}, "", fromDefault, "has no effect"},
		"log_path alone":          {args.Values{"log_path": "log"}, "", fromDefault, "Nothing is logged"},
		"ignored certificates":    {nil, "AZURE_CERT_VALIDATION_MODE=Ignore", fromDefault, "SSL_CERT_FILE"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeNetwork(t)
			writeFile(t, ".azure/credentials", profiles)
			setVariables(t, c.variables)
			client := connect(t, f.newSettings(c.task))
			assert.Equal(t, "identity", describeIdentity(t, f, client), c.expected)
			assert.Equal(t, "warned", len(client.Warnings) > 0, c.warning != "")
			assert.Contains(t, client.Warnings, c.warning)
		})
	}
}

func TestCredentialsFileAcceptsEncodingVariants(t *testing.T) {
	const secret = `a#b;c %(tenant)s=d:\`
	const clean = "[default]\nsubscription_id=sub\ntenant=tenant\nclient_id=app\nsecret=" + secret + "\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	assert.RequireNoError(t, err)
	for name, text := range map[string]string{
		"clean":        clean,
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       utf16,
		"letter case": strings.NewReplacer("[default]", "[Default]", "client_id", "Client_ID", "secret",
			"SECRET").Replace(clean),
		"whitespace": strings.NewReplacer("[default]", "# mine\n[ default ] ", "_id=", "_id  :  ", "\n",
			" \n\n").Replace(clean),
		"no final line": strings.TrimSpace(clean),
		"quotes":        strings.NewReplacer("=app", `="app"`, "=sub", "='sub'").Replace(clean),
		"inherited":     "[DEFAULT]\ntenant=tenant\nclient_id=other\n" + strings.Replace(clean, "tenant=tenant\n", "", 1),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeNetwork(t)
			writeFile(t, ".azure/credentials", text)
			assert.Equal(t, "identity", describeIdentity(t, f, connect(t, f.newSettings(nil))),
				"credential_file sub tenant app "+secret)
		})
	}
}

func TestInvalidSettingsFailBeforeAnyRequest(t *testing.T) {
	for name, c := range map[string]struct {
		task            args.Values
		variables, file string
		expected        []string
	}{
		"no credentials": {
			expected: []string{"found no Azure credentials", "az login", "AZURE_SECRET", "auth_source: msi"},
		},
		"no variables": {task: args.Values{"auth_source": "env"}, expected: []string{"AZURE_CLIENT_ID"}},
		"no az":        {task: args.Values{"auth_source": "cli"}, expected: []string{"not on PATH", "Install"}},
		"no file": {
			task: args.Values{"profile": "prod"}, expected: []string{"~/.azure/credentials does not exist"},
		},
		"no such profile": {
			task: args.Values{"profile": "prd"}, file: profiles, expected: []string{`"prd"`, `"prod"`},
		},
		"a broken file": {file: "[default]\nhunter2\n", expected: []string{"not an INI file"}},
		"no secret": {
			task: args.Values{"client_id": "app"}, expected: []string{"add secret or x509_certificate_path"},
		},
		"no password": {task: args.Values{"ad_user": "me"}, expected: []string{"add password"}},
		"no tenant": {
			variables: terraformVariables + "ARM_TENANT_ID=", expected: []string{"add ARM_TENANT_ID"},
		},
		"no subscription": {
			variables: pythonVariables + "AZURE_SUBSCRIPTION_ID=", expected: []string{"add AZURE_SUBSCRIPTION_ID"},
		},
		"a path as ID": {
			task:     mergeValues(principal, args.Values{"subscription_id": "/subscriptions/x"}),
			expected: []string{"the ID alone"},
		},
		"a bad source": {variables: "ANSIBLE_AZURE_AUTH_SOURCE=az", expected: []string{`"az"`, "credential_file"}},
		"a bad cloud": {
			task:     mergeValues(principal, args.Values{"cloud_environment": "AzureGov"}),
			expected: []string{`"AzureGov"`, "AzureUSGovernment"},
		},
		"a closed cloud": {
			task:     mergeValues(principal, args.Values{"cloud_environment": "AzureGermanCloud"}),
			expected: []string{"closed"},
		},
		"a cloud without TLS": {
			task:     mergeValues(principal, args.Values{"cloud_environment": "http://arm.test"}),
			expected: []string{"https://"},
		},
		"authority without TLS": {
			task:     mergeValues(principal, args.Values{"adfs_authority_url": "http://adfs.test"}),
			expected: []string{"adfs_authority_url"},
		},
		"a bad mode": {
			variables: pythonVariables + "AZURE_CERT_VALIDATION_MODE=off", expected: []string{"validate or ignore"},
		},
		"no log_path": {
			task: mergeValues(principal, args.Values{"log_mode": "file"}), expected: []string{"no log_path"},
		},
		"no certificate": {
			variables: pythonVariables + "AZURE_SECRET= AZURE_X509_CERTIFICATE_PATH=~/none.pem",
			expected:  []string{"none.pem"},
		},
		"no job token": {
			task:      args.Values{"subscription_id": "s", "tenant": "t", "client_id": "app"},
			variables: "SYSTEM_OIDCREQUESTURI=https://ci.test AZURESUBSCRIPTION_SERVICE_CONNECTION_ID=c",
			expected:  []string{"$(System.AccessToken)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeNetwork(t)
			setVariables(t, c.variables)
			if c.file != "" {
				writeFile(t, ".azure/credentials", c.file)
			}
			_, err := azure.Connect(t.Context(), f.newSettings(c.task))
			assert.Contains(t, err, c.expected...)
			assert.Equal(t, "the file is quoted", strings.Contains(fmt.Sprint(err), "hunter2"), false)
			assert.Equal(t, "requests", len(f.tokenRequests)+len(f.requests), 0)
		})
	}
}

func TestOptionsDeclareHelpAndSecrets(t *testing.T) {
	var secrets []string
	for _, spec := range azure.Options() {
		assert.Equal(t, spec.Name+" has help", spec.Help != "", true)
		if spec.Secret {
			secrets = append(secrets, spec.Name)
		}
	}
	assert.Equal(t, "options", len(azure.Options()), 19)
	assert.Equal(t, "secrets", strings.Join(secrets, " "), "secret oidc_token password")
}
