package server_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

type follower struct {
	t *testing.T
	r *bufio.Reader
}

func (s *site) follow(query string, headers ...string) follower {
	s.t.Helper()
	response := s.open(http.MethodGet, "/v1/events"+query, nil, headers...)
	s.t.Cleanup(func() { _ = response.Body.Close() })
	if kind := response.Header.Get("Content-Type"); kind != "text/event-stream" {
		s.t.Fatalf("got %s, %s", response.Status, kind)
	}
	return follower{s.t, bufio.NewReader(response.Body)}
}

// next returns the fields of the next message that has data, or nil at the stream's end.
func (f follower) next() map[string]string {
	f.t.Helper()
	for fields := map[string]string{}; ; {
		line, err := f.r.ReadString('\n')
		if err == io.EOF {
			return nil
		}
		check(f.t, err)
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if fields[name] = value; line == "\n" && fields["data"] != "" {
			return fields
		}
	}
}

func (f follower) want(seqs ...uint64) {
	f.t.Helper()
	for _, seq := range seqs {
		message := f.next()
		if link, err := chain.CheckLine([]byte(message["data"] + "\n")); err != nil || link.Seq != seq || message["id"] != fmt.Sprint(seq) {
			f.t.Fatalf("got %v (%v), want event %d", message, err, seq)
		}
	}
}

func (f follower) wantError(code string) {
	f.t.Helper()
	if message := f.next(); message["event"] != "error" || !strings.Contains(message["data"], `"code":"`+code+`"`) || f.next() != nil {
		f.t.Fatalf("got %v, want the error %s and then the end", message, code)
	}
}

func TestTheStreamResumesAndFollowsEveryWriter(t *testing.T) {
	s := newSite(t, server.Config{})
	s.local.Post("words")
	s.local.Post("lines")
	all, resumed, live := s.follow("?from=1"), s.follow("?from=1", "Last-Event-ID", "2"), s.follow("")
	all.want(1, 2, 3)
	resumed.want(3)
	s.local.Post("by a local command")
	s.post("need.post", `{"kind":"count","subject":"line\r\n\r\ndata: forged"}`).ok()
	for _, f := range []follower{all, resumed, live} {
		f.want(4, 5)
	}
	s.get("/v1/events?from=7").refused(http.StatusBadRequest, "invalid")
	s.get("/v1/events?from=-1").refused(http.StatusBadRequest, "invalid")
	s.get("/v1/events", "Last-Event-ID", "x").refused(http.StatusBadRequest, "invalid")

	s.Stop()
	if message := live.next(); message != nil {
		t.Errorf("a stopped server sent %v", message)
	}
}

func TestAStreamEndsWithItsKey(t *testing.T) {
	s := newSite(t, server.Config{})
	live := s.follow("?from=1")
	live.want(1)
	_, err := s.local.RevokeKey(t.Context(), s.key)
	check(t, err)
	s.local.Post("a secret")
	live.wantError("unauthorized")
}

func TestStreamsLeaveConnectionsForWork(t *testing.T) {
	s := newSite(t, server.Config{MaxConnections: 16})
	for range 7 {
		s.follow("")
	}
	s.get("/v1/events").refused(http.StatusServiceUnavailable, "overloaded")
	s.with(s.Key("ben", ledger.ReadAccess)).follow("")
	s = s.with(s.Key("cy", ledger.ReadAccess))
	s.get("/v1/events").refused(http.StatusServiceUnavailable, "overloaded")
	s.get("/metrics").ok("record_event_streams 8")
}

func (s *site) rewrite(from, to string) {
	s.t.Helper()
	segment := filepath.Join(s.local.Location(), "chain", "000000000001.jsonl")
	lines, err := os.ReadFile(segment)
	check(s.t, err)
	check(s.t, os.WriteFile(segment, bytes.Replace(lines, []byte(from), []byte(to), 1), 0o666))
}

func TestDamageShowsThroughTheServer(t *testing.T) {
	s := newSite(t, server.Config{})
	s.local.Fulfil(s.local.Take(s.local.Post("words")), "one")
	s.local.Post("lines")
	auditor := s.Client("ben", ledger.ReadAccess)
	for _, text := range []string{"words", "lines"} {
		s.rewrite(text, strings.ToUpper(text))
		report, err := auditor.Verify(t.Context(), ledger.VerifyOptions{})
		check(t, err)
		if local := s.local.Audit(); report.OK || report.Faults[0] != local.Faults[0] {
			t.Errorf("a client finds %+v, and the folder's owner %+v", report.Faults, local.Faults)
		}
	}
	if a := s.get("/health"); a.status != http.StatusServiceUnavailable || !strings.Contains(a.body, "damaged") {
		t.Errorf("health is %d %s", a.status, a.body)
	}
	s.get("/metrics").ok("record_ledger_up 0")
	stream := s.follow("?from=1")
	stream.want(1)
	stream.wantError("damaged")
}
