package transport

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"sync"

	"azure_rm_vm/internal/azure/runcache"
)

// Trust holds the accepted root certificates: the system's, and those in the files that the environment names. Parsing
// the system's roots costs more CPU than the rest of a rerun, so a connection first tries the root that an earlier
// task cached, or else the configured files, and loads the others only if verification fails.
type Trust struct {
	ignore          bool
	configuredRoots []byte // PEM
	cache           runcache.Cache
	all             func() *x509.CertPool
}

// NewTrust reads the configured root files. If ignore is true, any certificate is accepted.
func NewTrust(ignore bool, cache runcache.Cache) (*Trust, error) {
	t := &Trust{ignore: ignore, cache: cache}
	t.all = sync.OnceValue(t.loadAll)
	// Go reads neither variable on macOS, and only the first elsewhere.
	for _, variable := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"} {
		path := os.Getenv(variable)
		if path == "" || ignore {
			continue
		}
		pem, err := readRoots(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w. Point it at a PEM file of certificates, or unset it", variable, err)
		}
		t.configuredRoots = append(t.configuredRoots, pem...)
	}
	return t, nil
}

// readRoots returns the content of the PEM file at path, or of all files if path is a directory, as in Python's
// requests.
func readRoots(path string) ([]byte, error) {
	files, err := os.ReadDir(path)
	if err != nil {
		pem, err := os.ReadFile(path)
		return append(pem, '\n'), err
	}
	var all []byte
	for _, file := range files {
		if pem, err := os.ReadFile(path + "/" + file.Name()); err == nil {
			all = append(append(all, pem...), '\n')
		}
	}
	return all, nil
}

func (t *Trust) loadAll() *x509.CertPool {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(t.configuredRoots)
	return roots
}

// newCachedRootsConfig returns a configuration with the cached or configured roots for server, or nil if there are
// none.
func (t *Trust) newCachedRootsConfig(server *url.URL) *tls.Config {
	if t.ignore || server.Scheme != "https" {
		return &tls.Config{InsecureSkipVerify: t.ignore}
	}
	roots := x509.NewCertPool()
	var der []byte
	if t.getRootEntry(server).Load(&der) {
		if root, err := x509.ParseCertificate(der); err == nil {
			roots.AddCert(root)
			return &tls.Config{RootCAs: roots}
		}
	}
	if roots.AppendCertsFromPEM(t.configuredRoots) {
		return t.newRootCachingConfig(server, roots)
	}
	return nil
}

func (t *Trust) newAllRootsConfig(server *url.URL) *tls.Config {
	return t.newRootCachingConfig(server, t.all())
}

// newRootCachingConfig returns a configuration that verifies server against roots and caches the root that was used.
func (t *Trust) newRootCachingConfig(server *url.URL, roots *x509.CertPool) *tls.Config {
	return &tls.Config{RootCAs: roots, VerifyConnection: func(state tls.ConnectionState) error {
		chain := state.VerifiedChains[0]
		t.getRootEntry(server).Store(chain[len(chain)-1].Raw)
		return nil
	}}
}

func (t *Trust) getRootEntry(server *url.URL) runcache.Entry {
	return t.cache.GetEntry("root", FormatOrigin(server), sha256.Sum256(t.configuredRoots), os.Getenv("SSL_CERT_DIR"))
}
