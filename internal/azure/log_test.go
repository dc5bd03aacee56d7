package azure_test

import (
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

func readLogLines(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	assert.RequireNoError(t, err)
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	for _, line := range lines {
		if !json.Valid([]byte(line)) {
			t.Errorf("not a line of JSON: %s", line)
		}
	}
	return lines
}

func TestWireLogRedactsSecrets(t *testing.T) {
	f := newFakeNetwork(t)
	path := writeFile(t, "wire.log", "")
	assert.RequireNoError(t, os.Chmod(path, 0o644))
	f.masker.Add(`HIDE"<known>`)
	f.serve = respondInSequence(
		newOKResponse(`{"properties":{"userData":"HIDE-cut`),
		response{201, `{"properties":{"userData":"HIDE-1"},"uri":"https://blob.test/a?sv=1&sig=HIDE-2"}`,
			[]string{"Azure-AsyncOperation", statusURL}},
		newOKResponse(`{"status":"Failed","error":{"code":"Refused","message":"HIDE\"\u003cknown\u003e and token-1"}}`),
	)
	synctest.Test(t, func(t *testing.T) {
		client := connect(t, f.newSettings(mergeValues(principal, args.Values{"log_mode": "File", "log_path": path})))
		_, err := client.Write(t.Context(),
			azure.Request{Method: "PUT", Path: vmID, IfNoneMatch: true, Body: json.RawMessage(
				`{"tags":{"note":"one\n{\"forged\":1}"},"properties":{"osProfile":{"adminPassword":"HIDE-3","customData":"HIDE-4"}}}`,
			)})
		assert.Contains(t, err, "Refused")
	})
	assert.Contains(t, f.requests[1].body, "HIDE-3")

	lines := readLogLines(t, path)
	assert.Equal(t, "lines for a sign-in, two attempts and a poll", len(lines), 8)
	assert.Contains(t, lines, `/oauth2/v2.0/token"`, `"method":"PUT"`, `"If-None-Match":"*"`, `"note":"one\n`,
		`"status":201`, `"code":"Refused"`)
	for _, secret := range []string{"HIDE", "token-1", "s3cret", "signature", "id_token"} {
		assert.Equal(t, secret+" is in the log", strings.Contains(strings.Join(lines, ""), secret), false)
	}
	info, err := os.Stat(path)
	assert.RequireNoError(t, err)
	assert.Equal(t, "mode", info.Mode(), 0o600)
}

func TestWireLogSupportsConcurrentProcesses(t *testing.T) {
	f := newFakeNetwork(t)
	path := writeFile(t, "wire.log", "")
	f.serve = respondInSequence(newOKResponse(`"` + strings.Repeat("x", 100_000) + `"`))
	var forks sync.WaitGroup
	for range 4 {
		client := connect(t, f.newSettings(mergeValues(principal, args.Values{"log_mode": "file", "log_path": path})))
		forks.Go(func() {
			for range 5 {
				_, err := client.Get(t.Context(), vmID, nil)
				assert.Equal(t, "error", err, nil)
			}
		})
	}
	forks.Wait()
	assert.Equal(t, "lines", len(readLogLines(t, path)), 4*2*(1+5))
}
