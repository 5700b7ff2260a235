package server_test

import (
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

// relay stands between a client and the server, under the path /team, and meddles as it is told.
func (s *site) relay(meddle func(w http.ResponseWriter, r *http.Request, pass http.Handler)) string {
	target, err := url.Parse(s.URL)
	check(s.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	front := httptest.NewServer(http.StripPrefix("/team", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { meddle(w, r, proxy) })))
	s.t.Cleanup(front.Close)
	return front.URL + "/team/"
}

func (s *site) clientAt(url string, patience time.Duration) *ledger.Ledger {
	s.t.Helper()
	l, err := ledger.Open(s.t.Context(), url, ledger.Options{Actor: "ana", Key: s.key, LockWait: patience})
	check(s.t, err)
	s.t.Cleanup(func() { _ = l.Close() })
	return l
}

func TestALostAnswerNeverWritesTwice(t *testing.T) {
	s, ctx := newSite(t, server.Config{}), t.Context()
	var requests atomic.Int64
	l := s.with(s.Key("ana", ledger.AdminAccess)).clientAt(s.relay(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		switch requests.Add(1) % 4 {
		case 1:
			_, _ = io.CopyN(io.Discard, r.Body, 400<<10)
			panic(http.ErrAbortHandler)
		case 2:
			pass.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case 3:
			pass.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		default:
			pass.ServeHTTP(w, r)
		}
	}), time.Minute)

	_, err := l.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "words"})
	check(t, err)
	grant, err := l.Claim(ctx, ledger.ClaimRequest{})
	check(t, err)
	data, path := noise(700<<10), filepath.Join(t.TempDir(), "data")
	check(t, os.WriteFile(path, data, 0o666))
	begun := bytes.NewReader(append([]byte("skipped"), data...))
	_, _ = begun.Seek(int64(len("skipped")), io.SeekStart)
	result, err := l.Submit(ctx, ledger.SubmitRequest{Need: grant.Need, Token: grant.Token, Files: []ledger.File{
		{Reader: iotest.HalfReader(bytes.NewReader(data))}, {Path: path}, {Reader: begun}, {Text: string(data)}, {Reader: bytes.NewBuffer(data)},
	}})
	check(t, err)
	for _, a := range result.Artifacts {
		if s.get("/v1/content/"+a.ID).ok().body != string(data) {
			t.Errorf("%s has other bytes than were sent", a.ID)
		}
	}
	_, err = l.AddKey(ctx, ledger.AddKeyRequest{Actor: "cy"})
	check(t, err)
	keys, err := s.local.ListKeys(ctx, ledger.ListKeysRequest{})
	if check(t, err); s.events() != 8 || len(keys.Items) != 3 || requests.Load() != 20 {
		t.Errorf("%d requests made %d events and %d keys", requests.Load(), s.events(), len(keys.Items))
	}
}

type cutShort struct {
	http.ResponseWriter
	left int
}

func (w *cutShort) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.left)])
	if w.left -= n; w.left == 0 {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

func TestDownloadsResume(t *testing.T) {
	s := newSite(t, server.Config{})
	s.local.Fulfil(s.local.Take(s.local.Post("words")), string(noise(3<<20)))
	for range 50 {
		s.local.Post(strings.Repeat("long ", 12_000))
	}
	var resumed atomic.Int64
	l := s.clientAt(s.relay(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if offset := r.URL.Query().Get("offset"); offset != "" && offset != "0" {
			resumed.Add(1)
		}
		pass.ServeHTTP(&cutShort{w, 1500 << 10}, r)
	}), time.Minute)
	report, err := l.Verify(t.Context(), ledger.VerifyOptions{})
	if check(t, err); !report.OK || report.Events != s.events() || report.Objects != 1 || resumed.Load() < 3 {
		t.Errorf("after %d resumed transfers verify reports %+v", resumed.Load(), report)
	}
}

func TestAClientMovesOnToTheNextServer(t *testing.T) {
	s, ctx := newSite(t, server.Config{}), t.Context()
	var away [2]atomic.Bool
	var hosts []string
	for i := range away {
		hosts = append(hosts, strings.Split(s.relay(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if away[i].Load() {
				panic(http.ErrAbortHandler)
			}
			pass.ServeHTTP(w, r)
		}), "/")[2])
	}
	l := s.clientAt("http://"+strings.Join(hosts, ",")+"/team", time.Millisecond)
	need := ledger.PostNeedRequest{Kind: "count", Subject: "words"}
	away[0].Store(true)
	_, err := l.PostNeed(ctx, need)
	check(t, err)
	away[1].Store(true)
	_, err = l.PostNeed(ctx, need)
	wantCode(t, err, "outcome-unknown")
	_, err = l.Status(ctx)
	wantCode(t, err, "unreachable")
}

func TestASourceThatFailsIsReportedAsItIs(t *testing.T) {
	s, broke := newSite(t, server.Config{}), errors.New("the tape tore")
	l := s.Client("ana", ledger.WriteAccess)
	_, err := l.Add(t.Context(), ledger.AddRequest{Subject: "cut", Files: []ledger.File{{Reader: io.MultiReader(bytes.NewReader(noise(1<<20)), iotest.ErrReader(broke))}}})
	if !errors.Is(err, broke) {
		t.Errorf("got %v", err)
	}
	_, err = l.Add(t.Context(), ledger.AddRequest{Subject: "none", Files: []ledger.File{{Path: filepath.Join(t.TempDir(), "none")}}})
	wantCode(t, err, "invalid")
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	t.Setenv("RECORD_KEY", "")
	s := newSite(t, server.Config{})
	host := strings.TrimPrefix(s.URL, "http://")
	moved := s.relay(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, s.URL+r.URL.Path, http.StatusTemporaryRedirect)
	})
	page := s.relay(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, "<p>welcome") })
	for _, c := range []struct{ url, key, code string }{
		{s.URL + "/", " " + s.key + "\r\n", ""}, {s.URL, "", "unauthorized"}, {s.URL, "Bearer " + s.key, "unauthorized"},
		{"https://" + host, s.key, "invalid"}, {"http://ana:" + s.key + "@" + host, s.key, "invalid"}, {s.URL + "?key=" + s.key, s.key, "invalid"},
		{"http://", s.key, "invalid"}, {s.URL + "/elsewhere", s.key, "no-server"}, {moved, s.key, "no-server"}, {page, s.key, "no-server"},
	} {
		l, err := ledger.Open(t.Context(), c.url, ledger.Options{Key: c.key})
		if ledger.Code(err) != c.code || strings.Contains(fmt.Sprint(err), s.key) {
			t.Errorf("%s gave %v, want %q and no key", c.url, err, c.code)
		}
		if err == nil {
			check(t, l.Close())
		}
	}
}

func TestTLS(t *testing.T) {
	// httptest has a certificate for loopback.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	s := newSite(t, server.Config{TLS: &tls.Config{Certificates: lender.TLS.Certificates}})
	_, err := ledger.Open(t.Context(), s.URL, ledger.Options{Key: s.key})
	wantCode(t, err, "untrusted")
	_, err = ledger.Open(t.Context(), strings.Replace(s.URL, "https", "http", 1), ledger.Options{Key: s.key})
	wantCode(t, err, "no-server")

	authority := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o666))
	t.Setenv("RECORD_CA", authority)
	_, err = s.Client("ana", ledger.WriteAccess).Submit(t.Context(), ledgertest.Result(s.local.Take(s.local.Post("words")), "one"))
	check(t, err)
}

func TestALongLogIsStreamedAndNotListed(t *testing.T) {
	l, err := ledger.Open(t.Context(), ledgertest.Large(t, 10_050), ledger.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	s := &site{Server: servertest.Start(t, l, server.Config{}), t: t}
	s.with(s.Key("ana", ledger.ReadAccess)).get("/v1/log").refused(http.StatusRequestEntityTooLarge, "too-large")
	events, err := s.Client("ana", ledger.ReadAccess).Log(t.Context(), ledger.LogRequest{})
	if check(t, err); len(events.Items) < 10_001 || events.Cut {
		t.Errorf("a client lists %d events", len(events.Items))
	}
}
