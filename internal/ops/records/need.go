package records

import (
	"maps"
	"slices"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// A Need is something that is missing.
type Need struct {
	ID string `json:"id"`
	// Status is open, claimed, held, parked, pending, fulfilled, contested, vetoed or stopped.
	Status  string    `json:"status"`
	Kind    string    `json:"kind"`
	Subject string    `json:"subject"`
	Urgency int       `json:"urgency"`
	Actor   string    `json:"actor"`
	Posted  time.Time `json:"posted"`
	Signer  *Signer   `json:"signer,omitzero"`

	Pressure float64       `json:"pressure"`
	Terms    PressureTerms `json:"terms"`

	Parent    string   `json:"parent,omitzero"`
	After     []string `json:"after,omitempty"`
	WaitingOn []string `json:"waiting_on,omitempty"` // those of After that have no result to build on
	Owner     string   `json:"owner,omitzero"`       // the only actor who may claim it
	Mission   string   `json:"mission,omitzero"`
	Inputs    []string `json:"inputs,omitempty"` // the artifacts that were posted with it

	Start   time.Time `json:"start,omitzero"` // before which nobody can claim it
	Backoff *Backoff  `json:"backoff,omitzero"`

	Failures     int       `json:"failures"`      // attempts that failed or lapsed
	AttemptsLeft int       `json:"attempts_left"` // before it is parked
	NotBefore    time.Time `json:"not_before,omitzero"`
	Claim        string    `json:"claim,omitzero"` // the live one
	Expires      time.Time `json:"expires,omitzero"`
	Hold         *Hold     `json:"hold,omitzero"`

	Results      []string `json:"results,omitempty"`      // the artifacts that stand as its result
	Replications []string `json:"replications,omitempty"` // later results that agree with one of those
	Marks        []string `json:"marks,omitempty"`        // those of any of Results; see [Artifact.Marks]
	SameAs       string   `json:"same_as,omitzero"`       // in the reply to a post: a finished need with the same kind and subject
	Existing     bool     `json:"existing,omitzero"`      // in the reply to a unique post: it was there already
	// Stranded is in the reply to a stop: the needs that would wait for this one for ever. A cascade stops them too.
	Stranded []string `json:"stranded,omitempty"`

	Attrs map[string]string `json:"attrs,omitempty"`
}

// A Backoff is the rest after a failed attempt. It doubles with each failure, from First up to Longest.
type Backoff struct {
	First   time.Duration `json:"first"`
	Longest time.Duration `json:"longest,omitzero"` // the default is First
}

// PressureTerms add up to a need's pressure.
type PressureTerms struct {
	Urgency float64 `json:"urgency"` // 2 · urgency, or by novelty 2 / (1 + failures)
	Related float64 `json:"related"` // other unfinished needs with the same subject, up to 3
	Depth   float64 `json:"depth"`   // 0.5 · the needs above it
	Age     float64 `json:"age"`     // 0.2 · ln(1 + minutes)
}

// A Hold pauses everyone else's writes to a need.
type Hold struct {
	Actor   string    `json:"actor"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires"`
}

// NeedView takes a need that is up to date, as work.GetNeed returns it.
func NeedView(v *rules.View, n work.Need) Need {
	pressure := work.PressureOf(v, n)
	view := Need{
		ID: n.ID, Status: n.Status, Kind: n.Kind, Subject: n.Subject, Urgency: n.Urgency, Actor: n.Actor, Posted: n.Posted.Std(),
		Pressure: pressure.Total(), Terms: PressureTerms(pressure), Signer: SignerOf(v, n.ID),
		Parent: n.Parent, After: slices.Clone(n.After), WaitingOn: work.WaitingOn(v, n), Owner: n.Owner, Mission: n.Mission,
		Failures: n.Tried, AttemptsLeft: n.ParkAt - n.Tried, Claim: n.Claim, Expires: n.Expires.Std(),
		Results: work.ResultsOf(v, n), Replications: work.Replications(v, n), Attrs: maps.Clone(n.Attrs),
	}
	view.Marks = MarksOn(v, view.Results...)
	view.Inputs, view.Start = slices.Clone(n.Payload), n.Start.Std()
	if n.Backoff != nil {
		view.Backoff = &Backoff{time.Duration(n.Backoff.First) * time.Millisecond, time.Duration(n.Backoff.Longest) * time.Millisecond}
	}
	if n.Status == work.Open {
		view.NotBefore = n.RestsUntil(v.Now).Std()
	}
	if n.Hold.By != "" {
		view.Hold = &Hold{Actor: n.Hold.By, Reason: n.Hold.Reason, Expires: n.Hold.Until.Std()}
		if n.Status == work.Open || n.Status == work.Claimed {
			view.Status = work.Held
		}
	}
	return view.inSight(v)
}

func NeedByID(v *rules.View, id string) (Need, error) {
	n, err := FindNeed(v, id)
	if err != nil {
		return Need{}, err
	}
	return NeedView(v, n), nil
}
