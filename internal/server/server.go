// Package server offers a ledger over HTTP. Its routes and its OpenAPI document derive from the
// ledger's declared operations, and what a key may do is the ledger's decision too.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/ops/keys"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/ledger"
)

// The defaults of [Config].
const (
	DefaultMaxUpload      = 16 << 30
	DefaultMaxConnections = 1024
	DefaultWitnessEvery   = 10 * time.Second
	defaultMaxUnsent      = 128 << 20
	defaultStall          = time.Minute
)

const (
	maxHeader     = 32 << 10
	maxStreams    = 32 // on one HTTP/2 connection
	headerWait    = 10 * time.Second
	idleWait      = 30 * time.Second
	operationWait = 2 * time.Minute
	shutdownWait  = 30 * time.Second
)

// Config is a server's settings. Each may be left zero.
type Config struct {
	MaxUpload      int64 // bytes in one request with files
	MaxConnections int
	MaxUnsent      int           // compressed bytes of the replies that clients have yet to take
	Stall          time.Duration // how long a client may send or take nothing
	WitnessEvery   time.Duration // how often the user's witnesses are sent a checkpoint of new events
	TLS            *tls.Config
	Log            *slog.Logger // told of failures; of each request too, at the level debug
}

type server struct {
	Config
	ledger   *ledger.Ledger
	metrics  *metrics
	heads    *heads
	unsent   *unsent
	stopping <-chan struct{}
	open     atomic.Int64 // connections

	rates                        rates
	requests, streams, largeJSON *slots
}

// Serve answers requests until ctx ends. Then it takes no new ones, and gives those in progress 30
// seconds to finish.
func Serve(ctx context.Context, listener net.Listener, l *ledger.Ledger, config Config) error {
	config.MaxUpload = cmp.Or(config.MaxUpload, DefaultMaxUpload)
	config.MaxConnections = cmp.Or(config.MaxConnections, DefaultMaxConnections)
	config.Stall = cmp.Or(config.Stall, defaultStall)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	var witnessing sync.WaitGroup
	defer witnessing.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	witnessing.Go(func() {
		signing.KeepWitnessed(ctx, handle(l), cmp.Or(config.WitnessEvery, DefaultWitnessEvery), config.Log)
	})
	s := &server{Config: config, ledger: l, heads: newHeads(handle(l)), stopping: ctx.Done()}
	// Streams and waits must leave connections for work.
	streams := max(config.MaxConnections/2, 1)
	s.requests, s.streams = newSlots(config.MaxConnections, config.MaxConnections/4), newSlots(streams, streams/8)
	s.largeJSON = newSlots(largeAtOnce, largeAtOnce/2)
	s.unsent = newUnsent(cmp.Or(config.MaxUnsent, defaultMaxUnsent))
	s.metrics = newMetrics(s)

	front := &http.Server{
		Handler: s.routes(), TLSConfig: config.TLS, ConnState: s.countConnection, ErrorLog: log.New(errorLog{config.Log}, "", 0),
		MaxHeaderBytes: maxHeader, ReadHeaderTimeout: min(headerWait, config.Stall), ReadTimeout: config.Stall, IdleTimeout: idleWait,
		HTTP2: &http.HTTP2Config{MaxConcurrentStreams: maxStreams, WriteByteTimeout: config.Stall},
	}
	ended := make(chan error, 1)
	go func() {
		if config.TLS != nil {
			ended <- front.ServeTLS(listener, "", "")
		} else {
			ended <- front.Serve(listener)
		}
	}()
	select {
	case err := <-ended:
		return errors.Join(err, front.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownWait)
	defer cancel()
	if front.Shutdown(grace) != nil {
		s.Log.Warn("requests that did not finish in time were cut off")
		_ = front.Close()
	}
	if err := <-ended; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// countConnection closes a connection past the limit at once, which a client can tell from a hang.
func (s *server) countConnection(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if s.open.Add(1) > int64(s.MaxConnections) {
			s.metrics.turnedAway.Inc()
			if secured, ok := conn.(*tls.Conn); ok {
				conn = secured.NetConn()
			}
			_ = conn.Close()
		}
	case http.StateClosed:
		s.open.Add(-1)
	}
}

// errorLog takes what net/http has to say. A failed handshake is the client's affair.
type errorLog struct{ *slog.Logger }

func (l errorLog) Write(line []byte) (int, error) {
	level, message := slog.LevelError, strings.TrimSpace(string(line))
	if strings.Contains(message, "TLS handshake error") {
		level = slog.LevelDebug
	}
	l.Log(context.Background(), level, message)
	return len(line), nil
}

func handle(l *ledger.Ledger) *op.Handle { return (*op.Handle)(l) }

func (s *server) holderOf(ctx context.Context, secret string) (*ledger.Ledger, error) {
	l, err := keys.SignIn(ctx, handle(s.ledger), secret)
	return (*ledger.Ledger)(l), err
}
