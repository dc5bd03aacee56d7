package faults

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/tests/assert"
	"azure_rm_vm/tests/harness"
)

// startSecondServer starts a server whose certificate the task trusts, so that only the host check blocks it.
func startSecondServer(t *testing.T, environment *harness.Environment) *armsim.Server {
	secondServer := armsim.New(t)
	var bundle []byte
	for _, path := range []string{environment.CertFile, secondServer.CertFile} {
		certificate, err := os.ReadFile(path)
		environment.RequireNoError(err)
		bundle = append(bundle, certificate...)
	}
	path := filepath.Join(t.TempDir(), "both.pem")
	environment.RequireNoError(os.WriteFile(path, bundle, 0o600))
	environment.Variables = append(environment.Variables, "SSL_CERT_FILE="+path, "REQUESTS_CA_BUNDLE="+path)
	return secondServer
}

func TestLinksToAnotherServerAreNotFollowed(t *testing.T) {
	t.Parallel()
	redirect := func(status int) func(*armsim.Response, string) {
		return func(response *armsim.Response, link string) {
			response.Status = status
			response.Header.Set("Location", link)
		}
	}
	for name, testCase := range map[string]struct {
		task       string
		matches    func(armsim.Request) bool
		injectLink func(response *armsim.Response, link string)
		changed    bool
	}{
		"nextLink": {harness.Info, matchRequest(http.MethodGet, "/virtualMachines"),
			func(response *armsim.Response, link string) {
				response.Body.(object)["nextLink"] = link
			}, false},
		"Azure-AsyncOperation": {"started: false", armsim.Request.IsWrite, func(response *armsim.Response, link string) {
			response.Header.Set("Azure-AsyncOperation", link)
		}, true},
		"Location": {"started: false", armsim.Request.IsWrite, func(response *armsim.Response, link string) {
			response.Header.Del("Azure-AsyncOperation")
			response.Header.Set("Location", link)
		}, true},
		"a redirected read": {"{}", matchRequest(http.MethodGet, "/virtualMachines/web"),
			redirect(http.StatusFound), false},
		"a redirected poll": {"started: false", isPoll, redirect(http.StatusTemporaryRedirect), true},
		"a redirected token request": {"{}", matchRequest(http.MethodPost, "/token"),
			redirect(http.StatusPermanentRedirect), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			environment := newEnvironmentWithVM(t)
			secondServer := startSecondServer(t, environment)
			environment.OnResponse(func(request armsim.Request, response *armsim.Response) {
				if testCase.matches(request) {
					testCase.injectLink(
						response,
						secondServer.URL+request.Path+"?api-version=2024-01-01&sig="+secretMarker,
					)
				}
			})
			result, _ := runAndAssertNoSecrets(t, environment, testCase.task)
			assertFailure(t, result, testCase.changed, "blocked a re", strings.TrimPrefix(secondServer.URL, "https://"))
			assert.Equal(t, "requests to the other server", len(secondServer.Requests()), 0)
		})
	}
}
