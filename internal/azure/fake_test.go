package azure_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/result"
	"azure_rm_vm/tests/assert"
)

const (
	armURL    = "https://management.azure.com"
	group     = "/subscriptions/sub/resourceGroups/rg"
	vmID      = group + "/providers/Microsoft.Compute/virtualMachines/web"
	nicID     = group + "/providers/Microsoft.Network/networkInterfaces/web01"
	statusURL = armURL + "/subscriptions/sub/providers/Microsoft.Compute/locations/eastus/operations/1?api-version=2026-04-01&s=signature"
)

var deletableTypes = []string{
	"Microsoft.Compute/virtualMachines", "Microsoft.Compute/virtualMachines/extensions", "Microsoft.Compute/disks",
	"Microsoft.Network/networkInterfaces", "Microsoft.Network/publicIPAddresses",
	"Microsoft.Network/networkSecurityGroups", "Microsoft.Network/virtualNetworks/subnets",
	"Microsoft.DevTestLab/schedules", "Microsoft.Resources/resourceGroups",
}

var principal = args.Values{"subscription_id": "sub", "tenant": "tenant", "client_id": "app", "secret": "s3cret-value"}

// A fakeNetwork is an in-process transport, so that no request leaves the test. It issues tokens and passes every
// other request to serve.
type fakeNetwork struct {
	masker result.Masker

	mu            sync.Mutex
	serve         func(recordedRequest) response
	issue         func(recordedRequest) response
	tokenRequests []recordedRequest
	requests      []recordedRequest
}

type recordedRequest struct {
	*http.Request
	body string
	at   time.Time
}

func (s recordedRequest) parseForm() url.Values {
	values, _ := url.ParseQuery(s.body)
	return values
}

func (s recordedRequest) getAddress() string { return s.URL.Scheme + "://" + s.URL.Host + s.URL.Path }

// A response with status 0 closes the connection.
type response struct {
	status  int
	body    string
	headers []string
}

var (
	dropped    = response{}
	accepted   = response{202, "", []string{"Azure-AsyncOperation", statusURL, "Retry-After", "35"}}
	inProgress = response{200, `{"status":"InProgress"}`, []string{"Retry-After", "35"}}
	succeeded  = newOKResponse(`{"status":"Succeeded"}`)
)

func newOKResponse(body string) response { return response{status: 200, body: body} }

func newErrorResponse(status int, code, message string, headers ...string) response {
	return response{status, fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message), headers}
}

func newStateResponse(state string) response {
	return newOKResponse(fmt.Sprintf(`{"properties":{"provisioningState":%q}}`, state))
}

// newFakeNetwork returns a fakeNetwork, and hides the host's credentials and az from the test.
func newFakeNetwork(t *testing.T) *fakeNetwork {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		prefix, _, _ := strings.Cut(name, "_")
		if slices.Contains([]string{"AZURE", "ARM", "ANSIBLE", "ACTIONS", "SYSTEM", "AZURESUBSCRIPTION", "IDENTITY",
			"MSI", "IMDS"}, prefix) {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	f := &fakeNetwork{serve: respondInSequence(newOKResponse(`{}`))}
	f.issue = f.issueToken
	return f
}

func (f *fakeNetwork) issueToken(recordedRequest) response {
	encode := base64.RawURLEncoding.EncodeToString
	claims := encode(
		[]byte(
			`{"iss":"https://login.microsoftonline.com/tenant/v2.0","tid":"tenant","oid":"1","preferred_username":"me"}`,
		),
	)
	return newOKResponse(fmt.Sprintf(`{"access_token":"token-%d","token_type":"Bearer","expires_in":3600,
		"id_token":"e30.%s.","client_info":%q}`,
		len(f.tokenRequests), claims, encode([]byte(`{"uid":"1","utid":"tenant"}`))))
}

// respondInSequence returns a handler that sends responses in order and then repeats the last.
func respondInSequence(responses ...response) func(recordedRequest) response {
	return func(recordedRequest) response {
		next := responses[0]
		if len(responses) > 1 {
			responses = responses[1:]
		}
		return next
	}
}

func (f *fakeNetwork) Do(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(cmp.Or(req.Body, io.ReadCloser(http.NoBody)))
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	request := recordedRequest{req, string(body), time.Now()}
	var resp response
	if strings.HasSuffix(req.URL.Path, "/token") {
		f.tokenRequests = append(f.tokenRequests, request)
		resp = f.issue(request)
	} else {
		f.requests = append(f.requests, request)
		resp = f.serve(request)
	}
	if resp.status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "application/json")
	for pair := range slices.Chunk(resp.headers, 2) {
		recorder.Header().Set(pair[0], pair[1])
	}
	recorder.WriteHeader(resp.status)
	_, _ = recorder.WriteString(resp.body)
	raw := recorder.Result()
	raw.Request = req
	return raw, nil
}

// listMethods returns the methods of all requests except token requests.
func (f *fakeNetwork) listMethods() string {
	var methods []string
	for _, request := range f.requests {
		methods = append(methods, request.Method)
	}
	return strings.Join(methods, " ")
}

func (f *fakeNetwork) newSettings(values args.Values) azure.Settings {
	return azure.Settings{Values: values, Transport: f, AddSecret: f.masker.Add, Mask: f.masker.MaskText,
		DeletableTypes: deletableTypes}
}

func connect(t *testing.T, settings azure.Settings) *azure.Client {
	t.Helper()
	client, err := azure.Connect(t.Context(), settings)
	assert.RequireNoError(t, err)
	t.Cleanup(func() { assert.RequireNoError(t, client.Close()) })
	return client
}

// runWithFakeClock runs test on a fake clock, with an authenticated client.
func runWithFakeClock(t *testing.T, name string, test func(*testing.T, *fakeNetwork, *azure.Client)) {
	t.Run(name, func(t *testing.T) {
		f := newFakeNetwork(t)
		synctest.Test(t, func(t *testing.T) { test(t, f, connect(t, f.newSettings(principal))) })
	})
}

var errTimeout = errors.New("operation_timeout expired")

func newTimeoutContext(t *testing.T, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeoutCause(t.Context(), limit, errTimeout)
	t.Cleanup(cancel)
	return ctx
}

func mergeValues(base, more args.Values) args.Values {
	values := maps.Clone(base)
	maps.Copy(values, more)
	return values
}

// setVariables sets the space-separated NAME=value pairs in variables.
func setVariables(t *testing.T, variables string) {
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// writeFile writes content to name in the test's home directory and returns the path.
func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(os.Getenv("HOME"), name)
	assert.RequireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	assert.RequireNoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
