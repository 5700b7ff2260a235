package server

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/record/record/ledger"
)

// Anyone who posts can make up a kind, and each is a series that Prometheus has to keep.
const kindsInMetrics = 1000

type queueMetric struct {
	description *prometheus.Desc
	kind        prometheus.ValueType
	value       func(ledger.Backlog) float64
}

// A queueCollector gives the backlog of each kind of need.
type queueCollector struct {
	ledger  *ledger.Ledger
	metrics []queueMetric
}

func newQueueCollector(l *ledger.Ledger) queueCollector {
	byKind := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc("record_queue_"+name, help, []string{"kind"}, nil)
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	return queueCollector{l, []queueMetric{
		{byKind("depth", "Open needs that are due, and wait for no other."), gauge, func(b ledger.Backlog) float64 { return float64(b.Ready) }},
		{byKind("waiting", "Open needs that wait for another, or for their time."), gauge, func(b ledger.Backlog) float64 { return float64(b.Waiting) }},
		{byKind("claimed", "Needs under a live claim."), gauge, func(b ledger.Backlog) float64 { return float64(b.Claimed) }},
		{byKind("parked", "Needs that have used up their attempts."), gauge, func(b ledger.Backlog) float64 { return float64(b.Parked) }},
		{byKind("oldest_age_seconds", "How long the oldest need in the depth has been due."), gauge, func(b ledger.Backlog) float64 { return b.Oldest.Seconds() }},
		{byKind("failures_total", "Attempts that failed or were rejected."), counter, func(b ledger.Backlog) float64 { return float64(b.Failures) }},
		{byKind("lapses_total", "Attempts whose lease ran out."), counter, func(b ledger.Backlog) float64 { return float64(b.Lapses) }},
	}}
}

func (c queueCollector) Describe(out chan<- *prometheus.Desc) {
	for _, m := range c.metrics {
		out <- m.description
	}
}

func (c queueCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probeWait)
	defer cancel()
	backlogs, _ := c.ledger.ListBacklogs(ctx, ledger.ListBacklogsRequest{Limit: kindsInMetrics}) // record_ledger_up tells of a failure
	for _, b := range backlogs.Items {
		for _, m := range c.metrics {
			out <- prometheus.MustNewConstMetric(m.description, m.kind, m.value(b), b.Kind)
		}
	}
}
