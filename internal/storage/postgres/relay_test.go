package postgres_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/record/record/internal/dev/pgtest"
)

// A mishap is what a relay does to the next message that appends events.
type mishap int32

const (
	none               mishap = iota
	loseRequest               // hang up without passing it on
	loseReply                 // pass it on, and hang up when the answer comes
	loseReplyAndServer        // the same, and let nobody connect again
	stallHalfway              // pass on half of it, and then nothing
)

// A relay stands between a host and a test's server, as a faulty network would.
type relay struct {
	port       int
	next       atomic.Int32
	happened   chan struct{}
	down       atomic.Bool // new connections are closed at once
	roundTrips atomic.Int64
}

func newRelay(t testing.TB, server *pgtest.Server) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r := &relay{port: listener.Addr().(*net.TCPAddr).Port, happened: make(chan struct{}, 1)}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.serve(client, server.Port)
		}
	}()
	return r
}

func (r *relay) url(server *pgtest.Server, direct string) string {
	return strings.Replace(direct, fmt.Sprint(":", server.Port, "/"), fmt.Sprint(":", r.port, "/"), 1)
}

func (r *relay) serve(client net.Conn, port int) {
	defer client.Close()
	server, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return
	}
	defer server.Close()
	answers := &mutable{w: client}
	go func() {
		_, _ = io.Copy(answers, server)
		_ = client.Close()
	}()
	// Only the first message lacks a byte for its type.
	for typed := 0; typed == 1 || !r.down.Load(); typed = 1 {
		message, err := readMessage(client, typed)
		if err != nil {
			return
		}
		if typed == 1 && (message[0] == 'Q' || message[0] == 'S') {
			r.roundTrips.Add(1)
		}
		what := none
		if strings.Contains(string(message), `".append(`) {
			what = mishap(r.next.Swap(int32(none)))
		}
		answers.muted.Store(what == loseReply || what == loseReplyAndServer)
		switch what {
		case loseRequest:
			message = nil
			_ = client.Close()
		case loseReplyAndServer:
			r.down.Store(true)
		case stallHalfway:
			message = message[:len(message)/2]
		}
		if _, _ = server.Write(message); what != none {
			r.happened <- struct{}{}
		}
	}
}

func readMessage(r io.Reader, typed int) ([]byte, error) {
	header := make([]byte, typed+4)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, err
	}
	body := make([]byte, binary.BigEndian.Uint32(header[typed:])-4)
	_, err := io.ReadFull(r, body)
	return append(header, body...), err
}

type mutable struct {
	w     io.Writer
	muted atomic.Bool
}

func (m *mutable) Write(p []byte) (int, error) {
	if m.muted.Load() {
		return 0, io.ErrClosedPipe
	}
	return m.w.Write(p)
}
