package options_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/harness"
)

const (
	secondPrincipalID = "33333333-3333-3333-3333-333333333333"
	application       = "{client_id: " + secondPrincipalID + ", tenant: " + armsim.Tenant + "}"
	secondSecret      = "secret: the.other~secret"
)

// runReadOnlyTask runs a task that only reads. It sets cloud_environment, so no credential uses its default endpoint.
func (f *fixture) runReadOnlyTask(taskOverrides ...any) harness.Result {
	f.t.Helper()
	// Go sends all but loopback through the proxy, so a stray request ends at the simulator too.
	f.Variables = append(f.Variables, "HTTPS_PROXY="+f.URL, "HTTP_PROXY="+f.URL)
	return f.RunTask(append([]any{harness.Absent, "cloud_environment: " + f.URL}, taskOverrides...)...)
}

func (f *fixture) requireSecondPrincipal(source string, taskOverrides ...any) harness.Result {
	f.t.Helper()
	result := f.runReadOnlyTask(taskOverrides...)
	if result.Failed() || result.GetString("auth_source") != source ||
		result.ListARMRequests()[0].ClientID != secondPrincipalID {
		f.t.Fatalf("expected the other principal from %s, got %s", source, result.Stdout)
	}
	return result
}

func (f *fixture) addSecondPrincipal() {
	f.AddPrincipal(armsim.Principal{ClientID: secondPrincipalID, Secret: "the.other~secret"})
}

func (f *fixture) addUser() {
	f.AddPrincipal(armsim.Principal{ClientID: secondPrincipalID, Username: "ops@contoso.example",
		Password: "the.user~password"})
}

var getCertificateKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// addCertificate registers a new certificate and returns the task override that authenticates with it.
func (f *fixture) addCertificate() string {
	key, err := getCertificateKey()
	f.RequireNoError(err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	f.RequireNoError(err)
	certificate, err := x509.ParseCertificate(der)
	f.RequireNoError(err)
	f.AddPrincipal(armsim.Principal{ClientID: secondPrincipalID, Certificate: certificate})
	path := filepath.Join(f.t.TempDir(), "app.pem")
	f.RequireNoError(os.WriteFile(path, slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})), 0o600))
	return "x509_certificate_path: " + path
}

var connectionCases = []optionCase{
	{option: "auth_source", run: func(f *fixture) {
		f.AddPrincipal(armsim.Principal{ClientID: secondPrincipalID, Managed: true})
		f.Variables = append(f.Variables, f.ManagedIdentityEnv()...)
		f.requireSecondPrincipal("msi", "auth_source: msi", "client_id: "+secondPrincipalID)
	}},
	{option: "profile", run: func(f *fixture) {
		f.addSecondPrincipal()
		home := f.t.TempDir()
		f.Variables = append(f.Variables, "HOME="+home)
		f.RequireNoError(os.Mkdir(filepath.Join(home, ".azure"), 0o700))
		f.RequireNoError(os.WriteFile(filepath.Join(home, ".azure", "credentials"), []byte(
			"[other]\nsubscription_id="+armsim.Subscription+"\ntenant="+armsim.Tenant+"\nclient_id="+secondPrincipalID+"\nsecret=the.other~secret\n",
		),
			0o600))
		f.requireSecondPrincipal("credential_file", "profile: other")
	}},
	{option: "subscription_id", run: func(f *fixture) {
		f.AddSubscription(secondPrincipalID)
		result := f.runReadOnlyTask("subscription_id: " + secondPrincipalID)
		f.assertMessage(result.GetString("subscription_id"), secondPrincipalID)
		f.assertMessage(result.ListARMRequests()[0].Path, "/subscriptions/"+secondPrincipalID+"/")
	}},
	{option: "client_id", run: func(f *fixture) {
		f.addSecondPrincipal()
		f.requireSecondPrincipal("options", application, secondSecret)
	}},
	{option: "secret", run: func(f *fixture) {
		f.addSecondPrincipal()
		f.assertMessage(f.runReadOnlyTask(application, "secret: a.wrong~one").GetString("msg"), "AADSTS7000215")
	}},
	{option: "tenant", run: func(f *fixture) {
		f.addSecondPrincipal()
		f.assertMessage(f.runReadOnlyTask(application, secondSecret, "tenant: nowhere.example").GetString("msg"),
			"nowhere.example")
	}},
	{option: "x509_certificate_path", run: func(f *fixture) {
		f.requireSecondPrincipal("options", application, f.addCertificate())
	}},
	{option: "thumbprint", run: func(f *fixture) {
		f.assertMessage(f.requireSecondPrincipal("options", application, f.addCertificate(),
			"thumbprint: 00AB").GetString("warnings"), "thumbprint")
	}},
	{option: "oidc_token", run: func(f *fixture) {
		f.AddPrincipal(armsim.Principal{ClientID: secondPrincipalID, FederatedTokens: []string{armsim.PipelineToken}})
		f.requireSecondPrincipal("options", application, "oidc_token: "+armsim.PipelineToken)
	}},
	{option: "oidc_token_file_path", run: func(f *fixture) {
		f.AddPrincipal(armsim.Principal{ClientID: secondPrincipalID, FederatedTokens: []string{armsim.PipelineToken}})
		path := filepath.Join(f.t.TempDir(), "token")
		f.RequireNoError(os.WriteFile(path, []byte(armsim.PipelineToken+"\n"), 0o600))
		f.requireSecondPrincipal("options", application, "oidc_token_file_path: "+path)
	}},
	{option: "ad_user", run: func(f *fixture) {
		f.addUser()
		f.requireSecondPrincipal("options", application, "{ad_user: ops@contoso.example, password: the.user~password}")
	}},
	{option: "password", run: func(f *fixture) {
		f.addUser()
		f.assertMessage(f.runReadOnlyTask(application,
			"{ad_user: ops@contoso.example, password: a.wrong~one}").GetString("msg"), "AADSTS50126")
	}},
	{option: "cloud_environment", run: func(f *fixture) {
		other := armsim.New(f.t)
		f.Variables = append(f.Variables, "AZURE_CLOUD_ENVIRONMENT="+other.URL)
		if result := f.runReadOnlyTask(); result.Failed() || len(result.ListARMRequests()) == 0 ||
			len(other.Requests()) > 0 {
			f.t.Errorf("the variable took precedence over the option: %s", result.Stdout)
		}
	}},
	{option: "adfs_authority_url", run: func(f *fixture) {
		// The simulator rejects the other authority's token, but only the token request is asserted.
		authority := armsim.New(f.t)
		f.Variables = append(f.Variables, "REQUESTS_CA_BUNDLE="+authority.CertFile)
		result := f.runReadOnlyTask("adfs_authority_url: " + authority.URL)
		if len(authority.Tokens()) == 0 || len(f.Tokens()) > 0 {
			f.t.Errorf("the token request went to the cloud's default authority: %s", result.Stdout)
		}
	}},
	{option: "cert_validation_mode", run: func(f *fixture) {
		f.Variables = append(f.Variables, "SSL_CERT_FILE=", "REQUESTS_CA_BUNDLE=")
		f.assertMessage(f.runReadOnlyTask("cert_validation_mode: validate").GetString("msg"), "certificate")
		f.AssertFields(f.runReadOnlyTask("cert_validation_mode: ignore").JSON, "auth_source: env")
	}},
	{option: "disable_instance_discovery", run: func(f *fixture) {
		f.Variables = append(f.Variables, "AZURE_DISABLE_INSTANCE_DISCOVERY=")
		withDiscovery, withoutDiscovery := f.runReadOnlyTask("disable_instance_discovery: false"),
			f.runReadOnlyTask("disable_instance_discovery: true")
		if withDiscovery.Failed() || withoutDiscovery.Failed() ||
			len(withoutDiscovery.Requests) != len(withDiscovery.Requests)-1 {
			f.t.Errorf("expected one request fewer than %v, got %v", withDiscovery.Requests, withoutDiscovery.Requests)
		}
	}},
	{option: "api_profile", run: func(f *fixture) {
		f.assertMessage(f.runReadOnlyTask("api_profile: 2019-03-01-hybrid").GetString("warnings"),
			"api_profile … no effect")
	}},
	{option: "log_mode", run: func(f *fixture) {
		f.RequireValidationError("log_path", harness.Absent, "log_mode: file")
	}},
	{option: "log_path", run: func(f *fixture) {
		path := filepath.Join(f.t.TempDir(), "azure.log")
		f.runReadOnlyTask("log_mode: file", "log_path: "+path)
		log, err := os.ReadFile(path)
		f.RequireNoError(err)
		f.assertMessage(string(log), "/virtualMachines/web … ResourceNotFound")
	}},
}
