package server_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/server"
)

func TestMetricsTellOfEachKind(t *testing.T) {
	s := newSite(t, server.Config{})
	s.local.Take(s.local.Post("lapses"))
	failing := s.local.Take(s.local.Post("fails"))
	s.post("submit", fmt.Sprintf(`{"need":%q,"token":%q,"failed":"no luck"}`, failing.Need, failing.Token)).ok()
	s.post("need.post", `{"kind":"Plot \"2\"","subject":"later","in":"30m"}`).ok()
	s.post("need.post", `{"kind":"count","subject":"much later","in":"2h","backoff":{"first":"10s","longest":"1h"}}`).ok()
	s.local.Clock.Step(time.Hour)
	s.get("/metrics").ok(
		`record_queue_depth{kind="count"} 2`, `record_queue_waiting{kind="count"} 1`, `record_queue_oldest_age_seconds{kind="count"} 3600`,
		`record_queue_failures_total{kind="count"} 1`, `record_queue_lapses_total{kind="count"} 1`,
		`record_queue_depth{kind="plot \"2\""} 1`, `record_queue_oldest_age_seconds{kind="plot \"2\""} 1800`)
}

func TestAServerThatStopsEndsItsWaits(t *testing.T) {
	s := newSite(t, server.Config{MaxConnections: 16})
	for range 7 {
		s.follow("")
	}
	s = s.with(s.Key("ben", "read"))
	answered := make(chan string)
	go func() {
		response := s.open(http.MethodPost, "/v1/claim.await", strings.NewReader("{}"))
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		answered <- fmt.Sprint(response.StatusCode, " ", string(body))
	}()
	await(t, "the wait", func() bool { return strings.Contains(s.get("/metrics").body, "record_event_streams 8") })
	s.post("event.await", `{"after":0}`).refused(http.StatusServiceUnavailable, "overloaded")
	s.Stop()
	if got := <-answered; !strings.HasPrefix(got, "503") || !strings.Contains(got, "the server is stopping") {
		t.Errorf("the wait ended with %s", got)
	}
}
