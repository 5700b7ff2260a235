// Package search keeps the words of needs, answers, failures, remarks and the names of files in the state.
package search

import (
	"cmp"
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// indexedDigits is how much of a SHA-256 is indexed, as if it were a word.
const indexedDigits = 8

// Apply indexes the text of an event, if it has one.
func Apply(s *state.State, e *rules.Event) {
	switch b := e.Content.(type) {
	case work.NeedPosted:
		post(s, e.Seq, b.Kind, b.Subject)
	case work.ArtifactSubmitted:
		post(s, e.Seq, artifactText(b), fileText(b), hex.EncodeToString(b.SHA256[:indexedDigits/2]))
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

// artifactText is what was said of the files that came together. The first stands for them all.
func artifactText(b work.ArtifactSubmitted) string {
	if b.Part > 1 || b.Answer+b.Reason == "" {
		return ""
	}
	return joined(b.Reason, b.Answer, b.Source, b.Vintage)
}

// fileText passes over the objects in which steps keep their commands, which all have one name.
func fileText(b work.ArtifactSubmitted) string {
	if b.Type == work.CommandType {
		return ""
	}
	return cmp.Or(b.Path, b.Name)
}

func remarkText(r contest.Remark) string {
	return joined(r.Text, r.Source, r.Briefing.Objective, r.Briefing.Verified, r.Briefing.Unresolved, r.Briefing.Next)
}

// A Hit is a text that has all the words of a query.
type Hit struct {
	ID    string
	What  string // need, answer, failure, file, or a remark's word
	Need  string
	Actor string
	Time  rules.Time
	Text  string
}

// Find yields the hits before a seq, newest first.
func Find(v *rules.View, q Query, before uint64) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		for seq := range candidates(v.State, q.terms) {
			if seq >= before {
				continue
			}
			hit := MadeAt(v, seq)
			if !q.matches(hit.Text) {
				a, _ := work.Artifacts.Get(v.State, state.IDAt('a', seq))
				if hit.What, hit.Text = "file", fileText(a.ArtifactSubmitted); !q.matches(hit.Text) {
					continue
				}
			}
			if !yield(hit) {
				return
			}
		}
	}
}

// WithSHA256 yields, newest first, the artifacts whose SHA-256 starts with 8 or more lower-case hex digits.
func WithSHA256(v *rules.View, digits string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for seq := range candidates(v.State, []string{digits[:indexedDigits]}) {
			if a, ok := work.Artifacts.Get(v.State, state.IDAt('a', seq)); ok && strings.HasPrefix(a.SHA256.String(), digits) && !yield(a.ID) {
				return
			}
		}
	}
}

// MadeAt returns the need, artifact or remark that an event made, or else a hit with no ID.
func MadeAt(v *rules.View, seq uint64) Hit {
	if n, ok := work.Needs.Get(v.State, state.IDAt('n', seq)); ok {
		return Hit{n.ID, "need", n.ID, n.Actor, n.Posted, needText(n.NeedPosted)}
	}
	if a, ok := work.Artifacts.Get(v.State, state.IDAt('a', seq)); ok {
		what, text := "answer", artifactText(a.ArtifactSubmitted)
		if text == "" {
			what, text = "file", fileText(a.ArtifactSubmitted)
		} else if a.Mode == work.Failed {
			what = "failure"
		}
		return Hit{a.ID, what, a.Need, a.Actor, a.Time, text}
	}
	r, _ := contest.GetRemark(v, contest.RemarkAt(seq))
	return Hit{r.ID, r.Word, r.Need, r.Actor, r.Time, remarkText(r)}
}
