// Package steps has the operations that record commands, and that read paths, versions and steps.
package steps

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/engine/views/series"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Purpose says what a command runs under: a claim that the caller holds or, with a Subject, a new one.
type Purpose struct {
	Subject string        `json:"subject,omitzero"`
	Lease   time.Duration `json:"lease,omitzero"` // of the new claim
	Need    string        `json:"need,omitzero"`
	Token   string        `json:"token,omitzero"` // beside a Subject, the default is a fresh one
	Type    string        `json:"type,omitzero"`  // of the outputs, so that a bad one is refused before the run
}

// BeginRunRequest records the start of a command.
type BeginRunRequest struct {
	Purpose
	Files   []op.File `json:"files"`            // one, which describes the command
	Tag     string    `json:"tag,omitzero"`     // by which later runs of the same step find this one
	Private bool      `json:"private,omitzero"` // a server keeps the description to this voice and admins
}

// Uploads implements the carrying of files.
func (req BeginRunRequest) Uploads() []op.File { return req.Files }

// MakePrivate sets Private.
func (req *BeginRunRequest) MakePrivate() { req.Private = true }

// A BegunRun is a command that is on record and may start. End it with the token.
type BegunRun struct {
	Claim   records.Claim `json:"claim"`
	Token   string        `json:"token"`
	Command string        `json:"command"` // the partial artifact that holds the description
}

var CheckRun = op.Def[Purpose, struct{}]{
	Name: "run.check", Summary: "Refuse a command that could not begin, before its inputs are stored.", Access: op.ReadAccess,
	Read: func(r op.Reading, p Purpose) (struct{}, error) { return struct{}{}, p.check(r.View) },
}

var BeginRun = op.Def[BeginRunRequest, BegunRun]{
	Name: "run.begin", Summary: "Record a command that is about to run.", Access: op.WriteAccess,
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
		return BegunRun{Claim: claim, Token: req.Token, Command: state.MakeID('a', e.Seq)}, err
	},
}

func (p Purpose) command() results.SubmitRequest {
	return results.SubmitRequest{Need: p.Need, Token: p.Token, Partial: true, Type: CommandType, Files: []op.File{{Name: "command.json"}}}
}

func (p Purpose) check(v *rules.View) error {
	if rules.Blank(p.Subject) == (p.Need == "") {
		return rules.Invalid("a run must have either a subject or a need")
	}
	if p.Lease < 0 || p.Lease > work.MaxLease {
		return rules.Invalid("a lease must last from 1 ms to 366 days, not %s", p.Lease)
	}
	if kind := strings.TrimSpace(p.Type); kind != "" {
		if err := rules.CheckName("type", kind); err != nil {
			return err
		}
	}
	if p.Need == "" {
		return nil
	}
	_, _, _, err := p.command().Resolve(v)
	return err
}

func planBeginRun(w op.Writing, req BeginRunRequest) (err error) {
	if len(req.Files) != 1 {
		return rules.Invalid("a run must have a command, given as one file")
	}
	if err := req.check(&w.View); err != nil {
		return err
	}
	if req.Need == "" {
		// The need of a run that failed is used again, and so would not be refused as a new one is.
		if err := mission.CheckNotAtWork(&w.View, w.Actor, true); err != nil {
			return err
		}
		if req.Need, err = runNeed(w, strings.TrimSpace(req.Subject)); err != nil {
			return err
		}
		expires := w.Now.Add(cmp.Or(req.Lease, op.DefaultLease))
		if err := w.Emit(work.ClaimGranted{Need: req.Need, TokenHash: op.HashToken(req.Token), Expires: expires}); err != nil {
			return err
		}
	}
	command := req.command()
	command.Private = req.Private
	if req.Tag != "" {
		command.Attrs = map[string]string{paths.TagAttr: req.Tag}
	}
	k, n, _, err := command.Resolve(&w.View)
	if err != nil {
		return err
	}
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
	if n, err := work.GetNeed(&w.View, id); err == nil && n.Implicit && !n.HeldAgainst(w.Actor) {
		switch n.Status {
		case work.Open:
			return id, nil
		case work.Parked:
			return id, w.Emit(work.NeedReopened{Need: id})
		}
	}
	id = w.NextID('n')
	return id, w.Emit(work.NeedPosted{
		Kind: "run", Subject: subject, Urgency: op.DefaultUrgency, Attempts: 1, Implicit: true, Provenance: work.Provenance{Origin: origin},
	})
}
