package mission

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/amount"
)

// A Review is a result before the gate.
type Review struct {
	Result  string // its first file
	Mission string
	// Ruled holds what the rules found when the result came in. It counts from the first event that
	// judges the result, which moves it to Verdicts.
	Ruled    []gate.Verdict
	Verdicts []gate.Verdict
	Decided  uint64 // the seq of the event that accepted or rejected it
	// Uninspected marks a result of format 1 whose verdict on its output knew only digests.
	Uninspected bool
}

var (
	reviews = state.NewList[Review]("mreview")  // mission, result
	pending = state.NewList[string]("mpending") // mission, need
)

func pendingKey(n work.Need) state.Key { return state.ID(n.Mission) + state.ID(n.ID) }

func (r Review) save(c *rules.Context) {
	reviews.Put(c.State, state.ID(r.Mission)+state.ID(r.Result), r)
}

// Reviews yields every result that came before a mission's gate, oldest first.
func Reviews(v *rules.View, id string) iter.Seq[Review] { return reviews.Under(v.State, state.ID(id)) }

// Awaiting yields the first file of each of a mission's pending results, from the key of a need on.
func Awaiting(v *rules.View, id string, start state.Key) iter.Seq[string] {
	return pending.Rows(v.State, state.ID(id), start)
}

// PendingFor returns the first file of the result that awaits the gate for a need, if there is one.
func PendingFor(v *rules.View, n work.Need) string {
	first, _ := pending.Get(v.State, pendingKey(n))
	return first
}

// ReviewOf returns the review of the result that a file belongs to, if it came before a gate.
func ReviewOf(v *rules.View, a work.Artifact) (Review, bool) {
	k, _ := work.Claims.Get(v.State, state.ID(a.Claim))
	if k.Mission == "" {
		return Review{}, false
	}
	return reviews.Get(v.State, state.ID(k.Mission)+state.ID(a.First()))
}

// Awaits lists the verifiers that have yet to vote.
func (r Review) Awaits(m Mission) (names []string) {
	for _, v := range m.Verifiers {
		if !gate.Voted(r.Verdicts, v.Label()) && (v.Builtin != "" || !gate.Voted(r.Ruled, v.Name)) {
			names = append(names, v.Label())
		}
	}
	return names
}

// OpenReview brings a pending result before its gate.
func OpenReview(c *rules.Context, b work.ArtifactSubmitted) error {
	if b.Status != work.Pending || b.Part < b.Parts {
		return nil
	}
	a, _ := work.GetArtifact(&c.View, c.NewID('a'))
	k, _ := work.GetClaim(&c.View, b.Claim)
	n, _ := work.GetNeed(&c.View, b.Need)
	m, _ := Of(&c.View, n)

	result := gate.Result{Exists: func(id string) bool { return state.Seq(id) < state.Seq(a.First()) && exists(c.State, id) }}
	for _, file := range work.Files(&c.View, a.First()) {
		if !file.Blank && !file.Unstored {
			result.Files = append(result.Files, file.Content)
		}
		result.Findings, result.Cost = append(result.Findings, file.Findings...), amount.Max(result.Cost, file.Cost)
	}
	r := Review{Result: a.First(), Mission: m.ID, Uninspected: c.Format() < 2 && slices.Contains(m.Verifiers, gate.Verifier{Builtin: gate.Output})}
	if k.Cost.Above(k.Reserve) {
		r.Ruled = append(r.Ruled, gate.Verdict{Verifier: gate.Honesty, Reason: fmt.Sprintf("dishonest: the cost of %s is above the reservation of %s", k.Cost, k.Reserve)})
	}
	for _, v := range m.Verifiers {
		if v.Builtin != "" {
			r.Ruled = append(r.Ruled, gate.JudgeBuiltin(v.Builtin, result))
		} else if no, barred := m.barred(&c.View, v, a); barred {
			r.Ruled = append(r.Ruled, no)
		}
	}
	r.save(c)
	pending.Put(c.State, pendingKey(n), r.Result)
	update(c, m.ID, func(m *Mission) { m.Pending++ })
	return nil
}

// barred gives the no of a verifier that produced the result. Its vote can never come, and the result must
// not be left pending for ever. The starter's commands may judge its workers, though they share its voice.
func (m Mission) barred(view *rules.View, v gate.Verifier, a work.Artifact) (no gate.Verdict, barred bool) {
	k, _ := work.GetClaim(view, a.Claim)
	seat := rules.Author{Actor: v.Actor}
	barred = view.SameVoice(seat, k.Author) || view.SameVoice(seat, a.Author)
	if v.IsCommand() {
		seat, barred = m.Author, m.Actor == k.Actor || m.Actor == a.Actor
	}
	return gate.Verdict{Verifier: v.Name, Reason: seat.Actor + " produced the result, and a producer's verdict does not count"}, barred
}

// overruled returns the review with a verdict of the rules in the place of that verifier's earlier one.
func (r Review) overruled(verdict gate.Verdict) Review {
	earlier := func(v gate.Verdict) bool { return v.Verifier == verdict.Verifier }
	r.Ruled, r.Verdicts = append(slices.DeleteFunc(slices.Clone(r.Ruled), earlier), verdict), slices.DeleteFunc(slices.Clone(r.Verdicts), earlier)
	return r
}

// Upgrade puts the claims that are live, and the results that are pending, under the rules of format 2.
func Upgrade(c *rules.Context) {
	for _, n := range slices.Collect(work.Leased(&c.View)) {
		if k, _ := work.Claims.Get(c.State, state.ID(n.Claim)); k.Mission != "" {
			k.Capped = true
			work.Claims.Put(c.State, state.ID(k.ID), k)
		}
	}
	for _, id := range slices.Collect(pending.Under(c.State, "")) {
		a, _ := work.GetArtifact(&c.View, id)
		r, _ := ReviewOf(&c.View, a)
		m, _ := Missions.Get(c.State, state.ID(r.Mission))
		for _, v := range m.Verifiers {
			if no, barred := m.barred(&c.View, v, a); barred && v.Actor != "" {
				r = r.overruled(no)
			}
		}
		r.save(c)
	}
}

func exists(s *state.State, id string) bool {
	_, artifact := work.Artifacts.Get(s, state.ID(id))
	_, need := work.Needs.Get(s, state.ID(id))
	_, claim := work.Claims.Get(s, state.ID(id))
	_, mission := Missions.Get(s, state.ID(id))
	return artifact || need || claim || mission
}

// with returns the review once it has more verdicts, and the status that they give the result.
func (r Review) with(v *rules.View, m Mission, verdicts []gate.Verdict) (Review, string) {
	r.Ruled, r.Verdicts = nil, slices.Concat(r.Ruled, r.Verdicts, verdicts)
	for _, file := range work.Files(v, r.Result) {
		if _, erased := custody.RedactionOf(v, file.Digest); erased {
			r.Verdicts = append(r.Verdicts, gate.Verdict{Verifier: gate.Redaction, Reason: file.ID + " was redacted before the gate decided"})
			break
		}
	}
	switch settled, passed := m.Decide(r.Verdicts); {
	case passed:
		return r, work.Accepted
	case settled:
		return r, work.Rejected
	}
	return r, work.Pending
}

// Objections joins the reasons of the verifiers that said no.
func (r Review) Objections() string {
	var reasons []string
	for _, v := range r.Verdicts {
		if !v.Pass {
			reasons = append(reasons, v.Verifier+": "+v.Reason)
		}
	}
	return strings.Join(reasons, "; ")
}

// conclude stores a review, and carries out what it decided. Nothing else accepts a mission's result.
func conclude(c *rules.Context, n work.Need, r Review, status string) {
	if status != work.Pending {
		r.Decided = c.Seq
	}
	r.save(c)
	switch status {
	case work.Accepted:
		closeReview(c, n, status, work.Fulfilled, "")
		work.Accept(c, n, r.Result)
		contest.Welcome(c, n.ID, r.Result)
	case work.Rejected:
		closeReview(c, n, status, status, r.Objections())
		update(c, r.Mission, func(m *Mission) { m.Rejected++ })
		work.SaveNeed(c, n.AfterFailure(c.Now))
		if n.DoneAt == 0 {
			withdrawFollowUps(c, n, r.Result)
		}
	}
}

func dropPending(c *rules.Context, n work.Need) {
	closeReview(c, n, work.Stopped, work.Stopped, "the need was stopped before the gate decided")
}

func closeReview(c *rules.Context, n work.Need, status, claimStatus, reason string) {
	first, waits := pending.Get(c.State, pendingKey(n))
	if !waits {
		return
	}
	pending.Delete(c.State, pendingKey(n))
	update(c, n.Mission, func(m *Mission) { m.Pending-- })
	files := work.Files(&c.View, first)
	for _, a := range files {
		a.Status = status
		work.SaveArtifact(c, a)
	}
	if status != work.Accepted {
		contest.FailGate(c, n, first)
	}
	k, _ := work.Claims.Get(c.State, state.ID(files[0].Claim))
	k.Status, k.Reason = claimStatus, reason
	work.Claims.Put(c.State, state.ID(k.ID), k)
}
