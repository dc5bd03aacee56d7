package armsim

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

// createVM creates a second VM, with body merged over the default one.
func (f *fixture) createVM(body Object) error {
	_, err := f.Put(VMID("g", "new"), VM{Group: "g", Name: "new",
		Body: mergePatch(newObject("location", "eastus"), body)}.buildBody(newReference(NICID("g", "spare"))))
	return err
}

func TestHiddenTagNameAcceptsResourceID(t *testing.T) {
	const name = "hidden-link:/subscriptions/s"
	f := newFixture(t)
	requireNoError(f.patchVM(Object{"tags": Object{name: "Resource"}}))
	assertEqual(t, "tag", getObject(requireValue(f.Get(testVM)), "tags")[name], "Resource")
}

func TestApplicationReferenceResolvesLatestVersion(t *testing.T) {
	f := newFixture(t)
	gallery := ID("g", typeGallery, "apps")
	install := func() error {
		return f.patchVM(newObject("properties.applicationProfile.galleryApplications",
			[]any{newObject("packageReferenceId", gallery+"/applications/a/versions/latest")}))
	}
	f.assertRejected("NotFound", install)
	requireValue(f.Put(gallery, newObject("location", "eastus")))
	requireValue(f.Put(gallery+"/applications/a", newObject("location", "eastus")))
	assertEqual(t, "installing", install(), nil)
}

func TestCreateAcceptsRFC4716Key(t *testing.T) {
	f := newFixtureWithDependencies(t)
	keys := getObjects(requireValue(f.Get(testVM)), linuxPath+".ssh.publicKeys")
	material := strings.Fields(getString(keys[0], "keyData"))[1]
	keys[0]["keyData"] = "---- BEGIN SSH2 PUBLIC KEY ----\r\nComment: \"key\"\r\n" + material[:64] + "\r\n" + material[64:] + "\r\n---- END SSH2 PUBLIC KEY ----\r\n"
	assertEqual(t, "creating", f.createVM(newObject(linuxPath+".ssh.publicKeys", toArray(keys))), nil)
}

func TestEncryptionAtHostRequiresFeatureEvenWhenFalse(t *testing.T) {
	f := newFixtureWithDependencies(t)
	f.Configure(func(s *Settings) { s.NoEncryptionAtHost = true })
	f.assertRejected("InvalidParameter", func() error { return f.createVM(newObject(hostEncryptionPath, false)) })
	assertEqual(t, "creating without it", f.createVM(nil), nil)
}

func TestHotpatchingRequiresSafetyChecks(t *testing.T) {
	for bypass, code := range map[bool]string{true: "InvalidParameter", false: ""} {
		settings := newObject("patchMode", "AutomaticByPlatform", "enableHotpatching", true,
			"automaticByPlatformSettings.bypassPlatformSafetyChecksOnUserSchedule", bypass)
		assertEqual(t, "code", GetErrorCode(validatePatching(newObject("patchSettings", settings))), code)
	}
}

func TestTagsAPIWrapsProviderError(t *testing.T) {
	f := newFixture(t)
	f.Configure(func(s *Settings) { s.Timings[WriteNIC] = Timing{Duration: time.Hour} })
	requireNoError(f.Begin(http.MethodPut, testNIC, requireValue(f.Get(testNIC))))
	actual := f.sendRequest(http.MethodPatch, testNIC+"/"+tagsSuffix,
		newObject("operation", "Merge", "properties.tags.a", "b"))
	assertEqual(t, "status", actual.status, http.StatusConflict)
	assertEqual(t, "code", actual.code, "ProviderError")
	assertEqual(t, "inner code", getString(requireValue(toObject([]byte(getString(actual.body, "error.message")))),
		"error.code"), "AnotherOperationInProgress")
}

func TestDiskGrowsBeyond4TiBOnlyWhileDetached(t *testing.T) {
	f := newFixture(t)
	grow := func() error {
		return &Error{Code: f.sendRequest(http.MethodPatch, testData, newObject(diskSizePath, 5000)).code}
	}
	requireNoError(f.Post(testVM + "/deallocate"))
	f.assertRejected("InvalidResizeForLargeDisks", grow)
	requireNoError(f.patchVM(newObject(dataDisksPath, []any{})))
	assertEqual(t, "code once detached", GetErrorCode(grow()), "")
	assertEqual(t, "size", getInt(requireValue(f.Get(testData)), diskSizePath), 5000)
}
