package azure_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

var application = args.Values{"subscription_id": "sub", "tenant": "tenant", "client_id": "app"}

func TestCertificateSignsAssertion(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	assert.RequireNoError(t, err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	assert.RequireNoError(t, err)
	public := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	private := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))

	for thumbprint, warnings := range map[string]int{"": 0, fmt.Sprintf("% X", sha1.Sum(der)): 0, "00": 1} {
		f := newFakeNetwork(t)
		path := writeFile(t, "app.pem", "\ufeff"+strings.ReplaceAll(private+public, "\n", "\r\n"))
		client := connect(t, f.newSettings(mergeValues(application,
			args.Values{"x509_certificate_path": path, "thumbprint": thumbprint})))
		assert.Equal(t, "parts of the signed assertion",
			len(strings.Split(f.tokenRequests[0].parseForm().Get("client_assertion"), ".")), 3)
		assert.Equal(t, "warnings", len(client.Warnings), warnings)
	}

	f := newFakeNetwork(t)
	_, err = azure.Connect(t.Context(),
		f.newSettings(mergeValues(application, args.Values{"x509_certificate_path": writeFile(t, "app.pem", public)})))
	assert.Contains(t, err, "no private key", "openssl")
	_, err = azure.Connect(t.Context(),
		f.newSettings(mergeValues(application, args.Values{"x509_certificate_path": private})))
	assert.Contains(t, err, "give the file's path")
	assert.Equal(t, "the key is quoted", strings.Contains(err.Error(), "PRIVATE"), false)
}

func TestPasswordIsSentUntrimmed(t *testing.T) {
	f := newFakeNetwork(t)
	f.serve = respondInSequence(newOKResponse(`{"account_type":"Managed","domain_name":"d",
		"cloud_instance_name":"c","cloud_audience_urn":"u"}`))
	connect(
		t,
		f.newSettings(args.Values{"subscription_id": "sub", "ad_user": "me@example.com", "password": " pass word "}),
	)
	form := f.tokenRequests[0].parseForm()
	assert.Equal(t, "endpoint", f.tokenRequests[0].getAddress(),
		"https://login.microsoftonline.com/organizations/oauth2/v2.0/token")
	assert.Equal(t, "login", form.Get("username")+form.Get("password"), "me@example.com pass word ")
	assert.Equal(t, "client", form.Get("client_id"), "04b07795-8ddb-461a-bbee-02f9e1bf7b46")
}

func TestWSTrustFaultIsNotRetried(t *testing.T) {
	f := newFakeNetwork(t)
	f.serve = respondInSequence(
		newOKResponse(
			`{"account_type":"Federated","domain_name":"d","cloud_instance_name":"c","cloud_audience_urn":"u",`+
				`"federation_protocol":"WSTrust","federation_metadata_url":"https://fs.test/mex"}`,
		),
		response{500, "<Fault/>", []string{"Content-Type", "application/soap+xml"}},
	)
	_, err := azure.Connect(t.Context(),
		f.newSettings(args.Values{"subscription_id": "sub", "ad_user": "me@example.com", "password": "wrong"}))
	assert.Contains(t, err, "fs.test returned HTTP 500")
	assert.Equal(t, "requests", len(f.requests), 2)
}

func TestFederatedTokenIsSentAsAssertion(t *testing.T) {
	const gitHub = "ACTIONS_ID_TOKEN_REQUEST_URL=https://ci.test/id?run=1 ACTIONS_ID_TOKEN_REQUEST_TOKEN=job-token "
	for name, c := range map[string]struct{ variables, expectedRequest string }{
		"workload identity": {gitHub + "AZURE_FEDERATED_TOKEN_FILE=~/jwt", ""},
		"Terraform's token": {gitHub + "ARM_OIDC_TOKEN=the.federated.token", ""},
		"Python's token":    {gitHub + "AZURE_FEDERATED_TOKEN=the.federated.token ARM_OIDC_TOKEN=other", ""},
		"Terraform's file":  {"ARM_OIDC_TOKEN_FILE_PATH=~/jwt", ""},
		"GitHub Actions":    {gitHub, "GET https://ci.test/id?audience=api%3A%2F%2FAzureADTokenExchange&run=1"},
		"GitHub Actions in China": {
			gitHub + "ARM_ENVIRONMENT=china", "GET https://ci.test/id?audience=api%3A%2F%2FAzureADTokenExchangeChina&run=1",
		},
		"Azure Pipelines": {
			"SYSTEM_OIDCREQUESTURI=https://ci.test/id SYSTEM_ACCESSTOKEN=job-token " +
				"AZURESUBSCRIPTION_SERVICE_CONNECTION_ID=c&d",
			"POST https://ci.test/id?api-version=7.1&serviceConnectionId=c%26d",
		},
	} {
		for source, task := range map[string]args.Values{"options": application, "env": nil} {
			t.Run(name+"/"+source, func(t *testing.T) {
				f := newFakeNetwork(t)
				writeFile(t, "jwt", "the.federated.token\r\n")
				setVariables(t, c.variables)
				if task == nil {
					setVariables(t, "AZURE_CLIENT_ID=app AZURE_TENANT_ID=tenant AZURE_SUBSCRIPTION_ID=sub")
				}
				actualRequest := ""
				f.serve = func(r recordedRequest) response {
					actualRequest = r.Method + " " + r.URL.String()
					assert.Equal(t, "authorization", r.Header.Get("Authorization"), "Bearer job-token")
					return newOKResponse(map[string]string{"GET": `{"value":"the.federated.token"}`,
						"POST": `{"oidcToken":"the.federated.token"}`}[r.Method])
				}
				assert.Equal(t, "source", connect(t, f.newSettings(task)).AuthSource, source)
				assert.Equal(
					t,
					"assertion",
					f.tokenRequests[0].parseForm().Get("client_assertion"),
					"the.federated.token",
				)
				assert.Equal(t, "request", actualRequest, c.expectedRequest)
				assert.Equal(
					t,
					"left unmasked",
					strings.Contains(f.masker.MaskText("the.federated.token"), "federated"),
					false,
				)
			})
		}
	}
}

func TestFederatedTokenOptionsOverrideVariables(t *testing.T) {
	for option, value := range map[string]string{"oidc_token": "the.task.token\n", "oidc_token_file_path": "~/jwt"} {
		for source, identity := range map[string]args.Values{"options": application, "env": {}} {
			t.Run(option+"/"+source, func(t *testing.T) {
				f := newFakeNetwork(t)
				writeFile(t, "jwt", "the.task.token\r\n")
				setVariables(t, pythonVariables+"AZURE_FEDERATED_TOKEN=other")
				client := connect(t, f.newSettings(mergeValues(identity, args.Values{option: value})))
				form := f.tokenRequests[0].parseForm()
				assert.Equal(t, "source", client.AuthSource, source)
				assert.Equal(t, "credential", form.Get("client_assertion")+form.Get("client_secret"), "the.task.token")
				assert.Equal(t, "masked", f.masker.MaskText("the.task.token") != "the.task.token", true)
			})
		}
	}
}

func TestManagedIdentityRequiresAuthSourceMSI(t *testing.T) {
	f := newFakeNetwork(t)
	setVariables(t, "IDENTITY_ENDPOINT=http://127.0.0.1:1/token IDENTITY_HEADER=header-secret")
	_, err := azure.Connect(t.Context(), f.newSettings(nil))
	assert.Contains(t, err, "found no Azure credentials")
	assert.Equal(t, "requests by auto", len(f.tokenRequests), 0)

	f.serve = respondInSequence(newOKResponse(`{"value":[{"subscriptionId":"one"},{"subscriptionId":"two"}]}`),
		newErrorResponse(401, "ExpiredAuthenticationToken", ""), newOKResponse(`{}`))
	client := connect(t, f.newSettings(args.Values{"auth_source": "msi", "client_id": "mine"}))
	assert.Equal(t, "subscription", client.SubscriptionID, "one")
	assert.Contains(t, client.Warnings, "2 subscriptions")
	assert.Contains(t, f.tokenRequests[0].URL, "127.0.0.1", "client_id=mine", "management.core.windows.net")

	_, err = client.Get(t.Context(), vmID, nil)
	assert.RequireNoError(t, err)
	assert.Equal(t, "token after a 401", f.requests[2].Header.Get("Authorization"), "Bearer token-2")
}

// installCLI puts a fake az on PATH and returns a function that lists its calls.
func installCLI(t *testing.T, cloud string) (calls func() []string) {
	log := writeFile(t, "calls", "")
	script := `#!/bin/sh
echo "$*" >>'` + log + `'
[ -z "$LOGGED_OUT" ] || { echo "ERROR: Please run 'az login' to setup account." >&2; exit 1; }
case "$1 $2" in
"account show") echo '{"id":"cli-sub","environmentName":"` + cloud + `"}' ;;
"cloud show") echo '{"endpoints":{"resourceManager":"https://arm.test/","activeDirectoryResourceId":"https://audience.test/"}}' ;;
*) echo '{"accessToken":"cli-token","expires_on":4102444800}' ;;
esac
`
	assert.RequireNoError(t, os.WriteFile(filepath.Join(os.Getenv("PATH"), "az"), []byte(script), 0o700))
	return func() []string {
		text, err := os.ReadFile(log)
		assert.RequireNoError(t, err)
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
}

func TestCLISuppliesTokenAndDefaults(t *testing.T) {
	for name, c := range map[string]struct {
		task                                      args.Values
		variables, cloud, expectedRequest, target string
		calls                                     int
	}{
		"its own cloud": {
			nil, "", "AzureUSGovernment", `usgovcloudapi.net/ --subscription cli-sub`, "management.usgovcloudapi.net", 2,
		},
		"a registered cloud": {nil, "", "Stack", `https://audience.test/`, "arm.test", 3},
		"a subscription": {
			nil, "AZURE_SUBSCRIPTION_ID=other", "AzureCloud", `--subscription other`, "management.azure.com", 2,
		},
		"the task wins": {
			args.Values{"subscription_id": "s", "tenant": "t", "cloud_environment": "AzureChinaCloud"}, "", "AzureCloud",
			`chinacloudapi.cn/ --tenant t`, "management.chinacloudapi.cn", 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeNetwork(t)
			setVariables(t, c.variables)
			calls := installCLI(t, c.cloud)
			settings := withRunCache(t, f.newSettings(c.task))
			connect(t, settings)
			client := connect(t, settings)
			_, err := client.Get(t.Context(), vmID, nil)
			assert.RequireNoError(t, err)
			assert.Equal(t, "source", client.AuthSource, "cli")
			assert.Equal(t, "request", f.requests[0].URL.Host+" "+f.requests[0].Header.Get("Authorization"),
				c.target+" Bearer cli-token")
			assert.Contains(t, calls(), c.expectedRequest)
			assert.Equal(t, "calls of two tasks", len(calls()), c.calls)

			writeFile(t, ".azure/azureProfile.json", "another login")
			connect(t, settings)
			assert.Equal(t, "calls after az login", len(calls()), 2*c.calls)
		})
	}
}

func TestCLILoggedOutReportsRemedy(t *testing.T) {
	f := newFakeNetwork(t)
	installCLI(t, "AzureCloud")
	t.Setenv("LOGGED_OUT", "1")
	_, err := azure.Connect(t.Context(), f.newSettings(nil))
	assert.Contains(t, err, "found no Azure credentials", "Please run 'az login'")
	_, err = azure.Connect(t.Context(),
		f.newSettings(args.Values{"subscription_id": "s", "cloud_environment": "AzureCloud"}))
	assert.Contains(t, err, "cannot sign in with the Azure CLI", "Please run 'az login'")
}

func TestAuthenticationErrorIsOneLineWithRemedy(t *testing.T) {
	for code, remedy := range map[string]string{
		"AADSTS7000222": "az ad app credential reset --append --id app",
		"AADSTS7000215": "secret is the secret's value, not its ID",
		"AADSTS700016":  "Check client_id, tenant",
		"AADSTS1":       "have not expired",
	} {
		f := newFakeNetwork(t)
		f.issue = respondInSequence(response{status: 401, body: `{"error":"invalid_client","error_description":"` +
			code + `: No.\r\nTrace ID: 1\r\nTimestamp: 2"}`})
		_, err := azure.Connect(t.Context(), f.newSettings(principal))
		assert.Contains(
			t,
			err,
			"cannot sign in with the task's options: login.microsoftonline.com returned HTTP 401: "+code+": No. ",
			remedy,
		)
		assert.Equal(t, "one line", strings.Contains(err.Error(), "\n"), false)
		assert.Equal(t, "attempts", len(f.tokenRequests), 1)
	}
}
