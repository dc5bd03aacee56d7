package armsim

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	network "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v12"
)

var (
	testVM   = VMID("g", "vm")
	testNIC  = NICID("g", "vm01")
	testIP   = PublicIPID("g", "vm01")
	testNSG  = NSGID("g", "vm01")
	testDisk = DiskID("g", "vm")
	testData = DiskID("g", "vm-datadisk-0")
)

// A fixture is a cloud with one running VM, and the SDK's clients for it.
type fixture struct {
	*Server
	t       *testing.T
	compute *compute.ClientFactory
	network *network.ClientFactory
	vms     *compute.VirtualMachinesClient
}

func newFixture(t *testing.T, configure ...func(*Settings)) *fixture {
	t.Helper()
	f := &fixture{Server: New(t, configure...), t: t}
	requireValue(f.AddVM(VM{Group: "g", Name: "vm", DataDisks: []int{16, 32}, Tags: map[string]string{"env": "test"}}))
	options := &arm.ClientOptions{ClientOptions: f.getClientOptions()}
	f.compute = requireValue(compute.NewClientFactory(Subscription, f.newCredential(ClientID, ClientSecret), options))
	f.network = requireValue(network.NewClientFactory(Subscription, f.newCredential(ClientID, ClientSecret), options))
	f.vms = f.compute.NewVirtualMachinesClient()
	return f
}

func (f *fixture) getClientOptions() azcore.ClientOptions {
	return azcore.ClientOptions{
		Transport: f.Client(),
		Retry:     policy.RetryOptions{MaxRetries: -1},
		Cloud: cloud.Configuration{
			ActiveDirectoryAuthorityHost: f.URL,
			Services: map[cloud.ServiceName]cloud.ServiceConfiguration{
				cloud.ResourceManager: {Endpoint: f.URL, Audience: Audience},
			},
		},
	}
}

func (f *fixture) newCredential(id, secret string) azcore.TokenCredential {
	return requireValue(azidentity.NewClientSecretCredential(Tenant, id, secret,
		&azidentity.ClientSecretCredentialOptions{ClientOptions: f.getClientOptions(), DisableInstanceDiscovery: true}))
}

func requireValue[T any](value T, err error) T {
	requireNoError(err)
	return value
}

func requireNoError(err error) {
	if err != nil {
		panic(err)
	}
}

func waitForPoller[T any](poller *runtime.Poller[T], err error) (result T, _ error) {
	if err != nil {
		return result, err
	}
	return poller.PollUntilDone(context.Background(), &runtime.PollUntilDoneOptions{Frequency: time.Millisecond})
}

func assertEqual[T comparable](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s: got %v, expected %v", label, actual, expected)
	}
}

// newObject builds a body from pairs of path and value.
func newObject(pairs ...any) Object {
	body := Object{}
	for i := 0; i < len(pairs); i += 2 {
		setValue(body, pairs[i].(string), pairs[i+1])
	}
	return body
}

type httpResult struct {
	status int
	header http.Header
	body   Object
	code   string
	err    error
}

// sendRequest sends one request over the network. headers holds pairs of name and value, and may replace the token.
func (f *fixture) sendRequest(method, path string, body any, headers ...string) httpResult {
	address := path
	if !strings.HasPrefix(path, "https:") {
		version := "2025-04-01"
		if k := f.findKind(splitPath(strings.Split(path, "?")[0])); k != nil && k.newestVersion != "" {
			version = k.newestVersion
		}
		address = f.URL + path + selectValue(strings.Contains(path, "?"), "&", "?") + "api-version=" + version
	}
	request := requireValue(http.NewRequestWithContext(f.t.Context(), method, address,
		strings.NewReader(string(requireValue(encodeBody(body))))))
	request.Header.Set("Authorization", "Bearer "+f.Token(ClientID))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := f.Client().Do(request)
	if err != nil {
		return httpResult{err: err}
	}
	defer func() { _ = response.Body.Close() }()
	payload, err := io.ReadAll(response.Body)
	decoded, _ := toObject(payload)
	return httpResult{response.StatusCode, response.Header, decoded, getString(decoded, "error.code"), err}
}
