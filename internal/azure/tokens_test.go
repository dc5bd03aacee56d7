package azure_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

func withRunCache(t *testing.T, settings azure.Settings) azure.Settings {
	settings.CacheDir, settings.CacheKey = t.TempDir(), strings.Repeat("ab", 32)
	return settings
}

func TestTokenCacheIsKeyedByIdentity(t *testing.T) {
	f := newFakeNetwork(t)
	settings := withRunCache(t, f.newSettings(principal))
	connect(t, settings)

	later := newFakeNetwork(t)
	warm := settings
	warm.Transport, warm.AddSecret = later, later.masker.Add
	connect(t, warm)
	assert.Equal(t, "token requests with a warm cache", len(later.tokenRequests), 0)
	assert.Equal(t, "the cached token is left unmasked", later.masker.MaskText("token-1") == "token-1", false)

	for option, value := range map[string]string{"client_id": "b", "tenant": "b", "secret": "another",
		"cloud_environment": "china"} {
		before, other := len(f.tokenRequests), settings
		other.Values = mergeValues(principal, args.Values{option: value})
		connect(t, other)
		assert.Equal(t, "token requests with another "+option, len(f.tokenRequests), before+1)
	}
	before := len(f.tokenRequests)
	settings.CacheKey = strings.Repeat("cd", 32)
	connect(t, settings)
	assert.Equal(t, "token requests in another run", len(f.tokenRequests), before+1)
}

func TestTokenCacheIsPrivateAndToleratesCorruption(t *testing.T) {
	f := newFakeNetwork(t)
	settings := withRunCache(t, f.newSettings(principal))
	connect(t, settings)
	files, err := filepath.Glob(settings.CacheDir + "/*")
	assert.RequireNoError(t, err)
	assert.Equal(t, "files", len(files), 1)
	info, err := os.Stat(files[0])
	assert.RequireNoError(t, err)
	assert.Equal(t, "mode", info.Mode(), 0o600)
	content, err := os.ReadFile(files[0])
	assert.RequireNoError(t, err)
	assert.Equal(t, "the token is readable", strings.Contains(string(content), "token-1"), false)

	assert.RequireNoError(t, os.Truncate(files[0], 5))
	connect(t, settings)
	assert.RequireNoError(t, os.RemoveAll(settings.CacheDir))
	connect(t, settings)
	assert.Equal(t, "token requests", len(f.tokenRequests), 3)
}

func TestRejectedTokenIsRenewedOnce(t *testing.T) {
	f := newFakeNetwork(t)
	f.serve = func(r recordedRequest) response {
		if r.Header.Get("Authorization") == "Bearer token-1" {
			return newErrorResponse(401, "ExpiredAuthenticationToken", "")
		}
		assert.Equal(t, "body", r.body, `{"a":1}`)
		return newOKResponse(`{}`)
	}
	settings := withRunCache(t, f.newSettings(principal))
	client := connect(t, settings)
	var workers sync.WaitGroup
	for range 10 {
		workers.Go(func() {
			_, err := client.Write(t.Context(), azure.Request{Method: "PUT", Path: nicID, Body: map[string]int{"a": 1}})
			assert.Equal(t, "error", err, nil)
		})
	}
	workers.Wait()
	f.serve = respondInSequence(newOKResponse(`{}`))
	_, err := connect(t, settings).Get(t.Context(), vmID, nil)
	assert.RequireNoError(t, err)
	assert.Equal(
		t,
		"the next task's token",
		f.requests[len(f.requests)-1].Header.Get("Authorization"),
		"Bearer token-2",
	)
	assert.Equal(t, "token requests", len(f.tokenRequests), 2)
}

func TestTokenIsRenewedBeforeExpiry(t *testing.T) {
	runWithFakeClock(t, "before it expires", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		time.Sleep(56 * time.Minute)
		_, err := client.Get(t.Context(), vmID, nil)
		assert.RequireNoError(t, err)
		assert.Equal(t, "token", f.requests[0].Header.Get("Authorization"), "Bearer token-2")
	})
	runWithFakeClock(t, "a failed renewal is an error only after expiry",
		func(t *testing.T, f *fakeNetwork, client *azure.Client) {
			f.issue = respondInSequence(response{status: 400, body: `{"error":"invalid_client"}`})
			time.Sleep(56 * time.Minute)
			_, err := client.Get(t.Context(), vmID, nil)
			assert.RequireNoError(t, err)
			time.Sleep(5 * time.Minute)
			outcome, err := client.Delete(t.Context(), vmID)
			assert.Contains(t, err, "cannot sign in", "invalid_client")
			assert.Equal(t, "accepted", outcome.Accepted, false)
		})
	runWithFakeClock(t, "renewals are bounded", func(t *testing.T, f *fakeNetwork, client *azure.Client) {
		f.serve = respondInSequence(newErrorResponse(401, "InvalidAuthenticationToken", ""))
		_, err := client.Get(t.Context(), vmID, nil)
		assert.Equal(t, "status", azure.GetStatus(err), 401)
		assert.Equal(t, "token requests", len(f.tokenRequests), 3)
	})
}

func TestAuthenticationRetriesTransientErrors(t *testing.T) {
	f := newFakeNetwork(t)
	synctest.Test(t, func(t *testing.T) {
		f.issue = respondInSequence(dropped, response{status: 500}, newOKResponse(`{"access`), newOKResponse(``),
			response{429, "", []string{"Retry-After", "90"}}, newOKResponse("<html>"), f.issueToken(recordedRequest{}))
		connect(t, f.newSettings(principal))
		assert.Equal(t, "attempts", len(f.tokenRequests), 7)
	})
}
