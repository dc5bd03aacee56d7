package armsim

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Server is one simulated cloud. All its methods are safe for concurrent use.
type Server struct {
	// URL is the endpoint of both ARM and authentication, without a final slash.
	URL string
	// CertFile is a PEM file that holds the server's certificate.
	CertFile string

	http    *http.Server
	client  *http.Client
	traffic traffic
	routes  []route
	actions map[string]action

	mu sync.Mutex // guards the fields below, and is never held while waiting
	store
	settings      Settings
	subscriptions []string
	principals    []*Principal
	tokens        map[string]*token
	operations    map[string]*operation
	images        map[string]Image
	agreements    map[string]bool
	rateLimiters  map[string]*rate.Limiter
	lags          lags
	unrouted      []string
	scriptRuns    []ScriptRun
}

type connectionKey struct{}

// Start serves a new cloud on a free loopback port.
func Start(configure ...func(*Settings)) (*Server, error) {
	s := &Server{
		routes:        listRoutes(),
		actions:       indexActions(),
		store:         newStore(),
		settings:      newDefaultSettings(),
		subscriptions: []string{Subscription},
		principals:    []*Principal{{ClientID: ClientID, Secret: ClientSecret}},
		tokens:        map[string]*token{},
		operations:    map[string]*operation{},
		images:        buildMarketplace(),
		lags:          newLags(),
		agreements:    map[string]bool{},
		rateLimiters:  map[string]*rate.Limiter{},
	}
	for _, change := range configure {
		s.Configure(change)
	}
	if err := s.listen(); err != nil {
		return nil, fmt.Errorf("starting the simulator: %w", err)
	}
	return s, nil
}

// TB is the part of testing.TB that New needs.
type TB interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// New starts a cloud that ends with the test, and fails the test if a request found no route.
func New(t TB, configure ...func(*Settings)) *Server {
	t.Helper()
	s, err := Start(configure...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("closing the simulator: %v", err)
		}
		for _, request := range s.Unrouted() {
			t.Errorf("the simulator has no route for %s", request)
		}
	})
	return s
}

func (s *Server) listen() error {
	certificate, err := generateCertificate()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.CertFile, err = writeCertificate(certificate.Leaf)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	s.URL = "https://" + listener.Addr().String()
	roots := x509.NewCertPool()
	roots.AddCert(certificate.Leaf)
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots},
		ForceAttemptHTTP2: true}}
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.serveHTTP),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError), // killed clients break handshakes
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, conn)
		},
	}
	go func() { _ = s.http.ServeTLS(listener, "", "") }()
	return nil
}

func generateCertificate() (tls.Certificate, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "armsim"},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(0, 1, 0),
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		DNSNames:              []string{"localhost"},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private, Leaf: leaf}, err
}

func writeCertificate(certificate *x509.Certificate) (string, error) {
	file, err := os.CreateTemp("", "armsim-*.pem")
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(
		pem.Encode(file, &pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}),
		file.Close(),
	)
}

// Close stops the server, ends the requests that hang and removes CertFile.
func (s *Server) Close() error {
	s.client.CloseIdleConnections()
	return errors.Join(s.http.Close(), os.RemoveAll(s.CertFile))
}

// Client returns an HTTP client that trusts the server and uses no proxy.
func (s *Server) Client() *http.Client { return s.client }

// Env returns the NAME=value pairs that point a client at this cloud, as the default principal.
func (s *Server) Env() []string {
	return []string{
		"AZURE_CLOUD_ENVIRONMENT=" + s.URL,
		"SSL_CERT_FILE=" + s.CertFile,
		"REQUESTS_CA_BUNDLE=" + s.CertFile,
		"AZURE_SUBSCRIPTION_ID=" + Subscription,
		"AZURE_CLIENT_ID=" + ClientID,
		"AZURE_SECRET=" + ClientSecret,
		"AZURE_TENANT=" + Tenant,
		"AZURE_DISABLE_INSTANCE_DISCOVERY=true",
	}
}
