package op

import (
	"cmp"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/work"
)

// The rules tell actors apart by name, and the chain does not say which key wrote an event. So that
// one key counts once under all its names is checked here, when the event is written.

// judgements are recorded under a key's own actor, whichever of its names asked.
var judgements = []string{"confirm", "dispute", "veto", "unveto", "resolve"}

func (l *Handle) actorOf(operation string) string {
	if l.holder != nil && slices.Contains(judgements, operation) {
		return l.holder.Actor
	}
	return l.actor
}

// Emit adds an event, unless it judges work that was done under another name of the writer's key.
func (w Writing) Emit(body rules.Body) error {
	if w.holder != nil {
		for _, a := range judgedBy(&w.View, body) {
			k, _ := work.GetClaim(&w.View, a.Claim)
			for _, producer := range []string{a.Actor, k.Actor} {
				if producer != w.Actor && w.holder.speaksFor(producer) {
					return rules.Refuse("own-result", "%s is the work of %s, a name that the key of %s writes under, so someone with another key must judge it", a.ID, producer, w.holder.Actor)
				}
			}
		}
	}
	return w.Change.Emit(body)
}

// judgedBy returns the results whose producers may not write an event. What it cannot find is for
// the rules to refuse.
func judgedBy(v *rules.View, body rules.Body) []work.Artifact {
	get := func(id string) work.Artifact {
		a, _ := work.GetArtifact(v, id)
		return a
	}
	switch b := body.(type) {
	case contest.ArtifactConfirmed:
		return []work.Artifact{get(b.Artifact)}
	case contest.ArtifactDisputed:
		return []work.Artifact{get(b.Artifact)}
	case contest.NeedResolved:
		return agreeingWith(v, get(b.Pick))
	case contest.ArtifactMerged:
		if merged := get(b.Artifact); len(b.Of) == 2 && contest.Rivals(get(b.Of[0]), get(b.Of[1])) && get(b.Of[0]).Need == merged.Need {
			return slices.DeleteFunc(agreeingWith(v, merged), func(a work.Artifact) bool { return a.ID == merged.ID })
		}
	}
	return nil
}

// agreeingWith returns the results and replications of a need that stand on the winner's side.
func agreeingWith(v *rules.View, winner work.Artifact) (agreeing []work.Artifact) {
	n, err := work.GetNeed(v, winner.Need)
	if err != nil {
		return nil
	}
	side := func(a work.Artifact) string { return cmp.Or(a.Replicates, a.First()) }
	for _, id := range slices.Concat(n.Results, n.Replications) {
		if a, _ := work.GetArtifact(v, id); side(a) == side(winner) {
			agreeing = append(agreeing, a)
		}
	}
	return agreeing
}
