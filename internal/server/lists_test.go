package server_test

import (
	"io"
	"net/http"
	"runtime"
	"strconv"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

func TestAListWithNoLimitComesWhole(t *testing.T) {
	l, err := ledger.Open(t.Context(), ledgertest.Large(t, 4000), ledger.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	served := servertest.Start(t, l, server.Config{MaxUnsent: 1000})
	s := &site{Server: served, key: served.Key("ana", ledger.ReadAccess), t: t}
	want, err := l.ListNeeds(t.Context(), ledger.ListNeedsRequest{Status: "all"})
	if check(t, err); len(want.Items) < 1500 {
		t.Fatalf("there are only %d needs", len(want.Items))
	}
	for query, count := range map[string]int{"": len(want.Items), "&limit=1200": 1200, "&kinds=absent": 0} {
		var got ledger.List[ledger.Need]
		answer := s.get("/v1/need.list?status=all" + query).ok()
		check(t, apijson.Unmarshal([]byte(answer.body), &got))
		if cut := count == 1200; len(got.Items) != count || got.Cut != cut || (got.Next != "") != cut || answer.header.Get("Content-Length") != strconv.Itoa(len(answer.body)) {
			t.Fatalf("%q gave %d needs, cut %v, next %q and the headers %v", query, len(got.Items), got.Cut, got.Next, answer.header)
		}
		for i, n := range got.Items {
			if n.ID != want.Items[i].ID {
				t.Fatalf("%q: item %d is %s, not %s", query, i, n.ID, want.Items[i].ID)
			}
		}
	}
}

// BenchmarkSlowReaders reports the memory that 40 clients hold, who each ask for some 50,000 items and read none.
// They ask in turn, so that on a slow machine none waits past the limit of an operation.
func BenchmarkSlowReaders(b *testing.B) {
	l, err := ledger.Open(b.Context(), ledgertest.Large(b, 125_000), ledger.Options{})
	check(b, err)
	b.Cleanup(func() { check(b, l.Close()) })
	s := servertest.Start(b, l, server.Config{})
	key := s.Key("ana", ledger.ReadAccess)
	ask := func(path string) io.Closer {
		request, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, s.URL+path, nil)
		request.Header.Set("Authorization", "Bearer "+key)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			b.Error(err)
			return http.NoBody
		}
		if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusServiceUnavailable {
			b.Errorf("%s: %s", path, response.Status)
		}
		return response.Body
	}
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	for name, path := range map[string]string{"needs": "/v1/need.list?status=all", "lineage": "/v1/lineage", "events": "/v1/events?from=1"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = ask(path).Close()
				before, bodies := live(), make([]io.Closer, 40)
				for i := range bodies {
					bodies[i] = ask(path)
				}
				b.ReportMetric(live()-before, "MB-held")
				for _, body := range bodies {
					_ = body.Close()
				}
			}
		})
	}
}
