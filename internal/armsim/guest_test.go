package armsim

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	compute "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
)

func newExtensionBody(pairs ...any) Object {
	return mergePatch(newObject(
		"location", "eastus", "properties.publisher", "Microsoft.Azure.Extensions", "properties.type", "CustomScript",
		handlerVersionPath, "2.1",
	), newObject(pairs...))
}

func TestExtensionHidesProtectedSettings(t *testing.T) {
	sim, id := newFixture(t), testVM+"/extensions/setup"
	requireValue(sim.Put(id, newExtensionBody(protectedSettingsPath+".key", "s3cret")))
	assertEqual(t, "stored secret", sim.GetExtensionState(id).ProtectedSettings["key"], "s3cret")
	assertEqual(t, "secret is returned", strings.Contains(string(requireValue(encodeBody(sim.Snapshot()))), "s3cret"),
		false)

	client := sim.compute.NewVirtualMachineExtensionsClient()
	options := &compute.VirtualMachineExtensionsClientGetOptions{Expand: new("instanceView")}
	properties := requireValue(client.Get(t.Context(), "g", "vm", "setup", options)).Properties
	assertEqual(t, "requested version", *properties.TypeHandlerVersion, "2.1")
	assertEqual(t, "installed version", *properties.InstanceView.TypeHandlerVersion, "2.1.21")

	requireValue(sim.Put(id, newExtensionBody()))
	assertEqual(t, "secrets after a PUT without them", len(sim.GetExtensionState(id).ProtectedSettings), 0)
}

func TestFailedExtensionRunsAgainOnlyAfterChange(t *testing.T) {
	sim, id := newFixture(t), testVM+"/extensions/setup"
	sim.AddGuest(Guest{ExtensionErrors: map[string]string{"setup": "exit status 1"}})
	for range 2 {
		_, err := sim.Put(id, newExtensionBody())
		assertEqual(t, "error code", GetErrorCode(err), "VMExtensionProvisioningError")
		sim.Configure(func(settings *Settings) { settings.Guests = nil })
	}
	assertEqual(t, "VM state", getString(requireValue(sim.Get(testVM)), "properties.provisioningState"), "Failed")
	requireValue(sim.Put(id, newExtensionBody("properties.forceUpdateTag", "2")))
	assertEqual(t, "run count", sim.GetExtensionState(id).RunCount, 2)
	assertEqual(t, "VM state", getString(requireValue(sim.Get(testVM)), "properties.provisioningState"), "Succeeded")
}

func TestExtensionRejectsInvalidWrites(t *testing.T) {
	sim, id := newFixture(t), testVM+"/extensions/setup"
	requireValue(sim.Put(id, newExtensionBody()))
	assertPutError := func(code, id string, pairs ...any) {
		t.Helper()
		_, err := sim.Put(id, newExtensionBody(pairs...))
		assertEqual(t, "error code", GetErrorCode(err), code)
	}
	assertPutError("BadRequest", id+"2")
	assertPutError("PropertyChangeNotAllowed", id, "properties.publisher", "Other")
	assertPutError("InvalidParameter", id, handlerVersionPath, "2.1.3")
	assertPutError("NotFound", id+"2", "location", "westus")
	requireNoError(sim.Post(testVM + "/powerOff"))
	assertPutError("OperationNotAllowed", id)
	assertEqual(t, "error code of a delete", GetErrorCode(sim.Delete(id)), "OperationNotAllowed")
}

func TestRunCommandSucceedsDespiteExitCode(t *testing.T) {
	sim := newFixture(t)
	sim.AddGuest(Guest{Scripts: []ScriptOutcome{{Contains: "false", ExitCode: 127, Stdout: strings.Repeat("x", 5000)}}})
	client := sim.compute.NewVirtualMachineRunCommandsClient()
	requireValue(waitForPoller(client.BeginCreateOrUpdate(t.Context(), "g", "vm", "c", compute.VirtualMachineRunCommand{
		Location: new("eastus"), Properties: &compute.VirtualMachineRunCommandProperties{
			Source:              &compute.VirtualMachineRunCommandScriptSource{Script: new("/bin/false")},
			ProtectedParameters: []*compute.RunCommandInputParameter{{Name: new("KEY"), Value: new("s3cret")}},
		},
	}, nil)))
	options := &compute.VirtualMachineRunCommandsClientGetByVirtualMachineOptions{Expand: new("instanceView")}
	properties := requireValue(client.GetByVirtualMachine(t.Context(), "g", "vm", "c", options)).Properties
	assertEqual(t, "provisioning state", *properties.ProvisioningState, "Succeeded")
	assertEqual(t, "exit code", *properties.InstanceView.ExitCode, 127)
	assertEqual(t, "output length", len(*properties.InstanceView.Output), maxOutputBytes)
	assertEqual(t, "returned protected parameters", len(properties.ProtectedParameters), 0)
	assertEqual(t, "received parameter", sim.ListScriptRuns()[0].Parameters["KEY"], "s3cret")

	var err error
	for count := 1; count <= maxRunCommands; count++ {
		requireNoError(err)
		_, err = sim.Put(testVM+"/runCommands/d"+strings.Repeat("x", count),
			newObject("location", "eastus", "properties.source.script", "true"))
	}
	assertEqual(t, "error code above the limit", GetErrorCode(err), "BadRequest")
}

func TestAgentReportsAfterBoot(t *testing.T) {
	sim := newFixture(t, func(settings *Settings) { settings.Timings[StartAgent] = Timing{Polls: 1} })
	assertAgent := func(expected ...string) {
		t.Helper()
		for _, expectedState := range expected {
			view := requireValue(sim.Get(testVM + "/instanceView"))
			getTime := func(status Object) time.Time {
				return requireValue(time.Parse(time.RFC3339, getString(status, "time")))
			}
			state := "absent"
			for _, status := range getObjects(view, "vmAgent.statuses") {
				state = getString(status, "displayStatus")
				if state == "Ready" && !getTime(status).After(getTime(getObjects(view, "statuses")[0])) {
					state = "stale"
				}
			}
			assertEqual(t, "agent", state, expectedState)
		}
	}
	assertAgent("Not Ready", "Ready")
	requireNoError(sim.Post(testVM + "/restart"))
	assertAgent("stale", "Ready")
	requireNoError(sim.Post(testVM + "/powerOff"))
	assertAgent("stale", "stale")
	requireNoError(sim.Post(testVM + "/deallocate"))
	assertAgent("absent")
	requireNoError(sim.Post(testVM + "/start"))
	assertAgent("Not Ready", "Ready")
}

func TestSerialLogRequiresSignatureAndNoToken(t *testing.T) {
	sim := newFixture(t)
	_, err := sim.vms.RetrieveBootDiagnosticsData(t.Context(), "g", "vm", nil)
	assertEqual(t, "rejected while disabled", err != nil, true)
	requireValue(sim.Patch(testVM, newObject(bootDiagnosticsEnabledPath, true)))
	sim.AddGuest(Guest{SerialLog: new("0123456789")})
	url := *requireValue(sim.vms.RetrieveBootDiagnosticsData(t.Context(), "g", "vm", nil)).SerialConsoleLogBlobURI
	for _, testCase := range []struct {
		url, header, value, expectedBody string
		expectedStatus                   int
	}{
		{url, "Range", "bytes=8-10", "89\x00", 206},
		{url, "Range", "bytes=-2", "0123456789", 200},
		{url, "Range", "bytes=512-", "InvalidRange", 416},
		{url, "Authorization", "Bearer " + sim.Token(ClientID), "InvalidAuthenticationInfo", 401},
		{strings.Replace(url, "sig=", "sig=x", 1), "Accept", "*/*", "AuthenticationFailed", 403},
	} {
		request := requireValue(http.NewRequestWithContext(t.Context(), http.MethodGet, testCase.url, nil))
		request.Header.Set(testCase.header, testCase.value)
		response, err := sim.Client().Do(request)
		requireNoError(err)
		body := string(requireValue(io.ReadAll(response.Body)))
		requireNoError(response.Body.Close())
		assertEqual(t, testCase.header+" status", response.StatusCode, testCase.expectedStatus)
		assertEqual(t, "body contains "+testCase.expectedBody, strings.Contains(body, testCase.expectedBody), true)
	}
}

func TestSchedulePutReplacesBodyAndOutlivesVM(t *testing.T) {
	sim, id := newFixture(t), ScheduleID("g", "vm")
	body := newObject(
		"location", "eastus", "properties.taskType", "ComputeVmShutdownTask", "properties.targetResourceId", testVM,
		"properties.dailyRecurrence.time", "1730", "properties.timeZoneId", "UTC",
	)
	const webhookPath = "properties.notificationSettings.webhookUrl"
	requireValue(sim.Put(id, mergePatch(newObject(webhookPath, "https://example.com/hook"), body)))
	updated := sim.sendRequest(http.MethodPut, id, body)
	assertEqual(t, "status of an update", updated.status, http.StatusCreated)
	assertEqual(t, "webhook is kept", hasValue(updated.body, webhookPath), false)
	assertEqual(t, "type", getString(updated.body, "type"), "microsoft.devtestlab/schedules")
	assertEqual(
		t,
		"error code for another name",
		sim.sendRequest(http.MethodPut, id+"2", body).code,
		"InvalidScheduleId",
	)
	requireNoError(sim.Delete(testVM))
	assertEqual(t, "status of a delete", sim.sendRequest(http.MethodDelete, id, nil).status, http.StatusOK)
}
