// Package search keeps the words of needs, answers, failures and remarks in the state.
package search

import (
	"iter"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Apply indexes the text of an event, if it has one.
func Apply(s *state.State, e *rules.Event) {
	switch b := e.Content.(type) {
	case work.NeedPosted:
		post(s, e.Seq, needText(b))
	case work.ArtifactSubmitted:
		if b.Part <= 1 && (b.Answer != "" || b.Reason != "") {
			post(s, e.Seq, artifactText(b))
		}
	default:
		if r, said := contest.JustSaid(s, e.Seq); said {
			post(s, e.Seq, remarkText(r))
		}
	}
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, rules.Blank), " · ")
}

func needText(b work.NeedPosted) string { return b.Kind + ": " + b.Subject }

func artifactText(b work.ArtifactSubmitted) string {
	return joined(b.Reason, b.Answer, b.Source, b.Vintage)
}

func remarkText(r contest.Remark) string {
	return joined(r.Text, r.Source, r.Briefing.Objective, r.Briefing.Verified, r.Briefing.Unresolved, r.Briefing.Next)
}

// A Hit is a text that has all the words of a query.
type Hit struct {
	ID    string
	What  string // need, answer, failure, or a remark's word
	Need  string
	Actor string
	Time  rules.Time
	Text  string
}

// Find yields the hits, newest first.
func Find(v *rules.View, q Query) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		for seq := range candidates(v.State, q.terms) {
			if hit := madeAt(v, seq); q.matches(hit.Text) && !yield(hit) {
				return
			}
		}
	}
}

func madeAt(v *rules.View, seq uint64) Hit {
	if n, ok := work.Needs.Get(v.State, state.IDAt('n', seq)); ok {
		return Hit{n.ID, "need", n.ID, n.Actor, n.Posted, needText(n.NeedPosted)}
	}
	if a, ok := work.Artifacts.Get(v.State, state.IDAt('a', seq)); ok {
		what := "answer"
		if a.Mode == work.Failed {
			what = "failure"
		}
		return Hit{a.ID, what, a.Need, a.Actor, a.Time, artifactText(a.ArtifactSubmitted)}
	}
	r, _ := contest.GetRemark(v, contest.RemarkAt(seq))
	return Hit{r.ID, r.Word, r.Need, r.Actor, r.Time, remarkText(r)}
}
