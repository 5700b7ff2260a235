package excerpt

import (
	"slices"

	"github.com/record/record/internal/engine/views/trail"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Select returns, in order, the seqs of the events that tell of a lineage: each artifact with its step,
// need and claim, the judgements on those, and the events about the ledger itself.
func Select(v *rules.View, l publish.Lineage) []uint64 {
	s := selection{View: v, seqs: slices.Collect(trail.Of(v, trail.Ledger)), held: map[string]bool{}}
	for _, list := range l.Lists {
		s.add(list)
		s.follow(list)
	}
	needs := map[string]bool{}
	for _, a := range l.Artifacts {
		s.addArtifact(a)
		needs[a.Need] = true
	}
	for need := range needs {
		for r := range contest.About(v, need) {
			if r.Word == contest.Resolve && (s.held[r.Artifact] || slices.ContainsFunc(r.Related, func(id string) bool { return s.held[id] })) {
				s.add(r.ID)
			}
		}
	}
	slices.Sort(s.seqs)
	return slices.Compact(s.seqs)
}

type selection struct {
	*rules.View
	seqs []uint64
	held map[string]bool // the artifacts, and the first file of each of their results
}

func (s *selection) add(ids ...string) {
	for _, id := range ids {
		s.seqs = append(s.seqs, state.Seq(id))
	}
}

func (s *selection) follow(subject string) {
	s.seqs = slices.AppendSeq(s.seqs, trail.Of(s.View, subject))
}

func (s *selection) addArtifact(a work.Artifact) {
	s.add(a.ID, a.Need, a.Claim)
	for _, id := range []string{a.First(), a.ID} {
		if !s.held[id] {
			s.held[id] = true
			s.follow(id)
		}
	}
	for r := range publish.Judgements(s.View, a.ID) {
		s.add(r.ID)
		s.follow(r.ID)
	}
	if r, redacted := custody.RedactionOf(s.View, a.Digest); redacted {
		s.seqs = append(s.seqs, r.Seq)
	}
}

// Lacking returns the id of something that a release's files rest on, and that its events leave out or its
// summary is silent on. It returns "" if the excerpt is whole.
func Lacking(events []rules.Event, release publish.ReleasePublished) string {
	held, stated, dropped := map[string]bool{"": true}, map[string]bool{}, map[string]bool{}
	for _, a := range release.Artifacts {
		stated[a.ID] = true
	}
	wanted := release.IDs()
	for _, e := range events {
		switch b := e.Content.(type) {
		case work.NeedPosted:
			held[state.MakeID('n', e.Seq)] = true
		case work.ClaimGranted:
			held[state.MakeID('c', e.Seq)] = true
		case work.InputsListed:
			held[state.MakeID('i', e.Seq)], wanted = true, append(append(wanted, b.Inputs...), b.Extends, b.Command)
		case work.ArtifactSubmitted:
			id := state.MakeID('a', e.Seq)
			held[id], wanted = stated[id], append(append(wanted, b.Parents...), id, b.Need, b.Claim, b.Inputs)
		case foreign.ParentsLinked:
			if held[b.Child] {
				wanted = append(wanted, b.Add...)
			}
			for _, id := range b.Drop {
				dropped[id] = true
			}
		case contest.ArtifactGrafted:
			wanted = append(wanted, b.Original)
		}
		held[contest.RemarkAt(e.Seq)] = true
	}
	for _, a := range release.Artifacts {
		wanted = append(append(wanted, a.ID), a.Remarks...)
	}
	for _, id := range wanted {
		if !held[id] && !dropped[id] {
			return id
		}
	}
	return ""
}
