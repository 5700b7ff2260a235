// Package ledgertest gives tests a real ledger in a temporary folder, with a clock that they set.
package ledgertest

import (
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/record/record/ledger"
)

// A Clock moves only when it is told to.
type Clock struct{ offset atomic.Int64 }

// Now returns the time.
func (c *Clock) Now() time.Time {
	return time.Date(2026, 12, 25, 10, 0, 0, 0, time.UTC).Add(time.Duration(c.offset.Load()))
}

// Step moves the clock, backwards if d is negative.
func (c *Clock) Step(d time.Duration) { c.offset.Add(int64(d)) }

// A Ledger writes as ana. Its own methods fail the test on an error.
type Ledger struct {
	*ledger.Ledger
	Clock *Clock
	t     testing.TB
}

// New makes a ledger that is closed when the test ends.
func New(t testing.TB) *Ledger { return NewWith(t, ledger.Settings{}) }

// NewWith is New with settings.
func NewWith(t testing.TB, settings ledger.Settings) *Ledger {
	t.Helper()
	clock := new(Clock)
	l, err := ledger.Init(t.Context(), filepath.Join(t.TempDir(), "ledger"), settings, ledger.Options{Actor: "ana", Now: clock.Now})
	return adopt(t, l, clock, err)
}

// Another opens a second handle, which shares nothing with l but the folder and the clock.
func (l *Ledger) Another() *Ledger {
	l.t.Helper()
	other, err := ledger.Open(l.t.Context(), l.Location(), ledger.Options{Actor: l.Actor(), Now: l.Clock.Now})
	return adopt(l.t, other, l.Clock, err)
}

func adopt(t testing.TB, l *ledger.Ledger, clock *Clock, err error) *Ledger {
	t.Helper()
	Check(t, err)
	t.Cleanup(func() { Check(t, l.Close()) })
	return &Ledger{Ledger: l, Clock: clock, t: t}
}

// By returns the ledger for another actor.
func (l *Ledger) By(actor string) *Ledger {
	return &Ledger{Ledger: l.As(actor), Clock: l.Clock, t: l.t}
}

// Post posts a need of the kind "count", and returns its id.
func (l *Ledger) Post(subject string) string {
	l.t.Helper()
	n, err := l.PostNeed(l.t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: subject})
	Check(l.t, err)
	return n.ID
}

// Take claims a need under the default lease.
func (l *Ledger) Take(need string) ledger.Grant {
	l.t.Helper()
	grant, err := l.Claim(l.t.Context(), ledger.ClaimRequest{Need: need})
	Check(l.t, err)
	return grant
}

// Result is the request that submits text under a grant.
func Result(grant ledger.Grant, text string) ledger.SubmitRequest {
	return ledger.SubmitRequest{Need: grant.Need, Token: grant.Token, Files: []ledger.File{{Name: "result.txt", Text: text}}}
}

// Fulfil submits text under a grant.
func (l *Ledger) Fulfil(grant ledger.Grant, text string, parents ...string) ledger.Artifact {
	l.t.Helper()
	req := Result(grant, text)
	req.Parents = parents
	s, err := l.Submit(l.t.Context(), req)
	Check(l.t, err)
	return s.Artifacts[0]
}

// Need returns a need.
func (l *Ledger) Need(id string) ledger.Need {
	l.t.Helper()
	n, err := l.GetNeed(l.t.Context(), id)
	Check(l.t, err)
	return n
}

// Audit returns the report of a full verify.
func (l *Ledger) Audit() ledger.Report {
	l.t.Helper()
	report, err := l.Verify(context.Background(), ledger.VerifyOptions{})
	Check(l.t, err)
	return report
}

// WantSound fails the test unless the ledger verifies.
func (l *Ledger) WantSound() {
	l.t.Helper()
	if report := l.Audit(); !report.OK {
		l.t.Fatalf("the ledger does not verify: %+v", report.Faults)
	}
}

// WantFault fails the test unless verify reports a fault whose message holds text.
func (l *Ledger) WantFault(text string) {
	l.t.Helper()
	report := l.Audit()
	for _, fault := range report.Faults {
		if strings.Contains(fault.Message, text) && !report.OK {
			return
		}
	}
	l.t.Fatalf("verify found %+v, want a fault with %q", report.Faults, text)
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantCode fails the test unless err has that code.
func WantCode(t testing.TB, err error, code string) {
	t.Helper()
	if ledger.Code(err) != code {
		t.Fatalf("got the error %v (%s), want the code %s", err, ledger.Code(err), code)
	}
}
