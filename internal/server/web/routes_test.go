package web_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

type answer struct {
	status int
	header http.Header
	body   string
}

// fetch takes a request such as "GET /", and names and values of headers in turn.
func fetch(t testing.TB, s *servertest.Server, key, request string, headers ...string) answer {
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequestWithContext(t.Context(), method, s.URL+path, nil))
	r.Header.Set("Authorization", "Bearer "+key)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	ledgertest.Check(t, err)
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func TestRoutesAnswerOrRefuse(t *testing.T) {
	l := ledgertest.New(t)
	l.Take(l.Post("private subject"))
	s := servertest.Start(t, l.Ledger, server.Config{})
	reader, writer := s.Key("rae", ledger.ReadAccess), s.Key("wyn", ledger.WriteAccess)
	for _, c := range []struct {
		key, request string
		status       int
		says         string
	}{
		{"", "GET /", 200, "main.js"},
		{"", "GET /viewer", 200, "recordViewer"},
		{"", "GET /views", 404, ""},
		{"", "GET /page/leases?limit=1", 401, "needs a key"},
		{"", "GET /page/lineage", 401, "needs a key"},
		{"", "GET /page/mission?id=m1&limit=1", 401, "needs a key"},
		{reader, "GET /page/mission?id=m1&limit=1", 400, "m1"},
		{reader, "GET /page/lineage?focus=nothing.csv", 400, "id, name or digest"},
		{"", "GET /page/files?limit=1", 401, "needs a key"},
		{reader, "GET /page/step?id=n2&limit=1", 400, "n2"},
		{"", "GET /page/audit", 401, "needs a key"},
		{reader, "GET /page/leases?limit=1", 200, "private subject"},
		{reader, "GET /page/leases?limit=0", 400, "from 1 to 500"},
		{reader, "GET /page/leases?limit=501", 400, "from 1 to 500"},
		{reader, "GET /page/lineage?focus=+N2+", 200, "private subject"},
		{reader, "GET /page/lineage?focus=c3", 400, "is a claim"},
		{reader, "POST /page/audit/full", 403, "may write"},
		{writer, "POST /page/audit/deep", 400, "quick or full"},
	} {
		got := fetch(t, s, c.key, c.request)
		if got.status != c.status || !strings.Contains(got.body, c.says) || (c.key == "" && strings.Contains(got.body, "private subject")) {
			t.Errorf("%s gave %d %.200s, want %d and %q", c.request, got.status, got.body, c.status, c.says)
		}
	}
	if policy := fetch(t, s, "", "GET /").header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the page's policy is %q", policy)
	}
}

func TestAnUnchangedGraphIsNotDrawnAgain(t *testing.T) {
	l := ledgertest.New(t)
	need := l.Post("depths")
	s := servertest.Start(t, l.Ledger, server.Config{})
	key, request := s.Key("rae", ledger.ReadAccess), "GET /page/lineage?focus="+need
	tag := fetch(t, s, key, request).header.Get("ETag")
	l.Post("unrelated")
	l.Clock.Step(time.Minute)
	if got := fetch(t, s, key, request, "If-None-Match", tag); got.status != http.StatusNotModified {
		t.Errorf("the same graph gave %d", got.status)
	}
	l.Take(need)
	if got := fetch(t, s, key, request, "If-None-Match", tag); got.status != http.StatusOK {
		t.Errorf("a changed graph gave %d", got.status)
	}
}

func TestAHubIsDrawnWithoutItsChildren(t *testing.T) {
	l := ledgertest.New(t)
	hub := l.Fulfil(l.Take(l.Post("the source")), "data")
	fork := ledger.SubmitRequest{Parents: []string{hub.ID}}
	for i := range 1001 {
		fork.Files = append(fork.Files, ledger.File{Name: strconv.Itoa(i), Text: "part"})
	}
	grant := l.Take(l.Post("its parts"))
	fork.Need, fork.Token = grant.Need, grant.Token
	must(l.Submit(t.Context(), fork))
	s := servertest.Start(t, l.Ledger, server.Config{})
	got := fetch(t, s, s.Key("rae", ledger.ReadAccess), "GET /page/lineage?focus="+hub.ID)
	if !strings.Contains(got.body, "1 up and 0 down") || strings.Contains(got.body, "its parts") {
		t.Errorf("got %d %.600s", got.status, got.body)
	}
}

func TestAnAuditMissesTheHeadOfTheOneBefore(t *testing.T) {
	l := ledgertest.New(t)
	l.Post("kept")
	earlier := t.TempDir()
	chainDir := filepath.Join(l.Location(), "chain")
	ledgertest.Check(t, os.CopyFS(earlier, os.DirFS(chainDir)))
	l.Post("cut off")
	s := servertest.Start(t, l.Ledger, server.Config{})
	key := s.Key("wyn", ledger.WriteAccess)
	audit := func() string {
		for got := fetch(t, s, key, "POST /page/audit/quick"); ; got = fetch(t, s, key, "GET /page/audit") {
			if !strings.Contains(got.body, `"running"`) {
				return got.body
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	if got := audit(); !strings.Contains(got, `"ok":true,"events":3`) {
		t.Fatal(got)
	}
	ledgertest.Check(t, os.RemoveAll(chainDir))
	ledgertest.Check(t, os.CopyFS(chainDir, os.DirFS(earlier)))
	for range 2 {
		if got := audit(); !strings.Contains(got, `"ok":false`) || !strings.Contains(got, "head") {
			t.Fatalf("a chain that lost its last event gave %s", got)
		}
	}
}

// BenchmarkPage times the requests that each view makes of a ledger of a million events, or with
// -short of 120,000.
func BenchmarkPage(b *testing.B) {
	events := 1_000_000
	if testing.Short() {
		events = 120_000
	}
	l := must(ledger.Open(b.Context(), ledgertest.Large(b, events), ledger.Options{}))
	b.Cleanup(func() { ledgertest.Check(b, l.Close()) })
	must(l.Identity(b.Context()))
	s := servertest.Start(b, l, server.Config{})
	key := s.Key("rae", ledger.ReadAccess)
	for _, view := range [][]string{
		{"overview", "/page/leases?limit=10", "/v1/log?limit=10"}, {"needs", "/v1/need.list?limit=50"}, {"task", "/v1/page.get?id=n3"},
		{"fulfilled", "/v1/need.list?status=fulfilled&newest=true&limit=50"}, {"files", "/page/files?limit=50"}, {"lineage", "/page/lineage"}, {"search", "/v1/search?words=fibre&limit=50"},
	} {
		b.Run(view[0], func(b *testing.B) {
			for b.Loop() {
				for _, path := range append([]string{"/v1/status", "/page/audit", "/v1/inbox?waiting=true&limit=10", "/v1/inbox?human=true&waiting=true&limit=10"}, view[1:]...) {
					if got := fetch(b, s, key, "GET "+path); got.status != http.StatusOK || strings.Contains(got.body, `"running":`) {
						b.Fatalf("%s gave %d %.200s", path, got.status, got.body)
					}
				}
			}
		})
	}
}
