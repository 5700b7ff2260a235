// Package search keeps the words of needs, answers, failures and remarks in the state. It refuses
// nothing.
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

func init() {
	rules.After(func(c *rules.Context, b work.NeedPosted) error {
		post(c.State, c.Seq, needText(b))
		return nil
	})
	rules.After(func(c *rules.Context, b work.ArtifactSubmitted) error {
		if b.Part <= 1 && (b.Answer != "" || b.Reason != "") {
			post(c.State, c.Seq, artifactText(b))
		}
		return nil
	})
	contest.OnRemark(func(c *rules.Context, r contest.Remark) { post(c.State, c.Seq, remarkText(r)) })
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
	if n, ok := work.Needs.Get(v.State, state.ID(state.MakeID('n', seq))); ok {
		return Hit{n.ID, "need", n.ID, n.Actor, n.Posted, needText(n.NeedPosted)}
	}
	if a, ok := work.Artifacts.Get(v.State, state.ID(state.MakeID('a', seq))); ok {
		what := "answer"
		if a.Mode == work.Failed {
			what = "failure"
		}
		return Hit{a.ID, what, a.Need, a.Actor, a.Time, artifactText(a.ArtifactSubmitted)}
	}
	r, _ := contest.GetRemark(v, contest.RemarkAt(seq))
	return Hit{r.ID, r.Word, r.Need, r.Actor, r.Time, remarkText(r)}
}
