package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"azure_rm_vm/internal/azure/runcache"
	"azure_rm_vm/internal/azure/transport"
)

const (
	renewalMargin = 5 * time.Minute
	// renewalRetryDelay is the minimum delay before a failed renewal is retried while the token is still valid.
	renewalRetryDelay = 30 * time.Second
	// authenticationTimeout applies to a context without a deadline, for which MSAL would allow only 30 s.
	authenticationTimeout = 10 * time.Minute
)

// A Session is an authenticated identity. It is safe for concurrent use.
type Session struct {
	Cloud Cloud
	// Subscription is "" for a managed identity without subscription_id, or if the source requires none.
	Subscription string

	source      *Source
	config      transport.Config
	cache       runcache.Cache
	authority   authority
	certificate *certificate
	identity    []any

	renewal singleflight.Group
	mu      sync.Mutex
	token   token
}

type token struct {
	Value            string
	RenewAt, Expires time.Time
}

// Open resolves the cloud and obtains a token, or loads both from cache.
func (s *Source) Open(ctx context.Context, config transport.Config, cache runcache.Cache) (*Session, error) {
	session := &Session{Subscription: s.fields[subscription], source: s, config: config, cache: cache}
	if err := session.prepare(ctx); err != nil {
		return nil, err
	}
	session.identity = session.describeIdentity()
	if session.GetEntry("token").Load(&session.token) {
		s.addSecret(session.token.Value)
	}
	_, err := session.GetToken(ctx, "")
	return session, err
}

func (s *Session) prepare(ctx context.Context) (err error) {
	if s.source.Name == fromCLI {
		if err := s.applyCLIDefaults(ctx); err != nil {
			return err
		}
	}
	if s.Cloud == (Cloud{}) {
		s.Cloud, err = s.findCloud(ctx, cmp.Or(s.source.fields[cloudEnvironment], publicCloud))
		if err != nil {
			return err
		}
	}
	if s.source.Name == fromCLI || s.source.Name == fromMSI {
		return nil
	}
	if s.source.fields.getCredentialField() == certificatePath {
		s.certificate, err = s.source.readCertificate()
		if err != nil {
			return err
		}
	}
	s.authority, err = s.source.findAuthority(s.Cloud)
	return err
}

// describeIdentity returns all inputs that determine whose token is issued. The credential is included, so that a
// wrong secret never gets a cached token.
func (s *Session) describeIdentity() []any {
	identity := []any{s.source.Name, s.source.fields, s.Cloud}
	switch s.source.Name {
	case fromCLI:
		return append(identity, readCLIState())
	case fromMSI:
		for _, variable := range managedIdentityVariables {
			identity = append(identity, os.Getenv(variable))
		}
	}
	credential := s.source.fields.getCredentialField()
	if credential == certificatePath || credential == federatedTokenFile {
		content, _ := os.ReadFile(expandHome(s.source.fields[credential]))
		identity = append(identity, sha256.Sum256(content))
	}
	return identity
}

// GetEntry returns the run cache entry for keys that only this identity in this cloud can read.
func (s *Session) GetEntry(name string) runcache.Entry { return s.cache.GetEntry(name, s.identity) }

// GetToken returns an access token for Resource Manager. If the current token equals rejected, it authenticates again
// and bypasses every cache. Concurrent callers share one renewal.
func (s *Session) GetToken(ctx context.Context, rejected string) (string, error) {
	if current := s.getCurrentToken(); current.isFresh(rejected) {
		return current.Value, nil
	}
	renewed := s.renewal.DoChan(rejected, func() (any, error) {
		// Only the deadline is inherited: the first caller's cancellation must not fail the others, and its context
		// values would capture the token response.
		deadline, ok := ctx.Deadline()
		if !ok {
			deadline = time.Now().Add(authenticationTimeout)
		}
		shared, cancel := context.WithDeadline(context.Background(), deadline)
		defer cancel()
		return nil, s.renewToken(shared, rejected)
	})
	select {
	case result := <-renewed:
		// The renewal's copy of the deadline can expire first, and only ctx has the cause.
		if deadline, ok := ctx.Deadline(); ctx.Err() == nil && (!ok || time.Now().Before(deadline)) {
			return s.getCurrentToken().Value, result.Err
		}
		<-ctx.Done()
	case <-ctx.Done():
	}
	return "", fmt.Errorf("%w while signing in with %s", context.Cause(ctx), s.source.origin)
}

func (t token) isFresh(rejected string) bool {
	return t.Value != rejected && time.Now().Before(t.RenewAt)
}

func (s *Session) getCurrentToken() token {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.token
}

func (s *Session) renewToken(ctx context.Context, rejected string) error {
	next := s.getCurrentToken()
	if next.isFresh(rejected) {
		return nil
	}
	issued, err := s.authenticate(ctx)
	switch {
	case err == nil:
		s.source.addSecret(issued.Token)
		margin := min(renewalMargin, time.Until(issued.ExpiresOn)/2)
		next = token{Value: issued.Token, Expires: issued.ExpiresOn, RenewAt: issued.ExpiresOn.Add(-margin)}
		s.GetEntry("token").Store(next)
	case next.Value != rejected && time.Until(next.Expires) > renewalRetryDelay:
		next.RenewAt = time.Now().Add(renewalRetryDelay)
	default:
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.token = next
	return nil
}
