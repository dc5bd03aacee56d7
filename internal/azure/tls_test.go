package azure_test

import (
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/azure"
	"azure_rm_vm/tests/assert"
)

// A fake transport cannot cover certificate trust, compression or a truncated body.
func TestTLSHandlesTrustCompressionAndTruncation(t *testing.T) {
	newFakeNetwork(t)
	setVariables(t, "SSL_CERT_FILE= REQUESTS_CA_BUNDLE=")
	var patches atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := `{"access_token":"token","expires_in":3600}`
		if strings.HasPrefix(r.URL.Path, "/metadata") {
			body = fmt.Sprintf(`{"authentication":{"loginEndpoint":"https://%s","audiences":["https://arm.test/"]}}`,
				r.Host)
		}
		if r.Method == http.MethodPatch && patches.Add(1) == 1 {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "{")
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, body)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	values := mergeValues(principal, args.Values{"cloud_environment": server.URL, "disable_instance_discovery": true})

	_, err := azure.Connect(t.Context(), azure.Settings{Values: values})
	assert.Contains(t, err, "its certificate is not trusted", "set SSL_CERT_FILE")

	ignoring := connect(t, azure.Settings{Values: mergeValues(values, args.Values{"cert_validation_mode": "ignore"})})
	assert.Contains(t, ignoring.Warnings, "cert_validation_mode is ignore")

	root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	t.Setenv("REQUESTS_CA_BUNDLE", writeFile(t, "root.pem", string(root)))
	_, err = connect(t, azure.Settings{Values: values}).Write(t.Context(), patch)
	assert.RequireNoError(t, err)
	assert.Equal(t, "attempts", patches.Load(), 2)
}
