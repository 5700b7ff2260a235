// Package steps has the operations that record commands.
package steps

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/views/series"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// BeginRunRequest records the start of a command, under a claim that the caller holds or, with a
// Subject, under a new one.
type BeginRunRequest struct {
	Subject string        `json:"subject,omitzero"`
	Lease   time.Duration `json:"lease,omitzero"` // of the new claim
	Need    string        `json:"need,omitzero"`
	Token   string        `json:"token,omitzero"` // beside a Subject, the default is a fresh one

	Type    string     `json:"type,omitzero"` // of the outputs, so that a bad one is refused before the run
	Command string     `json:"command"`       // a description of it, which is stored as an object
	Inputs  []RunInput `json:"inputs,omitempty"`
	// Files are the bytes of the inputs that [Ledger.MatchInputs] does not find.
	Files []op.File `json:"files,omitempty"`
}

func (req BeginRunRequest) Uploads() []op.File {
	return append(req.Files[:len(req.Files):len(req.Files)], op.File{Text: req.Command})
}

// A BegunRun is a command that is on record and may start. Submit its outputs with the token.
type BegunRun struct {
	Claim   records.Claim `json:"claim"`
	Token   string        `json:"token"`
	Command string        `json:"command"` // the partial artifact that holds the description
	Inputs  []string      `json:"inputs"`  // an artifact for each input
}

var BeginRun = op.Def[BeginRunRequest, BegunRun]{
	Name: "run.begin", Summary: "Record a command that is about to run, and its new inputs as sources.", Access: op.WriteAccess,
	Prepare: func(ctx context.Context, l *op.Handle, req *BeginRunRequest) error {
		if req.Subject == "" {
			return nil
		}
		return l.EnsureToken(ctx, &req.Token)
	},
	Plan: planBeginRun,
	Reply: func(v *rules.View, req BeginRunRequest, events []rules.Event) (BegunRun, error) {
		e, command := op.Last[work.ArtifactSubmitted](events)
		claim, err := records.ClaimByID(v, command.Claim)
		return BegunRun{Claim: claim, Token: req.Token, Command: state.MakeID('a', e.Seq), Inputs: matchInputs(v, req.Inputs, e.Seq)}, err
	},
}

func planBeginRun(w op.Writing, req BeginRunRequest) (err error) {
	if rules.Blank(req.Command) || (req.Subject == "") == (req.Need == "") {
		return rules.Invalid("a run must have a command, and either a subject or a need")
	}
	if kind := strings.TrimSpace(req.Type); kind != "" {
		if err := rules.CheckName("type", kind); err != nil {
			return err
		}
	}
	if err := planSources(w, req); err != nil {
		return err
	}
	if req.Subject != "" {
		if req.Need, err = runNeed(w, strings.TrimSpace(req.Subject)); err != nil {
			return err
		}
		expires := w.Now.Add(cmp.Or(req.Lease, op.DefaultLease))
		if err := w.Emit(work.ClaimGranted{Need: req.Need, TokenHash: op.HashToken(req.Token), Expires: expires}); err != nil {
			return err
		}
	}
	command := results.SubmitRequest{Need: req.Need, Token: req.Token, Partial: true, Type: "command", Files: []op.File{{Name: "command.json"}}}
	k, n, _, err := command.Resolve(&w.View)
	if err != nil {
		return err
	}
	w.Staged = w.Staged[len(req.Files):]
	body := command.Events(w, k, n)[0]
	if body.Status != work.Partial {
		return rules.Refuse(body.Status, "work under %s would be %s, so the command was not started; see: record show %s", k.ID, body.Status, n.ID)
	}
	w.Store(w.Staged[0])
	return w.Emit(body)
}

// runNeed returns the need of the last run for a subject if that run failed, and else a new one. One
// failure parks it, since no other claimant would know what to run.
func runNeed(w op.Writing, subject string) (string, error) {
	origin := fmt.Sprintf("run:%.32s%s%016d", chain.Sum([]byte(subject)), series.Mark, state.Seq(w.NextID('n')))
	id, _ := series.AtOrBefore(&w.View, origin)
	if n, err := work.GetNeed(&w.View, id); err == nil && !n.HeldAgainst(w.Actor) {
		switch n.Status {
		case work.Open:
			return id, nil
		case work.Parked:
			return id, w.Emit(work.NeedReopened{Need: id})
		}
	}
	id = w.NextID('n')
	return id, w.Emit(work.NeedPosted{
		Kind: "run", Subject: subject, Urgency: op.DefaultUrgency, Attempts: 1, Provenance: work.Provenance{Origin: origin},
	})
}
