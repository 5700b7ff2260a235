package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// smallLedger is the most events whose hashes are checked unasked, when the page is first opened.
const smallLedger = 100_000

const (
	quick = "quick"
	full  = "full"
)

type auditRun struct {
	Depth   string         `json:"depth"`
	By      string         `json:"by,omitzero"`
	Started time.Time      `json:"started"`
	Took    float64        `json:"took"` // seconds
	Report  *ledger.Report `json:"report,omitzero"`
	Error   string         `json:"error,omitzero"`
}

// audits keeps the last run of each depth, so that a quick pass never hides what a full one found.
type audits struct {
	Running *auditRun `json:"running,omitzero"`
	Quick   *auditRun `json:"quick,omitzero"`
	Full    *auditRun `json:"full,omitzero"`
}

// An auditor runs one audit at a time for all who have the page open.
type auditor struct {
	mu     sync.Mutex
	audits audits
	// The head of the last audit that passed. The next must find it, or the chain was rewritten.
	anchor chain.Hash
	// serving ends when the server shuts down.
	serving context.Context
}

func (a *auditor) state() audits {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.audits
}

func (a *auditor) show(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	if a.state() == (audits{}) {
		if id, err := l.Identity(r.Context()); err == nil && id.Events <= smallLedger {
			if err := a.start(r, l, auditRun{Depth: quick}); err != nil {
				return err
			}
		}
	}
	return reply(w, http.StatusOK, a.state())
}

func (a *auditor) request(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	key, err := l.OwnKey(r.Context())
	depth := r.PathValue("depth")
	switch {
	case err != nil:
		return err
	case key.Role == ledger.ReadAccess:
		return apierr.New(ledger.Refused, "forbidden", "an audit takes the server's cores, so it needs a key that may write; with this one run: record verify")
	case depth != quick && depth != full:
		return apierr.Invalid("an audit is quick or full")
	}
	if err := a.start(r, l, auditRun{Depth: depth, By: key.Actor}); err != nil {
		return err
	}
	return reply(w, http.StatusOK, a.state())
}

// start does nothing while an audit runs.
func (a *auditor) start(r *http.Request, l *ledger.Ledger, run auditRun) error {
	tip, err := (*op.Handle)(l).Pin(r.Context())
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil || a.audits.Running != nil {
		return err
	}
	if a.serving == nil {
		serving, stop := context.WithCancel(context.Background())
		r.Context().Value(http.ServerContextKey).(*http.Server).RegisterOnShutdown(stop)
		a.serving = serving
	}
	run.Started = tip.Now
	a.audits.Running = &run
	// All who have the page open see the report, so it must not depend on which files this key may read.
	go a.verify(a.serving, (*ledger.Ledger)((*op.Handle)(l).Unbound()), run, a.anchor)
	return nil
}

func (a *auditor) verify(ctx context.Context, l *ledger.Ledger, run auditRun, anchor chain.Hash) {
	began := time.Now()
	report, err := l.Verify(ctx, ledger.VerifyOptions{Quick: run.Depth == quick, Head: anchor})
	if run.Took = time.Since(began).Seconds(); err != nil {
		run.Error = err.Error()
	} else {
		run.Report = &report
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if report.OK {
		a.anchor = report.Head
	}
	a.audits.Running = nil
	switch {
	case run.Depth == quick:
		a.audits.Quick = &run
	case err != nil:
		a.audits.Full = &run
	default:
		a.audits = audits{Full: &run} // it checked all that a quick one does
	}
}
