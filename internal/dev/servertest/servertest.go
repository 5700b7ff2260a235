// Package servertest serves a ledger on loopback for the length of a test.
package servertest

import (
	"context"
	"net"
	"sync"
	"testing"

	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

// A Server is a running one. Its methods fail the test on an error.
type Server struct {
	URL string
	// Stop shuts the server down gracefully, as the end of the test does.
	Stop func()

	ledger *ledger.Ledger
	t      testing.TB
}

// Start serves l on a free port.
func Start(t testing.TB, l *ledger.Ledger, config server.Config) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), ledger: l, t: t}
	if config.TLS != nil {
		s.URL = "https://" + listener.Addr().String()
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(ctx, listener, l, config) }()
	s.Stop = sync.OnceFunc(func() {
		stop()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(s.Stop)
	return s
}

// Key makes a person's key.
func (s *Server) Key(actor string, role ledger.Access) string {
	s.t.Helper()
	issued, err := s.ledger.AddKey(context.Background(), ledger.AddKeyRequest{Actor: actor, Role: role, Person: true})
	if err != nil {
		s.t.Fatal(err)
	}
	return issued.Secret
}

// Client opens a handle on the server with a new key.
func (s *Server) Client(actor string, role ledger.Access) *ledger.Ledger {
	s.t.Helper()
	l, err := ledger.Open(s.t.Context(), s.URL, ledger.Options{Actor: actor, Key: s.Key(actor, role)})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = l.Close() })
	return l
}
