package azure_test

import (
	"fmt"
	"strings"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/armsim"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

// startSimulator starts the simulator with one VM and sets the environment to use it.
func startSimulator(t *testing.T) (cloud *armsim.Server, vm string) {
	newFakeNetwork(t)
	cloud = armsim.New(t)
	setVariables(t, strings.Join(cloud.Env(), " "))
	vm, err := cloud.AddVM(armsim.VM{Group: "rg", Name: "web"})
	assert.RequireNoError(t, err)
	return cloud, vm
}

func TestSimulatorAcceptsEachCredential(t *testing.T) {
	cloud, vm := startSimulator(t)
	cloud.AddPrincipal(armsim.Principal{ClientID: "ci", FederatedTokens: []string{armsim.PipelineToken}})
	cloud.AddPrincipal(armsim.Principal{ClientID: "host", Managed: true})
	cloud.AddPrincipal(armsim.Principal{Username: "me@example.com", Password: "pass"})
	job := args.Values{"client_id": "ci", "tenant": armsim.Tenant}
	for name, c := range map[string]struct {
		task      args.Values
		variables []string
		requests  int
	}{
		"secret":          {nil, nil, 2},
		"ADFS":            {args.Values{"tenant": "adfs"}, nil, 2},
		"discovery":       {args.Values{"disable_instance_discovery": false}, nil, 3},
		"password":        {args.Values{"ad_user": "me@example.com", "password": "pass"}, nil, 3},
		"GitHub Actions":  {job, cloud.GitHubEnv(), 3},
		"Azure Pipelines": {job, append(cloud.PipelinesEnv(), "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID=c"), 3},
		"managed identity": {
			args.Values{"auth_source": "msi"}, append(cloud.ManagedIdentityEnv(), "AZURE_SUBSCRIPTION_ID="), 3,
		},
	} {
		t.Run(name, func(t *testing.T) {
			setVariables(t, strings.Join(c.variables, " "))
			cloud.ResetLog()
			settings := withRunCache(t, azure.Settings{Values: c.task})
			connect(t, settings)
			client := connect(t, settings)
			assert.Equal(t, "requests of two tasks, the cloud's metadata included", len(cloud.Requests()), c.requests)
			assert.Equal(t, "subscription", client.SubscriptionID, armsim.Subscription)
			_, err := client.Get(t.Context(), vm, nil)
			assert.RequireNoError(t, err)
		})
	}
}

func TestRestartRunsOnceUnderFaults(t *testing.T) {
	cloud, vm := startSimulator(t)
	for _, kind := range []armsim.FaultKind{armsim.Reject, armsim.DropBefore, armsim.DropAfter, armsim.TruncateBody,
		armsim.NotJSON, armsim.ExpireToken} {
		for _, path := range []string{"/restart", "/operations/"} {
			t.Run(fmt.Sprint(kind, path), func(t *testing.T) {
				before := cloud.GetVMState(vm).Restarts
				fault := cloud.Inject(armsim.Fault{Kind: kind, Path: path})
				// Each case has its own client, so that the restarts do not wait for the VM's rate limit.
				outcome, err := connect(t, azure.Settings{}).Invoke(t.Context(), vm, "restart")
				assert.RequireNoError(t, err)
				assert.Equal(t, "faults", fault.Hits(), 1)
				assert.Equal(t, "accepted", outcome.Accepted, true)
				assert.Equal(t, "restarts", cloud.GetVMState(vm).Restarts-before, 1)
			})
		}
	}
}

func TestDeleteRemovesSimulatedVM(t *testing.T) {
	_, vm := startSimulator(t)
	client := connect(t, azure.Settings{DeletableTypes: deletableTypes})
	_, err := client.Delete(t.Context(), vm)
	assert.RequireNoError(t, err)
	_, err = client.Get(t.Context(), vm, nil)
	assert.Equal(t, "status once deleted", azure.GetStatus(err), 404)
}

func TestInvokeRetriesUnregisteredAndBusyErrors(t *testing.T) {
	cloud, vm := startSimulator(t)
	cloud.Configure(func(s *armsim.Settings) {
		s.Timings = armsim.RecordedTimings()
	})
	assert.RequireNoError(t, cloud.Begin("POST", vm+"/powerOff", nil))
	cloud.Configure(func(s *armsim.Settings) { s.Timings, s.Unregistered = nil, []string{"Microsoft.Compute"} })
	var codes []string
	cloud.After(func(r armsim.Request) {
		if r.Code != "" {
			codes = append(codes, r.Code)
		}
		if r.Code == "OperationNotAllowed" {
			cloud.FinishOperations()
		}
	})
	_, err := connect(t, azure.Settings{}).Invoke(t.Context(), vm, "start")
	assert.RequireNoError(t, err)
	assert.Equal(t, "error codes", strings.Join(codes, " "), "MissingSubscriptionRegistration OperationNotAllowed")
	assert.Equal(t, "power", cloud.GetVMState(vm).Power, armsim.Running)
}
