package main

import (
	"net/http"
	"strings"
	"testing"

	"azure_rm_vm/internal/armsim"
)

func TestFailFlagSelectsRequests(t *testing.T) {
	sim := armsim.New(t)
	fault, err := parseFault("path=resourceGroups/web, Method=put, code=Quota, status=403, times=1")
	if err != nil {
		t.Fatal(err)
	}
	sim.Inject(fault)
	for _, testCase := range []struct {
		method, group string
		expected      int
	}{{"GET", "web", 404}, {"PUT", "web2", 201}, {"PUT", "web", 403}, {"PUT", "web", 201}} {
		url := sim.URL + armsim.GroupID(testCase.group) + "?api-version=2025-04-01"
		request, err := http.NewRequestWithContext(t.Context(), testCase.method, url,
			strings.NewReader(`{"location": "eastus"}`))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+sim.Token(armsim.ClientID))
		request.Header.Set("Content-Type", "application/json")
		response, err := sim.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if err := response.Body.Close(); err != nil || response.StatusCode != testCase.expected {
			t.Errorf("%+v: got status %d, error %v", testCase, response.StatusCode, err)
		}
	}
	if code := sim.Writes()[1].Code; code != "Quota" {
		t.Errorf("got error code %q, expected Quota", code)
	}
}

func TestInvalidFlagsAndSeedsAreReported(t *testing.T) {
	for expected, arguments := range map[string][]string{
		`"status=200" is none of`:       {"--fail", "status=200"},
		`"web1" is none of`:             {"--fail", "web1"},
		"path=web1 matched no request":  {"--fail", "path=web1"},
		"field exit_code not found":     {"--seed", writeSeedFile(t, "- guest: {scripts: [{exit_code: 1}]}")},
		`like: "Standard_X" is unknown`: {"--seed", writeSeedFile(t, "- size: {name: Standard_Y, like: Standard_X}")},
		"Publisher:Offer:SKU":           {"--seed", writeSeedFile(t, "- image: {id: ubuntu}")},
		"entry 1: expected exactly one": {"--seed", writeSeedFile(t, "- {image: {id: 'a:b:c'}, guest: {}}")},
	} {
		var stdout, stderr strings.Builder
		runMain(append(arguments, "true"), &stdout, &stderr)
		if !strings.Contains(stderr.String(), expected) {
			t.Errorf("%q: expected %q in %q", arguments, expected, stderr.String())
		}
	}
}

func TestSeedAddsSizesImagesAndGuests(t *testing.T) {
	sim := armsim.New(t)
	file := writeSeedFile(t, `
- size: {name: Standard_L8s_v3, like: Standard_D8ds_v5}
- image: {id: "almalinux:almalinux-x86_64:9-gen2", versions: [9.5.1], size_gb: 40}
- guest: {vm: db, extension_errors: {CustomScript: exit status 1}}
`)
	if err := seedSimulator(sim, []string{"web"}, []string{file}); err != nil {
		t.Fatal(err)
	}
	image := armsim.Object{"publisher": "almalinux", "offer": "almalinux-x86_64", "sku": "9-gen2", "version": "9.5.1"}
	id, err := sim.AddVM(armsim.VM{Group: "web", Name: "db", Size: "Standard_L8s_v3", Body: armsim.Object{
		"properties": armsim.Object{"storageProfile": armsim.Object{"imageReference": image}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	_, err = sim.Put(id+"/extensions/setup", `{"location": "eastus", "properties":
		{"publisher": "Microsoft.Azure.Extensions", "type": "CustomScript", "typeHandlerVersion": "2.1"}}`)
	if code := armsim.GetErrorCode(err); code != "VMExtensionProvisioningError" {
		t.Errorf("got %v, expected the seeded extension error", err)
	}
}
