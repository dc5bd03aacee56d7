package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// MaxInFlight is the maximum number of concurrent requests. They fit on one HTTP/2 connection, for which servers allow
// at least 100 streams.
const MaxInFlight = 64

// A Transport sends requests over as few connections as possible. It follows no redirect, which could send a token or
// a secret to another host.
type Transport struct {
	trust *Trust

	mu    sync.Mutex
	hosts map[string]*host
}

// NewTransport returns a Transport that honours the proxy variables.
func NewTransport(trust *Trust) *Transport {
	return &Transport{trust: trust, hosts: map[string]*host{}}
}

// Do sends one request.
func (t *Transport) Do(req *http.Request) (*http.Response, error) {
	resp, err := t.getHost(req.URL).send(req)
	if err != nil {
		return nil, fmt.Errorf("no response from %s: %w", req.URL.Host, err)
	}
	return resp, nil
}

// Close closes the connections.
func (t *Transport) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, h := range t.hosts {
		h.pool.Load().CloseIdleConnections()
	}
}

func (t *Transport) getHost(u *url.URL) *host {
	t.mu.Lock()
	defer t.mu.Unlock()
	origin := FormatOrigin(u)
	if t.hosts[origin] == nil {
		t.hosts[origin] = newHost(u, t.trust)
	}
	return t.hosts[origin]
}

// A host holds the connections to one server.
type host struct {
	pool atomic.Pointer[http.Transport]
	// withAllRoots returns the pool that replaces one with only the cached or configured roots.
	withAllRoots func() *http.Transport

	dialed    atomic.Bool
	connected context.Context
	connect   func()
}

func newHost(u *url.URL, trust *Trust) *host {
	h := &host{}
	h.connected, h.connect = context.WithCancel(context.Background())
	h.withAllRoots = sync.OnceValue(func() *http.Transport { return newPool(u, trust.newAllRootsConfig(u)) })
	if config := trust.newCachedRootsConfig(u); config != nil {
		h.pool.Store(newPool(u, config))
	} else {
		h.pool.Store(h.withAllRoots())
	}
	return h
}

func newPool(u *url.URL, config *tls.Config) *http.Transport {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	proxy := http.ProxyFromEnvironment
	if net.ParseIP(u.Hostname()).IsLinkLocalUnicast() {
		// A managed identity's endpoint responds immediately or never, and never through a proxy.
		dialer.Timeout, proxy = 2*time.Second, nil
	}
	return &http.Transport{
		Proxy:               proxy,
		DialContext:         dialer.DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: MaxInFlight,
		IdleConnTimeout:     90 * time.Second,
		// Without pings, every retry would reuse the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
	}
}

// send blocks later requests until the first has a connection. Otherwise net/http would dial for each, because it does
// not know yet that the server supports HTTP/2.
func (h *host) send(req *http.Request) (*http.Response, error) {
	if h.dialed.Swap(true) {
		select {
		case <-h.connected.Done():
		case <-req.Context().Done():
			return nil, &UnsentError{Err: req.Context().Err()}
		}
	}
	defer h.connect()

	pool := h.pool.Load()
	resp, err := h.roundTrip(pool, req)
	if isUntrusted(err) && pool != h.withAllRoots() {
		h.pool.Store(h.withAllRoots())
		return h.roundTrip(h.withAllRoots(), req)
	}
	return resp, err
}

func (h *host) roundTrip(pool *http.Transport, req *http.Request) (*http.Response, error) {
	var sent atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		sent.Store(true)
		h.connect()
	}}
	resp, err := pool.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
	if err != nil && !sent.Load() {
		return nil, wrapConnectionError(err)
	}
	return resp, err
}

func wrapConnectionError(err error) error {
	if isUntrusted(err) {
		return &UnsentError{Final: true, Err: fmt.Errorf("its certificate is not trusted (%w). "+
			"If a proxy or a private cloud signs it, set SSL_CERT_FILE to a PEM file with that authority's certificate",
			err)}
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return &UnsentError{Final: true,
			Err: fmt.Errorf("%w. Check cloud_environment, and HTTPS_PROXY if this network needs a proxy", err)}
	}
	return &UnsentError{Err: err}
}

func isUntrusted(err error) bool {
	return errors.As(err, new(*tls.CertificateVerificationError))
}
