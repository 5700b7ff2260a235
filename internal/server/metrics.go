package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/record/record/ledger"
)

const probeWait = 5 * time.Second

type metrics struct {
	requests   *prometheus.CounterVec
	durations  *prometheus.HistogramVec
	turnedAway prometheus.Counter
	handler    http.Handler
}

func newMetrics(s *server) *metrics {
	m := &metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "record_http_requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "record_http_request_duration_seconds", Help: "Time from a request's headers to the end of its answer.",
			Buckets: prometheus.ExponentialBuckets(0.001, 2, 16),
		}, []string{"route"}),
		turnedAway: prometheus.NewCounter(prometheus.CounterOpts{Name: "record_http_connections_refused_total", Help: "Connections closed because they were past the limit."}),
	}
	gauge := func(name, help string, value func() int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.durations, m.turnedAway, newLedgerCollector(s.ledger), newQueueCollector(s.ledger),
		gauge("record_http_connections", "Open connections.", s.open.Load), gauge("record_event_streams", "Open event streams and waits.", s.streams.inUse),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

func (m *metrics) observe(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route).Observe(took.Seconds())
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request, _ *ledger.Ledger) error {
	m.handler.ServeHTTP(w, r)
	return nil
}

// A ledgerCollector reads the ledger at each scrape, so it counts every writer's work.
type ledgerCollector struct {
	ledger                       *ledger.Ledger
	up, events, needs, artifacts *prometheus.Desc
}

func newLedgerCollector(l *ledger.Ledger) ledgerCollector {
	byStatus := []string{"status"}
	return ledgerCollector{
		ledger:    l,
		up:        prometheus.NewDesc("record_ledger_up", "1 if the ledger can be read and its chain ends soundly.", nil, nil),
		events:    prometheus.NewDesc("record_events_total", "Events in the chain.", nil, nil),
		needs:     prometheus.NewDesc("record_needs", "Needs by status.", byStatus, nil),
		artifacts: prometheus.NewDesc("record_artifacts", "Artifacts by status.", byStatus, nil),
	}
}

func (c ledgerCollector) Describe(out chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{c.up, c.events, c.needs, c.artifacts} {
		out <- description
	}
}

func (c ledgerCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probeWait)
	defer cancel()
	up := 0.0
	if probe(ctx, c.ledger) == healthy {
		up = 1
	}
	out <- prometheus.MustNewConstMetric(c.up, prometheus.GaugeValue, up)
	status, err := c.ledger.Status(ctx)
	if err != nil {
		return
	}
	out <- prometheus.MustNewConstMetric(c.events, prometheus.CounterValue, float64(status.Events))
	for description, counts := range map[*prometheus.Desc]map[string]int{c.needs: status.Needs, c.artifacts: status.Artifacts} {
		for name, count := range counts {
			out <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, float64(count), name)
		}
	}
}

const healthy = "ok"

type health struct {
	Status string `json:"status"` // ok, damaged or unreachable
}

func probe(ctx context.Context, l *ledger.Ledger) string {
	switch tip, err := handle(l).Pin(ctx); {
	case err != nil:
		return "unreachable"
	case tip.Damage != nil:
		return "damaged"
	}
	return healthy
}

// health needs no key, which a load balancer would not have, and so says one word.
func (s *server) health(w http.ResponseWriter, r *http.Request, _ *ledger.Ledger) error {
	ctx, cancel := context.WithTimeout(r.Context(), probeWait)
	defer cancel()
	found, status := probe(ctx, s.ledger), http.StatusOK
	if found != healthy {
		status = http.StatusServiceUnavailable
	}
	return reply(w, status, health{found})
}
