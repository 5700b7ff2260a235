package server_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/internal/storage/keyring"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/ledger"
)

func (s *site) client() *ledger.Ledger {
	l := must(ledger.Open(s.t.Context(), s.URL, ledger.Options{Key: s.key}))
	s.t.Cleanup(func() { _ = l.Close() })
	return l
}

// behind opens the site through a proxy, which passes on the requests that it does not answer itself.
func (s *site) behind(answers func(http.ResponseWriter, *http.Request) bool, patience time.Duration) *ledger.Ledger {
	upstream := httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL)))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answers(w, r) {
			upstream.ServeHTTP(w, r)
		}
	}))
	s.t.Cleanup(proxy.Close)
	l := must(ledger.Open(s.t.Context(), proxy.URL, ledger.Options{Key: s.key, LockWait: patience}))
	s.t.Cleanup(func() { _ = l.Close() })
	return l
}

func TestAKeyClaimsAndPostsOnlyItsKinds(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	s, ctx := newSite(t, server.Config{}), t.Context()
	post := func(kind string, urgency int) string {
		return must(s.local.PostNeed(ctx, ledger.PostNeedRequest{Kind: kind, Subject: "wells", Urgency: urgency})).ID
	}
	urgent, own, done := post("plot", 5), post("COUNT", 1), post("plot", 1)
	result := s.local.Fulfil(s.local.Take(done), `{"a":1}`)
	rival := s.local.By("cy").Fulfil(must(s.local.As("cy").Claim(ctx, ledger.ClaimRequest{Need: done, Contest: true})), `{"b":2}`)
	unlimited := must(s.Client("ben", ledger.WriteAccess).Claim(ctx, ledger.ClaimRequest{Need: post("plot", 1)}))
	ben := s.keyFor(ledger.AddKeyRequest{Actor: "ben", Kinds: []string{" Count "}})
	source := ledgertest.New(t)
	must(source.Add(ctx, ledger.AddRequest{Subject: "theirs", Files: []ledger.File{{Text: "x"}}}))

	before := s.events()
	for _, call := range [][2]string{
		{"claim", `{"need":"` + urgent + `"}`},
		{"claim", `{"skills":["plot"]}`},
		{"claim.await", `{"skills":["plot"]}`},
		{"claim", `{"contest":true,"need":"` + done + `"}`},
		{"need.post", `{"kind":"plot","subject":"x"}`},
		{"need.post", `{"kind":"plot","subject":"x","files":[{"text":"x"}]}`},
		{"add", `{"subject":"x","files":[{"text":"x"}]}`},
		{"add", `{"subject":"x","kind":"input","files":[{"text":"x"}]}`},
		{"run.begin", `{"subject":"x","files":[{"text":"x"}]}`},
		{"fork", `{"artifact":"` + result.ID + `","subjects":["x"]}`},
		{"graft", `{"artifact":"` + result.ID + `","onto":"` + rival.ID + `","reason":"x"}`},
		{"merge", `{"a":"` + result.ID + `","b":"` + rival.ID + `"}`},
		{"resume", `{"id":"` + unlimited.ID + `"}`},
		{"submit", `{"need":"` + unlimited.Need + `","token":"` + unlimited.Token + `","files":[{"text":"x"}]}`},
		{"import.step", `{"origin":"dvc:x","subject":"x","files":[{"text":"x"},{"text":"y"}]}`},
	} {
		if a := ben.post(call[0], call[1]); a.status != http.StatusForbidden {
			t.Errorf("%s got %d %s", call, a.status, a.body)
		}
	}
	ben.do(http.MethodPost, "/api/v1/lineage", `{"eventType":"COMPLETE","eventTime":"2026-01-01T00:00:00Z","producer":"p",
		"run":{"runId":"0176a8c2-fe01-7439-87e6-56a1a1b4029f"},"job":{"namespace":"n","name":"j"}}`).refused(http.StatusForbidden, "forbidden")
	_, err := ben.client().Pull(ctx, source.Location(), ledger.PullOptions{})
	wantCode(t, err, "forbidden")
	if s.events() != before {
		t.Errorf("%d events got through", s.events()-before)
	}

	ben.post("claim", "").ok(`"need":"` + own + `"`)
	ben.post("claim.await", `{"wait":"1ms"}`).ok(`"ready":false`)
	ben.post("need.post", `{"kind":"count","subject":"x","files":[{"text":"x"}]}`).ok()
	ben.post("add", `{"subject":"x","kind":"count","files":[{"text":"x"}]}`).ok()
	sources := `{"files":[{"name":"in.txt","text":"in"}],"digests":["` + digestOf("in").Digest.String() + `"]}`
	ben.post("run.sources", sources, wire.ActorHeader, "ben/idle").refused(http.StatusForbidden, "forbidden")
	ben.post("run.sources", sources).ok()
}

func TestAKeyClaimsAndPostsOnlyInItsMission(t *testing.T) {
	s, ctx := newSite(t, server.Config{}), t.Context()
	outside := s.local.Post("outside")
	start := func(name string) ledger.Mission {
		return must(s.local.StartMission(ctx, ledger.StartMissionRequest{
			Name: name, Budget: ledger.Budget{Ceiling: "10", Reserve: "1", Unit: "calls"}, Deadline: time.Hour,
			Needs: []ledger.MissionNeed{{Kind: "count", Subject: name}}, Verifiers: ledger.Verifiers{{Name: "look", Actor: "cy"}},
		}))
	}
	other, survey := start("other"), start("survey")
	ben := s.keyFor(ledger.AddKeyRequest{Actor: "ben", Mission: "survey"})
	ben.post("claim", `{"need":"`+outside+`"}`).refused(http.StatusForbidden, "forbidden")
	ben.post("claim", `{"mission":"`+other.ID+`"}`).refused(http.StatusForbidden, "forbidden")
	ben.post("need.post", `{"kind":"count","subject":"x"}`).refused(http.StatusForbidden, "forbidden")
	grant := must(ben.client().Claim(ctx, ledger.ClaimRequest{}))
	ben.post("need.post", `{"kind":"plot","subject":"next","token":"`+grant.Token+`"}`).ok(`"mission":"` + survey.ID + `"`)

	worker := s.keyFor(ledger.AddKeyRequest{Actor: "ext", Role: ledger.WorkerAccess, Mission: survey.ID})
	if open := must(worker.client().ListNeeds(ctx, ledger.ListNeedsRequest{})).Items; len(open) != 1 || open[0].Subject != "next" {
		t.Errorf("the worker sees %+v", open)
	}
	for _, req := range []ledger.AddKeyRequest{{Role: ledger.AdminAccess, Mission: "survey"}, {Role: ledger.ReadAccess, Kinds: []string{"count"}}, {Kinds: []string{" "}}, {Rate: -1}} {
		req.Actor = "dot"
		_, err := s.local.AddKey(ctx, req)
		wantCode(t, err, "invalid")
	}
	_, err := s.local.AddKey(ctx, ledger.AddKeyRequest{Actor: "dot", Mission: "unknown"})
	wantCode(t, err, "not-found")
}

func TestASignedLedgerEndorsesAKeysLimits(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l, _ := ledgertest.NewSigned(t)
	s := &site{Server: servertest.Start(t, l.Signing("hub", l.Grant("hub", "server").File).Ledger, server.Config{}), local: l, t: t}
	ben := s.keyFor(ledger.AddKeyRequest{Actor: "ben", Kinds: []string{"count"}})
	ben.post("need.post", `{"kind":"count","subject":"x"}`).ok()
	entry := filepath.Join(l.Location(), "keys", keyring.IDOf(ben.key))
	check(t, os.WriteFile(entry, bytes.Replace(must(os.ReadFile(entry)), []byte(`"count"`), []byte(`"plot"`), 1), 0o666))
	if a := ben.post("need.post", `{"kind":"plot","subject":"x"}`); !strings.Contains(a.body, "no signing key in force") {
		t.Errorf("got %d %s", a.status, a.body)
	}
}

func TestAKeyStoresNoMoreThanItMay(t *testing.T) {
	s, ctx := newSite(t, server.Config{}), t.Context()
	ben := s.keyFor(ledger.AddKeyRequest{Actor: "ben", MaxStored: 1 << 20})
	add := func(l *ledger.Ledger, size int) error {
		_, err := l.Add(ctx, ledger.AddRequest{Subject: "data", Files: []ledger.File{{Reader: bytes.NewReader(noise(size))}}})
		return err
	}
	grant := must(ben.client().Claim(ctx, ledger.ClaimRequest{Need: s.local.Post("wells")}))
	for range 2 { // a retry counts once
		check(t, add(ben.client().Once("first"), 900<<10))
	}
	_, err := ben.client().Add(ctx, ledger.AddRequest{Subject: "data", Files: []ledger.File{{Reader: io.LimitReader(zeros{}, 64<<20)}}})
	wantCode(t, err, "over-quota")

	// Another server, with no index to go by, and a new key of the same name.
	s.Stop()
	s.local.Remove("index")
	s.Server = servertest.Start(t, s.local.Another().Ledger, server.Config{})
	ben = s.keyFor(ledger.AddKeyRequest{Actor: "ben", MaxStored: 1 << 20})
	before := s.events()
	wantCode(t, add(ben.client().As("ben/2"), 200<<10), "over-quota")
	if s.events() != before {
		t.Error("a refused write left events")
	}
	check(t, add(ben.client(), 100<<10))
	ben.post("need.post", `{"kind":"count","subject":"`+strings.Repeat("x", 60<<10)+`"}`).refused(http.StatusRequestEntityTooLarge, "over-quota")
	check(t, add(s.client(), 2<<20))
	if stored := must(s.local.ListKeys(ctx, ledger.ListKeysRequest{})).Items; !slices.ContainsFunc(stored, func(k ledger.Key) bool { return k.Actor == "ben" && k.Stored > 1000<<10 && k.Stored < 1010<<10 }) {
		t.Errorf("the keys are %+v", stored)
	}

	full := s.keyFor(ledger.AddKeyRequest{Actor: "ben", MaxStored: 1})
	full.post("claim", `{"need":"`+s.local.Post("lakes")+`"}`).refused(http.StatusRequestEntityTooLarge, "over-quota")
	full.post("renew", `{"token":"`+grant.Token+`"}`).ok()
	full.post("unclaim", `{"token":"`+grant.Token+`"}`).ok()
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestAKeyKeepsToItsRate(t *testing.T) {
	s := newSite(t, server.Config{})
	ben := s.keyFor(ledger.AddKeyRequest{Actor: "ben", Rate: 1})
	var refused answer
	await(t, "a refusal", func() bool {
		refused = ben.get("/v1/identity")
		return refused.status != http.StatusOK
	})
	if refused.refused(http.StatusTooManyRequests, "rate-limited"); refused.header.Get("Retry-After") != "1" {
		t.Errorf("the headers are %v", refused.header)
	}
	s.get("/v1/identity").ok()
	piped := io.MultiReader(bytes.NewReader(noise(1 << 20)))
	if added := must(ben.client().Add(t.Context(), ledger.AddRequest{Subject: "x", Files: []ledger.File{{Reader: piped}}})); added.Artifacts[0].Content != digestOf(string(noise(1<<20))) {
		t.Errorf("the client sent %+v", added)
	}
}

func TestTheClientGivesUpOnAWaitPastItsPatience(t *testing.T) {
	var tries atomic.Int32
	l := newSite(t, server.Config{}).behind(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/v1/need.post" {
			return false
		}
		tries.Add(1)
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}, time.Minute)
	_, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "x"})
	if wantCode(t, err, "rate-limited"); tries.Load() != 1 {
		t.Errorf("it tried %d times", tries.Load())
	}
}

// stall sends the start of a request's body and no more, and passes on the first line of any answer.
func (s *site) stall(sent int, answers chan<- string) {
	conn := must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))
	s.t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "POST /v1/search HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", s.key, sent+10, strings.Repeat(" ", sent))
	go func() {
		line, _ := bufio.NewReader(conn).ReadString('\n')
		answers <- line
	}()
}

func TestOneKeyCannotTakeEverySlot(t *testing.T) {
	for _, c := range []struct{ sent, stalls, refused int }{{300_000, 4, 2}, {1, 13, 1}} {
		s := newSite(t, server.Config{MaxConnections: 16})
		hog, answers := s.with(s.Key("ben", ledger.ReadAccess)), make(chan string, c.stalls)
		for range c.stalls {
			hog.stall(c.sent, answers)
		}
		for range c.refused {
			if line := <-answers; !strings.Contains(line, "503") {
				t.Fatalf("a stalled request got %q", line)
			}
		}
		s.post("need.post", `{"kind":"count","subject":"x"}`+strings.Repeat(" ", 300_000)).ok()
	}
}
