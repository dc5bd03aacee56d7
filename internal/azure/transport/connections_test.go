package transport

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"azure_rm_vm/internal/azure/runcache"
)

type server struct {
	*httptest.Server
	connections atomic.Int32
	rootFile    string
}

func newServer(t *testing.T, http2 bool, handler http.HandlerFunc) *server {
	t.Setenv("SSL_CERT_FILE", "")
	t.Setenv("REQUESTS_CA_BUNDLE", "")
	s := &server{Server: httptest.NewUnstartedServer(handler), rootFile: filepath.Join(t.TempDir(), "root.pem")}
	s.EnableHTTP2 = http2
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.StartTLS()
	t.Cleanup(s.Close)
	if err := os.WriteFile(s.rootFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}),
		0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

func respondOK(http.ResponseWriter, *http.Request) {}

// newTestTransport returns a Transport that uses system instead of the host's roots.
func newTestTransport(t *testing.T, ignore bool, cache runcache.Cache, system func() *x509.CertPool) *Transport {
	trust, err := NewTrust(ignore, cache)
	if err != nil {
		t.Fatal(err)
	}
	trust.all = system
	transport := NewTransport(trust)
	t.Cleanup(transport.Close)
	return transport
}

func sendGet(t *testing.T, transport *Transport, url string) error {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := transport.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func TestConcurrentRequestsShareHTTP2Connection(t *testing.T) {
	const requestCount = 20
	for http2, expected := range map[bool]int32{true: 1, false: requestCount} {
		var arrived, done sync.WaitGroup
		arrived.Add(requestCount)
		s := newServer(t, http2, func(http.ResponseWriter, *http.Request) {
			arrived.Done()
			arrived.Wait()
		})
		transport := newTestTransport(t, true, runcache.Cache{}, nil)
		for range requestCount {
			done.Go(func() {
				if err := sendGet(t, transport, s.URL); err != nil {
					t.Error(err)
				}
			})
		}
		done.Wait()
		if actual := s.connections.Load(); actual != expected {
			t.Errorf("HTTP/2 %t: %d connections, expected %d", http2, actual, expected)
		}
	}
}

func TestConfiguredRootsSkipSystemRoots(t *testing.T) {
	for _, variable := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"} {
		s := newServer(t, true, respondOK)
		for _, path := range []string{s.rootFile, filepath.Dir(s.rootFile)} {
			t.Setenv(variable, path)
			if err := sendGet(t, newTestTransport(t, false, runcache.Cache{}, nil), s.URL); err != nil {
				t.Errorf("%s=%s: %v", variable, path, err)
			}
		}
		t.Setenv(variable, s.rootFile+".missing")
		if _, err := NewTrust(false, runcache.Cache{}); err == nil || !strings.Contains(err.Error(), variable) {
			t.Errorf("a missing file returned: %v", err)
		}
	}
}

func TestCachedRootSkipsSystemRoots(t *testing.T) {
	s := newServer(t, true, respondOK)
	cache := runcache.Cache{Dir: t.TempDir(), Key: "key"}
	loadCount := 0
	system := func() *x509.CertPool {
		loadCount++
		roots := x509.NewCertPool()
		roots.AddCert(s.Certificate())
		return roots
	}
	for range 3 {
		if err := sendGet(t, newTestTransport(t, false, cache, system), s.URL); err != nil {
			t.Fatal(err)
		}
	}
	if loadCount != 1 {
		t.Errorf("the system's roots were loaded %d times, expected once", loadCount)
	}

	// The configured root does not match, as after a change of the server's root.
	t.Setenv("SSL_CERT_FILE", writeUnrelatedRoot(t))
	if err := sendGet(t, newTestTransport(t, false, cache, system), s.URL); err != nil || loadCount != 2 {
		t.Errorf("with a stale root: %d loads, %v", loadCount, err)
	}
}

func TestUntrustedCertificateIsFinalErrorWithRemedy(t *testing.T) {
	s := newServer(t, true, func(http.ResponseWriter, *http.Request) { t.Error("a request arrived") })
	for _, c := range []struct{ roots, url string }{
		{"", s.URL},
		{writeUnrelatedRoot(t), s.URL},
		{s.rootFile, strings.Replace(s.URL, "127.0.0.1", "localhost", 1)}, // not a name in the certificate
	} {
		t.Setenv("SSL_CERT_FILE", c.roots)
		err := sendGet(t, newTestTransport(t, false, runcache.Cache{}, x509.NewCertPool), c.url)
		if unsent, ok := errors.AsType[*UnsentError](err); !ok || !unsent.Final ||
			!strings.Contains(err.Error(), "set SSL_CERT_FILE") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestConnectionFailureIsUnsentError(t *testing.T) {
	s := newServer(t, true, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if err := sendGet(t, newTestTransport(t, true, runcache.Cache{}, nil), s.URL); err == nil ||
		errors.As(err, new(*UnsentError)) {
		t.Errorf("a dropped request returned %#v", err)
	}
	s.Close()
	err := sendGet(t, newTestTransport(t, true, runcache.Cache{}, nil), s.URL)
	if unsent, ok := errors.AsType[*UnsentError](err); !ok || unsent.Final {
		t.Errorf("a refused connection returned %#v", err)
	}
}

func writeUnrelatedRoot(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	path := filepath.Join(t.TempDir(), "other.pem")
	if err := errors.Join(err, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}
