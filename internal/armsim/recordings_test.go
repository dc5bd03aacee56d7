package armsim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const recordings = "../../../shared/recordings"

func listRecordings(t *testing.T, patterns ...string) []string {
	t.Helper()
	if _, err := os.Stat(recordings); err != nil {
		t.Skip("no recordings in ../shared")
	}
	var names []string
	for _, pattern := range patterns {
		for _, file := range requireValue(filepath.Glob(filepath.Join(recordings, pattern+".json"))) {
			names = append(names, strings.TrimSuffix(filepath.Base(file), ".json"))
		}
	}
	if len(names) == 0 {
		t.Fatalf("no recording matches %q", patterns)
	}
	return names
}

func loadRecording(t *testing.T, name string) Object {
	t.Helper()
	return requireValue(
		toObject(requireValue(os.ReadFile(filepath.Join(recordings, listRecordings(t, name)[0]+".json")))),
	)
}

// collectFieldTypes maps each path in value to its JSON type.
func collectFieldTypes(value any, path string, into map[string]string) map[string]string {
	switch v := value.(type) {
	case Object:
		into[path] = "object"
		for name, member := range v {
			collectFieldTypes(member, path+"."+name, into)
		}
	case []any:
		into[path] = "array"
		for _, item := range v {
			collectFieldTypes(item, path+"[]", into)
		}
	case string:
		into[path] = "string"
	case bool:
		into[path] = "boolean"
	default:
		into[path] = "number"
	}
	return into
}

func TestResponsesHaveEveryRecordedField(t *testing.T) {
	f := newFixture(t)
	listRecordings(t, "*")
	spot := requireValue(f.AddVM(VM{Group: "g", Name: "spot", Power: Deallocated,
		Body: newObject("properties.priority", "Spot")}))
	windows := requireValue(f.AddVM(VM{Group: "g", Name: "win", Body: newObject(
		imagePath, Object{"publisher": "MicrosoftWindowsServer", "offer": "WindowsServer", "sku": "2022-datacenter-g2"},
		osProfilePath, Object{"adminPassword": "S3cret!!", "linuxConfiguration": nil}, securityPath, "TrustedLaunch",
		"properties.licenseType", "Windows_Server",
	)}))
	requireValue(f.Put(NICID("g", "spare"), newNIC()))
	requireValue(f.Put(PublicIPID("g", "spare"), newObject("location", "eastus")))
	requireNoError(f.Edit(testIP, func(ip Object) { setValue(ip, labelPath, "label") }))
	f.AddImage(Image{ID: "/CommunityGalleries/c/Images/i"})
	region := "/subscriptions/" + Subscription + "/providers/Microsoft.Compute/locations/eastus"
	created := f.sendRequest("PUT", VMID("g", "new"), VM{Group: "g", Name: "new", Body: newObject("location", "eastus",
		osDiskPath, Object{"name": nil})}.buildBody(newReference(NICID("g", "spare"))))
	assertEqual(t, "OS disk's name in the response to a create", hasValue(created.body, osDiskPath+".name"), false)
	requireValue(f.Put(NICID("g", "free"), newNIC()))

	get := func(path string) Object { return requireValue(f.Get(path)) }
	for name, response := range map[string]Object{
		"vm-data-disks":             get(testVM + "?$expand=instanceView"),
		"vm-spot-deallocated":       get(spot + "?$expand=instanceView"),
		"vm-windows-running":        get(windows + "?$expand=instanceView"),
		"put-vm-created":            created.body,
		"operation-succeeded":       f.sendRequest("GET", created.header.Get("Azure-AsyncOperation"), nil).body,
		"disk-attached":             get(testData),
		"nic-attached":              get(testNIC),
		"nic-unattached":            get(NICID("g", "free")),
		"pip-standard-attached-dns": get(testIP),
		"pip-standard-unattached":   get(PublicIPID("g", "spare")),
		"nsg-empty":                 get(testNSG),
		"subnet":                    get(SubnetID("g", "vnet", "default")),
		"image-community-gallery":   get(region + "/communityGalleries/c/images/i"),
		"image-version-with-plan":   get(region + "/publishers/fortinet/artifacttypes/vmimage/offers/fortinet_fortigate-vm_v5/skus/fortinet_fg-vm_payg/versions/5.6.5"),
		"metadata-endpoints-2015": f.sendRequest("GET", f.URL+"/metadata/endpoints?api-version=2015-01-01",
			nil).body,
		"error-resource-not-found":       f.sendRequest("GET", VMID("g", "none"), nil).body,
		"error-resource-group-not-found": f.sendRequest("DELETE", VMID("none", "none"), nil).body,
		"error-subnet-not-found":         f.sendRequest("GET", SubnetID("g", "vnet", "none"), nil).body,
		"error-operation-not-allowed":    f.sendRequest("POST", testVM+"/simulateEviction", nil).body,
		"error-invalid-resource-reference": f.sendRequest("PUT", NICID("g", "bad"),
			newNIC(subnetPath, SubnetID("g", "vnet", "none"))).body,
	} {
		recorded, actual := loadRecording(t, name), collectFieldTypes(response, "", map[string]string{})
		assertEqual(t, name+" code", getString(response, "error.code"), getString(recorded, "error.code"))
		for path, expected := range collectFieldTypes(recorded, "", map[string]string{}) {
			if path != ".tags" { // present only where the request had tags
				assertEqual(t, name+path, actual[path], expected)
			}
		}
	}
}

func TestSeededRecordingsReadBackAndAcceptUpdates(t *testing.T) {
	for _, name := range listRecordings(t, "vm-*", "nic-*", "pip-*", "nsg-empty", "disk-*") {
		t.Run(name, func(t *testing.T) {
			s, expected := New(t), loadRecording(t, name)
			id := requireValue(s.Seed(expected))
			actual := requireValue(s.Get(id + "?api-version=2024-07-01&$expand=userData,instanceView"))
			if view := getObject(expected, "properties.instanceView"); view != nil {
				codes := func(view Object) (all []string) {
					for _, status := range getObjects(view, "statuses") {
						all = append(all, getString(status, "code"))
					}
					return all
				}
				if diff := cmp.Diff(codes(view), codes(getObject(actual, "properties.instanceView"))); diff != "" {
					t.Error(diff)
				}
			}
			deletePaths(actual, "properties.instanceView")
			deletePaths(expected, "properties.instanceView")
			if diff := cmp.Diff(expected, actual); diff != "" {
				t.Error(diff)
			}
			if _, err := s.Patch(id, newObject("tags.a", "b")); err != nil {
				t.Errorf("changing a tag: %v", err)
			}
			if parseID(id).hasType(typeVM) {
				if err := s.Edit(id, func(Object) {}); err != nil {
					t.Errorf("sending it back: %v", err)
				}
			}
		})
	}
}
